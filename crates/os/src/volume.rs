//! Where a program's files come from: its disk, or its folder and nothing outside that.

use std::io;

use blitbob_files::{Folder, Kind, Resolved};
use blitbob_program::{Disk, Entry};
use blitbob_snapshot::{Stored, program as form};

use crate::{Error, Result};

/// More than any Amiga of ours has memory for.
const LARGEST_FILE: u64 = 32 << 20;

/// What every volume's name stands for.
#[derive(Clone, Debug, Default)]
pub enum Volume {
    /// No files at all.
    #[default]
    Empty,
    /// The file system of a disk.
    Disk(Disk),
    /// A folder of the host. A snapshot does not say which, so it has none until it is mounted.
    Folder(Option<Folder>),
}

impl Stored for Volume {
    type Form = form::Volume;

    fn store(&self) -> form::Volume {
        match self {
            Self::Empty => form::Volume::Empty,
            Self::Disk(disk) => form::Volume::Disk(disk.store()),
            Self::Folder(_) => form::Volume::Folder,
        }
    }

    fn restore(form: form::Volume) -> Self {
        match form {
            form::Volume::Empty => Self::Empty,
            form::Volume::Disk(sectors) => Self::Disk(Disk::restore(sectors)),
            form::Volume::Folder => Self::Folder(None),
        }
    }
}

impl Volume {
    /// What is at a path from the root, in any letter case.
    pub(crate) fn find(&self, path: &[String]) -> Result<Option<Entry>> {
        let name = || path.join("/").escape_debug().to_string();
        match self {
            Self::Empty => Ok(path.is_empty().then_some(Entry::Folder(Vec::new()))),
            Self::Disk(disk) => Ok(disk.find(path)?),
            Self::Folder(None) => Err(Error(format!(
                "the program looks for `{}`, but a snapshot has no folder; resume it with its scene, or mount one",
                name()
            ))),
            Self::Folder(Some(folder)) => find_in_folder(folder, path).map_err(|error| {
                Error(format!("{}: {error}", folder.root().join(name()).display()))
            }),
        }
    }
}

fn find_in_folder(folder: &Folder, path: &[String]) -> io::Result<Option<Entry>> {
    let Some(Resolved { path, kind }) = folder.find(path)? else { return Ok(None) };
    let entry = match kind {
        Kind::File(..=LARGEST_FILE) => Entry::File(folder.inputs().read(&path)?),
        Kind::Folder => {
            let names = folder.inputs().list(&path)?;
            Entry::Folder(names.iter().map(|name| name.to_string_lossy().into()).collect())
        }
        _ => {
            let why = format!("the program may read files of up to {LARGEST_FILE} bytes");
            return Err(io::Error::other(why));
        }
    };
    Ok(Some(entry))
}
