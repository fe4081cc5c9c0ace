//! Noticing a program that writes colours as only AGA can take them.
//!
//! Programs for every Amiga also select AGA's banks, to clear them or to repeat their palette as
//! its low bits. So a write counts only if it leaves another colour than the plain writes did.

use crate::{Callers, Chipset, Lacking};

/// BPLCON3: BANK and LOCT.
const SELECTS_OTHER_COLOURS: u16 = 0xE200;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AgaColours {
    selected: bool,
    /// A bit for each register that has been changed so since its last plain write.
    changed: u32,
    /// What those held before.
    plain: [u16; 32],
}

impl AgaColours {
    pub fn write_bplcon3(&mut self, value: u16) {
        self.selected = value & SELECTS_OTHER_COLOURS != 0;
    }
}

impl Chipset {
    /// Comes before a write to a colour register.
    #[inline]
    pub(crate) fn note_colour(&mut self, index: usize) {
        let aga = &mut self.log.aga_colours;
        if !aga.selected {
            aga.changed &= !(1 << index);
        } else if aga.changed >> index & 1 == 0 {
            aga.changed |= 1 << index;
            aga.plain[index] = self.denise.colours()[index];
        }
        self.log.colour_writers[index] = self.log.origin;
        if let Some(provenance) = &mut self.log.provenance {
            provenance.colour_written(index, self.beam.slot(), self.log.origin);
        }
    }

    /// As a frame ends.
    pub(crate) fn lack_aga_colours(&mut self) {
        let AgaColours { changed, plain, .. } = self.log.aga_colours;
        let differs = |&n: &usize| changed >> n & 1 != 0 && self.denise.colours()[n] != plain[n];
        if let Some(index) = (0..32).find(differs) {
            let writer = self.log.colour_writers[index];
            self.log.report_lack(Lacking::AgaDisplay, writer, Callers::default());
        }
    }
}
