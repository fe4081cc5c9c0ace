//! One frame of the machine: its vertical blank, the servers, the handler's pass and Forth's turn.

use blitbob_analysis::OwnFrame;
use blitbob_helios::Helios;

use super::handler::Server;
use super::{Machine, forth, program};
use crate::{Error, Result};

/// A pass may still start this late after its vertical blank.
const LAST_BLANK_LINE: u16 = 25;

pub(super) fn play_frame(machine: &mut Machine) -> Result {
    if is_helios_on(machine) {
        let position = machine.chips().position();
        serve_missed(machine, position.frame + u64::from(position.line > LAST_BLANK_LINE));
    }
    loop {
        run_to_next_blank(machine)?;
        machine.frames.start();
        machine.probes.start_frame_at(machine.amiga.chips().frame_start());
        let mut passed = None;
        serve(machine, |machine, helios| passed = Some(pass(machine, helios)));
        if passed.transpose()?.is_some() || !is_helios_on(machine) {
            break;
        }
    }
    forth::resume_forth(machine)?;
    if is_helios_on(machine) {
        serve_missed(machine, machine.chips().position().frame + 1);
    }
    run_to_next_blank(machine)?;
    if std::mem::take(&mut machine.handler.is_stuck) { Err(Error::BlitterStuck) } else { Ok(()) }
}

fn is_helios_on(machine: &Machine) -> bool {
    machine.handler.helios.is_some_and(|helios| helios.is_on(machine))
}

fn run_to_next_blank(machine: &mut Machine) -> Result {
    while machine.chips().position().frame < machine.handler.next_blank {
        program::run_towards_blank(machine)?;
    }
    Ok(())
}

/// Runs the chain of servers. `handler` is called at the handler's place if a pass is due.
fn serve(machine: &mut Machine, mut handler: impl FnMut(&mut Machine, Helios)) {
    machine.handler.next_blank += 1;
    for place in 0.. {
        match (machine.handler.servers.get(place).cloned(), machine.handler.helios) {
            (None, _) => break,
            (Some(Server::User(server)), _) => server(&mut machine.chips_mut()),
            (Some(Server::Handler), Some(helios)) if helios.vertical_blank(machine) => {
                handler(machine, helios);
            }
            (Some(Server::Handler), _) => {}
        }
    }
}

/// Serves the blanks before `end`, for which it is too late to start a pass.
#[inline]
pub(super) fn serve_missed(machine: &mut Machine, end: u64) {
    while machine.handler.next_blank < end {
        serve(machine, |_, _| {});
    }
}

fn pass(machine: &mut Machine, helios: Helios) -> Result {
    let first = machine.chips().position().frame;
    helios.pass(machine)?;
    let end = machine.chips().cpu_ready();
    machine.chips_mut().run_until(end);
    let allowed = u32::from(helios.get(machine, Helios::FRAMERATE).max(1));
    let Machine { amiga, probes, frames, .. } = machine;
    let chips = amiga.chips();
    let fields = (chips.position().frame - first + 1) as u32;
    let start = probes.open_record().start;
    let pass = OwnFrame {
        frame: frames.next_number(),
        start,
        load: chips.now() - start,
        fields: fields.max(allowed),
        rested: false,
    };
    frames.end_pass(&pass, allowed, probes.open_record(), chips);
    probes.profiler_mut().into_iter().for_each(|profiler| profiler.end_pass(pass, allowed, chips));
    Ok(())
}
