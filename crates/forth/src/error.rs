//! What went wrong, and where.

use std::fmt;

use blitbob_blitter::ChipAddr;

pub(crate) type Result<T = ()> = std::result::Result<T, Fault>;

/// A fault, with the word and the line that caused it.
///
/// It prints as ``game.fs:3: `/` in HALVE: division by zero``.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The line, if the word came from a source text.
    pub place: Option<Place>,
    /// The word that was being read or run.
    pub word: String,
    /// The definition that holds that word.
    pub within: Option<String>,
    /// The cause.
    pub fault: Box<Fault>,
}

/// A line of a source text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The name that the text was given.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The word is not in the dictionary, and is no number or symbol.
    #[error("unknown word{}", suggest(nearest.as_deref()))]
    Unknown {
        /// A known word like it.
        nearest: Option<String>,
    },
    /// HeliOS has the word, and we do not.
    #[error("this display or operating-system word of HeliOS is not supported")]
    Unsupported,
    /// The text is not well formed, or control structures do not match.
    #[error("{0}")]
    Syntax(String),
    /// The named stack ("data" or "return") holds too little.
    #[error("the {0} stack is empty")]
    Underflow(&'static str),
    /// The named stack is full.
    #[error("the {0} stack is full")]
    Overflow(&'static str),
    /// A hook did not consume its arguments, or left something.
    #[error("a hook must consume its arguments and leave nothing, but {0} cells are left")]
    Leftovers(u16),
    /// A word ended with its own values on the return stack.
    #[error("the return stack is unbalanced")]
    BadReturn,
    /// The divisor is 0.
    #[error("division by zero")]
    DivisionByZero,
    /// An access lies outside chip RAM, or a word at an odd address.
    #[error("address {0} is odd or outside chip RAM")]
    WildAddress(ChipAddr),
    /// A value was run that is not a word's CFA.
    #[error("{0} is not the CFA of a word")]
    NotAWord(u16),
    /// An argument is outside its range.
    #[error("{0}")]
    Range(&'static str),
    /// The 64 KiB of the dictionary are used up.
    #[error("the dictionary is full")]
    DictionaryFull,
    /// The code used up that many steps without ending or waiting.
    #[error(
        "still running after {0} steps; only the main program may loop for longer, and only while HeliOS is on or it reads input"
    )]
    Endless(u32),
    /// Something other than the main program tried to wait.
    #[error("only the main program can wait, and not in the middle of a definition")]
    CannotWait,
    /// `ERROR"` or `ABORT"` fired with this text.
    #[error("{0}")]
    Raised(String),
    /// The handle is wrong, its memory was overwritten, or the host called at a wrong time.
    #[error("{0}")]
    Unusable(&'static str),
    /// The sprite handler refused, or a hook that it called failed.
    #[error(transparent)]
    Handler(#[from] blitbob_helios::Error),
}

fn suggest(nearest: Option<&str>) -> String {
    nearest.map(|word| format!("; did you mean `{word}`?")).unwrap_or_default()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { file, line }) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        match (self.word.as_str(), &self.within) {
            ("", _) => write!(f, "{}", self.fault),
            (word, None) => write!(f, "`{word}`: {}", self.fault),
            (word, Some(within)) => write!(f, "`{word}` in {within}: {}", self.fault),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self { place: None, word: String::new(), within: None, fault: Box::new(fault) }
    }
}

impl From<Error> for blitbob_helios::Error {
    fn from(error: Error) -> Self {
        Self::Host(Box::new(error))
    }
}
