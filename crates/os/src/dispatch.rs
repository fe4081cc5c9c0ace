//! From a trap to the function that it stands for, and back to the program.

use blitbob_blitter::Slots;

use crate::call::{Answer, Call};
use crate::functions::{Device, Exec, Function, Misc, Potgo};
use crate::libraries::Library;
use crate::rom::Routine;
use crate::{
    Error, Result, debugger, devices, dos, exec, graphics, interrupts, memory_calls, shell,
};
use crate::{Event, loans, versions};

/// What any call costs, apart from its jump and its return.
const CALL_TIME: Slots = Slots(10);

fn answer(call: &mut Call, library: Library, function: Function) -> Result<Answer> {
    versions::check_call(call, function)?;
    call.os.events.extend(loans::of_call(call, function));
    Ok(match function {
        Function::Exec(function) => exec::exec(call, function)?,
        Function::Graphics(function) => graphics::graphics(call, function)?,
        Function::Intuition(function) => graphics::intuition(function),
        Function::Dos(function) => dos::dos(call, function)?,
        Function::Utility(function) => exec::utility(call, function)?,
        Function::Cia(function) => {
            interrupts::cia_resource(call, usize::from(library == Library::CIAS[1]), function)
        }
        Function::Device(Device::BeginIO) => devices::device_call(call, Exec::SendIO)?,
        Function::Device(Device::AbortIO)
        | Function::Misc(Misc::AllocMiscResource | Misc::FreeMiscResource)
        | Function::Potgo(Potgo::FreePotBits) => Answer::Value(0),
        Function::Potgo(Potgo::AllocPotBits) => Answer::Value(call.d(0)),
        _ => Answer::Lacking,
    })
}

pub(crate) fn dispatch(call: &mut Call) -> Result {
    let address = call.address;
    call.jump(address + 2);
    call.memory.chips.delay(CALL_TIME);
    let Some(library) = Library::at(address) else { return trap_in_rom(call) };
    let function = library.function(library.base().0.wrapping_sub(address.0));
    let answer =
        function.map_or(Ok(Answer::Lacking), |function| answer(call, library, function))?;
    call.os.events.push(Event::Answered { results: 0x0303, scratched: 0, caller: call.caller() });
    match answer {
        Answer::Value(value) => {
            const N_AND_Z: u16 = 0b1100;
            // Nothing is promised of the flags, but programs test them.
            let flags = u16::from((value as i32) < 0) << 3 | u16::from(value == 0) << 2;
            call.cpu.sr = call.cpu.sr & !N_AND_Z | flags;
            call.cpu.registers[..if library == Library::DOS { 2 } else { 1 }].fill(value);
        }
        Answer::Done => {}
        Answer::Wait => {
            call.push(address.0);
            call.go_to(Routine::Again);
        }
        Answer::Lacking => {
            return Err(call.refuse(if library.draws() {
                    "this program draws through the operating system, and there is only a stand-in for that"
                } else {
                    "the stand-in for the operating system does not have this call"
                }));
        }
    }
    Ok(())
}

fn trap_in_rom(call: &mut Call) -> Result {
    let traps = [Routine::Booted, Routine::Exited, Routine::Debugger, Routine::Formatted];
    match traps.into_iter().find(|trap| trap.address(&call.memory) == call.address) {
        Some(Routine::Booted) => shell::boot_block_returned(call),
        Some(Routine::Exited) => shell::command_returned(call, call.d(0) as i32),
        Some(Routine::Debugger) => {
            debugger::debugger(call);
            Ok(())
        }
        Some(_) => {
            memory_calls::free_vec(call, call.a(0));
            Ok(())
        }
        None => Err(Error(format!(
            "the program jumped to {}, inside the operating system",
            call.address
        ))),
    }
}
