//! Running the 68000's waiting loops without interpreting them, to the same slot and state.
//!
//! A loop waits if nothing that it changes outlasts the next turn. It is learnt once, as a script.
//! While it would go on, whole turns are skipped. Otherwise its accesses are made on the real bus,
//! one by one. The stepped engine does neither, and is the reference.

mod decode;
mod notes;
mod ops;
mod replay;
mod script;
mod steady;
mod verdicts;

use blitbob_chipset::Wait;
use m68k::CpuCore;

use self::replay::Replay;
use self::script::Script;
use self::verdicts::Verdicts;
use super::TRACE;
use super::bus::Bus;
use crate::Probe;

const LONGEST_LOOP: u32 = 96;
const PLACES: usize = 256;
/// Code can change, so a loop that does not wait is tried again after so many video frames.
const FRAMES_REFUSED: u64 = 16;
/// A loop may be met just as it ends, so it has so many tries before it is refused.
const TRIES: u8 = 3;
/// A script that ends in its first turn so often in a row may not be the way that the loop now takes.
const MOST_FAILURES: u8 = 200;

/// What is known of the loop whose last branch is at some address.
#[derive(Default)]
struct Known {
    script: Option<Box<(Script, Verdicts)>>,
    /// How often in a row it could not be learnt, and how often its script did not turn.
    tries: u8,
    failures: u8,
}

/// The loops that have been met, by the address of their last branch.
pub(super) struct Loops {
    /// That address and when it was tried, for those that do not wait.
    refused: [(u32, u32); PLACES],
    known: [Known; PLACES],
    learnt: u32,
    /// It is made when it is first needed, as it is large and machines are copied often.
    wait: Option<Wait>,
}

impl Default for Loops {
    fn default() -> Self {
        Self {
            refused: [(1, 0); PLACES],
            known: std::array::from_fn(|_| Known::default()),
            learnt: 0,
            wait: None,
        }
    }
}

#[inline]
fn refusal(bus: &Bus<impl Probe>, last: u32) -> (u32, u32) {
    (last, (bus.chips.frame() / FRAMES_REFUSED) as u32)
}

impl Loops {
    /// Whether a branch from `last` to `first` may close a waiting loop.
    #[inline]
    pub fn may_wait(&self, bus: &Bus<impl Probe>, last: u32, first: u32) -> bool {
        last.wrapping_sub(first) <= LONGEST_LOOP
            && self.refused[last as usize / 2 % PLACES] != refusal(bus, last)
            && bus.takes_short_cuts()
    }

    /// Follows such a branch, which sampled `level`. If the loop does wait, this goes on with it until
    /// it is about to end, an interrupt comes, or the run ends. Gives the level that was sampled last.
    #[inline(never)]
    pub fn try_loop(
        &mut self,
        core: &mut CpuCore,
        level: u8,
        bus: &mut Bus<impl Probe>,
        last: u32,
    ) -> u8 {
        if core.get_sr() & TRACE != 0 {
            return level;
        }
        let place = last as usize / 2 % PLACES;
        let known = &mut self.known[place];
        if !known.script.as_ref().is_some_and(|it| it.0.fits(core, bus, last)) {
            self.learnt = self.learnt.wrapping_add(1);
            let Some(script) = Script::learn(core, bus, last, self.learnt) else {
                known.tries = (known.tries + 1) % TRIES;
                if known.tries == 0 {
                    self.refused[place] = refusal(bus, last);
                }
                return level;
            };
            *known =
                Known { script: Some(Box::new((script, Verdicts::default()))), ..Known::default() };
        }
        let Some(script) = known.script.as_mut().filter(|it| it.0.is_left_alone(bus)) else {
            return level;
        };
        let (level, has_turned) =
            Replay::new(script, core, bus, self.wait.get_or_insert_default(), level).run();
        known.failures = if has_turned { 0 } else { known.failures + 1 };
        if known.failures == MOST_FAILURES {
            *known = Known::default();
        }
        level
    }
}
