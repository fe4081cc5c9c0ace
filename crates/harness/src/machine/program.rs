//! Running a 68000 program: its traps, its chosen start, its end and its crashes.

use blitbob_blitter::ChipAddr;
use blitbob_chipset::wiring::{self, Context, NEVER, Pause, Wiring};
use blitbob_chipset::{Cpu, CpuError};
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

    /// The program's result, once it has exited.
    pub fn exit(&self) -> Option<i32> {
        self.os.as_ref()?.exit
    }

    /// The address of one of the program's symbols.
    pub fn symbol(&self, name: &str) -> Option<ChipAddr> {
        self.symbols()?.find(name)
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
            let stop_at = match &self.awaited {
                Some(Start::Reaching(place)) => self.address(place).ok(),
                _ => None,
            };
            match self.run_cpu(NEVER, stop_at)? {
                None => self.chips.run_until(self.chips.next_vertical_blank()),
                Some(reached) => self.awaited = self.awaited.take().filter(|_| !reached),
            }
        }
        self.board.begin_frame(&mut self.chips);
        Ok(())
    }

    /// Runs the 68000 until `time`, the end of the frame, a trap or `stop_at`. Says whether it was
    /// the last of these, or nothing if no program is running.
    pub(super) fn run_cpu(
        &mut self,
        time: blitbob_blitter::Slots,
        stop_at: Option<ChipAddr>,
    ) -> Result<Option<bool>> {
        let exited = self.exit().is_some();
        let Some(cpu) = self.cpu.as_mut().filter(|_| !exited) else { return Ok(None) };
        match (cpu.run_on(&mut self.chips, &mut self.board, time, stop_at), &mut self.os) {
            (Ok(Some(Pause::Trap(address))), Some(os)) => {
                let memory = Memory { chips: &mut self.chips, board: &mut self.board };
                cpu.set_context(&os.trap(memory, cpu.context(), address)?);
                Ok(Some(false))
            }
            (Ok(pause), _) => Ok(Some(pause == Some(Pause::Reached))),
            (Err(error), _) => Err(self.explain_crash(error)),
        }
    }

    /// Adds the source line of a crash, and the blit that caused it.
    fn explain_crash(&mut self, error: CpuError) -> Error {
        self.read_log();
        let (CpuError::NoHandler { pc, .. }
        | CpuError::Halted { pc }
        | CpuError::LeftRam { pc, .. }) = error
        else {
            return error.into();
        };
        let mut more = Vec::new();
        let mut places =
            [pc].into_iter().chain(wiring::callers(&self.chips)).map(|address| self.place(address));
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
        if more.is_empty() {
            error.into()
        } else {
            Error::Crash { error: Box::new(error.into()), more: more.join("; ") }
        }
    }
}
