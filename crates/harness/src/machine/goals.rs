//! The places that a scene or a debugger waits for a program to reach.

use blitbob_system::Cpu;
use std::collections::BTreeMap;

use blitbob_blitter::Slots;
use blitbob_program::Symbols;
use blitbob_system::{Address, Breaks, Stop};

use super::emulated::Emulated;
use super::{Machine, addresses, program};
use crate::Result;

/// The moment from which a scene counts its frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    FirstBlit,
    /// The program's first write to COP1LC.
    TakeOver,
    /// The 68000 comes to this address.
    Reaching(String),
}

/// What a program has yet to reach. Places are written as [`addresses::address`] reads them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Goals {
    pub start: Option<Start>,
    /// Each arrival here, after the start, begins a frame.
    pub step: Option<String>,
    /// Those in which something is denied.
    pub routines: Vec<String>,
    /// Those that events and assertions wait for.
    pub cues: Vec<String>,
    /// A debugger's.
    pub breaks: Breaks,
    /// The addresses of places, and the [changes](Symbols::changes) of the symbols that they are of.
    known: (u32, BTreeMap<String, Option<Address>>),
}

/// What has ended a part of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reached {
    pub stop: Stop,
    pub is_step: bool,
    pub is_cue: bool,
}

/// A disk's symbols come with its program, so a place that is not known now may be later.
fn address_of(machine: &mut Machine, place: &str) -> Option<Address> {
    let changes = machine.names().0.map_or(0, Symbols::changes);
    if machine.goals.known.0 != changes {
        machine.goals.known = (changes, BTreeMap::new());
    }
    let is_pointer = place.contains('*');
    if let Some(&known) = machine.goals.known.1.get(place).filter(|_| !is_pointer) {
        return known;
    }
    let address = addresses::address(machine, place).ok();
    machine.goals.known.1.insert(place.into(), address);
    address
}

/// Runs to the end of the video frame, or to a trap, a goal or the time `until` before that.
pub(super) fn run(machine: &mut Machine, until: Slots) -> Result<Reached> {
    let Goals { start, step, routines, cues, .. } = &machine.goals;
    let start = match start {
        Some(Start::Reaching(place)) => Some(place),
        _ => None,
    };
    let places: Vec<_> = routines.iter().chain(cues).chain(step).chain(start).cloned().collect();
    let mut breaks = machine.goals.breaks.clone();
    breaks.breakpoints.extend(places.iter().filter_map(|place| address_of(machine, place)));
    breaks.breakpoints.extend(machine.handler.emulated.iter().flat_map(Emulated::stops));
    *machine.amiga.breaks_mut() = breaks;

    let stop = program::run(machine, until)?;
    let Machine { goals, probes, .. } = machine;
    let is_here = |place: &String| {
        goals.known.1.get(place).copied().flatten().map(Stop::Breakpoint) == Some(stop)
    };
    goals.start.take_if(|start| match start {
        Start::FirstBlit => probes.firsts().blit,
        Start::TakeOver => probes.firsts().take_over.is_some(),
        Start::Reaching(place) => is_here(place),
    });
    goals.routines.retain(|routine| !is_here(routine));
    let is_step = goals.start.is_none() && goals.step.iter().any(is_here);
    let is_cue = !is_step && goals.cues.extract_if(.., |cue| is_here(cue)).count() > 0;
    Ok(Reached { stop, is_step, is_cue })
}

/// A cue at the step comes in the pass that begins there. Says whether there is any.
pub(super) fn take_cues_at_step(machine: &mut Machine) -> bool {
    let here = machine.cpu().map(Cpu::pc).filter(|_| machine.frames.passes.has_stepped);
    let mut cues = std::mem::take(&mut machine.goals.cues);
    let taken =
        cues.extract_if(.., |cue| here.is_some() && address_of(machine, cue) == here).count();
    machine.goals.cues = cues;
    taken > 0
}
