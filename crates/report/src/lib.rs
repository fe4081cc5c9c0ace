//! A run in words and pictures: [`Diagnostic`]s, the [`Profile`], a [`Timeline`], a [`Trace`] of the
//! bus, and the [`Report`] with its page.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod diagnostic;
pub mod listing;
mod names;
mod page;
mod profile;
mod sheet;
mod trace;

use blitbob_analysis::{Probes, Record};
use blitbob_blitter::Slots;
use blitbob_chipset::Chipset;

pub use diagnostic::{Cause, Diagnostic};
pub use names::Names;
pub use page::{MAX_REPORT_BLITS, MAX_REPORT_FRAMES, Project, Report, ShownBuffer, ShownFailure};
pub use profile::{Contrast, Profile, Timeline};
pub use sheet::ContactSheet;
pub use trace::Trace;

type Result<T = ()> = std::result::Result<T, blitbob_art::Error>;

/// A machine just after a frame, as far as it is told of here.
#[derive(Clone, Copy, Debug)]
pub struct Shot<'a> {
    /// The frame, counted from 1.
    pub number: u64,
    /// What the chips did in it.
    pub record: &'a Record,
    /// The CPU time that native code was taken to cost in it.
    pub modelled: Slots,
    /// Whether the sprite handler's pass outlasted its video frames.
    pub overran: bool,
    /// What is surely wrong in it.
    pub warnings: &'a [Diagnostic],
    /// What is legal, but looks wrong.
    pub hints: &'a [Diagnostic],
    /// The chips.
    pub chips: &'a Chipset,
    /// What has watched them.
    pub probes: &'a Probes,
    /// The program's symbols and lines.
    pub names: Names<'a>,
}

fn fault_in(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> blitbob_art::Error {
    move |error| blitbob_art::Error::from(error).in_file(path)
}
