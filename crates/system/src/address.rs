//! Addresses as the 68000 has them.

use std::fmt;
use std::ops::{Add, Sub};

use blitbob_blitter::ChipAddr;

/// A byte address of the 68000's, of which it uses 24 bits. It prints as `$01A000`.
///
/// A [`ChipAddr`] is an address of DMA's, which reaches only chip RAM.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u32);

blitbob_snapshot::stored_newtype!(Address(u32));

impl Address {
    /// Chip RAM repeats up to here.
    pub const CHIP_END: Self = Self(0x20_0000);
    /// The custom registers begin here.
    pub const CUSTOM: Self = Self(0xDF_F000);

    /// What the 68000's 24 address lines make of it.
    #[inline]
    #[must_use]
    pub const fn on_bus(self) -> Self {
        Self(self.0 & 0xFF_FFFF)
    }

    /// The same byte to DMA, if it is in chip RAM.
    #[inline]
    pub fn in_chip_ram(self) -> Option<ChipAddr> {
        (self.on_bus() < Self::CHIP_END).then_some(ChipAddr(self.on_bus().0))
    }
}

impl From<ChipAddr> for Address {
    #[inline]
    fn from(address: ChipAddr) -> Self {
        Self(address.0)
    }
}

impl Add<u32> for Address {
    type Output = Self;

    #[inline]
    fn add(self, bytes: u32) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl Sub<u32> for Address {
    type Output = Self;

    #[inline]
    fn sub(self, bytes: u32) -> Self {
        Self(self.0.wrapping_sub(bytes))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${:06X}", self.0)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The calls that led to an instruction, innermost first: the addresses of their BSR or JSR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callers([Address; Self::MOST]);

impl Callers {
    /// Calls further out than so many are left out.
    pub const MOST: usize = 16;

    /// The innermost, if there is any.
    pub fn first(&self) -> Option<Address> {
        self.all().next()
    }

    /// Each of them.
    pub fn all(self) -> impl Iterator<Item = Address> {
        // No call is made from address 0, which fills the rest.
        self.0.into_iter().take_while(|site| site.0 != 0)
    }
}

impl FromIterator<Address> for Callers {
    fn from_iter<I: IntoIterator<Item = Address>>(sites: I) -> Self {
        let mut callers = Self::default();
        callers.0.iter_mut().zip(sites).for_each(|(caller, site)| *caller = site);
        callers
    }
}
