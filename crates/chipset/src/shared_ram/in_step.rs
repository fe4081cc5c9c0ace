//! Catching up: the one way to chip RAM and to the blitter's registers while time runs.
#![expect(clippy::inline_always, reason = "a small blit is mostly calls")]

use std::ops::Range;

use blitbob_blitter::{Activity, Agnus, Channel, ChipAddr, Engine, Reg, Slots};

use super::SharedRam;
use super::fetched_line::FetchedLine;
use crate::arbiter::Arbiter;
use crate::copper::BlitterView;
use crate::denise::Denise;
use crate::interrupts::{BLIT, Interrupts};
use crate::probe::Watch;
use crate::{BlitStart, ChipProbe, Interest, Master, NEVER, PlaneWord, RegisterWrite};

/// How many slots after the one that follows a write it reaches a bitplane's pointer.
const POINTER_DELAY: u16 = 1;

/// The shared RAM, joined to all that its late users need and drive. It cannot move the clock.
pub(crate) struct InStep<'a, 'w, P: ?Sized> {
    pub shared: &'a mut SharedRam,
    pub slots: &'a Arbiter,
    pub denise: &'a mut Denise,
    pub interrupts: &'a mut Interrupts,
    pub watch: &'a mut Watch<'w, P>,
}

/// The RAM.
impl<P: ChipProbe + ?Sized> InStep<'_, '_, P> {
    /// A word as it is in the present slot, which nobody is told of.
    #[inline]
    pub fn peek(&mut self, address: ChipAddr) -> u16 {
        if self.shared.blitter.may_write(self.shared.ram.place(address)) {
            self.catch_up(self.slots.now());
        }
        self.shared.ram.word(address)
    }

    /// A read by DMA in the present slot.
    #[inline]
    pub fn read(&mut self, address: ChipAddr) -> u16 {
        let word = self.peek(address);
        self.watch.probe.word_read(self.shared.ram.place(address));
        word
    }

    /// A read by the 68000 in the present slot.
    #[inline]
    pub fn cpu_read(&mut self, address: ChipAddr) -> u16 {
        let address = self.shared.ram.place(address);
        if self.shared.blitter.may_write(address) {
            self.catch_up(self.slots.now());
            self.watch.probe.read_in_blit(address, self.shared.blitter.chip());
        }
        self.watch.probe.word_read(address);
        self.shared.ram.word(address)
    }

    /// A write by the 68000 in the present slot, of the bits of `word` that are set in `lanes`.
    #[inline(always)]
    pub fn cpu_write(&mut self, address: ChipAddr, word: u16, lanes: u16) {
        let address = self.shared.ram.place(address);
        if self.shared.blitter.may_touch(address) {
            self.catch_up(self.slots.now());
            self.watch.probe.write_in_blit(address, self.shared.blitter.chip());
        }
        if self.denise.wants_planes && self.may_show(address.0, 2) {
            self.fetch_planes(self.slots.beam().slot());
        }
        self.watch.probe.word_written(address);
        let ram = &mut self.shared.ram;
        ram.set_word(address, ram.word(address) & !lanes | word & lanes);
    }

    /// Whether the blit or this line of the display may read any of these bytes.
    #[inline]
    pub fn may_read(&self, bytes: &Range<ChipAddr>) -> bool {
        let mut words = (bytes.start.0..bytes.end.0).step_by(2).map(ChipAddr);
        self.denise.wants_planes && self.may_show(bytes.start.0, bytes.end.0 - bytes.start.0)
            || self.shared.blitter.is_awake() && words.any(|at| self.shared.blitter.may_touch(at))
    }

    /// Brings both late users up to the present slot.
    #[inline]
    pub(super) fn level(&mut self) {
        self.catch_up(self.slots.now());
        self.level_display();
    }

    /// A word that the disk brings in the present slot.
    pub fn load(&mut self, address: ChipAddr, word: u16) {
        self.level();
        let address = self.shared.ram.place(address);
        self.shared.ram.set_word(address, word);
        self.watch.probe.loaded(address..address + 2);
    }
}

/// The blitter.
impl<P: ChipProbe + ?Sized> InStep<'_, '_, P> {
    /// Moves the blitter's words of every slot before `time`.
    #[inline]
    pub fn catch_up(&mut self, time: Slots) {
        if self.shared.blitter.is_awake() {
            if self.denise.wants_planes && self.blit_may_show() {
                self.fetch_planes(self.slots.beam().slot_of(time));
            }
            self.run_blitter(time);
        }
    }

    /// Brings the blitter up to the present slot, and forgets what was foreseen.
    #[inline]
    pub fn level_blitter(&mut self) {
        self.catch_up(self.slots.now());
        self.shared.blitter.forget_forecast();
    }

    #[inline]
    fn steps_blitter(&self) -> bool {
        self.shared.engine == Engine::Stepped || self.watch.wants(Interest::SLOTS)
    }

    #[inline(never)]
    fn run_blitter(&mut self, time: Slots) {
        let steps = self.steps_blitter();
        while self.shared.blitter.moved_until() < time && self.shared.blitter.is_awake() {
            let SharedRam { ram, blitter, .. } = &mut *self.shared;
            let at = blitter.moved_until();
            // Only the body of a blit gains from a span; its two ends change a signal in each slot.
            if steps || !blitter.chip().signals().busy || at + Slots(1) == time {
                self.step_blitter(self.slots.is_free(at));
            } else if self.watch.wants(Interest::TRANSFERS) {
                self.move_noted_words(time);
            } else {
                blitter.move_words(ram, time, self.slots);
                self.heed_signals(true);
            }
        }
    }

    #[inline(always)]
    fn step_blitter(&mut self, is_free: bool) -> Activity {
        let SharedRam { ram, blitter, .. } = &mut *self.shared;
        let was_working = blitter.chip().signals().working;
        let activity = if self.watch.wants(Interest::SLOTS | Interest::TRANSFERS) {
            blitter.step_noting(ram, is_free, self.watch)
        } else {
            blitter.step(ram, is_free)
        };
        self.heed_signals(was_working);
        activity
    }

    #[inline(never)]
    fn move_noted_words(&mut self, time: Slots) {
        let SharedRam { ram, blitter, .. } = &mut *self.shared;
        if blitter.chip().is_undisturbed() {
            blitter.move_noted_words(ram, time, self.slots, self.watch.probe);
            self.heed_signals(true);
        } else {
            self.step_blitter(self.slots.is_free(self.shared.blitter.moved_until()));
        }
    }

    /// Acts on the signals of the slot that the blitter saw last.
    #[inline(always)]
    fn heed_signals(&mut self, was_working: bool) {
        let blitter = &mut self.shared.blitter;
        let signals = blitter.chip().signals();
        let at = blitter.moved_until() - Slots(1);
        if signals.interrupt {
            self.interrupts.request(BLIT, at);
        }
        blitter.sleep_if_done();
        if was_working && !signals.working {
            self.watch.probe.blit_ended(at);
        }
    }

    /// Brings the forecast up to `time`, or else the blitter itself. Says whether a step in that
    /// slot is foreseen.
    #[inline]
    pub fn foresee(&mut self, time: Slots) -> bool {
        if self.shared.blitter.count_until(time, self.slots) {
            return true;
        }
        self.catch_up(time);
        self.shared.blitter.foresee();
        if self.steps_blitter() {
            self.shared.blitter.forget_forecast();
        }
        self.shared.blitter.forecast().steps() > Slots(0)
    }

    /// Makes sure that what the blitter signals before `time` has been acted on.
    #[inline]
    pub fn hear_blitter(&mut self, time: Slots) {
        let blitter = &self.shared.blitter;
        if blitter.is_awake() && time - blitter.counted_until() >= blitter.forecast().steps() {
            self.foresee(time);
        }
    }

    /// Gives the blitter the present slot, and says whether it takes the bus. A slot in which it
    /// gives way to the CPU is not free.
    #[inline]
    pub fn offer_slot(&mut self, is_free: bool) -> bool {
        let now = self.slots.now();
        // There is nothing to foresee of a blit that has ended.
        let is_foreseen = if self.shared.blitter.chip().signals().working {
            self.foresee(now)
        } else {
            self.catch_up(now);
            false
        };
        if is_foreseen {
            self.shared.blitter.count_slot(now, is_free)
        } else {
            self.shared.blitter.is_awake() && self.step_blitter(is_free).took_bus()
        }
    }

    /// Comes before a read of DMACONR in the present slot, of which only BZERO can be out of date.
    #[inline]
    pub fn level_zero(&mut self) {
        if self.shared.blitter.chip().zero_may_change() {
            self.catch_up(self.slots.now() + Slots(1));
        }
    }

    pub fn blitter_view(&mut self) -> BlitterView {
        self.catch_up(self.slots.now());
        let chip = self.shared.blitter.chip();
        let signals = chip.signals();
        let busy_for = (signals.working && signals.busy).then(|| chip.free_slots_needed());
        BlitterView { working: signals.working, busy_for }
    }

    /// The fewest slots from now until the blitter can signal anything, unless it is written to.
    pub fn time_to_signal(&mut self) -> Slots {
        if self.shared.blitter.is_awake() && self.foresee(self.slots.now()) {
            return self.shared.blitter.forecast().steps();
        }
        let chip = self.shared.blitter.chip();
        if chip.is_idle() || chip.is_stuck() { NEVER } else { chip.free_slots_needed() }
    }

    /// A write to DMACON or to one of the blitter's registers, which acts from slot `next`.
    #[inline]
    pub fn write_blitter(&mut self, write: RegisterWrite, next: Slots) {
        let RegisterWrite { at, reg, value, by, .. } = write;
        self.catch_up(next);
        let SharedRam { ram, blitter, .. } = &mut *self.shared;
        let disturbs_blit = blitter.chip().signals().working;
        blitter.write(ram, reg, value, by.writer());
        if reg != Reg::DMACON {
            self.watch.probe.register_written(&RegisterWrite { disturbs_blit, ..write });
        }
        let starts =
            reg == Reg::BLTSIZE || reg == Reg::BLTSIZH && blitter.chip().agnus() == Agnus::Ecs;
        if starts {
            let position = self.slots.beam().position();
            self.watch.probe.blit_started(&BlitStart {
                at,
                position,
                by,
                disturbs_blit,
                blitter: blitter.chip(),
                ram,
            });
        } else if !disturbs_blit {
            return;
        }
        // Native code waits for its blits, so working out their addresses would not pay.
        let is_left_alone = by == Master::Host && !self.denise.wants_planes;
        if is_left_alone || disturbs_blit && reg != Reg::DMACON {
            blitter.forget_reach();
        } else if !disturbs_blit {
            blitter.find_reach(ram);
        }
        blitter.wake(next);
        if self.shared.engine == Engine::Instant {
            self.finish_blit(next);
        }
    }

    #[inline(never)]
    fn finish_blit(&mut self, next: Slots) {
        self.level_display();
        if self.shared.blitter.finish(&mut self.shared.ram) {
            self.interrupts.request(BLIT, next);
            self.watch.probe.blit_ended(next - Slots(1));
        }
    }
}

/// The display.
impl<P: ChipProbe + ?Sized> InStep<'_, '_, P> {
    #[inline]
    fn level_display(&mut self) {
        if self.denise.wants_planes {
            self.fetch_planes(self.slots.beam().slot());
        }
    }

    /// A write to a bitplane's pointer or modulo, which acts from slot `next`.
    pub fn write_plane_address(&mut self, reg: Reg, value: u16, next: Slots) {
        let next_slot = self.slots.beam().slot_of(next);
        // A poke falls between two slots, and acts at once.
        let after = (next > self.slots.now()).then_some(next_slot);
        self.fetch_planes(after.map_or(next_slot, |slot| slot + POINTER_DELAY));
        self.shared.planes.write_address(reg, value, after, self.slots.plan());
    }

    /// Stepping is the reference, so it takes no address on trust.
    #[inline]
    fn may_show(&self, start: u32, len: u32) -> bool {
        let SharedRam { ram, planes, engine, .. } = &*self.shared;
        *engine == Engine::Stepped
            || planes.may_fetch(self.slots.plan(), start, len, ram.len() as u32 - 1)
    }

    #[inline]
    fn blit_may_show(&self) -> bool {
        let written = self.shared.blitter.written();
        self.may_show(written.start.0, written.end.0 - written.start.0)
    }

    /// Whether the words that the blit may write by the end of the line include any that are shown.
    fn blit_may_show_soon(&self) -> bool {
        let chip = self.shared.blitter.chip();
        let registers = chip.registers();
        let modulo = registers.modulos[Channel::D as usize];
        if !chip.is_undisturbed() || registers.is_line() || modulo < 0 {
            return true;
        }
        let steps_per_word = (registers.con0 >> 8 & 15).count_ones().max(2);
        let slots = self.slots.beam().line_end() - self.shared.blitter.moved_until();
        let words = slots.0 as u32 / steps_per_word + 2;
        let rows = (words / u32::from(registers.width) + 1).min(registers.height.into());
        let bytes = 2 * words + rows * modulo as u32;
        let pointer = registers.pointers[Channel::D as usize].0;
        let start =
            if registers.is_descending() { pointer.checked_sub(bytes) } else { Some(pointer) };
        let start = start.filter(|start| (start + bytes + 2) as usize <= self.shared.ram.len());
        start.is_none_or(|start| self.may_show(start, bytes + 2))
    }

    /// Makes the line's fetches before slot `end`. The words are read only if Denise wants them.
    #[inline(never)]
    pub fn fetch_planes(&mut self, end: u16) {
        let plan = self.slots.plan();
        let beam = self.slots.beam();
        let Some(first) = self.shared.planes.fetch_before(plan, end) else { return };
        let wanted = self.denise.wants_planes;
        let races = wanted
            && self.shared.blitter.is_awake()
            && self.blit_may_show()
            && self.blit_may_show_soon()
            && {
                self.run_blitter(beam.time_of(first.slot).min(beam.line_end()));
                self.blit_may_show_soon()
            };
        let whole_line = self.shared.planes.fetched == 0 && end >= plan.groups.end;
        if whole_line && !wanted {
            return self.shared.planes.make_all(plan);
        }
        let is_watched = self.watch.wants(Interest::PIXELS);
        let by_words = races || is_watched || self.shared.engine == Engine::Stepped;
        if whole_line && !by_words && self.load_whole_line() {
            return self.shared.planes.make_all(plan);
        }
        while let Some(fetch) = self.shared.planes.fetch_before(plan, end) {
            let address = self.shared.planes.make(fetch);
            let at = beam.time_of(fetch.slot);
            if races {
                self.run_blitter(at.min(beam.line_end()));
            }
            if wanted {
                self.denise.load(fetch.plane.into(), fetch.slot, self.shared.ram.word(address));
            }
            if wanted && is_watched {
                self.watch.probe.plane_word(&PlaneWord {
                    at,
                    slot: fetch.slot,
                    plane: fetch.plane,
                    address: self.shared.ram.place(address),
                    blitter: self.shared.blitter.chip(),
                });
            }
        }
    }

    /// Gives Denise a line's words a plane at a time, if each plane's lie in a row.
    #[inline]
    fn load_whole_line(&mut self) -> bool {
        let SharedRam { ram, planes, .. } = &*self.shared;
        let row = |plane: usize| &ram[ram.place(planes.pointers[plane]).0 as usize..];
        self.slots.plan().shape.and_then(|shape| self.denise.load_line(shape, row)).is_some()
    }

    /// Makes the rest of the line's fetches, and has Denise draw it.
    #[inline]
    pub fn end_line(&mut self) {
        let plan = self.slots.plan();
        if !plan.fetches.is_empty() {
            if self.watch.wants(Interest::TRANSFERS) {
                self.catch_up(self.slots.now());
            }
            if self.denise.wants_planes || self.shared.planes.fetched > 0 {
                self.fetch_planes(u16::MAX);
            } else {
                self.shared.planes.make_all(plan);
            }
            self.shared.planes.find_steps(plan);
            let line = FetchedLine { shared: self.shared, slots: self.slots, denise: self.denise };
            self.watch.probe.line_fetched(&line);
        }
        if self.denise.has_work() {
            if self.watch.wants(Interest::PIXELS) {
                self.watch
                    .probe
                    .line_drawn(self.slots.beam().line, self.denise.record(plan.first_load));
            }
            self.denise.end_line(self.slots.beam(), plan.first_load, self.slots.window_lines());
        }
        self.shared.planes.fetched = 0;
    }
}
