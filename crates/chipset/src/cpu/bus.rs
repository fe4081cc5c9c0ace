//! The 68000's view of the machine: an address map in which each access takes its time.

use blitbob_blitter::{ChipAddr, Reg, Slots, Writer};
use m68k::AddressBus;

use crate::{Chipset, Lacking};

/// Chip RAM repeats up to here.
pub(super) const CHIP_SPACE: u32 = 0x20_0000;
/// CIA-A's port A, which has the mouse button and the power light.
const CIAA_PRA: u32 = 0xBF_E000;
/// A bus cycle is four clocks.
const BUS_CYCLE: Slots = Slots(2);
/// The CIAs make the 68000 wait for its E clock; this is the average.
const CIA_CYCLE: Slots = Slots(7);

pub(super) struct Bus<'a> {
    pub chips: &'a mut Chipset,
    /// CPU clocks accounted for, leaving out waits.
    pub clocks: u32,
    /// The interrupt level, as the instruction last sampled it.
    pub level: u8,
    sample_held: bool,
}

impl<'a> Bus<'a> {
    pub fn new(chips: &'a mut Chipset) -> Self {
        Self { chips, clocks: 0, level: 0, sample_held: false }
    }

    /// `ram` is the access if it goes to chip RAM, and `custom` if it goes to a register.
    #[inline]
    fn access(
        &mut self,
        address: u32,
        ram: impl FnOnce(&mut Chipset) -> u16,
        custom: impl FnOnce(&mut Chipset, Reg) -> u16,
    ) -> u16 {
        self.clocks += 4;
        let word = match address & 0xFF_FFFE {
            0..CHIP_SPACE => self.chips.cpu_access(ram),
            at @ 0xDF_F000..0xE0_0000 => {
                self.chips.cpu_access(|chips| custom(chips, Reg(at as u16 & 0x1FE)))
            }
            at => self.elsewhere(at),
        };
        if !self.sample_held {
            self.level = self.chips.interrupts.pins(self.chips.cpu_ready - BUS_CYCLE);
        }
        word
    }

    #[cold]
    fn elsewhere(&mut self, address: u32) -> u16 {
        let cia = (0xBF_D000..0xBF_F000).contains(&address);
        if address != CIAA_PRA {
            self.chips.log.lack(if cia { Lacking::Cia } else { Lacking::OtherMemory });
        }
        self.chips.delay(if cia { CIA_CYCLE } else { BUS_CYCLE });
        self.chips.run_until(self.chips.cpu_ready);
        if address == CIAA_PRA { 0xFFFF } else { 0 }
    }

    /// Registers are a word wide, and the 68000 puts a byte on both halves of the bus.
    #[inline]
    fn write(&mut self, address: u32, word: u16, store: impl FnOnce(&mut Chipset)) {
        let ram = |chips: &mut Chipset| {
            store(chips);
            word
        };
        let custom = |chips: &mut Chipset, reg| {
            chips.write_in_slot(reg, word, Writer::Cpu);
            word
        };
        self.access(address, ram, custom);
    }
}

impl AddressBus for Bus<'_> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        self.access(address, |chips| chips.ram.word(ChipAddr(address)), Chipset::read_in_slot)
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from(self.read_word(address)) << 16
            | u32::from(self.read_word(address.wrapping_add(2)))
    }

    fn write_byte(&mut self, address: u32, value: u8) {
        self.write(address, u16::from_be_bytes([value; 2]), |chips| {
            let index = chips.ram.index(ChipAddr(address));
            chips.ram[index] = value;
        });
    }

    fn write_word(&mut self, address: u32, value: u16) {
        self.write(address, value, |chips| chips.ram.set_word(ChipAddr(address), value));
    }

    fn write_long(&mut self, address: u32, value: u32) {
        self.write_word(address, (value >> 16) as u16);
        self.write_word(address.wrapping_add(2), value as u16);
    }

    fn sync(&mut self, cpu_clocks: u32) {
        self.clocks += cpu_clocks;
        self.chips.delay(Slots((cpu_clocks / 2).into()));
    }

    fn ipl_hold_sample(&mut self) {
        self.sample_held = true;
    }

    fn ipl_release_sample(&mut self) {
        self.sample_held = false;
    }
}
