//! Whether a loop that waits for a raster line goes on in each, which is the same frame after frame.

use blitbob_blitter::Reg;
use blitbob_chipset::Past;

use super::ops::State;
use super::script::Script;

/// All that the verdicts depend on, but for the line's low eight bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Basis {
    state: State,
    /// Of each register or CIA that it polls, in turn.
    polled: u128,
}

/// For the lines above 256, and for the rest.
#[derive(Default)]
pub(super) struct Verdicts([Option<(Basis, [Option<bool>; 256])>; 2]);

impl Verdicts {
    /// Whether a steady loop goes on, for each thing that the chips come to show in one wait.
    #[inline]
    pub fn of<'a>(
        &'a mut self,
        script: &'a Script,
        state: State,
        cia: u16,
    ) -> impl FnMut(&Past) -> bool + 'a {
        let mut half = None;
        move |past| {
            let work_out = || goes_on(script, state, cia, past);
            let half = *half.get_or_insert_with(|| self.prepare(script, &state, cia, past));
            match half.and_then(|half| self.0[half].as_mut()) {
                Some((_, known)) => {
                    *known[usize::from(past.value(Reg::VHPOSR) >> 8)].get_or_insert_with(work_out)
                }
                None => work_out(),
            }
        }
    }

    /// Forgets what no longer holds. Gives the half that is to be used, unless nothing is worth keeping.
    #[inline]
    fn prepare(&mut self, script: &Script, state: &State, cia: u16, past: &Past) -> Option<usize> {
        let inputs = script.inputs.as_ref()?;
        let polls =
            script.steps.iter().flat_map(|step| &step.polls).filter(|&&it| it != Some(Reg::VHPOSR));
        let mut words = polls.map(|reg| reg.map_or(cia, |reg| past.value(reg)));
        let polled = words
            .try_fold(1, |all: u128, word| Some(all.checked_mul(1 << 16)? | u128::from(word)))?;
        let data = std::array::from_fn(|n| state.data[n] & inputs.data[n]);
        let basis = Basis { state: State { data, ccr: state.ccr & inputs.ccr }, polled };
        let half = usize::from(past.value(Reg::VPOSR) & 1);
        self.0[half].take_if(|(known, _)| *known != basis);
        self.0[half].get_or_insert((basis, [None; _]));
        Some(half)
    }
}

/// Whether the loop goes on after a turn that polls what the chips show in the `past`.
#[inline(never)]
fn goes_on(script: &Script, mut state: State, cia: u16, past: &Past) -> bool {
    script.steps.iter().all(|step| {
        let stays = !step.operation.leaves_loop(state.ccr);
        let words = step.polls.iter().map(|reg| reg.map_or(cia, |reg| past.value(reg)));
        step.operation.apply(&mut state, words.fold(0, |long, word| long << 16 | u32::from(word)));
        stays
    })
}
