//! The line kernel: the four steps of an ordinary line's pixel as one loop.

use crate::control::Con1;
use crate::datapath::{Minterm, shift};
use crate::state::State;
use crate::{Channel, ChipAddr, Memory};

impl State {
    /// Does the whole pixels among the next `words` words and says how many words that was, or
    /// `None` if the line is not an ordinary one.
    #[inline(never)]
    pub(crate) fn leap_pixels(&mut self, ram: &mut [u8], words: u32) -> Option<u32> {
        const USE_A_AND_C: u8 = 0b1010;
        let ordinary = self.late.now().width == 2
            && self.con0.channels() & 0b1110 == USE_A_AND_C
            && !self.con1.has(Con1::DOFF);
        // Only a write in mid-pixel or OVF leaves anything in the pen between two pixels.
        if !ordinary || self.column != 0 || self.pen.shift_change != 0 || words < 4 {
            return None;
        }
        // Stepping the last pixel sets the latches that the loop does not keep.
        let pixels = words / 2 - 1;
        self.draw_pixels(ram, pixels);
        self.row += pixels as u16;
        Some(2 * pixels + self.step_words(ram, 2))
    }

    fn draw_pixels(&mut self, ram: &mut [u8], pixels: u32) {
        let reach = self.agnus.reach() - 2;
        let minterm = Minterm::new(self.con0.minterm(), 0, !0);
        let single = self.con1.has(Con1::SING);
        let dot = self.data[0] & self.first_mask;
        // What the error term, x and the row's address gain, by the sign of the error term.
        let moves = [(false, Channel::A), (true, Channel::B)].map(|(negative, addend)| {
            let (x, y) = self.con1.pixel_move(negative);
            (self.line_modulo(addend), x, y * self.line_modulo(Channel::C), y != 0)
        });

        let [ChipAddr(mut error), _, ChipAddr(source), mut target] = self.pointers;
        // The word's address and ASH count together, as one address of a pixel.
        let mut place = source << 3 | self.con0.shift();
        let mut negative = self.con1.has(Con1::SIGN);
        let mut texture = self.pen.texture;
        let mut pattern = self.data[1].rotate_right(self.con1.shift());
        let (mut row_drawn, mut any) = (self.pen.row_drawn, 0);
        let mut previous_a = self.previous_a;
        for _ in 0..pixels {
            let (addend, x, bytes, new_row) = moves[usize::from(negative)];
            let background = ram.read_word(ChipAddr(place >> 3 & reach));
            let ash = place & 15;
            let result = minterm.apply(dot >> ash, if texture { !0 } else { 0 }, background);
            if !(single && row_drawn) {
                ram.write_word(target, result);
            }
            any |= result;
            previous_a = shift(previous_a, dot, ash, false);
            row_drawn = !new_row;
            place = place.wrapping_add_signed(x + 8 * bytes);
            target = ChipAddr(place >> 3 & reach);
            error = error.wrapping_add_signed(addend);
            negative = error & 0x8000 != 0;
            pattern = pattern.rotate_left(1);
            texture = pattern & 1 != 0;
        }

        self.pointers = [ChipAddr(error & reach), self.pointers[1], target, target];
        self.con0.set_shift(place & 15);
        self.con1.set(Con1::SIGN, negative);
        self.con1.0 = self.con1.0.wrapping_sub((pixels << 12) as u16);
        (self.pen.texture, self.pen.row_drawn) = (texture, row_drawn);
        self.previous_a = previous_a;
        self.zero &= any == 0;
    }
}
