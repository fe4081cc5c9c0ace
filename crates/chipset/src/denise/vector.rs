//! The two inner loops of scan-out, sixteen pixels at a time in vector registers.
#![expect(
    clippy::inline_always,
    reason = "only inlined code gets the processor's own instructions"
)]

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u16x8};

use super::colours::Rgb;
use super::shifters::Load;

/// Adds some planes of each load to sixteen pixels of its own.
pub(super) fn spread(pixels: &mut [u8], loads: &[Load], planes: impl Iterator<Item = usize>) {
    dispatch!(Level::new(), simd => spread_with(simd, pixels, loads, planes));
}

#[inline(always)]
fn spread_with<S: Simd>(
    simd: S,
    pixels: &mut [u8],
    loads: &[Load],
    planes: impl Iterator<Item = usize>,
) {
    let bits = u8x16::from_fn(simd, |n| 0x80 >> (n % 8));
    let halves = u8x16::from_fn(simd, |n| u8::from((n < 8) == cfg!(target_endian = "little")));
    for plane in planes {
        let (set, clear) = (u8x16::splat(simd, 1 << plane), u8x16::splat(simd, 0));
        for (sixteen, load) in pixels.as_chunks_mut::<16>().0.iter_mut().zip(loads) {
            let word: u8x16<S> = u16x8::splat(simd, load.words[plane]).bitcast();
            let own = (word.swizzle_dyn(halves) & bits).simd_eq(bits).select(set, clear);
            (u8x16::from_slice(simd, sixteen) | own).store_slice(sixteen);
        }
    }
}

/// Looks colour numbers up in a table for each of red, green and blue. It does whole sixteens, and
/// says how many pixels that was.
pub(super) fn paint(tables: &[[u8; 64]; 3], numbers: &[u8], pixels: &mut [Rgb]) -> usize {
    let highest = numbers.iter().fold(0, |all, number| all | number);
    dispatch!(Level::new(), simd => match highest {
        0..16 => paint_with::<_, 1>(simd, tables, numbers, pixels),
        16..32 => paint_with::<_, 2>(simd, tables, numbers, pixels),
        _ => paint_with::<_, 4>(simd, tables, numbers, pixels),
    });
    numbers.len() / 16 * 16
}

#[inline(always)]
fn paint_with<S: Simd, const BANKS: usize>(
    simd: S,
    tables: &[[u8; 64]; 3],
    numbers: &[u8],
    pixels: &mut [Rgb],
) {
    // An index past the sixteenth gives 0, so the parts can be ORed together.
    const NONE: u8 = 0xFF;
    let zero = u8x16::splat(simd, 0);
    for (numbers, pixels) in numbers.as_chunks::<16>().0.iter().zip(pixels.as_chunks_mut::<16>().0)
    {
        let (numbers, mut parts) = (u8x16::from_slice(simd, numbers), [zero; 3]);
        for (part, table) in parts.iter_mut().zip(tables) {
            for bank in 0..BANKS {
                let colours = u8x16::from_slice(simd, &table[16 * bank..][..16]);
                *part |= colours.swizzle_dyn_precise(numbers - u8x16::splat(simd, 16 * bank as u8));
            }
        }
        for (third, bytes) in
            pixels.as_flattened_mut().as_chunks_mut::<16>().0.iter_mut().enumerate()
        {
            let mut woven = zero;
            for (which, part) in parts.iter().enumerate() {
                let source = |n: usize| if n % 3 == which { (n / 3) as u8 } else { NONE };
                woven |= part.swizzle_dyn_precise(u8x16::from_fn(simd, |n| source(16 * third + n)));
            }
            woven.store_slice(bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn painting_equals_a_look_up_for_each_pixel() {
        let tables = [1, 2, 3].map(|part| std::array::from_fn(|n| (n * part) as u8));
        for colours in [16, 32, 64] {
            let numbers: Vec<_> = (0..150).map(|n: usize| (n * 7 % colours) as u8).collect();
            let mut pixels = [[0; 3]; 150];
            assert_eq!(super::paint(&tables, &numbers, &mut pixels), 144);
            assert!(
                pixels.iter().zip(&numbers[..144]).all(|(pixel, &n)| *pixel == [n, 2 * n, 3 * n])
            );
        }
    }
}
