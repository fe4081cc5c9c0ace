//! What users store, as plain data: scene files and machine snapshots.
//!
//! Reading them takes much derived code and little time, so this crate is built with little
//! optimisation. It serves `blitbob-harness`, and its Rust items carry no promise of compatibility.
#![forbid(unsafe_code)]

mod places;
pub mod scene;
pub mod snapshot;
