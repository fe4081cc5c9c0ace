//! What the chips tell an observer.
//!
//! A probe gets values and shared references, and gives back nothing but its [`Interest`]. That
//! chooses between paths that end in the same state, so no probe can change a run.

use std::ops::{BitOr, Range};

use blitbob_blitter::{Blitter, Channel, ChipAddr, Reg, Slots, Writer};

use crate::slot::SlotNotes;
use crate::{ChipRam, FetchedLine, Lacking, LineRecord, Position, SlotRecord};

/// The dearer things that a probe wants to be told. It is always told the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interest(u8);

impl Interest {
    /// Nothing that slows a run down.
    pub const NONE: Self = Self(0);
    /// Every [slot](ChipProbe::slot). The blitter and the 68000 are stepped.
    pub const SLOTS: Self = Self(1);
    /// Every instruction of the 68000, of which none is skipped.
    pub const INSTRUCTIONS: Self = Self(2);
    /// What is behind each pixel: every [word shown](ChipProbe::plane_word) and
    /// [line drawn](ChipProbe::line_drawn).
    pub const PIXELS: Self = Self(4);
    /// The time of each instruction of the 68000, with the turns of waiting loops told in bulk.
    pub const TIMES: Self = Self(8);
    /// Every word that the blitter [moves](ChipProbe::transferred), by the end of its line.
    pub const TRANSFERS: Self = Self(16);

    /// Whether it includes any of `other`.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Itself if it `is_wanted`, and otherwise nothing.
    #[must_use]
    pub fn when(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { Self::NONE }
    }
}

impl BitOr for Interest {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Who makes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Master {
    /// Native code.
    Host,
    /// The 68000.
    Cpu,
    /// The Copper, by its instruction at this address.
    Copper(ChipAddr),
}

impl Master {
    #[inline]
    pub(crate) fn writer(self) -> Writer {
        if matches!(self, Self::Copper(_)) { Writer::Copper } else { Writer::Cpu }
    }
}

/// A write to any custom register but a colour.
#[derive(Clone, Copy, Debug)]
pub struct RegisterWrite {
    /// Its slot.
    pub at: Slots,
    /// The register.
    pub reg: Reg,
    /// What is written.
    pub value: u16,
    /// Who writes.
    pub by: Master,
    /// The 68000 wrote a byte, which reached both halves.
    pub is_byte: bool,
    /// It is one of the blitter's registers, and a blit has not ended.
    pub disturbs_blit: bool,
}

/// A write to BLTSIZE or BLTSIZH.
#[derive(Clone, Copy, Debug)]
pub struct BlitStart<'a> {
    /// Its slot.
    pub at: Slots,
    /// That slot's place on the screen.
    pub position: Position,
    /// Who wrote it.
    pub by: Master,
    /// The blit before had not ended.
    pub disturbs_blit: bool,
    /// The blitter, just after the write.
    pub blitter: &'a Blitter,
    /// Chip RAM, before the blit has moved a word.
    pub ram: &'a ChipRam,
}

/// A word that the display fetches. Any blit that could write it has been run up to its slot.
#[derive(Clone, Copy, Debug)]
pub struct PlaneWord<'a> {
    /// The slot of the fetch.
    pub at: Slots,
    /// That slot's number in its line.
    pub slot: u16,
    /// From 0.
    pub plane: u8,
    /// Where the word is.
    pub address: ChipAddr,
    /// The blitter.
    pub blitter: &'a Blitter,
}

/// How far the Copper had come as a frame ended.
#[derive(Clone, Copy, Debug)]
pub struct CopperEnd {
    /// The last instruction that it fetched.
    pub last: ChipAddr,
    /// That was a MOVE to a register that it may not write, which stopped it.
    pub halted: bool,
}

/// An observer of the chips. `()` is the one that looks away.
///
/// Addresses of words are within the RAM that is fitted.
pub trait ChipProbe {
    /// What it wants beyond the usual.
    fn wants(&self) -> Interest {
        Interest::NONE
    }

    /// A register is written. For native code's writes to an idle blitter this may be left out.
    fn register_written(&mut self, _: &RegisterWrite) {}

    /// A colour register is written, in a slot of the present line.
    fn colour_written(&mut self, _index: usize, _colour: u16, _slot: u16, _by: Master) {}

    /// A write-only register is read, and so takes the word that was last on the bus.
    fn write_only_read(&mut self, _: Reg, _by: Master) {}

    /// A blit is started.
    fn blit_started(&mut self, _: &BlitStart) {}

    /// With [`Interest::TRANSFERS`], a channel of the blitter has moved the words of these bytes.
    fn transferred(&mut self, _: Channel, _: Range<ChipAddr>) {}

    /// So many of those that D has written were as they had been.
    fn left_unchanged(&mut self, _words: u32) {}

    /// The last word of a blit was written in this slot.
    fn blit_ended(&mut self, _at: Slots) {}

    /// The 68000 reads a word that the running blit, which has caught up, may write.
    fn read_in_blit(&mut self, _: ChipAddr, _: &Blitter) {}

    /// The 68000 writes a word that the running blit, which has caught up, may read or write.
    fn write_in_blit(&mut self, _: ChipAddr, _: &Blitter) {}

    /// A word is read by DMA other than the blitter's and the display's, or by the 68000 during a blit.
    fn word_read(&mut self, _: ChipAddr) {}

    /// A word is written by the 68000.
    fn word_written(&mut self, _: ChipAddr) {}

    /// Words are filled by the disk or by native code.
    fn loaded(&mut self, _: Range<ChipAddr>) {}

    /// Native code fills some bytes of a memory that is not chip RAM.
    fn loaded_elsewhere(&mut self, _: Range<u32>) {}

    /// The Copper goes to a list.
    fn copper_jumped(&mut self, _: ChipAddr) {}

    /// The Copper fetches the first word of an instruction. With `danger` it may write the blitter.
    fn copper_fetched(&mut self, _: ChipAddr, _word: u16, _danger: bool) {}

    /// The Copper has fetched a whole instruction, in this slot.
    fn copper_ran(&mut self, _: ChipAddr, _words: [u16; 2], _at: Slots) {}

    /// DMA fetches a word for one of a sprite's registers, in this slot.
    fn sprite_fetched(&mut self, _: Reg, _: ChipAddr, _word: u16, _at: Slots) {}

    /// The display has made all of a line's fetches.
    fn line_fetched(&mut self, _: &FetchedLine) {}

    /// With [`Interest::PIXELS`], the display fetches a word.
    fn plane_word(&mut self, _: &PlaneWord) {}

    /// With [`Interest::PIXELS`], Denise draws a raster line.
    fn line_drawn(&mut self, _line: u16, _: LineRecord) {}

    /// A video frame ends, in which the Copper may have run.
    fn frame_ended(&mut self, _: Option<CopperEnd>) {}

    /// Something is used that is not emulated.
    fn lacks(&mut self, _: Lacking, _by: Master) {}

    /// With [`Interest::SLOTS`], a slot has passed.
    fn slot(&mut self, _: &SlotRecord) {}
}

impl ChipProbe for () {}

/// A probe, and what it is yet to be told of the present slot.
pub(crate) struct Watch<'a, P: ?Sized> {
    pub probe: &'a mut P,
    pub slot: SlotNotes,
}

impl<P: ChipProbe + ?Sized> Watch<'_, P> {
    #[inline]
    pub fn wants(&self, interest: Interest) -> bool {
        self.probe.wants().has(interest)
    }
}
