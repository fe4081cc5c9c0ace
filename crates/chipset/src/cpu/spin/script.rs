//! Learning a waiting loop: one turn is rehearsed on a bus that only takes notes.

use blitbob_blitter::{ChipAddr, Reg, Slots};
use m68k::{AddressBus, CpuCore, StepResult};

use super::ops::{Op, Operation, Source};
use crate::cpu::Context;
use crate::cpu::bus::{ADDRESS_LINES, Bus, REGISTERS};
use crate::wiring::BUS_CYCLE;

const MOST_INSTRUCTIONS: usize = 10;
const POTINP: Reg = Reg(0x016);
/// Reading these changes nothing.
const POLLED: [Reg; 5] = [Reg::DMACONR, Reg::VPOSR, Reg::VHPOSR, Reg::INTREQR, POTINP];
const BZERO: u32 = 1 << 13;
const BEAM_SLOT: u32 = 0xFF;

/// What an instruction asks of the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    /// Time off the chip bus.
    Wait(Slots),
    /// The interrupt pins are sampled.
    Sample,
    /// A slot of the chip bus, for a word that is known.
    Memory,
    Register(Reg),
    /// A read of the script's port.
    Port,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub pc: u32,
    pub prefetch: ([u16; 2], u8),
    pub operation: Operation,
    pub accesses: Vec<Access>,
    /// The registers that it reads, or else the port.
    pub polls: Vec<Option<Reg>>,
    /// The bits of those that may change while the bus is calm.
    pub moving_bits: u32,
    pub reads_beam: bool,
    /// What it leaves on the bus.
    pub last_word: u16,
}

/// One turn of a loop.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    /// It tells this script from all others.
    pub number: u32,
    pub steps: Vec<Step>,
    /// The address registers that it uses, with their values.
    pub bases: Vec<(usize, u32)>,
    /// The words of memory that it reads.
    pub words: Vec<(u32, u16)>,
    /// The last of them, which stays on the bus.
    pub last_word: u16,
    /// The one address on the board that it polls.
    pub port: Option<ChipAddr>,
    /// No turn takes less time.
    pub shortest: Slots,
    pub polls_beam: bool,
    /// Whether it keeps BZERO, or the beam's slot, in a register or a flag.
    pub keeps_zero: bool,
    pub keeps_beam: bool,
}

fn polled_at(address: u32) -> Option<Reg> {
    let address = address & ADDRESS_LINES;
    Some(Reg(address as u16 & 0x1FE))
        .filter(|reg| address & !0xFFF == REGISTERS && POLLED.contains(reg))
}

fn is_port(bus: &Bus, address: u32) -> bool {
    bus.board.steady(ChipAddr(address & ADDRESS_LINES)).is_some()
}

impl Script {
    /// The loop that begins at the core's PC and ends with the branch at `last`, if it only waits.
    pub fn learn(core: &mut CpuCore, bus: &mut Bus, last: u32, number: u32) -> Option<Self> {
        let (before, mut script) = (Context::of(core, 0), Self { number, ..Self::default() });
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
        learnt.then_some(script)
    }

    fn rehearse(&mut self, core: &mut CpuCore, bus: &mut Bus, is_last: bool) -> Option<()> {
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
            accesses: vec![Access::Sample],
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
                Access::Register(reg) => Some(Some(reg)),
                Access::Port => Some(None),
                _ => None,
            })
            .collect();
        let bits_of = |reg, bits: u32| {
            polls.iter().fold(0, |all, it| all << 16 | if *it == Some(reg) { bits } else { 0 })
        };
        let (zero, beam) = (bits_of(Reg::DMACONR, BZERO), bits_of(Reg::VHPOSR, BEAM_SLOT));
        // A turn's outcome is worked out for one place of the beam.
        let reads_beam = operation.reads(beam);
        if reads_beam && std::mem::replace(&mut self.keeps_beam, true) {
            return None;
        }
        self.polls_beam |= polls.iter().any(|it| matches!(*it, Some(Reg::VPOSR | Reg::VHPOSR)));
        self.keeps_zero |= operation.reads(zero);
        self.shortest += Slots((cycles.max(0) / 2) as u64);
        let (moving_bits, last_word) = (zero | beam, self.last_word);
        self.steps.push(Step {
            pc,
            prefetch,
            operation,
            accesses,
            polls,
            moving_bits,
            reads_beam,
            last_word,
        });
        Some(())
    }

    /// An effective address that stays the same from turn to turn. Its words are at `next`.
    fn operand(
        &mut self,
        core: &CpuCore,
        bus: &mut Bus,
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
        } else if polled_at(at).is_some() || bytes < 4 && is_port(bus, at) {
            Some(Source::Polled(shift))
        } else {
            Some(Source::Constant(number(bus, at, bytes)? >> shift))
        }
    }
}

/// The word at an address, or the long.
fn number(bus: &mut Bus, at: u32, bytes: u32) -> Option<u32> {
    let first = u32::from(bus.peek(at)?);
    if bytes < 4 {
        Some(first)
    } else {
        Some(first << 16 | u32::from(bus.peek(at.wrapping_add(2))?))
    }
}

struct Notes<'a, 'b> {
    bus: &'a mut Bus<'b>,
    script: &'a mut Script,
    accesses: Vec<Access>,
    sample_held: bool,
    clocks: u32,
    /// It has used nothing but memory and the registers that can be polled.
    is_plain: bool,
}

impl Notes<'_, '_> {
    fn sample(&mut self) {
        self.accesses.retain(|access| *access != Access::Sample);
        self.accesses.push(Access::Sample);
    }
}

impl AddressBus for Notes<'_, '_> {
    fn read_byte(&mut self, address: u32) -> u8 {
        self.read_word(address).to_be_bytes()[address as usize % 2]
    }

    fn read_word(&mut self, address: u32) -> u16 {
        let (at, word) = (address & ADDRESS_LINES, self.bus.peek(address));
        self.clocks += 4;
        if !self.sample_held {
            self.sample();
        }
        self.accesses.push(if let Some(word) = word {
            self.script.words.push((at, word));
            self.script.last_word = word;
            if self.bus.is_on_chip_bus(at) { Access::Memory } else { Access::Wait(BUS_CYCLE) }
        } else if let Some(reg) = polled_at(at) {
            Access::Register(reg)
        } else {
            let port = *self.script.port.get_or_insert(ChipAddr(at));
            self.is_plain &= port.0 == at && is_port(self.bus, at);
            Access::Port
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
        self.accesses.extend((clocks > 1).then_some(Access::Wait(Slots((clocks / 2).into()))));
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
