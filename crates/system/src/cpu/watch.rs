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
        // Four at a time, which is one vector of the host's.
        let fours = core.dar.as_chunks::<4>().0.iter().fold([0u32; 4], |sums, longs| {
            std::array::from_fn(|n| sums[n].rotate_left(5) ^ longs[n])
        });
        let state = fours.into_iter().fold(0, |state: u32, sum| state.rotate_left(20) ^ sum);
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
