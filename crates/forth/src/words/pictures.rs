//! DOSLIB's two routines that load a picture.

use blitbob_helios::BitMap;

use super::game::or_null;
use super::{L, U};
use crate::Fault;
use crate::error::Result;
use crate::vm::Vm;

// What a call wants, as bits of its flags.
const BITMAP: u16 = 1 << 1;
const RAST_PORT: u16 = 1 << 2;
const COLOURS: u16 = 1 << 3;
const HEADER: u16 = 1 << 4;
const MODES: u16 = 1 << 5;
const HEADER_BYTES: u32 = 20;

/// A picture that the host has read for `DOSLIB`.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "they are plain words")]
pub struct Loaded {
    pub size: [u16; 2],
    pub depth: u8,
    /// A byte for each pixel.
    pub indices: Vec<u8>,
    pub palette: Vec<[u8; 3]>,
    pub is_hires: bool,
    pub is_ham: bool,
}

impl Vm<'_> {
    /// Routine 2 loads into what it is given, and routine 3 into what it allocates and returns.
    pub(super) fn dos_call(&mut self, routine: u16) -> Result {
        if !matches!(routine, 2 | 3) {
            return Err(Fault::Syntax(format!(
                "routine {routine} is not supported; only 2 and 3 are"
            )));
        }
        let (name, flags): (L, U) = self.pop()?;
        if flags & (BITMAP | RAST_PORT) == RAST_PORT {
            return Err(Fault::Range("loading into a RastPort is not supported"));
        }
        let parts = [HEADER, COLOURS, BITMAP];
        let mut places = [L::default(); 3];
        for (place, part) in places.iter_mut().zip(parts) {
            if routine == 2 && flags & part != 0 {
                *place = self.pop()?;
            }
        }
        let name = self.range(name + 1, self.load::<u8>(name)?.into())?;
        let name = String::from_utf8_lossy(&self.host.ram()[name]).into_owned();
        self.burn(20_000)?;
        let Some(picture) = self.host.load_picture(&name) else { return self.push(0u16) };
        if routine == 3 {
            let Some(made) = self.make_room(&picture, flags)? else { return self.push(0u16) };
            places = made;
            places.iter().filter(|it| it.0 != 0).try_for_each(|&place| self.push(place))?;
        }
        self.deliver(&picture, flags, places)?;
        if flags & MODES != 0 {
            self.push(u16::from(picture.is_hires) << 15 | u16::from(picture.is_ham) << 11)?;
        }
        self.push(flags)
    }

    /// The header, the table and the bitmap that are wanted, or none of them.
    fn make_room(&mut self, picture: &Loaded, flags: u16) -> Result<Option<[L; 3]>> {
        let ([width, height], mut places) = (picture.size, [L::default(); 3]);
        for (n, part) in
            [HEADER, COLOURS, BITMAP].into_iter().enumerate().filter(|it| flags & it.1 != 0)
        {
            places[n] = match part {
                HEADER => or_null(self.allocate(HEADER_BYTES))?,
                COLOURS => or_null(self.allocate(2 << picture.depth))?,
                _ => or_null(self.bitmap(width, height, picture.depth.into()))?,
            };
            if places[n].0 == 0 {
                return places.into_iter().try_for_each(|place| self.free(place)).map(|()| None);
            }
        }
        Ok(Some(places))
    }

    fn deliver(&mut self, picture: &Loaded, flags: u16, [header, table, bitmap]: [L; 3]) -> Result {
        let ([width, height], mut depth) = (picture.size, picture.depth);
        if flags & BITMAP != 0 {
            depth = BitMap::at(bitmap).depth(self.host)?;
            self.unpack(&picture.indices, width.into(), BitMap::at(bitmap))?;
        }
        // Code may follow the table, so it gets no more colours than the bitmap can show.
        for (n, colour) in (0..1 << depth).zip(&picture.palette).filter(|_| flags & COLOURS != 0) {
            self.store(table + 2 * n, blitbob_planar::register_of(*colour))?;
        }
        let fields =
            [width, height, 0, 0, u16::from(picture.depth) << 8, 0, 0, 0x0101, width, height];
        let mut fields = (0..).zip(fields).filter(|_| flags & HEADER != 0);
        fields.try_for_each(|(n, field)| self.store(header + 2 * n, field))
    }

    /// Puts pixels at the top left of a bitmap, and clears the rest.
    pub(super) fn unpack(&mut self, indices: &[u8], width: usize, bitmap: BitMap) -> Result {
        let bounds = bitmap.bounds(self.host)?;
        let row_bytes = (bounds.width as usize).div_ceil(16) * 2;
        self.burn((bounds.width * bounds.height) as u32 / 8)?;
        for plane in 0..bitmap.depth(self.host)? {
            let mut rows = vec![0; row_bytes * bounds.height as usize];
            for (row, pixels) in rows.chunks_mut(row_bytes).zip(indices.chunks(width.max(1))) {
                for (x, index) in pixels.iter().take(bounds.width as usize).enumerate() {
                    row[x / 8] |= (index >> plane & 1) << (7 - x % 8);
                }
            }
            bitmap.load_plane(self.host, plane, &rows)?;
        }
        Ok(())
    }
}
