//! The 68000's time, kept by a caller that makes many accesses with nothing in their way.

use blitbob_blitter::Slots;

use super::CpuPort;
use crate::{BUS_CYCLE, ChipProbe};

/// What such accesses change, small enough to stay in the host's registers.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// When the next access is due.
    time: Slots,
    /// A bit for each slot from then on that is clear: no other DMA has it, no blit is running, and
    /// it is before the horizon.
    clear: u64,
    /// The end of the last access in such a slot.
    after_slot: Slots,
}

impl Pace {
    /// When the next access is due.
    #[inline(always)]
    pub fn time(&self) -> Slots {
        self.time
    }

    /// Lets so many slots pass off the chip bus.
    #[inline(always)]
    pub fn pause(&mut self, slots: u32) {
        self.time.0 += u64::from(slots);
        self.clear = self.clear.unbounded_shr(slots);
    }

    /// Whether a clear slot is in sight.
    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.clear != 0
    }

    /// Makes an access in the next clear slot.
    #[inline(always)]
    pub fn take_slot(&mut self) {
        let waited = self.clear.trailing_zeros() % 64;
        self.clear = self.clear >> waited >> BUS_CYCLE.0;
        self.time.0 += u64::from(waited) + BUS_CYCLE.0;
        self.after_slot = self.time;
    }
}

impl<P: ChipProbe + ?Sized> CpuPort<'_, P> {
    /// Lends the 68000's time out. It must be [set](Self::set_time) before any other access is made.
    #[inline(always)]
    pub fn lend_pace(&self) -> Pace {
        Pace { time: self.time(), clear: self.clear_slots(self.time()), after_slot: Slots(0) }
    }

    /// Follows such an access, which has ended at `time`.
    #[inline(always)]
    pub fn renew_pace(&self, pace: &mut Pace, time: Slots) {
        (pace.time, pace.clear) = (time, self.clear_slots(time));
    }

    /// [`renew_pace`](Self::renew_pace), for an access that has most likely met nothing.
    #[inline(always)]
    pub fn follow_with_pace(&self, pace: &mut Pace, time: Slots) {
        if self.is_steady_at(time) {
            pace.pause((time.0 - pace.time.0) as u32);
        } else {
            (pace.time, pace.clear) = (time, 0);
        }
    }

    /// Takes the 68000's time back, and lets the slots that it has used go by.
    #[inline(always)]
    pub fn take_pace(&mut self, pace: &Pace) {
        let slots = &mut self.running.chips.slots;
        slots.pass(slots.now().max(pace.after_slot - Slots(1)));
        slots.set_cpu_time(pace.time);
    }

    #[inline(always)]
    fn clear_slots(&self, from: Slots) -> u64 {
        if from < self.horizon_without_blit { self.clear_slots_before_horizon(from) } else { 0 }
    }

    #[inline(never)]
    fn clear_slots_before_horizon(&self, from: Slots) -> u64 {
        let beyond = u64::MAX.unbounded_shl((self.horizon_without_blit.0 - from.0) as u32);
        self.running.chips.slots.free_from(from) & !beyond
    }
}
