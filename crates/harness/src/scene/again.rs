//! Running a scene a second time. Runs are deterministic, so the first need record little.

use std::collections::BTreeSet;

use blitbob_chipset::Detail;
use blitbob_chipset::wiring::Wiring;
use blitbob_formats::scene::At;
use blitbob_system::Bank;

use super::{Play, Scene};
use crate::limits::MAX_REPORT_FRAMES;
use crate::{Failure, Profile, Report, Result};

/// How many frames before one that matters go into a report.
pub(super) const FRAMES_BEFORE: u64 = 3;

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

impl Play<'_> {
    /// A report of the run so far, with its profile if one is given. It holds the frames `from` one
    /// on, or else those that matter: of failures, of first warnings, and the heaviest.
    pub fn report(&self, from: Option<u64>, profile: Option<&Profile>) -> Result<Report> {
        const OF_EACH: usize = 8;
        let last = self.machine().frame().number;
        let failed = self.failures().iter().map(Failure::frame).take(OF_EACH);
        let worst = profile.iter().flat_map(|it| &it.load.worst).map(|it| it.frame).take(3);
        let matter = failed.chain(self.warned_frames().take(OF_EACH)).chain(worst);
        let matter: Vec<_> = matter.filter(|_| from.is_none()).collect();
        // A run that broke off is best seen from its end.
        let end = (!self.over && from.is_none()).then_some(last);
        let chosen = frames_to_report(end.into_iter().chain(matter), from.unwrap_or(1)..=last);

        let mut report = Report::of_run(self.scene, last, profile);
        let mut again = self.scene.start()?;
        for _ in 1..=chosen.last().copied().unwrap_or(0) {
            // An error is the first run's, which has told of it.
            if again.run_frame_for(&mut report, &chosen, false).is_err() {
                break;
            }
        }
        self.failures().iter().for_each(|failure| report.add_failure(failure));
        Ok(report)
    }

    /// Runs a frame, and adds it to a report if it is `chosen`, even if it ends in an error. One
    /// that is `watched` has its blits and its picture.
    pub(super) fn run_frame_for(
        &mut self,
        report: &mut Report,
        chosen: &BTreeSet<u64>,
        watched: bool,
    ) -> Result {
        let frame = self.machine.frame().number + 1;
        let next = chosen.range(frame..).next().copied();
        self.machine.set_detail(match next {
            Some(next) if next == frame => Detail::Slots,
            _ if watched => Detail::Blits,
            _ => self.scene.detail(),
        });
        self.want_pictures(watched || self.scene.scans_out_for(next.unwrap_or(u64::MAX), frame));
        let ran = self.run_frame();
        if next == Some(frame) {
            report.add_frame(&self.machine)?;
            report.add_sources(self.scene, &self.machine);
        }
        ran.map(drop)
    }
}

impl Scene {
    /// Runs again with BLTPRI held on, with it held off, and with an executable or a disk in fast
    /// RAM. Their loads are added to the profile.
    pub fn add_what_ifs(&self, profile: &mut Profile) -> Result {
        let mut fast = self.clone();
        let machine = fast.file.machine.get_or_insert_default();
        machine.0.get_mut().fast = Some(At::nowhere(Bank::Fast.room() >> 10));
        let runs = [
            ("BLTPRI were on", self, Some(true)),
            ("BLTPRI were off", self, Some(false)),
            ("there were fast RAM", &fast, None),
        ];
        for (name, scene, priority) in runs {
            let mut play = scene.start()?;
            if priority.is_none() && play.machine().symbols().is_none() {
                continue;
            }
            play.machine_mut().start_loads();
            Wiring(play.machine_mut().chips_mut()).hold_priority(priority);
            let name = loop {
                match play.run_frame() {
                    Ok(true) => {}
                    Ok(false) => break name.into(),
                    Err(_) => {
                        break format!(
                            "{name} (it crashes in frame {})",
                            play.machine().frame().number
                        );
                    }
                }
            };
            profile.what_ifs.extend(play.machine().profile().map(|it| it.load.as_what_if(name)));
        }
        Ok(())
    }
}
