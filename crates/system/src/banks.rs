//! The memory that is not chip RAM.

use std::ops::Range;

use blitbob_blitter::ChipAddr;
use blitbob_chipset::wiring::{FAST_RAM, SLOW_RAM};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// A kind of memory, at its own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// Never waits, and leaves the chip bus alone.
    Fast,
    /// Waits for the chip bus, though DMA cannot reach it.
    Slow,
    /// The stand-in's own data, out of the way of programs. It is as quick as the best RAM fitted.
    System,
    /// The stand-in's code.
    Rom,
}

impl Bank {
    const ALL: [Self; 4] = [Self::Fast, Self::Slow, Self::System, Self::Rom];

    /// Where it begins.
    #[inline]
    pub const fn start(self) -> ChipAddr {
        ChipAddr([FAST_RAM.0, SLOW_RAM.0, 0xF0_0000, 0xF8_0000][self as usize])
    }

    /// The most bytes that it has room for.
    pub const fn room(self) -> u32 {
        [8192, 1792, 512, 512][self as usize] << 10
    }
}

/// All four banks, of which any may be empty.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Banks([ByteBuf; 4]);

impl std::fmt::Debug for Banks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(Bank::ALL.map(|bank| self.range(bank))).finish()
    }
}

impl Banks {
    /// Fills a bank with these bytes, as far as it has [`room`](Bank::room).
    pub fn fit(&mut self, bank: Bank, mut bytes: Vec<u8>) {
        bytes.truncate(bank.room() as usize);
        self.0[bank as usize] = bytes.into();
    }

    /// A bank's addresses.
    pub fn range(&self, bank: Bank) -> Range<ChipAddr> {
        bank.start()..bank.start() + self.0[bank as usize].len() as u32
    }

    pub(crate) fn is_possible(&self) -> bool {
        Bank::ALL.iter().all(|&bank| self.0[bank as usize].len() <= bank.room() as usize)
    }

    #[inline]
    fn locate(address: ChipAddr) -> (Bank, usize) {
        let bank = match address.0 {
            ..0xC0_0000 => Bank::Fast,
            0xC0_0000..0xF0_0000 => Bank::Slow,
            0xF0_0000..0xF8_0000 => Bank::System,
            _ => Bank::Rom,
        };
        (bank, address.0.wrapping_sub(bank.start().0) as usize)
    }

    /// The system's own memory is as slow as the best RAM that is fitted.
    #[inline]
    pub(crate) fn is_on_chip_bus(address: ChipAddr, has_fast: bool) -> bool {
        match Self::locate(address).0 {
            Bank::Slow => true,
            Bank::System => !has_fast,
            Bank::Fast | Bank::Rom => false,
        }
    }

    pub(crate) fn swap_ram(&mut self, fast: &mut Vec<u8>, slow: &mut Vec<u8>) {
        std::mem::swap(&mut *self.0[Bank::Fast as usize], fast);
        std::mem::swap(&mut *self.0[Bank::Slow as usize], slow);
    }

    /// The bytes from an address to the end of its bank.
    pub(crate) fn from(&self, address: ChipAddr) -> Option<&[u8]> {
        let (bank, offset) = Self::locate(address);
        self.0[bank as usize].get(offset..)
    }

    #[inline]
    pub(crate) fn rest_mut(&mut self, address: ChipAddr) -> Option<(Bank, &mut [u8])> {
        let (bank, offset) = Self::locate(address);
        Some((bank, self.0[bank as usize].get_mut(offset..)?))
    }
}
