//! Sixteen words at once, in whatever vector registers the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use super::lanes::Lanes;
use crate::datapath::select;

/// Lanes are in address order, so a descending blit meets the highest first.
#[derive(Clone, Copy)]
pub(super) struct Vector<S, const DESCENDING: bool>(pub S);

impl<S: Simd, const DESCENDING: bool> Vector<S, DESCENDING> {
    #[inline(always)]
    fn lane(index: usize) -> usize {
        (if DESCENDING { 15 - index } else { index }) % 16
    }

    #[inline(always)]
    fn big_endian(chunk: u16x16<S>) -> u16x16<S> {
        if cfg!(target_endian = "little") { chunk.swap_bytes() } else { chunk }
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
    fn load(self, ram: &[u8], at: isize) -> Self::Chunk {
        let low = Self::lowest(at, 16);
        Self::big_endian(u8x32::from_slice(self.0, &ram[low..low + 32]).bitcast())
    }

    #[inline(always)]
    fn store(self, ram: &mut [u8], at: isize, chunk: Self::Chunk) {
        let low = Self::lowest(at, 16);
        Self::big_endian(chunk).bitcast::<u8x32<S>>().store_slice(&mut ram[low..low + 32]);
    }

    #[inline(always)]
    fn store_first(
        self,
        ram: &mut [u8],
        at: isize,
        chunk: Self::Chunk,
        _: usize,
        mask: Self::Chunk,
    ) {
        let merged = select(mask, chunk, self.load(ram, at));
        self.store(ram, at, merged);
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
