//! Showing the hardware sprites, and finding collisions.

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_snapshot::{chips as form, stored};

use super::colours::{Rgb, playfield};
use super::{LAST_X, Mode, Registers, WIDTH};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct SpriteRegisters {
    position: u16,
    control: u16,
    data: [u16; 2],
    armed: bool,
}

impl SpriteRegisters {
    pub fn set(&mut self, reg: Reg, value: u16) {
        match reg.0 / 2 % 4 {
            0 => self.position = value,
            1 => {
                self.control = value;
                self.armed = false;
            }
            2 => {
                self.data[0] = value;
                self.armed = true;
            }
            _ => self.data[1] = value,
        }
    }

    pub fn shows(self) -> bool {
        self.armed && self.data != [0; 2]
    }

    fn x(self) -> usize {
        usize::from(1 + 2 * (self.position & 0xFF) + (self.control & 1))
    }
}

/// Whether CLXCON makes collisions depend on the planes.
pub(super) fn chooses_planes(clxcon: u16) -> bool {
    clxcon & 0x0FC0 != 0
}

#[derive(Clone, Copy)]
pub(super) struct SpritePixel {
    pub number: u8,
    /// Its colour register.
    pub register: u8,
}

impl SpritePixel {
    /// The foremost of the sprites that have bits in `pixel`, unless the `planes` hide it.
    #[inline]
    fn over(planes: u8, pixel: u16, registers: &Registers) -> Option<Self> {
        let number = pixel.trailing_zeros() as u8 / 2;
        let pair = number / 2;
        let both = (pixel >> (4 * pair)) as u8 & 15;
        let attached = registers.sprites[usize::from(2 * pair + 1)].control & 0x80 != 0;
        let colour = match both & 3 {
            _ if attached => both,
            0 => 4 * pair + (both >> 2),
            even => 4 * pair + even,
        };
        let behind = playfield(registers.mode, registers.priority, planes);
        behind.is_none_or(|(_, code)| pair < code).then_some(Self { number, register: 16 + colour })
    }
}

/// The sprites' pixels in one line.
pub(super) struct SpriteLine {
    /// Two bits for each sprite at each position, once any has started.
    pixels: Option<[u16; WIDTH]>,
    /// Where there are any.
    used: Range<usize>,
    /// They are hidden before this position.
    visible_from: usize,
}

impl SpriteLine {
    /// Sprites show only once the holding stage has been loaded, in slot `first_load`.
    #[inline]
    pub fn new(first_load: Option<u16>) -> Self {
        let visible_from = first_load.map_or(WIDTH, |slot| 2 * usize::from(slot) + 2);
        Self { pixels: None, used: Range { start: WIDTH, end: 0 }, visible_from }
    }

    /// Fills the shifters of the armed sprites whose positions are in the span.
    #[inline]
    pub fn start(&mut self, sprites: &[SpriteRegisters; 8], span: &Range<usize>) {
        for (number, sprite) in sprites.iter().enumerate().filter(|(_, sprite)| sprite.armed) {
            let x = sprite.x();
            if !span.contains(&x) || x > LAST_X.into() || self.pixels.is_none() && !sprite.shows() {
                continue;
            }
            let pixels = self.pixels.get_or_insert([0; WIDTH]);
            for (bit, pixel) in (0..16).rev().zip(&mut pixels[x..]) {
                let value = sprite.data[0] >> bit & 1 | (sprite.data[1] >> bit & 1) << 1;
                *pixel = *pixel & !(3 << (2 * number)) | value << (2 * number);
            }
            self.used = self.used.start.min(x)..self.used.end.max(x + 16);
        }
    }

    /// The positions of a span at which a sprite shows, with their pixels.
    fn in_span(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, u16)> {
        let start = span.start.max(self.used.start).max(self.visible_from);
        let positions = start..span.end.min(self.used.end);
        let pixels = self.pixels.as_ref().and_then(|pixels| pixels.get(positions.clone()));
        positions.zip(pixels.unwrap_or_default().iter().copied()).filter(|&(_, pixel)| pixel != 0)
    }

    /// Puts the sprites over a span of the row, where their priority allows.
    pub fn paint(
        &self,
        registers: &Registers,
        planes: &[u8],
        hires: bool,
        span: &Range<usize>,
        row: &mut [Rgb],
    ) {
        for (x, pixel) in self.in_span(span) {
            for place in x << u8::from(hires)..(x + 1) << u8::from(hires) {
                if let Some(sprite) = SpritePixel::over(planes[place], pixel, registers) {
                    row[place] = registers.palette.rgb(sprite.register);
                }
            }
        }
    }

    /// The sprite that shows at position `x`, over these bits of the planes.
    pub fn in_front(&self, registers: &Registers, x: usize, planes: u8) -> Option<SpritePixel> {
        let (_, pixel) = self.in_span(&(x..x + 1)).next()?;
        SpritePixel::over(planes, pixel, registers)
    }

    /// The bits of CLXDAT that a span inside the window sets.
    pub fn collide(
        &self,
        clxcon: u16,
        mode: Mode,
        planes: &[u8],
        hires: bool,
        span: &Range<usize>,
    ) -> u16 {
        const ODD: u8 = 0b01_0101;
        const EVEN: u8 = 0b10_1010;
        /// The groups whose meeting sets each of bits 9 to 14.
        const PAIRS: [u16; 6] = [0b0011, 0b0101, 0b1001, 0b0110, 0b1010, 0b1100];
        let differs = |planes: u8| (planes ^ clxcon as u8) & (clxcon >> 6) as u8 & (ODD | EVEN);
        let under = |positions: Range<usize>| {
            planes[positions.start << u8::from(hires)..positions.end << u8::from(hires)].iter()
        };
        let mut bits = u16::from(under(span.clone()).any(|&planes| differs(planes) == 0));
        for (x, pixel) in self.in_span(span) {
            let counts = |group: u16| if clxcon >> (12 + group) & 1 == 0 { 3 } else { 15 };
            let present =
                |group: u16| u16::from(pixel >> (4 * group) & counts(group) != 0) << group;
            let groups: u16 = (0..4).map(present).sum();
            for &planes in under(x..x + 1) {
                let first = if mode.dual_playfield() { ODD } else { ODD | EVEN };
                bits |= u16::from(differs(planes) & first == 0) * (groups << 1);
                bits |= u16::from(differs(planes) & EVEN == 0) * (groups << 5);
            }
            for (bit, pair) in (9..).zip(PAIRS) {
                bits |= u16::from(groups & pair == pair) << bit;
            }
        }
        bits
    }
}

stored!(SpriteRegisters as form::SpriteRegisters { position, control, data, armed });
