//! Slices: horizontal bands of the display, each with its own raster, view and palette.

use crate::bitmap;
use crate::stage::band;
use blitbob_blitter::ChipAddr;

use crate::bitmap::Raster;
use crate::blit::Transfer;
use crate::error::{Result, require};
use crate::field::{NULL, handle};
use crate::heap::{self, Kind};
use crate::object::Object;
use crate::stage::{
    self, BACKDROP, BELOW, BUFFERING, BUFFERS, COLOURS, CORNER, CORNERS, INSTALLED, MARGIN, MASK,
    MAX_COLOURS, MODE, NEXT_BUFFER, PALETTE, PERIOD, Stage, VIEW_SIZE,
};
use crate::system::TOP_SLICE;
use crate::{BitMap, Error, Helios, Host, Rect, SpriteCtrl, erase};

/// BPLCON2 with every hardware sprite in front of both playfields.
const SPRITES_IN_FRONT: u16 = 0x24;

/// How a slice keeps its background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Buffering {
    /// One buffer, drawn in while it shows. Each BOB saves and restores what it covers.
    Single,
    /// Two buffers that swap. Each BOB saves and restores what it covers.
    #[default]
    Double,
    /// Two buffers that swap, and a clean backdrop that is copied in at each pass.
    Triple,
}

/// How the display reads a slice's planes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DisplayMode {
    /// 1 to 6 planes. Six give extra half-brite.
    #[default]
    #[doc(alias = "EHB")]
    Lores,
    /// 1 to 4 planes, with pixels half as wide.
    Hires,
    /// Hold-and-modify, with 5 or 6 planes.
    Ham,
}

/// What [`Helios::make_slice`] needs. Pairs are (x, y).
///
/// ```
/// # use blitbob_helios::{BitMap, Buffering, SliceSpec};
/// # let background = BitMap::at(blitbob_blitter::ChipAddr(0x8000));
/// let mut spec = SliceSpec::new(background);
/// spec.buffering = Buffering::Triple;
/// spec.margin = [16, 16];
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SliceSpec {
    /// Gives the raster's size, depth and first contents. It is copied, and may then be freed.
    pub background: BitMap,
    /// Makes `background` itself the first buffer, so that drawing there shows. It must then outlive
    /// the slice. A triple-buffered slice never shares.
    pub shares_background: bool,
    /// A raster that is larger than `background`, which lies in its top left corner.
    pub size: Option<[i32; 2]>,
    /// The view's size. By default the raster less its margins, at most one PAL screen.
    pub view: Option<[i32; 2]>,
    /// Double by default.
    pub buffering: Buffering,
    /// The border on each side of the playfield. The view's corner starts just inside it.
    pub margin: [i32; 2],
    /// Whether the raster ends in a repeat of its first screen, so that it scrolls like a barrel.
    pub wrap: [bool; 2],
    /// Lores by default.
    pub mode: DisplayMode,
    /// Colours as 8-bit red, green and blue, of which the first 64 are kept. The display shows the
    /// top 4 bits of each.
    pub palette: Vec<[u8; 3]>,
}

impl SliceSpec {
    /// A double-buffered lores slice with no margins and no palette.
    pub fn new(background: BitMap) -> Self {
        Self {
            background,
            shares_background: false,
            size: None,
            view: None,
            buffering: Buffering::default(),
            margin: [0; 2],
            wrap: [false; 2],
            mode: DisplayMode::default(),
            palette: Vec::new(),
        }
    }

    /// Checks the specification, and returns the view's size and the periods of wrapping.
    fn measure(&self, raster: &Raster) -> Result<([i32; 2], [i32; 2])> {
        let (depths, screen) = match self.mode {
            DisplayMode::Lores => (1..=6, [320, 256]),
            DisplayMode::Hires => (1..=4, [640, 256]),
            DisplayMode::Ham => (5..=6, [320, 256]),
        };
        require(depths.contains(&raster.depth), || {
            let (least, most) = (depths.start(), depths.end());
            format!("a {:?} slice has {least} to {most} planes, not {}", self.mode, raster.depth)
        })?;

        let (mut view, mut period) = ([0; 2], [0; 2]);
        let sides = [(raster.bounds.width, "wide"), (raster.bounds.height, "high")];
        for (axis, (side, extent)) in sides.into_iter().enumerate() {
            let margin = self.margin[axis];
            require((0..=(side - 1) / 2).contains(&margin), || {
                format!("margins of {margin} do not fit a raster {side} {extent}")
            })?;
            let inner = side - 2 * margin;
            let size = self.view.map_or(inner.min(screen[axis]), |view| view[axis]);
            require((1..=side).contains(&size), || {
                format!("a view {size} {extent} does not fit a raster {side} {extent}")
            })?;
            require(!self.wrap[axis] || inner > size, || {
                format!("to wrap, a raster {side} {extent} must exceed its view and margins")
            })?;
            view[axis] = size;
            period[axis] = if self.wrap[axis] { inner - size } else { 0 };
        }
        Ok((view, period))
    }
}

handle! {
    /// The address of a slice's control structure, whose layout is private but for a few
/// [fields](Self::FIELDS).
    ///
    /// ```
    /// # use blitbob_helios::{Error, Helios, Host, Slice};
    /// # fn example(host: &mut impl Host, helios: Helios, slice: Slice) -> Result<(), Error> {
    /// slice.scroll_to(host, 40, 0)?;
    /// helios.pass(host)?;
    /// let picture = slice.finished(host)?.pixels(host, slice.finished_view(host)?)?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "SliceControl")]
    Slice
}

impl Slice {
    /// The most slices in one display.
    pub const MAX_INSTALLED: usize = 16;

    #[inline]
    pub(crate) fn check<H: Host + ?Sized>(self, host: &H) -> Result<ChipAddr> {
        if heap::holds(host, self.0, Kind::Slice) {
            return Ok(self.0);
        }
        Err(Error::BadHandle { address: self.0, expected: "a slice" })
    }

    /// How it keeps its background.
    #[inline]
    pub fn buffering<H: Host + ?Sized>(self, host: &H) -> Result<Buffering> {
        Ok(match BUFFERING.get(host, self.check(host)?) {
            0 => Buffering::Single,
            1 => Buffering::Double,
            _ => Buffering::Triple,
        })
    }

    /// How the display reads it.
    pub fn mode<H: Host + ?Sized>(self, host: &H) -> Result<DisplayMode> {
        Ok(match MODE.get(host, self.check(host)?) {
            0 => DisplayMode::Lores,
            1 => DisplayMode::Hires,
            _ => DisplayMode::Ham,
        })
    }

    /// The number of planes.
    pub fn depth<H: Host + ?Sized>(self, host: &H) -> Result<u8> {
        self.drawing(host)?.depth(host)
    }

    /// Both buffers. A single-buffered slice gives its one buffer twice.
    pub fn buffers<H: Host + ?Sized>(self, host: &H) -> Result<[BitMap; 2]> {
        let at = self.check(host)?;
        Ok(BUFFERS.map(|buffer| BitMap(buffer.get(host, at))))
    }

    /// The buffer that the next pass draws in, or that the present one is drawing in.
    pub fn drawing<H: Host + ?Sized>(self, host: &H) -> Result<BitMap> {
        Ok(self.buffers(host)?[stage::drawing_buffer(host, self)])
    }

    /// The buffer that the latest pass finished.
    pub fn finished<H: Host + ?Sized>(self, host: &H) -> Result<BitMap> {
        Ok(self.buffers(host)?[stage::finished_buffer(host, self)])
    }

    /// The part of the raster that the latest pass finished.
    pub fn finished_view<H: Host + ?Sized>(self, host: &H) -> Result<Rect> {
        Ok(Stage::finished(host, self)?.view)
    }

    /// The part of the raster that the next pass shows.
    pub fn view<H: Host + ?Sized>(self, host: &H) -> Result<Rect> {
        Ok(Stage::drawing(host, self)?.view_from(CORNER.get(host, self.0)))
    }

    /// Moves the view's corner from the next pass on. Past an edge of the raster it stops, or
    /// goes round if the slice wraps.
    #[doc(alias = "SETFIELD1POS")]
    pub fn scroll_to<H: Host + ?Sized>(self, host: &mut H, x: i32, y: i32) -> Result {
        let view = Stage::drawing(host, self)?.view_from([x, y]);
        CORNER.set(host, self.0, [view.x, view.y]);
        Ok(())
    }

    /// A triple-buffered slice's clean background. Changes to it show from the next pass.
    pub fn backdrop<H: Host + ?Sized>(self, host: &H) -> Result<Option<BitMap>> {
        Ok(Some(BitMap(BACKDROP.get(host, self.check(host)?))).filter(|it| it.0 != NULL))
    }

    /// The mask that [`Helios::make_slice_mask`] made last.
    pub fn mask<H: Host + ?Sized>(self, host: &H) -> Result<Option<BitMap>> {
        Ok(Some(BitMap(MASK.get(host, self.check(host)?))).filter(|it| it.0 != NULL))
    }

    /// The colours, as 8-bit red, green and blue.
    pub fn palette<H: Host + ?Sized>(self, host: &H) -> Result<&[[u8; 3]]> {
        let count = usize::from(COLOURS.get(host, self.check(host)?)).min(MAX_COLOURS);
        let bytes = host.ram().get((self.0 + PALETTE).0 as usize..).unwrap_or_default();
        Ok(bytes.as_chunks().0.get(..count).unwrap_or_default())
    }

    /// Replaces the colours. The display follows after the next pass.
    pub fn set_palette<H: Host + ?Sized>(self, host: &mut H, palette: &[[u8; 3]]) -> Result {
        let palette = &palette[..palette.len().min(MAX_COLOURS)];
        let at = self.check(host)?;
        COLOURS.set(host, at, palette.len() as u16);
        let bytes = host.ram_mut().iter_mut().skip((at + PALETTE).0 as usize);
        bytes.zip(palette.as_flattened()).for_each(|(byte, &part)| *byte = part);
        stage::unlist(host, self);
        Ok(())
    }

    /// The plane that its sprites meet in background collisions, or null.
    pub(crate) fn mask_plane<H: Host + ?Sized>(self, host: &H) -> Result<ChipAddr> {
        self.mask(host)?.map_or(Ok(NULL), |mask| mask.plane(host, 0))
    }
}

impl Helios {
    /// Makes a slice and fills its buffers with the background.
    #[doc(alias = "MAKESLICECONTROL")]
    pub fn make_slice<H: Host + ?Sized>(self, host: &mut H, spec: &SliceSpec) -> Result<Slice> {
        let background = spec.background.raster(host)?;
        let bounds = background.bounds;
        let [width, height] = spec.size.unwrap_or_default();
        require(width.max(height) <= BitMap::MAX_SIDE, || {
            format!("a raster's sides are at most {}", BitMap::MAX_SIDE)
        })?;
        let shape =
            Raster::shaped(width.max(bounds.width), height.max(bounds.height), background.depth);
        let (view, period) = spec.measure(&shape)?;
        let is_shared = spec.shares_background
            && spec.buffering != Buffering::Triple
            && (background.bounds, background.stride) == (shape.bounds, shape.stride);
        let homes = [BUFFERS[0], BUFFERS[1], BACKDROP];
        let homes = &homes[..=spec.buffering as usize][usize::from(is_shared)..];
        let bytes = u64::from(stage::SIZE) + homes.len() as u64 * u64::from(shape.footprint());
        let at = self.claim(host, bytes, Kind::Slice)?;
        let first = if is_shared { spec.background.0 } else { at + stage::SIZE };
        for buffer in BUFFERS {
            buffer.set(host, at, first);
        }
        // The 68000 code reads a BitMap's width from its pad word alone.
        bitmap::WIDTH.set(host, first, shape.bounds.width as u16);
        for (index, home) in (0..).zip(homes) {
            let bitmap = at + stage::SIZE + index * shape.footprint();
            home.set(host, at, bitmap);
            let raster = shape.build(host, bitmap);
            Transfer::set_up([0, 0], bounds).copy(host, &background, &raster);
        }
        host.wait_blitter();
        BUFFERING.set(host, at, spec.buffering as u16);
        MODE.set(host, at, spec.mode as u16);
        VIEW_SIZE.set(host, at, view);
        MARGIN.set(host, at, spec.margin);
        PERIOD.set(host, at, period);
        NEXT_BUFFER.set(host, at, false);
        band::BPLCON2.set(host, at, SPRITES_IN_FRONT);
        for corner in [CORNER, CORNERS[0], CORNERS[1]] {
            corner.set(host, at, spec.margin);
        }
        Slice(at).set_palette(host, &spec.palette)?;
        Ok(Slice(at))
    }

    /// The installed slices, from the top of the display down.
    pub fn slices<H: Host + ?Sized>(self, host: &H) -> Result<Vec<Slice>> {
        self.check(host)?;
        let (mut slices, mut at) = (Vec::new(), TOP_SLICE.get(host, self.0));
        while at != NULL {
            if slices.len() == Slice::MAX_INSTALLED || !heap::holds(host, at, Kind::Slice) {
                return Err(Error::Damaged { what: "list of slices", near: at });
            }
            slices.push(Slice(at));
            at = BELOW.get(host, at);
        }
        Ok(slices)
    }

    /// Adds a slice at the bottom of the display, unless it is installed.
    #[doc(alias = "INSTALLSLICECONTROL")]
    pub fn install_slice<H: Host + ?Sized>(self, host: &mut H, slice: Slice) -> Result {
        slice.check(host)?;
        let mut slices = self.slices(host)?;
        if slices.contains(&slice) {
            return Ok(());
        }
        require(slices.len() < Slice::MAX_INSTALLED, || {
            format!("a display has at most {} slices", Slice::MAX_INSTALLED)
        })?;
        slices.push(slice);
        INSTALLED.set(host, slice.0, true);
        self.stack(host, &slices)
    }

    /// Takes a slice off the display. Its sprites count as hidden until it returns.
    #[doc(alias = "REMOVESLICECONTROL")]
    pub fn remove_slice<H: Host + ?Sized>(self, host: &mut H, slice: Slice) -> Result {
        if !INSTALLED.get(host, slice.check(host)?) {
            return Ok(());
        }
        let mut slices = self.slices(host)?;
        slices.retain(|&other| other != slice);
        INSTALLED.set(host, slice.0, false);
        self.stack(host, &slices)
    }

    /// Makes these the installed slices. A rear playfield goes behind its front one.
    pub(crate) fn stack<H: Host + ?Sized>(self, host: &mut H, slices: &[Slice]) -> Result {
        let mut slices = slices.to_vec();
        let places = slices.clone();
        slices.sort_by_key(|&slice| {
            let front = slice.playfields(host).map_or(slice, |[front, _]| front);
            let place = |wanted| places.iter().position(|&it| it == wanted);
            (place(front).or(place(slice)), slice != front)
        });
        let mut below = NULL;
        for &slice in slices.iter().rev() {
            BELOW.set(host, slice.0, below);
            stage::unlist(host, slice);
            below = slice.0;
        }
        TOP_SLICE.set(host, self.0, below);
        self.show(host, &slices)
    }

    /// Makes a one-plane picture of where the background is not colour 0, leaving BOBs out, and
    /// has the slice's sprites collide with it. An earlier mask stays the caller's to free.
    #[doc(alias = "MAKESLICEMASK")]
    pub fn make_slice_mask<H: Host + ?Sized>(self, host: &mut H, slice: Slice) -> Result<BitMap> {
        let stage = Stage::drawing(host, slice)?;
        let clean = slice.backdrop(host)?.map_or(Ok(stage.raster), |it| it.raster(host))?;
        let covered = erase::pending(host, &stage)?;
        let shape = Raster::shaped(clean.bounds.width, clean.bounds.height, 1);
        let at = self.claim(host, shape.footprint().into(), Kind::SliceMask)?;
        let mask = shape.build(host, at);
        Transfer::set_up([0, 0], clean.bounds).flatten(host, &clean, &mask);
        for (area, saved) in covered {
            Transfer::set_up([0, 0], area).flatten(host, &saved, &mask);
        }
        host.wait_blitter();
        let previous = slice.mask(host)?;
        self.replace_mask(host, slice, at)?;
        if let Some(previous) = previous {
            heap::release(host, previous.0, Kind::SliceMask);
        }
        Ok(BitMap(at))
    }

    /// Changes a slice's mask, for all its sprites that were not given another.
    fn replace_mask<H: Host + ?Sized>(self, host: &mut H, slice: Slice, mask: ChipAddr) -> Result {
        let old = slice.mask_plane(host)?;
        MASK.set(host, slice.0, mask);
        let new = slice.mask_plane(host)?;
        for block in self.blocks(host, Kind::Record)? {
            if let Some(sprite) = Object::load(host, block.at).filter(|object| !object.is_anim)
                && sprite.get(host, SpriteCtrl::DSControl) == slice.0
                && sprite.get(host, SpriteCtrl::TgtMaskPlane) == old
            {
                sprite.set(host, SpriteCtrl::TgtMaskPlane, new);
            }
        }
        Ok(())
    }

    pub(crate) fn free_slice_mask<H: Host + ?Sized>(self, host: &mut H, mask: ChipAddr) -> Result {
        for slice in self.blocks(host, Kind::Slice)? {
            if MASK.get(host, slice.at) == mask {
                self.replace_mask(host, Slice(slice.at), NULL)?;
            }
        }
        heap::release(host, mask, Kind::SliceMask);
        Ok(())
    }

    pub(crate) fn free_slice<H: Host + ?Sized>(self, host: &mut H, slice: Slice) -> Result {
        self.remove_slice(host, slice)?;
        if let Some(mask) = slice.mask(host)? {
            self.free_slice_mask(host, mask.0)?;
        }
        erase::abandon(host, slice)?;
        for field in slice.playfields(host).into_iter().flatten() {
            band::FRONT.set(host, field.0, NULL);
            band::REAR.set(host, field.0, NULL);
            stage::unlist(host, field);
        }
        heap::release(host, slice.0, Kind::Slice);
        Ok(())
    }
}
