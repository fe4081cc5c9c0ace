//! `test`: finding scenes and judging them in parallel.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use blitbob::harness::{self, Verdict, find_scenes};
use blitbob::{Error, Scene};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::arguments::TestOptions;
use crate::{Result, Status, say, test_output};

/// Failures printed for one scene. The report has them all.
const FAILURES_SHOWN: usize = 3;

pub struct Outcome {
    pub scene: PathBuf,
    pub time: Duration,
    pub verdict: std::result::Result<Verdict, Error>,
}

impl Outcome {
    pub fn status(&self) -> Status {
        self.verdict
            .as_ref()
            .map_or(Status::BadInput, |verdict| Status::failed_if(!verdict.failures.is_empty()))
    }

    /// Everything there is to say about it, after its name.
    pub fn details(&self) -> String {
        let verdict = match &self.verdict {
            Ok(verdict) => verdict,
            Err(error) => return format!("{error}\n"),
        };
        let mut text = String::new();
        let mut line = |line: String| writeln!(text, "{line}").unwrap_or_default();
        verdict.failures.iter().take(FAILURES_SHOWN).for_each(|failure| line(failure.to_string()));
        if let Some(more @ 1..) = verdict.failures.len().checked_sub(FAILURES_SHOWN) {
            line(format!("and {more} more failures"));
        }
        verdict.warnings.iter().for_each(|warning| line(format!("warning: {warning}")));
        for (word, paths) in [
            ("orphan", &verdict.orphans[..]),
            ("blessed", &verdict.blessed),
            ("removed", &verdict.removed),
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
        scenes.extend(
            found
                .into_iter()
                .filter(|scene| seen.insert(scene.canonicalize().unwrap_or(scene.clone()))),
        );
        orphans.extend(unused);
    }
    if scenes.is_empty() {
        return Err(format!("no scene files (*.toml) in {}", options.paths[0].display()).into());
    }
    scenes.sort();
    let (this, all) = options.shard.unwrap_or((1, 1));
    let scenes: Vec<_> = scenes.into_iter().skip(this - 1).step_by(all).collect();

    let progress = ProgressBar::new(scenes.len() as u64);
    let judge = |scene: PathBuf| {
        let outcome = judge(scene, options);
        progress.inc(1);
        outcome
    };
    let outcomes: Vec<_> = scenes.into_par_iter().map(judge).collect();
    progress.finish_and_clear();

    for outcome in &outcomes {
        let word = ["ok", "FAILED", "ERROR"][outcome.status() as usize];
        say!("{word:<6} {}", outcome.scene.display());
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
    let verdicts = || outcomes.iter().filter_map(|outcome| outcome.verdict.as_ref().ok());
    if verdicts()
        .flat_map(|verdict| &verdict.failures)
        .any(|failure| failure.to_string().contains(".golden"))
    {
        say!("If the new frames are right, run again with --bless.");
    }
    options.junit.as_ref().map_or(Ok(()), |path| test_output::junit(&outcomes, path))?;
    options.json.as_ref().map_or(Ok(()), |path| test_output::json(&outcomes, &orphans, path))?;

    let any_orphan = !orphans.is_empty() || verdicts().any(|verdict| !verdict.orphans.is_empty());
    Ok(outcomes
        .iter()
        .map(Outcome::status)
        .fold(Status::failed_if(options.deny_orphans && any_orphan), Status::max))
}

fn judge(scene: PathBuf, options: &TestOptions) -> Outcome {
    let started = Instant::now();
    let mut test = harness::TestOptions::new(options.out.join(folder_for(&scene)));
    test.bless = options.bless;
    let verdict =
        Scene::load(&scene).and_then(|scene| scene.with_engine(options.engine.into()).test(&test));
    Outcome { scene, time: started.elapsed(), verdict }
}

/// A relative path of the scene's own, however its path was written.
fn folder_for(scene: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let bare = scene.strip_prefix(here).unwrap_or(scene).with_extension("");
    let name = |part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("_".as_ref()),
        _ => None,
    };
    bare.components().filter_map(name).collect()
}
