//! The CPU against an undisturbed blit, worked out on bits while nothing else is due.

use blitbob_blitter::Slots;

use crate::Chipset;
use crate::arbiter::CPU_PATIENCE;

/// The slots that it can see, which leaves room to shift past the last.
const SPAN: u32 = 60;

/// Some slots of the bus, counted from its first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contest {
    /// A bit for each slot that no other DMA has.
    pub free: u64,
    /// A bit for each of the blitter's steps that takes the bus, or none if it is idle.
    pub takes: u64,
    pub priority: bool,
    pub blitting: bool,
    /// The first slot that has not been given out.
    pub at: u32,
    /// The steps that the blitter has made before it.
    pub steps: u32,
    /// A bit for each slot in which the blitter gave way.
    pub yielded: u64,
}

impl Contest {
    /// Lets the slots before `time` go to the blitter.
    #[inline]
    pub fn pass(&mut self, time: u32) -> Option<()> {
        (time < SPAN).then_some(())?;
        while self.at < time {
            self.steps += (self.free >> self.at & 1) as u32;
            self.at += 1;
        }
        Some(())
    }

    /// The slot that the CPU gets for an access that is due at `ready`, if it is in sight.
    #[inline]
    pub fn access(&mut self, ready: u32) -> Option<u32> {
        self.pass(ready)?;
        let patience = if self.priority || !self.blitting { SPAN } else { ready + CPU_PATIENCE };
        for slot in ready..SPAN {
            if self.free >> slot & 1 == 0 {
                continue;
            }
            self.at = slot + 1;
            if slot >= patience {
                self.yielded |= 1 << slot;
                return Some(slot);
            }
            self.steps += 1;
            if self.takes >> (self.steps - 1) & 1 == 0 {
                return Some(slot);
            }
        }
        None
    }
}

impl Chipset {
    /// The slots from `start` on. If a blit is running, its forecast must have come that far.
    #[inline]
    pub(crate) fn contest(&self, start: Slots) -> Contest {
        let blitting = self.port.awake;
        Contest {
            free: self.free.window(self.beam.in_frame(start)),
            takes: if blitting { self.port.forecast.takes } else { 0 },
            priority: blitting && self.blitter_has_priority(),
            blitting,
            ..Contest::default()
        }
    }

    /// Makes what a contest from `start` came to in so many `slots` true.
    #[inline]
    pub(crate) fn settle(&mut self, start: Slots, slots: u32, steps: u32, yielded: u64) {
        if self.port.awake {
            self.port.forecast.skip(Slots(steps.into()));
            self.port.forecast_at = Slots(start.0 + u64::from(slots));
            self.free.take_all(self.beam.in_frame(start), yielded);
        }
    }

    /// Stops in the slot that the CPU wins from a running blit, if that is before `horizon`.
    #[inline(never)]
    pub(crate) fn win_from_blit(&mut self, horizon: Slots) -> bool {
        let start = self.port.forecast_at;
        if start > self.cpu_ready || start < self.beam.frame_start {
            return false;
        }
        let mut contest = self.contest(start);
        let slot = contest.access((self.cpu_ready.0 - start.0).min(SPAN.into()) as u32);
        let slot = slot.map(|slot| Slots(start.0 + u64::from(slot))).filter(|&slot| slot < horizon);
        if let Some(slot) = slot {
            self.settle(start, contest.at, contest.steps, contest.yielded);
            self.beam.now = slot;
        }
        slot.is_some()
    }
}
