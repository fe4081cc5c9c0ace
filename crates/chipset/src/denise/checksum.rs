//! The CRC-32 of a picture, of which only the bands that have changed are gone through again.

use std::sync::OnceLock;

use crc32fast::Hasher;

/// In rows. Fewer would spend their time in beginning and ending a sum.
const BAND: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Checksum {
    row_bytes: usize,
    bands: Vec<OnceLock<u32>>,
    /// What each byte of a sum becomes when a band is put after it.
    moved_on: OnceLock<Box<[[u32; 256]; 4]>>,
}

impl Checksum {
    /// For a picture of this size.
    pub fn new(row_bytes: usize, rows: usize) -> Self {
        Self { row_bytes, bands: vec![OnceLock::new(); rows / BAND], moved_on: OnceLock::new() }
    }

    #[inline]
    pub fn row_changed(&mut self, row: usize) {
        if let Some(band) = self.bands.get_mut(row / BAND) {
            band.take();
        }
    }

    pub fn of(&self, bytes: &[u8]) -> u32 {
        let len = BAND * self.row_bytes;
        let moved_on = self.moved_on.get_or_init(|| moved_on_by(len));
        let (bands, mut all) = (bytes.chunks_exact(len), 0u32);
        for (sum, band) in self.bands.iter().zip(bands.clone()) {
            let parts =
                moved_on.iter().zip(all.to_le_bytes()).map(|(table, it)| table[usize::from(it)]);
            all = parts.fold(*sum.get_or_init(|| crc32fast::hash(band)), |all, part| all ^ part);
        }
        let mut hasher = Hasher::new_with_initial(all);
        hasher.update(bands.remainder());
        hasher.finalize()
    }
}

/// Each bit of a sum moves on by itself, so each value of a byte is the XOR of its bits'.
fn moved_on_by(len: usize) -> Box<[[u32; 256]; 4]> {
    let mut tables = Box::new([[0; 256]; 4]);
    for bit in 0..32 {
        let mut moved = Hasher::new_with_initial(1 << bit);
        moved.combine(&Hasher::new_with_initial_len(0, len as u64));
        let (moved, table, own) = (moved.finalize(), &mut tables[bit / 8], 1 << (bit % 8));
        (0..own).for_each(|lower| table[own + lower] = table[lower] ^ moved);
    }
    tables
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_equals_a_sum_of_the_whole_as_rows_change() {
        for (row_bytes, rows) in [(3, 1), (960, 4), (30, 23)] {
            let (mut checksum, mut bytes) =
                (super::Checksum::new(row_bytes, rows), vec![7; row_bytes * rows]);
            for row in 0..rows {
                bytes[row * row_bytes + row % row_bytes] = 100 + row as u8;
                checksum.row_changed(row);
                assert_eq!(checksum.of(&bytes), crc32fast::hash(&bytes));
            }
        }
    }
}
