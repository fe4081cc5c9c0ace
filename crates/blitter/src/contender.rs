//! A CPU that asks for the bus in a fixed rhythm, as one does that waits for a blit.

use core::hint::cold_path;

use crate::Forecast;

/// The most accesses in a rhythm.
pub(crate) const LONGEST_RHYTHM: usize = 16;
/// As many rounds as the C interface has room for.
const REMEMBERED: usize = 204;
/// Spreads the bits of a number over the top of its product.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Where a contender is in its rhythm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Place {
    /// The access that comes next, the slots until it is due, and those for which it has waited.
    access: u8,
    due_in: u8,
    waited: u8,
}

/// The course of up to 64 slots, in all of which the blit is foreseen.
#[derive(Clone, Copy, Debug, Default)]
struct Round {
    /// The free slots and the blit's pattern.
    case: [u64; 2],
    /// How many slots it has, and where the contender began.
    start: u32,
    after: Place,
    accesses: u8,
    /// The steps that the blit makes, and its pattern after them.
    steps: u8,
    takes: u64,
    /// As [`Lookahead::recent`](crate::Lookahead::recent).
    last_two: u8,
    /// The round that last came after it.
    next: u8,
}

/// A CPU for [`Lookahead::share`](crate::Lookahead::share), which goes round a loop of accesses.
///
/// It remembers how each pattern of free slots has turned out, so keep one for each loop.
///
/// ```
/// use blitbob_blitter::{Agnus, Blitter, Contender, FreeSlots, Lookahead, Ram, Slots};
///
/// // `btst #6,2(a6)` and `bne`: each access has a slot for its address, and the branch one more.
/// let mut cpu = Contender::new(&[1, 1, 1, 1, 2, 1], Some(3)).unwrap();
/// let mut chip = Lookahead::new(Blitter::new(Agnus::Ocs));
/// chip.share(&mut Ram::words(&mut [0; 4]), FreeSlots::new(&[!0], Slots(26)), &mut cpu);
/// // On a free bus, that is two turns.
/// assert_eq!(cpu.accesses(), 12);
/// ```
#[derive(Clone, Debug)]
pub struct Contender {
    pauses: [u8; LONGEST_RHYTHM],
    len: u8,
    patience: Option<u8>,
    place: Place,
    accesses: u64,
    rounds: [Round; REMEMBERED],
    latest: u8,
}

impl Contender {
    /// One that lets so many slots pass before each of its accesses, of which there are 1 to 16. The blitter
    /// gives way once it has waited for `patience` slots: 3 for a 68000, and `None` with BLTPRI.
    pub fn new(pauses: &[u8], patience: Option<u8>) -> Option<Self> {
        let (place, mut all) =
            (Place { due_in: *pauses.first()?, ..Place::default() }, [0; LONGEST_RHYTHM]);
        all.get_mut(..pauses.len())?.copy_from_slice(pauses);
        Some(Self {
            pauses: all,
            len: pauses.len() as u8,
            patience,
            place,
            accesses: 0,
            rounds: [Round::default(); REMEMBERED],
            latest: 0,
        })
    }

    /// How many slots it has had since its start.
    #[inline]
    pub fn accesses(&self) -> u64 {
        self.accesses
    }

    /// The slots until its next access is due, and those for which that has already waited.
    #[inline]
    pub fn next_access(&self) -> (u8, u8) {
        (self.place.due_in, self.place.waited)
    }

    /// Puts it at the start of its loop again.
    #[inline]
    pub fn restart(&mut self) {
        self.place = Place { due_in: self.pauses[0], ..Place::default() };
        self.accesses = 0;
    }

    /// Runs one slot. `blitter` is told whether it may have that, and says whether it takes it.
    #[inline(always)]
    pub(crate) fn slot(&mut self, is_free: bool, blitter: impl FnOnce(bool) -> bool) {
        let Place { access, due_in, waited } = self.place;
        let yields = due_in == 0 && self.patience.is_some_and(|patience| waited >= patience);
        let is_taken = blitter(is_free && !yields) || !is_free;
        if due_in > 0 {
            self.place.due_in -= 1;
        } else if is_taken {
            self.place.waited = waited.saturating_add(1);
        } else {
            let access = if access + 1 < self.len { access + 1 } else { 0 };
            self.place = Place {
                access,
                due_in: self.pauses[usize::from(access) % LONGEST_RHYTHM],
                waited: 0,
            };
            self.accesses += 1;
        }
    }

    /// Runs `len` slots at once, which the `forecast` covers, and counts its steps off. Gives the last
    /// two slots, as [`Lookahead::recent`](crate::Lookahead::recent) has them.
    #[inline(always)]
    pub(crate) fn round(&mut self, free: u64, len: u32, forecast: &mut Forecast) -> u8 {
        let Place { access, due_in, waited } = self.place;
        let (case, start) =
            ([free, forecast.takes], u32::from_le_bytes([len as u8, access, due_in, waited]));
        let is_it = |known: &Round| {
            (known.case[0] ^ case[0]) | (known.case[1] ^ case[1]) == 0 && known.start == start
        };
        // Rounds mostly follow one another as before, and a guess need not wait for the case.
        let latest = usize::from(self.latest);
        let mut place = usize::from(self.rounds[latest].next);
        if !is_it(&self.rounds[place]) {
            cold_path();
            let mixed = free.wrapping_mul(MIXER) ^ forecast.takes >> 7 ^ u64::from(start) << 24;
            place = (mixed.wrapping_mul(MIXER) >> 40) as usize % REMEMBERED;
            self.rounds[latest].next = place as u8;
        }
        self.latest = place as u8;
        if is_it(&self.rounds[place]) {
            self.place = self.rounds[place].after;
            self.accesses += u64::from(self.rounds[place].accesses);
        } else {
            self.rounds[place] = Round { case, start, ..self.work_out(free, len, *forecast) };
        }
        let Round { steps, takes, last_two, .. } = self.rounds[place];
        *forecast = Forecast { takes, steps: forecast.steps - u64::from(steps) };
        last_two
    }

    #[inline(never)]
    fn work_out(&mut self, free: u64, len: u32, mut forecast: Forecast) -> Round {
        let (before, mut steps, mut recent) = (self.accesses, 0, 0u8);
        for slot in 0..len {
            self.slot(free >> slot & 1 != 0, |is_free| {
                recent = recent << 2 | 2 | u8::from(is_free);
                steps += u8::from(is_free);
                is_free && forecast.step()
            });
        }
        Round {
            after: self.place,
            accesses: (self.accesses - before) as u8,
            steps,
            takes: forecast.takes,
            last_two: recent,
            ..Round::default()
        }
    }
}
