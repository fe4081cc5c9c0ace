//! What crosses the chip bus between the blitter and its host.

use core::fmt;

use crate::{ChipAddr, Ram};

/// Chip RAM as [`Blitter::tick`](crate::Blitter::tick) sees it. Addresses are even.
///
/// A slice, array or `Vec` of bytes is a `Memory`: big-endian, and repeating beyond its end as too little RAM does.
pub trait Memory {
    /// The word at `address`.
    fn read_word(&mut self, address: ChipAddr) -> u16;
    /// Stores `word` at `address`.
    fn write_word(&mut self, address: ChipAddr, word: u16);
}

impl<T: AsMut<[u8]> + ?Sized> Memory for T {
    #[inline]
    fn read_word(&mut self, address: ChipAddr) -> u16 {
        Ram::bytes(self.as_mut()).read_word(address)
    }

    #[inline]
    fn write_word(&mut self, address: ChipAddr, word: u16) {
        Ram::bytes(self.as_mut()).write_word(address, word);
    }
}

/// One of the blitter's four DMA channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Channel {
    /// The source with edge masks and a shifter.
    A,
    /// The source with a shifter.
    B,
    /// The plain source.
    C,
    /// The destination.
    D,
}

impl Channel {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::A, Self::B, Self::C, Self::D];
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One word moved between the blitter and chip RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// A, B and C read; D writes.
    pub channel: Channel,
    /// Where in chip RAM.
    pub address: ChipAddr,
    /// The word read or written.
    pub word: u16,
}

/// What the blitter did in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u8)] // A tag of its own is quicker to test than one hidden in the channel.
pub enum Activity {
    /// It made no step: it has no work, DMA is off, or the slot was not free.
    None,
    /// It made a step that leaves the bus to the CPU.
    Internal,
    /// It took the bus for D but wrote nothing, because DOFF is set.
    Held,
    /// It moved a word.
    Transfer(Transfer),
}

impl Activity {
    /// Whether the slot is lost to the CPU.
    #[inline]
    pub fn took_bus(self) -> bool {
        matches!(self, Self::Held | Self::Transfer(_))
    }
}
