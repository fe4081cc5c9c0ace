//! Addresses and time.

use core::fmt;
use core::ops::{Add, AddAssign, Sub};

/// A byte address in the emulated machine. It prints as `$01A000`.
///
/// ```
/// assert_eq!((blitbob_blitter::ChipAddr(0x1_A000) + 40).to_string(), "$01A028");
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChipAddr(pub u32);

impl Add<u32> for ChipAddr {
    type Output = Self;

    #[inline]
    fn add(self, bytes: u32) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}

impl fmt::Display for ChipAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${:06X}", self.0)
    }
}

impl fmt::Debug for ChipAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A moment or a duration in chip-bus slots. One slot is one colour clock, about 280 ns.
///
/// ```
/// use blitbob_blitter::Slots;
///
/// let line = Slots(227);
/// assert_eq!(line + line - Slots(4), Slots(450));
/// ```
#[doc(alias = "ColorClocks", alias = "CCK")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Slots(pub u64);

impl Add for Slots {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Slots {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Slots {
    type Output = Self;

    /// The time from `earlier` to `self`, or zero if that is later.
    #[inline]
    fn sub(self, earlier: Self) -> Self {
        Self(self.0.saturating_sub(earlier.0))
    }
}

impl fmt::Display for Slots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
