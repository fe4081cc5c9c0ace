//! Which BOB last covered each word of chip RAM, and what was there before any did.

use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;

use crate::blit::{Blit, with_width};

/// It costs nothing until a BOB is drawn.
#[derive(Clone, Debug, Default)]
pub(super) struct Cover {
    /// For each word, the BOB's number, or 0 if none is being watched.
    numbers: Vec<u16>,
    clean: Vec<u16>,
    latest: u16,
}

/// A word that is not as it was before it was covered.
pub(super) struct Changed {
    /// Its number in the blit.
    pub n: u32,
    pub at: ChipAddr,
    /// The bits that differ.
    pub wrong: u16,
}

impl Cover {
    /// Takes in the words that a draw has covered, and gives its number.
    pub fn add(&mut self, draw: &Blit, ram: &ChipRam) -> u16 {
        self.numbers.resize(ram.len() / 2, 0);
        self.clean.resize(ram.len() / 2, 0);
        self.latest = self.latest.checked_add(1).unwrap_or(1);
        let latest = self.latest;
        each_row(
            draw,
            ram,
            #[inline(always)]
            |first, words| {
                let covered = &draw.covered[first..][..words.len()];
                let cells = self.numbers[words.clone()].iter_mut().zip(&mut self.clean[words]);
                let cover = |((number, clean), &word): ((&mut u16, &mut u16), &u16)| {
                    (*clean, *number) = (if *number == 0 { word } else { *clean }, latest);
                };
                if draw.registers.is_descending() {
                    cells.zip(covered.iter().rev()).for_each(cover);
                } else {
                    cells.zip(covered).for_each(cover);
                }
            },
        );
        latest
    }

    /// Forgets the words that the draw with this `number` was the last to cover, and gives those
    /// of them that have not been put back.
    pub fn remove(&mut self, draw: &Blit, number: u16, ram: &ChipRam) -> Vec<Changed> {
        let mut changed = Vec::new();
        each_row(
            draw,
            ram,
            #[inline(always)]
            |first, words| {
                let (numbers, clean) =
                    (&mut self.numbers[words.clone()], &self.clean[words.clone()]);
                let now = ram.as_chunks().0[words.clone()].iter().map(|&it| u16::from_be_bytes(it));
                let wrong = (numbers.iter().zip(clean).zip(now))
                    .map(|((&by, clean), now)| if by == number { clean ^ now } else { 0 });
                if wrong.clone().fold(0, |all, bits| all | bits) != 0 {
                    let last = words.len() - 1;
                    changed.extend(wrong.enumerate().filter(|it| it.1 != 0).map(
                        |(column, wrong)| {
                            let n =
                                if draw.registers.is_descending() { last - column } else { column };
                            let at = ChipAddr(2 * (words.start + column) as u32);
                            Changed { n: (first + n) as u32, at, wrong }
                        },
                    ));
                }
                numbers.iter_mut().for_each(|by| *by = if *by == number { 0 } else { *by });
            },
        );
        changed
    }
}

/// Visits each row that a draw has covered: the number of its first word in the blit, and its words in
/// RAM. One that runs past the RAM's end is left out.
#[inline]
fn each_row(draw: &Blit, ram: &ChipRam, mut visit: impl FnMut(usize, Range<usize>)) {
    with_width(
        draw.registers.width,
        #[inline(always)]
        |width| {
            let rows = draw.registers.rows(Channel::D).take(draw.covered.len() / width);
            for (row, start) in rows.map(|start| ram.place(start).0 as usize / 2).enumerate() {
                if start + width <= ram.len() / 2 {
                    visit(row * width, start..start + width);
                }
            }
        },
    );
}
