//! The use that a waiting loop makes of the bus, turn after turn.

use std::ops::Range;

use blitbob_blitter::{ChipAddr, Reg, Slots};

/// A 68000's bus cycle is four clocks.
pub const BUS_CYCLE: Slots = Slots(2);
/// A tick of the E clock, which the CIAs go by, is so many slots.
pub const E_CLOCK: u64 = 5;
/// The most instructions in a turn.
pub const LONGEST_TURN: usize = 24;

/// For each instruction of a turn, its slots in many turns.
pub type TurnTimes = [u32; LONGEST_TURN];

/// An access to a CIA that is due at `ready` waits for the E clock, and is made in the slot after a tick.
#[inline]
pub fn e_clock_slot(ready: Slots) -> Slots {
    Slots((ready.0 + 2).next_multiple_of(E_CLOCK) + 1)
}

/// A bus cycle of a waiting loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cycle {
    /// A slot of the chip bus, for a word that is known.
    Memory,
    /// Memory that is not on the chip bus.
    FastMemory,
    /// A slot of the chip bus, to read a register.
    Register(Reg),
    /// A read of a CIA.
    Cia,
}

/// A cycle, in its place in a turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub cycle: Cycle,
    pub instruction: usize,
    /// The time off the bus that follows it, within the turn.
    pub pause: Slots,
}

/// One turn of a waiting loop.
#[derive(Clone, Debug, Default)]
pub struct TurnPattern {
    /// It tells this pattern from all others that share a [`Wait`](crate::Wait).
    pub number: u32,
    /// The loop keeps BZERO, in a register or a flag.
    pub keeps_zero: bool,
    /// The bytes of chip RAM in which it keeps variables.
    pub changes: Option<Range<ChipAddr>>,
    /// The time off the bus before the first cycle.
    pub(crate) lead: Slots,
    pub(crate) cycles: Vec<Placed>,
    /// How long each instruction takes on a free bus, and all of them.
    pub(crate) unhindered: TurnTimes,
    pub(crate) shortest: Slots,
    pub(crate) polls_beam: bool,
    pub(crate) polls_cia: bool,
    /// How often it reads VHPOSR.
    pub(crate) reads_of_line: u8,
}

impl TurnPattern {
    /// Adds a bus cycle, of the instruction with this number.
    pub fn add_cycle(&mut self, instruction: usize, cycle: Cycle) {
        self.cycles.push(Placed { cycle, instruction, pause: Slots(0) });
        self.polls_beam |= matches!(cycle, Cycle::Register(Reg::VPOSR | Reg::VHPOSR));
        self.polls_cia |= cycle == Cycle::Cia;
        self.reads_of_line += u8::from(cycle == Cycle::Register(Reg::VHPOSR));
        self.spend(instruction, BUS_CYCLE);
    }

    /// Adds time off the bus.
    pub fn add_pause(&mut self, instruction: usize, time: Slots) {
        *self.cycles.last_mut().map_or(&mut self.lead, |last| &mut last.pause) += time;
        self.spend(instruction, time);
    }

    fn spend(&mut self, instruction: usize, time: Slots) {
        self.unhindered[instruction] += time.0 as u32;
        self.shortest += time;
    }

    /// The number of the cycle after this one, and how long after this one's slot it is due.
    #[inline]
    pub(crate) fn after(&self, number: usize) -> (usize, Slots) {
        let time = BUS_CYCLE + self.cycles[number].pause;
        if number + 1 == self.cycles.len() { (0, time + self.lead) } else { (number + 1, time) }
    }
}
