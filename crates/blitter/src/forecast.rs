//! Which slots a blit will take, known ahead of its data.
//!
//! An undisturbed blit repeats a pattern of two to four steps whatever words it moves. A host can
//! arbitrate the bus from that alone, and have the words moved later, many at a time.

use crate::control::Con1;
use crate::sequencer::{P1, P2, P3, P4};
use crate::state::{Course, State};
use crate::{Blitter, Slots};

/// Patterns of two, three and four steps all repeat after this many.
const PERIOD: u64 = 12;

/// Whether each of a blit's coming steps takes the bus. A step is made in each free slot.
///
/// It holds until a register is written, and ends before any signal but BZERO can change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forecast {
    /// A bit for each step, the next one lowest.
    pub takes: u64,
    /// How many are known.
    pub steps: u64,
}

impl Forecast {
    /// Of a blitter that will not use the bus until it is written to.
    pub const NOTHING: Self = Self { takes: 0, steps: u64::MAX };

    /// How many more steps it knows. With none, [`tick`](Blitter::tick) and ask again.
    #[inline]
    pub fn steps(&self) -> Slots {
        Slots(self.steps)
    }

    /// Counts one step, and says whether that takes the bus.
    #[inline]
    pub fn step(&mut self) -> bool {
        let takes = self.takes & 1 != 0;
        self.takes = self.takes >> 1 | self.takes << (PERIOD - 1) & 1 << 63;
        self.steps = self.steps.saturating_sub(1);
        takes
    }

    /// Counts many steps.
    #[inline]
    pub fn skip(&mut self, steps: Slots) {
        self.steps = self.steps.saturating_sub(steps.0);
        // Only the first word can differ from the pattern, so whole periods after it change nothing.
        let mut left = if steps.0 < 2 * PERIOD { steps.0 } else { PERIOD + steps.0 % PERIOD };
        while left > 0 {
            let now = left.min(PERIOD);
            self.takes = self.takes >> now | self.takes >> (64 - PERIOD) << (64 - now);
            left -= now;
        }
    }
}

impl Blitter {
    /// The coming steps, as far as they do not depend on data. That is none during start-up and
    /// the last step, after a write in mid-blit, and in lines with SING or an unusual set-up.
    pub fn forecast(&self) -> Forecast {
        let state = &self.0;
        let (first, rest) = match state.course {
            Course::Area => {
                let d_due = state.d_due || state.d_pipeline && state.word_ended.is_coming();
                (state.word_pattern(state.markers, d_due), state.word_pattern(P1, state.d_pipeline))
            }
            Course::OrdinaryLine
                if state.markers == P1 && state.column == 0 && !state.con1.has(Con1::SING) =>
            {
                ((0b10, 2), (0b10, 2))
            }
            _ => return Forecast::default(),
        };
        let (mut repeated, mut len) = rest;
        while len < 64 {
            repeated |= repeated << len;
            len *= 2;
        }
        Forecast { takes: first.0 | repeated << first.1, steps: state.steps_left() - 1 }
    }
}

impl State {
    /// A bit for each step from `marker` to the end of the word, and how many steps that is.
    fn word_pattern(&self, marker: u8, mut d_due: bool) -> (u64, u32) {
        let (mut takes, mut len) = (0, 0);
        for phase in [P1, P2, P3, P4] {
            if phase <= marker && self.phases & phase != 0 {
                let fetches = self.wanted_source(phase).is_some();
                let writes = !fetches && phase != P1 && core::mem::take(&mut d_due);
                takes |= u64::from(fetches || writes) << len;
                len += 1;
            }
        }
        (takes, len)
    }
}
