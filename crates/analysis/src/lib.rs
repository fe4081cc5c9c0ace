//! From the chipset's log to bitmaps, findings and profiles, all as data. Words are put to a
//! [`Finding`] last, by [`Finding::advice`].
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod advice;
mod bitmap;
mod blit;
mod census;
mod display;
mod finding;
mod found;
mod hang;
mod kind;
mod profile;
mod rules;
mod set_up;

use std::ops::Range;
use std::sync::Arc;

use blitbob_blitter::ChipAddr;
use blitbob_chipset::{Chipset, Event, wiring};
use blitbob_program::Symbols;

pub use crate::bitmap::Bitmap;
use crate::blit::Blit;
pub use crate::blit::{Site, is_cookie_cut, shifted_mask, written};
pub use crate::census::{Census, SETTINGS, Tally};
use crate::display::{Display, Strip};
use crate::finding::Findings;
pub use crate::finding::{Certainty, Finding, Pixel};
pub use crate::found::Found;
pub use crate::hang::{Awaited, LoopWatch, Wait};
pub use crate::kind::DiagnosticKind;
pub use crate::profile::{Costs, Doing, OwnFrame, OwnFrames, Payer, Profiler};
use crate::rules::{Art, Buffers, CopperEnds, CopperRun, Geometry, Races, Trails};
use crate::set_up::SetUp;

/// What the analysis may look at as a frame ends.
pub struct World<'a> {
    /// The chips and their RAM.
    pub chips: &'a Chipset,
    /// A word of any memory.
    pub word: &'a dyn Fn(ChipAddr) -> u16,
    /// The program's, which may be none.
    pub symbols: &'a Symbols,
    /// The blocks that the program has been given, in order. None if it takes memory as it likes.
    pub allocations: &'a [Range<ChipAddr>],
    /// The bitmaps that the user has described.
    pub declared: &'a [Bitmap],
    /// Those that the program has.
    pub registered: &'a [Bitmap],
}

/// Follows a run, frame by frame.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The bitmaps that the display has shown.
    pub found: Found,
    /// What each instruction has blitted.
    pub census: Census,
    /// How many bytes of chip RAM there are.
    ram: u32,
    set_up: SetUp,
    display: Display,
    /// Those that have started since the last frame ended.
    blits: Vec<Blit>,
    copper: CopperEnds,
    races: Races,
    geometry: Geometry,
    art: Art,
    buffers: Buffers,
    trails: Trails,
    findings: Findings,
}

impl Analysis {
    /// For a machine with these chips.
    pub fn new(chips: &Chipset) -> Self {
        Self { ram: chips.ram().len() as u32, ..Self::default() }
    }

    /// Takes the next entry of the log. A blit that is `trusted`, as the sprite handler's are, is
    /// held only against the beam.
    pub fn feed(&mut self, event: Event, trusted: bool) {
        match event {
            Event::PlaneFetched { at, line, plane, address, bytes, rows, stride, .. } => {
                let rows = rows.into();
                self.display.fetched(Strip {
                    plane,
                    line,
                    start: address.0,
                    stride,
                    rows,
                    bytes,
                    at,
                });
            }
            Event::RegisterWritten { at, reg, value, origin, byte, depth, .. } => {
                self.races.written(reg, value, origin, &self.set_up);
                let write = set_up::Write { at, value, origin, byte, depth };
                rules::check_unstarted(reg, write, &self.set_up, &mut self.findings);
                self.set_up.write(reg, write);
            }
            Event::BlitStarted { at, origin, registers, covered, callers, .. } => {
                self.end_blit(at);
                let mut blit = Blit::new(at, origin, callers, registers, covered, trusted);
                blit.disturbed = self.races.started(&blit, &mut self.findings);
                if !trusted && !blit.disturbed {
                    rules::check_set_up(&blit, &self.set_up, self.ram, &mut self.findings);
                }
                census::count(&mut self.census, &blit);
                self.set_up.started(&blit);
                self.blits.push(blit);
            }
            Event::BlitEnded { at, .. } => {
                self.end_blit(at);
                self.races.ended();
            }
            Event::CopperRan { list, last, halted, .. } => {
                self.copper.latest = Some(CopperRun { list, last, halted });
            }
            Event::BlitDisturbed { .. } => {
                self.blits.last_mut().into_iter().for_each(|blit| blit.disturbed = true);
                self.races.note(&event, &mut self.findings);
            }
            event => self.races.note(&event, &mut self.findings),
        }
    }

    fn end_blit(&mut self, at: blitbob_blitter::Slots) {
        if let Some(blit) = self.blits.last_mut() {
            blit.end = blit.end.min(at);
        }
    }

    /// When the blit that waits for DMA started, if one does. A program may turn DMA on much later.
    pub fn unrun_blit(&self) -> Option<blitbob_blitter::Slots> {
        self.races.unrun()
    }

    /// The finding about that blit, now that it is known never to run.
    pub fn give_up_unrun_blit(&mut self) -> Option<Finding> {
        self.races.take_unrun()
    }

    /// Judges the frame that has been fed, and gives what looks wrong, each cause once.
    pub fn end_frame(&mut self, world: &World) -> Vec<Finding> {
        self.end_blit(world.chips.now());
        if self.copper.check(&self.found, world, &mut self.findings) {
            self.display.forget_frame();
        }
        self.display.end_frame(wiring::window_lines(world.chips).start);
        self.found.follow(&self.display, world);
        let (findings, blits) = (&mut self.findings, self.blits.drain(..).map(Arc::new));
        let blits: Vec<_> = blits.collect();
        let own: Vec<_> =
            blits.iter().filter(|blit| !blit.trusted && !blit.disturbed).cloned().collect();
        self.races.end_frame(world, findings);
        self.geometry.check(&own, &self.display, &self.found, world, findings);
        self.art.check(&own, &self.found, world, findings);
        rules::check_series(&own, findings);
        self.buffers.check(&own, &self.found, world, findings);
        self.trails.follow(&own, &self.found, world, findings);
        rules::check_beam(&blits, &self.display, world, findings);
        findings.take()
    }
}
