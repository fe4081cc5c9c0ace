//! The chips' wires to the CIAs, the game ports and the drive.

use blitbob_blitter::Slots;

use crate::registers::names::DSKEN;
use crate::{Chipset, Position};

/// What a device can see of the chips and do to them. It reaches neither the clock nor the RAM.
#[derive(Debug)]
pub struct Pins<'a>(pub(crate) &'a mut Chipset);

impl Pins<'_> {
    /// The coming slot.
    #[inline]
    pub fn now(&self) -> Slots {
        self.0.now()
    }

    /// Where the beam is in it.
    pub fn position(&self) -> Position {
        self.0.position()
    }

    /// How many lines have begun before the present one.
    pub fn lines_passed(&self) -> u64 {
        self.0.slots.beam().lines_passed
    }

    /// When the line that is this many after the present one begins.
    pub fn start_of_later_line(&self, lines: u64) -> Slots {
        self.0.slots.beam().start_of_later(lines)
    }

    /// Releases the interrupt line of CIA-A (0) or CIA-B (1), until it is pulled in slot `from`.
    pub fn set_interrupt_line(&mut self, cia: usize, from: Slots) {
        self.0.interrupts.set_line(cia, from);
        self.0.find_next_due();
    }

    /// Says whether native code serves the vertical-blank interrupt. It is then enabled, requested
    /// and acknowledged as ever, but does not reach the 68000.
    pub fn serve_blank_natively(&mut self, is_native: bool) {
        let served = if is_native { crate::interrupts::VERTB } else { 0 };
        if std::mem::replace(&mut self.0.interrupts.served_natively, served) != served {
            let now = self.now();
            self.0.interrupts.changed(now);
        }
    }

    /// JOY0DAT and JOY1DAT.
    pub fn counters(&mut self) -> &mut [u16; 2] {
        &mut self.0.ports.counters
    }

    /// The bits of POTINP that buttons pull low.
    pub fn pot_buttons(&mut self) -> &mut u16 {
        &mut self.0.ports.pressed
    }

    /// Gives the disk controller the MFM words that pass under the head, if any. In `real_time`
    /// they come as slowly as a disk turns.
    pub fn set_track(&mut self, track: Vec<u16>, real_time: bool) {
        let chips = &mut *self.0;
        chips.disk.set_track(track);
        chips.disk.real_time = real_time;
        chips.disk.look_for_sync(chips.slots.now());
        chips.disk.resume(chips.slots.beam(), chips.dma_on(DSKEN));
        chips.find_next_due();
    }
}
