//! An [`Amiga`] with no ROM: the chipset, a 68000, slow and fast RAM, the two CIAs, the keyboard,
//! mouse and joysticks, the floppy drive, and room for a stand-in operating system.
//!
//! It is plain data that does no I/O. It can be stopped at any instruction, cloned and run on.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod address;
mod amiga;
mod breaks;
mod cia;
mod cpu;
mod devices;
mod drive;
mod input;
mod keyboard;
mod map;
mod memory;
mod mfm;
mod probe;
mod timer;
mod waits;

pub use address::{Address, Callers};
pub use amiga::{Amiga, Model, Processor, Stop};
pub use breaks::Breaks;
pub use cpu::{Context, Cpu, CpuError, LaterInstruction, Subroutine};
pub use devices::Devices;
pub use input::{Button, Input, Switch};
pub use keyboard::Key;
pub use map::{Bank, MemoryMap, NO_HANDLER, STAND_IN};
pub use memory::{Memory, Peek};
pub use probe::{Access, Instruction, InstructionKind, Probe, Turns};
pub use waits::{Awaited, LoopBody};
