//! Whether a program would run on a real Amiga: the same run on several machines, side by side.

mod causes;
mod trial;

use std::fmt;

use blitbob_analysis::{DiagnosticKind, Peaks, Target};
use serde_json::json;

use self::trial::{Ending, Trial};
use super::Scene;
use crate::{Address, Invalid, Result};

/// What [`Scene::check`] has found. It prints as a table of the machines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Portability {
    /// The scene's own machine, and then each [`Target`].
    pub machines: Vec<Tried>,
    /// Each cause once, the warnings first.
    pub problems: Vec<Problem>,
    /// The program has exited, so that what it leaves behind could be looked at.
    pub is_exit_audited: bool,
}

/// A run on one machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tried {
    /// `own`, or the name of a [`Target`].
    pub name: &'static str,
    /// How it ended, in a few words.
    pub outcome: String,
    /// The most memory that the program had.
    pub peaks: Option<Peaks>,
}

/// One cause. It prints as one line, which ends with the machines on which it bites.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// It is wrong on every Amiga, or on a target. Otherwise it is a hint.
    pub is_warning: bool,
    /// Its kind.
    pub kind: DiagnosticKind,
    /// The frame in which it first came.
    pub frame: u64,
    /// The instruction at fault, on the first of its machines.
    pub address: Option<Address>,
    /// What is wrong, and where.
    pub text: String,
    /// By their [names](Tried::name).
    pub machines: Vec<&'static str>,
}

fn name_of(target: Option<Target>) -> &'static str {
    target.map_or("own", Target::name)
}

impl Scene {
    /// Runs its program with its input and [all checks](crate::Checks::All), on its own machine and
    /// on each [`Target`] at once. Its assertions and goldens are left out.
    ///
    /// ```
    /// use blitbob_harness::{DiagnosticKind, ProgramOptions, Scene};
    ///
    /// # std::env::set_current_dir("../..").unwrap();
    /// let scene = Scene::of_program("fixtures/portability/faults/leak.exe", &ProgramOptions::default())?;
    /// assert_eq!(scene.check()?.problems[0].kind, DiagnosticKind::Leak);
    /// # Ok::<(), blitbob_harness::Error>(())
    /// ```
    pub fn check(&self) -> Result<Portability> {
        if self.file.program.is_none() {
            return Err(Invalid::NothingToCheck(self.path.clone()).into());
        }
        let targets = [None].into_iter().chain(Target::ALL.map(Some));
        let trials = std::thread::scope(|scope| {
            let threads: Vec<_> =
                targets.map(|target| scope.spawn(move || trial::run(self, target))).collect();
            let joined = threads
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.collect::<Result<Vec<_>>>()
        })?;
        let problems = causes::merge(self, &trials)?.into_iter().map(|cause| Problem {
            is_warning: cause.first.is_warning,
            kind: cause.first.diagnostic.kind,
            frame: cause.first.frame,
            address: cause.first.diagnostic.instruction.address(),
            text: cause.first.diagnostic.text.replace('\n', " "),
            machines: cause.machines.into_iter().map(name_of).collect(),
        });
        Ok(Portability {
            problems: problems.collect(),
            is_exit_audited: matches!(
                trials[0].ending,
                Ending::Exits(_) | Ending::ExitsWhenAsked | Ending::GivesUp
            ),
            machines: trials.iter().map(tried).collect(),
        })
    }
}

fn tried(trial: &Trial) -> Tried {
    let frames = trial.frames;
    let outcome = match trial.ending {
        Ending::Runs => format!("runs for {frames} frames"),
        Ending::ExitsWhenAsked => format!("runs for {frames} frames, and exits when asked"),
        Ending::Exits(result) => format!("exits with {result} in frame {frames}"),
        Ending::GivesUp => "gives up for want of a library".into(),
        Ending::Hangs(_) => "hangs".into(),
        Ending::Crashes(_) => format!("crashes in frame {frames}"),
        Ending::DoesNotLoad(_) => "does not load".into(),
    };
    Tried { name: name_of(trial.target), outcome, peaks: trial.peaks }
}

impl Portability {
    /// Whether there is any warning.
    pub fn has_warnings(&self) -> bool {
        self.problems.iter().any(|problem| problem.is_warning)
    }

    /// Those that bite on one machine.
    pub fn problems_on(&self, machine: &Tried) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.machines.contains(&machine.name))
    }

    /// As `blitbob check --json` writes it.
    pub fn to_json(&self) -> String {
        let machines = self.machines.iter().map(|Tried { name, outcome, peaks }| {
            let peaks =
                peaks.map(|it| json!({ "chip": it.chip, "other": it.other, "stack": it.stack }));
            json!({ "name": name, "outcome": outcome, "peaks": peaks })
        });
        let problems = self.problems.iter().map(|it| {
            json!({
                "level": it.level(),
                "kind": it.kind.to_string(),
                "frame": it.frame,
                "address": it.address.map(|address| address.0),
                "message": it.text,
                "machines": it.machines,
            })
        });
        let all = json!({
            "version": 1,
            "machines": machines.collect::<Vec<_>>(),
            "problems": problems.collect::<Vec<_>>(),
            "exit_audited": self.is_exit_audited,
        });
        format!("{all:#}\n")
    }
}

impl Problem {
    /// `warning` or `hint`.
    pub fn level(&self) -> &'static str {
        if self.is_warning { "warning" } else { "hint" }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, kind, text, machines, .. } = self;
        let machines = if machines.len() > Target::ALL.len() {
            "every machine".into()
        } else {
            machines.join(", ")
        };
        write!(f, "{}: frame {frame}: [{kind}] {text} (on {machines})", self.level())
    }
}

impl fmt::Display for Portability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.machines.iter().map(|machine| machine.outcome.len()).max().unwrap_or(0);
        write!(f, "{:9} {:width$}  warnings  hints", "machine", "the program")?;
        for machine in &self.machines {
            let warnings = self.problems_on(machine).filter(|it| it.is_warning).count();
            let hints = self.problems_on(machine).count() - warnings;
            write!(f, "\n{:9} {:width$}  {warnings:8}  {hints:5}", machine.name, machine.outcome)?;
        }
        if let Some(peaks) = self.machines[0].peaks {
            write!(f, "\nAt most it had {peaks}.")?;
            if !self.is_exit_audited {
                write!(
                    f,
                    "\nIts exit was not audited: it did not exit, nor after a click or Escape."
                )?;
            }
        }
        Ok(())
    }
}
