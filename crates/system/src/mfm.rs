//! A track of an AmigaDOS disk as the MFM words that pass under the head.

pub(crate) const SECTOR_BYTES: usize = 512;
pub(crate) const SECTORS: usize = 11;
const TRACK_WORDS: usize = 6334;
const SYNC: u16 = 0x4489;
const DATA_BITS: u16 = 0x5555;

/// A field's data bits, with room for the clocks: all its odd bits, then all its even bits.
fn halves(field: &[u8]) -> impl Iterator<Item = u16> + Clone {
    let words = field.as_chunks().0.iter().map(|&word| u16::from_be_bytes(word));
    words.clone().map(|word| word >> 1 & DATA_BITS).chain(words.map(|word| word & DATA_BITS))
}

/// The exclusive-or of the stored longs.
fn checksum(words: impl Iterator<Item = u16>) -> [u8; 4] {
    let shifts = [16, 0].into_iter().cycle();
    words.zip(shifts).fold(0, |sum, (word, shift)| sum ^ u32::from(word) << shift).to_be_bytes()
}

pub(crate) fn encode(number: u8, sectors: &[u8]) -> Vec<u16> {
    let mut track = Vec::with_capacity(TRACK_WORDS);
    for (sector, data) in (0..).zip(sectors.chunks(SECTOR_BYTES)) {
        let info = [0xFF, number, sector, SECTORS as u8 - sector];
        track.extend([0, 0, SYNC, SYNC]);
        for field in [&info[..], &[0; 16], &checksum(halves(&info)), &checksum(halves(data)), data]
        {
            track.extend(halves(field));
        }
    }
    track.resize(TRACK_WORDS, 0);
    // A clock bit is set only between two clear data bits. The sync word breaks that on purpose.
    let mut before = 0;
    for word in &mut track {
        let data = *word;
        if data != SYNC {
            *word |= !(data << 1 | data >> 1 | before << 15) & !DATA_BITS;
        }
        before = data & 1;
    }
    track
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Worked by hand: $FF01000B has the odd bits $55000005 and the even bits $55010001.
    #[test]
    fn a_sector_begins_with_its_gap_sync_and_header() {
        let track = encode(1, &[0; SECTORS * SECTOR_BYTES]);
        assert_eq!(track[..8], [0xAAAA, 0xAAAA, SYNC, SYNC, 0x552A, 0xAAA5, 0x5529, 0x2AA9]);
        // Their exclusive-or is $00010004, which has even bits only.
        assert_eq!(track[24..28], [0xAAAA, 0xAAAA, 0xAAA9, 0x2AA4]);
        assert_eq!((track[544 + 2], track.len()), (SYNC, TRACK_WORDS));
    }
}
