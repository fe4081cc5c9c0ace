//! What shares the 68000's bus with the chipset: slow and fast RAM, the two CIAs, the keyboard,
//! mouse and joysticks, the floppy drive, and room for a stand-in operating system.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod banks;
mod board;
mod cia;
mod drive;
mod input;
mod keyboard;
mod memory;
mod mfm;
mod timer;

pub use banks::{Bank, Banks};
pub use board::Motherboard;
pub use input::{Button, Switch};
pub use keyboard::Key;
pub use memory::Memory;
