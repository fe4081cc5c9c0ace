//! Learning a waiting loop: one turn is rehearsed on a bus that only takes notes.

use blitbob_blitter::{Reg, Slots};
use blitbob_chipset::{BUS_CYCLE, BusStep, POLLED_REGISTERS, TurnPattern};
use m68k::{AddressBus, CpuCore, StepResult};

use super::ops::{Op, Operation, Source, State};
use super::steady;
use crate::cpu::Context;
use crate::cpu::bus::{Bus, register_at, word_address};
use crate::{Address, Awaited, LoopBody, Probe};

const MOST_INSTRUCTIONS: usize = 10;
const BZERO: u32 = 1 << 13;
const BEAM_SLOT: u32 = 0xFF;

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub pc: u32,
    pub prefetch: ([u16; 2], u8),
    pub operation: Operation,
    pub accesses: Vec<BusStep>,
    /// The registers that it reads, or else the CIA.
    pub polls: Vec<Option<Reg>>,
    /// The bits of those that may change within a line.
    pub moving_bits: u32,

    /// What it leaves on the bus.
    pub last_word: u16,
}

/// One turn of a loop.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub pattern: TurnPattern,
    pub steps: Vec<Step>,
    /// The address registers that it uses, with their values.
    pub bases: Vec<(usize, u32)>,
    /// The words of memory that it reads.
    pub words: Vec<(Address, u16)>,
    /// The last of them, which stays on the bus.
    pub last_word: u16,
    /// The one register of a CIA that it polls.
    pub cia: Option<Address>,
}

fn polled_at(address: u32) -> Option<Reg> {
    register_at(word_address(address)).filter(|reg| POLLED_REGISTERS.contains(reg))
}

fn is_steady_cia(bus: &Bus<impl Probe>, address: u32) -> bool {
    bus.devices.steady(word_address(address)).is_some()
}

impl Script {
    /// The loop that begins at the core's PC and ends with the branch at `last`, if it only waits.
    pub fn learn(
        core: &mut CpuCore,
        bus: &mut Bus<impl Probe>,
        last: u32,
        number: u32,
    ) -> Option<Self> {
        let before = Context::of(core, 0);
        let mut script = Self::default();
        script.pattern.number = number;
        let learnt = loop {
            let pc = core.pc;
            if script.steps.len() == MOST_INSTRUCTIONS
                || script.rehearse(core, bus, pc == last).is_none()
            {
                break false;
            } else if pc == last {
                break core.pc == before.pc && core.prefetch_queue == before.prefetch;
            }
        };
        core.last_exception_vector = None;
        before.put_into(core);
        let waits = || script.body().awaited(script.is_steady(&State::of(core))).is_some();
        (learnt && waits()).then_some(script)
    }

    fn body(&self) -> LoopBody {
        let mut body = LoopBody::default();
        let registers = self.steps.iter().flat_map(|step| step.polls.iter().flatten());
        let polls =
            registers.map(|&reg| Awaited::of_register(reg)).chain(self.cia.map(Awaited::of_cia));
        polls.for_each(|polled| body.add_poll(polled));
        body
    }

    /// Whether only the last of many turns counts, from this state on.
    pub fn is_steady(&self, state: &State) -> bool {
        steady::is_steady(&self.steps, state)
    }

    /// Whether it is still the loop that begins at the core's PC and ends at `last`.
    pub fn fits(&self, core: &CpuCore, bus: &mut Bus<impl Probe>, last: u32) -> bool {
        let first = &self.steps[0];
        (first.pc, first.prefetch) == (core.pc, (core.prefetch_queue, core.prefetch_count))
            && self.steps.last().is_some_and(|step| step.pc == last)
            && self.bases.iter().all(|&(register, value)| core.dar[register] == value)
            && self.words.iter().all(|&(at, word)| bus.peek(at.0) == Some(word))
    }

    /// Whether no DMA can change what it reads, and no breakpoint is in it.
    pub fn is_left_alone(&self, bus: &Bus<impl Probe>) -> bool {
        let anywhere = bus.chips.dma_may_write_anywhere();
        let mut in_chip_ram = self.words.iter().filter_map(|(at, _)| at.in_chip_ram());
        in_chip_ram.all(|at| !anywhere && bus.chips.peek_settled(at).is_some())
            && !bus
                .breaks
                .breakpoints
                .iter()
                .any(|pc| self.steps.iter().any(|step| step.pc == pc.0))
    }

    fn rehearse(
        &mut self,
        core: &mut CpuCore,
        bus: &mut Bus<impl Probe>,
        is_last: bool,
    ) -> Option<()> {
        let (pc, prefetch) = (core.pc, (core.prefetch_queue, core.prefetch_count));
        let (opcode, mut next) = (bus.peek(pc)?, pc.wrapping_add(2));
        let operation = Operation::decode(opcode, is_last, |address, bytes| {
            self.operand(core, bus, &mut next, address, bytes)
        })?;
        if let Op::Branch(goes_on @ 1..) = operation.op {
            core.set_sr(core.get_sr() & !15 | goes_on.trailing_zeros() as u16);
        }
        let mut notes = Notes {
            bus,
            script: self,
            accesses: vec![BusStep::Sample],
            clocks: 0,
            is_plain: true,
            sample_held: false,
        };
        let StepResult::Ok { cycles } = core.step(&mut notes) else { return None };
        notes.sync(std::mem::take(&mut core.pending_sync_clocks));
        notes.sync((cycles.max(0) as u32).saturating_sub(notes.clocks));
        let Notes { accesses, is_plain, .. } = notes;
        if !is_plain
            || core.last_exception_vector.is_some()
            || operation.leaves_loop(core.get_sr() as u8)
        {
            return None;
        }
        let polls: Vec<_> = (accesses.iter())
            .filter_map(|&access| match access {
                BusStep::Register(reg) => Some(Some(reg)),
                BusStep::Cia => Some(None),
                _ => None,
            })
            .collect();
        let bits_of = |reg, bits: u32| {
            polls.iter().fold(0, |all, it| all << 16 | if *it == Some(reg) { bits } else { 0 })
        };
        let (zero, beam) = (bits_of(Reg::DMACONR, BZERO), bits_of(Reg::VHPOSR, BEAM_SLOT));
        // A turn's outcome is worked out for one place of the beam.
        let pattern = &mut self.pattern;
        let beam_read = accesses.iter().rposition(|&it| it == BusStep::Register(Reg::VHPOSR));
        if let Some(place) = beam_read.filter(|_| operation.reads(beam))
            && pattern.keeps_beam.replace(pattern.steps.len() + place).is_some()
        {
            return None;
        }
        pattern.steps.extend(&accesses);
        pattern.polls_beam |= polls.iter().any(|it| matches!(*it, Some(Reg::VPOSR | Reg::VHPOSR)));
        pattern.polls_cia = self.cia.is_some();
        pattern.keeps_zero |= operation.reads(zero);
        pattern.shortest += Slots((cycles.max(0) / 2) as u64);
        let (moving_bits, last_word) = (zero | beam, self.last_word);
        self.steps.push(Step { pc, prefetch, operation, accesses, polls, moving_bits, last_word });
        Some(())
    }

    /// An effective address that stays the same from turn to turn. Its words are at `next`.
    fn operand(
        &mut self,
        core: &CpuCore,
        bus: &mut Bus<impl Probe>,
        next: &mut u32,
        address: u16,
        bytes: u32,
    ) -> Option<Source> {
        let (here, register) = (*next, usize::from(address & 15));
        let mut extension = |words: u32| {
            *next = here.wrapping_add(2 * words);
            number(bus, here, 2 * words)
        };
        let base = core.dar[8 + register % 8];
        let at = match address {
            0x00..0x08 => return Some(Source::Data(register)),
            0x10..0x18 => base,
            0x28..0x30 => base.wrapping_add(extension(1)? as i16 as u32),
            0x38 => extension(1)? as i16 as u32,
            0x39 => extension(2)?,
            0x3A => here.wrapping_add(extension(1)? as i16 as u32),
            0x3C => return extension(bytes.div_ceil(2)).map(Source::Constant),
            _ => return None,
        };
        self.bases.extend((address < 0x30).then_some((8 + register % 8, base)));
        let shift = if bytes == 1 && at % 2 == 0 { 8 } else { 0 };
        if bytes > 1 && at % 2 == 1 {
            None
        } else if polled_at(at).is_some() || bytes < 4 && is_steady_cia(bus, at) {
            Some(Source::Polled(shift))
        } else {
            Some(Source::Constant(number(bus, at, bytes)? >> shift))
        }
    }
}

/// The word at an address, or the long.
fn number(bus: &mut Bus<impl Probe>, at: u32, bytes: u32) -> Option<u32> {
    let first = u32::from(bus.peek(at)?);
    if bytes < 4 {
        Some(first)
    } else {
        Some(first << 16 | u32::from(bus.peek(at.wrapping_add(2))?))
    }
}

struct Notes<'a, 'b, P: Probe> {
    bus: &'a mut Bus<'b, P>,
    script: &'a mut Script,
    accesses: Vec<BusStep>,
    sample_held: bool,
    clocks: u32,
    /// It has used nothing but memory and the registers that can be polled.
    is_plain: bool,
}

impl<P: Probe> Notes<'_, '_, P> {
    fn sample(&mut self) {
        self.accesses.retain(|access| *access != BusStep::Sample);
        self.accesses.push(BusStep::Sample);
    }
}

impl<P: Probe> AddressBus for Notes<'_, '_, P> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        let (at, word) = (word_address(address), self.bus.peek(address));
        self.clocks += 4;
        if !self.sample_held {
            self.sample();
        }
        self.accesses.push(if let Some(word) = word {
            self.script.words.push((at, word));
            self.script.last_word = word;
            if self.bus.is_on_chip_bus(at) { BusStep::Memory } else { BusStep::Wait(BUS_CYCLE) }
        } else if let Some(reg) = polled_at(at.0) {
            BusStep::Register(reg)
        } else {
            let cia = *self.script.cia.get_or_insert(at);
            self.is_plain &= cia == at && is_steady_cia(self.bus, at.0);
            BusStep::Cia
        });
        word.unwrap_or(0)
    }

    fn read_long(&mut self, address: u32) -> u32 {
        u32::from(self.read_word(address)) << 16
            | u32::from(self.read_word(address.wrapping_add(2)))
    }

    fn write_byte(&mut self, _: u32, _: u8) {
        self.is_plain = false;
    }

    fn write_word(&mut self, _: u32, _: u16) {
        self.is_plain = false;
    }

    fn write_long(&mut self, _: u32, _: u32) {
        self.is_plain = false;
    }

    fn sync(&mut self, clocks: u32) {
        self.clocks += clocks;
        self.accesses.extend((clocks > 1).then_some(BusStep::Wait(Slots((clocks / 2).into()))));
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
