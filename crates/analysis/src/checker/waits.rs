//! Waits that are missing, or that an interrupt spoils. They are judged by order, not by time.

use std::collections::BTreeMap;

use blitbob_blitter::{Reg, Registers};
use blitbob_system::{Address, Peek};

use super::fault::Fault;
use super::notes::{self, Notes};
use super::opcode::Opcode;
use crate::set_up::matters;
use crate::{Blit, Certainty, Finding, Origin, Site};

/// An interrupt that comes within so many bytes of a read of INTREQR has come in its loop.
const POLLING_LOOP: u32 = 16;
/// A loop has lost so many requests by the time that it is told of.
const LOSSES: u32 = 3;
const MOST_POLLS: usize = 64;

/// A blit that the 68000 has started and not waited for.
#[derive(Clone, Debug)]
struct Unawaited {
    by: Origin,
    registers: Registers,
    /// The first write to the blitter since, and whether any would have spoilt the blit.
    write: Option<(Reg, Origin)>,
    harms: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BlitterWaits {
    latest: Option<Unawaited>,
    is_waited_for: bool,
}

impl BlitterWaits {
    /// The program has looked at the blitter or the beam, or been interrupted.
    #[inline]
    pub fn waited(&mut self) {
        self.is_waited_for = true;
    }

    /// The write has come while the blit ran, which is the blitter's own rule.
    pub fn forget(&mut self) {
        self.latest = None;
    }

    /// The 68000 writes a register of the blitter's, which `changes` it or not.
    #[inline]
    pub fn written(&mut self, reg: Reg, changes: bool, by: Origin) {
        if !self.is_waited_for
            && let Some(blit) = &mut self.latest
        {
            let stays = matches!(reg.0, 0x040..0x048 | 0x060..0x068);
            blit.write.get_or_insert((reg, by));
            blit.harms |= (changes || !stays) && matters(reg, &blit.registers);
        }
    }

    pub fn started(&mut self, blit: &Blit, notes: &mut Notes) {
        let is_own = matches!(blit.origin, Origin::Cpu(_)) && !blit.is_trusted();
        let next = is_own.then_some(Unawaited {
            by: blit.origin,
            registers: blit.registers,
            write: None,
            harms: false,
        });
        self.is_waited_for = false;
        if let Some(Unawaited { by, write: Some((reg, instruction)), harms: true, .. }) =
            std::mem::replace(&mut self.latest, next)
        {
            let fault = Fault::NoWait { reg, running: by, next: blit.origin };
            let subject = [blit.origin.address().unwrap_or_default(); 2];
            notes.count(fault.kind(), Certainty::Hint, subject, || Finding {
                site: Site::of(blit.origin, blit.registers.pointers[3]),
                ..notes::finding(instruction, blit.callers, Certainty::Hint, fault)
            });
        }
    }
}

/// Loops that poll INTREQR, and the requests that handlers clear meanwhile.
#[derive(Clone, Debug, Default)]
pub(super) struct Polls {
    /// The latest instruction to read it, and how many interrupts that was in.
    latest: Option<(Address, u8)>,
    /// The one in whose loop the present interrupt has come.
    interrupted: Option<(Address, u8)>,
    /// By the instruction and a request's bit: how often that was cleared, and by what.
    cleared: BTreeMap<(Address, u16), (u32, Address)>,
}

/// The bits of INTREQR that the instruction at `pc`, or the next, tests. `is_low` if it reads the low byte.
fn tested_bits(pc: Address, is_low: bool, memory: Peek) -> u16 {
    const BTST: u16 = 0x0800;
    let opcode = Opcode(memory.word(pc));
    let shift = if opcode.size() == 1 && !is_low { 8 } else { 0 };
    let operand_bytes = match opcode.operand() {
        ..0x28 => 0,
        0x39 => 4,
        _ => 2,
    };
    if opcode.0 & 0xFFC0 == BTST {
        return 1 << (memory.word(pc + 2) % 8) << shift;
    } else if opcode.0 & 0xF100 == 0xC000 {
        // An AND into a register, whose mask the instruction before has loaded.
        let [before_last, last] = [4, 2].map(|back| memory.word(pc - back));
        let register = opcode.0 & 0x0E00;
        let mask = if last & 0xFF00 == 0x7000 | register {
            last & 0xFF
        } else if before_last == 0x303C | register {
            last
        } else {
            0
        };
        return mask << shift;
    }
    let [test, value] = [2, 4].map(|after| memory.word(pc + after + operand_bytes));
    let register = opcode.0 >> 9 & 7;
    let bits = match test {
        _ if test == BTST | register => 1u16.unbounded_shl(value.into()),
        _ if test & 0xFFBF == 0x0200 | register || test & 0xFFBF == 0xC03C | register << 9 => value,
        _ => 0,
    };
    bits << shift
}

impl Polls {
    /// The address of the instruction has bit 0 set if it reads the low byte alone.
    pub fn read(&mut self, instruction: Address, depth: u8) {
        if self.interrupted.is_none_or(|(_, outer)| depth <= outer) {
            self.latest = Some((instruction, depth));
            self.interrupted = None;
        }
    }

    /// An interrupt comes before the instruction at `pc`, which is in `depth` others.
    pub fn interrupt(&mut self, pc: Address, depth: u8) {
        if self.interrupted.is_none_or(|(_, outer)| depth <= outer) {
            self.interrupted = self
                .latest
                .filter(|&(poll, outer)| outer == depth && poll.0.abs_diff(pc.0) <= POLLING_LOOP);
        }
    }

    /// An instruction in `depth` interrupts clears requests whose interrupts are on.
    pub fn clear(&mut self, bits: u16, by: Address, depth: u8) {
        if let Some((poll, _)) =
            self.interrupted.filter(|&(_, outer)| depth > outer && self.cleared.len() < MOST_POLLS)
        {
            self.cleared.entry((poll, bits)).or_insert((0, by)).0 += 1;
        }
    }

    pub fn end_frame(&mut self, memory: Peek, notes: &mut Notes) {
        for ((poll, cleared), (_, cleared_by)) in
            self.cleared.extract_if(.., |_, (count, _)| *count >= LOSSES)
        {
            let pc = Address(poll.0 & !1);
            let bits = cleared & tested_bits(pc, poll != pc, memory);
            if bits != 0 {
                notes.add_of(
                    Origin::Cpu(pc),
                    Certainty::Warning,
                    [pc; 2],
                    Fault::PolledRequest { bits, cleared_by },
                );
            }
        }
    }
}
