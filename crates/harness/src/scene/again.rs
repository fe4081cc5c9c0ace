//! Running a scene a second time. Runs are deterministic, so the first need record little.

use std::collections::BTreeSet;

use super::keys::At;
use crate::Detail;
use blitbob_report::Project;
use blitbob_system::Bank;

use super::{Needs, Play, Sink};
use crate::limits::MAX_REPORT_FRAMES;
use crate::{Failure, Profile, Report, Result, Waiting};

/// How many frames before one that matters go into a report.
pub(super) const FRAMES_BEFORE: u64 = 3;

/// A run keeps so many checkpoints, at least so many frames apart.
const MOST_CHECKPOINTS: u64 = 8;
const LEAST_GAP: u64 = 256;

/// As many as a report holds: those that `matter` with the few before each, and then the `rest`.
pub(super) fn frames_to_report(
    matter: impl IntoIterator<Item = u64>,
    rest: impl Iterator<Item = u64>,
) -> BTreeSet<u64> {
    let matter: Vec<_> = matter.into_iter().map(|frame| frame.max(1)).collect();
    let before = matter.iter().flat_map(|&frame| frame.saturating_sub(FRAMES_BEFORE).max(1)..frame);
    let mut chosen = BTreeSet::new();
    for frame in matter.iter().copied().chain(before).chain(rest) {
        if chosen.len() == MAX_REPORT_FRAMES {
            break;
        }
        chosen.insert(frame);
    }
    chosen
}

/// Puts the chosen frames into a report.
pub(super) struct Reporter {
    pub report: Report,
    pub chosen: BTreeSet<u64>,
    /// A run that it is given ends with this frame, if that is before the last that is chosen.
    until: u64,
}

impl Reporter {
    pub fn new(report: Report, chosen: BTreeSet<u64>) -> Self {
        Self { report, chosen, until: u64::MAX }
    }
}

impl Sink for Reporter {
    fn needs(&self, frame: u64) -> Needs {
        let next_picture = self.chosen.range(frame..).next().copied();
        let detail = if next_picture == Some(frame) { Detail::Slots } else { Detail::Off };
        Needs { detail, next_picture, is_reported: next_picture.is_some() }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        if self.chosen.remove(&play.machine.frame().number) {
            play.machine.add_to(&mut self.report)?;
            if let Some(program) = play.scene.program_path() {
                let project = Project::around(&program, play.scene.path(), play.scene.inputs());
                self.report.add_sources(&project, &play.machine.shot());
            }
        }
        Ok(())
    }

    fn broken_frame(&mut self, play: &mut Play) -> Result {
        self.frame(play)
    }

    fn last_frame(&self) -> u64 {
        self.chosen.last().map_or(0, |&last| last.min(self.until))
    }
}

impl Play<'_> {
    /// Makes [`run`](Self::run) keep a few copies of itself, from which a [`report`](Self::report) is made sooner.
    pub fn keep_checkpoints(&mut self) {
        self.checkpoints.get_or_insert_default();
    }

    /// Follows a frame. The longer the run, the further apart the copies are.
    pub(super) fn add_checkpoint(&mut self) {
        let frame = self.machine.frame().number;
        let gap = frame.div_ceil(MOST_CHECKPOINTS).next_power_of_two().max(LEAST_GAP);
        let Some(mut kept) = self.checkpoints.take_if(|_| frame.is_multiple_of(gap)) else {
            return;
        };
        kept.retain(|play| play.machine.frame().number.is_multiple_of(gap));
        let profiler = self.machine.swap_profiler(None);
        kept.push(self.clone());
        self.machine.swap_profiler(profiler);
        self.checkpoints = Some(kept);
    }

    /// Runs each chosen frame again, from the last checkpoint that is a few frames before it.
    fn replay(&self, reporter: &mut Reporter) -> Result {
        let mut play = self.scene.start()?;
        for frame in reporter.chosen.clone() {
            let ahead = play.machine.frame().number + 1..frame.saturating_sub(FRAMES_BEFORE);
            if let Some(nearer) = self
                .checkpoints
                .iter()
                .flatten()
                .rfind(|it| ahead.contains(&it.machine.frame().number))
            {
                play.clone_from(nearer);
            }
            reporter.until = frame;
            play.run(reporter)?;
        }
        Ok(())
    }

    /// A report of the run so far, with its profile if one is given. It holds the frames `from` one
    /// on, or else those that matter: of failures, of first warnings, and the heaviest.
    pub fn report(&self, from: Option<u64>, profile: Option<&Profile>) -> Result<Report> {
        const OF_EACH: usize = 8;
        let last = self.machine().frame().number;
        let failed = self.failures().iter().map(Failure::frame).take(OF_EACH);
        let worst = profile.iter().flat_map(|it| it.worst_frames()).take(3);
        let matter = failed.chain(self.warned_frames().take(OF_EACH)).chain(worst);
        let matter: Vec<_> = matter.filter(|_| from.is_none()).collect();
        // A run that broke off is best seen from its end.
        let end = (self.is_broken() && from.is_none()).then_some(last);
        let chosen = frames_to_report(end.into_iter().chain(matter), from.unwrap_or(1)..=last);

        let mut reporter =
            Reporter::new(Report::of_run(&self.scene.title(), last, profile), chosen);
        let ran = self.replay(&mut reporter);
        // That error is the first run's, which has told of it.
        ran.or_else(|error| if self.is_broken() { Ok(()) } else { Err(error) })?;
        Failure::add_all(self.failures(), &mut reporter.report);
        Ok(reporter.report)
    }

    /// How the run has ended, where that is not by its last frame.
    fn early_end(&self) -> Option<String> {
        let frame = self.machine.frame().number;
        match self.machine.exit() {
            _ if self.is_broken() => Some(format!("it crashes in frame {frame}")),
            Some(result) => Some(format!("it exits with {result}")),
            None => self.machine.waiting().filter(Waiting::is_hang).map(|hang| hang.to_string()),
        }
    }

    /// Runs the scene again with BLTPRI held on, with it held off, and with an executable or a disk
    /// in fast RAM. Their loads are added to `profile`, which is this run's.
    pub fn add_what_ifs(&self, profile: &mut Profile) {
        let mut fast = self.scene.clone();
        let machine = fast.file.machine.get_or_insert_default();
        machine.0.get_mut().fast = Some(At::nowhere(Bank::Fast.room() >> 10));
        let relocates = self.machine.names().0.is_some();
        let runs = [
            Some(("BLTPRI were on", self.scene, Some(true))),
            Some(("BLTPRI were off", self.scene, Some(false))),
            relocates.then_some(("there were fast RAM", &fast, None)),
        ];
        let own_end = self.early_end();
        for (name, scene, priority) in runs.into_iter().flatten() {
            let mut play = match scene.start() {
                Ok(play) => play,
                Err(error) => {
                    profile
                        .add_spoilt_what_if(name, format!("it does not start: {}", error.root()));
                    continue;
                }
            };
            play.machine.start_loads();
            if let Some(priority) = priority {
                play.machine.hold_priority(priority);
            }
            // An error shows in how it has ended.
            play.run(&mut ()).unwrap_or_default();
            match (
                play.early_end().filter(|end| Some(end) != own_end.as_ref()),
                play.machine.own_frames(),
            ) {
                (None, Some(own)) if own.all().next().is_some() => profile.add_what_if(name, &own),
                (end, _) => {
                    profile.add_spoilt_what_if(name, end.unwrap_or("no frame can be told".into()));
                }
            }
        }
    }
}
