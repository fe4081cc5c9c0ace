//! Who last wrote each word of chip RAM, and which words have since been run as instructions.

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Registers};
use blitbob_chipset::ChipRam;
use blitbob_system::Address;

use crate::Origin;
use crate::blit::{plotted, with_width};

// A word's entry is an instruction's address and these bits.
const BY_CPU: u32 = 1 << 24;
const BY_COPPER: u32 = 1 << 25;
const BLITTED: u32 = 1 << 26;
const RUN: u32 = 1 << 27;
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
    /// All the words that have been run are among these.
    run: Range<usize>,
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

impl Writers {
    /// For so many bytes of RAM.
    pub fn start(&mut self, ram: usize) {
        if self.entries.is_empty() {
            self.entries = vec![0; ram / 2];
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
    pub fn blit(&mut self, registers: &Registers, origin: Origin, ram: &ChipRam) {
        let is_one_run = registers.modulos[Channel::D as usize] == 0 && !registers.is_descending();
        match registers.rows(Channel::D).next() {
            _ if registers.is_line() => {
                plotted(registers).for_each(|at| self.blit_row(at, 1, origin, ram));
            }
            _ if !registers.uses(Channel::D) => {}
            Some(first) if is_one_run => self.blit_row(
                first,
                usize::from(registers.width) * usize::from(registers.height),
                origin,
                ram,
            ),
            _ => with_width(
                registers.width,
                #[inline(always)]
                |width| {
                    for start in registers.rows(Channel::D) {
                        self.blit_row(start, width, origin, ram);
                    }
                },
            ),
        }
    }

    #[expect(clippy::inline_always, reason = "see `with_width`")]
    #[inline(always)]
    fn blit_row(&mut self, start: ChipAddr, words: usize, origin: Origin, ram: &ChipRam) {
        let first = self.place(start);
        if self.run.start < first + words && first < self.run.end {
            self.keep_replaced(first..first + words, ram);
        }
        let rest = self.entries.get_mut(first..).unwrap_or_default();
        match rest.get_mut(..words) {
            Some(entries) => entries.fill(entry(origin) | BLITTED),
            None => rest.fill(entry(origin) | BLITTED),
        }
    }

    #[inline(never)]
    fn keep_replaced(&mut self, words: Range<usize>, ram: &ChipRam) {
        let entries = &self.entries[words.start..words.end.min(self.entries.len())];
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
        let start = if self.run.is_empty() { place } else { self.run.start.min(place) };
        self.run = start..self.run.end.max(place + 1);
        self.replaced.remove(&place)
    }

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
