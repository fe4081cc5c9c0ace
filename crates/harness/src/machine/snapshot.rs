//! Saving the whole machine between two frames.

use super::emulated::Emulated;
use blitbob_analysis::{Found, Probes};
use blitbob_blitter::ChipAddr;
use blitbob_helios::m68k::Code;
use blitbob_snapshot::{Stored, machine as form};
use blitbob_system::Amiga;

use super::{Handler, Machine};
use crate::Buffer;

pub(super) fn store(machine: &Machine) -> form::Machine {
    let backgrounds = machine
        .backgrounds
        .iter()
        .map(|(plane, indices)| form::Background { plane: plane.0, indices: indices.to_vec() });
    form::Machine {
        amiga: machine.amiga.store(),
        os: machine.os.store(),
        handler: machine.handler.store(),
        frame: machine.frame().number,
        next_blank: machine.handler.next_blank,
        found: machine.probes.found().store(),
        declared: machine.declared.iter().map(Buffer::store).collect(),
        backgrounds: backgrounds.collect(),
    }
}

/// Nothing, if no machine could be in that state.
pub(super) fn restore(form: form::Machine) -> Option<Machine> {
    let amiga = Amiga::restore(form.amiga)?;
    let found = Some(Found::restore(form.found)).filter(Found::is_possible)?;
    let mut probes = Probes::resumed(amiga.chips(), found, form.frame > 0);
    if amiga.cpu().is_some() {
        probes.watch_writers(amiga.chips());
    }
    let declared = form.declared.into_iter().map(|buffer| Buffer::restore(buffer).ok());
    let backgrounds =
        form.backgrounds.into_iter().map(|it| (ChipAddr(it.plane), it.indices.into()));
    let code = form.handler.code.map(|at| Code::at(ChipAddr(at)));
    let mut machine = Machine {
        os: Stored::restore(form.os),
        handler: Handler::restore(form.handler)?,
        declared: declared.collect::<Option<_>>()?,
        backgrounds: backgrounds.collect(),
        ..Machine::around(amiga, probes)
    };
    machine.frames.finished.number = form.frame;
    machine.handler.next_blank = form.next_blank;
    machine.handler.emulated = code.map(|code| Emulated::at(&machine, code));
    is_possible(&machine).then_some(())?;
    if let Some(os) = &mut machine.os {
        os.upgrade(machine.amiga.memory(&mut ()));
    }
    if machine.cpu().is_some() {
        super::program::start_checks(&mut machine);
    }
    // A damaged heap is told of when it is next used.
    if let Some(helios) = machine.handler.helios {
        helios.upgrade(&mut machine).unwrap_or_default();
    }
    Some(machine)
}

fn is_possible(machine: &Machine) -> bool {
    let video_frame = machine.chips().position().frame;
    machine
        .declared
        .iter()
        .all(|buffer| buffer.extent().end as usize <= machine.chips().ram().len())
        && machine.frame().number < 1 << 62
        && (video_frame.saturating_sub(1 << 20)..=video_frame + 1)
            .contains(&machine.handler.next_blank)
}
