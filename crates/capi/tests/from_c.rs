//! Compiles the C programs against the static library and judges what they print.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use blitbob_blitter::Engine;
use blitbob_vectors::{Outcome, Vector};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Program(TempDir);

impl Program {
    fn compile(source: &str) -> Self {
        let program = Self(TempDir::new().unwrap());
        let status = Command::new("cc")
            .current_dir(ROOT)
            .args(["-Wall", "-Wextra", "-Werror", "-std=c99", "-pedantic", "-O1", "-Iinclude"])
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

/// Every vector, and their script, which is slow to make.
static VECTORS: LazyLock<(Vec<Vector>, String)> = LazyLock::new(|| {
    let files = fs::read_dir(Path::new(ROOT).join("../../fixtures/vectors")).unwrap();
    let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let vectors: Vec<_> = texts.flat_map(|text| Vector::parse_all(&text).unwrap()).collect();
    assert!(vectors.len() >= 3246, "only {} vectors were found", vectors.len());
    let script = vectors.iter().map(Vector::script).collect();
    (vectors, script)
});

/// Gives `judge` every vector, with what the C program made of it.
fn replay(way: [&str; 2], judge: impl Fn(&Vector, &Outcome)) {
    let (vectors, script) = &*VECTORS;
    let printed = Program::compile("tests/c/replay.c").run(&way, script);
    let outcomes = Outcome::parse_all(&printed).unwrap();
    assert_eq!(outcomes.len(), vectors.len());
    vectors.iter().zip(&outcomes).for_each(|(vector, outcome)| judge(vector, outcome));
}

fn assert_recorded(vector: &Vector, outcome: &Outcome) {
    assert!(outcome.busy.is_some() && outcome.irq.is_some());
    if let Some(mismatch) = vector.compare(vector.expected().unwrap(), outcome) {
        panic!("{mismatch}");
    }
}

fn assert_recorded_with_transfers(vector: &Vector, outcome: &Outcome) {
    assert!(outcome.bus.is_some() && outcome.bus_count.is_some() && outcome.last_bus.is_some());
    assert_recorded(vector, outcome);
}

#[test]
fn stepping_matches_the_recordings() {
    replay(["stepped", "bytes"], assert_recorded_with_transfers);
    replay(["stepped", "words"], assert_recorded_with_transfers);
}

#[test]
fn stepping_through_callbacks_matches_the_recordings() {
    replay(["callbacks", "bytes"], assert_recorded_with_transfers);
}

#[test]
fn batches_match_the_recordings() {
    replay(["batched", "bytes"], assert_recorded);
    replay(["batched", "words"], assert_recorded);
}

#[test]
fn the_lookahead_matches_the_recordings() {
    replay(["lookahead", "bytes"], assert_recorded);
    replay(["lookahead", "words"], assert_recorded);
}

/// The recordings have writes in mid-blit, which an instant blit never meets.
#[test]
fn instant_blits_match_those_from_rust() {
    for layout in ["bytes", "words"] {
        replay(["instant", layout], |vector, outcome| {
            assert_eq!(*outcome, vector.run(Engine::Instant));
        });
    }
}

#[test]
fn the_example_host_prints_what_it_should() {
    let program = Program::compile("examples/host.c");
    assert_eq!(program.run(&[], ""), include_str!("host.txt"));
}

#[test]
fn the_blitter_answers_good_and_bad_calls() {
    let program = Program::compile("tests/c/blitter.c");
    assert_eq!(program.run(&[], ""), "ok\n");
}

#[test]
fn the_lookahead_answers_good_and_bad_calls() {
    assert_eq!(Program::compile("tests/c/lookahead.c").run(&[], ""), "ok\n");
}

#[test]
fn the_contended_host_equals_stepping() {
    assert_eq!(
        Program::compile("examples/contended.c").run(&[], ""),
        include_str!("contended.txt")
    );
}

#[test]
fn nothing_is_stored_beside_the_words_that_a_blit_writes() {
    assert_eq!(Program::compile("tests/c/read_only.c").run(&[], ""), "ok\n");
}

#[test]
fn the_handler_answers_good_and_bad_calls() {
    assert_eq!(Program::compile("tests/c/handler.c").run(&[], ""), "");
}

/// The ball moves five pixels a pass, and turns round once it is past the right edge.
#[test]
fn the_example_of_sprites_bounces_its_ball() {
    let printed = Program::compile("examples/sprites.c").run(&[], "");
    let rows: Vec<_> = printed.lines().map(|line| &line[..16]).collect();
    assert_eq!(
        rows,
        [
            ".....###........",
            "..........###...",
            "...............#",
            "..........###...",
            ".....###........"
        ]
    );
}
