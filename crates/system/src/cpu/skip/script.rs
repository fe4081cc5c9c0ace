//! Learning a waiting loop: one turn is rehearsed on a bus that only takes notes.

use blitbob_blitter::{Reg, Slots};
use blitbob_chipset::{Cycle, LONGEST_TURN, POLLED_REGISTERS, TurnPattern};
use m68k::{AddressBus, CpuCore, StepResult};

use super::decode::Decoder;
use super::notes::Notes;
use super::ops::{Op, Operation, Source, State};
use super::steady;
use crate::cpu::bus::{Bus, register_at, word_address};
use crate::cpu::{Context, mend};
use crate::{Address, Awaited, LoopBody, Probe};

const BZERO: u32 = 1 << 13;
const BEAM_SLOT: u32 = 0xFF;

/// A word or a long on the stack, in which a loop keeps a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Local {
    pub address: Address,
    pub bytes: u32,
}

impl Local {
    pub fn holds(self, address: Address) -> bool {
        address.0.wrapping_sub(self.address.0) < self.bytes
    }
}

/// One thing that an instruction asks of the bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BusStep {
    /// Time off the bus.
    Pause(Slots),
    /// It samples the interrupt pins.
    Sample,
    Cycle(Cycle),
    /// The cycle before this was a write.
    Stored,
}

/// One instruction of a loop.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub pc: u32,
    pub prefetch: ([u16; 2], u8),
    /// A0 to A7 as it begins, of which the script's `bases` count.
    pub addresses: [u32; 8],
    pub operation: Operation,
    pub accesses: Vec<BusStep>,
    /// The registers that it reads, or else the CIA.
    pub polls: Vec<Option<Reg>>,
    /// The bits of those that may change within a line.
    pub moving_bits: u32,
    /// The words that it writes. A constant is one that memory already holds.
    pub stores: Vec<(Address, Source)>,
    /// What it leaves on the bus.
    pub last_word: u16,
    /// How long it takes on a free bus.
    pub clocks: u32,
}

/// One turn of a loop.
#[derive(Clone, Debug, Default)]
pub(super) struct Script {
    pub pattern: TurnPattern,
    pub steps: Vec<Step>,
    /// A bit for each address register that it uses.
    pub bases: u8,
    /// The words of memory that it takes to be constant.
    pub words: Vec<(Address, u16)>,
    pub locals: Vec<Local>,
    /// The one register of a CIA that it polls.
    pub cia: Option<Address>,
    /// If it polls VHPOSR, the bits of the state on which its going on can depend.
    pub inputs: Option<State>,
    /// It is steady whatever the registers hold.
    is_always_steady: bool,
}

pub(super) fn polled_at(address: u32) -> Option<Reg> {
    register_at(word_address(address)).filter(|reg| POLLED_REGISTERS.contains(reg))
}

pub(super) fn is_steady_cia(bus: &Bus<impl Probe>, address: Address) -> bool {
    bus.devices.steady(address).is_some()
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
        let (mut script, mut stored) = (Self::default(), Vec::new());
        script.pattern.number = number;
        let learnt = loop {
            let (pc, stack) = (core.pc, core.sp());
            if script.steps.len() == LONGEST_TURN
                || script.rehearse(core, bus, pc == last, &mut stored).is_none()
            {
                break false;
            } else if pc == last {
                break (core.pc, core.prefetch_queue) == (before.pc, before.prefetch)
                    && core.dar[8..] == before.registers[8..];
            } else if core.pc <= pc && core.sp() == stack {
                // That is a loop within this one.
                break false;
            }
        };
        core.last_exception_vector = None;
        before.put_into(core);
        // Code must not be among what it changes.
        let is_code = |local: &Local| {
            script
                .steps
                .iter()
                .any(|step| (local.address.0 + 4).wrapping_sub(step.pc & 0xFF_FFFF) < 20)
        };
        (learnt && !script.locals.iter().any(is_code)).then_some(())?;
        let polls_line = script.steps.iter().any(|step| step.polls.contains(&Some(Reg::VHPOSR)));
        script.inputs = polls_line.then(|| steady::inputs(&script.steps));
        script.is_always_steady = steady::is_steady(&script.steps, &State::ALL_SET);
        let in_chip_ram = script
            .locals
            .iter()
            .filter_map(|it| it.address.in_chip_ram().map(|start| start..start + it.bytes));
        script.pattern.changes = in_chip_ram.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        script.body().awaited(script.is_steady(&script.state(core, bus))).map(|_| script)
    }

    pub fn body(&self) -> LoopBody {
        let mut body = LoopBody::default();
        self.steps
            .iter()
            .flat_map(|step| &step.polls)
            .for_each(|&reg| body.add_poll(self.awaited_at(reg)));
        body
    }

    /// What one of a step's polls is of.
    pub fn awaited_at(&self, reg: Option<Reg>) -> Awaited {
        reg.map_or(Awaited::of_cia(self.cia.unwrap_or_default()), Awaited::of_register)
    }

    /// Whether only the last of many turns counts, from this state on.
    #[inline]
    pub fn is_steady(&self, state: &State) -> bool {
        self.is_always_steady || steady::is_steady(&self.steps, state)
    }

    /// Its variables as they are now.
    #[inline]
    pub fn state(&self, core: &CpuCore, bus: &mut Bus<impl Probe>) -> State {
        let mut state = State { ccr: core.get_sr() as u8, ..State::default() };
        state.data[..8].copy_from_slice(&core.dar[..8]);
        for (value, local) in state.data[8..].iter_mut().zip(&self.locals) {
            let words =
                (0..local.bytes / 2).map(|n| bus.peek(local.address.0 + 2 * n).unwrap_or(0));
            *value = words.fold(0, |long, word| long << 16 | u32::from(word));
        }
        state
    }

    /// The numbers of the address registers that it uses.
    #[inline]
    pub fn bases(&self) -> impl Iterator<Item = usize> {
        let rest =
            std::iter::successors(Some(self.bases), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize % 8)
    }

    /// Whether it is still the loop that begins at the core's PC and ends at `last`.
    pub fn fits(&self, core: &CpuCore, bus: &mut Bus<impl Probe>, last: u32) -> bool {
        let first = &self.steps[0];
        (first.pc, first.prefetch) == (core.pc, (core.prefetch_queue, core.prefetch_count))
            && self.steps.last().is_some_and(|step| step.pc == last)
            && self.bases().all(|n| core.dar[8 + n] == first.addresses[n])
            && self.words.iter().all(|&(at, word)| bus.peek(at.0) == Some(word))
    }

    /// Whether no DMA can change what it reads, and no breakpoint or watch is in it.
    pub fn is_left_alone(&self, bus: &Bus<impl Probe>) -> bool {
        let anywhere = bus.chips.dma_may_write_anywhere();
        let locals = self.locals.iter().flat_map(|it| [it.address, it.address + (it.bytes - 2)]);
        let mut in_chip_ram =
            self.words.iter().map(|word| word.0).chain(locals).filter_map(Address::in_chip_ram);
        in_chip_ram.all(|at| !anywhere && bus.chips.peek_settled(at).is_some())
            && !bus
                .breaks
                .breakpoints
                .iter()
                .any(|pc| self.steps.iter().any(|step| step.pc == pc.0))
            && (bus.breaks.watches.is_empty()
                || self.steps.iter().all(|step| step.stores.is_empty()))
    }

    /// `stored` is what the turn has put in its locals so far.
    fn rehearse(
        &mut self,
        core: &mut CpuCore,
        bus: &mut Bus<impl Probe>,
        is_last: bool,
        stored: &mut Vec<(Address, u16)>,
    ) -> Option<()> {
        let (pc, prefetch) = (core.pc, (core.prefetch_queue, core.prefetch_count));
        let addresses = std::array::from_fn(|n| core.dar[8 + n]);
        let opcode = bus.peek(pc).filter(|&opcode| prefetch == ([opcode, prefetch.0[1]], 2))?;
        let operation = Decoder { script: self, core, bus, next: pc.wrapping_add(2) }
            .decode(opcode, is_last)?;
        if let (Op::Branch(goes_on @ 1..), true) = (operation.op, is_last) {
            core.set_sr(core.get_sr() & !15 | goes_on.trailing_zeros() as u16);
        }
        let mut notes = Notes::new(bus, self, operation, core.sp(), stored);
        let StepResult::Ok { cycles } = core.step(&mut notes) else { return None };
        notes.sync(std::mem::take(&mut core.pending_sync_clocks));
        notes.sync((cycles.max(0) as u32).saturating_sub(notes.clocks));
        let Notes { mut accesses, stores, clocks, last_word, is_plain, .. } = notes;
        if !is_plain
            || core.last_exception_vector.is_some()
            || operation.leaves_loop(core.get_sr() as u8)
        {
            return None;
        }
        if mend::samples_at_first_write(opcode) {
            accesses.retain(|&access| access != BusStep::Sample);
            accesses.insert(
                accesses.iter().position(|&access| access == BusStep::Stored)? - 1,
                BusStep::Sample,
            );
        }
        let polls: Vec<_> = (accesses.iter())
            .filter_map(|&access| match access {
                BusStep::Cycle(Cycle::Register(reg)) => Some(Some(reg)),
                BusStep::Cycle(Cycle::Cia) => Some(None),
                _ => None,
            })
            .collect();
        let bits_of = |reg, bits: u32| {
            polls.iter().fold(0, |all, it| all << 16 | if *it == Some(reg) { bits } else { 0 })
        };
        let (zero, beam) = (bits_of(Reg::DMACONR, BZERO), bits_of(Reg::VHPOSR, BEAM_SLOT));
        for &access in &accesses {
            match access {
                BusStep::Cycle(cycle) => self.pattern.add_cycle(self.steps.len(), cycle),
                BusStep::Pause(time) => self.pattern.add_pause(self.steps.len(), time),
                BusStep::Sample | BusStep::Stored => {}
            }
        }
        self.pattern.keeps_zero |= operation.reads(zero);
        self.steps.push(Step {
            pc,
            prefetch,
            addresses,
            operation,
            accesses,
            polls,
            moving_bits: zero | beam,
            stores,
            last_word: last_word?,
            clocks,
        });
        Some(())
    }
}
