//! The words with which a whole HeliOS program makes its own display.

use crate::symbols::SL_STILL;
use blitbob_helios::{BitMap, Error, Slice};

use super::game::{QUICK, SLOW, or_null};
use super::{L, N, U};
use crate::error::Result;
use crate::symbols::{RI_BITMAP, RI_SIZE, SL_COLOR_MAP, SL_CONTROL, SL_RAS_INFO};
use crate::vm::{Var, Vm};
use crate::{Fault, forth::UNTIL_SPACE};

const MOST_COLOURS: u16 = 256;

words! { WORDS, vm, 0;
    // The symbols are built in, so neither table is opened.
    "AMIGAINCLUDE" () => vm.next_token().map(drop)?;
    "USERINCLUDE" () => vm.next_token().map(drop)?;
    "SCRCLR" () => ();
    "FPENSET" (_: U) => ();
    "WAITSPACE" () => if vm.helios().is_on(vm.host) {
        vm.set::<U>(Var::Typed, 0);
        vm.sleep(UNTIL_SPACE)?;
    };
    "$" () => vm.lay_string()?;

    "OPENBMAP" (width: U, height: U, planes: N) => or_null(vm.bitmap(width, height, planes))?;
    "OPENRASINFO" (width: U, height: U, planes: N) => or_null(vm.ras_info(width, height, planes))?;
    "CLOSERASINFO" (info: L) => if info.0 != 0 {
        vm.free(vm.load(info + RI_BITMAP)?)?;
        vm.free(info)?;
    };
    "GETMASK" (bitmap: L) => or_null(vm.mask_of(BitMap::at(bitmap)))?;
    "DOSLIB" (routine: U) => vm.dos_call(routine)?;
    "MAKECOLORMAP" (table: L, count: U) => or_null(vm.colour_map(table, count))?;
    "FREECOLORMAP" (map: L) => vm.free(map)?;
    "SETSLICECOLOURS" (band: L, table: L, first: U, count: U) => vm.recolour(band, table, first, count)?;

    // The handler builds the whole Copper list from the installed slices.
    "MAKECOPSTRIP" (band: L) => vm.describe(band, vm.load(band + SL_RAS_INFO)?).map(|_| band)?;
    "FREECOPSTRIP" (band: L) => vm.drop_still(band)?;
    "MAKEDISPLAY" (display: L) => if vm.load::<L>(display)?.0 == 0 { L::default() } else { display };
    "FREEDISPLAY" (_: L) => ();
    "MAKESLICECONTROL" (band: L, width: N, height: N) => vm.slice_control(band, [width, height])?;
    "INSTALLSLICECONTROL" (at: L) => vm.handler(SLOW, |it, host| it.install_slice(host, Slice::at(at)))?;
    "REMOVESLICECONTROL" (at: L) => vm.handler(SLOW, |it, host| it.remove_slice(host, Slice::at(at)))?;
    "CLEARSLICECONTROLS" () => vm.handler(SLOW, |it, host| {
        it.slices(host)?.into_iter().try_for_each(|slice| it.remove_slice(host, slice))
    })?;
    "CLOSESLICECONTROL" (at: L) => vm.free(at)?;

    "COPPERSTART" () => or_null(vm.handler(SLOW, |it, host| it.start_strip(host)))?;
    "COPPERWAIT" (slot: U, line: U, mask: U) => {
        vm.copper([line << 8 | slot & 0xFE | 1, mask & !1], line > 255)?
    };
    "COPPERMOVE" (value: U, register: U) => vm.copper([register & 0x1FE, value], false)?;
    "COPPEREND" () => match vm.handler(SLOW, |it, host| it.end_strip(host)) {
        Err(Fault::Handler(Error::Argument(_))) => vm.push(L::default())?,
        ended => vm.push(ended?)?,
    };
    "ADDCOPPERSTRIP" (display: L, strip: L) => {
        vm.handler(QUICK, |it, host| it.enter_strip(host, strip, true)).map(|()| display)?
    };
    "REMCOPPERSTRIP" (display: L, strip: L) => {
        vm.handler(QUICK, |it, host| it.enter_strip(host, strip, false)).map(|()| display)?
    };
    // Linking merges them by line.
    "SORTSTRIPTABLE" (display: L) => display;
    "LINKSTRIPS" (display: L) => vm.handler(SLOW, |it, host| it.link_strips(host)).map(|()| display)?;
}

impl Vm<'_> {
    /// Planes are always contiguous, so the sign that asks for that makes no difference.
    pub(super) fn bitmap(&mut self, width: u16, height: u16, planes: i16) -> Result<BitMap> {
        let depth = u8::try_from(planes.unsigned_abs()).unwrap_or(0);
        self.handler(SLOW, |it, host| it.make_bitmap(host, width.into(), height.into(), depth))
    }

    pub(super) fn allocate(&mut self, bytes: u32) -> Result<L> {
        self.handler(QUICK, |it, host| it.allocate(host, bytes))
    }

    fn ras_info(&mut self, width: u16, height: u16, planes: i16) -> Result<L> {
        let (bitmap, info) = (self.bitmap(width, height, planes)?, self.allocate(RI_SIZE)?);
        self.store(info + RI_BITMAP, bitmap.address()).map(|()| info)
    }

    fn mask_of(&mut self, bitmap: BitMap) -> Result<BitMap> {
        let bounds = bitmap.bounds(self.host)?;
        self.burn((bounds.width * bounds.height) as u32 / 8)?;
        let pixels = bitmap.pixels(self.host, bounds)?;
        let mask = self.bitmap(bounds.width as u16, bounds.height as u16, 1)?;
        let set: Vec<_> = pixels.iter().map(|&index| u8::from(index != 0)).collect();
        self.unpack(&set, bounds.width as usize, mask).map(|()| mask)
    }

    /// A colour map is a count and so many words.
    fn colour_map(&mut self, table: L, count: u16) -> Result<L> {
        let count = count.min(MOST_COLOURS);
        let map = self.allocate(2 + 2 * u32::from(MOST_COLOURS))?;
        self.store(map, count)?;
        self.copy_colours(table, map + 2, count).map(|()| map)
    }

    fn copy_colours(&mut self, from: L, to: L, count: u16) -> Result {
        (0..u32::from(count))
            .try_for_each(|n| self.store(to + 2 * n, self.load::<U>(from + 2 * n)?))
    }

    /// The colours of a Slice structure: those of so many planes, and any for a rear playfield or sprites.
    pub(super) fn palette(&self, band: L, depth: u8) -> Result<Vec<[u8; 3]>> {
        let map: L = self.load(band + SL_COLOR_MAP)?;
        let count = if map.0 == 0 { 0 } else { self.load::<U>(map)? };
        let colour = |n: u16| if n < count { self.load(map + 2 + 2 * u32::from(n)) } else { Ok(0) };
        (0..count.min(32).max(1 << depth.min(6)))
            .map(|n| colour(n).map(blitbob_planar::rgb_of))
            .collect()
    }

    fn recolour(&mut self, band: L, table: L, first: u16, count: u16) -> Result {
        let (map, end): (L, _) = (self.load(band + SL_COLOR_MAP)?, first.saturating_add(count));
        if map.0 == 0 || end > MOST_COLOURS {
            return Err(Fault::Range("the Slice has no colour map with room for those colours"));
        }
        self.copy_colours(table, map + 2 + 2 * u32::from(first), count)?;
        self.store(map, self.load::<U>(map)?.max(end))?;
        [SL_CONTROL, SL_STILL]
            .into_iter()
            .try_for_each(|field| self.paint(band, Slice::at(self.load(band + field)?)))
    }

    fn copper(&mut self, instruction: [u16; 2], past_line_255: bool) -> Result<bool> {
        match self.handler(10 * QUICK, |it, host| it.extend_strip(host, instruction, past_line_255))
        {
            Err(Fault::Handler(Error::Argument(_))) => Ok(false),
            added => added.map(|()| true),
        }
    }
}
