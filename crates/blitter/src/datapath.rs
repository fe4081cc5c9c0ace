//! The arithmetic of a blit: shifter, minterm and fill. Stepping and the kernels share it.

use core::ops::{BitAnd, BitXor};

/// The barrel shifter: `word` moved by `count`, with the gap filled from the `previous` word.
#[inline]
pub(crate) fn shift(previous: u16, word: u16, count: u32, descending: bool) -> u16 {
    // Descending, the two change places.
    let pair = u32::from(previous) << 16 | u32::from(word);
    pair.rotate_right(if descending { count.wrapping_neg() } else { count }) as u16
}

/// A minterm, ready to apply to all bits of a value at once without a branch.
///
/// Any function of three bits is the XOR of some of 1, c, b, bc, a, ac, ab and abc. Each entry is
/// all ones if that term is part of it.
#[derive(Clone, Copy)]
pub(crate) struct Minterm<T>([T; 8]);

impl<T: Copy> Minterm<T> {
    #[inline(always)]
    pub const fn new(minterm: u8, zeros: T, ones: T) -> Self {
        // Each round leaves, where one input is set, only the difference that it makes.
        let terms = minterm ^ (minterm & 0x55) << 1;
        let terms = terms ^ (terms & 0x33) << 2;
        let terms = terms ^ (terms & 0x0F) << 4;
        let (mut masks, mut n) = ([zeros; 8], 0);
        while n < 8 {
            masks[n] = if terms >> n & 1 == 0 { zeros } else { ones };
            n += 1;
        }
        Self(masks)
    }

    /// Each bit of the result is bit `4a + 2b + c` of the minterm.
    #[inline(always)]
    pub fn apply(&self, a: T, b: T, c: T) -> T
    where
        T: BitAnd<Output = T> + BitXor<Output = T>,
    {
        let term = &self.0;
        let without_a = term[0] ^ c & term[1] ^ b & (term[2] ^ c & term[3]);
        let with_a = term[4] ^ c & term[5] ^ b & (term[6] ^ c & term[7]);
        without_a ^ a & with_a
    }
}

/// A minterm applied to one word. Stepping cannot afford to prepare it again each time, so all are
/// prepared beforehand, with the terms packed so that each input takes a single AND and XOR.
#[inline(always)]
pub(crate) fn combine(minterm: u8, a: u16, b: u16, c: u16) -> u16 {
    static PACKED: [[u64; 2]; 256] = {
        let (mut all, mut n) = ([[0; 2]; 256], 0);
        while n < all.len() {
            let Minterm(term) = Minterm::new(n as u8, 0u64, 0xFFFF);
            all[n][0] = term[0] | term[4] << 16 | term[2] << 32 | term[6] << 48;
            all[n][1] = term[1] | term[5] << 16 | term[3] << 32 | term[7] << 48;
            n += 1;
        }
        all
    };
    // Clear, copy and cookie cut are most of all blits.
    match minterm {
        0x00 => return 0,
        0xF0 => return a,
        0xCA => return select(a, b, c),
        _ => {}
    }
    let [without_c, with_c] = PACKED[usize::from(minterm)];
    let four = without_c ^ with_c & (u64::from(c) * 0x0001_0001_0001_0001);
    let two = four as u32 ^ (four >> 32) as u32 & (u32::from(b) * 0x0001_0001);
    two as u16 ^ (two >> 16) as u16 & a
}

/// The bits of `set` where `mask` has a one, and of `clear` elsewhere.
#[inline(always)]
pub(crate) fn select<T>(mask: T, set: T, clear: T) -> T
where
    T: Copy + BitAnd<Output = T> + BitXor<Output = T>,
{
    (set ^ clear) & mask ^ clear
}

/// Area fill from bit 0 upwards. Each one bit toggles the carry, so the carry after each bit is a
/// running XOR, which six doublings compute for all 64.
#[inline(always)]
pub(crate) fn fill(bits: u64, carry: &mut bool, exclusive: bool) -> u64 {
    let mut inside = bits;
    for distance in [1, 2, 4, 8, 16, 32] {
        inside ^= inside << distance;
    }
    inside ^= u64::from(*carry).wrapping_neg();
    *carry = inside >> 63 != 0;
    if exclusive { inside } else { inside | bits }
}
