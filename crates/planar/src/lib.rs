//! The Amiga's pixels as other code wants them: bitplanes as colour numbers, and `$0RGB` as bytes.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

use std::ops::Range;

/// The colour that a colour register's value stands for.
///
/// ```
/// assert_eq!(blitbob_planar::rgb_of(0x0F80), [0xFF, 0x88, 0x00]);
/// assert_eq!(blitbob_planar::register_of([0xFF, 0x8F, 0x0F]), 0x0F80);
/// ```
#[inline]
pub fn rgb_of(register: u16) -> [u8; 3] {
    [8, 4, 0].map(|shift| (register >> shift & 15) as u8 * 0x11)
}

/// The other way, which drops the low four bits of each part.
#[inline]
pub fn register_of(rgb: [u8; 3]) -> u16 {
    rgb.iter().fold(0, |register, &part| register << 4 | u16::from(part >> 4))
}

/// Appends the colour numbers of some `columns` of a row. `plane` gives the row in each of up to
/// eight planes, from the byte that holds the first of those columns.
///
/// ```
/// let (planes, mut pixels) = ([[0b0000_0011, 0b0000_0000], [0b0000_0001, 0b1000_0000]], vec![]);
/// blitbob_planar::push_row(&mut pixels, 5..9, 2, |plane| planes[plane]);
/// assert_eq!(pixels, [0, 1, 3, 2]);
/// ```
#[inline]
pub fn push_row<Row: IntoIterator<Item = u8>>(
    pixels: &mut Vec<u8>,
    columns: Range<usize>,
    depth: usize,
    plane: impl Fn(usize) -> Row,
) {
    let (start, skipped) = (pixels.len(), columns.start % 8);
    pixels.resize(start + (skipped + columns.len()).next_multiple_of(8), 0);
    for bit in 0..depth {
        for (eight, byte) in pixels[start..].as_chunks_mut().0.iter_mut().zip(plane(bit)) {
            *eight = (u64::from_le_bytes(*eight) | spread(byte) << bit).to_le_bytes();
        }
    }
    pixels.drain(start..start + skipped);
    pixels.truncate(start + columns.len());
}

/// Eight pixels of one plane as eight bytes of 0 or 1, the leftmost lowest.
#[inline]
fn spread(byte: u8) -> u64 {
    u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101
}
