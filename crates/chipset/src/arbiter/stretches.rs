//! What a waiting loop and a blit make of a stretch of slots.
//!
//! That depends only on which slots are free, and on where the two are in their patterns. Those
//! repeat from line to line, so each case is worked out once.

use blitbob_blitter::Slots;

use super::CPU_PATIENCE;
use super::turns::{Cycle, E_CLOCK, LONGEST_TURN, TurnPattern, e_clock_slot};

/// The longest stretch with a blit, and without.
pub(crate) const WITH_BLIT: u64 = 32;
pub(crate) const WITHOUT_BLIT: u64 = 57;
const REMEMBERED_BITS: u32 = 11;
/// Spreads the bits of a number over the top of its product.
const MIXERS: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xC2B2_AE3D_27D4_EB4F];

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

/// A running blit, as far as the bus goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rival {
    /// A bit for each coming step that takes the bus, and how many steps are foreseen.
    pub takes: u64,
    pub steps: Slots,
    pub has_priority: bool,
}

/// Some slots, of which there are fewer than 64.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub start: Slots,
    pub len: u64,
    /// A bit for each that no other DMA has.
    pub free: u64,
    pub place: Place,
    pub rival: Option<Rival>,
}

impl Case {
    /// All that matters of it, packed.
    #[inline]
    fn key(&self, pattern: &TurnPattern) -> Key {
        let end = 1 << self.len;
        let phase = if pattern.polls_cia { self.start.0 % E_CLOCK } else { 0 };
        let rival = self.rival.map_or(0, |rival| {
            u64::from(rival.takes as u32) << 32 | 2 << 24 | u64::from(rival.has_priority) << 24
        });
        Key {
            slots: end | self.free & (end - 1),
            state: rival | phase << 16 | u64::from(self.place.0),
            pattern: pattern.number,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key {
    slots: u64,
    state: u64,
    pattern: u32,
}

/// What becomes of a [`Case`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Stretch {
    /// A bit for each slot in which the loop makes a cycle, and how many those are.
    pub made: u64,
    pub cycles: u8,
    /// A bit for each in which the blit gives way, and how many steps it makes.
    pub yielded: u32,
    pub steps: u8,
    /// It is shorter than the case if the blit comes to a step that is not foreseen.
    pub len: u8,
    pub next: Place,
    /// For each instruction, the slots in which it waits.
    pub delays: [u8; LONGEST_TURN],
}

/// The stretches that have been worked out.
#[derive(Clone, Default)]
pub(crate) struct Stretches {
    known: Vec<(Key, Stretch)>,
    /// The latest that was cut short, which is seldom met twice.
    cut_short: Stretch,
}

impl Stretches {
    /// Comes before the first is asked for.
    #[inline]
    pub fn prepare(&mut self) {
        if self.known.is_empty() {
            self.known = vec![Default::default(); 1 << REMEMBERED_BITS];
        }
    }

    #[inline]
    pub fn get(&mut self, pattern: &TurnPattern, case: Case) -> &Stretch {
        let key = case.key(pattern);
        let fixed = (key.slots ^ u64::from(key.pattern) << 40).wrapping_mul(MIXERS[0]);
        let mixed = (fixed.rotate_left(32) ^ key.state).wrapping_mul(MIXERS[1]);
        let known = &mut self.known[(mixed >> (64 - REMEMBERED_BITS)) as usize];
        if known.0 != key {
            *known = (key, work_out(pattern, case, u64::MAX));
        }
        match case.rival.filter(|rival| rival.steps.0 < known.1.steps.into()) {
            None => &known.1,
            Some(rival) => {
                self.cut_short = work_out(pattern, case, rival.steps.0);
                &self.cut_short
            }
        }
    }
}

#[inline(never)]
fn work_out(pattern: &TurnPattern, case: Case, most_steps: u64) -> Stretch {
    let mut stretch = Stretch::default();
    let mut number = case.place.cycle();
    let mut due = case.place.due();
    for slot in 0..case.len {
        let placed = pattern.cycles[number];
        let waited = slot as i64 - due;
        let is_impatient = waited >= CPU_PATIENCE.into();
        let is_on_chip_bus = matches!(placed.cycle, Cycle::Memory | Cycle::Register(_));
        let mut is_free = case.free >> slot & 1 != 0;
        if let Some(rival) = case.rival.filter(|_| is_free) {
            if is_impatient && is_on_chip_bus && !rival.has_priority {
                stretch.yielded |= 1 << slot;
            } else if u64::from(stretch.steps) == most_steps {
                break;
            } else {
                is_free = rival.takes >> stretch.steps & 1 == 0;
                stretch.steps += 1;
            }
        }
        let time = case.start + Slots(slot);
        let is_made = match placed.cycle {
            _ if waited < 0 => false,
            Cycle::FastMemory => true,
            Cycle::Cia => is_impatient && e_clock_slot(time - Slots(CPU_PATIENCE.into())) == time,
            Cycle::Memory | Cycle::Register(_) => is_free,
        };
        if is_made {
            stretch.made |= 1 << slot;
            stretch.cycles += 1;
            let (next, after) = pattern.after(number);
            (number, due) = (next, (slot + after.0) as i64);
        } else {
            stretch.delays[placed.instruction] += u8::from(waited >= 0);
        }
        stretch.len += 1;
    }
    Stretch { next: Place::new(number, due - i64::from(stretch.len)), ..stretch }
}
