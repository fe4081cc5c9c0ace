//! Files that are built into a program, or made by a test.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::{Files, Kind, Resolved};

/// Files by their paths. A folder is there if a file is in it.
///
/// ```
/// use blitbob_files::{Files, InMemory};
///
/// let files = InMemory::from_iter([("art/ball.png", b"PNG")]);
/// assert_eq!(files.read("art/../art/ball.png".as_ref())?, b"PNG");
/// assert_eq!(files.list("".as_ref())?, ["art"]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct InMemory(BTreeMap<PathBuf, Vec<u8>>);

impl<P: AsRef<Path>, B: AsRef<[u8]>> FromIterator<(P, B)> for InMemory {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        let entry = |(path, bytes): (P, B)| (without_dots(path.as_ref()), bytes.as_ref().into());
        Self(files.into_iter().map(entry).collect())
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

impl Files for InMemory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.get(&without_dots(path)).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let folder = without_dots(folder);
        let inside =
            self.0.keys().filter_map(|path| path.strip_prefix(&folder).ok()?.iter().next());
        let names: BTreeSet<_> = inside.map(OsString::from).collect();
        if names.is_empty() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(names.into_iter().collect())
    }

    fn resolve(&self, path: &Path) -> io::Result<Resolved> {
        let path = without_dots(path);
        let kind = match self.0.get(&path) {
            Some(bytes) => Kind::File(bytes.len() as u64),
            None => self.list(&path).map(|_| Kind::Folder)?,
        };
        Ok(Resolved { path, kind })
    }
}
