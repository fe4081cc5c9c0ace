//! Telling a probe of an instruction that has run.

use blitbob_blitter::Slots;
use m68k::CpuCore;

use super::STACK_FRAME;
use super::bus::Bus;
use crate::{Address, Instruction, InstructionKind, Probe};

/// What has to be noted before an instruction runs.
pub(super) struct Begun {
    start: Slots,
    stack: Address,
    state: u32,
}

impl Begun {
    #[inline]
    pub fn of(core: &CpuCore, bus: &Bus<impl Probe>) -> Self {
        let state = (0..).zip(core.dar).fold(0, |state, (n, long)| state ^ long.rotate_left(5 * n));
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

    #[inline]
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
