//! Who last wrote each word of chip RAM, and which words have since been run as instructions.

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;
use blitbob_system::Address;

use crate::blit::plotted;
use crate::{Blit, Origin};

// A word's entry is an instruction's address and these bits.
const BY_CPU: u32 = 1 << 24;
const BY_COPPER: u32 = 1 << 25;
const BLITTED: u32 = 1 << 26;
const RUN: u32 = 1 << 27;
/// In words.
const PAGE: usize = 1 << 8;
const MOST_REPLACED: usize = 1 << 12;

/// The last write to a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastWrite {
    /// The instruction that made it, or that started the blit.
    pub origin: Origin,
    /// Whether the blitter made it.
    pub blitted: bool,
}

/// It is empty, and costs nothing, until it is [started](Self::start).
#[derive(Clone, Debug, Default)]
pub(crate) struct Writers {
    entries: Vec<u32>,
    /// For each page of words, whether any has ever been run.
    run: Vec<bool>,
    /// Instructions that had been run, as they were before a blit went over them.
    replaced: BTreeMap<usize, u16>,
}

#[inline]
fn entry(origin: Origin) -> u32 {
    match origin {
        Origin::Host => 0,
        Origin::Cpu(at) => BY_CPU | at.0 & 0xFF_FFFF,
        Origin::Copper(at) => BY_COPPER | at.0 & 0xFF_FFFF,
    }
}

/// `fill`, for rows so short that its loops would be most of the work. The stores may overlap.
#[inline]
fn fill(entries: &mut [u32], entry: u32) {
    let len = entries.len();
    match len {
        0 => {}
        1..4 => [0, len / 2, len - 1].into_iter().for_each(|at| entries[at] = entry),
        4..=8 => [0, len - 4].into_iter().for_each(|at| entries[at..][..4].fill(entry)),
        _ => {
            entries.as_chunks_mut().0.fill([entry; 8]);
            entries[len - 8..].fill(entry);
        }
    }
}

impl Writers {
    /// For so many bytes of RAM.
    pub fn start(&mut self, ram: usize) {
        if self.entries.is_empty() {
            self.entries = vec![0; ram / 2];
            self.run = vec![false; ram / 2 / PAGE];
        }
    }

    pub fn is_started(&self) -> bool {
        !self.entries.is_empty()
    }

    /// A word's place among the entries, of which there is a power of two.
    #[inline]
    fn place(&self, address: ChipAddr) -> usize {
        (address.0 as usize / 2) & self.entries.len().wrapping_sub(1)
    }

    #[inline]
    pub fn store(&mut self, address: ChipAddr, origin: Origin) {
        if let Some(word) = self.entries.get_mut(address.0 as usize / 2) {
            *word = entry(origin);
        }
    }

    /// Books all the words that a blit is about to write to it.
    pub fn blit(&mut self, blit: &Blit, ram: &ChipRam) {
        let (registers, booked) = (&blit.registers, entry(blit.origin) | BLITTED);
        if registers.is_line() {
            return plotted(registers).for_each(|at| self.blit_word(at, booked, ram));
        } else if !registers.uses(Channel::D) {
            return;
        }
        let bytes = blit.hull(Channel::D);
        let wraps = bytes.start == 0 || bytes.end as usize > ram.len();
        let may_meet_code =
            wraps || self.has_run_in(bytes.start as usize / 2..bytes.end as usize / 2);
        let (mut width, mut rows) = (usize::from(registers.width), usize::from(registers.height));
        if registers.modulos[Channel::D as usize] == 0 && !registers.is_descending() {
            (width, rows) = (width * rows, 1);
        }
        for start in registers.rows(Channel::D).take(rows) {
            let words = self.place(start)..(self.place(start) + width).min(self.entries.len());
            if may_meet_code && self.has_run_in(words.clone()) {
                self.keep_replaced(words.clone(), ram);
            }
            fill(&mut self.entries[words], booked);
        }
    }

    #[inline]
    fn blit_word(&mut self, address: ChipAddr, booked: u32, ram: &ChipRam) {
        let place = self.place(address);
        if self.entries[place] & RUN != 0 {
            self.keep_replaced(place..place + 1, ram);
        }
        self.entries[place] = booked;
    }

    #[inline]
    fn has_run_in(&self, words: Range<usize>) -> bool {
        let pages = words.start / PAGE..words.end.div_ceil(PAGE);
        self.run[pages].iter().fold(false, |any, page| any | page)
    }

    #[inline(never)]
    fn keep_replaced(&mut self, words: Range<usize>, ram: &ChipRam) {
        let entries = &self.entries[words.clone()];
        if entries.iter().fold(0, |all, entry| all | entry) & RUN != 0 {
            let room = MOST_REPLACED.saturating_sub(self.replaced.len());
            let run = words.zip(entries).filter(|(_, entry)| *entry & RUN != 0).take(room);
            self.replaced.extend(run.map(|(word, _)| (word, ram.word(ChipAddr(2 * word as u32)))));
        }
    }

    /// Whether a word is being run for the first time since it was written.
    #[inline]
    pub fn is_fresh(&self, address: ChipAddr) -> bool {
        self.entries.get(self.place(address)).is_some_and(|entry| entry & RUN == 0)
    }

    /// Notes that a fresh word is run, and gives the instruction that a blit has put it in place of.
    pub fn run(&mut self, address: ChipAddr) -> Option<u16> {
        let place = self.place(address);
        self.entries[place] |= RUN;
        self.run[place / PAGE] = true;
        self.replaced.remove(&place)
    }

    #[inline]
    pub fn last(&self, address: ChipAddr) -> Option<LastWrite> {
        let entry = self.entries.get(self.place(address))? & !RUN;
        let origin = match entry & (BY_CPU | BY_COPPER) {
            BY_CPU => Origin::Cpu(Address(entry).on_bus()),
            BY_COPPER => Origin::Copper(ChipAddr(entry & 0xFF_FFFF)),
            _ => Origin::Host,
        };
        (entry != 0).then_some(LastWrite { origin, blitted: entry & BLITTED != 0 })
    }
}
