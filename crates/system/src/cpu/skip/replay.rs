//! Going on with a waiting loop by its script, to the same slot and state as the interpreter would.

use blitbob_blitter::Slots;
use blitbob_chipset::{BUS_CYCLE, Cycle, Interest, Past, TurnTimes, Wait};
use m68k::CpuCore;

use super::ops::{Source, State};
use super::script::{BusStep, Script, Step};
use super::verdicts::Verdicts;
use crate::cpu::bus::Bus;
use crate::cpu::watch::Begun;
use crate::cpu::{is_above_mask, tell_of_calls};
use crate::{Address, Awaited, InstructionKind, Probe, Turns};

pub(super) struct Replay<'a, 'b, P: Probe> {
    script: &'a Script,
    verdicts: &'a mut Verdicts,
    core: &'a mut CpuCore,
    bus: &'a mut Bus<'b, P>,
    wait: &'a mut Wait,
    state: State,
    /// What the last instruction sampled.
    level: u8,
    /// What the loop reads from a CIA, or 0, if it is steady.
    steady_cia: Option<u16>,
    is_watched: bool,
}

impl<'a, 'b, P: Probe> Replay<'a, 'b, P> {
    pub fn new(
        (script, verdicts): &'a mut (Script, Verdicts),
        core: &'a mut CpuCore,
        bus: &'a mut Bus<'b, P>,
        wait: &'a mut Wait,
        level: u8,
    ) -> Self {
        let state = script.state(core, bus);
        let cia = script.cia.map_or(Some(0), |address| bus.devices.steady(address));
        let is_watched = bus.probe().wants().has(Interest::TIMES);
        if is_watched {
            // Its reads are not made on the bus, so the probe hears of them here.
            let locals = script.locals.iter().map(|local| local.address);
            let read = script.words.iter().map(|word| word.0).chain(locals);
            read.filter_map(Address::in_chip_ram).for_each(|at| bus.probe().word_read(at));
        }
        Self {
            script,
            verdicts,
            core,
            bus,
            wait,
            state,
            level,
            steady_cia: cia.filter(|_| script.is_steady(&state)),
            is_watched,
        }
    }

    /// Runs until the loop is about to end, an interrupt comes, or the run ends. Gives the level that
    /// the last instruction sampled, and whether the loop has turned at all.
    #[inline]
    pub fn run(mut self) -> (u8, bool) {
        let script = self.script;
        let (mut has_turned, mut past) = (false, None);
        let step = 'turns: loop {
            // A probe is shown one turn before it is told of more like it.
            if let Some(cia) =
                self.steady_cia.filter(|_| past.is_none() && (has_turned || !self.is_watched))
                && !is_above_mask(self.core, self.level)
                && self.bus.chips.is_level_steady(self.level)
            {
                let start = self.bus.chips.time();
                past = self.skip_turns(cia);
                has_turned |= self.bus.chips.time() > start;
            }
            for (n, step) in script.steps.iter().enumerate() {
                if self.bus.chips.is_over()
                    || is_above_mask(self.core, self.level)
                    || step.operation.leaves_loop(self.state.ccr)
                {
                    break 'turns step;
                }
                let next = script.steps.get(n + 1).unwrap_or(&script.steps[0]);
                match &mut past {
                    None => self.step(step, next, None),
                    Some(past) => self.step_behind(step, next, past),
                }
            }
            past.take_if(|_| !self.bus.chips.is_behind());
            has_turned = true;
        };
        self.put_registers(step);
        self.core.set_sr(self.core.get_sr() & 0xFF00 | u16::from(self.state.ccr));
        (self.core.prefetch_queue, self.core.prefetch_count) = step.prefetch;
        (self.level, has_turned)
    }

    /// Gives the core the registers with which a step begins.
    #[inline]
    fn put_registers(&mut self, step: &Step) {
        self.core.dar[..8].copy_from_slice(&self.state.data[..8]);
        self.script.bases().for_each(|n| self.core.dar[8 + n] = step.addresses[n]);
        self.core.pc = step.pc;
    }

    #[inline(never)]
    fn step_behind(&mut self, step: &Step, next: &Step, past: &mut Past) {
        self.step(step, next, Some(past));
    }

    /// Makes an instruction's accesses, in the `past` as far as they fall there.
    #[expect(clippy::inline_always, reason = "with no past, half of it falls away")]
    #[inline(always)]
    fn step(&mut self, step: &Step, next: &Step, mut past: Option<&mut Past>) {
        let begun = self.is_watched.then(|| {
            self.put_registers(step);
            Begun::of(self.core, self.bus)
        });
        let (bus, mut polled, mut stored) = (&mut *self.bus, 0, 0);
        for &access in &step.accesses {
            match access {
                BusStep::Sample => bus.sample_now(),
                BusStep::Pause(time) => bus.chips.idle(time),
                BusStep::Cycle(cycle)
                    if let Some(past) = &mut past
                        && let Some(word) = bus.chips.cycle_in(past, self.wait, cycle) =>
                {
                    polled = match cycle {
                        Cycle::Memory | Cycle::FastMemory => polled,
                        Cycle::Cia => self.steady_cia.unwrap_or(0).into(),
                        Cycle::Register(_) => polled << 16 | u32::from(word),
                    };
                }
                BusStep::Cycle(Cycle::Memory) => bus.chips.take_slot(),
                BusStep::Cycle(Cycle::FastMemory) => bus.chips.idle(BUS_CYCLE),
                BusStep::Cycle(Cycle::Register(reg)) => {
                    polled = polled << 16 | u32::from(bus.chips.poll(reg));
                }
                BusStep::Cycle(Cycle::Cia) => {
                    polled = bus.read(self.script.cia.unwrap_or_default().0).into();
                }
                BusStep::Stored => {
                    if let (at, source @ Source::Variable(..)) = step.stores[stored] {
                        let mut after = self.state;
                        step.operation.apply(&mut after, polled);
                        bus.poke(at.0, after.value(source, 0) as u16);
                    }
                    stored += 1;
                }
            }
        }
        bus.chips.leave_on_bus(step.last_word);
        step.operation.apply(&mut self.state, polled);
        if step.addresses[7] != next.addresses[7] {
            self.put_registers(next);
            tell_of_calls(self.core, self.bus.probe(), Address(step.pc), step.prefetch.0[0]);
        }
        self.level = self.bus.level();
        if let Some(begun) = begun {
            self.tell_of_step(step, &begun);
        }
    }

    #[inline(never)]
    fn tell_of_step(&mut self, step: &Step, begun: &Begun) {
        self.bus.usage = crate::cpu::bus::Usage::default();
        for &(at, source) in &step.stores {
            self.bus.usage.note_store(at, self.state.value(source, 0) as u16);
        }
        self.bus.usage.clocks = step.clocks;
        self.bus.usage.polls = step.polls.last().map(|&reg| self.script.awaited_at(reg));
        begun.tell(InstructionKind::Ordinary, Address(step.pc), self.bus);
    }

    /// Lets the chips run ahead of a steady loop, if they can, and gives what they showed meanwhile.
    #[inline]
    fn skip_turns(&mut self, cia: u16) -> Option<Past> {
        let (script, start) = (self.script, self.bus.chips.time());
        let mut times = self.is_watched.then(TurnTimes::default);
        let goes_on = self.verdicts.of(script, self.state, cia);
        let past = self.bus.chips.run_ahead(&script.pattern, self.wait, times.as_mut(), goes_on);
        if let Some(times) = times.filter(|_| self.bus.chips.time() > start) {
            self.tell_of_turns(start, &times);
        }
        past
    }

    #[inline(never)]
    fn tell_of_turns(&mut self, start: Slots, times: &TurnTimes) {
        let script = self.script;
        self.put_registers(&script.steps[0]);
        let first = Begun::of(self.core, self.bus)
            .instruction(InstructionKind::Ordinary, Address(self.core.pc));
        let mut instructions = script
            .steps
            .iter()
            .zip(times)
            .map(|(step, &time)| (Address(step.pc), Slots(time.into())));
        self.bus.probe().skipped(Turns {
            first: crate::Instruction { start, end: start, ..first },
            awaited: script.body().awaited(true).unwrap_or(Awaited::Memory),
            instructions: &mut instructions,
        });
    }
}
