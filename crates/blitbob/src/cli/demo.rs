//! `demo`: the scene that is built into the program.

use std::path::Path;

use blitbob::Scene;
use blitbob::art::write_file;
use blitbob::harness::{InMemory, Inputs};

use crate::arguments::RunOptions;
use crate::{Result, make_folder, run};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_bytes!(concat!("../../demo/", $name)).as_slice())),*]
    };
}

const SCENE: &str = "lake.toml";
const FILES: [(&str, &[u8]); 13] = files![
    "lake.toml",
    "lake.fs",
    "lake.iff",
    "airship.png",
    "balloon-large.png",
    "balloon-medium.png",
    "balloon-small.png",
    "bird.png",
    "boat.png",
    "cloud.png",
    "sails.sprite",
    "sails.vga",
    "creak.wav",
];

/// Writes the scene's files out as well, as something to start from. Those that are there already
/// are left alone, since they may have been changed on purpose.
pub fn run(out: &Path) -> Result {
    let folder = out.join("scene");
    make_folder(&folder)?;
    for (name, bytes) in FILES.into_iter().filter(|(name, _)| !folder.join(name).exists()) {
        write_file(folder.join(name), bytes)?;
    }
    let embedded: InMemory =
        FILES.into_iter().map(|(name, bytes)| (folder.join(name), bytes)).collect();
    let scene = Scene::load_from(folder.join(SCENE), &Inputs::new(embedded))?;
    let options = RunOptions {
        movie: vec![out.join("demo.png")],
        report: Some(out.join("report.html")),
        ..RunOptions::default()
    };
    run::play(scene, &options)
}
