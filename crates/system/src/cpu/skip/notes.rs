//! A bus on which no time passes and nothing is stored. It notes what one instruction asks of it.

use blitbob_blitter::Slots;
use blitbob_chipset::Cycle;
use m68k::AddressBus;

use super::ops::{Operation, Source};
use super::script::{BusStep, Script, polled_at};
use crate::cpu::STACK_FRAME;
use crate::cpu::bus::{Bus, word_address};
use crate::{Address, Probe};

pub(super) struct Notes<'a, 'b, P: Probe> {
    bus: &'a mut Bus<'b, P>,
    script: &'a mut Script,
    operation: Operation,
    stack: u32,
    /// What the turn has put in its locals.
    stored: &'a mut Vec<(Address, u16)>,
    sample_held: bool,
    pub accesses: Vec<BusStep>,
    pub stores: Vec<(Address, Source)>,
    pub clocks: u32,
    /// The last word on the bus, if that is the same in every turn.
    pub last_word: Option<u16>,
    /// It has only read memory and the registers that can be polled, and written near the top of its stack.
    pub is_plain: bool,
}

impl<'a, 'b, P: Probe> Notes<'a, 'b, P> {
    pub fn new(
        bus: &'a mut Bus<'b, P>,
        script: &'a mut Script,
        operation: Operation,
        stack: u32,
        stored: &'a mut Vec<(Address, u16)>,
    ) -> Self {
        Self {
            bus,
            script,
            operation,
            stack,
            stored,
            sample_held: false,
            accesses: vec![BusStep::Sample],
            stores: Vec::new(),
            clocks: 0,
            last_word: None,
            is_plain: true,
        }
    }

    fn sample(&mut self) {
        self.accesses.retain(|access| *access != BusStep::Sample);
        self.accesses.push(BusStep::Sample);
    }

    fn access(&mut self, cycle: Cycle) {
        self.clocks += 4;
        if !self.sample_held {
            self.sample();
        }
        self.accesses.push(BusStep::Cycle(cycle));
    }

    /// Notes an access to memory, and says whether that is one of the script's locals.
    fn access_memory(&mut self, at: Address, word: u16) -> bool {
        self.access(if self.bus.is_on_chip_bus(at) { Cycle::Memory } else { Cycle::FastMemory });
        let is_local = self.script.locals.iter().any(|local| local.holds(at));
        self.last_word = Some(word).filter(|_| !is_local);
        if !is_local && !self.script.words.contains(&(at, word)) {
            self.script.words.push((at, word));
        }
        is_local
    }
}

impl<P: Probe> AddressBus for Notes<'_, '_, P> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        let at = word_address(address);
        if let Some(word) = self.bus.peek(address) {
            self.access_memory(at, word);
            return self.stored.iter().rfind(|it| it.0 == at).map_or(word, |it| it.1);
        }
        self.last_word = None;
        if let Some(reg) = polled_at(at.0) {
            self.access(Cycle::Register(reg));
            return self.bus.chips.peek_polled(reg, self.bus.chips.time());
        }
        let steady = self.bus.devices.steady(at);
        self.is_plain &= *self.script.cia.get_or_insert(at) == at && steady.is_some();
        self.access(Cycle::Cia);
        steady.unwrap_or(0)
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from(self.read_word(address)) << 16
            | u32::from(self.read_word(address.wrapping_add(2)))
    }

    fn write_byte(&mut self, _: u32, _: u8) {
        self.is_plain = false;
    }

    fn write_word(&mut self, address: u32, word: u16) {
        let (at, old) = (word_address(address), self.bus.peek(address));
        let source = if self.access_memory(at, word) {
            let target = self.operation.target;
            let local = usize::from(target).checked_sub(8).map(|n| self.script.locals[n]);
            let local = local.filter(|local| local.holds(at));
            self.stored.push((at, word));
            local.map(|local| {
                Source::Variable(target, 8 * (local.address.0 + local.bytes - 2 - at.0) as u8)
            })
        } else {
            (old == Some(word)).then_some(Source::Constant(word.into()))
        };
        self.is_plain &=
            source.is_some() && self.bus.is_ram(at) && address.abs_diff(self.stack) <= STACK_FRAME;
        self.stores.extend(source.map(|source| (at, source)));
        self.accesses.push(BusStep::Stored);
    }

    fn write_long(&mut self, address: u32, value: u32) {
        self.write_word(address, (value >> 16) as u16);
        self.write_word(address.wrapping_add(2), value as u16);
    }

    fn sync(&mut self, clocks: u32) {
        self.clocks += clocks;
        self.accesses.extend((clocks > 1).then_some(BusStep::Pause(Slots((clocks / 2).into()))));
    }

    fn ipl_hold_sample(&mut self) {
        self.sample_held = true;
    }

    fn ipl_poll_internal(&mut self) {
        self.sample();
        self.sample_held = true;
    }

    fn ipl_release_sample(&mut self) {
        self.sample_held = false;
    }
}
