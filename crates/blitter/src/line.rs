//! Line mode: Bresenham's algorithm, spread over the steps of the same sequencer.
//!
//! A pixel is one row of the blit, normally two words and so four steps:
//!
//! | Step | Work |
//! |---|---|
//! | P1, first word | Decide whether to draw; update the error term in BLTAPT. |
//! | P3, first word | Fetch C, compute the result, move in x. |
//! | P1, last word | Move in y, take the new sign, set the result aside. |
//! | P3, last word | Write it. |
//!
//! Evidence for other widths and missing channels: WinUAE alone. Pinned by the `line_odd` vectors.
//! Unlike WinUAE, and like its peers, a line with USEA clear is drawn.

use crate::control::Con1;
use crate::datapath::shift;
use crate::sequencer::{P1, P3};
use crate::state::{A, B, C, D, State};
use crate::{Activity, Channel, Memory};

impl State {
    /// The channel whose pointer the coming step uses. A's holds the error term.
    #[inline(always)]
    pub(crate) fn line_channel(&self, markers: u8) -> Option<Channel> {
        if !self.in_last_column() {
            self.wanted_source(markers)
        } else if markers & P1 != 0 {
            None
        } else {
            let plots = markers & P3 != 0 && self.con0.uses(Channel::C);
            let plots = plots && self.pen.plot.is_some();
            self.wanted_source(markers & !P3).or(plots.then_some(Channel::D))
        }
    }

    #[inline(always)]
    pub(crate) fn line_step<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        markers: u8,
    ) -> Activity {
        match self.line_channel(markers) {
            Some(Channel::B) => self.fetch_texture(memory),
            Some(Channel::C) => self.fetch_background(memory),
            Some(Channel::D) => self.plot(memory),
            _ => {
                if markers & P1 != 0 {
                    if self.column == 0 {
                        self.begin_pixel(self.con0.uses(Channel::A) && !self.in_last_column());
                    }
                    if self.in_last_column() {
                        let fetched = self.con0.uses(Channel::C) && self.column != 0;
                        self.end_pixel(fetched, fetched && !self.moves_y_early());
                    }
                }
                Activity::Internal
            }
        }
    }

    /// The short path: the four steps of the table above.
    #[inline(always)]
    pub(crate) fn plain_line_step<M: Memory + ?Sized>(
        &mut self,
        memory: &mut M,
        marker: u8,
    ) -> Activity {
        if marker == P1 {
            if self.column == 0 {
                self.begin_pixel(true);
            } else {
                self.end_pixel(true, true);
            }
            self.markers = P3;
            return Activity::Internal;
        }
        self.word_ended.send();
        if self.column == 0 {
            let activity = self.fetch_background(memory);
            self.column = 1;
            self.markers = P1;
            activity
        } else {
            self.markers = 0;
            self.end_rows(1);
            self.plot(memory)
        }
    }

    #[inline(always)]
    fn begin_pixel(&mut self, adds_error: bool) {
        self.pen.drawable = !(self.con1.has(Con1::SING) && self.pen.row_drawn);
        self.pen.row_drawn = true;
        if adds_error {
            let addend = if self.con1.has(Con1::SIGN) { Channel::B } else { Channel::A };
            self.move_pointer(Channel::A, self.line_modulo(addend));
        }
    }

    fn fetch_texture<M: Memory + ?Sized>(&mut self, memory: &mut M) -> Activity {
        let activity = self.fetch(memory, Channel::B);
        self.sample_texture();
        if self.in_last_column() {
            // SING is the bit that area mode calls DESC, and still negates the modulo.
            let bytes = self.distance(Channel::B, true) - self.distance(Channel::B, false);
            self.move_pointer(Channel::B, bytes);
        }
        activity
    }

    #[inline(always)]
    fn fetch_background<M: Memory + ?Sized>(&mut self, memory: &mut M) -> Activity {
        if self.column == 1 && self.moves_y_early() {
            self.move_y();
        }
        let activity = self.fetch(memory, Channel::C);
        if self.column == 0 {
            self.compute_pixel(self.first_mask);
            self.move_x();
        } else {
            self.result = self.combine(self.data[A] >> self.con0.shift());
        }
        self.zero &= self.result == 0;
        activity
    }

    #[inline(always)]
    fn end_pixel(&mut self, fetched: bool, moves_y: bool) {
        self.previous_a =
            shift(self.previous_a, self.data[A] & self.first_mask, self.con0.shift(), false);
        let change = core::mem::take(&mut self.pen.shift_change);
        self.con0.set_shift(self.con0.shift().wrapping_add_signed(change.into()));
        if moves_y {
            self.move_y();
        }
        self.con1.set(Con1::SIGN, self.pointers[A].0 & 0x8000 != 0);
        self.con1.decrement_shift();
        self.sample_texture();

        // So the first pixel goes where BLTDPT points, and later ones where C was read.
        let drawable = core::mem::take(&mut self.pen.drawable);
        self.pen.plot = drawable.then_some((self.pointers[D], self.result));
        self.pointers[D] = self.pointers[C];

        // A spare result, which matters only if no C fetch replaces it.
        self.compute_pixel(self.first_mask & self.last_mask);
        self.zero &= fetched || self.result == 0;
    }

    #[inline(always)]
    fn plot<M: Memory + ?Sized>(&mut self, memory: &mut M) -> Activity {
        self.pen
            .plot
            .map_or(Activity::Internal, |(address, word)| self.store(memory, address, word))
    }

    #[inline(always)]
    fn compute_pixel(&mut self, mask: u16) {
        self.shifted_b = if self.pen.texture { !0 } else { 0 };
        self.result = self.combine((self.data[A] & mask) >> self.con0.shift());
    }

    #[inline(always)]
    pub(crate) fn sample_texture(&mut self) {
        self.pen.texture = self.data[B] >> self.con1.shift() & 1 != 0;
    }

    #[inline(always)]
    fn move_x(&mut self) {
        let x = self.con1.move_along(true, self.con1.has(Con1::SIGN));
        if x != 0 {
            self.pen.shift_change = x as i8;
            let words = (self.con0.shift() as i32 + x) >> 4;
            self.move_pointer(Channel::C, 2 * words);
        }
    }

    #[inline(always)]
    fn move_y(&mut self) {
        let y = self.con1.move_along(false, self.con1.has(Con1::SIGN));
        if y != 0 {
            self.pen.row_drawn = false;
            self.move_pointer(Channel::C, y * self.line_modulo(Channel::C));
        }
    }

    /// A steep line wider than two words moves in y before its second C fetch.
    #[inline(always)]
    fn moves_y_early(&self) -> bool {
        self.late.now().width > 2 && !self.con1.has(Con1::SUD)
    }

    /// These additions see a new modulo one slot sooner than transfers do.
    #[inline(always)]
    pub(crate) fn line_modulo(&self, channel: Channel) -> i32 {
        self.late.next().modulos[channel as usize].into()
    }
}

impl Con1 {
    /// The move in x or in y: always along the major axis, and along the minor one when the error
    /// term is not negative.
    #[inline(always)]
    pub(crate) fn move_along(self, x: bool, negative: bool) -> i32 {
        let toward = |backwards: u16| if self.has(backwards) { -1 } else { 1 };
        match (self.has(Self::SUD) == x, negative) {
            (true, _) => toward(Self::AUL),
            (false, false) => toward(Self::SUL),
            (false, true) => 0,
        }
    }
}
