//! A line as Denise was given it, from which any one pixel can be made again and explained.

use super::colours::{Palette, Rgb, playfield};
use super::registers::{Registers, Write};
use super::shifters::{Load, PlaneBits, Shifting, position};
use super::sprites::SpriteLine;

/// How Denise came to a pixel's colour.
#[derive(Clone, Debug)]
pub struct Painted {
    /// How many planes are shown there: none in the border.
    pub depth: u8,
    /// A bit for each of them.
    pub planes: u8,
    /// The colour register. For a pixel that HAM modifies it is 0.
    pub register: u8,
    /// The hardware sprite that is in front.
    pub sprite: Option<u8>,
    /// HAM has made it from the pixel to its left.
    pub is_modified: bool,
    /// The colour that each value of `planes` would have given, with no sprite and no HAM.
    pub by_planes: Vec<Rgb>,
    /// The colour registers.
    pub palette: [Rgb; 32],
}

/// A raster line as Denise was given it.
#[derive(Clone, Debug)]
pub struct LineRecord {
    /// As the line began.
    pub(super) registers: Registers,
    pub(super) writes: Vec<Write>,
    pub(super) loads: Vec<Load>,
    pub(super) first_load: Option<u16>,
}

impl LineRecord {
    /// Whether any hardware sprite had pixels as it began.
    pub fn has_sprite(&self) -> bool {
        self.registers.sprites.shows()
    }

    /// The registers and the sprites as the beam comes to position `last`.
    fn replay(&self, last: u16) -> (Registers, SpriteLine) {
        let mut registers = self.registers.clone();
        let mut sprites = SpriteLine::default();
        sprites.begin(self.first_load);
        let mut writes = self.writes.iter().peekable();
        for x in 0..=last {
            while let Some(write) = writes.next_if(|write| write.x <= x) {
                registers.set(*write);
            }
            registers.meet_window(x);
            sprites.start(&registers.sprites, &(x.into()..usize::from(x) + 1));
        }
        (registers, sprites)
    }

    /// The pixel at a `place`, which counts hires pixels.
    pub fn paint(&self, place: u16) -> Painted {
        let (registers, sprites) = self.replay(place / 2);
        let Registers { mode, priority, .. } = registers;
        let (mut palette, mut row, mut hires) = (Palette::default(), PlaneBits::default(), false);
        palette.follow(&registers.palette);
        let is_shown = registers.window_open && !self.loads.is_empty();
        if let (true, Some(first), Some(last)) = (is_shown, self.loads.first(), self.loads.last()) {
            let shifting = Shifting::new(&self.registers, &self.writes, [first.slot, last.slot]);
            shifting.shift_loads(&self.loads, &mut row);
            hires = shifting.is_hires();
        }
        let planes = row[usize::from(place >> u8::from(!hires))];

        let depth = if is_shown { (mode.0 >> 12 & 7).min(6) as u8 } else { 0 };
        let number = |planes| playfield(mode, priority, planes).map_or(0, |(colour, _)| colour);
        let sprite = sprites.in_front(&registers, (place / 2).into(), planes).filter(|_| is_shown);
        let is_modified = mode.ham() && planes >> 4 != 0 && sprite.is_none();
        let values = 0..1 << if mode.ham() { depth.min(4) } else { depth };
        Painted {
            depth,
            planes,
            register: match sprite {
                Some(sprite) => sprite.register,
                None if is_modified => 0,
                None => number(planes) % 32,
            },
            sprite: sprite.map(|sprite| sprite.number),
            is_modified,
            by_planes: values.map(|planes| palette.rgb(number(planes))).collect(),
            palette: std::array::from_fn(|index| palette.rgb(index as u8)),
        }
    }

    /// The slot of the load that holds a plane's bit at hires pixel `x`, and that bit.
    pub fn load_behind(&self, x: u16, plane: u8) -> Option<(u16, u16)> {
        let (state, _) = self.replay(x / 2);
        let (hires, scroll) = (state.mode.hires(), state.scroll);
        let scroll = scroll >> (4 * (plane % 2)) & 15;
        self.loads.iter().rev().find_map(|load| {
            let offset = x.checked_sub(2 * position(load.slot, scroll, hires))?;
            Some((load.slot, 0x8000u16.checked_shr((offset >> u8::from(!hires)).into())?))
        })
    }
}
