//! Driving the blitter lazily, by whichever engine is chosen.

use blitbob_blitter::{Activity, Agnus, Channel, Engine, Reg, Registers, Slots, Writer};

use crate::interrupts::BLIT;
use crate::{Chipset, Detail, Event};

/// The last word lands no sooner than this after BBUSY falls.
const TAIL: Slots = Slots(2);
/// In words. The log does not keep what a larger blit covers.
const LARGEST_BOB: usize = 1 << 15;

impl Chipset {
    /// Gives the blitter every slot before `time`.
    #[inline]
    pub(crate) fn catch_up(&mut self, time: Slots) {
        if self.blitter_awake {
            self.run_blitter(time);
        }
        self.blitter_at = self.blitter_at.max(time);
    }

    #[inline(never)]
    fn run_blitter(&mut self, time: Slots) {
        let steps = self.config.engine == Engine::Stepped || self.log.detail == Detail::Slots;
        while self.blitter_at < time && self.blitter_awake {
            // Only the body of a blit gains from a span; its two ends change a signal in each slot.
            if steps || !self.blitter.signals().busy || self.blitter_at + Slots(1) == time {
                self.tick_blitter(self.is_free(self.blitter_at));
            } else {
                let span =
                    self.free.span(self.beam.in_frame(self.blitter_at), self.beam.in_frame(time));
                self.blitter_at += self.blitter.run(&mut self.ram, span);
                self.heed_blitter(true);
            }
        }
    }

    #[inline]
    pub(crate) fn tick_blitter(&mut self, free: bool) -> Activity {
        let was_working = self.blitter.signals().working;
        let activity = self.blitter.tick(&mut *self.ram, free);
        self.blitter_at.0 += 1;
        if self.log.detail == Detail::Slots {
            self.log.slot.blitter = Some((activity, self.blitter.signals()));
        }
        self.heed_blitter(was_working);
        activity
    }

    /// Acts on the signals of the slot that the blitter saw last.
    #[inline]
    fn heed_blitter(&mut self, was_working: bool) {
        let (signals, at) = (self.blitter.signals(), self.blitter_at - Slots(1));
        if signals.interrupt {
            self.interrupts.request(BLIT, at);
        }
        if was_working && !signals.working && self.log.detail >= Detail::Blits {
            self.log.events.push(Event::BlitEnded { at });
        }
        self.blitter_awake = signals.interrupt || !self.blitter.is_idle();
    }

    /// A write to DMACON or to one of the blitter's registers, which acts from slot `next`.
    #[inline]
    pub(crate) fn write_blitter(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        self.catch_up(next);
        if self.log.detail >= Detail::Blits {
            self.write_and_log(reg, value, writer);
        } else {
            self.blitter.write(reg, value, writer);
        }
        if self.blitter.signals().working {
            self.blitter_awake = true;
            self.finish_if_instant(next);
        }
    }

    #[inline(never)]
    fn write_and_log(&mut self, reg: Reg, value: u16, writer: Writer) {
        let (at, origin) = (self.beam.now, self.log.origin);
        if self.blitter.signals().working && reg != Reg::DMACON {
            self.log.events.push(Event::BlitDisturbed { reg, origin });
        }
        self.blitter.write(reg, value, writer);
        let ecs = self.config.agnus == Agnus::Ecs;
        if reg == Reg::BLTSIZE || reg == Reg::BLTSIZH && ecs {
            let (position, registers) = (self.beam.position(), self.blitter.registers());
            let covered = self.covered_by(&registers);
            self.log.events.push(Event::BlitStarted { at, position, origin, registers, covered });
        }
    }

    fn covered_by(&self, registers: &Registers) -> Box<[u16]> {
        let words = usize::from(registers.width) * usize::from(registers.height);
        let channels = [Channel::A, Channel::C, Channel::D];
        let bob_like =
            !registers.is_line() && channels.iter().all(|&channel| registers.uses(channel));
        let addresses = registers.addresses(Channel::D).take(if bob_like && words <= LARGEST_BOB {
            words
        } else {
            0
        });
        addresses.map(|address| self.ram.word(address)).collect()
    }

    #[inline]
    pub(crate) fn finish_if_instant(&mut self, next: Slots) {
        if self.config.engine == Engine::Instant && self.blitter.finish(&mut self.ram) {
            self.interrupts.request(BLIT, next);
            if self.log.detail >= Detail::Blits {
                self.log.events.push(Event::BlitEnded { at: next - Slots(1) });
            }
        }
    }

    /// Moves on by at least one slot, but no further than the slot in which the blitter's last word
    /// can land, the Copper's next step or `deadline`. The blitter must be level.
    #[inline]
    pub(crate) fn approach_blit_end(&mut self, deadline: Slots) {
        let mut needed = self.blitter.free_slots_needed();
        if needed == Slots(0) || self.beam.now >= self.copper.due {
            return self.advance(self.beam.now + Slots(1));
        }
        while needed > Slots(0) {
            let (now, line_end) = (self.beam.now, self.beam.line_end());
            let end = line_end.min(self.copper.due).min(deadline);
            if end <= now {
                return;
            }
            let slots = self.beam.slot()..(end - self.beam.line_start).0 as u16;
            let (found, reached) = self.plan.first_free(slots, self.beam.line_len, needed);
            self.advance(self.beam.time_of(reached));
            needed = needed - found;
        }
        self.advance(self.beam.now + TAIL);
    }
}
