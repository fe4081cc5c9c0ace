//! What a command line says about a scene: its machine, and how its program is run.

use std::path::Path;

use blitbob_analysis::{Checks, Target};
use blitbob_blitter::Agnus;
use blitbob_chipset::Video;
use blitbob_files::Inputs;
use blitbob_program::Program;
use blitbob_system::Address;

use super::Scene;
use super::hands::Press;
use super::keys::{At, ChipsetName, MachineKeys, ProgramKeys, VideoName};
use super::length::PROGRAM_FRAMES;
use crate::{Invalid, Result};

/// Raw code with no scene gets a glance.
const RAW_FRAMES: u64 = 10;

/// Which Amiga. What is left out stays as the scene has it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct MachineOptions {
    /// One of the machines of [`Scene::check`], with the rest on top of it.
    pub like: Option<Target>,
    /// The chipset.
    pub agnus: Option<Agnus>,
    /// The video standard.
    pub video: Option<Video>,
    /// Chip RAM, in KiB.
    pub ram: Option<u32>,
    /// Slow RAM, in KiB.
    pub slow: Option<u32>,
    /// Fast RAM, in KiB.
    pub fast: Option<u32>,
}

/// How a program is run. What is left out stays as the scene has it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProgramOptions {
    /// Where a raw program is loaded and started. $10000 by default.
    pub address: Option<Address>,
    /// An executable's command line, after its name.
    pub arguments: Option<String>,
    /// What frames are counted from, as `program.start` has it.
    pub start: Option<String>,
    /// The symbol whose arrivals frames count, as `program.step` has it.
    pub step: Option<String>,
    /// What is pressed when, as in `fire@100` or `right@200-260`.
    pub presses: Vec<String>,
}

impl Scene {
    /// A scene of nothing but a 68000 program, as `blitbob exec` runs it.
    pub fn of_program(path: impl AsRef<Path>, options: &ProgramOptions) -> Result<Self> {
        Self::of_program_from(path.as_ref(), options, &Inputs::default())
    }

    /// As [`of_program`](Self::of_program), with the program and its files read through `inputs`.
    pub fn of_program_from(path: &Path, options: &ProgramOptions, inputs: &Inputs) -> Result<Self> {
        let mut scene = Self::parse(path, "")?.reading(inputs).with_program(path);
        let program = scene.file.program.as_ref().map(|keys| scene.program(keys)).transpose()?;
        scene.frames =
            if matches!(program, Some(Program::Raw(_))) { RAW_FRAMES } else { PROGRAM_FRAMES };
        scene.with_options(options)
    }

    /// Runs another build in the place of its program.
    #[must_use]
    pub fn with_program(mut self, path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let keys = self.file.program.get_or_insert_with(|| At::nowhere(ProgramKeys::default()));
        keys.0.get_mut().file = At::nowhere(name);
        self.other_program = Some(path.into());
        self
    }

    /// Runs its program in another way, and for at least as long as the presses last.
    pub fn with_options(mut self, options: &ProgramOptions) -> Result<Self> {
        let ProgramOptions { address, arguments, start, step, presses } = options.clone();
        match self.file.program.as_mut().map(|keys| keys.0.get_mut()) {
            Some(keys) => {
                keys.address = address.map(|address| address.0).or(keys.address);
                keys.arguments = arguments.or(keys.arguments.take());
                keys.start = start.map(At::nowhere).or(keys.start.take());
                keys.step = step.map(At::nowhere).or(keys.step.take());
            }
            None if step.is_some() => return Err(Invalid::NoProgram(self.path).into()),
            None => {}
        }
        for text in presses {
            self.frames = self.frames.max(Press::parse(&text)?.end().unwrap_or(0));
            self.add_press(At::nowhere(text))?;
        }
        Ok(self)
    }

    /// Adds machines that its program must run on.
    #[must_use]
    pub fn with_targets(mut self, targets: &[Target]) -> Self {
        self.file.diagnostics.targets.extend(targets);
        self
    }

    /// Checks more or less of whether its program would run on a real Amiga.
    #[must_use]
    pub fn with_checks(mut self, checks: Checks) -> Self {
        self.file.diagnostics.checks = checks;
        self
    }

    /// Runs it on another Amiga.
    pub fn with_machine(mut self, options: &MachineOptions) -> Result<Self> {
        let &MachineOptions { like, agnus, video, ram, slow, fast } = options;
        if like.is_none() && agnus.is_none() && video.is_none() && ram.or(slow).or(fast).is_none() {
            return Ok(self);
        }
        let keys = self.file.machine.get_or_insert_default().0.get_mut();
        if let Some(like) = like {
            keys.like = Some(like);
            match like {
                Target::A500 => {
                    *keys = MachineKeys {
                        chipset: None,
                        ram: None,
                        slow: None,
                        fast: None,
                        ..keys.clone()
                    }
                }
                Target::FastRam => keys.fast = None,
                Target::Ntsc => keys.video = None,
                _ => {}
            }
        }
        if let Some(agnus) = agnus {
            keys.chipset = Some(match agnus {
                Agnus::A1000 => ChipsetName::A1000,
                Agnus::Ocs => ChipsetName::Ocs,
                Agnus::Ecs => ChipsetName::Ecs,
                Agnus::Aga => return Err(Invalid::Aga.into()),
            });
            keys.ram.take_if(|kib| **kib > agnus.reach() >> 10);
        }
        if let Some(video) = video {
            keys.video = Some(if video == Video::Ntsc { VideoName::Ntsc } else { VideoName::Pal });
        }
        for (key, kib) in [(&mut keys.ram, ram), (&mut keys.slow, slow), (&mut keys.fast, fast)] {
            *key = kib.map(At::nowhere).or(key.take());
        }
        Ok(self)
    }
}
