//! Chunks of words that a kernel handles at once, and the plain 64-bit kind.

use core::ops::{BitAnd, BitOr, BitXor};

use crate::Word;
use crate::datapath::{self, select};

/// Words are numbered in the order in which the blit meets them, so direction ends here.
pub(super) trait Lanes: Copy {
    type Chunk: Copy
        + BitAnd<Output = Self::Chunk>
        + BitOr<Output = Self::Chunk>
        + BitXor<Output = Self::Chunk>;

    const WORDS: usize;
    const DESCENDING: bool;

    fn splat(self, word: u16) -> Self::Chunk;
    /// Ones in the first `words` words.
    fn first(self, words: usize) -> Self::Chunk;
    fn word(self, chunk: Self::Chunk, index: usize) -> u16;
    fn is_zero(self, chunk: Self::Chunk) -> bool;

    /// The chunk whose first word is at `at`.
    fn load<W: Word>(self, ram: &[W], at: isize) -> Self::Chunk;
    /// Stores its first `words` words, and touches no other.
    fn store<W: Word>(self, ram: &mut [W], at: isize, chunk: Self::Chunk, words: usize);

    /// The barrel shifter, fed by the last word of `previous`.
    fn shift(self, previous: Self::Chunk, chunk: Self::Chunk, count: u32) -> Self::Chunk;
    /// A chunk whose last word is the last of the first `words` words of this one.
    fn carry(self, chunk: Self::Chunk, words: usize) -> Self::Chunk;

    /// The lowest of the `words` words that begin at `at`.
    #[inline(always)]
    fn lowest(at: isize, words: usize) -> usize {
        (if Self::DESCENDING { at + 1 - words as isize } else { at }) as usize
    }
}

/// A place with room for four words from it. This one comparison replaces the two of a slice.
#[inline(always)]
fn checked<W>(ram: &[W], low: usize) -> usize {
    assert!(ram.len() >= 4 && low <= ram.len() - 4, "the block was planned inside RAM");
    low
}

/// Four words in a `u64`, the leftmost pixel on top, so that shifting is a plain shift.
#[derive(Clone, Copy)]
pub(super) struct Scalar<const DESCENDING: bool>;

impl<const DESCENDING: bool> Scalar<DESCENDING> {
    /// Moves words towards the end of the chunk.
    #[inline(always)]
    fn later(chunk: u64, bits: u32) -> u64 {
        if DESCENDING { chunk << bits } else { chunk >> bits }
    }

    /// Fill runs up each word and then on to the next, which is up the chunk only when descending.
    #[inline(always)]
    pub fn fill(chunk: u64, carry: &mut bool, exclusive: bool) -> u64 {
        let ordered = |chunk: u64| {
            const EVEN_WORDS: u64 = 0x0000_FFFF_0000_FFFF;
            let reversed = ((chunk & EVEN_WORDS) << 16 | chunk >> 16 & EVEN_WORDS).rotate_left(32);
            if DESCENDING { chunk } else { reversed }
        };
        ordered(datapath::fill(ordered(chunk), carry, exclusive))
    }

    #[inline(always)]
    fn store_words<const WORDS: usize, W: Word>(ram: &mut [W], at: isize, chunk: u64) {
        let from = if DESCENDING { 4 - WORDS } else { 0 };
        let low = checked(ram, Self::lowest(at, WORDS));
        ram[low..][..WORDS].copy_from_slice(&W::split(chunk)[from..from + WORDS]);
    }
}

impl<const DESCENDING: bool> Lanes for Scalar<DESCENDING> {
    type Chunk = u64;

    const WORDS: usize = 4;
    const DESCENDING: bool = DESCENDING;

    #[inline(always)]
    fn splat(self, word: u16) -> u64 {
        u64::from(word) * 0x0001_0001_0001_0001
    }

    #[inline(always)]
    fn first(self, words: usize) -> u64 {
        if words < 4 { !Self::later(!0, 16 * words as u32) } else { !0 }
    }

    #[inline(always)]
    fn word(self, chunk: u64, index: usize) -> u16 {
        (chunk >> (16 * if DESCENDING { index } else { 3 - index })) as u16
    }

    #[inline(always)]
    fn is_zero(self, chunk: u64) -> bool {
        chunk == 0
    }

    #[inline(always)]
    fn load<W: Word>(self, ram: &[W], at: isize) -> u64 {
        let mut words = [W::of(0); 4];
        words.copy_from_slice(&ram[checked(ram, Self::lowest(at, 4))..][..4]);
        W::join(words)
    }

    #[inline(always)]
    fn store<W: Word>(self, ram: &mut [W], at: isize, chunk: u64, words: usize) {
        match words {
            1 => Self::store_words::<1, W>(ram, at, chunk),
            2 => Self::store_words::<2, W>(ram, at, chunk),
            3 => Self::store_words::<3, W>(ram, at, chunk),
            _ => Self::store_words::<4, W>(ram, at, chunk),
        }
    }

    #[inline(always)]
    fn shift(self, previous: u64, chunk: u64, count: u32) -> u64 {
        // The bits that would fall out are replaced by those to come in. Two-register shifts are slower.
        if DESCENDING {
            select(!0 >> count, chunk, previous).rotate_left(count)
        } else {
            select(!0 << count, chunk, previous).rotate_right(count)
        }
    }

    #[inline(always)]
    fn carry(self, chunk: u64, words: usize) -> u64 {
        Self::later(chunk, 16 * (4 - words as u32))
    }
}
