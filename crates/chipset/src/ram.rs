//! Chip RAM.

use std::fmt;
use std::ops::{Deref, DerefMut};

use blitbob_blitter::ChipAddr;

/// Big-endian memory that repeats beyond its end, as it does for Agnus. It is also a byte slice.
#[derive(Clone, PartialEq, Eq)]
pub struct ChipRam(Box<[u8]>);

impl ChipRam {
    /// Their number is a power of two.
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }

    #[inline]
    fn index(&self, address: ChipAddr) -> usize {
        address.0 as usize & self.0.len().wrapping_sub(1)
    }

    /// The word within the RAM that an address comes to.
    #[inline]
    pub fn place(&self, address: ChipAddr) -> ChipAddr {
        ChipAddr(self.index(address) as u32 & !1)
    }

    /// The word that holds a byte, if the RAM goes so far. It cannot panic, which would cost its
    /// caller a stack frame.
    #[inline]
    pub(crate) fn get_word(&self, address: ChipAddr) -> Option<u16> {
        self.0.as_chunks().0.get(address.0 as usize / 2).copied().map(u16::from_be_bytes)
    }

    /// The word at `address`, whose lowest bit is ignored.
    #[inline]
    pub fn word(&self, address: ChipAddr) -> u16 {
        u16::from_be_bytes(self.0.as_chunks().0[self.index(address) / 2])
    }

    /// Stores a word at `address`, whose lowest bit is ignored.
    #[inline]
    pub fn set_word(&mut self, address: ChipAddr, word: u16) {
        let index = self.index(address) / 2;
        self.0.as_chunks_mut().0[index] = word.to_be_bytes();
    }

    /// The two words from `address`.
    #[inline]
    pub fn long(&self, address: ChipAddr) -> u32 {
        u32::from(self.word(address)) << 16 | u32::from(self.word(address + 2))
    }

    /// Stores two words from `address`.
    #[inline]
    pub fn set_long(&mut self, address: ChipAddr, long: u32) {
        self.set_word(address, (long >> 16) as u16);
        self.set_word(address + 2, long as u16);
    }
}

impl Deref for ChipRam {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for ChipRam {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl fmt::Debug for ChipRam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ChipRam({} KiB)", self.0.len() >> 10)
    }
}
