//! Running the 68000's waiting loops without interpreting them, to the same slot and state.
//!
//! A waiting loop is learnt once, as a script. While nothing that it polls can change, whole turns
//! are skipped. Otherwise its accesses are made on the real bus, one by one. The stepped engine
//! does neither, and is the reference.

mod ops;
mod script;
mod steady;

use blitbob_blitter::Slots;
use blitbob_chipset::{BusStep, TurnCache};
use m68k::CpuCore;

use self::ops::State;
use self::script::{Script, Step};
use super::bus::Bus;
use super::{TRACE, is_above_mask};
use crate::{Address, Probe};

const LONGEST_LOOP: u32 = 48;
const PLACES: usize = 64;
/// Code can change, so a loop that does not wait is tried again after so many video frames.
const FRAMES_REFUSED: u64 = 16;

/// What is known of the loops that have been met, by the address of their last branch.
pub(super) struct Loops {
    /// That address and when it was tried, for those that do not wait.
    refused: [(u32, u64); PLACES],
    scripts: [Option<Box<Script>>; PLACES],
    learnt: u32,
    turns: TurnCache,
}

impl Default for Loops {
    fn default() -> Self {
        Self {
            refused: [(1, 0); PLACES],
            scripts: [const { None }; PLACES],
            learnt: 0,
            turns: TurnCache::default(),
        }
    }
}

impl Loops {
    /// Follows the instruction at `last`, which sampled `level`. If that closed a waiting loop,
    /// this goes on with it until it is about to end, an interrupt comes, or the run ends.
    #[inline]
    pub fn follow(
        &mut self,
        core: &mut CpuCore,
        level: &mut u8,
        bus: &mut Bus<impl Probe>,
        last: u32,
    ) {
        if core.ir >> 12 == 6 && last.wrapping_sub(core.pc) <= LONGEST_LOOP {
            let place = last as usize / 2 % PLACES;
            if self.refused[place] != (last, bus.chips.frame() / FRAMES_REFUSED) {
                *level = self.try_loop(core, *level, bus, last);
            }
        }
    }

    #[inline(never)]
    fn try_loop(
        &mut self,
        core: &mut CpuCore,
        mut level: u8,
        bus: &mut Bus<impl Probe>,
        last: u32,
    ) -> u8 {
        if core.get_sr() & TRACE != 0 || !bus.takes_short_cuts() {
            return level;
        }
        let place = last as usize / 2 % PLACES;
        let known = self.scripts[place].take().filter(|script| script.fits(core, bus, last));
        let Some(script) = known.or_else(|| {
            self.learnt += 1;
            Script::learn(core, bus, last, self.learnt).map(Box::new)
        }) else {
            self.refused[place] = (last, bus.chips.frame() / FRAMES_REFUSED);
            return level;
        };
        if script.is_left_alone(bus) {
            level = self.run(&script, core, level, bus);
        }
        self.scripts[place] = Some(script);
        level
    }

    /// Gives the level that its last instruction sampled.
    fn run(
        &mut self,
        script: &Script,
        core: &mut CpuCore,
        mut level: u8,
        bus: &mut Bus<impl Probe>,
    ) -> u8 {
        let mut state = State::of(core);
        let cia = script.cia.map_or(Some(0), |address| bus.devices.steady(address));
        let cia = cia.filter(|_| script.is_steady(&state));
        let step = 'turns: loop {
            if let Some(cia) = cia
                && !is_above_mask(core, level)
                && bus.chips.is_level_steady(level)
            {
                self.skip_turns(script, &mut state, cia, bus);
            }
            for step in &script.steps {
                if bus.chips.is_over()
                    || is_above_mask(core, level)
                    || step.operation.leaves_loop(state.ccr)
                {
                    break 'turns step;
                }
                step.operation.apply(&mut state, replay(script, step, bus));
                level = bus.level();
            }
        };
        core.dar[..8].copy_from_slice(&state.data);
        core.set_sr(core.get_sr() & 0xFF00 | u16::from(state.ccr));
        core.pc = step.pc;
        (core.prefetch_queue, core.prefetch_count) = step.prefetch;
        level
    }

    /// Makes all the whole turns of a steady loop that end before anything else can happen. `cia`
    /// is what it reads from a CIA, if it does.
    #[inline]
    fn skip_turns(
        &mut self,
        script: &Script,
        state: &mut State,
        cia: u16,
        bus: &mut Bus<impl Probe>,
    ) {
        let Some(room) = bus.chips.room_for(&script.pattern) else { return };
        let Some(after) = outcome(script, *state, cia, bus, bus.chips.time()) else { return };
        let Some(beam_read) = bus.chips.skip_turns(&script.pattern, &mut self.turns, room) else {
            return;
        };
        *state = after;
        if script.pattern.keeps_beam.is_some()
            && let Some(with_beam) = outcome(script, after, cia, bus, beam_read)
        {
            *state = with_beam;
        }
        bus.chips.leave_on_bus(script.last_word);
    }
}

/// The state after a turn that polls in slot `time` of this line, if the loop then goes on.
#[inline]
fn outcome(
    script: &Script,
    mut state: State,
    cia: u16,
    bus: &Bus<impl Probe>,
    time: Slots,
) -> Option<State> {
    for step in &script.steps {
        if step.operation.leaves_loop(state.ccr) {
            return None;
        }
        let polled = step.polls.iter().fold(0, |polled: u32, reg| {
            polled << 16 | u32::from(reg.map_or(cia, |reg| bus.chips.peek_polled(reg, time)))
        });
        step.operation.apply(&mut state, polled);
    }
    Some(state)
}

/// Makes an instruction's accesses, and gives what it polled.
#[inline]
fn replay(script: &Script, step: &Step, bus: &mut Bus<impl Probe>) -> u32 {
    let mut polled = 0;
    for &access in &step.accesses {
        match access {
            BusStep::Sample => bus.sample_now(),
            BusStep::Wait(time) => bus.chips.idle(time),
            BusStep::Memory => bus.chips.take_slot(),
            BusStep::Register(reg) => polled = polled << 16 | u32::from(bus.chips.poll(reg)),
            BusStep::Cia => polled = bus.read(script.cia.unwrap_or(Address(0)).0).into(),
        }
    }
    bus.chips.leave_on_bus(step.last_word);
    polled
}
