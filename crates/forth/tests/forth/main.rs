//! The dialect, its errors, and Forth at work in the sprite handler.

mod dialect;
mod docs;
mod errors;
mod game;
mod rig;
