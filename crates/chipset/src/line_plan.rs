//! Which slots of a raster line are spoken for before the Copper, blitter or CPU can ask.

use std::ops::Range;

use blitbob_blitter::{FreeSlots, Slots};
use serde::{Deserialize, Serialize};

use crate::beam::{LONG_LINE, SHORT_LINE};
use crate::bitplanes::Fetch;
use crate::{Chipset, Owner};

const REFRESH: [usize; 3] = [1, 3, 5];
const FIRST_AUDIO_SLOT: usize = 13;
pub(crate) const FIRST_SPRITE_SLOT: u16 = 21;

/// All that a line's plan depends on. Most lines have the same as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Demand {
    pub fetch: Fetch,
    /// A bit for each of the 16 sprite slots.
    pub sprites: u16,
    /// A bit for each channel.
    pub audio: u8,
}

/// The line's last slot is always refresh, and is left out so that long lines can share a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LinePlan {
    pub demand: Demand,
    /// A register write changed the demand in mid-line, so it describes only the rest.
    pub spliced: bool,
    owners: Vec<Owner>,
    #[serde(skip)]
    free: [u64; 4],
    #[serde(skip)]
    free_list: Vec<u8>,
    /// For each slot, how many before it are free.
    #[serde(skip)]
    free_before: Vec<u8>,
}

impl Default for LinePlan {
    fn default() -> Self {
        let owners = vec![Owner::Free; LONG_LINE.into()];
        Self {
            demand: Demand::default(),
            spliced: true,
            owners,
            free: [0; 4],
            free_list: Vec::new(),
            free_before: Vec::new(),
        }
    }
}

impl LinePlan {
    pub fn owner(&self, slot: u16, line_len: u16) -> Owner {
        if slot + 1 == line_len { Owner::Refresh } else { self.owners[usize::from(slot)] }
    }

    /// Gives out the slots from `first` on.
    fn assign(&mut self, demand: Demand, first: u16) {
        let mut owners = [Owner::Free; LONG_LINE as usize];
        for slot in REFRESH {
            owners[slot] = Owner::Refresh;
        }
        for channel in (0..4).filter(|channel| demand.audio >> channel & 1 != 0) {
            owners[FIRST_AUDIO_SLOT + 2 * channel] = Owner::Audio;
        }
        for n in (0..16).filter(|n| demand.sprites >> n & 1 != 0) {
            owners[usize::from(FIRST_SPRITE_SLOT) + 2 * n] = Owner::Sprite;
        }
        for (slot, plane) in demand.fetch.slots().filter(|&(slot, _)| slot < SHORT_LINE - 1) {
            owners[usize::from(slot)] = Owner::Bitplane(plane);
        }
        let first = usize::from(first).min(owners.len());
        self.owners[first..].copy_from_slice(&owners[first..]);
        (self.demand, self.spliced) = (demand, first > 0);
        self.derive_free();
    }

    pub fn derive_free(&mut self) {
        self.free = [0; 4];
        self.free_list.clear();
        self.free_before.clear();
        for (slot, &owner) in self.owners.iter().enumerate() {
            self.free_before.push(self.free_list.len() as u8);
            if owner == Owner::Free {
                self.free[slot / 64] |= 1 << (slot % 64);
                self.free_list.push(slot as u8);
            }
        }
    }

    /// Looks for `wanted` free slots among `slots`. Gives how many it found, and the slot after the
    /// last one wanted or else the end of `slots`.
    #[inline]
    pub fn first_free(&self, slots: Range<u16>, line_len: u16, wanted: Slots) -> (Slots, u16) {
        let before = |slot: u16| u64::from(self.free_before[usize::from(slot.min(line_len - 1))]);
        let (skipped, there) = (before(slots.start), before(slots.end) - before(slots.start));
        if there < wanted.0 {
            return (Slots(there), slots.end);
        }
        (wanted, u16::from(self.free_list[(skipped + wanted.0) as usize - 1]) + 1)
    }

    pub fn is_possible(&self) -> bool {
        let planes_exist = |owner: &Owner| !matches!(owner, Owner::Bitplane(0 | 7..));
        self.owners.len() == LONG_LINE.into()
            && self.owners.iter().all(planes_exist)
            && self.demand.fetch.is_possible()
    }
}

/// A bit for each slot of the frame so far, set if the blitter may have it.
#[derive(Clone, Debug)]
pub(crate) struct FreeMap(Box<[u64; Self::WORDS]>);

impl Default for FreeMap {
    fn default() -> Self {
        Self(Box::new([0; Self::WORDS]))
    }
}

impl FreeMap {
    const WORDS: usize = 313 * LONG_LINE as usize / 64 + 6;

    #[inline]
    pub fn get(&self, slot: Slots) -> bool {
        self.0[slot.0 as usize / 64] >> (slot.0 % 64) & 1 != 0
    }

    /// How many slots from this one on are taken. It may stop counting before a free one.
    #[inline]
    pub fn taken_from(&self, slot: Slots) -> Slots {
        Slots(
            (self.0[slot.0 as usize / 64] >> (slot.0 % 64) | 1 << (63 - slot.0 % 64))
                .trailing_zeros()
                .into(),
        )
    }

    #[inline]
    pub fn take(&mut self, slot: Slots) {
        self.0[slot.0 as usize / 64] &= !(1 << (slot.0 % 64));
    }

    #[inline]
    pub fn span(&self, from: Slots, to: Slots) -> FreeSlots<'_> {
        FreeSlots::new(&self.0[..], to).skip(from)
    }

    /// Lays a line down from `start`, keeping what is before it.
    #[inline]
    fn lay(&mut self, start: Slots, line: &[u64; 4]) {
        let (words, shift) = (&mut self.0[start.0 as usize / 64..][..5], start.0 % 64);
        let mut low = words[0] & ((1 << shift) - 1);
        for (word, &bits) in words.iter_mut().zip(line) {
            let moved = u128::from(bits) << shift;
            *word = low | moved as u64;
            low = (moved >> 64) as u64;
        }
        words[4] = low;
    }
}

impl Chipset {
    #[inline]
    pub(crate) fn begin_line(&mut self) {
        let fetch = self.begin_plane_line();
        let demand = Demand { fetch, sprites: self.sprite_line(fetch), audio: self.audio_line() };
        if demand != self.plan.demand || self.plan.spliced {
            self.plan.assign(demand, 0);
        }
        self.lay_plan();
    }

    /// Gives out the slots from `first` on again, after a write to a display register.
    pub(crate) fn replan(&mut self, fetch: Fetch, first: u16) {
        if fetch != self.plan.demand.fetch {
            // The map forgets what the Copper took, which only the blitter still needs to know.
            self.catch_up(self.beam.time_of(first).min(self.beam.now));
            let taken = !self.is_free(self.beam.now) && first > self.beam.slot();
            self.plan.assign(Demand { fetch, ..self.plan.demand }, first);
            self.lay_plan();
            if taken {
                self.free.take(self.beam.in_frame(self.beam.now));
            }
        }
    }

    #[inline]
    pub(crate) fn lay_plan(&mut self) {
        self.free.lay(self.beam.in_frame(self.beam.line_start), &self.plan.free);
        self.free.take(self.beam.in_frame(self.beam.line_end()) - Slots(1));
    }
}
