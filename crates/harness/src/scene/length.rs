//! How long a scene runs.

use super::hands::Press;
use super::keys::AssertKeys;
use super::keys::{At, Rule};
use crate::Invalid;

use super::Scene;
use crate::Result;
use crate::limits::MAX_FRAMES;

/// How long a program runs unless told otherwise: ten seconds.
pub(super) const PROGRAM_FRAMES: u64 = 500;

pub(super) fn check_frame(frame: u64) -> std::result::Result<(), Invalid> {
    if (1..=MAX_FRAMES).contains(&frame) { Ok(()) } else { Err(Invalid::Frame(frame)) }
}

/// How many frames a scene file asks for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Length {
    pub frames: u64,
    /// How many of them have hashes. A check of every frame does not change what was blessed.
    pub hashed: u64,
}

enum OpenEnd {
    /// It names no frame, or waits for something.
    Awaiting,
    /// It names some frames, and judges all the others too.
    Judging,
}

impl Scene {
    /// The frames that the file asks for. It may judge none after those.
    pub(super) fn count_frames(&self) -> Result<Length> {
        let (file, diagnostics) = (&self.file, &self.file.diagnostics);
        let asserted = file.assert.iter().filter_map(|keys| keys.frame.as_ref());
        let judged = asserted.chain(file.golden.iter().flat_map(|golden| &golden.frames));
        let mentioned =
            file.events.iter().filter_map(|event| event.frame.as_ref()).chain(judged.clone());
        let spans = self.ends_of_spans()?;
        let withins = file.assert.iter().filter_map(|keys| keys.within.as_ref());
        for frame in file.frames.iter().chain(mentioned.clone()).chain(withins) {
            check_frame(**frame).or_else(|why| self.refuse(frame, why))?;
        }
        for range in diagnostics.deny.iter().chain(&diagnostics.allow).filter_map(Rule::frames) {
            if range[0] > range[1] {
                return self.refuse(range, "no frame is in this range: write [first, last]");
            }
            if range[1] == 0 && !self.has_start_up() {
                return self
                    .refuse(range, "there is a frame 0 only before a `program.start` or `step`");
            }
        }
        let denied = diagnostics.deny.iter().filter_map(Rule::frames);
        let length = if let Some(frames) = &file.frames {
            Length { frames: **frames, hashed: **frames }
        } else {
            for range in denied.clone() {
                check_frame(range[1].max(1)).or_else(|why| self.refuse(range, why))?;
            }
            let ends = mentioned.map(|frame| **frame).chain(denied.clone().map(|range| range[1]));
            let named = ends.chain(spans).fold(1, u64::max).min(MAX_FRAMES);
            let long = named.max(PROGRAM_FRAMES);
            match self.open_end(judged.clone().count()) {
                None => Length { frames: named, hashed: named },
                Some(OpenEnd::Judging) => Length { frames: long, hashed: named },
                Some(OpenEnd::Awaiting) => Length { frames: long, hashed: long },
            }
        };
        let frames = length.frames;
        let firsts = denied.map(|range| At::spanning(range.span(), range[0]));
        match judged.cloned().chain(firsts).find(|frame| **frame > frames) {
            Some(frame) => self.refuse(
                &frame,
                format!("frame {} never comes: the scene ends with frame {frames}", *frame),
            ),
            None => Ok(length),
        }
    }

    /// The last frames of the presses and of the assertions that look at several.
    fn ends_of_spans(&self) -> Result<Vec<u64>> {
        let mut ends = Vec::new();
        for event in &self.file.events {
            let presses = self.presses(event)?;
            let Some(frame) = event.fixed_frame() else { continue };
            ends.extend(
                presses.iter().filter_map(Press::end).map(|end| end.saturating_add(frame) - 1),
            );
        }
        ends.extend(self.file.assert.iter().filter_map(|keys| {
            let first = keys.frame.as_deref().map_or(0, |frame| frame.saturating_sub(1));
            Some(first.saturating_add(**keys.within.as_ref()?))
        }));
        Ok(ends)
    }

    /// Whether a frame 0 comes before its frame 1.
    pub(super) fn has_start_up(&self) -> bool {
        self.chosen_start().is_some() || self.step().is_some()
    }

    /// Why it judges a program with no last frame in mind, if it does. So many `judged` frames are named.
    fn open_end(&self, judged: usize) -> Option<OpenEnd> {
        let (file, diagnostics) = (&self.file, &self.file.diagnostics);
        let is_open = |keys: &At<AssertKeys>| {
            keys.when.is_some() || keys.holds.is_some() && keys.within.is_none()
        };
        if file.assert.iter().any(is_open) || file.events.iter().any(|event| event.when.is_some()) {
            return Some(OpenEnd::Awaiting);
        }
        let mut throughout =
            file.assert.iter().filter(|keys| keys.frame.is_none() && keys.within.is_none());
        if throughout.clone().any(|keys| keys.exit.is_some() || keys.output.is_some()) {
            return Some(OpenEnd::Awaiting);
        }
        let is_whole_program =
            file.forth.is_some() && file.slice.is_none() && file.slices.is_empty();
        let judges_throughout = throughout.next().is_some()
            || diagnostics.deny.iter().any(|rule| rule.frames().is_none())
            || diagnostics.deny_warnings_except.is_some()
            || !diagnostics.expect.is_empty();
        let end = if judged == 0 {
            Some(OpenEnd::Awaiting)
        } else {
            judges_throughout.then_some(OpenEnd::Judging)
        };
        end.filter(|_| file.program.is_some() || is_whole_program)
    }
}
