//! Chip RAM as the fast engines take it: one array, of big-endian bytes or of native words.

#[cfg(feature = "simd")]
use fearless_simd::{prelude::*, u8x32, u16x16};

use crate::kernel::Loops;
use crate::{ChipAddr, Memory};

/// Chip RAM for [`run_in`](crate::Blitter::run_in), [`finish_in`](crate::Blitter::finish_in) and
/// [`Lookahead`](crate::Lookahead). It is a [`Memory`] too.
///
/// ```
/// use blitbob_blitter::{ChipAddr, Memory, Ram};
///
/// // 512 KiB under an ECS Agnus, as WinUAE has it: nothing answers from $80000 to $FFFFF.
/// let mut words = vec![0u16; 256 << 10];
/// let mut ram = Ram::words(&mut words).repeating_every(1 << 20);
/// ram.write_word(ChipAddr(0x08_0000), 1);
/// ram.write_word(ChipAddr(0x10_0002), 2);
/// assert_eq!(words[..2], [0, 2]);
/// ```
#[derive(Debug)]
pub struct Ram<'a, W> {
    pub(crate) words: &'a mut [W],
    /// After how many words the addresses repeat.
    pub(crate) period: usize,
}

impl<'a> Ram<'a, [u8; 2]> {
    /// Big-endian bytes, which repeat beyond their end.
    #[inline]
    pub fn bytes(bytes: &'a mut [u8]) -> Self {
        let (words, _) = bytes.as_chunks_mut();
        Self { period: words.len(), words }
    }
}

impl<'a> Ram<'a, u16> {
    /// Words in the host's byte order, which repeat beyond their end.
    #[inline]
    pub fn words(words: &'a mut [u16]) -> Self {
        Self { period: words.len(), words }
    }
}

impl<W: Word> Ram<'_, W> {
    /// The same RAM, repeating only after so many `bytes`. Between its end and there nothing is
    /// fitted: a read gives 0, and a write is dropped.
    #[inline]
    #[must_use]
    pub fn repeating_every(self, bytes: u32) -> Self {
        Self { period: self.words.len().max(bytes as usize / 2), ..self }
    }

    #[inline(always)]
    pub(crate) fn cell(&mut self, address: ChipAddr) -> Option<&mut W> {
        let index = address.0 as usize / 2;
        if index < self.words.len() {
            return Some(&mut self.words[index]);
        }
        core::hint::cold_path();
        self.words.get_mut(index.checked_rem(self.period)?)
    }
}

impl<W: Word> Memory for Ram<'_, W> {
    #[inline(always)]
    fn read_word(&mut self, address: ChipAddr) -> u16 {
        self.cell(address).map_or(0, |word| word.value())
    }

    #[inline(always)]
    fn write_word(&mut self, address: ChipAddr, word: u16) {
        if let Some(cell) = self.cell(address) {
            *cell = W::of(word);
        }
    }
}

/// How a [`Ram`] holds a word: as `[u8; 2]` or as `u16`.
pub trait Word: Storage + Loops {}

impl Word for [u8; 2] {}
impl Word for u16 {}

/// What the kernels need of a [`Word`]. Other crates cannot name it, so there are just the two.
pub trait Storage: Copy {
    fn of(value: u16) -> Self;
    fn value(self) -> u16;
    /// The bits that are set in `keep`, with those of `flip` inverted.
    #[must_use]
    fn and_xor(self, keep: u16, flip: u16) -> Self;
    /// Four words, with the first on top.
    fn join(words: [Self; 4]) -> u64;
    fn split(chunk: u64) -> [Self; 4];
    #[cfg(feature = "simd")]
    fn load<S: Simd>(simd: S, words: &[Self]) -> u16x16<S>;
    #[cfg(feature = "simd")]
    fn store<S: Simd>(chunk: u16x16<S>, words: &mut [Self]);
}

#[cfg(feature = "simd")]
#[inline(always)]
fn big_endian<S: Simd>(chunk: u16x16<S>) -> u16x16<S> {
    if cfg!(target_endian = "little") { chunk.swap_bytes() } else { chunk }
}

impl Storage for [u8; 2] {
    #[inline(always)]
    fn of(value: u16) -> Self {
        value.to_be_bytes()
    }

    #[inline(always)]
    fn value(self) -> u16 {
        u16::from_be_bytes(self)
    }

    #[inline(always)]
    fn and_xor(self, keep: u16, flip: u16) -> Self {
        (u16::from_ne_bytes(self) & keep.to_be() ^ flip.to_be()).to_ne_bytes()
    }

    #[inline(always)]
    fn join(words: [Self; 4]) -> u64 {
        let mut bytes = [0; 8];
        bytes.copy_from_slice(words.as_flattened());
        u64::from_be_bytes(bytes)
    }

    #[inline(always)]
    fn split(chunk: u64) -> [Self; 4] {
        let mut words = [[0; 2]; 4];
        words.as_flattened_mut().copy_from_slice(&chunk.to_be_bytes());
        words
    }

    #[cfg(feature = "simd")]
    #[inline(always)]
    fn load<S: Simd>(simd: S, words: &[Self]) -> u16x16<S> {
        big_endian(u8x32::from_slice(simd, words.as_flattened()).bitcast())
    }

    #[cfg(feature = "simd")]
    #[inline(always)]
    fn store<S: Simd>(chunk: u16x16<S>, words: &mut [Self]) {
        big_endian(chunk).bitcast::<u8x32<S>>().store_slice(words.as_flattened_mut());
    }
}

impl Storage for u16 {
    #[inline(always)]
    fn of(value: u16) -> Self {
        value
    }

    #[inline(always)]
    fn value(self) -> u16 {
        self
    }

    #[inline(always)]
    fn and_xor(self, keep: u16, flip: u16) -> Self {
        self & keep ^ flip
    }

    #[inline(always)]
    fn join([first, second, third, fourth]: [Self; 4]) -> u64 {
        let pair = |low: u16, high: u16| (u32::from(low) | u32::from(high) << 16).rotate_left(16);
        u64::from(pair(first, second)) << 32 | u64::from(pair(third, fourth))
    }

    #[inline(always)]
    fn split(chunk: u64) -> [Self; 4] {
        [(chunk >> 48) as u16, (chunk >> 32) as u16, (chunk >> 16) as u16, chunk as u16]
    }

    #[cfg(feature = "simd")]
    #[inline(always)]
    fn load<S: Simd>(simd: S, words: &[Self]) -> u16x16<S> {
        u16x16::from_slice(simd, words)
    }

    #[cfg(feature = "simd")]
    #[inline(always)]
    fn store<S: Simd>(chunk: u16x16<S>, words: &mut [Self]) {
        chunk.store_slice(words);
    }
}
