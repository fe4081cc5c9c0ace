//! How many turns of a waiting loop fit into slots that have passed with no blit running.
//!
//! That depends only on which of them were free. Lines repeat, so each case is worked out once.

use blitbob_blitter::Slots;

use super::Arbiter;
use super::turns::{BusStep, E_CLOCK, LONGEST_TURN, MIXER, TurnPattern, e_clock_slot};

/// A stretch has at most so many times 64 slots: a line, and what was left of the one before.
const WORDS: usize = 8;
const REMEMBERED: usize = 1 << 11;

/// All the turns in a stretch but the last whole one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stretch {
    /// The pattern's number, the E clock's phase and the length.
    case: u64,
    free: [u64; WORDS],
    pub len: u16,
    /// The slots of each instruction.
    pub times: [u16; LONGEST_TURN],
}

#[derive(Clone, Default)]
pub(crate) struct Stretches(Vec<Stretch>);

impl Stretches {
    /// The stretch from the start of a turn up to the present, or as much as can be told at once.
    #[inline]
    pub fn get(&mut self, pattern: &TurnPattern, start: Slots, slots: &Arbiter) -> &Stretch {
        let len = (slots.now() - start).0.min(64 * WORDS as u64);
        let phase = if pattern.polls_cia { start.0 % E_CLOCK } else { 0 };
        let case = u64::from(pattern.number) << 32 | phase << 16 | len;
        let (mut free, mut mixed) = ([0; WORDS], case.wrapping_mul(MIXER));
        for (word, from) in free.iter_mut().zip((0..len).step_by(64)) {
            *word = slots.free_from(Slots(start.0 + from)) & !0 >> 64u64.saturating_sub(len - from);
            mixed = (mixed.rotate_left(29) ^ *word).wrapping_mul(MIXER);
        }
        self.0.resize_with(REMEMBERED, Stretch::default);
        let stretch = &mut self.0[(mixed >> 53) as usize % REMEMBERED];
        if (stretch.case, &stretch.free) != (case, &free) {
            *stretch =
                work_out(pattern, Stretch { case, free, ..Stretch::default() }, phase, len as u32);
        }
        stretch
    }
}

#[inline(never)]
fn work_out(pattern: &TurnPattern, empty: Stretch, phase: u64, len: u32) -> Stretch {
    let (mut before_last, mut last) = (empty, empty);
    while let Some(more) = one_more(pattern, last, phase).filter(|it| u32::from(it.len) <= len) {
        (before_last, last) = (last, more);
    }
    before_last
}

#[inline]
fn one_more(pattern: &TurnPattern, mut stretch: Stretch, phase: u64) -> Option<Stretch> {
    let mut ready = u64::from(stretch.len);
    let mut times = stretch.times.iter_mut();
    for &access in &pattern.steps {
        match access {
            BusStep::Wait(time) => ready += time.0,
            BusStep::Cia => ready = e_clock_slot(Slots(phase + ready)).0 - phase + 2,
            BusStep::Memory | BusStep::Register(_) => {
                while stretch.free.get(ready as usize / 64)? >> (ready % 64) == 0 {
                    ready = (ready | 63) + 1;
                }
                ready +=
                    u64::from((stretch.free[ready as usize / 64] >> (ready % 64)).trailing_zeros())
                        + 2;
            }
            BusStep::End => {
                *times.next()? += ready as u16 - std::mem::replace(&mut stretch.len, ready as u16);
            }
            BusStep::Sample | BusStep::Stored => {}
        }
    }
    Some(stretch)
}
