//! Bounded reads and atomic writes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use blitbob_files::{Files, Host};

use crate::{Error, Result};

/// Reads a whole file, refusing one of more than [`MAX_FILE_BYTES`](crate::limits::MAX_FILE_BYTES).
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    Host.read(path.as_ref()).map_err(|error| Error::from(error).in_file(path))
}

/// Writes a file that appears whole or not at all, as an [`AtomicFile`] does.
pub fn write_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let write = || -> Result<()> {
        check_replaceable(path)?;
        Ok(publish(&mut bytes.as_ref(), path)?)
    };
    write().map_err(|error| error.in_file(path))
}

/// A rename would replace a device or a pipe instead of writing to it.
fn check_replaceable(path: &Path) -> Result<()> {
    if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
        return Err(Error::argument("exists, and is not an ordinary file"));
    }
    Ok(())
}

fn publish(content: &mut impl Read, path: &Path) -> io::Result<()> {
    // Opened here to get ordinary permissions: temporary files are private by default.
    let mut named =
        tempfile::Builder::new().make_in(folder_of(path), |name| File::create_new(name))?;
    io::copy(content, named.as_file_mut())?;
    Ok(named.into_temp_path().persist(path)?)
}

/// A buffered output file that appears whole or not at all.
///
/// It has no name until its [`commit`](Self::commit), so dropping it, or killing the program,
/// leaves nothing behind and any older file as it was.
///
/// ```
/// use std::io::Write;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("report.txt");
/// let mut file = blitbob_art::AtomicFile::create(&path)?;
/// writeln!(file, "all good")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert!(path.exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    file: BufWriter<File>,
    path: PathBuf,
}

impl AtomicFile {
    /// Starts a file. Its folder must exist.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let open = || -> Result<_> {
            check_replaceable(&path)?;
            Ok(tempfile::tempfile_in(folder_of(&path))?)
        };
        let file = open().map_err(|error| error.in_file(&path))?;
        Ok(Self { file: BufWriter::new(file), path })
    }

    /// Gives the finished file its name.
    pub fn commit(self) -> Result<()> {
        let Self { file, path } = self;
        let copy = || -> io::Result<()> {
            let mut nameless = file.into_inner()?;
            nameless.rewind()?;
            publish(&mut nameless, &path)
        };
        copy().map_err(|error| Error::from(error).in_file(&path))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The extension in lower case; empty if there is none.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
