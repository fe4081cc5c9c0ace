//! Starting programs and seeing them end: the boot block, the startup-sequence and each command.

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

/// Commands that only tune a real system, whether or not the disk has them.
const PASSED_OVER: [&str; 17] = [
    "add21k",
    "add36k",
    "add44k",
    "addbuffers",
    "cls",
    "cpu",
    "endcli",
    "fastmemfirst",
    "makedir",
    "nofastmem",
    "path",
    "setclock",
    "setmap",
    "setpatch",
    "stack",
    "uaequit",
    "wait",
];

/// The first word of a line, which may be in quotes, and the rest.
fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let (word, rest) = quoted.or_else(|| line.split_once([' ', '\t'])).unwrap_or((line, ""));
    (word, rest.trim())
}

/// Redirections come straight after a command.
fn without_redirections(mut rest: &str) -> &str {
    while let Some(target) = rest.strip_prefix(['<', '>']) {
        rest = first_word(target).1;
    }
    rest
}

fn latin(text: &str) -> Vec<u8> {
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
    if call.os.habits.is_stock {
        boot::keep_booted_memory(call);
    }
    enter(call, call.a(0), Routine::Exited);
    call.set_a(6, Library::EXEC.base());
    Ok(())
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
            if run_line(call, line.split(';').next().unwrap_or_default()).map_err(in_script)? {
                return Ok(());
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

/// Says whether that started a program.
fn run_line(call: &mut Call, mut line: &str) -> Result<bool> {
    call.memory.set_long(CLI + cli::BACKGROUND, 0);
    let (word, rest, command) = loop {
        let (word, rest) = first_word(line);
        let command = word.rsplit([':', '/']).next().unwrap_or(word).to_lowercase();
        line = without_redirections(rest);
        if !["run", "endrun"].contains(&command.as_str()) {
            break (word, line, command);
        }
        call.memory.set_long(CLI + cli::BACKGROUND, u32::MAX);
    };
    match command.as_str() {
        command if word.is_empty() || PASSED_OVER.contains(&command) => {}
        "echo" => call.print(&latin(&format!("{}\n", rest.trim_matches('"')))),
        "failat" => {
            if let Ok(limit) = first_word(rest).0.parse() {
                call.memory.set_long(CLI + cli::FAIL_LEVEL, limit);
            }
        }
        "cd" => {
            let lock = dos::lock(call, dos::path(call, first_word(rest).0))?;
            call.memory.set_long(PROCESS + process::CURRENT_DIR, lock);
        }
        "assign" => {
            let (name, target) = first_word(rest);
            let path = dos::path(call, first_word(target).0).unwrap_or_default();
            call.os.files.assigns.insert(name.trim_end_matches(':').to_lowercase(), path);
        }
        _ => {
            for path in
                [dos::path(call, word), dos::path(call, &format!("c:{word}"))].into_iter().flatten()
            {
                if let Some(program) = dos::executable(call, &path)? {
                    return start_command(call, &path, program, rest).map(|()| true);
                }
            }
            return Err(Error(format!("the disk has no command `{}`", word.escape_debug())));
        }
    }
    Ok(false)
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
