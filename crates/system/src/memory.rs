//! All memory as native code sees it: by address, with no time passing.

use blitbob_blitter::ChipAddr;
use blitbob_chipset::Chipset;
use blitbob_chipset::wiring::Wiring;

use crate::{Bank, Motherboard};

const CHIP_SPACE: u32 = 0x20_0000;
const ADDRESS_LINES: u32 = 0xFF_FFFF;

impl Motherboard {
    /// The bytes from an address to the end of the memory that holds it.
    pub fn bytes_from<'a>(&'a self, chips: &'a Chipset, address: ChipAddr) -> &'a [u8] {
        match address.0 & ADDRESS_LINES {
            at @ ..CHIP_SPACE => &chips.ram()[at as usize % chips.ram().len()..],
            at => self.banks.from(ChipAddr(at)).unwrap_or_default(),
        }
    }

    /// The big-endian number in `len` bytes from an address, if there is memory there.
    pub fn number(&self, chips: &Chipset, address: ChipAddr, len: usize) -> Option<u32> {
        let bytes = self.bytes_from(chips, address).get(..len)?;
        Some(bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
    }
}

/// Where there is no memory, numbers read 0 and are not stored, as for the 68000.
#[derive(Debug)]
pub struct Memory<'a> {
    /// With chip RAM.
    pub chips: &'a mut Chipset,
    /// With the rest.
    pub board: &'a mut Motherboard,
}

impl Memory<'_> {
    /// `len` bytes, if they are all in one memory.
    pub fn bytes(&self, address: ChipAddr, len: u32) -> Option<&[u8]> {
        self.board.bytes_from(self.chips, address).get(..len as usize)
    }

    /// The bytes up to a zero, or to the end of that memory, but at most `limit`.
    pub fn string(&self, address: ChipAddr, limit: usize) -> &[u8] {
        let bytes = self.board.bytes_from(self.chips, address);
        &bytes[..bytes.iter().take(limit).take_while(|&&byte| byte != 0).count()]
    }

    /// Changes `len` bytes, if they are all in one RAM.
    pub fn change(
        &mut self,
        address: ChipAddr,
        len: usize,
        change: impl FnOnce(&mut [u8]),
    ) -> Option<()> {
        match address.0 & ADDRESS_LINES {
            at @ ..CHIP_SPACE => {
                let start = at as usize % self.chips.ram().len();
                Wiring(self.chips).load(start, len).map(change)
            }
            at => {
                let (_, bytes) =
                    self.board.banks.rest_mut(ChipAddr(at)).filter(|it| it.0 != Bank::Rom)?;
                bytes.get_mut(..len).map(change)
            }
        }
    }

    /// Stores bytes, if they all fit in one RAM.
    pub fn store(&mut self, address: ChipAddr, bytes: &[u8]) -> Option<()> {
        self.change(address, bytes.len(), |target| target.copy_from_slice(bytes))
    }

    /// Reads a byte.
    pub fn byte(&self, address: ChipAddr) -> u8 {
        self.board.number(self.chips, address, 1).unwrap_or(0) as u8
    }

    /// Reads a word.
    pub fn word(&self, address: ChipAddr) -> u16 {
        self.board.number(self.chips, address, 2).unwrap_or(0) as u16
    }

    /// Reads a long.
    pub fn long(&self, address: ChipAddr) -> u32 {
        self.board.number(self.chips, address, 4).unwrap_or(0)
    }

    /// Reads a long that is an address.
    pub fn pointer(&self, address: ChipAddr) -> ChipAddr {
        ChipAddr(self.long(address))
    }

    /// Stores a byte.
    pub fn set_byte(&mut self, address: ChipAddr, value: u8) {
        self.store(address, &[value]);
    }

    /// Stores a word.
    pub fn set_word(&mut self, address: ChipAddr, value: u16) {
        self.store(address, &value.to_be_bytes());
    }

    /// Stores a long.
    pub fn set_long(&mut self, address: ChipAddr, value: u32) {
        self.store(address, &value.to_be_bytes());
    }

    /// Stores an address.
    pub fn set_pointer(&mut self, address: ChipAddr, value: ChipAddr) {
        self.set_long(address, value.0);
    }
}
