//! The `batched` and `instant` engines.
//!
//! Between two word ends, an undisturbed blit does the same whatever slots it has to wait for. So
//! both engines step to the start of a word and then leap over whole words; `batched` only has to
//! count how many fit into the free slots.

use crate::control::Con1;
use crate::kernel::Kernels;
use crate::sequencer::P1;
use crate::state::{Course, Pulse, Stage, State};
use crate::{Blitter, FreeSlots, Signals, Slots};

/// Fewer words than this are stepped sooner than a kernel is set up.
const SHORTEST_LEAP: u32 = 3;

impl Blitter {
    /// Runs many slots: the `batched` engine. The blitter and `ram` end up exactly as if each slot
    /// had been given to [`tick`](Self::tick).
    ///
    /// It returns how many slots it ran, stopping early after one in which any of the
    /// [`signals`](Self::signals) but `zero` changed, so that the host can act in that slot. BBUSY
    /// rises in [`write`](Self::write) itself, except on an A1000, so that is not such a change.
    ///
    /// ```
    /// # use blitbob_blitter::{Agnus, Blitter, FreeSlots, Reg, Slots, Writer};
    /// # let (mut blitter, mut ram) = (Blitter::new(Agnus::Ocs), vec![0; 512 << 10]);
    /// blitter.write(Reg::DMACON, 0x8240, Writer::Cpu);
    /// blitter.write(Reg::BLTCON0, 0x0100, Writer::Cpu);
    /// blitter.write(Reg::BLTSIZE, 10 << 6 | 4, Writer::Cpu);
    ///
    /// let line = FreeSlots::new(&[!0; 4], Slots(227));
    /// let ran = blitter.run(&mut ram, line);
    /// assert_eq!((ran, blitter.signals().busy), (Slots(3 + 2 * 40), false));
    /// ```
    #[inline]
    pub fn run(&mut self, ram: &mut [u8], slots: FreeSlots<'_>) -> Slots {
        self.run_with(ram, slots, Kernels::Best)
    }

    /// Runs the blit to its end with no time passing: the `instant` engine. It leaves the state
    /// that free slots would, and the interrupt signal high.
    ///
    /// Returns whether a blit ended; it does not if there is none or if it
    /// [`is_stuck`](Self::is_stuck).
    #[inline]
    pub fn finish(&mut self, ram: &mut [u8]) -> bool {
        self.finish_with(ram, Kernels::Best)
    }

    pub(crate) fn run_with(&mut self, ram: &mut [u8], slots: FreeSlots, kernels: Kernels) -> Slots {
        let timing = |blitter: &Self| Signals { zero: false, ..blitter.signals() };
        let before = timing(self);
        let mut rest = slots;
        let mut worth_counting = true;
        while !rest.is_empty() {
            let state = &mut self.0;
            if state.is_between_words() && worth_counting {
                // What remains after a leap is less than a word.
                worth_counting = false;
                let (words, taken) = state.words_that_fit(rest);
                state.leap(ram, words, kernels);
                rest = rest.skip(taken);
            } else if state.is_cleanly_started()
                && !before.interrupt
                && let Some(taken) = start_up_slots(rest)
            {
                state.leap_start_up();
                rest = rest.skip(taken);
            } else if state.ignores_slots() {
                state.zero_seen = state.zero;
                return slots.len();
            } else if let Some(free) = rest.pop() {
                state.tick(ram, free);
            }
            if timing(self) != before {
                break;
            }
        }
        slots.len() - rest.len()
    }

    pub(crate) fn finish_with(&mut self, ram: &mut [u8], kernels: Kernels) -> bool {
        if self.0.is_cleanly_started() {
            self.0.leap_start_up();
            self.0.leap(ram, self.0.words_left(), kernels);
            self.0.leap_tail(ram);
            return true;
        }
        let mut ended = false;
        while !self.is_idle() && !self.0.is_stuck() {
            let state = &mut self.0;
            if state.is_between_words() {
                state.leap(ram, state.words_left(), kernels);
            } else {
                state.tick(ram, true);
            }
            ended |= state.interrupt.is_out();
        }
        ended
    }
}

/// The slot after the start, and the two free ones that start-up needs, if the span has them.
#[inline]
fn start_up_slots(slots: FreeSlots) -> Option<Slots> {
    let mut rest = slots.skip(Slots(1));
    for _ in 0..2 {
        while !rest.pop()? {}
    }
    Some(slots.len() - rest.len())
}

impl State {
    /// Whether a start has just been written, BBUSY is up, and nothing is left to do of an earlier
    /// blit.
    #[inline]
    fn is_cleanly_started(&self) -> bool {
        self.start_written
            && self.stage == Stage::Idle
            && self.busy
            && self.is_drained()
            && !self.interrupt.is_coming()
            && self.finish_in == 0
            && self.pointer_write.is_none()
            && self.late.is_settled()
            && self.late.now().dma_on()
    }

    /// From a clean start to the first word.
    #[inline]
    fn leap_start_up(&mut self) {
        self.clear_latches();
        self.begin_start_up();
        (self.stage, self.markers, self.previous_phases) = (Stage::Running, P1, self.phases);
        (self.was_busy, self.zero, self.zero_seen) = (true, true, true);
        (self.interrupt, self.course) = (Pulse::NONE, self.undisturbed_course());
    }

    /// From the last word of an undisturbed blit to its interrupt.
    #[inline]
    fn leap_tail(&mut self, ram: &mut [u8]) {
        if self.d_pipeline {
            self.write_result(ram);
            self.signal_finish();
        }
        (self.stage, self.was_busy, self.zero_seen) = (Stage::Idle, false, self.zero);
        (self.word_ended, self.interrupt) = (Pulse::NONE, Pulse::OUT);
    }

    #[inline]
    fn is_between_words(&self) -> bool {
        self.course != Course::Disturbed && self.markers == P1
    }

    #[inline]
    fn ignores_slots(&self) -> bool {
        let at_rest = self.stage == Stage::Idle && self.word_ended == Pulse::NONE;
        at_rest && self.is_settled() || self.is_stuck()
    }

    /// How many more words the span has room for, and the slots up to the end of the last.
    #[inline]
    fn words_that_fit(&self, slots: FreeSlots) -> (u32, Slots) {
        let steps = |words: u32| Slots(u64::from(words * self.steps_per_word()));
        let words = self.words_left();
        let (found, taken) = slots.first_free(steps(words));
        if found == steps(words) {
            return (words, taken);
        }
        let words = found.0 as u32 / self.steps_per_word();
        (words, slots.first_free(steps(words)).1)
    }

    /// Does the next `words` words, through kernels wherever one is sure to equal stepping.
    #[inline(always)]
    fn leap(&mut self, ram: &mut [u8], mut words: u32, kernels: Kernels) {
        while words > 0 {
            let rest_of_row = words.min((self.late.now().width - self.column).into());
            let done = if words < SHORTEST_LEAP {
                None
            } else if self.con1.has(Con1::LINE) {
                self.leap_pixels(ram, words)
            } else if self.late.now().descending {
                self.leap_area::<true>(ram, words, kernels)
            } else {
                self.leap_area::<false>(ram, words, kernels)
            };
            words -= done.unwrap_or_else(|| self.step_words(ram, rest_of_row));
        }
    }

    #[inline(never)]
    pub(crate) fn step_words(&mut self, ram: &mut [u8], words: u32) -> u32 {
        for _ in 0..words * self.steps_per_word() {
            self.tick(ram, true);
        }
        words
    }
}
