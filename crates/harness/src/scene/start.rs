//! The frames before frame 1: from a program's first instruction to its chosen start or first step.

use super::play::Stage;
use blitbob_blitter::Slots;

use super::Play;
use super::keys::At;
use crate::limits::MAX_START_FRAMES;
use crate::machine::{Pause, Start, addresses, program, running};
use crate::{Error, Result};

impl Play<'_> {
    /// Makes the frames before frame 1 count as frame 0.
    pub(super) fn aim_at_start(&mut self) -> Result {
        let scene = self.scene;
        self.stage = Stage::Starting;
        self.machine.goals_mut().start = scene.chosen_start().map(|(_, start)| start);
        scene.step().into_iter().for_each(|step| running::count_passes(&mut self.machine, step));
        self.arm_cues(0);
        if program::has_symbols_to_come(&self.machine) { Ok(()) } else { self.check_start() }
    }

    fn check_start(&self) -> Result {
        let scene = self.scene;
        if let Some((name, Start::Reaching(place))) = scene.chosen_start() {
            scene.blame(name, addresses::address(&self.machine, &place))?;
        }
        let check =
            |step: &At<String>| scene.blame(step, addresses::check_code(&self.machine, step));
        scene.step_key().map_or(Ok(()), check)
    }

    /// Runs all of frame 0, if there is one.
    pub(super) fn start_up(&mut self) -> Result {
        while self.is_starting() {
            self.start_part(blitbob_chipset::NEVER)?;
        }
        Ok(())
    }

    /// Runs a part of frame 0.
    pub(super) fn start_part(&mut self, until: Slots) -> Result<Pause> {
        let scene = self.scene;
        let paused = self.advance(0, until);
        let is_late = self.machine.chips().position().frame >= MAX_START_FRAMES;
        let is_over = is_late || self.machine.exit().is_some();
        let start = scene.chosen_start().filter(|_| self.machine.goals().start.is_some());
        let missing = match start {
            Some((name, _)) => Some(("start", name)),
            None => scene.step_key().filter(|_| !self.machine.has_stepped()).map(|it| ("step", it)),
        };
        match (missing, paused) {
            (None, Ok(Pause::FrameOver)) => {
                self.stage = Stage::Running;
                self.machine.restart_count();
                scene.declare_bitmaps(&mut self.machine, &mut self.found.warnings)?;
                self.prepare().map(|()| Pause::FrameOver)
            }
            (Some((what, name)), paused)
                if is_over && paused.as_ref().err().is_none_or(Error::is_no_step) =>
            {
                self.check_start()?;
                let waiting =
                    self.machine.waiting().map(|it| format!("; {it}")).unwrap_or_default();
                let symbol = (**name).clone();
                match self.machine.exit() {
                    Some(_) => scene
                        .refuse(name, format!("the program exited before its {what}, `{symbol}`")),
                    None => {
                        scene.blame(name, Err(crate::Invalid::NoStart { what, symbol, waiting }))
                    }
                }
            }
            (_, paused) => paused,
        }
    }
}
