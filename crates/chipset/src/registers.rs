//! The custom register page: where each read and write goes.

use blitbob_blitter::{Agnus, ChipAddr, Reg, Slots, Writer};

use crate::bitplanes::Mode;
use crate::interrupts::set_or_clear;
use crate::{Chipset, Lacking};

// The bits of DMACON.
pub(crate) const BLTPRI: u16 = 1 << 10;
pub(crate) const DMAEN: u16 = 1 << 9;
pub(crate) const BPLEN: u16 = 1 << 8;
pub(crate) const COPEN: u16 = 1 << 7;
pub(crate) const SPREN: u16 = 1 << 5;
const AUDEN: u16 = 0x000F;

/// Writes one half of a pointer; `reg` says which.
fn set_half(pointer: &mut ChipAddr, reg: Reg, value: u16) {
    let value = u32::from(value);
    pointer.0 = if reg.0 & 2 == 0 {
        pointer.0 & 0xFFFF | value << 16
    } else {
        pointer.0 & !0xFFFF | value & !1
    };
}

impl Chipset {
    #[inline]
    pub(crate) fn dma_on(&self, channel: u16) -> bool {
        self.dmacon & (DMAEN | channel) == DMAEN | channel
    }

    #[inline]
    pub(crate) fn read_in_slot(&mut self, reg: Reg) -> u16 {
        let value = match reg {
            Reg::DMACONR => {
                let signals = self.blitter.signals();
                self.dmacon | u16::from(signals.busy) << 14 | u16::from(signals.zero) << 13
            }
            Reg::VPOSR => self.beam.registers(self.config)[0],
            Reg::VHPOSR => self.beam.registers(self.config)[1],
            Reg::INTENAR => self.interrupts.enabled,
            Reg::INTREQR => self.interrupts.requested,
            // POTGOR: neither right button is pressed.
            Reg(0x016) => 0x5500,
            other => self.read_absent(other),
        };
        self.log.slot.read = Some((reg, value));
        value
    }

    #[cold]
    fn read_absent(&mut self, reg: Reg) -> u16 {
        match reg {
            Reg(0x00A..=0x00E | 0x012 | 0x014) => self.log.lack(Lacking::InputAndCollisions),
            Reg(0x018) => self.log.lack(Lacking::Serial),
            Reg(0x01A) => self.log.lack(Lacking::Disk),
            // A strobe answers to any access.
            Reg::COPJMP1 | Reg::COPJMP2 => self.jump_copper(reg),
            _ => {}
        }
        0
    }

    #[inline]
    pub(crate) fn write_in_slot(&mut self, reg: Reg, value: u16, writer: Writer) {
        self.log.slot.write = Some((reg, value));
        self.set_register(reg, value, writer, self.beam.now + Slots(1));
    }

    /// A write that acts from slot `next`.
    #[inline]
    pub(crate) fn set_register(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        match Reg(reg.0 & 0x1FE) {
            reg @ Reg(0x040..0x076) => self.write_blitter(reg, value, writer, next),
            reg @ Reg(0x180..0x1C0) => {
                self.colours[usize::from(reg.0 / 2 % 32)] = value & 0x0FFF;
                self.video_register_written(reg, value);
            }
            reg => self.set_other_register(reg, value, writer, next),
        }
    }

    #[inline(never)]
    fn set_other_register(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        let next_slot = (next - self.beam.line_start).0 as u16;
        let index = |first: u16, bytes: u16| usize::from((reg.0 - first) / bytes);
        match reg {
            Reg::DMACON => {
                self.write_blitter(reg, value, writer, next);
                self.set_dmacon(value, next_slot);
            }
            Reg::INTENA | Reg::INTREQ => {
                self.catch_up(next);
                let interrupts = &mut self.interrupts;
                let bits = if reg == Reg::INTENA {
                    &mut interrupts.enabled
                } else {
                    &mut interrupts.requested
                };
                *bits = set_or_clear(*bits, value);
                interrupts.changed(next);
            }
            Reg::COPCON => self.copper.danger = value & 2 != 0,
            Reg(0x080..0x088) => set_half(&mut self.copper.lists[index(0x080, 4)], reg, value),
            Reg::COPJMP1 | Reg::COPJMP2 => self.jump_copper(reg),
            Reg(0x08E..0x096 | 0x0E0..0x0F8 | 0x100..0x10C) => {
                self.fetch_planes(next_slot);
                self.set_plane_register(reg, value, next_slot);
            }
            Reg(0x0A6 | 0x0B6 | 0x0C6 | 0x0D6) => self.audio[index(0x0A6, 16)].period = value,
            Reg(0x120..0x140) => set_half(&mut self.sprites[index(0x120, 4)].pointer, reg, value),
            Reg(0x140..0x180) => {
                match self.sprites[index(0x140, 8)].control.get_mut(index(0x140, 2) % 4) {
                    Some(control) => *control = value,
                    None if value != 0 => self.log.lack(Lacking::SpriteDisplay),
                    None => {}
                }
            }
            // DSKLEN, SERDAT, then BEAMCON0, DIWHIGH and FMODE.
            Reg(0x024) if value & 0x8000 != 0 => self.log.lack(Lacking::Disk),
            Reg(0x030) => self.log.lack(Lacking::Serial),
            Reg(0x1DC | 0x1E4 | 0x1FC) if value != 0 => self.log.lack(Lacking::EcsDisplay),
            _ => {}
        }
    }

    fn set_dmacon(&mut self, value: u16, next_slot: u16) {
        self.fetch_planes(next_slot);
        let copper_was_on = self.dma_on(COPEN);
        self.dmacon = set_or_clear(self.dmacon, value) & 0x07FF;
        self.fetch_register_written(next_slot);
        if self.dma_on(COPEN) && !copper_was_on {
            self.resume_copper();
        }
        if self.dma_on(SPREN) {
            self.log.lack(Lacking::SpriteDisplay);
        }
        if self.dmacon & DMAEN != 0 && self.dmacon & AUDEN != 0 {
            self.log.lack(Lacking::Sound);
        }
    }

    fn set_plane_register(&mut self, reg: Reg, value: u16, next_slot: u16) {
        let planes = &mut self.planes;
        let ddf_mask = if self.config.agnus == Agnus::Ecs { 0xFE } else { 0xFC };
        match reg {
            Reg::DIWSTRT => planes.window_start = value,
            Reg::DIWSTOP => planes.window_stop = value,
            Reg::DDFSTRT => planes.fetch_start = value & ddf_mask,
            Reg::DDFSTOP => planes.fetch_stop = value & ddf_mask,
            Reg::BPLCON0 => {
                planes.mode = Mode(value);
                for (bit, feature) in [(2, Lacking::Interlace), (6, Lacking::EcsDisplay)] {
                    if value >> bit & 1 != 0 {
                        self.log.lack(feature);
                    }
                }
            }
            Reg::BPLCON1 => planes.scroll = value,
            Reg::BPLCON2 => planes.priority = value,
            Reg::BPL1MOD | Reg::BPL2MOD => {
                return planes.modulos[usize::from(reg == Reg::BPL2MOD)] = value as i16 & !1;
            }
            Reg(at @ 0x0E0..0x0F8) => {
                return set_half(&mut planes.pointers[usize::from(at - 0x0E0) / 4], reg, value);
            }
            _ => return,
        }
        self.fetch_register_written(next_slot);
        self.video_register_written(reg, value);
    }
}
