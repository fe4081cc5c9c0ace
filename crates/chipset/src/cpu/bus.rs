//! The 68000's bus. Chip RAM and the registers are the chipset's; the rest is open to a [`Board`].

use blitbob_blitter::{ChipAddr, Reg, Slots, Writer};
use m68k::AddressBus;

use crate::wiring::{BUS_CYCLE, Wiring};
use crate::{Chipset, Lacking};

/// Chip RAM repeats up to here.
pub(super) const CHIP_SPACE: u32 = 0x20_0000;
pub(super) const REGISTERS: u32 = 0xDF_F000;
pub(super) const ADDRESS_LINES: u32 = 0xFF_FFFE;

/// Everything on the 68000's bus but the chipset. Addresses are even and have 24 bits.
///
/// An access must take its time, through [`Wiring`] or [`Chipset::delay`].
pub trait Board {
    /// Reads a word.
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16;
    /// Writes the bits of `word` that are set in `lanes`. A byte is on both halves.
    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, word: u16, lanes: u16);
    /// The word of memory at `address`, with no time passing. Code runs only where there is one.
    fn memory(&mut self, address: ChipAddr) -> Option<&mut [u8; 2]>;
    /// Whether an access to that memory takes a slot of the chip bus, rather than a plain cycle.
    fn is_on_chip_bus(&self, _address: ChipAddr) -> bool {
        false
    }
    /// Whether a line-A instruction here is the host's business, and not an exception.
    fn is_trap(&self, _address: ChipAddr) -> bool {
        false
    }
    /// The 68000's RESET instruction.
    fn reset(&mut self, _chips: &mut Chipset) {}
}

/// No board: nothing answers, and no button is pressed.
pub(super) struct Bare;

impl Board for Bare {
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16 {
        /// CIA-A's port A, which has the mouse button and the power light.
        const CIAA_PRA: u32 = 0xBF_E000;
        /// The CIAs make the 68000 wait for its E clock; this is the average.
        const CIA_CYCLE: Slots = Slots(7);
        let cia = (0xBF_D000..0xBF_F000).contains(&address.0);
        if address.0 != CIAA_PRA {
            chips.log.lack(if cia { Lacking::Cia } else { Lacking::OtherMemory });
        }
        chips.delay(if cia { CIA_CYCLE } else { BUS_CYCLE });
        if address.0 == CIAA_PRA { 0xFFFF } else { 0 }
    }

    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, _: u16, _: u16) {
        self.read(chips, address);
    }

    fn memory(&mut self, _: ChipAddr) -> Option<&mut [u8; 2]> {
        None
    }
}

pub(super) struct Bus<'a> {
    pub chips: &'a mut Chipset,
    pub board: &'a mut dyn Board,
    /// The instruction's CPU clocks so far, leaving out waits.
    pub clocks: u32,
    /// When it samples the interrupt pins: as an access is due, however long that then waits.
    pub sample: Slots,
    pub sample_held: bool,
    /// When its first write was due, and the word that it read just before.
    pub first_write: Option<(Slots, u16)>,
    /// Where it last wrote.
    pub written: u32,
    /// The register that was last read.
    pub polled: Option<Reg>,
}

impl<'a> Bus<'a> {
    pub fn new(chips: &'a mut Chipset, board: &'a mut dyn Board) -> Self {
        Self {
            sample: chips.cpu_ready(),
            chips,
            board,
            clocks: 0,
            sample_held: false,
            first_write: None,
            polled: None,
            written: 0,
        }
    }

    #[inline]
    pub fn begin_instruction(&mut self) {
        self.clocks = 0;
        self.sample = self.chips.cpu_ready();
        self.sample_held = false;
        self.first_write = None;
    }

    /// The interrupt level that the instruction sampled.
    #[inline]
    pub fn level(&mut self) -> u8 {
        if self.sample > self.chips.now() {
            self.chips.advance(self.sample);
            self.chips.hear_blitter(self.sample);
        }
        self.chips.interrupts.pins(self.sample)
    }

    /// A word of memory, with no time passing.
    #[inline]
    pub fn peek(&mut self, address: u32) -> Option<u16> {
        match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => Some(self.chips.read_ram(ChipAddr(at))),
            at => self.board.memory(ChipAddr(at)).map(|bytes| u16::from_be_bytes(*bytes)),
        }
    }

    pub fn poke(&mut self, address: u32, word: u16) {
        match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => self.chips.cpu_write_ram(ChipAddr(at), word, !0),
            at => {
                self.board.memory(ChipAddr(at)).into_iter().for_each(|it| *it = word.to_be_bytes());
            }
        }
    }

    #[inline]
    fn begin_access(&mut self) {
        self.clocks += 4;
        if !self.sample_held {
            self.sample = self.chips.cpu_ready();
        }
    }

    /// Reads a word.
    #[expect(clippy::inline_always, reason = "a call costs a fifth of the access")]
    #[inline(always)]
    pub fn fetch(&mut self, address: u32) -> u16 {
        self.begin_access();
        let word = match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => self.chips.cpu_access(|chips| chips.cpu_read_ram(ChipAddr(at))),
            at if at & !0xFFF == REGISTERS => self.read_register(at),
            at => self.board.read(self.chips, ChipAddr(at)),
        };
        self.chips.last_bus_word = word;
        word
    }

    #[inline]
    fn write(&mut self, address: u32, word: u16, lanes: u16) {
        (self.chips.log.access.0, self.written) = (true, address);
        self.first_write.get_or_insert((self.chips.cpu_ready(), self.chips.last_bus_word));
        self.begin_access();
        match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => {
                self.chips.cpu_access(|chips| chips.cpu_write_ram(ChipAddr(at), word, lanes));
            }
            at => self.write_elsewhere(at, word, lanes),
        }
        self.chips.last_bus_word = word;
    }

    #[inline(never)]
    fn write_elsewhere(&mut self, at: u32, word: u16, lanes: u16) {
        if at & !0xFFF != REGISTERS {
            return self.board.write(self.chips, ChipAddr(at), word, lanes);
        }
        // Registers are a word wide, and take both halves of the bus.
        self.chips.log.byte = lanes != !0;
        self.chips
            .cpu_access(|chips| chips.write_in_slot(Reg(at as u16 & 0x1FE), word, Writer::Cpu));
        self.chips.log.byte = false;
    }

    #[inline(never)]
    fn read_register(&mut self, at: u32) -> u16 {
        let reg = *self.polled.insert(Reg(at as u16 & 0x1FE));
        self.chips.cpu_access(|chips| chips.read_in_slot(reg))
    }
}

impl AddressBus for Bus<'_> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        self.fetch(address)
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from(self.read_word(address)) << 16
            | u32::from(self.read_word(address.wrapping_add(2)))
    }

    fn write_byte(&mut self, address: u32, value: u8) {
        let lanes = if address.is_multiple_of(2) { 0xFF00 } else { 0x00FF };
        self.write(address, u16::from_be_bytes([value; 2]), lanes);
    }

    fn write_word(&mut self, address: u32, value: u16) {
        self.write(address, value, !0);
    }

    fn write_long(&mut self, address: u32, value: u32) {
        self.write_word(address, (value >> 16) as u16);
        self.write_word(address.wrapping_add(2), value as u16);
    }

    #[inline]
    fn sync(&mut self, cpu_clocks: u32) {
        self.clocks += cpu_clocks;
        self.chips.delay(Slots((cpu_clocks / 2).into()));
    }

    fn ipl_hold_sample(&mut self) {
        self.sample_held = true;
    }

    fn ipl_poll_internal(&mut self) {
        self.sample = self.chips.cpu_ready();
        self.sample_held = true;
    }

    fn ipl_release_sample(&mut self) {
        self.sample_held = false;
    }

    fn reset_devices(&mut self) {
        self.board.reset(self.chips);
        Wiring(self.chips).reset();
    }
}
