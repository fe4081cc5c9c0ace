//! A Copper list that has no end, or is out of step. What the display then shows says nothing of
//! any blit.

use std::collections::BTreeSet;

use blitbob_blitter::ChipAddr;

use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::{Found, Origin, World};

/// A list may be half built, or not yet chosen, for a frame or two.
const FRAMES_OF_GRACE: u32 = 3;
/// Between two effects, one that stops inside its own memory may be left so for longer.
const FRAMES_OF_A_CHANGE: u32 = 25;
const MOST_LISTS: usize = 1024;
/// So far past the Copper's last instruction is a list's end looked for, in bytes.
const LONGEST_REST: u32 = 1 << 12;
const END: u32 = 0xFFFF_FFFE;

/// What the Copper has done in a frame since it last went to a list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CopperRun {
    pub list: ChipAddr,
    /// The 68000's instruction that chose the list, if one did.
    pub chosen_by: Option<Origin>,
    pub last: ChipAddr,
    pub halted: bool,
    /// Its first instruction in memory that is unwritten or unowned.
    pub unwritten: Option<ChipAddr>,
}

/// How the Copper has been lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    OutOfStep,
    Halted,
    Outside,
    Unwritten,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CopperEnds {
    pub latest: Option<CopperRun>,
    /// For how many frames in a row it has run on.
    frames: u32,
    /// The lists that have been seen to end.
    sound: BTreeSet<ChipAddr>,
}

impl CopperRun {
    fn stop(&self, world: &World) -> Option<Stop> {
        let block = world.allocations.iter().find(|block| block.contains(&self.list.into()));
        let has_left = block.is_some_and(|block| !block.contains(&self.last.into()));
        // One that stops at once is no list: the program does without the Copper.
        let has_halted = self.halted && self.last != self.list;
        match self.unwritten.filter(|&at| at != self.list && block.is_some()) {
            _ if (has_halted || has_left) && self.is_out_of_step(world) => Some(Stop::OutOfStep),
            _ if has_left => Some(Stop::Outside),
            Some(_) => Some(Stop::Unwritten),
            None => has_halted.then_some(Stop::Halted),
        }
    }

    /// Whether the first end that the list has is split between two instructions.
    fn is_out_of_step(&self, world: &World) -> bool {
        let limit = (self.last.0 - self.list.0).min(1 << 16) + LONGEST_REST;
        let within = world.symbols.section(self.list.into()).map(|it| it.range.end.0 - self.list.0);
        let mut offsets = (0..limit.min(within.unwrap_or(limit))).step_by(2);
        let end = offsets
            .find(|&offset| world.memory.number((self.list + offset).into(), 4) == Some(END));
        end.is_some_and(|offset| offset % 4 == 2)
    }
}

impl CopperEnds {
    /// Says whether the Copper has run on into what is no part of its list.
    pub fn check(&mut self, found: &Found, world: &World, findings: &mut Findings) -> bool {
        // That a list is not in chip RAM is told by itself.
        let is_reached = |run: &CopperRun| {
            (run.list.0 as usize) < world.chips.ram().len() || world.allocations.is_empty()
        };
        let latest = self.latest.take();
        let Some((run, stop)) =
            latest.filter(is_reached).and_then(|run| Some((run, run.stop(world)?)))
        else {
            self.frames = 0;
            self.sound.extend(
                latest.filter(|it| !it.halted && self.sound.len() < MOST_LISTS).map(|it| it.list),
            );
            return latest.is_some_and(|run| !is_reached(&run));
        };
        self.frames = self.frames.saturating_add(1);
        let CopperRun { list, chosen_by, last, unwritten, .. } = run;
        // A zero of the program's own stops it as surely as an end would, unless that is a pixel.
        let is_harmless = stop == Stop::Halted
            && world.memory.word(last.into()) == 0
            && found.at(last.0, world).is_none_or(|bitmap| bitmap.plane_of(list.0).is_some());
        // A list that once had an end has been given up, and its memory put to another use.
        let is_given_up =
            self.sound.contains(&list) && matches!(stop, Stop::Halted | Stop::OutOfStep);
        let is_changing = is_given_up || stop == Stop::Halted;
        if self.frames > if is_changing { FRAMES_OF_A_CHANGE } else { FRAMES_OF_GRACE } {
            let certainty =
                if is_harmless || is_given_up { Certainty::Hint } else { Certainty::Warning };
            let last = unwritten.filter(|_| stop != Stop::OutOfStep).unwrap_or(last);
            let ended_by =
                unwritten.and_then(|at| world.writers.last(ChipAddr(at.0.wrapping_sub(2))));
            let cause = Cause::NoCopperEnd {
                list,
                last,
                stop,
                ended_by: ended_by.map(|write| write.origin),
            };
            let has_name = world.symbols.section(list.into()).is_some();
            let instruction = chosen_by.filter(|_| !has_name).unwrap_or(Origin::Copper(list));
            findings.add(Finding::at(instruction, certainty, cause));
        }
        !is_harmless
    }
}
