//! The fields of BLTCON0 and BLTCON1.

use crate::Channel;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Con0(pub u16);

impl Con0 {
    /// ASH. In line mode it is the pixel's place in its word.
    pub const fn shift(self) -> u32 {
        (self.0 >> 12) as u32
    }

    pub const fn set_shift(&mut self, shift: u32) {
        self.0 = self.0 & 0x0FFF | (shift as u16) << 12;
    }

    /// USEA to USED, from bit 3 down to bit 0.
    pub const fn channels(self) -> u8 {
        (self.0 >> 8) as u8 & 15
    }

    pub const fn uses(self, channel: Channel) -> bool {
        self.0 & 0x0800 >> channel as u16 != 0
    }

    pub const fn minterm(self) -> u8 {
        self.0 as u8
    }
}

/// The low bits mean one thing in area mode and another in line mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Con1(pub u16);

impl Con1 {
    pub const LINE: u16 = 1 << 0;
    pub const DOFF: u16 = 1 << 7;

    pub const DESC: u16 = 1 << 1;
    pub const FCI: u16 = 1 << 2;
    pub const IFE: u16 = 1 << 3;
    pub const EFE: u16 = 1 << 4;

    pub const SING: u16 = 1 << 1;
    pub const AUL: u16 = 1 << 2;
    pub const SUL: u16 = 1 << 3;
    pub const SUD: u16 = 1 << 4;
    pub const OVF: u16 = 1 << 5;
    pub const SIGN: u16 = 1 << 6;

    /// Whether any of `bits` is set.
    pub const fn has(self, bits: u16) -> bool {
        self.0 & bits != 0
    }

    pub const fn set(&mut self, bit: u16, on: bool) {
        self.0 = self.0 & !bit | if on { bit } else { 0 };
    }

    /// BSH. In line mode it selects the texture bit.
    pub const fn shift(self) -> u32 {
        (self.0 >> 12) as u32
    }

    pub const fn decrement_shift(&mut self) {
        self.0 = self.0.wrapping_sub(1 << 12);
    }

    pub const fn fills(self) -> bool {
        self.has(Self::IFE | Self::EFE)
    }
}
