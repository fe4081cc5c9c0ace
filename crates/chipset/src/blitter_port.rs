//! Driving the blitter late, by whichever engine is chosen.
//!
//! While a blit is undisturbed, its [`Forecast`] says which slots it takes from the CPU. Its words
//! are moved only when something could tell: see `lazy`.
#![expect(clippy::inline_always, reason = "a small blit is mostly calls")]

use blitbob_blitter::{
    Activity, Agnus, Blitter, ChipAddr, Engine, Forecast, Memory, Ram, Reach, Reg, Slots, Writer,
};

use crate::copper::BlitterView;
use crate::interrupts::BLIT;
use crate::log::SlotNotes;
use crate::{Chipset, Detail, Event, Origin};

/// The last word lands no sooner than this after BBUSY falls.
const TAIL: Slots = Slots(2);

#[derive(Clone, Debug)]
pub(crate) struct BlitterPort {
    pub blitter: Blitter,
    /// Whether slots can change the blitter at all.
    pub awake: bool,
    /// While it is awake, it has seen every slot before this one.
    at: Slots,
    /// Its steps from `forecast_at` on.
    pub forecast: Forecast,
    pub forecast_at: Slots,
    pub reach: Reach,
}

impl BlitterPort {
    /// `blitter` may be in any state.
    pub fn new(blitter: Blitter, now: Slots) -> Self {
        let forecast = Forecast::default();
        Self { blitter, awake: true, at: now, forecast, forecast_at: now, reach: Reach::EVERYWHERE }
    }

    /// Before this slot the blitter does only what is foreseen.
    #[inline]
    pub fn known_until(&self) -> Slots {
        match (self.awake, self.forecast.steps()) {
            (false, _) => crate::beam::NEVER,
            (true, Slots(0)) => Slots(0),
            (true, steps) => self.forecast_at + steps,
        }
    }
}

/// A tick that notes what it did, and the word that it wrote over.
#[inline(never)]
fn tick_watched(
    blitter: &mut Blitter,
    ram: &mut [u8],
    free: bool,
    notes: &mut SlotNotes,
) -> Activity {
    struct Watched<'a>(&'a mut [u8], &'a mut u16);

    impl Memory for Watched<'_> {
        fn read_word(&mut self, address: ChipAddr) -> u16 {
            self.0.read_word(address)
        }

        fn write_word(&mut self, address: ChipAddr, word: u16) {
            *self.1 = self.0.read_word(address);
            self.0.write_word(address, word);
        }
    }

    let activity = blitter.tick(&mut Watched(ram, &mut notes.replaced), free);
    notes.blitter = Some((activity, blitter.signals()));
    activity
}

impl Chipset {
    #[inline]
    fn steps_blitter(&self) -> bool {
        self.config.engine == Engine::Stepped || self.log.detail == Detail::Slots
    }

    #[inline(never)]
    pub(crate) fn run_blitter(&mut self, time: Slots) {
        let steps = self.steps_blitter();
        while self.port.at < time && self.port.awake {
            let at = self.port.at;
            // Only the body of a blit gains from a span; its two ends change a signal in each slot.
            if steps || !self.port.blitter.signals().busy || at + Slots(1) == time {
                self.tick_blitter(self.is_free(at));
            } else {
                let span = self.free.span(self.beam.in_frame(at), self.beam.in_frame(time));
                self.port.at += self.port.blitter.run_in(&mut Ram::bytes(&mut self.ram), span);
                self.heed_blitter(true);
            }
        }
    }

    /// Brings the blitter up to the present slot, and forgets what was foreseen.
    #[inline]
    pub(crate) fn level_blitter(&mut self) {
        self.catch_up(self.beam.now);
        self.port.forecast = Forecast::default();
    }

    #[inline(always)]
    fn tick_blitter(&mut self, free: bool) -> Activity {
        let port = &mut self.port;
        let was_working = port.blitter.signals().working;
        let activity = if self.log.detail == Detail::Slots {
            tick_watched(&mut port.blitter, &mut self.ram, free, &mut self.log.slot)
        } else {
            port.blitter.tick(&mut *self.ram, free)
        };
        port.at.0 += 1;
        self.heed_blitter(was_working);
        activity
    }

    /// Acts on the signals of the slot that the blitter saw last.
    #[inline(always)]
    fn heed_blitter(&mut self, was_working: bool) {
        let (signals, at) = (self.port.blitter.signals(), self.port.at - Slots(1));
        if signals.interrupt {
            self.interrupts.request(BLIT, at);
        }
        if was_working && !signals.working && self.log.detail >= Detail::Blits {
            self.log.events.push(Event::BlitEnded { at });
        }
        self.port.awake = signals.interrupt || !self.port.blitter.is_idle();
    }

    /// Brings the forecast up to `time`, or else the blitter itself. Says whether a step in that
    /// slot is foreseen.
    #[inline]
    fn foresee(&mut self, time: Slots) -> bool {
        let port = &mut self.port;
        if port.forecast.steps() > Slots(0) {
            if port.forecast_at >= time {
                return true;
            }
            let steps =
                self.free.count(self.beam.in_frame(port.forecast_at), self.beam.in_frame(time));
            if steps < port.forecast.steps() {
                port.forecast.skip(steps);
                port.forecast_at = time;
                return true;
            }
        }
        self.catch_up(time);
        let steps = self.steps_blitter();
        let port = &mut self.port;
        port.forecast = if steps { Forecast::default() } else { port.blitter.forecast() };
        port.forecast_at = port.at;
        port.forecast.steps() > Slots(0)
    }

    #[cfg(feature = "m68k")]
    #[inline]
    pub(crate) fn foresee_if_awake(&mut self, time: Slots) {
        if self.port.awake {
            self.foresee(time);
        }
    }

    /// Makes sure that what the blitter signals before `time` has been acted on.
    #[inline]
    pub(crate) fn hear_blitter(&mut self, time: Slots) {
        if self.port.awake && time - self.port.forecast_at >= self.port.forecast.steps() {
            self.foresee(time);
        }
    }

    /// Offers the blitter the present slot, which is free, unless it `yields` to the CPU.
    #[inline]
    pub(crate) fn blitter_takes_slot(&mut self, yields: bool) -> bool {
        let now = self.beam.now;
        // There is nothing to foresee of a blit that has ended.
        let is_foreseen = if self.port.blitter.signals().working {
            self.foresee(now)
        } else {
            self.catch_up(now);
            false
        };
        if !is_foreseen {
            return self.port.awake && self.tick_blitter(!yields).took_bus();
        }
        self.port.forecast_at = Slots(now.0 + 1);
        if yields {
            self.free.take(self.beam.in_frame(now));
        }
        !yields && self.port.forecast.step()
    }

    /// Before a read of DMACONR in the present slot, of which only BZERO can be out of date.
    #[inline]
    pub(crate) fn level_zero(&mut self) {
        if self.port.blitter.zero_may_change() {
            self.catch_up(self.beam.now + Slots(1));
        }
    }

    pub(crate) fn blitter_view(&mut self) -> BlitterView {
        self.catch_up(self.beam.now);
        let (blitter, signals) = (&self.port.blitter, self.port.blitter.signals());
        let busy_for = (signals.working && signals.busy).then(|| blitter.free_slots_needed());
        BlitterView { working: signals.working, busy_for }
    }

    /// The fewest slots from now until the blitter can signal anything, unless it is written to.
    #[cfg(feature = "m68k")]
    pub(crate) fn blitter_quiet_for(&mut self) -> Slots {
        if self.port.awake && self.foresee(self.beam.now) {
            self.port.forecast.steps()
        } else if self.port.blitter.is_idle() || self.port.blitter.is_stuck() {
            crate::beam::NEVER
        } else {
            self.port.blitter.free_slots_needed()
        }
    }

    /// A write to DMACON or to one of the blitter's registers, which acts from slot `next`.
    #[inline]
    pub(crate) fn write_blitter(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        self.catch_up(next);
        let disturbs = self.port.blitter.signals().working;
        self.port.blitter.write(reg, value, writer);
        let starts = reg == Reg::BLTSIZE || reg == Reg::BLTSIZH && self.config.agnus == Agnus::Ecs;
        if self.log.detail >= Detail::Blits && reg != Reg::DMACON {
            self.note_blitter_write(reg, value, disturbs, starts);
        }
        if starts || disturbs {
            self.wake_blitter(reg, disturbs, next);
        }
    }

    #[inline]
    fn wake_blitter(&mut self, reg: Reg, disturbed: bool, next: Slots) {
        let port = &mut self.port;
        // Native code waits for its blits, so working out their addresses would not pay.
        let unwatched = self.log.origin == Origin::Host && !self.denise.wants_planes;
        if unwatched || disturbed && reg != Reg::DMACON {
            port.reach = Reach::EVERYWHERE;
        } else if !disturbed {
            port.reach = port.blitter.reach().within(self.ram.len());
        }
        port.forecast = Forecast::default();
        port.at = port.at.max(next);
        port.awake = true;
        self.finish_if_instant(next);
    }

    #[inline]
    pub(crate) fn finish_if_instant(&mut self, next: Slots) {
        if self.config.engine != Engine::Instant {
            return;
        }
        self.level_display();
        if self.port.blitter.finish(&mut self.ram) {
            self.interrupts.request(BLIT, next);
            if self.log.detail >= Detail::Blits {
                self.log.events.push(Event::BlitEnded { at: next - Slots(1) });
            }
        }
    }

    /// Moves on by at least one slot, but no further than the slot in which the blitter's last word
    /// can land, another unit's next step or `deadline`. The blitter must be level.
    #[inline]
    pub(crate) fn approach_blit_end(&mut self, deadline: Slots) {
        let mut needed = self.port.blitter.free_slots_needed();
        if needed == Slots(0) || self.beam.now >= self.due {
            return self.advance(self.beam.now + Slots(1));
        }
        while needed > Slots(0) {
            let (now, line_end) = (self.beam.now, self.beam.line_end());
            let end = line_end.min(self.due).min(deadline);
            if end <= now {
                return;
            }
            let slots = self.beam.slot()..self.beam.slot_of(end);
            let (found, reached) = self.planes.plan.first_free(slots, self.beam.line_len, needed);
            self.advance(self.beam.time_of(reached));
            needed = needed - found;
        }
        self.advance(self.beam.now + TAIL);
    }
}
