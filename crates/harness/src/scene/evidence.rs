//! The pictures and the report that a failed test leaves.

use super::review::{Review, WrongHashes};
use blitbob_report::ContactSheet;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use blitbob_art::read_file;
use blitbob_files::Inputs;

use super::again::{Reporter, frames_to_report};
use super::find::entries;
use super::{Needs, Play, Scene, Sink, Verdict};
use crate::failure::Subject;
use crate::golden::write_into_folder;
use crate::{Error, Failure, Report, Result};

/// How many of the frames with failures go into the report.
const FAILURES_REPORTED: usize = 6;
const REPORT: &str = "report.html";
pub(super) const SHEET: &str = "frames.sheet.png";
/// The folder in which each failed frame is beside what was expected.
pub(super) const REVIEWS: &str = "review";
const PICTURES: [&str; 5] = ["expected", "actual", "difference", "old", "new"];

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

/// A frame's pictures are named so, and then by their kind.
pub(super) fn stem_of(out: &Path, frame: u64) -> PathBuf {
    out.join(format!("frame-{frame:04}"))
}

/// [`stem_of`], unless a picture would replace something that the scene has read.
pub(super) fn spared_stem(scene: &Scene, out: &Path, frame: u64) -> Result<PathBuf> {
    let stem = stem_of(out, frame);
    scene.inputs.spare(PICTURES.map(|kind| stem.with_extension(format!("{kind}.png"))))?;
    Ok(stem)
}

/// Whether a file has the name of a frame, and then one of these endings.
fn is_of_frame(path: &Path, is_ending: impl Fn(&str) -> bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parts = name.strip_prefix("frame-").and_then(|it| it.split_once('.'));
    parts.is_some_and(|(frame, ending)| frame.parse::<u64>().is_ok() && is_ending(ending))
}

fn is_evidence(path: &Path) -> bool {
    is_of_frame(path, |ending| {
        ending.strip_suffix(".png").is_some_and(|kind| PICTURES.contains(&kind))
    }) || path.ends_with(SHEET)
        || path.ends_with(REPORT) && read_file(path).is_ok_and(|bytes| Report::is_page(&bytes))
}

fn remove_from(folder: &Path, inputs: &Inputs, is_ours: impl Fn(&Path) -> bool) -> Result {
    for path in if folder.is_dir() { entries(folder)? } else { Vec::new() } {
        if path.is_file() && is_ours(&path) && !inputs.has_read(&path) {
            std::fs::remove_file(&path).map_err(|error| Error::io(error, &path))?;
        }
    }
    Ok(())
}

/// Removes what an earlier failure has left in the folder `out`, which would pass for this run's.
pub(super) fn clear(out: &Path, inputs: &Inputs) -> Result {
    // Without our report beside it, a folder of that name is somebody else's.
    if is_evidence(&out.join(REPORT)) {
        remove_from(&out.join(REVIEWS), inputs, |path| {
            is_of_frame(path, |ending| ending == "png")
        })?;
        // It stays if anything else is in it.
        std::fs::remove_dir(out.join(REVIEWS)).unwrap_or_default();
    }
    remove_from(out, inputs, is_evidence)
}

pub(super) fn save_sheet(sheet: &ContactSheet, scene: &Scene, out: &Path) -> Result<PathBuf> {
    let path = out.join(SHEET);
    scene.inputs.spare([&path])?;
    write_into_folder(&path, &sheet.to_picture()?.to_quick_png()?).map(|()| path)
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
    pub hashes: Option<WrongHashes>,
    /// How the blits have changed, which the first of them tells.
    pub changed_blits: String,
}

/// Says why each golden failed, as the scene is played again.
struct Investigation<'a> {
    out: &'a Path,
    pictures: BTreeSet<u64>,
    review: Option<Review>,
    /// The frames whose pictures or hashes are wrong.
    wrong: BTreeSet<u64>,
    sheet: Option<ContactSheet>,
    reporter: Reporter,
    failures: Vec<Failure>,
}

impl Sink for Investigation<'_> {
    fn needs(&self, frame: u64) -> Needs {
        let reported = self.reporter.needs(frame);
        let next_picture = if self.sheet.is_some() { Some(frame) } else { reported.next_picture };
        Needs { next_picture, ..reported }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        self.reporter.frame(play)?;
        let frame = play.machine.frame().number;
        let is_wrong = self.wrong.contains(&frame);
        self.sheet
            .iter_mut()
            .try_for_each(|sheet| sheet.add(frame, is_wrong, || play.picture()))?;
        self.review.iter_mut().try_for_each(|review| review.frame(play, self.out))?;
        if self.pictures.contains(&frame) {
            spared_stem(play.scene, self.out, frame)?;
            let golden = play.scene.golden(frame);
            self.failures.extend(golden.judge(
                &play.machine,
                &play.picture()?,
                &*play.witness()?,
                self.out,
            )?);
        }
        Ok(())
    }

    fn last_frame(&self) -> u64 {
        if self.sheet.is_some() { u64::MAX } else { self.reporter.last_frame() }
    }
}

/// Puts lines after a failure's first.
fn add_lines(failure: &mut Failure, lines: &str) {
    let end = failure.text.find('\n').unwrap_or(failure.text.len());
    failure.text.insert_str(end, lines);
}

impl Scene {
    /// Runs again, this time recording around what went wrong, to say why and to write the report.
    pub(super) fn investigate(
        &self,
        mismatches: Mismatches,
        verdict: &mut Verdict,
        out: &Path,
    ) -> Result {
        let Mismatches { pictures, hashes, changed_blits } = mismatches;
        let is_shifted = self.could_step()
            && hashes.as_ref().map_or_else(|| self.shows_elsewhere(&pictures), |it| it.is_shifted);

        let review = hashes.map(|hashes| Review::new(WrongHashes { is_shifted, ..hashes }));
        let mut blamed = pictures.clone();
        blamed.extend(review.iter().flat_map(Review::traced));
        let wrong: BTreeSet<_> =
            pictures.iter().copied().chain(review.iter().flat_map(Review::frames)).collect();
        let failed = verdict.failures.iter().map(Failure::frame).chain(wrong.first().copied());
        let failed: BTreeSet<_> = failed.chain(blamed.iter().copied()).collect();
        if failed.is_empty() {
            return Ok(());
        }
        let reporter = Reporter::new(
            Report::of_run(&self.title(), verdict.frames, None),
            frames_to_report(failed.into_iter().take(FAILURES_REPORTED), std::iter::empty()),
        );
        let sheet = (!wrong.is_empty()).then(ContactSheet::default);
        let mut investigation =
            Investigation { out, pictures, review, wrong, sheet, reporter, failures: Vec::new() };
        let mut play = self.start()?;
        play.blamed = blamed;
        play.run(&mut investigation)?;
        let Investigation { review, sheet, reporter, failures, .. } = investigation;

        // With blits on record, the same checks can name them.
        let is_check = |failure: &Failure| failure.subject == Subject::Check;
        let checks = verdict.failures.iter_mut().filter(|it| is_check(it));
        checks
            .zip(play.failures().iter().filter(|it| is_check(it)))
            .for_each(|(old, new)| old.clone_from(new));

        let mut of_goldens = review.map(|review| review.finish(out)).unwrap_or_default();
        of_goldens.extend(failures);
        of_goldens.sort_by_key(Failure::frame);
        if let Some(first) = of_goldens.first_mut() {
            add_lines(
                first,
                &if is_shifted { format!("\n  {}", self.advice_on_shift()) } else { changed_blits },
            );
        }
        for failure in of_goldens.iter_mut().filter(|_| is_shifted) {
            failure.cause = Some("shift".into());
        }
        verdict.failures.append(&mut of_goldens);
        verdict.failures.sort_by_key(Failure::frame);

        let mut report = reporter.report;
        Failure::add_all(&verdict.failures, &mut report);
        if let Some(sheet) = sheet.filter(|sheet| !sheet.is_empty()) {
            report.add_sheet(&sheet)?;
            verdict.sheet = Some(save_sheet(&sheet, self, out)?);
        }
        save_report(&report, self, out).map(|path| verdict.report = Some(path))
    }
}
