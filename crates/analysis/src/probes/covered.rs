//! The words that a BOB is about to cover, by which a trail is later told.

use blitbob_blitter::{Channel, Registers};
use blitbob_chipset::BlitStart;

use crate::blit::read_rows;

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
        let rows = if self.words > MOST_COVERED { 0 } else { registers.height.into() };
        read_rows(registers, Channel::D, start.ram, rows).into()
    }
}
