//! The sequencer: what happens in each slot.
//!
//! A word is a walk through two to four phases, one step each, and every step needs a free slot.
//! The chip keeps its place with a marker that moves along a chain of cells:
//!
//! ```text
//!   start-up ──► P1 ──► (P2) ──► P3 ──► (P4) ──► word end ─┐
//!                ▲ A      B       C                        │
//!                └─────────────────────────────────────────┘
//! ```
//!
//! P1, P2 and P3 fetch A, B and C if those are in use. D runs one word late, in any step but P1
//! that fetches nothing. All the manual's timing tables follow from this, and so do the odd cases:
//! changing the chain in mid-blit can lose the marker, which freezes the blit, or double it.
//!
//! What a step does with the data is in `area` and `line`.

use crate::control::Con1;
use crate::state::{Course, Pulse, Stage, State};
use crate::{Activity, Agnus, Blitter, Channel, Memory};

// Each phase has the bit of the channel that it fetches, as `Con0::channels` gives them.
pub(crate) const P1: u8 = 8;
pub(crate) const P2: u8 = 4;
pub(crate) const P3: u8 = 2;
pub(crate) const P4: u8 = 1;

/// Spare markers drain for this many steps after the last word, and then stay where they are.
pub(crate) const TAIL_STEPS: u8 = 4;
/// AGA leaves BBUSY up for as long as an uncontended last D takes, but does not wait for it.
pub(crate) const AGA_FINISH_DELAY: u8 = 2;

impl Blitter {
    /// Runs one slot: the `stepped` engine.
    ///
    /// `free` says that no other DMA has the slot and that the blitter need not yield it to the
    /// CPU. Call this in taken slots too, since some delays go by the clock.
    #[inline]
    pub fn tick<M: Memory + ?Sized>(&mut self, memory: &mut M, free: bool) -> Activity {
        self.0.tick(memory, free)
    }

    /// [`tick`](Self::tick) for the body of an area blit, and otherwise nothing. It makes no call.
    #[inline(always)]
    pub fn tick_if_plain<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        free: bool,
    ) -> Option<Activity> {
        if self.0.course == Course::Area {
            Some(self.0.plain_area_slot(memory, free))
        } else {
            None
        }
    }

    /// What the coming slot would do if it were free, for an arbiter that asks first. It changes
    /// nothing, so the word of a read is given as 0.
    pub fn request(&self) -> Activity {
        self.0.clone().tick(&mut [0u8; 0][..], true)
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn tick<M: Memory + ?Sized>(&mut self, memory: &mut M, free: bool) -> Activity {
        match self.course {
            Course::Area => self.plain_area_slot(memory, free),
            Course::OrdinaryLine => {
                self.begin_slot();
                if free { self.plain_line_step(memory, self.markers) } else { Activity::None }
            }
            _ if self.is_at_rest() && self.finish_in == 0 => {
                self.begin_slot();
                self.was_busy = self.busy;
                self.interrupt.advance();
                Activity::None
            }
            Course::Disturbed | Course::OddLine => self.eventful_slot(memory, free),
        }
    }

    #[inline(always)]
    fn plain_area_slot<M: Memory + ?Sized>(&mut self, memory: &mut M, free: bool) -> Activity {
        // Naming each marker lets the compiler make a step of its own for it.
        match self.markers {
            _ if !free => {
                self.begin_slot();
                Activity::None
            }
            P1 => self.plain_area_step(memory, P1),
            P3 => self.plain_area_step(memory, P3),
            P2 => self.plain_area_step(memory, P2),
            _ => self.plain_area_step(memory, P4),
        }
    }

    /// What goes by the clock, whether or not the slot is free.
    #[inline(always)]
    pub(crate) fn begin_slot(&mut self) {
        self.zero_seen = self.zero;
        self.d_due |= self.word_ended.advance_and_take() & self.d_pipeline;
    }

    /// The short path: one marker in an unchanged chain, and no write in flight.
    #[inline(always)]
    pub(crate) fn plain_area_step<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        marker: u8,
    ) -> Activity {
        // The end of the word before is two slots old by the second step, and gone by the fourth.
        if marker == P1 {
            self.begin_slot();
        } else if marker != P4 && self.word_ended != Pulse::NONE {
            self.word_ended = Pulse::NONE;
            self.d_due |= self.d_pipeline;
        }
        let activity = self.area_step(memory, marker);
        self.markers = match marker {
            P1 if self.phases & P2 != 0 => P2,
            P1 | P2 => P3,
            P3 => self.phases & P4,
            _ => 0,
        };
        if self.markers == 0 {
            self.compute_result();
            self.word_ended.send();
            self.count_word();
        }
        activity
    }

    /// Any slot at all.
    #[inline(never)]
    pub(crate) fn eventful_slot<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        free: bool,
    ) -> Activity {
        self.begin_slot();
        self.was_busy = self.busy;
        self.interrupt.advance();
        if self.finish_in > 0 {
            self.finish_in -= 1;
            if self.finish_in == 0 {
                self.signal_finish();
            }
        }
        if self.start_written {
            self.clear_latches();
        }
        let steps = free && self.stage != Stage::Idle && self.late.now().dma_on();
        // A step that uses a pointer stores it back, over a write made in the slot before.
        let write = self.pointer_write.take();
        let write = write.filter(|write| !(steps && self.next_channel() == Some(write.channel)));
        let activity = if steps { self.step(memory) } else { Activity::None };
        if let Some(write) = write {
            self.set_pointer(write);
        }
        self.late.advance(steps);
        // The slot after a start still belongs to the old blit.
        if self.start_written {
            self.begin_start_up();
        } else if matches!(self.stage, Stage::Tail(left) if left == 0 || self.is_drained()) {
            self.stage = Stage::Idle;
        }
        self.derive_course();
        activity
    }

    #[inline]
    fn step<M: Memory + ?Sized>(&mut self, memory: &mut M) -> Activity {
        let stage = self.stage;
        let activity = if self.con1.has(Con1::LINE) {
            self.line_step(memory, self.markers)
        } else {
            self.area_step(memory, self.markers)
        };
        let word_ends = self.move_markers();
        match stage {
            Stage::FirstStartUp => {
                self.busy = true;
                self.zero = true;
                self.d_due = false;
                self.stage = Stage::SecondStartUp;
                if word_ends {
                    self.compute_word();
                    self.fill_carry = self.con1.has(Con1::FCI);
                }
            }
            Stage::Tail(left) => {
                self.stage = Stage::Tail(left.saturating_sub(1));
                if word_ends {
                    self.compute_word();
                }
            }
            _ => {
                if stage == Stage::SecondStartUp {
                    self.stage = Stage::Running;
                    self.markers |= P1;
                }
                if word_ends {
                    self.compute_word();
                    self.count_word();
                }
            }
        }
        activity
    }

    /// Moves every marker one cell, and says whether one left the chain.
    ///
    /// The way into an optional phase follows the control registers at once, but the way past it
    /// follows them one step later. For that step both ways are open, or neither.
    #[inline]
    fn move_markers(&mut self) -> bool {
        let at = self.markers;
        let open = self.phases;
        let bypassed = !core::mem::replace(&mut self.previous_phases, open);
        let pass = |from: u8, way: u8| at & from != 0 && way != 0;
        let to_p2 = pass(P1, open & P2);
        let to_p3 = pass(P2, open & P2) || pass(P1, bypassed & P2);
        let to_p4 = pass(P3, open & P4);
        self.markers = (u8::from(to_p2) * P2) | (u8::from(to_p3) * P3) | (u8::from(to_p4) * P4);
        pass(P4, open & P4) || pass(P3, bypassed & P4)
    }

    #[inline(always)]
    fn compute_word(&mut self) {
        if !self.con1.has(Con1::LINE) {
            self.compute_result();
        }
        if !self.word_ended.sent_in_previous_slot() {
            self.word_ended.send();
        }
    }

    #[inline(always)]
    fn count_word(&mut self) {
        if self.in_last_column() {
            self.end_rows(1);
        } else {
            self.column += 1;
            self.markers |= P1;
        }
    }

    /// Counts finished rows, and either starts the next or ends the blit.
    #[inline(always)]
    pub(crate) fn end_rows(&mut self, rows: u16) {
        self.column = 0;
        self.row = self.row.wrapping_add(rows);
        if !self.con1.has(Con1::LINE) {
            self.fill_carry = self.con1.has(Con1::FCI);
        }
        if self.row < self.late.now().height {
            self.markers |= P1;
        } else {
            self.stage = Stage::Tail(TAIL_STEPS);
            self.course = Course::Disturbed;
            if self.agnus == Agnus::Aga && self.d_pipeline {
                self.finish_in = AGA_FINISH_DELAY;
            } else {
                self.signal_finish();
            }
        }
    }

    #[inline]
    pub(crate) fn signal_finish(&mut self) {
        self.busy = false;
        self.finish_in = 0;
        self.interrupt.send();
    }

    /// What a start does at once, so that the old blit's last slot already sees it. A line loses the
    /// move that it had noted for ASH. Evidence: WinUAE. Pinned by `aga/0248` and `aga/0263`.
    #[inline]
    pub(crate) fn clear_latches(&mut self) {
        self.pen.shift_change = i8::from(self.con1.has(Con1::OVF));
        self.previous_a = 0;
        self.previous_b = 0;
        self.pen.row_drawn = false;
        self.pen.drawable = false;
        self.fill_carry = self.con1.has(Con1::FCI);
    }

    #[inline]
    pub(crate) fn begin_start_up(&mut self) {
        // A finish that AGA has postponed is lost, with its interrupt.
        self.start_written = false;
        self.finish_in = 0;
        self.stage = Stage::FirstStartUp;
        self.busy |= self.agnus != Agnus::A1000;
        self.column = 0;
        self.row = 0;
        self.sample_texture();
        self.follow_controls();
    }

    fn next_channel(&self) -> Option<Channel> {
        if self.con1.has(Con1::LINE) {
            self.line_channel(self.markers)
        } else {
            self.area_channel(self.markers)
        }
    }

    /// The source that the markers ask for. Several at once come out as C.
    #[inline(always)]
    pub(crate) fn wanted_source(&self, markers: u8) -> Option<Channel> {
        match markers & self.con0.channels() & (P1 | P2 | P3) {
            0 => None,
            P1 => Some(Channel::A),
            P2 => Some(Channel::B),
            _ => Some(Channel::C),
        }
    }

    #[inline]
    pub(crate) fn is_drained(&self) -> bool {
        self.markers == 0 && !self.d_due && self.word_ended == Pulse::NONE
    }

    #[inline(always)]
    pub(crate) fn derive_phases(&mut self) {
        self.d_pipeline = self.con0.uses(Channel::D) && !self.con1.has(Con1::LINE);
        let with_p4 = self.d_pipeline && (self.con0.uses(Channel::C) || self.con1.fills());
        self.phases = P1 | self.con0.channels() & P2 | P3 | (u8::from(with_p4) * P4);
    }

    #[inline]
    pub(crate) fn steps_per_word(&self) -> u32 {
        2 + u32::from(self.phases & P2 != 0) + u32::from(self.phases & P4 != 0)
    }

    /// How many steps of the present word an undisturbed blit has made.
    #[inline]
    pub(crate) fn steps_into_word(&self) -> u32 {
        let past_p2 = self.markers < P2 && self.phases & P2 != 0;
        u32::from(self.markers < P1) + u32::from(past_p2) + u32::from(self.markers < P3)
    }

    /// Whether it has no work, and no write is on its way.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        !self.is_working() && self.late.is_settled() && self.pointer_write.is_none()
    }

    /// Whether nothing written or raised earlier is still on its way.
    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        !self.start_written
            && self.pointer_write.is_none()
            && self.late.is_settled()
            && self.interrupt == Pulse::NONE
            && self.finish_in == 0
            && self.was_busy == self.busy
    }

    #[inline]
    pub(crate) fn derive_course(&mut self) {
        let undisturbed = self.stage == Stage::Running
            && self.is_settled()
            && self.late.now().dma_on()
            && self.phases == self.previous_phases
            && self.markers.is_power_of_two()
            && (self.markers == P1 || self.is_past_word_end())
            && self.markers & self.phases != 0
            && self.row < self.late.now().height
            && self.column < self.late.now().width;
        self.course = if undisturbed { self.undisturbed_course() } else { Course::Disturbed };
    }

    /// Whether no more of a word's end is on its way than an undisturbed blit has after P1.
    #[inline]
    fn is_past_word_end(&self) -> bool {
        let allowed = if self.markers == P4 { Pulse::NONE } else { Pulse::NEXT };
        self.zero_seen == self.zero
            && (self.word_ended == Pulse::NONE || self.word_ended == allowed)
            || self.con1.has(Con1::LINE)
    }

    #[inline]
    pub(crate) fn undisturbed_course(&self) -> Course {
        if !self.con1.has(Con1::LINE) {
            Course::Area
        } else if self.late.now().width == 2 && self.con0.channels() & (P1 | P2 | P3) == P1 | P3 {
            Course::OrdinaryLine
        } else {
            Course::OddLine
        }
    }

    #[inline]
    pub(crate) fn is_stuck(&self) -> bool {
        let frozen = self.stage == Stage::Running
            && self.markers == 0
            && !self.d_due
            && self.phases == self.previous_phases;
        (frozen || !self.late.now().dma_on())
            && self.stage != Stage::Idle
            && self.is_settled()
            && self.word_ended == Pulse::NONE
    }

    #[inline]
    pub(crate) fn words_left(&self) -> u32 {
        let size = self.late.now();
        u32::from(size.height - self.row) * u32::from(size.width) - u32::from(self.column)
    }

    /// A lower bound, which is exact for a blit that nothing disturbs.
    #[inline(always)]
    pub(crate) fn steps_left(&self) -> u64 {
        let per_word = u64::from(self.steps_per_word());
        let size = self.late.newest();
        let whole_blit = u64::from(size.width) * u64::from(size.height) * per_word;
        match self.stage {
            _ if self.course != Course::Disturbed => {
                u64::from(self.words_left()) * per_word - u64::from(self.steps_into_word())
            }
            _ if self.finish_in > 0 && !self.start_written => 0,
            _ if self.markers != 0 || !self.late.is_settled() => u64::from(self.busy),
            _ if self.start_written => 2 + whole_blit,
            Stage::FirstStartUp => 2 + whole_blit,
            Stage::SecondStartUp => 1 + whole_blit,
            _ => u64::from(self.busy),
        }
    }
}
