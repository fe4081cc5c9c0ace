//! The blitter's place in time.
//!
//! It has two. Its *timing* has been counted off the lookahead's forecast, which is all that the
//! CPU needs in order to contend with it. Its *words* have been moved up to some earlier slot.
#![expect(clippy::inline_always, reason = "a small blit is mostly calls")]

use blitbob_blitter::{
    Activity, Blitter, Channel, ChipAddr, Forecast, Lookahead, Ram, Reach, Reg, Slots, Writer,
};

use super::transfers::{Noting, Rows};
use crate::arbiter::Arbiter;
use crate::probe::Watch;
use crate::{ChipProbe, ChipRam, Interest, NEVER};

#[derive(Clone, Debug)]
pub(crate) struct LateBlitter {
    ahead: Lookahead,
    /// Whether slots can change the blitter at all.
    awake: bool,
    /// While it is awake, it has moved the words of every slot before this one.
    moved_until: Slots,
    /// The forecast begins with this slot.
    counted_until: Slots,
}

impl LateBlitter {
    /// `blitter` may be in any state.
    pub(super) fn new(blitter: Blitter, now: Slots) -> Self {
        let mut ahead = Lookahead::new(blitter);
        ahead.reach = Reach::EVERYWHERE;
        Self { ahead, awake: true, moved_until: now, counted_until: now }
    }

    /// The chip as far as its words have been moved. Of its signals only BZERO can be out of date
    /// within the forecast.
    #[inline]
    pub fn chip(&self) -> &Blitter {
        self.ahead.lagging()
    }

    #[inline]
    pub fn is_awake(&self) -> bool {
        self.awake
    }

    #[inline]
    pub(super) fn moved_until(&self) -> Slots {
        self.moved_until
    }

    #[inline]
    pub fn counted_until(&self) -> Slots {
        self.counted_until
    }

    /// The steps from [`counted_until`](Self::counted_until) on.
    #[inline]
    pub fn forecast(&self) -> Forecast {
        self.ahead.forecast
    }

    /// Before this slot the blitter does only what is foreseen.
    #[inline]
    pub fn foreseen_until(&self) -> Slots {
        match (self.awake, self.ahead.forecast.steps()) {
            (false, _) => NEVER,
            (true, Slots(0)) => Slots(0),
            (true, steps) => self.counted_until + steps,
        }
    }

    #[inline]
    pub fn may_write(&self, address: ChipAddr) -> bool {
        self.awake && self.ahead.reach.writes(address)
    }

    #[inline]
    pub(super) fn may_touch(&self, address: ChipAddr) -> bool {
        self.awake && self.ahead.reach.touches(address)
    }

    /// The bytes that it may yet write.
    #[inline]
    pub(super) fn written(&self) -> std::ops::Range<ChipAddr> {
        self.ahead.reach.of(Channel::D)
    }

    #[inline]
    pub(super) fn count(&mut self, forecast: Forecast, time: Slots) {
        self.ahead.forecast = forecast;
        self.counted_until = time;
    }

    /// Counts the slot `now`, and says whether the blitter takes it.
    #[inline]
    pub(super) fn count_slot(&mut self, now: Slots, is_free: bool) -> bool {
        self.counted_until = Slots(now.0 + 1);
        is_free && self.ahead.forecast.step()
    }

    /// Counts the slots before `time`, if the forecast goes further than that.
    #[inline]
    pub(super) fn count_until(&mut self, time: Slots, slots: &Arbiter) -> bool {
        let known = self.ahead.forecast.steps();
        if known == Slots(0) || self.counted_until >= time {
            return known > Slots(0);
        }
        let steps = slots.count_free(self.counted_until, time);
        if steps < known {
            self.ahead.forecast.skip(steps);
            self.counted_until = time;
        }
        steps < known
    }

    /// Makes a new forecast, from where the words have been moved to.
    #[inline]
    pub(super) fn foresee(&mut self) {
        self.ahead.foresee();
        self.counted_until = self.moved_until;
    }

    #[inline]
    pub(super) fn forget_forecast(&mut self) {
        self.ahead.forecast = Forecast::default();
    }

    /// Moves the words of the slots before `time`, or up to a change of the signals.
    #[inline(never)]
    pub(super) fn move_words(&mut self, ram: &mut ChipRam, time: Slots, slots: &Arbiter) {
        let span = slots.free_slots(self.moved_until, time);
        self.moved_until += self.ahead.replay(&mut Ram::bytes(ram), span);
    }

    /// Runs the first slot that it has not seen.
    #[inline(always)]
    pub(super) fn step(&mut self, ram: &mut ChipRam, is_free: bool) -> Activity {
        self.moved_until.0 += 1;
        self.ahead.replay_slot(&mut **ram, is_free)
    }

    /// A [`step`](Self::step) that a probe looks at.
    #[inline(never)]
    pub(super) fn step_noting<P: ChipProbe + ?Sized>(
        &mut self,
        ram: &mut ChipRam,
        is_free: bool,
        watch: &mut Watch<P>,
    ) -> Activity {
        let mut memory = Noting { ram, replaced: 0 };
        self.moved_until.0 += 1;
        let activity = self.ahead.replay_slot(&mut memory, is_free);
        if watch.wants(Interest::TRANSFERS) {
            memory.tell(activity, watch.probe);
        }
        watch.slot.blitter = Some((activity, self.chip().signals()));
        watch.slot.replaced = memory.replaced;
        activity
    }

    /// [`move_words`](Self::move_words) of an undisturbed blit, with each told to `probe`.
    #[inline(always)]
    pub(super) fn move_noted_words<P: ChipProbe + ?Sized>(
        &mut self,
        ram: &mut ChipRam,
        time: Slots,
        slots: &Arbiter,
        probe: &mut P,
    ) {
        // The last step, and what follows it, are not part of the blit's body.
        let body_end = time.min(self.moved_until + self.chip().free_slots_needed() - Slots(1));
        if let Some(rows) =
            Rows::of(self.chip(), &self.ahead.reach, ram, body_end - self.moved_until)
        {
            self.move_words(ram, self.moved_until + rows.slots(), slots);
            return rows.tell(self.chip(), ram, probe);
        }
        let mut memory = Noting { ram, replaced: 0 };
        let (mut free, end) =
            (slots.free_from(self.moved_until), time.min(self.moved_until + Slots(64)));
        while self.moved_until < end && self.chip().is_undisturbed() {
            let activity = self.ahead.replay_slot(&mut memory, free & 1 != 0);
            memory.tell(activity, probe);
            (self.moved_until.0, free) = (self.moved_until.0 + 1, free >> 1);
        }
    }

    /// Follows a slot, after which there may be nothing more to do.
    #[inline(always)]
    pub(super) fn sleep_if_done(&mut self) {
        self.awake = self.chip().signals().interrupt || !self.chip().is_idle();
    }

    #[inline(always)]
    pub(super) fn write_if_at_rest(&mut self, reg: Reg, value: u16) -> bool {
        self.ahead.write_if_at_rest(reg, value)
    }

    /// All its words so far must have been moved.
    #[inline]
    pub(super) fn write(&mut self, ram: &mut ChipRam, reg: Reg, value: u16, writer: Writer) {
        self.ahead.blitter(&mut Ram::bytes(ram)).write(reg, value, writer);
    }

    /// Follows a write that has given it work from slot `next` on.
    #[inline]
    pub(super) fn wake(&mut self, next: Slots) {
        self.moved_until = self.moved_until.max(next);
        self.awake = true;
    }

    /// Works out which addresses the blit that has just been started will touch.
    #[inline]
    pub(super) fn find_reach(&mut self, ram: &ChipRam) {
        self.ahead.find_reach(ram.len());
    }

    /// Takes it that the blit may touch any address.
    #[inline]
    pub(super) fn forget_reach(&mut self) {
        self.ahead.reach = Reach::EVERYWHERE;
    }

    /// Does the whole blit in no time, and says whether one has ended.
    pub(super) fn finish(&mut self, ram: &mut ChipRam) -> bool {
        let ram = &mut Ram::bytes(ram);
        self.ahead.blitter(ram).finish_in(ram)
    }
}
