//! Keeping the two units that run late in step with the RAM that they share.
//!
//! The blitter and the display both move their words long after their slots have passed, many at a
//! time. Every other use of chip RAM comes through here, and first brings level whichever of the
//! two could tell the difference.

use blitbob_blitter::{ChipAddr, Engine, Slots};

use crate::{Chipset, Detail, Event};

impl Chipset {
    /// A read in the present slot, by anyone but the blitter and the display.
    #[inline]
    pub(crate) fn read_ram(&mut self, address: ChipAddr) -> u16 {
        if self.port.awake && self.port.reach.writes(self.ram.index(address)) {
            self.catch_up(self.beam.now);
        }
        self.log.read(address);
        self.ram.word(address)
    }

    /// The same by the 68000.
    #[cfg(feature = "m68k")]
    #[inline]
    pub(crate) fn cpu_read_ram(&mut self, address: ChipAddr) -> u16 {
        if self.port.awake && self.port.reach.writes(self.ram.index(address)) {
            self.touch_blit(address, false);
        }
        self.log.read(address);
        self.ram.word(address)
    }

    /// A write by the 68000, of the bits of `word` that are set in `lanes`.
    #[cfg(feature = "m68k")]
    #[inline]
    pub(crate) fn cpu_write_ram(&mut self, address: ChipAddr, word: u16, lanes: u16) {
        let index = self.ram.index(address);
        if self.port.awake && self.port.reach.touches(index) {
            self.touch_blit(address, true);
        }
        if self.denise.wants_planes && self.may_show(index as u32 & !1, 2) {
            self.fetch_planes(self.beam.slot());
        }
        self.log.writers.store(index, self.log.origin);
        self.ram.set_word(address, self.ram.word(address) & !lanes | word & lanes);
    }

    #[cfg(feature = "m68k")]
    #[inline(never)]
    fn touch_blit(&mut self, address: ChipAddr, writes: bool) {
        self.catch_up(self.beam.now);
        self.note_early_access(address, writes);
    }

    /// Before RAM is changed anywhere.
    pub(crate) fn level_ram(&mut self) {
        self.catch_up(self.beam.now);
        self.level_display();
    }

    #[inline]
    pub(crate) fn level_display(&mut self) {
        if self.denise.wants_planes {
            self.fetch_planes(self.beam.slot());
        }
    }

    /// Gives the blitter every slot before `time`.
    #[inline]
    pub(crate) fn catch_up(&mut self, time: Slots) {
        if self.port.awake {
            if self.denise.wants_planes && self.blit_may_show() {
                self.fetch_planes(self.beam.slot_of(time));
            }
            self.run_blitter(time);
        }
    }

    /// Stepping is the reference, so it takes no address on trust.
    #[inline]
    fn may_show(&self, start: u32, len: u32) -> bool {
        self.config.engine == Engine::Stepped
            || self.planes.may_fetch(start, len, self.ram.len() as u32 - 1)
    }

    #[inline]
    fn blit_may_show(&self) -> bool {
        let (start, len) = self.port.reach.written();
        self.may_show(start, len)
    }

    /// Makes the line's fetches before slot `end`. The words are read only if Denise wants them.
    pub(crate) fn fetch_planes(&mut self, end: u16) {
        if self.planes.fetch_before(end).is_none() {
            return;
        }
        let wanted = self.denise.wants_planes;
        let races = wanted && self.port.awake && self.blit_may_show();
        let plan = &self.planes.plan;
        let whole_line = self.planes.fetched == 0 && end >= plan.groups.end;
        if whole_line && !wanted {
            return self.planes.make_all();
        }
        while let Some(fetch) = self.planes.fetch_before(end) {
            let address = self.planes.make(fetch);
            if races {
                self.run_blitter(self.beam.time_of(fetch.slot).min(self.beam.line_end()));
            }
            if wanted {
                self.denise.load(fetch.plane.into(), fetch.slot, self.ram.word(address));
            }
        }
    }

    #[inline]
    pub(crate) fn end_display_line(&mut self) {
        if !self.planes.plan.fetches.is_empty() {
            self.fetch_planes(u16::MAX);
            if self.log.detail >= Detail::Blits && !self.log.is_full() {
                self.log_fetches();
            }
        }
        if self.denise.has_work() {
            let first_load = self.planes.plan.fetches.iter().find(|fetch| fetch.plane == 0);
            let lines = self.planes.window_lines();
            self.denise.end_line(&self.beam, first_load.map(|fetch| fetch.slot), lines);
        }
        self.planes.end_line(self.beam.line_len);
    }

    fn log_fetches(&mut self) {
        let (plan, line) = (&self.planes.plan, self.beam.line);
        let at = self.beam.time_of(plan.groups.start.midpoint(plan.groups.end));
        let first_load = plan.groups.start + if plan.hires { 3 } else { 7 };
        let places = [0, 1].map(|field| self.denise.place_of(first_load, field, plan.hires));
        for (plane, &(words, _)) in plan.totals.iter().enumerate().filter(|(_, total)| total.0 > 0)
        {
            let start = self.planes.pointers[plane] + self.planes.line_step(plane).wrapping_neg();
            self.log.events.push(Event::PlaneFetched {
                at,
                line,
                plane: plane as u8,
                address: ChipAddr(self.ram.index(start) as u32),
                bytes: 2 * u32::from(words),
                place: places[plane % 2],
                hires: plan.hires,
            });
        }
    }
}
