//! Hardware sprites, the mouse, motors and sets of images.

use blitbob_helios::{BitMap, Motor, Rect, Sprite, SpriteBlock, SpriteCtrl};

use super::game::{QUICK, SLOW, or_null};
use super::{L, N, U};
use crate::error::Result;
use crate::vm::Vm;

words! { WORDS, vm, 0;
    "MAKEHSPRITEBLOCK" (id: U, images: U, image: L) => {
        let rows = (0..vm.load::<U>(image + 2)?.into()).map(|row: u32| {
            Ok([vm.load(image + 4 + 4 * row)?, vm.load(image + 6 + 4 * row)?])
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        or_null(vm.handler(SLOW, |it, host| it.make_sprite_block(host, id, images, &rows)))?
    };
    "MAKEHSPRITEBLOCK_BMAP" (id: U, images: U, sheet: L, corner: (N, N), width: U, height: U) => {
        or_null(vm.sprite_block(id, images, (BitMap::at(sheet), area(corner.0, corner.1, width, height)), 0))?
    };
    "MAKEHSPRITEBLOCK_SCTL" (id: U, images: U, sprite: L) => {
        or_null(vm.sprite_block(id, images, vm.image_of(sprite), 0))?
    };
    "MAKEATTHSPRITEBLOCK_BMAP" (ids: (U, U), images: U, sheet: L, corner: (N, N), width: U, height: U) => {
        vm.attached_blocks(ids, images, (BitMap::at(sheet), area(corner.0, corner.1, width, height)))?
    };
    "MAKEATTHSPRITEBLOCK_SCTL" (ids: (U, U), images: U, sprite: L) => {
        vm.attached_blocks(ids, images, vm.image_of(sprite))?
    };
    "HSPRITE_INSTALL" (block: L, channel: U) => {
        vm.handler(SLOW, |it, host| it.install_sprite_block(host, SpriteBlock::at(block), channel))?;
    };
    "HSPRITE_PLACE" (is_attached: bool, x: N, y: N, image: U, block: L) => {
        vm.handler(QUICK, |_, host| SpriteBlock::at(block).place(host, image, [x, y], is_attached))?;
    };
    "HSPRITE_REMOVE" (block: L) => vm.helios().remove_sprite_block(vm.host, SpriteBlock::at(block));
    "FREEHSPRITEBLOCK" (block: L) => vm.free(block)?;

    "REPORTMOUSE" (on: bool) => vm.handler(QUICK, |it, host| it.follow_mouse(host, on))?;
    "HELIOSMPOINTER" (on: bool) => vm.handler(SLOW, |it, host| it.show_pointer(host, on))?;
    "MOUSEX" () => vm.polled(vm.helios().mouse(vm.host)[0] as N);
    "MOUSEY" () => vm.polled(vm.helios().mouse(vm.host)[1] as N);

    "INSTALLMOTOR" (at: L) => vm.handler(QUICK, |it, host| it.install_motor(host, Motor::at(at)))?;
    "REMOVEMOTOR" (at: L) => vm.helios().remove_motor(vm.host, Motor::at(at));
    "CLEARMOTORS" () => vm.helios().clear_motors(vm.host);
    "CLEARCOLLISIONS" () => vm.handler(SLOW, |it, host| it.clear_collisions(host))?;

    "MAKEIMAGESET" (sheet: L, x: N, y: N, width: U, height: U, count: U) => {
        let first = area(x, y, width, height);
        or_null(vm.handler(100 * SLOW, |it, host| it.make_image_set(host, BitMap::at(sheet), first, count)))?
    };
    "FREEIMAGESET" (set: L) => vm.free(set)?;
    "REMAKEMASKS" (sprite: L) => vm.handler(SLOW, |it, host| it.remake_masks(host, Sprite::at(sprite)))?;
}

/// Where an image is.
type Cutting = (BitMap, Rect);

fn area(x: N, y: N, width: U, height: U) -> Rect {
    Rect::new(x.into(), y.into(), width.into(), height.into())
}

impl Vm<'_> {
    fn image_of(&self, sprite: L) -> Cutting {
        let sprite = Sprite::at(sprite);
        let [width, height] =
            [SpriteCtrl::Width, SpriteCtrl::Height].map(|side| sprite.get(self.host, side));
        (BitMap::at(sprite.get(self.host, SpriteCtrl::ImgBMap)), area(0, 0, width, height))
    }

    /// A block of two planes, from `plane` on.
    fn sprite_block(
        &mut self,
        id: U,
        images: U,
        (sheet, area): Cutting,
        plane: u8,
    ) -> Result<SpriteBlock> {
        self.handler(SLOW, |it, host| {
            let rows = sheet.sprite_rows(host, area, plane)?;
            it.make_sprite_block(host, id, images, &rows)
        })
    }

    /// A block of the first two planes and one of the next two, or two zeros.
    fn attached_blocks(&mut self, ids: (U, U), images: U, cutting: Cutting) -> Result<(L, L)> {
        let first = or_null(self.sprite_block(ids.0, images, cutting, 0))?;
        let second = or_null(self.sprite_block(ids.1, images, cutting, 2))?;
        if first.0 == 0 || second.0 == 0 {
            return self.free(first).and(self.free(second)).map(|()| Default::default());
        }
        Ok((first, second))
    }
}
