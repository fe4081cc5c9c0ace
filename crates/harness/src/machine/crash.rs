//! Saying what may have made a program crash or give up.

use blitbob_analysis::BlittedCode;
use blitbob_system::{CpuError, LaterInstruction};

use super::Machine;
use crate::{Address, Error};

/// The last thing that the program looked for in vain, if that was a library or a device.
pub(super) struct MissingLibrary<'a> {
    pub text: &'a str,
    /// The program has had no time to go on without it.
    pub is_recent: bool,
    /// It had been showing its own display by then.
    pub is_late: bool,
}

pub(super) fn missing_library(machine: &Machine) -> Option<MissingLibrary<'_>> {
    /// Long enough to give the display back.
    const GIVING_UP: u64 = 10;
    let (frame, text) = machine.os.as_ref()?.missing_library.as_ref()?;
    let is_recent = machine.chips().position().frame.saturating_sub(*frame) <= GIVING_UP;
    let is_late = machine.probes.firsts().take_over.is_some_and(|taken_over| taken_over < *frame);
    Some(MissingLibrary { text, is_recent, is_late })
}

/// What a later processor would have made of the instruction that raised an exception.
fn on_later_processor(machine: &Machine, pc: Address, vector: u32) -> Option<String> {
    const ADDRESS_ERROR: u32 = 3;
    let word = |at: u32| Some(machine.amiga.peek().number(Address(at), 2)? as u16);
    // A long branch is one of -1 to a 68000, which so lands in the middle of it.
    let opcode = word(pc.0 & !1).filter(|opcode| pc.0.is_multiple_of(2) || opcode >> 12 == 6)?;
    let later = LaterInstruction::of(opcode).map(|it| format!("it is {it}"));
    let is_jump = opcode >> 12 == 6 || opcode >> 8 == 0x4E;
    let is_odd_data = vector == ADDRESS_ERROR && !is_jump;
    later.or(is_odd_data.then(|| "only a 68020 or later allows that for data".into()))
}

/// Adds the source line of a crash, and what may have caused it.
pub(super) fn explain_crash(machine: &Machine, error: CpuError) -> Error {
    let (CpuError::NoHandler { pc, .. } | CpuError::Halted { pc } | CpuError::LeftRam { pc, .. }) =
        error
    else {
        return error.into();
    };
    let mut more = Vec::new();
    let mut places = [pc]
        .into_iter()
        .chain(machine.probes.callers().all())
        .map(|address| machine.names().place(address));
    if let Some(place) = places.find(|place| place.symbol.is_some() || place.line.is_some()) {
        more.push(format!(
            "that is {} {place}",
            if place.address == pc { "at" } else { "in a call from" }
        ));
    }
    if let Some(BlittedCode { address, blit: origin }) = machine.probes.blitted_code() {
        let (code, blit) = (machine.names().place(address), machine.names().origin(origin));
        more.push(format!("the code at {code} had been overwritten by the blit started by {blit}"));
    }
    if let (CpuError::NoHandler { vector, .. }, None) = (error, machine.probes.blitted_code()) {
        more.extend(on_later_processor(machine, pc, vector));
    }
    // The calls of a library that was not opened are just below address 0.
    let is_call_of_nothing =
        matches!(error, CpuError::LeftRam { target, .. } if target.0 >= 0xFF_F000);
    let missing = missing_library(machine).filter(|it| it.is_recent || is_call_of_nothing);
    more.extend(missing.map(|it| format!("before that, {}", it.text)));
    more.extend(
        machine.runs_raw_code().then(|| "it has no header, and was run as raw code".into()),
    );
    if more.is_empty() {
        error.into()
    } else {
        Error::Crash { error: Box::new(error.into()), more: more.join("; ") }
    }
}
