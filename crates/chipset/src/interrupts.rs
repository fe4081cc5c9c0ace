//! INTENA, INTREQ and the level that they put on the 68000's pins.

use blitbob_blitter::Slots;
use blitbob_snapshot::{chips as form, stored};

use crate::arbiter::beam::NEVER;

pub(crate) const DSKBLK: u16 = 1 << 1;
pub(crate) const VERTB: u16 = 1 << 5;
pub(crate) const BLIT: u16 = 1 << 6;
pub(crate) const DSKSYN: u16 = 1 << 12;
const INTEN: u16 = 1 << 14;
/// PORTS and EXTER, which follow the interrupt lines of CIA-A and CIA-B.
const LINES: [u16; 2] = [1 << 3, 1 << 13];

/// The level of each request bit. Bit 14 has no source, but can be set by a write.
const LEVELS: [u8; 15] = [1, 1, 1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 6];
/// The pins follow INTREQR by this much.
pub(crate) const PIN_DELAY: Slots = Slots(3);

/// What DMACON, INTENA, INTREQ and ADKCON make of a write: bit 15 says whether to set or to clear.
pub(crate) fn set_or_clear(old: u16, written: u16) -> u16 {
    if written & 0x8000 == 0 { old & !written } else { old | written & 0x7FFF }
}

/// What a DMA unit has done in a slot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ticked {
    pub takes_slot: bool,
    /// The bits of INTREQ that it sets.
    pub interrupts: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct Interrupts {
    pub enabled: u16,
    pub requested: u16,
    /// The latest changes of the level, newest first, with when the pins show them.
    pub levels: [(Slots, u8); 4],
    /// When each of the two lines will be pulled.
    pub pulls: [Slots; 2],
    /// The requests that cannot be cleared, since their lines are being pulled.
    pub held: u16,
    /// The requests that native code serves, so that the 68000 never sees them.
    pub served_natively: u16,
}

impl Default for Interrupts {
    fn default() -> Self {
        Self {
            enabled: 0,
            requested: 0,
            levels: Default::default(),
            pulls: [NEVER; 2],
            held: 0,
            served_natively: 0,
        }
    }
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
        self.requested |= self.held;
        let level = match (self.enabled & self.requested & !self.served_natively & 0x7FFF)
            .checked_ilog2()
        {
            Some(bit) if self.enabled & INTEN != 0 => LEVELS[bit as usize],
            _ => 0,
        };
        if level != self.levels[0].1 {
            self.levels.rotate_right(1);
            self.levels[0] = (seen + PIN_DELAY, level);
        }
    }

    /// Releases a line, until it is pulled in slot `from`.
    pub fn set_line(&mut self, line: usize, from: Slots) {
        self.held &= !LINES[line];
        self.pulls[line] = from;
    }

    #[inline]
    pub fn due(&self) -> Slots {
        self.pulls[0].min(self.pulls[1])
    }

    /// The requests of the lines whose time has come.
    pub fn tick(&mut self, now: Slots) -> u16 {
        for (pull, bit) in self.pulls.iter_mut().zip(LINES) {
            if *pull <= now {
                *pull = NEVER;
                self.held |= bit;
            }
        }
        self.held
    }

    #[inline]
    pub fn pins(&self, at: Slots) -> u8 {
        self.levels.iter().find(|(from, _)| *from <= at).map_or(0, |&(_, level)| level)
    }

    /// Whether the pins show `level` from `time` on, until something changes.
    #[inline]
    pub fn are_steady_at(&self, level: u8, time: Slots) -> bool {
        self.levels[0].0 <= time && self.levels[0].1 == level
    }

    /// Whether a change has yet to reach the pins.
    pub fn pins_will_change(&self, after: Slots) -> bool {
        self.levels[0].0 > after
    }
}

stored!(Interrupts as form::Interrupts { enabled, requested, levels, pulls, held; ..Self::default() });
