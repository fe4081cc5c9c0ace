//! The chipset as its user meets it.

use blitbob_blitter::{Blitter, Engine, Reg, Slots, Writer};

use crate::beam::Beam;
use crate::bitplanes::Bitplanes;
use crate::copper::Copper;
use crate::fixed_dma::{Audio, Sprites};
use crate::interrupts::Interrupts;
use crate::line_plan::{FreeMap, LinePlan};
use crate::log::Log;
use crate::scan_out::ScanOut;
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
    pub(crate) interrupts: Interrupts,
    pub(crate) blitter: Blitter,
    pub(crate) copper: Copper,
    pub(crate) planes: Bitplanes,
    pub(crate) sprites: Sprites,
    pub(crate) audio: Audio,
    pub(crate) colours: [u16; 32],
    pub(crate) plan: LinePlan,
    /// The first slot in which the CPU can make its next access.
    pub(crate) cpu_ready: Slots,

    /// The blitter has seen every slot before this one.
    pub(crate) blitter_at: Slots,
    /// Whether slots can change the blitter at all.
    pub(crate) blitter_awake: bool,
    pub(crate) free: FreeMap,
    pub(crate) scan_out: Option<Box<ScanOut>>,
    pub(crate) log: Log,
}

impl Chipset {
    /// A machine at the top of a frame, with RAM and all registers zero.
    pub fn new(config: Config) -> Self {
        let mut chips = Self {
            config,
            ram: ChipRam::new(config.ram_len()),
            beam: Beam::new(),
            dmacon: 0,
            interrupts: Interrupts::default(),
            blitter: Blitter::new(config.agnus),
            copper: Copper::new(),
            planes: Bitplanes::default(),
            sprites: Sprites::default(),
            audio: Audio::default(),
            colours: [0; 32],
            plan: LinePlan::default(),
            cpu_ready: Slots(0),
            blitter_at: Slots(0),
            blitter_awake: false,
            free: FreeMap::default(),
            scan_out: None,
            log: Log::default(),
        };
        chips.begin_line();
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
        &mut self.ram
    }

    /// The blitter, to look at.
    #[inline]
    pub fn blitter(&self) -> &Blitter {
        &self.blitter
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

    /// The slot of the next vertical blank.
    pub fn next_vertical_blank(&self) -> Slots {
        self.beam.start_of(self.config.video.lines(), self.config.video)
    }

    /// Runs every slot before `time`, with the CPU off the bus.
    pub fn run_until(&mut self, time: Slots) {
        self.advance(time);
        self.catch_up(self.beam.now);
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
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16) {
        self.log.origin = Origin::Host;
        self.cpu_access(|chips| chips.write_in_slot(reg, value, Writer::Cpu));
    }

    /// Reads a register, timed as a [`write`](Self::write) is.
    #[inline]
    pub fn read(&mut self, reg: Reg) -> u16 {
        self.log.origin = Origin::Host;
        self.cpu_access(|chips| chips.read_in_slot(reg))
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
        while self.blitter.signals().working {
            if self.beam.now >= deadline || self.blitter.is_stuck() {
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
        self.log.events.drain(..)
    }

    /// Turns the making of [`screen`](Self::screen)s on or off. Off, it costs nothing.
    pub fn set_scan_out(&mut self, on: bool) {
        if on != self.scan_out.is_some() {
            self.fetch_planes(self.beam.slot());
            self.scan_out = on.then(|| Box::new(ScanOut::new(self.video_registers())));
        }
    }

    /// The display window of the last finished frame, as the beam showed it.
    pub fn screen(&self) -> Option<&Screen> {
        self.scan_out.as_ref()?.screen.as_ref()
    }

    /// Changes how the blitter is driven from now on.
    pub fn set_engine(&mut self, engine: Engine) {
        self.config.engine = engine;
        self.finish_if_instant(self.beam.now);
    }
}
