//! What can go wrong, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// A failure, with the file and the place in it where they are known.
///
/// ```
/// use blitbob_art::{ErrorKind, Picture};
///
/// let error = Picture::from_bytes(b"Dear diary", "notes.txt").unwrap_err();
/// assert!(matches!(error.kind(), ErrorKind::UnknownFormat));
/// assert!(error.to_string().starts_with("notes.txt: "));
/// ```
#[derive(Debug, thiserror::Error)]
pub struct Error {
    path: Option<PathBuf>,
    place: Option<Place>,
    kind: ErrorKind,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    #[error("{0}")]
    Io(std::io::Error),
    /// The content is of no kind that can be read.
    #[error("not an IFF, PNG, BMP, PPM or .vga picture (raw planes need a size and a depth)")]
    UnknownFormat,
    /// The content is damaged, or breaks the rules of its format.
    #[error("{0}")]
    Malformed(String),
    /// The content is of a variant that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// An argument of a call makes no sense.
    #[error("{0}")]
    Argument(String),
    /// One of the [`limits`](crate::limits) is exceeded.
    #[error("{what} is {found}, and the limit is {limit}")]
    TooLarge {
        /// What was measured.
        what: &'static str,
        /// How much of it there is.
        found: u64,
        /// How much is allowed.
        limit: u64,
    },
    /// A true-colour picture does not fit a palette.
    #[error(
        "the picture has more than 256 colours; reduce them in a paint program, or remap it to a palette"
    )]
    TooManyColours,
    /// A colour index does not fit the bitplanes.
    #[error(
        "the picture uses colour {index}, but a depth of {depth} ends at colour {}; remap it to the palette, or use more planes",
        (1u32 << depth) - 1
    )]
    TooDeep {
        /// The highest index in the picture.
        index: u8,
        /// The number of planes that was asked for.
        depth: u8,
    },
    /// A bitmap named by a `[SPRITE]` file could not be loaded.
    #[error("{0}")]
    Bitmap(Box<Error>),
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of text, counted from 1.
    Line(usize),
    /// The chunk with this name.
    Chunk([u8; 4]),
}

/// Something that was passed over, though the work went on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// The picture changes its palette from line to line, through this chunk.
    #[error("the per-line palettes of the {} chunk are not applied", .0.escape_ascii())]
    LinePalettes([u8; 4]),
    /// The picture keeps an alpha channel in an ALPH chunk.
    #[error("the alpha channel of the ALPH chunk is not applied")]
    AlphaChunk,
    /// The picture uses colours that the file does not define.
    #[error("the palette has only {0} colours; higher indices show as black")]
    ShortPalette(usize),
    /// A sound was left out of a mix.
    #[error("{}: not mixed: {cause}", path.display())]
    SoundNotMixed {
        /// The sound's file.
        path: PathBuf,
        /// Why it was left out.
        cause: String,
    },
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The place in that file.
    pub fn place(&self) -> Option<Place> {
        self.place
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.place.get_or_insert(place);
        self
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        ErrorKind::Malformed(cause.to_string()).into()
    }

    pub(crate) fn unsupported(cause: impl fmt::Display) -> Self {
        ErrorKind::Unsupported(cause.to_string()).into()
    }

    pub(crate) fn argument(cause: impl fmt::Display) -> Self {
        ErrorKind::Argument(cause.to_string()).into()
    }

    /// Encoders get only checked pictures, so what is left to fail is their output.
    pub(crate) fn output(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        std::io::Error::other(cause).into()
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { path: None, place: None, kind }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        match self.place {
            Some(Place::Line(line)) => write!(f, "line {line}: ")?,
            Some(Place::Chunk(name)) => write!(f, "{} chunk: ", name.escape_ascii())?,
            None => {}
        }
        self.kind.fmt(f)
    }
}
