//! The pictures and the report that a failed test leaves.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::Detail;
use blitbob_art::{Format, read_file};
use blitbob_files::Inputs;

use super::again::{FRAMES_BEFORE, Reporter, frames_to_report};
use super::find::entries;
use super::{Needs, Play, Scene, Sink, Verdict};
use crate::failure::Subject;
use crate::golden::write_into_folder;
use crate::{Error, Failure, Report, Result};

/// How many of the frames with failures go into the report.
const FAILURES_REPORTED: usize = 3;
const REPORT: &str = "report.html";
const PICTURES: [&str; 3] = ["expected", "actual", "difference"];

/// The folder under `out` for a scene's evidence. No two scenes share one, however their paths are
/// written.
pub fn evidence_folder(out: &Path, scene: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let bare = scene.strip_prefix(here).unwrap_or(scene).with_extension("");
    let name = |part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("_".as_ref()),
        _ => None,
    };
    out.iter().chain(bare.components().filter_map(name)).collect()
}

fn is_evidence(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let picture =
        name.strip_prefix("frame-").and_then(|it| it.strip_suffix(".png")?.split_once('.'));
    picture.is_some_and(|(frame, kind)| frame.parse::<u64>().is_ok() && PICTURES.contains(&kind))
        || name == REPORT && read_file(path).is_ok_and(|bytes| Report::is_page(&bytes))
}

/// Removes what an earlier failure has left in the folder `out`, which would pass for this run's.
pub(super) fn clear(out: &Path, inputs: &Inputs) -> Result {
    for path in if out.is_dir() { entries(out)? } else { Vec::new() } {
        if path.is_file() && is_evidence(&path) && !inputs.has_read(&path) {
            std::fs::remove_file(&path).map_err(|error| Error::io(error, &path))?;
        }
    }
    Ok(())
}

pub(super) fn save_report(report: &Report, scene: &Scene, out: &Path) -> Result<PathBuf> {
    let path = out.join(REPORT);
    scene.inputs.spare([&path])?;
    report.save(&path)?;
    Ok(path)
}

/// The goldens that a run has failed.
#[derive(Default)]
pub(super) struct Mismatches {
    pub pictures: BTreeSet<u64>,
    pub hash: Option<Failure>,
    /// How the blits have changed, which the first of them tells.
    pub changed_blits: String,
}

/// Says why each golden failed, as the scene is played again.
struct Investigation<'a> {
    out: &'a Path,
    mismatches: Mismatches,
    /// The frames whose pictures are wrong.
    drawn: BTreeSet<u64>,
    reporter: Reporter,
    failures: Vec<Failure>,
}

impl Sink for Investigation<'_> {
    fn needs(&self, frame: u64) -> Needs {
        let reported = self.reporter.needs(frame);
        let next = self.drawn.range(frame..).next().copied();
        // The blit behind a pixel may be a few frames old.
        let blame = next.is_some_and(|next| next <= frame + FRAMES_BEFORE);
        Needs {
            detail: reported.detail.max(if blame { Detail::Blits } else { Detail::Off }),
            next_picture: next.into_iter().chain(reported.next_picture).min(),
            blame,
        }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        self.reporter.frame(play)?;
        let frame = play.machine.frame().number;
        let files = PICTURES.map(|kind| self.out.join(format!("frame-{frame:04}.{kind}.png")));
        if self.drawn.contains(&frame) {
            play.scene.inputs.spare(&files)?;
        }
        if let Some(mut failure) = self.mismatches.hash.take_if(|it| it.frame() == frame) {
            let [_, path, _] = files;
            write_into_folder(&path, &play.picture()?.to_bytes(Format::Png)?)?;
            failure.text = format!("{}\n  actual     {}", failure.text, path.display());
            failure.pictures.push(("actual", path));
            self.add(failure);
        }
        if self.mismatches.pictures.contains(&frame) {
            let failure = play.scene.golden(frame).check(&play.machine, self.out)?;
            if let Some(failure) = failure {
                self.add(failure);
            }
        }
        Ok(())
    }

    fn last_frame(&self) -> u64 {
        self.reporter.last_frame().max(self.drawn.last().copied().unwrap_or(0))
    }
}

impl Investigation<'_> {
    fn add(&mut self, mut failure: Failure) {
        let end = failure.text.find('\n').unwrap_or(failure.text.len());
        failure.text.insert_str(end, &std::mem::take(&mut self.mismatches.changed_blits));
        self.failures.push(failure);
    }
}

impl Scene {
    /// Runs again, this time recording around what went wrong, to say why and to write the report.
    pub(super) fn investigate(
        &self,
        mismatches: Mismatches,
        verdict: &mut Verdict,
        out: &Path,
    ) -> Result {
        let mut drawn = mismatches.pictures.clone();
        drawn.extend(mismatches.hash.as_ref().map(Failure::frame));
        let mut failed = drawn.clone();
        failed.extend(verdict.failures.iter().map(Failure::frame));
        if failed.is_empty() {
            return Ok(());
        }
        let reporter = Reporter {
            report: Report::of_run(&self.title(), verdict.frames, None),
            chosen: frames_to_report(
                failed.into_iter().take(FAILURES_REPORTED),
                std::iter::empty(),
            ),
        };
        let mut investigation =
            Investigation { out, mismatches, drawn, reporter, failures: Vec::new() };
        let mut play = self.start()?;
        play.run(&mut investigation)?;

        // With blits on record, the same checks can name them.
        let is_check = |failure: &Failure| failure.subject == Subject::Check;
        let checks = verdict.failures.iter_mut().filter(|it| is_check(it));
        checks
            .zip(play.failures().iter().filter(|it| is_check(it)))
            .for_each(|(old, new)| old.clone_from(new));
        verdict.failures.append(&mut investigation.failures);
        // A run of no frames has none in which to look at its hashes.
        verdict.failures.extend(investigation.mismatches.hash);
        verdict.failures.sort_by_key(Failure::frame);

        let mut report = investigation.reporter.report;
        verdict.failures.iter().for_each(|failure| report.add_failure(&failure.for_report()));
        save_report(&report, self, out).map(|path| verdict.report = Some(path))
    }
}
