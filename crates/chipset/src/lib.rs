//! The Amiga around the blitter: chip RAM, the beam, the DMA slots and who gets them, interrupts,
//! the Copper, the other DMA, and scan-out.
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
//!
//! # Reading the source
//!
//! | File | What it tells |
//! |---|---|
//! | `running.rs` | The order in which the units get a slot |
//! | `arbiter/` | The clock, and which slots are taken |
//! | `shared_ram/` | How the blitter and the display run late and are never seen to |
//! | `registers/` | Where each read and write of a custom register goes |
//! | `copper.rs`, `sprites.rs`, `audio.rs`, `disk.rs`, `denise/` | One unit each |
//! | `watched.rs`, `cpu_port/`, `pins.rs` | The ways in: for native code, a 68000 and devices |
//! | `probe.rs` | The way out: what an observer is told |
#![forbid(unsafe_code)]

mod arbiter;
mod audio;
mod chipset;
mod config;
mod copper;
mod cpu_port;
mod denise;
mod disk;
mod interrupts;
mod lacking;
mod pins;
mod ports;
mod probe;
mod ram;
mod registers;
mod running;
mod scheduler;
mod shared_ram;
mod slot;
mod sprites;
mod watched;

pub use arbiter::beam::{LINE, NEVER, Position};
pub use arbiter::turns::{
    BUS_CYCLE, Cycle, E_CLOCK, LONGEST_TURN, TurnPattern, TurnTimes, e_clock_slot,
};
pub use chipset::Chipset;
pub use config::{Config, RamSize, Video};
pub use cpu_port::{CpuPort, POLLED_REGISTERS, Pace, Past, Wait};
pub use denise::{LineRecord, Painted, Screen};
pub use lacking::Lacking;
pub use pins::Pins;
pub use probe::{BlitStart, ChipProbe, CopperEnd, Interest, Master, PlaneWord, RegisterWrite};
pub use ram::ChipRam;
pub use scheduler::{Scheduler, ServerId};
pub use shared_ram::fetched_line::{FetchedLine, LineShape};
pub use slot::{Owner, SlotRecord};
pub use watched::Watched;
