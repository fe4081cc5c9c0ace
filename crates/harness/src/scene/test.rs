//! Running a scene as a test: its assertions, its diagnostics and its goldens.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use blitbob_art::Format;
use blitbob_chipset::Detail;

use super::Scene;
use super::find::entries;
use crate::golden::{blessing_is_asked_for, write_into_folder};
use crate::{Error, Failure, FrameHash, Golden, Report, Result};

/// How many frames before the first bad one go into the report and the search for a blit.
const FRAMES_BEFORE: u64 = 3;

const HASHES: &str = "hashes.txt";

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
    /// The report of the frames up to the first failure.
    pub report: Option<PathBuf>,
}

impl Scene {
    /// Runs the whole scene and judges it. An error means bad input, and then nothing is blessed.
    pub fn test(&self, options: &TestOptions) -> Result<Verdict> {
        let (goldens, hashes_path) = (self.goldens(), self.hashes_path());
        let (mut play, mut updates, mut hashes) = (self.start()?, BTreeMap::new(), Vec::new());
        for frame in 1.. {
            play.want_pictures(
                hashes_path.is_some() || goldens.range(frame..=frame + 1).next().is_some(),
            );
            if !play.run_frame()? {
                break;
            }
            hashes.extend(hashes_path.as_ref().map(|_| play.hash()).transpose()?);
            if let Some(golden) = goldens.get(&frame) {
                let mut differing = golden.updates(play.machine())?;
                if !differing.is_empty() {
                    differing.retain(|_| options.bless);
                    updates.insert(frame, differing);
                }
            }
        }

        let mut verdict = Verdict {
            failures: play.failures().to_vec(),
            warnings: play.warnings().to_vec(),
            ..Verdict::default()
        };
        let last = play.machine().frame().number;
        if let Some((frame, _)) =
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
        verdict.orphans = self.orphans(&goldens)?;
        if options.bless {
            for update in std::mem::take(&mut updates).into_values().flatten() {
                update.apply()?;
                verdict.blessed.push(update.path);
            }
            (verdict.removed, verdict.orphans) =
                verdict.orphans.into_iter().partition(|path| is_golden_file(path));
            verdict.removed.iter().try_for_each(|path| {
                std::fs::remove_file(path).map_err(|error| Error::io(error, path))
            })?;
        }
        let bad_goldens = updates.keys().map(|frame| (*frame, &goldens[frame])).collect();
        self.investigate(&bad_goldens, wrong_hash.as_ref(), &mut verdict, &options.out)?;
        Ok(verdict)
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

    fn goldens(&self) -> BTreeMap<u64, Golden> {
        let Some(keys) = &self.file.golden else { return BTreeMap::new() };
        let golden = |frame: u64| {
            let path = self.path.with_extension("golden").join(format!("frame-{frame:04}.png"));
            let golden = Golden::new(path).of(self.source.clone());
            (frame, if keys.timing { golden.with_timing() } else { golden })
        };
        keys.frames.iter().map(|frame| golden(**frame)).collect()
    }

    fn hashes_path(&self) -> Option<PathBuf> {
        let wanted = self.file.golden.as_ref().is_some_and(|keys| keys.hashes);
        wanted.then(|| self.path.with_extension("golden").join(HASHES))
    }

    fn orphans(&self, goldens: &BTreeMap<u64, Golden>) -> Result<Vec<PathBuf>> {
        let folder = self.path.with_extension("golden");
        let mut files = if folder.is_dir() { entries(&folder)? } else { Vec::new() };
        let used: BTreeSet<_> =
            goldens.values().flat_map(Golden::files).chain(self.hashes_path()).collect();
        files.retain(|file| !used.contains(file));
        Ok(files)
    }

    /// Runs again, this time recording around what went wrong, to say why and to write the report.
    fn investigate(
        &self,
        bad_goldens: &BTreeMap<u64, &Golden>,
        wrong_hash: Option<&Failure>,
        verdict: &mut Verdict,
        out: &Path,
    ) -> Result {
        let drawn: BTreeSet<u64> =
            bad_goldens.keys().copied().chain(wrong_hash.map(Failure::frame)).collect();
        let Some(first) =
            verdict.failures.iter().map(Failure::frame).chain(drawn.iter().copied()).min()
        else {
            return Ok(());
        };
        let (first, last) =
            (first.max(1), drawn.last().map_or(first, |&frame| frame.max(first)).max(1));
        let (mut play, mut report) = (self.start()?, Report::new(&self.path.display().to_string()));
        for frame in 1..=last {
            let reported = (frame..=frame + FRAMES_BEFORE).contains(&first);
            let watched = reported || drawn.range(frame..=frame + FRAMES_BEFORE).next().is_some();
            let detail = if reported {
                Detail::Slots
            } else if watched {
                Detail::Blits
            } else {
                self.detail()
            };
            play.machine_mut().set_detail(detail);
            play.want_pictures(watched);
            play.run_frame()?;
            let machine = play.machine();
            if reported {
                report.add_frame(machine)?;
            }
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
                verdict.failures.push(failure);
            }
            if let Some(golden) = bad_goldens.get(&frame) {
                verdict.failures.extend(golden.check(machine, out)?);
            }
        }
        verdict.failures.sort_by_key(Failure::frame);
        verdict.failures.iter().for_each(|failure| report.add_failure(failure));
        report.save(verdict.report.insert(out.join("report.html")))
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
    number.is_some() && of_a_frame || path.ends_with(HASHES)
}
