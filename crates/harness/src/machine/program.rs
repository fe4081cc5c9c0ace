//! Running a 68000 program: its start and its traps.

use super::emulated::{self};
use super::goals;
use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use blitbob_files::Folder;
use blitbob_os::{Os, Volume};
use blitbob_program::{Disk, Elf, Executable};
use blitbob_system::{Context, Stop};

use super::{Machine, crash};
use crate::Result;

pub(crate) fn start_cpu(machine: &mut Machine, context: &Context) {
    machine.probes.watch_writers(machine.amiga.chips());
    machine.amiga.start_cpu(context);
    machine.handler.idles = false;
}

pub(crate) fn start_executable(
    machine: &mut Machine,
    program: (&str, Executable),
    volume: Volume,
    elf: Option<Elf>,
    arguments: &str,
) -> Result {
    let (os, context) = Os::start(machine.memory(), volume, elf, program, arguments)?;
    machine.os = Some(os);
    start_cpu(machine, &context);
    Ok(())
}

/// In `real_time` the drive is as slow as a real one.
pub(crate) fn start_disk(
    machine: &mut Machine,
    disk: Disk,
    elf: Option<Elf>,
    real_time: bool,
) -> Result {
    machine.memory().devices.insert_disk(disk.bytes().into(), real_time);
    let (os, context) = Os::boot(machine.memory(), Volume::Disk(disk), elf)?;
    machine.os = Some(os);
    start_cpu(machine, &context);
    Ok(())
}

pub(crate) fn mount(machine: &mut Machine, folder: &Folder) {
    machine.os.iter_mut().for_each(|os| os.mount(folder.clone()));
}

/// Whether a disk has yet to load a program that has any symbols.
pub(crate) fn has_symbols_to_come(machine: &Machine) -> bool {
    machine.amiga.devices().has_disk()
        && machine.names().0.is_some_and(|it| it.names().next().is_none())
}

/// Runs to the end of the video frame, or to a trap or a goal before that.
pub(super) fn run_towards_blank(machine: &mut Machine) -> Result {
    goals::run(machine, NEVER).map(drop)
}

/// Runs until the Amiga stops, and answers a trap. After the program's exit only the chips run.
pub(super) fn run(machine: &mut Machine, until: Slots) -> Result<Stop> {
    let has_exited = machine.exit().is_some();
    let Machine { amiga, probes, os, .. } = machine;
    let stop =
        if has_exited { probes.run_without_cpu(amiga, until) } else { probes.run(amiga, until) };
    match (stop, os, amiga.cpu()) {
        (Stop::Trap(address), Some(os), Some(cpu)) => {
            let (context, callers) = (cpu.context(), probes.callers());
            let context = os.trap(amiga.memory(probes), context, address, callers)?;
            amiga.start_cpu(&context);
        }
        (Stop::Breakpoint(address), ..) => emulated::stop_at(machine, address)?,
        (Stop::Fault(error), ..) => return Err(crash::explain_crash(machine, error)),
        _ => {}
    }
    Ok(stop)
}
