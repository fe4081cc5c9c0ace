//! The one way to the files that a run reads: scenes, art, a program's data and its sources.
//!
//! [`Files`] says where they come from. [`Inputs`] reads through it, finds names in any letter
//! case, and remembers what was read, so that no output replaces that. A [`Folder`] gives a program
//! one folder and nothing outside it.
#![forbid(unsafe_code)]

mod folder;
mod host;
mod inputs;
mod memory;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use folder::Folder;
pub use host::{Host, MAX_FILE_BYTES};
pub use inputs::{Clash, Inputs};
pub use memory::InMemory;

/// Somewhere that files can be read from.
///
/// A closure from a path to its bytes is one too. It has no folders, so names must be exact.
pub trait Files: Send + Sync {
    /// The whole of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names in a folder, sorted.
    fn list(&self, _folder: &Path) -> io::Result<Vec<OsString>> {
        Err(io::ErrorKind::NotFound.into())
    }

    /// What a path leads to, with every link followed.
    fn resolve(&self, _path: &Path) -> io::Result<Resolved> {
        Err(io::ErrorKind::NotFound.into())
    }
}

impl<F: Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync> Files for F {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// Something that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolved {
    /// Its one true path, with no link and no `..` in it.
    pub path: PathBuf,
    /// What it is.
    pub kind: Kind,
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An ordinary file of so many bytes.
    File(u64),
    /// A folder.
    Folder,
    /// A pipe, a socket or a device, which may never end.
    Special,
}
