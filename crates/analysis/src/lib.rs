//! The probes of a machine, and what they find: bitmaps, mistakes and the profile, all as data.
//! Words are put to a [`Finding`] last, by [`Finding::advice`].
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod advice;
mod bitmap;
mod blit;
mod buffer;
mod census;
mod checker;
mod display;
mod eights;
mod finding;
mod found;
mod hang;
mod kind;
mod origin;
mod probes;
mod profile;
mod record;
mod rules;
mod set_up;

use std::ops::Range;

use blitbob_chipset::Chipset;
use blitbob_program::Symbols;
use blitbob_system::{Address, Peek};

pub use crate::advice::Naming;
pub use crate::bitmap::Bitmap;
pub use crate::blit::{Blit, Site, is_cookie_cut, shifted_mask, written};
pub use crate::buffer::{Buffer, ImpossibleBuffer};
pub use crate::census::{Census, SETTINGS, Tally};
pub use crate::checker::{Checks, Peaks, Target};
pub use crate::finding::{Certainty, Finding, Pixel};
pub use crate::found::Found;
pub use crate::hang::{LoopWatch, Wait};
pub use crate::kind::DiagnosticKind;
pub use crate::origin::Origin;
pub use crate::probes::{
    BlittedCode, Firsts, Label, Lack, LastWrite, Probes, Ran, ShownPasses, ShownPixel, ShownSprite,
    ShownWord,
};
pub use crate::profile::{Costs, Doing, OwnFrame, OwnFrames, Payer, Profiler};
pub use crate::record::{CopperStep, Detail, Fetched, MAX_RECORDED_SLOTS, Record, SpriteWord};
use crate::rules::Rules;

/// What the rules may look at as a frame ends.
pub struct Surroundings<'a> {
    /// The chips and their RAM.
    pub chips: &'a Chipset,
    /// All memory.
    pub memory: Peek<'a>,
    /// The program's, which may be none.
    pub symbols: &'a Symbols,
    /// The blocks that the program has been given, in order. None if it takes memory as it likes.
    pub allocations: &'a [Range<Address>],
    /// The bitmaps that the user has described.
    pub declared: &'a [Bitmap],
    /// Those that the program has.
    pub registered: &'a [Bitmap],
}

/// What a rule looks at: the surroundings, and who last wrote each word.
pub(crate) struct World<'a> {
    around: &'a Surroundings<'a>,
    writers: &'a probes::Writers,
}

impl<'a> std::ops::Deref for World<'a> {
    type Target = Surroundings<'a>;

    fn deref(&self) -> &Surroundings<'a> {
        self.around
    }
}
