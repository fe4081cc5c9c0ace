//! Where a program's files come from: its disk, or its folder and nothing outside that.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use blitbob_program::{Disk, Entry};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// More than any Amiga of ours has memory for.
const LARGEST_FILE: u64 = 32 << 20;

/// What every volume's name stands for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Volume {
    /// No files at all.
    #[default]
    Empty,
    /// The file system of a disk.
    Disk(Disk),
    /// A folder of the host.
    Folder(PathBuf),
}

impl Volume {
    /// What is at a path from the root, in any letter case.
    pub(crate) fn find(&self, path: &[String]) -> Result<Option<Entry>> {
        match self {
            Self::Empty => Ok(path.is_empty().then_some(Entry::Folder(Vec::new()))),
            Self::Disk(disk) => Ok(disk.find(path)?),
            Self::Folder(root) => match find_in_folder(root, path) {
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                    ) =>
                {
                    Ok(None)
                }
                found => found.map_err(|error| {
                    Error(format!("{}: {error}", root.join(path.join("/")).display()))
                }),
            },
        }
    }
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries =
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

fn find_in_folder(root: &Path, path: &[String]) -> io::Result<Option<Entry>> {
    let root = root.canonicalize()?;
    let mut found = root.clone();
    // Only names that a listing gives are followed, so `..` leads nowhere.
    for wanted in path {
        let names = names(&found)?;
        let same = names.iter().find(|name| *name == wanted);
        let alike = || names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
        let Some(name) = same.or_else(alike) else { return Ok(None) };
        found = found.join(name).canonicalize()?;
        if !found.starts_with(&root) {
            return Ok(None);
        }
    }
    let metadata = found.metadata()?;
    if metadata.is_dir() {
        return Ok(Some(Entry::Folder(names(&found)?)));
    } else if !metadata.is_file() {
        return Ok(None);
    } else if metadata.len() > LARGEST_FILE {
        return Err(io::Error::other(format!(
            "the program may read files of up to {LARGEST_FILE} bytes"
        )));
    }
    let mut bytes = Vec::new();
    fs::File::open(found)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    Ok(Some(Entry::File(bytes)))
}
