//! INTENA, INTREQ and the level that they put on the 68000's pins.

use blitbob_blitter::Slots;
use serde::{Deserialize, Serialize};

pub(crate) const VERTB: u16 = 1 << 5;
pub(crate) const BLIT: u16 = 1 << 6;
const INTEN: u16 = 1 << 14;

/// The level of each request bit.
const LEVELS: [u8; 14] = [1, 1, 1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6];
/// The pins follow INTREQR by this much.
pub(crate) const PIN_DELAY: Slots = Slots(3);

/// What DMACON, INTENA and INTREQ make of a write: bit 15 says whether to set or to clear.
pub(crate) fn set_or_clear(old: u16, written: u16) -> u16 {
    if written & 0x8000 == 0 { old & !written } else { old | written & 0x7FFF }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Interrupts {
    pub enabled: u16,
    pub requested: u16,
    /// The latest changes of the level, newest first, with when the pins show them.
    levels: [(Slots, u8); 4],
}

impl Interrupts {
    /// Requests interrupts in such a way that INTREQR shows them in slot `seen`.
    #[inline]
    pub fn request(&mut self, bits: u16, seen: Slots) {
        self.requested |= bits;
        self.changed(seen);
    }

    #[inline]
    pub fn changed(&mut self, seen: Slots) {
        let pending = self.enabled & self.requested & (INTEN - 1);
        let level = match pending.checked_ilog2() {
            Some(bit) if self.enabled & INTEN != 0 => LEVELS[bit as usize],
            _ => 0,
        };
        if level != self.levels[0].1 {
            self.levels.rotate_right(1);
            self.levels[0] = (seen + PIN_DELAY, level);
        }
    }

    #[cfg(feature = "m68k")]
    pub fn pins(&self, at: Slots) -> u8 {
        self.levels.iter().find(|(from, _)| *from <= at).map_or(0, |&(_, level)| level)
    }

    /// Whether a change has yet to reach the pins.
    #[cfg(feature = "m68k")]
    pub fn pins_will_change(&self, after: Slots) -> bool {
        self.levels[0].0 > after
    }
}
