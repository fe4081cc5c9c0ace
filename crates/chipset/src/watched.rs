//! Running the chips from native code, which uses the bus as a 68000 would.

use crate::{BUS_CYCLE, LINE};
use std::ops::{Deref, Range};

use blitbob_blitter::{ChipAddr, Reg, Slots};

use crate::probe::Watch;
use crate::running::Running;
use crate::slot::SlotNotes;
use crate::{ChipProbe, ChipRam, Chipset, Interest, Lacking, Master, Pins};

/// A [`Chipset`] and the probe that looks on. Each method leaves every chip level with the clock.
pub struct Watched<'a, P: ?Sized = dyn ChipProbe> {
    pub(crate) chips: &'a mut Chipset,
    pub(crate) probe: &'a mut P,
}

impl<P: ?Sized> Deref for Watched<'_, P> {
    type Target = Chipset;

    #[inline]
    fn deref(&self) -> &Chipset {
        self.chips
    }
}

impl<'a, P: ChipProbe + ?Sized> Watched<'a, P> {
    #[inline]
    fn run(&mut self) -> Running<'_, P> {
        Running::new(self.chips, self.probe)
    }

    /// Chip RAM. Changing it takes no time.
    #[inline]
    pub fn ram_mut(&mut self) -> &mut ChipRam {
        self.chips.watched(self.probe).into_ram()
    }

    /// [`ram_mut`](Self::ram_mut), for as long as the chips are borrowed.
    #[inline]
    pub fn into_ram(self) -> &'a mut ChipRam {
        let mut watch = Watch { probe: self.probe, slot: SlotNotes::default() };
        let Chipset { ram, slots, denise, interrupts, .. } = self.chips;
        ram.whole(slots, denise, interrupts, &mut watch)
    }

    /// Some bytes of chip RAM, if it has them all, to be filled. The probe is told.
    pub fn load(&mut self, bytes: Range<ChipAddr>) -> Option<&mut [u8]> {
        let places = bytes.start.0 as usize..bytes.end.0 as usize;
        self.ram_mut().get(places.clone())?;
        self.probe.loaded(bytes);
        self.ram_mut().get_mut(places)
    }

    /// Tells the probe that native code fills some bytes of a memory that is not chip RAM.
    pub fn load_elsewhere(&mut self, bytes: Range<u32>) {
        self.probe.loaded_elsewhere(bytes);
    }

    /// Runs every slot before `time`, with the CPU off the bus.
    pub fn run_until(&mut self, time: Slots) {
        self.run().advance(time);
    }

    /// As [`Chipset::delay`].
    #[inline]
    pub fn delay(&mut self, time: Slots) {
        self.chips.delay(time);
    }

    /// Lets the time pass in which a 68000 does so much work in chip RAM, which the bitplanes slow down.
    pub fn work(&mut self, time: Slots) {
        let mut accesses = time.0 / BUS_CYCLE.0;
        while accesses > 0 {
            let ready = self.cpu_ready();
            self.run_until(ready);
            let slots = &mut self.chips.slots;
            let rate = u64::from(slots.plan().cpu_accesses).max(1);
            let rest = (slots.beam().line_end() - ready).0;
            let taken = (accesses * LINE.0 / rate).min(rest);
            accesses = if taken < rest { 0 } else { accesses.saturating_sub(rest * rate / LINE.0) };
            slots.set_cpu_time(ready + Slots(taken));
        }
    }

    /// As [`Chipset::pins`].
    pub fn pins(&mut self) -> Pins<'_> {
        self.chips.pins()
    }

    /// Tells the probe that native code has used something that is not emulated.
    pub fn lack(&mut self, feature: Lacking) {
        self.probe.lacks(feature, Master::Host);
    }

    /// Writes a register in the first slot that the CPU gets, two or more after its last.
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16) {
        // Most writes set up an idle blitter, and need nothing but their slot.
        if !self.probe.wants().has(Interest::SLOTS)
            && let Some(slot) = self.chips.uncontested_slot()
            && self.chips.ram.write_idle_blitter(reg, value)
        {
            self.chips.slots.pass_cpu_slot(slot);
        } else {
            self.write_in_general(reg, value);
        }
    }

    #[inline(never)]
    fn write_in_general(&mut self, reg: Reg, value: u16) {
        let mut running = self.run();
        running.win_slot();
        running.use_slot(|running| running.registers(Master::Host).write_in_slot(reg, value));
    }

    /// Reads a register, timed as a [`write`](Self::write) is.
    #[inline]
    pub fn read(&mut self, reg: Reg) -> u16 {
        let mut running = self.run();
        running.win_slot();
        running.use_slot(|running| running.registers(Master::Host).read_in_slot(reg))
    }

    /// Sets a register between two slots, without the bus, as a debugger would.
    pub fn poke(&mut self, reg: Reg, value: u16) {
        let now = self.now();
        self.run().registers(Master::Host).set(reg, value, now);
    }

    /// Waits, without taking slots, until the blitter has written its last word.
    ///
    /// Returns `false` if it is stuck, or still working after `limit`.
    #[inline]
    pub fn wait_blitter(&mut self, limit: Slots) -> bool {
        let deadline = self.now() + limit;
        self.run().wait_blitter(deadline)
    }

    /// Turns the making of [`screen`](Chipset::screen)s on or off. Off, it costs nothing.
    pub fn set_scan_out(&mut self, on: bool) {
        let slot = self.position().slot;
        self.run().ram().fetch_planes(slot);
        let Chipset { denise, slots, config, .. } = self.chips;
        denise.set_scan_out(on, slots.beam(), config.engine);
    }
}
