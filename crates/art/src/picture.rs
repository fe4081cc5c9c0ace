//! A picture in memory, one value a pixel.

use crate::limits;
use crate::{Error, Format, Result, Rgb, Warning};

/// How the display turns an index into a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColourMode {
    /// An index picks a colour of the palette.
    #[default]
    Plain,
    /// Extra half-brite: indices 32 to 63 are the first 32 colours at half brightness. The palette
    /// holds all 64.
    Ehb,
    /// Hold-and-modify: an index picks a colour, or changes one component of the pixel to its left.
    Ham,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Pixels {
    Indexed(Vec<u8>),
    Rgb(Vec<Rgb>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Transparency {
    None,
    Index(u8),
    /// True where the picture is opaque.
    Mask(Vec<bool>),
}

/// An indexed or true-colour picture. Pixels run row by row from the top left.
///
/// A file that holds only a palette gives a picture of 0 x 0. `Display` prints a summary.
///
/// ```
/// use blitbob_art::{Format, Picture};
///
/// let palette = vec![[0, 0, 0], [255, 136, 0]];
/// let drawn = Picture::from_indices(2, 2, vec![0, 1, 1, 0], palette)?.with_transparent_index(0);
/// let brush = Picture::from_bytes(&drawn.to_bytes(Format::Ilbm)?, "brush")?;
/// assert_eq!(brush.indices(), drawn.indices());
/// assert_eq!(brush.mask(), [false, true, true, false]);
/// # Ok::<(), blitbob_art::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) pixels: Pixels,
    /// Covers every index in use, except under HAM.
    pub(crate) palette: Vec<Rgb>,
    pub(crate) depth: u8,
    pub(crate) transparency: Transparency,
    pub(crate) hot_spot: Option<(i16, i16)>,
    pub(crate) mode: ColourMode,
    pub(crate) hires: bool,
    pub(crate) interlaced: bool,
    pub(crate) format: Option<Format>,
    pub(crate) warnings: Vec<Warning>,
}

impl Picture {
    /// An indexed picture. A palette that ends before the highest index is filled up with black.
    pub fn from_indices(
        width: usize,
        height: usize,
        indices: Vec<u8>,
        mut palette: Vec<Rgb>,
    ) -> Result<Self> {
        check_count(width, height, indices.len())?;
        limits::check("the number of colours in the palette", palette.len() as u64, 256)?;
        let highest = highest(&indices);
        palette.resize(palette.len().max(usize::from(highest) + 1), [0; 3]);
        let plain = Self::plain(width, height, Pixels::Indexed(indices));
        Ok(Self { palette, depth: depth_of(highest), ..plain })
    }

    /// A true-colour picture.
    pub fn from_rgb(width: usize, height: usize, pixels: Vec<Rgb>) -> Result<Self> {
        check_count(width, height, pixels.len())?;
        Ok(Self::plain(width, height, Pixels::Rgb(pixels)))
    }

    fn plain(width: usize, height: usize, pixels: Pixels) -> Self {
        Self {
            width,
            height,
            pixels,
            palette: Vec::new(),
            depth: 24,
            transparency: Transparency::None,
            hot_spot: None,
            mode: ColourMode::Plain,
            hires: false,
            interlaced: false,
            format: None,
            warnings: Vec::new(),
        }
    }

    /// Gives the picture a mask, true where it is opaque.
    pub fn with_mask(self, mask: Vec<bool>) -> Result<Self> {
        check_count(self.width, self.height, mask.len())?;
        Ok(Self { transparency: Transparency::Mask(mask), ..self })
    }

    /// Makes one index the transparent one. A true-colour picture stays as it is.
    #[must_use]
    pub fn with_transparent_index(mut self, index: u8) -> Self {
        if self.indices().is_some() {
            self.transparency = Transparency::Index(index);
        }
        self
    }

    /// Sets the hot spot.
    #[must_use]
    pub fn with_hot_spot(self, x: i16, y: i16) -> Self {
        Self { hot_spot: Some((x, y)), ..self }
    }

    /// Sets the mode, and the depth that it needs: 6 planes, or 8 for HAM on more than 6.
    /// A true-colour picture stays as it is.
    pub fn with_mode(mut self, mode: ColourMode) -> Result<Self> {
        let Some(highest) = self.indices().map(highest) else { return Ok(self) };
        self.mode = mode;
        match mode {
            ColourMode::Plain => {
                self.palette.resize(self.palette.len().max(usize::from(highest) + 1), [0; 3]);
            }
            ColourMode::Ham => self.depth = if self.depth > 6 { 8 } else { 6 },
            ColourMode::Ehb => {
                self.check_depth(6)?;
                self.depth = 6;
                self.palette.resize(32, [0; 3]);
                self.palette.extend_from_within(..);
                for colour in &mut self.palette[32..] {
                    *colour = colour.map(|component| component / 2);
                }
            }
        }
        Ok(self)
    }

    /// The width in pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Whether there are no pixels, as in a file that holds only a palette.
    pub fn is_empty(&self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The number of bitplanes: an IFF file's own, 24 for true colour, and otherwise the least
    /// that holds the highest index in use.
    pub fn depth(&self) -> u8 {
        self.depth
    }

    /// The index of each pixel (under HAM, its plane bits); `None` for true colour.
    pub fn indices(&self) -> Option<&[u8]> {
        match &self.pixels {
            Pixels::Indexed(indices) => Some(indices),
            Pixels::Rgb(_) => None,
        }
    }

    /// The palette, which can be shorter or longer than the depth calls for. Empty for true colour.
    pub fn palette(&self) -> &[Rgb] {
        &self.palette
    }

    /// Whether the picture has a mask or a transparent index of its own.
    pub fn has_transparency(&self) -> bool {
        self.transparency != Transparency::None
    }

    /// The transparent index, if that is how the picture states its transparency.
    pub fn transparent_index(&self) -> Option<u8> {
        match self.transparency {
            Transparency::Index(index) => Some(index),
            _ => None,
        }
    }

    /// The picture's shape as a BOB: true for each opaque pixel.
    ///
    /// With no transparency of its own, an indexed picture is transparent where its index is 0,
    /// and a true-colour picture nowhere.
    pub fn mask(&self) -> Vec<bool> {
        match (&self.transparency, &self.pixels) {
            (Transparency::Mask(mask), _) => mask.clone(),
            (_, Pixels::Rgb(pixels)) => vec![true; pixels.len()],
            (_, Pixels::Indexed(indices)) => {
                let clear = self.transparent_index().unwrap_or(0);
                indices.iter().map(|&index| index != clear).collect()
            }
        }
    }

    /// The point by which a brush is held, from its top left corner.
    #[doc(alias = "GRAB")]
    pub fn hot_spot(&self) -> Option<(i16, i16)> {
        self.hot_spot
    }

    /// How indices become colours.
    pub fn mode(&self) -> ColourMode {
        self.mode
    }

    /// Whether the picture was drawn for a hires screen.
    pub fn is_hires(&self) -> bool {
        self.hires
    }

    /// The format that the picture was read from.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What was passed over when it was read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A picture like this one, with other pixels.
    pub(crate) fn derive(&self, pixels: Pixels, transparency: Transparency) -> Self {
        Self {
            pixels,
            transparency,
            palette: self.palette.clone(),
            warnings: self.warnings.clone(),
            ..*self
        }
    }

    pub(crate) fn area(&self) -> usize {
        self.width * self.height
    }
}

fn check_count(width: usize, height: usize, count: usize) -> Result<()> {
    if limits::area(width, height)? != count {
        return Err(Error::argument(format!("{count} pixels do not make {width} x {height}")));
    }
    Ok(())
}

pub(crate) fn highest(indices: &[u8]) -> u8 {
    indices.iter().copied().fold(0, u8::max)
}

/// The least number of planes that holds an index.
pub(crate) fn depth_of(index: u8) -> u8 {
    index.max(1).ilog2() as u8 + 1
}
