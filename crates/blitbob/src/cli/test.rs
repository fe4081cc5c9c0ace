//! `test`: finding scenes and judging them in parallel.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use blitbob::harness::{self, Failure, Inputs, Verdict, evidence_folder, find_scenes};
use blitbob::{Error, Scene};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::arguments::TestOptions;
use crate::{Result, Status, complain, say, test_output};

/// Causes of failure printed for one scene. The report has them all.
const FAILURES_SHOWN: usize = 3;

pub struct Outcome {
    pub scene: PathBuf,
    pub time: Duration,
    /// What was found, before the error if there is one.
    pub verdict: Verdict,
    pub error: Option<Error>,
}

impl Outcome {
    pub fn status(&self) -> Status {
        match self.error {
            Some(_) => Status::BadInput,
            None => Status::failed_if(!self.verdict.failures.is_empty()),
        }
    }

    /// Everything there is to say about it, after its name.
    pub fn details(&self) -> String {
        let (verdict, mut text) = (&self.verdict, String::new());
        let mut line = |line: String| writeln!(text, "{line}").unwrap_or_default();
        self.error.iter().for_each(|error| line(error.to_string()));
        let causes = Failure::grouped(&verdict.failures);
        causes.iter().take(FAILURES_SHOWN).for_each(|failure| line(failure.to_string()));
        if let Some(more @ 1..) = causes.len().checked_sub(FAILURES_SHOWN) {
            line(format!("and {more} more"));
        }
        verdict.warnings.iter().for_each(|warning| line(format!("warning: {warning}")));
        for (word, paths) in [
            ("orphan", &verdict.orphans[..]),
            ("blessed", &verdict.blessed),
            ("removed", &verdict.removed),
            ("sheet", verdict.sheet.as_slice()),
            ("report", verdict.report.as_slice()),
        ] {
            for path in paths {
                line(format!("{word} {}", path.display()));
            }
        }
        text
    }
}

pub fn run(options: &TestOptions) -> Result {
    let (mut scenes, mut orphans, mut seen) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for path in &options.paths {
        let (found, unused) = find_scenes(path)?;
        if found.is_empty() {
            return Err(format!("no scene files (*.toml) in {}", path.display()).into());
        }
        scenes.extend(
            found
                .into_iter()
                .filter(|scene| seen.insert(scene.canonicalize().unwrap_or(scene.clone()))),
        );
        orphans.extend(unused);
    }
    scenes.sort();
    let (inputs, outputs) = (Inputs::default(), || options.junit.iter().chain(&options.json));
    inputs.spare(outputs())?;
    let (this, all) = options.shard.unwrap_or((1, 1));
    let scenes: Vec<_> = scenes.into_iter().skip(this - 1).step_by(all).collect();
    if scenes.is_empty() {
        complain!("warning: shard {this}/{all} has no scenes");
    }

    let progress = ProgressBar::new(scenes.len() as u64);
    let judge = |scene: PathBuf| {
        let outcome = judge(scene, options, &inputs);
        progress.inc(1);
        outcome
    };
    let outcomes: Vec<_> = scenes.into_par_iter().map(judge).collect();
    progress.finish_and_clear();

    for outcome in &outcomes {
        let word = ["ok", "FAILED", "ERROR"][outcome.status() as usize];
        let Verdict { frames, checks, goldens, exit, .. } = outcome.verdict;
        let exit = exit.map(|result| format!(", exit: {result}")).unwrap_or_default();
        let checked = format!("frames: {frames}, checks: {checks}, goldens: {goldens}{exit}");
        say!("{word:<6} {} ({checked})", outcome.scene.display());
        outcome.details().lines().for_each(|line| say!("    {line}"));
    }
    for folder in &orphans {
        say!("orphan {} has no scene", folder.display());
    }
    let count = |status| outcomes.iter().filter(|outcome| outcome.status() == status).count();
    let bad = Some(count(Status::BadInput))
        .filter(|&bad| bad > 0)
        .map(|bad| format!(", {bad} could not run"));
    say!(
        "{} passed, {} failed{}",
        count(Status::Good),
        count(Status::Failed),
        bad.unwrap_or_default()
    );
    let verdicts = || outcomes.iter().map(|outcome| &outcome.verdict);
    let is_blessable = |verdict: &Verdict| {
        !verdict.failures.is_empty() && verdict.failures.iter().all(Failure::is_of_golden)
    };
    if verdicts().any(is_blessable) {
        say!("If the new frames are right, run again with --bless.");
    } else if options.bless && count(Status::Good) < outcomes.len() {
        say!("Nothing was blessed for the scenes that did not pass.");
    }
    inputs.spare(outputs())?;
    options.junit.as_ref().map_or(Ok(()), |path| test_output::junit(&outcomes, path))?;
    options.json.as_ref().map_or(Ok(()), |path| test_output::json(&outcomes, &orphans, path))?;

    let any_orphan = !orphans.is_empty() || verdicts().any(|verdict| !verdict.orphans.is_empty());
    Ok(outcomes
        .iter()
        .map(Outcome::status)
        .fold(Status::failed_if(options.deny_orphans && any_orphan), Status::max))
}

fn judge(scene: PathBuf, options: &TestOptions, inputs: &Inputs) -> Outcome {
    let started = Instant::now();
    let mut test = harness::TestOptions::new(evidence_folder(&options.out, &scene));
    test.bless = options.bless;
    let mut stepping = harness::ProgramOptions::default();
    stepping.step.clone_from(&options.step);
    let loaded = Scene::load_from(&scene, inputs)
        .and_then(|it| options.machine.fit(it)?.with_options(&stepping));
    let harness::Outcome { verdict, error, .. } = match loaded {
        Ok(scene) => options.checking.fit(scene).with_engine(options.engine.into()).outcome(&test),
        Err(error) => harness::Outcome::unloaded(error, &test, inputs),
    };
    Outcome { scene, time: started.elapsed(), verdict, error }
}
