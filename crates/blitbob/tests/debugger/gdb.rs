//! `--gdb`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::Shell;

/// Starts a server, and gives its address.
fn serve(shell: &Shell, arguments: &str) -> (Child, String) {
    let mut server = Command::new(env!("CARGO_BIN_EXE_blitbob"))
        .args(arguments.split(' ').chain(["--gdb", "0"]))
        .current_dir(shell.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(server.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.trim().strip_prefix("waiting for GDB on ").unwrap().to_owned();
    assert!(address.starts_with("127.0.0.1:"));
    (server, address)
}

fn ask(stream: &mut TcpStream, packet: &str) -> String {
    let sum = packet.bytes().fold(0u8, u8::wrapping_add);
    write!(stream, "${packet}#{sum:02x}").unwrap();
    let mut reply = Vec::new();
    let mut byte = [0];
    while !matches!(reply[..], [.., b'#', _, _]) {
        stream.read_exact(&mut byte).unwrap();
        reply.extend(byte);
    }
    String::from_utf8_lossy(&reply).into_owned()
}

fn ending(server: Child) -> (Option<i32>, String) {
    let output = server.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn a_broken_connection_or_a_bad_packet_ends_cleanly() {
    let shell = Shell::new();
    for (bytes, status, words) in [
        ("", 0, "gone away"),
        ("$c#63", 0, "gone away"),
        ("$g#00", 2, "not GDB's protocol"),
        ("GET / HTTP/1.1\r\n\r\n", 2, "not GDB's protocol"),
    ] {
        let (server, address) = serve(&shell, "exec fixtures/passes/double.exe");
        TcpStream::connect(address).unwrap().write_all(bytes.as_bytes()).unwrap();
        let (code, said) = ending(server);
        assert!(said.contains(words) && code == Some(status), "{bytes}: {code:?} {said}");
    }
}

#[test]
fn a_run_can_be_interrupted_and_no_file_of_the_host_is_served() {
    let shell = Shell::new();
    let (server, address) = serve(&shell, "exec fixtures/passes/double.exe");
    let mut stream = TcpStream::connect(address).unwrap();
    let name = shell
        .path("fixtures/README.md")
        .display()
        .to_string()
        .bytes()
        .fold(String::new(), |hex, it| hex + &format!("{it:02x}"));
    assert!(ask(&mut stream, &format!("vFile:open:{name},0,0")).contains("F-1"));
    assert!(ask(&mut stream, "mfffffff0,ff").contains("$E"));
    stream.write_all(b"$c#63\x03").unwrap();
    assert!(ask(&mut stream, "").contains("02"));
    drop(stream);
    assert_eq!(ending(server).0, Some(0));
}

/// What GDB prints for some commands, with no file of its own.
fn debug(shell: &Shell, arguments: &str, commands: &str, parts: &[&str]) {
    let (server, address) = serve(shell, arguments);
    shell
        .write("commands", &format!("target remote {address}\n{}\n", commands.replace("; ", "\n")));
    shell.says(0, "gdb-multiarch -nx -batch -x commands 2>&1", parts);
    assert_eq!(ending(server).0, Some(0));
}

#[test]
#[ignore = "needs gdb-multiarch"]
fn gdb_has_symbols_lines_watchpoints_and_a_way_back() {
    let shell = Shell::with_crashes();
    let commands = "x/i $pc; break game.s:288; continue; monitor callers; stepi; monitor blitter; monitor beam; monitor copper; \
        delete; watch score; continue; reverse-continue; print score; info line *$pc; set var score = 7; delete; continue";
    let parts = [
        "game.s:288",
        "called from game.s:251",
        "BLTSIZE",
        "DMACON $",
        "to BPLCON0",
        "Old value = 0\nNew value = 1",
        "Old value = 1\nNew value = 0",
        "$1 = 0",
        "exited",
    ];
    debug(&shell, "exec fixtures/game/game.exe --press right@20-36", commands, &parts);
    debug(
        &shell,
        "run mismatch.toml",
        "continue; reverse-stepi; x/i $pc; break Round; reverse-continue; print rounds; delete; reverse-continue",
        &["SIGILL", "<Return>:\trts", "$1 = 99", "No more reverse-execution history"],
    );
    debug(&shell, "run blit.toml", "watch lives; continue; detach", &["New value = -1"]);
}
