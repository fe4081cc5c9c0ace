//! Disk DMA: MFM words from the track under the head into chip RAM. The drive is the host's.
//!
//! No recording pins its timing. Not modelled: writing, and sync words off a word boundary.

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_snapshot::{chips as form, stored};

use crate::arbiter::beam::{Beam, NEVER};
use crate::interrupts::{DSKBLK, DSKSYN, Ticked};

/// At 300 turns a minute.
const WORD_TIME: u64 = 112;
const DMA_SLOTS: [u16; 3] = [7, 9, 11];
/// An instant transfer still takes this long, since loaders clear DSKBLK after they start one.
const INSTANT_TIME: Slots = Slots(512);
const ENABLE: u16 = 1 << 15;
const WRITE: u16 = 1 << 14;

#[derive(Clone, Debug)]
pub(crate) struct Disk {
    pub pointer: ChipAddr,
    pub sync: u16,
    /// Words take as long as the turning disk needs to bring them.
    pub real_time: bool,
    /// What passes under the head. Empty if nothing does.
    track: Vec<u16>,
    /// DSKLEN as last written.
    length: u16,
    /// The words that a transfer has yet to store.
    left: Option<u16>,
    seeking_sync: bool,
    /// The next word to read, counted from the start of time.
    place: u64,
    due: Slots,
    /// When the sync word next passes, which interrupts with no transfer too.
    sync_due: Slots,
    /// The byte that DSKBYTR has last given, counted from the start of time.
    byte_taken: u64,
}

impl Default for Disk {
    fn default() -> Self {
        Self {
            pointer: ChipAddr(0),
            sync: 0x4489,
            real_time: false,
            track: Vec::new(),
            length: 0,
            left: None,
            seeking_sync: false,
            place: 0,
            due: NEVER,
            sync_due: NEVER,
            byte_taken: 0,
        }
    }
}

impl Disk {
    /// A transfer starts at the second write in a row that enables it.
    pub fn write_length(&mut self, value: u16, wait_for_sync: bool) {
        let starts = std::mem::replace(&mut self.length, value) & value & ENABLE != 0;
        self.left = starts.then_some(value & 0x3FFF);
        self.seeking_sync = wait_for_sync && !self.is_writing();
    }

    pub fn is_transferring(&self) -> bool {
        self.left.is_some()
    }

    pub fn is_writing(&self) -> bool {
        self.left.is_some() && self.length & WRITE != 0
    }

    pub fn set_track(&mut self, track: Vec<u16>) {
        self.track = track;
    }

    /// The next slot in which it has anything to do.
    #[inline]
    pub fn due(&self) -> Slots {
        self.due.min(self.sync_due)
    }

    /// Follows a change of the track or of the sync word.
    pub fn look_for_sync(&mut self, now: Slots) {
        let next = now.0 / WORD_TIME + 1;
        let place =
            (next..next + self.track.len() as u64).find(|&place| self.word(place) == self.sync);
        self.sync_due = place.map_or(NEVER, |place| Slots(place * WORD_TIME));
    }

    /// Goes on from the word now under the head, after anything that may let a transfer run.
    pub fn resume(&mut self, beam: &Beam, dma_on: bool) {
        if !dma_on || self.left.is_none() || self.track.is_empty() {
            self.due = NEVER;
        } else if self.due == NEVER {
            self.place = beam.now.0 / WORD_TIME;
            self.due = if self.real_time { next_slot(beam) } else { beam.now + INSTANT_TIME };
        }
    }

    fn word(&self, place: u64) -> u16 {
        place.checked_rem(self.track.len() as u64).map_or(0, |at| self.track[at as usize])
    }

    /// Does what is due, and gives the `words` that are to be stored.
    pub fn tick(&mut self, beam: &Beam, words: &mut Vec<(ChipAddr, u16)>) -> Ticked {
        let (mut interrupts, mut stored) = (0, false);
        if beam.now >= self.sync_due {
            // A transfer finds the sync words for itself, as it may run ahead of the disk.
            if self.due == NEVER && self.word(beam.now.0 / WORD_TIME) == self.sync {
                interrupts = DSKSYN;
            }
            self.look_for_sync(beam.now);
        }
        if self.left.is_none() {
            self.due = NEVER;
        }
        let Some(mut left) = self.left.filter(|_| beam.now >= self.due) else {
            return Ticked { takes_slot: false, interrupts };
        };
        let turn = self.track.len() as u64;
        let arrived = if self.real_time { beam.now.0 / WORD_TIME } else { NEVER.0 };
        let end = arrived.min(self.place.saturating_add(turn + u64::from(left)));
        while left > 0 && self.place < end && !(stored && self.real_time) {
            let word = self.word(self.place);
            self.place += 1;
            if !self.seeking_sync {
                if !self.is_writing() {
                    words.push((self.pointer, word));
                }
                self.pointer = self.pointer + 2;
                left -= 1;
                stored = true;
            }
            if word == self.sync {
                self.seeking_sync = false;
                interrupts |= DSKSYN;
            }
        }
        self.left = Some(left).filter(|&left| left > 0);
        self.due = if left > 0 && self.real_time { next_slot(beam) } else { NEVER };
        if left == 0 {
            self.length &= !ENABLE;
            interrupts |= DSKBLK;
        }
        Ticked { takes_slot: stored && self.real_time, interrupts }
    }

    /// DSKBYTR. A byte is ready until it is read.
    pub fn read_byte(&mut self, now: Slots, dma_on: bool) -> u16 {
        let (word, phase) = (self.word(now.0 / WORD_TIME), now.0 % WORD_TIME * 4 / WORD_TIME);
        let (turning, byte) = (!self.track.is_empty(), now.0 / (WORD_TIME / 2));
        let is_new = std::mem::replace(&mut self.byte_taken, byte) != byte;
        u16::from(turning && is_new) << 15
            | u16::from(dma_on && self.left.is_some()) << 14
            | u16::from(self.is_writing()) << 13
            | u16::from(turning && word == self.sync) << 12
            | u16::from(word.to_be_bytes()[phase as usize / 2])
    }
}

fn next_slot(beam: &Beam) -> Slots {
    let later = DMA_SLOTS.into_iter().find(|&slot| slot > beam.slot());
    beam.time_of(later.unwrap_or(beam.line_len + DMA_SLOTS[0]))
}

stored!(Disk as form::Disk { pointer, sync, real_time, track, length, left, seeking_sync,    place,
   due, sync_due, byte_taken
});
