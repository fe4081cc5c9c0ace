//! Running a scene as a test: its assertions, its diagnostics and its goldens.

use super::play::Role;
use std::path::{Path, PathBuf};

use blitbob_blitter::Engine;
use blitbob_files::Inputs;

use super::evidence::{self, Mismatches, evidence_folder};
use super::goldens::Goldens;
use super::{Play, Scene};
use crate::golden::blessing_is_asked_for;
use crate::{Error, Failure, Result};

/// How [`Scene::test`] runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOptions {
    /// The folder for the pictures and the report of a failure. It is made only then, and those of
    /// an earlier failure are removed.
    pub out: PathBuf,
    /// Make the goldens match instead of comparing them, unless the scene fails. Off by default.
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
    /// The contact sheet of the whole run, if a golden has failed.
    pub sheet: Option<PathBuf>,
    /// How many frames were run.
    pub frames: u64,
    /// How many times an assertion was judged.
    pub checks: u64,
    /// How many pictures and hashes were compared.
    pub goldens: u64,
    /// The program's result, if it exited.
    pub exit: Option<i32>,
}

/// A test, even one that broke off.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was found, before the error if there is one.
    pub verdict: Verdict,
    /// The bad input or the crash that ended it. Nothing is then blessed.
    pub error: Option<Error>,
}

impl Outcome {
    /// Of a scene that could not be loaded. The evidence of its last failure is removed.
    pub fn unloaded(error: Error, options: &TestOptions, inputs: &Inputs) -> Self {
        let warnings = evidence::clear(&options.out, inputs).err().map(|it| it.to_string());
        let verdict = Verdict { warnings: warnings.into_iter().collect(), ..Verdict::default() };
        Self { verdict, error: Some(error) }
    }
}

impl Scene {
    /// Runs the whole scene and judges it. An error means bad input, and then nothing is blessed.
    pub fn test(&self, options: &TestOptions) -> Result<Verdict> {
        let Outcome { verdict, error } = self.outcome(options);
        error.map_or(Ok(verdict), Err)
    }

    /// Like [`test`](Self::test), but what was found before an error is kept, with a report of it.
    pub fn outcome(&self, options: &TestOptions) -> Outcome {
        if options.bless {
            self.own_outcome(options)
        } else {
            self.as_blessed().own_outcome(options)
        }
    }

    fn own_outcome(&self, options: &TestOptions) -> Outcome {
        let started = match self.engine {
            Engine::Instant if options.bless && self.file.golden.is_some() => {
                Err(Error::InstantBlessing)
            }
            _ => self.start(),
        };
        match started {
            Ok(play) => {
                let mut verdict = Verdict::default();
                let error = self.judge(play, options, &mut verdict).err();
                Outcome { verdict, error }
            }
            Err(error) => Outcome::unloaded(error, options, &self.inputs),
        }
    }

    fn judge(&self, mut play: Play, options: &TestOptions, verdict: &mut Verdict) -> Result {
        let mut goldens = Goldens::new(self, options.bless);
        play.role = Role::Test;
        let ran = play.run(&mut goldens);
        if ran.is_ok() {
            goldens.judge_unreached(&mut play);
        }
        let blesses = options.bless && self.file.golden.is_some();
        if let Some(need) = play.found.unmet_need.take().filter(|_| blesses) {
            play.fail(format!(
                "{need}; so its pictures are not what it is meant to show. To bless them all the same, \
                 add `lacking` to `diagnostics.allow`"
            ));
        }
        let frames = play.machine.frame().number;
        *verdict = Verdict {
            failures: play.failures().to_vec(),
            warnings: play
                .warnings()
                .iter()
                .cloned()
                .chain(self.emptiness().map(String::from))
                .collect(),
            frames,
            checks: play.checks_made,
            goldens: goldens.count(frames),
            exit: play.machine.exit(),
            ..Verdict::default()
        };
        evidence::clear(&options.out, &self.inputs)?;
        if ran.is_err() {
            let report = play.report(None, None);
            verdict.report =
                report.and_then(|it| evidence::save_report(&it, self, &options.out)).ok();
            return ran.map_err(|error| play.explain(error));
        }
        verdict.orphans = goldens.orphans()?;
        let mismatches = match (options.bless, verdict.failures.is_empty()) {
            (true, true) => {
                verdict.warnings.append(&mut goldens.blank);
                return goldens.bless(&play, verdict);
            }
            (true, false) => Mismatches::default(),
            (false, _) => Mismatches {
                hashes: goldens.wrong_hashes()?,
                changed_blits: goldens.changed_blits(&play),
                pictures: goldens.wrong,
            },
        };
        self.investigate(mismatches, verdict, &options.out)
    }

    /// Like [`test`](Self::test), for `cargo test`. It blesses if `BLITBOB_BLESS` is 1, and the
    /// evidence of a failure goes to a folder of the scene's own in `target/blitbob`.
    ///
    /// # Panics
    /// If the scene fails or cannot run.
    #[track_caller]
    pub fn assert(&self) {
        let out = evidence_folder("target/blitbob".as_ref(), &self.path);
        let verdict = self.test(&TestOptions { out, bless: blessing_is_asked_for() });
        let verdict = verdict.unwrap_or_else(|error| panic!("{error}"));
        for warning in &verdict.warnings {
            println!("warning: {warning}");
        }
        for path in &verdict.blessed {
            println!("blessed {}", path.display());
        }
        let failures: Vec<_> =
            Failure::grouped(&verdict.failures).iter().map(Failure::to_string).collect();
        let advice = "\nTo accept new goldens, run the test with BLITBOB_BLESS=1.";
        assert!(
            failures.is_empty(),
            "{}\n{}\nreport {}{}",
            self.path.display(),
            failures.join("\n"),
            verdict.report.as_deref().unwrap_or(Path::new("none")).display(),
            if verdict.failures.iter().all(Failure::is_of_golden) { advice } else { "" }
        );
    }
}
