//! A waiting loop's course through the slots, while the 68000 itself is left behind.

use blitbob_blitter::{Forecast, Slots};

use crate::arbiter::stretches::{Case, LONGEST, Place, Rival, Stretches};
use crate::{BUS_CYCLE, Chipset, TurnPattern, TurnTimes};

/// More than two turns have cycles.
const REMEMBERED: usize = 512;

/// All that is kept of one wait, and for the next.
#[derive(Clone)]
pub struct Wait {
    stretches: Stretches,
    /// When the first turn began, and the slot that it has come to.
    start: Slots,
    at: Slots,
    place: Place,
    is_contested: bool,
    /// How many cycles it has made.
    cycles: usize,
    /// A ring of the latest stretches that had any: the first slot, and a bit for each cycle.
    made: Box<[(Slots, u64); REMEMBERED]>,
    newest: usize,
    /// The slots of the cycles that the 68000 has yet to catch up with, the next one last.
    owed: Vec<Slots>,
}

impl Default for Wait {
    fn default() -> Self {
        Self {
            stretches: Stretches::default(),
            start: Slots(0),
            at: Slots(0),
            place: Place::default(),
            is_contested: false,
            cycles: 0,
            made: Box::new([Default::default(); _]),
            newest: 0,
            owed: Vec::new(),
        }
    }
}

impl Wait {
    /// Begins with a turn at the 68000's time.
    #[inline]
    pub(super) fn begin(&mut self, pattern: &TurnPattern, chips: &Chipset) {
        self.start = chips.slots.cpu_time();
        self.at = chips.now();
        self.place = Place::new(0, (self.start + pattern.lead - self.at).0 as i64);
        self.is_contested = chips.ram.blitter().is_awake();
        self.cycles = 0;
    }

    /// Whether a blit runs, which the loop slows down.
    #[inline]
    pub(super) fn is_contested(&self) -> bool {
        self.is_contested
    }

    /// Shares out the slots before `until`, in which all other DMA is settled. It gives the slot
    /// that it has come to, which is earlier if the blit's forecast ends. `delays` are added to.
    #[inline]
    pub(super) fn run(
        &mut self,
        pattern: &TurnPattern,
        chips: &mut Chipset,
        until: Slots,
        delays: Option<&mut TurnTimes>,
    ) -> Slots {
        match (self.is_contested, delays.is_some()) {
            (false, false) => self.run_against::<false, false>(pattern, chips, until, None),
            (true, false) => self.run_against::<true, false>(pattern, chips, until, None),
            (false, true) => self.run_against::<false, true>(pattern, chips, until, delays),
            (true, true) => self.run_against::<true, true>(pattern, chips, until, delays),
        }
        self.at
    }

    #[inline(never)]
    fn run_against<const IS_CONTESTED: bool, const IS_WATCHED: bool>(
        &mut self,
        pattern: &TurnPattern,
        Chipset { slots, ram, .. }: &mut Chipset,
        mut until: Slots,
        mut delays: Option<&mut TurnTimes>,
    ) {
        let (rival, mut forecast) = match (IS_CONTESTED, slots.blitter_has_priority()) {
            (false, _) => (Rival::Nobody, Forecast::NOTHING),
            (true, false) => (Rival::Blit, ram.blitter().forecast()),
            (true, true) => (Rival::BlitWithPriority, ram.blitter().forecast()),
        };
        let mut free = slots.free_from(self.at);
        while self.at < until {
            let (at, len) = (self.at, LONGEST.min(until.0 - self.at.0));
            // These are read before any is given up, so as not to wait for that.
            let later = slots.free_from(Slots(at.0 + len));
            let case = Case::new(pattern, (at, len, free), self.place, (rival, forecast.takes));
            let (stretch, own_delays) = self.stretches.get(pattern, case);
            if IS_CONTESTED {
                let Some(steps) = forecast.steps.checked_sub(stretch.steps.into()) else {
                    until = at + slots_before_step(free & !stretch.yielded, forecast.steps);
                    continue;
                };
                forecast = Forecast { takes: stretch.takes, steps };
                slots.take_yielded(at, stretch.yielded);
            }
            if stretch.made != 0 {
                self.newest = (self.newest + 1) % REMEMBERED;
                self.made[self.newest] = (at, stretch.made);
                self.cycles += usize::from(stretch.cycles);
            }
            if IS_WATCHED && let Some(delays) = &mut delays {
                delays.iter_mut().zip(own_delays).for_each(|(sum, &it)| *sum += u32::from(it));
            }
            (self.at, self.place, free) = (Slots(at.0 + len), stretch.next, later);
        }
        if IS_CONTESTED {
            ram.count_blitter(forecast, self.at);
        }
    }

    /// Gives the start of the last whole turn, from which the 68000 is to catch up. `delays` become
    /// the times of the instructions before that.
    #[inline]
    pub(super) fn end(&mut self, pattern: &TurnPattern, delays: Option<&mut TurnTimes>) -> Slots {
        let in_turn = pattern.cycles.len();
        let skipped = (self.cycles / in_turn).saturating_sub(1);
        // The cycle before a turn tells when that begins.
        self.recall(self.cycles - skipped * in_turn + usize::from(skipped > 0));
        let before = self.owed.pop_if(|_| skipped > 0);
        let start =
            before.map_or(self.start, |it| it + BUS_CYCLE + pattern.cycles[in_turn - 1].pause);
        if let Some(times) = delays {
            let (mut number, mut due) = (0, start + pattern.lead);
            for &slot in self.owed.iter().rev().chain([&self.at]) {
                times[pattern.cycles[number].instruction] -= (slot - due).0 as u32;
                let (next, after) = pattern.after(number);
                (number, due) = (next, slot + after);
            }
            let unhindered = pattern.unhindered.map(|time| time * skipped as u32);
            times.iter_mut().zip(unhindered).for_each(|(sum, time)| *sum += time);
        }
        start
    }

    /// Finds the slots of so many of the latest cycles.
    #[inline]
    fn recall(&mut self, cycles: usize) {
        self.owed.clear();
        let mut place = self.newest;
        while self.owed.len() < cycles {
            let (start, mut made) = self.made[place];
            while let Some(slot) = made.checked_ilog2().filter(|_| self.owed.len() < cycles) {
                self.owed.push(Slots(start.0 + u64::from(slot)));
                made ^= 1 << slot;
            }
            place = (place + REMEMBERED - 1) % REMEMBERED;
        }
    }

    /// The slot of the next cycle that the 68000 catches up with, if there is one.
    #[inline]
    pub(super) fn next_owed(&mut self) -> Option<Slots> {
        self.owed.pop()
    }
}

/// How many slots pass before the step after so many, if steps are made in those that have a bit.
#[cold]
fn slots_before_step(stepped: u64, steps: u64) -> Slots {
    Slots((0..steps).fold(stepped, |bits, _| bits & (bits - 1)).trailing_zeros().into())
}
