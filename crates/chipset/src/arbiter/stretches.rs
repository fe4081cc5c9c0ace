//! What a waiting loop and a blit make of a stretch of slots.
//!
//! That depends only on which slots are free, and on where the two are in their patterns. Those
//! repeat from line to line, so each case is worked out once.

use blitbob_blitter::{Forecast, Slots};

use super::CPU_PATIENCE;
use super::turns::{Cycle, E_CLOCK, LONGEST_TURN, TurnPattern, e_clock_slot};

/// The longest stretch, of which a line has four.
pub(crate) const LONGEST: u64 = 57;
const REMEMBERED_BITS: u32 = 12;
const REMEMBERED: usize = 1 << REMEMBERED_BITS;
/// Spreads the bits of a number over the top of its product.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Where a loop is as a stretch begins: its next cycle, and in how many slots that is due. Having
/// waited for longer than [`CPU_PATIENCE`] changes nothing, for a CIA either.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place(u16);

impl Place {
    #[inline]
    pub fn new(cycle: usize, due: i64) -> Self {
        Self(u16::from_le_bytes([cycle as u8, due.max(-i64::from(CPU_PATIENCE)) as u8]))
    }

    fn cycle(self) -> usize {
        usize::from(self.0 as u8)
    }

    fn due(self) -> i64 {
        (self.0 as i16 >> 8).into()
    }
}

/// Who contends for the bus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rival {
    #[default]
    Nobody,
    Blit,
    BlitWithPriority,
}

/// Some slots, and all that their outcome depends on, in three numbers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Case {
    /// A bit for each slot that no other DMA has, below one that marks their end.
    slots: u64,
    /// A bit for each of the blit's steps that takes the bus.
    takes: u64,
    /// From the top: the pattern's number, the rival, the E clock's phase and the place.
    rest: u64,
}

impl Case {
    /// `len` slots from `start` on, of which some are `free`.
    #[inline]
    pub fn new(
        pattern: &TurnPattern,
        (start, len, free): (Slots, u64, u64),
        place: Place,
        (rival, takes): (Rival, u64),
    ) -> Self {
        let phase = if pattern.polls_cia { start.0 % E_CLOCK } else { 0 };
        let fixed = u64::from(pattern.number) << 32 | (rival as u64) << 24 | phase << 16;
        Self { slots: 1 << len | free & !(!0 << len), takes, rest: fixed | u64::from(place.0) }
    }

    /// `!=` would wait for the numbers to be stored first, and then compare them in memory.
    #[inline]
    fn differs(self, other: Self) -> bool {
        (self.slots ^ other.slots) | (self.takes ^ other.takes) | (self.rest ^ other.rest) != 0
    }

    fn len(self) -> u32 {
        self.slots.ilog2()
    }

    fn free(self) -> u64 {
        self.slots ^ 1 << self.len()
    }

    fn place(self) -> Place {
        Place(self.rest as u16)
    }

    fn phase(self) -> u64 {
        self.rest >> 16 & 0xFF
    }

    fn has(self, rival: Rival) -> bool {
        (self.rest >> 24) as u8 == rival as u8
    }
}

/// What becomes of a [`Case`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Stretch {
    /// A bit for each slot in which the loop makes a cycle, and how many those are.
    pub made: u64,
    pub cycles: u8,
    /// A bit for each in which the blit gives way, and how many steps it makes.
    pub yielded: u64,
    pub steps: u8,
    /// Where the two are afterwards.
    pub next: Place,
    pub takes: u64,
}

/// For each instruction of a loop, the slots of a stretch in which it waits.
pub(crate) type Delays = [u8; LONGEST_TURN];

/// It fills one line of the host's cache.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Known {
    case: Case,
    stretch: Stretch,
    /// The place of the one that last came after it.
    next: u16,
}

/// The stretches that have been worked out.
#[derive(Clone)]
pub(crate) struct Stretches {
    known: Box<[Known; REMEMBERED]>,
    delays: Box<[Delays; REMEMBERED]>,
    latest: u16,
}

impl Default for Stretches {
    fn default() -> Self {
        fn boxed<T: Clone + Default>() -> Box<[T; REMEMBERED]> {
            vec![T::default(); REMEMBERED].try_into().ok().expect("it has that length")
        }
        Self { known: boxed(), delays: boxed(), latest: 0 }
    }
}

impl Stretches {
    #[inline]
    pub fn get(&mut self, pattern: &TurnPattern, case: Case) -> (&Stretch, &Delays) {
        // Stretches mostly follow one another as before, and a guess need not wait for the case.
        let latest = usize::from(self.latest) % REMEMBERED;
        let mut place = usize::from(self.known[latest].next) % REMEMBERED;
        if self.known[place].case.differs(case) {
            place = self.find(pattern, case) % REMEMBERED;
            self.known[latest].next = place as u16;
        }
        self.latest = place as u16;
        (&self.known[place].stretch, &self.delays[place])
    }

    #[inline]
    fn find(&mut self, pattern: &TurnPattern, case: Case) -> usize {
        let fixed = case.slots.wrapping_mul(MIXER).rotate_left(32);
        let mixed = (fixed.wrapping_add(case.takes >> 7) ^ case.rest).wrapping_mul(MIXER);
        let place = (mixed >> (64 - REMEMBERED_BITS)) as usize;
        let known = &mut self.known[place];
        if known.case.differs(case) {
            known.case = case;
            work_out(pattern, &known.case, &mut known.stretch, &mut self.delays[place]);
        }
        place
    }
}

#[inline(never)]
fn work_out(pattern: &TurnPattern, case: &Case, stretch: &mut Stretch, delays: &mut Delays) {
    (*stretch, *delays) = Default::default();
    let (len, mut number, mut due) = (case.len(), case.place().cycle(), case.place().due());
    // The free slots that have yet to be given out.
    let mut free = case.free();
    while due < len.into() {
        let (placed, from) = (pattern.cycles[number], due.max(0) as u32);
        let slot = match placed.cycle {
            Cycle::FastMemory => from,
            Cycle::Cia => {
                let first = E_CLOCK + case.phase();
                let soonest = e_clock_slot(Slots(first.wrapping_add_signed(due)));
                (soonest.0 - first) as u32
            }
            _ if case.has(Rival::Nobody) => from + (free >> from).trailing_zeros(),
            _ => contend(case, &mut free, due, stretch),
        };
        delays[placed.instruction] += (slot.min(len) - from) as u8;
        if slot >= len {
            break;
        }
        stretch.made |= 1 << slot;
        stretch.cycles += 1;
        let (next, after) = pattern.after(number);
        (number, due) = (next, i64::from(slot) + after.0 as i64);
    }
    stretch.next = Place::new(number, due - i64::from(len));
    if !case.has(Rival::Nobody) {
        stretch.steps += free.count_ones() as u8;
        let mut forecast = Forecast { takes: case.takes, ..Forecast::default() };
        forecast.skip(Slots(stretch.steps.into()));
        stretch.takes = forecast.takes;
    }
}

/// Gives out `free` slots, up to the one that the CPU gets for a cycle that is `due`. That is past
/// the end if it gets none.
#[inline]
fn contend(case: &Case, free: &mut u64, due: i64, stretch: &mut Stretch) -> u32 {
    while *free != 0 {
        let slot = free.trailing_zeros();
        let waited = i64::from(slot) - due;
        *free &= *free - 1;
        if waited >= CPU_PATIENCE.into() && case.has(Rival::Blit) {
            stretch.yielded |= 1 << slot;
            return slot;
        }
        stretch.steps += 1;
        if waited >= 0 && case.takes >> (stretch.steps - 1) & 1 == 0 {
            return slot;
        }
    }
    u64::BITS
}
