//! Finding a symbol that a program reaches once in each of its passes.

use super::play::Role;
use std::collections::BTreeMap;

use blitbob_analysis::Detail;
use blitbob_chipset::NEVER;
use blitbob_system::{Address, Stop};

use super::Scene;
use crate::Result;
use crate::machine::Pause;

/// The search looks at so many video frames, at the end of the run.
const FRAMES_WATCHED: u64 = 60;
/// No game takes more video frames for a pass.
const LONGEST_PASS: u64 = 6;
/// What people call their main loops.
const LIKELY_NAMES: [&str; 5] = ["main", "loop", "frame", "step", "update"];

#[derive(Default)]
struct Arrivals {
    count: u64,
    /// In how many interrupts, and then in how many calls.
    depth: (u8, usize),
}

impl Scene {
    /// The symbol that is most likely to serve as `program.step`, if any is reached at a steady pace.
    pub fn likely_step(&self) -> Result<Option<String>> {
        let mut play = self.start()?;
        play.machine.set_detail(Detail::Off);
        while play.run_frame().unwrap_or(false) {}
        // The last frames before an exit are the program's leaving.
        let from = play.machine.frame().number.saturating_sub(3 * FRAMES_WATCHED / 2);
        let mut play = self.start()?;
        play.machine.set_detail(Detail::Off);
        play.role = Role::Input;
        while play.machine.frame().number < from {
            play.run_frame()?;
        }

        let symbols = play.machine.names().0.cloned().unwrap_or_default();
        let mut arrivals: BTreeMap<Address, Arrivals> =
            symbols.routines().map(|(_, at)| (at, Arrivals::default())).collect();
        play.machine.goals_mut().breaks.breakpoints = arrivals.keys().copied().collect();
        let end = play.machine.chips().position().frame + FRAMES_WATCHED;
        while play.machine.chips().position().frame < end
            && let Ok(pause) = play.run_part(NEVER)
        {
            let Pause::Break(Stop::Breakpoint(at)) = pause else { continue };
            let (machine, seen) = (&mut play.machine, arrivals.entry(at).or_default());
            seen.count += 1;
            seen.depth = (machine.probes().interrupts(), machine.probes().callers().all().count());
            if seen.count > FRAMES_WATCHED + 1 {
                arrivals.remove(&at);
                machine.goals_mut().breaks.breakpoints.retain(|other| *other != at);
            }
        }

        let steady =
            symbols.routines().filter_map(|(name, at)| Some((name, at, arrivals.get(&at)?)));
        let steady = steady.filter(|&(name, at, seen)| {
            seen.count >= FRAMES_WATCHED / LONGEST_PASS && symbols.find(name) == Ok(Some(at))
        });
        let best = steady.min_by_key(|&(name, at, seen)| {
            let is_likely = LIKELY_NAMES.iter().any(|part| name.to_lowercase().contains(part));
            (seen.depth, !is_likely, std::cmp::Reverse(seen.count), at)
        });
        Ok(best.map(|(name, ..)| name.into()))
    }
}
