//! `init`: a first scene for a program, with its goldens.

use blitbob::Scene;
use blitbob::art::write_file;
use blitbob::harness::{ProgramOptions, TestOptions};

use crate::arguments::InitOptions;
use crate::{Result, Status, complain, say};

pub fn run(options: &InitOptions) -> Result {
    let &InitOptions { ref program, frames, slow, fast } = options;
    let path = program.with_extension("toml");
    if let Some(taken) = [&path, &path.with_extension("golden")].iter().find(|it| it.exists()) {
        return Err(format!("{} is there already", taken.display()).into());
    }
    // A trial says whether it runs at all, and whether it exits early.
    let mut fitted = ProgramOptions::default();
    (fitted.slow, fitted.fast) = (slow, fast);
    let trial = Scene::of_program_with(program, &fitted)?.with_frames(frames)?;
    let mut play = trial.start()?;
    while play.run_frame()? {}
    let last = play.machine().frame().number;

    let mut pictured = [last / 4, last / 2, last * 3 / 4].map(|frame| frame.max(1)).to_vec();
    pictured.dedup();
    // A JSON string is also a TOML one.
    let name = serde_json::json!(program.file_name().unwrap_or_default().to_string_lossy());
    let text = format!(
        "frames = {last}\n\
         program.file = {name}\n\
         # With this, a slower start-up moves no frame. Bless again after turning it on.\n\
         # program.start = \"take-over\"\n\
         machine = {{ slow = {slow}, fast = {fast} }}\n\
         \n\
         # events = [{{ frame = 50, joystick = [\"fire\"] }}, {{ frame = 55, joystick = [] }}]\n\
         # diagnostics.deny = [\"stray\", \"busy_write\"]\n\
         \n\
         # Pictures of these frames, and a hash of every one.\n\
         golden = {{ frames = {pictured:?}, hashes = true }}\n"
    );
    let mut blessing = TestOptions::new("blitbob-out");
    blessing.bless = true;
    let verdict = Scene::parse(&path, &text)?.test(&blessing)?;
    write_file(&path, text)?;
    verdict.warnings.iter().for_each(|warning| complain!("warning: {warning}"));
    [&path].into_iter().chain(&verdict.blessed).for_each(|path| say!("wrote {}", path.display()));
    say!("Look at the pictures. From now on, `blitbob test {}` compares them.", path.display());
    Ok(Status::failed_if(!verdict.failures.is_empty()))
}
