//! Sets of sprites cut from a sheet.

use blitbob_blitter::ChipAddr;

use crate::bitmap::Raster;
use crate::blit::{MAX_HEIGHT, MAX_WIDTH, Transfer};
use crate::error::{Result, require};
use crate::field::{NULL, handle, peek, poke, private_fields};
use crate::heap::{self, Block, Kind};
use crate::object::SET_ENTRY;
use crate::sprite::Blank;
use crate::{BitMap, Error, Helios, Host, Rect, Slice, Sprite};

private_fields! { 0;
    COUNT: u16,
    SIZE: [i32; 2],
    DEPTH: u16,
    => TABLE
}

handle! {
    /// The address of a table of sprites: words for their count, width, height and depth, then
    /// a pointer to each. The entry of a sprite that was freed by itself is null.
    ///
    /// ```
    /// # use blitbob_helios::{BitMap, Error, Helios, Host, Rect};
    /// # fn example(host: &mut impl Host, helios: Helios, sheet: BitMap) -> Result<(), Error> {
    /// let set = helios.make_sprite_set(host, sheet, Rect::new(24, 0, 14, 9), 9)?;
    /// let last = set.sprite(host, set.count(host)? - 1)?;
    /// # Ok(()) }
    /// ```
    SpriteSet
}

impl SpriteSet {
    /// The number of sprites.
    pub fn count<H: Host + ?Sized>(self, host: &H) -> Result<u16> {
        let count = COUNT.get(host, self.0);
        Block::find(host, self.0)
            .filter(|block| block.kind == Kind::Set && block.room() >= TABLE + 4 * u32::from(count))
            .map(|_| count)
            .ok_or(Error::BadHandle { address: self.0, expected: "a sprite set" })
    }

    /// One of the sprites, counted from 0.
    pub fn sprite<H: Host + ?Sized>(self, host: &H, index: u16) -> Result<Sprite> {
        let count = self.count(host)?;
        require(index < count, || format!("a set of {count} has no sprite number {index}"))?;
        Ok(Sprite(peek(host, self.entry(index))))
    }

    pub(crate) fn entry(self, index: u16) -> ChipAddr {
        self.0 + TABLE + 4 * u32::from(index)
    }
}

/// The corners of the images: left to right from `first`, then row by row from the left edge.
fn corners(sheet: Rect, first: Rect) -> impl Iterator<Item = [i32; 2]> {
    let next = move |at: &Rect| {
        let beside = Rect { x: at.right(), ..*at };
        Some(if sheet.contains(beside) { beside } else { Rect { x: 0, y: at.bottom(), ..*at } })
    };
    let images = std::iter::successors(Some(first), next);
    images.take_while(move |&image| sheet.contains(image)).map(|image| [image.x, image.y])
}

fn all_corners(sheet: Rect, first: Rect, count: u16) -> Result<Vec<[i32; 2]>> {
    let corners: Vec<_> = corners(sheet, first).take(count.into()).collect();
    if corners.len() < count.into() {
        let Rect { width, height, .. } = sheet;
        return Err(Error::SheetTooSmall { width, height, room: corners.len() as u16, count });
    }
    Ok(corners)
}

pub(crate) fn free_images<H: Host + ?Sized>(host: &mut H, set: ChipAddr) {
    for index in 0..COUNT.get(host, set) {
        heap::release(host, peek(host, SpriteSet(set).entry(index)), Kind::BitMap);
    }
    heap::release(host, set, Kind::ImageSet);
}

impl Helios {
    fn make_table<H: Host + ?Sized>(
        self,
        host: &mut H,
        kind: Kind,
        size: Rect,
        depth: u8,
        count: u16,
    ) -> Result<SpriteSet> {
        let set = SpriteSet(self.claim(host, (TABLE + 4 * u32::from(count)).into(), kind)?);
        COUNT.set(host, set.0, count);
        SIZE.set(host, set.0, [size.width, size.height]);
        DEPTH.set(host, set.0, depth.into());
        Ok(set)
    }

    /// Cuts `count` images from a sheet, into a table that is laid out as a sprite set but holds
    /// `BitMap`s. [`free`](Self::free) frees them with it.
    #[doc(alias = "MAKEIMAGESET")]
    pub fn make_image_set<H: Host + ?Sized>(
        self,
        host: &mut H,
        sheet: BitMap,
        first: Rect,
        count: u16,
    ) -> Result<ChipAddr> {
        let sheet = sheet.raster(host)?;
        require(count > 0 && !first.is_empty(), || {
            "a set needs at least one image of one pixel".into()
        })?;
        let corners = all_corners(sheet.bounds, first, count)?;
        let set = self.make_table(host, Kind::ImageSet, first, sheet.depth, count)?;
        for (index, corner) in (0..count).zip(corners) {
            let image = self
                .make_bitmap(host, first.width, first.height, sheet.depth)
                .inspect_err(|_| free_images(host, set.0))?;
            poke(host, set.entry(index), image.0);
            let image = image.raster(host)?;
            Transfer::set_up(corner, image.bounds).cut(host, &sheet, &image);
        }
        host.wait_blitter();
        Ok(set.0)
    }

    /// Cuts `count` sprites from a sheet, the first at `first`. Colour 0 is transparent.
    #[doc(alias = "MAKESPRITESET")]
    pub fn make_sprite_set<H: Host + ?Sized>(
        self,
        host: &mut H,
        sheet: BitMap,
        first: Rect,
        count: u16,
    ) -> Result<SpriteSet> {
        self.make_masked_sprite_set(host, sheet, sheet, first, count)
    }

    /// Like [`make_sprite_set`](Self::make_sprite_set), but a pixel is opaque where the same pixel
    /// of `mask` is not 0.
    pub fn make_masked_sprite_set<H: Host + ?Sized>(
        self,
        host: &mut H,
        sheet: BitMap,
        mask: BitMap,
        first: Rect,
        count: u16,
    ) -> Result<SpriteSet> {
        let (sheet, mask) = (sheet.raster(host)?, mask.raster(host)?);
        let Rect { width, height, .. } = first;
        require((1..=MAX_WIDTH).contains(&width) && (1..=MAX_HEIGHT).contains(&height), || {
            format!("a sprite is 1 x 1 to {MAX_WIDTH} x {MAX_HEIGHT}, not {width} x {height}")
        })?;
        require(count > 0, || "a set needs at least one sprite".into())?;
        require(mask.bounds.contains(sheet.bounds), || {
            "the mask is smaller than its sheet".into()
        })?;
        let corners = all_corners(sheet.bounds, first, count)?;
        let set = self.make_table(host, Kind::Set, first, sheet.depth, count)?;
        for (index, corner) in (0..count).zip(corners) {
            let blank = match self.blank_sprite(host, first, sheet.depth, None) {
                Ok(blank) => blank,
                Err(error) => return self.free_set(host, set).and(Err(error)),
            };
            poke(host, set.entry(index), blank.sprite.address);
            SET_ENTRY.set(host, blank.sprite.record, set.entry(index));
            cut_out(host, &sheet, &mask, corner, &blank);
        }
        Ok(set)
    }

    /// Initialises every sprite of a set; see [`init_sprite`](Self::init_sprite).
    #[doc(alias = "INITSPRITESET")]
    pub fn init_sprite_set<H: Host + ?Sized>(
        self,
        host: &mut H,
        slice: Slice,
        set: SpriteSet,
    ) -> Result {
        for index in 0..set.count(host)? {
            let sprite = set.sprite(host, index)?;
            if sprite.0 != NULL {
                self.init_sprite(host, slice, sprite)?;
            }
        }
        Ok(())
    }

    pub(crate) fn free_set<H: Host + ?Sized>(self, host: &mut H, set: SpriteSet) -> Result {
        for index in 0..set.count(host)? {
            // A removal hook may free the set first.
            if !heap::holds(host, set.0, Kind::Set) {
                break;
            }
            if let Some(sprite) = self.find(host, peek(host, set.entry(index)))? {
                self.free_object(host, sprite)?;
            }
        }
        heap::release(host, set.0, Kind::Set);
        Ok(())
    }
}

fn cut_out<H: Host + ?Sized>(
    host: &mut H,
    sheet: &Raster,
    mask: &Raster,
    corner: [i32; 2],
    blank: &Blank,
) {
    let transfer = Transfer::set_up(corner, blank.image.bounds);
    transfer.cut(host, sheet, &blank.image);
    let all_into_one =
        Raster { depth: mask.depth, planes: [blank.mask.planes[0]; 8], ..blank.mask };
    transfer.cut(host, mask, &all_into_one);
    Transfer { from: [0, 0], ..transfer }.copy(host, &blank.mask, &blank.collision);
    host.wait_blitter();
}
