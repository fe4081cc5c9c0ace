//! Register writes. Nothing is locked during a blit, so each says when it takes effect.
//!
//! Evidence for the delays: WinUAE. Pinned by the `midblit`, `rewired` and `paused` vectors, apart
//! from those of the CPU, of DESC and of BLTSIZV, which no vector shows.

use crate::control::{Con0, Con1};
use crate::late::Settings;
use crate::state::{PointerWrite, State};
use crate::{Agnus, Blitter, Channel, ChipAddr, Reg, Writer};

impl Blitter {
    /// Writes a register in the latest slot. The blitter takes DMAEN and BLTEN from DMACON, and
    /// ignores registers that are not its own, so a host may pass on every write.
    ///
    /// An idle blitter can be set up without any slots between the writes.
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16, writer: Writer) {
        let (state, reg) = (&mut self.0, Reg(reg.0 & 0x1FE));
        if state.is_working() {
            state.write_while_working(reg, value, writer);
        } else {
            state.write(reg, value, writer);
        }
    }
}

/// The low `bits` of a size field, in which zero stands for one more than the largest value.
const fn size(field: u16, bits: u16) -> u16 {
    (field.wrapping_sub(1) & ((1 << bits) - 1)) + 1
}

impl State {
    /// Kept out of line, so that the usual write, to an idle blitter, compiles to little.
    #[inline(never)]
    fn write_while_working(&mut self, reg: Reg, value: u16, writer: Writer) {
        self.write(reg, value, writer);
        self.derive_course();
    }

    #[inline(always)]
    fn write(&mut self, reg: Reg, value: u16, writer: Writer) {
        use Channel::{A, B, C, D};
        const HIGH: bool = true;
        const LOW: bool = false;
        let ecs = matches!(self.agnus, Agnus::Ecs | Agnus::Aga);
        match reg {
            Reg::BLTCON0 => {
                self.con0 = Con0(value);
                self.control_written();
            }
            Reg::BLTCON1 => {
                self.con1 = Con1(if ecs { value } else { value & !Con1::DOFF });
                self.change_late(1, move |late| late.descending = value & Con1::DESC != 0);
                self.control_written();
            }
            Reg::BLTCON0L if ecs => self.con0 = Con0(self.con0.0 & 0xFF00 | value & 0x00FF),
            Reg::BLTAFWM => self.first_mask = value,
            Reg::BLTALWM => self.last_mask = value,
            Reg::BLTAPTH => self.write_pointer(A, HIGH, value),
            Reg::BLTAPTL => self.write_pointer(A, LOW, value),
            Reg::BLTBPTH => self.write_pointer(B, HIGH, value),
            Reg::BLTBPTL => self.write_pointer(B, LOW, value),
            Reg::BLTCPTH => self.write_pointer(C, HIGH, value),
            Reg::BLTCPTL => self.write_pointer(C, LOW, value),
            Reg::BLTDPTH => self.write_pointer(D, HIGH, value),
            Reg::BLTDPTL => self.write_pointer(D, LOW, value),
            Reg::BLTSIZE => {
                let (width, height) = (size(value, 6), size(value >> 6, 10));
                self.change_late(1, move |late| (late.width, late.height) = (width, height));
                self.start();
            }
            Reg::BLTSIZV if ecs => self.change_late(1, move |late| late.height = size(value, 15)),
            Reg::BLTSIZH if ecs => {
                self.change_late(1, move |late| late.width = size(value, 11));
                self.start();
            }
            Reg::BLTAMOD => self.write_modulo(A, value, writer),
            Reg::BLTBMOD => self.write_modulo(B, value, writer),
            Reg::BLTCMOD => self.write_modulo(C, value, writer),
            Reg::BLTDMOD => self.write_modulo(D, value, writer),
            Reg::BLTADAT => self.load(A, value),
            Reg::BLTBDAT => self.load(B, value),
            Reg::BLTCDAT => self.load(C, value),
            Reg::DMACON => {
                let (old, bits) = (self.late.newest().dmacon, value & Settings::DMA_ON);
                let dmacon = if value & 0x8000 == 0 { old & !bits } else { old | bits };
                let delay = if writer == Writer::Copper { 1 } else { 2 };
                self.change_late(delay, move |late| late.dmacon = dmacon);
            }
            _ => {}
        }
    }

    /// An idle blitter makes no step before any delay is over, so it may skip them.
    #[inline]
    fn change_late(&mut self, delay: u8, change: impl Fn(&mut Settings)) {
        self.late.change(if self.is_working() { delay } else { 0 }, change);
    }

    #[inline]
    fn write_modulo(&mut self, channel: Channel, value: u16, writer: Writer) {
        let delay = if writer == Writer::Copper { 3 } else { 1 };
        self.change_late(delay, move |late| late.modulos[channel as usize] = value as i16 & !1);
    }

    #[inline]
    fn write_pointer(&mut self, channel: Channel, high_half: bool, value: u16) {
        let write = PointerWrite { channel, high_half, value };
        if !self.is_working() {
            self.set_pointer(write);
        } else if let Some(earlier) = self.pointer_write.replace(write) {
            self.set_pointer(earlier);
        }
    }

    #[inline]
    pub(crate) fn set_pointer(&mut self, write: PointerWrite) {
        self.pointers[write.channel as usize] = self.pointer_after(write);
    }

    #[inline]
    pub(crate) fn pointer_after(&self, write: PointerWrite) -> ChipAddr {
        let (old, value) = (self.pointers[write.channel as usize].0, u32::from(write.value));
        let new = if write.high_half { old & 0xFFFF | value << 16 } else { old & !0xFFFF | value };
        self.offset(ChipAddr(new), 0)
    }

    #[inline]
    fn start(&mut self) {
        self.start_written = true;
        self.busy |= self.agnus != Agnus::A1000;
    }

    /// The side effects of writing BLTCON0 or BLTCON1, which a start has too.
    #[inline]
    pub(crate) fn control_written(&mut self) {
        if !self.con1.has(Con1::LINE) {
            self.fill_carry = self.con1.has(Con1::FCI);
        }
        self.pen.shift_change = i8::from(self.con1.has(Con1::OVF));
        self.derive_phases();
        self.d_due &= self.d_pipeline;
    }
}
