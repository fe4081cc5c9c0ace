//! The Copper.
//!
//! It works in steps two slots apart; a step that meets refresh or a bitplane slips until it
//! finds a slot. Evidence: vAmiga. Pinned by the `copper` recordings. When it resumes after its
//! DMA was off, or after the CPU's strobe, is our own choice: the next even slot but one.

use blitbob_blitter::{Agnus, ChipAddr, Reg, Slots, Writer};
use serde::{Deserialize, Serialize};

use crate::registers::COPEN;
use crate::{Chipset, Origin, Owner};

/// The Copper cannot have this slot, and by asking for it denies it to everyone.
const BARRED_SLOT: u16 = 224;
const NEVER: Slots = Slots(u64::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Step {
    /// Holds a slot at the top of the frame, and loads the first list's address.
    Restart,
    FirstWord,
    SecondWord,
    /// The first of the two idle steps of a WAIT or SKIP.
    Pause,
    /// The second, in which a WAIT is tested.
    Test,
    /// Waiting for the beam or the blitter, and asking for no slots.
    Asleep,
    /// The slot after a test that passed on position: has the blitter finished by now?
    AskBlitter,
    /// The same after slot 224, from which the test itself has slipped.
    AskBlitterAndTest,
    /// Holds a slot after a strobe, if it is free.
    Jump,
    AfterJump,
    Halted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Copper {
    pub lists: [ChipAddr; 2],
    pub danger: bool,
    /// When it next has something to do.
    pub due: Slots,
    step: Step,
    next: ChipAddr,
    words: [u16; 2],
    /// The last instruction was a SKIP, to be tested at the next fetch.
    after_skip: bool,
    skipping: bool,
}

impl Copper {
    pub fn new() -> Self {
        Self {
            lists: [ChipAddr(0); 2],
            danger: false,
            due: NEVER,
            step: Step::Restart,
            next: ChipAddr(0),
            words: [0; 2],
            after_skip: false,
            skipping: false,
        }
    }

    /// Whether the position of the WAIT or SKIP has been reached. It looks two slots ahead.
    #[inline]
    fn is_reached(&self, line: u16, slot: u16) -> bool {
        let ahead = if slot < BARRED_SLOT { slot + 2 } else { slot - BARRED_SLOT };
        let mask = self.words[1] & 0x7FFE | 0x8000;
        (line << 8 | ahead) & mask >= self.words[0] & mask
    }

    /// BFD is clear.
    fn minds_blitter(&self) -> bool {
        self.words[1] & 0x8000 == 0
    }
}

impl Chipset {
    pub(crate) fn restart_copper(&mut self) {
        self.copper.after_skip = false;
        self.copper_next(Step::Restart, 0);
    }

    pub(crate) fn jump_copper(&mut self, strobe: Reg) {
        self.copper.next = self.copper.lists[usize::from(strobe == Reg::COPJMP2)];
        self.copper.after_skip = false;
        self.copper.step = Step::Jump;
        self.resume_copper();
    }

    pub(crate) fn resume_copper(&mut self) {
        self.copper.due = self.even_slot_from(self.beam.slot() + 2);
    }

    fn even_slot_from(&self, slot: u16) -> Slots {
        self.beam.time_of(slot.next_multiple_of(2)).min(self.beam.line_end())
    }

    #[inline]
    fn copper_next(&mut self, step: Step, after: u64) {
        (self.copper.step, self.copper.due) = (step, self.beam.now + Slots(after));
    }

    /// Does what is due in the present slot.
    #[inline(never)]
    pub(crate) fn copper_slot(&mut self) {
        let (slot, free) = (self.beam.slot(), self.is_free(self.beam.now));
        let step = self.copper.step;
        match step {
            _ if !self.dma_on(COPEN) => self.copper.due = NEVER,
            Step::Halted => self.copper.due = NEVER,
            Step::Asleep => self.sleep_or_wake(slot, free),
            Step::AskBlitter | Step::AskBlitterAndTest if self.blitter_is_working() => {
                self.sleep_or_wake(slot, false);
            }
            Step::AskBlitter => self.copper_next(Step::FirstWord, 1),
            Step::Jump => {
                if free {
                    self.take_slot(Owner::Copper);
                }
                self.copper_next(Step::AfterJump, if slot == BARRED_SLOT { 1 } else { 2 });
            }
            _ if !free || slot == BARRED_SLOT => self.slip(step, free),
            Step::Restart => {
                self.take_slot(Owner::Copper);
                self.copper.next = self.copper.lists[0];
                self.copper_next(Step::FirstWord, 2);
            }
            Step::FirstWord => {
                self.copper.skipping = std::mem::take(&mut self.copper.after_skip)
                    && self.copper.is_reached(self.beam.line, slot)
                    && !(self.copper.minds_blitter() && self.blitter_is_working());
                self.copper.words[0] = self.fetch_instruction_word();
                self.copper_next(Step::SecondWord, 2);
            }
            Step::SecondWord => {
                self.copper.words[1] = self.fetch_instruction_word();
                if self.copper.words[0] & 1 == 0 {
                    self.copper_move();
                } else {
                    self.copper_next(Step::Pause, 2);
                }
            }
            Step::Pause => self.copper_next(Step::Test, 2),
            Step::Test | Step::AskBlitterAndTest => self.test_wait(slot),
            Step::AfterJump => self.copper_next(Step::FirstWord, 2),
        }
    }

    fn slip(&mut self, step: Step, free: bool) {
        if free {
            self.take_slot(Owner::Blocked);
        }
        self.copper_next(step, 1);
    }

    #[inline]
    fn fetch_instruction_word(&mut self) -> u16 {
        self.take_slot(Owner::Copper);
        self.catch_up(self.beam.now);
        let address = self.copper.next;
        self.copper.next = address + 2;
        self.ram.word(address)
    }

    #[inline]
    fn copper_move(&mut self) {
        let [reg, value] = self.copper.words;
        let lowest = match (self.copper.danger, self.config.agnus) {
            (false, _) => 0x80,
            (true, Agnus::Ecs) => 0,
            (true, _) => 0x40,
        };
        let reg = Reg(reg & 0x1FE);
        if reg.0 < lowest {
            return self.copper_next(Step::Halted, 2);
        }
        self.copper_next(Step::FirstWord, 2);
        if !self.copper.skipping {
            let origin = Origin::Copper(self.copper.next + 4u32.wrapping_neg());
            let interrupted = std::mem::replace(&mut self.log.origin, origin);
            self.write_in_slot(reg, value, Writer::Copper);
            self.log.origin = interrupted;
        }
    }

    fn test_wait(&mut self, slot: u16) {
        if self.copper.words[1] & 1 != 0 {
            self.copper.after_skip = true;
            self.copper_next(Step::FirstWord, 2);
        } else if !self.copper.is_reached(self.beam.line, slot) {
            self.copper_next(Step::Asleep, 1);
        } else if self.copper.minds_blitter() {
            // The blitter may write its last word in this very slot.
            self.copper_next(Step::AskBlitter, 1);
        } else {
            self.copper_next(Step::FirstWord, 2);
        }
    }

    /// Wakes in the first usable even slot in which the WAIT can pass.
    #[inline]
    fn sleep_or_wake(&mut self, slot: u16, free: bool) {
        let (copper, line) = (&self.copper, self.beam.line);
        let line_mask = copper.words[1] >> 8 | 0x80;
        let can_match = |line: &u16| line & line_mask >= copper.words[0] >> 8 & line_mask;
        let video = self.config.video;
        let later = || (line + 1..video.lines()).find(can_match).unwrap_or(video.lines());
        let candidates =
            slot.next_multiple_of(2)..if can_match(&line) { BARRED_SLOT + 1 } else { 0 };
        let reached = candidates.step_by(2).find(|&slot| copper.is_reached(line, slot));
        let Some(reached) = reached else {
            (self.copper.due, self.copper.step) =
                (self.beam.start_of(later(), video), Step::Asleep);
            return;
        };
        self.copper.step = Step::Asleep;
        let blitting = reached == slot && self.copper.minds_blitter() && self.blitter_is_working();
        if reached > slot {
            self.copper.due = self.beam.time_of(reached);
        } else if blitting && self.blitter.signals().busy {
            // Another blit may cut this one short, so look again in each line.
            let soonest = self.beam.now + self.blitter.free_slots_needed().max(Slots(1));
            self.copper.due = soonest.min(self.beam.line_end());
        } else if !free {
            self.copper_next(Step::Asleep, 1);
        } else if slot != BARRED_SLOT {
            self.test_wait(slot);
        } else if blitting {
            self.copper_next(Step::AskBlitterAndTest, 1);
        } else {
            self.slip(Step::Test, free);
        }
    }

    fn blitter_is_working(&mut self) -> bool {
        self.catch_up(self.beam.now);
        self.blitter.signals().working
    }
}
