//! The chipset as its user meets it.

use blitbob_blitter::{Agnus, Blitter, Engine, Reg, Slots, Writer};

use crate::audio::Audio;
use crate::beam::Beam;
use crate::bitplanes::Bitplanes;
use crate::blitter_port::BlitterPort;
use crate::copper::Copper;
use crate::denise::Denise;
use crate::disk::Disk;
use crate::free_map::FreeMap;
use crate::interrupts::Interrupts;
use crate::log::Log;
use crate::ports::Ports;
use crate::provenance::Provenance;
use crate::sprites::Sprites;
use crate::{ChipRam, Config, Detail, Event, Origin, Position, Screen};

/// Chip RAM and the custom chips. See the [crate] page for an example.
///
/// Time moves only inside its methods, and each leaves every chip level with [`now`](Self::now).
/// Native code that calls them uses the bus as a 68000 would.
#[derive(Clone, Debug)]
pub struct Chipset {
    pub(crate) config: Config,
    pub(crate) ram: ChipRam,
    pub(crate) beam: Beam,
    pub(crate) dmacon: u16,
    pub(crate) adkcon: u16,
    pub(crate) interrupts: Interrupts,
    pub(crate) port: BlitterPort,
    pub(crate) copper: Copper,
    pub(crate) planes: Bitplanes,
    pub(crate) sprites: Sprites,
    pub(crate) audio: Audio,
    pub(crate) disk: Disk,
    pub(crate) denise: Denise,
    pub(crate) ports: Ports,
    /// The first slot in which the CPU can make its next access.
    pub(crate) cpu_ready: Slots,
    /// What the 68000 last read or wrote.
    pub(crate) last_bus_word: u16,
    /// No unit has anything to do before this slot.
    pub(crate) due: Slots,
    pub(crate) free: FreeMap,
    pub(crate) log: Log,
}

impl Chipset {
    /// A machine at the top of a frame, with RAM and all registers zero.
    pub fn new(mut config: Config) -> Self {
        let asks_for_aga = config.agnus == Agnus::Aga;
        if asks_for_aga {
            config.agnus = Agnus::Ecs;
        }
        let mut chips = Self {
            config,
            ram: ChipRam::new(config.ram_len()),
            beam: Beam::new(config.video),
            dmacon: 0,
            adkcon: 0,
            interrupts: Interrupts::default(),
            port: BlitterPort::new(Blitter::new(config.agnus), Slots(0)),
            copper: Copper::default(),
            planes: Bitplanes::default(),
            sprites: Sprites::default(),
            audio: Audio::default(),
            disk: Disk::default(),
            denise: Denise::default(),
            ports: Ports::default(),
            cpu_ready: Slots(0),
            last_bus_word: 0,
            due: Slots(0),
            free: FreeMap::default(),
            log: Log::default(),
        };
        chips.begin_line();
        if asks_for_aga {
            chips.log.lack(crate::Lacking::Aga);
        }
        chips
    }

    /// The machine that this is.
    pub fn config(&self) -> Config {
        self.config
    }

    /// Chip RAM. Looking takes no time.
    #[inline]
    pub fn ram(&self) -> &ChipRam {
        &self.ram
    }

    /// Chip RAM. Changing it takes no time.
    #[inline]
    pub fn ram_mut(&mut self) -> &mut ChipRam {
        self.level_display();
        &mut self.ram
    }

    /// The blitter, to look at.
    #[inline]
    pub fn blitter(&self) -> &Blitter {
        &self.port.blitter
    }

    /// The coming slot, counted from the start.
    #[inline]
    pub fn now(&self) -> Slots {
        self.beam.now
    }

    /// Where the beam is in the coming slot.
    #[inline]
    pub fn position(&self) -> Position {
        self.beam.position()
    }

    /// The slot of the latest vertical blank.
    pub fn frame_start(&self) -> Slots {
        self.beam.frame_start
    }

    /// The slot of the next vertical blank, unless a write changes the length of the frame.
    pub fn next_vertical_blank(&self) -> Slots {
        self.beam.frame_end
    }

    /// Runs every slot before `time`, with the CPU off the bus.
    pub fn run_until(&mut self, time: Slots) {
        self.advance(time);
        self.level_blitter();
    }

    /// Makes the next register access wait this much longer, as a 68000's internal work does.
    #[inline]
    pub fn delay(&mut self, time: Slots) {
        self.cpu_ready = self.cpu_ready.max(self.beam.now) + time;
    }

    /// When the CPU will be done with its last access and its [`delay`](Self::delay)s.
    #[inline]
    pub fn cpu_ready(&self) -> Slots {
        self.cpu_ready.max(self.beam.now)
    }

    /// Writes a register in the first slot that the CPU gets, two or more after its last.
    #[inline(never)]
    pub fn write(&mut self, reg: Reg, value: u16) {
        self.log.origin = Origin::Host;
        // Most writes set up an idle blitter, and need nothing but their slot.
        if matches!(reg.0, 0x040..0x058 | 0x060..=0x074)
            && let Some(slot) = self.quiet_slot()
            && self.port.blitter.write_if_at_rest(reg, value)
        {
            self.beam.now = Slots(slot.0 + 1);
            self.cpu_ready = Slots(slot.0 + 2);
        } else {
            self.write_in_general(reg, value);
        }
    }

    #[inline(never)]
    fn write_in_general(&mut self, reg: Reg, value: u16) {
        self.cpu_access(|chips| chips.write_in_slot(reg, value, Writer::Cpu));
        self.level_blitter();
    }

    /// Reads a register, timed as a [`write`](Self::write) is.
    #[inline]
    pub fn read(&mut self, reg: Reg) -> u16 {
        self.log.origin = Origin::Host;
        let value = self.cpu_access(|chips| chips.read_in_slot(reg));
        self.level_blitter();
        value
    }

    /// Sets a register between two slots, without the bus, as a debugger would.
    pub fn poke(&mut self, reg: Reg, value: u16) {
        self.log.origin = Origin::Host;
        self.set_register(reg, value, Writer::Cpu, self.beam.now);
    }

    /// Waits, without taking slots, until the blitter has written its last word.
    ///
    /// Returns `false` if it is stuck, or still working after `limit`.
    #[inline]
    pub fn wait_blitter(&mut self, limit: Slots) -> bool {
        let deadline = self.beam.now + limit;
        while self.port.blitter.signals().working {
            if self.beam.now >= deadline || self.port.blitter.is_stuck() {
                return false;
            }
            self.approach_blit_end(deadline);
            self.catch_up(self.beam.now);
        }
        true
    }

    /// Chooses what goes into the log, which grows until it is [drained](Self::drain_log).
    pub fn set_detail(&mut self, detail: Detail) {
        self.log.detail = detail;
        self.log.slot = crate::log::SlotNotes::default();
    }

    /// Takes what has been logged, oldest first.
    #[inline]
    pub fn drain_log(&mut self) -> impl Iterator<Item = Event> {
        if self.log.band.is_open() {
            self.end_band();
        }
        self.log.events.drain(..)
    }

    /// Turns the making of [`screen`](Self::screen)s on or off. Off, it costs nothing.
    pub fn set_scan_out(&mut self, on: bool) {
        self.fetch_planes(self.beam.slot());
        self.denise.set_scan_out(on);
    }

    /// Turns on or off the record that [`shown_pixel`](Self::shown_pixel) needs beside scan-out.
    pub fn set_provenance(&mut self, on: bool) {
        if on != self.log.provenance.is_some() {
            self.log.provenance = on.then(|| Box::new(Provenance::new(self.log.colour_writers)));
        }
    }

    /// The display window of the last finished frame, as the beam showed it.
    pub fn screen(&self) -> Option<&Screen> {
        self.denise.screen()
    }

    /// Changes how the blitter is driven from now on.
    pub fn set_engine(&mut self, engine: Engine) {
        self.config.engine = engine;
        self.finish_if_instant(self.beam.now);
    }
}
