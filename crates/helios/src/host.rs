//! The handler's one window on the machine.

use blitbob_blitter::{ChipAddr, Reg};

use crate::{Error, HookCall, Slice, Sprite, SpriteAnim};

/// A machine with chip RAM and a blitter.
///
/// The handler waits for the blitter before it writes a blitter register, before it calls a hook
/// and before it returns. Time passes only inside these methods. [`Helios`](crate::Helios) shows
/// a whole host.
pub trait Host {
    /// Chip RAM, from address 0.
    fn ram(&self) -> &[u8];

    /// Chip RAM, for writing.
    fn ram_mut(&mut self) -> &mut [u8];

    /// Writes a custom register as a CPU would.
    fn write_register(&mut self, reg: Reg, value: u16);

    /// Waits until the last word of any blit has landed, and returns BZERO.
    fn wait_blitter(&mut self) -> bool;

    /// Runs a hook. It may call the handler again, except to start a pass, and hooks may nest
    /// [`MAX_HOOK_DEPTH`](crate::Helios::MAX_HOOK_DEPTH) deep.
    fn call(&mut self, call: HookCall) -> Result<(), Error>;

    /// Enables the vertical-blank interrupt, from which the host is to call
    /// [`vertical_blank`](crate::Helios::vertical_blank), and then a pass if that says so.
    fn enable_vertical_blank(&mut self) {
        self.write_register(Reg::INTENA, 0xC020);
    }

    /// Hears what the handler is doing. It is here that a host charges for the handler's CPU time.
    fn note(&mut self, _event: Event) {}
}

/// Something that the handler reports to [`Host::note`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The register writes of one blit follow.
    Blit {
        /// What it is for.
        purpose: Purpose,
        /// The sprite or animation that it serves.
        object: Option<ChipAddr>,
        /// The bitplane, from 0.
        plane: u8,
    },
    /// The 68000 code is about to blit a rectangle in each of some planes, once or more.
    Blits {
        /// What that is for.
        purpose: Purpose,
        /// The sprite or animation that it serves.
        object: Option<ChipAddr>,
        /// How many planes.
        planes: u8,
    },
    /// A sprite or animation takes its turn in a pass.
    Processed {
        /// Its address.
        object: ChipAddr,
    },
    /// An object that can collide is held against the rectangles of so many later ones.
    Scanned {
        /// How many.
        others: u32,
    },
    /// Two objects can collide and their rectangles overlap, so their masks are compared.
    PairExamined {
        /// The one installed first.
        this: ChipAddr,
        /// The one installed later.
        other: ChipAddr,
    },
    /// A collision, reported once, before its hooks run.
    Collision {
        /// The sprite or animation installed first.
        this: ChipAddr,
        /// The one installed later, or `None` for the background.
        other: Option<ChipAddr>,
        /// The bits that their `HitMask` and `MeMask` share.
        mask: u32,
        /// Where it happened.
        slice: Slice,
    },
    /// An animation shows an image in this pass.
    Image {
        /// The animation.
        anim: SpriteAnim,
        /// The image's place in its table.
        index: u16,
        /// Whether the animation has just stepped to it.
        first_tick: bool,
    },
    /// A warning: a pointer in a new clone still aims into the original.
    ClonePointer {
        /// The new sprite.
        clone: Sprite,
        /// The sprite that it was copied from.
        original: Sprite,
        /// The pointer's name, such as `XAdd`.
        field: &'static str,
    },
}

/// Why the handler starts a blit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// To put saved background back.
    Restore,
    /// To keep the background that a BOB will cover.
    Save,
    /// To cookie-cut a BOB into a buffer.
    Draw,
    /// To AND two masks and read BZERO.
    Collision,
    /// To copy a triple-buffered slice's backdrop.
    Backdrop,
    /// To fill a new sprite, mask or buffer.
    SetUp,
}
