//! `debug`, and `--gdb`.

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use blitbob::Scene;
use blitbob::art::write_file;
use blitbob::harness::Session;
use blitbob_debug::{Console, Ending, Outcome};

use crate::arguments::DebugOptions;
use crate::shared::scene_of;
use crate::{Result, Status, as_text, complain, with_folder};

/// A reader that has gone away does not stop the run.
fn print(text: &str) {
    let mut stream = io::stdout();
    let _ = stream.write_all(as_text(text).as_bytes()).and_then(|()| stream.flush());
}

pub fn console(options: &DebugOptions) -> Result {
    let scene = scene_of(&options.file, &options.playing, options.machine)?;
    let mut session = Session::new(&scene)?;
    session.load_symbols();
    let mut console = Console::new(session, options.frames.unwrap_or(scene.frames()));
    let is_typed = options.commands.is_empty() && io::stdin().is_terminal();
    let prompt = || print(if is_typed { "> " } else { "" });
    let commands: Box<dyn Iterator<Item = io::Result<String>>> = match &options.commands[..] {
        [] => Box::new(io::stdin().lines()),
        given => Box::new(given.iter().cloned().map(Ok)),
    };
    let mut status = Status::Good;
    prompt();
    for command in commands {
        let command = command?;
        let command = command.trim_start_matches('\u{FEFF}').trim();
        if command == "quit" {
            break;
        }
        match console.obey(command, &mut print) {
            Ok(outcome) => {
                status = status.max(Status::failed_if(outcome == Outcome::Missed && !is_typed));
            }
            Err(error) if is_typed => complain!("error: {error}"),
            Err(error) => return Err(format!("`{command}`: {error}").into()),
        }
        prompt();
    }
    Ok(status)
}

pub fn gdb(scene: &Scene, port: u16, symbols: Option<&Path>, frames: Option<u64>) -> Result {
    let mut session = Session::new(scene)?;
    if !session.can_stop() {
        return Err(blitbob_debug::Error::CannotStop.into());
    }
    session.load_symbols();
    if let Some(path) = symbols {
        scene.inputs().spare([path])?;
        write_file(with_folder(path)?, session.symbols_as_elf())?;
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| format!("127.0.0.1:{port}: {error}"))?;
    complain!("waiting for GDB on {}", listener.local_addr()?);
    let (connection, _) = listener.accept()?;
    drop(listener);
    match blitbob_debug::serve(session, frames.unwrap_or(u64::MAX), connection, &mut print) {
        Ending::Left | Ending::Over => {}
        Ending::Lost(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            complain!("GDB has gone away");
        }
        Ending::Lost(error) => complain!("GDB has gone away: {error}"),
        Ending::BadPacket(why) => {
            return Err(format!("what came is not GDB's protocol: {why}").into());
        }
    }
    Ok(Status::Good)
}
