//! A stand-in for AmigaOS: as much of exec, graphics and dos as a program needs to take the machine
//! over, load its files, and give it back.
//!
//! Each call is a line-A instruction in a library's jump table, which hands control to [`Os::trap`].
//! Tasks, lists, handles and the allocator's table are all in emulated memory, so a call may call
//! the program back, and a snapshot needs nothing special.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]
#![expect(clippy::unit_arg, reason = "a call that has no result answers with `()`")]

mod boot;
mod call;
mod debugger;
mod devices;
mod dispatch;
mod dos;
mod event;
mod exec;
mod files;
mod floats;
mod folders;
mod font;
mod format;
mod functions;
mod graphics;
mod heap;
mod interrupts;
mod intuition;
mod keys;
mod layout;
mod libraries;
mod lists;
mod loader;
mod loans;
mod memory_calls;
mod printed;
mod rom;
mod scratch;
mod script;
mod shell;
mod versions;
mod volume;

use blitbob_files::Folder;
use blitbob_program::{Elf, Executable, Symbols};
use blitbob_snapshot::{program as form, stored};
use blitbob_system::Address;
use blitbob_system::Callers;
use blitbob_system::Context;
use blitbob_system::Memory;

use crate::call::Call;
pub use crate::debugger::Resource;
pub use crate::event::{Allocation, Event, Holder, Loan, Refusal};
use crate::files::Files;
pub use crate::heap::{BOOTED_CHIP, allocations};
pub use crate::printed::Printed;
pub use crate::volume::Volume;

/// Why a program cannot be started, or cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<blitbob_program::Error> for Error {
    fn from(error: blitbob_program::Error) -> Self {
        Self(error.to_string())
    }
}

type Result<T = ()> = std::result::Result<T, Error>;

/// What the stand-in knows that is not in emulated memory: files, and things for the user.
#[derive(Clone, Debug, Default)]
pub struct Os {
    files: Files,
    /// It describes whichever executable was made from it.
    elf: Option<Elf>,
    /// The names and lines of what has been loaded.
    pub symbols: Symbols,
    /// The bitmaps that the program has told its debugger of.
    pub resources: Vec<Resource>,
    /// The program's result, once it has ended.
    pub exit: Option<i32>,
    /// What it has printed, until the host takes that.
    pub printed: Printed,
    /// What it has looked for in vain, likewise.
    pub missing: Vec<Missing>,
    /// The last thing that it looked for in vain, if that was a library or a device: the video
    /// frame, and words for it.
    pub missing_library: Option<(u64, String)>,
    /// What the program has asked of it, until the host takes that.
    pub events: Vec<Event>,
    habits: Habits,
    /// The highest version in which the program has opened a library.
    version_asked: u16,
}

/// How the stand-in behaves where real systems differ. By default it is as kind as it can be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Habits {
    /// It has only what Kickstart 1.3 has, and keeps [`BOOTED_CHIP`] bytes of chip RAM for itself.
    pub is_stock: bool,
    /// A program starts with rubbish in the registers of which nothing is promised.
    pub is_dirty: bool,
}

stored!(Habits as form::Habits { is_stock, is_dirty });

stored!(Os as form::Os { files, elf, symbols, resources, exit, missing_library, habits, version_asked; ..Self::default() });

/// A file, a library or a device that the program asked for, and that is not there.
#[derive(Clone, Debug)]
pub struct Missing {
    /// The instruction that made the call.
    pub caller: Address,
    /// The calls that led to the stand-in.
    pub callers: Callers,
    /// What happened, in words.
    pub text: String,
}

impl Os {
    /// One whose files are in `volume`. `elf` describes whichever executable was made from it.
    pub fn new(volume: Volume, elf: Option<Elf>, habits: Habits) -> Self {
        Self { files: Files::new(volume), elf, habits, ..Self::default() }
    }

    /// Sets a new machine up as a shell would leave it, and loads `program`. Gives the registers
    /// with which that starts.
    pub fn start(
        &mut self,
        memory: Memory,
        (name, program): (&str, Executable),
        arguments: &str,
    ) -> Result<Context> {
        let mut call = Call::new(self, memory, Context::default());
        boot::set_up(&mut call, boot::Reached::Shell)?;
        shell::start_command(&mut call, &[name.into()], program, arguments)?;
        Ok(call.cpu)
    }

    /// Sets a new machine up to run the boot block of the disk in the drive.
    pub fn boot(&mut self, memory: Memory) -> Result<Context> {
        let mut call = Call::new(self, memory, Context::default());
        boot::set_up(&mut call, boot::Reached::BootBlock)?;
        shell::start_boot_block(&mut call)?;
        Ok(call.cpu)
    }

    /// Does what the trap at `address` stands for, and gives the registers with which to go on.
    pub fn trap(
        &mut self,
        memory: Memory,
        cpu: Context,
        address: Address,
        callers: Callers,
    ) -> Result<Context> {
        let mut call = Call { address, callers, ..Call::new(self, memory, cpu) };
        dispatch::dispatch(&mut call)?;
        Ok(call.cpu)
    }

    /// Follows each run of the machine, which may have ended a video frame.
    #[inline]
    pub fn follow_frame(&mut self, mut memory: Memory) {
        let frame = memory.chips.position().frame as u32;
        if memory.long(layout::FRAMES) != frame {
            memory.set_long(layout::FRAMES, frame);
            devices::run_timer(&mut Call::new(self, memory, Context::default()));
        }
    }

    /// Gives the registers with which the task's own handler takes an exception that has no vector.
    pub fn catch(&mut self, memory: Memory, cpu: Context, vector: u32) -> Option<Context> {
        let mut call = Call::new(self, memory, cpu);
        exec::catch(&mut call, vector).then_some(call.cpu)
    }

    /// Adds what the stand-in has gained since an older release took a snapshot.
    pub fn upgrade(&mut self, memory: Memory) {
        let mut call = Call::new(self, memory, Context::default());
        if rom::upgrade(&mut call.memory) {
            boot::set_up_additions(&mut call);
        }
        let frame = call.memory.chips.position().frame as u32;
        call.memory.set_long(layout::FRAMES, frame);
    }

    /// Gives a program that runs from a folder that folder again, after a snapshot.
    pub fn mount(&mut self, folder: Folder) {
        if let Volume::Folder(mounted) = &mut self.files.volume {
            *mounted = Some(folder);
        }
    }

    /// The name of the call whose entry is at `address`, as in `Wait of exec.library`.
    pub fn call_at(address: Address) -> Option<String> {
        let library = libraries::Library::at(address)?;
        Some(format!(
            "{} of {}",
            library.function(library.base().0.checked_sub(address.0)?)?,
            library.name()
        ))
    }
}
