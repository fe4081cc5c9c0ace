//! Starting programs and seeing them end: the boot block, the startup-sequence and each command.

use crate::layout::LAST_RESULT;
use crate::script::{self, Line};
use crate::{Event, Holder, boot};
use crate::{dos, loader, memory_calls};
use blitbob_program::{Disk, Executable};
use blitbob_system::Address;
use blitbob_system::Context;

use crate::boot::STACK_BYTES;
use crate::call::Call;
use crate::heap::{CHIP, REVERSE};
use crate::layout::{
    ARGUMENTS, BOOT_REQUEST, CLI, COMMAND_NAME, MOST_ARGUMENT_BYTES, PROCESS, SCRIPT_LINE,
    STACK_BOTTOM, SUPERVISOR_STACK, cli, process, request,
};
use crate::libraries::Library;
use crate::rom::Routine;
use crate::{Error, Result};

const CMD_READ: u16 = 2;
/// A script stops at a command whose result is this or more, until `failat` says otherwise.
const FAIL_LEVEL: i32 = 10;

pub(crate) fn latin(text: &str) -> Vec<u8> {
    text.chars().map(|it| u8::try_from(it).unwrap_or(b'?')).collect()
}

/// Registers for a call in user mode, on an empty stack, that returns to `then`.
fn enter(call: &mut Call, entry: Address, then: Routine) {
    call.cpu = Context { other_stack: SUPERVISOR_STACK.0, ..Context::default() };
    if call.os.habits.is_dirty {
        call.cpu.registers = std::array::from_fn(|n| 0x9E37_79B9u32.wrapping_mul(n as u32 + 1));
    }
    let bottom = call.memory.pointer(STACK_BOTTOM);
    call.memory.set_pointer(PROCESS + process::STACK_LOWER, bottom);
    call.memory.set_pointer(PROCESS + process::STACK_UPPER, bottom + STACK_BYTES);
    call.set_a(7, bottom + STACK_BYTES);
    call.push(STACK_BYTES);
    call.memory.set_pointer(PROCESS + process::RETURN_ADDRESS, call.a(7));
    call.push(then.address(&call.memory).0);
    call.jump(entry);
}

pub(crate) fn start_boot_block(call: &mut Call) -> Result {
    let block = call.memory.devices.sectors().get(..Disk::BOOT_BYTES).unwrap_or_default().to_vec();
    let address =
        memory_calls::allocate_for(call, Holder::System, Disk::BOOT_BYTES as u32, CHIP | REVERSE)
            .unwrap_or_default();
    call.store(address, &block)?;
    call.memory.set_pointer(BOOT_REQUEST + request::DEVICE, Library::TRACKDISK.base());
    call.memory.set_pointer(BOOT_REQUEST + request::REPLY_PORT, PROCESS + process::PORT);
    // The request is the one that read the block, and some blocks change only where and what.
    call.memory.set_word(BOOT_REQUEST + request::COMMAND, CMD_READ);
    enter(call, address + 12, Routine::Booted);
    call.set_a(1, BOOT_REQUEST);
    // Nothing promises it, but Kickstart 1.2 and 1.3 leave it so, and some blocks count on that.
    call.set_a(4, address);
    call.set_a(6, Library::EXEC.base());
    Ok(())
}

/// It gives the routine to go on with, which for a DOS disk is the one that ends a command.
pub(crate) fn boot_block_returned(call: &mut Call) -> Result {
    if call.d(0) != 0 {
        return Err(Error(format!(
            "the boot block failed: it returned {} in D0",
            call.d(0) as i32
        )));
    }
    call.memory.set_long(SCRIPT_LINE, 1);
    boot::open_screen(call);
    if call.os.habits.is_stock {
        boot::keep_booted_memory(call);
    }
    enter(call, call.a(0), Routine::Exited);
    call.set_a(6, Library::EXEC.base());
    Ok(())
}

/// A boot block that draws through the system is a virus checker's or a greeting, if the disk has a
/// script too. Says whether one is running, which is then left for that script.
pub(crate) fn pass_over_boot_block(call: &mut Call) -> Result<bool> {
    let is_booting =
        call.memory.long(SCRIPT_LINE) == 0 && call.memory.long(CLI + cli::SEGLIST) == 0;
    if !is_booting || !dos::file_exists(call, "s:startup-sequence") {
        return Ok(false);
    }
    call.remark(
        "the boot block draws through the operating system, so the rest of it is passed over"
            .into(),
    );
    call.cpu.registers[0] = 0;
    call.set_a(0, Routine::Exited.address(&call.memory));
    boot_block_returned(call).map(|()| true)
}

/// Goes on with the startup-sequence, if there is more of it and the command has not failed,
/// and otherwise ends the run.
pub(crate) fn command_returned(call: &mut Call, result: i32) -> Result {
    let (seglist, next) = (call.memory.long(CLI + cli::SEGLIST), call.memory.long(SCRIPT_LINE));
    call.memory.set_long(CLI + cli::SEGLIST, 0);
    call.os.events.extend((seglist != 0).then_some(Event::Ended));
    loader::unload(call, seglist);
    let limit = Some(call.memory.long(CLI + cli::FAIL_LEVEL) as i32).filter(|&it| it > 0);
    // What ends first is the boot block's routine, which has no result.
    let has_failed = next != 1 && result >= limit.unwrap_or(FAIL_LEVEL);
    if has_failed {
        call.memory.set_long(CLI + cli::RETURN_CODE, result as u32);
    }
    call.memory.set_long(LAST_RESULT, if next == 1 { 0 } else { result as u32 });
    // A script does not wait for what it has `run`, so that cannot stop it.
    if next > 0 && (!has_failed || call.memory.long(CLI + cli::BACKGROUND) != 0) {
        let script =
            dos::file(call, &["s".into(), "startup-sequence".into()])?.map(blitbob_program::text);
        let script = script.ok_or_else(|| {
            Error("the disk boots AmigaDOS, but has no s/startup-sequence".into())
        })?;
        for (number, line) in (1..).zip(script.lines()).skip(next as usize - 1) {
            call.memory.set_long(SCRIPT_LINE, number + 1);
            let in_script = |Error(why)| Error(format!("s/startup-sequence:{number}: {why}"));
            match script::run_line(call, line).map_err(in_script)? {
                Line::Done => {}
                Line::Started => return Ok(()),
                Line::Ended => break,
            }
        }
        if next == 1 {
            return Err(Error("s/startup-sequence starts no program".into()));
        }
    }
    let failure = Some(call.memory.long(CLI + cli::RETURN_CODE) as i32).filter(|&it| it != 0);
    call.os.exit = failure.or(Some(result));
    Ok(())
}

pub(crate) fn start_command(
    call: &mut Call,
    path: &[String],
    program: Executable,
    arguments: &str,
) -> Result {
    let (name, folder) =
        path.split_last().map_or(("", path), |(name, folder)| (name.as_str(), folder));
    let arguments = latin(&format!("{arguments}\n"));
    if arguments.len() > MOST_ARGUMENT_BYTES {
        return Err(Error(format!(
            "the arguments have more than {MOST_ARGUMENT_BYTES} characters"
        )));
    }
    let seglist = loader::load(call, program)?;
    let home = dos::lock(call, Some(folder.into()))?;
    call.memory.set_long(PROCESS + process::HOME_DIR, home);
    call.memory.set_long(CLI + cli::SEGLIST, seglist);
    let name: Vec<u8> = latin(name).into_iter().take(100).collect();
    call.store(COMMAND_NAME, &[&[name.len() as u8], &name[..], &[0]].concat())?;
    call.store(ARGUMENTS, &[&arguments[..], &[0]].concat())?;

    let link = Address(seglist << 2);
    enter(call, link + 4, Routine::Exited);
    call.cpu.registers[0] = arguments.len() as u32;
    call.set_a(0, ARGUMENTS);
    call.set_a(3, link);
    call.os.events.push(Event::Started);
    call.os.version_asked = 0;
    Ok(())
}
