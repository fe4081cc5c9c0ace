//! Spotting the usual mistakes of blitter code in the record of a frame.

mod beam;
mod bounds;
mod trails;

use std::fmt;

use blitbob_chipset::ChipRam;

pub(crate) use self::bounds::shifted_a;
pub(crate) use self::trails::Trails;
use crate::{Buffer, Frame};

/// A kind of mistake. It prints as its name in scene files.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// A blitter register was written while a blit was running.
    BusyWrite,
    /// A blit left the declared bitmap that it works in, or does not follow its rows.
    Stray,
    /// A shifted BOB has no spare word, so its right edge comes out at the left.
    ShiftWord,
    /// The beam showed a bitmap while it was half drawn.
    Beam,
    /// A BOB's pixels were still there after its background should have been restored.
    Trail,
    /// The handler's pass took longer than its frame.
    Overrun,
    /// A clone's pointer aims into the sprite that it was copied from.
    ClonePointer,
    /// Forth gave a warning, such as that a word was defined again.
    Forth,
    /// Something was used that is not emulated.
    Lacking,
}

impl fmt::Display for DiagnosticKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BusyWrite => "busy_write",
            Self::Stray => "stray",
            Self::ShiftWord => "shift_word",
            Self::Beam => "beam",
            Self::Trail => "trail",
            Self::Overrun => "overrun",
            Self::ClonePointer => "clone_pointer",
            Self::Forth => "forth",
            Self::Lacking => "lacking",
        })
    }
}

/// Something that looks wrong. It prints as one line that names the blit and the register.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub kind: DiagnosticKind,
    /// The place of the blit at fault among the frame's [`blits`](Frame::blits).
    pub blit: Option<usize>,
    pub(crate) text: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}", self.kind, self.text)
    }
}

/// Everything that one frame shows by itself.
pub(crate) fn examine(frame: &Frame, ram: &ChipRam, declared: &[Buffer]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // The handler clips its own blits, and its property tests hold it to that.
    for (place, blit) in frame.blits.iter().enumerate().filter(|(_, blit)| blit.purpose.is_none()) {
        let findings = [
            (DiagnosticKind::Stray, bounds::stray(blit, ram, declared)),
            (DiagnosticKind::ShiftWord, bounds::lost_shift(blit, ram)),
        ];
        for (kind, why) in findings {
            found.extend(why.map(|why| Diagnostic {
                kind,
                blit: Some(place),
                text: format!("{blit}: {why}"),
            }));
        }
    }
    found.extend(beam::caught(frame));
    found
}

/// `deadline` is the video frame before which the pass should have ended.
pub(crate) fn overrun(frame: &Frame, deadline: u64, video_frames: u64, allowed: u64) -> Diagnostic {
    let late = frame.blits.iter().position(|blit| blit.position.frame >= deadline);
    let blit = late.or(frame.blits.len().checked_sub(1));
    let culprit =
        blit.map_or(String::new(), |place| format!("; time ran out at the {}", frame.blits[place]));
    let text = format!(
        "the pass overran: it took {} raster lines, in {video_frames} video frames where FRAMERATE allows {allowed}, \
         so the swap is late{culprit}",
        frame.lines()
    );
    Diagnostic { kind: DiagnosticKind::Overrun, blit, text }
}
