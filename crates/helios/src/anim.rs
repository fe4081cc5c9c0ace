//! Animations: objects that show the sprites of a table in turn.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{self, NULL, WILD, fits, handle, peek};
use crate::object::{Object, SHOWN};
use crate::{AnimCtrl, Event, Helios, Host, SpriteCtrl, SpriteSet};

const ONCE: i16 = 1;
const LOOP: i16 = 6;
const BACK_AND_FORTH: i16 = 7;

handle! {
    /// The address of an animation, whose fields are those of [`AnimCtrl`].
    ///
    /// ```
    /// # use blitbob_helios::{AnimCtrl, Error, Helios, Host, SpriteSet};
    /// # fn example(host: &mut impl Host, helios: Helios, set: SpriteSet) -> Result<(), Error> {
    /// let alien = helios.make_anim(host, set)?;
    /// alien.set(host, AnimCtrl::Speed, 3);
    /// helios.install_anim(host, alien)?;
    /// # Ok(()) }
    /// ```
    SpriteAnim with AnimCtrl
}

impl SpriteAnim {
    /// Stores a velocity in `UserData1` and `UserData2`, and points `XAdd` and `YAdd` there.
    pub fn set_velocity<H: Host + ?Sized>(self, host: &mut H, x: i16, y: i16) {
        self.set(host, AnimCtrl::UserData1, x);
        self.set(host, AnimCtrl::UserData2, y);
        self.set(host, AnimCtrl::XAdd, self.address_of(AnimCtrl::UserData1));
        self.set(host, AnimCtrl::YAdd, self.address_of(AnimCtrl::UserData2));
    }

    /// Flashes it for some passes. It is hidden while that bit of the falling count is set.
    #[doc(alias = "FLASHSPRITEANIM")]
    pub fn flash<H: Host + ?Sized>(self, host: &mut H, bit: u16, passes: u16) {
        self.set(host, AnimCtrl::FlashBit, bit);
        self.set(host, AnimCtrl::Flash, passes);
    }

    /// Whether it can step to the image that it shows, and that be no new start.
    pub(crate) fn may_rest<H: Host + ?Sized>(self, host: &H) -> bool {
        self.get(host, AnimCtrl::AnimControl) == ONCE || self.get(host, AnimCtrl::Skip) == 0
    }

    /// Moves Current on from `index`, in a cycle of `frames`.
    fn step<H: Host + ?Sized>(self, host: &mut H, index: i32, frames: i32) {
        let (skip, last) = (i32::from(self.get(host, AnimCtrl::Skip)), frames - 1);
        let next = match self.get(host, AnimCtrl::AnimControl) {
            ONCE => (index + skip).clamp(0, last),
            BACK_AND_FORTH => {
                // Unfolded, the way there and back is a plain loop.
                let lap = (2 * last).max(1);
                let returning = self.get(host, AnimCtrl::Status) != 0;
                let phase = (if returning { lap - index } else { index } + skip).rem_euclid(lap);
                self.set(host, AnimCtrl::Status, (phase > last).into());
                phase.min(lap - phase)
            }
            _ => (index + skip).rem_euclid(frames),
        };
        self.set(host, AnimCtrl::Current, next as u16);
    }
}

impl Object {
    fn frames<H: Host + ?Sized>(self, host: &H) -> Result<u16> {
        match AnimCtrl::Frames.get(host, self.address) {
            0 => Err(self.fault(AnimCtrl::Frames, 0, "leaves no image to show")),
            frames => Ok(frames),
        }
    }

    /// Gives an animation its tick, and reports the image.
    pub(crate) fn animate<H: Host + ?Sized>(self, host: &mut H) -> Result {
        let (anim, frames) = (SpriteAnim(self.address), self.frames(host)?);
        let shown = SHOWN.get(host, self.record).checked_sub(1);
        let count = anim.get(host, AnimCtrl::Count);
        let (index, first_tick) = if let Some(index) = shown.filter(|_| count > 0) {
            anim.set(host, AnimCtrl::Count, count - 1);
            (index % frames, false)
        } else {
            let index = anim.get(host, AnimCtrl::Current) % frames;
            anim.set(host, AnimCtrl::Count, anim.get(host, AnimCtrl::Speed));
            anim.step(host, index.into(), frames.into());
            (index, shown != Some(index) || !anim.may_rest(host))
        };
        SHOWN.set(host, self.record, index + 1);
        host.note(Event::Image { anim, index, first_tick });
        Ok(())
    }

    /// Marks a sprite as placed by its own fields.
    pub(crate) fn stand_alone<H: Host + ?Sized>(self, host: &mut H) {
        self.set(host, SpriteCtrl::Anim, NULL);
        self.set(host, SpriteCtrl::ControlSection, self.address_of(SpriteCtrl::XPos));
    }

    /// Lets `sprite` speak for this object to a hook or a reader: an animation's image gets a copy
    /// of its control section, unless that image is installed in its own right.
    pub(crate) fn lend<H: Host + ?Sized>(self, host: &mut H, sprite: Object) {
        if !self.exists(host) || !sprite.exists(host) {
            return;
        } else if !self.is_anim {
            return self.stand_alone(host);
        }
        let section = self.address_of(SpriteCtrl::XPos);
        if !sprite.is_running(host) {
            let id = sprite.get(host, SpriteCtrl::ID);
            let bytes = SpriteCtrl::LAYOUT.size - SpriteCtrl::XPos.offset();
            field::copy(host, section, sprite.address_of(SpriteCtrl::XPos), bytes);
            sprite.set(host, SpriteCtrl::ID, id);
            sprite.set(host, SpriteCtrl::Running, 0);
        }
        sprite.set(host, SpriteCtrl::VisiHit, self.get(host, SpriteCtrl::VisiHit));
        sprite.set(host, SpriteCtrl::Anim, self.address);
        sprite.set(host, SpriteCtrl::ControlSection, section);
    }
}

impl Helios {
    /// The sprite that an object shows: itself, or an animation's present image.
    #[inline]
    pub(crate) fn sprite_of<H: Host + ?Sized>(
        self,
        host: &mut H,
        object: Object,
    ) -> Result<Object> {
        if !object.is_anim {
            return Ok(object);
        }
        let anim = SpriteAnim(object.address);
        let shown = SHOWN.get(host, object.record).checked_sub(1);
        let index = shown.unwrap_or(anim.get(host, AnimCtrl::Current)) % object.frames(host)?;
        let table = anim.get(host, AnimCtrl::Image);
        let fault = |problem| object.fault(AnimCtrl::Image, table.0.into(), problem);
        if !fits(host, table, 4 * (u32::from(index) + 1)) {
            return Err(fault(WILD));
        }
        let sprite = self.find(host, peek(host, table + 4 * u32::from(index)))?;
        let sprite = sprite.filter(|sprite| !sprite.is_anim);
        let sprite = sprite.ok_or_else(|| fault("lists fewer than Frames sprites"))?;
        anim.set(host, AnimCtrl::ThisFrame, sprite.address);
        Ok(sprite)
    }

    /// Allocates an animation that loops through a set, one image a pass.
    pub fn make_anim<H: Host + ?Sized>(self, host: &mut H, set: SpriteSet) -> Result<SpriteAnim> {
        let frames = set.count(host)?;
        let anim = SpriteAnim(self.allocate(host, AnimCtrl::LAYOUT.size)?);
        anim.set(host, AnimCtrl::Flags, 1);
        anim.set(host, AnimCtrl::Skip, 1);
        anim.set(host, AnimCtrl::Frames, frames);
        anim.set(host, AnimCtrl::AnimControl, LOOP);
        anim.set(host, AnimCtrl::Image, set.entry(0));
        Ok(anim)
    }

    /// Puts an animation on top of all other objects, unless it is installed. It starts with the
    /// image that Current names.
    #[doc(alias = "INSTALLSPRITEANIM")]
    pub fn install_anim<H: Host + ?Sized>(self, host: &mut H, anim: SpriteAnim) -> Result {
        let object = self.enrol(host, anim.0, true)?;
        if !object.is_running(host) {
            SHOWN.set(host, object.record, 0);
            anim.set(host, AnimCtrl::Status, 0);
            self.sprite_of(host, object)?.stage(host)?;
            self.link(host, object);
        }
        Ok(())
    }

    /// Stops an animation, if it is installed. Each buffer is cleaned at its next turn.
    #[doc(alias = "REMOVESPRITEANIM")]
    pub fn remove_anim<H: Host + ?Sized>(self, host: &mut H, anim: SpriteAnim) -> Result {
        self.remove_at(host, anim.0, true)
    }

    /// Removes every animation without running its removal hooks.
    #[doc(alias = "CLEARSPRITEANIMS")]
    pub fn clear_anims<H: Host + ?Sized>(self, host: &mut H) -> Result {
        self.unlink_all(host, true)
    }
}
