//! The line kernel: the four steps of an ordinary line's pixel as one loop.

use crate::bus::cell;
use crate::control::Con1;
use crate::datapath::{combine, shift};
use crate::state::{Course, State};
use crate::{Channel, ChipAddr};

impl State {
    /// Does the whole pixels among the next `words` words and says how many words that was, or
    /// `None` if the next pixel must be stepped.
    #[inline(never)]
    pub(crate) fn leap_pixels(&mut self, ram: &mut [u8], words: u32) -> Option<u32> {
        let ordinary = self.course == Course::OrdinaryLine && !self.con1.has(Con1::DOFF);
        // Any pixel leaves things so; a first pixel, or a write, may not.
        let in_stride = self.column == 0
            && self.pen.shift_change == 0
            && self.pointers[2] == self.pointers[3]
            && self.pen.texture == (self.data[1] >> self.con1.shift() & 1 != 0);
        if !ordinary || !in_stride || words < 4 || ram.len() < 2 {
            return None;
        }
        // Stepping the last pixel sets the latches that the loop does not keep.
        let pixels = words / 2 - 1;
        if self.con1.has(Con1::SING) {
            self.draw_pixels::<true>(ram, pixels);
        } else {
            self.draw_pixels::<false>(ram, pixels);
        }
        self.row += pixels as u16;
        Some(2 * pixels + self.step_words(ram, 2))
    }

    #[inline(never)]
    fn draw_pixels<const SING: bool>(&mut self, ram: &mut [u8], pixels: u32) {
        let (minterm, dot, reach) =
            (self.con0.minterm(), self.data[0] & self.first_mask, self.address_mask);
        // By the sign of the error term: what it gains, what the pixel's place gains, and whether
        // the pixel stays in its raster row.
        let moves = [(false, Channel::A), (true, Channel::B)].map(|(negative, addend)| {
            let [x, y] = [true, false].map(|x| self.con1.move_along(x, negative));
            (self.line_modulo(addend), x + 8 * y * self.line_modulo(Channel::C), y == 0)
        });

        let [ChipAddr(mut error), _, ChipAddr(word), _] = self.pointers;
        // The word's address and ASH count together, as the address of a pixel.
        let mut place = word << 3 | self.con0.shift();
        let mut negative = self.con1.has(Con1::SIGN);
        // The texture bit in use is the top one.
        let mut pattern = self.data[1].rotate_right(self.con1.shift() + 1) as i16;
        let (mut row_drawn, mut any, mut previous_a) = (self.pen.row_drawn, 0, self.previous_a);
        for _ in 0..pixels {
            let Some(bytes) = cell(ram, ChipAddr(place >> 3 & reach)) else { break };
            let result = combine(
                minterm,
                dot >> (place & 15),
                (pattern >> 15) as u16,
                u16::from_be_bytes(*bytes),
            );
            if !(SING && row_drawn) {
                *bytes = result.to_be_bytes();
            }
            any |= result;
            previous_a = shift(previous_a, dot, place & 15, false);
            let (addend, distance, same_row) = moves[usize::from(negative)];
            (error, place) =
                (error.wrapping_add_signed(addend), place.wrapping_add_signed(distance));
            // Without SING this is never read, and the stepped pixel sets it again.
            row_drawn = SING && same_row;
            negative = error & 0x8000 != 0;
            pattern = pattern.rotate_left(1);
        }

        let word = ChipAddr(place >> 3 & reach);
        self.pointers = [ChipAddr(error & reach), self.pointers[1], word, word];
        self.con0.set_shift(place & 15);
        self.con1.set(Con1::SIGN, negative);
        self.con1.0 = self.con1.0.wrapping_sub((pixels << 12) as u16);
        self.sample_texture();
        (self.pen.row_drawn, self.previous_a) = (row_drawn, previous_a);
        self.zero &= any == 0;
    }
}
