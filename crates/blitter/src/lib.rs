//! A cycle-exact Amiga OCS/ECS blitter that owns no memory and no clock.
//!
//! The host keeps chip RAM, counts the slots and decides which of them are free. It drives one
//! [`Blitter`] in any mix of three ways:
//!
//! | Engine | Call | Time |
//! |---|---|---|
//! | stepped | [`Blitter::tick`] | one slot a call; the reference |
//! | batched | [`Blitter::run`] | many slots a call, ending in the state that stepping gives |
//! | instant | [`Blitter::finish`] | none |
//!
//! ```
//! use blitbob_blitter::{Agnus, Blitter, Reg, Writer};
//!
//! let mut ram = [0u8; 1024];
//! ram[0x100..0x102].copy_from_slice(&[0xAB, 0xCD]);
//! let mut blitter = Blitter::new(Agnus::Ocs);
//! for (reg, value) in [
//!     (Reg::DMACON, 0x8240),  // DMAEN and BLTEN
//!     (Reg::BLTCON0, 0x49F0), // D = A, shifted right by four
//!     (Reg::BLTAFWM, 0xFFFF),
//!     (Reg::BLTALWM, 0xFFFF),
//!     (Reg::BLTAPTL, 0x100),
//!     (Reg::BLTDPTL, 0x200),
//!     (Reg::BLTSIZE, 1 << 6 | 2),
//! ] {
//!     blitter.write(reg, value, Writer::Cpu);
//! }
//! while !blitter.is_idle() && !blitter.is_stuck() {
//!     blitter.tick(&mut ram, true);
//! }
//! assert_eq!(ram[0x200..0x204], [0x0A, 0xBC, 0xD0, 0x00]);
//! ```
#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]
#![expect(
    clippy::inline_always,
    reason = "special cases are made by folding constants into general code"
)]

mod area;
mod batch;
mod bus;
mod chip;
mod control;
mod datapath;
mod forecast;
mod free_slots;
mod inspect;
mod kernel;
mod late;
mod line;
mod reg;
mod sequencer;
#[cfg(feature = "snapshot")]
mod snapshot;
mod state;
#[cfg(test)]
mod tests;
mod units;
mod writes;

pub use bus::{Activity, Channel, Memory, Transfer};
pub use chip::{Agnus, Blitter, Engine, Signals, Writer};
pub use forecast::Forecast;
pub use free_slots::FreeSlots;
pub use inspect::Registers;
pub use reg::Reg;
#[cfg(feature = "snapshot")]
pub use snapshot::SnapshotError;
pub use units::{ChipAddr, Slots};
