//! Bitplanes in chip RAM, as something to look at.

use std::fmt;
use std::ops::Deref;

use blitbob_art::{Picture, Rgb};
use blitbob_blitter::ChipAddr;
use blitbob_chipset::ChipRam;
use blitbob_helios::{BitMap, Rect};
use blitbob_snapshot::{Stored, machine as form};

use crate::Bitmap;

/// Why there can be no such [`Buffer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a bitmap needs an even address, 1 to 8 planes and sides of 1 to {} pixels",
    BitMap::MAX_SIDE
)]
pub struct ImpossibleBuffer;

/// A [`Bitmap`] with a width in pixels and colours, which can be checked and pictured.
///
/// ```
/// use blitbob_analysis::Buffer;
/// use blitbob_blitter::ChipAddr;
///
/// let screen = Buffer::new("screen", ChipAddr(0x2_0000), [320, 256], 4)?;
/// assert_eq!(screen.planes[1], ChipAddr(0x2_2800));
/// assert_eq!(screen.interleaved().planes[1], ChipAddr(0x2_0028));
/// # Ok::<(), blitbob_analysis::ImpossibleBuffer>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    bitmap: Bitmap,
    width: u16,
    palette: Vec<Rgb>,
}

impl Deref for Buffer {
    type Target = Bitmap;

    fn deref(&self) -> &Bitmap {
        &self.bitmap
    }
}

/// As in "`screen` at $020000, 320 x 256, 4 planes, interleaved".
impl fmt::Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bitmap { name, planes, rows, .. } = &self.bitmap;
        let layout = match planes.len() {
            1 => "",
            _ if self.is_interleaved() => "s, interleaved",
            _ => "s",
        };
        write!(
            f,
            "`{name}` at {}, {} x {rows}, {} plane{layout}",
            planes[0],
            self.width,
            planes.len()
        )
    }
}

fn row_bytes(width: u16) -> u32 {
    2 * u32::from(width.div_ceil(16))
}

impl Buffer {
    /// Planes that follow one another from `address`, each row padded to a word, in shades of grey.
    pub fn new(
        name: &str,
        address: ChipAddr,
        size: [u16; 2],
        depth: u8,
    ) -> Result<Self, ImpossibleBuffer> {
        let stride = row_bytes(size[0]);
        let plane = |n: u8| address + u32::from(n).wrapping_mul(stride * u32::from(size[1]));
        Self::of_planes(name, (0..depth).map(plane).collect(), size, stride)
    }

    /// Planes anywhere, with `stride` bytes from a row of each to its next, in shades of grey.
    pub fn of_planes(
        name: &str,
        planes: Vec<ChipAddr>,
        [width, rows]: [u16; 2],
        stride: u32,
    ) -> Result<Self, ImpossibleBuffer> {
        let is_possible = (1..=8).contains(&planes.len())
            && planes.iter().all(|plane| plane.0 % 2 == 0)
            && [width, rows].iter().all(|&side| (1..=BitMap::MAX_SIDE).contains(&side.into()))
            && (row_bytes(width)..=0xFFFF).contains(&stride);
        if !is_possible {
            return Err(ImpossibleBuffer);
        }
        let last = (1u32 << planes.len()) - 1;
        let palette = (0..=last).map(|index| [(index * 255 / last) as u8; 3]).collect();
        let bitmap = Bitmap {
            name: name.into(),
            planes,
            row_bytes: row_bytes(width),
            stride,
            rows: rows.into(),
        };
        Ok(Self { bitmap, width, palette })
    }

    /// Its part of a machine snapshot.
    pub fn store(&self) -> form::Buffer {
        form::Buffer {
            name: self.name.clone(),
            size: self.size(),
            stride: self.stride,
            planes: self.planes.store(),
            palette: self.palette.clone(),
        }
    }

    /// The one that was [stored](Self::store).
    pub fn restore(form: form::Buffer) -> Result<Self, ImpossibleBuffer> {
        let buffer =
            Self::of_planes(&form.name, Stored::restore(form.planes), form.size, form.stride)?;
        Ok(buffer.with_palette(&form.palette))
    }

    /// With a row of each plane in turn.
    #[must_use]
    pub fn interleaved(mut self) -> Self {
        let Bitmap { planes, row_bytes, stride, .. } = &mut self.bitmap;
        *planes = (0..planes.len() as u32).map(|n| planes[0] + n * *row_bytes).collect();
        *stride = *row_bytes * planes.len() as u32;
        self
    }

    /// With these colours. Any that are missing stay as they were.
    #[must_use]
    pub fn with_palette(mut self, palette: &[Rgb]) -> Self {
        self.palette.iter_mut().zip(palette).for_each(|(old, new)| *old = *new);
        self
    }

    /// Its width and height in pixels.
    pub fn size(&self) -> [u16; 2] {
        [self.width, self.rows as u16]
    }

    /// A colour for each index.
    pub fn palette(&self) -> &[Rgb] {
        &self.palette
    }

    /// All of it, as an indexed picture.
    pub fn picture(&self, ram: &ChipRam) -> Result<Picture, blitbob_art::Error> {
        let [width, height] = self.size().map(usize::from);
        Picture::from_indices(width, height, self.indices(ram, self.bounds()), self.palette.clone())
    }

    /// All its pixels.
    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width.into(), self.rows as i32)
    }

    /// The word that holds a pixel.
    pub fn word_of(&self, plane: usize, x: i32, y: i32) -> ChipAddr {
        self.planes[plane] + (y as u32 * self.stride + x as u32 / 16 * 2)
    }

    /// The word in each plane that holds a pixel, and its bit.
    pub fn words_of(&self, x: i32, y: i32) -> Vec<(ChipAddr, u16)> {
        (0..self.planes.len())
            .map(|plane| (self.word_of(plane, x, y), 0x8000 >> (x % 16)))
            .collect()
    }

    /// The colour indices of an area that lies inside it, row by row.
    pub fn indices(&self, ram: &ChipRam, area: Rect) -> Vec<u8> {
        let mut indices = Vec::with_capacity((area.width * area.height) as usize + 16);
        let columns = area.x as usize..area.right() as usize;
        for y in area.y..area.bottom() {
            let row = |plane| {
                let first = self.word_of(plane, 0, y);
                let byte = move |n: u32| ram.word(first + (n & !1)).to_be_bytes()[n as usize % 2];
                (area.x as u32 / 8..).map(byte)
            };
            blitbob_planar::push_row(&mut indices, columns.clone(), self.planes.len(), row);
        }
        indices
    }
}
