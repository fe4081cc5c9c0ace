//! What the display fetches, with like lines joined into bands.

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::{FetchedLine, LineShape};

use crate::display::Strip;

/// Consecutive lines that were fetched alike.
#[derive(Clone, Debug, Default)]
pub(crate) struct Band {
    /// None, if there is no band.
    rows: u16,
    line: u16,
    at: Slots,
    pub shape: LineShape,
    starts: [ChipAddr; 6],
    steps: [u32; 6],
    /// The pointers after its last line.
    next: [ChipAddr; 6],
}

impl Band {
    pub fn of(line: &FetchedLine) -> Self {
        Self {
            rows: 1,
            line: line.number(),
            at: line.time(),
            shape: line.shape(),
            starts: std::array::from_fn(|plane| line.start(plane)),
            steps: line.steps(),
            next: line.pointers(),
        }
    }

    /// Takes a line in if it goes on with the band, and says whether it does.
    #[inline]
    pub fn grow(&mut self, line: &FetchedLine) -> bool {
        let pointers = line.pointers();
        let goes_on = self.rows > 0
            && self.line + self.rows == line.number()
            && self.shape == line.shape()
            && self.steps == line.steps()
            && (0..6).fold(0, |all, n| all | (self.next[n] + self.steps[n]).0 ^ pointers[n].0) == 0;
        if goes_on {
            self.rows += 1;
            self.next = pointers;
        }
        goes_on
    }

    /// Its rows in each plane that is fetched.
    pub fn strips(&self) -> impl Iterator<Item = Strip> {
        let planes = (0..6).filter(|&plane| self.rows > 0 && self.shape.bytes(plane) > 0);
        planes.map(|plane| Strip {
            plane: plane as u8,
            line: self.line,
            start: self.starts[plane].0,
            stride: self.steps[plane],
            rows: self.rows.into(),
            bytes: self.shape.bytes(plane),
            at: self.at,
        })
    }
}
