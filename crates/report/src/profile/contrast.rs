//! Two builds' profiles, side by side.

use std::collections::BTreeMap;
use std::fmt;

use blitbob_analysis::Costs;
use serde::Serialize;

use super::{Load, Profile};

const ROWS: usize = 10;

/// What has become quicker or slower from one build to another. It prints as a table.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    old_load: Load,
    new_load: Load,
    /// The greatest change first.
    routines: Vec<Change>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Change {
    name: String,
    old: Time,
    new: Time,
}

/// Slots over the whole run, without idle waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct Time {
    cpu: u64,
    blitter: u64,
}

impl Time {
    fn of(costs: &Costs) -> Self {
        let cpu = costs.cpu_working + costs.cpu_waiting_for_bus + costs.cpu_waiting_for_blitter;
        Self { cpu, blitter: costs.blitter_slots }
    }

    fn total(self) -> u64 {
        self.cpu + self.blitter
    }
}

impl Contrast {
    /// Of two runs that have done the same work.
    pub fn between(old: &Profile, new: &Profile) -> Self {
        let mut by_name = BTreeMap::<&str, Change>::new();
        for row in &old.routines {
            by_name.entry(&row.name).or_default().old = Time::of(&row.costs);
        }
        for row in &new.routines {
            by_name.entry(&row.name).or_default().new = Time::of(&row.costs);
        }
        let named =
            by_name.into_iter().map(|(name, change)| Change { name: name.into(), ..change });
        let mut routines: Vec<_> = named.filter(|it| it.old.total() + it.new.total() > 0).collect();
        routines.sort_by_key(|it| std::cmp::Reverse(it.old.total().abs_diff(it.new.total())));
        Self { old_load: old.load.clone(), new_load: new.load.clone(), routines }
    }

    /// Whether the new build is quicker or slower, in a sentence.
    pub fn verdict(&self) -> String {
        let means = [&self.old_load, &self.new_load].map(|load| {
            let lines: u64 = load.frames.iter().map(|it| it.lines).sum();
            (100 * lines).checked_div(load.frames.len() as u64).filter(|&mean| mean > 0)
        });
        let [Some(old), Some(new)] = means else {
            return "the loads are unknown, as no frame ran from one idle wait to the next".into();
        };
        match (100 * old.abs_diff(new) + old / 2) / old {
            0 => "the new build has the same load, to within half a percent".into(),
            percent if new < old => {
                format!("the new build is quicker: a frame has {percent}% less load")
            }
            percent => format!("the new build is slower: a frame has {percent}% more load"),
        }
    }
}

impl fmt::Display for Contrast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n\n{:28}{:>11}{:>11}", self.verdict(), "", "old", "new")?;
        let figures = |load: &Load| {
            [
                load.mean,
                load.worst.first().map_or(0, |it| it.lines),
                load.dropped.len() as u64,
                load.video_frames.into(),
            ]
        };
        let names =
            ["mean load, raster lines", "worst load", "dropped frames", "video frames to a pass"];
        for (name, (old, new)) in
            names.into_iter().zip(figures(&self.old_load).into_iter().zip(figures(&self.new_load)))
        {
            writeln!(f, "{name:28}{old:>11}{new:>11}")?;
        }
        let changed: Vec<_> = self.routines.iter().filter(|it| it.old != it.new).collect();
        if !changed.is_empty() {
            let heads =
                ["68000, old", "new", "blits, old", "new", "change"].map(|it| format!("{it:>11}"));
            writeln!(f, "\n{:28}{}", "slots by routine", heads.concat())?;
        }
        for Change { name, old, new } in changed.iter().take(ROWS) {
            let cells = [old.cpu, new.cpu, old.blitter, new.blitter].map(|it| format!("{it:>11}"));
            writeln!(
                f,
                "{name:28.28}{}{:>+11}",
                cells.concat(),
                new.total() as i64 - old.total() as i64
            )?;
        }
        match changed.len().saturating_sub(ROWS) {
            0 => Ok(()),
            more => writeln!(f, "and {more} smaller changes"),
        }
    }
}
