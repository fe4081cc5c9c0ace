//! The custom chips' registers, by the hardware manual's names.

use core::fmt;

/// A custom register, as its offset from `$DFF000`.
///
/// ```
/// use blitbob_blitter::Reg;
///
/// assert_eq!(Reg::BLTSIZE, Reg(0x058));
/// assert_eq!(Reg::from_name("color17"), Some(Reg(0x1A2)));
/// assert_eq!(Reg(0x0E6).to_string(), "BPL2PTL");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

macro_rules! registers {
    ($($(#[$doc:meta])* $name:ident = $offset:literal,)*) => {
        impl Reg {
            $($(#[$doc])* pub const $name: Self = Self($offset);)*
        }
        const NAMES: &[(Reg, &str)] = &[$((Reg::$name, stringify!($name))),*];
    };
}

registers! {
    /// DMA control and blitter status (read).
    DMACONR = 0x002,
    /// Beam line, high bit, and chip number (read).
    VPOSR = 0x004,
    /// Beam line and slot (read).
    VHPOSR = 0x006,
    /// Interrupt enable bits (read).
    INTENAR = 0x01C,
    /// Interrupt request bits (read).
    INTREQR = 0x01E,
    /// The Copper's danger bit.
    COPCON = 0x02E,
    /// A shift, channels in use and minterm.
    BLTCON0 = 0x040,
    /// B shift, mode, direction and fill.
    BLTCON1 = 0x042,
    /// Mask for the first A word of each row.
    BLTAFWM = 0x044,
    /// Mask for the last A word of each row.
    BLTALWM = 0x046,
    /// Pointer C, high word.
    BLTCPTH = 0x048,
    /// Pointer C, low word.
    BLTCPTL = 0x04A,
    /// Pointer B, high word.
    BLTBPTH = 0x04C,
    /// Pointer B, low word.
    BLTBPTL = 0x04E,
    /// Pointer A, high word.
    BLTAPTH = 0x050,
    /// Pointer A, low word.
    BLTAPTL = 0x052,
    /// Pointer D, high word.
    BLTDPTH = 0x054,
    /// Pointer D, low word.
    BLTDPTL = 0x056,
    /// Height and width; starts a blit.
    BLTSIZE = 0x058,
    /// The minterm alone (ECS).
    BLTCON0L = 0x05A,
    /// Height (ECS).
    BLTSIZV = 0x05C,
    /// Width; starts a blit (ECS).
    BLTSIZH = 0x05E,
    /// Modulo C, in bytes.
    BLTCMOD = 0x060,
    /// Modulo B, in bytes.
    BLTBMOD = 0x062,
    /// Modulo A, in bytes.
    BLTAMOD = 0x064,
    /// Modulo D, in bytes.
    BLTDMOD = 0x066,
    /// Source data C.
    BLTCDAT = 0x070,
    /// Source data B.
    BLTBDAT = 0x072,
    /// Source data A.
    BLTADAT = 0x074,
    /// First Copper list, high word.
    COP1LCH = 0x080,
    /// First Copper list, low word.
    COP1LCL = 0x082,
    /// Second Copper list, high word.
    COP2LCH = 0x084,
    /// Second Copper list, low word.
    COP2LCL = 0x086,
    /// Restarts the Copper at the first list.
    COPJMP1 = 0x088,
    /// Restarts the Copper at the second list.
    COPJMP2 = 0x08A,
    /// Display window, top left.
    DIWSTRT = 0x08E,
    /// Display window, bottom right.
    DIWSTOP = 0x090,
    /// First slot of bitplane fetching.
    DDFSTRT = 0x092,
    /// Slot of the last group of bitplane fetches.
    DDFSTOP = 0x094,
    /// Sets or clears DMA enable bits.
    DMACON = 0x096,
    /// Sets or clears interrupt enable bits.
    INTENA = 0x09A,
    /// Sets or clears interrupt request bits.
    INTREQ = 0x09C,
    /// First bitplane pointer, high word. The other five follow.
    BPL1PTH = 0x0E0,
    /// Depth and display mode.
    BPLCON0 = 0x100,
    /// Horizontal scroll.
    BPLCON1 = 0x102,
    /// Playfield priority.
    BPLCON2 = 0x104,
    /// Modulo of the odd planes.
    BPL1MOD = 0x108,
    /// Modulo of the even planes.
    BPL2MOD = 0x10A,
    /// First hardware sprite pointer, high word. The other seven follow.
    SPR0PTH = 0x120,
    /// The background colour. The other 31 follow.
    COLOR00 = 0x180,
}

impl Reg {
    /// The register that prints as `name`, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        let listed = NAMES.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        listed.map(|&(reg, _)| reg).or_else(|| Self::all().find(|reg| reg.prints_as(name)))
    }

    /// Every offset of the register page, named or not.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..0x200).step_by(2).map(Self)
    }

    fn prints_as(self, name: &str) -> bool {
        struct Rest<'a>(&'a str);
        impl fmt::Write for Rest<'_> {
            fn write_str(&mut self, part: &str) -> fmt::Result {
                let (head, rest) = self.0.split_at_checked(part.len()).ok_or(fmt::Error)?;
                self.0 = rest;
                head.eq_ignore_ascii_case(part).then_some(()).ok_or(fmt::Error)
            }
        }
        let mut rest = Rest(name);
        fmt::write(&mut rest, format_args!("{self}")).is_ok() && rest.0.is_empty()
    }
}

impl fmt::Display for Reg {
    /// The manual's name, or the offset, as in `$07E`, for a register that this project ignores.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let half = if self.0 & 2 == 0 { 'H' } else { 'L' };
        match self.0 {
            at @ 0x0E0..0x0F8 => write!(f, "BPL{}PT{half}", (at - 0x0E0) / 4 + 1),
            at @ 0x120..0x140 => write!(f, "SPR{}PT{half}", (at - 0x120) / 4),
            at @ 0x180..0x1C0 => write!(f, "COLOR{:02}", (at - 0x180) / 2),
            at => match NAMES.iter().find(|(reg, _)| reg == self) {
                Some((_, name)) => f.write_str(name),
                None => write!(f, "${at:03X}"),
            },
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
