//! Bitplanes: rows padded to whole words, the leftmost pixel in the highest bit.

use crate::colour::greys;
use crate::picture::{Pixels, highest};
use crate::{Error, ErrorKind, Format, Picture, Result, Rgb, limits};

/// The order of planar data. Plane 0 comes first, and a mask counts as one more plane at the end.
///
/// ```
/// use blitbob_art::{PlaneLayout, Picture};
///
/// let layout = PlaneLayout::new(1).interleaved(true).mask(true);
/// let data = [0x80, 0, 0xC0, 0];
/// let picture = Picture::from_planar(&data, 3, 1, layout, &[])?;
/// assert_eq!(picture.indices(), Some(&[1, 0, 0][..]));
/// assert_eq!(picture.mask(), [true, true, false]);
/// # Ok::<(), blitbob_art::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlaneLayout {
    /// The number of planes, from 1 to 8, not counting the mask.
    pub depth: u8,
    /// Whether a row of every plane comes before the next row, or each plane comes whole.
    pub interleaved: bool,
    /// Whether there is a mask plane, set where the picture is opaque.
    pub mask: bool,
}

impl PlaneLayout {
    /// Separate planes with no mask.
    pub const fn new(depth: u8) -> Self {
        Self { depth, interleaved: false, mask: false }
    }

    /// Chooses between interleaved and separate planes.
    #[must_use]
    pub const fn interleaved(self, interleaved: bool) -> Self {
        Self { interleaved, ..self }
    }

    /// Adds or drops the mask plane.
    #[must_use]
    pub const fn mask(self, mask: bool) -> Self {
        Self { mask, ..self }
    }

    /// The bytes in one row of one plane.
    pub const fn bytes_per_row(width: usize) -> usize {
        width.div_ceil(16) * 2
    }

    pub(crate) fn planes(self) -> usize {
        usize::from(self.depth) + usize::from(self.mask)
    }

    fn check(self) -> Result<()> {
        if !(1..=8).contains(&self.depth) {
            return Err(Error::argument(format!("a depth is from 1 to 8, not {}", self.depth)));
        }
        Ok(())
    }
}

/// A layout at a size. Deep pictures have eight planes for each component.
#[derive(Clone, Copy)]
pub(crate) struct Raster {
    pub width: usize,
    pub height: usize,
    pub layout: PlaneLayout,
}

impl Raster {
    pub fn bytes(self) -> usize {
        PlaneLayout::bytes_per_row(self.width) * self.height * self.layout.planes()
    }

    fn row_start(self, plane: usize, y: usize) -> usize {
        let Self { width, height, layout } = self;
        let row = if layout.interleaved { y * layout.planes() + plane } else { plane * height + y };
        row * PlaneLayout::bytes_per_row(width)
    }

    /// Joins up to eight planes into one byte a pixel.
    pub fn gather(self, data: &[u8], first: usize, count: usize) -> Vec<u8> {
        let mut values = Vec::with_capacity(self.width * self.height + 8);
        for y in 0..self.height {
            let row = |plane| data[self.row_start(first + plane, y)..].iter().copied();
            blitbob_planar::push_row(&mut values, 0..self.width, count, row);
        }
        values
    }

    /// Splits one byte a pixel over up to eight planes.
    fn scatter(self, values: &[u8], first: usize, count: usize, data: &mut [u8]) {
        for (y, row) in values.chunks(self.width.max(1)).enumerate() {
            for bit in 0..count {
                for (eight, byte) in row.chunks(8).zip(&mut data[self.row_start(first + bit, y)..])
                {
                    for (x, value) in eight.iter().enumerate() {
                        *byte |= (value >> bit & 1) << (7 - x);
                    }
                }
            }
        }
    }

    pub fn decode(self, data: &[u8], palette: &[Rgb]) -> Result<Picture> {
        let Self { width, height, layout } = self;
        let depth = usize::from(layout.depth);
        let mut picture = if depth <= 8 {
            let palette = if palette.is_empty() { greys(layout.depth) } else { palette.to_vec() };
            let picture =
                Picture::from_indices(width, height, self.gather(data, 0, depth), palette)?;
            Picture { depth: layout.depth, ..picture }
        } else {
            let [r, g, b] = [0, 8, 16].map(|first| self.gather(data, first, 8));
            Picture::from_rgb(
                width,
                height,
                (0..r.len()).map(|at| [r[at], g[at], b[at]]).collect(),
            )?
        };
        if layout.mask {
            let bits = self.gather(data, depth, 1);
            picture = picture.with_mask(bits.into_iter().map(|bit| bit != 0).collect())?;
        }
        Ok(picture)
    }

    pub fn encode(self, picture: &Picture) -> Vec<u8> {
        let mut data = vec![0; self.bytes()];
        let depth = usize::from(self.layout.depth);
        match &picture.pixels {
            Pixels::Indexed(indices) => self.scatter(indices, 0, depth, &mut data),
            Pixels::Rgb(pixels) => {
                for component in 0..3 {
                    let levels: Vec<u8> = pixels.iter().map(|pixel| pixel[component]).collect();
                    self.scatter(&levels, component * 8, 8, &mut data);
                }
            }
        }
        if self.layout.mask {
            self.scatter(&picture.mask_bits(), depth, 1, &mut data);
        }
        data
    }
}

impl Picture {
    /// Reads bitplanes, whose length must be just what the size and layout call for.
    /// An empty palette stands for shades of grey.
    pub fn from_planar(
        data: &[u8],
        width: usize,
        height: usize,
        layout: PlaneLayout,
        palette: &[Rgb],
    ) -> Result<Self> {
        layout.check()?;
        limits::area(width, height)?;
        let raster = Raster { width, height, layout };
        if data.len() != raster.bytes() {
            return Err(Error::malformed(format!(
                "{width} x {height} pixels in {} planes{} take {} bytes, but there are {}",
                layout.depth,
                if layout.mask { " and a mask" } else { "" },
                raster.bytes(),
                data.len()
            )));
        }
        Ok(Self { format: Some(Format::Raw), ..raster.decode(data, palette)? })
    }

    /// The picture as bitplanes, with every padding bit clear.
    ///
    /// True colour goes through [`to_indexed`](Self::to_indexed). An index that the depth cannot
    /// hold is [`ErrorKind::TooDeep`].
    pub fn to_planar(&self, layout: PlaneLayout) -> Result<Vec<u8>> {
        layout.check()?;
        if self.indices().is_none() {
            return self.to_indexed()?.with_mask(self.mask())?.to_planar(layout);
        }
        self.check_depth(layout.depth)?;
        Ok(self.raster(layout).encode(self))
    }

    /// The [`mask`](Self::mask) as one bitplane.
    pub fn mask_plane(&self) -> Vec<u8> {
        let raster = self.raster(PlaneLayout::new(1));
        let mut data = vec![0; raster.bytes()];
        raster.scatter(&self.mask_bits(), 0, 1, &mut data);
        data
    }

    pub(crate) fn raster(&self, layout: PlaneLayout) -> Raster {
        Raster { width: self.width, height: self.height, layout }
    }

    pub(crate) fn check_depth(&self, depth: u8) -> Result<()> {
        let index = self.indices().map_or(0, highest);
        if u32::from(index) >> depth != 0 {
            return Err(ErrorKind::TooDeep { index, depth }.into());
        }
        Ok(())
    }

    fn mask_bits(&self) -> Vec<u8> {
        self.mask().into_iter().map(u8::from).collect()
    }
}
