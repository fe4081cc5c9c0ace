//! The arithmetic of a blit: shifter, minterm and fill. Stepping and the kernels share it.

use core::ops::{BitAnd, BitXor};

/// The barrel shifter: `word` moved by `count`, with the gap filled from the `previous` word.
#[inline]
pub(crate) fn shift(previous: u16, word: u16, count: u32, descending: bool) -> u16 {
    let (previous, word) = (u32::from(previous), u32::from(word));
    let shifted = if descending {
        (word << 16 | previous) >> (16 - count)
    } else {
        (previous << 16 | word) >> count
    };
    shifted as u16
}

/// A minterm with each of its eight bits spread over a whole value, so that it applies to all
/// bits at once without a branch.
#[derive(Clone, Copy)]
pub(crate) struct Minterm<T>([T; 8]);

#[expect(clippy::inline_always, reason = "a constant minterm must fold into its kernel")]
impl<T: Copy + BitAnd<Output = T> + BitXor<Output = T>> Minterm<T> {
    #[inline(always)]
    pub fn new(minterm: u8, zeros: T, ones: T) -> Self {
        let bit = |n: u8| if minterm >> n & 1 == 0 { zeros } else { ones };
        Self([bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6), bit(7)])
    }

    /// Each bit of the result is bit `4a + 2b + c` of the minterm.
    #[inline(always)]
    pub fn apply(&self, a: T, b: T, c: T) -> T {
        let bit = &self.0;
        let without_a = select(b, select(c, bit[3], bit[2]), select(c, bit[1], bit[0]));
        let with_a = select(b, select(c, bit[7], bit[6]), select(c, bit[5], bit[4]));
        select(a, with_a, without_a)
    }
}

/// The bits of `set` where `mask` has a one, and of `clear` elsewhere.
#[expect(clippy::inline_always, reason = "vector code must stay inside its target features")]
#[inline(always)]
pub(crate) fn select<T>(mask: T, set: T, clear: T) -> T
where
    T: Copy + BitAnd<Output = T> + BitXor<Output = T>,
{
    (set ^ clear) & mask ^ clear
}

/// Area fill from bit 0 upwards. Each one bit toggles the carry, so the carry after each bit is a
/// running XOR, which six doublings compute for all 64.
#[inline]
pub(crate) fn fill(bits: u64, carry: &mut bool, exclusive: bool) -> u64 {
    let mut inside = bits;
    for distance in [1, 2, 4, 8, 16, 32] {
        inside ^= inside << distance;
    }
    inside ^= u64::from(*carry).wrapping_neg();
    *carry = inside >> 63 != 0;
    if exclusive { inside } else { inside | bits }
}
