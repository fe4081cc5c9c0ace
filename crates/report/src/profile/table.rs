//! A profile on the terminal.

use std::fmt;

use blitbob_analysis::Costs;

use super::{Figures, Named, Profile, WhatIf};

const ROWS: usize = 10;

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_load(f)?;
        self.write_rows(f, "routine", &self.routines)?;
        self.write_rows(f, "source line", &self.lines)?;
        self.write_rows(f, "caller", &self.callers)?;
        self.write_rows(f, "sprite", &self.sprites)?;
        self.write_waste(f)?;
        for WhatIf { name, figures } in &self.what_ifs {
            match figures {
                Figures::Measured { mean, worst, dropped } => {
                    writeln!(
                        f,
                        "what if {name}: mean {mean} lines, worst {worst}, {dropped} dropped"
                    )?;
                }
                Figures::Spoilt { spoilt } => writeln!(f, "what if {name}: {spoilt}")?,
            }
        }
        Ok(())
    }
}

impl Profile {
    fn write_load(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let load = &self.load;
        if load.frames.is_empty() {
            return writeln!(f, "load: unknown, as no frame ran from one idle wait to the next");
        }
        let (count, mean, budget) = (load.frames.len(), load.mean, load.budget);
        let worst = load.worst.iter().map(|it| format!("{} in frame {}", it.lines, it.frame));
        writeln!(f, "load: mean {mean} of {budget} raster lines, over {count} frames of its own")?;
        if let count @ 2.. = load.video_frames {
            let one = budget / u64::from(count);
            writeln!(
                f,
                "most take {count} video frames; to take one, the load must be under {one}"
            )?;
        }
        writeln!(f, "worst: {}", worst.collect::<Vec<_>>().join(", "))?;
        let first: Vec<_> = load.dropped.iter().take(ROWS).map(u64::to_string).collect();
        match load.dropped.len() {
            0 if load.video_frames > 1 => writeln!(f, "dropped: no more, at that lower rate"),
            0 => writeln!(f, "dropped: none"),
            1 => writeln!(f, "dropped: 1, in frame {}", first[0]),
            count => writeln!(f, "dropped: {count}, first in frames {}", first.join(", ")),
        }
    }

    fn write_rows(&self, f: &mut fmt::Formatter<'_>, title: &str, rows: &[Named]) -> fmt::Result {
        if rows.is_empty() {
            return Ok(());
        }
        let heads = ["blits", "blitter", "display", "working", "blit wait", "bus wait", "idle"];
        writeln!(f, "\n{:24}{}", format!("slots by {title}"), heads.map(cell).concat())?;
        let all = Named { name: "the whole run".into(), costs: self.total };
        for Named { name, costs } in rows.iter().take(ROWS).chain([&all]) {
            let counts = [
                costs.blits,
                costs.blitter_slots,
                costs.lost_to_display,
                costs.cpu_working,
                costs.cpu_waiting_for_blitter,
                costs.cpu_waiting_for_bus,
                costs.cpu_idle,
            ];
            writeln!(f, "{name:24.24}{}", counts.map(cell).concat())?;
        }
        Ok(())
    }

    fn write_waste(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waste =
            |it: &Costs| [it.words_unseen, it.words_unchanged, it.words_ignored, it.words_spare];
        let sites = self.sites.iter().map(|site| (&site.place, site.costs));
        let mut rows: Vec<_> =
            sites.chain(self.sprites.iter().map(|it| (&it.name, it.costs))).collect();
        rows.retain(|(_, costs)| waste(costs) != [0; 4]);
        rows.sort_by_key(|(_, costs)| std::cmp::Reverse(waste(costs).iter().sum::<u64>()));
        if !rows.is_empty() {
            let heads = ["moved", "unseen", "unchanged", "ignored", "spare"];
            writeln!(f, "\n{:44}{}", "wasted words", heads.map(cell).concat())?;
        }
        rows.iter().take(ROWS).try_for_each(|(name, costs)| {
            writeln!(f, "{name:44.44}{}{}", cell(costs.transfers), waste(costs).map(cell).concat())
        })
    }
}

fn cell(text: impl fmt::Display) -> String {
    format!(" {text:>9}")
}
