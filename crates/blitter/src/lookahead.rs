//! Timing that runs ahead of the data, for a host whose CPU contends for the bus.

use crate::state::Course;
use crate::{
    Activity, Blitter, ChipAddr, Forecast, FreeSlots, Memory, Ram, Reach, Reg, Signals, Slots,
    Word, Writer,
};

/// A [`Blitter`] that is driven slot by slot, as by [`tick`](Blitter::tick) and with the same
/// results, at a few instructions a slot.
///
/// Which slots a blit takes does not depend on its data, so [`slot`](Self::slot) only counts. The
/// words are moved later, many at a time. For that the host must announce every other use of chip
/// RAM, by [`before_read`](Self::before_read) or [`before_write`](Self::before_write), and must
/// give the same RAM to every call.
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
            return self.tick(ram, free);
        }
        self.recent = self.recent << 2 | 2 | u32::from(free);
        free && self.forecast.step()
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
        if self.reach.writes(address) {
            self.catch_up(ram);
        }
    }

    /// Comes before a write to chip RAM by anyone else.
    #[inline]
    pub fn before_write<W: Word>(&mut self, ram: &mut Ram<'_, W>, address: ChipAddr) {
        if self.reach.touches(address) {
            self.catch_up(ram);
        }
    }

    /// As [`Blitter::write`].
    #[inline]
    pub fn write<W: Word>(&mut self, ram: &mut Ram<'_, W>, reg: Reg, value: u16, writer: Writer) {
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

    /// As [`Blitter::write_if_at_rest`], after which nothing is owed or foreseen.
    #[inline(always)]
    pub fn write_if_at_rest(&mut self, reg: Reg, value: u16) -> bool {
        self.blitter.write_if_at_rest(reg, value)
    }

    #[inline(never)]
    fn tick<W: Word>(&mut self, ram: &mut Ram<'_, W>, free: bool) -> bool {
        self.catch_up(ram);
        let took_bus = self.blitter.tick(ram, free).took_bus();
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
        took_bus
    }
}
