//! From the planes' bits to colours: plain, half-bright, dual playfield and HAM.

use serde::{Deserialize, Serialize};

use super::{Mode, Registers};

pub(super) type Rgb = [u8; 3];

/// The 32 colour registers, then the same at half brightness.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "[u16; 32]", into = "[u16; 32]")]
pub(super) struct Palette {
    registers: [u16; 32],
    /// A spare byte lets a pixel be stored with one instruction.
    rgb: [[u8; 4]; 64],
}

#[inline]
fn expand(colour: u16) -> [u8; 4] {
    let colour = u32::from(colour);
    ((colour >> 8 & 15 | colour << 4 & 0xF00 | colour << 16 & 0xF_0000) * 17).to_le_bytes()
}

impl Default for Palette {
    fn default() -> Self {
        Self { registers: [0; 32], rgb: [[0; 4]; 64] }
    }
}

impl From<[u16; 32]> for Palette {
    fn from(registers: [u16; 32]) -> Self {
        let mut palette = Self::default();
        (0..).zip(registers).for_each(|(index, colour)| palette.set(index, colour));
        palette
    }
}

impl From<Palette> for [u16; 32] {
    fn from(palette: Palette) -> Self {
        palette.registers
    }
}

impl Palette {
    #[inline]
    pub fn set(&mut self, index: usize, colour: u16) {
        self.registers[index] = colour & 0x0FFF;
        self.rgb[index] = expand(colour);
        self.rgb[32 + index] = expand(colour >> 1 & 0x777);
    }

    #[inline]
    pub fn rgb(&self, index: u8) -> Rgb {
        let [r, g, b, _] = self.rgb[usize::from(index % 64)];
        [r, g, b]
    }

    /// Fills pixels with the background, and gives that colour.
    #[inline]
    pub fn paint_border(&self, pixels: &mut [Rgb]) -> u16 {
        let (sixteens, rest) = pixels.as_chunks_mut();
        sixteens.fill([self.rgb(0); 16]);
        rest.fill(self.rgb(0));
        self.registers[0]
    }

    #[inline]
    fn paint(&self, planes: &[u8], pixels: &mut [Rgb], index: impl Fn(u8) -> u8) {
        let ((fours, last), (wide, rest)) = (planes.as_chunks::<4>(), pixels.as_chunks_mut::<4>());
        for (four, pixels) in fours.iter().zip(wide) {
            let [a, b, c, d] = four.map(|planes| self.rgb[usize::from(index(planes) % 64)]);
            let bytes = pixels.as_flattened_mut();
            bytes[..4].copy_from_slice(&a);
            bytes[3..7].copy_from_slice(&b);
            bytes[6..10].copy_from_slice(&c);
            bytes[9..12].copy_from_slice(&d[..3]);
        }
        rest.iter_mut().zip(last).for_each(|(pixel, &planes)| *pixel = self.rgb(index(planes)));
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

/// Colours a span in which no register changes. `held` is the colour that HAM modifies.
pub(super) fn paint(registers: &Registers, planes: &[u8], pixels: &mut [Rgb], held: &mut u16) {
    let Registers { ref palette, mode, priority, .. } = *registers;
    let number = |planes: u8| playfield(mode, priority, planes).map_or(0, |(colour, _)| colour);
    if mode.ham() {
        for (pixel, &planes) in pixels.iter_mut().zip(planes) {
            let value = u16::from(number(planes) & 15);
            *held = match planes >> 4 {
                0 => palette.registers[usize::from(value)],
                1 => *held & 0xFF0 | value,
                2 => *held & 0x0FF | value << 8,
                _ => *held & 0xF0F | value << 4,
            };
            let [r, g, b, _] = expand(*held);
            *pixel = [r, g, b];
        }
        return;
    }
    if !mode.dual_playfield() && priority as u8 >> 3 & 7 <= HIGHEST_CODE {
        palette.paint(planes, pixels, |planes| planes);
    } else if planes.len() < 64 {
        palette.paint(planes, pixels, number);
    } else {
        let numbers: [u8; 64] = std::array::from_fn(|planes| number(planes as u8));
        palette.paint(planes, pixels, |planes| numbers[usize::from(planes % 64)]);
    }
    if let Some(&last) = planes.last() {
        *held = palette.registers[usize::from(number(last) % 32)];
    }
}
