//! A scene's 68000 program: telling what it is, loading it, and running it to the chosen start.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::machine::{addresses, program};

use super::keys::{At, DriveName, ProgramKeys};
use blitbob_analysis::Target;
use blitbob_files::Folder;
use blitbob_os::{Habits, Os, Volume};
use blitbob_program::{Elf, Program};

use super::Scene;
use crate::machine::Start;
use crate::{Address, Error, Machine, Result};

const RAW_ADDRESS: Address = Address(0x1_0000);
impl Scene {
    pub(crate) fn program_path(&self) -> Option<PathBuf> {
        self.file.program.as_ref().map(|keys| self.path_of(keys))
    }

    fn path_of(&self, keys: &ProgramKeys) -> PathBuf {
        self.other_program.clone().unwrap_or_else(|| self.beside(&keys.file))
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

    pub(super) fn program(&self, keys: &ProgramKeys) -> Result<Program> {
        let path = self.path_of(keys);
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
        let (path, program) = (self.path_of(keys), self.program(keys)?);
        if keys.arguments.is_some() && !matches!(program, Program::Executable(_)) {
            return self.refuse(
                keys,
                "only an executable takes arguments; a disk has them in its startup-sequence",
            );
        }
        if keys.address.is_some() && self.has_text() && !matches!(program, Program::Raw(_)) {
            warnings.push(self.located(&keys.span(), "`address` is ignored but for raw code"));
        }
        if let Some(step) = keys.step.as_ref().filter(|_| self.has_helios()) {
            return self.refuse(
                step,
                "frames are the sprite handler's passes here, so there can be no `step`",
            );
        }
        let habits = Habits {
            is_stock: self.like() == Some(Target::A500),
            is_dirty: self.like() == Some(Target::Dirty),
        };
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
                program::start_executable(
                    machine,
                    Os::new(volume, elf, habits),
                    (&name, executable),
                    arguments,
                )
            }
            Program::Disk(disk) => {
                let real_time = self
                    .file
                    .machine
                    .as_ref()
                    .is_some_and(|it| matches!(it.drive, Some(DriveName::Real)));
                let os =
                    Os::new(Volume::Disk(disk.clone()), self.blame(keys, self.elf(&path))?, habits);
                program::start_disk(machine, os, &disk, real_time)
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
