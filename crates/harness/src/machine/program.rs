//! Running a 68000 program: its traps, its chosen start, its end and its crashes.

use std::path::PathBuf;

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::wiring::{self, Context, NEVER, Pause, Wiring};
use blitbob_chipset::{Cpu, CpuError, LaterInstruction};
use blitbob_files::{Folder, Inputs};
use blitbob_os::{Os, Volume};
use blitbob_program::{Disk, Elf, Executable, Place, Symbols};
use blitbob_system::Memory;

use super::Machine;
use crate::{Error, Result};

/// The moment from which a scene counts its frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    FirstBlit,
    /// The program's first write to COP1LC.
    TakeOver,
    /// The 68000 comes to this address, as [`Machine::address`] reads it.
    Reaching(String),
}

/// The last thing that the program looked for in vain, if that was a library or a device.
pub(super) struct MissingLibrary<'a> {
    pub text: &'a str,
    /// The program has had no time to go on without it.
    pub is_recent: bool,
    /// It had been showing its own display by then.
    pub is_late: bool,
}

/// How far the 68000 has been run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ran {
    /// No program is running.
    Nothing,
    On,
    /// To an instruction that it was to stop at.
    To(ChipAddr),
}

impl Machine {
    /// Starts the 68000 at `entry`, with SR = $2000 and A7 at the top of chip RAM.
    pub fn start_program(&mut self, entry: ChipAddr) {
        self.start_cpu(Cpu::new(entry, ChipAddr(self.chips.ram().len() as u32)));
    }

    pub(super) fn start_cpu(&mut self, cpu: Cpu) {
        Wiring(&mut self.chips).watch_writers();
        self.cpu = Some(cpu);
    }

    pub(crate) fn start_executable(
        &mut self,
        program: (&str, Executable),
        volume: Volume,
        elf: Option<Elf>,
        arguments: &str,
    ) -> Result {
        let started = Os::start(self.memory(), volume, elf, program, arguments);
        self.start_os(started)
    }

    pub(crate) fn start_disk(&mut self, disk: Disk, elf: Option<Elf>, real_time: bool) -> Result {
        self.board.insert_disk(disk.bytes().into(), real_time);
        let started = Os::boot(self.memory(), Volume::Disk(disk), elf);
        self.start_os(started)
    }

    fn start_os(
        &mut self,
        started: std::result::Result<(Os, Context), blitbob_os::Error>,
    ) -> Result {
        let (os, context) = started?;
        self.os = Some(os);
        self.start_cpu(Cpu::from_context(&context));
        Ok(())
    }

    pub(crate) fn memory(&mut self) -> Memory<'_> {
        Memory { chips: &mut self.chips, board: &mut self.board }
    }

    /// Whether a 68000 runs with no stand-in for the operating system.
    pub fn runs_raw_code(&self) -> bool {
        self.cpu.is_some() && self.os.is_none()
    }

    /// The program's result, once it has exited.
    pub fn exit(&self) -> Option<i32> {
        self.os.as_ref()?.exit
    }

    /// The address of one of the program's symbols, unless several have that name.
    pub fn symbol(&self, name: &str) -> Option<ChipAddr> {
        self.symbols()?.find(name).ok()?
    }

    /// Gives an executable the folder of its files, which a snapshot does not hold.
    /// [`Scene::resume`](crate::Scene::resume) does this by itself.
    pub fn mount(&mut self, folder: impl Into<PathBuf>) {
        self.mount_folder(&Folder::new(Inputs::default(), folder));
    }

    pub(crate) fn mount_folder(&mut self, folder: &Folder) {
        self.os.iter_mut().for_each(|os| os.mount(folder.clone()));
    }

    pub(crate) fn symbols(&self) -> Option<&Symbols> {
        self.os.as_ref().map(|os| &os.symbols)
    }

    /// Whether a disk has yet to load a program that has any.
    pub(crate) fn has_symbols_to_come(&self) -> bool {
        self.board.has_disk() && self.symbols().is_some_and(|it| it.names().next().is_none())
    }

    pub(crate) fn place(&self, address: ChipAddr) -> Place<'_> {
        self.symbols().map_or(Place { address, symbol: None, line: None }, |it| it.place(address))
    }

    /// Runs the 68000, if there is one to run, or else only the chips, to the end of the video frame.
    pub(super) fn run_video_frame(&mut self) -> Result {
        let frame = self.chips.position().frame;
        while self.chips.position().frame == frame {
            // A disk's symbols come with its program, so they are looked for again and again.
            let start = match &self.awaited {
                Some(Start::Reaching(place)) => self.address(place).ok(),
                _ => None,
            };
            let routines: Vec<_> = self.unreached.iter().map(|name| self.symbol(name)).collect();
            let stops: Vec<_> = routines.iter().chain([&start]).flatten().copied().collect();
            match self.run_cpu(NEVER, &stops)? {
                Ran::Nothing => self.chips.run_until(self.chips.next_vertical_blank()),
                Ran::On => {}
                Ran::To(address) => {
                    self.awaited.take_if(|_| start == Some(address));
                    let mut routines = routines.into_iter();
                    self.unreached.retain(|_| routines.next() != Some(Some(address)));
                }
            }
        }
        self.board.begin_frame(&mut self.chips);
        Ok(())
    }

    /// Runs the 68000 until `time`, the end of the frame, a trap or one of `stops`.
    pub(super) fn run_cpu(&mut self, time: Slots, stops: &[ChipAddr]) -> Result<Ran> {
        let exited = self.exit().is_some();
        let Some(cpu) = self.cpu.as_mut().filter(|_| !exited) else { return Ok(Ran::Nothing) };
        match (cpu.run_on(&mut self.chips, &mut self.board, time, stops), &mut self.os) {
            (Ok(Some(Pause::Trap(address))), Some(os)) => {
                let memory = Memory { chips: &mut self.chips, board: &mut self.board };
                cpu.set_context(&os.trap(memory, cpu.context(), address)?);
                Ok(Ran::On)
            }
            (Ok(Some(Pause::Reached(address))), _) => Ok(Ran::To(address)),
            (Ok(_), _) => Ok(Ran::On),
            (Err(error), _) => Err(self.explain_crash(error)),
        }
    }

    pub(super) fn missing_library(&self) -> Option<MissingLibrary<'_>> {
        /// Long enough to give the display back.
        const GIVING_UP: u64 = 10;
        let (frame, text) = self.os.as_ref()?.missing_library.as_ref()?;
        let is_recent = self.chips.position().frame.saturating_sub(*frame) <= GIVING_UP;
        let is_late = self.recorder.taken_over.is_some_and(|taken_over| taken_over < *frame);
        Some(MissingLibrary { text, is_recent, is_late })
    }

    /// What a later processor would have made of the instruction that raised an exception.
    fn on_later_processor(&self, pc: ChipAddr, vector: u32) -> Option<String> {
        const ADDRESS_ERROR: u32 = 3;
        let word = |at: u32| Some(self.board.number(&self.chips, ChipAddr(at), 2)? as u16);
        // A long branch is one of -1 to a 68000, which so lands in the middle of it.
        let opcode =
            word(pc.0 & !1).filter(|opcode| pc.0.is_multiple_of(2) || opcode >> 12 == 6)?;
        let later = LaterInstruction::of(opcode).map(|it| format!("it is {it}"));
        let is_jump = opcode >> 12 == 6 || opcode >> 8 == 0x4E;
        let is_odd_data = vector == ADDRESS_ERROR && !is_jump;
        later.or(is_odd_data.then(|| "only a 68020 or later allows that for data".into()))
    }

    /// Adds the source line of a crash, and what may have caused it.
    fn explain_crash(&mut self, error: CpuError) -> Error {
        self.read_log();
        let (CpuError::NoHandler { pc, .. }
        | CpuError::Halted { pc }
        | CpuError::LeftRam { pc, .. }) = error
        else {
            return error.into();
        };
        let mut more = Vec::new();
        let mut places = [pc]
            .into_iter()
            .chain(wiring::callers(&self.chips).all())
            .map(|address| self.place(address));
        if let Some(place) = places.find(|place| place.symbol.is_some() || place.line.is_some()) {
            more.push(format!(
                "that is {} {place}",
                if place.address == pc { "at" } else { "in a call from" }
            ));
        }
        if let Some((address, origin)) = self.recorder.ran_blitted {
            let (code, blit) = (self.place(address), self.describe_origin(origin));
            more.push(format!(
                "the code at {code} had been overwritten by the blit started by {blit}"
            ));
        }
        if let (CpuError::NoHandler { vector, .. }, None) = (error, self.recorder.ran_blitted) {
            more.extend(self.on_later_processor(pc, vector));
        }
        // The calls of a library that was not opened are just below address 0.
        let is_call_of_nothing =
            matches!(error, CpuError::LeftRam { target, .. } if target.0 >= 0xFF_F000);
        let missing = self.missing_library().filter(|it| it.is_recent || is_call_of_nothing);
        more.extend(missing.map(|it| format!("before that, {}", it.text)));
        more.extend(
            self.runs_raw_code().then(|| "it has no header, and was run as raw code".into()),
        );
        if more.is_empty() {
            error.into()
        } else {
            Error::Crash { error: Box::new(error.into()), more: more.join("; ") }
        }
    }
}
