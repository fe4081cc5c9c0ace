//! Runs and judges slot-accurate test vectors for Amiga blitters.
//!
//! A file of vectors has one JSON object a line: a stimulus and the [`Outcome`] that was recorded.
//!
//! ```
//! use blitbob_blitter::Engine;
//! use blitbob_vectors::Vector;
//!
//! let text = r#"{"name": "clear/one", "chipset": "ocs", "seed": 1, "slots": 12,
//!     "setup": [["BLTCON0", 256]], "writes": [[0, "BLTSIZE", 65]]}"#.replace('\n', "");
//! let vectors = Vector::parse_all(&text)?;
//! let outcome = vectors[0].run(Engine::Stepped);
//! assert_eq!((outcome.last_bus, outcome.irq), (Some(7), Some(vec![8])));
//! # Ok::<(), blitbob_vectors::Error>(())
//! ```

mod compare;
mod format;
mod run;
mod script;

pub use compare::Mismatch;
pub use format::{Error, Outcome, Vector};
pub use run::seeded_ram;
