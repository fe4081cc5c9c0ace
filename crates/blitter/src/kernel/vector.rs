//! Sixteen words at once, in whatever vector registers the processor has.

use fearless_simd::prelude::*;
use fearless_simd::u16x16;

use super::lanes::Lanes;
use crate::Word;

/// Lanes are in address order, so a descending blit meets the highest first.
#[derive(Clone, Copy)]
pub(super) struct Vector<S, const DESCENDING: bool>(pub S);

impl<S: Simd, const DESCENDING: bool> Vector<S, DESCENDING> {
    #[inline(always)]
    fn lane(index: usize) -> usize {
        (if DESCENDING { 15 - index } else { index }) % 16
    }
}

impl<S: Simd, const DESCENDING: bool> Lanes for Vector<S, DESCENDING> {
    type Chunk = u16x16<S>;

    const WORDS: usize = 16;
    const DESCENDING: bool = DESCENDING;

    #[inline(always)]
    fn splat(self, word: u16) -> Self::Chunk {
        u16x16::splat(self.0, word)
    }

    #[inline(always)]
    fn first(self, words: usize) -> Self::Chunk {
        let order = u16x16::from_fn(self.0, |lane| Self::lane(lane) as u16);
        order.simd_lt(words as u16).select(self.splat(!0), self.splat(0))
    }

    #[inline(always)]
    fn word(self, chunk: Self::Chunk, index: usize) -> u16 {
        chunk.as_slice()[Self::lane(index)]
    }

    #[inline(always)]
    fn is_zero(self, chunk: Self::Chunk) -> bool {
        chunk.simd_eq(0).all_true()
    }

    #[inline(always)]
    fn load<W: Word>(self, ram: &[W], at: isize) -> Self::Chunk {
        W::load(self.0, &ram[Self::lowest(at, 16)..][..16])
    }

    #[inline(always)]
    fn store<W: Word>(self, ram: &mut [W], at: isize, chunk: Self::Chunk, words: usize) {
        let target = &mut ram[Self::lowest(at, words)..][..words];
        if words == 16 {
            return W::store(chunk, target);
        }
        let mut all = [W::of(0); 16];
        W::store(chunk, &mut all);
        let source = if DESCENDING { &all[16 - words..] } else { &all[..words] };
        match words {
            8.. => copy_both_ends::<8, W>(source, target),
            4.. => copy_both_ends::<4, W>(source, target),
            2.. => copy_both_ends::<2, W>(source, target),
            _ => copy_both_ends::<1, W>(source, target),
        }
    }

    #[inline(always)]
    fn shift(self, previous: Self::Chunk, chunk: Self::Chunk, count: u32) -> Self::Chunk {
        // The neighbour moves in two parts because a lane cannot be shifted by 16.
        if DESCENDING {
            chunk << count | chunk.slide::<1>(previous) >> 1 >> (15 - count)
        } else {
            chunk >> count | previous.slide::<15>(chunk) << 1 << (15 - count)
        }
    }

    #[inline(always)]
    fn carry(self, chunk: Self::Chunk, words: usize) -> Self::Chunk {
        self.splat(self.word(chunk, words - 1))
    }
}

/// Copies from `WORDS` to twice as many words in two moves of a fixed size, which may overlap.
#[inline(always)]
fn copy_both_ends<const WORDS: usize, W: Word>(source: &[W], target: &mut [W]) {
    for start in [0, source.len() - WORDS] {
        target[start..][..WORDS].copy_from_slice(&source[start..][..WORDS]);
    }
}
