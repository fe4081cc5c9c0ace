//! Executables and disks, from their files to their last frame.

mod bad_input;
mod diagnostics;
mod disks;
mod hardware;
mod helios;
mod profile;
mod running;

use std::fs;
use std::path::PathBuf;

use blitbob::harness::{Play, ProgramOptions};
use blitbob::{Error, Scene};
use blitbob_tests::{from_hex, in_repository};
use tempfile::TempDir;

fn fixture(name: &str) -> Vec<u8> {
    fs::read(in_repository("fixtures").join(name)).unwrap()
}

fn longs(longs: &[u32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_be_bytes()).collect()
}

/// An executable of one hunk, whose code is in hexadecimal.
fn executable(code: &str) -> Vec<u8> {
    let mut code = from_hex(code);
    code.resize(code.len().next_multiple_of(4), 0);
    let size = code.len() as u32 / 4;
    [longs(&[0x3F3, 0, 1, 0, 0, size, 0x3E9, size]), code, longs(&[0x3F2])].concat()
}

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, bytes) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), bytes).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn scene(&self, text: &str) -> Scene {
        Scene::parse(self.path("scene.toml"), text).unwrap()
    }
}

/// Runs to the end, and gives what was printed.
fn finish(play: &mut Play) -> Result<String, Error> {
    while play.run_frame()? {}
    Ok(play.take_output())
}

fn failures(scene: &Scene) -> String {
    let mut play = scene.start().unwrap();
    finish(&mut play).unwrap();
    play.failures().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

/// The error with which a file ends under `exec`.
fn refusal(bytes: &[u8]) -> String {
    let folder = Folder::with(&[("program", bytes)]);
    let scene = Scene::of_program(folder.path("program"), &ProgramOptions::default());
    scene.and_then(|scene| finish(&mut scene.start()?)).unwrap_err().to_string()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
