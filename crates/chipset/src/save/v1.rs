//! The chipset as version 1 of the machine snapshot has it. The order of these fields is that
//! format, so they never change.

use blitbob_blitter::{Agnus, ChipAddr, Engine, Reg, Slots};
use serde::Deserialize;

use super::Saved;
use crate::copper::Step;
use crate::line_plan::Controls;
use crate::{Chipset, Config, Owner, RamSize, Video};

/// A chipset saved by release 0.1.
#[derive(Debug, Deserialize)]
pub struct ChipsetV1 {
    config: (Agnus, Video, RamSize, Engine),
    ram: Vec<u8>,
    beam: Beam,
    dmacon: u16,
    /// INTENA, INTREQ and the latest levels.
    interrupts: (u16, u16, [(Slots, u8); 4]),
    blitter: Vec<u8>,
    copper: Copper,
    planes: Bitplanes,
    /// The pointer, the control words, and whether it is active.
    sprites: [(ChipAddr, [u16; 2], bool); 8],
    /// The period, and the time left of a word.
    audio: [(u16, u32); 4],
    colours: [u16; 32],
    _plan: ((Fetch, u16, u8), bool, Vec<Owner>),
    cpu_ready: Slots,
}

type Fetch = (u16, u16, u8, bool, bool);

#[derive(Debug, Deserialize)]
struct Beam {
    now: Slots,
    frame: u64,
    frame_start: Slots,
    line: u16,
    line_start: Slots,
    line_len: u16,
}

#[derive(Debug, Deserialize)]
struct Copper {
    lists: [ChipAddr; 2],
    danger: bool,
    due: Slots,
    step: u8,
    next: ChipAddr,
    words: [u16; 2],
    after_skip: bool,
    skipping: bool,
}

const STEPS: [Step; 11] = [
    Step::Restart,
    Step::FirstWord,
    Step::SecondWord,
    Step::Pause,
    Step::Test,
    Step::Asleep,
    Step::AskBlitter,
    Step::AskBlitterAndTest,
    Step::Jump,
    Step::AfterJump,
    Step::Halted,
];

#[derive(Debug, Deserialize)]
struct Bitplanes {
    /// BPLCON0, BPLCON1, BPLCON2, DIWSTRT, DIWSTOP, DDFSTRT and DDFSTOP.
    registers: [u16; 7],
    pointers: [ChipAddr; 6],
    modulos: [i16; 2],
    in_window: bool,
    _fetched_last_line: bool,
    moved_to: u16,
}

impl TryFrom<ChipsetV1> for Chipset {
    type Error = String;

    fn try_from(old: ChipsetV1) -> Result<Self, String> {
        let (agnus, video, ram, engine) = old.config;
        let Beam { now, frame, frame_start, line, line_start, line_len } = old.beam;
        let Copper { lists, danger, due, step, next, words, after_skip, skipping } = old.copper;
        let step = *STEPS.get(usize::from(step)).ok_or("the Copper has no such step")?;
        let mut new = Saved {
            config: Config { agnus, video, ram, engine },
            ram: old.ram,
            beam: crate::beam::Beam {
                now,
                frame,
                frame_start,
                line,
                line_start,
                line_len,
                video,
                ..Default::default()
            },
            dmacon: old.dmacon,
            blitter: old.blitter,
            copper: crate::copper::Copper {
                lists,
                danger,
                due,
                step,
                next,
                words,
                after_skip,
                skipping,
            },
            cpu_ready: old.cpu_ready,
            ..Saved::default()
        };
        (new.interrupts.enabled, new.interrupts.requested, new.interrupts.levels) = old.interrupts;

        let [bplcon0, bplcon1, bplcon2, diwstrt, diwstop, ddfstrt, ddfstop] = old.planes.registers;
        new.beam.interlaced = bplcon0 & 4 != 0;
        new.planes.window_start = diwstrt;
        new.planes.window_stop = diwstop;
        new.planes.pointers = old.planes.pointers;
        new.planes.modulos = old.planes.modulos;
        new.planes.controls = Controls {
            mode: (bplcon0 >> 12) as u8,
            start: ddfstrt as u8,
            stop: ddfstop as u8,
            dma_on: old.dmacon & 0x0300 == 0x0300,
            in_window: old.planes.in_window,
        };
        new.planes.replan(agnus);
        new.planes.fetched =
            new.planes.plan.fetches.partition_point(|it| it.slot < old.planes.moved_to);

        let display = [Reg::BPLCON0, Reg::BPLCON1, Reg::BPLCON2, Reg::DIWSTRT, Reg::DIWSTOP];
        let colours = (Reg::COLOR00.0..).step_by(2).map(Reg).zip(old.colours);
        for (reg, value) in
            display.into_iter().zip([bplcon0, bplcon1, bplcon2, diwstrt, diwstop]).chain(colours)
        {
            new.denise.write(reg, value, 0);
        }
        for (sprite, (pointer, [position, control], active)) in
            new.sprites.channels.iter_mut().zip(old.sprites)
        {
            sprite.set_control(true, position);
            sprite.set_control(false, control);
            sprite.pointer = pointer;
            sprite.active = active;
        }
        // It kept no lengths, so channels that were playing begin again with the longest.
        for (aud_per, (period, _)) in (0x0A6..).step_by(16).zip(old.audio) {
            new.audio.write(Reg(aud_per), period, now, 0);
        }
        new.audio.switch(if old.dmacon & 0x0200 == 0 { 0 } else { old.dmacon }, now);
        new.restore()
    }
}
