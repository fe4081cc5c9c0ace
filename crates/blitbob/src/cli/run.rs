//! `run` and `exec`: playing a scene, and saying what came of it.

use crate::arguments::GdbOptions;
use crate::shared::PlayingOptions;
use blitbob::harness::Failure;
use std::path::Path;

use blitbob::Scene;
use blitbob::harness::{Play, ProgramOptions, Source};

use crate::arguments::{EngineName, ExecOptions, RunOptions};
use crate::outputs::{Outputs, Tally, print_output};
use crate::{Result, Status, complain, say};

const BITMAPS_LISTED: usize = 8;

pub fn scene(path: &Path, screen: bool, playing: &PlayingOptions) -> Result<Scene> {
    let scene = Scene::load(path)?.with_options(&playing.into())?;
    Ok(if screen { scene.with_source(Source::Screen) } else { scene })
}

pub fn program(exec: &ExecOptions) -> Result<Scene> {
    let quoted =
        |word: &String| if word.contains(' ') { format!("\"{word}\"") } else { word.clone() };
    let arguments: Vec<_> = exec.arguments.iter().map(quoted).collect();
    let mut program = ProgramOptions::from(&exec.playing);
    program.address = exec.at;

    program.arguments = (!arguments.is_empty()).then(|| arguments.join(" "));

    Ok(Scene::of_program(&exec.program, &program)?)
}

pub fn play_or_serve(scene: Scene, gdb: &GdbOptions, options: &RunOptions) -> Result {
    match gdb.gdb {
        Some(port) => {
            let scene = options.machine.fit(scene)?.with_engine(options.engine.into());
            crate::debug::gdb(&scene, port, gdb.symbols.as_deref(), options.frames)
        }
        None => play(scene, options),
    }
}

pub fn play(mut scene: Scene, options: &RunOptions) -> Result {
    if let Some(frames) = options.frames {
        scene = scene.with_frames(frames)?;
    }
    let scene =
        options.checking.fit(options.machine.fit(scene)?).with_engine(options.engine.into());
    let mut play = scene.start()?;
    let prints_profile = options.profile.is_some() || options.what_if;
    if prints_profile || options.perfetto.is_some() || options.report.is_some() {
        play.machine_mut().start_profile();
        if matches!(options.engine, EngineName::Instant) {
            complain!(
                "warning: blits take no time on the `instant` engine, so the loads are too low"
            );
        }
    }
    if options.report.is_some() {
        play.keep_checkpoints();
    }
    let mut outputs = Outputs::create(&scene, &play, options)?;
    let ran = play.run(&mut outputs);
    print_output(&mut play);
    // They come last, when their counts are known.
    let hints = play.hints().iter().filter(|_| options.hints);
    play.warnings().iter().for_each(|warning| complain!("warning: {warning}"));
    hints.for_each(|hint| complain!("hint: {hint}"));
    for failure in Failure::grouped(play.failures()) {
        say!("FAILED {failure}");
    }
    let mut profile = play.machine().profile();
    if let Err(error) = ran {
        // If the run did not break off, an output has.
        if play.is_broken() {
            outputs
                .finish(&play, profile.as_ref())
                .unwrap_or_else(|more| complain!("error: {more}"));
        }
        return Err(play.explain(error).into());
    }
    summarise(&scene, &play, outputs.tally);
    if !options.hints && !play.hints().is_empty() {
        say!("{}: something is legal but looks wrong; --hints says what", scene.path().display());
    }
    if let Some(profile) = profile.as_mut().filter(|_| prints_profile) {
        if options.what_if {
            play.add_what_ifs(profile);
        }
        say!("{profile}");
    }
    outputs.finish(&play, profile.as_ref())?;
    Ok(Status::failed_if(!play.failures().is_empty()))
}

fn summarise(scene: &Scene, play: &Play, Tally { overruns, longest, .. }: Tally) {
    let (machine, name) = (play.machine(), scene.path().display());
    let frames = machine.frame().number;
    let plural = if frames == 1 { "" } else { "s" };
    let overruns = if overruns == 0 { String::new() } else { format!("; {overruns} overran") };
    // A program need not begin its frame at the vertical blank: its figure is the profile's.
    let work = match machine.cpu() {
        Some(_) if let Some(step) = scene.step() => {
            format!(
                ", which are passes of `{step}`, in {} video frames",
                machine.chips().position().frame
            )
        }
        Some(_) if machine.runs_raw_code() => " of raw code".into(),
        Some(_) => String::new(),
        None => format!("; work ended at most {longest} raster lines into a frame"),
    };
    say!("{name}: {frames} frame{plural}{work}{overruns}");
    let found = machine.found_bitmaps();
    found.iter().take(BITMAPS_LISTED).for_each(|bitmap| say!("{name}: found {bitmap}"));
    if let Some(more @ 1..) = found.len().checked_sub(BITMAPS_LISTED) {
        say!("{name}: and {more} more bitmaps");
    }
    if let Some(peaks) = machine.peaks() {
        say!("{name}: at most {peaks}");
    }
    if let Some(result) = machine.exit() {
        say!("{name}: the program exited with result {result} in frame {frames}");
    } else if let Some(waiting) = machine.waiting() {
        say!("{name}: {waiting}");
    } else if let Some(place) = machine.preparing() {
        say!(
            "{name}: the program shows no picture yet: it is still unpacking or calculating, at {place}. Give it more --frames."
        );
    }
}
