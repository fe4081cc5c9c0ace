//! From the planes' bits to colours: plain, half-bright, dual playfield and HAM.

use super::WIDTH;
use super::registers::{Mode, Registers};
use super::vector::{LANES, Table, Unit};

pub(super) type Rgb = [u8; 3];

/// The 32 colour registers, then the same at half brightness.
#[derive(Clone, Debug)]
pub(super) struct Palette {
    registers: [u16; 32],
    /// Red, green and blue.
    parts: [Table; 3],
    /// The colour number for each value of the planes, as it is with this BPLCON0 and BPLCON2.
    numbers: Option<((Mode, u16), Table)>,
}

#[inline]
fn expand(colour: u16) -> [u8; 4] {
    let colour = u32::from(colour);
    ((colour >> 8 & 15 | colour << 4 & 0xF00 | colour << 16 & 0xF_0000) * 17).to_le_bytes()
}

impl Default for Palette {
    fn default() -> Self {
        Self { registers: [0; 32], parts: [[0; 64]; 3], numbers: None }
    }
}

impl Palette {
    /// Takes on these colours.
    #[inline]
    pub fn follow(&mut self, colours: &[u16; 32]) {
        if self.registers != *colours {
            for (index, &colour) in colours.iter().enumerate() {
                if self.registers[index] != colour {
                    self.set(index, colour);
                }
            }
        }
    }

    #[inline]
    pub fn set(&mut self, index: usize, colour: u16) {
        self.registers[index] = colour & 0x0FFF;
        for (table, shift) in self.parts.iter_mut().zip([8, 4, 0]) {
            let part = (colour >> shift & 15) as u8;
            table[index] = 17 * part;
            table[32 + index] = 17 * (part / 2);
        }
    }

    #[inline]
    pub fn rgb(&self, index: u8) -> Rgb {
        self.parts.each_ref().map(|table| table[usize::from(index % 64)])
    }

    /// Fills pixels with the background, and gives that colour.
    #[inline]
    pub fn paint_border(&self, pixels: &mut [Rgb]) -> u16 {
        let rgb @ [red, green, blue] = self.rgb(0);
        // Eight pixels are three numbers of 64 bits, each begun at another part.
        let from = |parts: [u8; 3]| {
            (u64::from(u32::from_le_bytes([parts[0], parts[1], parts[2], 0])))
                .wrapping_mul(0x1_0000_0100_0001)
        };
        let pattern =
            [rgb, [blue, red, green], [green, blue, red]].map(|it| from(it).to_le_bytes());
        let (eights, rest) = pixels.as_chunks_mut::<8>();
        for eight in eights {
            eight.as_flattened_mut().copy_from_slice(pattern.as_flattened());
        }
        rest.fill(rgb);
        self.registers[0]
    }

    /// Colours a span in which no register changes. `held` is the colour that HAM modifies.
    #[inline]
    pub fn paint(
        &mut self,
        &Registers { mode, priority, .. }: &Registers,
        planes: &[u8],
        pixels: &mut [Rgb],
        held: &mut u16,
        vectors: Unit,
    ) {
        let number = |planes: u8| playfield(mode, priority, planes).map_or(0, |(colour, _)| colour);
        if mode.ham() {
            return self.hold_and_modify(number, planes, pixels, held);
        } else if !mode.dual_playfield() && priority as u8 >> 3 & 7 <= HIGHEST_CODE {
            self.paint_numbers(planes, pixels, vectors);
        } else {
            self.numbers.take_if(|(made_for, _)| *made_for != (mode, priority));
            let made = || ((mode, priority), std::array::from_fn(|planes| number(planes as u8)));
            let (_, table) = *self.numbers.get_or_insert_with(made);
            self.paint_through(&table, planes, pixels, vectors);
        }
        if let Some(&last) = planes.last() {
            *held = self.registers[usize::from(number(last) % 32)];
        }
    }

    #[inline]
    fn paint_numbers(&self, numbers: &[u8], pixels: &mut [Rgb], vectors: Unit) {
        if numbers.len() < LANES {
            pixels.iter_mut().zip(numbers).for_each(|(pixel, &it)| *pixel = self.rgb(it));
        } else {
            vectors.paint(&self.parts, numbers, pixels);
        }
    }

    /// `table` has the colour number for each value of the planes.
    #[inline(never)]
    fn paint_through(&self, table: &Table, planes: &[u8], pixels: &mut [Rgb], vectors: Unit) {
        if planes.len() < LANES {
            let numbers = planes.iter().map(|&it| table[usize::from(it % 64)]);
            pixels.iter_mut().zip(numbers).for_each(|(pixel, it)| *pixel = self.rgb(it));
        } else {
            let numbers = &mut [0; 2 * WIDTH][..planes.len()];
            vectors.translate(table, planes, numbers);
            vectors.paint(&self.parts, numbers, pixels);
        }
    }

    #[inline(never)]
    fn hold_and_modify(
        &self,
        number: impl Fn(u8) -> u8,
        planes: &[u8],
        pixels: &mut [Rgb],
        held: &mut u16,
    ) {
        for (pixel, &planes) in pixels.iter_mut().zip(planes) {
            let value = u16::from(number(planes) & 15);
            *held = match planes >> 4 {
                0 => self.registers[usize::from(value)],
                1 => *held & 0xFF0 | value,
                2 => *held & 0x0FF | value << 8,
                _ => *held & 0xF0F | value << 4,
            };
            let [r, g, b, _] = expand(*held);
            *pixel = [r, g, b];
        }
    }
}

/// Codes above this in BPLCON2 are not meant to be used, and have odd effects.
const HIGHEST_CODE: u8 = 4;

/// The playfield that shows in a pixel, if any: its colour number and its priority code.
#[inline]
pub(super) fn playfield(mode: Mode, priority: u16, planes: u8) -> Option<(u8, u8)> {
    let codes = [priority as u8 & 7, priority as u8 >> 3 & 7];
    if !mode.dual_playfield() {
        let masks = codes[1] > HIGHEST_CODE && planes & 16 != 0 && !mode.ham();
        return (planes != 0).then_some((if masks { planes & 0x30 } else { planes }, codes[1]));
    }
    let field = |bits: u8| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
    let (odd, even) = (field(planes), field(planes >> 1));
    let even_shows = even != 0 && (odd == 0 || priority & 0x40 != 0);
    let (colour, code) = if even_shows { (8 + even, codes[1]) } else { (odd, codes[0]) };
    (planes != 0).then_some((if code > HIGHEST_CODE { 0 } else { colour }, code))
}
