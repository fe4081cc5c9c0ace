//! The two game ports, as the custom chips see them. The first buttons are CIA-A's.
//!
//! Not modelled: analogue joysticks and paddles.

use blitbob_snapshot::{chips as form, stored};

#[derive(Clone, Debug, Default)]
pub(crate) struct Ports {
    /// JOY0DAT and JOY1DAT.
    pub counters: [u16; 2],
    /// The bits of POTINP that pressed buttons pull low.
    pub pressed: u16,
    pub potgo: u16,
}

impl Ports {
    /// POTINP. A pin that POTGO drives low reads low too.
    pub fn read_buttons(&self) -> u16 {
        0x5500 & !self.pressed & !(self.potgo >> 1 & !self.potgo)
    }

    /// JOYTEST, which cannot reach the two low bits of each counter.
    pub fn set_counters(&mut self, value: u16) {
        self.counters = self.counters.map(|old| old & 0x0303 | value & 0xFCFC);
    }
}

stored!(Ports as form::Ports { counters, pressed, potgo });
