//! What would go wrong on a real Amiga, as data.

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_os::{Holder, Loan, Refusal};
use blitbob_system::Address;

use super::Target;
use super::values::Use;
use crate::{DiagnosticKind, Origin};

/// What is done with a word of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// It is read, and its value put to a use by this instruction.
    Use(Use, Address),
    /// This pointer aims DMA at it.
    Dma(Reg),
}

/// What a counted loop is there to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delayed {
    Audio,
    Keyboard,
    Drive,
    Program,
}

/// Something of the machine's that a program has changed and not put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Left {
    Loan(Loan),
    Vector(Address),
    /// Bits of DMACON or INTENA.
    Off(Reg, u16),
    On(Reg, u16),
    /// Bits of the mask of CIA-A (0) or CIA-B (1).
    CiaMask(usize, u8),
    CopperList,
    /// Memory from here on, which it took without asking.
    Trampled(Address),
}

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Outside {
        touch: Touch,
        address: Address,
        block: Range<Address>,
        holder: Holder,
    },
    Unasked {
        touch: Touch,
        address: Address,
    },
    Low {
        touch: Touch,
        address: Address,
        after: Option<Refusal>,
    },
    Freed {
        touch: Touch,
        address: Address,
        freed_by: Option<Address>,
    },
    BadFree {
        bytes: Range<Address>,
        freed_by: Option<Address>,
    },
    StackOverflow {
        bytes: u32,
    },
    DeepStack,
    Unwritten {
        touch: Touch,
        address: Address,
        holder: Holder,
    },
    UnsetRegister {
        register: u8,
        lost_in: Option<Address>,
        purpose: Use,
    },
    Inherited(Vec<Reg>),
    /// `is_in_chip` if this machine has put it there all the same.
    NotChip {
        pointer: Reg,
        address: Address,
        holder: Holder,
        is_in_chip: bool,
    },
    NoWait {
        reg: Reg,
        running: Origin,
        next: Origin,
    },
    CountedDelay(Delayed),
    PolledRequest {
        bits: u16,
        cleared_by: Address,
    },
    ChangedCode {
        code: Address,
    },
    LateSprite(u8),
    LooseSprite(u8),
    ListRewritten {
        line: u16,
    },
    LaterCall {
        name: String,
        version: u16,
    },
    LaterLibrary(&'static str),
    TooMuchChip {
        bytes: u32,
        free: u32,
    },
    Refused(Refusal),
    Leak {
        bytes: u32,
        blocks: u32,
        is_chip: bool,
    },
    Left(Left),
}

impl Fault {
    pub fn kind(&self) -> DiagnosticKind {
        use DiagnosticKind as Kind;
        match self {
            Self::Outside { .. } | Self::Unasked { .. } | Self::Low { .. } => Kind::Outside,
            Self::Freed { .. } | Self::BadFree { .. } => Kind::Freed,
            Self::StackOverflow { .. } | Self::DeepStack => Kind::Stack,
            Self::Unwritten { .. } => Kind::Unwritten,
            Self::UnsetRegister { .. } | Self::Inherited(_) => Kind::Unset,
            Self::NotChip { .. } => Kind::NotChip,
            Self::NoWait { .. } => Kind::NoWait,
            Self::CountedDelay(_) => Kind::Delay,
            Self::PolledRequest { .. } => Kind::Polled,
            Self::ChangedCode { .. } => Kind::Cache,
            Self::LateSprite(_) | Self::LooseSprite(_) => Kind::Sprite,
            Self::ListRewritten { .. } => Kind::CopperRace,
            Self::LaterCall { .. } | Self::LaterLibrary(_) => Kind::Version,
            Self::TooMuchChip { .. } | Self::Refused(_) => Kind::Memory,
            Self::Leak { .. } => Kind::Leak,
            Self::Left(_) => Kind::Exit,
        }
    }

    /// The machines on which it does harm, if it does none on this one.
    pub fn bites_on(&self) -> &'static [Target] {
        match self {
            Self::NotChip { is_in_chip: true, .. } => &[Target::A500, Target::FastRam],
            Self::DeepStack
            | Self::LaterCall { .. }
            | Self::LaterLibrary(_)
            | Self::TooMuchChip { .. } => &[Target::A500],
            Self::NoWait { .. } | Self::CountedDelay(_) | Self::ChangedCode { .. } => {
                &[Target::Quick]
            }
            Self::Inherited(_) | Self::LooseSprite(_) => &[Target::Dirty],
            _ => &[],
        }
    }
}
