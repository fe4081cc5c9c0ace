//! The blitbob machine, with scenes, assertions, goldens, diagnostics and reports.
//!
//! A [`Machine`] is the chipset with a sprite handler, a Forth and a 68000 to drive it. A [`Scene`]
//! is a file that sets one up. [`Check`]s and [`Golden`]s judge what it draws, and a [`Report`] or
//! a [`Trace`] shows how it got there.
#![forbid(unsafe_code)]

mod buffer;
mod check;
mod diagnostic;
mod error;
mod failure;
mod frame;
mod golden;
pub mod limits;
mod machine;
mod profile;
mod report;
mod scene;
mod text_picture;
mod trace;

pub use blitbob_files::{Files, Host, InMemory, Inputs};
pub use buffer::Buffer;
pub use check::Check;
pub use diagnostic::{Diagnostic, DiagnosticKind};
pub use error::{Error, SceneError};
pub use failure::Failure;
pub use frame::{Blit, Collision, Frame};
pub use golden::{FrameHash, Golden};
pub use machine::{Costs, Machine, Source, Waiting};
pub use profile::{Profile, Timeline};
pub use report::Report;
pub use scene::{
    Needs, Outcome, Play, ProgramOptions, Scene, Sink, TestOptions, Verdict, evidence_folder,
    find_scenes,
};
pub use trace::Trace;

type Result<T = ()> = std::result::Result<T, Error>;
