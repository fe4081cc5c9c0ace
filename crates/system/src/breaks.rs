//! The instructions and the writes at which a run stops.

use std::ops::Range;

use crate::Address;

/// So many bins share out the addresses of instructions: one for each word of 4 KiB.
pub(crate) const BINS: usize = 2048;

/// The bin of an instruction. Only those in the bin of a breakpoint leave the fast paths.
#[inline]
pub(crate) fn bin(pc: u32) -> usize {
    pc as usize / 2 % BINS
}

/// Breakpoints and watches. Stopping at one changes nothing of the run.
#[derive(Clone, Debug, Default)]
pub struct Breaks {
    /// The run stops before each of these instructions.
    pub breakpoints: Vec<Address>,
    /// It stops after an instruction that writes any of these bytes.
    pub watches: Vec<Range<Address>>,
}

impl Breaks {
    pub(crate) fn bins(&self) -> [bool; BINS] {
        let mut bins = [false; BINS];
        self.breakpoints.iter().for_each(|pc| bins[bin(pc.0)] = true);
        bins
    }

    /// Whether any bits of `lanes` in the word at an address are watched.
    pub(crate) fn watches(&self, word: Address, lanes: u16) -> bool {
        let bytes = [(word, 0xFF00), (word + 1, 0x00FF)];
        let is_watched = |byte| self.watches.iter().any(|range| range.contains(&byte));
        bytes.into_iter().any(|(byte, lane)| lanes & lane != 0 && is_watched(byte))
    }
}
