//! GDB's packets, one to a line. Each gets its frame and its checksum, unless it begins with a space.
#![no_main]

use std::collections::VecDeque;
use std::io;

use blitbob::Scene;
use blitbob::harness::{InMemory, Session};
use gdbstub::conn::{Connection, ConnectionExt};

const MOST_PACKETS: usize = 24;

struct Script(VecDeque<u8>);

impl Connection for Script {
    type Error = io::Error;

    fn write(&mut self, _: u8) -> io::Result<()> {
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ConnectionExt for Script {
    fn read(&mut self) -> io::Result<u8> {
        self.0.pop_front().ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(Some(0))
    }
}

fn framed(line: &[u8]) -> Vec<u8> {
    let sum = line.iter().copied().fold(0, u8::wrapping_add);
    line.strip_prefix(b" ")
        .map_or_else(|| [b"$", line, format!("#{sum:02x}").as_bytes()].concat(), Vec::from)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let files: InMemory =
        [("g.exe", &include_bytes!("../../fixtures/game/game.exe")[..])].into_iter().collect();
    let scene = Scene::parse("a.toml", "program.file = 'g.exe'\nmachine.ram = 512")
        .unwrap()
        .with_files(files);
    let script =
        Script(data.split(|&byte| byte == b'\n').take(MOST_PACKETS).flat_map(framed).collect());
    blitbob_debug::serve(Session::new(&scene).unwrap(), 8, script, &mut |_| {});
});
