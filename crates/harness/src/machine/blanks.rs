//! One frame of the machine: its vertical-blank interrupt, the servers, the pass and Forth's turn.

use blitbob_analysis::OwnFrame;
use blitbob_blitter::{ChipAddr, Reg};
use blitbob_helios::Helios;

use super::{Machine, emulated, forth, program};
use crate::{Error, Result};

/// The bit of INTENA and INTREQ.
const VERTB: u16 = 1 << 5;
const INTEN: u16 = 1 << 14;
const SET: u16 = 1 << 15;
pub(super) const LEVEL_3_VECTOR: ChipAddr = ChipAddr(0x6C);

/// The servers on one side of the handler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

pub(super) fn play_frame(machine: &mut Machine) -> Result {
    connect(machine);
    if is_helios_on(machine) {
        let position = machine.chips().position();
        serve_missed(machine, position.frame + u64::from(position.line > Helios::LAST_BLANK_LINE));
    }
    loop {
        run_to_next_blank(machine)?;
        connect(machine);
        machine.frames.start();
        machine.probes.start_frame_at(machine.amiga.chips().frame_start());
        if !is_taken(machine) {
            machine.handler.next_blank += 1;
            break;
        }
        if machine.handler.emulated.is_some() {
            if !emulated::serve(machine)? {
                break;
            }
        } else {
            serve(machine, pass)?;
        }
        if machine.frames.had_pass || !is_helios_on(machine) {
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

/// Enables the interrupt, in no time. A blank that has yet to be served stays requested.
pub(super) fn enable(machine: &mut Machine) {
    connect(machine);
    let is_waiting = machine.handler.next_blank <= machine.chips().position().frame;
    let mut chips = machine.chips_mut();
    chips.poke(Reg::INTENA, SET | INTEN | VERTB);
    if is_waiting {
        chips.poke(Reg::INTREQ, SET | VERTB);
    }
}

/// Whether the interrupt is native code's alone. If 68000 code has a routine for it, native code
/// runs first and leaves the acknowledgement to that.
fn is_native(machine: &Machine) -> bool {
    machine.handler.wants_blanks() && machine.chips().ram().long(LEVEL_3_VECTOR) == 0
}

pub(super) fn connect(machine: &mut Machine) {
    let is_native = is_native(machine);
    machine.chips_mut().pins().serve_blank_natively(is_native);
}

fn is_enabled(machine: &Machine) -> bool {
    // With the 68000 handler, the mask is the handler's own or else the 68000 heeds it by itself.
    let is_masked = machine.handler.emulated.is_none()
        && machine.cpu().is_some_and(|cpu| cpu.context().sr >> 8 & 7 >= 3);
    machine.chips().peek(Reg::INTENAR) & (INTEN | VERTB) == INTEN | VERTB && !is_masked
}

fn is_taken(machine: &Machine) -> bool {
    let is_past = machine.handler.next_blank < machine.chips().position().frame;
    machine.handler.wants_blanks()
        && is_enabled(machine)
        && (is_past || machine.chips().peek(Reg::INTREQR) & VERTB != 0)
}

fn run_to_next_blank(machine: &mut Machine) -> Result {
    while machine.chips().position().frame < machine.handler.next_blank {
        program::run_towards_blank(machine)?;
    }
    Ok(())
}

/// The interrupt, in native code. `pass` is called at the handler's place if a pass is due.
fn serve(machine: &mut Machine, pass: impl FnOnce(&mut Machine, Helios) -> Result) -> Result {
    let is_latest = machine.handler.next_blank >= machine.chips().position().frame;
    machine.handler.next_blank += 1;
    if is_latest && (is_native(machine) || machine.handler.emulated.is_some()) {
        machine.chips_mut().poke(Reg::INTREQ, VERTB);
    }
    run_servers(machine, Side::Before);
    let due = machine.handler.helios.filter(|helios| helios.vertical_blank(machine));
    let passed = due.map_or(Ok(()), |helios| pass(machine, helios));
    run_servers(machine, Side::After);
    passed
}

pub(super) fn run_servers(machine: &mut Machine, side: Side) {
    // A server that waits for the blitter may see a blank go by, and is not interrupted by it.
    let was_serving = std::mem::replace(&mut machine.handler.is_serving, true);
    let order = machine
        .handler
        .servers
        .order()
        .filter(|(priority, _)| (*priority > 0) == (side == Side::Before));
    for (_, id) in order.collect::<Vec<_>>() {
        if let Some(server) = machine.handler.servers.find(id).cloned() {
            server(machine);
        }
    }
    machine.handler.is_serving = was_serving;
}

/// Serves the blanks before `end`, which came while native code had the bus. It is too late for a pass.
#[inline]
pub(super) fn serve_missed(machine: &mut Machine, end: u64) {
    while machine.handler.next_blank < end && !machine.handler.is_serving {
        if is_enabled(machine) {
            serve(machine, |_, _| Ok(())).unwrap_or_default();
        } else {
            machine.handler.next_blank += 1;
        }
    }
}

fn pass(machine: &mut Machine, helios: Helios) -> Result {
    let first = machine.chips().position().frame;
    helios.pass(machine)?;
    end_pass(machine, helios, first);
    Ok(())
}

/// Books a pass that began in the video frame `first`.
pub(super) fn end_pass(machine: &mut Machine, helios: Helios, first: u64) {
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
}
