//! Judging a scene's assertions as its frames end.

use blitbob_analysis::OwnFrame;
use blitbob_blitter::{Channel, Engine};

use super::Play;
use crate::limits::MAX_FINDINGS;
use crate::{Failure, Result};

impl Play<'_> {
    pub(super) fn judge(&mut self, frame: u64) -> Result {
        let scene = self.scene;
        self.judge_checks(frame)?;
        self.judge_program(frame);
        self.judge_loads(frame);
        self.watch_aim();
        if self.over {
            let absent =
                scene.file.diagnostics.expect.iter().filter(|kind| !self.found.seen.contains(kind));
            let failure = |kind| {
                Failure::new(frame, format!("the expected diagnostic `{kind}` never appeared"))
            };
            self.found.failures.extend(absent.map(failure));
            if scene.cannot_find_strays(&self.machine) {
                let text =
                    "the denial of `stray` could not be judged: no bitmap was declared or shown";
                self.found.failures.push(Failure::new(frame, text.into()));
            }
        }
        Ok(())
    }

    /// Judges `output` and `exit`, and fails what an exit leaves unjudged.
    fn judge_program(&mut self, frame: u64) {
        let (scene, exit) = (self.scene, self.machine.exit());
        let all = exit.map(|_| scene.file.assert.iter().collect());
        for &keys in all.as_ref().unwrap_or(&self.about_program) {
            let due = keys.frame.as_deref().copied();
            let cut_short =
                exit.is_some() && due.is_some_and(|due| due > frame && due <= scene.frames);
            if due.map_or(!self.over, |due| due != frame && !cut_short) {
                continue;
            }
            self.checks_made += u64::from(keys.output.is_some()) + u64::from(keys.exit.is_some());
            let mut complaints = Vec::new();
            if let Some(wanted) =
                keys.output.as_ref().filter(|wanted| !self.output.contains(*wanted))
            {
                let last = &self.output
                    [self.output.floor_char_boundary(self.output.len().saturating_sub(200))..];
                complaints.push(format!(
                    "{wanted:?} has not been printed; the output ends with {last:?}"
                ));
            }
            match (keys.exit, exit) {
                (Some(_), None) => {
                    let waiting =
                        self.machine.waiting().map(|it| format!(": {it}")).unwrap_or_default();
                    complaints.push(format!("the program has not exited{waiting}"));
                }
                (Some(wanted), Some(result)) if wanted != result => {
                    complaints.push(format!("the program exited with {result}, not {wanted}"));
                }
                _ => {}
            }
            let mut checks = self.checks.get(&due.unwrap_or(0)).into_iter().flatten();
            if cut_short && checks.any(|(of, _)| of.span() == keys.span()) {
                complaints
                    .push(format!("the program exited, so frame {} never came", due.unwrap_or(0)));
            }
            self.found.failures.extend(
                complaints.iter().map(|why| Failure::new(frame, scene.located(&keys.span(), why))),
            );
        }
    }

    /// Judges `max_load`, for the program's own frames that ended in this one.
    fn judge_loads(&mut self, frame: u64) {
        let (scene, Some(profiler)) = (self.scene, self.machine.profiler()) else { return };
        let (own, is_instant) = (&profiler.loads.frames, scene.engine == Engine::Instant);
        let ended = own.iter().rev().take_while(|it| it.frame == frame);
        for keys in &self.about_program {
            let (Some(budget), due) = (keys.max_load, keys.frame.as_deref().copied()) else {
                continue;
            };
            // The latest may have ended a little before the frame that is asked for.
            let load = match due {
                Some(due) if due == frame => {
                    own.last().filter(|it| frame - it.frame < it.fields.into()).map(OwnFrame::lines)
                }
                None if self.over && own.is_empty() => None,
                None => Some(ended.clone().map(OwnFrame::lines).max().unwrap_or(0)),
                Some(due) if self.over && due > frame && due <= scene.frames => None,
                Some(_) => continue,
            };
            self.checks_made += 1;
            let why = match load {
                _ if is_instant && !self.over => continue,
                _ if is_instant => format!("`max_load` {}", crate::check::NO_TIME),
                Some(load) if load <= budget || self.found.failures.len() >= MAX_FINDINGS => {
                    continue;
                }
                Some(load) => {
                    format!("the load was {load} raster lines, over the budget of {budget}")
                }
                None => {
                    "`max_load` could not be judged, as no frame ran from one idle wait or swap to the next"
                        .into()
                }
            };
            self.found.failures.push(Failure::new(frame, scene.located(&keys.span(), &why)));
        }
    }

    /// Bitmaps declared at the wrong addresses would silence the diagnostics.
    fn watch_aim(&mut self) {
        let declared = &self.machine.declared;
        if self.scene.file.program.is_none() || declared.is_empty() {
            return;
        }
        for blit in &self.machine.frame().blits {
            let target = blit.registers.pointers[Channel::D as usize].0;
            *self.on_target.get_or_insert_default() |=
                declared.iter().any(|bitmap| bitmap.extent().contains(&target));
        }
        if self.over && self.on_target == Some(false) {
            let warning = "no blit wrote to a declared bitmap; check the addresses in [bitmaps]";
            self.found.warnings.push(warning.into());
        }
    }

    fn judge_checks(&mut self, frame: u64) -> Result {
        let scene = self.scene;
        for (keys, check) in [0, frame].iter().filter_map(|frame| self.checks.get(frame)).flatten()
        {
            self.checks_made += 1;
            let failure = scene.blame(keys, self.machine.check(check))?;
            if let Some(mut failure) = failure.filter(|_| self.found.failures.len() < MAX_FINDINGS)
            {
                failure.text = scene.located(&keys.span(), &failure.text);
                self.found.failures.push(failure);
            }
        }
        Ok(())
    }
}
