//! The words that a BOB is about to cover, by which a trail is later told.

use blitbob_blitter::{Channel, Registers};
use blitbob_chipset::{BlitStart, ChipRam};

use crate::blit::with_width;

/// In words. What a larger blit covers is not kept.
const LARGEST_BOB: usize = 1 << 15;
/// Nor more than this in a frame, which only blits that are cut short or instant can reach.
const MOST_COVERED: usize = 1 << 18;

#[derive(Clone, Debug, Default)]
pub(crate) struct Covered {
    /// The video frame, and how many words have been asked for in it.
    frame: u64,
    words: usize,
}

impl Covered {
    /// For a blit like a BOB's (area mode, with A, C and D), D's words in the order of writing.
    pub fn by(&mut self, start: &BlitStart, registers: &Registers) -> Box<[u16]> {
        let words = usize::from(registers.width) * usize::from(registers.height);
        let is_like_bob = !registers.is_line()
            && [Channel::A, Channel::C, Channel::D].iter().all(|&it| registers.uses(it));
        if !is_like_bob || words > LARGEST_BOB {
            return Box::default();
        }
        if std::mem::replace(&mut self.frame, start.position.frame) != start.position.frame {
            self.words = 0;
        }
        self.words += words;
        if self.words > MOST_COVERED { Box::default() } else { read(registers, start.ram, words) }
    }
}

fn read(registers: &Registers, ram: &ChipRam, words: usize) -> Box<[u16]> {
    let mut covered = vec![0; words];
    with_width(
        registers.width,
        #[inline(always)]
        |width| {
            for (words, row) in covered.chunks_exact_mut(width).zip(registers.rows(Channel::D)) {
                if let Some(found) = ram.as_chunks().0[ram.place(row).0 as usize / 2..].get(..width)
                {
                    words
                        .iter_mut()
                        .zip(found)
                        .for_each(|(word, it)| *word = u16::from_be_bytes(*it));
                } else {
                    (0..).zip(&mut *words).for_each(|(n, word)| *word = ram.word(row + 2 * n));
                }
                if registers.is_descending() {
                    words.reverse();
                }
            }
        },
    );
    covered.into()
}
