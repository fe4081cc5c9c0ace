//! Seeing a buffer swap in what the display fetches.

use blitbob_blitter::{ChipAddr, Slots};

/// A plane that moves by fewer bytes in a frame is scrolling.
const LEAST_JUMP: u32 = 2048;

#[derive(Clone, Debug, Default)]
pub(super) struct Swaps {
    /// Where each line's first plane was last fetched from.
    shown: Vec<Option<ChipAddr>>,
    line: u16,
    in_this_frame: bool,
    latest: Option<Slots>,
}

impl Swaps {
    /// If this fetch is the first to show a swap, gives the time of the swap before.
    pub fn fetched(&mut self, at: Slots, line: u16, address: ChipAddr) -> Option<Slots> {
        if line == self.line {
            return None;
        }
        self.in_this_frame &= line > self.line;
        self.line = line;
        self.shown.resize(self.shown.len().max(usize::from(line) + 1), None);
        let before = self.shown[usize::from(line)].replace(address)?;
        if before.0.abs_diff(address.0) < LEAST_JUMP || self.in_this_frame {
            return None;
        }
        self.in_this_frame = true;
        self.latest.replace(at)
    }
}
