//! VgaGames' bitmap: `VG`, width and height as text, 256 colours of 6 bits, one index a pixel.

use super::check_fill;
use crate::colour::darkest;
use crate::{Error, Format, Picture, Result, Rgb, limits};

const PALETTE_AT: usize = 12;
const PIXELS_AT: usize = PALETTE_AT + 3 * 256;

pub fn decode(file: &[u8]) -> Result<Picture> {
    let Some((header, data)) = file.split_at_checked(PIXELS_AT) else {
        return Err(Error::malformed("the file is cut short before its pixels"));
    };
    let (width, height) = (side("width", &header[2..7])?, side("height", &header[7..12])?);
    let area = limits::area(width, height)?;
    check_fill(width, height, area, data.len())?;
    let levels = &header[PALETTE_AT..];
    if let Some(at) = levels.iter().position(|&level| level > 63) {
        return Err(Error::malformed(format!("colour {} has a component above 63", at / 3)));
    }
    let palette: Vec<Rgb> = levels.as_chunks().0.iter().map(|rgb| rgb.map(|c| c * 4)).collect();
    let transparent = darkest(&palette);
    let picture = Picture::from_indices(width, height, data[..area].to_vec(), palette)?;
    Ok(Picture { format: Some(Format::Vga), ..picture.with_transparent_index(transparent) })
}

/// A `.clm` file, with lines of `index=r g b`, as a picture of nothing but a palette.
pub fn decode_colour_map(file: &[u8]) -> Result<Picture> {
    let (text, mut palette) = (String::from_utf8_lossy(file), Vec::new());
    let lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let parts = line.split(['=', ' ', '\t']).filter(|part| !part.is_empty());
        let parts: Option<Vec<u8>> = parts.map(|part| part.parse().ok()).collect();
        let Some(&[index, r @ ..64, g @ ..64, b @ ..64]) = parts.as_deref() else {
            return Err(Error::malformed(format!(
                "line {number} is not `index=r g b`, with colours from 0 to 63"
            )));
        };
        palette.resize(palette.len().max(usize::from(index) + 1), [0; 3]);
        palette[usize::from(index)] = [4 * r, 4 * g, 4 * b];
    }
    Picture::from_indices(0, 0, Vec::new(), palette)
}

fn side(name: &str, field: &[u8]) -> Result<usize> {
    let number = String::from_utf8_lossy(field).trim_matches([' ', '\0']).parse();
    number.ok().filter(|&side| side > 0).ok_or_else(|| {
        Error::malformed(format!("the {name} `{}` is not a number above 0", field.escape_ascii()))
    })
}

pub fn encode(picture: &Picture) -> Result<Vec<u8>> {
    let picture = picture.keyed()?;
    let mut palette: Vec<Rgb> = picture.palette.iter().map(|rgb| rgb.map(|c| c / 4)).collect();
    // White, so that the filling is never the darkest colour.
    palette.resize(256, [63; 3]);
    if let Some(key) = picture.transparent_index().filter(|&key| key != darkest(&palette)) {
        // The transparent colour has to be the first of the darkest.
        for black in palette[..key.into()].iter_mut().filter(|colour| **colour == [0; 3]) {
            *black = [0, 0, 1];
        }
        palette[usize::from(key)] = [0; 3];
    }
    let header = format!("VG{:05}{:05}", picture.width, picture.height);
    Ok([header.as_bytes(), palette.as_flattened(), picture.indices().unwrap_or_default()].concat())
}
