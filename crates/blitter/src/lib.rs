//! A cycle-exact Amiga OCS/ECS blitter that owns no memory and no clock.
#![no_std]

mod reg;
mod units;

pub use reg::Reg;
pub use units::{ChipAddr, Slots};
