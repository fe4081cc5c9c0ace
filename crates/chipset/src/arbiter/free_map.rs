//! The slots of this frame that the blitter may have, kept so that it can run late.

use blitbob_blitter::{FreeSlots, Slots};

use crate::arbiter::beam::LONG_LINE;

/// A bit for each slot of a line.
pub(crate) type LineBits = [u64; 4];

/// A bit for each slot of the frame so far, set if no DMA above the blitter has it.
#[derive(Clone, Debug)]
pub(crate) struct FreeMap(Box<[u64; Self::WORDS]>);

impl Default for FreeMap {
    fn default() -> Self {
        Self(vec![0; Self::WORDS].try_into().expect("it has that length"))
    }
}

impl FreeMap {
    /// A power of two that is more than a frame has, so that no index needs a check.
    const PLACES: usize = (313 * LONG_LINE as usize / 64).next_power_of_two();
    /// A line may be laid down from any of those.
    const WORDS: usize = Self::PLACES + 4;

    #[inline]
    fn word(slot: Slots) -> usize {
        slot.0 as usize / 64 % Self::PLACES
    }

    #[inline]
    pub fn get(&self, slot: Slots) -> bool {
        self.from(slot) & 1 != 0
    }

    /// The bits from this slot to the end of their word.
    #[inline]
    fn from(&self, slot: Slots) -> u64 {
        self.0[Self::word(slot)] >> (slot.0 % 64)
    }

    /// The 64 slots from this one on.
    #[inline]
    pub fn window(&self, slot: Slots) -> u64 {
        let word = Self::word(slot);
        ((u128::from(self.0[word + 1]) << 64 | u128::from(self.0[word])) >> (slot.0 % 64)) as u64
    }

    /// Takes those of them whose bits are set.
    #[inline]
    pub fn take_all(&mut self, slot: Slots, bits: u64) {
        let (word, bits) = (Self::word(slot), u128::from(bits) << (slot.0 % 64));
        self.0[word] &= !(bits as u64);
        self.0[word + 1] &= !((bits >> 64) as u64);
    }

    /// How many slots of a span are free.
    #[inline]
    pub fn count(&self, mut from: Slots, to: Slots) -> Slots {
        let mut free = 0;
        while from < to {
            let width = (64 - from.0 % 64).min(to.0 - from.0);
            free += (self.from(from) << (64 - width)).count_ones();
            from.0 += width;
        }
        Slots(free.into())
    }

    #[inline]
    pub fn take(&mut self, slot: Slots) {
        self.take_if(slot, true);
    }

    /// It has no branch, which would be guessed wrongly as often as not.
    #[inline]
    pub fn take_if(&mut self, slot: Slots, is_taken: bool) {
        self.0[Self::word(slot)] &= !(u64::from(is_taken) << (slot.0 % 64));
    }

    #[inline]
    pub fn span(&self, from: Slots, to: Slots) -> FreeSlots<'_> {
        FreeSlots::new(&self.0[..], to).skip(from)
    }

    /// Lays a line down from `start`, keeping what is before it.
    #[inline]
    pub fn lay(&mut self, start: Slots, line: &LineBits) {
        let (words, shift) = (&mut self.0[Self::word(start)..][..5], start.0 % 64);
        let mut low = words[0] & ((1 << shift) - 1);
        for (word, &bits) in words.iter_mut().zip(line) {
            let moved = u128::from(bits) << shift;
            *word = low | moved as u64;
            low = (moved >> 64) as u64;
        }
        words[4] = low;
    }

    /// Lays a line down again, keeping what is before its slot `first`.
    pub fn lay_again(&mut self, start: Slots, line: &LineBits, first: u16) {
        for slot in usize::from(first)..LONG_LINE.into() {
            let at = start.0 as usize + slot;
            let word = &mut self.0[at / 64];
            *word = *word & !(1 << (at % 64)) | (line[slot / 64] >> (slot % 64) & 1) << (at % 64);
        }
    }
}
