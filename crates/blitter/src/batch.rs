//! The `batched` and `instant` engines.
//!
//! An undisturbed blit does the same whatever slots it has to wait for. So both engines only count
//! its steps, and *leap* over the whole words among them with a kernel.

use crate::control::Con1;
use crate::kernel::Kernels;
use crate::sequencer::{P1, P2, P3, P4};
use crate::state::{Course, Pulse, Stage, State};
use crate::{Blitter, FreeSlots, Ram, Signals, Slots, Word};

/// Fewer words than this are stepped sooner than a kernel is set up.
const SHORTEST_LEAP: u32 = 5;

/// The last two slots of a span, if it has them: whether each was free. No delay inside an
/// undisturbed blit is longer, so of earlier slots only the number of free ones matters.
type LastSlots = [Option<bool>; 2];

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
    pub fn run(&mut self, ram: &mut [u8], slots: FreeSlots<'_>) -> Slots {
        self.run_in(&mut Ram::bytes(ram), slots)
    }

    /// [`run`](Self::run), in any [`Ram`].
    #[inline(always)]
    pub fn run_in<W: Word>(&mut self, ram: &mut Ram<'_, W>, slots: FreeSlots<'_>) -> Slots {
        self.run_with(ram, slots, Kernels::Best)
    }

    /// Runs the blit to its end with no time passing: the `instant` engine. It leaves the state
    /// that free slots would, and the interrupt signal high.
    ///
    /// Returns whether a blit ended; it does not if there is none or if it
    /// [`is_stuck`](Self::is_stuck).
    pub fn finish(&mut self, ram: &mut [u8]) -> bool {
        self.finish_in(&mut Ram::bytes(ram))
    }

    /// [`finish`](Self::finish), in any [`Ram`].
    #[inline(always)]
    pub fn finish_in<W: Word>(&mut self, ram: &mut Ram<'_, W>) -> bool {
        self.finish_with(ram, Kernels::Best)
    }

    #[inline(always)]
    pub(crate) fn run_with<W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        slots: FreeSlots,
        kernels: Kernels,
    ) -> Slots {
        let state = &mut self.0;
        if state.course == Course::Area && slots.is_short_and_free() && state.words_left() > 8 {
            state.step_plainly(ram, slots.len().0 as u32);
            return slots.len();
        }
        self.run_in_general(ram, slots, kernels)
    }

    #[inline(never)]
    fn run_in_general<W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        slots: FreeSlots,
        kernels: Kernels,
    ) -> Slots {
        let state = &mut self.0;
        if state.course == Course::Disturbed {
            return self.run_disturbed(ram, slots, kernels);
        }
        let (steps, taken) = slots.first_free(Slots(state.steps_left()));
        state.pass(ram, steps, slots.last_two_of(taken), kernels);
        taken
    }

    #[inline(never)]
    fn run_disturbed<W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        slots: FreeSlots,
        kernels: Kernels,
    ) -> Slots {
        let timing = |blitter: &Self| Signals { zero: false, ..blitter.signals() };
        let before = timing(self);
        let mut rest = slots;
        while !rest.is_empty() && timing(self) == before {
            let state = &mut self.0;
            if state.course != Course::Disturbed {
                rest = rest.skip(self.run_in_general(ram, rest, kernels));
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
                state.eventful_slot(ram, free);
            }
        }
        slots.len() - rest.len()
    }

    pub(crate) fn catch_up<W: Word>(&mut self, ram: &mut Ram<W>, steps: Slots, last: LastSlots) {
        self.0.pass(ram, steps.min(Slots(self.0.steps_left())), last, Kernels::Best);
    }

    #[inline(always)]
    pub(crate) fn finish_with<W: Word>(&mut self, ram: &mut Ram<W>, kernels: Kernels) -> bool {
        let state = &mut self.0;
        if !state.is_cleanly_started() {
            return self.finish_disturbed(ram, kernels);
        }
        state.leap_start_up();
        let words = state.words_left();
        // The small library has no room for a second set-up.
        let is_usual =
            cfg!(feature = "simd") && state.course == Course::Area && !state.late.now().descending;
        let done =
            if is_usual { state.leap_area_inline::<false, W>(ram, words, kernels) } else { None };
        state.leap(ram, words - done.unwrap_or(0), kernels);
        state.leap_tail(ram);
        true
    }

    #[inline(never)]
    fn finish_disturbed<W: Word>(&mut self, ram: &mut Ram<W>, kernels: Kernels) -> bool {
        let mut ended = false;
        while !self.is_idle() && !self.0.is_stuck() {
            let state = &mut self.0;
            if state.course == Course::Disturbed {
                state.eventful_slot(ram, true);
            } else {
                state.make_steps(ram, state.steps_left() as u32, kernels);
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
    #[inline(always)]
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
    #[inline(always)]
    fn leap_start_up(&mut self) {
        self.clear_latches();
        self.begin_start_up();
        self.stage = Stage::Running;
        self.markers = P1;
        self.previous_phases = self.phases;
        self.was_busy = true;
        self.zero = true;
        self.zero_seen = true;
        self.interrupt = Pulse::NONE;
        self.course = self.undisturbed_course();
    }

    /// From the last word of an undisturbed blit to its interrupt.
    #[inline(always)]
    fn leap_tail<W: Word>(&mut self, ram: &mut Ram<W>) {
        if self.d_pipeline {
            self.write_result(ram);
            self.signal_finish();
        }
        self.stage = Stage::Idle;
        self.was_busy = false;
        self.zero_seen = self.zero;
        self.word_ended = Pulse::NONE;
        self.interrupt = Pulse::OUT;
    }

    #[inline]
    pub(crate) fn ignores_slots(&self) -> bool {
        let at_rest = self.stage == Stage::Idle && self.word_ended == Pulse::NONE;
        at_rest && self.is_settled() || self.is_stuck()
    }

    /// Lets slots go by in an undisturbed blit, of which so many were `steps`.
    #[inline(always)]
    fn pass<W: Word>(&mut self, ram: &mut Ram<W>, steps: Slots, last: LastSlots, kernels: Kernels) {
        if !last.contains(&Some(false)) {
            return self.make_steps(ram, steps.0 as u32, kernels);
        }
        let last_steps = last.iter().filter(|&&slot| slot == Some(true)).count() as u32;
        self.make_steps(ram, (steps.0 as u32).saturating_sub(last_steps), kernels);
        for free in last.into_iter().flatten() {
            if free { self.step_plainly(ram, 1) } else { self.begin_slot() }
        }
    }

    /// Makes steps of an undisturbed blit, in consecutive slots.
    #[inline(always)]
    fn make_steps<W: Word>(&mut self, ram: &mut Ram<W>, steps: u32, kernels: Kernels) {
        if steps < 3 * SHORTEST_LEAP {
            self.step_plainly(ram, steps);
        } else {
            self.make_many_steps(ram, steps, kernels);
        }
    }

    #[inline(never)]
    fn make_many_steps<W: Word>(&mut self, ram: &mut Ram<W>, steps: u32, kernels: Kernels) {
        let per_word = self.steps_per_word();
        let to_word_end = (per_word - self.steps_into_word()) % per_word;
        self.step_plainly(ram, to_word_end);
        let steps = steps - to_word_end;
        self.leap(ram, steps / per_word, kernels);
        self.step_plainly(ram, steps % per_word);
    }

    /// Does the next `words` words, through kernels wherever one is sure to equal stepping.
    #[inline(always)]
    fn leap<W: Word>(&mut self, ram: &mut Ram<W>, mut words: u32, kernels: Kernels) {
        while words > 0 {
            let rest_of_row = words.min((self.late.now().width - self.column).into());
            let part = if self.column == 0 { words } else { rest_of_row };
            let done = if part < SHORTEST_LEAP {
                None
            } else if self.con1.has(Con1::LINE) {
                self.leap_pixels(ram, words)
            } else if self.late.now().descending {
                self.leap_area::<true, W>(ram, words, kernels)
            } else {
                self.leap_area::<false, W>(ram, words, kernels)
            };
            let stepped = if part < SHORTEST_LEAP { part } else { rest_of_row };
            words -= done.unwrap_or_else(|| self.step_words(ram, stepped));
        }
    }

    #[inline]
    pub(crate) fn step_words<W: Word>(&mut self, ram: &mut Ram<W>, words: u32) -> u32 {
        self.step_plainly(ram, words * self.steps_per_word());
        words
    }

    #[inline(always)]
    fn step_plainly<W: Word>(&mut self, ram: &mut Ram<W>, steps: u32) {
        match self.course {
            _ if steps == 0 => {}
            Course::Area if self.is_copying => self.step_copy(ram, steps),
            Course::Area => self.step_area(ram, steps),
            _ => self.step_line(ram, steps),
        }
    }

    #[inline(never)]
    fn step_copy<W: Word>(&mut self, ram: &mut Ram<W>, steps: u32) {
        let left =
            self.copy_inside_row(&mut Ram { words: &mut *ram.words, period: ram.period }, steps);
        if left > 0 {
            self.step_area(ram, left);
        }
    }

    /// Goes through the phases in their order, which spares each step the search for its own.
    #[inline(never)]
    fn step_area<W: Word>(&mut self, ram: &mut Ram<W>, mut steps: u32) {
        let ram = &mut Ram { words: &mut *ram.words, period: ram.period };
        macro_rules! phases {
            ($($phase:ident),*) => {$(
                if self.markers == $phase {
                    self.plain_area_step(ram, $phase);
                    steps -= 1;
                    if steps == 0 {
                        return;
                    }
                }
            )*};
        }
        while self.markers != 0 {
            phases!(P1, P2, P3, P4);
        }
    }

    #[inline(never)]
    fn step_line<W: Word>(&mut self, ram: &mut Ram<W>, steps: u32) {
        for _ in 0..steps {
            if self.course == Course::OrdinaryLine {
                self.begin_slot();
                self.plain_line_step(ram, self.markers);
            } else {
                self.eventful_slot(ram, true);
            }
        }
    }
}
