//! The line kernel: the four steps of an ordinary line's pixel as one loop.

use crate::control::Con1;
use crate::datapath::combine;
use crate::state::{A, B, C, Course, D, State};
use crate::{Channel, ChipAddr, Ram, Word};

impl State {
    /// Does the whole pixels among the next `words` words and says how many words that was, or
    /// `None` if the next pixel must be stepped.
    #[inline(never)]
    pub(crate) fn leap_pixels<W: Word>(&mut self, ram: &mut Ram<W>, words: u32) -> Option<u32> {
        let ordinary = self.course == Course::OrdinaryLine && !self.con1.has(Con1::DOFF);
        // Any pixel leaves things so; a first pixel, or a write, may not.
        let in_stride = self.column == 0
            && self.pen.shift_change == 0
            && self.pointers[C] == self.pointers[D]
            && self.pen.texture == (self.data[B] >> self.con1.shift() & 1 != 0);
        if !ordinary || !in_stride || words < 4 {
            return None;
        }
        // Stepping the last pixel sets the latches that the loop does not keep.
        let pixels = words / 2 - 1;
        let is_solid = self.data[B] == !0 && self.con0.minterm() & 0x0C == 0x08;
        match (self.con1.has(Con1::SING), is_solid) {
            (true, true) => self.draw_pixels::<true, true, W>(ram, pixels),
            (true, false) => self.draw_pixels::<true, false, W>(ram, pixels),
            (false, true) => self.draw_pixels::<false, true, W>(ram, pixels),
            (false, false) => self.draw_pixels::<false, false, W>(ram, pixels),
        }
        self.row += pixels as u16;
        Some(2 * pixels + self.step_words(ram, 2))
    }

    /// A `SOLID` line has no texture, and keeps C where A is clear.
    #[inline(never)]
    fn draw_pixels<const SING: bool, const SOLID: bool, W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        pixels: u32,
    ) {
        let (minterm, dot, reach) =
            (self.con0.minterm(), self.data[A] & self.first_mask, self.address_mask);
        // By the sign of the error term: what it gains, what the pixel's place gains, and whether
        // the pixel stays in its raster row.
        let moves = [(false, Channel::A), (true, Channel::B)].map(|(negative, addend)| {
            let [x, y] = [true, false].map(|x| self.con1.move_along(x, negative));
            (self.line_modulo(addend), x + 8 * y * self.line_modulo(Channel::C), y == 0)
        });

        let ram = &mut Ram { words: &mut *ram.words, period: ram.period };
        // What such a pixel's minterm changes where C is clear, and where it is set.
        let [if_clear, if_set] = [0, !0].map(|c| combine(minterm, !0, !0, c) ^ c);
        let [ChipAddr(mut error), _, ChipAddr(word), _] = self.pointers;
        // The word's address and ASH count together, as the address of a pixel.
        let mut place = word << 3 | self.con0.shift();
        let mut negative = self.con1.has(Con1::SIGN);
        // The texture bit in use is the top one.
        let mut pattern = self.data[B].rotate_right(self.con1.shift() + 1) as i16;
        let (mut row_drawn, mut any, mut shifts) = (self.pen.row_drawn, 0, 0);
        for _ in 0..pixels {
            let cell = ram.cell(ChipAddr(place >> 3 & reach));
            let (a, c) = (dot >> (place & 15), cell.as_deref().copied().unwrap_or(W::of(0)));
            // Pixels often share a word, so the way from its load to its store is kept short.
            let result = if SOLID {
                c.and_xor(!(a & (if_set ^ if_clear)), a & if_clear)
            } else {
                W::of(combine(minterm, a, (pattern >> 15) as u16, c.value()))
            };
            if let Some(word) = cell.filter(|_| !(SING && row_drawn)) {
                *word = result;
            }
            any |= result.value();
            shifts = shifts << 4 | u64::from(place & 15);
            pattern = pattern.rotate_left(1);
            let (addend, distance, same_row) = moves[usize::from(negative)];
            error = error.wrapping_add_signed(addend);
            place = place.wrapping_add_signed(distance);
            // Without SING this is never read, and the stepped pixel sets it again.
            row_drawn = SING && same_row;
            negative = error & 0x8000 != 0;
        }

        let word = ChipAddr(place >> 3 & reach);
        self.pointers = [ChipAddr(error & reach), self.pointers[B], word, word];
        self.con0.set_shift(place & 15);
        self.con1.set(Con1::SIGN, negative);
        self.con1.0 = self.con1.0.wrapping_sub((pixels << 12) as u16);
        self.sample_texture();
        self.pen.row_drawn = row_drawn;
        self.previous_a = shifted_through(self.previous_a, dot, shifts, pixels.min(16));
        self.zero &= any == 0;
    }
}

/// What the A shifter holds after so many `pixels`, whose ASH are in `shifts`, the last lowest.
/// Each moves what was there up, so the pixels before a move of 16 in all leave nothing.
#[inline]
fn shifted_through(previous: u16, dot: u16, mut shifts: u64, pixels: u32) -> u16 {
    let (mut held, mut moved) = (0, 0);
    for _ in 0..pixels {
        let count = shifts as u32 & 15;
        held |= dot >> count << moved;
        moved += 16 - count;
        shifts >>= 4;
        if moved >= 16 {
            return held;
        }
    }
    held | previous << moved
}
