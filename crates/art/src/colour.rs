//! From indices to colours, and from colours to indices.

use crate::nearest::Nearest;
use crate::picture::{Pixels, Transparency, depth_of, highest};
use crate::{ColourMode, Error, ErrorKind, Picture, Result};

/// Red, green and blue, each from 0 to 255.
pub type Rgb = [u8; 3];
pub(crate) type Rgba = [u8; 4];
pub(crate) const CLEAR: Rgba = [0; 4];

impl Picture {
    /// The colour of each pixel, transparent ones included.
    pub fn to_rgb(&self) -> Vec<Rgb> {
        match &self.pixels {
            Pixels::Rgb(pixels) => pixels.clone(),
            Pixels::Indexed(indices) if self.mode == ColourMode::Ham => {
                indices.chunks(self.width.max(1)).flat_map(|row| self.ham_row(row)).collect()
            }
            Pixels::Indexed(indices) => {
                indices.iter().map(|&index| self.palette[usize::from(index)]).collect()
            }
        }
    }

    fn ham_row<'a>(&'a self, row: &'a [u8]) -> impl Iterator<Item = Rgb> + 'a {
        let bits = if self.depth > 6 { 6 } else { 4 };
        // The border, in colour 0, is what the first pixel modifies.
        row.iter().scan(self.palette[0], move |held, &index| {
            let data = index & ((1 << bits) - 1);
            let level = data << (8 - bits) | data >> (2 * bits - 8);
            match index >> bits {
                0 => *held = self.palette.get(usize::from(data)).copied().unwrap_or_default(),
                1 => held[2] = level,
                2 => held[0] = level,
                _ => held[1] = level,
            }
            Some(*held)
        })
    }

    /// Pixels that the picture itself makes transparent are [`CLEAR`].
    pub(crate) fn to_rgba(&self) -> Vec<Rgba> {
        let mut pixels: Vec<_> =
            self.to_rgb().into_iter().map(|[r, g, b]| [r, g, b, 255]).collect();
        if self.has_transparency() {
            for (pixel, _) in pixels.iter_mut().zip(self.mask()).filter(|(_, opaque)| !opaque) {
                *pixel = CLEAR;
            }
        }
        pixels
    }

    /// The indices, if each stands for a colour by itself.
    pub(crate) fn plain_indices(&self) -> Option<&[u8]> {
        self.indices().filter(|_| self.mode != ColourMode::Ham)
    }

    /// The picture as an indexed one, with no colour changed. An indexed picture stays as it is.
    ///
    /// Colours are numbered from dark to light. If any pixel is transparent, index 0 is kept
    /// for those. More than 256 colours are [`ErrorKind::TooManyColours`].
    pub fn to_indexed(&self) -> Result<Self> {
        if self.indices().is_some() { Ok(self.clone()) } else { self.number_colours() }
    }

    pub(crate) fn number_colours(&self) -> Result<Self> {
        let pixels = self.to_rgba();
        let mut colours = Vec::new();
        let order = |&[r, g, b, alpha]: &Rgba| (alpha, brightness([r, g, b]), [r, g, b]);
        for run in pixels.chunk_by(|a, b| a == b) {
            if let Err(at) = colours.binary_search_by_key(&order(&run[0]), order) {
                if colours.len() == 256 {
                    return Err(ErrorKind::TooManyColours.into());
                }
                colours.insert(at, run[0]);
            }
        }
        let index = |pixel| colours.partition_point(|colour| order(colour) < order(pixel)) as u8;
        let transparency = match colours.first() {
            Some(&CLEAR) => Transparency::Index(0),
            _ => self.own_mask(),
        };
        let palette = colours.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        Ok(self.reindexed(pixels.iter().map(index).collect(), palette, transparency))
    }

    /// Gives every pixel the nearest colour of a palette, as for a background.
    /// The picture's own transparency is kept as a mask.
    pub fn remap(&self, palette: &[Rgb]) -> Result<Self> {
        let indices = self.nearest_indices(palette, |index| index)?;
        Ok(self.reindexed(indices, palette.to_vec(), self.own_mask()))
    }

    /// Like [`remap`](Self::remap), for a BOB: the [`mask`](Self::mask) stays exactly as it is,
    /// and transparent pixels get index 0.
    ///
    /// An opaque pixel gets index 0 only if no other colour is as near, and stays opaque.
    ///
    /// ```
    /// let black = blitbob_art::Picture::from_rgb(1, 1, vec![[0, 0, 0]])?;
    /// let bob = black.remap_bob(&[[0, 0, 0], [255, 255, 255]])?;
    /// assert_eq!((bob.indices(), bob.mask()), (Some(&[0][..]), vec![true]));
    /// # Ok::<(), blitbob_art::Error>(())
    /// ```
    pub fn remap_bob(&self, palette: &[Rgb]) -> Result<Self> {
        let indices = self.nearest_indices(palette, |index| index.wrapping_sub(1))?;
        Ok(self.reindexed(indices, palette.to_vec(), Transparency::Mask(self.mask())).cut_out())
    }

    /// The picture as a BOB that keeps its indices: the [`mask`](Self::mask) becomes its own,
    /// transparent pixels get index 0, and a plain picture's depth is the least that holds the
    /// rest.
    #[must_use]
    pub fn cut_out(&self) -> Self {
        let mask = self.mask();
        let mut bob = self.clone();
        if let Pixels::Indexed(indices) = &mut bob.pixels {
            for (index, &opaque) in indices.iter_mut().zip(&mask) {
                *index *= u8::from(opaque);
            }
            if self.mode == ColourMode::Plain {
                bob.depth = depth_of(highest(indices));
            }
        }
        Self { transparency: Transparency::Mask(mask), ..bob }
    }

    /// Of colours that are equally near, the one whose index has the lowest `rank` wins.
    fn nearest_indices(&self, palette: &[Rgb], rank: fn(u8) -> u8) -> Result<Vec<u8>> {
        if !(1..=256).contains(&palette.len()) {
            let count = palette.len();
            return Err(Error::argument(format!("a palette has 1 to 256 colours, not {count}")));
        }
        let mut order: Vec<_> = (0..=(palette.len() - 1) as u8).collect();
        order.sort_by_key(|&index| rank(index));
        let mut nearest = Nearest::new(palette, order);
        Ok(self.to_rgb().into_iter().map(|colour| nearest.index(colour)).collect())
    }

    fn own_mask(&self) -> Transparency {
        if self.has_transparency() { Transparency::Mask(self.mask()) } else { Transparency::None }
    }

    fn reindexed(&self, indices: Vec<u8>, palette: Vec<Rgb>, transparency: Transparency) -> Self {
        let depth = depth_of(highest(&indices));
        let derived = self.derive(Pixels::Indexed(indices), transparency);
        Self { palette, depth, mode: ColourMode::Plain, ..derived }
    }

    /// Which indices are used by opaque pixels, and which by transparent ones.
    pub(crate) fn index_use(&self) -> ([bool; 256], [bool; 256]) {
        let (mut opaque, mut clear) = ([false; 256], [false; 256]);
        for (&index, solid) in self.indices().unwrap_or_default().iter().zip(self.mask()) {
            (if solid { &mut opaque } else { &mut clear })[usize::from(index)] = true;
        }
        (opaque, clear)
    }

    /// The picture for a format that has one transparent index and no mask. Opaque pixels keep
    /// their indices.
    pub(crate) fn keyed(&self) -> Result<Self> {
        let Some(indices) = self.plain_indices() else { return self.number_colours()?.keyed() };
        let mut keyed = self.clone();
        if let Transparency::Mask(mask) = &self.transparency {
            let (opaque, clear) = self.index_use();
            let free = (0..256).filter(|&index| !opaque[index]);
            let key =
                free.min_by_key(|&index| !clear[index]).ok_or(ErrorKind::TooManyColours)? as u8;
            let moved =
                indices.iter().zip(mask).map(|(&old, &solid)| if solid { old } else { key });
            keyed.pixels = Pixels::Indexed(moved.collect());
            keyed.transparency = Transparency::Index(key);
        }
        let needed = keyed.transparent_index().map_or(0, |key| usize::from(key) + 1);
        keyed.palette.resize(keyed.palette.len().max(needed), [0; 3]);
        Ok(keyed)
    }
}

fn brightness(colour: Rgb) -> u32 {
    colour.into_iter().map(u32::from).sum()
}

/// The first of the darkest colours: VgaGames' transparent one.
pub(crate) fn darkest(palette: &[Rgb]) -> u8 {
    (0..palette.len()).min_by_key(|&index| brightness(palette[index])).unwrap_or(0) as u8
}

/// Even steps from black to white, for planes that come with no palette.
pub(crate) fn greys(depth: u8) -> Vec<Rgb> {
    let last = (1u32 << depth) - 1;
    (0..=last).map(|step| [(step * 255 / last) as u8; 3]).collect()
}
