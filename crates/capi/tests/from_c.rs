//! Compiles the C programs against the static library and judges what they print.
#![cfg(unix)]

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use blitbob_blitter::{Engine, Reg};
use blitbob_vectors::{Outcome, Vector};
use serde::Deserialize;
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Program(TempDir);

impl Program {
    fn compile(source: &str) -> Self {
        let program = Self(TempDir::new().unwrap());
        let status = Command::new("cc")
            .current_dir(ROOT)
            .args(["-Wall", "-Wextra", "-Werror", "-std=c99", "-pedantic", "-O3", "-Iinclude"])
            .arg(source)
            .arg(env::current_exe().unwrap().with_file_name("libblitbob_capi.a"))
            .args(["-lpthread", "-ldl", "-lm", "-o"])
            .arg(program.path())
            .status();
        assert!(status.expect("a C compiler, as `cc`").success(), "{source} does not compile");
        program
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("program")
    }

    fn run(&self, args: &[&str], input: &str) -> String {
        let file = self.0.path().join("input");
        fs::write(&file, input).unwrap();
        let input = fs::File::open(file).unwrap();
        let output = Command::new(self.path()).args(args).stdin(input).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

#[derive(Deserialize)]
struct Stimulus {
    name: String,
    chipset: String,
    seed: u32,
    #[serde(default)]
    ram: Vec<(u32, u16)>,
    #[serde(default)]
    setup: Vec<(String, u16)>,
    writes: Vec<(u32, String, u16)>,
    blocked: Option<String>,
    slots: u32,
}

/// One vector in the line format that `replay.c` describes.
fn script(json: &str) -> String {
    let Stimulus { name, chipset, seed, ram, setup, writes, blocked, slots } =
        serde_json::from_str(json).unwrap();
    let offset = |name: &str| Reg::from_name(name).unwrap().0;
    let mut text = format!("V {name} {chipset} {seed} {}\n", blocked.as_deref().unwrap_or("."));
    for (address, word) in ram {
        writeln!(text, "M {address} {word}").unwrap();
    }
    for (reg, value) in setup {
        writeln!(text, "S {} {value}", offset(&reg)).unwrap();
    }
    for (slot, reg, value) in writes.iter().filter(|(slot, ..)| *slot < slots) {
        writeln!(text, "W {slot} {} {value}", offset(reg)).unwrap();
    }
    writeln!(text, "E {slots}").unwrap();
    text
}

/// Gives `judge` every vector, with what the C program made of it.
fn replay(engine: &str, judge: impl Fn(&Vector, &Outcome)) {
    let files = fs::read_dir(Path::new(ROOT).join("../../fixtures/vectors")).unwrap();
    let program = Program::compile("tests/c/replay.c");
    let mut count = 0;
    for path in files.map(|file| file.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            let text = fs::read_to_string(path).unwrap();
            let vectors = Vector::parse_all(&text).unwrap();
            let printed = program.run(&[engine], &text.lines().map(script).collect::<String>());
            let outcomes = Outcome::parse_all(&printed).unwrap();
            assert_eq!(outcomes.len(), vectors.len());
            vectors.iter().zip(&outcomes).for_each(|(vector, outcome)| judge(vector, outcome));
            count += vectors.len();
        }
    }
    assert!(count >= 3246, "only {count} vectors were found");
}

fn assert_recorded(vector: &Vector, outcome: &Outcome) {
    assert!(outcome.busy.is_some() && outcome.irq.is_some());
    // The blitter does not match these two (docs/accuracy.md), so here C is held against Rust.
    let is_unmatched = ["aga/0248", "aga/0263"].contains(&vector.name());
    let rusts = is_unmatched.then(|| vector.run(blitbob_blitter::Engine::Stepped));
    if let Some(mismatch) = vector.compare(rusts.as_ref().or(vector.expected()).unwrap(), outcome) {
        panic!("{mismatch}");
    }
}

fn assert_recorded_with_transfers(vector: &Vector, outcome: &Outcome) {
    assert!(outcome.bus.is_some() && outcome.bus_count.is_some() && outcome.last_bus.is_some());
    assert_recorded(vector, outcome);
}

#[test]
fn stepping_matches_the_recordings() {
    replay("stepped", assert_recorded_with_transfers);
}

#[test]
fn stepping_through_callbacks_matches_the_recordings() {
    replay("callbacks", assert_recorded_with_transfers);
}

#[test]
fn batches_match_the_recordings() {
    replay("batched", assert_recorded);
}

/// The recordings have writes in mid-blit, which an instant blit never meets.
#[test]
fn instant_blits_match_those_from_rust() {
    replay("instant", |vector, outcome| assert_eq!(*outcome, vector.run(Engine::Instant)));
}

#[test]
fn the_example_host_prints_what_it_should() {
    let program = Program::compile("examples/host.c");
    assert_eq!(program.run(&[], ""), include_str!("host.txt"));
}

#[test]
fn a_program_for_the_first_release_still_runs() {
    let program = Program::compile("tests/c/release_0_1.c");
    assert_eq!(program.run(&[], ""), "ok\n");
}
