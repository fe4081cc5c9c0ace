//! One of a CIA's two timers. Time is in ticks of the E clock.
//!
//! Evidence: vAmiga. Pinned by the `cia-timers` and `cia-interrupts` programs.

use blitbob_snapshot::{amiga as form, stored};

// The bits of CRA and CRB.
const START: u8 = 1;
const ONE_SHOT: u8 = 1 << 3;
const LOAD: u8 = 1 << 4;

// A bit for each coming tick, the next one lowest.
const NEXT_TICK: u8 = 1;
const SECOND_TICK: u8 = 2;
const THIRD_TICK: u8 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    pub counter: u16,
    latch: u16,
    pub control: u8,
    /// The coming ticks that count, and those that load.
    counts: u8,
    loads: u8,
}

impl Default for Timer {
    fn default() -> Self {
        Self { counter: 0xFFFF, latch: 0xFFFF, control: 0, counts: 0, loads: 0 }
    }
}

impl Timer {
    pub fn write_low(&mut self, value: u8) {
        self.latch = self.latch & 0xFF00 | u16::from(value);
    }

    pub fn write_high(&mut self, value: u8) {
        self.latch = self.latch & 0x00FF | u16::from(value) << 8;
        if self.control & (START | ONE_SHOT) != START {
            self.loads |= SECOND_TICK;
        }
        if self.control & ONE_SHOT != 0 {
            self.control |= START;
        }
    }

    pub fn write_control(&mut self, value: u8) {
        self.control = value & !LOAD;
        if value & LOAD != 0 {
            self.loads |= SECOND_TICK;
        }
    }

    pub fn is_running(self) -> bool {
        self.control & START != 0
    }

    /// Runs one tick, with a `pulse` from what it counts or without. Says whether it underflows.
    pub fn tick(&mut self, pulse: bool) -> bool {
        if pulse && self.control & START != 0 {
            self.counts |= THIRD_TICK;
        }
        self.counter = self.counter.wrapping_sub((self.counts & NEXT_TICK).into());
        self.counts >>= 1;
        let underflows = self.counter == 0 && self.counts & NEXT_TICK != 0;
        if underflows && self.control & ONE_SHOT != 0 {
            self.control &= !START;
            self.counts = 0;
        }
        if underflows || self.loads & NEXT_TICK != 0 {
            self.counter = self.latch;
            self.counts &= !NEXT_TICK;
        }
        self.loads >>= 1;
        underflows
    }

    /// For how many ticks nothing happens but counting, with a pulse in each or in none.
    pub fn steady_ticks(self, pulses: bool) -> u64 {
        match (self.loads, self.counts, pulses && self.control & START != 0) {
            (0, 0, false) => u64::MAX,
            (0, 0b11, true) => self.counter.saturating_sub(1).into(),
            _ => 0,
        }
    }

    /// Runs that many or fewer.
    pub fn skip(&mut self, ticks: u64) {
        if self.counts != 0 {
            self.counter -= ticks as u16;
        }
    }
}

stored!(Timer as form::Timer { counter, latch, control, counts, loads });
