//! BMP and PPM, through the `image` crate.

use std::io::Cursor;

use image::codecs::{bmp::BmpDecoder, pnm::PnmDecoder};
use image::{ImageDecoder, ImageError, ImageResult};

use super::{check_fill, from_channels};
use crate::{Error, Format, Picture, Result, limits};

pub fn decode_bmp(file: &[u8]) -> Result<Picture> {
    let damaged = |error| damaged(Format::Bmp, &error);
    let decoder = BmpDecoder::new(Cursor::new(file)).map_err(damaged)?;
    // Run-length packing gives at most 255 pixels for two bytes.
    let (width, height) = checked_size(&decoder, file.len(), 128)?;
    let picture = if let Some(palette) = decoder.get_palette() {
        let (numbered, colours) = number_palette(file);
        let numbers = BmpDecoder::new(Cursor::new(&numbered[..])).and_then(samples);
        let (numbers, channels) = numbers.map_err(damaged)?;
        let indices = numbers.into_iter().step_by(channels).collect();
        Picture::from_indices(width, height, indices, palette[..colours].to_vec())?
    } else {
        let (samples, channels) = samples(decoder).map_err(damaged)?;
        from_channels(width, height, &samples, channels)?
    };
    Ok(Picture { format: Some(Format::Bmp), ..picture })
}

/// A copy of a BMP file in which colour n is grey level n, and how many colours it has. The
/// decoder gives indices by itself only for unpacked files of 8 bits; this way it does for all.
fn number_palette(file: &[u8]) -> (Vec<u8>, usize) {
    let field = |at: usize, size: usize| {
        file.iter().skip(at).take(size).rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
    };
    let header = field(14, 4);
    let (entry, bits, stated) =
        if header == 12 { (3, field(24, 2), 0) } else { (4, field(28, 2), field(46, 4)) };
    let colours = if stated == 0 { 1 << bits.min(8) } else { stated.min(256) };
    let mut numbered = file.to_vec();
    let table = numbered.get_mut(14 + header..).unwrap_or_default();
    for (index, colour) in table.chunks_mut(entry).take(colours).enumerate() {
        colour.fill(index as u8);
    }
    (numbered, colours)
}

pub fn decode_ppm(file: &[u8]) -> Result<Picture> {
    let damaged = |error| damaged(Format::Ppm, &error);
    let decoder = PnmDecoder::new(file).map_err(damaged)?;
    let (width, height) = checked_size(&decoder, file.len(), 8)?;
    let (samples, channels) = samples(decoder).map_err(damaged)?;
    let picture = from_channels(width, height, &samples, channels)?;
    Ok(Picture { format: Some(Format::Ppm), ..picture })
}

fn damaged(format: Format, error: &ImageError) -> Error {
    match error {
        ImageError::IoError(_) => Error::malformed(format!("the {format} file is cut short")),
        _ => Error::malformed(error),
    }
}

fn checked_size<'a>(
    decoder: &impl ImageDecoder<'a>,
    bytes: usize,
    most_pixels_a_byte: usize,
) -> Result<(usize, usize)> {
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    let area = limits::area(width, height)?;
    if area == 0 {
        return Err(Error::malformed("the width or height is 0"));
    }
    check_fill(width, height, area / most_pixels_a_byte, bytes)?;
    Ok((width, height))
}

/// A byte for each channel of each pixel, and how many channels there are.
fn samples<'a>(decoder: impl ImageDecoder<'a>) -> ImageResult<(Vec<u8>, usize)> {
    let (kind, mut bytes) = (decoder.color_type(), vec![0; decoder.total_bytes() as usize]);
    decoder.read_image(&mut bytes)?;
    if kind.bytes_per_pixel() > kind.channel_count() {
        let rounded = |&wide: &[u8; 2]| ((u32::from(u16::from_ne_bytes(wide)) + 128) / 257) as u8;
        bytes = bytes.as_chunks().0.iter().map(rounded).collect();
    }
    Ok((bytes, kind.channel_count().into()))
}
