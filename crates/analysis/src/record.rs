//! What the chips did in one frame: its blits, and perhaps every slot.

use blitbob_blitter::{ChipAddr, Reg};
use std::collections::VecDeque;
use std::ops::Range;

use blitbob_blitter::Slots;
use blitbob_chipset::{Chipset, LINE, SlotRecord};

use crate::Blit;

/// Slots of one frame that are recorded: eight PAL frames. Later ones are left out.
pub const MAX_RECORDED_SLOTS: usize = 8 * 313 * LINE.0 as usize;
/// Room is made for a frame and a line at once, since growing would copy megabytes.
const FRAME_SLOTS: usize = 314 * LINE.0 as usize;
/// A pass may go on for minutes. Past so many blits, its earlier ones are left out.
const MOST_BLITS: usize = 1 << 18;
/// How many blits of earlier frames are kept, to name the one behind a pixel.
const EARLIER_BLITS: usize = 4096;

/// How much is recorded. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Only the use of something that is not emulated.
    #[default]
    Off,
    /// Blits, and all that the diagnostics need.
    Blits,
    /// Every slot. The blitter and the 68000 are stepped.
    Slots,
}

/// A line of one bitplane that the display read.
#[derive(Clone, Debug)]
pub struct Fetched {
    /// About when: the middle of the fetches.
    pub at: Slots,
    /// The raster line.
    pub line: u16,
    /// Its addresses.
    pub bytes: Range<u32>,
    /// Where its first bit shows, in hires pixels.
    pub place: u16,
    /// Whether a bit is one hires pixel wide rather than two.
    pub hires: bool,
}

/// An instruction that the Copper ran.
#[derive(Clone, Copy, Debug)]
pub struct CopperStep {
    /// When it fetched the second word.
    pub at: Slots,
    /// Where it is.
    pub address: ChipAddr,
    /// What it was then.
    pub words: [u16; 2],
}

/// A word that DMA fetched for a hardware sprite.
#[derive(Clone, Copy, Debug)]
pub struct SpriteWord {
    /// The register that got it.
    pub reg: Reg,
    /// Where it is.
    pub address: ChipAddr,
    /// What it was then.
    pub word: u16,
}

/// The chips' part of a frame.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Its vertical blank, or the start of a game's pass.
    pub start: Slots,
    /// The start of the next.
    pub end: Slots,
    /// The blits that started in it, from [`Detail::Blits`] on.
    pub blits: Vec<Blit>,
    /// Whether blits were being recorded.
    pub has_blits: bool,
    /// The time for which a blit of an earlier frame ran on in it.
    pub carried: Slots,
    /// Each of its slots, at [`Detail::Slots`].
    pub slots: Vec<SlotRecord>,
    /// What the display read, at [`Detail::Slots`].
    pub fetches: Vec<Fetched>,
    /// What the Copper ran, at [`Detail::Slots`].
    pub copper: Vec<CopperStep>,
    /// What the sprites fetched, at [`Detail::Slots`].
    pub sprite_words: Vec<SpriteWord>,
    /// It had more slots or blits than are recorded.
    pub is_partial: bool,
}

impl Record {
    /// The emulated time for which blits ran in it, also one that began in an earlier frame.
    pub fn blitter_time(&self) -> Slots {
        self.carried + Slots(self.blits.iter().map(|blit| blit.duration().0).sum())
    }

    /// Those of its slots in which a blit ran.
    pub fn slots_of(&self, blit: &Blit) -> &[SlotRecord] {
        let after = |time: Slots| self.slots.partition_point(|slot| slot.at <= time);
        &self.slots[after(blit.start)..after(blit.end.max(blit.start))]
    }
}

/// Keeps the record of the frame that is running.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recorder {
    /// It includes whatever was done since the last frame ended.
    pub open: Record,
    pub earlier: VecDeque<Blit>,
    /// Since when a blit that began in an earlier frame has run on in this one.
    carried_from: Option<Slots>,
}

impl Recorder {
    pub fn start_blit(&mut self, blit: Blit) {
        self.end_blit(blit.start);
        if self.open.blits.len() == MOST_BLITS {
            self.open.blits.drain(..MOST_BLITS / 2);
            self.open.is_partial = true;
        }
        self.open.blits.push(blit);
    }

    pub fn end_blit(&mut self, at: Slots) {
        if let Some(from) = self.carried_from.take() {
            self.open.carried = at - from;
        }
        if let Some(blit) = self.open.blits.last_mut() {
            blit.end = blit.end.min(at);
        }
    }

    #[inline]
    pub fn slot(&mut self, slot: &SlotRecord) {
        if self.open.slots.len() < MAX_RECORDED_SLOTS {
            if self.open.slots.len() == self.open.slots.capacity() {
                self.open.slots.reserve(FRAME_SLOTS);
            }
            self.open.slots.push(*slot);
        } else {
            self.open.is_partial = true;
        }
    }

    /// At each vertical blank that may be the frame's own.
    pub fn start_at(&mut self, blank: Slots) {
        self.open.start = blank;
        // What the handler did between frames, such as making sprites, is no part of this one.
        self.open.blits.retain(|blit| !blit.is_trusted());
        self.open.slots.retain(|slot| slot.at >= blank);
        self.open.fetches.retain(|fetch| fetch.at >= blank);
        self.open.copper.retain(|step| step.at >= blank);
        self.open.sprite_words.clear();
    }

    /// Puts the open record in the place of the `finished` one, whose allocations it keeps.
    pub fn finish(&mut self, end: Slots, finished: &mut Record, chips: &Chipset) {
        self.open.end = end;
        let runs_on = self.open.has_blits && chips.blitter().signals().working;
        self.carried_from = runs_on.then(|| chips.now());
        std::mem::swap(&mut self.open, finished);
        self.earlier.extend(self.open.blits.drain(..));
        self.earlier.drain(..self.earlier.len().saturating_sub(EARLIER_BLITS));
        self.open.slots.clear();
        self.open.fetches.clear();
        self.open.copper.clear();
        self.open.sprite_words.clear();
        self.open.carried = Slots(0);
        self.open.is_partial = false;
        // The 68000 finishes its instruction, whose last slots belong to the next frame.
        if end > finished.start {
            let first = finished.slots.partition_point(|slot| slot.at < end);
            self.open.slots.extend(finished.slots.drain(first..));
            self.open.copper.extend(finished.copper.extract_if(.., |step| step.at >= end));
        }
    }
}
