//! What happened in one slot.

use blitbob_blitter::{Activity, Channel, Reg, Signals, Slots};

use crate::Position;

/// Who had the bus in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// Nobody. The blitter may have made an internal step.
    #[default]
    Free,
    /// Memory refresh.
    Refresh,
    /// An audio channel.
    Audio,
    /// A hardware sprite.
    Sprite,
    /// A bitplane, from 1 to 6.
    Bitplane(u8),
    /// The Copper.
    Copper,
    /// Nobody, because the Copper asked for a slot that it cannot have.
    Blocked,
    /// The 68000, or native code standing in for it.
    Cpu,
    /// A channel of the blitter.
    Blitter(Channel),
    /// The disk.
    Disk,
}

impl Owner {
    /// One character, for a map of slots: `.rdascxp`, a plane's digit or a channel's letter.
    #[inline]
    pub fn letter(self) -> char {
        match self {
            Self::Free => '.',
            Self::Refresh => 'r',
            Self::Disk => 'd',
            Self::Audio => 'a',
            Self::Sprite => 's',
            Self::Bitplane(plane) => char::from(b'0' + plane % 10),
            Self::Copper => 'c',
            Self::Blocked => 'x',
            Self::Cpu => 'p',
            Self::Blitter(channel) => char::from(b'A' + channel as u8),
        }
    }
}

/// Everything about one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotRecord {
    /// When.
    pub at: Slots,
    /// Where the beam was.
    pub position: Position,
    /// Who had the bus.
    pub owner: Owner,
    /// What the blitter did.
    pub blitter: Activity,
    /// What a read would see of the blitter.
    pub signals: Signals,
    /// The register written, if any.
    pub write: Option<(Reg, u16)>,
    /// The register read, if any.
    pub read: Option<(Reg, u16)>,
    /// The word that the blitter wrote over, if it wrote.
    pub replaced: u16,
}

/// What is known so far of the present slot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotNotes {
    pub owner: Option<Owner>,
    pub blitter: Option<(Activity, Signals)>,
    pub write: Option<(Reg, u16)>,
    pub read: Option<(Reg, u16)>,
    pub replaced: u16,
}
