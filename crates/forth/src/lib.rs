//! The HeliOS Forth dialect, for sprite hooks and game logic.
//!
//! The dictionary, the stacks and a waiting program all live in emulated memory. [`Forth`] is
//! their address, and has a whole example. The host keeps only the [`Sources`].

mod dictionary;
mod error;
mod forth;
mod inner;
mod outer;
mod sources;
mod stack;
mod symbols;
mod unknown;
mod vm;
mod words;

pub use error::{Error, Fault, Place};
pub use forth::{Forth, ForthHost};
pub use sources::Sources;
pub use words::Loaded;
