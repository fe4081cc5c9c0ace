//! The AmigaOS BitMap: separate planes of rows of words.

use bitvec::prelude::{BitSlice, Msb0};
use blitbob_blitter::ChipAddr;

use crate::error::{Result, require};
use crate::field::{NULL, WILD, fits, handle, peek, poke, private_fields};
use crate::heap::Kind;
use crate::{Error, Helios, Host, Rect};

private_fields! { 0;
    pub(crate) BYTES_PER_ROW: u16,
    ROWS: u16,
    /// Flags in the high byte, Depth in the low.
    DEPTH: u16,
    /// AmigaOS's pad word. We keep the width in pixels there.
    pub(crate) WIDTH: u16,
    => HEAD
}
/// The offset of the eight plane pointers.
pub(crate) const PLANES: u32 = HEAD;
const SIZE: u32 = PLANES + 8 * 4;

handle! {
    /// The address of a 40-byte AmigaOS BitMap. Its pad word holds the width in pixels; where
    /// that is 0, the width is the whole row.
    ///
    /// ```
    /// # use blitbob_helios::{Error, Helios, Host, Rect};
    /// # fn example(host: &mut impl Host, helios: Helios) -> Result<(), Error> {
    /// let bitmap = helios.make_bitmap(host, 3, 1, 2)?;
    /// bitmap.load_plane(host, 1, &[0b1010_0000, 0])?;
    /// assert_eq!(bitmap.pixels(host, Rect::new(0, 0, 3, 1))?, [2, 0, 2]);
    /// # Ok(()) }
    /// ```
    BitMap
}

/// A checked description of some planes, good until the next hook runs.
#[derive(Clone, Copy)]
pub(crate) struct Raster {
    pub bounds: Rect,
    /// Bytes from one row to the next.
    pub stride: i32,
    pub depth: u8,
    pub planes: [ChipAddr; 8],
}

pub(crate) fn row_bytes(width: i32) -> i32 {
    (width + 15) / 16 * 2
}

impl Raster {
    /// Planes of that size that lie nowhere yet.
    pub fn shaped(width: i32, height: i32, depth: u8) -> Self {
        let bounds = Rect::new(0, 0, width, height);
        Self { bounds, stride: row_bytes(width), depth, planes: [NULL; 8] }
    }

    /// The bytes from a plane's first word to the end of its last.
    #[inline]
    pub fn extent(&self) -> u32 {
        (self.stride * (self.bounds.height - 1) + row_bytes(self.bounds.width)) as u32
    }

    /// The bytes that [`build`](Self::build) takes.
    pub fn footprint(&self) -> u32 {
        SIZE + self.extent() * u32::from(self.depth)
    }

    /// Writes a BitMap of this shape at `at`, with the planes right behind it.
    pub fn build<H: Host + ?Sized>(mut self, host: &mut H, at: ChipAddr) -> Self {
        BYTES_PER_ROW.set(host, at, self.stride as u16);
        ROWS.set(host, at, self.bounds.height as u16);
        DEPTH.set(host, at, self.depth.into());
        WIDTH.set(host, at, self.bounds.width as u16);
        for plane in 0..u32::from(self.depth) {
            self.planes[plane as usize] = at + SIZE + plane * self.extent();
            poke(host, at + PLANES + 4 * plane, self.planes[plane as usize]);
        }
        self
    }

    /// Takes the planes from an array of pointers, or returns the first that is wild.
    #[inline]
    pub fn locate<H: Host + ?Sized>(&mut self, host: &H, array: ChipAddr) -> Option<ChipAddr> {
        let extent = self.extent();
        for (plane, offset) in self.planes.iter_mut().zip(0..u32::from(self.depth)) {
            *plane = peek(host, array + 4 * offset);
            if !fits(host, *plane, extent) {
                return Some(*plane);
            }
        }
        None
    }
}

impl BitMap {
    /// The most columns or rows.
    pub const MAX_SIDE: i32 = 16384;

    #[inline]
    pub(crate) fn raster<H: Host + ?Sized>(self, host: &H) -> Result<Raster> {
        let address = self.0;
        let bad = |field, value: i64, problem| {
            Err(Error::Field { structure: "BitMap", address, field, value, problem })
        };
        if !fits(host, address, SIZE) {
            return Err(Error::BadHandle { address, expected: "a BitMap" });
        }
        let stride = i32::from(BYTES_PER_ROW.get(host, address));
        let height = i32::from(ROWS.get(host, address));
        let depth = DEPTH.get(host, address) as u8;
        if stride & 1 != 0 || !(2..=Self::MAX_SIDE / 8).contains(&stride) {
            return bad("BytesPerRow", stride.into(), "is not an even number from 2 to 2048");
        } else if !(1..=Self::MAX_SIDE).contains(&height) {
            return bad("Rows", height.into(), "is not from 1 to 16384");
        } else if !(1..=8).contains(&depth) {
            return bad("Depth", depth.into(), "is not from 1 to 8");
        }
        let width = i32::from(WIDTH.get(host, address));
        let width = if (1..=8 * stride).contains(&width) { width } else { 8 * stride };
        let mut raster = Raster { stride, ..Raster::shaped(width, height, depth) };
        match raster.locate(host, address + PLANES) {
            Some(wild) => bad("Planes", wild.0.into(), WILD),
            None => Ok(raster),
        }
    }

    /// Its size in pixels, with the corner at (0, 0).
    pub fn bounds<H: Host + ?Sized>(self, host: &H) -> Result<Rect> {
        Ok(self.raster(host)?.bounds)
    }

    /// The number of planes.
    pub fn depth<H: Host + ?Sized>(self, host: &H) -> Result<u8> {
        Ok(self.raster(host)?.depth)
    }

    /// The bytes from one row to the next.
    pub fn bytes_per_row<H: Host + ?Sized>(self, host: &H) -> Result<u32> {
        Ok(self.raster(host)?.stride as u32)
    }

    /// The address of a plane, counted from 0.
    pub fn plane<H: Host + ?Sized>(self, host: &H, plane: u8) -> Result<ChipAddr> {
        let Raster { depth, planes, .. } = self.raster(host)?;
        require(plane < depth, || format!("BitMap {} has no plane {plane}", self.0))?;
        Ok(planes[usize::from(plane)])
    }

    /// A plane as bits in pixel order: (x, y) is bit `y * 8 * bytes_per_row + x`.
    pub fn bits<H: Host + ?Sized>(self, host: &H, plane: u8) -> Result<&BitSlice<u8, Msb0>> {
        let (start, extent) = (self.plane(host, plane)?, self.raster(host)?.extent());
        Ok(BitSlice::from_slice(&host.ram()[start.0 as usize..][..extent as usize]))
    }

    /// A plane's rows, without their padding.
    pub fn rows<H: Host + ?Sized>(self, host: &H, plane: u8) -> Result<crate::Rows<'_>> {
        self.raster(host)?.rows(host.ram(), plane)
    }

    /// As [`bits`](Self::bits), to draw in.
    pub fn bits_mut<H: Host + ?Sized>(
        self,
        host: &mut H,
        plane: u8,
    ) -> Result<&mut BitSlice<u8, Msb0>> {
        let (start, extent) = (self.plane(host, plane)?, self.raster(host)?.extent());
        host.wait_blitter();
        Ok(BitSlice::from_slice_mut(&mut host.ram_mut()[start.0 as usize..][..extent as usize]))
    }

    /// Fills a plane from rows that are each padded to a whole word.
    pub fn load_plane<H: Host + ?Sized>(self, host: &mut H, plane: u8, rows: &[u8]) -> Result {
        let (start, Raster { bounds, stride, .. }) = (self.plane(host, plane)?, self.raster(host)?);
        let row = row_bytes(bounds.width) as usize;
        let needed = row * bounds.height as usize;
        require(rows.len() == needed, || {
            format!("a plane of BitMap {} takes {needed} bytes, not {}", self.0, rows.len())
        })?;
        host.wait_blitter();
        let targets = host.ram_mut()[start.0 as usize..].chunks_mut(stride as usize);
        for (target, source) in targets.zip(rows.chunks(row)) {
            target[..row].copy_from_slice(source);
        }
        Ok(())
    }

    /// The colour indices of a rectangle, row by row.
    pub fn pixels<H: Host + ?Sized>(self, host: &H, area: Rect) -> Result<Vec<u8>> {
        let Raster { bounds, stride, depth, planes } = self.raster(host)?;
        require(bounds.contains(area), || {
            format!("{area:?} is not inside the {} x {} BitMap", bounds.width, bounds.height)
        })?;
        let mut pixels = Vec::with_capacity((area.width * area.height) as usize + 16);
        let columns = area.x as usize..area.right() as usize;
        for y in area.y..area.bottom() {
            let offset = (y * stride + area.x / 8) as usize;
            let row =
                |plane: usize| host.ram()[planes[plane].0 as usize + offset..].iter().copied();
            blitbob_planar::push_row(&mut pixels, columns.clone(), depth.into(), row);
        }
        Ok(pixels)
    }
}

impl Helios {
    /// Allocates a blank BitMap of 1 to 8 planes.
    pub fn make_bitmap<H: Host + ?Sized>(
        self,
        host: &mut H,
        width: i32,
        height: i32,
        depth: u8,
    ) -> Result<BitMap> {
        let (sides, most) = (1..=BitMap::MAX_SIDE, BitMap::MAX_SIDE);
        require(
            sides.contains(&width) && sides.contains(&height) && matches!(depth, 1..=8),
            || {
                format!(
                    "a BitMap is 1 x 1 x 1 to {most} x {most} x 8, not {width} x {height} x {depth}"
                )
            },
        )?;
        let shape = Raster::shaped(width, height, depth);
        let at = self.claim(host, shape.footprint().into(), Kind::BitMap)?;
        shape.build(host, at);
        Ok(BitMap(at))
    }
}
