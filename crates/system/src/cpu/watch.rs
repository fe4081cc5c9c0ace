//! Telling a probe of an instruction that has run.

use blitbob_blitter::Slots;
use blitbob_chipset::Interest;
use m68k::CpuCore;

use super::STACK_FRAME;
use super::bus::{Bus, LONGEST_INSTRUCTION};
use crate::{Address, Instruction, InstructionKind, Probe};

/// What has to be noted before an instruction runs.
pub(super) struct Begun {
    start: Slots,
    stack: Address,
    state: u32,
}

impl Begun {
    #[inline]
    pub fn of(core: &CpuCore, bus: &mut Bus<impl Probe>) -> Self {
        let ahead = core.pc.wrapping_sub(std::mem::replace(&mut bus.watched_pc, core.pc));
        let may_begin_turn = !(1..=2 * LONGEST_INSTRUCTION as u32).contains(&ahead);
        let is_digested = may_begin_turn || bus.probe().wants().has(Interest::INSTRUCTIONS);
        let state = if is_digested { digest(&core.dar) } else { 0 };
        Self { start: bus.chips.time(), stack: Address(core.sp()), state }
    }

    /// The instruction, as if it had done nothing.
    #[inline]
    pub fn instruction(&self, kind: InstructionKind, address: Address) -> Instruction {
        let &Self { start, stack, state } = self;
        Instruction {
            kind,
            address,
            start,
            end: start,
            unhindered: Slots(0),
            polls: None,
            stores: None,
            written: 0,
            stack,
            state,
        }
    }

    #[expect(clippy::inline_always, reason = "the instruction is then built where it is kept")]
    #[inline(always)]
    pub fn tell(&self, kind: InstructionKind, address: Address, bus: &mut Bus<impl Probe>) {
        let usage = &bus.usage;
        let instruction = Instruction {
            end: bus.chips.time(),
            unhindered: Slots((usage.clocks / 2).into()),
            polls: usage.polls,
            stores: usage
                .last_written
                .filter(|at| at.0.abs_diff(self.stack.0) > STACK_FRAME)
                .map(Address::on_bus),
            written: usage.digest,
            ..self.instruction(kind, address)
        };
        bus.probe().ran(&instruction);
    }
}

#[inline(never)]
fn digest(registers: &[u32; 16]) -> u32 {
    (0..).zip(registers).fold(0, |state, (n, long)| state ^ long.rotate_left(5 * n))
}
