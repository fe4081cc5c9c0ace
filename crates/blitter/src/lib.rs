//! A cycle-exact Amiga blitter (OCS, ECS and AGA) that owns no memory and no clock.
//!
//! The blitter copies rectangles of words. It fetches a word from each of up to three sources,
//! combines them bit by bit, and writes the result:
//!
//! ```text
//!             BLTAFWM, BLTALWM      ASH
//!  A ─► BLTADAT ─► masks ─────► shifter ─┐
//!                                   BSH  │   BLTCON0     IFE, EFE, FCI
//!  B ─► BLTBDAT ──────────────► shifter ─┼─► minterm ─────► fill ──┬─► result ─► D, a word late
//!                                        │                         └─► BZERO
//!  C ─► BLTCDAT ─────────────────────────┘
//! ```
//!
//! Time goes in *slots*, the chip bus's cycles of 280 ns. In each slot that no other DMA has, the
//! blitter makes one *step*, which may or may not use the bus. A word takes two to four steps.
//!
//! The host keeps chip RAM, counts the slots and decides which of them are free. It drives one
//! [`Blitter`] in any mix of these ways:
//!
//! | Engine | Call | Time |
//! |---|---|---|
//! | stepped | [`Blitter::tick`] | one slot a call; the reference |
//! | lookahead | [`Lookahead::slot`] | one slot a call, with the words moved later |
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
//!
//! # Left out
//!
//! - Who gets the bus: BLTPRI and the CPU's patience are the host's, as are INTENA and INTREQ.
//! - BLTDDAT, which only shows what passes on the bus.
//! - The fault by which a Copper jump can send a running blit to the Copper's address.
//! - Analogue effects, such as what a read gives where no RAM is fitted.
//!
//! # Reading the source
//!
//! | File | What it tells |
//! |---|---|
//! | `reference.rs`, `datapath.rs` | The arithmetic above: plainly, and then quickly |
//! | `state.rs`, `control.rs` | Every register and latch |
//! | `sequencer.rs` | Which step comes in which slot |
//! | `area.rs`, `line.rs` | What a step does with the data |
//! | `writes.rs`, `late.rs` | When a register write takes effect |
//!
//! That is the whole chip. The rest is speed: while a blit's *course* is undisturbed by writes,
//! `batch.rs` *leaps* over many words at once with the loops in `kernel`, `copying.rs` steps the
//! commonest blits, and `forecast.rs` knows its slots beforehand.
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
mod contender;
mod control;
mod copying;
mod datapath;
mod forecast;
mod free_slots;
mod inspect;
mod kernel;
mod late;
mod line;
mod lookahead;
mod ram;
mod reach;
#[cfg(test)]
mod reference;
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
pub use contender::Contender;
pub use forecast::Forecast;
pub use free_slots::FreeSlots;
pub use inspect::Registers;
pub use lookahead::Lookahead;
pub use ram::{Ram, Word};
pub use reach::Reach;
pub use reg::Reg;
#[cfg(feature = "snapshot")]
pub use snapshot::SnapshotError;
pub use units::{ChipAddr, Slots};
