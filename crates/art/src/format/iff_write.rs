//! Writes packed ILBM.

use super::iff_read::{CMAP_IS_8_BIT, EHB, HAM, HIRES, LACE, MASK_PLANE, TRANSPARENT_COLOUR};
use super::packing;
use crate::picture::Transparency;
use crate::{ColourMode, Picture, PlaneLayout};

pub fn encode(picture: &Picture) -> Vec<u8> {
    let mut form = b"ILBM".to_vec();
    chunk(&mut form, *b"BMHD", &header(picture));
    if !picture.palette.is_empty() {
        let colours = match picture.mode {
            _ if picture.is_empty() => 256,
            ColourMode::Ehb => 32,
            _ => 1 << picture.depth,
        };
        let palette = &picture.palette[..colours.min(picture.palette.len())];
        chunk(&mut form, *b"CMAP", palette.as_flattened());
    }
    if let Some((x, y)) = picture.hot_spot {
        chunk(&mut form, *b"GRAB", [x.to_be_bytes(), y.to_be_bytes()].as_flattened());
    }
    if !picture.is_empty() {
        chunk(&mut form, *b"CAMG", &u32::from(view_mode(picture)).to_be_bytes());
        chunk(&mut form, *b"BODY", &body(picture));
    }
    let mut file = Vec::new();
    chunk(&mut file, *b"FORM", &form);
    file
}

fn chunk(out: &mut Vec<u8>, name: [u8; 4], data: &[u8]) {
    out.extend(name);
    out.extend((data.len() as u32).to_be_bytes());
    out.extend(data);
    out.resize(out.len().next_multiple_of(2), 0);
}

fn masking(picture: &Picture) -> u8 {
    match picture.transparency {
        Transparency::None => 0,
        Transparency::Index(index) if u32::from(index) >> picture.depth == 0 => TRANSPARENT_COLOUR,
        _ => MASK_PLANE,
    }
}

fn header(picture: &Picture) -> Vec<u8> {
    let size = [picture.width, picture.height].map(|side| (side as u16).to_be_bytes()).concat();
    let origin = [0; 4];
    let depth = if picture.is_empty() { 0 } else { picture.depth };
    let storage = [depth, masking(picture), 1, CMAP_IS_8_BIT];
    let transparent = [0, picture.transparent_index().unwrap_or(0)];
    let aspect = [picture.hires, picture.interlaced].map(|halved| if halved { 22 } else { 44 });
    [&size[..], &origin, &storage, &transparent, &aspect, &size].concat()
}

fn view_mode(picture: &Picture) -> u16 {
    let colours = match picture.mode {
        ColourMode::Plain => 0,
        ColourMode::Ehb => EHB,
        ColourMode::Ham => HAM,
    };
    colours | (HIRES * u16::from(picture.hires)) | (LACE * u16::from(picture.interlaced))
}

fn body(picture: &Picture) -> Vec<u8> {
    let layout =
        PlaneLayout::new(picture.depth).interleaved(true).mask(masking(picture) == MASK_PLANE);
    let mut packed = Vec::new();
    for row in
        picture.raster(layout).encode(picture).chunks(PlaneLayout::bytes_per_row(picture.width))
    {
        packing::pack(row, &mut packed);
    }
    packed
}
