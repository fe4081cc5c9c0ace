//! Saving the whole machine between two frames.
//!
//! A snapshot is the magic, a version byte, and then `Saved`, compressed by zlib, whose checksum
//! guards it. Version 2 is MessagePack with every field named, so one with a default can be added
//! at any depth without a new version. None may be renamed.

mod v1;

use std::collections::BTreeMap;
use std::path::PathBuf;

use blitbob_analysis::Found;
use blitbob_art::Sound;
use blitbob_blitter::ChipAddr;
use blitbob_chipset::{Chipset, Cpu};
use blitbob_helios::Helios;
use blitbob_os::Os;
use blitbob_system::Motherboard;
use serde::{Deserialize, Serialize};

use super::{Costs, Machine, forth};
use crate::{Buffer, Error, Result};

const MAGIC: &[u8] = b"BLITBOB";
const VERSION: u8 = 2;
const LARGEST_UNPACKED: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Saved {
    chips: Chipset,
    cpu: Option<Cpu>,
    board: Motherboard,
    os: Option<Os>,
    found: Found,
    helios: Option<ChipAddr>,
    forth: forth::State,
    costs: Costs,
    hook_stack: Option<ChipAddr>,
    frame: u64,
    next_blank: u64,
    closures: u16,
    names: BTreeMap<ChipAddr, String>,
    declared: Vec<Buffer>,
    backgrounds: Vec<(ChipAddr, Vec<u8>)>,
    /// Animation, image, file and volume.
    cues: Vec<(ChipAddr, u16, String, u8)>,
}

impl Machine {
    /// Everything but closures, servers and what is being recorded, in a form that every later
    /// release reads. Take it between frames, not in a hook.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        let cue = |(&anim, cues): (_, &'_ BTreeMap<u16, Sound>)| {
            let flat = |(&image, sound): (_, &Sound)| {
                (anim, image, sound.path.display().to_string(), sound.volume)
            };
            cues.iter().map(flat).collect::<Vec<_>>()
        };
        let saved = Saved {
            chips: self.chips.clone(),
            cpu: self.cpu.clone(),
            board: self.board.clone(),
            os: self.os.clone(),
            found: self.recorder.analysis.found.clone(),
            helios: self.helios.map(Helios::address),
            forth: self.forth.clone(),
            costs: self.costs,
            hook_stack: self.hook_stack,
            frame: self.frame().number,
            next_blank: self.next_blank,
            closures: self.closures.len() as u16,
            names: self.names.clone(),
            declared: self.declared.clone(),
            backgrounds: self
                .backgrounds
                .iter()
                .map(|(&at, indices)| (at, indices.to_vec()))
                .collect(),
            cues: self.cues.iter().flat_map(cue).collect(),
        };
        let plain =
            rmp_serde::to_vec_named(&saved).map_err(|error| Error::Snapshot(error.to_string()))?;
        Ok([MAGIC, &[VERSION], &miniz_oxide::deflate::compress_to_vec_zlib(&plain, 3)].concat())
    }

    /// The machine that [`snapshot`](Self::snapshot) saved. Give its closures back with
    /// [`bind_hook`](Self::bind_hook).
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: &str| Error::Snapshot(cause.into());
        let (version, packed) = match bytes
            .strip_prefix(MAGIC)
            .ok_or_else(|| refuse("it does not begin with BLITBOB"))?
        {
            [version @ 1..=VERSION, packed @ ..] => (*version, packed),
            [version, ..] => {
                return Err(refuse(&format!(
                    "it has format version {version}; this release reads up to {VERSION}"
                )));
            }
            [] => (VERSION, &[][..]),
        };
        let plain =
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, LARGEST_UNPACKED)
                .map_err(|_| refuse("it is cut short or damaged"))?;
        let saved =
            if version == 1 { v1::read(&plain) } else { rmp_serde::from_slice(&plain).ok() };
        let saved = saved.filter(Saved::is_possible);
        let saved =
            saved.ok_or_else(|| refuse("it describes a state that no machine can be in"))?;

        let mut machine = Self::around(saved.chips);
        saved.cpu.into_iter().for_each(|cpu| machine.start_cpu(cpu));
        machine.board = saved.board;
        machine.os = saved.os;
        machine.recorder.analysis.found = saved.found;
        machine.helios = saved.helios.map(Helios::at);
        (machine.forth, machine.costs, machine.hook_stack) =
            (saved.forth, saved.costs, saved.hook_stack);
        (machine.recorder.finished.number, machine.next_blank) = (saved.frame, saved.next_blank);
        machine.closures = vec![None; saved.closures.into()];
        (machine.names, machine.declared) = (saved.names, saved.declared);
        machine.backgrounds =
            saved.backgrounds.into_iter().map(|(at, indices)| (at, indices.into())).collect();
        for (anim, image, path, volume) in saved.cues {
            machine
                .cues
                .entry(anim)
                .or_default()
                .insert(image, Sound::new(PathBuf::from(path), volume));
        }
        Ok(machine)
    }
}

impl Saved {
    fn is_possible(&self) -> bool {
        let in_ram = |buffer: &Buffer| {
            buffer.is_possible() && buffer.extent().end as usize <= self.chips.ram().len()
        };
        let video_frame = self.chips.position().frame;
        self.declared.iter().all(in_ram)
            && self.board.is_possible(&self.chips)
            && self.found.is_possible()
            && self.costs.is_possible()
            && self.frame < 1 << 62
            && (video_frame.saturating_sub(1 << 20)..=video_frame + 1).contains(&self.next_blank)
    }
}
