//! The CPU against a blit whose steps are foreseen, worked out on bits while nothing else is due.

use super::CPU_PATIENCE;

/// The slots that it can see, which leaves room to shift past the last.
pub(super) const SPAN: u32 = 60;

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
