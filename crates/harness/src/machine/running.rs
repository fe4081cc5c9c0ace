//! Running a frame in parts, between which a scene or a debugger has its turn.

use std::collections::VecDeque;

use blitbob_blitter::Slots;
use blitbob_system::Stop;

use super::{Machine, blanks, diagnose, goals};
use crate::limits::MAX_START_FRAMES;
use crate::{Invalid, Result};

/// Any pass of a game does more than fits in half a raster line.
const SHORTEST_PASS: Slots = Slots(113);

/// Why a part of a frame has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    FrameOver,
    /// A video frame has ended within a game's pass.
    VideoFrame,
    /// A place has been reached that the scene waits for.
    Cue,
    /// The time is over, or the debugger's breakpoint or watch has come.
    Break(Stop),
}

/// Where a machine is whose frames are a game's passes.
#[derive(Clone, Debug, Default)]
pub(super) struct Passes {
    /// The video frame in which the present one began.
    pub first_video_frame: u64,
    /// The 68000 is at the step that ends it.
    is_at_step: bool,
    /// It has been there before, so the start-up is over.
    pub has_stepped: bool,
    /// How many in a row have been too short to be passes.
    spins: u8,
    /// The numbers and the starts of the latest ones, the latest first.
    starts: VecDeque<(u64, Slots)>,
}

impl Passes {
    fn note(&mut self, number: u64, start: Slots) {
        const REMEMBERED: usize = 1024;
        self.starts.truncate(REMEMBERED);
        self.starts.push_front((number, start));
    }

    /// The one that was running at a time, if that is known.
    pub fn pass_at(&self, time: Slots) -> Option<u64> {
        self.starts.iter().find(|(_, start)| *start <= time).map(|&(number, _)| number)
    }
}

/// Runs on with the present frame, or begins the next. A frame of the sprite handler's has no parts.
pub(crate) fn run_part(machine: &mut Machine, until: Slots) -> Result<Pause> {
    if !machine.frames.is_running {
        machine.probes.begin_frame();
    }
    let paused = if machine.handler.wants_blanks() {
        blanks::play_frame(machine).map(|()| Pause::FrameOver)
    } else {
        run_program(machine, until)
    };
    // What led up to an error is worth having.
    if matches!(paused, Ok(Pause::FrameOver) | Err(_)) {
        end_frame(machine, paused.is_ok());
    }
    paused.map_err(|error| machine.handler.with_name(error))
}

fn end_frame(machine: &mut Machine, is_whole: bool) {
    let counts_passes = machine.goals.step.is_some();
    if !counts_passes || !is_whole {
        diagnose::judge_video_frame(machine);
    }
    let Machine { amiga, probes, os, frames, .. } = machine;
    let chips = amiga.chips();
    let end = if counts_passes { chips.cpu_ready() } else { chips.frame_start() };
    let mut record = std::mem::take(&mut frames.finished.record);
    probes.end_frame(end, chips, &mut record);
    if let Some(os) = os {
        frames.open.printed = std::mem::take(&mut os.printed).since(0);
    }
    frames.finish(record);
    if is_whole {
        diagnose::look_for_hang_on_unrun_blit(machine);
    }
}

fn begin_frame(machine: &mut Machine) {
    blanks::connect(machine);
    let chips = machine.amiga.chips();
    let start = if machine.goals.step.is_some() {
        machine.handler.next_blank = machine.handler.next_blank.max(1);
        chips.cpu_ready()
    } else {
        // After an error, the rest of the video frame has yet to run.
        machine.handler.next_blank +=
            u64::from(chips.position().frame >= machine.handler.next_blank);
        chips.frame_start()
    };
    machine.frames.passes.first_video_frame = chips.position().frame;
    if machine.goals.step.is_some() && machine.frames.passes.has_stepped {
        machine.frames.passes.note(machine.frames.next_number(), start);
        machine.probes.begin_pass(machine.frames.next_number(), start);
    }
    machine.frames.start();
    machine.probes.start_frame_at(start);
}

fn run_program(machine: &mut Machine, until: Slots) -> Result<Pause> {
    if !machine.frames.is_running {
        begin_frame(machine);
        if goals::take_cues_at_step(machine) {
            return Ok(Pause::Cue);
        }
    }
    loop {
        let counts_passes = machine.goals.step.is_some();
        if machine.chips().position().frame >= machine.handler.next_blank {
            return if counts_passes { end_video_frame(machine) } else { Ok(Pause::FrameOver) };
        } else if std::mem::take(&mut machine.frames.passes.is_at_step) {
            return end_pass(machine);
        }
        let reached = goals::run(machine, until)?;
        machine.frames.passes.is_at_step = reached.is_step;
        let breaks = &machine.goals.breaks;
        match reached.stop {
            Stop::Breakpoint(at) if breaks.breakpoints.contains(&at) => {
                return Ok(Pause::Break(reached.stop));
            }
            Stop::Watch(_) | Stop::Time => return Ok(Pause::Break(reached.stop)),
            // The stand-in's writes are not watched, so a debugger must look for itself.
            Stop::Trap(_) if !breaks.watches.is_empty() => return Ok(Pause::Break(reached.stop)),
            _ if reached.is_cue => return Ok(Pause::Cue),
            _ => {}
        }
    }
}

fn end_pass(machine: &mut Machine) -> Result<Pause> {
    let lasted = machine.chips().cpu_ready() - machine.probes.open_record().start;
    let passes = &mut machine.frames.passes;
    passes.spins = if passes.has_stepped && lasted < SHORTEST_PASS { passes.spins + 1 } else { 0 };
    passes.has_stepped = true;
    if passes.spins < 2 {
        Ok(Pause::FrameOver)
    } else {
        Err(Invalid::SpinningStep(machine.goals.step.clone().unwrap_or_default()).into())
    }
}

fn end_video_frame(machine: &mut Machine) -> Result<Pause> {
    machine.handler.next_blank += 1;
    diagnose::judge_video_frame(machine);

    if machine.exit().is_some() {
        return Ok(Pause::FrameOver);
    } else if machine.video_frames_in_pass() < MAX_START_FRAMES {
        return Ok(Pause::VideoFrame);
    }
    Err(Invalid::NoStep {
        symbol: machine.goals.step.clone().unwrap_or_default(),
        what: if machine.frames.passes.has_stepped { "did not come again" } else { "did not come" },
        waiting: machine.waiting().map(|waiting| format!("; {waiting}")).unwrap_or_default(),
    }
    .into())
}

/// Makes each arrival at `step` begin a frame. A machine that has run some frames is at one.
pub(crate) fn count_passes(machine: &mut Machine, step: &str) {
    machine.goals.step = Some(step.into());
    if machine.frame().number > 0 {
        machine.frames.passes.has_stepped = true;
        machine.amiga.leave_breakpoint();
    }
}
