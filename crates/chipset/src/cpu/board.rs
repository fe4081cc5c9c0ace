//! What is on the 68000's bus beside the chipset.

use blitbob_blitter::{ChipAddr, Slots};

use crate::wiring::BUS_CYCLE;
use crate::{Chipset, Lacking};

/// Everything on the 68000's bus but the chipset. Addresses are even and have 24 bits.
///
/// An access must take its time, through [`Wiring`](crate::wiring::Wiring) or [`Chipset::delay`].
pub trait Board {
    /// Reads a word.
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16;
    /// Writes the bits of `word` that are set in `lanes`. A byte is on both halves.
    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, word: u16, lanes: u16);
    /// The word of memory at `address`, with no time passing. Code runs only where there is one.
    fn memory(&mut self, address: ChipAddr) -> Option<&mut [u8; 2]>;
    /// Whether an access to that memory takes a slot of the chip bus, rather than a plain cycle.
    fn is_on_chip_bus(&self, _address: ChipAddr) -> bool {
        false
    }
    /// Swaps its fast RAM and its slow RAM with these. While the 68000 runs, the bus holds them.
    fn swap_ram(&mut self, _fast: &mut Vec<u8>, _slow: &mut Vec<u8>) {}
    /// What a read here gives, if it only waits for the E clock, and will give the same until the
    /// 68000 writes or the frame ends.
    fn steady(&self, _address: ChipAddr) -> Option<u16> {
        None
    }
    /// Whether a line-A instruction here is the host's business, and not an exception.
    fn is_trap(&self, _address: ChipAddr) -> bool {
        false
    }
    /// The 68000's RESET instruction.
    fn reset(&mut self, _chips: &mut Chipset) {}
}

/// No board: nothing answers, and no button is pressed.
pub(super) struct Bare;

impl Board for Bare {
    fn read(&mut self, chips: &mut Chipset, address: ChipAddr) -> u16 {
        /// CIA-A's port A, which has the mouse button and the power light.
        const CIAA_PRA: u32 = 0xBF_E000;
        /// The CIAs make the 68000 wait for its E clock; this is the average.
        const CIA_CYCLE: Slots = Slots(7);
        let cia = (0xBF_D000..0xBF_F000).contains(&address.0);
        if address.0 != CIAA_PRA {
            chips.log.lack(if cia { Lacking::Cia } else { Lacking::OtherMemory });
        }
        chips.delay(if cia { CIA_CYCLE } else { BUS_CYCLE });
        if address.0 == CIAA_PRA { 0xFFFF } else { 0 }
    }

    fn write(&mut self, chips: &mut Chipset, address: ChipAddr, _: u16, _: u16) {
        self.read(chips, address);
    }

    fn memory(&mut self, _: ChipAddr) -> Option<&mut [u8; 2]> {
        None
    }
}
