//! The commonest one-word instructions, without the general interpreter's costs.
//!
//! Whatever is unusual, such as an odd address or tracing, is left to that. A test holds each
//! opcode here equal to it.
#![expect(clippy::inline_always, reason = "calls would cost more than these instructions do")]

use blitbob_blitter::ChipAddr;
use m68k::{AddressBus, CpuCore};

use super::Cpu;
use super::bus::{Bus, CHIP_SPACE};
use super::spin::holds;
use crate::Origin;

/// Code within so many bytes of the last instruction is known to be in memory.
const PAGE: u32 = 1 << 12;

/// The bits of a byte, a word or a long.
#[derive(Clone, Copy)]
struct Size(u32);

impl Size {
    const LONG: Self = Self(!0);

    fn is_long(self) -> bool {
        self.0 == !0
    }

    fn is_negative(self, value: u32) -> bool {
        value & (self.0 ^ self.0 >> 1) != 0
    }
}

// The core keeps N and V in bit 7, and C and X in bit 8.
#[inline(always)]
fn test(core: &mut CpuCore, size: Size, value: u32) -> u32 {
    (core.n_flag, core.not_z_flag) = (u32::from(size.is_negative(value)) << 7, value & size.0);
    (core.v_flag, core.c_flag) = (0, 0);
    value
}

#[inline(always)]
fn add(core: &mut CpuCore, size: Size, to: u32, value: u32, subtracts: bool) -> u32 {
    let sum = if subtracts { to.wrapping_sub(value) } else { to.wrapping_add(value) };
    let carries = if subtracts { value & size.0 > to & size.0 } else { sum & size.0 < to & size.0 };
    let unlike = if subtracts { to ^ value } else { !(to ^ value) };
    test(core, size, sum);
    core.v_flag = u32::from(size.is_negative(unlike & (to ^ sum))) << 7;
    core.c_flag = u32::from(carries) << 8;
    sum
}

#[inline(always)]
fn set(core: &mut CpuCore, register: usize, size: Size, value: u32) {
    core.dar[register] = core.dar[register] & !size.0 | value & size.0;
}

/// Runs an instruction that uses only data registers, and gives the clocks after its prefetch.
#[inline(always)]
fn compute(core: &mut CpuCore, opcode: u16) -> Option<u32> {
    let (high, low) = (usize::from(opcode >> 9 & 7), usize::from(opcode & 7));
    let (first, second, count) = (core.dar[high], core.dar[low], (high as u32 + 7) % 8 + 1);
    if opcode & 0xF100 == 0x7000 {
        core.dar[high] = test(core, Size::LONG, i32::from(opcode as i8) as u32);
        return Some(0);
    } else if opcode & 0xFFF8 == 0x4840 {
        core.dar[low] = test(core, Size::LONG, second.rotate_left(16));
        return Some(0);
    }
    let size = Size(*[0xFF, 0xFFFF, !0].get(usize::from(opcode >> 6 & 3))?);
    let (clocks, bits) = (4 * u32::from(size.is_long()), size.0.count_ones());
    let (target, value, clocks) = match opcode & 0xF138 {
        0x5000 | 0x5100 => (low, add(core, size, second, count, opcode & 0x100 != 0), clocks),
        0x9000 | 0xD000 => (high, add(core, size, first, second, opcode >> 12 == 9), clocks),
        0xE008 | 0xE108 => {
            let (value, out) = match opcode & 0x100 {
                0 => ((second & size.0) >> count, count - 1),
                _ => (second << count, bits - count),
            };
            test(core, size, value);
            core.c_flag = (second >> out & 1) << 8;
            (low, value, 2 + clocks / 2 + 2 * count)
        }
        0xB000 => {
            add(core, size, first, second, true);
            return Some(clocks / 2);
        }
        logic @ (0x8000 | 0xC000 | 0xB100) => {
            let (target, value) = match logic {
                0x8000 => (high, first | second),
                0xC000 => (high, first & second),
                _ => (low, first ^ second),
            };
            let value = test(core, size, value);
            set(core, target, size, value);
            return Some(clocks);
        }
        _ => return None,
    };
    core.x_flag = core.c_flag;
    set(core, target, size, value);
    Some(clocks)
}

/// MOVE of a word or a long between a data register and another, `(An)` or `(An)+`.
#[inline(always)]
fn transfer(core: &mut CpuCore, bus: &mut Bus, opcode: u16) -> Option<u32> {
    let (high, low) = (usize::from(opcode >> 9 & 7), usize::from(opcode & 7));
    let (size, bytes) = if opcode >> 12 == 2 { (Size::LONG, 4) } else { (Size(0xFFFF), 2) };
    let mut address = |register: usize, mode: u16| {
        let at = Some(core.dar[8 + register]).filter(|at| at % 2 == 0)?;
        core.dar[8 + register] = at.wrapping_add(if mode == 3 { bytes } else { 0 });
        Some(at)
    };
    let value = match (opcode >> 3 & 7, opcode >> 6 & 7) {
        (0, 0) => core.dar[low],
        (mode @ (2 | 3), 0) => match address(low, mode)? {
            at if size.is_long() => bus.read_long(at),
            at => bus.read_word(at).into(),
        },
        (0, mode @ (2 | 3)) => {
            let (at, value) = (address(high, mode)?, core.dar[low]);
            if size.is_long() {
                bus.write_long(at, value);
            } else {
                bus.write_word(at, value as u16);
            }
            if mode == 3 || size.is_long() {
                bus.ipl_hold_sample();
            }
            test(core, size, value);
            return Some(0);
        }
        _ => return None,
    };
    test(core, size, value);
    set(core, high, size, value);
    Some(0)
}

impl Cpu {
    /// Runs the next instruction if it is one of these. Otherwise it changes nothing.
    #[inline(always)]
    pub(super) fn quick_step(&mut self, bus: &mut Bus) -> Option<()> {
        let core = &mut *self.core;
        let (pc, [opcode, next]) = (core.pc, core.prefetch_queue);
        if core.prefetch_count != 2 || core.t1_flag | core.stopped != 0 || pc % PAGE >= PAGE - 4 {
            return None;
        }
        bus.chips.log.origin = Origin::Cpu(ChipAddr(pc));
        if pc < CHIP_SPACE {
            bus.chips.note_instruction(ChipAddr(pc), Origin::Cpu(ChipAddr(pc)));
        }
        bus.begin_instruction();
        let target = |offset: i32| {
            Some(pc.wrapping_add(2).wrapping_add_signed(offset))
                .filter(|to| to % 2 == 0 && (to ^ pc) < PAGE)
        };
        let (jump, clocks) = match opcode {
            0x2000..0x4000 => (None, transfer(core, bus, opcode)?),
            // DBF, until it runs out.
            0x51C8..0x51D0 => {
                let (counter, to) = (usize::from(opcode & 7), target((next as i16).into())?);
                set(core, counter, Size(0xFFFF), (core.dar[counter] as u16).checked_sub(1)?.into());
                (Some(to), 0)
            }
            0x6000..0x6100 | 0x6200..0x7000 if opcode as u8 != 0 => {
                let to = target((opcode as i8).into())?;
                let jump = holds(opcode >> 8 & 15, core.get_ccr()).then_some(to);
                bus.sync(if jump.is_some() { 0 } else { 4 });
                (jump, 0)
            }
            _ => (None, compute(core, opcode)?),
        };
        core.prefetch_queue[0] = jump.map_or(next, |to| {
            bus.sync(2);
            bus.read_word(to)
        });
        (core.ppc, core.pc, core.ir) = (pc, jump.unwrap_or(pc + 2), opcode.into());
        core.prefetch_queue[1] = bus.fetch(core.pc + 2);
        bus.sync(clocks);
        self.level = bus.level();
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use blitbob_blitter::{ChipAddr, Slots};

    use super::super::bus::{Bare, Bus};
    use super::super::{Context, Cpu};
    use crate::{Chipset, Config};

    #[test]
    fn each_opcode_equals_the_interpreters() {
        const EDGES: [u32; 8] = [0, 1, 0x7F, 0x80, 0x7FFF, 0xFFFF, 0x8000_0000, !0];
        let mut machines = [(); 2].map(|()| Chipset::new(Config::default()));
        let (mut cpus, mut seed, mut count) =
            ([(); 2].map(|()| Cpu::new(ChipAddr(0), ChipAddr(0))), 1u32, 0);
        let mut random = move || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            seed ^ seed >> 15
        };
        for opcode in (0..=0xFFFF).flat_map(|opcode| [opcode; 4]) {
            let registers = std::array::from_fn(|n| match random() {
                address if n >= 8 => address % 0x100 + 0x8000,
                edge if edge & 8 == 0 => EDGES[edge as usize % 8],
                _ => random(),
            });
            let (sr, prefetch) = (0x2000 | random() as u16 & 31, [opcode, (random() % 200) as u16]);
            let context = Context {
                registers,
                pc: 0x1800,
                sr,
                prefetch,
                prefetched: 2,
                ..Context::default()
            };
            let mut outcomes = Vec::new();
            for (cpu, chips) in cpus.iter_mut().zip(&mut machines) {
                cpu.set_context(&context);
                let mut board = Bare;
                let mut bus = Bus::new(chips, &mut board);
                if !outcomes.is_empty() {
                    cpu.step(&mut bus).unwrap();
                } else if cpu.quick_step(&mut bus).is_none() {
                    assert_eq!(cpu.context(), context, "{opcode:04X}");
                    break;
                }
                let times: [Slots; 3] = [bus.sample, bus.chips.now(), bus.chips.cpu_ready()];
                outcomes.push((cpu.context(), times, chips.ram()[0x8000..0x8104].to_vec()));
            }
            if let [quick, plain] = &outcomes[..] {
                assert!(
                    quick == plain,
                    "{opcode:04X}: {:X?}",
                    [(&quick.0, quick.1), (&plain.0, plain.1)]
                );
                count += 1;
            }
        }
        assert!(count > 20_000, "{count}");
    }
}
