//! Showing the hardware sprites, and finding collisions.

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_snapshot::{Stored, chips as form};

use super::colours::{Palette, Rgb, playfield};
use super::registers::Registers;
use super::{LAST_X, WIDTH};

/// The registers of all eight.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SpriteRegisters {
    /// `SPRxPOS`, `SPRxCTL`, `SPRxDATA` and `SPRxDATB`.
    words: [[u16; 8]; 4],
    /// A bit for each.
    armed: u8,
}

const POS: usize = 0;
const CTL: usize = 1;
const DATA: usize = 2;
const DATB: usize = 3;

impl SpriteRegisters {
    #[inline]
    pub fn set(&mut self, reg: Reg, value: u16) {
        let (number, which) = (usize::from(reg.0 / 8 % 8), usize::from(reg.0 / 2 % 4));
        self.words[which][number] = value;
        match which {
            CTL => self.armed &= !(1 << number),
            DATA => self.armed |= 1 << number,
            _ => {}
        }
    }

    fn data(&self, number: usize) -> [u16; 2] {
        [self.words[DATA][number], self.words[DATB][number]]
    }

    /// Whether any has pixels.
    pub fn shows(&self) -> bool {
        (0..8).any(|number| self.armed >> number & 1 != 0 && self.data(number) != [0; 2])
    }

    #[inline]
    fn x(&self, number: usize) -> u16 {
        1 + 2 * (self.words[POS][number] & 0xFF) + (self.words[CTL][number] & 1)
    }
}

impl Stored for SpriteRegisters {
    type Form = [form::SpriteRegisters; 8];

    fn store(&self) -> Self::Form {
        std::array::from_fn(|number| form::SpriteRegisters {
            position: self.words[POS][number],
            control: self.words[CTL][number],
            data: self.data(number),
            armed: self.armed >> number & 1 != 0,
        })
    }

    fn restore(form: Self::Form) -> Self {
        let words = form.each_ref().map(|it| [it.position, it.control, it.data[0], it.data[1]]);
        Self {
            words: std::array::from_fn(|which| words.map(|sprite| sprite[which])),
            armed: (0..).zip(&form).map(|(number, it)| u8::from(it.armed) << number).sum(),
        }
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
        let attached = registers.sprites.words[CTL][usize::from(2 * pair + 1) % 8] & 0x80 != 0;
        let colour = match both & 3 {
            _ if attached => both,
            0 => 4 * pair + (both >> 2),
            even => 4 * pair + even,
        };
        let behind = playfield(registers.mode, registers.priority, planes);
        behind.is_none_or(|(_, code)| pair < code).then_some(Self { number, register: 16 + colour })
    }
}

/// The numbers of the bits that are set, from the lowest on.
#[inline]
fn ones(bits: u64) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

/// The sprites' pixels in one line.
#[derive(Clone, Debug)]
pub(super) struct SpriteLine {
    /// Two bits for each sprite at each position.
    pixels: [u16; WIDTH],
    /// A bit for each sixteen positions that may have any.
    used: u64,
    /// They are hidden before this position.
    visible_from: usize,
}

impl Default for SpriteLine {
    fn default() -> Self {
        Self { pixels: [0; WIDTH], used: 0, visible_from: WIDTH }
    }
}

impl SpriteLine {
    /// Sprites show only once the holding stage has been loaded, in slot `first_load`.
    #[inline]
    pub fn begin(&mut self, first_load: Option<u16>) {
        self.visible_from = first_load.map_or(WIDTH, |slot| 2 * usize::from(slot) + 2);
        for sixteen in ones(std::mem::take(&mut self.used)) {
            self.pixels[16 * sixteen..][..16].fill(0);
        }
    }

    /// Fills the shifters of the armed sprites whose positions are in the span.
    #[inline]
    pub fn start(&mut self, sprites: &SpriteRegisters, span: &Range<usize>) {
        if sprites.armed == 0 {
            return;
        }
        let is_here =
            |number: usize| sprites.x(number).wrapping_sub(span.start as u16) < span.len() as u16;
        if (0..8).fold(false, |any, number| any | is_here(number)) {
            for number in ones(sprites.armed.into()).filter(|&number| is_here(number % 8)) {
                self.fill(number, sprites.x(number % 8), sprites.data(number % 8));
            }
        }
    }

    #[inline]
    fn fill(&mut self, number: usize, x: u16, data: [u16; 2]) {
        if x > LAST_X || self.used == 0 && data == [0; 2] {
            return;
        }
        let [low, high] = [1 << (2 * number), 2 << (2 * number)];
        let bits: [u16; 16] = std::array::from_fn(|n| 0x8000 >> n);
        for (pixel, bit) in self.pixels[x.into()..][..16].iter_mut().zip(bits) {
            let value = |word: u16, value: u16| if word & bit == 0 { 0 } else { value };
            *pixel = *pixel & !(low | high) | value(data[0], low) | value(data[1], high);
        }
        self.used |= 1 << (x / 16) | 1 << x.div_ceil(16);
    }

    /// Visits the positions of a span at which a sprite shows, with their pixels.
    #[inline]
    fn each_in(&self, span: &Range<usize>, mut visit: impl FnMut(usize, u16)) {
        let start = span.start.max(self.visible_from);
        for sixteen in ones(self.used & !0 << (start / 16) & !(!0 << span.end.div_ceil(16))) {
            let positions = start.max(16 * sixteen)..span.end.min(16 * sixteen + 16);
            for (x, &pixel) in positions.clone().zip(self.pixels.get(positions).unwrap_or_default())
            {
                if pixel != 0 {
                    visit(x, pixel);
                }
            }
        }
    }

    /// Puts the sprites over some `pixels`, where their priority allows. Those are a line's from its `first` on.
    #[inline]
    pub fn paint(
        &self,
        registers: &Registers,
        palette: &Palette,
        planes: &[u8],
        hires: bool,
        first: usize,
        pixels: &mut [Rgb],
    ) {
        let scale = u8::from(hires);
        self.each_in(&(first >> scale..(first + pixels.len()) >> scale), |x, pixel| {
            for place in x << scale..(x + 1) << scale {
                if let Some(sprite) = SpritePixel::over(planes[place], pixel, registers) {
                    pixels[place - first] = palette.rgb(sprite.register);
                }
            }
        });
    }

    /// The sprite that shows at position `x`, over these bits of the planes.
    pub fn in_front(&self, registers: &Registers, x: usize, planes: u8) -> Option<SpritePixel> {
        let pixel = self.pixels.get(x).filter(|&&pixel| pixel != 0 && x >= self.visible_from)?;
        SpritePixel::over(planes, *pixel, registers)
    }

    /// The bits of CLXDAT that a span inside the window sets. The `planes` count only if CLXCON chooses any.
    #[inline]
    pub fn collide(
        &self,
        &Registers { clxcon, mode, .. }: &Registers,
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
        let mut latest = 0;
        self.each_in(span, |x, pixel| {
            // Most neighbours are of the same sprites.
            let sprites = (pixel | pixel >> 1) & 0x5555;
            if std::mem::replace(&mut latest, sprites) == sprites && !chooses_planes(clxcon) {
                return;
            }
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
        });
        bits
    }
}
