//! Reads IFF pictures: ILBM, PBM and ACBM.
//!
//! Not applied: per-line palettes, colour cycling, and alpha kept in a chunk of its own.

use super::{check_fill, is_opaque, packing};
use crate::colour::greys;
use crate::picture::highest;
use crate::planar::Raster;
use crate::{ColourMode, Error, Format, Picture, Place, PlaneLayout, Result, Rgb, Warning, limits};

// The bits of CAMG that matter here. Its high word is often junk.
pub const HIRES: u16 = 0x8000;
pub const HAM: u16 = 0x0800;
pub const EHB: u16 = 0x0080;
pub const LACE: u16 = 0x0004;

// BMHD's kinds of masking.
pub const MASK_PLANE: u8 = 1;
pub const TRANSPARENT_COLOUR: u8 = 2;
const LASSO: u8 = 3;

/// BMHD's promise that all eight bits of each CMAP byte are meant.
pub const CMAP_IS_8_BIT: u8 = 0x80;

struct Header {
    width: usize,
    height: usize,
    depth: u8,
    masking: u8,
    compression: u8,
    flags: u8,
    transparent: u16,
}

/// The chunks that are read, wherever they stand in the file.
#[derive(Default)]
struct Chunks<'a> {
    bmhd: Option<&'a [u8]>,
    cmap: &'a [u8],
    camg: Option<u16>,
    grab: Option<(i16, i16)>,
    body: Option<&'a [u8]>,
    warnings: Vec<Warning>,
    /// Whether the file is as long as its FORM says.
    whole: bool,
}

pub fn decode(file: &[u8]) -> Result<Picture> {
    let (format, body_name) = match file.get(8..12) {
        Some(b"ILBM") => (Format::Ilbm, *b"BODY"),
        Some(b"PBM ") => (Format::Pbm, *b"BODY"),
        Some(b"ACBM") => (Format::Acbm, *b"ABIT"),
        Some(other) => {
            let kind = other.escape_ascii();
            return Err(Error::unsupported(format!("IFF {kind} is not ILBM, PBM or ACBM")));
        }
        None => return Err(Error::malformed("cut short").at(Place::Chunk(*b"FORM"))),
    };
    let mut chunks = Chunks::read(file, body_name)?;
    let header = Header::read(&chunks).map_err(|error| error.at(Place::Chunk(*b"BMHD")))?;
    let palette = palette(chunks.cmap, header.flags);
    // A palette file may keep the size of the screen that it was saved from.
    let palette_only = chunks.whole && chunks.body.is_none() && !palette.is_empty();
    let mut picture = if header.is_empty() || palette_only {
        if palette.is_empty() {
            return Err(Error::malformed("there are neither pixels nor a palette"));
        }
        Picture::from_indices(0, 0, Vec::new(), palette)?
    } else {
        let body =
            chunks.body.ok_or_else(|| Error::malformed("missing; the file may be cut short"));
        let picture = body
            .and_then(|body| header.pixels(format, body, &palette))
            .map_err(|error| error.at(Place::Chunk(body_name)))?;
        apply_mode(header.apply_masking(picture)?, chunks.camg, palette.len())?
    };
    picture.warnings.append(&mut chunks.warnings);
    Ok(Picture { format: Some(format), hot_spot: chunks.grab, ..picture })
}

impl<'a> Chunks<'a> {
    fn read(file: &'a [u8], body_name: [u8; 4]) -> Result<Self> {
        let size_at = |at: usize| {
            u32::from_be_bytes([file[at], file[at + 1], file[at + 2], file[at + 3]]) as usize
        };
        // What follows the FORM is padding from a disk or a transfer.
        let end = file.len().min(size_at(4).saturating_add(8));
        let mut chunks = Self { whole: size_at(4) <= file.len() - 8, ..Self::default() };
        let mut at = 12;
        while at + 8 <= end {
            let name = [file[at], file[at + 1], file[at + 2], file[at + 3]];
            let (size, rest) = (size_at(at + 4), &file[at + 8..]);
            let Some(data) = rest.get(..size) else {
                let cause = format!("cut short: {} of its {size} bytes are there", rest.len());
                return Err(Error::malformed(cause).at(Place::Chunk(name)));
            };
            if name == body_name {
                chunks.body = Some(data);
            }
            chunks.note(name, data);
            at += 8 + size + size % 2;
        }
        Ok(chunks)
    }

    fn note(&mut self, name: [u8; 4], data: &'a [u8]) {
        let mut warn = |warning| {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        };
        match (&name, data) {
            (b"BMHD", _) => self.bmhd = Some(data),
            (b"CMAP", _) => self.cmap = data,
            (b"CAMG", &[_, _, high, low, ..]) => self.camg = Some(u16::from_be_bytes([high, low])),
            (b"GRAB", &[x0, x1, y0, y1, ..]) => {
                self.grab = Some((i16::from_be_bytes([x0, x1]), i16::from_be_bytes([y0, y1])));
            }
            (b"PCHG" | b"SHAM" | b"CTBL" | b"BEAM", _) => warn(Warning::LinePalettes(name)),
            (b"ALPH", _) => warn(Warning::AlphaChunk),
            _ => {}
        }
    }
}

impl Header {
    fn read(chunks: &Chunks) -> Result<Self> {
        let bytes = match chunks.bmhd {
            Some(bytes) if bytes.len() >= 20 => bytes,
            Some(_) => return Err(Error::malformed("shorter than 20 bytes")),
            // Some palette files are a CMAP and nothing else.
            None if chunks.whole && chunks.body.is_none() && !chunks.cmap.is_empty() => &[0; 20],
            None => return Err(Error::malformed("missing")),
        };
        let word = |at: usize| u16::from_be_bytes([bytes[at], bytes[at + 1]]);
        let header = Self {
            width: word(0).into(),
            height: word(2).into(),
            depth: bytes[8],
            masking: bytes[9],
            compression: bytes[10],
            flags: bytes[11],
            transparent: word(12),
        };
        if header.is_empty() {
            return match chunks.body {
                Some([_, ..]) => Err(Error::malformed("the width, height or depth is 0")),
                _ => Ok(header),
            };
        }
        limits::area(header.width, header.height)?;
        let Self { depth, compression, .. } = header;
        if !matches!(depth, 1..=8 | 24 | 32) {
            return Err(Error::unsupported(format!("{depth} planes; 1 to 8, 24 and 32 are read")));
        }
        if compression > 1 {
            let cause = format!("compression {compression}; 0 (none) and 1 (ByteRun1) are read");
            return Err(Error::unsupported(cause));
        }
        Ok(header)
    }

    fn is_empty(&self) -> bool {
        self.width == 0 || self.height == 0 || self.depth == 0
    }

    fn pixels(&self, format: Format, body: &[u8], palette: &[Rgb]) -> Result<Picture> {
        let Self { width, height, depth, .. } = *self;
        if format == Format::Pbm {
            return self.chunky_pixels(body, palette);
        }
        let layout = PlaneLayout::new(depth).interleaved(format == Format::Ilbm);
        let raster = Raster { width, height, layout: layout.mask(self.masking == MASK_PLANE) };
        // ABIT is never packed, whatever BMHD says.
        let data = self.unpack(body, raster.bytes(), format == Format::Ilbm)?;
        let picture = raster.decode(&data, palette)?;
        if depth == 32 {
            return picture
                .with_mask(raster.gather(&data, 24, 8).into_iter().map(is_opaque).collect());
        }
        Ok(picture)
    }

    fn chunky_pixels(&self, body: &[u8], palette: &[Rgb]) -> Result<Picture> {
        let Self { width, height, depth, .. } = *self;
        if depth > 8 {
            return Err(Error::unsupported(format!("a PBM of {depth} planes; up to 8 are read")));
        }
        let stride = width.next_multiple_of(2);
        let data = self.unpack(body, stride * height, true)?;
        let indices = data.chunks(stride).flat_map(|row| &row[..width]).copied().collect();
        let palette = if palette.is_empty() { greys(depth) } else { palette.to_vec() };
        let picture = Picture::from_indices(width, height, indices, palette)?;
        Ok(Picture { depth: depth.max(picture.depth), ..picture })
    }

    fn unpack(&self, body: &[u8], size: usize, may_be_packed: bool) -> Result<Vec<u8>> {
        let packed = may_be_packed && self.compression == 1;
        let least = if packed { size.div_ceil(packing::BEST_RATIO) } else { size };
        check_fill(self.width, self.height, least, body.len())?;
        let data = if packed { packing::unpack(body, size) } else { body[..size].to_vec() };
        check_fill(self.width, self.height, size, data.len())?;
        Ok(data)
    }

    fn apply_masking(&self, picture: Picture) -> Result<Picture> {
        match (self.masking, u8::try_from(self.transparent), picture.indices()) {
            (TRANSPARENT_COLOUR, Ok(index), _) => Ok(picture.with_transparent_index(index)),
            (LASSO, Ok(index), Some(indices)) => {
                let mask = lasso(indices, self.width, index);
                picture.with_mask(mask)
            }
            _ => Ok(picture),
        }
    }
}

fn palette(cmap: &[u8], flags: u8) -> Vec<Rgb> {
    let colours = cmap.as_chunks::<3>().0.iter().take(256);
    // Old programs put a 4-bit component in the high nibble, so that $F0 means white.
    let four_bit = flags & CMAP_IS_8_BIT == 0 && colours.clone().flatten().all(|c| c % 16 == 0);
    colours.map(|colour| colour.map(|c| if four_bit { c | c >> 4 } else { c })).collect()
}

fn apply_mode(mut picture: Picture, camg: Option<u16>, colours: usize) -> Result<Picture> {
    let beyond_palette = picture.indices().is_some_and(|all| usize::from(highest(all)) >= colours);
    // With no CAMG, six planes that reach past their palette tell their mode by its length.
    let camg = camg.unwrap_or(match (picture.depth, colours) {
        (6, 16) if beyond_palette => HAM,
        (6, 32) if beyond_palette => EHB,
        _ => 0,
    });
    picture.hires = camg & HIRES != 0;
    picture.interlaced = camg & LACE != 0;
    if camg & HAM != 0 && (5..=8).contains(&picture.depth) {
        picture.mode = ColourMode::Ham;
        if colours > 0 {
            picture.palette.truncate(colours);
        }
    } else if camg & EHB != 0 && picture.depth == 6 {
        return picture.with_mode(ColourMode::Ehb);
    } else if beyond_palette && colours > 0 {
        picture.warnings.push(Warning::ShortPalette(colours));
    }
    Ok(picture)
}

/// A mask that is clear only where the transparent colour can be reached from the border.
fn lasso(indices: &[u8], width: usize, transparent: u8) -> Vec<bool> {
    let mut mask = vec![true; indices.len()];
    let on_border = |&at: &usize| {
        at < width || at + width >= indices.len() || at % width == 0 || at % width == width - 1
    };
    let mut open: Vec<usize> = (0..indices.len()).filter(on_border).collect();
    while let Some(at) = open.pop() {
        if indices.get(at) == Some(&transparent) && mask[at] {
            mask[at] = false;
            // A step that wraps to another row lands on the border, which is open anyway.
            open.extend([at.wrapping_sub(1), at + 1, at.wrapping_sub(width), at + width]);
        }
    }
    mask
}
