//! The record of one frame: where its time went and what happened in it.

use std::fmt;
use std::ops::Range;

use blitbob_art::Sound;
use blitbob_blitter::{ChipAddr, Registers, Slots};
use blitbob_chipset::{Callers, Origin, Position, SlotRecord};
use blitbob_helios::Purpose;

use crate::Diagnostic;

/// One frame: a pass of the handler while HeliOS is on, and otherwise a video frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// Counted from 1.
    pub number: u64,
    /// Its vertical blank.
    pub start: Slots,
    /// From then until the handler's pass ended or, without HeliOS, the last blit.
    pub busy: Slots,
    /// The handler's and Forth's own CPU time. It comes from the [`Costs`](crate::Costs) and is
    /// not emulated.
    pub modelled: Slots,
    /// Whether the pass outlasted its video frames, and so delayed the swap.
    pub overran: bool,
    /// The blits that started in it, from [`Detail::Blits`](blitbob_chipset::Detail) on.
    pub blits: Vec<Blit>,
    /// Each of its slots, at [`Detail::Slots`](blitbob_chipset::Detail).
    pub slots: Vec<SlotRecord>,
    /// The collisions that the handler found.
    pub collisions: Vec<Collision>,
    /// The sounds that animations started.
    pub sounds: Vec<Sound>,
    /// What is surely wrong in it.
    pub diagnostics: Vec<Diagnostic>,
    /// What is legal, and may be meant, but looks wrong.
    pub hints: Vec<Diagnostic>,
    /// What Forth or the program printed.
    pub printed: String,
    /// The time for which a blit of an earlier frame ran on in it.
    pub(crate) carried: Slots,
    pub(crate) fetches: Vec<Fetched>,
    pub(crate) has_blits: bool,
    /// It had more slots than are recorded.
    pub(crate) is_partial: bool,
}

impl Frame {
    /// The emulated time for which blits ran in it, also one that began in an earlier frame.
    pub fn blitter_time(&self) -> Slots {
        self.carried + Slots(self.blits.iter().map(|blit| blit.duration().0).sum())
    }

    /// The [`busy`](Self::busy) time in raster lines of 227 slots, rounded up.
    pub fn lines(&self) -> u64 {
        self.busy.0.div_ceil(227)
    }

    /// Starts the next frame's record, keeping the allocations.
    pub(crate) fn reset(&mut self) {
        self.busy = Slots(0);
        self.modelled = Slots(0);
        self.carried = Slots(0);
        self.overran = false;
        self.is_partial = false;
        self.blits.clear();
        self.slots.clear();
        self.collisions.clear();
        self.sounds.clear();
        self.diagnostics.clear();
        self.hints.clear();
        self.printed.clear();
        self.fetches.clear();
    }
}

/// Two objects that touched, or one that touched the background.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Collision {
    /// The sprite or animation installed first.
    pub this: ChipAddr,
    /// The other, or `None` for the background.
    pub other: Option<ChipAddr>,
    /// The bits that their masks share.
    pub mask: u32,
}

/// A line of one bitplane that the display read.
#[derive(Clone, Debug)]
pub(crate) struct Fetched {
    pub at: Slots,
    pub line: u16,
    pub bytes: Range<u32>,
    pub place: u16,
    pub hires: bool,
}

/// One blit. It prints as who started it and why.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Blit {
    /// The slot of the write that started it.
    pub start: Slots,
    /// The slot of its last word, or the end of the frame if it was still running then.
    pub end: Slots,
    /// Where the beam was at its start.
    pub position: Position,
    /// Who started it.
    pub origin: Origin,
    /// What it started with.
    pub registers: Registers,
    /// What the handler wanted of it, and in which plane.
    pub purpose: Option<(Purpose, u8)>,
    /// The name, or else the address, of the sprite that it served.
    pub sprite: Option<String>,
    /// The calls that led to it.
    pub(crate) callers: Callers,
}

impl Blit {
    /// From its start to its end.
    pub fn duration(&self) -> Slots {
        self.end - self.start
    }

    /// Its slots among those of its frame.
    pub(crate) fn slots<'a>(&self, frame: &'a Frame) -> &'a [SlotRecord] {
        let after = |time: Slots| frame.slots.partition_point(|slot| slot.at <= time);
        &frame.slots[after(self.start)..after(self.end.max(self.start))]
    }
}

impl fmt::Display for Blit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((purpose, plane)) = self.purpose else {
            return match self.origin {
                Origin::Host => write!(f, "blit to {}", self.registers.pointers[3]),
                origin => write!(f, "blit started by {origin}"),
            };
        };
        f.write_str(match purpose {
            Purpose::Restore => "restore",
            Purpose::Save => "save",
            Purpose::Draw => "draw",
            Purpose::Collision => "collision test",
            Purpose::Backdrop => "backdrop copy",
            _ => "set-up",
        })?;
        if let Some(sprite) = &self.sprite {
            write!(f, " of `{sprite}`")?;
        }
        write!(f, ", plane {plane}")
    }
}
