//! The machine snapshot: what is in the file, apart from how the machine keeps it.
//!
//! A file is `BLITBOB`, a version byte, and a zlib stream, whose checksum guards it.
//!
//! | Version | Release | The stream holds |
//! |---|---|---|
//! | 1 | 0.1 | The fields of `v1.rs` in order, in postcard's encoding |
//! | 2 | 0.2 | The fields of `v2.rs` by name, in MessagePack |
//! | 3 | 0.3 | A [`Machine`] by name, in MessagePack |
//!
//! The types here are the format. A field can be added, and reads as zero from an older file. None
//! may be renamed or change its meaning without a new version. Each part of the live machine is
//! tied to its type here by [`stored!`], so it is free to change.
//!
//! Times count slots from the start, and `u64::MAX` is never. Addresses count bytes.
#![forbid(unsafe_code)]
#![expect(missing_docs, reason = "the live types explain the fields")]

/// Types of the format.
macro_rules! forms {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$own:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Default, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name { $($(#[$own])* pub $field: $type),* }
    )*};
}

/// Enums of the format. The first variant is the default.
macro_rules! choices {
    ($(enum $name:ident { $first:ident $(, $other:ident)* })*) => {$(
        #[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
        pub enum $name { #[default] $first, $($other),* }
    )*};
}

pub mod amiga;
pub mod chips;
pub mod machine;
pub mod program;
mod stored;
mod v1;
mod v2;

pub use machine::Machine;
pub use stored::Stored;

const MAGIC: &[u8] = b"BLITBOB";
const VERSION: u8 = 3;
const LARGEST_UNPACKED: usize = 256 << 20;

/// Why bytes are not a snapshot that this release can open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it does not begin with BLITBOB")]
    NotASnapshot,
    #[error("it has format version {0}; this release reads up to {VERSION}")]
    UnknownVersion(u8),
    #[error("it is cut short or damaged")]
    Damaged,
    #[error("it describes a state that no machine can be in")]
    Impossible,
}

impl Machine {
    /// The file, in the newest version.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let plain = rmp_serde::to_vec_named(self).map_err(|_| Error::Impossible)?;
        Ok([MAGIC, &[VERSION], &miniz_oxide::deflate::compress_to_vec_zlib(&plain, 3)].concat())
    }

    /// Reads a file of any version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::NotASnapshot)?;
        let (&version, packed) = rest.split_first().ok_or(Error::Damaged)?;
        let read: fn(&[u8]) -> Option<Self> = match version {
            1 => v1::read,
            2 => v2::read,
            VERSION => |plain| rmp_serde::from_slice(plain).ok(),
            _ => return Err(Error::UnknownVersion(version)),
        };
        let plain =
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, LARGEST_UNPACKED);
        read(&plain.map_err(|_| Error::Damaged)?).ok_or(Error::Impossible)
    }
}
