//! Judging `max_load`. Where the program's own frames begin is known only once the run is over.

use super::keys::{AssertKeys, At};
use blitbob_analysis::{OwnFrame, OwnFrames};
use blitbob_blitter::Engine;

use super::Play;
use crate::check::NO_TIME;

/// The own frame of a scene's last frame gets so many more in which to end.
const FRAMES_TO_END: u32 = 4;
const UNTOLD: &str =
    "`max_load` could not be judged, as no frame ran from one idle wait or swap to the next";

fn covering(own: &OwnFrames, frame: u64) -> Option<&OwnFrame> {
    let latest = own.ended[..own.ended.partition_point(|it| it.frame <= frame)].last();
    latest.filter(|it| frame - it.frame < it.fields.into())
}

impl Play<'_> {
    pub(super) fn judge_loads(&mut self) {
        let (scene, Some(own)) = (self.scene, self.machine.own_frames()) else { return };
        let (last, mut ahead) = (self.machine.frame().number, None);
        for keys in &scene.file.assert {
            let Some(budget) = keys.max_load else { continue };
            match keys.frame.as_deref() {
                _ if scene.engine == Engine::Instant => {
                    self.fail_at(keys, last, &format!("`max_load` {NO_TIME}"));
                }
                None => self.judge_every_load(keys, budget, &own),
                Some(&due) if due > last || due <= self.resumed_after => {}
                Some(&due) if covering(&own, due).is_some() => {
                    self.judge_load(keys, budget, due, &own);
                }
                Some(&due) => {
                    let ahead = ahead.get_or_insert_with(|| self.own_frames_ahead());
                    self.judge_load(keys, budget, due, ahead.as_ref().unwrap_or(&own));
                }
            }
        }
    }

    fn own_frames_ahead(&self) -> Option<OwnFrames> {
        let mut copy = self.machine.clone();
        for _ in 0..FRAMES_TO_END {
            if copy.exit().is_some() || copy.run_frame().is_err() {
                break;
            }
        }
        copy.own_frames()
    }

    fn judge_load(&mut self, keys: &At<AssertKeys>, budget: u64, due: u64, own: &OwnFrames) {
        self.checks_made += 1;
        let open = own.open.filter(|open| open.frame <= due && open.lines() > budget);
        match (covering(own, due), open) {
            (Some(frame), _) if frame.lines() <= budget => {}
            (Some(frame), _) => self.fail_at(keys, due, &over_budget(frame, budget)),
            (None, Some(open)) => self.fail_at(keys, due, &never_ends(&open, budget)),
            (None, None) => self.fail_at(keys, due, UNTOLD),
        }
    }

    fn judge_every_load(&mut self, keys: &At<AssertKeys>, budget: u64, own: &OwnFrames) {
        let last = self.machine.frame().number;
        self.checks_made += own.ended.len() as u64;
        for frame in own.ended.iter().filter(|frame| frame.lines() > budget) {
            self.fail_at(keys, frame.frame.min(last), &over_budget(frame, budget));
        }
        // Giving the machine back is no frame of the game's, unless it takes as long as one.
        let is_leaving = |open: &OwnFrame| self.machine.exit().is_some() && open.load < own.field;
        match own.open.filter(|open| open.lines() > budget && !is_leaving(open)) {
            Some(open) => self.fail_at(keys, open.frame.min(last), &never_ends(&open, budget)),
            None if own.ended.is_empty() => self.fail_at(keys, last, UNTOLD),
            None => {}
        }
    }
}

fn over_budget(frame: &OwnFrame, budget: u64) -> String {
    format!("the load was {} raster lines, over the budget of {budget}", frame.lines())
}

fn never_ends(frame: &OwnFrame, budget: u64) -> String {
    format!("this frame never ended, and by the end of the run {}", over_budget(frame, budget))
}
