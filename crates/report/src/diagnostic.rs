//! Something that looks wrong, in words.

use std::fmt;

use blitbob_analysis::{Blit, DiagnosticKind, Finding, Origin, Pixel, Site, Target};
use blitbob_blitter::Slots;
use blitbob_system::Callers;

use crate::Names;

/// The callers that a message names.
const CALLERS_NAMED: usize = 2;

/// Something that looks wrong. It prints as one line that names the instruction and the register.
#[derive(Clone, Debug, PartialEq, Eq)]

pub struct Diagnostic {
    /// Its kind.
    pub kind: DiagnosticKind,
    /// The place of the blit at fault among the frame's blits.
    pub blit: Option<usize>,
    /// The instruction at fault.
    pub instruction: Origin,
    /// How often it happened in the frame.
    pub count: u32,
    /// What tells it from others of its kind.
    pub cause: Cause,
    /// The calls that led to it.
    pub callers: Callers,
    /// It shows that the program has not run as it is meant to, for want of something.
    pub is_unmet_need: bool,
    /// The machines on which it does harm, if it does none on this one.
    pub bites_on: &'static [Target],
    /// When the blit started, which may be in an earlier frame.
    pub started: Option<Slots>,
    /// Where it shows, if that is known.
    pub pixel: Option<Pixel>,
    /// What is wrong, and how to mend it.
    pub text: String,
}

/// With the kind, what tells one cause from another over a whole run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// Where the blits come from.
    Site(Site),
    /// It has no instruction, and its text says what it is about.
    Text(String),
    /// There is only one of its kind.
    Only,
}

impl Diagnostic {
    /// One that the machine finds for itself, rather than the rules.
    pub fn plain(kind: DiagnosticKind, instruction: Origin, text: String) -> Self {
        Self {
            kind,
            blit: None,
            instruction,
            count: 1,
            cause: Cause::Text(text.clone()),
            callers: Callers::default(),
            is_unmet_need: false,
            bites_on: &[],
            started: None,
            pixel: None,
            text,
        }
    }

    /// A finding in words. `blits` are its frame's.
    pub fn of(finding: &Finding, blits: &[Blit], names: Names) -> Self {
        let blit = finding.blit.and_then(|start| blits.iter().position(|blit| blit.start == start));
        let advice = finding.advice(&names);
        let callers = names.called_from(finding.callers, CALLERS_NAMED);
        let by_handler = blit.map(|place| &blits[place]).filter(|blit| blit.purpose.is_some());
        let text = match (finding.site, by_handler) {
            (site, _) if finding.is_about_instruction() => {
                let instruction = names.origin(site.origin());
                advice.replacen(&instruction, &format!("{instruction}{callers}"), 1)
            }
            (_, Some(blit)) => format!("{blit}: {advice}"),
            (Site::Host(target), None) => format!("blit to {target}: {advice}"),
            (site, None) => {
                format!("blit started by {}{callers}: {advice}", names.origin(site.origin()))
            }
        };
        Self {
            kind: finding.kind(),
            blit,
            instruction: finding.instruction,
            count: finding.count,
            // Which blit the beam catches changes from frame to frame; that it does is the cause.
            cause: if finding.kind() == DiagnosticKind::Beam {
                Cause::Only
            } else {
                Cause::Site(finding.site)
            },
            callers: finding.callers,
            is_unmet_need: false,
            bites_on: finding.bites_on(),
            started: finding.blit,
            pixel: finding.pixel.clone(),
            text,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.kind, self.text)
    }
}
