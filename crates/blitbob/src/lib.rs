//! A cycle-accurate Amiga blitter and BOB core, with a headless test harness.
//!
//! Each module is a crate of its own, which can be used alone. What a test needs is also here at
//! the top; start with [`Machine`] or [`Scene`].
//!
//! | Module | Its job |
//! |---|---|
//! | [`blitter`] | The chip, for any emulator. |
//! | [`vectors`] | Test vectors for any blitter. |
//! | [`chipset`] | Chip RAM, beam, DMA slots, Copper and scan-out. |
//! | [`helios`] | The sprite handler. |
//! | [`forth`] | Its Forth dialect. |
//! | [`art`] | Pictures, `[SPRITE]` files, movies and sound. |
//! | [`harness`] | The machine, scenes, checks, goldens and reports. |

pub use blitbob_art::{self as art, Picture};
pub use blitbob_blitter::{self as blitter, ChipAddr, Reg, Slots};
pub use blitbob_chipset as chipset;
pub use blitbob_forth as forth;
pub use blitbob_harness::{self as harness, Address, Check, Error, Machine, Scene, assert_golden};
pub use blitbob_helios::{self as helios, AnimCtrl, Rect, SpriteCtrl};
pub use blitbob_vectors as vectors;
