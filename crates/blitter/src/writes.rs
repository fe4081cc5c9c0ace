//! Register writes. Nothing is locked during a blit, so each says when it takes effect.
//!
//! Evidence for the delays: WinUAE. Pinned by the `midblit`, `rewired` and `paused` vectors, apart
//! from those of the CPU, of DESC and of BLTSIZV, which no vector shows.

use crate::control::{Con0, Con1};
use crate::late::Settings;
use crate::state::{PointerWrite, Stage, State};
use crate::{Agnus, Blitter, Channel, ChipAddr, Reg, Writer};

impl Blitter {
    /// Writes a register in the latest slot. The blitter takes DMAEN and BLTEN from DMACON, and
    /// ignores registers that are not its own, so a host may pass on every write.
    ///
    /// An idle blitter can be set up without any slots between the writes.
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16, writer: Writer) {
        let state = &mut self.0;
        state.write(Reg(reg.0 & 0x1FE), value, writer);
        if state.stage == Stage::Running {
            state.derive_undisturbed();
        }
    }
}

impl Reg {
    /// The order of the channels in each group of registers.
    const CHANNELS: [Channel; 4] = [Channel::C, Channel::B, Channel::A, Channel::D];

    const fn pointer_channel(self) -> Channel {
        Self::CHANNELS[(self.0 - Self::BLTCPTH.0) as usize / 4 % 4]
    }

    /// The channel of a modulo or data register.
    const fn word_channel(self) -> Channel {
        Self::CHANNELS[self.0 as usize / 2 % 4]
    }

    const fn is_high_half(self) -> bool {
        self.0 & 2 == 0
    }
}

/// The low `bits` of a size field, in which zero stands for one more than the largest value.
const fn size(field: u16, bits: u16) -> u16 {
    (field.wrapping_sub(1) & ((1 << bits) - 1)) + 1
}

impl State {
    #[inline]
    fn write(&mut self, reg: Reg, value: u16, writer: Writer) {
        let ecs = self.agnus == Agnus::Ecs;
        match reg {
            Reg::BLTCON0 => {
                self.con0 = Con0(value);
                self.control_written();
            }
            Reg::BLTCON1 => {
                self.con1 = Con1(if ecs { value } else { value & !Con1::DOFF });
                self.change_late(1, |late| late.descending = value & Con1::DESC != 0);
                self.control_written();
            }
            Reg::BLTCON0L if ecs => self.con0 = Con0(self.con0.0 & 0xFF00 | value & 0x00FF),
            Reg::BLTAFWM => self.first_mask = value,
            Reg::BLTALWM => self.last_mask = value,
            Reg(0x048..0x058) => self.write_pointer(reg, value),
            Reg::BLTSIZE => {
                let (width, height) = (size(value, 6), size(value >> 6, 10));
                self.change_late(1, |late| (late.width, late.height) = (width, height));
                self.start();
            }
            Reg::BLTSIZV if ecs => self.change_late(1, |late| late.height = size(value, 15)),
            Reg::BLTSIZH if ecs => {
                self.change_late(1, |late| late.width = size(value, 11));
                self.start();
            }
            Reg(0x060..0x068) => {
                let delay = if writer == Writer::Copper { 3 } else { 1 };
                let channel = reg.word_channel() as usize;
                self.change_late(delay, |late| late.modulos[channel] = value as i16 & !1);
            }
            Reg(0x070..0x076) => self.load(reg.word_channel(), value),
            Reg::DMACON => {
                let (old, bits) = (self.late.newest().dmacon, value & Settings::DMA_ON);
                let dmacon = if value & 0x8000 == 0 { old & !bits } else { old | bits };
                let delay = if writer == Writer::Copper { 1 } else { 2 };
                self.change_late(delay, |late| late.dmacon = dmacon);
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
    fn write_pointer(&mut self, reg: Reg, value: u16) {
        let write =
            PointerWrite { channel: reg.pointer_channel(), high_half: reg.is_high_half(), value };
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
        self.d_due &= self.has_d_pipeline();
        self.derive_phases();
    }
}
