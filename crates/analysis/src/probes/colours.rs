//! Who wrote each colour register, and whether a program writes them as only AGA can take them.
//!
//! Programs for every Amiga also select AGA's banks, to clear them or to repeat their palette as
//! its low bits. So a write counts only if it leaves another colour than the plain writes did.

use crate::Origin;

/// BPLCON3: BANK and LOCT.
const SELECTS_OTHER_COLOURS: u16 = 0xE200;

#[derive(Clone, Debug, Default)]
pub(crate) struct Colours {
    pub writers: [Origin; 32],
    /// What they hold, and what they held after their last plain writes.
    now: [u16; 32],
    plain: [u16; 32],
    others_selected: bool,
}

impl Colours {
    pub fn new(colours: [u16; 32]) -> Self {
        Self { now: colours, plain: colours, ..Self::default() }
    }

    pub fn write_bplcon3(&mut self, value: u16) {
        self.others_selected = value & SELECTS_OTHER_COLOURS != 0;
    }

    #[inline]
    pub fn write(&mut self, index: usize, colour: u16, writer: Origin) {
        self.writers[index] = writer;
        self.now[index] = colour;
        if !self.others_selected {
            self.plain[index] = colour;
        }
    }

    /// Who has left a colour that was meant for AGA, if anyone has.
    pub fn writer_for_aga(&self) -> Option<Origin> {
        (0..32).find(|&index| self.now[index] != self.plain[index]).map(|index| self.writers[index])
    }
}
