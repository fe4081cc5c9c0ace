//! Whole turns of a waiting loop, while the chips have nothing due.
//!
//! How long a turn takes depends only on the free slots and the blit's pattern ahead of it. Those
//! repeat from line to line, so each case is worked out once.

use blitbob_blitter::{Reg, Slots};

use super::ops::State;
use super::script::{Access, Script};
use crate::contest::Contest;
use crate::cpu::bus::Bus;
use crate::line_plan::ONLY_REFRESH;
use crate::wiring::{E_CLOCK, e_clock_slot};
use crate::{audio, sprites};

const REMEMBERED: usize = 1 << 11;
/// VHPOSR shows the next line in the last slots of a line.
const BEAM_LEAD: Slots = Slots(3);

/// The script, the free slots, and the blit's pattern with the E clock's phase.
type Case = (u32, u32, u64);

/// The course of one turn, or of as many as a [`Contest`] can see, in slots from the start.
#[derive(Clone, Copy, Default)]
struct Turn {
    case: Case,
    yielded: u64,
    /// 0 if it is too long to work out.
    len: u8,
    steps: u8,
    /// Where its last access leaves the beam.
    reached: u8,
    /// Where it reads VHPOSR.
    reads_beam: u8,
}

#[derive(Default)]
pub(super) struct Turns(Vec<Turn>);

impl Turns {
    #[inline]
    fn get(&mut self, script: &Script, contest: Contest, phase: u64, many: bool) -> &Turn {
        // The pattern has repeated by its twentieth step.
        let pattern = contest.takes as u32 & 0xF_FFFF;
        let modes =
            u32::from(many) << 2 | u32::from(contest.priority) << 1 | u32::from(contest.blitting);
        let case = (script.number, pattern << 8 | (phase as u32) << 3 | modes, contest.free);
        let mixed = (case.2 ^ u64::from(case.1 ^ case.0 << 24)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let turn = &mut self.0[(mixed >> 53) as usize % REMEMBERED];
        if turn.case != case {
            *turn = Turn { case, ..work_out(script, contest, phase, many) };
        }
        turn
    }
}

#[inline(never)]
fn work_out(script: &Script, mut contest: Contest, phase: u64, many: bool) -> Turn {
    let turns = std::iter::successors(Some(Turn::default()), |&turn| {
        one_more(script, &mut contest, phase, turn)
    });
    turns.take(if many { usize::MAX } else { 2 }).last().unwrap_or_default()
}

fn one_more(script: &Script, contest: &mut Contest, phase: u64, mut turn: Turn) -> Option<Turn> {
    let mut ready = u32::from(turn.len);
    let steps = script.steps.iter();
    for (step, &access) in steps.flat_map(|step| step.accesses.iter().map(move |it| (step, it))) {
        let (slot, reached) = match access {
            Access::Wait(time) => {
                ready += time.0 as u32;
                continue;
            }
            // Sampling the pins brings the beam that far.
            Access::Sample => {
                turn.reached = turn.reached.max(ready as u8);
                continue;
            }
            Access::Port => {
                let slot = (e_clock_slot(Slots(phase + u64::from(ready))).0 - phase) as u32;
                (slot, slot)
            }
            Access::Memory | Access::Register(_) => contest.access(ready).map(|it| (it, it + 1))?,
        };
        if access == Access::Register(Reg::VHPOSR) && step.reads_beam {
            turn.reads_beam = slot as u8;
        }
        turn.reached = reached as u8;
        ready = slot + 2;
    }
    contest.pass(ready)?;
    Some(Turn { len: ready as u8, steps: contest.steps as u8, yielded: contest.yielded, ..turn })
}

impl Bus<'_> {
    /// Makes all the whole turns of a steady loop that end before anything else can happen. `port`
    /// is what it reads from the board, if it does.
    #[inline]
    pub(super) fn leap(
        &mut self,
        script: &Script,
        turns: &mut Turns,
        state: &mut State,
        port: u16,
    ) {
        let (mut ready, mut horizon) = (self.chips.cpu_ready, self.horizon(script));
        if ready + script.shortest >= horizon {
            return;
        }
        let chips = &mut *self.chips;
        let stale_zero = script.keeps_zero && chips.port.awake && chips.blitter().zero_may_change();
        let Some(after) = chips.outcome(script, *state, port, ready).filter(|_| !stale_zero) else {
            return;
        };
        if turns.0.is_empty() {
            turns.0 = vec![Turn::default(); REMEMBERED];
        }
        chips.foresee_if_awake(ready);
        let (mut last, mut many) = (None, true);
        loop {
            let chips = &mut *self.chips;
            let phase = if script.port.is_some() { ready.0 % E_CLOCK } else { 0 };
            let turn = turns.get(script, chips.contest(ready), phase, many);
            let end = Slots(ready.0 + u64::from(turn.len));
            if turn.len == 0 || end >= horizon {
                if std::mem::take(&mut many) {
                    continue;
                }
                break;
            }
            chips.settle(ready, turn.len.into(), turn.steps.into(), turn.yielded);
            last = Some((ready, turn.reached, turn.reads_beam));
            if end >= chips.beam.line_end() {
                // The new line is laid down afresh, over the slots that the blitter gave up.
                chips.advance(chips.beam.line_end());
                chips.free.take_all(chips.beam.in_frame(ready), turn.yielded);
                self.look_ahead();
                horizon = self.horizon(script);
                many = true;
            }
            ready = end;
            if ready + script.shortest >= horizon {
                break;
            }
        }
        let Some((start, reached, reads_beam)) = last else { return };
        let chips = &mut *self.chips;
        let at = |offset: u8| Slots(start.0 + u64::from(offset));
        *state = if script.keeps_beam {
            chips.outcome(script, after, port, at(reads_beam)).unwrap_or(after)
        } else {
            after
        };
        chips.beam.now = chips.beam.now.max(at(reached));
        chips.cpu_ready = ready;
        chips.last_bus_word = script.last_word;
    }

    /// The slot before which whole turns may be made. A loop that does not look at the beam may go
    /// a little way into the next line, where no DMA but refresh can begin.
    #[inline]
    fn horizon(&mut self, script: &Script) -> Slots {
        let (line_end, chips) = (self.chips.beam.line_end(), &mut *self.chips);
        if script.polls_beam {
            return self.calm.min(line_end - BEAM_LEAD).min(self.end);
        } else if self.calm + Slots(1) < line_end
            || self.end <= line_end
            || chips.planes.may_start_early()
        {
            return self.calm.min(self.end);
        }
        chips.free.lay(chips.beam.in_frame(line_end), &ONLY_REFRESH);
        let first_fetch =
            if chips.audio.requesting { audio::FIRST_SLOT } else { sprites::FIRST_SLOT };
        (line_end + Slots(first_fetch.into()))
            .min(chips.due)
            .min(chips.port.known_until())
            .min(self.end)
    }
}

impl crate::Chipset {
    /// The state after a turn that polls in slot `time` of this line, if the loop then goes on.
    #[inline]
    fn outcome(&self, script: &Script, mut state: State, port: u16, time: Slots) -> Option<State> {
        for step in &script.steps {
            if step.operation.leaves_loop(state.ccr) {
                return None;
            }
            let polled = step.polls.iter().fold(0, |polled: u32, reg| {
                polled << 16 | u32::from(reg.map_or(port, |reg| self.peek_polled(reg, time)))
            });
            step.operation.apply(&mut state, polled);
        }
        Some(state)
    }
}
