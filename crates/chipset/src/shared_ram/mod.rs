//! Chip RAM, and the two units that use it late.
//!
//! The blitter and the display both move their words long after their slots have passed, many at a
//! time. So the RAM is private to this module. [`InStep`] is the way to it while time runs, and
//! first brings level whichever of the two could tell the difference.

mod blitter;
pub(crate) mod fetched_line;
mod in_step;
mod planes;
mod transfers;

use blitbob_blitter::{Blitter, ChipAddr, Engine, Forecast, Reg, Slots};
use blitbob_snapshot::{Stored, chips as form};

pub(crate) use self::blitter::LateBlitter;
pub(crate) use self::in_step::InStep;
use self::planes::Planes;
use crate::arbiter::Arbiter;
use crate::denise::Denise;
use crate::interrupts::Interrupts;
use crate::probe::Watch;
use crate::{ChipProbe, ChipRam, Config};

#[derive(Clone, Debug)]
pub(crate) struct SharedRam {
    ram: ChipRam,
    blitter: LateBlitter,
    planes: Planes,
    engine: Engine,
}

impl SharedRam {
    pub fn new(config: Config) -> Self {
        Self {
            ram: ChipRam::new(vec![0; config.ram_len()]),
            blitter: LateBlitter::new(Blitter::new(config.agnus), Slots(0)),
            planes: Planes::default(),
            engine: config.engine,
        }
    }

    /// Nothing, if it does not fit this machine.
    pub fn restore(form: &mut form::Chips, config: Config, slots: &Arbiter) -> Option<Self> {
        let blitter = Blitter::from_snapshot(&form.blitter).ok()?;
        let fetches = &slots.plan().fetches;
        let passed = fetches.partition_point(|fetch| fetch.slot < form.planes.fetched_before);
        let pointers = Stored::restore(form.planes.pointers);
        let planes = Planes::new(pointers, form.planes.modulos, form.planes.fetched.max(passed));
        let fits = form.ram.len() == config.ram_len()
            && blitter.agnus() == config.agnus
            && planes.fetched <= fetches.len();
        fits.then(|| Self {
            ram: ChipRam::new(std::mem::take(&mut form.ram)),
            blitter: LateBlitter::new(blitter, slots.now()),
            planes,
            engine: config.engine,
        })
    }

    pub fn store(&self, form: &mut form::Chips) {
        form.ram = self.at_rest().to_vec();
        form.blitter = self.blitter.chip().snapshot().into();
        form.planes.pointers = self.planes.pointers.store();
        form.planes.modulos = self.planes.modulos;
        form.planes.fetched = self.planes.fetched;
    }

    /// All of the RAM, while time stands still. Whatever moves time borrows the chipset, and
    /// brings the blitter level as it lets go.
    #[inline]
    pub fn at_rest(&self) -> &ChipRam {
        &self.ram
    }

    /// All of the RAM, to be changed anywhere, once both late users have caught up.
    #[inline]
    pub fn whole<P: ChipProbe + ?Sized>(
        &mut self,
        slots: &Arbiter,
        denise: &mut Denise,
        interrupts: &mut Interrupts,
        watch: &mut Watch<P>,
    ) -> &mut ChipRam {
        if denise.wants_planes
            || self.blitter.moved_until() < slots.now() && self.blitter.is_awake()
        {
            InStep { shared: self, slots, denise, interrupts, watch }.level();
        }
        &mut self.ram
    }

    /// The blitter's timing, which is known without its words.
    #[inline]
    pub fn blitter(&self) -> &LateBlitter {
        &self.blitter
    }

    /// Counts the blitter's steps in the slots before `time` as made, which leaves this `forecast`.
    #[inline]
    pub fn count_blitter(&mut self, forecast: Forecast, time: Slots) {
        self.blitter.count(forecast, time);
    }

    /// Makes a write to a register of a blitter that is at rest, and says whether it is.
    #[inline]
    pub fn write_idle_blitter(&mut self, reg: Reg, value: u16) -> bool {
        self.blitter.write_if_at_rest(reg, value)
    }

    /// A word, unless a running blit may yet write it.
    #[inline]
    pub fn settled_word(&self, address: ChipAddr) -> Option<u16> {
        let address = self.ram.place(address);
        if self.blitter.may_write(address) { None } else { self.ram.get_word(address) }
    }

    /// A word, unless a blit is running or the address is past the end of the RAM.
    #[inline]
    pub fn word_without_blit(&self, address: ChipAddr) -> Option<u16> {
        if self.blitter.is_awake() { None } else { self.ram.get_word(address) }
    }
}
