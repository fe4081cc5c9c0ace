//! The handler's behaviour, on a strict host of its own.

mod anims;
mod collisions;
mod flags;
mod hooks;
mod layouts;
mod making;
mod position;
mod properties;
mod rig;
mod slices;
