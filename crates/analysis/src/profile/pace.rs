//! Noting the moments at which one of the program's own frames could begin.

use blitbob_blitter::Slots;

use super::loads::{Mark, OwnFrame, OwnFrames, Totals};

/// A wait of so many video frames is no part of a pass: the program lives in its interrupts.
const LONG_WAIT: u64 = 2;

#[derive(Clone, Debug)]
pub(super) struct Pace {
    pub totals: Totals,
    /// The length of a video frame.
    field: Slots,
    /// The run's present frame, and its vertical blank.
    frame: (u64, Slots),
    marks: Vec<Mark>,
    /// When the present idle wait began.
    waiting_since: Option<Slots>,
    /// The interrupts of that wait, which begin frames only if it turns out to be long.
    interrupts: Vec<Mark>,
    last_interrupt: Slots,
    /// The starts of a game's passes, which leave nothing to guess.
    steps: Vec<Mark>,
    /// The sprite handler's passes, and how many video frames each may take.
    passes: Option<(Vec<OwnFrame>, u32)>,
}

impl Pace {
    /// From the run's frame `frame` on, which has the slots `field`.
    pub fn new(frame: u64, field: std::ops::Range<Slots>) -> Self {
        Self {
            totals: Totals::default(),
            field: field.end - field.start,
            frame: (frame, field.start),
            marks: Vec::new(),
            waiting_since: None,
            interrupts: Vec::new(),
            last_interrupt: Slots(0),
            steps: Vec::new(),
            passes: None,
        }
    }

    fn mark_at(&self, at: Slots) -> Mark {
        let (frame, blank) = self.frame;
        let fields = ((at + Slots(self.field.0 / 2)) - blank).0 / self.field.0;
        Mark { at, frame: frame + fields, totals: self.totals }
    }

    /// Of waits that follow closely on one another, the first is enough.
    fn add(&mut self, mark: Mark) {
        if self.marks.last().is_none_or(|last| 8 * (mark.at - last.at).0 >= self.field.0) {
            self.marks.push(mark);
        }
    }

    /// What has come so far was start-up.
    pub fn begin_again(&mut self) {
        self.marks.clear();
        self.interrupts.clear();
    }

    pub fn waits(&mut self, at: Slots) {
        self.waiting_since.get_or_insert(at);
    }

    pub fn interrupted(&mut self, at: Slots) {
        self.last_interrupt = at;
        let is_apart = |last: &Mark| 8 * (at - last.at).0 >= self.field.0;
        if self.waiting_since.is_some() && self.interrupts.last().is_none_or(is_apart) {
            self.interrupts.push(self.mark_at(at));
        }
    }

    pub fn wakes(&mut self, at: Slots) {
        self.take_interrupts_if_long(at);
        self.interrupts.clear();
        let since = self.waiting_since.take().unwrap_or(at);
        self.totals.long_waits += u64::from(at - since > self.field);
        self.add(self.mark_at(at));
    }

    pub fn swapped(&mut self, at: Slots) {
        self.add(self.mark_at(at));
    }

    fn take_interrupts_if_long(&mut self, now: Slots) -> bool {
        let is_long =
            self.waiting_since.is_some_and(|since| (now - since).0 > LONG_WAIT * self.field.0);
        if is_long {
            for mark in std::mem::take(&mut self.interrupts) {
                self.add(mark);
            }
        }
        is_long
    }

    /// Ends the run's frame at `now`, just after the vertical `blank`. A program that `is_idle` and
    /// has no interrupts has the video's frames.
    pub fn end_frame(&mut self, now: Slots, blank: Slots, is_idle: bool) {
        self.frame = (self.frame.0 + 1, blank);
        let is_long = self.take_interrupts_if_long(now);
        let is_unmarked = |last: &Mark| 8 * (now - last.at).0 >= 7 * self.field.0;
        let is_quiet = now - self.last_interrupt > Slots(LONG_WAIT * self.field.0);
        if is_long && is_idle && is_quiet && self.marks.last().is_none_or(is_unmarked) {
            self.totals.long_waits += 1;
            self.add(self.mark_at(now));
        }
    }

    pub fn end_pass(&mut self, pass: OwnFrame, allowed: u32, blank: Slots) {
        self.frame = (pass.frame + 1, blank);
        let passes = self.passes.get_or_insert_default();
        passes.0.push(pass);
        passes.1 = allowed;
    }

    pub fn begin_pass(&mut self, frame: u64, at: Slots) {
        self.steps.push(Mark { at, frame, totals: self.totals });
    }

    pub fn has_passes(&self) -> bool {
        self.passes.is_some()
    }

    pub fn frames(&self, now: Slots) -> OwnFrames {
        match self.passes.clone() {
            Some((ended, allowed)) => {
                OwnFrames { ended, open: None, field: self.field, allowed: Some(allowed) }
            }
            None if !self.steps.is_empty() => {
                OwnFrames::of_passes(&self.steps, &self.mark_at(now), self.field)
            }
            None => OwnFrames::between(&self.marks, &self.mark_at(now), self.field),
        }
    }
}
