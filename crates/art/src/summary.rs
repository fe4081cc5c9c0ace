//! A picture described in a few lines of text.

use std::fmt;

use crate::picture::{Transparency, highest};
use crate::{ColourMode, Picture};

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        lines.extend(self.format.map(|format| ("format", format.to_string())));
        if self.is_empty() {
            lines.push(("size", "0 x 0, a palette only".to_owned()));
        } else {
            lines.push(("size", format!("{} x {}", self.width, self.height)));
            lines.push(("planes", self.depth.to_string()));
            lines.push(("mode", self.describe_mode()));
            lines.extend(self.indices().map(|all| ("highest index", highest(all).to_string())));
            lines.push(("transparency", self.describe_transparency()));
        }
        lines.extend(self.hot_spot.map(|(x, y)| ("hot spot", format!("{x}, {y}"))));
        if !self.palette.is_empty() {
            lines.push(("palette", format!("{} colours", self.palette.len())));
        }
        for eight in self.palette.chunks(8) {
            let hex = eight.iter().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}"));
            lines.push(("", hex.collect::<Vec<_>>().join(" ")));
        }
        lines.extend(self.warnings.iter().map(|warning| ("warning", warning.to_string())));
        let lines: Vec<_> = lines.iter().map(|(name, value)| format!("{name:14}{value}")).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl Picture {
    fn describe_mode(&self) -> String {
        let colours = match self.mode {
            ColourMode::Plain if self.indices().is_none() => "true colour",
            ColourMode::Plain => "indexed",
            ColourMode::Ehb => "EHB",
            ColourMode::Ham => "HAM",
        };
        let hires = if self.hires { ", hires" } else { "" };
        let interlaced = if self.interlaced { ", interlaced" } else { "" };
        format!("{colours}{hires}{interlaced}")
    }

    fn describe_transparency(&self) -> String {
        match self.transparency {
            Transparency::None if self.indices().is_some() => "none (as a BOB, index 0)".to_owned(),
            Transparency::None => "none".to_owned(),
            Transparency::Index(index) => format!("index {index}"),
            Transparency::Mask(_) => "mask".to_owned(),
        }
    }
}
