//! The life of a sprite: initialising, cloning, installing and removing it.

use blitbob_blitter::ChipAddr;

use crate::bitmap::{PLANES, Raster, row_bytes};
use crate::blit::{ALL_CHANNELS, COOKIE_CUT, Transfer};
use crate::draw::{COLLISION, MASK, TARGETS};
use crate::error::Result;
use crate::field::{self, NULL, handle, peek};
use crate::heap::{self, Kind};
use crate::object::{MADE_MASK, Object};
use crate::stage::{CORNER, MARGIN, Stage};
use crate::{BitMap, Error, Event, Field, Helios, Host, Rect, Slice, SpriteCtrl, erase};

const SIZE: u32 = SpriteCtrl::LAYOUT.size;

handle! {
    /// The address of a [`SpriteCtrl`].
    ///
    /// ```
    /// # use blitbob_helios::{Error, Helios, Host, Sprite, SpriteCtrl};
    /// # fn example(host: &mut impl Host, helios: Helios, original: Sprite) -> Result<(), Error> {
    /// let ball = helios.clone_sprite(host, original)?;
    /// ball.set(host, SpriteCtrl::XPos, 40);
    /// ball.set_velocity(host, 2, -1);
    /// helios.install_sprite(host, ball)?;
    /// # Ok(()) }
    /// ```
    #[doc(alias = "BOB")]
    Sprite with SpriteCtrl
}

impl Sprite {
    /// Stores a velocity in `UserData1` and `UserData2`, and points `XAdd` and `YAdd` there.
    pub fn set_velocity<H: Host + ?Sized>(self, host: &mut H, x: i16, y: i16) {
        self.set(host, SpriteCtrl::UserData1, x);
        self.set(host, SpriteCtrl::UserData2, y);
        self.set(host, SpriteCtrl::XAdd, self.address_of(SpriteCtrl::UserData1));
        self.set(host, SpriteCtrl::YAdd, self.address_of(SpriteCtrl::UserData2));
    }

    /// Flashes it for some passes. It is hidden while that bit of the falling count is set.
    #[doc(alias = "FLASHSPRITE")]
    pub fn flash<H: Host + ?Sized>(self, host: &mut H, bit: u16, passes: u16) {
        self.set(host, SpriteCtrl::FlashBit, bit);
        self.set(host, SpriteCtrl::Flash, passes);
    }
}

/// A new sprite and its blank planes.
pub(crate) struct Blank {
    pub sprite: Object,
    pub image: Raster,
    pub mask: Raster,
    pub collision: Raster,
}

impl Object {
    fn bitmap<H: Host + ?Sized>(
        self,
        host: &H,
        field: Field<SpriteCtrl, ChipAddr>,
    ) -> Result<Raster> {
        let at = self.get(host, field);
        BitMap(at).raster(host).map_err(|_| self.fault(field, at.0.into(), "is not a BitMap"))
    }

    /// Like `bitmap`, for a BitMap that must cover the sprite.
    fn cover<H: Host + ?Sized>(
        self,
        host: &H,
        field: Field<SpriteCtrl, ChipAddr>,
    ) -> Result<Raster> {
        let raster = self.bitmap(host, field)?;
        if raster.bounds.contains(self.size(host)?) {
            return Ok(raster);
        }
        Err(self.fault(field, self.get(host, field).0.into(), "is smaller than Width x Height"))
    }
}

impl Helios {
    /// A sprite that the handler made or has initialised.
    fn known<H: Host + ?Sized>(self, host: &H, sprite: Sprite) -> Result<Object> {
        let address = sprite.0;
        match self.find(host, address)? {
            Some(object) if !object.is_anim => Ok(object),
            None if heap::holds(host, address, Kind::User) => Err(Error::Uninitialised { address }),
            _ => Err(Error::BadHandle { address, expected: "a sprite that the handler knows" }),
        }
    }

    /// Allocates a sprite in one block with its three `BitMaps`, starting from a copy of `model`.
    pub(crate) fn blank_sprite<H: Host + ?Sized>(
        self,
        host: &mut H,
        size: Rect,
        depth: u8,
        model: Option<Sprite>,
    ) -> Result<Blank> {
        let shapes = [depth, 1, 1].map(|depth| Raster::shaped(size.width, size.height, depth));
        let bytes = SIZE + shapes.iter().map(Raster::footprint).sum::<u32>();
        let at = self.claim(host, bytes.into(), Kind::Sprite)?;
        SpriteCtrl::Flags.set(host, at, 1);
        if let Some(model) = model {
            field::copy(host, model.0, at, SIZE);
            SpriteCtrl::ID.set(host, at, 0);
        }
        let sprite =
            self.enrol(host, at, false).inspect_err(|_| heap::release(host, at, Kind::Sprite))?;
        let image_at = at + SIZE;
        let mask_at = image_at + shapes[0].footprint();
        let collision_at = mask_at + shapes[1].footprint();
        let image = shapes[0].build(host, image_at);
        let [mask, collision] = [(MASK, mask_at), (COLLISION, collision_at)].map(|(fields, at)| {
            let raster = shapes[1].build(host, at);
            sprite.set(host, fields[0], raster.planes[0]);
            sprite.set(host, fields[1], at);
            raster
        });
        sprite.set(host, SpriteCtrl::ImgBMap, image_at);
        sprite.set(host, SpriteCtrl::ImgPlanes, image_at + PLANES);
        sprite.set(host, SpriteCtrl::Width, size.width as u16);
        sprite.set(host, SpriteCtrl::Height, size.height as u16);
        sprite.set(host, SpriteCtrl::Depth, depth.into());
        sprite.set(host, SpriteCtrl::BPR, image.stride as u16);
        Ok(Blank { sprite, image, mask, collision })
    }

    /// Locks a sprite to a slice, allocates its save buffers and fills in its blitter fields.
    ///
    /// A SpriteCtrl built by hand needs only `ImgBMap`. Its `Width` and `Height` default to that
    /// BitMap's, its mask to the OR of the planes, and its collision plane to the mask.
    #[doc(alias = "INITSPRITE")]
    pub fn init_sprite<H: Host + ?Sized>(
        self,
        host: &mut H,
        slice: Slice,
        sprite: Sprite,
    ) -> Result {
        slice.check(host)?;
        let is_new = self.find(host, sprite.0)?.is_none();
        let object = self.enrol(host, sprite.0, false)?;
        let result = self.adopt_planes(host, object).and_then(|()| self.lock(host, object, slice));
        host.wait_blitter();
        if result.is_err() && is_new {
            self.forget(host, object)?;
        }
        result
    }

    /// Derives the plane fields from the BitMap fields.
    fn adopt_planes<H: Host + ?Sized>(self, host: &mut H, sprite: Object) -> Result {
        let whole = sprite.bitmap(host, SpriteCtrl::ImgBMap)?.bounds;
        for (field, side) in [(SpriteCtrl::Width, whole.width), (SpriteCtrl::Height, whole.height)]
        {
            if sprite.get(host, field) == 0 {
                sprite.set(host, field, side as u16);
            }
        }
        let (image, size) = (sprite.cover(host, SpriteCtrl::ImgBMap)?, sprite.size(host)?);
        sprite.set(host, SpriteCtrl::ImgPlanes, sprite.get(host, SpriteCtrl::ImgBMap) + PLANES);
        sprite.set(host, SpriteCtrl::Depth, image.depth.into());
        sprite.set(host, SpriteCtrl::BPR, image.stride as u16);

        if MASK.iter().all(|&field| sprite.get(host, field) == NULL) {
            // With the image's row length it can serve as CollPlane too.
            let made = self.make_bitmap(host, 8 * image.stride, size.height, 1)?;
            heap::release(host, MADE_MASK.get(host, sprite.record), Kind::BitMap);
            MADE_MASK.set(host, sprite.record, made.0);
            sprite.set(host, SpriteCtrl::MaskBMap, made.0);
            let mask = made.raster(host)?;
            Transfer::set_up([0, 0], size).flatten(host, &image, &mask);
        }
        if sprite.get(host, SpriteCtrl::MaskBMap) != NULL {
            let mask = sprite.cover(host, SpriteCtrl::MaskBMap)?;
            sprite.set(host, SpriteCtrl::MaskPlane, mask.planes[0]);
        }

        // A plane that the user chose stays. None, or the one that came with the sprite, gives way.
        let plane = sprite.get(host, SpriteCtrl::CollPlane);
        let built_in = heap::Block::find(host, sprite.address).is_some_and(|block| {
            block.kind == Kind::Sprite && (block.at..block.at + block.room()).contains(&plane)
        });
        if sprite.get(host, SpriteCtrl::CollMask) != NULL && (plane == NULL || built_in) {
            let collision = sprite.cover(host, SpriteCtrl::CollMask)?;
            sprite.set(host, SpriteCtrl::CollPlane, collision.planes[0]);
        } else if plane == NULL {
            sprite.set(host, SpriteCtrl::CollPlane, sprite.get(host, SpriteCtrl::MaskPlane));
            if sprite.plane(host, MASK, size)?.stride != image.stride {
                sprite.set(host, SpriteCtrl::CollMask, sprite.get(host, SpriteCtrl::MaskBMap));
            }
        }
        Ok(())
    }

    /// Fills in all that depends on the slice.
    fn lock<H: Host + ?Sized>(self, host: &mut H, sprite: Object, slice: Slice) -> Result {
        let (size, stage) = (sprite.size(host)?, Stage::drawing(host, slice)?);
        self.allocate_saves(host, sprite, &stage)?;
        let old = Slice(sprite.get(host, SpriteCtrl::DSControl)).mask_plane(host).unwrap_or(NULL);
        if [NULL, old].contains(&sprite.get(host, SpriteCtrl::TgtMaskPlane)) {
            sprite.set(host, SpriteCtrl::TgtMaskPlane, slice.mask_plane(host)?);
        }
        for (field, buffer) in TARGETS.into_iter().zip(slice.buffers(host)?) {
            sprite.set(host, field, buffer.0 + PLANES);
        }
        let (bytes, [x_margin, y_margin]) = (row_bytes(size.width), MARGIN.get(host, slice.0));
        sprite.set(host, SpriteCtrl::DSControl, slice.0);
        sprite.set(host, SpriteCtrl::BltSize, ((size.height << 6) | (bytes / 2)) as u16);
        sprite.set(host, SpriteCtrl::Channels, ALL_CHANNELS);
        sprite.set(host, SpriteCtrl::Minterm, COOKIE_CUT);
        sprite.set(host, SpriteCtrl::TgtMod, (stage.raster.stride - bytes) as i16);
        sprite.set(host, SpriteCtrl::TgtBPR, stage.raster.stride as u16);
        sprite.set(host, SpriteCtrl::BackDrop, slice.backdrop(host)?.map_or(NULL, |it| it.0));
        sprite.set(host, SpriteCtrl::XOffPtr, slice.0 + CORNER.offset());
        sprite.set(host, SpriteCtrl::YOffPtr, slice.0 + CORNER.offset() + 2);
        sprite.set(host, SpriteCtrl::DBFlag, stage.buffering as u16);
        sprite.set(host, SpriteCtrl::XMargin, x_margin as i16);
        sprite.set(host, SpriteCtrl::YMargin, y_margin as i16);
        sprite.stand_alone(host);
        Ok(())
    }

    fn allocate_saves<H: Host + ?Sized>(
        self,
        host: &mut H,
        sprite: Object,
        stage: &Stage,
    ) -> Result {
        erase::disown_saves(host, sprite);
        let count = [1, 2, 0][stage.buffering as usize];
        for buffer in 0..count {
            self.save_buffer(host, sprite, &Stage { buffer, ..*stage }, sprite.size(host)?)?;
        }
        Ok(())
    }

    /// Copies a sprite with its image, masks and initialisation. The copy is not installed.
    ///
    /// The user's pointers are copied as they are; [`Event::ClonePointer`] reports each one that
    /// aims into the original.
    #[doc(alias = "CLONESPRITE")]
    pub fn clone_sprite<H: Host + ?Sized>(self, host: &mut H, original: Sprite) -> Result<Sprite> {
        let model = self.known(host, original)?;
        let size = model.size(host)?;
        let (image, mask) = (model.image(host, size)?, model.plane(host, MASK, size)?);
        let is_set = |field| model.get(host, field) != NULL;
        let collision = is_set(COLLISION[0]).then(|| model.plane(host, COLLISION, size));
        let stage = is_set(SpriteCtrl::DSControl).then(|| model.stage(host));
        let (collision, stage) = (collision.transpose()?, stage.transpose()?);

        let blank = self.blank_sprite(host, size, image.depth, Some(original))?;
        let (sprite, transfer) = (blank.sprite, Transfer::set_up([0, 0], size));
        transfer.copy(host, &image, &blank.image);
        transfer.copy(host, &mask, &blank.mask);
        match collision {
            Some(collision) => transfer.copy(host, &collision, &blank.collision),
            None => sprite.set(host, SpriteCtrl::CollPlane, NULL),
        }
        host.wait_blitter();
        sprite.set(host, SpriteCtrl::Running, 0);
        sprite.set(host, SpriteCtrl::OnScreen, 0);
        sprite.stand_alone(host);
        if let Some(Err(error)) = stage.map(|stage| self.allocate_saves(host, sprite, &stage)) {
            self.free_object(host, sprite)?;
            return Err(error);
        }

        let clone = Sprite(sprite.address);
        for field in [SpriteCtrl::XPosPtr, SpriteCtrl::YPosPtr, SpriteCtrl::XAdd, SpriteCtrl::YAdd]
        {
            if (original.0..original.0 + SIZE).contains(&peek(host, clone.address_of(field))) {
                host.note(Event::ClonePointer { clone, original, field: field.name() });
            }
        }
        Ok(clone)
    }

    /// Makes the mask and the collision plane the OR of the image's planes, after a redraw.
    pub fn remake_masks<H: Host + ?Sized>(self, host: &mut H, sprite: Sprite) -> Result {
        let sprite = self.known(host, sprite)?;
        let size = sprite.size(host)?;
        let image = sprite.image(host, size)?;
        for fields in [MASK, COLLISION] {
            if sprite.get(host, fields[0]) != NULL {
                let mask = sprite.plane(host, fields, size)?;
                Transfer::set_up([0, 0], size).flatten(host, &image, &mask);
                host.wait_blitter();
            }
        }
        Ok(())
    }

    /// Puts an initialised sprite on top of all others, unless it is installed.
    #[doc(alias = "INSTALLSPRITE")]
    pub fn install_sprite<H: Host + ?Sized>(self, host: &mut H, sprite: Sprite) -> Result {
        let sprite = self.known(host, sprite)?;
        if !sprite.is_running(host) {
            sprite.stage(host)?;
            sprite.stand_alone(host);
            self.link(host, sprite);
        }
        Ok(())
    }

    /// Stops a sprite, if it is installed. Each buffer is cleaned at its next turn.
    #[doc(alias = "REMOVESPRITE")]
    pub fn remove_sprite<H: Host + ?Sized>(self, host: &mut H, sprite: Sprite) -> Result {
        self.remove_at(host, sprite.0, false)
    }

    /// Takes every sprite off the list. No removal hook runs, and Running stays as it is.
    #[doc(alias = "CLEARSPRITES")]
    pub fn clear_sprites<H: Host + ?Sized>(self, host: &mut H) -> Result {
        self.unlink_all(host, false)
    }
}
