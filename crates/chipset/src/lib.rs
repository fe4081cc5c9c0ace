//! The Amiga around the blitter: chip RAM, the beam, the DMA slots and who gets them, interrupts,
//! the Copper, the other DMA, scan-out and, with the `m68k` feature, a 68000.
//!
//! ```
//! use blitbob_blitter::{ChipAddr, Reg, Slots};
//! use blitbob_chipset::{Chipset, Config};
//!
//! let mut chips = Chipset::new(Config::default());
//! chips.write(Reg::DMACON, 0x8240);
//! chips.write(Reg::BLTCON0, 0x01FF); // D = all ones
//! chips.write(Reg::BLTDPTL, 0x1000);
//! chips.write(Reg::BLTSIZE, 8 << 6 | 20);
//! assert!(chips.wait_blitter(Slots(1000)));
//! assert_eq!(chips.ram().word(ChipAddr(0x1000)), 0xFFFF);
//! assert_eq!(chips.position().line, 1);
//! ```
#![forbid(unsafe_code)]

mod aga;
mod arbiter;
mod audio;
mod beam;
mod bitplanes;
mod blitter_port;
mod calls;
mod chipset;
mod config;
#[cfg(feature = "m68k")]
mod contest;
mod copper;
#[cfg(feature = "m68k")]
mod cpu;
mod denise;
mod disk;
mod fetch_log;
mod free_map;
mod interrupts;
mod lazy;
mod line_plan;
mod log;
mod notes;
mod ports;
mod provenance;
mod ram;
mod registers;
mod save;
mod scheduler;
mod sprites;
#[doc(hidden)]
pub mod wiring;
mod writers;

pub use beam::Position;
pub use calls::Callers;
pub use chipset::Chipset;
pub use config::{Config, RamSize, Video};
#[cfg(feature = "m68k")]
pub use cpu::{Cpu, CpuError, LaterInstruction, Subroutine};
pub use denise::{Painted, Screen};
pub use log::{Detail, Event, Lacking, Origin, Owner, SlotRecord};
pub use provenance::{ShownPixel, ShownSprite, ShownWord};
pub use ram::ChipRam;
pub use scheduler::Scheduler;
