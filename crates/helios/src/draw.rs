//! A sprite's planes as its fields describe them, and the cookie-cut.

use blitbob_blitter::ChipAddr;

use crate::bitmap::{BYTES_PER_ROW, PLANES, Raster, row_bytes};
use crate::blit::{self, ALL_CHANNELS, MAX_HEIGHT, MAX_WIDTH, Transfer};
use crate::error::Result;
use crate::field::{NULL, WILD, fits, peek};
use crate::heap::{self, Kind};
use crate::object::Object;
use crate::stage::{BUFFERS, DIRTY, Stage};
use crate::{Buffering, Error, Field, Helios, Host, Purpose, Rect, Slice, SpriteCtrl};

/// A field that points to one plane, and the field with that plane's BitMap.
pub(crate) type PlaneFields = [Field<SpriteCtrl, ChipAddr>; 2];
pub(crate) const MASK: PlaneFields = [SpriteCtrl::MaskPlane, SpriteCtrl::MaskBMap];
pub(crate) const COLLISION: PlaneFields = [SpriteCtrl::CollPlane, SpriteCtrl::CollMask];

pub(crate) const TARGETS: [Field<SpriteCtrl, ChipAddr>; 2] =
    [SpriteCtrl::TgtPlanes1, SpriteCtrl::TgtPlanes2];
const WRONG_SLICE: &str = "is not from the slice in DSControl; INITSPRITE moves a sprite";

/// These are for sprites only; an animation has them done to its image.
impl Object {
    #[inline]
    fn number<H: Host + ?Sized>(
        self,
        host: &H,
        field: Field<SpriteCtrl, u16>,
        most: i32,
        problem: &'static str,
    ) -> Result<i32> {
        match field.get(host, self.address).into() {
            value if (1..=most).contains(&value) => Ok(value),
            value => Err(self.fault(field, value.into(), problem)),
        }
    }

    #[inline]
    pub(crate) fn size<H: Host + ?Sized>(self, host: &H) -> Result<Rect> {
        let width = self.number(host, SpriteCtrl::Width, MAX_WIDTH, "is not from 1 to 1008")?;
        let height = self.number(host, SpriteCtrl::Height, MAX_HEIGHT, "is not from 1 to 1024")?;
        Ok(Rect::new(0, 0, width, height))
    }

    /// The buffer that the sprite is next drawn in.
    #[inline]
    pub(crate) fn stage<H: Host + ?Sized>(self, host: &H) -> Result<Stage> {
        let slice = SpriteCtrl::DSControl.get(host, self.address);
        if slice == NULL {
            return Err(Error::Uninitialised { address: self.address });
        } else if !heap::holds(host, slice, Kind::Slice) {
            return Err(self.fault(SpriteCtrl::DSControl, slice.0.into(), "is not a slice"));
        }
        for (field, buffer) in TARGETS.into_iter().zip(BUFFERS) {
            let planes = field.get(host, self.address);
            if planes != buffer.get(host, slice) + PLANES {
                return Err(self.fault(field, planes.0.into(), WRONG_SLICE));
            }
        }
        let stage = Stage::drawing(host, Slice(slice))?;
        match SpriteCtrl::TgtBPR.get(host, self.address) {
            stride if i32::from(stride) == stage.raster.stride => Ok(stage),
            stride => Err(self.fault(SpriteCtrl::TgtBPR, stride.into(), WRONG_SLICE)),
        }
    }

    #[inline]
    fn shape(size: Rect, stride: u16, depth: u8) -> Option<Raster> {
        let sound = stride & 1 == 0 && (row_bytes(size.width)..=2048).contains(&stride.into());
        sound.then(|| Raster {
            stride: stride.into(),
            ..Raster::shaped(size.width, size.height, depth)
        })
    }

    #[inline]
    fn own_shape<H: Host + ?Sized>(self, host: &H, size: Rect, depth: u8) -> Result<Raster> {
        let stride = SpriteCtrl::BPR.get(host, self.address);
        Self::shape(size, stride, depth).ok_or_else(|| {
            self.fault(SpriteCtrl::BPR, stride.into(), "is odd, over 2048 or too small for Width")
        })
    }

    #[inline]
    pub(crate) fn image<H: Host + ?Sized>(self, host: &H, size: Rect) -> Result<Raster> {
        let depth = self.number(host, SpriteCtrl::Depth, 8, "is not from 1 to 8")?;
        let mut image = self.own_shape(host, size, depth as u8)?;
        let (field, array) = (SpriteCtrl::ImgPlanes, SpriteCtrl::ImgPlanes.get(host, self.address));
        if !fits(host, array, 4 * depth as u32) {
            return Err(self.fault(field, array.0.into(), WILD));
        } else if image.locate(host, array).is_some() {
            let problem = "lists fewer than Depth planes that lie in chip RAM";
            return Err(self.fault(field, array.0.into(), problem));
        }
        Ok(image)
    }

    /// A mask. Its rows are as long as its BitMap's if it belongs to that, else as the image's.
    #[inline]
    pub(crate) fn plane<H: Host + ?Sized>(
        self,
        host: &H,
        [field, bitmap_field]: PlaneFields,
        size: Rect,
    ) -> Result<Raster> {
        let (plane, bitmap) = (field.get(host, self.address), bitmap_field.get(host, self.address));
        let mut raster = if bitmap != NULL && plane != NULL && plane == peek(host, bitmap + PLANES)
        {
            Self::shape(size, BYTES_PER_ROW.get(host, bitmap), 1).ok_or_else(|| {
                self.fault(bitmap_field, bitmap.0.into(), "has rows that do not suit Width")
            })?
        } else {
            self.own_shape(host, size, 1)?
        };
        raster.planes[0] = plane;
        if fits(host, plane, raster.extent()) {
            Ok(raster)
        } else {
            Err(self.fault(field, plane.0.into(), WILD))
        }
    }
}

impl Helios {
    /// Saves the background and draws `sprite` at `place`, for `object`, clipped to the raster.
    #[inline]
    pub(crate) fn draw<H: Host + ?Sized>(
        self,
        host: &mut H,
        object: Object,
        sprite: Object,
        stage: &Stage,
        place: Rect,
    ) -> Result {
        let Some(to) = place.overlap(stage.raster.bounds) else { return Ok(()) };
        let image = sprite.image(host, place)?;
        let mask = sprite.plane(host, MASK, place)?;
        if stage.buffering == Buffering::Triple {
            let dirty = DIRTY[stage.buffer];
            dirty.set(host, stage.slice.0, dirty.get(host, stage.slice.0).hull(to));
        } else if self.flags(host, Some(object)).saves() {
            self.save(host, object, stage, place, to)?;
        }

        let (at, target) = (sprite.address, &stage.raster);
        let cookie_cut = SpriteCtrl::Channels.get(host, at) & ALL_CHANNELS
            | SpriteCtrl::Minterm.get(host, at) & 0xFF;
        let on_off = SpriteCtrl::PlaneOnOff.get(host, at);
        let from = [to.x - place.x, to.y - place.y];
        let transfer = Transfer { purpose: Purpose::Draw, object: Some(object.address), from, to };
        let strides = [mask.stride, image.stride, target.stride];
        let (size, modulo) = transfer.run(host, strides, target.depth, |plane| {
            let filler = if on_off >> plane & 1 == 0 { blit::CLEAR } else { blit::SET };
            let control = if plane < image.depth.into() { cookie_cut } else { filler };
            (control, [mask.planes[0], image.planes[plane], target.planes[plane]])
        });

        let (x, y, offset) = [
            (SpriteCtrl::LastXPos1, SpriteCtrl::LastYPos1, SpriteCtrl::TgtOff1),
            (SpriteCtrl::LastXPos2, SpriteCtrl::LastYPos2, SpriteCtrl::TgtOff2),
        ][stage.buffer];
        x.set(host, at, place.x as i16);
        y.set(host, at, place.y as i16);
        offset.set(host, at, (to.y * target.stride + to.x / 16 * 2) as u32);
        SpriteCtrl::BltSize.set(host, at, size);
        SpriteCtrl::TgtMod.set(host, at, modulo);
        Ok(())
    }
}
