//! `check`: one program on several machines.

use blitbob::art::write_file;

use crate::arguments::CheckOptions;
use crate::shared::scene_of;
use crate::{Result, Status, complain, say, test_output, with_folder};

pub fn run(options: &CheckOptions) -> Result {
    let mut scene =
        scene_of(&options.file, &options.playing, options.machine)?.with_targets(&options.target);
    if let Some(frames) = options.frames {
        scene = scene.with_frames(frames)?;
    }
    let portability = scene.check()?;
    say!("{portability}");
    portability.problems.iter().for_each(|problem| complain!("{problem}"));
    scene.inputs().spare(options.json.iter().chain(&options.junit))?;
    if let Some(path) = &options.json {
        write_file(with_folder(path)?, portability.to_json())?;
    }
    if let Some(path) = &options.junit {
        test_output::junit_of_machines(&portability, &options.file, path)?;
    }
    Ok(Status::failed_if(portability.has_warnings()))
}
