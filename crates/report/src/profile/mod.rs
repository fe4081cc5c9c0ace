//! A run's profile, with names for its addresses.

mod contrast;
mod perfetto;
mod table;

use std::collections::BTreeMap;

use blitbob_analysis::{Costs, OwnFrame, OwnFrames, Payer, Profiler};
use blitbob_chipset::LINE;
use blitbob_system::{Address, STAND_IN};
use serde::Serialize;

pub use self::contrast::Contrast;
pub use self::perfetto::Timeline;
use crate::Names;

const WORST_FRAMES: usize = 5;

/// Where a run's time went. It prints as a table.
#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    version: u32,
    load: Load,
    total: Costs,
    sites: Vec<Site>,
    routines: Vec<Named>,
    lines: Vec<Named>,
    /// The blits of instructions that have several callers.
    callers: Vec<Named>,
    sprites: Vec<Named>,
    what_ifs: Vec<WhatIf>,
}

/// The program's own frames. Loads are in raster lines.
#[derive(Clone, Debug, Serialize)]
struct Load {
    budget: u64,
    /// How many one lasts when it is on time.
    video_frames: u32,
    mean: u64,
    worst: Vec<Loaded>,
    dropped: Vec<u64>,
    frames: Vec<Loaded>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Loaded {
    frame: u64,
    lines: u64,
}

/// An instruction that started blits.
#[derive(Clone, Debug, Serialize)]
struct Site {
    address: u32,
    place: String,
    #[serde(flatten)]
    costs: Costs,
}

#[derive(Clone, Debug, Serialize)]
struct Named {
    name: String,
    #[serde(flatten)]
    costs: Costs,
}

#[derive(Clone, Debug, Serialize)]
struct WhatIf {
    name: String,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Figures {
    Measured { mean: u64, worst: u64, dropped: usize },
    Spoilt { spoilt: String },
}

impl Load {
    fn of(own: &OwnFrames) -> Self {
        let loaded = |it: &OwnFrame| Loaded { frame: it.frame, lines: it.lines() };
        let usual = own.usual_fields();
        Self {
            budget: own.field.0 / LINE.0 * u64::from(usual),
            video_frames: usual,
            mean: own.mean_lines(),
            worst: own.worst(WORST_FRAMES).iter().map(loaded).collect(),
            dropped: own.late(usual).map(|it| it.frame).collect(),
            frames: own.all().map(loaded).collect(),
        }
    }
}

/// The dearest first, by the time that is not idle.
fn ranked(named: BTreeMap<String, Costs>) -> Vec<Named> {
    let mut rows: Vec<_> = named.into_iter().map(|(name, costs)| Named { name, costs }).collect();
    rows.sort_by_key(|Named { costs, .. }| {
        let cpu = costs.cpu_working + costs.cpu_waiting_for_bus + costs.cpu_waiting_for_blitter;
        std::cmp::Reverse(costs.blitter_slots + cpu)
    });
    rows
}

impl Profile {
    /// What a profiler has counted so far.
    pub fn new(profiler: &Profiler, names: Names) -> Self {
        let mut profiler = profiler.clone();
        profiler.settle();
        let mut total = Costs::default();
        let mut instructions = BTreeMap::<_, (Costs, Vec<_>)>::new();
        let [mut routines, mut lines, mut callers, mut sprites] =
            [(); 4].map(|()| BTreeMap::<_, Costs>::new());
        for (payer, costs) in profiler.costs() {
            total += costs;
            match payer {
                &Payer::Instruction(address) => instructions.entry(address).or_default().0 += costs,
                &Payer::Blit { at, caller } => {
                    let (sum, calls) = instructions.entry(at).or_default();
                    *sum += costs;
                    calls.push((caller, costs));
                }
                Payer::Sprite(name) => *sprites.entry(name.clone()).or_default() += costs,
                Payer::Host => *routines.entry("(host)".into()).or_default() += costs,
            }
        }
        let mut sites = Vec::new();
        for (address, (costs, calls)) in instructions {
            for &(caller, costs) in calls.iter().filter(|_| calls.len() > 1) {
                let place = names.place(if caller.0 == 0 { address } else { caller });
                *callers.entry(place.to_string()).or_default() += costs;
            }
            let place = names.place(address);
            let routine = match place.symbol {
                _ if STAND_IN.contains(&address) => "(system)".into(),
                Some((name, _)) => name.into(),
                // With no symbols, code is grouped by where it lies.
                None => format!("{}..", Address(address.0 & !0xFF)),
            };
            *routines.entry(routine).or_default() += costs;
            if let Some(line) = place.short_line() {
                *lines.entry(line).or_default() += costs;
            }
            if costs.blits > 0 {
                sites.push(Site { address: address.0, place: place.to_string(), costs });
            }
        }
        sites.sort_by_key(|site| std::cmp::Reverse(site.costs.blitter_slots));
        Self {
            version: 1,
            load: Load::of(&profiler.own_frames()),
            total,
            sites,
            routines: ranked(routines),
            lines: ranked(lines),
            callers: ranked(callers),
            sprites: ranked(sprites),
            what_ifs: Vec::new(),
        }
    }

    /// Adds another run's frames, which are late if they last longer than this one's usually do.
    pub fn add_what_if(&mut self, name: &str, own: &OwnFrames) {
        self.what_ifs.push(WhatIf {
            name: name.into(),
            figures: Figures::Measured {
                mean: own.mean_lines(),
                worst: own.worst(1).first().map_or(0, OwnFrame::lines),
                dropped: own.late(self.load.video_frames).count(),
            },
        });
    }

    /// Adds a run that went another way, so that its figures could not be compared.
    pub fn add_spoilt_what_if(&mut self, name: &str, spoilt: String) {
        self.what_ifs.push(WhatIf { name: name.into(), figures: Figures::Spoilt { spoilt } });
    }

    /// The heaviest frames, first.
    pub fn worst_frames(&self) -> impl Iterator<Item = u64> {
        self.load.worst.iter().map(|it| it.frame)
    }

    /// As the JSON that the manual describes.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}
