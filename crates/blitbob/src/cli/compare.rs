//! `compare`: two builds, side by side.

use blitbob::Scene;
use blitbob::art::write_file;
use blitbob::harness::ProgramOptions;

use crate::arguments::CompareOptions;
use crate::{Result, Status, say, with_folder};

pub fn run(options: &CompareOptions) -> Result {
    let playing = ProgramOptions::from(&options.playing);
    let mut scene = match &options.scene {
        Some(path) => Scene::load(path)?.with_program(&options.old).with_options(&playing)?,
        None => Scene::of_program(&options.old, &playing)?,
    };
    if let Some(frames) = options.frames {
        scene = scene.with_frames(frames)?;
    }
    let scene = options.machine.fit(scene)?;
    let comparison = scene.compare(&options.old, &options.new, &options.out)?;
    say!("{comparison}");
    if let Some(path) = &options.json {
        scene.inputs().spare([path, &comparison.report])?;
        write_file(with_folder(path)?, comparison.to_json())?;
    }
    Ok(Status::failed_if(!comparison.is_same()))
}
