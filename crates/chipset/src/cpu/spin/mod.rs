//! Running the 68000's waiting loops without interpreting them, to the same slot and state.
//!
//! A loop that only polls is learnt once, as a script. While the bus is calm it leaps over whole
//! turns. Otherwise its accesses are made on the real bus, one by one. The stepped engine does
//! neither, and is the reference.

mod leap;
mod ops;
mod script;
mod steady;

use blitbob_blitter::ChipAddr;

use self::leap::Turns;
use self::ops::State;
use self::script::{Access, Script, Step};
use super::bus::{Bus, CHIP_SPACE};
use super::{Cpu, TRACE};
use crate::Origin;

const LONGEST_LOOP: u32 = 48;
const PLACES: usize = 64;

/// What is known of the loops that have been met, by the address of their last branch.
pub(super) struct Loops {
    /// A loop that does not wait has the frame in which it was tried, since code can change.
    refused: [(u32, u64); PLACES],
    scripts: [Option<Box<Script>>; PLACES],
    learnt: u32,
    turns: Turns,
}

impl Default for Loops {
    fn default() -> Self {
        Self {
            refused: [(1, 0); PLACES],
            scripts: [const { None }; PLACES],
            learnt: 0,
            turns: Turns::default(),
        }
    }
}

impl Cpu {
    /// Follows the instruction at `last`. If that closed a waiting loop, this goes on with it until
    /// it is about to end, an interrupt comes, or the run ends.
    #[inline]
    pub(super) fn spin_after(&mut self, bus: &mut Bus, last: u32) {
        if self.core.ir >> 12 == 6 && last.wrapping_sub(self.core.pc) <= LONGEST_LOOP {
            let place = last as usize / 2 % PLACES;
            if self.loops.refused[place] != (last, bus.chips.beam.frame / 16) {
                self.spin(bus, last, place);
            }
        }
    }

    #[inline(never)]
    fn spin(&mut self, bus: &mut Bus, last: u32, place: usize) {
        if self.core.get_sr() & TRACE != 0 {
            return;
        }
        let known = self.loops.scripts[place].take().filter(|script| self.fits(script, bus, last));
        let Some(script) = known.or_else(|| {
            self.loops.learnt += 1;
            Script::learn(&mut self.core, bus, last, self.loops.learnt).map(Box::new)
        }) else {
            return self.loops.refused[place] = (last, bus.chips.beam.frame / 16);
        };
        // What it reads must stay as it is. The Copper may start any blit, if it is let to.
        let chips = &*bus.chips;
        let anywhere = chips.copper.danger || chips.disk.is_transferring();
        let is_blitted =
            |at: u32| chips.port.awake && chips.port.reach.writes(chips.ram.place(ChipAddr(at)));
        if !script.words.iter().any(|&(at, _)| at < CHIP_SPACE && (anywhere || is_blitted(at))) {
            self.follow(&script, bus);
        }
        self.loops.scripts[place] = Some(script);
    }

    fn fits(&self, script: &Script, bus: &mut Bus, last: u32) -> bool {
        let (core, first) = (&self.core, &script.steps[0]);
        (first.pc, first.prefetch) == (core.pc, (core.prefetch_queue, core.prefetch_count))
            && script.steps.last().is_some_and(|step| step.pc == last)
            && script.bases.iter().all(|&(register, value)| core.dar[register] == value)
            && script.words.iter().all(|&(at, word)| bus.peek(at) == Some(word))
    }

    fn follow(&mut self, script: &Script, bus: &mut Bus) {
        let sr = self.core.get_sr();
        let mut state = State { data: std::array::from_fn(|n| self.core.dar[n]), ccr: sr as u8 };
        let port = script.port.map_or(Some(0), |address| bus.board.steady(address));
        let port = port.filter(|_| script.is_steady(&state));
        let step = 'turns: loop {
            if let Some(port) = port
                && !self.is_interrupted()
                && bus.chips.interrupts.are_steady_at(self.level, bus.chips.beam.now)
            {
                bus.leap(script, &mut self.loops.turns, &mut state, port);
            }
            for step in &script.steps {
                let is_over = bus.chips.cpu_ready >= bus.end || self.is_interrupted();
                if is_over || step.operation.leaves_loop(state.ccr) {
                    break 'turns step;
                }
                step.operation.apply(&mut state, bus.replay(script, step));
                self.level = bus.level();
            }
        };
        self.core.dar[..8].copy_from_slice(&state.data);
        self.core.set_sr(sr & 0xFF00 | u16::from(state.ccr));
        self.core.pc = step.pc;
        (self.core.prefetch_queue, self.core.prefetch_count) = step.prefetch;
    }
}

impl Bus<'_> {
    /// Makes an instruction's accesses, and gives what it polled.
    #[inline]
    fn replay(&mut self, script: &Script, step: &Step) -> u32 {
        let mut polled = 0;
        self.chips.log.origin = Origin::Cpu(ChipAddr(step.pc));
        for &access in &step.accesses {
            match access {
                Access::Sample => self.sample_now(),
                Access::Wait(time) => self.chips.cpu_ready.0 += time.0,
                Access::Memory => self.take_slot(),
                Access::Register(reg) => polled = polled << 16 | u32::from(self.poll(reg)),
                Access::Port => polled = self.read(script.port.unwrap_or_default().0).into(),
            }
        }
        self.chips.last_bus_word = step.last_word;
        polled
    }
}
