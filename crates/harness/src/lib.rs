//! The blitbob machine, with scenes, assertions, goldens, diagnostics and reports.
//!
//! A [`Machine`] is the chipset with a sprite handler, a Forth and a 68000 to drive it. A [`Scene`]
//! is a file that sets one up. [`Check`]s and [`Golden`]s judge what it draws, and a [`Report`] or
//! a [`Trace`] shows how it got there.
#![forbid(unsafe_code)]

mod check;

mod error;
mod failure;
mod frame;
mod golden;
mod invalid;
pub mod limits;
mod machine;

mod scene;
mod text_picture;
mod wanted;

pub use blitbob_files::{Files, Host, InMemory, Inputs};

pub use check::{Buffers, Check};

pub use error::{Error, SceneError};
pub use failure::Failure;
pub use frame::{Collision, Frame};
pub use golden::{FrameHash, Golden};
pub use invalid::{Invalid, UnknownName};
pub use machine::{Chips, Costs, HandlerKind, Machine, Source, Waiting};

pub use blitbob_analysis::{
    Blit, Buffer, Checks, Detail, DiagnosticKind, Origin, Peaks, Record, Target,
};
pub use blitbob_chipset::ServerId;
pub use blitbob_report::{ContactSheet, Diagnostic, Profile, Report, Shot, Timeline, Trace};
pub use blitbob_system::{Address, Breaks, Button, Key, Switch};
pub use scene::{
    Comparison, Control, Export, Halt, MachineOptions, Needs, Outcome, Play, Player, Portability,
    Problem, ProgramOptions, Scene, Session, Sink, TestOptions, Tried, Verdict, evidence_folder,
    find_scenes,
};

type Result<T = ()> = std::result::Result<T, Error>;
