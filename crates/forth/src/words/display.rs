//! The words with which a whole HeliOS program makes its own display.

use blitbob_helios::{BitMap, Buffering, DisplayMode, Error, Slice, SliceSpec};

use super::game::{QUICK, SLOW, or_null};
use super::{L, N, U};
use crate::error::Result;
use crate::symbols::{
    RI_BITMAP, RI_OFFSETS, RI_SIZE, SL_COLOR_MAP, SL_CONTROL, SL_MODES, SL_RAS_INFO, SL_WIDTH,
    V_DUALPF, V_HAM, V_HIRES,
};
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
    "MAKECOPSTRIP" (band: L) => vm.describe(band).map(|_| band)?;
    "FREECOPSTRIP" (_: L) => ();
    "MAKEDISPLAY" (display: L) => if vm.load::<L>(display)?.0 == 0 { L::default() } else { display };
    "FREEDISPLAY" (_: L) => ();
    "MAKESLICECONTROL" (band: L, width: N, height: N) => vm.slice_control(band, width.min(height))?;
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

    /// The colours of a Slice structure, for so many planes.
    fn palette(&self, band: L, depth: u8) -> Result<Vec<[u8; 3]>> {
        let map: L = self.load(band + SL_COLOR_MAP)?;
        let count = if map.0 == 0 { 0 } else { self.load::<U>(map)? };
        let colour = |n: u16| if n < count { self.load(map + 2 + 2 * u32::from(n)) } else { Ok(0) };
        (0..1 << depth.min(6)).map(|n| colour(n).map(blitbob_planar::rgb_of)).collect()
    }

    fn recolour(&mut self, band: L, table: L, first: u16, count: u16) -> Result {
        let (map, end): (L, _) = (self.load(band + SL_COLOR_MAP)?, first.saturating_add(count));
        if map.0 == 0 || end > MOST_COLOURS {
            return Err(Fault::Range("the Slice has no colour map with room for those colours"));
        }
        self.copy_colours(table, map + 2 + 2 * u32::from(first), count)?;
        self.store(map, self.load::<U>(map)?.max(end))?;
        let control = Slice::at(self.load(band + SL_CONTROL)?);
        let Ok(depth) = control.depth(self.host) else { return Ok(()) };
        let palette = self.palette(band, depth)?;
        Ok(control.set_palette(self.host, &palette)?)
    }

    /// What a Slice structure asks for, and where its view begins.
    fn describe(&self, band: L) -> Result<(SliceSpec, [i32; 2])> {
        let info: L = self.load(band + SL_RAS_INFO)?;
        if info.0 == 0 {
            return Err(Fault::Range("the Slice's SL_RasInfo is 0"));
        }
        let pair = |at: L| -> Result<[i32; 2]> {
            Ok([self.load::<N>(at)?.into(), self.load::<N>(at + 2)?.into()])
        };
        let mut spec = SliceSpec::new(BitMap::at(self.load(info + RI_BITMAP)?));
        let (bounds, [x, y]) = (spec.background.bounds(self.host)?, pair(info + RI_OFFSETS)?);
        let [width, height] = *spec.view.insert(pair(band + SL_WIDTH)?);
        // A margin is on both sides, so it is no wider than what the view leaves at either.
        spec.margin = [x.min(bounds.width - width - x), y.min(bounds.height - height - y)]
            .map(|it| it.max(0));
        spec.palette = self.palette(band, spec.background.depth(self.host)?)?;
        spec.mode = match u32::from(self.load::<U>(band + SL_MODES)?) {
            modes if modes & V_DUALPF != 0 => {
                return Err(Fault::Range("dual playfields are not supported"));
            }
            modes if modes & V_HIRES != 0 => DisplayMode::Hires,
            modes if modes & V_HAM != 0 => DisplayMode::Ham,
            _ => DisplayMode::Lores,
        };
        Ok((spec, [x, y]))
    }

    fn slice_control(&mut self, band: L, backdrop: i16) -> Result<L> {
        let (mut spec, [x, y]) = self.describe(band)?;
        spec.buffering = [Buffering::Single, Buffering::Double, Buffering::Triple]
            [(backdrop.signum() + 1) as usize];
        let made = self.handler(10 * SLOW, |it, host| {
            it.fit_window(host);
            it.make_slice(host, &spec)
        });
        let slice = match made {
            Err(Fault::Handler(Error::OutOfMemory { .. })) => return Ok(L::default()),
            made => made?,
        };
        slice.scroll_to(self.host, x, y)?;
        self.host.made_slice(slice);
        self.store(band + SL_CONTROL, slice.address()).map(|()| slice.address())
    }

    fn copper(&mut self, instruction: [u16; 2], past_line_255: bool) -> Result<bool> {
        match self.handler(10 * QUICK, |it, host| it.extend_strip(host, instruction, past_line_255))
        {
            Err(Fault::Handler(Error::Argument(_))) => Ok(false),
            added => added.map(|()| true),
        }
    }
}
