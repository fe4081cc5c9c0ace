//! Reading files, and remembering which.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use crate::{Files, Host, Resolved};

/// Why an output may not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum Clash {
    #[error("{}: an output would replace this input", .0.display())]
    Input(PathBuf),
    #[error("{}: an output would go among the goldens, which only --bless changes", .0.display())]
    Golden(PathBuf),
    #[error("{}: two outputs have this name", .0.display())]
    Output(PathBuf),
}

#[derive(Default)]
struct Kept {
    read: BTreeSet<PathBuf>,
    golden_folders: BTreeSet<PathBuf>,
}

/// A command's way to its [`Files`]. All clones share one list of what has been read.
///
/// ```
/// use blitbob_files::{InMemory, Inputs};
///
/// let inputs = Inputs::new(InMemory::from_iter([("Data/Level.dat", b"1")]));
/// let path = inputs.walk("".as_ref(), "data/LEVEL.DAT".as_ref());
/// assert_eq!(inputs.read(&path)?, b"1");
/// assert!(inputs.spare([&path]).is_err());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct Inputs {
    files: Arc<dyn Files>,
    kept: Arc<Mutex<Kept>>,
}

impl Default for Inputs {
    /// The [`Host`]'s files.
    fn default() -> Self {
        Self::new(Host)
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(&self.kept().read).finish()
    }
}

/// One name for a file of the host, however it is written and whether or not it exists yet.
fn identity(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.into());
    let mut known = PathBuf::new();
    for part in path.components() {
        // The folders of an output are made as it is written, so `new/..` will lead back.
        if part == std::path::Component::ParentDir {
            known.pop();
        } else {
            known.push(part);
            known = known.canonicalize().unwrap_or(known);
        }
    }
    known
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

impl Inputs {
    /// Nothing has been read from `files` yet.
    pub fn new(files: impl Files + 'static) -> Self {
        Self { files: Arc::new(files), kept: Arc::default() }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The whole of a file.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        self.add(path);
        Ok(bytes)
    }

    /// Counts a file as read, such as one that another names and that is not always needed.
    pub fn add(&self, path: &Path) {
        let name = identity(path);
        self.kept().read.insert(name);
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.files.list(folder)
    }

    /// What a path leads to, with every link followed.
    pub fn resolve(&self, path: &Path) -> io::Result<Resolved> {
        self.files.resolve(path)
    }

    /// Joins `name` to `folder`, with each of its parts in the letter case in which it is there.
    /// Files from the Amiga and from Windows are named with no regard to that.
    pub fn walk(&self, folder: &Path, name: &Path) -> PathBuf {
        name.components().fold(folder.to_owned(), |folder, part| {
            let exact = folder.join(part);
            if self.resolve(&exact).is_ok() {
                return exact;
            }
            let wanted = part.as_os_str().to_string_lossy().to_lowercase();
            let mut names = self.list(&folder).unwrap_or_default().into_iter();
            let found = names.find(|name| name.to_string_lossy().to_lowercase() == wanted);
            found.map_or(exact, |name| folder.join(name))
        })
    }

    /// Whether this file has been read, by whichever of its names.
    pub fn has_read(&self, path: &Path) -> bool {
        let name = identity(path);
        self.kept().read.contains(&name)
    }

    /// Notes a folder of goldens, which may be a link to one of any name.
    pub fn add_golden_folder(&self, folder: &Path) {
        let name = identity(folder);
        self.kept().golden_folders.insert(name);
    }

    /// Refuses outputs that would replace an input, a scene, a golden or one another.
    pub fn spare(&self, outputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Clash> {
        let mut seen = BTreeSet::new();
        for path in outputs {
            let (path, kept) = (path.as_ref(), self.kept());
            let name = identity(path);
            let is_golden_folder = |folder: &Path| {
                kept.golden_folders.contains(folder)
                    || has_extension(folder, "golden") && folder.is_dir()
            };
            if kept.read.contains(&name) || has_extension(path, "toml") && path.exists() {
                return Err(Clash::Input(path.into()));
            } else if name.ancestors().take(2).any(is_golden_folder) {
                return Err(Clash::Golden(path.into()));
            } else if !seen.insert(name) {
                return Err(Clash::Output(path.into()));
            }
        }
        Ok(())
    }
}
