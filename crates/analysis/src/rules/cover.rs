//! Which BOB last covered each word of chip RAM, and what was there before any did.

use std::array::from_fn;
use std::borrow::Cow;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;

use crate::blit::Blit;
use crate::eights::{self, EIGHT};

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
        if self.numbers.is_empty() {
            // Unlike `resize`, this touches no page that no BOB covers.
            [self.numbers, self.clean] = [(); 2].map(|()| vec![0; ram.len() / 2 + EIGHT]);
        }
        self.latest = self.latest.checked_add(1).unwrap_or(1);
        let (width, mut covered) = (usize::from(draw.registers.width), Cow::from(&*draw.covered));
        if draw.registers.is_descending() {
            covered.to_mut().chunks_exact_mut(width).for_each(<[u16]>::reverse);
        }
        for (first, start) in rows(draw, ram) {
            for (column, inside) in eights::of_row(width) {
                let numbers = eights::place(&mut self.numbers, start + column);
                let clean = eights::place(&mut self.clean, start + column);
                let is_fresh = from_fn(|n| inside[n] & all_if(numbers[n] == 0));
                *clean = choose(is_fresh, eights::load(&covered, first + column), *clean);
                *numbers = choose(inside, [self.latest; EIGHT], *numbers);
            }
        }
        self.latest
    }

    /// Forgets the words that the draw with this `number` was the last to cover, and gives those
    /// of them that have not been put back.
    pub fn remove(&mut self, draw: &Blit, number: u16, ram: &ChipRam) -> Vec<Changed> {
        let (width, mut changed) = (usize::from(draw.registers.width), Vec::new());
        for (first, start) in rows(draw, ram) {
            for (column, inside) in eights::of_row(width) {
                let numbers = eights::place(&mut self.numbers, start + column);
                let is_own: [_; EIGHT] = from_fn(|n| inside[n] & all_if(numbers[n] == number));
                *numbers = choose(is_own, [0; EIGHT], *numbers);
                let clean = eights::place(&mut self.clean, start + column);
                let now = eights::load_words(ram, start + column);
                let wrong: [_; EIGHT] = from_fn(|n| (clean[n] ^ now[n]) & is_own[n]);
                if wrong == [0; EIGHT] {
                    continue;
                }
                for (column, wrong) in (column..).zip(wrong).filter(|&(_, wrong)| wrong != 0) {
                    let n =
                        if draw.registers.is_descending() { width - 1 - column } else { column };
                    let at = ChipAddr(2 * (start + column) as u32);
                    changed.push(Changed { n: (first + n) as u32, at, wrong });
                }
            }
        }
        changed
    }
}

#[inline]
fn all_if(holds: bool) -> u16 {
    u16::from(holds).wrapping_neg()
}

/// The bits of `set` where `mask` has a one, and of `clear` elsewhere.
#[inline]
fn choose(mask: [u16; EIGHT], set: [u16; EIGHT], clear: [u16; EIGHT]) -> [u16; EIGHT] {
    from_fn(|n| set[n] & mask[n] | clear[n] & !mask[n])
}

/// For each row that a draw has covered, the number of its first word in the blit and of its lowest
/// in RAM. One that runs past the RAM's end is left out.
#[inline]
fn rows(draw: &Blit, ram: &ChipRam) -> impl Iterator<Item = (usize, usize)> {
    let width = usize::from(draw.registers.width);
    let starts = draw.registers.rows(Channel::D).take(draw.covered.len() / width);
    let rows = starts.enumerate().map(move |(row, at)| (row * width, ram.place(at).0 as usize / 2));
    rows.filter(move |&(_, start)| start + width <= ram.len() / 2)
}
