//! Showing each frame whose hash is wrong beside what was expected, and sorting them by cause.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use blitbob_art::Picture;

use super::Play;
use super::evidence::{REVIEWS, stem_of};
use crate::failure::Subject;
use crate::golden::explanation::{self, Mismatch};
use crate::golden::film::FilmReader;
use crate::golden::write_into_folder;
use crate::limits::MAX_REVIEWS;
use crate::{Failure, Result};

/// Wrong frames that are at most so far apart are one run, and are taken to have one cause.
const LONGEST_GAP: u64 = 4;
/// The first frames of so many runs are traced to their writers.
const RUNS_TRACED: usize = 12;

/// The frames whose hashes are not the blessed ones.
pub(super) struct WrongHashes {
    /// The failure of the first, or of the file as a whole.
    pub first: Failure,
    pub frames: BTreeSet<u64>,
    pub film: Option<FilmReader>,
    /// The pictures are the blessed ones, only earlier or later.
    pub is_shifted: bool,
}

pub(super) struct Review {
    wrong: WrongHashes,
    /// The first of each cause, which stands for the others.
    failures: Vec<Failure>,
    /// The latest wrong frame, and the cause of its run.
    latest: Option<(u64, Option<String>)>,
    written: usize,
}

impl Review {
    pub fn new(wrong: WrongHashes) -> Self {
        Self { wrong, failures: Vec::new(), latest: None, written: 0 }
    }

    /// The frames whose writers are looked for.
    pub fn traced(&self) -> BTreeSet<u64> {
        let frames = &self.wrong.frames;
        let begins_run =
            |&frame: &u64| frames.range(frame.saturating_sub(LONGEST_GAP)..frame).next().is_none();
        let runs = if self.wrong.is_shifted || self.wrong.film.is_none() { 0 } else { RUNS_TRACED };
        frames.iter().copied().filter(begins_run).take(runs).collect()
    }

    pub fn frames(&self) -> impl Iterator<Item = u64> {
        [self.wrong.first.frame()].into_iter().chain(self.wrong.frames.iter().copied())
    }

    pub fn frame(&mut self, play: &Play, out: &Path) -> Result {
        let frame = play.machine.frame().number;
        let is_first = frame == self.wrong.first.frame();
        if !is_first && !self.wrong.frames.contains(&frame) {
            return Ok(());
        }
        // The film has colours, and no indices.
        let actual = play.picture()?;
        let colours = Picture::from_rgb(actual.width(), actual.height(), actual.to_rgb())?;
        let expected = self.wrong.film.as_mut().and_then(|film| film.picture(frame)).cloned();
        let expected = expected.filter(|_| self.wrong.frames.contains(&frame));
        let mismatch = expected.as_ref().and_then(|expected| Mismatch::between(expected, &colours));

        let lead =
            if is_first { self.wrong.first.text.clone() } else { "its hash differs too".into() };
        let mut failure = Failure::new(Subject::Golden, frame, lead);
        let is_traced = play.blamed.contains(&frame) && !self.wrong.is_shifted;
        match &mismatch {
            Some(mismatch) if is_traced => {
                failure.text += "\n  ";
                mismatch.explain(&mut failure, &*play.witness()?, &play.scene.source)?;
            }
            Some(mismatch) if !self.wrong.is_shifted => {
                let of_run =
                    self.latest.clone().filter(|(latest, _)| frame - latest <= LONGEST_GAP);
                failure.cause = self.known_cause(mismatch).or(of_run.and_then(|(_, cause)| cause));
            }
            _ => {}
        }
        self.latest = Some((frame, failure.cause.clone()));
        failure.cause = Some(format!("hash: {}", failure.cause.unwrap_or_default()));
        failure.has_reviews = mismatch.is_some();

        if let Some(mismatch) = mismatch.as_ref().filter(|_| self.written < MAX_REVIEWS) {
            let path = stem_of(&out.join(REVIEWS), frame).with_extension("png");
            play.scene.inputs.spare([&path])?;
            write_into_folder(&path, &mismatch.side_by_side()?.to_quick_png()?)?;
            self.written += 1;
        }
        if let Some(first) = self.failures.iter_mut().find(|first| first.cause == failure.cause) {
            first.also.push(frame);
            return Ok(());
        }
        let stem = super::evidence::spared_stem(play.scene, out, frame)?;
        match mismatch {
            Some(mismatch) => mismatch.save(&mut failure, &stem, ["expected", "actual"])?,
            None => explanation::save(&mut failure, &stem, "actual", &actual)?,
        }
        self.failures.push(failure);
        Ok(())
    }

    /// A fade makes every frame another recolouring, so only those that were traced are causes.
    fn known_cause(&self, mismatch: &Mismatch) -> Option<String> {
        let is_known = |cause: &String| {
            self.failures.iter().any(|it| {
                it.cause.as_deref().and_then(|it| it.strip_prefix("hash: ")) == Some(cause)
            })
        };
        mismatch.plain_cause().filter(is_known)
    }

    /// One for each cause.
    pub fn finish(mut self, out: &Path) -> Vec<Failure> {
        // A run of no frames has none in which to look at its hashes.
        if self.failures.is_empty() {
            return vec![self.wrong.first];
        }
        let first = &mut self.failures[0].text;
        if self.written < self.wrong.frames.len().min(MAX_REVIEWS) {
            *first += "\n  the expected pictures are not all known: hashes.film is missing, full, damaged or of other hashes";
        }
        if self.written > 1 {
            let _ = write!(
                first,
                "\n  each frame is beside what was expected in {}",
                out.join(REVIEWS).display()
            );
        }
        self.failures
    }
}
