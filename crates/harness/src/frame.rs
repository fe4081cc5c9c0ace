//! The record of one frame: where its time went and what happened in it.

use std::ops::Deref;

use blitbob_analysis::Record;
use blitbob_art::Sound;
use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::LINE;

use crate::Diagnostic;

/// One frame: a pass of the handler while HeliOS is on, a game's own pass if its scene has a `step`, and otherwise a video frame.
///
/// It is also the [`Record`] of its blits and slots.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// Counted from 1.
    pub number: u64,

    /// From its vertical blank until the handler's pass ended or, without HeliOS, the last blit.
    pub busy: Slots,
    /// The handler's and Forth's own CPU time. It comes from the [`Costs`](crate::Costs) and is
    /// not emulated.
    pub modelled: Slots,
    /// Whether the pass outlasted its video frames, and so delayed the swap.
    pub overran: bool,
    /// The collisions that the handler found.
    pub collisions: Vec<Collision>,
    /// The sounds that animations started.
    pub sounds: Vec<Sound>,
    /// What is surely wrong in it.
    pub diagnostics: Vec<Diagnostic>,
    /// What is legal, and may be meant, but looks wrong.
    pub hints: Vec<Diagnostic>,
    /// What Forth or the program printed.
    pub printed: String,
    pub(crate) record: Record,
}

impl Deref for Frame {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl Frame {
    /// The [`busy`](Self::busy) time in raster lines of 227 slots, rounded up.
    pub fn lines(&self) -> u64 {
        self.busy.0.div_ceil(LINE.0)
    }
}

/// Two objects that touched, or one that touched the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Collision {
    /// The sprite or animation installed first.
    pub this: ChipAddr,
    /// The other, or `None` for the background.
    pub other: Option<ChipAddr>,
    /// The bits that their masks share.
    pub mask: u32,
}
