//! Version 1, which release 0.1 wrote. The order of these fields is the format.
//!
//! That machine had no CIAs, disk or sound, and showed no sprites. They start as after a reset.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::amiga::{Cia, Cpu, Timer};
use crate::chips::{self, Chips, Config, Controls, CopperStep, DeniseRegisters, Sprite, Voice};
use crate::machine::{Buffer, Costs, Forth, Found};
use crate::v2;

const NEVER: u64 = u64::MAX;
const SLOTS_A_TICK: u64 = 5;

#[derive(Deserialize)]
struct Machine {
    chips: Chipset,
    cpu: Option<Cpu>,
    helios: Option<u32>,
    forth: Forth,
    costs: Costs,
    hook_stack: Option<u32>,
    frame: u64,
    next_blank: u64,
    closures: u16,
    names: BTreeMap<u32, String>,
    declared: Vec<Buffer>,
    backgrounds: Vec<(u32, Vec<u8>)>,
    cues: Vec<(u32, u16, String, u8)>,
}

#[derive(Deserialize)]
struct Chipset {
    config: (chips::Agnus, chips::Video, chips::RamSize, chips::Engine),
    ram: Vec<u8>,
    beam: Beam,
    dmacon: u16,
    /// INTENA, INTREQ and the latest levels.
    interrupts: (u16, u16, [(u64, u8); 4]),
    blitter: Vec<u8>,
    copper: Copper,
    planes: Bitplanes,
    /// The pointer, the control words, and whether it is active.
    sprites: [(u32, [u16; 2], bool); 8],
    /// The period, and the time left of a word.
    audio: [(u16, u32); 4],
    colours: [u16; 32],
    _plan: ((Fetch, u16, u8), bool, Vec<Owner>),
    cpu_ready: u64,
}

type Fetch = (u16, u16, u8, bool, bool);

#[derive(Deserialize)]
#[expect(dead_code, reason = "the plan is read only to get past it")]
enum Owner {
    Free,
    Refresh,
    Audio,
    Sprite,
    Bitplane(u8),
    Copper,
    Blocked,
    Cpu,
    Blitter(u8),
}

#[derive(Deserialize)]
struct Beam {
    now: u64,
    frame: u64,
    frame_start: u64,
    line: u16,
    line_start: u64,
    line_len: u16,
}

#[derive(Deserialize)]
struct Copper {
    lists: [u32; 2],
    danger: bool,
    due: u64,
    step: CopperStep,
    next: u32,
    words: [u16; 2],
    after_skip: bool,
    skipping: bool,
}

#[derive(Deserialize)]
struct Bitplanes {
    /// BPLCON0, BPLCON1, BPLCON2, DIWSTRT, DIWSTOP, DDFSTRT and DDFSTOP.
    registers: [u16; 7],
    pointers: [u32; 6],
    modulos: [i16; 2],
    in_window: bool,
    _fetched_last_line: bool,
    moved_to: u16,
}

pub(crate) fn read(plain: &[u8]) -> Option<crate::Machine> {
    let old: Machine = postcard::from_bytes(plain).ok()?;
    let cia = || Cia {
        timers: [(); 2].map(|()| Timer { counter: 0xFFFF, latch: 0xFFFF, ..Timer::default() }),
        tick: old.chips.beam.now / SLOTS_A_TICK,
        ..Cia::default()
    };
    Some(v2::migrate(v2::Machine {
        board: v2::Board { cias: [cia(), cia()], ..v2::Board::default() },
        chips: migrate_chips(old.chips),
        cpu: old.cpu,
        os: None,
        found: Found::default(),
        helios: old.helios,
        forth: old.forth,
        costs: old.costs,
        hook_stack: old.hook_stack,
        frame: old.frame,
        next_blank: old.next_blank,
        closures: old.closures,
        names: old.names,
        declared: old.declared,
        backgrounds: old.backgrounds,
        cues: old.cues,
    }))
}

fn migrate_chips(old: Chipset) -> Chips {
    let (agnus, video, ram, engine) = old.config;
    let Beam { now, frame, frame_start, line, line_start, line_len } = old.beam;
    let Copper { lists, danger, due, step, next, words, after_skip, skipping } = old.copper;
    let (enabled, requested, levels) = old.interrupts;
    let [bplcon0, bplcon1, bplcon2, diwstrt, diwstop, ddfstrt, ddfstop] = old.planes.registers;
    Chips {
        config: Config { agnus, video, ram, engine },
        ram: old.ram,
        beam: chips::Beam {
            now,
            frame,
            frame_start,
            line,
            line_start,
            line_len,
            video,
            interlaced: bplcon0 & 4 != 0,
            ..chips::Beam::default()
        },
        dmacon: old.dmacon,
        interrupts: chips::Interrupts { enabled, requested, levels, pulls: [NEVER; 2], held: 0 },
        blitter: old.blitter,
        copper: chips::Copper { lists, danger, due, step, next, words, after_skip, skipping },
        planes: chips::Planes {
            window_start: diwstrt,
            window_stop: diwstop,
            pointers: old.planes.pointers,
            modulos: old.planes.modulos,
            controls: Controls {
                mode: (bplcon0 >> 12) as u8,
                start: ddfstrt as u8,
                stop: ddfstop as u8,
                dma_on: old.dmacon & 0x0300 == 0x0300,
                in_window: old.planes.in_window,
            },
            fetched_before: old.planes.moved_to,
            ..chips::Planes::default()
        },
        sprites: chips::Sprites {
            channels: old.sprites.map(migrate_sprite),
            due: NEVER,
            pointer_write: None,
        },
        audio: migrate_audio(old.audio.map(|(period, _)| period), old.dmacon, now),
        disk: chips::Disk { sync: 0x4489, due: NEVER, ..chips::Disk::default() },
        denise: chips::Denise {
            registers: DeniseRegisters {
                palette: old.colours,
                mode: bplcon0,
                scroll: bplcon1,
                priority: bplcon2,
                left: diwstrt & 0xFF,
                right: diwstop & 0xFF | 0x100,
                ..DeniseRegisters::default()
            },
            ..chips::Denise::default()
        },
        cpu_ready: old.cpu_ready,
        ..Chips::default()
    }
}

fn migrate_sprite((pointer, [position, control], active): (u32, [u16; 2], bool)) -> Sprite {
    let start = position >> 8 | (control & 4) << 6;
    Sprite { pointer, start, stop: control >> 8 | (control & 2) << 7, active }
}

/// It kept no lengths, so channels that were playing begin again with the longest.
fn migrate_audio(periods: [u16; 4], dmacon: u16, now: u64) -> chips::Audio {
    let playing = if dmacon & 0x0200 == 0 { 0 } else { dmacon & 15 };
    let voices = std::array::from_fn(|number| {
        let dma_wanted = playing >> number & 1 != 0;
        Voice {
            period: periods[number],
            dma_wanted,
            switch: if dma_wanted { now } else { NEVER },
            fetch: NEVER,
            byte_end: NEVER,
            interrupt: NEVER,
            ..Voice::default()
        }
    });
    chips::Audio { voices, due: if playing == 0 { NEVER } else { now }, requesting: false }
}
