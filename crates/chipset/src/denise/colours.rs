//! From the planes' bits to colours: plain, half-bright, dual playfield and HAM.

use blitbob_snapshot::Stored;

use super::{Mode, Registers, vector};

pub(super) type Rgb = [u8; 3];

/// The 32 colour registers, then the same at half brightness.
#[derive(Clone, Debug)]
pub(super) struct Palette {
    pub registers: [u16; 32],
    /// Red, green and blue.
    parts: [[u8; 64]; 3],
}

#[inline]
fn expand(colour: u16) -> [u8; 4] {
    let colour = u32::from(colour);
    ((colour >> 8 & 15 | colour << 4 & 0xF00 | colour << 16 & 0xF_0000) * 17).to_le_bytes()
}

impl PartialEq for Palette {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.registers == other.registers
    }
}

impl Eq for Palette {}

impl Default for Palette {
    fn default() -> Self {
        Self { registers: [0; 32], parts: [[0; 64]; 3] }
    }
}

impl Stored for Palette {
    type Form = [u16; 32];

    fn store(&self) -> [u16; 32] {
        self.registers
    }

    fn restore(registers: [u16; 32]) -> Self {
        let mut palette = Self::default();
        (0..).zip(registers).for_each(|(index, colour)| palette.set(index, colour));
        palette
    }
}

impl Palette {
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

    #[inline]
    fn paint(&self, numbers: &[u8], pixels: &mut [Rgb]) {
        let done = if numbers.len() < 16 { 0 } else { vector::paint(&self.parts, numbers, pixels) };
        pixels[done..]
            .iter_mut()
            .zip(&numbers[done..])
            .for_each(|(pixel, &it)| *pixel = self.rgb(it));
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
        palette.paint(planes, pixels);
    } else if planes.len() < 64 {
        pixels
            .iter_mut()
            .zip(planes)
            .for_each(|(pixel, &planes)| *pixel = palette.rgb(number(planes)));
    } else {
        let numbers: [u8; 64] = std::array::from_fn(|planes| number(planes as u8));
        let parts =
            palette.parts.each_ref().map(|table| numbers.map(|it| table[usize::from(it % 64)]));
        Palette { parts, ..*palette }.paint(planes, pixels);
    }
    if let Some(&last) = planes.last() {
        *held = palette.registers[usize::from(number(last) % 32)];
    }
}
