//! Something that looks wrong, in words.

use std::fmt;

pub use blitbob_analysis::DiagnosticKind;
use blitbob_analysis::{Pixel, Site};
use blitbob_blitter::Slots;
use blitbob_chipset::{Callers, Origin};

/// Something that looks wrong. It prints as one line that names the instruction and the register.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub kind: DiagnosticKind,
    /// The place of the blit at fault among the frame's [`blits`](crate::Frame::blits).
    pub blit: Option<usize>,
    /// The instruction at fault.
    pub instruction: Origin,
    /// How often it happened in the frame.
    pub count: u32,
    pub(crate) cause: Cause,
    pub(crate) callers: Callers,
    /// It shows that the program has not run as it is meant to, for want of something.
    pub(crate) is_unmet_need: bool,
    /// When the blit started, which may be in an earlier frame.
    pub(crate) started: Option<Slots>,
    pub(crate) pixel: Option<Pixel>,
    pub(crate) text: String,
}

/// With the kind, what tells one cause from another over a whole run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Site(Site),
    /// It has no instruction, and its text says what it is about.
    Text(String),
    /// There is only one of its kind.
    Only,
}

impl Diagnostic {
    /// One that the machine finds for itself, rather than the analysis.
    pub(crate) fn plain(kind: DiagnosticKind, instruction: Origin, text: String) -> Self {
        Self {
            kind,
            blit: None,
            instruction,
            count: 1,
            cause: Cause::Text(text.clone()),
            callers: Callers::default(),
            is_unmet_need: false,
            started: None,
            pixel: None,
            text,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.kind, self.text)
    }
}
