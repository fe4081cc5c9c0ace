//! All memory as native code sees it: by address, with no time passing.

use blitbob_blitter::ChipAddr;
use blitbob_chipset::{Chipset, Watched};

use crate::map::Page;
use crate::{Address, Bank, Devices, MemoryMap};

/// Memory to look at.
#[derive(Clone, Copy, Debug)]
pub struct Peek<'a> {
    pub(crate) chips: &'a Chipset,
    pub(crate) map: &'a MemoryMap,
}

impl<'a> Peek<'a> {
    /// The bytes from an address to the end of the memory that holds it.
    pub fn bytes_from(self, address: Address) -> &'a [u8] {
        let (address, ram) = (address.on_bus(), self.chips.ram());
        match MemoryMap::page(address) {
            Page::Chip => &ram[address.0 as usize % ram.len()..],
            Page::Bank(bank) => self.map.bytes_from(bank, address),
            _ => &[],
        }
    }

    /// The big-endian number in `len` bytes from an address, if there is memory there.
    pub fn number(self, address: Address, len: usize) -> Option<u32> {
        let bytes = self.bytes_from(address).get(..len)?;
        Some(bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte)))
    }

    /// The word at an address, or 0 where there is no memory.
    pub fn word(self, address: Address) -> u16 {
        self.number(address, 2).unwrap_or(0) as u16
    }
}

/// Memory to change. Where there is none, numbers read 0 and are not stored, as for the 68000.
pub struct Memory<'a> {
    /// With chip RAM.
    pub chips: Watched<'a>,
    /// With the rest.
    pub map: &'a mut MemoryMap,
    /// The CIAs and the drive.
    pub devices: &'a mut Devices,
}

impl Memory<'_> {
    /// The same memory, to look at.
    pub fn peek(&self) -> Peek<'_> {
        Peek { chips: &self.chips, map: self.map }
    }

    /// Reads a register of CIA-A (0) or CIA-B (1).
    pub fn read_cia(&mut self, cia: usize, register: u8) -> u8 {
        self.devices.read_cia(&mut self.chips.pins(), cia, register)
    }

    /// Writes a register of CIA-A (0) or CIA-B (1).
    pub fn write_cia(&mut self, cia: usize, register: u8, value: u8) {
        self.devices.write_cia(&mut self.chips.pins(), cia, register, value);
    }

    /// `len` bytes, if they are all in one memory.
    pub fn bytes(&self, address: Address, len: u32) -> Option<&[u8]> {
        self.peek().bytes_from(address).get(..len as usize)
    }

    /// The bytes up to a zero, or to the end of that memory, but at most `limit`.
    pub fn string(&self, address: Address, limit: usize) -> &[u8] {
        let bytes = self.peek().bytes_from(address);
        &bytes[..bytes.iter().take(limit).take_while(|&&byte| byte != 0).count()]
    }

    /// Changes `len` bytes, if they are all in one RAM.
    pub fn change(
        &mut self,
        address: Address,
        len: usize,
        change: impl FnOnce(&mut [u8]),
    ) -> Option<()> {
        let address = address.on_bus();
        match MemoryMap::page(address) {
            Page::Chip => {
                let start = address.0 % self.chips.ram().len() as u32;
                let end = start.checked_add(u32::try_from(len).ok()?)?;
                self.chips.load(ChipAddr(start)..ChipAddr(end)).map(change)
            }
            Page::Bank(bank) if bank != Bank::Rom => {
                let bytes = self.map.bytes_from_mut(bank, address).get_mut(..len)?;
                self.chips.load_elsewhere(address.0..address.0 + len as u32);
                change(bytes);
                Some(())
            }
            _ => None,
        }
    }

    /// Stores bytes, if they all fit in one RAM.
    pub fn store(&mut self, address: Address, bytes: &[u8]) -> Option<()> {
        self.change(address, bytes.len(), |target| target.copy_from_slice(bytes))
    }

    /// Reads a byte.
    pub fn byte(&self, address: Address) -> u8 {
        self.peek().number(address, 1).unwrap_or(0) as u8
    }

    /// Reads a word.
    pub fn word(&self, address: Address) -> u16 {
        self.peek().number(address, 2).unwrap_or(0) as u16
    }

    /// Reads a long.
    pub fn long(&self, address: Address) -> u32 {
        self.peek().number(address, 4).unwrap_or(0)
    }

    /// Reads a long that is an address.
    pub fn pointer(&self, address: Address) -> Address {
        Address(self.long(address))
    }

    /// Stores a byte.
    pub fn set_byte(&mut self, address: Address, value: u8) {
        self.store(address, &[value]);
    }

    /// Stores a word.
    pub fn set_word(&mut self, address: Address, value: u16) {
        self.store(address, &value.to_be_bytes());
    }

    /// Stores a long.
    pub fn set_long(&mut self, address: Address, value: u32) {
        self.store(address, &value.to_be_bytes());
    }

    /// Stores an address.
    pub fn set_pointer(&mut self, address: Address, value: Address) {
        self.set_long(address, value.0);
    }
}
