//! Starting programs and seeing them end: the boot block, the startup-sequence and each command.

use blitbob_blitter::ChipAddr;
use blitbob_chipset::wiring::Context;
use blitbob_program::{Disk, Executable};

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

impl Call<'_> {
    /// Registers for a call in user mode, on an empty stack, that returns to `then`.
    fn enter(&mut self, entry: ChipAddr, then: Routine) {
        self.cpu = Context { other_stack: SUPERVISOR_STACK.0, ..Context::default() };
        let bottom = self.memory.pointer(STACK_BOTTOM);
        self.memory.set_pointer(PROCESS + process::STACK_LOWER, bottom);
        self.memory.set_pointer(PROCESS + process::STACK_UPPER, bottom + STACK_BYTES);
        self.set_a(7, bottom + STACK_BYTES);
        self.push(STACK_BYTES);
        self.memory.set_pointer(PROCESS + process::RETURN_ADDRESS, self.a(7));
        self.push(then.address(&self.memory).0);
        self.jump(entry);
    }

    pub(crate) fn start_boot_block(&mut self) -> Result {
        let block =
            self.memory.board.sectors().get(..Disk::BOOT_BYTES).unwrap_or_default().to_vec();
        let address = self.allocate(Disk::BOOT_BYTES as u32, CHIP | REVERSE).unwrap_or_default();
        self.store(address, &block)?;
        self.memory.set_pointer(BOOT_REQUEST + request::DEVICE, Library::TRACKDISK.base());
        self.memory.set_pointer(BOOT_REQUEST + request::REPLY_PORT, PROCESS + process::PORT);
        // The request is the one that read the block, and some blocks change only where and what.
        self.memory.set_word(BOOT_REQUEST + request::COMMAND, CMD_READ);
        self.enter(address + 12, Routine::Booted);
        self.set_a(1, BOOT_REQUEST);
        self.set_a(6, Library::EXEC.base());
        Ok(())
    }

    /// It gives the routine to go on with, which for a DOS disk is the one that ends a command.
    pub(crate) fn boot_block_returned(&mut self) -> Result {
        if self.d(0) != 0 {
            return Err(Error(format!(
                "the boot block failed: it returned {} in D0",
                self.d(0) as i32
            )));
        }
        self.memory.set_long(SCRIPT_LINE, 1);
        self.enter(self.a(0), Routine::Exited);
        self.set_a(6, Library::EXEC.base());
        Ok(())
    }

    /// Goes on with the startup-sequence, if there is more of it and the command has not failed,
    /// and otherwise ends the run.
    pub(crate) fn command_returned(&mut self, result: i32) -> Result {
        let (seglist, next) = (self.memory.long(CLI + cli::SEGLIST), self.memory.long(SCRIPT_LINE));
        self.memory.set_long(CLI + cli::SEGLIST, 0);
        self.unload(seglist);
        let limit = Some(self.memory.long(CLI + cli::FAIL_LEVEL) as i32).filter(|&it| it > 0);
        // What ends first is the boot block's routine, which has no result.
        let has_failed = next != 1 && result >= limit.unwrap_or(FAIL_LEVEL);
        if has_failed {
            self.memory.set_long(CLI + cli::RETURN_CODE, result as u32);
        }
        // A script does not wait for what it has `run`, so that cannot stop it.
        if next > 0 && (!has_failed || self.memory.long(CLI + cli::BACKGROUND) != 0) {
            let script =
                self.file(&["s".into(), "startup-sequence".into()])?.map(blitbob_program::text);
            let script = script.ok_or_else(|| {
                Error("the disk boots AmigaDOS, but has no s/startup-sequence".into())
            })?;
            for (number, line) in (1..).zip(script.lines()).skip(next as usize - 1) {
                self.memory.set_long(SCRIPT_LINE, number + 1);
                let in_script = |Error(why)| Error(format!("s/startup-sequence:{number}: {why}"));
                if self.run_line(line.split(';').next().unwrap_or_default()).map_err(in_script)? {
                    return Ok(());
                }
            }
            if next == 1 {
                return Err(Error("s/startup-sequence starts no program".into()));
            }
        }
        let failure = Some(self.memory.long(CLI + cli::RETURN_CODE) as i32).filter(|&it| it != 0);
        self.os.exit = failure.or(Some(result));
        Ok(())
    }

    /// Says whether that started a program.
    fn run_line(&mut self, mut line: &str) -> Result<bool> {
        self.memory.set_long(CLI + cli::BACKGROUND, 0);
        let (word, rest, command) = loop {
            let (word, rest) = first_word(line);
            let command = word.rsplit([':', '/']).next().unwrap_or(word).to_lowercase();
            line = without_redirections(rest);
            if !["run", "endrun"].contains(&command.as_str()) {
                break (word, line, command);
            }
            self.memory.set_long(CLI + cli::BACKGROUND, u32::MAX);
        };
        match command.as_str() {
            command if word.is_empty() || PASSED_OVER.contains(&command) => {}
            "echo" => self.print(&latin(&format!("{}\n", rest.trim_matches('"')))),
            "failat" => {
                if let Ok(limit) = first_word(rest).0.parse() {
                    self.memory.set_long(CLI + cli::FAIL_LEVEL, limit);
                }
            }
            "cd" => {
                let lock = self.lock(self.path(first_word(rest).0))?;
                self.memory.set_long(PROCESS + process::CURRENT_DIR, lock);
            }
            "assign" => {
                let (name, target) = first_word(rest);
                let path = self.path(first_word(target).0).unwrap_or_default();
                self.os.files.assigns.insert(name.trim_end_matches(':').to_lowercase(), path);
            }
            _ => {
                for path in [self.path(word), self.path(&format!("c:{word}"))].into_iter().flatten()
                {
                    if let Some(program) = self.executable(&path)? {
                        return self.start_command(&path, program, rest).map(|()| true);
                    }
                }
                return Err(Error(format!("the disk has no command `{}`", word.escape_debug())));
            }
        }
        Ok(false)
    }

    pub(crate) fn start_command(
        &mut self,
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
        let seglist = self.load(program)?;
        let home = self.lock(Some(folder.into()))?;
        self.memory.set_long(PROCESS + process::HOME_DIR, home);
        self.memory.set_long(CLI + cli::SEGLIST, seglist);
        let name: Vec<u8> = latin(name).into_iter().take(100).collect();
        self.store(COMMAND_NAME, &[&[name.len() as u8], &name[..], &[0]].concat())?;
        self.store(ARGUMENTS, &[&arguments[..], &[0]].concat())?;

        let link = ChipAddr(seglist << 2);
        self.enter(link + 4, Routine::Exited);
        self.cpu.registers[0] = arguments.len() as u32;
        self.set_a(0, ARGUMENTS);
        self.set_a(3, link);
        Ok(())
    }
}
