//! The custom registers and their bits, by the manual's names.

use blitbob_blitter::{ChipAddr, Reg};

// The bits of DMACON.
pub(crate) const BLTPRI: u16 = 1 << 10;
pub(crate) const DMAEN: u16 = 1 << 9;
pub(crate) const BPLEN: u16 = 1 << 8;
pub(crate) const COPEN: u16 = 1 << 7;
pub(crate) const SPREN: u16 = 1 << 5;
pub(crate) const DSKEN: u16 = 1 << 4;
pub(crate) const AUDEN: u16 = 0x000F;
// The bits of ADKCON.
pub(crate) const WORDSYNC: u16 = 1 << 10;
pub(crate) const MODULATES_PERIOD: u16 = 0x0070;

// The registers that `Reg` has no names for.
pub(crate) const JOY0DAT: Reg = Reg(0x00A);
pub(crate) const JOY1DAT: Reg = Reg(0x00C);
pub(crate) const CLXDAT: Reg = Reg(0x00E);
pub(crate) const ADKCONR: Reg = Reg(0x010);
pub(crate) const POT0DAT: Reg = Reg(0x012);
pub(crate) const POT1DAT: Reg = Reg(0x014);
pub(crate) const POTINP: Reg = Reg(0x016);
pub(crate) const SERDATR: Reg = Reg(0x018);
pub(crate) const DSKBYTR: Reg = Reg(0x01A);
pub(crate) const DSKPTH: Reg = Reg(0x020);
pub(crate) const DSKPTL: Reg = Reg(0x022);
pub(crate) const DSKLEN: Reg = Reg(0x024);
pub(crate) const VPOSW: Reg = Reg(0x02A);
pub(crate) const VHPOSW: Reg = Reg(0x02C);
pub(crate) const SERDAT: Reg = Reg(0x030);
pub(crate) const POTGO: Reg = Reg(0x034);
pub(crate) const JOYTEST: Reg = Reg(0x036);
pub(crate) const DENISEID: Reg = Reg(0x07C);
pub(crate) const DSKSYNC: Reg = Reg(0x07E);
pub(crate) const CLXCON: Reg = Reg(0x098);
pub(crate) const ADKCON: Reg = Reg(0x09E);
pub(crate) const BPLCON3: Reg = Reg(0x106);
pub(crate) const BPLCON4: Reg = Reg(0x10C);
pub(crate) const BPL1DAT: Reg = Reg(0x110);
pub(crate) const SPR0POS: Reg = Reg(0x140);
pub(crate) const BEAMCON0: Reg = Reg(0x1DC);
pub(crate) const DIWHIGH: Reg = Reg(0x1E4);
pub(crate) const FMODE: Reg = Reg(0x1FC);

// The first and last offset of each bank of registers.
pub(crate) const BLITTER: (u16, u16) = (Reg::BLTCON0.0, Reg::BLTADAT.0);
pub(crate) const COPPER_LISTS: (u16, u16) = (Reg::COP1LCH.0, Reg::COP2LCL.0);
pub(crate) const AUDIO: (u16, u16) = (0x0A0, 0x0DE);
pub(crate) const PLANE_POINTERS: (u16, u16) = (Reg::BPL1PTH.0, Reg::BPL1PTH.0 + 22);
pub(crate) const PLANE_DATA: (u16, u16) = (BPL1DAT.0, BPL1DAT.0 + 10);
pub(crate) const SPRITE_POINTERS: (u16, u16) = (Reg::SPR0PTH.0, Reg::SPR0PTH.0 + 30);
pub(crate) const SPRITES: (u16, u16) = (SPR0POS.0, SPR0POS.0 + 62);
pub(crate) const COLOURS: (u16, u16) = (Reg::COLOR00.0, Reg::COLOR00.0 + 62);

#[inline]
pub(crate) fn is_in(reg: Reg, (first, last): (u16, u16)) -> bool {
    (first..=last).contains(&reg.0)
}

/// Writes one half of a pointer; `reg` says which.
pub(crate) fn set_half(pointer: &mut ChipAddr, reg: Reg, value: u16) {
    let value = u32::from(value);
    pointer.0 = if reg.0 & 2 == 0 {
        pointer.0 & 0xFFFF | value << 16
    } else {
        pointer.0 & !0xFFFF | value & !1
    };
}
