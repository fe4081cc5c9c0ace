//! Telling the 68000's waiting from its work.
//!
//! A wait is a turn of a short loop that stores nothing, and that either polls the chips or ends
//! with the registers that it began with and has left its stack as the turn before did.

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_chipset::wiring::Instruction;

const LONGEST_LOOP: usize = 48;
const LONGEST_BRANCH: u32 = 128;

/// What the 68000 is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doing {
    /// Anything but the two below.
    Work,
    /// Polling BBUSY.
    BlitterWait,
    /// Waiting for the beam, an interrupt or a button.
    Idle,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Waits {
    /// The instructions since the last branch back, whose kind is not known yet.
    turn: Vec<Instruction>,
    /// A digest of what the turn before wrote.
    written: u32,
    /// The loop in which it idles, and in how many interrupts.
    idling: Option<(Vec<ChipAddr>, u8)>,
}

/// An instruction whose kind is known.
#[derive(Clone, Debug)]
pub(super) struct Judged {
    pub instruction: Instruction,
    pub doing: Doing,
    /// It is the first after an idle loop, and not an interrupt of that.
    pub ends_idling: bool,
}

impl Waits {
    pub fn is_idling(&self) -> bool {
        self.idling.is_some()
    }

    /// Whether it idles in so many interrupts.
    pub fn idles_at(&self, depth: u8) -> bool {
        self.idling.as_ref().is_some_and(|idling| idling.1 == depth)
    }

    pub fn feed(&mut self, next: Instruction, judged: &mut Vec<Judged>) {
        if let (Some(first), Some(last)) = (self.turn.first(), self.turn.last()) {
            let branches_back = last.address.0.wrapping_sub(next.address.0) < LONGEST_BRANCH
                && last.stack == next.stack;
            if last.stopped {
                self.end_turn(Doing::Idle, judged);
            } else if branches_back && first.address == next.address && !next.stopped {
                let written =
                    self.turn.iter().fold(0, |all: u32, it| all.rotate_left(5) ^ it.written);
                let repeats =
                    first.state == next.state && (written == 0 || written == self.written);
                self.written = written;
                self.end_turn(self.kind_of_turn(repeats), judged);
            } else if branches_back
                || next.stopped
                || last.depth != next.depth
                || self.turn.len() >= LONGEST_LOOP
            {
                self.end_turn(Doing::Work, judged);
            }
        }
        self.turn.push(next);
    }

    fn kind_of_turn(&self, repeats: bool) -> Doing {
        let polls = |regs: &[Reg]| {
            self.turn.iter().any(|it| it.polled.is_some_and(|reg| regs.contains(&reg)))
        };
        if self.turn.iter().any(|it| it.stores.is_some()) {
            Doing::Work
        } else if polls(&[Reg::DMACONR]) {
            Doing::BlitterWait
        } else if repeats || polls(&[Reg::VPOSR, Reg::VHPOSR, Reg::INTREQR]) {
            Doing::Idle
        } else {
            Doing::Work
        }
    }

    pub fn end_turn(&mut self, doing: Doing, judged: &mut Vec<Judged>) {
        if let (Doing::Idle, Some(first)) = (doing, self.turn.first()) {
            let (addresses, depth) = self.idling.get_or_insert_default();
            addresses.clear();
            addresses.extend(self.turn.iter().map(|it| it.address));
            *depth = first.depth;
        }
        for instruction in self.turn.drain(..) {
            let left = self.idling.take_if(|(addresses, depth)| {
                instruction.depth <= *depth && !addresses.contains(&instruction.address)
            });
            judged.push(Judged { instruction, doing, ends_idling: left.is_some() });
        }
    }
}
