//! A Copper list that has no end. What the display then shows says nothing of any blit.

use blitbob_blitter::ChipAddr;
use blitbob_chipset::Origin;

use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::{Found, World};

/// A list may be half built, or not yet chosen, for a frame or two.
const FRAMES_OF_GRACE: u32 = 3;
/// Between two effects, one that stops inside its own memory may be left so for longer.
const FRAMES_OF_A_CHANGE: u32 = 25;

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
}

impl CopperEnds {
    /// Says whether the Copper has run on into what is no part of its list.
    pub fn check(&mut self, found: &Found, world: &World, findings: &mut Findings) -> bool {
        let has_left = |run: &CopperRun| {
            let block = world.allocations.iter().find(|block| block.contains(&run.list));
            block.is_some_and(|block| !block.contains(&run.last))
        };
        // One that stops at once is no list: the program does without the Copper.
        let run =
            self.latest.take().filter(|run| run.halted && run.last != run.list || has_left(run));
        self.frames = if run.is_some() { self.frames.saturating_add(1) } else { 0 };
        let Some(run @ CopperRun { list, last, halted }) = run else { return false };
        // A zero of the program's own stops it as surely as an end would.
        let is_harmless =
            !has_left(&run) && (world.word)(last) == 0 && found.at(last.0, world).is_none();
        if self.frames > if has_left(&run) { FRAMES_OF_GRACE } else { FRAMES_OF_A_CHANGE } {
            let certainty = if is_harmless { Certainty::Hint } else { Certainty::Warning };
            let cause = Cause::NoCopperEnd { last, halted };
            findings.add(Finding::at(Origin::Copper(list), certainty, cause));
        }
        !is_harmless
    }
}
