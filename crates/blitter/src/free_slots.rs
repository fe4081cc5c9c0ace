//! Which slots of a span the blitter may use.

use crate::Slots;

/// A span of slots, with a bit set for each that is free.
///
/// Slot n is bit `n % 64` of word `n / 64`, counting from the least significant bit.
///
/// ```
/// use blitbob_blitter::{FreeSlots, Slots};
///
/// // A raster line of 227 slots, of which refresh takes 1, 3, 5 and 226.
/// let bits = [!0b10_1010, !0, !0, !(1 << (226 - 192))];
/// let line = FreeSlots::new(&bits, Slots(227));
/// assert_eq!(line.skip(Slots(200)).len(), Slots(27));
/// assert_eq!(line.time_for(Slots(4)), Some(Slots(7)));
/// assert_eq!(line.time_for(Slots(224)), None);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FreeSlots<'a> {
    bits: &'a [u64],
    start: usize,
    end: usize,
}

impl<'a> FreeSlots<'a> {
    /// The first `len` slots of `bits`, or as many as it holds.
    #[inline]
    pub fn new(bits: &'a [u64], len: Slots) -> Self {
        Self { bits, start: 0, end: len.0.min((bits.len() as u64).saturating_mul(64)) as usize }
    }

    /// The span without its first `slots`.
    #[inline]
    #[must_use]
    pub fn skip(self, slots: Slots) -> Self {
        Self { start: self.start + slots.min(self.len()).0 as usize, ..self }
    }

    /// How many slots the span has, free or not.
    #[inline]
    pub fn len(self) -> Slots {
        Slots((self.end - self.start) as u64)
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// How many slots pass until `free` of them were free, or `None` if the span has too few.
    pub fn time_for(self, free: Slots) -> Option<Slots> {
        let (found, time) = self.first_free(free);
        (found == free).then_some(time)
    }

    /// Looks for `wanted` free slots. Gives how many it found, and how many slots that took: up to
    /// and including the last one wanted, or the whole span if there are too few.
    #[inline(always)]
    pub(crate) fn first_free(self, wanted: Slots) -> (Slots, Slots) {
        if wanted.0 == 0 {
            return (wanted, wanted);
        }
        let (mut missing, mut at) = (wanted.0, self.start);
        while at < self.end {
            let width = (64 - at % 64).min(self.end - at);
            // The taken ones are counted, as there are most often none.
            let taken = !self.bits[at / 64] >> (at % 64) << (64 - width);
            let here = width as u64 - if taken == 0 { 0 } else { taken.count_ones().into() };
            if here >= missing {
                let last = at + nth_one(!taken >> (64 - width), missing as u32 - 1) as usize;
                return (wanted, Slots((last + 1 - self.start) as u64));
            }
            missing -= here;
            at += width;
            // Long spans are mostly whole words of free slots.
            let most = ((missing - 1) as usize).min(self.end - at) / 64;
            let whole = self.bits[at / 64..][..most].iter().take_while(|&&word| word == !0).count();
            missing -= 64 * whole as u64;
            at += 64 * whole;
        }
        (Slots(wanted.0 - missing), self.len())
    }

    /// Whether it has at most 16 slots, in one word, and all are free.
    #[inline(always)]
    pub(crate) fn is_short_and_free(self) -> bool {
        let (len, first) = (self.len().0, self.bits.get(self.start / 64));
        len <= 16 && first.is_some_and(|word| !(word >> (self.start % 64)) & ((1 << len) - 1) == 0)
    }

    /// Whether each of the last two among the first `slots` is free, if there are so many.
    #[inline(always)]
    pub(crate) fn last_two_of(self, slots: Slots) -> [Option<bool>; 2] {
        [2, 1].map(|back| {
            let at = self.start + (slots.0 as usize).checked_sub(back)?;
            Some(self.bits.get(at / 64)? >> (at % 64) & 1 != 0)
        })
    }

    /// The bits of its first `len` slots, which it has, and of which there are 1 to 64.
    #[inline]
    pub(crate) fn first_bits(self, len: u32) -> u64 {
        let word = |n: usize| u128::from(self.bits.get(self.start / 64 + n).copied().unwrap_or(0));
        ((word(1) << 64 | word(0)) >> (self.start % 64)) as u64 & u64::MAX >> (64 - len)
    }

    /// Takes the first slot off, and says whether it is free.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<bool> {
        let at = self.start;
        (at < self.end).then(|| {
            self.start += 1;
            self.bits[at / 64] >> (at % 64) & 1 != 0
        })
    }
}

/// The place of the set bit that has `n` set bits below it.
#[inline]
fn nth_one(mut word: u64, mut n: u32) -> u32 {
    if word.trailing_ones() > n {
        return n;
    }
    let mut place = 0;
    for half in [32, 16, 8] {
        let below = (word & ((1 << half) - 1)).count_ones();
        if n >= below {
            word >>= half;
            n -= below;
            place += half;
        }
    }
    for _ in 0..n {
        word &= word - 1;
    }
    place + word.trailing_zeros()
}
