//! Saving the background and putting it back.
//!
//! A save buffer begins with the note of where its contents belong, and each display buffer keeps
//! a stack of the notes still to be used. So a pending erase outlives the sprite that made it.

use blitbob_blitter::ChipAddr;

use crate::bitmap::{PLANES, Raster};
use crate::blit::Transfer;
use crate::error::Result;
use crate::field::{NULL, private_fields};
use crate::heap::{self, Kind};
use crate::object::{Object, SAVES};
use crate::stage::{DIRTY, ERASES, Stage};
use crate::{BitMap, Error, Helios, Host, Purpose, Rect, Slice, SpriteCtrl};

private_fields! { 0;
    OLDER: ChipAddr,
    /// The owner's record, or null once only the pending erase needs this buffer.
    OWNER: ChipAddr,
    /// The sprite or animation that was drawn.
    pub(crate) DRAWN: ChipAddr,
    PENDING: bool,
    /// The whole words that were saved; empty if the erase has been called off.
    AREA: Rect,
    => pub(crate) BITMAP
}

fn damaged(near: ChipAddr) -> Error {
    Error::Damaged { what: "list of pending erases", near }
}

/// Points `SaveBMap` and `SavePlanes` at a sprite's save buffer.
fn publish<H: Host + ?Sized>(host: &mut H, object: Object, buffer: usize, save: ChipAddr) {
    SAVES[buffer].set(host, object.record, save);
    if !object.is_anim {
        let at = |offset| if save == NULL { NULL } else { save + offset };
        object.set(host, [SpriteCtrl::SaveBMap1, SpriteCtrl::SaveBMap2][buffer], at(BITMAP));
        let planes = [SpriteCtrl::SavePlanes1, SpriteCtrl::SavePlanes2][buffer];
        object.set(host, planes, at(BITMAP + PLANES));
    }
}

fn disown<H: Host + ?Sized>(host: &mut H, object: Object, buffer: usize) {
    let save = SAVES[buffer].get(host, object.record);
    if heap::holds(host, save, Kind::Save) {
        OWNER.set(host, save, NULL);
        if !PENDING.get(host, save) {
            heap::release(host, save, Kind::Save);
        }
    }
    publish(host, object, buffer, NULL);
}

/// Frees an object's save buffers, or leaves them to their pending erases.
pub(crate) fn disown_saves<H: Host + ?Sized>(host: &mut H, object: Object) {
    disown(host, object, 0);
    disown(host, object, 1);
}

/// Calls off an object's pending erases in both buffers.
pub(crate) fn cancel<H: Host + ?Sized>(host: &mut H, object: Object) {
    for field in SAVES {
        let save = field.get(host, object.record);
        if heap::holds(host, save, Kind::Save) {
            AREA.set(host, save, Rect::default());
        }
    }
}

/// Where a save's pixels belong and where they are, unless it has been called off.
#[inline]
pub(crate) fn contents<H: Host + ?Sized>(
    host: &H,
    stage: &Stage,
    save: ChipAddr,
) -> Result<Option<(Rect, Raster)>> {
    let area = AREA.get(host, save);
    if area.is_empty() {
        return Ok(None);
    }
    let saved = BitMap(save + BITMAP).raster(host)?;
    let sound = area == area.whole_words()
        && stage.raster.bounds.whole_words().contains(area)
        && saved.bounds.contains(area.at_origin())
        && saved.depth == stage.raster.depth;
    if sound { Ok(Some((area, saved))) } else { Err(damaged(save)) }
}

/// Takes the newest erase off a buffer's stack. Its contents last until the next allocation.
#[inline]
fn pop<H: Host + ?Sized>(host: &mut H, slice: Slice, buffer: usize) -> Result<Option<ChipAddr>> {
    let save = ERASES[buffer].get(host, slice.0);
    if save == NULL {
        return Ok(None);
    } else if !heap::holds(host, save, Kind::Save) || !PENDING.get(host, save) {
        return Err(damaged(save));
    }
    PENDING.set(host, save, false);
    ERASES[buffer].set(host, slice.0, OLDER.get(host, save));
    if OWNER.get(host, save) == NULL {
        heap::release(host, save, Kind::Save);
    }
    Ok(Some(save))
}

/// Drops the pending erases of a slice that is being freed.
pub(crate) fn abandon<H: Host + ?Sized>(host: &mut H, slice: Slice) -> Result {
    for buffer in 0..2 {
        while pop(host, slice, buffer)?.is_some() {}
    }
    Ok(())
}

/// The background that BOBs cover in a buffer, newest first.
pub(crate) fn pending<H: Host + ?Sized>(host: &H, stage: &Stage) -> Result<Vec<(Rect, Raster)>> {
    let (mut found, mut save) = (Vec::new(), ERASES[stage.buffer].get(host, stage.slice.0));
    for _ in 0..host.ram().len() / BITMAP as usize {
        if save == NULL {
            return Ok(found);
        } else if !heap::holds(host, save, Kind::Save) {
            break;
        }
        found.extend(contents(host, stage, save)?);
        save = OLDER.get(host, save);
    }
    Err(damaged(save))
}

/// Refreshes the view, and whatever was drawn outside it, from the backdrop.
pub(crate) fn copy_backdrop<H: Host + ?Sized>(
    host: &mut H,
    stage: &Stage,
    backdrop: BitMap,
) -> Result {
    let backdrop = backdrop.raster(host)?;
    let dirty = DIRTY[stage.buffer].get(host, stage.slice.0);
    DIRTY[stage.buffer].set(host, stage.slice.0, Rect::default());
    let areas = match dirty.overlap(stage.view) {
        Some(_) => [dirty.hull(stage.view), Rect::default()],
        None => [stage.view, dirty],
    };
    for area in areas.into_iter().filter_map(|area| area.overlap(stage.raster.bounds)) {
        let to = area.whole_words();
        let transfer =
            Transfer { purpose: Purpose::Backdrop, object: None, from: [to.x, to.y], to };
        transfer.copy(host, &backdrop, &stage.raster);
    }
    Ok(())
}

impl Helios {
    /// An idle save buffer that holds a sprite of that size at any x.
    #[inline]
    pub(crate) fn save_buffer<H: Host + ?Sized>(
        self,
        host: &mut H,
        object: Object,
        stage: &Stage,
        size: Rect,
    ) -> Result<(ChipAddr, Raster)> {
        let mut room = Rect::new(15, 0, size.width, size.height).whole_words();
        let save = SAVES[stage.buffer].get(host, object.record);
        if heap::holds(host, save, Kind::Save) && !PENDING.get(host, save) {
            let raster = BitMap(save + BITMAP).raster(host)?;
            if raster.depth == stage.raster.depth && raster.bounds.contains(room) {
                publish(host, object, stage.buffer, save);
                return Ok((save, raster));
            }
            // An animation's buffer settles at the size of its largest image.
            room = room.hull(raster.bounds);
        }
        disown(host, object, stage.buffer);
        let shape = Raster::shaped(room.width, room.height, stage.raster.depth);
        let save = self.claim(host, (BITMAP + shape.footprint()).into(), Kind::Save)?;
        OWNER.set(host, save, object.record);
        publish(host, object, stage.buffer, save);
        Ok((save, shape.build(host, save + BITMAP)))
    }

    /// Saves the words under the `visible` part of an object of that `size`.
    #[inline]
    pub(crate) fn save<H: Host + ?Sized>(
        self,
        host: &mut H,
        object: Object,
        stage: &Stage,
        size: Rect,
        visible: Rect,
    ) -> Result {
        let (save, raster) = self.save_buffer(host, object, stage, size)?;
        let (area, stack) = (visible.whole_words(), ERASES[stage.buffer]);
        AREA.set(host, save, area);
        DRAWN.set(host, save, object.address);
        PENDING.set(host, save, true);
        OLDER.set(host, save, stack.get(host, stage.slice.0));
        stack.set(host, stage.slice.0, save);
        let (from, to) = ([area.x, area.y], area.at_origin());
        let transfer = Transfer { purpose: Purpose::Save, object: Some(object.address), from, to };
        transfer.copy(host, &stage.raster, &raster);
        Ok(())
    }

    /// Uses up a buffer's pending erases, newest first.
    pub(crate) fn restore<H: Host + ?Sized>(self, host: &mut H, stage: &Stage) -> Result {
        while let Some(save) = pop(host, stage.slice, stage.buffer)? {
            let owner = Object::load(host, OWNER.get(host, save)).filter(|it| it.is_running(host));
            if self.flags(host, owner).restores()
                && let Some((to, saved)) = contents(host, stage, save)?
            {
                let object = Some(DRAWN.get(host, save));
                let transfer = Transfer { purpose: Purpose::Restore, object, from: [0, 0], to };
                transfer.copy(host, &saved, &stage.raster);
            }
        }
        Ok(())
    }
}
