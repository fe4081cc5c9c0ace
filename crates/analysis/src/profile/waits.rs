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
    pub turn: Vec<Ran>,
    /// A digest of what the turn before wrote.
    written: u32,
    /// The loop in which it idles, and in how many interrupts.
    idling: Option<(Vec<Address>, u8)>,
}

impl Doing {
    pub(super) fn waiting_for(awaited: Awaited) -> Self {
        if awaited == Awaited::Blit { Self::BlitterWait } else { Self::Idle }
    }
}

impl Waits {
    pub fn is_idling(&self) -> bool {
        self.idling.is_some()
    }

    /// Whether it idles in so many interrupts.
    pub fn idles_at(&self, depth: u8) -> bool {
        self.idling.as_ref().is_some_and(|idling| idling.1 == depth)
    }

    /// The kind of the turn so far, if it is over now that `next` has run.
    #[inline]
    pub fn ends_turn(&mut self, next: &Ran) -> Option<Doing> {
        let (first, last) = (self.turn.first()?, self.turn.last()?);
        let changes_depth = last.depth != next.depth;
        let [first, last, next] = [first, last, next].map(|it| &it.instruction);
        let branches_back = last.address.0.wrapping_sub(next.address.0) < LONGEST_BRANCH
            && last.stack == next.stack;
        let stops = next.kind == InstructionKind::Stopped;
        if last.kind == InstructionKind::Stopped {
            Some(Doing::Idle)
        } else if branches_back && first.address == next.address && !stops {
            let written = self
                .turn
                .iter()
                .fold(0, |all: u32, it| all.rotate_left(5) ^ it.instruction.written);
            let repeats = first.state == next.state && (written == 0 || written == self.written);
            self.written = written;
            Some(self.kind_of_turn(repeats))
        } else {
            (branches_back || stops || changes_depth || self.turn.len() >= LONGEST_LOOP)
                .then_some(Doing::Work)
        }
    }

    /// A turn `repeats` if it ends with the registers that it began with, and has left its stack as
    /// the turn before did.
    fn kind_of_turn(&self, repeats: bool) -> Doing {
        let mut body = LoopBody::default();
        self.turn.iter().for_each(|ran| body.add(&ran.instruction));
        body.awaited(repeats).map_or(Doing::Work, Doing::waiting_for)
    }

    /// Gives the instructions of a turn that has ended as one of this kind.
    pub fn take_turn(&mut self, doing: Doing) -> Vec<Ran> {
        if let (Doing::Idle, Some(first)) = (doing, self.turn.first()) {
            let (addresses, depth) = self.idling.get_or_insert_default();
            addresses.clear();
            addresses.extend(self.turn.iter().map(|it| it.instruction.address));
            *depth = first.depth;
        }
        std::mem::take(&mut self.turn)
    }

    /// Whether this instruction of such a turn is the first after an idle loop, and not an interrupt of that.
    #[inline]
    pub fn ends_idling(&mut self, ran: &Ran) -> bool {
        let has_left = |(addresses, depth): &mut (Vec<Address>, u8)| {
            ran.depth <= *depth && !addresses.contains(&ran.instruction.address)
        };
        self.idling.take_if(has_left).is_some()
    }
}
