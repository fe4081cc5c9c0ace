//! Saving the whole machine between two frames.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use blitbob_art::Sound;
use blitbob_formats::snapshot::{IMPOSSIBLE, Saved, SavedBuffer, SavedCosts};
use blitbob_helios::Helios;

use super::{Costs, Machine};
use crate::{Buffer, Error, Result};

/// A snapshot goes to other computers, and says nothing of this one.
fn without_host_folders(path: &Path) -> String {
    let name = path.file_name().filter(|_| path.has_root()).map_or(path, Path::new);
    name.display().to_string()
}

impl Machine {
    /// Takes the paths of the sounds from a machine that was set up alike.
    pub(crate) fn take_sounds_from(&mut self, fresh: Self) {
        for (anim, cues) in fresh.cues {
            self.cues.entry(anim).and_modify(|old| *old = cues);
        }
    }

    /// Everything but closures, servers and what is being recorded, in a form that every later
    /// release reads. Take it between frames, not in a hook.
    pub fn snapshot(&self) -> Result<Vec<u8>> {
        let cue = |(&anim, cues): (_, &'_ BTreeMap<u16, Sound>)| {
            let flat = |(&image, sound): (_, &Sound)| {
                (anim, image, without_host_folders(&sound.path), sound.volume)
            };
            cues.iter().map(flat).collect::<Vec<_>>()
        };
        let buffer = |Buffer { name, size, stride, planes, palette }| SavedBuffer {
            name,
            size,
            stride,
            planes,
            palette,
        };
        let Costs { sprite, blit, pair, forth_step } = self.costs;
        let mut forth = self.forth.clone();
        forth.sources.rename(|name| without_host_folders(name.as_ref()));
        let saved = Saved {
            chips: self.chips.clone(),
            cpu: self.cpu.clone(),
            board: self.board.clone(),
            os: self.os.clone(),
            found: self.recorder.analysis.found.clone(),
            helios: self.helios.map(Helios::address),
            forth,
            costs: SavedCosts { sprite, blit, pair, forth_step },
            hook_stack: self.hook_stack,
            frame: self.frame().number,
            next_blank: self.next_blank,
            closures: self.closures.len() as u16,
            names: self.names.clone(),
            declared: self.declared.iter().cloned().map(buffer).collect(),
            backgrounds: self
                .backgrounds
                .iter()
                .map(|(&at, indices)| (at, indices.to_vec()))
                .collect(),
            cues: self.cues.iter().flat_map(cue).collect(),
        };
        saved.to_bytes().map_err(Error::Snapshot)
    }

    /// The machine that [`snapshot`](Self::snapshot) saved. Give its closures back with
    /// [`bind_hook`](Self::bind_hook).
    pub fn from_snapshot(bytes: &[u8]) -> Result<Self> {
        let saved = Saved::from_bytes(bytes).map_err(Error::Snapshot)?;
        let buffer = |SavedBuffer { name, size, stride, planes, palette }| Buffer {
            name,
            size,
            stride,
            planes,
            palette,
        };
        let SavedCosts { sprite, blit, pair, forth_step } = saved.costs;

        let mut machine = Self::around(saved.chips);
        saved.cpu.into_iter().for_each(|cpu| machine.start_cpu(cpu));
        machine.board = saved.board;
        machine.os = saved.os;
        machine.recorder.analysis.found = saved.found;
        machine.helios = saved.helios.map(Helios::at);
        machine.forth = saved.forth;
        machine.costs = Costs { sprite, blit, pair, forth_step };
        machine.hook_stack = saved.hook_stack;
        machine.recorder.finished.number = saved.frame;
        machine.recorder.taken_over = (saved.frame > 0).then_some(0);
        machine.next_blank = saved.next_blank;
        machine.closures = vec![None; saved.closures.into()];
        machine.names = saved.names;
        machine.declared = saved.declared.into_iter().map(buffer).collect();
        machine.backgrounds =
            saved.backgrounds.into_iter().map(|(at, indices)| (at, indices.into())).collect();
        for (anim, image, path, volume) in saved.cues {
            let sound = Sound::new(PathBuf::from(path), volume);
            machine.cues.entry(anim).or_default().insert(image, sound);
        }
        if machine.is_possible() { Ok(machine) } else { Err(Error::Snapshot(IMPOSSIBLE.into())) }
    }

    fn is_possible(&self) -> bool {
        let in_ram = |buffer: &Buffer| {
            buffer.is_possible() && buffer.extent().end as usize <= self.chips.ram().len()
        };
        let video_frame = self.chips.position().frame;
        self.declared.iter().all(in_ram)
            && self.board.is_possible(&self.chips)
            && self.recorder.analysis.found.is_possible()
            && self.costs.is_possible()
            && self.frame().number < 1 << 62
            && (video_frame.saturating_sub(1 << 20)..=video_frame + 1).contains(&self.next_blank)
    }
}
