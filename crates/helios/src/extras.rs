//! What only some programs need: motors, hardware sprites, the mouse and the 68000 code's variables.
//!
//! They are in one block of the heap, which is made when it is first wanted.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{peek, poke, private_fields};
use crate::heap::{self, Kind};
use crate::{Helios, Host};

/// The scratch variables of the 68000 code come first.
const SCRATCH: u32 = 64;
pub(crate) const CHANNEL_COUNT: u32 = 8;
pub(crate) const MOST_MOTORS: u16 = 64;

private_fields! { SCRATCH;
    BASE: ChipAddr,
    /// The 68000 code's table of the objects in a pass.
    pub(crate) TABLE: ChipAddr,
    /// A routine that stands in for Forth in a stand-alone program.
    pub(crate) WORDS: ChipAddr,
    pub(crate) MOTOR_COUNT: u16,
    pub(crate) USES_SPRITES: bool,
    /// Control words of 0, which end a sprite's data at once.
    pub(crate) NO_SPRITE: u32,
    pub(crate) MOUSE: [i32; 2],
    pub(crate) FOLLOWS_MOUSE: bool,
    /// The sprite block of the mouse pointer, while that shows.
    pub(crate) POINTER: ChipAddr,
    => pub(crate) CHANNELS
}
/// Each channel's sprite block is before these, which are the motors.
pub(crate) const MOTORS: u32 = CHANNELS + 4 * CHANNEL_COUNT;
const SIZE: u32 = MOTORS + 4 * MOST_MOTORS as u32;

impl Helios {
    /// The block, if it has been made.
    #[inline]
    pub(crate) fn extras<H: Host + ?Sized>(self, host: &H) -> Option<ChipAddr> {
        let at = peek(host, self.0 + Self::EXTRAS);
        heap::holds(host, at, Kind::Extras).then_some(at)
    }

    pub(crate) fn make_extras<H: Host + ?Sized>(self, host: &mut H) -> Result<ChipAddr> {
        if let Some(at) = self.extras(host) {
            return Ok(at);
        }
        let at = self.claim(host, SIZE.into(), Kind::Extras)?;
        BASE.set(host, at, self.0);
        poke(host, self.0 + Self::EXTRAS, at);
        Ok(at)
    }
}
