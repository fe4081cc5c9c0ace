//! The rules, each about the machine and none about a program.

mod art;
mod beam;
mod bobs;
mod buffers;
mod copper;
mod cover;
mod geometry;
mod races;
mod registers;
mod saves;
mod series;
mod trails;

use self::art::Art;
use self::beam::check_beam;
use self::buffers::Buffers;
use self::copper::CopperEnds;
pub(crate) use self::copper::{CopperRun, Stop};
use self::geometry::Geometry;
pub(crate) use self::races::EarlyAccess;
use self::races::Races;
use self::registers::{check_set_up, check_unstarted, running_on};
use self::series::check_series;
use self::trails::Trails;

use std::sync::Arc;

use blitbob_blitter::{Reg, Slots};
use blitbob_chipset::Chipset;

use crate::checker::Checker;
use crate::display::Display;
use crate::finding::{Cause, Findings};

use crate::set_up::{SetUp, Write};
use crate::{Blit, Census, Certainty, Finding, Found, Origin, World, census};

/// All the rules, which follow a run frame by frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub found: Found,
    pub census: Census,
    pub display: Display,
    pub copper: CopperEnds,
    pub races: Races,
    /// How many bytes of chip RAM there are.
    ram: u32,
    set_up: SetUp,
    /// Those that have started since the last frame ended.
    blits: Vec<Blit>,
    geometry: Geometry,
    art: Art,
    buffers: Buffers,
    trails: Trails,
    findings: Findings,
}

impl Rules {
    pub fn new(chips: &Chipset) -> Self {
        Self { ram: chips.ram().len() as u32, ..Self::default() }
    }

    /// The 68000 has written any register but a colour, or the Copper one of the blitter's.
    pub fn written(&mut self, reg: Reg, write: Write) {
        self.races.written(reg, write.value, write.origin, &self.set_up);
        check_unstarted(reg, write, &self.set_up, &mut self.findings);
        self.set_up.write(reg, write);
    }

    /// A register of the blitter's is written before the blit has ended.
    pub fn blit_disturbed(&mut self, reg: Reg, origin: Origin) {
        if let Some(blit) = self.blits.last_mut() {
            blit.disturbed = true;
        }
        self.races.disturbed(reg, origin);
    }

    pub fn blit_started(&mut self, mut blit: Blit) {
        self.end_blit(blit.start);
        blit.disturbed = self.races.started(&blit, &mut self.findings);
        if !blit.is_trusted() && !blit.disturbed {
            blit.runs_on = running_on(&blit, &self.set_up);
            check_set_up(&blit, &self.set_up, self.ram, &mut self.findings);
        }
        census::count(&mut self.census, &blit);
        self.set_up.started(&blit);
        self.blits.push(blit);
    }

    pub fn blit_ended(&mut self, at: Slots) {
        self.end_blit(at);
        self.races.ended();
    }

    fn end_blit(&mut self, at: Slots) {
        if let Some(blit) = self.blits.last_mut() {
            blit.end = blit.end.min(at);
        }
    }

    /// `runner` has run an instruction that a `blit` had changed.
    pub fn overwritten(&mut self, runner: Origin, blit: Origin) {
        self.findings.add(Finding::at(blit, Certainty::Warning, Cause::Overwrote { runner }));
    }

    /// Judges the frame that has run, and gives what looks wrong, each cause once.
    pub fn end_frame(&mut self, world: &World, checker: &mut Checker) -> Vec<Finding> {
        self.end_blit(world.chips.now());
        let is_lost = self.copper.check(&self.found, world, &mut self.findings);
        if is_lost {
            self.display.forget_frame();
        }
        self.display.end_frame(world.chips.window_lines().start);
        self.found.follow(&self.display, world);
        let (findings, blits) = (&mut self.findings, self.blits.drain(..).map(Arc::new));
        let blits: Vec<_> = blits.collect();
        let own: Vec<_> = blits
            .iter()
            .filter(|blit| !blit.is_trusted() && !blit.disturbed && !is_of_export(blit, world))
            .cloned()
            .collect();
        self.races.end_frame(world, findings);
        self.geometry.check(&own, &self.display, &self.found, world, findings);
        self.art.check(&own, &self.found, world, findings);
        check_series(&own, &self.found, world, findings);
        self.buffers.check(&own, &self.found, world, findings);
        self.trails.follow(&own, &self.found, world, findings);
        check_beam(&blits, &self.display, world, findings);
        checker
            .end_frame(&self.display, is_lost, world)
            .into_iter()
            .for_each(|it| findings.add(it));
        findings.take()
    }
}

/// The handler's blits are as sound in an exported program as in its scene.
fn is_of_export(blit: &Blit, world: &World) -> bool {
    let Origin::Cpu(address) = blit.origin else { return false };
    world.symbols.extent(address).is_some_and(|(name, _)| name == blitbob_helios::m68k::CODE_SYMBOL)
}
