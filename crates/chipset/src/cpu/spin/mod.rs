//! Running the 68000's waiting loops without interpreting them, to the same slot and state.
//!
//! A loop that only polls is learnt once, as a script. While the chips have nothing due, whole
//! turns of it are just arithmetic on the map of free slots. Otherwise its accesses are made on the
//! real bus, one by one. The stepped engine does neither, and is the reference.

mod ops;
mod script;

use blitbob_blitter::{ChipAddr, Slots};
use m68k::AddressBus;

use self::ops::State;
pub(super) use self::ops::holds;
use self::script::{Call, Script};
use super::bus::{Bus, CHIP_SPACE};
use super::{Cpu, TRACE};
use crate::{Chipset, Origin};

const LONGEST_LOOP: u32 = 48;
const PLACES: usize = 61;

/// What is known of the loops that have been met, by the address of their last branch.
pub(super) struct Loops {
    /// A loop that does not wait has the frame in which it was tried, since code can change.
    refused: [(u32, u64); PLACES],
    scripts: [Option<Box<Script>>; PLACES],
}

impl Default for Loops {
    fn default() -> Self {
        Self { refused: [(1, 0); PLACES], scripts: [const { None }; PLACES] }
    }
}

impl Cpu {
    /// Follows the instruction at `last`. If that closed a waiting loop, this goes on with it until
    /// it is about to end, an interrupt comes, or it is `time`.
    #[inline]
    pub(super) fn spin_after(&mut self, bus: &mut Bus, last: u32, time: Slots) {
        let is_branch_back =
            self.core.ir >> 12 == 6 && last.wrapping_sub(self.core.pc) <= LONGEST_LOOP;
        let place = last as usize % PLACES;
        if is_branch_back && self.loops.refused[place] != (last, bus.chips.beam.frame / 16) {
            self.spin(bus, last, place, time);
        }
    }

    #[inline(never)]
    fn spin(&mut self, bus: &mut Bus, last: u32, place: usize, time: Slots) {
        if self.core.get_sr() & TRACE != 0 {
            return;
        }
        let known = self.loops.scripts[place].take().filter(|script| self.fits(script, bus, last));
        let Some(script) = known.or_else(|| Script::learn(&mut self.core, bus, last).map(Box::new))
        else {
            return self.loops.refused[place] = (last, bus.chips.beam.frame / 16);
        };
        // What it reads must stay as it is. The Copper may start any blit, if it is let to.
        let chips = &*bus.chips;
        let anywhere = chips.copper.danger || chips.disk.is_transferring();
        let is_blitted =
            |at: u32| chips.port.awake && chips.port.reach.writes(chips.ram.index(ChipAddr(at)));
        if !script.words.iter().any(|&(at, _)| at < CHIP_SPACE && (anywhere || is_blitted(at))) {
            self.follow(&script, bus, time);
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

    fn follow(&mut self, script: &Script, bus: &mut Bus, time: Slots) {
        let (frame, sr) = (bus.chips.beam.frame, self.core.get_sr());
        let mut state = State { data: std::array::from_fn(|n| self.core.dar[n]), ccr: sr as u8 };
        let step = 'turns: loop {
            if !self.is_interrupted() && bus.chips.beam.frame == frame {
                bus.chips.leap(script, &mut state, self.level, time);
            }
            for step in &script.steps {
                let beam = &bus.chips.beam;
                let is_over =
                    beam.frame != frame || bus.chips.cpu_ready() >= time.min(beam.frame_end);
                if is_over || self.is_interrupted() || step.operation.leaves_loop(state.ccr) {
                    break 'turns step;
                }
                bus.chips.log.origin = Origin::Cpu(ChipAddr(step.pc));
                step.operation.apply(&mut state, bus.replay(&step.calls));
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
    /// Makes an instruction's calls, and gives what it polled.
    #[inline]
    fn replay(&mut self, calls: &[Call]) -> u32 {
        let mut polled = 0;
        self.begin_instruction();
        for &call in calls {
            match call {
                Call::Sync(clocks) => self.sync(clocks),
                Call::Memory(at, _) => _ = self.read_word(at),
                Call::Poll(at) => polled = polled << 16 | u32::from(self.read_word(at)),
                Call::HoldSample => self.ipl_hold_sample(),
                Call::SampleNow => self.ipl_poll_internal(),
                Call::ReleaseSample => self.ipl_release_sample(),
            }
        }
        polled
    }
}

impl Chipset {
    /// Makes all the whole turns that end before anything else can happen.
    #[inline]
    fn leap(&mut self, script: &Script, state: &mut State, level: u8, time: Slots) {
        let now = self.beam.now;
        if self.port.awake
            || self.interrupts.pins_will_change(now)
            || self.interrupts.pins(now) != level
        {
            return;
        }
        let horizon = self.beam.line_end().min(self.due).min(time);
        let mut reached = (now, self.cpu_ready());
        while let Some((ready, after)) = self.try_turn(script, *state, reached.1, horizon) {
            (reached, *state) = ((self.beam.now, ready), after);
            (self.cpu_ready, self.last_bus_word) = (ready, script.last_word);
        }
        self.beam.now = reached.0;
    }

    /// When a turn that begins at `ready` ends, and in what state. It moves the beam along.
    #[inline]
    fn try_turn(
        &mut self,
        script: &Script,
        mut state: State,
        mut ready: Slots,
        horizon: Slots,
    ) -> Option<(Slots, State)> {
        for step in &script.steps {
            if step.operation.leaves_loop(state.ccr) {
                return None;
            }
            let mut polled = 0;
            for access in &step.accesses {
                let mut slot = ready + access.delay;
                while slot < horizon && !self.is_free(slot) {
                    slot.0 += 1;
                }
                if slot >= horizon {
                    return None;
                }
                if let Some(reg) = access.poll {
                    self.beam.now = slot;
                    polled = polled << 16 | u32::from(self.read_in_slot(reg));
                }
                (self.beam.now, ready) = (Slots(slot.0 + 1), Slots(slot.0 + 2));
            }
            ready += step.rest;
            step.operation.apply(&mut state, polled);
        }
        (ready < horizon).then_some((ready, state))
    }
}
