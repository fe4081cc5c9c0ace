//! The chipset as its user meets it.

use blitbob_blitter::ChipAddr;
use std::ops::Range;

use blitbob_blitter::{Agnus, Blitter, Reg, Slots};
use blitbob_snapshot::{Stored, chips as form};

use crate::arbiter::Arbiter;
use crate::audio::Audio;
use crate::copper::Copper;
use crate::denise::Denise;
use crate::disk::Disk;
use crate::interrupts::Interrupts;
use crate::ports::Ports;
use crate::probe::Watch;
use crate::registers::names::{BLTPRI, DMAEN};
use crate::shared_ram::{InStep, SharedRam};
use crate::slot::SlotNotes;
use crate::sprites::Sprites;
use crate::{ChipProbe, ChipRam, Config, NEVER, Pins, Position, Screen, Watched};

/// Chip RAM and the custom chips. See the [crate] page for an example.
///
/// It is plain data, with no observer in it. Time moves only while something borrows it, and every
/// chip is then left level with [`now`](Self::now). Native code uses the bus as a 68000 would.
#[derive(Clone, Debug)]
pub struct Chipset {
    pub(crate) config: Config,
    pub(crate) slots: Arbiter,
    pub(crate) ram: SharedRam,
    pub(crate) dmacon: u16,
    pub(crate) adkcon: u16,
    pub(crate) interrupts: Interrupts,
    pub(crate) copper: Copper,
    pub(crate) sprites: Sprites,
    pub(crate) audio: Audio,
    pub(crate) disk: Disk,
    pub(crate) denise: Denise,
    pub(crate) ports: Ports,
    /// What the 68000 last read or wrote.
    pub(crate) bus_word: u16,
    /// No unit has anything to do before this slot.
    pub(crate) due: Slots,
}

impl Chipset {
    /// A machine at the top of a frame, with RAM and all registers zero. Only the blitter can be
    /// AGA's, so that gives an ECS machine.
    pub fn new(mut config: Config) -> Self {
        if config.agnus == Agnus::Aga {
            config.agnus = Agnus::Ecs;
        }
        Self {
            config,
            slots: Arbiter::new(config),
            ram: SharedRam::new(config),
            dmacon: 0,
            adkcon: 0,
            interrupts: Interrupts::default(),
            copper: Copper::default(),
            sprites: Sprites::default(),
            audio: Audio::default(),
            disk: Disk::default(),
            denise: Denise::default(),
            ports: Ports::default(),
            bus_word: 0,
            due: NEVER,
        }
    }

    /// Its part of a machine snapshot.
    pub fn store(&self) -> form::Chips {
        let mut form = form::Chips {
            config: self.config.store(),
            dmacon: self.dmacon,
            adkcon: self.adkcon,
            interrupts: self.interrupts.store(),
            copper: self.copper.store(),
            sprites: self.sprites.store(),
            audio: self.audio.store(),
            disk: self.disk.store(),
            denise: self.denise.store(),
            ports: self.ports.store(),
            last_bus_word: self.bus_word,
            ..form::Chips::default()
        };
        self.slots.store(&mut form);
        self.ram.store(&mut form);
        form
    }

    /// The chips that were [stored](Self::store), unless they could never be in that state.
    pub fn restore(mut form: form::Chips) -> Option<Self> {
        let config = Config::restore(std::mem::take(&mut form.config));
        let mut slots = Arbiter::restore(&mut form, config.agnus)?;
        slots.set_priority(form.dmacon & BLTPRI != 0);
        let mut chips = Self {
            config,
            ram: SharedRam::restore(&mut form, config, &slots)?,
            slots,
            dmacon: form.dmacon,
            adkcon: form.adkcon,
            interrupts: Stored::restore(form.interrupts),
            copper: Stored::restore(form.copper),
            sprites: Stored::restore(form.sprites),
            audio: Stored::restore(form.audio),
            disk: Stored::restore(form.disk),
            denise: Denise::restore(form.denise)?,
            ports: Stored::restore(form.ports),
            bus_word: form.last_bus_word,
            due: NEVER,
        };
        chips.find_next_due();
        Some(chips)
    }

    /// The machine that this is.
    pub fn config(&self) -> Config {
        self.config
    }

    /// Chip RAM. Looking takes no time.
    #[inline]
    pub fn ram(&self) -> &ChipRam {
        self.ram.at_rest()
    }

    /// The blitter, to look at.
    #[inline]
    pub fn blitter(&self) -> &Blitter {
        self.ram.blitter().chip()
    }

    /// The coming slot, counted from the start.
    #[inline]
    pub fn now(&self) -> Slots {
        self.slots.now()
    }

    /// Where the beam is in the coming slot.
    #[inline]
    pub fn position(&self) -> Position {
        self.slots.beam().position()
    }

    /// The slot of the latest vertical blank.
    pub fn frame_start(&self) -> Slots {
        self.slots.beam().frame_start
    }

    /// The slot of the next vertical blank, unless a write changes the length of the frame.
    pub fn next_vertical_blank(&self) -> Slots {
        self.slots.beam().frame_end
    }

    /// When the CPU will be done with its last access and its [`delay`](Self::delay)s.
    #[inline]
    pub fn cpu_ready(&self) -> Slots {
        self.slots.cpu_ready()
    }

    /// What a read of one of the [`POLLED_REGISTERS`](crate::POLLED_REGISTERS) would give now.
    pub fn peek(&self, reg: Reg) -> u16 {
        self.peek_polled(reg, self.now())
    }

    /// The twelve-bit colour registers.
    pub fn colours(&self) -> [u16; 32] {
        self.denise.colours()
    }

    /// The display window's raster lines, as DIWSTRT and DIWSTOP now say.
    pub fn window_lines(&self) -> Range<u16> {
        let (first, stop) = self.slots.window_lines();
        first..stop
    }

    /// COP1LC and COP2LC, and the word that the Copper fetches next.
    pub fn copper_pointers(&self) -> ([ChipAddr; 2], ChipAddr) {
        (self.copper.lists, self.copper.next)
    }

    /// Whether a disk transfer has been started and has not ended.
    pub fn awaits_disk(&self) -> bool {
        self.disk.is_transferring()
    }

    /// The display window of the last finished frame, as the beam showed it.
    pub fn screen(&self) -> Option<&Screen> {
        self.denise.screen()
    }

    /// The CRC-32 of that picture's pixels.
    pub fn screen_crc(&self) -> Option<u32> {
        self.denise.screen_crc()
    }

    /// Makes the next register access wait this much longer, as a 68000's internal work does.
    #[inline]
    pub fn delay(&mut self, time: Slots) {
        self.slots.set_cpu_time(self.cpu_ready() + time);
    }

    /// Takes BLTPRI to be on or off from now on, whatever is written to DMACON. That is an
    /// experiment, which a snapshot does not keep.
    pub fn hold_priority(&mut self, priority: bool) {
        self.slots.hold_priority(priority);
    }

    /// Its wires to the devices around it.
    pub fn pins(&mut self) -> Pins<'_> {
        Pins(self)
    }

    /// The way to run it from native code while a `probe` looks on.
    #[inline]
    pub fn watched<'a, P: ChipProbe + ?Sized>(&'a mut self, probe: &'a mut P) -> Watched<'a, P> {
        Watched { chips: self, probe }
    }

    /// As [`Watched::ram_mut`], with no probe.
    pub fn ram_mut(&mut self) -> &mut ChipRam {
        let mut watch = Watch { probe: &mut (), slot: SlotNotes::default() };
        self.ram.whole(&self.slots, &mut self.denise, &mut self.interrupts, &mut watch)
    }

    /// As [`Watched::run_until`], with no probe.
    pub fn run_until(&mut self, time: Slots) {
        self.watched(&mut ()).run_until(time);
    }

    /// As [`Watched::write`], with no probe.
    pub fn write(&mut self, reg: Reg, value: u16) {
        self.watched(&mut ()).write(reg, value);
    }

    /// As [`Watched::read`], with no probe.
    pub fn read(&mut self, reg: Reg) -> u16 {
        self.watched(&mut ()).read(reg)
    }

    /// As [`Watched::poke`], with no probe.
    pub fn poke(&mut self, reg: Reg, value: u16) {
        self.watched(&mut ()).poke(reg, value);
    }

    /// As [`Watched::wait_blitter`], with no probe.
    pub fn wait_blitter(&mut self, limit: Slots) -> bool {
        self.watched(&mut ()).wait_blitter(limit)
    }

    /// As [`Watched::set_scan_out`], with no probe.
    pub fn set_scan_out(&mut self, on: bool) {
        self.watched(&mut ()).set_scan_out(on);
    }

    #[inline]
    pub(crate) fn in_step<'a, 'w, P: ?Sized>(
        &'a mut self,
        watch: &'a mut Watch<'w, P>,
    ) -> InStep<'a, 'w, P> {
        InStep {
            shared: &mut self.ram,
            slots: &self.slots,
            denise: &mut self.denise,
            interrupts: &mut self.interrupts,
            watch,
        }
    }

    #[inline]
    pub(crate) fn dma_on(&self, channel: u16) -> bool {
        self.dmacon & (DMAEN | channel) == DMAEN | channel
    }

    /// Follows anything that may have changed when a unit is next due.
    #[inline]
    pub(crate) fn find_next_due(&mut self) {
        let units = [self.disk.due(), self.audio.due, self.sprites.due, self.copper.due];
        self.due = units.into_iter().fold(self.interrupts.due(), Slots::min);
    }

    /// No unit but the blitter and the display uses RAM or a register before this slot.
    #[inline]
    pub(crate) fn ram_due(&self) -> Slots {
        self.disk.due().min(self.sprites.due).min(self.copper.due)
    }

    /// With the blitter asleep, the CPU simply gets the next free slot, unless something comes first.
    #[inline]
    pub(crate) fn uncontested_slot(&self) -> Option<Slots> {
        let slot = self.slots.first_unplanned(self.cpu_ready());
        // A line's last slot is refresh's.
        let is_clear = slot.0 + 1 < self.slots.beam().line_end().0 && slot < self.due;
        (is_clear && !self.ram.blitter().is_awake()).then_some(slot)
    }

    /// A register that programs poll, and that reading does not change, at a time in this line.
    #[inline]
    pub(crate) fn peek_polled(&self, reg: Reg, time: Slots) -> u16 {
        match reg {
            Reg::DMACONR => {
                let signals = self.ram.blitter().chip().signals();
                self.dmacon | u16::from(signals.busy) << 14 | u16::from(signals.zero) << 13
            }
            Reg::VPOSR => self.slots.beam().registers(self.config, time)[0],
            Reg::VHPOSR => self.slots.beam().registers(self.config, time)[1],
            Reg::INTENAR => self.interrupts.enabled,
            Reg::INTREQR => self.interrupts.requested,
            // POTINP, of which only the buttons are emulated.
            _ => self.ports.read_buttons(),
        }
    }
}
