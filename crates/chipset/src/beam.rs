//! The beam counters.

use std::fmt;

use blitbob_blitter::{Agnus, Slots};
use serde::{Deserialize, Serialize};

use crate::{Config, Video};

pub(crate) const SHORT_LINE: u16 = 227;
pub(crate) const LONG_LINE: u16 = 228;

/// Where the beam is, by Agnus's own counters. VHPOSR reads five slots ahead of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Position {
    /// Vertical blanks since the start.
    pub frame: u64,
    /// The raster line.
    pub line: u16,
    /// The slot in that line.
    pub slot: u16,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, slot {}", self.line, self.slot)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Beam {
    /// The coming slot: everything before it is decided.
    pub now: Slots,
    pub frame: u64,
    pub frame_start: Slots,
    pub line: u16,
    pub line_start: Slots,
    pub line_len: u16,
}

impl Beam {
    pub fn new() -> Self {
        let start = Slots(0);
        Self {
            now: start,
            frame: 0,
            frame_start: start,
            line: 0,
            line_start: start,
            line_len: SHORT_LINE,
        }
    }

    #[inline]
    pub fn slot(&self) -> u16 {
        (self.now.0 - self.line_start.0) as u16
    }

    #[inline]
    pub fn time_of(&self, slot: u16) -> Slots {
        Slots(self.line_start.0 + u64::from(slot))
    }

    #[inline]
    pub fn line_end(&self) -> Slots {
        self.time_of(self.line_len)
    }

    #[inline]
    pub fn in_frame(&self, time: Slots) -> Slots {
        Slots(time.0 - self.frame_start.0)
    }

    pub fn position(&self) -> Position {
        Position { frame: self.frame, line: self.line, slot: self.slot() }
    }

    /// Starts the next line, which is line 0 after the last.
    #[inline]
    pub fn next_line(&mut self, video: Video) {
        self.line_start = self.now;
        self.line += 1;
        if video == Video::Ntsc {
            self.line_len = SHORT_LINE + LONG_LINE - self.line_len;
        }
        if self.line == video.lines() {
            (self.line, self.frame_start) = (0, self.now);
            self.frame += 1;
        }
    }

    /// When a later line of this frame begins. The one after the last is the vertical blank.
    pub fn start_of(&self, line: u16, video: Video) -> Slots {
        let lines = u64::from(line - self.line);
        let long_lines = match video {
            Video::Pal => 0,
            Video::Ntsc => u64::midpoint(lines, u64::from(self.line_len == LONG_LINE)),
        };
        self.line_start + Slots(lines * u64::from(SHORT_LINE) + long_lines)
    }

    /// VPOSR and VHPOSR. The line number steps two slots after the slot number wraps.
    pub fn registers(&self, config: Config) -> [u16; 2] {
        let ahead = self.slot() + 5;
        let line = (self.line + u16::from(ahead >= self.line_len + 2)) % config.video.lines();
        let ecs = if config.agnus == Agnus::Ecs { 0x2000 } else { 0 };
        let ntsc = if config.video == Video::Ntsc { 0x1000 } else { 0 };
        [0x8000 | ecs | ntsc | line >> 8, line << 8 | (ahead % self.line_len)]
    }

    pub fn is_possible(&self, video: Video) -> bool {
        let longest = if video == Video::Pal { SHORT_LINE } else { LONG_LINE };
        self.line < video.lines()
            && (SHORT_LINE..=longest).contains(&self.line_len)
            && self.now.0 < 1 << 62
            && self.frame < 1 << 62
            && self.frame_start <= self.line_start
            && self.line_start <= self.now
            && self.now < self.line_end()
            && self.in_frame(self.line_start).0 <= u64::from(self.line) * u64::from(longest)
    }
}
