//! The machine as Forth's host.

use super::capture;
use crate::Invalid;
use blitbob_art::{ColourMode, Picture};
use blitbob_blitter::Slots;
use blitbob_files::Folder;
use blitbob_forth::{Forth, ForthHost, Loaded, Sources};
use blitbob_helios::{HookCall, Slice};

use super::Machine;
use crate::{DiagnosticKind, Error, Result};

pub(super) fn start_forth(machine: &mut Machine, seed: u32) -> Result<Forth> {
    if machine.handler.forth.is_some() {
        return Err(Invalid::StartedTwice("Forth").into());
    }
    let helios = machine.helios()?;
    let forth = Forth::new(machine, helios, seed)?;
    machine.handler.forth = Some(forth);
    for (address, name) in machine.handler.names.clone() {
        forth.define(machine, &name, address)?;
    }
    Ok(forth)
}

/// Makes each declared bitmap a word that gives a BitMap, unless its name is taken.
pub(crate) fn name_bitmaps_in_forth(machine: &mut Machine) -> Result {
    let (Some(forth), Some(helios)) = (machine.handler.forth, machine.handler.helios) else {
        return Ok(());
    };
    for buffer in machine.declared.clone() {
        if forth.find(machine, &buffer.name).is_err() {
            let head = [
                buffer.stride as u16,
                buffer.size()[1],
                buffer.planes.len() as u16,
                buffer.size()[0],
            ];
            let planes = buffer.planes.iter().flat_map(|plane| plane.0.to_be_bytes());
            let bytes: Vec<_> = head.into_iter().flat_map(u16::to_be_bytes).chain(planes).collect();
            let bitmap = helios.allocate(machine, 40)?;
            machine.load(bitmap, &bytes)?;
            forth.define(machine, &buffer.name, bitmap)?;
        }
    }
    Ok(())
}

pub(super) fn resume_forth(machine: &mut Machine) -> Result {
    if let Some(forth) = machine.handler.forth {
        let steps = forth.resume(machine)?;
        spend_steps(machine, steps);
    }
    Ok(())
}

pub(super) fn call_forth(machine: &mut Machine, cfa: u16, call: HookCall) -> Result {
    let complaint = || Error::from(Invalid::NoForth(cfa));
    let steps = machine.handler.forth.ok_or_else(complaint)?.run_hook(machine, cfa, call)?;
    spend_steps(machine, steps);
    Ok(())
}

fn spend_steps(machine: &mut Machine, steps: u32) {
    super::host::spend(
        machine,
        Slots(machine.handler.costs.forth_step.0 * u64::from(steps))
            .min(crate::limits::MAX_HOOK_TIME),
    );
}

impl ForthHost for Machine {
    fn sources(&self) -> &Sources {
        &self.handler.sources
    }

    fn sources_mut(&mut self) -> &mut Sources {
        &mut self.handler.sources
    }

    fn print(&mut self, text: &str) {
        self.frames.printed.extend(text.chars());
    }

    fn load_picture(&mut self, path: &str) -> Option<Loaded> {
        let none = || Err(format!("`{path}` cannot be loaded: there are no volumes"));
        let loaded =
            self.handler.volumes.as_ref().map_or_else(none, |folder| load_picture(folder, path));
        loaded.inspect_err(|why| self.warn(why)).ok()
    }

    fn made_slice(&mut self, slice: Slice) {
        let Ok(buffers) = capture::slice_buffers(self, slice) else { return };
        for buffer in buffers {
            let clean = buffer.indices(self.chips().ram(), buffer.bounds());
            self.backgrounds.insert(buffer.planes[0], clean.into());
        }
    }

    fn warn(&mut self, message: &str) {
        self.frames.warn(DiagnosticKind::Forth, message.into());
    }
}

/// The picture at `Volume:dir/name` in the folder that every volume stands for, or why there is none.
fn load_picture(folder: &Folder, name: &str) -> std::result::Result<Loaded, String> {
    let parts: Vec<_> = name.split_once(':').map_or(name, |(_, rest)| rest).split('/').collect();
    let (root, tried) = (folder.root(), folder.root().join(parts.join("/")));
    // To AmigaDOS an empty part is the parent.
    if parts.iter().any(|part| matches!(*part, "" | "..")) {
        return Err(format!("`{name}` leads out of {}", root.display()));
    }
    let found = folder.find(&parts).map_err(|error| format!("{}: {error}", tried.display()))?;
    let found = found.ok_or_else(|| {
        format!("`{name}` is not there, or is outside the folder: tried {}", tried.display())
    })?;
    let bytes = folder.inputs().read(&found.path).map_err(blitbob_art::Error::from);
    let picture = bytes.and_then(|bytes| Picture::from_bytes(&bytes, &tried)?.to_indexed());
    let picture = picture.map_err(|error| error.in_file(&tried).to_string())?;
    let side = |pixels: usize| {
        u16::try_from(pixels).map_err(|_| format!("{} is too large", tried.display()))
    };
    Ok(Loaded {
        size: [side(picture.width())?, side(picture.height())?],
        depth: picture.depth(),
        indices: picture.indices().unwrap_or_default().into(),
        palette: picture.palette().into(),
        is_hires: picture.is_hires(),
        is_ham: picture.mode() == ColourMode::Ham,
    })
}
