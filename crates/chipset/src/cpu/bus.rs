//! The 68000's bus. Chip RAM and the registers are the chipset's; the rest is open to a [`Board`].
//!
//! Between two things that the chips have due, the bus is *calm*: an access then only has to find
//! its slot. Anything else goes through the arbiter, after which the bus looks ahead again.
#![expect(clippy::inline_always, reason = "a call costs a fifth of an access")]

use blitbob_blitter::{ChipAddr, Engine, Reg, Slots, Writer};
use m68k::AddressBus;

pub(super) use super::board::{Bare, Board};
use crate::wiring::{BUS_CYCLE, FAST_RAM, SLOW_RAM, Wiring};
use crate::{Chipset, Detail};

/// Chip RAM repeats up to here.
pub(super) const CHIP_SPACE: u32 = 0x20_0000;
pub(super) const REGISTERS: u32 = 0xDF_F000;
pub(super) const ADDRESS_LINES: u32 = 0xFF_FFFE;

/// While there is one, the chipset's `cpu_ready` is never behind its beam.
pub(super) struct Bus<'a> {
    pub chips: &'a mut Chipset,
    pub board: &'a mut dyn Board,
    fast: Vec<u8>,
    slow: Vec<u8>,
    /// Stepping is the reference, and a profile wants every access, so for them it is never calm.
    pub hurries: bool,
    /// It is calm before this slot.
    pub calm: Slots,
    /// The same if no blit is running, and otherwise 0.
    quiet: Slots,
    /// The run's frame and time, and when the first of them ends: at 0, if the frame has.
    limits: (u64, Slots),
    pub end: Slots,
    /// The instruction's CPU clocks so far, leaving out waits.
    pub clocks: u32,
    /// When it samples the interrupt pins: as an access is due, however long that then waits.
    pub sample: Slots,
    pub sample_held: bool,
    /// When its first write was due, and the word that it read just before.
    pub first_write: Option<(Slots, u16)>,
    /// Where it last wrote.
    pub written: u32,
    /// A digest of the words that the interpreter has written, until that is taken.
    pub digest: u32,
    /// The register that was last read.
    pub polled: Option<Reg>,
}

impl Drop for Bus<'_> {
    fn drop(&mut self) {
        self.board.swap_ram(&mut self.fast, &mut self.slow);
    }
}

#[inline(always)]
fn word_in(bank: &mut [u8], start: ChipAddr, at: u32) -> Option<&mut [u8; 2]> {
    bank.as_chunks_mut().0.get_mut(at.wrapping_sub(start.0) as usize / 2)
}

impl<'a> Bus<'a> {
    /// For a run until `time`.
    pub fn new(chips: &'a mut Chipset, board: &'a mut dyn Board, time: Slots) -> Self {
        let (mut fast, mut slow) = (Vec::new(), Vec::new());
        board.swap_ram(&mut fast, &mut slow);
        let is_watched = chips.log.detail == Detail::Slots || chips.log.profiles;
        let mut bus = Self {
            sample: chips.cpu_ready(),
            hurries: chips.config.engine != Engine::Stepped && !is_watched,
            limits: (chips.beam.frame, time),
            chips,
            board,
            fast,
            slow,
            calm: Slots(0),
            quiet: Slots(0),
            end: Slots(0),
            clocks: 0,
            sample_held: false,
            first_write: None,
            polled: None,
            written: 0,
            digest: 0,
        };
        bus.look_ahead();
        bus
    }

    /// Follows anything that may have moved the chips on.
    #[inline]
    pub fn look_ahead(&mut self) {
        let (chips, (frame, time)) = (&mut *self.chips, self.limits);
        chips.cpu_ready = chips.cpu_ready();
        self.end =
            if chips.beam.frame == frame { time.min(chips.beam.frame_end) } else { Slots(0) };
        if self.hurries {
            // A line's last slot is refresh's.
            self.calm =
                Slots(chips.beam.line_end().0 - 1).min(chips.due).min(chips.port.known_until());
            self.quiet = if chips.port.awake { Slots(0) } else { self.calm };
        }
    }

    #[inline]
    pub fn begin_instruction(&mut self) {
        self.clocks = 0;
        self.sample_now();
        self.sample_held = false;
        self.first_write = None;
    }

    #[inline(always)]
    pub fn sample_now(&mut self) {
        self.sample = self.chips.cpu_ready;
    }

    /// Lets so many of the CPU's clocks pass.
    #[inline(always)]
    pub fn idle(&mut self, clocks: u32) {
        self.chips.cpu_ready.0 += u64::from(clocks / 2);
    }

    /// The interrupt level that the instruction sampled.
    #[inline(always)]
    pub fn level(&mut self) -> u8 {
        if self.sample > self.chips.beam.now {
            if self.sample < self.calm {
                self.chips.beam.now = self.sample;
            } else {
                self.run_to_sample();
            }
        }
        self.chips.interrupts.pins(self.sample)
    }

    #[inline(never)]
    fn run_to_sample(&mut self) {
        self.chips.advance(self.sample);
        self.chips.hear_blitter(self.sample);
        self.look_ahead();
    }

    /// Any memory but chip RAM.
    #[inline]
    fn other_memory(&mut self, at: u32) -> Option<&mut [u8; 2]> {
        word_in(&mut self.slow, SLOW_RAM, at)
            .or_else(|| word_in(&mut self.fast, FAST_RAM, at))
            .or_else(|| self.board.memory(ChipAddr(at)))
    }

    #[inline]
    pub fn is_memory(&mut self, at: u32) -> bool {
        at < CHIP_SPACE || self.other_memory(at).is_some()
    }

    /// Whether an access to memory here takes a slot of the chip bus.
    pub fn is_on_chip_bus(&self, at: u32) -> bool {
        at < CHIP_SPACE || self.board.is_on_chip_bus(ChipAddr(at))
    }

    /// A word of memory, with no time passing.
    #[inline]
    pub fn peek(&mut self, address: u32) -> Option<u16> {
        match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => Some(self.chips.read_ram(ChipAddr(at))),
            at => self.other_memory(at).map(|bytes| u16::from_be_bytes(*bytes)),
        }
    }

    /// The same, unless a running blit may change it before it is read.
    #[inline]
    pub fn peek_settled(&mut self, address: u32) -> Option<u16> {
        let (chips, at) = (&*self.chips, address & ADDRESS_LINES);
        let is_blitted = at < CHIP_SPACE
            && chips.port.awake
            && chips.port.reach.writes(chips.ram.place(ChipAddr(at)));
        if is_blitted { None } else { self.peek(address) }
    }

    pub fn poke(&mut self, address: u32, word: u16) {
        match address & ADDRESS_LINES {
            at @ 0..CHIP_SPACE => self.chips.cpu_write_ram(ChipAddr(at), word, !0),
            at => self.other_memory(at).into_iter().for_each(|it| *it = word.to_be_bytes()),
        }
    }

    /// Takes a slot if no blit is running and the bus is calm, and says whether it has.
    #[inline(always)]
    fn take_quiet_slot(&mut self) -> bool {
        let chips = &mut *self.chips;
        let Slots(slot) = chips.first_unplanned(chips.cpu_ready);
        if slot < self.quiet.0 {
            chips.beam.now = Slots(slot + 1);
            chips.cpu_ready = Slots(slot + 2);
        }
        slot < self.quiet.0
    }

    /// Takes a slot in which nothing is to be done.
    #[inline(always)]
    pub fn take_slot(&mut self) {
        if !self.take_quiet_slot() {
            self.take_other_slot();
        }
    }

    #[inline(never)]
    fn take_other_slot(&mut self) {
        self.access(|_| ());
    }

    /// Reads a register that `peek_polled` knows.
    #[inline]
    pub fn poll(&mut self, reg: Reg) -> u16 {
        if self.take_quiet_slot() {
            self.chips.peek_polled(reg, Slots(self.chips.beam.now.0 - 1))
        } else {
            self.read_in_general(REGISTERS | u32::from(reg.0))
        }
    }

    /// Waits for a slot, and makes `access` in it.
    #[inline(always)]
    fn access<T>(&mut self, access: impl FnOnce(&mut Chipset) -> T) -> T {
        let chips = &mut *self.chips;
        if !(chips.port.awake && chips.cpu_ready < self.calm && chips.win_from_blit(self.calm)) {
            chips.win_slot();
        }
        let result = chips.use_slot(access);
        self.look_ahead();
        result
    }

    #[inline]
    fn begin_access(&mut self) {
        self.clocks += 4;
        if !self.sample_held {
            self.sample_now();
        }
    }

    /// Reads a word.
    #[inline(never)]
    pub fn read(&mut self, address: u32) -> u16 {
        let at = address & ADDRESS_LINES;
        let word = if at < CHIP_SPACE {
            let word = self.chips.ram.get_word(at);
            word.filter(|_| self.take_quiet_slot())
        } else if let Some(&mut bytes) = word_in(&mut self.slow, SLOW_RAM, at) {
            self.take_quiet_slot().then_some(u16::from_be_bytes(bytes))
        } else {
            let word =
                word_in(&mut self.fast, FAST_RAM, at).map(|bytes| u16::from_be_bytes(*bytes));
            word.inspect(|_| self.chips.cpu_ready.0 += BUS_CYCLE.0)
        };
        match word {
            Some(word) => {
                self.chips.last_bus_word = word;
                word
            }
            None => self.read_in_general(at),
        }
    }

    #[inline(never)]
    fn read_in_general(&mut self, at: u32) -> u16 {
        let slow = word_in(&mut self.slow, SLOW_RAM, at).map(|bytes| u16::from_be_bytes(*bytes));
        let word = if at < CHIP_SPACE || slow.is_some() {
            self.access(|chips| slow.unwrap_or_else(|| chips.cpu_read_ram(ChipAddr(at))))
        } else if at & !0xFFF == REGISTERS {
            let reg = *self.polled.insert(Reg(at as u16 & 0x1FE));
            self.access(|chips| chips.read_in_slot(reg))
        } else {
            let word = self.board.read(self.chips, ChipAddr(at));
            self.look_ahead();
            word
        };
        self.chips.last_bus_word = word;
        word
    }

    /// Writes the bits of `word` that are set in `lanes`.
    #[inline(never)]
    pub fn store(&mut self, address: u32, word: u16, lanes: u16) {
        let at = address & ADDRESS_LINES;
        let merge = |old: &mut [u8; 2]| {
            *old = (u16::from_be_bytes(*old) & !lanes | word & lanes).to_be_bytes();
        };
        if at < CHIP_SPACE && self.take_quiet_slot() {
            // The write is made in its slot, which the beam has just left.
            self.chips.beam.now.0 -= 1;
            self.chips.cpu_write_ram(ChipAddr(at), word, lanes);
            self.chips.beam.now.0 += 1;
        } else if let Some(old) = word_in(&mut self.slow, SLOW_RAM, at) {
            merge(old);
            self.take_slot();
        } else if let Some(old) = word_in(&mut self.fast, FAST_RAM, at) {
            merge(old);
            self.chips.cpu_ready.0 += BUS_CYCLE.0;
        } else {
            self.store_in_general(at, word, lanes);
        }
        self.chips.last_bus_word = word;
    }

    #[inline(never)]
    fn store_in_general(&mut self, at: u32, word: u16, lanes: u16) {
        if at < CHIP_SPACE {
            self.access(|chips| chips.cpu_write_ram(ChipAddr(at), word, lanes));
        } else if at & !0xFFF == REGISTERS {
            // Registers are a word wide, and take both halves of the bus.
            self.chips.log.byte = lanes != !0;
            self.access(|chips| chips.write_in_slot(Reg(at as u16 & 0x1FE), word, Writer::Cpu));
            self.chips.log.byte = false;
        } else {
            self.board.write(self.chips, ChipAddr(at), word, lanes);
            self.look_ahead();
        }
    }

    #[inline]
    fn write(&mut self, address: u32, word: u16, lanes: u16) {
        self.written = address;
        self.digest = self.digest.rotate_left(16) ^ u32::from(word);
        self.first_write.get_or_insert((self.chips.cpu_ready, self.chips.last_bus_word));
        self.begin_access();
        self.store(address, word, lanes);
    }
}

impl AddressBus for Bus<'_> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        self.begin_access();
        self.read(address)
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
        self.idle(cpu_clocks);
    }

    fn ipl_hold_sample(&mut self) {
        self.sample_held = true;
    }

    fn ipl_poll_internal(&mut self) {
        self.sample_now();
        self.sample_held = true;
    }

    fn ipl_release_sample(&mut self) {
        self.sample_held = false;
    }

    fn reset_devices(&mut self) {
        self.board.reset(self.chips);
        Wiring(self.chips).reset();
        self.look_ahead();
    }
}
