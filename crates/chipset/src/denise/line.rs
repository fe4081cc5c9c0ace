//! All that a line is drawn from. It is drawn as its frame ends, and only if that has changed.

use blitbob_blitter::Reg;

use super::registers::{Registers, Write};
use super::shifters::{Load, Shifting};
use super::sprites::chooses_planes;
use crate::registers::names::CLXCON;

/// More bytes than a plane fetches in a lores line. A hires one has two such parts.
const PART: usize = 64;
/// There are six planes in lores, and four in hires.
const PARTS: usize = 8;

/// How the words of a line were fetched, if their loads are evenly spaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// The slot of the first load.
    pub first: u16,
    pub hires: bool,
    /// How many planes were fetched, and how many words of each.
    pub depth: u8,
    pub words: u8,
}

impl Shape {
    /// How many slots its loads are apart.
    #[inline]
    pub(super) fn period(self) -> u16 {
        if self.hires { 4 } else { 8 }
    }

    /// How many parts are kept of each plane.
    #[inline]
    fn parts(self) -> usize {
        1 + usize::from(self.hires)
    }
}

/// The words of such a line, a plane at a time. Each row is kept with what follows it in RAM, since
/// a fixed length is copied and compared so much sooner.
#[derive(Clone, Debug)]
pub(super) struct WholeLine {
    pub shape: Shape,
    parts: [[u8; PART]; PARTS],
    /// What the data registers of the other planes hold.
    others: [u16; 6],
}

impl Default for WholeLine {
    fn default() -> Self {
        Self { shape: Shape::default(), parts: [[0; PART]; PARTS], others: [0; 6] }
    }
}

impl WholeLine {
    /// `row` gives a plane's bytes, to the end of the RAM. It leaves each plane's last word in `data`,
    /// or gives nothing if a row is too near to that end.
    #[inline]
    pub fn set<'a>(
        &mut self,
        shape: Shape,
        row: impl Fn(usize) -> &'a [u8],
        data: &mut [u16; 6],
    ) -> Option<()> {
        self.others = *data;
        for plane in 0..usize::from(shape.depth).min(data.len()) {
            let (parts, _) = row(plane).as_chunks();
            if shape.hires {
                *self.parts.as_chunks_mut::<2>().0.get_mut(plane)? = *parts.first_chunk()?;
            } else {
                self.parts[plane] = *parts.first()?;
            }
            let last = parts.as_flattened().as_chunks().0.get(usize::from(shape.words) - 1)?;
            data[plane] = u16::from_be_bytes(*last);
            self.others[plane] = 0;
        }
        self.shape = shape;
        Some(())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.words == 0
    }

    #[inline]
    pub fn clear(&mut self) {
        self.shape = Shape::default();
    }

    /// A plane's words, and some bytes more.
    #[inline]
    pub fn row(&self, plane: usize) -> &[u8] {
        self.parts[plane * self.shape.parts()..][..self.shape.parts()].as_flattened()
    }

    /// The same words, as they were loaded.
    pub fn loads(&self) -> impl Iterator<Item = Load> {
        (0..self.shape.words.into()).map(|n: u16| {
            let mut words = self.others;
            for (plane, word) in words.iter_mut().enumerate().take(self.shape.depth.into()) {
                *word = u16::from_be_bytes(self.row(plane).as_chunks().0[usize::from(n)]);
            }
            Load { slot: self.shape.first + n * self.shape.period(), words }
        })
    }

    /// Becomes like `new`, and says whether it was so already.
    #[inline]
    fn was_like(&mut self, new: &Self) -> bool {
        let used = usize::from(new.shape.depth) * new.shape.parts();
        let mut is_same = self.shape == new.shape && (new.is_empty() || self.others == new.others);
        for (part, new) in self.parts.iter_mut().zip(&new.parts).take(used) {
            if !is_same || differ(part, new) {
                (*part, is_same) = (*new, false);
            }
        }
        (self.shape, self.others) = (new.shape, new.others);
        is_same
    }
}

/// `!=` would be a call.
#[inline]
fn differ(old: &[u8; PART], new: &[u8; PART]) -> bool {
    old.iter().zip(new).fold(0, |all, (old, new)| all | old ^ new) != 0
}

/// A raster line as Denise is given it.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// As it begins.
    pub registers: Registers,
    /// In the order of their positions.
    pub writes: Vec<Write>,
    /// The loads of the holding stage, or else all of them at once.
    pub loads: Vec<Load>,
    pub whole: WholeLine,
    /// The slot of the first, also if its words were not wanted.
    pub first_load: Option<u16>,
    /// It is not among the lines at the top that are never drawn.
    pub is_drawn: bool,
    /// It is drawn, and has planes.
    pub is_shown: bool,
}

impl Line {
    /// Becomes like `new`, and says whether it was so already.
    #[inline]
    pub fn was_like(&mut self, new: &Self) -> bool {
        let has_same_words = self.whole.was_like(&new.whole);
        let is_otherwise_same = self.loads.is_empty()
            && new.loads.is_empty()
            && (self.first_load, self.is_drawn, self.is_shown)
                == (new.first_load, new.is_drawn, new.is_shown)
            && self.registers == new.registers
            && self.writes == new.writes;
        if !is_otherwise_same {
            self.registers.clone_from(&new.registers);
            self.writes.clone_from(&new.writes);
            self.loads.clone_from(&new.loads);
            (self.first_load, self.is_drawn, self.is_shown) =
                (new.first_load, new.is_drawn, new.is_shown);
        }
        has_same_words && is_otherwise_same
    }

    /// Turns the whole line into loads, so that more can join them.
    #[inline]
    pub fn split(&mut self) {
        if !self.whole.is_empty() {
            self.loads.extend(self.whole.loads());
            self.whole.clear();
        }
    }

    /// The slots of its first load and its last.
    #[inline]
    fn load_slots(&self) -> Option<[u16; 2]> {
        let shape = self.whole.shape;
        match shape.words.checked_sub(1) {
            Some(more) => Some([shape.first, shape.first + u16::from(more) * shape.period()]),
            None => Some([self.loads.first()?.slot, self.loads.last()?.slot]),
        }
    }

    /// The slot of its first load, of which DMA made one in slot `first_fetch`.
    #[inline]
    pub fn first_load(&self, first_fetch: Option<u16>) -> Option<u16> {
        let own = self.load_slots().map(|[first, _]| first);
        own.zip(first_fetch).map(|(own, fetch)| own.min(fetch)).or(own).or(first_fetch)
    }

    #[inline]
    pub fn has_words(&self) -> bool {
        !self.whole.is_empty() || !self.loads.is_empty()
    }

    /// What its shifters obey, if it is shown.
    #[inline]
    pub fn shifting(&self) -> Option<Shifting<'_>> {
        let slots = self.load_slots().filter(|_| self.is_shown)?;
        Some(Shifting::new(&self.registers, &self.writes, slots))
    }

    #[inline]
    fn writes_to(&self, reg: Reg) -> bool {
        self.writes.iter().any(|write| Reg(write.reg) == reg)
    }

    /// Whether any of its words are hires.
    #[inline]
    pub fn is_hires(&self) -> bool {
        (self.registers.mode.hires() || self.writes_to(Reg::BPLCON0))
            && self.shifting().is_some_and(|shifting| shifting.is_hires())
    }

    /// Whether a pixel may depend on those to its left.
    #[inline]
    pub fn may_be_ham(&self) -> bool {
        self.registers.mode.ham() || self.writes_to(Reg::BPLCON0)
    }

    /// Whether its collisions may depend on its planes.
    #[inline]
    pub fn may_choose_planes(&self) -> bool {
        chooses_planes(self.registers.clxcon) || self.writes_to(CLXCON)
    }
}
