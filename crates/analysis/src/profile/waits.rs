//! Cutting the 68000's instructions into the turns of short loops, and telling each turn's kind.

use blitbob_system::{Address, Awaited, InstructionKind, LoopBody};

use crate::Ran;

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
    turn: Vec<Ran>,
    /// A digest of what the turn before wrote.
    written: u32,
    /// The loop in which it idles, and in how many interrupts.
    idling: Option<(Vec<Address>, u8)>,
}

/// An instruction whose kind is known.
#[derive(Clone, Debug)]
pub(super) struct Judged {
    pub ran: Ran,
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

    pub fn feed(&mut self, ran: Ran, judged: &mut Vec<Judged>) {
        if let (Some(first), Some(last)) = (self.turn.first(), self.turn.last()) {
            let changes_depth = last.depth != ran.depth;
            let [first, last, next] = [first, last, &ran].map(|it| &it.instruction);
            let branches_back = last.address.0.wrapping_sub(next.address.0) < LONGEST_BRANCH
                && last.stack == next.stack;
            let stops = next.kind == InstructionKind::Stopped;
            if last.kind == InstructionKind::Stopped {
                self.end_turn(Doing::Idle, judged);
            } else if branches_back && first.address == next.address && !stops {
                let written = self
                    .turn
                    .iter()
                    .fold(0, |all: u32, it| all.rotate_left(5) ^ it.instruction.written);
                let repeats =
                    first.state == next.state && (written == 0 || written == self.written);
                self.written = written;
                self.end_turn(self.kind_of_turn(repeats), judged);
            } else if branches_back || stops || changes_depth || self.turn.len() >= LONGEST_LOOP {
                self.end_turn(Doing::Work, judged);
            }
        }
        self.turn.push(ran);
    }

    /// A turn `repeats` if it ends with the registers that it began with, and has left its stack as
    /// the turn before did.
    fn kind_of_turn(&self, repeats: bool) -> Doing {
        let mut body = LoopBody::default();
        self.turn.iter().for_each(|ran| body.add(&ran.instruction));
        match body.awaited(repeats) {
            None => Doing::Work,
            Some(Awaited::Blit) => Doing::BlitterWait,
            Some(_) => Doing::Idle,
        }
    }

    pub fn end_turn(&mut self, doing: Doing, judged: &mut Vec<Judged>) {
        if let (Doing::Idle, Some(first)) = (doing, self.turn.first()) {
            let (addresses, depth) = self.idling.get_or_insert_default();
            addresses.clear();
            addresses.extend(self.turn.iter().map(|it| it.instruction.address));
            *depth = first.depth;
        }
        for ran in self.turn.drain(..) {
            let left = self.idling.take_if(|(addresses, depth)| {
                ran.depth <= *depth && !addresses.contains(&ran.instruction.address)
            });
            judged.push(Judged { ran, doing, ends_idling: left.is_some() });
        }
    }
}
