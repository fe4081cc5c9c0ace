//! The inner loops of scan-out, 32 pixels at a time in vector registers.
#![expect(
    clippy::inline_always,
    reason = "only inlined code gets the processor's own instructions"
)]

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x32};

use super::colours::Rgb;
use super::line::WholeLine;

/// So many pixels are looked up at once, and fewer cannot be.
pub(super) const LANES: usize = 32;
/// So many are spread at once, also past the end of a line.
pub(super) const BLOCK: usize = 128;

/// A value for each of the numbers that six planes can make.
pub(super) type Table = [u8; 64];

/// The host's vector instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unit(Level);

impl Default for Unit {
    fn default() -> Self {
        Self(Level::new())
    }
}

impl Unit {
    /// Adds the bits of some `planes`, of which this has a bit for each, to a pixel for each.
    pub fn spread(self, line: &WholeLine, planes: u8, pixels: &mut [u8]) {
        dispatch!(self.0, simd => spread(simd, line, planes, pixels));
    }

    /// Looks each of `numbers` up.
    pub fn translate(self, table: &Table, numbers: &[u8], found: &mut [u8]) {
        dispatch!(self.0, simd => for start in starts(numbers.len()) {
            let numbers = u8x32::from_slice(simd, &numbers[start..][..LANES]);
            look_up::<_, 4>(&banks(simd, table), numbers).store_slice(&mut found[start..][..LANES]);
        });
    }

    /// Looks colour numbers up in a table for each of red, green and blue.
    pub fn paint(self, tables: &[Table; 3], numbers: &[u8], pixels: &mut [Rgb]) {
        dispatch!(self.0, simd => match numbers.iter().fold(0, |all, number| all | number) {
            0..16 => paint::<_, 1>(simd, tables, numbers, pixels),
            16..32 => paint::<_, 2>(simd, tables, numbers, pixels),
            _ => paint::<_, 4>(simd, tables, numbers, pixels),
        });
    }
}

/// Where each vector of so many pixels begins. The last overlaps the one before.
#[inline(always)]
fn starts(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(LANES)).map(move |n| (n * LANES).min(len - LANES))
}

#[inline(always)]
fn spread<S: Simd>(simd: S, line: &WholeLine, planes: u8, pixels: &mut [u8]) {
    let bits = u8x32::from_fn(simd, |n| 0x80 >> (n % 8));
    let (zero, lanes) = (u8x32::splat(simd, 0), u8x32::from_fn(simd, |n| n as u8 % 16));
    let bytes = 2 * line.shape.words;
    let blocks = pixels.as_chunks_mut::<BLOCK>().0.iter_mut().take(bytes.div_ceil(16).into());
    for (number, block) in blocks.enumerate() {
        let is_fetched = lanes.simd_lt(u8x32::splat(simd, bytes - 16 * number as u8));
        let (quarters, _) = block.as_chunks_mut::<LANES>();
        let mut sums: [_; 4] = std::array::from_fn(|n| u8x32::from_slice(simd, &quarters[n]));
        let mut rest = planes;
        while rest != 0 {
            let plane = rest.trailing_zeros();
            rest &= rest - 1;
            let row = u8x16::from_slice(simd, &line.row(plane as usize)[16 * number..][..16]);
            let row = is_fetched.select(u8x32::block_splat(row), zero);
            let set = u8x32::splat(simd, 1 << plane);
            for (quarter, sum) in sums.iter_mut().enumerate() {
                let own = u8x32::from_fn(simd, |n| (4 * quarter + n / 8) as u8);
                *sum |= (row.swizzle_dyn_within_blocks(own) & bits).simd_eq(zero).select(zero, set);
            }
        }
        for (sum, quarter) in sums.iter().zip(quarters) {
            sum.store_slice(quarter);
        }
    }
}

/// A table, sixteen values at a time.
#[inline(always)]
fn banks<S: Simd>(simd: S, table: &Table) -> [u8x32<S>; 4] {
    let mut banks = [u8x32::splat(simd, 0); 4];
    for (bank, values) in banks.iter_mut().zip(table.as_chunks::<16>().0) {
        *bank = u8x32::block_splat(u8x16::from_slice(simd, values));
    }
    banks
}

/// All `numbers` are in the first `BANKS` of the table.
#[inline(always)]
fn look_up<S: Simd, const BANKS: usize>(banks: &[u8x32<S>; 4], numbers: u8x32<S>) -> u8x32<S> {
    let (low, bank) = if BANKS == 1 { (numbers, numbers) } else { (numbers & 15, numbers & 0x30) };
    let mut found = banks[0].swizzle_dyn_within_blocks(low);
    for (n, values) in banks.iter().enumerate().take(BANKS).skip(1) {
        found = bank.simd_eq(16 * n as u8).select(values.swizzle_dyn_within_blocks(low), found);
    }
    found
}

#[inline(always)]
fn paint<S: Simd, const BANKS: usize>(
    simd: S,
    tables: &[Table; 3],
    numbers: &[u8],
    pixels: &mut [Rgb],
) {
    let tables = [banks(simd, &tables[0]), banks(simd, &tables[1]), banks(simd, &tables[2])];
    // Sixteen pixels are three times sixteen bytes, and each lane has each part in one of those.
    let third_with = |part: usize, lane: usize| (part + 18 - lane % 16) % 3;
    for start in starts(numbers.len()) {
        let numbers = u8x32::from_slice(simd, &numbers[start..][..LANES]);
        let mut parts = [numbers; 3];
        for (which, part) in parts.iter_mut().enumerate() {
            let order = u8x32::from_fn(simd, |n| ((16 * third_with(which, n) + n % 16) / 3) as u8);
            *part = look_up::<S, BANKS>(&tables[which], numbers).swizzle_dyn_within_blocks(order);
        }
        let (bytes, _) = pixels[start..][..LANES].as_flattened_mut().as_chunks_mut::<16>();
        for third in 0..3 {
            let which = u8x32::from_fn(simd, |n| ((16 * third + n % 16) % 3) as u8);
            let woven =
                which.simd_eq(0).select(parts[0], which.simd_eq(1).select(parts[1], parts[2]));
            let (first, second) = woven.split();
            first.store_slice(&mut bytes[third]);
            second.store_slice(&mut bytes[3 + third]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Unit;

    #[test]
    fn painting_equals_a_look_up_for_each_pixel() {
        let tables = [1, 2, 3].map(|part| std::array::from_fn(|n| (n * part) as u8));
        for colours in [16, 32, 64] {
            let numbers: Vec<_> = (0..150).map(|n: usize| (n * 7 % colours) as u8).collect();
            let (mut pixels, mut blues) = ([[0; 3]; 150], [0; 150]);
            Unit::default().paint(&tables, &numbers, &mut pixels);
            Unit::default().translate(&tables[2], &numbers, &mut blues);
            assert!(pixels.iter().zip(&numbers).all(|(pixel, &n)| *pixel == [n, 2 * n, 3 * n]));
            assert_eq!(blues, pixels.map(|[.., blue]| blue));
        }
    }
}
