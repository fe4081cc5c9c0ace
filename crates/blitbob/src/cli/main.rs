//! The `blitbob` program.

mod arguments;
mod check;
mod compare;
mod convert;
mod debug;
mod demo;
mod export;
mod frame_files;
mod init;
mod outputs;
#[cfg(feature = "window")]
mod play;
mod run;
mod shared;
mod test;
mod test_output;
mod vectors;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use blitbob::Scene;
use blitbob::helios::Layout;
use clap::{CommandFactory, Parser};

use crate::arguments::{Arguments, Command, LayoutFormat, Structure};

/// How a command ended. A later one wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Good = 0,
    Failed = 1,
    BadInput = 2,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Good }
    }
}

type Result<T = Status> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Messages quote names that users and programs chose, which must not steer the terminal.
fn as_text(message: &str) -> Cow<'_, str> {
    let steers = |it: char| it.is_control() && !matches!(it, '\n' | '\t');
    if !message.contains(steers) {
        return message.into();
    }
    let escaped = |it: char| if steers(it) { it.escape_debug().to_string() } else { it.into() };
    message.chars().map(escaped).collect()
}

/// Writes a line. A reader that has gone away does not change the exit status.
fn write_line(mut stream: impl Write, message: &str) {
    let _ = writeln!(stream, "{}", as_text(message));
}

/// Prints a line to standard output.
macro_rules! say {
    ($($text:tt)*) => { $crate::write_line(std::io::stdout(), &format!($($text)*)) };
}
pub(crate) use say;

/// Prints a line to standard error.
macro_rules! complain {
    ($($text:tt)*) => { $crate::write_line(std::io::stderr(), &format!($($text)*)) };
}
pub(crate) use complain;

fn make_folder(path: &Path) -> std::result::Result<(), blitbob::art::Error> {
    std::fs::create_dir_all(path).map_err(|error| blitbob::art::Error::from(error).in_file(path))
}

/// Makes the folder that an output file goes into, and gives the file's path back.
fn with_folder(path: &Path) -> std::result::Result<&Path, blitbob::art::Error> {
    path.parent().map_or(Ok(()), make_folder).map(|()| path)
}

fn print(text: &[u8]) -> Result {
    match io::stdout().write_all(text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Status::Good),
    }
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Demo { out } => demo::run(&out),
        Command::Run { scene, screen, playing, gdb, options } => {
            run::scene(&scene, screen, &playing)
                .and_then(|scene| run::play_or_serve(scene, &gdb, &options))
        }
        Command::Check(options) => check::run(&options),
        Command::Compare(options) => compare::run(&options),
        Command::Exec { program, gdb, options } => {
            run::program(&program).and_then(|scene| run::play_or_serve(scene, &gdb, &options))
        }
        Command::Debug(options) => debug::console(&options),
        #[cfg(feature = "window")]
        Command::Play(options) => play::run(&options),
        #[cfg(not(feature = "window"))]
        Command::Play(_) => Err("this blitbob was built without its feature `window`".into()),
        Command::Export { scene, out } => export::run(&scene, &out),
        Command::Init(options) => init::run(&options),
        Command::Test(options) => test::run(&options),
        Command::Convert(options) => convert::convert(&options),
        Command::Info { files, raw } => Ok(convert::info(&files, &raw)),
        Command::Vectors(command) => vectors::run(&command),
        Command::Layout { structure, format } => {
            let layout: Layout = match structure {
                Structure::SpriteCtrl => blitbob::SpriteCtrl::LAYOUT,
                Structure::SpriteAnim => blitbob::AnimCtrl::LAYOUT,
            };
            let text = match format {
                LayoutFormat::Tsv => layout.to_tsv(),
                LayoutFormat::Asm => layout.to_asm(),
                LayoutFormat::C => layout.to_c(),
            };
            print(text.as_bytes())
        }
        Command::Schema => print(Scene::schema().as_bytes()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "blitbob", &mut script);
            print(&script)
        }
    };
    let status = result.unwrap_or_else(|error| {
        complain!("error: {error}");
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
