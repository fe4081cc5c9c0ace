//! A scene's 68000 program: telling what it is, loading it, and running it to the chosen start.

use blitbob_files::Inputs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::machine::{addresses, program};

use super::keys::{At, DriveName, EventKeys, File, MachineKeys, ProgramKeys};
use blitbob_files::Folder;
use blitbob_os::Volume;
use blitbob_program::{Elf, Program};

use super::length::PROGRAM_FRAMES;
use super::{Scene, input};
use crate::machine::Start;
use crate::{Address, Error, Machine, Result};

const RAW_ADDRESS: Address = Address(0x1_0000);
/// Raw code with no scene gets a glance.
const RAW_FRAMES: u64 = 10;

/// What [`Scene::of_program`] puts into the scene that it makes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProgramOptions {
    /// Where a raw program is loaded and started. $10000 by default.
    pub address: Option<Address>,
    /// Slow RAM, in KiB.
    pub slow: u32,
    /// Fast RAM, in KiB.
    pub fast: u32,
    /// An executable's command line, after its name.
    pub arguments: Option<String>,
    /// What frames are counted from, as `program.start` has it.
    pub start: Option<String>,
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
        let scene = Self::around_program(path, options)?.reading(inputs);
        let is_raw = scene.file.program.as_ref().map(|keys| scene.program(keys)).transpose()?;
        let frames =
            if matches!(is_raw, Some(Program::Raw(_))) { RAW_FRAMES } else { PROGRAM_FRAMES };
        let last_event = scene.file.events.iter().map(|event| *event.frame).max();
        scene.with_frames(frames.max(last_event.unwrap_or(0)))
    }

    fn around_program(path: &Path, options: &ProgramOptions) -> Result<Self> {
        let ProgramOptions { address, slow, fast, arguments, start, presses } = options.clone();
        let program = ProgramKeys {
            file: At::nowhere(path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            address: address.map(|address| address.0),
            arguments,
            start: start.map(At::nowhere),
        };
        let machine = MachineKeys {
            slow: Some(At::nowhere(slow)),
            fast: Some(At::nowhere(fast)),
            ..MachineKeys::default()
        };
        let events: Vec<EventKeys> = input::events_for(&presses)?;
        let mut scene = Self::parse(path, "")?;
        scene.file = File {
            program: Some(At::nowhere(program)),
            machine: Some(At::nowhere(machine)),
            events: events.into_iter().map(At::nowhere).collect(),
            ..scene.file
        };
        Ok(scene)
    }

    pub(crate) fn program_path(&self) -> Option<PathBuf> {
        self.file.program.as_ref().map(|keys| self.beside(&keys.file))
    }

    fn folder_of(&self, file: &Path) -> Folder {
        Folder::new(self.inputs.clone(), file.with_file_name("."))
    }

    fn program_folder(&self) -> Option<Folder> {
        Some(self.folder_of(&self.program_path()?))
    }

    /// Lets a machine's program and its Forth reach their files.
    pub(super) fn mount_folders(&self, machine: &mut Machine) {
        self.program_folder().iter().for_each(|folder| program::mount(machine, folder));
        machine.handler_mut().volumes =
            self.file.forth.as_ref().map(|source| match &self.file.volumes {
                Some(name) => Folder::new(self.inputs.clone(), self.beside(name)),
                None => self.folder_of(&self.beside(source)),
            });
    }

    fn program(&self, keys: &ProgramKeys) -> Result<Program> {
        let path = self.beside(&keys.file);
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let parsed = Program::parse(self.binary(&keys.file)?, &extension);
        self.blame(&keys.file, parsed.map_err(|why| in_file(&path, &why)))
    }

    /// Gives the addresses of a raw program. Any other is placed by the stand-in.
    pub(super) fn load_program(
        &self,
        machine: &mut Machine,
        keys: &At<ProgramKeys>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Range<u32>>> {
        let (path, program) = (self.beside(&keys.file), self.program(keys)?);
        if keys.arguments.is_some() && !matches!(program, Program::Executable(_)) {
            return self.refuse(
                keys,
                "only an executable takes arguments; a disk has them in its startup-sequence",
            );
        }
        if keys.address.is_some() && self.has_text() && !matches!(program, Program::Raw(_)) {
            warnings.push(self.located(&keys.span(), "`address` is ignored but for raw code"));
        }
        let started = match program {
            Program::Raw(code) => {
                let address = keys.address.map_or(RAW_ADDRESS, Address);
                if address.0 % 2 == 1 {
                    return self.refuse(
                        keys,
                        format!("the program {} cannot start at an odd address", *keys.file),
                    );
                }
                self.blame(keys, addresses::store(machine, address, &code))?;
                machine.start_program(address);
                return Ok(Some(address.0..address.0 + code.len() as u32));
            }
            _ if self.has_helios() => {
                return self.refuse(keys, "HeliOS and Forth run only beside a raw program");
            }
            Program::Executable(executable) => {
                let elf = self.blame(keys, self.elf(&path))?;
                if elf.as_ref().is_some_and(|elf| !elf.is_of(&executable)) {
                    let elf = path.with_extension("elf");
                    warnings.push(format!(
                        "{} is from another build, so its symbols and lines are not used",
                        elf.display()
                    ));
                }
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let arguments = keys.arguments.as_deref().unwrap_or_default();
                let volume = Volume::Folder(self.program_folder());
                program::start_executable(machine, (&name, executable), volume, elf, arguments)
            }
            Program::Disk(disk) => {
                let real_time = self
                    .file
                    .machine
                    .as_ref()
                    .is_some_and(|it| matches!(it.drive, Some(DriveName::Real)));
                program::start_disk(machine, disk, self.blame(keys, self.elf(&path))?, real_time)
            }
        };
        self.blame(keys, started.map_err(|why| in_file(&path, &why))).map(|()| None)
    }

    /// The ELF file of the same name, if there is one.
    fn elf(&self, program: &Path) -> Result<Option<Elf>> {
        let path = program.with_extension("elf");
        match self.read(&path) {
            Ok(bytes) if path != program => {
                Elf::parse(&bytes).map(Some).map_err(|why| in_file(&path, &why))
            }
            Err(error) if self.inputs.resolve(&path).is_ok() => Err(error),
            _ => Ok(None),
        }
    }

    /// What frames are counted from, if not the first.
    pub(super) fn chosen_start(&self) -> Option<(&At<String>, Start)> {
        let name = self.file.program.as_ref()?.start.as_ref()?;
        let start = match name.as_str() {
            "first blit" => Start::FirstBlit,
            "take-over" => Start::TakeOver,
            place => Start::Reaching(place.into()),
        };
        Some((name, start))
    }
}

fn in_file(path: &Path, why: &dyn std::fmt::Display) -> Error {
    Error::Program(format!("{}: {why}", path.display()))
}
