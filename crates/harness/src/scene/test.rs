//! Running a scene as a test: its assertions, its diagnostics and its goldens.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use blitbob_art::Format;

use super::again::{FRAMES_BEFORE, frames_to_report};
use super::find::entries;
use super::{Play, Scene};
use crate::golden::{BlitList, Update, blessing_is_asked_for, write_into_folder};
use crate::{Error, Failure, FrameHash, Golden, Report, Result};

/// How many of the frames with failures go into the report.
const FAILURES_REPORTED: usize = 3;

const HASHES: &str = "hashes.txt";
const BLITS: &str = "blits.json";

/// How [`Scene::test`] runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// The folder for the pictures and the report of a failure. It is made only then.
    pub out: PathBuf,
    /// Make the goldens match instead of comparing them. Off by default.
    pub bless: bool,
}

impl TestOptions {
    /// Comparing, with the evidence of a failure going to `out`.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), bless: false }
    }
}

/// The outcome of [`Scene::test`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verdict {
    /// What did not hold, by frame. The test passed if this is empty.
    pub failures: Vec<Failure>,
    /// Diagnostics that do not fail it.
    pub warnings: Vec<String>,
    /// Files among its goldens that it does not use.
    pub orphans: Vec<PathBuf>,
    /// The goldens that blessing wrote.
    pub blessed: Vec<PathBuf>,
    /// The orphans that blessing removed.
    pub removed: Vec<PathBuf>,
    /// The report of the frames that lead to the first failures.
    pub report: Option<PathBuf>,
    /// How many frames were run.
    pub frames: u64,
    /// How many times an assertion was judged.
    pub checks: u64,
    /// How many pictures and hashes were compared.
    pub goldens: u64,
}

/// What a run showed, beside its goldens.
#[derive(Default)]
struct Seen {
    /// The frames that differ, unless they are to be blessed.
    wrong: BTreeSet<u64>,
    /// Their new files, if they are.
    updates: Vec<Update>,
    hashes: Vec<FrameHash>,
    blank: Vec<String>,
}

impl Scene {
    /// Runs the whole scene and judges it. An error means bad input, and then nothing is blessed.
    pub fn test(&self, options: &TestOptions) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        self.test_into(options, &mut verdict).map(|()| verdict)
    }

    /// The same, but what was found before an error is kept, with a report of it.
    pub fn test_into(&self, options: &TestOptions, verdict: &mut Verdict) -> Result {
        let (goldens, hashes_path) = (self.golden_frames(), self.hashes_path());
        let (mut play, mut seen) = (self.start()?, Seen::default());
        let ran = self.look_at_frames(&mut play, &goldens, options.bless, &mut seen);
        let Seen { wrong, updates, hashes, blank } = seen;
        let warnings = play.warnings().iter().cloned().chain(self.emptiness().map(String::from));
        *verdict = Verdict {
            failures: play.failures().to_vec(),
            warnings: warnings.chain(blank).collect(),
            frames: play.machine().frame().number,
            checks: play.checks_made,
            goldens: (goldens.range(..=play.machine().frame().number).count() + hashes.len())
                as u64,
            ..Verdict::default()
        };
        if ran.is_err() {
            let path = options.out.join("report.html");
            let saved = play.report(None, None).and_then(|report| report.save(&path));
            verdict.report = saved.is_ok().then_some(path);
            return ran;
        }
        let last = play.machine().frame().number;
        if let Some(frame) =
            goldens.range(last + 1..).next().filter(|_| play.machine().exit().is_some())
        {
            verdict.failures.push(Failure::new(
                last,
                format!("the program exited before the golden of frame {frame}"),
            ));
        }
        let mut wrong_hash = None;
        if let Some(path) = &hashes_path {
            let known = path.exists().then(|| FrameHash::load_all(path));
            if !options.bless {
                wrong_hash = compare_hashes(path, known.transpose()?, &hashes);
            } else if known.and_then(Result::ok).as_ref() != Some(&hashes) {
                let lines: Vec<_> = hashes.iter().map(|hash| format!("{hash}\n")).collect();
                write_into_folder(path, lines.concat().as_bytes())?;
                verdict.blessed.push(path.clone());
            }
        }
        let changes = self.keep_blit_list(&play, options.bless, verdict)?;
        verdict.orphans = self.orphans(&goldens)?;
        if options.bless {
            for update in updates {
                update.apply()?;
                verdict.blessed.push(update.path);
            }
            (verdict.removed, verdict.orphans) =
                verdict.orphans.drain(..).partition(|path| is_golden_file(path));
            verdict.removed.iter().try_for_each(|path| {
                std::fs::remove_file(path).map_err(|error| Error::io(error, path))
            })?;
        }
        self.investigate(&wrong, wrong_hash.as_ref(), changes, verdict, &options.out)
    }

    /// Blesses the list of blits, or else says how the run differs from it, for a failed golden.
    fn keep_blit_list(&self, play: &Play, bless: bool, verdict: &mut Verdict) -> Result<String> {
        let Some((path, list)) = self.blits_path().zip(BlitList::of(play.machine())) else {
            return Ok(String::new());
        };
        let changes = match path.exists().then(|| BlitList::load(&path)) {
            Some(Ok(known)) => (!bless || known == list).then(|| list.changes_since(&known)),
            Some(Err(error)) if !bless => Some(vec![format!("not known: {error}")]),
            _ => None,
        };
        if bless && changes.is_none() {
            write_into_folder(&path, list.to_json().as_bytes())?;
            verdict.blessed.push(path);
        }
        let lines = changes.iter().flatten().map(|it| format!("\n  since it was blessed, {it}"));
        Ok(lines.collect::<Vec<_>>().concat())
    }

    fn look_at_frames(
        &self,
        play: &mut Play,
        goldens: &BTreeSet<u64>,
        bless: bool,
        seen: &mut Seen,
    ) -> Result {
        let hashed = self.hashes_path().is_some();
        for frame in 1.. {
            let next = goldens.range(frame..).next().copied();
            play.want_pictures(hashed || next.is_some_and(|next| self.scans_out_for(next, frame)));
            if !play.run_frame()? {
                break;
            }
            seen.hashes.extend(hashed.then(|| play.hash()).transpose()?);
            if next != Some(frame) {
                continue;
            }
            let differing = self.golden(frame).updates(play.machine())?;
            if bless && self.file.program.is_some() && !differing.is_empty() {
                let colours = play.picture()?.to_rgb();
                if colours.iter().all(|colour| *colour == colours[0]) {
                    let waiting = play.machine().waiting().map(|it| format!("; {it}"));
                    let text = format!(
                        "frame {frame}: the picture is blank{}",
                        waiting.unwrap_or_default()
                    );
                    seen.blank.push(text);
                }
            }
            if bless {
                seen.updates.extend(differing);
            } else if !differing.is_empty() {
                seen.wrong.insert(frame);
            }
        }
        Ok(())
    }

    /// Whether a picture of frame `wanted` needs scan-out in `frame`. One instruction of a program
    /// can wait for the bus through any number of frames.
    pub(super) fn scans_out_for(&self, wanted: u64, frame: u64) -> bool {
        wanted <= frame + 1 || self.file.program.is_some()
    }

    /// The same for `cargo test`. It blesses if `BLITBOB_BLESS` is 1, and the evidence of a failure
    /// goes to a folder of the scene's name in `target/blitbob`.
    ///
    /// # Panics
    /// If the scene fails or cannot run.
    #[track_caller]
    pub fn assert(&self) {
        let out = Path::new("target/blitbob").join(self.path.file_stem().unwrap_or_default());
        let verdict = self.test(&TestOptions { out, bless: blessing_is_asked_for() });
        let verdict = verdict.unwrap_or_else(|error| panic!("{error}"));
        for warning in &verdict.warnings {
            println!("warning: {warning}");
        }
        for path in &verdict.blessed {
            println!("blessed {}", path.display());
        }
        if let Some(report) = &verdict.report {
            let failures: Vec<_> = verdict.failures.iter().map(Failure::to_string).collect();
            panic!(
                "{}\n{}\nreport {}\nTo accept new goldens, run the test with BLITBOB_BLESS=1.",
                self.path.display(),
                failures.join("\n"),
                report.display()
            );
        }
    }

    fn golden_frames(&self) -> BTreeSet<u64> {
        self.file.golden.iter().flat_map(|keys| &keys.frames).map(|frame| **frame).collect()
    }

    fn golden(&self, frame: u64) -> Golden {
        let path = self.path.with_extension("golden").join(format!("frame-{frame:04}.png"));
        let golden = Golden::new(path).of(self.source.clone());
        let timed = self.file.golden.as_ref().is_some_and(|keys| keys.timing);
        if timed { golden.with_timing() } else { golden }
    }

    fn hashes_path(&self) -> Option<PathBuf> {
        let wanted = self.file.golden.as_ref().is_some_and(|keys| keys.hashes);
        wanted.then(|| self.path.with_extension("golden").join(HASHES))
    }

    fn blits_path(&self) -> Option<PathBuf> {
        let wanted = self.file.golden.is_some() && self.file.program.is_some();
        wanted.then(|| self.path.with_extension("golden").join(BLITS))
    }

    fn orphans(&self, goldens: &BTreeSet<u64>) -> Result<Vec<PathBuf>> {
        let folder = self.path.with_extension("golden");
        let mut files = if folder.is_dir() { entries(&folder)? } else { Vec::new() };
        let used: BTreeSet<_> = goldens
            .iter()
            .flat_map(|&frame| self.golden(frame).files())
            .chain(self.hashes_path())
            .chain(self.blits_path())
            .collect();
        files.retain(|file| !used.contains(file));
        Ok(files)
    }

    /// Runs again, this time recording around what went wrong, to say why and to write the report.
    fn investigate(
        &self,
        bad_goldens: &BTreeSet<u64>,
        wrong_hash: Option<&Failure>,
        mut changes: String,
        verdict: &mut Verdict,
        out: &Path,
    ) -> Result {
        let drawn: BTreeSet<u64> =
            bad_goldens.iter().copied().chain(wrong_hash.map(Failure::frame)).collect();
        let mut failed = drawn.clone();
        failed.extend(verdict.failures.iter().map(Failure::frame));
        let Some(&first) = failed.first() else { return Ok(()) };
        let chosen =
            frames_to_report(failed.into_iter().take(FAILURES_REPORTED), std::iter::empty());
        let (first, last) = (first.max(1), chosen.iter().chain(&drawn).copied().max().unwrap_or(1));
        let (mut play, mut report) = (self.start()?, Report::of_run(self, verdict.frames, None));
        let mut explained = |mut failure: Failure| {
            let end = failure.text.find('\n').unwrap_or(failure.text.len());
            failure.text.insert_str(end, &std::mem::take(&mut changes));
            failure
        };
        for frame in 1..=last {
            let watched = drawn.range(frame..=frame + FRAMES_BEFORE).next().is_some();
            play.run_frame_for(&mut report, &chosen, watched)?;
            let machine = play.machine();
            if frame == first {
                // With blits on record, the same failures can name them.
                for (old, new) in verdict.failures.iter_mut().zip(play.failures()) {
                    old.clone_from(new);
                }
            }
            if let Some(mut failure) = wrong_hash.cloned().filter(|it| it.frame() == frame) {
                let path = out.join(format!("frame-{frame:04}.actual.png"));
                write_into_folder(&path, &play.picture()?.to_bytes(Format::Png)?)?;
                failure.text = format!("{}\n  actual     {}", failure.text, path.display());
                failure.pictures.push(("actual", path));
                verdict.failures.push(explained(failure));
            }
            if bad_goldens.contains(&frame) {
                verdict
                    .failures
                    .extend(self.golden(frame).check(machine, out)?.map(&mut explained));
            }
        }
        verdict.failures.sort_by_key(Failure::frame);
        verdict.failures.iter().for_each(|failure| report.add_failure(failure));
        let path = out.join("report.html");
        report.save(&path).map(|()| verdict.report = Some(path))
    }
}

/// The failure at the first frame whose hash is not the `known` one.
fn compare_hashes(
    path: &Path,
    known: Option<Vec<FrameHash>>,
    actual: &[FrameHash],
) -> Option<Failure> {
    let path = path.display();
    let Some(known) = known else {
        return Some(Failure::new(1, format!("the golden {path} is missing")));
    };
    let mut wrong =
        (1..).zip(known.iter().zip(actual)).filter(|(_, (known, actual))| known != actual);
    let (held, ran) = (known.len(), actual.len());
    match wrong.next() {
        Some((frame, (known, actual))) => {
            let count = 1 + wrong.count();
            let text = format!(
                "differs from {path}: expected `{known}`, actual `{actual}`; frames that differ: {count} of {ran}"
            );
            Some(Failure::new(frame, text))
        }
        None => (held != ran).then(|| {
            Failure::new(
                ran.min(held + 1) as u64,
                format!("{path} has {held} frames, and the run {ran}"),
            )
        }),
    }
}

/// Blessing removes only files that it could have written.
fn is_golden_file(path: &Path) -> bool {
    let number = path
        .file_stem()
        .and_then(|stem| stem.to_str()?.strip_prefix("frame-")?.parse::<u64>().ok());
    let of_a_frame =
        path.extension().is_some_and(|extension| extension == "png" || extension == "timing");
    number.is_some() && of_a_frame || path.ends_with(HASHES) || path.ends_with(BLITS)
}
