//! Where the `m68k` crate departs from a 68000, put right after the instruction has run.
//!
//! Evidence: vAmiga, pinned by the programs named below, and Motorola's manual for the frames.

use m68k::{AddressBus, CpuCore};

use super::bus::Bus;
use crate::Probe;

const ADDRESS_ERROR: u32 = 3;
const CHK: u32 = 6;
const N: u16 = 8;
const Z: u16 = 4;
const V: u16 = 2;
const NZVC: u16 = 15;

fn set_flags(core: &mut CpuCore, mask: u16, flags: u16) {
    core.set_sr(core.get_sr() & !mask | flags);
}

/// `irq-link`: LINK samples the interrupt pins at its first write.
#[inline]
pub(super) fn samples_at_first_write(opcode: u16) -> bool {
    opcode & 0xFFF8 == 0x4E50
}

/// Follows any instruction. `opcode` is its first word.
#[inline]
pub(super) fn after(core: &mut CpuCore, bus: &mut Bus<impl Probe>, opcode: u16) {
    let is_link = samples_at_first_write(opcode);
    let is_division = opcode & 0xF0C0 == 0x80C0;
    let is_chk = opcode & 0xF1C0 == 0x4180;
    match core.last_exception_vector {
        Some(ADDRESS_ERROR) => address_error(core, bus, opcode),
        None | Some(CHK) if is_chk => chk(core, bus, opcode),
        None if is_link => bus.sample = bus.usage.first_write.map_or(bus.sample, |write| write.due),
        // `div-overflow`
        None if is_division && core.get_sr() & V != 0 => set_flags(core, NZVC, N | V),
        _ => {}
    }
}

/// `chk`: Z follows the register, and a negative one within the bound traps a slot later.
#[cold]
fn chk(core: &mut CpuCore, bus: &mut Bus<impl Probe>, opcode: u16) {
    let value = core.dar[usize::from(opcode >> 9 & 7)] as i16;
    let zero = if value == 0 { Z } else { 0 };
    set_flags(core, Z, zero);
    let Some(first_write) = bus.usage.first_write else { return };
    let stacked = bus.peek(core.sp()).unwrap_or(0);
    bus.poke(core.sp(), stacked & !Z | zero);
    let bound = match opcode & 0x3F {
        register @ 0..8 => core.dar[usize::from(register)] as u16,
        0x3C => bus.peek(core.ppc.wrapping_add(2)).unwrap_or(0),
        _ => first_write.after,
    } as i16;
    if value < 0 && value.checked_sub(bound).is_none() {
        bus.sync(2);
    }
}

/// `address-error`: the crate stacks the frame upside down, and too soon.
#[cold]
fn address_error(core: &mut CpuCore, bus: &mut Bus<impl Probe>, opcode: u16) {
    const READ: u16 = 1 << 4;
    const DATA: u16 = 1 << 3;
    let at = |n: u32| core.sp().wrapping_add(2 * n);
    let [_, _, mut sr, ir, high, low, status] =
        [0, 1, 2, 3, 4, 5, 6].map(|n| bus.peek(at(n)).unwrap_or(0));
    let is_data = status & DATA != 0;
    // MOVE has set the flags by the time that it writes. Only a register's value is still known.
    let moved = core.dar_save[usize::from(opcode & 15)];
    let moved = match opcode & 0xF030 {
        0x2000 => Some(moved as i32),
        0x3000 => Some((moved as i16).into()),
        _ => None,
    };
    if let Some(value) = moved.filter(|_| is_data && status & READ == 0) {
        sr = sr & !NZVC | if value < 0 { N } else { 0 } | if value == 0 { Z } else { 0 };
    }
    let pc = if is_data { core.ppc.wrapping_add(2) } else { core.ppc };
    // The status word's spare bits are the instruction's, and its I/N bit is clear in one.
    let frame = [ir & 0xFFE0 | status & !DATA, high, low, ir, sr, (pc >> 16) as u16, pc as u16];
    for (n, word) in (0..).zip(frame) {
        bus.poke(at(n), word);
    }
    set_flags(core, NZVC, sr & NZVC);
    bus.sync(if is_data { 12 } else { 2 });
}
