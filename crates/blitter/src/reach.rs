//! The addresses that the rest of a blit may touch.

use core::ops::Range;

use crate::control::Con1;
use crate::sequencer::P1;
use crate::state::{C, Course, D, Pulse, Stage, State};
use crate::{Blitter, Channel, ChipAddr, Slots};

/// For each channel, a range that holds all that it has yet to read or write.
///
/// It holds until a register is written. It is exact for an area blit that has just been started,
/// and wider later on and for a line. After a write in mid-blit, in the last few slots, and if a
/// pointer would wrap, it is all addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// A start and a length in bytes, which one comparison can test.
    spans: [(u32, u32); 4],
}

/// More than any chip RAM.
const ALL: (u32, u32) = (0, 1 << 24);

impl Reach {
    /// All addresses, for every channel.
    pub const EVERYWHERE: Self = Self { spans: [ALL; 4] };

    /// A channel's bytes, which are none if it is not in use.
    #[inline]
    pub fn of(&self, channel: Channel) -> Range<ChipAddr> {
        let (start, len) = self.spans[channel as usize];
        ChipAddr(start)..ChipAddr(start + len)
    }

    /// The same in RAM that repeats after so many `bytes`: what goes past them may be anywhere.
    #[inline]
    #[must_use]
    pub fn within(self, bytes: usize) -> Self {
        let inside = |(start, len): (u32, u32)| (start + len) as usize <= bytes;
        Self { spans: self.spans.map(|span| if inside(span) { span } else { ALL }) }
    }

    /// Whether the blit may write there.
    #[inline]
    pub fn writes(&self, address: ChipAddr) -> bool {
        holds(self.spans[D], address)
    }

    /// Whether it may read or write there.
    #[inline]
    pub fn touches(&self, address: ChipAddr) -> bool {
        self.spans.iter().any(|&span| holds(span, address))
    }
}

#[inline]
fn holds((start, len): (u32, u32), address: ChipAddr) -> bool {
    address.0.wrapping_sub(start) < len
}

impl Blitter {
    /// The addresses that the present blit has yet to read and write.
    pub fn reach(&self) -> Reach {
        self.reach_in(Slots(u64::MAX))
    }

    /// Those of them that it may reach in so many more `steps`.
    #[inline]
    pub(crate) fn reach_in(&self, steps: Slots) -> Reach {
        let state = &self.0;
        if !state.is_working() {
            Reach::default()
        } else if state.course == Course::Disturbed && !state.has_yet_to_begin() {
            Reach::EVERYWHERE
        } else if state.con1.has(Con1::LINE) {
            state.line_reach()
        } else {
            // A word has at least two steps, and the first and the last may each be in a row of their own.
            let rows = u32::try_from(steps.0 / 2)
                .map_or(u32::MAX, |words| words / u32::from(state.late.now().width) + 2);
            Reach { spans: Channel::ALL.map(|channel| state.area_span(channel, rows)) }
        }
    }
}

impl State {
    fn has_yet_to_begin(&self) -> bool {
        let at_start = match self.stage {
            Stage::Idle => self.markers == 0,
            _ if self.start_written => false,
            Stage::FirstStartUp | Stage::SecondStartUp => self.markers == 0,
            _ => {
                self.course != Course::Disturbed
                    && (self.markers, self.row, self.column) == (P1, 0, 0)
            }
        };
        at_start
            && !self.d_due
            && self.word_ended == Pulse::NONE
            && self.pointer_write.is_none()
            && self.late.is_settled()
    }

    fn span(&self, low: i64, high: i64) -> (u32, u32) {
        let wraps = low < 0 || high > self.agnus.reach().into();
        if wraps { ALL } else { (low as u32, (high - low) as u32) }
    }

    fn area_span(&self, channel: Channel, most_rows: u32) -> (u32, u32) {
        if !self.con0.uses(channel) {
            return (0, 0);
        }
        let late = self.late.now();
        let row = 2 * i64::from(late.width);
        // In mid-blit a pointer is anywhere in its row, and D may still be in the row before.
        let (more_rows, behind) = if self.has_yet_to_begin() {
            (late.height - 1, 0)
        } else {
            (late.height - self.row, row)
        };
        let to_last_row = i64::from(most_rows.min(more_rows.into()))
            * (row + i64::from(late.modulos[channel as usize]));
        let back = to_last_row.min(0) - behind;
        let on = to_last_row.max(0) + row;
        let pointer = i64::from(self.pointers[channel as usize].0);
        if late.descending {
            self.span(pointer + 2 - on, pointer + 2 - back)
        } else {
            self.span(pointer + back, pointer + on)
        }
    }

    fn line_reach(&self) -> Reach {
        let late = self.late.now();
        let between_pixels = self.has_yet_to_begin() || (self.markers, self.column) == (P1, 0);
        if late.width != 2 || self.con0.uses(Channel::B) || !between_pixels {
            return Reach::EVERYWHERE;
        }
        // Each pixel moves at most a row and a word, and the first goes where D points.
        let farthest = i64::from(late.height) * (i64::from(late.modulos[C]).abs() + 2);
        let [start, first] = [C, D].map(|channel| i64::from(self.pointers[channel].0));
        let all = self.span((start - farthest).min(first), (start + farthest).max(first) + 2);
        Reach { spans: [(0, 0), (0, 0), all, all] }
    }
}
