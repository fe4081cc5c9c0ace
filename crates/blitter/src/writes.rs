//! Register writes. Nothing is locked during a blit, so each says when it takes effect.
//!
//! Evidence for the delays: WinUAE. Pinned by the `midblit`, `rewired` and `paused` vectors, apart
//! from those of the CPU, of DESC and of BLTSIZV, which no vector shows.

use core::hint::{cold_path, select_unpredictable};

use crate::control::{Con0, Con1};
use crate::late::Settings;
use crate::state::{PointerWrite, State};
use crate::{Agnus, Blitter, Channel, ChipAddr, Reg, Writer};

// For how many slots a running blit goes on with the old value. The reasons are our own reading.

/// A slot's address is worked out in the slot before, and the counters are compared then too.
const ADDRESSING_DELAY: u8 = 1;
/// A Copper's modulo reaches the address adder two slots after a CPU's. No cause is published.
const COPPER_MODULO_DELAY: u8 = 3;
/// The blitter asks for a slot one ahead, so a Copper's DMACON is too late for the next.
const COPPER_DMACON_DELAY: u8 = 1;
/// A 68000's bus cycle lasts a slot longer than the Copper's, and DMACON follows its end.
const CPU_DMACON_DELAY: u8 = 2;

impl Blitter {
    /// Writes a register in the latest slot. The blitter takes DMAEN and BLTEN from DMACON, and
    /// ignores registers that are not its own, so a host may pass on every write.
    ///
    /// An idle blitter can be set up without any slots between the writes.
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16, writer: Writer) {
        if !self.write_if_at_rest(reg, value) {
            self.0.write_while_working(reg, value, writer);
        }
    }

    /// The usual write, which has no delays and so compiles to little. Says whether it was made.
    #[inline(always)]
    pub fn write_if_at_rest(&mut self, reg: Reg, value: u16) -> bool {
        let at_rest = !self.0.is_working() && self.0.late.is_settled();
        if at_rest {
            self.0.write::<true>(reg, value, Writer::Cpu);
        } else {
            cold_path();
        }
        at_rest
    }
}

/// The low `bits` of a size field, in which zero stands for one more than the largest value.
const fn size(field: u16, bits: u16) -> u16 {
    (field.wrapping_sub(1) & ((1 << bits) - 1)) + 1
}

impl State {
    #[inline(never)]
    fn write_while_working(&mut self, reg: Reg, value: u16, writer: Writer) {
        self.write::<false>(reg, value, writer);
        self.derive_course();
    }

    #[inline(always)]
    fn write<const AT_REST: bool>(&mut self, reg: Reg, value: u16, writer: Writer) {
        use Channel::{A, B, C, D};
        /// The order of the pointers, and of the modulos.
        const CHANNELS: [Channel; 4] = [C, B, A, D];
        let ecs = matches!(self.agnus, Agnus::Ecs | Agnus::Aga);
        let reg = Reg(reg.0 & 0x1FE);
        self.interrupt.end();
        // Most writes are of these, and a test of each range costs less than a jump by the register.
        if (Reg::BLTCPTH..=Reg::BLTDPTL).contains(&reg) {
            let channel = CHANNELS[usize::from(reg.0 - Reg::BLTCPTH.0) / 4];
            return self.write_pointer::<AT_REST>(channel, reg.0 & 2 == 0, value);
        } else if (Reg::BLTCMOD..=Reg::BLTDMOD).contains(&reg) {
            let channel = CHANNELS[usize::from(reg.0 - Reg::BLTCMOD.0) / 2];
            return self.write_modulo::<AT_REST>(channel, value, writer);
        }
        match reg {
            Reg::BLTCON0 => {
                self.con0 = Con0(value);
                self.control_written();
            }
            Reg::BLTCON1 => {
                self.con1 = Con1(if ecs { value } else { value & !Con1::DOFF });
                self.change_late::<AT_REST>(ADDRESSING_DELAY, move |late| {
                    late.descending = value & Con1::DESC != 0;
                });
                self.control_written();
            }
            Reg::BLTCON0L if ecs => {
                self.con0 = Con0(self.con0.0 & 0xFF00 | value & 0x00FF);
                self.derive_copying();
            }
            Reg::BLTAFWM => self.first_mask = value,
            Reg::BLTALWM => self.last_mask = value,
            Reg::BLTSIZE => {
                let (width, height) = (size(value, 6), size(value >> 6, 10));
                self.change_late::<AT_REST>(ADDRESSING_DELAY, move |late| {
                    (late.width, late.height) = (width, height);
                });
                self.start();
            }
            Reg::BLTSIZV if ecs => self.change_late::<AT_REST>(ADDRESSING_DELAY, move |late| {
                late.height = size(value, 15);
            }),
            Reg::BLTSIZH if ecs => {
                self.change_late::<AT_REST>(ADDRESSING_DELAY, move |late| {
                    late.width = size(value, 11);
                });
                self.start();
            }
            Reg::BLTADAT => self.load(A, value),
            Reg::BLTBDAT => self.load(B, value),
            Reg::BLTCDAT => self.load(C, value),
            Reg::DMACON => {
                let (old, bits) = (self.late.newest().dmacon, value & Settings::DMA_ON);
                let dmacon = if value & 0x8000 == 0 { old & !bits } else { old | bits };
                let delay =
                    if writer == Writer::Copper { COPPER_DMACON_DELAY } else { CPU_DMACON_DELAY };
                self.change_late::<AT_REST>(delay, move |late| late.dmacon = dmacon);
            }
            _ => {}
        }
    }

    /// An idle blitter makes no step before any delay is over, so it may skip them.
    #[inline(always)]
    fn change_late<const AT_REST: bool>(&mut self, delay: u8, change: impl Fn(&mut Settings)) {
        if AT_REST {
            change(self.late.settled_mut());
        } else {
            self.late.change(if self.is_working() { delay } else { 0 }, change);
        }
    }

    #[inline(always)]
    fn write_modulo<const AT_REST: bool>(&mut self, channel: Channel, value: u16, writer: Writer) {
        let delay = if writer == Writer::Copper { COPPER_MODULO_DELAY } else { ADDRESSING_DELAY };
        self.change_late::<AT_REST>(delay, move |late| {
            late.modulos[channel as usize] = value as i16 & !1;
        });
    }

    #[inline(always)]
    fn write_pointer<const AT_REST: bool>(
        &mut self,
        channel: Channel,
        high_half: bool,
        value: u16,
    ) {
        let write = PointerWrite { channel, high_half, value };
        if AT_REST || !self.is_working() {
            self.set_pointer(write);
        } else if let Some(earlier) = self.pointer_write.replace(write) {
            self.set_pointer(earlier);
        }
    }

    #[inline(always)]
    pub(crate) fn set_pointer(&mut self, write: PointerWrite) {
        self.pointers[write.channel as usize] = self.pointer_after(write);
    }

    #[inline(always)]
    pub(crate) fn pointer_after(&self, write: PointerWrite) -> ChipAddr {
        let (old, value) = (self.pointers[write.channel as usize].0, u32::from(write.value));
        let new = select_unpredictable(
            write.high_half,
            old & 0xFFFF | value << 16,
            old & !0xFFFF | value,
        );
        self.offset(ChipAddr(new), 0)
    }

    #[inline]
    fn start(&mut self) {
        self.start_written = true;
        self.busy |= self.agnus != Agnus::A1000;
    }

    /// The side effects of writing BLTCON0 or BLTCON1.
    #[inline(always)]
    fn control_written(&mut self) {
        self.pen.shift_change = i8::from(self.con1.has(Con1::OVF));
        self.follow_controls();
    }

    /// Those that a start has too, once the slot after it is over.
    #[inline(always)]
    pub(crate) fn follow_controls(&mut self) {
        if !self.con1.has(Con1::LINE) {
            self.fill_carry = self.con1.has(Con1::FCI);
        }
        self.derive_phases();
        self.derive_copying();
        self.d_due &= self.d_pipeline;
    }
}
