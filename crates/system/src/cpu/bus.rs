//! The 68000's bus: each access goes by the memory map to the chips, a bank or the CIAs.
#![expect(clippy::inline_always, reason = "a call costs a fifth of an access")]

use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_chipset::{BUS_CYCLE, Chipset, CpuPort, Interest, Lacking, Master, Pace};
use m68k::AddressBus;

use crate::Processor;
use crate::breaks::{BINS, bin};
use crate::map::{BankWords, Page, PageTable, page_number};
use crate::{Access, Address, Awaited, Bank, Breaks, Devices, MemoryMap, Probe};

/// Programs look here for an emulator's debugger, and expect to find none.
const DEBUGGER: Address = Address(0xF0_FF60);

/// In words.
pub(super) const LONGEST_INSTRUCTION: usize = 5;

/// The word that the 68000's address lines select.
#[inline(always)]
pub(super) fn word_address(address: u32) -> Address {
    Address(address & 0xFF_FFFE)
}

/// The custom register at a word's address, if it is one.
#[inline]
pub(super) fn register_at(address: Address) -> Option<Reg> {
    (address.0 & !0xFFF == Address::CUSTOM.0).then_some(Reg(address.0 as u16 & 0x1FE))
}

/// A read, as a probe is told of it.
#[inline(always)]
pub(super) fn read_of(address: u32, due: Slots) -> Access {
    Access { due, address: Address(address).on_bus(), word: 0, lanes: 0 }
}

/// An instruction's first write.
#[derive(Clone, Copy)]
pub(super) struct FirstWrite {
    pub due: Slots,
    /// The word that it read just before.
    pub after: u16,
}

/// Where the code is that an instruction fetches.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Code {
    /// It jumps, and so has no data but what says where to.
    #[default]
    Anywhere,
    /// From this address on.
    Next(u32),
}

/// What the present instruction has done with the bus. The quick path clears it only for a probe.
#[derive(Default)]
pub(super) struct Usage {
    /// Which of its reads are of code. The `m68k` crate does not say.
    pub code: Code,
    /// Its CPU clocks so far, leaving out waits.
    pub clocks: u32,
    /// It has sampled the interrupt pins for good.
    pub sample_held: bool,
    pub first_write: Option<FirstWrite>,
    pub last_written: Option<Address>,
    /// A digest of the words that it has written.
    pub digest: u32,
    pub polls: Option<Awaited>,
}

impl Usage {
    #[inline(always)]
    pub fn note_store(&mut self, address: Address, word: u16) {
        self.last_written = Some(address);
        self.digest = self.digest.rotate_left(16) ^ u32::from(word);
    }

    #[inline(always)]
    pub fn spend(&mut self, clocks: u32) {
        self.clocks = self.clocks.wrapping_add(clocks);
    }
}

pub(crate) struct Bus<'a, P: Probe> {
    pub(super) chips: CpuPort<'a, P>,
    banks: BankWords<'a>,
    pub(super) devices: &'a mut Devices,
    pub(super) breaks: &'a Breaks,
    /// For each bin of instructions, whether they must go to the interpreter.
    interpreted: [bool; BINS],
    pages_for_writes: PageTable,
    /// The first write that was watched.
    pub(super) watched: Option<Access>,
    /// When the instruction samples the interrupt pins: as an access is due, however long that
    /// then waits.
    pub(super) sample: Slots,
    pub(super) usage: Usage,
    /// The latest instruction that a probe has timed.
    pub(super) watched_pc: u32,
    processor: Processor,
    /// The clocks of a quick processor that do not yet make a slot.
    spare_clocks: u32,
}

impl<'a, P: Probe> Bus<'a, P> {
    /// For a run `until` a time.
    pub(crate) fn new(
        chips: &'a mut Chipset,
        map: &'a mut MemoryMap,
        devices: &'a mut Devices,
        breaks: &'a Breaks,
        processor: Processor,
        probe: &'a mut P,
        until: Slots,
    ) -> Self {
        let is_listed = probe.wants().has(Interest::INSTRUCTIONS);
        let chips = CpuPort::new(chips, probe, until);
        let interprets_all = is_listed || chips.is_stepped() || processor != Processor::Stock;
        let mut interpreted = if interprets_all { [true; BINS] } else { breaks.bins() };
        // Memory may end with any 4 KiB, and only the interpreter looks for that.
        interpreted[BINS - LONGEST_INSTRUCTION..].fill(true);
        Self {
            interpreted,
            pages_for_writes: MemoryMap::pages_for_writes(&breaks.watches),
            sample: chips.time(),
            chips,
            banks: map.words(),
            devices,
            breaks,
            watched: None,
            usage: Usage::default(),
            watched_pc: !0,
            processor,
            spare_clocks: 0,
        }
    }

    /// Whether loops may be skipped. The fast paths know only a stock 68000's times.
    pub(super) fn takes_short_cuts(&self) -> bool {
        self.chips.takes_short_cuts() && self.processor == Processor::Stock
    }

    #[inline(always)]
    pub(super) fn probe(&mut self) -> &mut P {
        self.chips.probe()
    }

    #[inline(always)]
    pub(super) fn must_interpret(&self, pc: u32) -> bool {
        self.interpreted[bin(pc)]
    }

    #[inline]
    pub(super) fn begin_instruction(&mut self) {
        self.usage = Usage::default();
        self.spare_clocks = 0;
        self.sample_now();
    }

    #[inline(always)]
    pub(super) fn sample_now(&mut self) {
        self.sample = self.chips.time();
    }

    /// Lets so many of the CPU's clocks pass.
    #[inline(always)]
    pub(super) fn idle(&mut self, clocks: u32) {
        self.usage.spend(clocks);
        self.chips.idle(Slots((clocks / 2).into()));
    }

    /// The interrupt level that the instruction sampled.
    #[inline(always)]
    pub(super) fn level(&mut self) -> u8 {
        self.chips.interrupt_level(self.sample)
    }

    #[cold]
    pub(super) fn lack(&mut self, feature: Lacking) {
        self.probe().lacks(feature, Master::Cpu);
    }

    #[inline]
    pub(super) fn is_memory(&mut self, address: u32) -> bool {
        let at = word_address(address);
        match MemoryMap::page(at) {
            Page::Chip => true,
            Page::Bank(bank) => self.banks.word(bank, at).is_some(),
            _ => false,
        }
    }

    /// Whether a word that is written here stays.
    pub(super) fn is_ram(&mut self, at: Address) -> bool {
        self.is_memory(at.0) && MemoryMap::page(at) != Page::Bank(Bank::Rom)
    }

    /// Whether an access to memory here takes a slot of the chip bus.
    pub(super) fn is_on_chip_bus(&self, at: Address) -> bool {
        match MemoryMap::page(at) {
            Page::Bank(bank) => self.banks.is_on_chip_bus(bank),
            page => page == Page::Chip,
        }
    }

    /// A word of memory, with no time passing.
    #[inline]
    pub(super) fn peek(&mut self, address: u32) -> Option<u16> {
        let at = word_address(address);
        match MemoryMap::page(at) {
            Page::Chip => Some(self.chips.peek(ChipAddr(at.0))),
            _ => self.peek_settled(address),
        }
    }

    /// A word of memory, unless a running blit may change it before it is read.
    #[inline]
    pub(super) fn peek_settled(&mut self, address: u32) -> Option<u16> {
        let at = word_address(address);
        match MemoryMap::page(at) {
            Page::Chip => self.chips.peek_settled(ChipAddr(at.0)),
            Page::Bank(bank) => self.bank_word(bank, at),
            _ => None,
        }
    }

    #[inline(always)]
    fn bank_word(&mut self, bank: Bank, at: Address) -> Option<u16> {
        self.banks.word(bank, at).map(|bytes| u16::from_be_bytes(*bytes))
    }

    /// Stores a word of memory, with no time passing.
    pub(super) fn poke(&mut self, address: u32, word: u16) {
        let at = word_address(address);
        match MemoryMap::page(at) {
            Page::Chip => self.chips.poke(ChipAddr(at.0), word),
            Page::Bank(bank) => _ = self.change(bank, at, word, !0),
            _ => {}
        }
    }

    /// Says whether the bank is fitted so far.
    #[inline(always)]
    fn change(&mut self, bank: Bank, at: Address, word: u16, lanes: u16) -> bool {
        let Some(old) = self.banks.word(bank, at) else { return false };
        if bank != Bank::Rom {
            *old = (u16::from_be_bytes(*old) & !lanes | word & lanes).to_be_bytes();
        }
        true
    }

    /// Takes the time of an access to a bank.
    #[inline(always)]
    fn wait_for(&mut self, bank: Bank) {
        if self.banks.is_on_chip_bus(bank) {
            self.chips.take_slot();
        } else {
            self.chips.idle(BUS_CYCLE);
        }
    }

    /// Takes the time of an access that nothing answers.
    #[cold]
    fn miss(&mut self, at: Address) {
        self.chips.idle(BUS_CYCLE);
        if at != DEBUGGER {
            self.lack(Lacking::OtherMemory);
        }
    }

    /// Fetches a word of code.
    #[inline]
    pub(super) fn fetch(&mut self, address: u32) -> u16 {
        let due = self.chips.time();
        self.usage.spend(4);
        self.probe().fetch(read_of(address, due));
        self.word_at(due, address).1
    }

    /// Reads the word that holds a byte of data.
    #[inline]
    pub(super) fn read(&mut self, address: u32) -> u16 {
        let due = self.chips.time();
        self.usage.spend(4);
        self.probe().access(read_of(address, due));
        self.word_at(due, address).1
    }

    /// A word of memory, if nothing is in the way of a caller that keeps the `pace`. It makes no call.
    #[inline(always)]
    pub(super) fn clear_word(&mut self, pace: &mut Pace, address: Address) -> Option<u16> {
        let word = if address < Address::CHIP_END {
            pace.is_clear().then(|| self.chips.word_without_blit(ChipAddr(address.0)))??
        } else if let Some(word) = self.bank_word(Bank::Slow, address) {
            pace.is_clear().then_some(word)?
        } else {
            return self.bank_word(Bank::Fast, address).inspect(|_| pace.pause(BUS_CYCLE.0 as u32));
        };
        pace.take_slot();
        Some(word)
    }

    /// Reads any word, in an access that is `due`. Gives the time after it too.
    #[inline(never)]
    pub(super) fn word_at(&mut self, due: Slots, address: u32) -> (Slots, u16) {
        self.chips.set_time(due);
        let at = word_address(address);
        let word = if at < Address::CHIP_END {
            self.chips.read(ChipAddr(at.0))
        } else if let Some(word) = self.bank_word(Bank::Slow, at) {
            self.chips.take_slot();
            word
        } else {
            self.read_by_map(Address(address).on_bus())
        };
        self.chips.leave_on_bus(word);
        (self.chips.time(), word)
    }

    #[inline(never)]
    fn read_by_map(&mut self, byte: Address) -> u16 {
        let at = word_address(byte.0);
        match MemoryMap::page(at) {
            Page::Bank(bank) if let Some(word) = self.bank_word(bank, at) => {
                self.wait_for(bank);
                word
            }
            Page::Custom if let Some(reg) = register_at(at) => {
                self.tell_of_device(byte, 0, 0);
                self.usage.polls = Some(Awaited::of_register(reg));
                self.chips.read_register(reg)
            }
            Page::Cia => {
                self.tell_of_device(byte, 0, 0);
                self.usage.polls = Some(Awaited::of_cia(at));
                self.chips.access_cia(|pins| self.devices.read(pins, at))
            }
            _ => {
                self.miss(at);
                0
            }
        }
    }

    /// Writes the bits of `word` that are set in `lanes`.
    #[inline(never)]
    pub(super) fn store(&mut self, address: u32, word: u16, lanes: u16) {
        let at = word_address(address);
        let access = Access { due: self.chips.time(), address: at, word, lanes };
        self.probe().access(access);
        let page = self.pages_for_writes[page_number(at)];
        if page == Page::Chip {
            self.chips.write(ChipAddr(at.0), word, lanes);
        } else if page == Page::Bank(Bank::Slow) && self.change(Bank::Slow, at, word, lanes) {
            self.chips.take_slot();
        } else if page == Page::Bank(Bank::Fast) && self.change(Bank::Fast, at, word, lanes) {
            self.chips.idle(BUS_CYCLE);
        } else {
            self.store_by_map(at, word, lanes);
        }
        self.chips.leave_on_bus(word);
    }

    #[inline(never)]
    fn store_by_map(&mut self, at: Address, word: u16, lanes: u16) {
        if self.breaks.watches(at, lanes) {
            self.watched.get_or_insert(Access { due: self.chips.time(), address: at, word, lanes });
            self.chips.stop();
        }
        match MemoryMap::page(at) {
            Page::Custom if let Some(reg) = register_at(at) => {
                self.chips.write_register(reg, word, lanes);
            }
            Page::Chip => self.chips.write_contested(ChipAddr(at.0), word, lanes),
            Page::Bank(bank) if self.change(bank, at, word, lanes) => self.wait_for(bank),
            Page::Cia => {
                self.tell_of_device(at, word, lanes);
                if !self.chips.access_cia(|pins| self.devices.write(pins, at, word)) {
                    self.lack(Lacking::CiaPins);
                }
            }
            _ => self.miss(at),
        }
    }

    #[inline]
    fn tell_of_device(&mut self, address: Address, word: u16, lanes: u16) {
        let due = self.chips.time();
        self.probe().device_used(Access { due, address, word, lanes });
    }

    /// Lets so many clocks of a quick processor pass. An instruction takes at least a slot.
    #[cold]
    fn hurry(&mut self, clocks: u32) {
        const CLOCKS_A_SLOT: u32 = 2 * Processor::SPEED_UP;
        self.usage.spend(clocks);
        let slots = clocks.saturating_sub(self.spare_clocks).div_ceil(CLOCKS_A_SLOT);
        self.spare_clocks = self.spare_clocks + slots * CLOCKS_A_SLOT - clocks;
        self.chips.idle(Slots(slots.into()));
    }

    #[inline]
    fn fetch_by_processor(&mut self, address: u32) -> u16 {
        if self.processor == Processor::Quick
            && let Some(word) = self.peek(address)
        {
            self.hurry(4);
            return word;
        }
        self.fetch(address)
    }

    #[inline]
    fn begin_access(&mut self) {
        if !self.usage.sample_held {
            self.sample_now();
        }
    }

    #[inline]
    fn write(&mut self, address: u32, word: u16, lanes: u16) {
        self.usage
            .first_write
            .get_or_insert(FirstWrite { due: self.chips.time(), after: self.chips.bus_word() });
        self.begin_access();
        self.usage.spend(4);
        self.usage.note_store(Address(address), word);
        self.store(address, word, lanes);
    }
}

impl<P: Probe> AddressBus for Bus<'_, P> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        self.begin_access();
        match self.usage.code {
            Code::Next(next) if next != address => return self.read(address),
            Code::Next(next) => self.usage.code = Code::Next(next.wrapping_add(2)),
            Code::Anywhere => {}
        }
        self.fetch_by_processor(address)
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
        match self.processor {
            Processor::Stock => self.idle(cpu_clocks),
            Processor::Quick => self.hurry(cpu_clocks),
        }
    }

    fn ipl_hold_sample(&mut self) {
        self.usage.sample_held = true;
    }

    fn ipl_poll_internal(&mut self) {
        self.sample_now();
        self.usage.sample_held = true;
    }

    fn ipl_release_sample(&mut self) {
        self.usage.sample_held = false;
    }

    fn reset_devices(&mut self) {
        self.chips.reset(|pins| self.devices.reset(pins));
    }
}
