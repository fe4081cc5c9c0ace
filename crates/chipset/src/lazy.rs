//! Keeping the two units that run late in step with the RAM that they share.
//!
//! The blitter and the display both move their words long after their slots have passed, many at a
//! time. Every other use of chip RAM comes through here, and first brings level whichever of the
//! two could tell the difference.

use blitbob_blitter::{Channel, ChipAddr, Engine, Slots};

use crate::beam::LONG_LINE;
use crate::{Chipset, Detail};

impl Chipset {
    /// A read in the present slot, by anyone but the blitter and the display.
    #[inline]
    pub(crate) fn read_ram(&mut self, address: ChipAddr) -> u16 {
        if self.port.awake && self.port.reach.writes(self.ram.place(address)) {
            self.catch_up(self.beam.now);
        }
        self.log.read(address);
        self.ram.word(address)
    }

    /// The same by the 68000.
    #[cfg(feature = "m68k")]
    #[inline]
    pub(crate) fn cpu_read_ram(&mut self, address: ChipAddr) -> u16 {
        if self.port.awake && self.port.reach.writes(self.ram.place(address)) {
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
        if self.port.awake && self.port.reach.touches(self.ram.place(address)) {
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
        let written = self.port.reach.of(Channel::D);
        self.may_show(written.start.0, written.end.0 - written.start.0)
    }

    /// Whether it may within a line, at which it makes a word in two slots at most.
    fn blit_may_show_soon(&self) -> bool {
        let registers = self.port.blitter.registers();
        let [row, modulo] = [2 * registers.width as i16, registers.modulos[Channel::D as usize]];
        if !self.port.blitter.is_undisturbed() || registers.is_line() || modulo < 0 {
            return true;
        }
        let steps_per_word = (registers.con0 >> 8 & 15).count_ones().max(2);
        let words = u32::from(LONG_LINE) / steps_per_word + 2;
        let bytes = 2 * words + (words * 2 / row as u32 + 1) * modulo as u32;
        let pointer = registers.pointers[Channel::D as usize].0;
        let start =
            if registers.is_descending() { pointer.checked_sub(bytes) } else { Some(pointer) };
        let start = start.filter(|start| (start + bytes + 2) as usize <= self.ram.len());
        start.is_none_or(|start| self.may_show(start, bytes + 2))
    }

    /// Makes the line's fetches before slot `end`. The words are read only if Denise wants them.
    pub(crate) fn fetch_planes(&mut self, end: u16) {
        let Some(first) = self.planes.fetch_before(end) else { return };
        let wanted = self.denise.wants_planes;
        let races = wanted && self.port.awake && self.blit_may_show() && {
            self.run_blitter(self.beam.time_of(first.slot).min(self.beam.line_end()));
            self.blit_may_show_soon()
        };
        let plan = &self.planes.plan;
        let whole_line = self.planes.fetched == 0 && end >= plan.groups.end;
        if whole_line && !wanted {
            return self.planes.make_all();
        }
        let by_words = self.config.engine == Engine::Stepped || self.log.provenance.is_some();
        if whole_line && !races && !by_words && self.load_whole_line() {
            return self.planes.make_all();
        }
        while let Some(fetch) = self.planes.fetch_before(end) {
            let address = self.planes.make(fetch);
            if races {
                self.run_blitter(self.beam.time_of(fetch.slot).min(self.beam.line_end()));
            }
            if wanted {
                self.denise.load(fetch.plane.into(), fetch.slot, self.ram.word(address));
                self.note_shown(fetch, address);
            }
        }
    }

    /// Gives Denise a line's words a plane at a time, if each plane's lie in a row.
    fn load_whole_line(&mut self) -> bool {
        let (plan, words) = (&self.planes.plan, self.ram.as_chunks::<2>().0);
        let Some(first) = plan.first_load.filter(|_| plan.is_regular) else { return false };
        let mut rows: [&[[u8; 2]]; 6] = [&[]; 6];
        for ((row, &pointer), total) in rows.iter_mut().zip(&self.planes.pointers).zip(plan.totals)
        {
            let Some(found) = words[self.ram.index(pointer) / 2..].get(..total.0.into()) else {
                return false;
            };
            *row = found;
        }
        self.denise.load_line(first, if plan.hires { 4 } else { 8 }, rows);
        true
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
            let lines = self.planes.window_lines();
            if let Some(provenance) = &mut self.log.provenance {
                let record = self.denise.record(self.planes.plan.first_load);
                provenance.end_line(self.beam.line, record, &self.log.colour_writers);
            }
            self.denise.end_line(&self.beam, self.planes.plan.first_load, lines);
        }
        self.planes.end_line(self.beam.line_len);
    }
}
