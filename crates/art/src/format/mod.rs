//! Picture files: told apart by content when read, and by extension when written.

mod gif;
mod iff_read;
mod iff_write;
mod packing;
mod pc;
mod png;
mod vga;

use std::fmt;
use std::path::Path;

use crate::file::extension_of;
use crate::{Error, ErrorKind, Picture, PlaneLayout, Result, read_file, write_file};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// IFF with interleaved planes.
    Ilbm,
    /// IFF with one byte a pixel. Read only.
    Pbm,
    /// IFF with separate planes. Read only.
    Acbm,
    /// PNG.
    Png,
    /// Windows bitmap. Read only.
    Bmp,
    /// Netpbm's PPM, and its grey and two-colour kin. Read only.
    Ppm,
    /// VgaGames' bitmap.
    Vga,
    /// GIF. Written only.
    Gif,
    /// Bare bitplanes. They are read by [`Picture::from_planar`].
    Raw,
}

impl Format {
    /// Whether VgaGames loads it, and so converts it to the game's palette.
    pub fn is_of_vgagames(self) -> bool {
        matches!(self, Self::Vga | Self::Bmp | Self::Ppm)
    }

    /// The format that [`Picture::save`] writes under this name.
    pub fn from_extension(path: impl AsRef<Path>) -> Result<Self> {
        match extension_of(path.as_ref()).as_str() {
            "iff" | "ilbm" | "lbm" => Ok(Self::Ilbm),
            "png" | "apng" => Ok(Self::Png),
            "vga" => Ok(Self::Vga),
            "gif" => Ok(Self::Gif),
            "raw" | "bpl" | "bin" => Ok(Self::Raw),
            _ => Err(Error::argument("the name must end in .png, .iff, .vga, .gif or .raw")
                .in_file(path)),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ilbm => "IFF ILBM",
            Self::Pbm => "IFF PBM",
            Self::Acbm => "IFF ACBM",
            Self::Png => "PNG",
            Self::Bmp => "BMP",
            Self::Ppm => "PPM",
            Self::Vga => "VgaGames bitmap",
            Self::Gif => "GIF",
            Self::Raw => "raw planes",
        })
    }
}

impl Picture {
    /// Reads a picture file of any name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&read_file(&path)?, path)
    }

    /// Decodes the content of a picture file. The name is used in errors only.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>) -> Result<Self> {
        match bytes {
            [b'F', b'O', b'R', b'M', ..] => iff_read::decode(bytes),
            [0x89, b'P', b'N', b'G', ..] => png::decode(bytes),
            [b'B', b'M', ..] => pc::decode_bmp(bytes),
            [b'P', b'1'..=b'6', ..] => pc::decode_ppm(bytes),
            [b'V', b'G', ..] => vga::decode(bytes),
            _ if extension_of(name.as_ref()) == "clm" => vga::decode_colour_map(bytes),
            [b'P', b'P', b'2', b'0', ..] => {
                Err(Error::unsupported("the file is crunched with PowerPacker; decrunch it first"))
            }
            [] => Err(Error::malformed("the file is empty")),
            _ => Err(ErrorKind::UnknownFormat.into()),
        }
        .map_err(|error| error.in_file(name))
    }

    /// Writes the picture in the format that the [extension](Format::from_extension) names.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes(Format::from_extension(&path)?);
        write_file(&path, bytes.map_err(|error| error.in_file(&path))?)
    }

    /// The content of a PNG file that is made for speed rather than size.
    pub fn to_quick_png(&self) -> Result<Vec<u8>> {
        png::encode(self, true)
    }

    /// The content of a picture file.
    ///
    /// Raw planes are separate, and followed by a mask if the picture has transparency of its
    /// own; [`to_planar`](Self::to_planar) gives other layouts.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Ilbm => Ok(iff_write::encode(self)),
            _ if self.is_empty() => {
                Err(Error::argument("there are no pixels; a palette alone can be saved as .iff"))
            }
            Format::Png => png::encode(self, false),
            Format::Vga => vga::encode(self),
            Format::Gif => gif::encode(self),
            Format::Raw => {
                let indexed = self.to_indexed()?;
                indexed.to_planar(PlaneLayout::new(indexed.depth).mask(self.has_transparency()))
            }
            _ => Err(Error::unsupported(format!("{format} files are read, but not written"))),
        }
    }
}

/// Refuses a size that `bytes` of data cannot fill, before memory is taken for it.
fn check_fill(width: usize, height: usize, least: usize, bytes: usize) -> Result<()> {
    if bytes < least {
        return Err(Error::malformed(format!(
            "{bytes} bytes cannot fill {width} x {height} pixels; the file is cut short or its size is wrong"
        )));
    }
    Ok(())
}

/// A picture from pixels of one to four bytes: grey or RGB, then perhaps alpha.
fn from_channels(width: usize, height: usize, data: &[u8], channels: usize) -> Result<Picture> {
    let pixels = data.chunks_exact(channels);
    let colour = |p: &[u8]| if channels < 3 { [p[0]; 3] } else { [p[0], p[1], p[2]] };
    let picture = Picture::from_rgb(width, height, pixels.clone().map(colour).collect())?;
    if channels % 2 == 1 {
        return Ok(picture);
    }
    picture.with_mask(pixels.map(|pixel| is_opaque(pixel[channels - 1])).collect())
}

/// A mask has one bit a pixel, so alpha is cut at one half.
fn is_opaque(alpha: u8) -> bool {
    alpha >= 128
}
