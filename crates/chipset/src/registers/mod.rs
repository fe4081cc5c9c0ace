//! The custom register page: where each read and write goes.

pub(crate) mod names;

use blitbob_blitter::{Agnus, Reg, Slots};

#[allow(clippy::wildcard_imports, reason = "they are this file's vocabulary")]
use self::names::*;
use crate::copper::Step;
use crate::interrupts::set_or_clear;
use crate::probe::Watch;
use crate::shared_ram::InStep;
use crate::{ChipProbe, Chipset, Lacking, Master, RegisterWrite, Video};

/// The registers, as one master reaches them in the present slot.
pub(crate) struct RegisterPage<'a, 'w, P: ?Sized> {
    pub chips: &'a mut Chipset,
    pub watch: &'a mut Watch<'w, P>,
    pub by: Master,
    /// The 68000 writes a byte, which is on both halves of the bus.
    pub is_byte: bool,
}

impl<'w, P: ChipProbe + ?Sized> RegisterPage<'_, 'w, P> {
    #[inline]
    fn ram(&mut self) -> InStep<'_, 'w, P> {
        self.chips.in_step(self.watch)
    }

    fn lack(&mut self, feature: Lacking) {
        self.watch.probe.lacks(feature, self.by);
    }

    #[inline]
    pub fn read_in_slot(&mut self, reg: Reg) -> u16 {
        let value = match reg {
            Reg::DMACONR | Reg::VPOSR | Reg::VHPOSR | Reg::INTENAR | Reg::INTREQR => {
                if reg == Reg::DMACONR {
                    self.ram().level_zero();
                }
                self.chips.peek_polled(reg, self.chips.now())
            }
            other => self.read_other_register(other),
        };
        self.watch.slot.read = Some((reg, value));
        value
    }

    #[inline(never)]
    fn read_other_register(&mut self, reg: Reg) -> u16 {
        match reg {
            JOY0DAT | JOY1DAT => self.chips.ports.counters[usize::from(reg == JOY1DAT)],
            POTINP => self.chips.ports.read_buttons(),
            CLXDAT => self.chips.denise.read_collisions(),
            ADKCONR => self.chips.adkcon,
            DSKBYTR => {
                let (now, dma_on) = (self.chips.now(), self.chips.dma_on(DSKEN));
                self.chips.disk.read_byte(now, dma_on)
            }
            DENISEID if self.chips.config.agnus == Agnus::Ecs => 0xFFFC,
            DENISEID => 0xFFFF,
            POT0DAT | POT1DAT => {
                self.lack(Lacking::AnalogueInput);
                0
            }
            // The transmitter is always empty, and nothing arrives.
            SERDATR => 0x3800,
            // Nothing drives the bus, so the register takes the word that was last on it.
            _ => {
                self.watch.probe.write_only_read(reg, self.by);
                // Native code has no such word, and only means to strobe.
                if self.by != Master::Host || matches!(reg, Reg::COPJMP1 | Reg::COPJMP2) {
                    self.set(reg, self.chips.bus_word, self.chips.now() + Slots(1));
                }
                self.chips.bus_word
            }
        }
    }

    #[inline]
    pub fn write_in_slot(&mut self, reg: Reg, value: u16) {
        self.watch.slot.write = Some((reg, value));
        self.set(reg, value, self.chips.now() + Slots(1));
    }

    /// A write that acts from slot `next`.
    #[inline]
    pub fn set(&mut self, reg: Reg, value: u16, next: Slots) {
        let reg = Reg(reg.0 & 0x1FE);
        let write = RegisterWrite {
            at: self.chips.now(),
            reg,
            value,
            by: self.by,
            is_byte: self.is_byte,
            disturbs_blit: false,
        };
        if is_in(reg, BLITTER) {
            self.ram().write_blitter(write, next);
        } else if is_in(reg, COLOURS) {
            let slot = self.chips.slots.beam().slot();
            self.watch.probe.colour_written(
                usize::from(reg.0 / 2 % 32),
                value & 0x0FFF,
                slot,
                self.by,
            );
            self.chips.denise.write(reg, value, slot);
        } else {
            self.set_other_register(write, next);
            self.chips.find_next_due();
        }
    }

    #[inline(never)]
    fn set_other_register(&mut self, write: RegisterWrite, next: Slots) {
        let RegisterWrite { at: now, reg, value, .. } = write;
        let next_slot = self.chips.slots.beam().slot_of(next);
        self.watch.probe.register_written(&write);
        match reg {
            Reg::DMACON => {
                self.ram().write_blitter(write, next);
                self.set_dmacon(value, next);
            }
            Reg::INTENA | Reg::INTREQ => {
                self.ram().hear_blitter(next);
                let interrupts = &mut self.chips.interrupts;
                let bits = match reg {
                    Reg::INTENA => &mut interrupts.enabled,
                    _ => &mut interrupts.requested,
                };
                *bits = set_or_clear(*bits, value);
                interrupts.changed(next);
            }
            Reg::COPCON => self.chips.copper.danger = value & 2 != 0,
            Reg::COPJMP1 | Reg::COPJMP2 => self.strobe_copper(reg),
            _ if is_in(reg, COPPER_LISTS) => {
                set_half(
                    &mut self.chips.copper.lists[usize::from(reg >= Reg::COP2LCH)],
                    reg,
                    value,
                );
            }
            Reg::BPLCON0 | Reg::DIWSTRT | Reg::DIWSTOP | Reg::DDFSTRT | Reg::DDFSTOP => {
                self.chips.slots.write_display(reg, value, next);
                self.chips.denise.write(reg, value, self.chips.slots.beam().slot());
                if reg == Reg::BPLCON0 {
                    self.lack_ecs_if(value & 0x40 != 0);
                    // BPU3 alone is eight planes.
                    self.lack_aga_if(value & 0x7010 == 0x0010);
                }
            }
            Reg::BPLCON1 | Reg::BPLCON2 => {
                self.chips.denise.write(reg, value, self.chips.slots.beam().slot());
            }
            _ if is_in(reg, PLANE_POINTERS) || reg == Reg::BPL1MOD || reg == Reg::BPL2MOD => {
                self.ram().write_plane_address(reg, value, next);
            }
            _ if is_in(reg, PLANE_DATA) => {
                self.ram().fetch_planes(next_slot);
                self.chips.denise.write_data(
                    usize::from(reg.0 - BPL1DAT.0) / 2,
                    self.chips.slots.beam().slot(),
                    value,
                );
            }
            CLXCON => {
                self.ram().fetch_planes(next_slot);
                self.chips.denise.write(reg, value, self.chips.slots.beam().slot());
            }
            _ if is_in(reg, SPRITE_POINTERS) => {
                self.chips.sprites.write_pointer(reg, value, next + Slots(1));
            }
            _ if is_in(reg, SPRITES) => {
                self.write_sprite(reg, value);
                self.chips.sprites.schedule(self.chips.slots.beam(), next_slot);
            }
            _ if is_in(reg, AUDIO) => {
                self.chips.audio.write(reg, value, now, next, self.chips.interrupts.requested);
            }
            _ => self.set_rare_register(reg, value),
        }
    }

    fn set_rare_register(&mut self, reg: Reg, value: u16) {
        let ecs = self.chips.config.agnus == Agnus::Ecs;
        match reg {
            DSKPTH | DSKPTL => set_half(&mut self.chips.disk.pointer, reg, value),
            DSKSYNC => {
                self.chips.disk.sync = value;
                self.chips.disk.look_for_sync(self.chips.slots.now());
            }
            DSKLEN => {
                self.chips.disk.write_length(value, self.chips.adkcon & WORDSYNC != 0);
                self.chips.disk.resume(self.chips.slots.beam(), self.chips.dma_on(DSKEN));
                if self.chips.disk.is_writing() {
                    self.lack(Lacking::Disk);
                }
            }
            ADKCON => {
                self.chips.adkcon = set_or_clear(self.chips.adkcon, value);
                self.lack_sound_if_modulated();
            }
            JOYTEST => self.chips.ports.set_counters(value),
            POTGO => self.chips.ports.potgo = value,
            VPOSW => {
                self.chips.slots.set_long_frame(value & 0x8000 != 0);
                if value & 1 != self.chips.slots.beam().line >> 8 {
                    self.lack(Lacking::BeamMove);
                }
            }
            BEAMCON0 if ecs => {
                const PAL: u16 = 1 << 5;
                self.chips.slots.set_video(if value & PAL == 0 { Video::Ntsc } else { Video::Pal });
                // A sleeping Copper has worked out its slot from the old lines.
                if self.chips.copper.step == Step::Asleep {
                    self.chips.copper.wake(self.chips.slots.beam(), 1);
                }
                self.lack_ecs_if(value & !PAL != 0);
            }
            DIWHIGH => {
                let (_, stop) = self.chips.slots.window_lines();
                // What the window is taken to be without it: H8 set, and V8 the opposite of V7.
                self.lack_ecs_if(value & 0x2727 != 0x2000 | stop & 0x100);
            }
            BPLCON3 => {
                const BRDRBLNK: u16 = 1 << 5;

                self.lack_ecs_if(value & BRDRBLNK != 0);
            }
            // Programs for every Amiga clear it, or write AGA's default.
            BPLCON4 => self.lack_aga_if(!matches!(value, 0 | 0x0011)),
            FMODE => self.lack_aga_if(value != 0),
            VHPOSW => self.lack(Lacking::BeamMove),
            SERDAT => self.lack(Lacking::Serial),
            _ => {}
        }
    }

    fn lack_ecs_if(&mut self, used: bool) {
        if used && self.chips.config.agnus == Agnus::Ecs {
            self.lack(Lacking::EcsDisplay);
        }
    }

    fn lack_aga_if(&mut self, used: bool) {
        if used {
            self.lack(Lacking::AgaDisplay);
        }
    }

    fn lack_sound_if_modulated(&mut self) {
        if self.chips.adkcon & MODULATES_PERIOD != 0
            && self.chips.dma_on(0)
            && self.chips.dmacon & AUDEN != 0
        {
            self.lack(Lacking::Sound);
        }
    }

    fn strobe_copper(&mut self, strobe: Reg) {
        let waits = self.chips.copper.step == Step::Asleep && self.chips.dma_on(COPEN);
        if self.by == Master::Cpu
            && waits
            && self.chips.slots.beam().slot() % 2 == 1
            && self.chips.ram.blitter().chip().signals().busy
        {
            self.lack(Lacking::CopperJumpBug);
        }
        self.chips.copper.jump(strobe, self.by.writer(), self.chips.slots.beam());
        self.watch.probe.copper_jumped(self.chips.copper.next);
    }

    /// A write to one of a sprite's four registers, by DMA or otherwise.
    pub fn write_sprite(&mut self, reg: Reg, value: u16) {
        if reg.0 & 4 == 0 {
            self.chips.sprites.write_control(reg, value, self.chips.slots.beam().line);
        }
        self.chips.denise.write(reg, value, self.chips.slots.beam().slot());
    }

    fn set_dmacon(&mut self, value: u16, next: Slots) {
        let copper_was_on = self.chips.dma_on(COPEN);
        self.chips.dmacon = set_or_clear(self.chips.dmacon, value) & 0x07FF;
        self.chips.slots.set_priority(self.chips.dmacon & BLTPRI != 0);
        self.chips.slots.switch_planes(self.chips.dma_on(BPLEN), next);
        if self.chips.dma_on(COPEN) && !copper_was_on {
            self.chips.copper.wake(self.chips.slots.beam(), 2);
        }
        self.chips
            .audio
            .switch(if self.chips.dma_on(0) { self.chips.dmacon } else { 0 }, next + Slots(1));
        self.chips.disk.resume(self.chips.slots.beam(), self.chips.dma_on(DSKEN));
        self.lack_sound_if_modulated();
    }
}
