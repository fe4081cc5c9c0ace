//! The files of the computer that blitbob runs on.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Files, Kind, Resolved};

/// No file that is read may be larger.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// The real file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Host;

fn check_size(size: u64) -> io::Result<()> {
    if size > MAX_FILE_BYTES {
        let why = format!("the file's size in bytes is {size}, and the limit is {MAX_FILE_BYTES}");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, why));
    }
    Ok(())
}

/// The folder of a bare file name is the empty path.
fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

impl Files for Host {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        // Devices and pipes give no size in advance.
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64).map(|()| bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let entries = or_here(folder).read_dir()?.map(|entry| Ok(entry?.file_name()));
        let mut names = entries.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        Ok(names)
    }

    fn resolve(&self, path: &Path) -> io::Result<Resolved> {
        let path = or_here(path).canonicalize()?;
        let kind = match path.metadata()? {
            found if found.is_dir() => Kind::Folder,
            found if found.is_file() => Kind::File(found.len()),
            _ => Kind::Special,
        };
        Ok(Resolved { path, kind })
    }
}
