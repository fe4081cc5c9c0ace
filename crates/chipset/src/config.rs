//! The choices that make one Amiga differ from another.

use blitbob_blitter::{Agnus, Engine};
use blitbob_snapshot::{chips as form, stored};

/// Which machine to emulate. The default is PAL, ECS, 2 MiB and the batched engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The Agnus, and with it the blitter.
    pub agnus: Agnus,
    /// The video standard.
    pub video: Video,
    /// How much chip RAM is fitted. No more is used than the Agnus reaches.
    pub ram: RamSize,
    /// How the blitter is driven.
    pub engine: Engine,
}

impl Config {
    pub(crate) fn ram_len(self) -> usize {
        self.ram.bytes().min(self.agnus.reach()) as usize
    }
}

/// The video standard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Video {
    /// 313 lines of 227 slots.
    #[default]
    Pal,
    /// 263 lines of 227 and 228 slots by turns.
    Ntsc,
}

impl Video {
    /// Lines in a long frame. A short one has one fewer.
    pub const fn lines(self) -> u16 {
        match self {
            Self::Pal => 313,
            Self::Ntsc => 263,
        }
    }
}

/// An amount of chip RAM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RamSize {
    /// 512 KiB.
    Kib512,
    /// 1 MiB.
    Mib1,
    /// 2 MiB.
    #[default]
    Mib2,
}

impl RamSize {
    /// The size in bytes.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Kib512 => 512 << 10,
            Self::Mib1 => 1 << 20,
            Self::Mib2 => 2 << 20,
        }
    }
}

stored!(enum Video as form::Video { Pal, Ntsc });
stored!(enum RamSize as form::RamSize { Kib512, Mib1, Mib2 });
stored!(Config as form::Config { agnus, video, ram, engine });
