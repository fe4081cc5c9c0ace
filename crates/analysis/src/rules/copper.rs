//! A Copper list that has no end. What the display then shows says nothing of any blit.

use std::collections::BTreeSet;

use crate::Origin;
use blitbob_blitter::ChipAddr;

use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::{Found, World};

/// A list may be half built, or not yet chosen, for a frame or two.
const FRAMES_OF_GRACE: u32 = 3;
/// Between two effects, one that stops inside its own memory may be left so for longer.
const FRAMES_OF_A_CHANGE: u32 = 25;
const MOST_LISTS: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct CopperRun {
    pub list: ChipAddr,
    pub last: ChipAddr,
    pub halted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CopperEnds {
    pub latest: Option<CopperRun>,
    /// For how many frames in a row it has run on.
    frames: u32,
    /// The lists that have been seen to end.
    sound: BTreeSet<ChipAddr>,
}

impl CopperEnds {
    /// Says whether the Copper has run on into what is no part of its list.
    pub fn check(&mut self, found: &Found, world: &World, findings: &mut Findings) -> bool {
        let has_left = |run: &CopperRun| {
            let block = world.allocations.iter().find(|block| block.contains(&run.list.into()));
            block.is_some_and(|block| !block.contains(&run.last.into()))
        };
        // One that stops at once is no list: the program does without the Copper.
        let latest = self.latest.take();
        let run = latest.filter(|run| run.halted && run.last != run.list || has_left(run));
        if let Some(ended) =
            latest.filter(|it| !it.halted && run.is_none() && self.sound.len() < MOST_LISTS)
        {
            self.sound.insert(ended.list);
        }
        self.frames = if run.is_some() { self.frames.saturating_add(1) } else { 0 };
        let Some(run @ CopperRun { list, last, halted }) = run else { return false };
        // A zero of the program's own stops it as surely as an end would.
        let is_harmless = !has_left(&run)
            && world.memory.word(last.into()) == 0
            && found.at(last.0, world).is_none();
        if self.frames > if has_left(&run) { FRAMES_OF_GRACE } else { FRAMES_OF_A_CHANGE } {
            // A list that once had an end has been given up, and its memory put to another use.
            let is_given_up = self.sound.contains(&list) && !has_left(&run);
            let certainty =
                if is_harmless || is_given_up { Certainty::Hint } else { Certainty::Warning };
            let cause = Cause::NoCopperEnd { last, halted };
            findings.add(Finding::at(Origin::Copper(list), certainty, cause));
        }
        !is_harmless
    }
}
