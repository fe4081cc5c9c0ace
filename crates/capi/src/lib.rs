//! The C interface of the blitbob blitter and sprite handler, as a static and a shared library.
//!
//! `include/blitbob.h` is generated from these sources; the rules that all functions share stand
//! at its top. Rust programs should use `blitbob-blitter` itself.
#![cfg_attr(not(feature = "std"), no_std)]
#![expect(unsafe_code, reason = "C passes raw pointers")]
#![expect(
    clippy::missing_safety_doc,
    reason = "one contract, in the header, covers every function"
)]

mod chip;
mod engines;
#[cfg(feature = "std")]
mod handler;
#[cfg(feature = "std")]
mod host;
mod inspect;
mod lookahead;
mod ram;
mod raw;
mod status;

pub use chip::*;
pub use engines::*;
#[cfg(feature = "std")]
pub use handler::*;
#[cfg(feature = "std")]
pub use host::*;
pub use inspect::*;
pub use lookahead::*;
pub use ram::*;
pub use status::*;
