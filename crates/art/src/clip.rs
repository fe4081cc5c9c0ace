//! Reading the samples of WAV and Sun audio files.

use crate::limits::{self, MAX_SOUND_SECONDS};
use crate::{Error, Result};

/// A sound at its own rate, with its channels interleaved.
pub(crate) struct Clip {
    pub rate: u64,
    pub channels: usize,
    pub samples: Vec<i16>,
}

#[derive(Clone, Copy)]
enum Coding {
    Signed,
    Unsigned,
    Float,
    MuLaw,
}

struct Layout {
    coding: Coding,
    /// Of one sample. Any bits that it does not use are the lowest.
    bytes: usize,
    big_endian: bool,
    channels: usize,
    rate: u64,
}

impl Clip {
    pub fn decode(file: &[u8]) -> Result<Self> {
        let (layout, data) = match file.first_chunk() {
            Some(b"RIFF") => wav(file)?,
            Some(b".snd") => sun(file)?,
            _ => return Err(Error::unsupported("it is not a WAV file, nor Sun audio")),
        };
        let Layout { bytes, channels, rate, .. } = layout;
        if rate == 0 || channels == 0 {
            return Err(Error::malformed("its sample rate or size makes no sense"));
        }
        let seconds = (data.len() / bytes / channels) as u64 / rate;
        limits::check("its length in seconds", seconds, MAX_SOUND_SECONDS)?;
        let samples = data.chunks_exact(bytes).map(|sample| layout.sample(sample)).collect();
        Ok(Self { rate, channels, samples })
    }
}

fn number(bytes: &[u8], big_endian: bool) -> u64 {
    let join = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
    if big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) }
}

fn cut_short() -> Error {
    Error::malformed("it is cut short")
}

impl Layout {
    fn sample(&self, bytes: &[u8]) -> i16 {
        let bits = number(bytes, self.big_endian);
        let top = (bits << (64 - 8 * self.bytes) >> 48) as i16;
        match self.coding {
            Coding::Signed => top,
            Coding::Unsigned => top ^ i16::MIN,
            // Scaling by a power of two is exact.
            Coding::Float if self.bytes == 4 => (f32::from_bits(bits as u32) * 32768.0) as i16,
            Coding::Float => (f64::from_bits(bits) * 32768.0) as i16,
            // G.711: inverted, with a sign, a 3-bit exponent and a 4-bit mantissa biased by 132.
            Coding::MuLaw => {
                let code = i16::from(!(bits as u8));
                let size = ((code & 15) * 8 + 132) * (1 << (code >> 4 & 7)) - 132;
                if code & 0x80 == 0 { size } else { -size }
            }
        }
    }
}

fn wav(file: &[u8]) -> Result<(Layout, &[u8])> {
    const EXTENSIBLE: u64 = 0xFFFE;
    let chunk = |name: &[u8]| {
        let mut rest = file.get(12..)?;
        loop {
            let size = number(rest.get(4..8)?, false) as usize;
            if rest.starts_with(name) {
                return rest[8..].get(..size);
            }
            rest = rest[8..].get(size.checked_next_multiple_of(2)?..)?;
        }
    };
    let (format, data) = chunk(b"fmt ").zip(chunk(b"data")).ok_or_else(cut_short)?;
    let field = |at: usize, len: usize| {
        format.get(at..at + len).map(|bytes| number(bytes, false)).ok_or_else(cut_short)
    };
    let tag = if field(0, 2)? == EXTENSIBLE { field(24, 2)? } else { field(0, 2)? };
    let (channels, rate) = (field(2, 2)? as usize, field(4, 4)?);
    let bytes = field(12, 2)? as usize / channels.max(1);
    let coding = match (tag, bytes) {
        (1, 1) => Coding::Unsigned,
        (1, 2..=4) => Coding::Signed,
        (3, 4 | 8) => Coding::Float,
        (7, 1) => Coding::MuLaw,
        _ => return Err(Error::unsupported(format!("WAV format {tag} in {bytes}-byte samples"))),
    };
    Ok((Layout { coding, bytes, big_endian: false, channels, rate }, data))
}

fn sun(file: &[u8]) -> Result<(Layout, &[u8])> {
    let header = file.get(..24).ok_or_else(cut_short)?;
    let [start, size, encoding, rate, channels] =
        [4, 8, 12, 16, 20].map(|at| number(&header[at..at + 4], true));
    let (coding, bytes) = match encoding {
        1 => (Coding::MuLaw, 1),
        2..=5 => (Coding::Signed, encoding as usize - 1),
        6 => (Coding::Float, 4),
        7 => (Coding::Float, 8),
        _ => return Err(Error::unsupported(format!("Sun audio encoding {encoding}"))),
    };
    // A size of all ones says that it was not known.
    let rest = file.get(start as usize..).ok_or_else(cut_short)?;
    let data = if size == u32::MAX.into() { Some(rest) } else { rest.get(..size as usize) };
    let layout = Layout { coding, bytes, big_endian: true, channels: channels as usize, rate };
    Ok((layout, data.ok_or_else(cut_short)?))
}
