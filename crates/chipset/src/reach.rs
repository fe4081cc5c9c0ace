//! The parts of chip RAM that a blit may touch.

use blitbob_blitter::{Channel, Registers};

/// A start and a length in bytes, for each channel. They may be too wide, never too narrow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    spans: [(u32, u32); 4],
    /// Every word comes out zero, whatever is read.
    pub clears: bool,
}

/// More than any chip RAM.
const ALL: (u32, u32) = (0, 1 << 24);

impl Reach {
    pub const EVERYWHERE: Self = Self { spans: [ALL; 4], clears: false };

    /// For a blit that has just been started, in `ram` bytes of RAM.
    pub fn of(registers: &Registers, ram: usize) -> Self {
        let pointer = |channel: Channel| i64::from(registers.pointers[channel as usize].0);
        let modulo = |channel: Channel| i64::from(registers.modulos[channel as usize]);
        let (row, rows) = (2 * i64::from(registers.width), i64::from(registers.height));
        let span = |low: i64, high: i64| {
            if low < 0 || high > ram as i64 { ALL } else { (low as u32, (high - low) as u32) }
        };
        if registers.is_line() {
            if registers.width != 2 || registers.uses(Channel::B) {
                return Self::EVERYWHERE;
            }
            // Each pixel moves at most a row and a word, and the first goes where D points.
            let (start, first) = (pointer(Channel::C), pointer(Channel::D));
            let farthest = rows * (modulo(Channel::C).abs() + 2);
            let all = span((start - farthest).min(first), (start + farthest).max(first) + 2);
            return Self { spans: [(0, 0), (0, 0), all, all], clears: false };
        }
        let area = |channel: Channel| {
            let to_last_row = (rows - 1) * (row + modulo(channel));
            let (back, on) = (to_last_row.min(0), to_last_row.max(0) + row);
            match (registers.uses(channel), registers.is_descending()) {
                (false, _) => (0, 0),
                (true, false) => span(pointer(channel) + back, pointer(channel) + on),
                (true, true) => span(pointer(channel) + 2 - on, pointer(channel) + 2 - back),
            }
        };
        // FCI would start a fill with ones.
        let clears = registers.con0.trailing_zeros() >= 8 && registers.con1 & 4 == 0;
        Self { spans: Channel::ALL.map(area), clears }
    }

    #[inline]
    pub fn written(&self) -> (u32, u32) {
        self.spans[Channel::D as usize]
    }

    #[inline]
    pub fn writes(&self, index: usize) -> bool {
        holds(self.written(), index)
    }

    #[cfg(feature = "m68k")]
    #[inline]
    pub fn touches(&self, index: usize) -> bool {
        self.spans.iter().any(|&span| holds(span, index))
    }
}

#[inline]
fn holds((start, len): (u32, u32), index: usize) -> bool {
    (index as u32).wrapping_sub(start) < len
}
