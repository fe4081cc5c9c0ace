//! The custom register page: where each read and write goes.

use blitbob_blitter::{Agnus, ChipAddr, Reg, Slots, Writer};

use crate::bitplanes::POINTER_DELAY;
use crate::copper::Step;
use crate::interrupts::set_or_clear;
use crate::{Chipset, Detail, Event, Lacking, Origin, Video};

// The bits of DMACON.
pub(crate) const BLTPRI: u16 = 1 << 10;
const DMAEN: u16 = 1 << 9;
const BPLEN: u16 = 1 << 8;
pub(crate) const COPEN: u16 = 1 << 7;
pub(crate) const SPREN: u16 = 1 << 5;
pub(crate) const DSKEN: u16 = 1 << 4;
const AUDEN: u16 = 0x000F;
// The bits of ADKCON.
const WORDSYNC: u16 = 1 << 10;
const MODULATES_PERIOD: u16 = 0x0070;

// The registers that `Reg` has no names for.
const JOY0DAT: Reg = Reg(0x00A);
const JOY1DAT: Reg = Reg(0x00C);
const CLXDAT: Reg = Reg(0x00E);
const ADKCONR: Reg = Reg(0x010);
const POT0DAT: Reg = Reg(0x012);
const POT1DAT: Reg = Reg(0x014);
const POTINP: Reg = Reg(0x016);
const SERDATR: Reg = Reg(0x018);
const DSKBYTR: Reg = Reg(0x01A);
const DSKPTH: Reg = Reg(0x020);
const DSKPTL: Reg = Reg(0x022);
const DSKLEN: Reg = Reg(0x024);
const VPOSW: Reg = Reg(0x02A);
const VHPOSW: Reg = Reg(0x02C);
const SERDAT: Reg = Reg(0x030);
const POTGO: Reg = Reg(0x034);
const JOYTEST: Reg = Reg(0x036);
const DENISEID: Reg = Reg(0x07C);
const DSKSYNC: Reg = Reg(0x07E);
pub(crate) const CLXCON: Reg = Reg(0x098);
const ADKCON: Reg = Reg(0x09E);
const BPLCON3: Reg = Reg(0x106);
const BPLCON4: Reg = Reg(0x10C);
const BPL1DAT: Reg = Reg(0x110);
pub(crate) const SPR0POS: Reg = Reg(0x140);
const BEAMCON0: Reg = Reg(0x1DC);
const DIWHIGH: Reg = Reg(0x1E4);
const FMODE: Reg = Reg(0x1FC);

// The first and last offset of each bank of registers.
const BLITTER: (u16, u16) = (Reg::BLTCON0.0, Reg::BLTADAT.0);
const COPPER_LISTS: (u16, u16) = (Reg::COP1LCH.0, Reg::COP2LCL.0);
const AUDIO: (u16, u16) = (0x0A0, 0x0DE);
const PLANE_POINTERS: (u16, u16) = (Reg::BPL1PTH.0, Reg::BPL1PTH.0 + 22);
const PLANE_DATA: (u16, u16) = (BPL1DAT.0, BPL1DAT.0 + 10);
const SPRITE_POINTERS: (u16, u16) = (Reg::SPR0PTH.0, Reg::SPR0PTH.0 + 30);
const SPRITES: (u16, u16) = (SPR0POS.0, SPR0POS.0 + 62);
const COLOURS: (u16, u16) = (Reg::COLOR00.0, Reg::COLOR00.0 + 62);

#[inline]
fn is_in(reg: Reg, (first, last): (u16, u16)) -> bool {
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

impl Chipset {
    #[inline]
    pub(crate) fn dma_on(&self, channel: u16) -> bool {
        self.dmacon & (DMAEN | channel) == DMAEN | channel
    }

    #[inline]
    pub(crate) fn read_in_slot(&mut self, reg: Reg) -> u16 {
        let value = match reg {
            Reg::DMACONR | Reg::VPOSR | Reg::VHPOSR | Reg::INTENAR | Reg::INTREQR => {
                if reg == Reg::DMACONR {
                    self.level_zero();
                }
                self.peek_polled(reg, self.beam.now)
            }
            other => self.read_other_register(other),
        };
        self.log.slot.read = Some((reg, value));
        value
    }

    /// A register that programs poll, and that reading does not change, at a time in this line.
    #[inline]
    pub(crate) fn peek_polled(&self, reg: Reg, time: Slots) -> u16 {
        match reg {
            Reg::DMACONR => {
                let signals = self.port.blitter.signals();
                self.dmacon | u16::from(signals.busy) << 14 | u16::from(signals.zero) << 13
            }
            Reg::VPOSR => self.beam.registers(self.config, time)[0],
            Reg::VHPOSR => self.beam.registers(self.config, time)[1],
            Reg::INTENAR => self.interrupts.enabled,
            Reg::INTREQR => self.interrupts.requested,
            // POTINP, of which only the buttons are emulated.
            _ => self.ports.read_buttons(),
        }
    }

    #[inline(never)]
    fn read_other_register(&mut self, reg: Reg) -> u16 {
        match reg {
            JOY0DAT | JOY1DAT => self.ports.counters[usize::from(reg == JOY1DAT)],
            POTINP => self.ports.read_buttons(),
            CLXDAT => self.denise.read_collisions(),
            ADKCONR => self.adkcon,
            DSKBYTR => self.disk.read_byte(self.beam.now, self.dma_on(DSKEN)),
            DENISEID if self.config.agnus == Agnus::Ecs => 0xFFFC,
            DENISEID => 0xFFFF,
            POT0DAT | POT1DAT => {
                self.log.lack(Lacking::InputAndCollisions);
                0
            }
            // The transmitter is always empty, and nothing arrives.
            SERDATR => 0x3800,
            // Nothing drives the bus, so the register takes the word that was last on it.
            _ => {
                if self.log.detail >= Detail::Blits {
                    let (origin, callers) = (self.log.origin, self.log.callers_of(self.log.origin));
                    self.log.events.push(Event::WriteOnlyRead { reg, origin, callers });
                }
                // Native code has no such word, and only means to strobe.
                if self.log.origin != Origin::Host || matches!(reg, Reg::COPJMP1 | Reg::COPJMP2) {
                    self.set_register(
                        reg,
                        self.last_bus_word,
                        Writer::Cpu,
                        self.beam.now + Slots(1),
                    );
                }
                self.last_bus_word
            }
        }
    }

    #[inline]
    pub(crate) fn write_in_slot(&mut self, reg: Reg, value: u16, writer: Writer) {
        self.log.slot.write = Some((reg, value));
        self.set_register(reg, value, writer, self.beam.now + Slots(1));
    }

    /// A write that acts from slot `next`.
    #[inline]
    pub(crate) fn set_register(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        let reg = Reg(reg.0 & 0x1FE);
        if is_in(reg, BLITTER) {
            self.write_blitter(reg, value, writer, next);
        } else if is_in(reg, COLOURS) {
            self.note_colour(usize::from(reg.0 / 2 % 32));
            self.denise.write(reg, value, self.beam.slot());
        } else {
            self.set_other_register(reg, value, writer, next);
            self.find_next_due();
        }
    }

    #[inline(never)]
    fn set_other_register(&mut self, reg: Reg, value: u16, writer: Writer, next: Slots) {
        let (now, next_slot) = (self.beam.now, self.beam.slot_of(next));
        if self.log.detail >= Detail::Blits && matches!(self.log.origin, Origin::Cpu(_)) {
            self.log.register_written(now, reg, value);
        }
        match reg {
            Reg::DMACON => {
                self.write_blitter(reg, value, writer, next);
                self.set_dmacon(value, next);
            }
            Reg::INTENA | Reg::INTREQ => {
                self.hear_blitter(next);
                let interrupts = &mut self.interrupts;
                let bits = match reg {
                    Reg::INTENA => &mut interrupts.enabled,
                    _ => &mut interrupts.requested,
                };
                *bits = set_or_clear(*bits, value);
                interrupts.changed(next);
            }
            Reg::COPCON => self.copper.danger = value & 2 != 0,
            Reg::COPJMP1 | Reg::COPJMP2 => self.strobe_copper(reg, writer),
            _ if is_in(reg, COPPER_LISTS) => {
                set_half(&mut self.copper.lists[usize::from(reg >= Reg::COP2LCH)], reg, value);
            }
            Reg::BPLCON0 | Reg::DIWSTRT | Reg::DIWSTOP | Reg::DDFSTRT | Reg::DDFSTOP => {
                let changed =
                    self.planes.write(reg, value, next_slot, self.config.agnus, &self.beam);
                self.lay_plan_again(changed);
                self.denise.write(reg, value, self.beam.slot());
                if reg == Reg::BPLCON0 {
                    self.beam.interlaced = value & 4 != 0;
                    self.lack_ecs_if(value & 0x40 != 0);
                    // BPU3 alone is eight planes.
                    self.lack_aga_if(value & 0x7010 == 0x0010);
                }
            }
            Reg::BPLCON1 | Reg::BPLCON2 => self.denise.write(reg, value, self.beam.slot()),
            _ if is_in(reg, PLANE_POINTERS) || reg == Reg::BPL1MOD || reg == Reg::BPL2MOD => {
                // A poke falls between two slots, and acts at once.
                let after = (next > now).then_some(next_slot);
                self.fetch_planes(after.map_or(next_slot, |slot| slot + POINTER_DELAY));
                self.planes.write_address(reg, value, after);
            }
            _ if is_in(reg, PLANE_DATA) => {
                self.fetch_planes(next_slot);
                self.denise.write_data(usize::from(reg.0 - BPL1DAT.0) / 2, self.beam.slot(), value);
            }
            CLXCON => {
                self.fetch_planes(next_slot);
                self.denise.write(reg, value, self.beam.slot());
            }
            _ if is_in(reg, SPRITE_POINTERS) => {
                self.sprites.write_pointer(reg, value, next + Slots(1));
            }
            _ if is_in(reg, SPRITES) => {
                self.write_sprite(reg, value);
                self.sprites.schedule(&self.beam, next_slot);
            }
            _ if is_in(reg, AUDIO) => self.audio.write(reg, value, now, self.interrupts.requested),
            _ => self.set_rare_register(reg, value),
        }
    }

    fn set_rare_register(&mut self, reg: Reg, value: u16) {
        let ecs = self.config.agnus == Agnus::Ecs;
        match reg {
            DSKPTH | DSKPTL => set_half(&mut self.disk.pointer, reg, value),
            DSKSYNC => self.disk.sync = value,
            DSKLEN => {
                self.disk.write_length(value, self.adkcon & WORDSYNC != 0);
                self.disk.resume(&self.beam, self.dma_on(DSKEN));
                if self.disk.is_writing() {
                    self.log.lack(Lacking::Disk);
                }
            }
            ADKCON => {
                self.adkcon = set_or_clear(self.adkcon, value);
                self.lack_sound_if_modulated();
            }
            JOYTEST => self.ports.set_counters(value),
            POTGO => self.ports.potgo = value,
            VPOSW => {
                self.beam.short_frame = value & 0x8000 == 0;
                self.beam.find_frame_end();
                if value & 1 != self.beam.line >> 8 {
                    self.log.lack(Lacking::BeamMove);
                }
            }
            BEAMCON0 if ecs => {
                const PAL: u16 = 1 << 5;
                self.beam.video = if value & PAL == 0 { Video::Ntsc } else { Video::Pal };
                self.beam.find_frame_end();
                // A sleeping Copper has worked out its slot from the old lines.
                if self.copper.step == Step::Asleep {
                    self.copper.wake(&self.beam, 1);
                }
                self.lack_ecs_if(value & !PAL != 0);
            }
            DIWHIGH => {
                let (_, stop) = self.planes.window_lines();
                // What the window is taken to be without it: H8 set, and V8 the opposite of V7.
                self.lack_ecs_if(value & 0x2727 != 0x2000 | stop & 0x100);
            }
            BPLCON3 => {
                const BRDRBLNK: u16 = 1 << 5;
                self.log.aga_colours.write_bplcon3(value);
                self.lack_ecs_if(value & BRDRBLNK != 0);
            }
            // Programs for every Amiga clear it, or write AGA's default.
            BPLCON4 => self.lack_aga_if(!matches!(value, 0 | 0x0011)),
            FMODE => self.lack_aga_if(value != 0),
            VHPOSW => self.log.lack(Lacking::BeamMove),
            SERDAT => self.log.lack(Lacking::Serial),
            _ => {}
        }
    }

    fn lack_ecs_if(&mut self, used: bool) {
        if used && self.config.agnus == Agnus::Ecs {
            self.log.lack(Lacking::EcsDisplay);
        }
    }

    fn lack_aga_if(&mut self, used: bool) {
        if used {
            self.log.lack(Lacking::AgaDisplay);
        }
    }

    fn lack_sound_if_modulated(&mut self) {
        if self.adkcon & MODULATES_PERIOD != 0 && self.dma_on(0) && self.dmacon & AUDEN != 0 {
            self.log.lack(Lacking::Sound);
        }
    }

    fn strobe_copper(&mut self, strobe: Reg, writer: Writer) {
        let by_68000 = matches!(self.log.origin, Origin::Cpu(_));
        let waits = self.copper.step == Step::Asleep && self.dma_on(COPEN);
        if by_68000 && waits && self.beam.slot() % 2 == 1 && self.port.blitter.signals().busy {
            self.log.lack(Lacking::CopperJumpBug);
        }
        self.copper.jump(strobe, writer == Writer::Copper, &self.beam);
        self.log.copper_list = self.copper.next;
    }

    /// A write to one of a sprite's four registers, by DMA or otherwise.
    pub(crate) fn write_sprite(&mut self, reg: Reg, value: u16) {
        if reg.0 & 4 == 0 {
            self.sprites.write_control(reg, value, self.beam.line);
        }
        self.denise.write(reg, value, self.beam.slot());
    }

    fn set_dmacon(&mut self, value: u16, next: Slots) {
        let (copper_was_on, next_slot) = (self.dma_on(COPEN), self.beam.slot_of(next));
        self.dmacon = set_or_clear(self.dmacon, value) & 0x07FF;
        let changed = self.planes.switch(self.dma_on(BPLEN), next_slot, self.config.agnus);
        self.lay_plan_again(changed);
        if self.dma_on(COPEN) && !copper_was_on {
            self.copper.wake(&self.beam, 2);
        }
        self.audio.switch(if self.dma_on(0) { self.dmacon } else { 0 }, next + Slots(1));
        self.disk.resume(&self.beam, self.dma_on(DSKEN));
        self.lack_sound_if_modulated();
    }
}
