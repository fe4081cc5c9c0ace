//! A machine snapshot: the magic, a version byte, and then [`Saved`], compressed by zlib, whose
//! checksum guards it.
//!
//! Version 2 is MessagePack with every field named, so one with a default can be added at any depth
//! without a new version. None may be renamed.
#![expect(missing_docs, reason = "the fields are the machine's, and are explained there")]

mod v1;

use std::collections::BTreeMap;

use blitbob_analysis::Found;
use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::{Chipset, Cpu};
use blitbob_forth::Sources;
use blitbob_os::Os;
use blitbob_system::Motherboard;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8] = b"BLITBOB";
const VERSION: u8 = 2;
const LARGEST_UNPACKED: usize = 256 << 20;
/// Why a snapshot that unpacks is refused.
pub const IMPOSSIBLE: &str = "it describes a state that no machine can be in";

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub chips: Chipset,
    pub cpu: Option<Cpu>,
    pub board: Motherboard,
    pub os: Option<Os>,
    pub found: Found,
    pub helios: Option<ChipAddr>,
    pub forth: ForthState,
    pub costs: SavedCosts,
    pub hook_stack: Option<ChipAddr>,
    pub frame: u64,
    pub next_blank: u64,
    pub closures: u16,
    pub names: BTreeMap<ChipAddr, String>,
    pub declared: Vec<SavedBuffer>,
    pub backgrounds: Vec<(ChipAddr, Vec<u8>)>,
    /// Animation, image, file and volume.
    pub cues: Vec<(ChipAddr, u16, String, u8)>,
}

// Version 1 has these three as they stand. To change one, first copy it to `v1`.

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ForthState {
    pub system: Option<ChipAddr>,
    pub sources: Sources,
}

#[derive(Serialize, Deserialize)]
pub struct SavedCosts {
    pub sprite: Slots,
    pub blit: Slots,
    pub pair: Slots,
    pub forth_step: Slots,
}

#[derive(Serialize, Deserialize)]
pub struct SavedBuffer {
    pub name: String,
    pub size: [u16; 2],
    pub stride: u32,
    pub planes: Vec<ChipAddr>,
    pub palette: Vec<[u8; 3]>,
}

impl Saved {
    /// The snapshot, in the newest version.
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let plain = rmp_serde::to_vec_named(self).map_err(|error| error.to_string())?;
        Ok([MAGIC, &[VERSION], &miniz_oxide::deflate::compress_to_vec_zlib(&plain, 3)].concat())
    }

    /// Reads any version, or says why not.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("it does not begin with BLITBOB")?;
        let (&version, packed) = rest.split_first().unwrap_or((&VERSION, &[]));
        if !(1..=VERSION).contains(&version) {
            return Err(format!(
                "it has format version {version}; this release reads up to {VERSION}"
            ));
        }
        let plain =
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, LARGEST_UNPACKED)
                .map_err(|_| "it is cut short or damaged")?;
        let saved =
            if version == 1 { v1::read(&plain) } else { rmp_serde::from_slice(&plain).ok() };
        saved.ok_or_else(|| IMPOSSIBLE.into())
    }
}
