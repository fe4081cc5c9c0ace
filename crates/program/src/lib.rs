//! What an Amiga build leaves behind: hunk executables, disk images, and the symbols and source
//! lines that go with them. Nothing here knows a machine.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod disk;
mod elf;
mod hunks;
mod symbols;

pub use disk::{Disk, Entry};
pub use elf::Elf;
pub use hunks::{Executable, Hunk, HunkKind, Wants};
pub use symbols::{Place, Section, Symbols};

/// Why a file is not the program that it seems to be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", at.map_or(String::new(), |at| format!("at byte {at}: ")))]
pub struct Error {
    at: Option<usize>,
    cause: String,
}

impl Error {
    fn new(cause: impl Into<String>) -> Self {
        Self { at: None, cause: cause.into() }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// A file to run, known by its content.
#[derive(Clone, Debug)]
pub enum Program {
    /// It begins with `HUNK_HEADER`.
    Executable(Executable),
    /// An ADF.
    Disk(Disk),
    /// Anything else: code with no header.
    Raw(Vec<u8>),
}

impl Program {
    /// Reads a file's bytes.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let cause = match bytes[..] {
            [0, 0, 3, 0xF3, ..] => return Executable::parse(&bytes).map(Self::Executable),
            [b'D', b'O', b'S', 0..8, ..] => return Disk::parse(bytes).map(Self::Disk),
            [] => "it is empty",
            [0, 0, 3, 0xE7 | 0xFA, ..] => "it is an object file, which still needs linking",
            [0x7F, b'E', b'L', b'F', ..] => {
                "it is an ELF file; run the hunk executable that elf2hunk makes of it, or link it \
                 with `ld --oformat=binary`"
            }
            [b'U', b'A', b'E', b'-', ..] | [b'D', b'M', b'S', b'!', ..] | [0x1F, 0x8B, 8, ..] => {
                "it is a packed or extended disk image; convert it to a plain ADF"
            }
            _ if bytes.len() == Disk::BYTES => {
                "it has the size of a disk, but no boot block: it does not begin with DOS"
            }
            _ => return Ok(Self::Raw(bytes)),
        };
        Err(Error::new(cause))
    }
}

/// The Amiga's characters are ISO 8859-1.
pub fn text(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| char::from(byte)).collect()
}
