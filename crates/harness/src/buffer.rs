//! Bitplanes in chip RAM, as something to look at.

use std::ops::Range;

use blitbob_art::{Picture, Rgb};
use blitbob_blitter::ChipAddr;
use blitbob_chipset::ChipRam;
use blitbob_helios::{BitMap, Host, Rect};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A named set of bitplanes. [Declaring](crate::Machine::declare) one lets checks, goldens,
/// diagnostics and reports see it.
///
/// ```
/// use blitbob_blitter::ChipAddr;
/// use blitbob_harness::Buffer;
///
/// let screen = Buffer::new("screen", ChipAddr(0x2_0000), [320, 256], 4)?;
/// assert_eq!(screen.planes()[1], ChipAddr(0x2_2800));
/// assert_eq!(screen.interleaved().planes()[1], ChipAddr(0x2_0028));
/// # Ok::<(), blitbob_harness::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    pub(crate) name: String,
    pub(crate) size: [u16; 2],
    /// Bytes from one row of a plane to its next.
    pub(crate) stride: u32,
    pub(crate) planes: Vec<ChipAddr>,
    pub(crate) palette: Vec<Rgb>,
}

/// As in "`screen` at $020000, 320 x 256, 4 planes, interleaved".
impl std::fmt::Display for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([width, height], depth) = (self.size, self.planes.len());
        let layout = if depth == 1 {
            ""
        } else if self.stride > self.row_bytes() {
            "s, interleaved"
        } else {
            "s"
        };
        write!(
            f,
            "`{}` at {}, {width} x {height}, {depth} plane{layout}",
            self.name, self.planes[0]
        )
    }
}

impl Buffer {
    /// Planes that follow one another from `address`, each row padded to a word, in shades of grey.
    pub fn new(name: &str, address: ChipAddr, size: [u16; 2], depth: u8) -> Result<Self> {
        let stride = 2 * u32::from(size[0].div_ceil(16));
        let plane = |n: u8| address + u32::from(n).wrapping_mul(stride * u32::from(size[1]));
        let last = (1u32 << depth.clamp(1, 8)) - 1;
        let palette = (0..=last).map(|index| [(index * 255 / last) as u8; 3]).collect();
        let buffer = Self {
            name: name.into(),
            size,
            stride,
            planes: (0..depth).map(plane).collect(),
            palette,
        };
        if !buffer.is_possible() {
            let limit = BitMap::MAX_SIDE;
            return Err(Error::Argument(format!(
                "a bitmap needs an even address, 1 to 8 planes and sides of 1 to {limit} pixels"
            )));
        }
        Ok(buffer)
    }

    /// The same with a row of each plane in turn.
    #[must_use]
    pub fn interleaved(mut self) -> Self {
        let (first, row) = (self.planes[0], self.row_bytes());
        self.planes = (0..self.planes.len() as u32).map(|n| first + n * row).collect();
        self.stride = row * self.planes.len() as u32;
        self
    }

    /// The same with these colours. Any that are missing stay as they were.
    #[must_use]
    pub fn with_palette(mut self, palette: &[Rgb]) -> Self {
        self.palette.iter_mut().zip(palette).for_each(|(old, new)| *old = *new);
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where each plane begins.
    pub fn planes(&self) -> &[ChipAddr] {
        &self.planes
    }

    /// All of it, as an indexed picture.
    pub fn picture(&self, ram: &ChipRam) -> Result<Picture> {
        let [width, height] = self.size.map(usize::from);
        Ok(Picture::from_indices(
            width,
            height,
            self.indices(ram, self.bounds()),
            self.palette.clone(),
        )?)
    }

    pub(crate) fn of_bitmap(
        host: &impl Host,
        bitmap: BitMap,
        name: &str,
        palette: &[Rgb],
    ) -> Result<Self> {
        let (bounds, depth) = (bitmap.bounds(host)?, bitmap.depth(host)?);
        let mut buffer =
            Self::new(name, ChipAddr(0), [bounds.width as u16, bounds.height as u16], depth)?;
        buffer.stride = bitmap.bytes_per_row(host)?;
        buffer.planes =
            (0..depth).map(|n| bitmap.plane(host, n)).collect::<std::result::Result<_, _>>()?;
        Ok(buffer.with_palette(palette))
    }

    pub(crate) fn is_possible(&self) -> bool {
        (1..=8).contains(&self.planes.len())
            && self.planes.iter().all(|plane| plane.0 % 2 == 0)
            && self.size.iter().all(|&side| (1..=BitMap::MAX_SIDE).contains(&side.into()))
            && (self.row_bytes()..=0xFFFF).contains(&self.stride)
    }

    pub(crate) fn shape(&self) -> blitbob_analysis::Bitmap {
        let (name, planes) = (self.name.clone(), self.planes.clone());
        blitbob_analysis::Bitmap {
            name,
            planes,
            row_bytes: self.row_bytes(),
            stride: self.stride,
            rows: self.size[1].into(),
        }
    }

    pub(crate) fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.size[0].into(), self.size[1].into())
    }

    pub(crate) fn row_bytes(&self) -> u32 {
        2 * u32::from(self.size[0].div_ceil(16))
    }

    /// From its lowest byte to the end of its highest.
    pub(crate) fn extent(&self) -> Range<u32> {
        let plane = (u32::from(self.size[1]) - 1) * self.stride + self.row_bytes();
        let starts = || self.planes.iter().map(|plane| plane.0);
        starts().min().unwrap_or(0)..starts().max().unwrap_or(0).saturating_add(plane)
    }

    /// The word that holds a pixel.
    pub(crate) fn word_of(&self, plane: usize, x: i32, y: i32) -> ChipAddr {
        self.planes[plane] + (y as u32 * self.stride + x as u32 / 16 * 2)
    }

    /// The word in each plane that holds a pixel, and its bit.
    pub(crate) fn words_of(&self, x: i32, y: i32) -> Vec<(ChipAddr, u16)> {
        (0..self.planes.len())
            .map(|plane| (self.word_of(plane, x, y), 0x8000 >> (x % 16)))
            .collect()
    }

    /// The colour indices of an area that lies inside it, row by row.
    pub(crate) fn indices(&self, ram: &ChipRam, area: Rect) -> Vec<u8> {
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
