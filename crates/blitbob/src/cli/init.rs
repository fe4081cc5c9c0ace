//! `init`: a first scene for a program, with its goldens.

use blitbob::art::write_file;
use blitbob::harness::{Needs, Play, ProgramOptions, Sink, TestOptions, Waiting, evidence_folder};
use blitbob::{Error, Scene};

use crate::arguments::InitOptions;
use crate::{Result, Status, complain, say};

const USUAL_FRAMES: u64 = 500;
/// A program may take so many frames to unpack, and is looked at once in so many.
const LONGEST_PREPARATION: u64 = 20_000;
const LOOK_EVERY: u64 = 50;

/// How many frames the program works for before it shows anything.
fn preparation(scene: &Scene) -> std::result::Result<u64, Error> {
    let scene = scene.clone().with_frames(LONGEST_PREPARATION)?;
    let (mut play, mut frames) = (scene.start()?, 0);
    // The trial that follows tells of a crash.
    while (0..LOOK_EVERY).all(|_| play.run_frame().is_ok_and(|goes_on| goes_on))
        && play.machine().preparing().is_some()
    {
        frames += LOOK_EVERY;
    }
    Ok(frames)
}

/// Looks for the first picture that has more than one colour.
#[derive(Default)]
struct FirstPicture(Option<u64>);

impl Sink for FirstPicture {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: self.0.is_none().then_some(frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> std::result::Result<(), Error> {
        if self.0.is_none() {
            let colours = play.picture()?.to_rgb();
            let shows = colours.iter().any(|colour| *colour != colours[0]);
            self.0 = shows.then_some(play.machine().frame().number);
        }
        Ok(())
    }
}

/// The assertion that keeps how a trial ended, if it did. A program that has failed is refused.
fn ending(play: &Play, has_shown: bool) -> std::result::Result<Option<String>, String> {
    let (machine, frame) = (play.machine(), play.machine().frame().number);
    match (machine.exit(), machine.waiting().filter(Waiting::is_hang)) {
        (Some(result), _) if result != 0 && !has_shown => Err(format!(
            "the program exited with result {result} in frame {frame}, and had shown nothing"
        )),
        (Some(result), _) => {
            say!(
                "The program exited with result {result} in frame {frame}; the scene asserts that."
            );
            Ok(Some(format!("exit = {result}")))
        }
        (None, None) if let Some(place) = machine.preparing().filter(|_| !has_shown) => {
            Err(format!(
                "after {frame} frames the program is still unpacking or calculating, at {place}"
            ))
        }
        (None, Some(hang)) if !hang.is_closing_loop() => Err(hang.to_string()),
        (None, Some(hang)) if !machine.runs_raw_code() => {
            complain!("warning: {hang}; the scene asserts that");
            Ok(Some("hangs = true".into()))
        }
        _ => Ok(None),
    }
}

pub fn run(options: &InitOptions) -> Result {
    let &InitOptions { ref program, frames, ref step, machine } = options;
    let path = program.with_extension("toml");
    if let Some(taken) = [&path, &path.with_extension("golden")].iter().find(|it| it.exists()) {
        return Err(format!("{} is there already", taken.display()).into());
    }
    let mut fitted = ProgramOptions::default();
    fitted.step.clone_from(step);
    let trial = machine.fit(Scene::of_program(program, &fitted)?)?;
    let blank = if frames.is_none() && step.is_none() { preparation(&trial)? } else { 0 };
    let trial = trial.with_frames(frames.unwrap_or(blank + USUAL_FRAMES))?;
    let (mut play, mut first) = (trial.start()?, FirstPicture::default());
    play.run(&mut first)?;
    let ending = match play.unmet_need() {
        Some(need) => Err(need.to_string()),
        None => ending(&play, first.0.is_some()),
    };
    let ending = ending.map_err(|why| {
        play.hints().iter().for_each(|hint| complain!("hint: {hint}"));
        format!("{}: {why}; so no scene was written", program.display())
    })?;

    let last = play.machine().frame().number;
    let mut pictured = [1, 2, 3]
        .map(|quarters| (blank + last.saturating_sub(blank) * quarters / 4).clamp(1, last.max(1)))
        .to_vec();
    pictured.dedup();
    // A JSON string is also a TOML one.
    let name = serde_json::json!(program.file_name().unwrap_or_default().to_string_lossy());
    let warned: Vec<_> = play.kinds_warned_of().map(|kind| kind.to_string()).collect();
    let ending = ending.map(|key| format!("assert = [{{ {key} }}]\n")).unwrap_or_default();
    let offer = if step.is_some() { None } else { trial.likely_step()? };
    let counting = match (step, &offer) {
        (Some(step), _) => format!("program.step = {}\n", serde_json::json!(step)),
        (None, Some(step)) => format!(
            "# With this, frames count the game's own passes, and a quicker or slower build still passes.\n\
             # Bless again after turning it on.\n# program.step = {}\n",
            serde_json::json!(step)
        ),
        (None, None) => {
            "# With this, a slower start-up moves no frame. Bless again after turning it on.\n\
                         # program.start = \"take-over\"\n"
                .into()
        }
    };
    let machine = machine.to_toml();
    let text = format!(
        "frames = {last}\n\
         program.file = {name}\n\
         {counting}\
         machine = {machine}\n\
         \n\
         # press = [\"fire@50\", \"right@60-120\"]\n\
         {ending}\
         # A kind of warning that this build does not give fails the test.\n\
         diagnostics.deny_warnings_except = {warned:?}\n\
         \n\
         # Pictures of these frames, and a hash of every one.\n\
         golden = {{ frames = {pictured:?}, hashes = true }}\n"
    );
    let mut blessing = TestOptions::new(evidence_folder("blitbob-out".as_ref(), &path));
    blessing.bless = true;
    let verdict = Scene::parse(&path, &text)?.test(&blessing)?;
    verdict.warnings.iter().for_each(|warning| complain!("warning: {warning}"));
    if let Some(failure) = verdict.failures.first() {
        return Err(format!("{}: {failure}; so no scene was written", program.display()).into());
    }
    write_file(&path, text)?;
    [&path].into_iter().chain(&verdict.blessed).for_each(|path| say!("wrote {}", path.display()));
    say!("Look at the pictures. From now on, `blitbob test {}` compares them.", path.display());
    if let Some(step) = offer {
        say!(
            "`{step}` is reached once a pass. For goldens that outlast a change of speed, turn on `program.step` in the scene."
        );
    }
    Ok(Status::Good)
}
