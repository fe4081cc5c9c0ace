//! The shortest path: clears and plain copies, which move most of all words.
//!
//! Within a row, such a blit has two steps that hardly depend on its registers.
#![expect(clippy::inline_always, reason = "a call costs more than such a step")]

use core::hint::cold_path;

use crate::control::Con1;
use crate::datapath::shift;
use crate::sequencer::{P1, P3};
use crate::state::{A, Course, D, Pulse, State};
use crate::{Activity, Blitter, Channel, Ram, Transfer, Word};

/// The channels and the minterm of each, in BLTCON0.
const CLEAR: u16 = 0x100;
const COPY: u16 = 0x9F0;

impl Blitter {
    /// [`tick`](Self::tick) for a free slot in the middle of a row of a clear or a plain copy, and
    /// otherwise nothing. It makes no call, and needs so few registers that none has to be saved.
    #[inline(always)]
    pub fn tick_if_copying<W: Word>(&mut self, ram: &mut Ram<'_, W>) -> Option<Activity> {
        let state = &mut self.0;
        if !state.is_copying || state.course != Course::Area {
            None
        } else if !state.is_inside_row() {
            cold_path();
            None
        } else if state.markers == P1 {
            state.begin_copied_word(ram)
        } else {
            state.end_copied_word(ram)
        }
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn derive_copying(&mut self) {
        self.is_copying = matches!(self.con0.0 & 0xFFF, CLEAR | COPY)
            && !self.con1.has(Con1::LINE | Con1::DOFF | Con1::IFE | Con1::EFE);
    }

    #[inline(always)]
    fn is_inside_row(&self) -> bool {
        self.column != 0 && !self.in_last_column()
    }

    /// Makes as many of these `steps` of a clear or a plain copy as are inside the row, and gives
    /// how many are left.
    #[inline(always)]
    pub(crate) fn copy_inside_row<W: Word>(&mut self, ram: &mut Ram<W>, mut steps: u32) -> u32 {
        if self.markers == P3 {
            if !self.is_inside_row() || self.end_copied_word(ram).is_none() {
                return steps;
            }
            steps -= 1;
        }
        while steps > 0 && self.is_inside_row() && self.begin_copied_word(ram).is_some() {
            steps -= 1;
            if steps == 0 || self.end_copied_word(ram).is_none() {
                break;
            }
            steps -= 1;
        }
        steps
    }

    /// The step of P1. This and the next give nothing, and change nothing, in a case that is unusual.
    #[inline(always)]
    fn begin_copied_word<W: Word>(&mut self, ram: &mut Ram<W>) -> Option<Activity> {
        if !self.con0.uses(Channel::A) {
            self.begin_slot();
            self.markers = P3;
            return Some(Activity::Internal);
        }
        let address = self.pointers[A];
        let word = ram.words.get(address.0 as usize / 2)?.value();
        self.begin_slot();
        self.markers = P3;
        self.data[A] = word;
        self.move_pointer(Channel::A, self.distance(Channel::A, false));
        Some(Activity::Transfer(Transfer { channel: Channel::A, address, word }))
    }

    /// The step of P3.
    #[inline(always)]
    fn end_copied_word<W: Word>(&mut self, ram: &mut Ram<W>) -> Option<Activity> {
        // A write in mid-blit may have only just turned D on.
        (self.d_due || self.word_ended != Pulse::NONE).then_some(())?;
        let (address, word) = (self.pointers[D], self.result);
        *ram.words.get_mut(address.0 as usize / 2)? = W::of(word);
        self.move_pointer(Channel::D, self.distance(Channel::D, false));
        self.d_due = false;
        self.word_ended = Pulse::JUST_SENT;
        let previous = core::mem::replace(&mut self.previous_a, self.data[A]);
        let shifted = shift(previous, self.data[A], self.con0.shift(), self.con1.has(Con1::DESC));
        self.result = if self.con0.uses(Channel::A) { shifted } else { 0 };
        self.zero &= self.result == 0;
        self.column += 1;
        self.markers = P1;
        Some(Activity::Transfer(Transfer { channel: Channel::D, address, word }))
    }
}
