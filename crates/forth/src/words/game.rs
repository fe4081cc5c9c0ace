//! The sprite handler, time, input and random numbers.

use blitbob_helios::{
    AnimCtrl, BitMap, Error, Field, Helios, Rect, Slice, Sprite, SpriteAnim, SpriteCtrl, SpriteSet,
};

use super::{L, N, U, Ud};
use crate::dictionary::RAW_KEY;
use crate::error::Result;
use crate::vm::{Stop, Var, Vm};
use crate::{Fault, Forth};

/// Fuel for a call of the handler that takes about constant time.
pub(super) const QUICK: u32 = 20;
/// Fuel for one that may walk the heap or blit a whole raster.
pub(super) const SLOW: u32 = 2000;

words! { WORDS, vm, 0;
    "MAKESTRUCTURE" (bytes: Ud) => {
        or_null(vm.handler(QUICK + bytes.min(1 << 21) / 16, |it, host| it.allocate(host, bytes)))?
    };
    "FREEMEMORY" (what: L) => vm.free(what)?;
    "FREESPRITE" (what: L) => vm.free(what)?;
    "FREESPRITESET" (what: L) => vm.free(what)?;
    "FREECOLLHANDLER" (what: L) => vm.free(what)?;
    "CLOSEBMAP" (what: L) => vm.free(what)?;
    "MAKESPRITESET" (sheet: L, x: N, y: N, width: U, height: U, count: U) => {
        let first = Rect::new(x.into(), y.into(), width.into(), height.into());
        let cost = sprite_cost(width, height).saturating_mul(count.into()).min(100 * SLOW);
        let sheet = BitMap::at(sheet);
        or_null(vm.handler(cost, |it, host| it.make_sprite_set(host, sheet, first, count)))?
    };
    "INITSPRITESET" (slice: L, set: L) => {
        let (slice, set) = (Slice::at(slice), SpriteSet::at(set));
        vm.handler(SLOW, |it, host| it.init_sprite_set(host, slice, set))?;
    };
    "INITSPRITE" (slice: L, sprite: L) => {
        vm.handler(QUICK, |it, host| it.init_sprite(host, Slice::at(slice), Sprite::at(sprite)))?;
    };
    "CLONESPRITE" (sprite: L) => {
        let sprite = Sprite::at(sprite);
        let side = |field| sprite.get(vm.host, field);
        let cost = sprite_cost(side(SpriteCtrl::Width), side(SpriteCtrl::Height));
        or_null(vm.handler(cost, |it, host| it.clone_sprite(host, sprite)))?
    };
    "INSTALLSPRITE" (at: L) => {
        vm.handler(QUICK, |it, host| it.install_sprite(host, Sprite::at(at)))?;
    };
    "REMOVESPRITE" (at: L) => vm.handler(QUICK, |it, host| it.remove_sprite(host, Sprite::at(at)))?;
    "INSTALLSPRITEANIM" (at: L) => {
        vm.handler(QUICK, |it, host| it.install_anim(host, SpriteAnim::at(at)))?;
    };
    "REMOVESPRITEANIM" (at: L) => {
        vm.handler(QUICK, |it, host| it.remove_anim(host, SpriteAnim::at(at)))?;
    };
    "CLEARSPRITES" () => vm.handler(SLOW, |it, host| it.clear_sprites(host))?;
    "CLEARSPRITEANIMS" () => vm.handler(SLOW, |it, host| it.clear_anims(host))?;
    "FLASHSPRITE" (at: L, bit: U, passes: U) => {
        vm.load::<U>(Sprite::at(at).address_of(SpriteCtrl::FlashBit))?;
        Sprite::at(at).flash(vm.host, bit, passes);
    };
    "FLASHSPRITEANIM" (at: L, bit: U, passes: U) => {
        vm.load::<U>(SpriteAnim::at(at).address_of(AnimCtrl::FlashBit))?;
        SpriteAnim::at(at).flash(vm.host, bit, passes);
    };
    "GETCOLLHANDLER" () => or_null(vm.handler(QUICK, |it, host| it.make_collision_handler(host)))?;
    "MAKESLICEMASK" (at: L) => {
        or_null(vm.handler(SLOW, |it, host| it.make_slice_mask(host, Slice::at(at))))?
    };
    "SETFIELD1POS" (x: N, y: N, at: L) => Slice::at(at).scroll_to(vm.host, x.into(), y.into())?;
    "SETFIELD1SCROLL" (x: N, y: N, at: L) => vm.scroll_by(Slice::at(at), [x, y])?;
    "SHOWDISPLAY" (display: L) => vm.show_display(display)?;

    "HeliOS_On" () => if !vm.helios().is_on(vm.host) {
        vm.helios().set(vm.host, Helios::FRAMECOUNT, 0);
        vm.helios().set(vm.host, Helios::VBCOUNT, 0);
        vm.helios().set_on(vm.host, true);
    };
    "HeliOS_Off" () => vm.helios().set_on(vm.host, false);
    "SPRITEFLAGS" () => vm.helios().address_of(Helios::SPRITEFLAGS);
    "FRAMERATE" () => vm.helios().address_of(Helios::FRAMERATE);
    "FRAMECOUNT@" () => vm.count(Helios::FRAMECOUNT);
    "VBCOUNT@" () => vm.count(Helios::VBCOUNT);
    "FRAMECOUNT!" (count: U) => vm.helios().set(vm.host, Helios::FRAMECOUNT, count.into());
    "VBCOUNT!" (count: U) => vm.helios().set(vm.host, Helios::VBCOUNT, count.into());
    "WAITFRAME" () => vm.sleep(1)?;
    "DELAY" (frames: N) => if frames > 0 { vm.sleep(frames as U)? };

    "JOY1STATE" () => vm.polled(vm.get::<U>(Var::Joystick));
    "JOY1FIRE" () => vm.held(Forth::FIRE);
    "JOY1LEFTRIGHT" () => vm.held(Forth::RIGHT) - vm.held(Forth::LEFT);
    "JOY1UPDOWN" () => vm.held(Forth::DOWN) - vm.held(Forth::UP);
    "RAWKEY" () => vm.polled(RAW_KEY);
    "?TERMINAL" () => {
        let typed: U = vm.get(Var::Typed);
        vm.set::<U>(Var::Typed, 0);
        vm.polled(typed)
    };
    "RND" (most: U) => ((u64::from(vm.random()) * (u64::from(most) + 1)) >> 32) as U;
}

/// Fuel for making one sprite.
fn sprite_cost(width: u16, height: u16) -> u32 {
    5 * QUICK + (u32::from(width) * u32::from(height)).min(1 << 20) / 16
}

/// The address of what was made, or 0 for the failures that HeliOS reports in that way.
pub(super) fn or_null(made: Result<impl Into<L>>) -> Result<L> {
    match made {
        Err(Fault::Handler(
            Error::OutOfMemory { .. } | Error::SheetTooSmall { .. } | Error::Argument(_),
        )) => Ok(L::default()),
        other => other.map(Into::into),
    }
}

impl Vm<'_> {
    pub(super) fn free(&mut self, what: L) -> Result {
        self.handler(QUICK, |helios, host| helios.free(host, what))
    }

    /// Counts a read of something that only the passing of time can change.
    pub(super) fn polled<T>(&mut self, value: T) -> T {
        self.polls += 1;
        value
    }

    pub(super) fn scroll_by(&mut self, slice: Slice, [x, y]: [N; 2]) -> Result {
        let view = slice.view(self.host)?;
        Ok(slice.scroll_to(self.host, view.x + i32::from(x), view.y + i32::from(y))?)
    }

    fn count(&mut self, counter: Field<Helios, u32>) -> u16 {
        self.polled(self.helios().get(self.host, counter) as u16)
    }

    fn held(&mut self, switch: u16) -> i16 {
        self.polled(self.get::<u16>(Var::Joystick) & switch != 0).into()
    }

    pub(crate) fn sleep(&mut self, frames: u16) -> Result {
        if !self.is_main || self.definition.is_some() {
            return Err(Fault::CannotWait);
        }
        self.set(Var::Sleep, frames);
        self.stop = Some(Stop::Wait);
        Ok(())
    }

    /// A counter passed through a mixing function, so that every seed is as good as another.
    fn random(&mut self) -> u32 {
        let state = self.get::<u32>(Var::Random).wrapping_add(0x9E37_79B9);
        self.set(Var::Random, state);
        let mixed = (state ^ state >> 16).wrapping_mul(0x85EB_CA6B);
        let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xC2B2_AE35);
        mixed ^ mixed >> 16
    }
}
