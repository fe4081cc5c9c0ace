//! The machine's own part of each frame's record: the handler's time, sounds, output and messages.

use super::running::Passes;
use std::collections::BTreeMap;

use blitbob_analysis::{Blit, Certainty, Checks, OwnFrame, Site, Target};
use blitbob_blitter::Slots;
use blitbob_chipset::{Chipset, LINE};
use blitbob_os::Printed;
use blitbob_report::Cause;

use crate::limits::MAX_FINDINGS;
use crate::{Diagnostic, DiagnosticKind, Frame, Origin, Record};

#[derive(Clone, Debug, Default)]
pub(super) struct Frames {
    /// What is being recorded, which includes whatever was done since the last frame ended.
    pub open: Frame,
    pub finished: Frame,
    /// Between the frame's vertical blank and its end.
    pub is_running: bool,
    pub had_pass: bool,
    pub passes: Passes,
    pub checks: Checks,
    /// What does harm on one of these machines is a warning.
    pub targets: Vec<Target>,
    /// What Forth has printed in the frame.
    pub printed: Printed,
    /// The start of the last blit without DMA for which a hang was looked for.
    pub unrun_blit: Option<Slots>,
    /// The first message of each kind about each instruction's blits.
    known: BTreeMap<(Site, DiagnosticKind), (Certainty, String)>,
}

impl Frames {
    pub fn next_number(&self) -> u64 {
        self.finished.number + 1
    }

    /// At each vertical blank that may be the frame's own.
    pub fn start(&mut self) {
        self.is_running = true;
        self.open.modelled = Slots(0);
    }

    /// Adds a warning that has no instruction.
    pub fn warn(&mut self, kind: DiagnosticKind, text: String) {
        let mut of_kind = self.open.diagnostics.iter().filter(|old| old.kind == kind);
        if of_kind.clone().count() < MAX_FINDINGS && !of_kind.any(|old| old.text == text) {
            self.open.diagnostics.push(Diagnostic::plain(kind, Origin::Host, text));
        }
    }

    /// Adds what a rule has found about the blits of a site.
    pub fn add(&mut self, site: Site, certainty: Certainty, diagnostic: Diagnostic) {
        let is_targeted = diagnostic.bites_on.iter().any(|it| self.targets.contains(it));
        let certainty = if is_targeted { Certainty::Warning } else { certainty };
        if self.known.len() < 16 * MAX_FINDINGS {
            self.known
                .entry((site, diagnostic.kind))
                .or_insert_with(|| (certainty, diagnostic.to_string()));
        }
        match certainty {
            Certainty::Warning => self.open.diagnostics.push(diagnostic),
            Certainty::Hint => self.open.hints.push(diagnostic),
        }
    }

    /// What has been found wrong with the blits of an instruction, a line each.
    pub fn known_of(&self, site: Site) -> impl Iterator<Item = String> {
        let known = self.known.iter().filter(move |((of, _), _)| *of == site);
        known.map(|(_, (certainty, text))| {
            format!("{}: {text}", if *certainty == Certainty::Hint { "hint" } else { "warning" })
        })
    }

    /// Follows a pass of the handler, which was `allowed` so many video frames.
    pub fn end_pass(&mut self, pass: &OwnFrame, allowed: u32, record: &Record, chips: &Chipset) {
        self.had_pass = true;
        self.open.busy = pass.load;
        self.open.overran = pass.fields > allowed;
        if !self.open.overran {
            return;
        }
        let deadline = chips.position().frame + 1 - u64::from(pass.fields - allowed);
        let blit = running_at(deadline, &record.blits, chips);
        let culprit = blit.map_or(String::new(), |place| {
            format!("; time ran out at the {}", record.blits[place])
        });
        let text = format!(
            "the pass overran: it took {} raster lines, in {} video frames where FRAMERATE allows {allowed}, \
                so the swap is late{culprit}",
            pass.lines(),
            pass.fields
        );
        let overrun = Diagnostic::plain(DiagnosticKind::Overrun, Origin::Host, text);
        self.open.diagnostics.push(Diagnostic { blit, cause: Cause::Only, ..overrun });
    }

    /// Ends the frame, to which the chips' part is `record`.
    pub fn finish(&mut self, record: Record) {
        let mut frame =
            Frame { number: self.next_number(), record, ..std::mem::take(&mut self.open) };
        if !std::mem::take(&mut self.had_pass) {
            // The 68000 finishes its instruction, so time may have run past the blank.
            let end = frame.blits.last().map_or(frame.start + frame.carried, |blit| blit.end);
            frame.busy = end.min(frame.end) - frame.start;
        }
        frame.printed.insert_str(0, &std::mem::take(&mut self.printed).since(0));
        self.finished = frame;
        self.is_running = false;
    }
}

/// The blit that was running as a video frame began, or else the first after that.
fn running_at(video_frame: u64, blits: &[Blit], chips: &Chipset) -> Option<usize> {
    let frame_start = |blit: &Blit| {
        blit.start - Slots(u64::from(blit.position.line) * LINE.0 + u64::from(blit.position.slot))
    };
    let time = blits
        .iter()
        .find(|blit| blit.position.frame >= video_frame)
        .map_or(chips.frame_start(), frame_start);
    blits.iter().position(|blit| blit.end >= time).or(blits.len().checked_sub(1))
}
