//! One game frame: restore, then each object's turn, then collisions and motors, then the swap.

use crate::collision::Body;
use crate::error::Result;
use crate::field::NULL;
use crate::hook;
use crate::motion::CLAMP;
use crate::object::{Object, WAS_ON_SCREEN};
use crate::stage::{CORNER, CORNERS, INSTALLED, NEXT_BUFFER, Stage};
use crate::stage::{PERIOD, band};
use crate::system::{IN_PASS, WAITED};
use crate::{Buffering, Error, Event, Helios, Hook, Host, Slice, SpriteCtrl, erase};

const NORMAL: i16 = 1;
pub(crate) const STILL: i16 = -1;
const HIDDEN: i16 = -2;
pub(crate) const REMOVE: i16 = -3;
const NO_SAVE: i16 = 6;
const NO_RESTORE_ONCE: i16 = 8;
const NO_RESTORE_TWICE: i16 = 9;

/// An object's Flags and SPRITEFLAGS, taken together.
#[derive(Clone, Copy)]
pub(crate) struct Flags {
    /// Decides movement, hiding and removal.
    pub presence: i16,
    /// Decides saving and restoring.
    background: i16,
}

impl Flags {
    pub fn is_present(self) -> bool {
        !matches!(self.presence, HIDDEN | REMOVE)
    }

    pub fn saves(self) -> bool {
        self.background != NO_SAVE
    }

    pub fn restores(self) -> bool {
        !matches!(self.background, NO_SAVE..=NO_RESTORE_TWICE)
    }
}

/// A flags value after a pass has skipped a restore for it.
fn used_up(flags: i16, rest: i16) -> i16 {
    match flags {
        NO_RESTORE_TWICE => NO_RESTORE_ONCE,
        NO_RESTORE_ONCE => rest,
        other => other,
    }
}

impl Object {
    /// Turns `FrameMask`, and says whether this pass is one of the object's.
    #[inline]
    fn takes_part<H: Host + ?Sized>(self, host: &mut H) -> bool {
        let mask = self.get(host, SpriteCtrl::FrameMask);
        self.set(host, SpriteCtrl::FrameMask, mask.rotate_right(1));
        mask == 0 || mask & 1 != 0
    }

    /// Counts Flash down, and says whether that hides the object.
    #[inline]
    fn flashes_off<H: Host + ?Sized>(self, host: &mut H) -> bool {
        let left = self.get(host, SpriteCtrl::Flash).saturating_sub(1);
        self.set(host, SpriteCtrl::Flash, left);
        left >> (self.get(host, SpriteCtrl::FlashBit) & 15) & 1 != 0
    }

    /// Stores a zone's mode in Flags if it is one that hides or removes.
    fn obey_zone<H: Host + ?Sized>(self, host: &mut H, zone: i16) {
        if matches!(zone, HIDDEN | REMOVE) {
            self.set(host, SpriteCtrl::Flags, zone);
        }
    }
}

impl Helios {
    /// Runs one game frame, if the handler is on.
    ///
    /// After an error the buffers are not swapped, and the next pass draws the same one afresh.
    pub fn pass<H: Host + ?Sized>(self, host: &mut H) -> Result {
        self.check(host)?;
        if IN_PASS.get(host, self.0) {
            return Err(Error::PassInPass);
        } else if !self.is_on(host) {
            return Ok(());
        }
        IN_PASS.set(host, self.0, true);
        WAITED.set(host, self.0, 0);
        let drawn = self.draw_frame(host);
        host.wait_blitter();
        let result = drawn.and_then(|()| self.swap(host));
        IN_PASS.set(host, self.0, false);
        result
    }

    fn draw_frame<H: Host + ?Sized>(self, host: &mut H) -> Result {
        for slice in self.slices(host)? {
            if self.has_installed(host, slice) {
                let hook = hook::forth(band::BEFORE_FORTH.get(host, slice.0), "BeforeForth");
                self.call(host, slice.0, Hook::Before, hook, (slice.0, NULL, 0))?;
            }
        }
        let objects = self.installed(host)?;
        for slice in self.slices(host)? {
            self.clean(host, slice)?;
        }
        // 8 and 9 step here, so that one stored later in the pass still has its full effect.
        for &object in &objects {
            if !self.flags(host, Some(object)).saves() {
                erase::cancel(host, object);
            }
            let flags = used_up(object.get(host, SpriteCtrl::Flags), NORMAL);
            object.set(host, SpriteCtrl::Flags, flags);
        }
        self.set(host, Self::SPRITEFLAGS, used_up(self.get(host, Self::SPRITEFLAGS), 0));

        let mut bodies = Vec::with_capacity(objects.len());
        for object in objects {
            if object.is_running(host) {
                self.take_turn(host, object, &mut bodies)?;
            }
        }
        self.collide(host, &bodies)?;
        self.run_motors(host)
    }

    /// Latches a slice's view and takes the old BOBs out of the buffer to be drawn.
    fn clean<H: Host + ?Sized>(self, host: &mut H, slice: Slice) -> Result {
        let mut stage = Stage::drawing(host, slice)?;
        stage.view = stage.view_from(CORNER.get(host, slice.0));
        PERIOD.set(host, slice.0, stage.period);
        for corner in [CORNER, CORNERS[stage.buffer]] {
            corner.set(host, slice.0, [stage.view.x, stage.view.y]);
        }
        match slice.backdrop(host)? {
            Some(backdrop) => erase::copy_backdrop(host, &stage, backdrop),
            None => self.restore(host, &stage),
        }
    }

    fn swap<H: Host + ?Sized>(self, host: &mut H) -> Result {
        let slices = self.slices(host)?;
        for slice in &slices {
            if slice.buffering(host)? != Buffering::Single {
                NEXT_BUFFER.set(host, slice.0, !NEXT_BUFFER.get(host, slice.0));
            }
        }
        self.set(host, Self::FRAMECOUNT, self.get(host, Self::FRAMECOUNT).wrapping_add(1));
        if slices.is_empty() { Ok(()) } else { self.show(host, &slices) }
    }

    /// The flags in force for an object, or for the erase of one that is gone.
    #[inline]
    pub(crate) fn flags<H: Host + ?Sized>(self, host: &H, object: Option<Object>) -> Flags {
        let own = object.map_or(NORMAL, |object| object.get(host, SpriteCtrl::Flags));
        let all = self.get(host, Self::SPRITEFLAGS);
        Flags {
            presence: if own != REMOVE && all != 0 { all } else { own },
            background: if all == 0 { own } else { all },
        }
    }

    /// Removes an object whose flags ask for that, and says whether it is still running.
    #[inline]
    pub(crate) fn survives<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result<bool> {
        let running = object.is_running(host);
        if running && self.flags(host, Some(object)).presence == REMOVE {
            self.remove(host, object)?;
            return Ok(false);
        }
        Ok(running)
    }

    #[inline]
    pub(crate) fn is_present<H: Host + ?Sized>(self, host: &H, object: Object) -> bool {
        object.is_running(host) && self.flags(host, Some(object)).is_present()
    }

    fn take_turn<H: Host + ?Sized>(
        self,
        host: &mut H,
        object: Object,
        bodies: &mut Vec<Body>,
    ) -> Result {
        host.note(Event::Processed { object: object.address });
        if !object.takes_part(host) {
            return self.survives(host, object).map(drop);
        }
        self.run_hooks(host, object, Hook::Before)?;
        self.count_down(host, object)?;
        if !self.survives(host, object)? {
            return Ok(());
        }
        let body = self.perform(host, object)?;
        bodies.extend(body);
        if !self.survives(host, object)? {
            return Ok(());
        }
        if body.is_none() {
            object.set(host, SpriteCtrl::OnScreen, 0);
            object.flashes_off(host);
        }
        if object.has(host, Hook::After) {
            self.run_hooks(host, object, Hook::After)?;
            self.survives(host, object)?;
        }
        Ok(())
    }

    #[inline]
    fn count_down<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result {
        let left = object.get(host, SpriteCtrl::CountDown);
        if left == 0 || !object.is_running(host) {
            return Ok(());
        }
        object.set(host, SpriteCtrl::CountDown, left - 1);
        if left == 1 {
            object.set(host, SpriteCtrl::Flags, object.get(host, SpriteCtrl::CDFlags));
            self.run_hooks(host, object, Hook::CountDown)?;
        }
        Ok(())
    }

    /// Moves an object, checks its zones and draws it. Returns nothing if it is, or ends, hidden.
    fn perform<H: Host + ?Sized>(self, host: &mut H, object: Object) -> Result<Option<Body>> {
        let flags = self.flags(host, Some(object));
        if !flags.is_present() {
            return Ok(None);
        } else if object.is_anim {
            object.animate(host)?;
        }
        let mut sprite = self.sprite_of(host, object)?;
        let (mut stage, mut size) = (sprite.stage(host)?, sprite.size(host)?);
        if !INSTALLED.get(host, stage.slice.0) {
            return Ok(None);
        }
        let (position, hit) = object.advance(host, &stage, size, flags.presence != STILL)?;

        let zone = object.get(host, SpriteCtrl::VisiZone);
        if zone != 0 {
            object.set(host, SpriteCtrl::VisiHit, hit);
        }
        if hit != 0 && zone != CLAMP {
            object.obey_zone(host, zone);
            object.lend(host, sprite);
            self.run_hooks_with(host, object, Hook::VisiZone, (sprite.address, NULL, 0))?;
            if !self.is_present(host, object) {
                return Ok(None);
            }
            sprite = self.sprite_of(host, object)?;
            (stage, size) = (sprite.stage(host)?, sprite.size(host)?);
        }

        let place = object.place(host, &stage, size, position)?;
        let on_screen = place.overlap(stage.view).is_some();
        let has_left = WAS_ON_SCREEN.get(host, object.record) && !on_screen;
        WAS_ON_SCREEN.set(host, object.record, on_screen);
        object.set(host, SpriteCtrl::OnScreen, on_screen.into());
        if object.is_anim {
            object.lend(host, sprite);
        }
        if has_left {
            object.obey_zone(host, object.get(host, SpriteCtrl::DispZone));
            self.run_hooks(host, object, Hook::DispZone)?;
            if !self.is_present(host, object) {
                return Ok(None);
            }
        }

        if !object.flashes_off(host) && on_screen && object.get(host, SpriteCtrl::DummyFlag) == 0 {
            self.draw(host, object, sprite, &stage, place)?;
        }
        Ok(Some(Body { object, sprite, slice: stage.slice, place, on_screen }))
    }
}
