//! The Copper.
//!
//! It works in steps two slots apart; a step that meets refresh or a bitplane slips until it
//! finds a slot. Evidence: vAmiga. Pinned by the `copper` recordings and the `copper-*` programs.

use blitbob_blitter::{Agnus, ChipAddr, Reg, Slots, Writer};
use blitbob_snapshot::{chips as form, stored};

use crate::arbiter::beam::{Beam, NEVER};

/// The Copper cannot have this slot, and by asking for it denies it to everyone.
const BARRED_SLOT: u16 = 224;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Step {
    /// Holds a slot at the top of the frame, and loads the first list's address.
    #[default]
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
    /// As `AskBlitter`, after slot 224, from which the test itself has slipped.
    AskBlitterAndTest,
    /// Holds a slot after its own strobe, if it is free.
    Jump,
    AfterJump,
    Halted,
    /// The idle step after the CPU's strobe, which waits for an even slot.
    AfterStrobe,
}

/// What the Copper does with a slot.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    None,
    /// Takes it without a transfer.
    Hold,
    /// Spoils it for everyone.
    Block,
    /// Reads a word, to be given to [`Copper::fetched`].
    Fetch(ChipAddr),
}

/// What the Copper sees of the blitter as a slot begins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlitterView {
    pub working: bool,
    /// While BBUSY is set, the fewest slots until it falls.
    pub busy_for: Option<Slots>,
}

#[derive(Clone, Debug)]
pub(crate) struct Copper {
    pub lists: [ChipAddr; 2],
    pub danger: bool,
    /// When it next has something to do.
    pub due: Slots,
    pub step: Step,
    pub next: ChipAddr,
    pub words: [u16; 2],
    /// The last instruction was a SKIP, to be tested at the next fetch.
    pub after_skip: bool,
    pub skipping: bool,
}

impl Default for Copper {
    fn default() -> Self {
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
}

impl Copper {
    /// At the top of a frame.
    pub fn restart(&mut self, beam: &Beam) {
        self.after_skip = false;
        self.then(Step::Restart, beam, 0);
    }

    pub fn jump(&mut self, strobe: Reg, by: Writer, beam: &Beam) {
        let by_itself = by == Writer::Copper;
        self.next = self.lists[usize::from(strobe == Reg::COPJMP2)];
        self.after_skip = false;
        self.step = if by_itself { Step::Jump } else { Step::AfterStrobe };
        self.wake(beam, if by_itself { 2 } else { 1 });
    }

    /// Goes on in the first even slot that is at least `after` slots away.
    pub fn wake(&mut self, beam: &Beam, after: u16) {
        self.due = beam.time_of((beam.slot() + after).next_multiple_of(2)).min(beam.line_end());
    }

    /// The instruction that it has just fetched.
    pub fn instruction(&self) -> ChipAddr {
        self.next + 4u32.wrapping_neg()
    }

    /// Whether the coming step depends on the [`BlitterView`].
    #[inline]
    pub fn minds_blitter(&self) -> bool {
        let asks = match self.step {
            Step::FirstWord => self.after_skip,
            Step::Test | Step::Asleep | Step::AskBlitter | Step::AskBlitterAndTest => true,
            _ => false,
        };
        asks && self.words[1] & 0x8000 == 0
    }

    /// Makes the step that is due, in a slot that other DMA has left `free` or not.
    #[inline]
    pub fn tick(&mut self, beam: &Beam, free: bool, blitter: BlitterView) -> Request {
        let (slot, step) = (beam.slot(), self.step);
        match step {
            Step::Halted => self.due = NEVER,
            Step::Asleep => return self.sleep_or_wake(beam, free, blitter),
            Step::AskBlitter | Step::AskBlitterAndTest if blitter.working => {
                return self.sleep_or_wake(beam, false, blitter);
            }
            Step::AskBlitter => self.then(Step::FirstWord, beam, 1),
            Step::Jump => {
                self.then(Step::AfterJump, beam, if slot == BARRED_SLOT { 1 } else { 2 });
                return if free { Request::Hold } else { Request::None };
            }
            Step::AfterStrobe if !free => self.wake(beam, 1),
            Step::Test if slot == BARRED_SLOT && blitter.working && !self.is_skip() => {
                return self.sleep_or_wake(beam, free, blitter);
            }
            _ if !free || slot == BARRED_SLOT => return self.slip(step, beam, free),
            Step::Restart => {
                self.next = self.lists[0];
                self.then(Step::FirstWord, beam, 2);
                return Request::Hold;
            }
            Step::FirstWord | Step::SecondWord => {
                if step == Step::FirstWord {
                    self.skipping = std::mem::take(&mut self.after_skip)
                        && self.is_reached(beam.line, slot)
                        && !blitter.working;
                }
                let address = self.next;
                self.next = address + 2;
                return Request::Fetch(address);
            }
            Step::Pause => self.then(Step::Test, beam, 2),
            Step::Test | Step::AskBlitterAndTest => self.test(beam),
            Step::AfterJump | Step::AfterStrobe => self.then(Step::FirstWord, beam, 2),
        }
        Request::None
    }

    /// Takes the word that it asked for, and gives the write of a MOVE that this completes.
    #[inline]
    pub fn fetched(&mut self, word: u16, beam: &Beam, agnus: Agnus) -> Option<(Reg, u16)> {
        if self.step == Step::FirstWord {
            self.words[0] = word;
            self.then(Step::SecondWord, beam, 2);
            return None;
        }
        self.words[1] = word;
        let lowest = match (self.danger, agnus) {
            (false, _) => 0x80,
            (true, Agnus::Ecs) => 0,
            (true, _) => 0x40,
        };
        let reg = Reg(self.words[0] & 0x1FE);
        let next = match self.words[0] & 1 {
            1 => Step::Pause,
            _ if reg.0 < lowest => Step::Halted,
            _ => Step::FirstWord,
        };
        self.then(next, beam, 2);
        (next == Step::FirstWord && !self.skipping).then_some((reg, word))
    }

    #[inline]
    fn then(&mut self, step: Step, beam: &Beam, after: u64) {
        self.step = step;
        self.due = beam.now + Slots(after);
    }

    fn slip(&mut self, step: Step, beam: &Beam, free: bool) -> Request {
        self.then(step, beam, 1);
        if free { Request::Block } else { Request::None }
    }

    fn is_skip(&self) -> bool {
        self.words[1] & 1 != 0
    }

    /// Whether the position of the WAIT or SKIP has been reached. It looks two slots ahead.
    #[inline]
    fn is_reached(&self, line: u16, slot: u16) -> bool {
        let ahead = if slot < BARRED_SLOT { slot + 2 } else { slot - BARRED_SLOT };
        let mask = self.words[1] & 0x7FFE | 0x8000;
        (line << 8 | ahead) & mask >= self.words[0] & mask
    }

    fn test(&mut self, beam: &Beam) {
        if self.is_skip() {
            self.after_skip = true;
            self.then(Step::FirstWord, beam, 2);
        } else if !self.is_reached(beam.line, beam.slot()) {
            self.then(Step::Asleep, beam, 1);
        } else if self.minds_blitter() {
            // The blitter may write its last word in this very slot.
            self.then(Step::AskBlitter, beam, 1);
        } else {
            self.then(Step::FirstWord, beam, 2);
        }
    }

    /// Wakes in the first usable even slot in which the WAIT can pass.
    fn sleep_or_wake(&mut self, beam: &Beam, free: bool, blitter: BlitterView) -> Request {
        let (line, slot) = (beam.line, beam.slot());
        let (line_mask, wanted) = (self.words[1] >> 8 | 0x80, self.words[0] >> 8);
        let can_match = |line: &u16| line & line_mask >= wanted & line_mask;
        let candidates =
            slot.next_multiple_of(2)..if can_match(&line) { BARRED_SLOT + 1 } else { 0 };
        self.step = Step::Asleep;
        match (candidates.step_by(2).find(|&slot| self.is_reached(line, slot)), blitter.busy_for) {
            (None, _) => {
                let later = (line + 1..=beam.video.lines()).find(can_match);
                self.due = later.map_or(NEVER, |later| beam.start_of_later((later - line).into()));
            }
            (Some(reached), _) if reached > slot => self.due = beam.time_of(reached),
            // Another blit may cut this one short, so look again in each line.
            (_, Some(busy)) => self.due = (beam.now + busy.max(Slots(1))).min(beam.line_end()),
            _ if !free => self.then(Step::Asleep, beam, 1),
            _ if slot != BARRED_SLOT => self.test(beam),
            _ if blitter.working => self.then(Step::AskBlitterAndTest, beam, 1),
            _ => return self.slip(Step::Test, beam, free),
        }
        Request::None
    }
}

stored!(Copper as form::Copper { lists, danger, due, step, next, words, after_skip, skipping });
stored!(enum Step as form::CopperStep {
    Restart, FirstWord, SecondWord, Pause, Test, Asleep, AskBlitter, AskBlitterAndTest, Jump,
    AfterJump, Halted, AfterStrobe
});
