//! Bad input: what stops a machine or a scene, as opposed to failing a test.

use crate::Invalid;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use blitbob_system::CpuError;

/// Why a machine or a scene cannot go on.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read, understood or written.
    #[error(transparent)]
    File(#[from] blitbob_art::Error),
    /// A scene file is wrong.
    #[error(transparent)]
    Scene(Box<SceneError>),
    /// The sprite handler refused.
    #[error("{}{error}", name.as_ref().map_or(String::new(), |name| format!("`{name}`: ")))]
    #[non_exhaustive]
    Handler {
        /// The name of the sprite at fault, if it has one.
        name: Option<String>,
        /// The handler's reason.
        error: blitbob_helios::Error,
    },
    /// Forth code failed.
    #[error(transparent)]
    Forth(Box<blitbob_forth::Error>),
    /// 68000 code failed.
    #[error(transparent)]
    Cpu(#[from] CpuError),
    /// 68000 code failed, and more is known: the source line, or the blit that spoilt the code.
    #[error("{error}; {more}")]
    #[non_exhaustive]
    Crash {
        /// What went wrong.
        error: Box<Error>,
        /// The rest of the message.
        more: String,
    },
    /// A program has crashed, and [it is known how](crate::Play::explain).
    #[error("{error}\n  {}", lines.replace('\n', "\n  "))]
    #[non_exhaustive]
    Explained {
        /// What went wrong.
        error: Box<Error>,
        /// The jumps, the callers and the registers.
        lines: String,
    },
    /// A program cannot be loaded, or needs what the stand-in for the operating system lacks.
    #[error("{0}")]
    Program(String),
    /// A hook failed.
    #[error("{field} of {owner}: {error}")]
    #[non_exhaustive]
    Hook {
        /// The sprite's name, or its address.
        owner: String,
        /// The field that holds the hook.
        field: &'static str,
        /// What went wrong in it.
        error: Box<Error>,
    },
    /// A scene failed while it ran.
    #[error("{}: frame {frame}: {error}", path.display())]
    #[non_exhaustive]
    InFrame {
        /// The scene file.
        path: PathBuf,
        /// The frame, from 1.
        frame: u64,
        /// What went wrong in it.
        error: Box<Error>,
    },
    /// The blitter did not finish when it was waited for.
    #[error(
        "the blitter never finishes: its DMA is off, a write in mid-blit froze it, or the blit is over {} slots long",
        crate::limits::MAX_BLIT_TIME
    )]
    BlitterStuck,
    /// Bytes are not a snapshot that this release can open.
    #[error("not a usable snapshot: {0}")]
    Snapshot(#[from] blitbob_snapshot::Error),
    /// A bitmap cannot be so.
    #[error(transparent)]
    Buffer(#[from] blitbob_analysis::ImpossibleBuffer),
    /// A name is that of several symbols.
    #[error(transparent)]
    Ambiguous(#[from] blitbob_program::Ambiguous),
    /// An output would replace something.
    #[error(transparent)]
    Clash(#[from] blitbob_files::Clash),
    /// Goldens were to be made on the engine that has no timing.
    #[error("nothing is blessed on the `instant` engine, whose blits take no time")]
    InstantBlessing,
    /// What was asked for makes no sense.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

/// A test that ends with `?` prints this, so it is the message itself.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// The error itself, without the scene, frame and hook in which it happened.
    #[must_use]
    pub fn root(&self) -> &Self {
        match self {
            Self::Hook { error, .. }
            | Self::InFrame { error, .. }
            | Self::Crash { error, .. }
            | Self::Explained { error, .. } => error.root(),
            Self::Scene(scene) => scene.cause.as_ref().map_or(self, Self::root),
            _ => self,
        }
    }

    pub(crate) fn is_no_step(&self) -> bool {
        matches!(self.root(), Self::Invalid(Invalid::NoStep { .. }))
    }

    pub(crate) fn io(error: std::io::Error, path: &Path) -> Self {
        blitbob_art::Error::from(error).in_file(path).into()
    }
}

impl From<blitbob_helios::Error> for Error {
    /// An error of ours that went through the handler comes out as it went in.
    fn from(error: blitbob_helios::Error) -> Self {
        match error {
            blitbob_helios::Error::Host(inner) => inner.downcast().map_or_else(
                |other| match other.downcast() {
                    Ok(forth) => Self::Forth(forth),
                    Err(other) => {
                        Self::Handler { name: None, error: blitbob_helios::Error::Host(other) }
                    }
                },
                |ours| *ours,
            ),
            error => Self::Handler { name: None, error },
        }
    }
}

impl From<blitbob_os::Error> for Error {
    fn from(error: blitbob_os::Error) -> Self {
        Self::Program(error.to_string())
    }
}

impl From<blitbob_forth::Error> for Error {
    fn from(error: blitbob_forth::Error) -> Self {
        Self::Forth(Box::new(error))
    }
}

/// A mistake in a scene file. It prints with a caret under the place.
#[derive(Debug)]
pub struct SceneError {
    path: PathBuf,
    line: usize,
    rendered: String,
    pub(crate) cause: Option<Error>,
}

impl SceneError {
    pub(crate) fn new(path: &Path, text: &str, span: Range<usize>, message: &str) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let span = start..text.floor_char_boundary(span.end).clamp(start, line_end);
        let line = text[..start].matches('\n').count() + 1;
        let name = path.display().to_string();
        let snippet =
            Snippet::source(text).path(&name).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().secondary_title(message).element(snippet)];
        Self { path: path.into(), line, rendered: Renderer::plain().render(&report), cause: None }
    }

    /// The scene file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl std::error::Error for SceneError {}
