//! Telling that a build shows the blessed pictures, only earlier or later.

use std::collections::BTreeSet;

use super::{Needs, Play, Scene, Sink};
use crate::{FrameHash, Result, Source};

/// A chosen start may fall so many pictures earlier or later.
const SLACK: usize = 2;

/// Whether two runs show the same pictures in the same order, as far as both come.
pub(super) fn is_shifted(known: &[FrameHash], actual: &[FrameHash]) -> bool {
    let [known, actual] = [known, actual].map(|hashes| {
        hashes.chunk_by(FrameHash::shows_the_same).map(|run| run[0]).collect::<Vec<_>>()
    });
    let agrees = |a: &[FrameHash], b: &[FrameHash], skipped: usize| {
        let b = b.get(skipped..).unwrap_or_default();
        // A program that stops changing its picture has not just been held up.
        3 * a.len().min(b.len()) > a.len().max(b.len())
            && a.iter().zip(b).all(|(a, b)| a.shows_the_same(b))
    };
    known.len().min(actual.len()) > 1
        && (0..=SLACK)
            .any(|skipped| agrees(&known, &actual, skipped) || agrees(&actual, &known, skipped))
}

/// Strikes off the pictures that it sees.
struct Search(Vec<FrameHash>);

impl Sink for Search {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: Some(frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        let hash = play.hash()?;
        self.0.retain(|wanted| !wanted.shows_the_same(&hash));
        Ok(())
    }
}

impl Scene {
    /// Whether its frames are video frames, and could be a game's passes.
    pub(super) fn could_step(&self) -> bool {
        self.file.program.is_some()
            && self.step().is_none()
            && !self.has_helios()
            && self.source == Source::Screen
    }

    /// Whether it shows the goldens of all these frames in other frames.
    pub(super) fn shows_elsewhere(&self, frames: &BTreeSet<u64>) -> bool {
        let hash = |&frame| self.golden(frame).picture().map(|it| FrameHash::of_picture(&it));
        let search = || {
            let mut search = Search(frames.iter().map(hash).collect::<Option<_>>()?);
            let longer = self.clone().with_frames(2 * frames.last()? + 100).ok()?;
            // However that run ends, it has shown what it has.
            longer.start().ok()?.run(&mut search).unwrap_or_default();
            Some(search.0.is_empty())
        };
        search().unwrap_or(false)
    }

    /// What to do about goldens that fail only because of the build's speed.
    pub(super) fn advice_on_shift(&self) -> String {
        let symbol = self.likely_step().ok().flatten().unwrap_or("MainLoop".into());
        format!(
            "as far as both runs come, the same pictures come, only earlier or later; to count the game's own passes \
             instead of video frames, add `program.step = \"{symbol}\"` and bless the old build again"
        )
    }
}
