//! Timing that runs ahead of the data, for a host whose CPU contends for the bus.

use crate::state::{Course, Pulse};
use crate::{
    Activity, Blitter, ChipAddr, Contender, Forecast, FreeSlots, Memory, Ram, Reach, Reg, Signals,
    Slots, Word, Writer,
};

/// A [`Blitter`] that is driven slot by slot, as by [`tick`](Blitter::tick) and with the same
/// results, at a few instructions a slot.
///
/// Which slots a blit takes does not depend on its data, so [`slot`](Self::slot) only counts. The
/// words are moved later, many at a time. For that the host must announce every other use of chip
/// RAM, by [`before_read`](Self::before_read) or [`before_write`](Self::before_write), and must
/// give the same RAM to every call.
///
/// An event-driven host sleeps for the [`quiet_slots`](Self::quiet_slots), and then gives all the slots
/// since to [`pass`](Self::pass) or [`share`](Self::share).
///
/// A host that keeps a map of its free slots need not call `slot` at all. It counts the steps off
/// the [`forecast`](Self::foresee) itself, and [`replay`](Self::replay)s the map when it needs the
/// words.
///
/// ```
/// use blitbob_blitter::{Agnus, Blitter, ChipAddr, Lookahead, Memory, Ram, Reg, Writer};
///
/// let mut words = [0u16; 256];
/// let ram = &mut Ram::words(&mut words);
/// let mut chip = Lookahead::new(Blitter::new(Agnus::Ocs));
/// for (reg, value) in [(Reg::DMACON, 0x8240), (Reg::BLTCON0, 0x01FF), (Reg::BLTSIZE, 9 << 6 | 8)] {
///     chip.write(ram, reg, value, Writer::Cpu);
/// }
/// // After three slots of start-up and the first word's two, D takes every second slot.
/// assert_eq!((0..45).filter(|_| chip.slot(ram, true)).count(), 20);
/// chip.before_read(ram, ChipAddr(38));
/// assert_eq!([38, 40].map(|at| ram.read_word(ChipAddr(at))), [0xFFFF, 0]);
/// ```
#[derive(Clone, Debug)]
pub struct Lookahead {
    /// The coming steps. This and the next two are open to the C interface's inline functions.
    pub forecast: Forecast,
    /// The slots that the blitter has not seen, the latest lowest: 2 if taken, and 3 if free.
    pub recent: u32,
    /// The addresses that the words still owed may touch.
    pub reach: Reach,
    /// How many steps the forecast had when the blitter was last level with it.
    foreseen: Slots,
    blitter: Blitter,
}

impl Lookahead {
    /// Takes over a blitter, in any state.
    pub fn new(blitter: Blitter) -> Self {
        let (forecast, reach) = Default::default();
        Self { forecast, recent: 0, reach, foreseen: Slots(0), blitter }
    }

    /// Runs one slot, and says whether the blitter took the bus. `free` is as for `tick`.
    #[inline]
    pub fn slot<W: Word>(&mut self, ram: &mut Ram<'_, W>, free: bool) -> bool {
        if self.forecast.steps() == Slots(0) {
            return self.tick(ram, free).took_bus();
        }
        self.note_slot(free);
        free && self.forecast.step()
    }

    /// How many free slots can pass before any signal but BZERO changes, unless a register is
    /// written. With 0, one may change in the very next slot, free or not. With `None`, none ever will.
    #[inline]
    pub fn quiet_slots(&self) -> Option<Slots> {
        // The count of a blitter at rest starts from the top.
        Some(self.forecast.steps()).filter(|steps| steps.0 < u64::MAX / 2)
    }

    /// Runs many slots in which no CPU wants the bus, as [`slot`](Self::slot) would. It gives how many
    /// it ran, and stops early after one in which a signal but BZERO has changed.
    ///
    /// ```
    /// # use blitbob_blitter::{Agnus, Blitter, FreeSlots, Lookahead, Ram, Reg, Slots, Writer};
    /// # let mut words = [0u16; 256];
    /// # let (ram, mut chip) = (&mut Ram::words(&mut words), Lookahead::new(Blitter::new(Agnus::Ocs)));
    /// for (reg, value) in [(Reg::DMACON, 0x8240), (Reg::BLTCON0, 0x0100), (Reg::BLTSIZE, 10 << 6 | 4)] {
    ///     chip.write(ram, reg, value, Writer::Cpu);
    /// }
    /// // BBUSY falls after three slots of start-up, and two for each word.
    /// assert_eq!(chip.pass(ram, FreeSlots::new(&[!0; 4], Slots(227))), Slots(3 + 2 * 40));
    /// assert!(!chip.signals().busy);
    /// ```
    #[inline]
    pub fn pass<W: Word>(&mut self, ram: &mut Ram<'_, W>, slots: FreeSlots<'_>) -> Slots {
        let (before, mut rest) = (self.signals(), slots);
        loop {
            let (steps, time) = rest.first_free(self.forecast.steps());
            rest.last_two_of(time).into_iter().flatten().for_each(|free| self.note_slot(free));
            self.forecast.skip(steps);
            rest = rest.skip(time);
            let Some(free) = rest.pop() else { return slots.len() };
            self.tick(ram, free);
            if self.signals() != before {
                return slots.len() - rest.len();
            }
        }
    }

    /// [`pass`](Self::pass) with a CPU that contends for the bus. `cpu` counts the slots that it gets.
    /// It must not touch the words that the blit does.
    #[inline]
    pub fn share<W: Word>(
        &mut self,
        ram: &mut Ram<'_, W>,
        slots: FreeSlots<'_>,
        cpu: &mut Contender,
    ) -> Slots {
        let (before, mut rest) = (self.signals(), slots);
        loop {
            // Rounds of a few lengths are met again more often.
            for len in [64, 16, 4] {
                while rest.len().min(self.forecast.steps()) >= Slots(len.into()) {
                    self.recent = cpu.round(rest.first_bits(len), len, &mut self.forecast).into();
                    rest = rest.skip(Slots(len.into()));
                }
            }
            let Some(is_free) = rest.pop() else { return slots.len() };
            let is_foreseen = self.forecast.steps() > Slots(0);
            cpu.slot(is_free, |is_free| self.slot(ram, is_free));
            if !is_foreseen && self.signals() != before {
                return slots.len() - rest.len();
            }
        }
    }

    /// The outputs after the latest slot, all but `zero`, for which there is [`zero`](Self::zero).
    #[inline]
    pub fn signals(&self) -> Signals {
        Signals { zero: false, ..self.blitter.signals() }
    }

    /// BZERO, for a read of DMACONR. It depends on the data, so this may move words.
    #[inline]
    pub fn zero<W: Word>(&mut self, ram: &mut Ram<'_, W>) -> bool {
        if self.blitter.zero_may_change() {
            self.catch_up(ram);
        }
        self.blitter.signals().zero
    }

    /// Comes before a read of chip RAM by anyone else. The address is within the RAM's own length.
    #[inline]
    pub fn before_read<W: Word>(&mut self, ram: &mut Ram<'_, W>, address: ChipAddr) {
        if self.reach.writes(address) && self.owed(ram).writes(address) {
            self.catch_up(ram);
        }
    }

    /// Comes before a write to chip RAM by anyone else.
    #[inline]
    pub fn before_write<W: Word>(&mut self, ram: &mut Ram<'_, W>, address: ChipAddr) {
        if self.reach.touches(address) && self.owed(ram).touches(address) {
            self.catch_up(ram);
        }
    }

    /// As [`Blitter::write`].
    #[inline]
    pub fn write<W: Word>(&mut self, ram: &mut Ram<'_, W>, reg: Reg, value: u16, writer: Writer) {
        if self.write_if_at_rest(reg, value) {
            return;
        }
        if matches!(reg.0 & 0x1FE, 0x040..=0x074 | 0x096) {
            self.blitter(ram).write(reg, value, writer);
        } else {
            self.blitter.end_interrupt();
        }
    }

    /// The blitter itself, with it and RAM brought up to the latest slot: for a debugger, a
    /// snapshot or another engine.
    #[inline]
    pub fn blitter<W: Word>(&mut self, ram: &mut Ram<'_, W>) -> &mut Blitter {
        self.catch_up(ram);
        self.forecast = Forecast::default();
        &mut self.blitter
    }

    /// The blitter as it was when it last caught up.
    #[inline]
    pub fn lagging(&self) -> &Blitter {
        &self.blitter
    }

    /// Moves all the words that [`slot`](Self::slot) owes.
    #[inline]
    pub fn catch_up<W: Word>(&mut self, ram: &mut Ram<'_, W>) {
        let recent = core::mem::take(&mut self.recent);
        if recent != 0 && self.blitter.0.course != Course::Disturbed {
            let steps = self.foreseen - self.forecast.steps();
            self.foreseen = self.forecast.steps();
            let slot = |bits: u32| (bits & 2 != 0).then_some(bits & 1 != 0);
            self.blitter.catch_up(ram, steps, [slot(recent >> 2), slot(recent)]);
        }
    }

    /// Works the forecast out afresh, from the last slot that the blitter has seen.
    #[inline]
    pub fn foresee(&mut self) {
        self.forecast = self.blitter.forecast();
        self.foreseen = self.forecast.steps();
    }

    /// Works the reach out afresh, for RAM that repeats after so many `bytes`.
    #[inline]
    pub fn find_reach(&mut self, bytes: usize) {
        self.reach = self.blitter.reach().within(bytes);
    }

    /// Gives the blitter the oldest slots that it has not seen, as [`Blitter::run_in`] does. The
    /// forecast stays where the host has counted it to.
    #[inline]
    pub fn replay<W: Word>(&mut self, ram: &mut Ram<'_, W>, slots: FreeSlots<'_>) -> Slots {
        self.blitter.run_in(ram, slots)
    }

    /// [`replay`](Self::replay) for one slot, which says what the blitter did in it.
    #[inline(always)]
    pub fn replay_slot<M: Memory + ?Sized>(&mut self, memory: &mut M, free: bool) -> Activity {
        self.blitter.tick(memory, free)
    }

    /// Makes a [`write`](Self::write) that only sets an idle blitter up, and says whether it is one.
    /// Such a write changes no signal and no forecast, and there is nothing to catch up with.
    #[inline(always)]
    pub fn write_if_at_rest(&mut self, reg: Reg, value: u16) -> bool {
        matches!(reg.0 & 0x1FE, 0x040..0x058 | 0x060..=0x074)
            && self.blitter.0.interrupt == Pulse::NONE
            && self.blitter.write_if_at_rest(reg, value)
    }

    /// A dearer [`slot`](Self::slot), which says what the blitter did. A host needs that for the word
    /// that is left on the bus, just before its CPU reads a write-only register.
    #[inline(never)]
    pub fn tick<W: Word>(&mut self, ram: &mut Ram<'_, W>, free: bool) -> Activity {
        self.catch_up(ram);
        let activity = self.blitter.tick(ram, free);
        let state = &self.blitter.0;
        if state.ignores_slots() && state.zero_seen == state.zero {
            self.forecast = Forecast::NOTHING;
            self.reach = Reach::default();
        } else {
            self.foresee();
            if self.foreseen > Slots(0) {
                self.find_reach(2 * ram.words.len());
            }
        }
        activity
    }

    #[inline]
    fn note_slot(&mut self, free: bool) {
        self.recent = self.recent << 2 | 2 | u32::from(free);
    }

    /// The addresses of the words that have been counted, but not moved.
    #[inline(never)]
    fn owed<W: Word>(&self, ram: &Ram<'_, W>) -> Reach {
        if self.recent == 0 {
            return Reach::default();
        }
        self.blitter.reach_in(self.foreseen - self.forecast.steps()).within(2 * ram.words.len())
    }
}
