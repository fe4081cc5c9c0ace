//! PNG, with indices kept.

use std::borrow::Cow;
use std::io::Cursor;

use png::chunk::ChunkType;
use png::{BitDepth, ColorType, Compression, Decoder, Encoder, Filter, Transformations};

use super::{check_fill, from_channels, is_opaque};
use crate::picture::{Pixels, highest};
use crate::{Error, Format, Picture, Place, PlaneLayout, Result, Rgb, Warning, limits};

/// Our private chunk: the mask as one bitplane, for when an index is opaque in one place and
/// transparent in another. Its name tells editors to drop it when they change the picture.
const MASK_CHUNK: [u8; 4] = *b"bbMK";

/// Deflate shrinks nothing further than this.
const BEST_RATIO: usize = 1032;

pub fn decode(file: &[u8]) -> Result<Picture> {
    let damaged = |error: png::DecodingError| match chunks(file).last() {
        Some((name, _)) if matches!(error, png::DecodingError::IoError(_)) => {
            Error::malformed("the file is cut short").at(Place::Chunk(name))
        }
        _ => Error::malformed(format!("damaged PNG: {error}")),
    };
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = (header.width as usize, header.height as usize);
    limits::area(width, height)
        .and_then(|_| check_fill(width, height, header.raw_bytes() / BEST_RATIO, file.len()))
        .map_err(|error| error.at(Place::Chunk(*b"IHDR")))?;
    let indexed = header.color_type == ColorType::Indexed;
    if !indexed {
        decoder.set_transformations(Transformations::normalize_to_color8());
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut data).map_err(damaged)?;
    if (frame.width as usize, frame.height as usize) != (width, height) {
        return Err(Error::malformed("not the size of the picture").at(Place::Chunk(*b"fcTL")));
    }
    let mut picture = if indexed {
        from_packed_indices(reader.info(), &data, frame.line_size)?
    } else {
        from_channels(width, height, &data, frame.color_type.samples())?
    };
    if let Some((_, plane)) = chunks(file).find(|&(name, _)| name == MASK_CHUNK) {
        let mask = Picture::from_planar(plane, width, height, PlaneLayout::new(1), &[]);
        picture =
            picture.with_mask(mask.map_err(|error| error.at(Place::Chunk(MASK_CHUNK)))?.mask())?;
    }
    Ok(Picture { format: Some(Format::Png), ..picture })
}

/// Each chunk's name, and as much of its data as is there.
fn chunks(file: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    let mut rest = file.get(8..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (size, after) = rest.split_first_chunk()?;
        let (name, after) = after.split_first_chunk()?;
        let (data, after) = after.split_at(after.len().min(u32::from_be_bytes(*size) as usize));
        rest = after.get(4..).unwrap_or_default();
        Some((*name, data))
    })
}

fn from_packed_indices(info: &png::Info, data: &[u8], stride: usize) -> Result<Picture> {
    let (width, height, bits) =
        (info.width as usize, info.height as usize, info.bit_depth as usize);
    let Some(palette) = info.palette.as_deref() else {
        return Err(Error::malformed("missing").at(Place::Chunk(*b"PLTE")));
    };
    let palette = palette.as_chunks().0;
    let index = |row: &[u8], x: usize| row[x * bits / 8] << (x * bits % 8) >> (8 - bits);
    let indices: Vec<u8> =
        data.chunks(stride).flat_map(|row| (0..width).map(move |x| index(row, x))).collect();
    let alphas = info.trns.as_deref().unwrap_or_default();
    let opaque = |index: &u8| alphas.get(usize::from(*index)).is_none_or(|&alpha| is_opaque(alpha));
    let mut picture = Picture::from_indices(width, height, indices.clone(), palette.to_vec())?;
    if usize::from(highest(&indices)) >= palette.len() {
        picture.warnings.push(Warning::ShortPalette(palette.len()));
    }
    match (0..=255).filter(|index| !opaque(index)).collect::<Vec<u8>>()[..] {
        [] if alphas.is_empty() => Ok(picture),
        [index] => Ok(picture.with_transparent_index(index)),
        _ => picture.with_mask(indices.iter().map(opaque).collect()),
    }
}

/// The quick coder gains only where a pixel equals the one above. Elsewhere it would run in vain.
fn is_noisy(pixels: &[Rgb], width: usize) -> bool {
    let pairs = pixels.iter().zip(pixels.iter().skip(width)).step_by(61);
    4 * pairs.clone().filter(|(upper, lower)| upper == lower).count() < pairs.len()
}

/// A `quick` file takes a tenth of the time, and is some times larger.
pub fn encode(picture: &Picture, quick: bool) -> Result<Vec<u8>> {
    let mut file = Vec::with_capacity(picture.width * picture.height);
    let mut encoder = Encoder::new(&mut file, picture.width as u32, picture.height as u32);
    encoder.set_depth(BitDepth::Eight);
    if quick {
        let gains =
            !matches!(&picture.pixels, Pixels::Rgb(pixels) if is_noisy(pixels, picture.width));
        encoder.set_compression(if gains {
            Compression::Fastest
        } else {
            Compression::NoCompression
        });
    } else {
        encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    }
    let mut needs_mask = false;
    let data = if let Some(indices) = picture.plain_indices() {
        encoder.set_color(ColorType::Indexed);
        encoder.set_filter(if quick { Filter::Up } else { Filter::NoFilter });
        encoder.set_palette(picture.palette.as_flattened());
        if picture.has_transparency() {
            let (opaque, mut clear) = picture.index_use();
            if let Some(index) = picture.transparent_index() {
                clear[usize::from(index)] = true;
            }
            needs_mask = (0..256).any(|index| opaque[index] && clear[index]);
            let alpha = |index: usize| if clear[index] && !opaque[index] { 0 } else { 255 };
            encoder.set_trns((0..picture.palette.len()).map(alpha).collect::<Vec<u8>>());
        }
        Cow::from(indices)
    } else if picture.has_transparency() {
        encoder.set_color(ColorType::Rgba);
        let pixels = picture.to_rgb().into_iter().zip(picture.mask());
        pixels.flat_map(|([r, g, b], opaque)| [r, g, b, 255 * u8::from(opaque)]).collect()
    } else {
        encoder.set_color(ColorType::Rgb);
        match &picture.pixels {
            Pixels::Rgb(pixels) => Cow::from(pixels.as_flattened()),
            Pixels::Indexed(_) => picture.to_rgb().into_flattened().into(),
        }
    };
    let mut writer = encoder.write_header().map_err(Error::output)?;
    writer.write_image_data(&data).map_err(Error::output)?;
    if needs_mask {
        writer.write_chunk(ChunkType(MASK_CHUNK), &picture.mask_plane()).map_err(Error::output)?;
    }
    writer.finish().map_err(Error::output)?;
    Ok(file)
}
