//! Showing the analysis the machine, and putting its findings into words.

use blitbob_analysis::{Awaited, Bitmap, Census, Certainty, Finding, Site, World};
use blitbob_blitter::ChipAddr;
use blitbob_chipset::{Origin, wiring};
use blitbob_os::Resource;
use blitbob_program::Symbols;

use super::Machine;
use super::program::Ran;
use crate::diagnostic::Cause;
use crate::limits::MAX_FINDINGS;
use crate::{Buffer, Diagnostic, DiagnosticKind};

/// The callers that a message names.
const CALLERS_NAMED: usize = 2;
/// How long after the end of a run a blit may yet get its DMA, in video frames.
const DMA_GRACE: u64 = 250;

fn registered(resource: &Resource) -> Option<Bitmap> {
    let Resource { name, address, size, depth, interleaved, masked } = resource;
    // Beside a mask, a row is twice as long.
    let size = [size[0].next_multiple_of(16).checked_mul(1 + u16::from(*masked))?, size[1]];
    let buffer = Buffer::new(name, *address, size, u8::try_from(*depth).ok()?).ok()?;
    Some(if *interleaved { buffer.interleaved() } else { buffer }.shape())
}

impl Machine {
    /// Judges the frame that is being recorded.
    pub(super) fn diagnose(&mut self) {
        let Self { chips, board, os, declared, recorder, .. } = self;
        let (no_symbols, os) = (Symbols::default(), os.as_ref());
        let allocations: Vec<_> = blitbob_os::allocations(board, chips).collect();
        let findings = recorder.analysis.end_frame(&World {
            chips,
            word: &|address| board.number(chips, address, 2).unwrap_or(0) as u16,
            symbols: os.map_or(&no_symbols, |os| &os.symbols),
            allocations: &allocations,
            declared: &declared.iter().map(Buffer::shape).collect::<Vec<_>>(),
            registered: &os
                .iter()
                .flat_map(|os| &os.resources)
                .filter_map(registered)
                .collect::<Vec<_>>(),
        });
        for finding in findings {
            let diagnostic = self.put_into_words(&finding);
            let (recorder, key) = (&mut self.recorder, (finding.site, diagnostic.kind));
            if recorder.known.len() < 16 * MAX_FINDINGS {
                recorder
                    .known
                    .entry(key)
                    .or_insert_with(|| (finding.certainty, diagnostic.to_string()));
            }
            match finding.certainty {
                Certainty::Warning => recorder.frame.diagnostics.push(diagnostic),
                Certainty::Hint => recorder.frame.hints.push(diagnostic),
            }
        }
    }

    /// A blit without DMA never runs if the program does nothing but wait for it.
    pub(super) fn look_for_hang_on_unrun_blit(&mut self) {
        let unrun = self.recorder.analysis.unrun_blit();
        if unrun.is_some()
            && std::mem::replace(&mut self.recorder.unrun_blit, unrun) != unrun
            && self.waiting().is_some_and(|it| it.is_hang())
            && let Some(finding) = self.recorder.analysis.give_up_unrun_blit()
        {
            let diagnostic = self.put_into_words(&finding);
            self.recorder.finished.diagnostics.push(diagnostic);
        }
    }

    /// Whether the blit that waits for DMA would get it, or could if the player did something.
    fn may_yet_blit(&self) -> bool {
        let is_for_player =
            |it: super::Waiting| matches!(it.awaited, Awaited::Ports | Awaited::Key);
        let Some(mut copy) = self.copy_for_trial() else { return false };
        let end = copy.chips.position().frame + DMA_GRACE;
        while copy.chips.position().frame < end && copy.chips.blitter().is_stuck() {
            if !matches!(copy.run_cpu(wiring::NEVER, &[]), Ok(Ran::On)) {
                return false;
            }
            copy.board.begin_frame(&mut copy.chips);
            copy.chips.drain_log().for_each(drop);
        }
        !copy.chips.blitter().is_stuck() || copy.waiting().is_some_and(is_for_player)
    }

    /// The warnings that can be given only once the run is over.
    pub(crate) fn last_diagnostics(&mut self) -> Vec<Diagnostic> {
        let never_runs = self.recorder.analysis.unrun_blit().is_some() && !self.may_yet_blit();
        let unrun = never_runs.then(|| self.recorder.analysis.give_up_unrun_blit()).flatten();
        let unrun = unrun.map(|finding| self.put_into_words(&finding));
        // Many programs can do without a library. One that cannot goes no further.
        let has_begun = self.recorder.taken_over.is_some();
        let missing = self.missing_library().filter(|missing| match self.exit() {
            Some(result) => !has_begun || missing.is_recent && (result != 0 || missing.is_late),
            None => !has_begun && self.waiting().is_some(),
        });
        let missing = missing.map(|missing| {
            let text = format!("the program has given up, after {}", missing.text);
            let plain = Diagnostic::plain(DiagnosticKind::Lacking, Origin::Host, text);
            Diagnostic { is_unmet_need: true, ..plain }
        });
        unrun.into_iter().chain(missing).collect()
    }

    fn put_into_words(&self, finding: &Finding) -> Diagnostic {
        let blits = &self.recorder.frame.blits;
        let blit = finding.blit.and_then(|start| blits.iter().position(|blit| blit.start == start));
        let advice = finding.advice(&|origin| self.describe_origin(origin));
        let callers = finding
            .callers
            .all()
            .take(CALLERS_NAMED)
            .filter(|at| !blitbob_os::Os::addresses().contains(at));
        let callers: Vec<_> =
            callers.map(|caller| format!(", from {}", self.place(caller))).collect();
        let callers = callers.concat().replacen(", from", ", called from", 1);
        let by_handler = blit.map(|place| &blits[place]).filter(|blit| blit.purpose.is_some());
        let text = match (finding.site, by_handler) {
            (site, _) if finding.is_about_instruction() => {
                let instruction = self.describe_origin(site.origin());
                advice.replacen(&instruction, &format!("{instruction}{callers}"), 1)
            }
            (_, Some(blit)) => format!("{blit}: {advice}"),
            (Site::Host(target), None) => format!("blit to {target}: {advice}"),
            (site, None) => format!(
                "blit started by {}{callers}: {advice}",
                self.describe_origin(site.origin())
            ),
        };
        Diagnostic {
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
            started: finding.blit,
            pixel: finding.pixel.clone(),
            text,
        }
    }

    /// The bitmaps that the display has shown and that were not declared, in the order in which it
    /// first did. They can be checked and pictured by their names.
    pub fn found_bitmaps(&self) -> Vec<Buffer> {
        self.recorder.analysis.found.all().filter_map(|bitmap| self.buffer_of(bitmap)).collect()
    }

    pub(crate) fn census(&self) -> &Census {
        &self.recorder.analysis.census
    }

    /// Those that were on show in the last `frames` video frames, the latest first.
    pub(crate) fn shown_bitmaps(&self, frames: u64) -> Vec<Buffer> {
        let shown = self
            .recorder
            .analysis
            .found
            .shown_since((self.chips.position().frame + 1).saturating_sub(frames));
        shown.into_iter().filter_map(|bitmap| self.buffer_of(bitmap)).collect()
    }

    /// It has the present colours. The handler's slices are known better.
    fn buffer_of(&self, bitmap: &Bitmap) -> Option<Buffer> {
        let size = [
            u16::try_from(bitmap.row_bytes.checked_mul(8)?).ok()?,
            u16::try_from(bitmap.rows).ok()?,
        ];
        let mut buffer =
            Buffer::new(&bitmap.name, ChipAddr(0), size, bitmap.planes.len() as u8).ok()?;
        buffer.planes.clone_from(&bitmap.planes);
        buffer.stride = bitmap.stride;
        let colours = wiring::colours(&self.chips);
        let with_half_bright = colours.into_iter().chain(colours.map(|it| it >> 1 & 0x777));
        let palette: Vec<_> = with_half_bright.map(blitbob_planar::rgb_of).collect();
        Some(buffer.with_palette(&palette))
            .filter(|buffer| buffer.is_possible() && self.helios.is_none())
    }

    /// What has been found wrong with the blits of an instruction, a line each.
    pub(crate) fn known_of(&self, site: Site) -> impl Iterator<Item = String> {
        let known = self.recorder.known.iter().filter(move |((of, _), _)| *of == site);
        known.map(|(_, (certainty, text))| {
            format!("{}: {text}", if *certainty == Certainty::Hint { "hint" } else { "warning" })
        })
    }

    pub(crate) fn describe_origin(&self, origin: Origin) -> String {
        match origin {
            Origin::Cpu(address) => format!("the 68000 at {}", self.place(address)),
            Origin::Copper(address) => format!("the Copper at {}", self.place(address)),
            other => other.to_string(),
        }
    }

    pub(crate) fn describe_writer(&self, write: wiring::LastWrite) -> String {
        let blit = if write.blitted { "the blit started by " } else { "" };
        format!("{blit}{}", self.describe_origin(write.origin))
    }

    /// A blit by its purpose, or by the source line that started it.
    pub(crate) fn describe_blit(&self, blit: &crate::Blit) -> String {
        match blit.origin {
            Origin::Host => blit.to_string(),
            origin => format!("blit started by {}", self.describe_origin(origin)),
        }
    }
}
