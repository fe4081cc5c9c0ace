//! The results of `test` and `check` for other programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use blitbob::art::write_file;
use blitbob::harness::{Portability, Tried};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use crate::test::Outcome;
use crate::{Result, Status, with_folder};

/// The writer removes control characters, but not these two, which XML also forbids.
fn for_xml(text: &str) -> String {
    text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

pub fn junit(outcomes: &[Outcome], path: &Path) -> Result<()> {
    let case = |outcome: &Outcome| {
        let details = for_xml(&outcome.details());
        let mut status = match outcome.status() {
            Status::Good => TestCaseStatus::success(),
            Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Status::BadInput => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        status.set_message(details.lines().next().unwrap_or_default()).set_description(&*details);
        let mut case = TestCase::new(for_xml(&outcome.scene.display().to_string()), status);
        case.set_classname("blitbob").set_time(outcome.time);
        if outcome.status() == Status::Good && !details.is_empty() {
            case.set_system_out(details);
        }
        case
    };
    write_suite("scenes", outcomes.iter().map(case), path)
}

/// A test for each machine, which fails if a warning bites there.
pub fn junit_of_machines(portability: &Portability, program: &Path, path: &Path) -> Result<()> {
    let case = |machine: &Tried| {
        let problems: Vec<_> = portability.problems_on(machine).collect();
        let details =
            for_xml(&problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
        let mut status = if problems.iter().any(|problem| problem.is_warning) {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        } else {
            TestCaseStatus::success()
        };
        status.set_message(details.lines().next().unwrap_or_default()).set_description(&*details);
        let mut case = TestCase::new(machine.name, status);
        case.set_classname(for_xml(&program.display().to_string()))
            .set_system_out(format!("{}\n{details}", machine.outcome));
        case
    };
    write_suite("machines", portability.machines.iter().map(case), path)
}

fn write_suite(name: &str, cases: impl Iterator<Item = TestCase>, path: &Path) -> Result<()> {
    let (mut report, mut suite) = (Report::new("blitbob"), TestSuite::new(name));
    suite.add_test_cases(cases);
    report.add_test_suite(suite);
    Ok(write_file(with_folder(path)?, report.to_string()?)?)
}

pub fn json(outcomes: &[Outcome], orphans: &BTreeSet<PathBuf>, path: &Path) -> Result<()> {
    fn names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
        paths.into_iter().map(|path| path.display().to_string()).collect()
    }
    let scene = |outcome: &Outcome| {
        let verdict = &outcome.verdict;
        let failures = verdict
            .failures
            .iter()
            .map(|it| json!({ "frame": it.frame(), "frames": it.frames().collect::<Vec<_>>(), "message": it.to_string() }));
        let status = ["passed", "failed", "error"][outcome.status() as usize];
        json!({
                   "scene": outcome.scene.display().to_string(),
                   "status": status,
                   "seconds": outcome.time.as_secs_f64(),
                   "error": outcome.error.as_ref().map(ToString::to_string),
                   "frames": verdict.frames,
                   "checks": verdict.checks,
                   "goldens": verdict.goldens,
                   "exit": verdict.exit,
                   "failures": failures.collect::<Vec<_>>(),
                   "warnings": verdict.warnings,
                   "orphans": names(&verdict.orphans),
                   "blessed": names(&verdict.blessed),
                   "removed": names(&verdict.removed),
                   "report": names(&verdict.report).pop(),
        "sheet": names(&verdict.sheet).pop(),
               })
    };
    let results = json!({ "scenes": outcomes.iter().map(scene).collect::<Vec<_>>(), "orphans": names(orphans) });
    Ok(write_file(with_folder(path)?, format!("{results:#}\n"))?)
}
