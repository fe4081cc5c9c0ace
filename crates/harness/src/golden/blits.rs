//! A program's blits as they were when its goldens were blessed. They are never judged: they say
//! which instruction has changed once a picture has.

use crate::Invalid;
use std::collections::BTreeMap;
use std::path::Path;

use blitbob_analysis::SETTINGS;
use serde::{Deserialize, Serialize};

use crate::{Error, Machine, Result};

const VERSION: u32 = 1;
const CHANGES_TOLD: usize = 6;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BlitList {
    version: u32,
    frames: u64,
    sites: Vec<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Site {
    place: String,
    /// Its own and its caller's, which outlast a change of address.
    routines: String,
    blits: u64,
    settings: BTreeMap<String, [i32; 2]>,
}

impl BlitList {
    /// Of the run so far, if that is of an executable or a disk.
    pub fn of(machine: &Machine) -> Option<Self> {
        machine.names().0?;
        let sites = machine.probes().census().iter().map(|(addresses, tally)| {
            let places =
                addresses.iter().filter(|at| at.0 != 0).map(|&at| machine.names().place(at));
            let (places, routines): (Vec<_>, Vec<_>) =
                places.map(|it| (it.to_string(), it.symbol.map_or("", |it| it.0))).unzip();
            Site {
                place: places.join(", called from "),
                routines: routines.join(" "),
                blits: tally.blits,
                settings: SETTINGS.map(String::from).into_iter().zip(tally.ranges).collect(),
            }
        });
        Some(Self { version: VERSION, frames: machine.frame().number, sites: sites.collect() })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = crate::scene::source_text(path, &blitbob_art::read_file(path)?)?;
        let refuse = |cause: String| Error::from(Invalid::Syntax { path: path.into(), cause });
        let list: Self = serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if list.version != VERSION {
            return Err(Invalid::Version { path: path.into(), version: list.version }.into());
        }
        Ok(list)
    }

    /// A site to a line, so that version control shows what a blessing changed.
    pub fn to_json(&self) -> String {
        let sites: Vec<_> = self.sites.iter().map(|it| serde_json::json!(it).to_string()).collect();
        let Self { version, frames, .. } = self;
        format!(
            "{{\"version\":{version},\"frames\":{frames},\"sites\":[\n{}\n]}}\n",
            sites.join(",\n")
        )
    }

    /// How the blits differ from the `blessed` ones, the most telling first.
    pub fn changes_since(&self, blessed: &Self) -> Vec<String> {
        let (mut gone, mut new, mut pairs) =
            (blessed.sites.clone(), self.sites.clone(), Vec::new());
        let alike: [fn(&Site, &Site) -> bool; 5] = [
            |a, b| a.place == b.place && a.settings == b.settings,
            |a, b| a.routines == b.routines && a.settings == b.settings,
            |a, b| a.place == b.place,
            |a, b| a.settings == b.settings,
            |a, b| a.routines == b.routines && b.changes_since(a).len() <= 2,
        ];
        for is_alike in alike {
            gone.retain(|old| {
                let found = new.iter().position(|site| is_alike(old, site));
                pairs.extend(found.map(|place| (old.clone(), new.remove(place))));
                found.is_none()
            });
        }
        let mut changes: Vec<_> = pairs
            .iter()
            .map(|(old, site)| (site, site.changes_since(old)))
            .filter(|(_, changes)| !changes.is_empty())
            .map(|(site, changes)| format!("the blit at {}: {}", site.place, changes.join("; ")))
            .collect();
        if self.frames >= blessed.frames {
            changes.extend(gone.iter().map(|it| {
                format!("the blit that was at {} no longer starts ({} did)", it.place, it.blits)
            }));
        }
        if self.frames <= blessed.frames {
            changes.extend(new.iter().map(|it| format!("the blit at {} is new", it.place)));
        }
        if changes.is_empty() && self.frames == blessed.frames {
            changes.extend(pairs.iter().filter(|(old, site)| old.blits != site.blits).map(
                |(old, Site { place, blits, .. })| {
                    format!("the blit at {place} starts {blits} times, and did {}", old.blits)
                },
            ));
        }
        changes.truncate(CHANGES_TOLD);
        changes
    }
}

impl Site {
    fn changes_since(&self, old: &Self) -> Vec<String> {
        let changes = self.settings.iter().filter_map(|(name, now)| {
            let was = old.settings.get(name).filter(|was| *was != now)?;
            let is_bits = name.starts_with("BLT") && !name.ends_with("MOD");
            let number =
                |value: i32| if is_bits { format!("${value:04X}") } else { value.to_string() };
            let range = |&[least, greatest]: &[i32; 2]| {
                if least == greatest {
                    number(least)
                } else {
                    format!("{} to {}", number(least), number(greatest))
                }
            };
            let of = if name.starts_with("BLT") { "" } else { "BLTSIZE's " };
            Some(format!("{of}{name} is {}, and was {}", range(now), range(was)))
        });
        changes.collect()
    }
}
