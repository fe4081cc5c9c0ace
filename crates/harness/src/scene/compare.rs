//! Comparing two builds: whether they show the same pictures, and where their time goes.

use std::fmt;
use std::path::{Path, PathBuf};

use blitbob_art::Picture;
use blitbob_report::{ContactSheet, Contrast, Profile, Report};
use serde_json::json;

use super::again::{Reporter, frames_to_report};
use super::keys::DiagnosticKeys;
use super::{Needs, Play, Scene, Sink, evidence};
use crate::failure::Subject;
use crate::golden::explanation::Mismatch;
use crate::limits::MAX_FRAMES;
use crate::{Error, Failure, FrameHash, Result};

/// A build that lags behind the other gets so many times the frames, and so many more, to catch up.
const LAG_FACTOR: u64 = 4;
const LAG_FRAMES: u64 = 500;
const FIRST_FRAMES_REPORTED: u64 = 8;

/// What [`Scene::compare`] has found. It prints as text.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The old build and the new.
    pub builds: [PathBuf; 2],
    /// The symbol whose arrivals the frames count.
    pub step: Option<String>,
    /// How many pictures were the same: one for each pass, or else one for each change.
    pub pictures: u64,
    /// The frame that each build had then come to.
    pub frames: [u64; 2],
    /// The first picture that differs, in the new build's frame.
    pub difference: Option<Failure>,
    /// What else there is to know, such as that a program has exited.
    pub notes: Vec<String>,
    /// The page that has both side by side.
    pub report: PathBuf,
    contrast: Contrast,
}

/// One build's pictures, one after another.
struct Reel<'a> {
    play: Box<Play<'a>>,
    latest: Option<FrameHash>,
    crash: Option<Error>,
}

impl<'a> Reel<'a> {
    fn of(scene: &'a Scene) -> Result<Self> {
        // Most messages about a program's start leave it to be understood which program is meant.
        let named = |error| match (error, scene.program_path()) {
            (error @ (Error::Program(_) | Error::File(_)), _) | (error, None) => error,
            (error, Some(path)) => Error::Program(format!("{}: {error}", path.display())),
        };
        let mut play = scene.start().map_err(named)?;
        play.provide(Needs { next_picture: Some(1), ..Needs::default() }, 1);
        Ok(Self { play: Box::new(play), latest: None, crash: None })
    }

    fn frame(&self) -> u64 {
        self.play.machine.frame().number
    }

    /// The next pass's, or else the next that differs, if that comes by the frame `last`.
    fn next(&mut self, last: u64) -> Result<Option<FrameHash>> {
        while self.frame() < last && self.crash.is_none() {
            match self.play.run_frame() {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => {
                    self.crash = Some(error);
                    break;
                }
            }
            let hash = self.play.hash()?;
            let is_repeat = self.latest.replace(hash).is_some_and(|it| it.shows_the_same(&hash));
            if self.play.scene.step().is_some() || !is_repeat {
                return Ok(Some(hash));
            }
        }
        Ok(None)
    }

    /// Why it has shown no further picture.
    fn ending(&self) -> String {
        let machine = &self.play.machine;
        match (&self.crash, machine.exit(), machine.waiting()) {
            (Some(crash), ..) => format!("it stops: {crash}"),
            (_, Some(result), _) => format!("it exits with {result} in frame {}", self.frame()),
            (.., waiting) => {
                let waiting = waiting.map(|it| format!(", and {it}")).unwrap_or_default();
                format!("its picture stays the same up to frame {}{waiting}", self.frame())
            }
        }
    }
}

/// How far two builds agree.
struct Agreement {
    pictures: u64,
    /// The frames of the first pictures that differ, or else the last that were run.
    frames: [u64; 2],
    parting: Option<Parting>,
    notes: Vec<String>,
}

enum Parting {
    Pictures,
    /// One goes no further, for this reason.
    Ending(String),
}

fn agreement(scenes: &[Scene; 2], frames: u64) -> Result<Agreement> {
    let mut reels = [Reel::of(&scenes[0])?, Reel::of(&scenes[1])?];
    let (mut pictures, mut matched) = (0, [1; 2]);
    let (mut changes, mut latest) = (0, None::<FrameHash>);
    let parting = loop {
        let mut next = [reels[0].next(frames)?, reels[1].next(frames)?];
        if next == [None; 2] {
            break None;
        }
        for (reel, hash) in reels.iter_mut().zip(&mut next).filter(|(_, hash)| hash.is_none()) {
            *hash = reel.next(reel.play.scene.frames)?;
        }
        match next {
            [Some(old), Some(new)] => {
                matched = [old.frame(), new.frame()];
                changes +=
                    u64::from(!latest.replace(old).is_some_and(|it| it.shows_the_same(&old)));
                if !old.shows_the_same(&new) {
                    break Some(Parting::Pictures);
                }
            }
            [None, _] => {
                break Some(Parting::Ending(format!(
                    "the old build has no further picture: {}",
                    reels[0].ending()
                )));
            }
            [_, None] => {
                break Some(Parting::Ending(format!(
                    "the new build has no further picture: {}",
                    reels[1].ending()
                )));
            }
        }
        pictures += 1;
    };
    let parting = match (parting, [0, 1].map(|n| reels[n].crash.is_some())) {
        (None, [true, _]) if let Some(crash) = reels[1].crash.take() => return Err(crash),
        (None, [true, false]) => Some(Parting::Ending(format!(
            "only the new build goes on; as for the old, {}",
            reels[0].ending()
        ))),
        (None, [false, true]) => Some(Parting::Ending(format!(
            "only the old build goes on; as for the new, {}",
            reels[1].ending()
        ))),
        (parting, _) => parting,
    };
    // Two builds that never get their input would agree on little.
    if let Some(reel) = reels.iter().find(|_| parting.is_none()) {
        reel.play.refuse_unmet_cue()?;
    }
    let mut notes = Vec::new();
    let late = scenes[0]
        .telling_frames()
        .into_iter()
        .map(|frame| *frame)
        .filter(|&frame| frame > frames)
        .min();
    notes.extend(late.map(|frame| {
        format!("the input from frame {frame} on comes after the frames that are compared")
    }));
    for (reel, name) in reels.iter().zip(["old", "new"]) {
        let machine = &reel.play.machine;
        notes.extend(machine.exit().map(|result| {
            format!("the {name} build exits with {result} in frame {}", reel.frame())
        }));
        notes.extend(
            reel.play
                .unmet_need()
                .map(|need| format!("the {name} build does not run as it is meant to: {need}")),
        );
    }
    if changes < 2 && parting.is_none() {
        let waiting =
            reels[1].play.machine.waiting().map(|it| format!("; {it}")).unwrap_or_default();
        notes.push(format!("the picture never changes, so little has been compared{waiting}"));
    }
    let is_whole = parting.is_none() && pictures < 2;
    Ok(Agreement {
        pictures,
        frames: if is_whole { [reels[0].frame(), reels[1].frame()] } else { matched },
        parting,
        notes,
    })
}

/// Runs a build up to a frame, for its profile and for its picture of that frame.
struct Study {
    last: u64,
    is_wrong: bool,
    reporter: Option<Reporter>,
    sheet: ContactSheet,
    picture: Option<Picture>,
}

impl Sink for Study {
    fn needs(&self, frame: u64) -> Needs {
        let reported = self.reporter.as_ref().map(|it| it.needs(frame)).unwrap_or_default();
        Needs { next_picture: Some(frame), ..reported }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        let frame = play.machine.frame().number;
        self.reporter.iter_mut().try_for_each(|reporter| reporter.frame(play))?;
        self.sheet.add(frame, self.is_wrong && frame == self.last, || play.picture())?;
        if frame == self.last {
            self.picture = Some(play.picture()?);
        }
        Ok(())
    }

    fn last_frame(&self) -> u64 {
        self.last
    }
}

impl Study {
    fn run<'a>(&mut self, scene: &'a Scene) -> Result<(Play<'a>, Profile)> {
        let mut play = scene.start()?;
        play.blamed.extend((self.is_wrong && self.reporter.is_some()).then_some(self.last));
        play.machine.start_profile();
        // A crash has been told of already.
        play.run(self).or_else(|error| if play.is_broken() { Ok(()) } else { Err(error) })?;
        let profile = play.machine.profile().ok_or(crate::Invalid::NeedsBlits("a profile"))?;
        Ok((play, profile))
    }
}

impl Scene {
    /// It keeps its machine and its input, judges nothing, and can go on for longer.
    fn for_comparing(&self, program: &Path) -> Self {
        let mut scene = self.clone().with_program(program);
        scene.file.assert.clear();
        scene.file.diagnostics = DiagnosticKeys::default();
        if self.step().is_none() {
            scene.frames = (LAG_FACTOR * self.frames + LAG_FRAMES).min(MAX_FRAMES);
        }
        scene
    }

    /// Runs two builds in the place of its program, with its machine and its input. They are the
    /// same if they show the same pictures in the same order. The report, and the pictures that
    /// differ, go into the folder `out`.
    pub fn compare(&self, old: &Path, new: &Path, out: &Path) -> Result<Comparison> {
        let scenes = [old, new].map(|program| self.for_comparing(program));
        let Agreement { pictures, frames, parting, mut notes } = agreement(&scenes, self.frames)?;
        evidence::clear(out, &self.inputs)?;
        let is_wrong = parting.is_some();
        let title = format!("{} beside {}", new.display(), old.display());
        let reporter = Reporter::new(
            Report::new(&title),
            frames_to_report([frames[1]], 1..frames[1].min(FIRST_FRAMES_REPORTED)),
        );
        let study = |last, reporter| Study {
            last,
            is_wrong,
            reporter,
            sheet: ContactSheet::default(),
            picture: None,
        };
        let (mut of_old, mut of_new) = (study(frames[0], None), study(frames[1], Some(reporter)));
        let (_, old_profile) = of_old.run(&scenes[0])?;
        let (play, new_profile) = of_new.run(&scenes[1])?;

        let mut difference = None;
        if let Some(parting) = parting {
            let failure =
                difference.insert(Failure::new(Subject::Golden, frames[1], String::new()));
            let both = of_old.picture.as_ref().zip(of_new.picture.as_ref());
            match (parting, both.and_then(|(old, new)| Mismatch::between(old, new))) {
                (Parting::Ending(why), _) => failure.text = format!("after this, {why}"),
                (Parting::Pictures, mismatch) => {
                    failure.text = format!("differs from the old build's frame {}: ", frames[0]);
                    if let Some(mismatch) = mismatch {
                        mismatch.explain(failure, &*play.witness()?, &self.source)?;
                        mismatch.save(
                            failure,
                            &evidence::spared_stem(self, out, frames[1])?,
                            ["old", "new"],
                        )?;
                    }
                }
            }
            if self.step().is_none() && !self.file.events.is_empty() {
                let symbol =
                    scenes[0].clone().with_frames(self.frames)?.likely_step().ok().flatten();
                notes.push(format!(
                    "the input is timed in video frames, so a quicker build gets it in another pass; try --step {}",
                    symbol.as_deref().unwrap_or("SYMBOL")
                ));
            }
        }
        let mut comparison = Comparison {
            builds: [old.into(), new.into()],
            step: self.step().map(String::from),
            pictures,
            frames,
            difference,
            notes,
            report: PathBuf::new(),
            contrast: Contrast::between(&old_profile, &new_profile),
        };
        let mut report = of_new.reporter.map_or_else(|| Report::new(&title), |it| it.report);
        report.set_profile(&new_profile);
        report.add_comparison(&comparison.summary(), &comparison.contrast);
        report.add_sheet(&of_new.sheet)?;
        Failure::add_all(comparison.difference.as_slice(), &mut report);
        comparison.report = evidence::save_report(&report, self, out)?;
        Ok(comparison)
    }
}

impl Comparison {
    /// Whether both show the same pictures in the same order.
    pub fn is_same(&self) -> bool {
        self.difference.is_none()
    }

    fn summary(&self) -> String {
        let Self { pictures, frames: [old, new], .. } = self;
        match (&self.step, self.is_same()) {
            (Some(step), true) => format!("same: the pictures of {pictures} passes of `{step}`"),
            (Some(step), false) => format!("DIFFERENT: in pass {} of `{step}`", pictures + 1),
            (None, true) => format!(
                "same: {pictures} pictures in the same order, by frame {old} of the old build and {new} of the new"
            ),
            (None, false) => format!("DIFFERENT: in picture {}", pictures + 1),
        }
    }

    /// As the JSON that the manual describes.
    pub fn to_json(&self) -> String {
        let [old, new] = self.builds.each_ref().map(|path| path.display().to_string());
        let difference = self.difference.as_ref().map(|failure| {
            let files = failure
                .pictures
                .iter()
                .map(|(kind, path)| (kind.to_string(), json!(path.display().to_string())));
            json!({
                "frame": failure.frame(),
                "message": failure.to_string(),
                "pixel": failure.pixel.as_ref().map(|(at, _)| at),
                "pictures": files.collect::<serde_json::Map<_, _>>(),
            })
        });
        let all = json!({
            "version": 1,
            "old": old,
            "new": new,
            "step": self.step,
            "same": self.is_same(),
            "pictures": self.pictures,
            "old_frames": self.frames[0],
            "new_frames": self.frames[1],
            "difference": difference,
            "notes": self.notes,
            "time": self.contrast,
            "report": self.report.display().to_string(),
        });
        format!("{all:#}\n")
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        self.difference.iter().try_for_each(|failure| writeln!(f, "{failure}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        write!(f, "{}\nreport {}", self.contrast, self.report.display())
    }
}
