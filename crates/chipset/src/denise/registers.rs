//! Denise's registers, and the spans into which writes to them cut a line.

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_snapshot::{chips as form, stored, stored_newtype};

use super::sprites::SpriteRegisters;
use super::{LAST_X, WIDTH};
use crate::registers::names::{CLXCON, SPR0POS};

/// BPLCON0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mode(pub u16);

impl Mode {
    #[inline]
    pub fn hires(self) -> bool {
        self.0 & 0x8000 != 0
    }

    #[inline]
    pub fn ham(self) -> bool {
        self.0 & 0x8800 == 0x0800
    }

    #[inline]
    pub fn dual_playfield(self) -> bool {
        self.0 & 0x0400 != 0
    }
}

/// A write, and the position from which it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Write {
    pub x: u16,
    pub reg: u16,
    pub value: u16,
}

impl Write {
    /// The number of its colour register, if it is to one.
    #[inline]
    pub fn colour(self) -> Option<usize> {
        (Reg(self.reg) >= Reg::COLOR00).then_some(usize::from(self.reg / 2 % 32))
    }
}

/// The registers, at some position of a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Registers {
    pub palette: [u16; 32],
    pub mode: Mode,
    /// BPLCON1 and BPLCON2.
    pub scroll: u16,
    pub priority: u16,
    /// Where the window opens and closes.
    pub left: u16,
    pub right: u16,
    pub window_open: bool,
    pub sprites: SpriteRegisters,
    pub clxcon: u16,
}

impl Registers {
    #[inline]
    pub fn set(&mut self, write: Write) {
        let value = write.value;
        match Reg(write.reg) {
            _ if let Some(index) = write.colour() => self.palette[index] = value & 0x0FFF,
            reg if reg >= SPR0POS => self.sprites.set(reg, value),
            Reg::BPLCON0 => self.mode = Mode(value),
            Reg::BPLCON1 => self.scroll = value,
            Reg::BPLCON2 => self.priority = value,
            Reg::DIWSTRT => self.left = value & 0xFF,
            Reg::DIWSTOP => self.right = value & 0xFF | 0x100,
            CLXCON => self.clxcon = value,
            _ => {}
        }
    }

    /// Opens or closes the window if `x` is one of its sides, and gives the next side after it.
    #[inline]
    pub fn meet_window(&mut self, x: u16) -> u16 {
        let right = if self.right <= LAST_X { self.right.max(0x100) } else { u16::MAX };
        self.window_open = (self.window_open || x == self.left) && x != right;
        [self.left, right].into_iter().find(|&side| side > x).unwrap_or(u16::MAX)
    }

    /// Goes through a line. `visit` gets each span in which nothing changes, with the writes that begin it.
    #[expect(clippy::inline_always, reason = "it is the body of its callers")]
    #[inline(always)]
    pub fn walk(
        &mut self,
        mut writes: &[Write],
        mut visit: impl FnMut(&Self, &[Write], Range<usize>),
    ) {
        let mut x = 0;
        while usize::from(x) < WIDTH {
            let (made, later) = writes.split_at(writes.iter().take_while(|it| it.x <= x).count());
            for &write in made {
                self.set(write);
            }
            let end = self.meet_window(x).min(later.first().map_or(WIDTH as u16, |it| it.x));
            visit(self, made, x.into()..end.into());
            (x, writes) = (end, later);
        }
    }

    /// Comes to the end of a line.
    #[inline]
    pub fn pass(&mut self, writes: &[Write]) {
        if writes.iter().any(|it| matches!(Reg(it.reg), Reg::DIWSTRT | Reg::DIWSTOP)) {
            self.walk(writes, |_, _, _| {});
        } else {
            for &write in writes {
                self.set(write);
            }
            self.window_open = self.right > LAST_X;
        }
    }
}

stored!(Registers as form::DeniseRegisters {
    palette, mode, scroll, priority, left, right, window_open, sprites, clxcon
});
stored!(Write as form::DeniseWrite { x, reg, value });
stored_newtype!(Mode(u16));
