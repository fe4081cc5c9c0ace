//! The 32 colours that every picture shares, and ramps of them from dark to light.

use blitbob_art::Rgb;

#[rustfmt::skip]
const REGISTERS: [u16; 32] = [
    0x001,
    0x225, 0x336, 0x537, 0x748, 0x958, 0xB68, 0xD77, 0xE87, 0xFA7, 0xFC8, 0xFE9, 0xFFE,
    0x857, 0x646, 0x435, 0x324, 0x112,
    0x123, 0x244, 0x564,
    0x533, 0x965, 0xC98, 0xFDB,
    0x824, 0xC33, 0xF64,
    0x157, 0x299, 0x6DC,
    0xFB2,
];

/// The darkest colour too, which makes it the transparent one of a `.vga` file.
pub const CLEAR: u8 = 0;
pub const WHITE: u8 = 12;
pub const INK: u8 = 17;
pub const GOLD: u8 = 31;

pub const SKY: [u8; 11] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
pub const ROCK: [u8; 4] = [16, 15, 14, 13];
pub const GRASS: [u8; 4] = [INK, 18, 19, 20];
pub const WOOD: [u8; 4] = [21, 22, 23, 24];
pub const CLOTH: [u8; 4] = [13, 23, 24, WHITE];
pub const RED: [u8; 4] = [25, 26, 26, 27];
pub const TEAL: [u8; 4] = [28, 28, 29, 30];
pub const YELLOW: [u8; 4] = [22, 27, GOLD, 11];

pub fn colours() -> Vec<Rgb> {
    REGISTERS.map(|rgb| [8, 4, 0].map(|shift| (rgb >> shift & 15) as u8 * 17)).to_vec()
}

/// A colour as the lake gives it back: a step darker and cooler.
pub fn reflected(colour: u8) -> u8 {
    match colour {
        2..=12 => colour - 1,
        13..=15 => colour + 1,
        _ => colour,
    }
}
