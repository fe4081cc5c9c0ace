//! The instruction behind an access.

use std::fmt;

use blitbob_blitter::ChipAddr;
use blitbob_system::Address;

/// Who made an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// Native code.
    #[default]
    Host,
    /// The 68000 instruction at this address.
    Cpu(Address),
    /// The Copper instruction at this address.
    Copper(ChipAddr),
}

impl Origin {
    /// The instruction's address, if there is one.
    pub fn address(self) -> Option<Address> {
        match self {
            Self::Host => None,
            Self::Cpu(address) => Some(address),
            Self::Copper(address) => Some(address.into()),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("the host"),
            Self::Cpu(address) => write!(f, "the 68000 at {address}"),
            Self::Copper(address) => write!(f, "the Copper at {address}"),
        }
    }
}
