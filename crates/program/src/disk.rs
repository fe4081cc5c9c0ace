//! Disk images (ADF): the boot block, and the files of OFS and FFS.

use affs_read::{AffsError, AffsReader, BlockDevice};
use flate2::read::GzDecoder;
use std::io::Read;

use crate::{Error, Result};

const CYLINDER: usize = 2 * 11 * 512;

/// The sectors of a double-density disk.
#[derive(Clone)]
pub struct Disk(Vec<u8>);

blitbob_snapshot::stored_newtype!(Disk(Vec<u8>));

/// What a path leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// With the names in it.
    Folder(Vec<String>),
    /// With its bytes.
    File(Vec<u8>),
}

impl BlockDevice for Disk {
    fn read_block(&self, block: u32, buffer: &mut [u8; 512]) -> std::result::Result<(), ()> {
        *buffer = *self.0.as_chunks().0.get(block as usize).ok_or(())?;
        if block == 0 {
            // The reader takes the root's place from bytes in which a disk may have anything, and
            // does not know that a disk with directory caches hashes names the international way.
            // With no code in the block, it leaves the checksum alone.
            buffer[8..].fill(0);
            buffer[3] = if buffer[3] & 4 == 0 { buffer[3] } else { buffer[3] & 1 | 2 };
        }
        Ok(())
    }
}

impl std::fmt::Debug for Disk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Disk({} bytes)", self.0.len())
    }
}

/// The sum of a boot block's longs, in which each carry is added back.
pub(crate) fn boot_sum(bytes: &[u8]) -> u32 {
    bytes.as_chunks().0.iter().fold(0, |sum: u32, long| {
        let (sum, carry) = sum.overflowing_add(u32::from_be_bytes(*long));
        sum + u32::from(carry)
    })
}

impl Disk {
    /// The usual size: 80 cylinders. Up to four more are accepted.
    pub const BYTES: usize = 80 * CYLINDER;
    /// The size of the boot block.
    pub const BOOT_BYTES: usize = 1024;

    /// Takes an image that an Amiga would boot from.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let (len, usual) = (bytes.len(), Self::BYTES);
        if len < usual {
            return Err(Error::new(format!(
                "the disk image is cut short: it has {len} bytes of {usual}"
            )));
        } else if len > usual + 4 * CYLINDER {
            return Err(Error::new(format!(
                "the disk image has {len} bytes; only double density, {usual} bytes, is read"
            )));
        }
        if boot_sum(&bytes[..Self::BOOT_BYTES]) != u32::MAX {
            let cause = "the boot block's checksum is wrong, so the disk is damaged or was never made bootable";
            return Err(Error { at: Some(4), cause: cause.into() });
        }
        Ok(Self(bytes))
    }

    /// Takes an image that has been packed with gzip, which is an ADZ.
    pub fn unpack(packed: &[u8]) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = GzDecoder::new(packed).take(2 * Self::BYTES as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|why| Error::new(format!("the gzip file is damaged: {why}")))?;
        if !bytes.starts_with(b"DOS") {
            return Err(Error::new(
                "the gzip file holds no disk image with a boot block; unpack it first",
            ));
        }
        Self::parse(bytes)
    }

    /// All its sectors.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The name of its volume, which is empty if it has no file system.
    pub fn name(&self) -> String {
        AffsReader::new(self).map(|reader| crate::text(reader.disk_name())).unwrap_or_default()
    }

    /// What is at a path from the root, in any letter case.
    pub fn find(&self, path: &[String]) -> Result<Option<Entry>> {
        match self.follow(path) {
            Err(AffsError::EntryNotFound | AffsError::NotADirectory | AffsError::NameTooLong) => {
                Ok(None)
            }
            Err(error) => Err(Error::new(format!(
                "the file system is damaged on the way to `{}`: {error}",
                path.join("/").escape_debug()
            ))),
            Ok(entry) => Ok(Some(entry)),
        }
    }

    fn follow(&self, path: &[String]) -> std::result::Result<Entry, AffsError> {
        let reader = AffsReader::new(self)?;
        let mut entry = reader.root_entry();
        for name in path {
            entry = reader
                .find_entry(entry.block, &name.chars().map(|it| it as u8).collect::<Vec<_>>())?;
        }
        if entry.is_dir() {
            let names = reader.read_dir(entry.block)?.map(|entry| Ok(crate::text(entry?.name())));
            return names.collect::<std::result::Result<_, _>>().map(Entry::Folder);
        }
        let mut file = reader.read_file(entry.block)?;
        let mut bytes = vec![0; self.0.len().min(file.size() as usize)];
        if file.read_all(&mut bytes)? < bytes.len() {
            return Err(AffsError::InvalidState);
        }
        Ok(Entry::File(bytes))
    }
}
