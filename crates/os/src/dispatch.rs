//! From a trap to the function that it stands for, and back to the program.

use blitbob_blitter::Slots;

use crate::call::{Answer, Call};
use crate::functions::{Console, Device, Function, Keymap, Misc, Potgo};
use crate::libraries::Library;
use crate::rom::Routine;
use crate::scratch::{self, D0, D1};
use crate::{
    Error, Event, Result, debugger, devices, dos, exec, floats, font, graphics, interrupts,
    intuition, keys, loans, memory_calls, shell, versions,
};

/// What any call costs, apart from its jump and its return.
const CALL_TIME: Slots = Slots(10);

fn answer(call: &mut Call, library: Library, function: Function) -> Result<Answer> {
    versions::check_call(call, function)?;
    call.os.events.extend(loans::of_call(call, function));
    Ok(match function {
        Function::Exec(function) => exec::exec(call, function)?,
        Function::Graphics(function) => graphics::graphics(call, function)?,
        Function::Intuition(function) => intuition::intuition(call, function)?,
        Function::Dos(function) => dos::dos(call, function)?,
        Function::Utility(function) => exec::utility(call, function)?,
        Function::MathFfp(function) => floats::basic(call, function)?,
        Function::MathTrans(function) => floats::transcendental(call, function),
        Function::DiskFont(function) => font::diskfont(call, function)?,
        Function::Cia(function) => {
            interrupts::cia_resource(call, usize::from(library == Library::CIAS[1]), function)
        }
        Function::Device(Device::BeginIO) | Function::Console(Console::BeginIO) => devices::begin(call, call.a(1))?.into(),
        Function::Device(Device::AbortIO) | Function::Console(Console::AbortIO) => devices::abort(call, call.a(1)),
        Function::Console(Console::RawKeyConvert) | Function::Keymap(Keymap::MapRawKey) => keys::convert(call)?,
        Function::Misc(Misc::AllocMiscResource | Misc::FreeMiscResource)
        | Function::Potgo(Potgo::FreePotBits)
        // There are no boards.
        | Function::Expansion(_) => Answer::Value(0),
        Function::Potgo(Potgo::AllocPotBits) => Answer::Value(call.d(0)),
        Function::Potgo(Potgo::WritePotgo) => devices::write_potgo(call).into(),
        _ => Answer::Lacking,
    })
}

pub(crate) fn dispatch(call: &mut Call) -> Result {
    let (address, caller) = (call.address, call.caller());
    call.jump(address + 2);
    call.memory.chips.delay(CALL_TIME);
    let Some(library) = Library::at(address) else { return trap_in_rom(call) };
    let function = library.function(library.base().0.wrapping_sub(address.0));
    let answer =
        function.map_or(Ok(Answer::Lacking), |function| answer(call, library, function))?;
    let spoilt = function.map_or(0, scratch::spoilt_by);
    let (results, scratched) = match answer {
        Answer::Value(value) => {
            const N_AND_Z: u16 = 0b1100;
            // Nothing is promised of the flags, but programs test them.
            let flags = u16::from((value as i32) < 0) << 3 | u16::from(value == 0) << 2;
            call.cpu.sr = call.cpu.sr & !N_AND_Z | flags;
            call.cpu.registers[..if library == Library::DOS { 2 } else { 1 }].fill(value);
            let results = if library == Library::DOS || spoilt == 0 { D0 | D1 } else { D0 };
            (results, spoilt & !results)
        }
        // The routine that waits for frames counts in D1.
        Answer::Done if call.cpu.pc != (address + 2).0 => (D1, spoilt & !D1),
        Answer::Done => (0, spoilt),
        Answer::Set => (D0 | D1, 0),
        Answer::Wait => {
            call.push(address.0);
            call.go_to(Routine::Again);
            (0, 0)
        }
        Answer::Lacking
            if function.is_some_and(Function::draws) && shell::pass_over_boot_block(call)? =>
        {
            return Ok(());
        }
        Answer::Lacking => {
            return Err(call.refuse(if function.is_some_and(Function::draws) {
                "this program draws through the operating system, and there is only a stand-in for that"
            } else {
                "the stand-in for the operating system does not have this call"
            }));
        }
    };
    scratch::spoil(call, scratched);
    call.os.events.push(Event::Answered { results, scratched, caller });
    Ok(())
}

fn trap_in_rom(call: &mut Call) -> Result {
    let traps =
        [Routine::Booted, Routine::Exited, Routine::Debugger, Routine::Formatted, Routine::Key];
    match traps.into_iter().find(|trap| trap.address(&call.memory) == call.address) {
        Some(Routine::Booted) => return shell::boot_block_returned(call),
        Some(Routine::Exited) => return shell::command_returned(call, call.d(0) as i32),
        Some(Routine::Debugger) => debugger::debugger(call),
        Some(Routine::Key) => keys::receive(call),
        Some(_) => memory_calls::free_vec(call, call.a(0)),
        None => {
            return Err(Error(format!(
                "the program jumped to {}, inside the operating system",
                call.address
            )));
        }
    }
    call.os.events.push(Event::Answered { results: D0, scratched: 0, caller: call.address });
    Ok(())
}
