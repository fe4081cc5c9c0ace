//! The beam counters, and the length of a frame.
//!
//! Not modelled: moving the beam through VPOSW or VHPOSW, and ECS's programmable counters.

use std::fmt;

use blitbob_blitter::{Agnus, Slots};
use blitbob_snapshot::{chips as form, stored};

use crate::{Config, Video};

pub(crate) const SHORT_LINE: u16 = 227;
pub(crate) const LONG_LINE: u16 = 228;
/// A raster line of PAL, and the unit in which loads are told.
pub const LINE: Slots = Slots(SHORT_LINE as u64);
/// The time of something that is not going to happen.
pub const NEVER: Slots = Slots(u64::MAX);
/// No run gets this far, so a snapshot that claims to is damaged.
pub(crate) const END_OF_TIME: Slots = Slots(1 << 60);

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

/// The clock. Only the arbiter ever has it to change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Beam {
    /// The coming slot: everything before it is decided.
    pub now: Slots,
    pub frame: u64,
    pub frame_start: Slots,
    pub line: u16,
    pub line_start: Slots,
    pub line_len: u16,
    /// Lines since the start.
    pub lines_passed: u64,
    /// What BEAMCON0 has chosen, which need not be what the machine was built for.
    pub video: Video,
    /// LOF is clear, so the frame is a line shorter.
    pub short_frame: bool,
    /// BPLCON0's LACE, which flips LOF as each frame ends.
    pub interlaced: bool,
    pub frame_end: Slots,
}

impl Beam {
    pub fn new(video: Video) -> Self {
        let mut beam = Self { line_len: SHORT_LINE, video, ..Self::default() };
        beam.find_frame_end();
        beam
    }

    #[inline]
    pub fn slot(&self) -> u16 {
        self.slot_of(self.now)
    }

    #[inline]
    pub fn slot_of(&self, time: Slots) -> u16 {
        (time - self.line_start).0 as u16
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

    /// How many lines this frame has. One that is shortened too late ends with the present line.
    #[inline]
    pub fn lines(&self) -> u16 {
        (self.video.lines() - u16::from(self.short_frame)).max(self.line + 1)
    }

    #[inline]
    pub fn in_last_line(&self) -> bool {
        self.line_end() == self.frame_end
    }

    pub(super) fn find_frame_end(&mut self) {
        self.frame_end = self.start_of_later((self.lines() - self.line).into());
    }

    /// Starts the next line, which is line 0 after the last.
    #[inline]
    pub(super) fn next_line(&mut self) {
        self.line_start = self.now;
        self.line += 1;
        self.lines_passed += 1;
        let long = self.video == Video::Ntsc && self.line_len == SHORT_LINE;
        self.line_len = if long { LONG_LINE } else { SHORT_LINE };
        if self.now == self.frame_end {
            self.line = 0;
            self.frame += 1;
            self.frame_start = self.now;
            self.short_frame ^= self.interlaced;
            self.find_frame_end();
        }
    }

    /// Moves a copy of the beam on to the line that holds `time`.
    #[inline]
    pub fn follow(&mut self, time: Slots) {
        while time >= self.line_end() {
            self.now = self.line_end();
            self.next_line();
        }
    }

    /// When the line that is this many after the present one begins.
    pub fn start_of_later(&self, lines: u64) -> Slots {
        let this_is_long = u64::from(self.line_len == LONG_LINE);
        let long_lines = match self.video {
            Video::Pal => this_is_long.min(lines),
            Video::Ntsc => u64::midpoint(lines, this_is_long),
        };
        self.line_start + Slots(lines * u64::from(SHORT_LINE) + long_lines)
    }

    /// VPOSR and VHPOSR at a time in this line. The line number steps two slots after the slot number wraps.
    #[inline]
    pub fn registers(&self, config: Config, time: Slots) -> [u16; 2] {
        let ahead = self.slot_of(time) + 5;
        let line = match ahead >= self.line_len + 2 {
            false => self.line,
            true if self.in_last_line() => 0,
            true => self.line + 1,
        };
        let slot = ahead.checked_sub(self.line_len).unwrap_or(ahead);
        let long = if self.short_frame { 0 } else { 0x8000 };
        let ecs = if config.agnus == Agnus::Ecs { 0x2000 } else { 0 };
        let ntsc = if config.video == Video::Ntsc { 0x1000 } else { 0 };
        [long | ecs | ntsc | line >> 8, line << 8 | slot]
    }

    pub fn is_possible(&self) -> bool {
        self.line < Video::Pal.lines()
            && (SHORT_LINE..=LONG_LINE).contains(&self.line_len)
            && self.now.0.max(self.frame).max(self.lines_passed) < END_OF_TIME.0
            && self.frame_start <= self.line_start
            && self.line_start <= self.now
            && self.now < self.line_end()
            && self.in_frame(self.line_start).0 <= u64::from(self.line) * u64::from(LONG_LINE)
    }
}

stored!(Beam as form::Beam {
    now, frame, frame_start, line, line_start, line_len, lines_passed, video, short_frame,
    interlaced; ..Self::default()
});
