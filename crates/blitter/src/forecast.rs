//! Which slots a blit will take, known ahead of its data.
//!
//! An undisturbed blit repeats a pattern of two to four steps whatever words it moves. A host can
//! arbitrate the bus from that alone, and have the words moved later, many at a time.

use crate::control::Con1;
use crate::sequencer::{P1, P2, P3, P4};
use crate::state::{A, Course, State};
use crate::{Blitter, Channel, Slots};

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
        // The last period of the 64 steps comes again and again after them.
        let last = self.takes >> (64 - PERIOD);
        let repeated = |period: u64| period.wrapping_mul(0x1001_0010_0100_1001);
        self.takes = if steps.0 < 64 {
            self.takes >> steps.0 | repeated(last) << 1 << (63 - steps.0)
        } else {
            repeated(repeated(last) >> ((steps.0 - 64) % PERIOD) & ((1 << PERIOD) - 1))
        };
    }
}

impl Blitter {
    /// The coming steps, as far as they do not depend on data. That is none during start-up and
    /// the last step, after a write in mid-blit, and in lines of an unusual set-up.
    pub fn forecast(&self) -> Forecast {
        let state = &self.0;
        let (first, rest) = match state.course {
            Course::Area => {
                let d_due = state.d_due || state.d_pipeline && state.word_ended.is_coming();
                (state.word_pattern(state.markers, d_due), state.word_pattern(P1, state.d_pipeline))
            }
            Course::OrdinaryLine if state.markers == P1 && state.column == 0 => {
                if state.con1.has(Con1::SING) {
                    return Forecast {
                        takes: state.dot_pattern(),
                        steps: (state.steps_left() - 1).min(64),
                    };
                }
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
    /// A bit for each step of the next 16 pixels of a line that has one dot in a row. Which of them
    /// are written follows from the error term alone.
    fn dot_pattern(&self) -> u64 {
        let (mut error, mut is_negative) = (self.pointers[A].0 as u16, self.con1.has(Con1::SIGN));
        let (mut takes, mut row_drawn) = (0x2222_2222_2222_2222, self.pen.row_drawn);
        for pixel in 0..16 {
            takes |= u64::from(!row_drawn) << (4 * pixel + 3);
            row_drawn = self.con1.move_along(false, is_negative) == 0;
            error = error.wrapping_add(self.line_modulo(if is_negative {
                Channel::B
            } else {
                Channel::A
            }) as u16);
            is_negative = error & 0x8000 != 0;
        }
        takes
    }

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
