//! From a program's description of a band to the slices that show it.

use blitbob_helios::{BitMap, Buffering, DisplayMode, Error, Slice, SliceSpec};

use super::game::SLOW;
use super::{L, N, U};
use crate::Fault;
use crate::error::Result;
use crate::symbols::{
    RI_BITMAP, RI_OFFSETS, SL_CONTROL, SL_MODES, SL_RAS_INFO, SL_STILL, SL_TOP, SL_WIDTH, V_DUALPF,
    V_HAM, V_HIRES,
};
use crate::vm::Vm;

/// The size that asks for single buffering.
const SINGLE: [N; 2] = [-1; 2];
const REAR_COLOURS: usize = 8;

words! { WORDS, vm, 0;
    "MAKEDPSLICECONTROL" (band: L, width: N, height: N, rear_width: N, rear_height: N) => {
        vm.keep_control(band, |vm| vm.playfields(band, [[width, height], [rear_width, rear_height]]))?
    };
    "SETFIELD2POS" (x: N, y: N, at: L) => vm.rear(at)?.scroll_to(vm.host, x.into(), y.into())?;
    "SETFIELD2SCROLL" (x: N, y: N, at: L) => vm.scroll_by(vm.rear(at)?, [x, y])?;
}

impl Vm<'_> {
    fn rear(&self, control: L) -> Result<Slice> {
        let fields = Slice::at(control).playfields(self.host);
        fields
            .map(|[_, rear]| rear)
            .ok_or(Fault::Range("the slice control has no second playfield"))
    }

    /// What a Slice structure asks for with one of its `RasInfo`s, and where that view begins.
    pub(super) fn describe(&self, band: L, info: L) -> Result<(SliceSpec, [i32; 2])> {
        if info.0 == 0 {
            return Err(Fault::Range(
                "the Slice's SL_RasInfo, or for a second playfield its ri_Next, is 0",
            ));
        }
        let pair = |at: L| -> Result<[i32; 2]> {
            Ok([self.load::<N>(at)?.into(), self.load::<N>(at + 2)?.into()])
        };
        let mut spec = SliceSpec::new(BitMap::at(self.load(info + RI_BITMAP)?));
        let bounds = spec.background.bounds(self.host)?;
        let [x, y] = pair(info + RI_OFFSETS)?;
        let [width, height] = *spec.view.insert(pair(band + SL_WIDTH)?);
        // A margin is on both sides, so it is no wider than what the view leaves at either.
        spec.margin = [x.min(bounds.width - width - x), y.min(bounds.height - height - y)]
            .map(|it| it.max(0));
        spec.palette = self.palette(band, spec.background.depth(self.host)?)?;
        spec.shares_background = true;
        spec.mode = match u32::from(self.load::<U>(band + SL_MODES)?) {
            modes if modes & V_HIRES != 0 => DisplayMode::Hires,
            modes if modes & V_HAM != 0 => DisplayMode::Ham,
            _ => DisplayMode::Lores,
        };
        Ok((spec, [x, y]))
    }

    /// A `size` below 0 asks for single buffering, 0 for double, and any other for a backdrop.
    fn make_slice(&mut self, band: L, info: L, size: [N; 2]) -> Result<Slice> {
        let (mut spec, [x, y]) = self.describe(band, info)?;
        spec.buffering = match size[0].min(size[1]) {
            ..0 => Buffering::Single,
            0 => Buffering::Double,
            1.. => Buffering::Triple,
        };
        spec.size = (spec.buffering == Buffering::Triple).then(|| size.map(i32::from));
        let slice = self.handler(10 * SLOW, |it, host| {
            it.fit_window(host);
            it.make_slice(host, &spec)
        })?;
        slice.scroll_to(self.host, x, y)?;
        slice.set_top_line(self.host, self.load(band + SL_TOP)?)?;
        self.host.made_slice(slice);
        Ok(slice)
    }

    /// Gives the front one.
    fn playfields(&mut self, band: L, sizes: [[N; 2]; 2]) -> Result<Slice> {
        let info = self.load(band + SL_RAS_INFO)?;
        let front = self.make_slice(band, info, sizes[0])?;
        let rear = self
            .make_slice(band, self.load(info)?, sizes[1])
            .or_else(|fault| self.free(front.into()).and(Err(fault)))?;
        self.handler(SLOW, |it, host| it.join_playfields(host, front, rear))?;
        self.paint(band, front).map(|()| front)
    }

    fn is_dual(&self, band: L) -> Result<bool> {
        Ok(u32::from(self.load::<U>(band + SL_MODES)?) & V_DUALPF != 0)
    }

    pub(super) fn slice_control(&mut self, band: L, size: [N; 2]) -> Result<L> {
        if self.is_dual(band)? {
            return Err(Fault::Range("a band of two playfields needs MAKEDPSLICECONTROL"));
        }
        self.keep_control(band, |vm| vm.make_slice(band, vm.load(band + SL_RAS_INFO)?, size))
    }

    /// Makes a band's control, or gives 0 if there is no room for it.
    fn keep_control(
        &mut self,
        band: L,
        make: impl FnOnce(&mut Self) -> Result<Slice>,
    ) -> Result<L> {
        self.drop_still(band)?;
        match make(self) {
            Err(Fault::Handler(Error::OutOfMemory { .. })) => Ok(L::default()),
            result => result.and_then(|slice| {
                self.store(band + SL_CONTROL, slice.address()).map(|()| slice.address())
            }),
        }
    }

    /// Gives a band's colours to its slice, if that is one, and to any playfield behind it.
    pub(super) fn paint(&mut self, band: L, slice: Slice) -> Result {
        let Ok(depth) = slice.depth(self.host) else { return Ok(()) };
        let palette = self.palette(band, depth)?;
        if let Some([_, rear]) = slice.playfields(self.host) {
            rear.set_palette(self.host, palette.get(REAR_COLOURS..).unwrap_or_default())?;
        }
        Ok(slice.set_palette(self.host, &palette)?)
    }

    /// Frees the slices with which a band has been shown without a control.
    pub(super) fn drop_still(&mut self, band: L) -> Result {
        let still =
            if band.0 == 0 { return Ok(()) } else { Slice::at(self.load(band + SL_STILL)?) };
        if still.depth(self.host).is_ok() {
            let fields = still.playfields(self.host).map_or(vec![still], Vec::from);
            fields.into_iter().try_for_each(|field| self.free(field.into()))?;
        }
        self.store(band + SL_STILL, L::default())
    }

    /// The slice that shows a band: its control, or else one that is made for a still picture.
    fn shown_slice(&mut self, band: L) -> Result<Slice> {
        let control = Slice::at(self.load(band + SL_CONTROL)?);
        if control.depth(self.host).is_ok() {
            return Ok(control);
        }
        self.drop_still(band)?;
        let still = if self.is_dual(band)? {
            self.playfields(band, [SINGLE; 2])?
        } else {
            self.make_slice(band, self.load(band + SL_RAS_INFO)?, SINGLE)?
        };
        self.store(band + SL_STILL, still.address())?;
        self.handler(SLOW, |it, host| it.install_slice(host, still)).map(|()| still)
    }

    /// A scene's own slices have no Display, so 0 leaves all as it is.
    pub(super) fn show_display(&mut self, display: L) -> Result {
        let mut band = if display.0 == 0 { return Ok(()) } else { self.load::<L>(display)? };
        let mut slices = Vec::new();
        while band.0 != 0 {
            if slices.len() == Slice::MAX_INSTALLED {
                return Err(Fault::Range("a display has at most 16 bands"));
            }
            slices.push(self.shown_slice(band)?);
            band = self.load(band)?;
        }
        if slices.is_empty() {
            Ok(())
        } else {
            self.handler(SLOW, |it, host| it.show_only(host, &slices))
        }
    }
}
