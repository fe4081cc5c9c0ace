//! Running a 68000 program: its start and its traps.

use super::emulated::{self};
use super::goals;
use blitbob_analysis::{Checks, Target};
use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use blitbob_files::Folder;
use blitbob_os::Os;
use blitbob_program::{Disk, Executable};
use blitbob_system::{Address, Bank, Context, CpuError, Memory, Stop};

use super::{Machine, crash};
use crate::Result;

pub(crate) fn start_cpu(machine: &mut Machine, context: &Context) {
    machine.probes.watch_writers(machine.amiga.chips());
    machine.amiga.start_cpu(context);
    machine.handler.idles = false;
}

pub(crate) fn start_executable(
    machine: &mut Machine,
    os: Os,
    program: (&str, Executable),
    arguments: &str,
) -> Result {
    start_under(machine, os, |os, memory| os.start(memory, program, arguments))
}

/// In `real_time` the drive is as slow as a real one.
pub(crate) fn start_disk(machine: &mut Machine, os: Os, disk: &Disk, real_time: bool) -> Result {
    machine.memory().devices.insert_disk(disk.bytes().into(), real_time);
    start_under(machine, os, Os::boot)
}

fn start_under(
    machine: &mut Machine,
    mut os: Os,
    start: impl FnOnce(&mut Os, Memory) -> std::result::Result<Context, blitbob_os::Error>,
) -> Result {
    start_checks(machine);
    machine.probes.begin_call();
    let context = start(&mut os, machine.memory())?;
    machine.probes.end_call(std::mem::take(&mut os.events), &machine.amiga);
    machine.os = Some(os);
    start_cpu(machine, &context);
    Ok(())
}

pub(super) fn start_checks(machine: &mut Machine) {
    machine.probes.start_checks(machine.frames.checks, &machine.amiga);
}

/// Says how hard a program is checked, and on which machines it must run.
pub(crate) fn set_checks(machine: &mut Machine, checks: Checks, targets: Vec<Target>) {
    machine.frames.targets = targets;
    if std::mem::replace(&mut machine.frames.checks, checks) != checks && machine.cpu().is_some() {
        start_checks(machine);
    }
}

/// Fills all RAM but the vectors with rubbish, as earlier programs would have left it.
pub(crate) fn make_dirty(machine: &mut Machine) {
    const VECTORS: u32 = 0x400;
    let (model, chip) = (machine.amiga.model(), machine.chips().ram().len() as u32);
    let memories = [
        (Address(VECTORS), chip - VECTORS),
        (Bank::Slow.start(), model.slow),
        (Bank::Fast.start(), model.fast),
    ];
    for (start, len) in memories {
        // No byte is zero, so that no flag is clear by luck.
        let rubbish = |n: u32| (n.wrapping_mul(n).wrapping_mul(0x9E37_79B9) >> 24).max(1) as u8;
        machine.memory().change(start, len as usize, |bytes| {
            (start.0..).zip(bytes).for_each(|(n, byte)| *byte = rubbish(n));
        });
    }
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
    if let Some(os) = os {
        os.follow_frame(amiga.memory(probes));
    }
    match (stop, os, amiga.cpu()) {
        (Stop::Trap(address), Some(os), Some(cpu)) => {
            let (context, callers) = (cpu.context(), probes.callers());
            probes.begin_call();
            let context = os.trap(amiga.memory(probes), context, address, callers);
            probes.end_call(std::mem::take(&mut os.events), amiga);
            amiga.start_cpu(&context?);
        }
        (Stop::Breakpoint(address), ..) => emulated::stop_at(machine, address)?,
        (Stop::Fault(error @ CpuError::NoHandler { pc, vector }), Some(os), Some(cpu)) => {
            let context = cpu.context();
            let Some(context) = os.catch(amiga.memory(probes), context, vector) else {
                return Err(crash::explain_crash(machine, error));
            };
            amiga.start_cpu(&context);
            return Ok(Stop::Trap(pc));
        }
        (Stop::Fault(error), ..) => return Err(crash::explain_crash(machine, error)),
        _ => {}
    }
    Ok(stop)
}
