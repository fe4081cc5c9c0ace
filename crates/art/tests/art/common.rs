//! Files built by hand, for the tests to read.

use std::path::{Path, PathBuf};

use blitbob_art::{Picture, Rgb};
use proptest::test_runner::{Config, RngSeed};

pub const COLOURS: [Rgb; 4] = [[0, 0, 0], [255, 0, 0], [0, 255, 0], [17, 136, 255]];

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/art")
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1985), failure_persistence: None, ..Config::default() }
}

/// The picture in `fixtures/art`.
pub fn stripes() -> Picture {
    let indices = (0..5).flat_map(|y| (0..19).map(move |x| (x / 3 + y) % 4)).collect();
    Picture::from_indices(19, 5, indices, COLOURS.to_vec()).unwrap()
}

/// A picture from rows of digits.
pub fn drawn(rows: &[&str]) -> Picture {
    let indices = rows.concat().bytes().map(|digit| digit - b'0').collect();
    let palette = (0..10).map(|n| [n * 24, n * 12, n * 4]).collect();
    Picture::from_indices(rows[0].len(), rows.len(), indices, palette).unwrap()
}

/// A picture as rows of digits, with dots where it is transparent.
pub fn rows(picture: &Picture) -> Vec<String> {
    let pixels = picture.indices().unwrap().iter().zip(picture.mask());
    let text: Vec<char> =
        pixels.map(|(index, opaque)| if opaque { char::from(b'0' + index) } else { '.' }).collect();
    text.chunks(picture.width()).map(String::from_iter).collect()
}

pub type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

pub fn iff(kind: &str, chunks: &[Chunk]) -> Vec<u8> {
    let mut form = kind.as_bytes().to_vec();
    for (name, data) in chunks {
        form.extend([&name[..], &(data.len() as u32).to_be_bytes(), data].concat());
        form.resize(form.len().next_multiple_of(2), 0);
    }
    [&b"FORM"[..], &(form.len() as u32).to_be_bytes(), &form].concat()
}

pub fn bmhd(size: [u16; 2], depth: u8, masking: u8, compression: u8, transparent: u8) -> Vec<u8> {
    let rest = [0, 0, 0, 0, depth, masking, compression, 0, 0, transparent, 1, 1, 0, 0, 0, 0];
    [size.map(u16::to_be_bytes).as_flattened(), &rest].concat()
}

pub fn wav(channels: u16, sample_rate: u32, bits_per_sample: u16, samples: &[i32]) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format };
    let mut file = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
    for &sample in samples {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    file.into_inner()
}
