//! One run of a program on one machine, with every check on.

use blitbob_analysis::{Checks, DiagnosticKind, Peaks, Target};
use blitbob_system::{Button, Key};

use crate::machine::{Goals, diagnose};
use crate::scene::findings::{Findings, First};
use crate::scene::{MachineOptions, Needs, Play, Scene, Sink};
use crate::{Diagnostic, Error, FrameHash, Machine, Origin, Result};

/// A program that is still running is given so many frames to exit after a click, or Escape.
const FRAMES_TO_EXIT: u64 = 250;
const FRAMES_OF_A_PRESS: u64 = 10;

/// How a run has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Runs,
    /// It was still running, and then exited when it was asked to.
    ExitsWhenAsked,
    Exits(i32),
    /// It has exited for want of a library, or a version of one.
    GivesUp,
    /// Each of these has its message.
    Hangs(String),
    Crashes(String),
    DoesNotLoad(String),
}

impl Ending {
    /// What has gone wrong, if anything has.
    pub fn mishap(&self) -> Option<&str> {
        match self {
            Self::Hangs(text) | Self::Crashes(text) | Self::DoesNotLoad(text) => Some(text),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct Trial {
    /// None for the scene's own machine.
    pub target: Option<Target>,
    pub ending: Ending,
    pub frames: u64,
    pub peaks: Option<Peaks>,
    pub found: Vec<First>,
    /// Its latest request for memory that failed.
    pub refusal: Option<First>,
    /// Each frame's picture, if it showed any planes.
    pub pictures: Vec<Option<FrameHash>>,
}

struct Pictures(Option<Vec<Option<FrameHash>>>);

impl Sink for Pictures {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: self.0.as_ref().map(|_| frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> Result {
        if let Some(pictures) = &mut self.0 {
            let now = play.machine.chips().position().frame;
            let shows =
                !play.machine.probes().found().shown_since(now.saturating_sub(1)).is_empty();
            pictures.push(shows.then(|| play.hash()).transpose()?);
        }
        Ok(())
    }
}

/// The scene with its program and its input, and nothing that judges the pictures or the time.
pub(super) fn scene_for(scene: &Scene, target: Option<Target>) -> Result<Scene> {
    let mut scene = scene.clone().with_checks(Checks::All).with_source(crate::Source::Screen);
    let file = &mut scene.file;
    file.assert.clear();
    file.diagnostics.deny.clear();
    file.diagnostics.expect.clear();
    file.diagnostics.deny_warnings_except = None;
    scene.with_machine(&MachineOptions { like: target, ..MachineOptions::default() })
}

/// An error is the own machine's, and is one of the scene or of something that the stand-in lacks.
pub(super) fn run(scene: &Scene, target: Option<Target>) -> Result<Trial> {
    let scene = scene_for(scene, target)?;
    let mut play = match scene.set_up() {
        Ok(play) => play,
        Err(error) if target.is_none() => return Err(error),
        Err(error) => {
            let ending = Ending::DoesNotLoad(error.root().to_string());
            return Ok(Trial {
                target,
                ending,
                frames: 0,
                peaks: None,
                found: Vec::new(),
                refusal: None,
                pictures: Vec::new(),
            });
        }
    };
    let mut pictures = Pictures(matches!(target, None | Some(Target::Dirty)).then(Vec::new));
    let mut ending = match play.start_up().and_then(|()| play.run(&mut pictures)) {
        Ok(()) => ending_of(&play),
        Err(error) if target.is_none() && !matches!(error.root(), Error::Cpu(_)) => {
            return Err(error);
        }
        Err(error) => mishap_of(&error),
    };
    let (machine, frames) = (&play.machine, play.machine.frame().number);
    let mut found = std::mem::take(&mut play.found);
    if target.is_none()
        && ending == Ending::Runs
        && let Some(more) = ask_to_exit(&scene, machine, &found)
    {
        found = more;
        ending = Ending::ExitsWhenAsked;
    }
    let refusal = diagnose::refusal(machine).map(|it| First::new(frames, false, it, machine));
    Ok(Trial {
        target,
        ending,
        frames,
        peaks: machine.peaks(),
        found: found.firsts,
        refusal,
        pictures: pictures.0.unwrap_or_default(),
    })
}

fn ending_of(play: &Play) -> Ending {
    let machine = &play.machine;
    let hang = || machine.waiting().filter(|it| it.is_hang() && !it.is_closing_loop());
    let has_given_up = play.unmet_need().is_some_and(|need| need.instruction == Origin::Host);
    match machine.exit() {
        _ if has_given_up => Ending::GivesUp,
        Some(result) => Ending::Exits(result),
        None => hang().map_or(Ending::Runs, |hang| Ending::Hangs(hang.to_string())),
    }
}

fn mishap_of(error: &Error) -> Ending {
    let text = match error {
        Error::InFrame { error, .. } if !matches!(**error, Error::Scene(_)) => error.to_string(),
        _ => error.root().to_string(),
    };
    if error.is_no_step() || matches!(error.root(), Error::Invalid(crate::Invalid::NoStart { .. }))
    {
        Ending::Hangs(text)
    } else {
        Ending::Crashes(text)
    }
}

/// Gives all that has been found by the program's exit, if a click or Escape brings that about.
fn ask_to_exit(scene: &Scene, machine: &Machine, found: &Findings) -> Option<Findings> {
    machine.peaks()?;
    let escape = Key::named("escape");
    [(&[Button::Left][..], &[][..]), (&[], escape.as_slice())].into_iter().find_map(
        |(buttons, keys)| {
            let (mut machine, mut found) = (machine.clone(), found.clone());
            *machine.goals_mut() = Goals::default();
            for frame in 0..FRAMES_TO_EXIT {
                let is_pressed = frame < FRAMES_OF_A_PRESS;
                machine.input().hold_mouse(if is_pressed { buttons } else { &[] });
                machine.input().hold_keys(if is_pressed { keys } else { &[] });
                let number = machine.run_frame().ok()?.number;
                found.add_frame(&machine, number, &scene.file.diagnostics);
                if machine.exit().is_some() {
                    return Some(found);
                }
            }
            None
        },
    )
}

/// The last instruction that a run on the scene's own machine and one on a dirty machine have in
/// common, if they part by a `frame`.
pub(super) fn parting(scene: &Scene, frame: u64) -> Result<Option<Diagnostic>> {
    let scenes = [scene_for(scene, None)?, scene_for(scene, Some(Target::Dirty))?]
        .map(|it| it.with_checks(Checks::None));
    let (mut own_play, mut dirty_play) = (scenes[0].start()?, scenes[1].start()?);
    let next_frame = |play: &mut Play| {
        play.machine.take_instructions();
        // A crash ends its list, which is all that matters here.
        play.run_frame().unwrap_or_default();
        play.machine
            .take_instructions()
            .iter()
            .map(|ran| ran.instruction.address)
            .collect::<Vec<_>>()
    };
    for _ in 0..frame {
        let (own, dirty) = (next_frame(&mut own_play), next_frame(&mut dirty_play));
        let common = own.iter().zip(&dirty).take_while(|(own, dirty)| own == dirty).count();
        if let Some(&last) = own[..common].last().filter(|_| common < own.len().min(dirty.len())) {
            let instruction = Origin::Cpu(last);
            let text = format!(
                "{} goes another way when memory and registers hold rubbish",
                own_play.machine.names().origin(instruction)
            );
            return Ok(Some(Diagnostic::plain(DiagnosticKind::Machine, instruction, text)));
        }
    }
    Ok(None)
}
