//! Version 2, which release 0.2 wrote. Where it differs from version 3 it has types of its own.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_bytes::ByteBuf;

use crate::amiga::{Amiga, Cia, Cpu, Devices, Drive, Keyboard, Memory};
use crate::chips::Chips;
use crate::machine::{Background, Buffer, Costs, Cue, Forth, Found, Handler};
use crate::program::{self, Elf, Node, Resource, Symbols};

#[derive(Deserialize)]
pub(crate) struct Machine {
    pub chips: Chips,
    pub cpu: Option<Cpu>,
    pub board: Board,
    pub os: Option<Os>,
    #[serde(default)]
    pub found: Found,
    pub helios: Option<u32>,
    pub forth: Forth,
    pub costs: Costs,
    pub hook_stack: Option<u32>,
    pub frame: u64,
    pub next_blank: u64,
    pub closures: u16,
    pub names: BTreeMap<u32, String>,
    pub declared: Vec<Buffer>,
    pub backgrounds: Vec<(u32, Vec<u8>)>,
    /// Animation, image, file and volume.
    pub cues: Vec<(u32, u16, String, u8)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Board {
    /// Fast RAM, slow RAM, the stand-in's data and its ROM.
    pub banks: [ByteBuf; 4],
    pub cias: [Cia; 2],
    pub promised: [Option<u64>; 2],
    pub keyboard: Keyboard,
    pub fire: [bool; 2],
    pub drive: Drive,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Os {
    files: Files,
    elf: Option<Elf>,
    symbols: Symbols,
    resources: Vec<Resource>,
    exit: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Files {
    volume: Volume,
    nodes: Vec<Node>,
    assigns: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
enum Volume {
    #[default]
    Empty,
    Disk(ByteBuf),
    /// With its path on the computer that took the snapshot, which is dropped.
    Folder(IgnoredAny),
}

pub(crate) fn read(plain: &[u8]) -> Option<crate::Machine> {
    rmp_serde::from_slice(plain).ok().map(migrate)
}

pub(crate) fn migrate(mut old: Machine) -> crate::Machine {
    /// INTEN and VERTB.
    const BLANK_ENABLED: u16 = 0x4020;
    const VERTB: u16 = 0x0020;
    // The handler used to run whatever INTENA held.
    if old.helios.is_some() {
        old.chips.interrupts.enabled |= BLANK_ENABLED;
        old.chips.interrupts.requested |= VERTB;
    }
    let Board { banks, cias, promised, keyboard, fire, drive } = old.board;
    let [fast, slow, system, rom] = banks.map(ByteBuf::into_vec);
    let cues = old.cues.into_iter();
    let backgrounds = old.backgrounds.into_iter();
    crate::Machine {
        amiga: Amiga {
            is_quick: false,
            chips: old.chips,
            cpu: old.cpu,
            memory: Memory { fast, slow, system, rom },
            devices: Devices { cias, promised, keyboard, fire, drive },
        },
        os: old.os.map(migrate_os),
        handler: Handler {
            helios: old.helios,
            forth: old.forth,
            costs: old.costs,
            hook_stack: old.hook_stack,
            closures: old.closures,
            names: old.names,
            cues: cues
                .map(|(anim, image, file, volume)| Cue { anim, image, file, volume })
                .collect(),
            ..Handler::default()
        },
        frame: old.frame,
        next_blank: old.next_blank,
        found: old.found,
        declared: old.declared,
        backgrounds: backgrounds.map(|(plane, indices)| Background { plane, indices }).collect(),
    }
}

fn migrate_os(Os { files, elf, symbols, resources, exit }: Os) -> program::Os {
    let volume = match files.volume {
        Volume::Empty => program::Volume::Empty,
        Volume::Disk(sectors) => program::Volume::Disk(sectors.into_vec()),
        Volume::Folder(_) => program::Volume::Folder,
    };
    let files = program::Files { volume, nodes: files.nodes, assigns: files.assigns };
    program::Os { files, elf, symbols, resources, exit, ..program::Os::default() }
}
