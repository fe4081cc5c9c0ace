//! A scene in progress.

use crate::Invalid;
use std::collections::BTreeMap;

use super::keys::{AssertKeys, At, BufferingName, EventKeys, FieldValue, Rule};
use crate::Detail;
use crate::machine::{addresses, capture, forth, program};
use blitbob_art::Picture;
use blitbob_helios::Helios;
use blitbob_os::Printed;

use super::findings::Findings;
use super::sprites::{Actor, Cast};
use super::{Needs, Scene, Sink, source_text};
use crate::limits::MAX_START_FRAMES;
use crate::machine::Start;
use crate::{
    Check, Diagnostic, DiagnosticKind, Error, Failure, FrameHash, Machine, Result, Source,
};

const PARTIAL: &str = "a frame is too long to record whole, so traces and reports lack its end";

/// A [`Scene`] on its machine, run frame by frame.
#[derive(Debug)]
pub struct Play<'a> {
    pub(super) scene: &'a Scene,
    pub(super) machine: Machine,
    cast: Cast,
    events: BTreeMap<u64, Vec<&'a At<EventKeys>>>,
    /// By frame. Those of frame 0 are for every frame.
    pub(super) checks: BTreeMap<u64, Vec<(&'a At<AssertKeys>, Check)>>,
    /// The assertions of output, exit and hangs that are due in a frame.
    pub(super) about_program: BTreeMap<u64, Vec<&'a At<AssertKeys>>>,
    pub(super) found: Findings,
    /// Whether a blit has written to a declared bitmap, or `None` before the first blit.
    pub(super) on_target: Option<bool>,
    /// All that has been printed, as far as it is kept, and how much of that has been taken.
    pub(super) output: Printed,
    taken: usize,
    pub(super) checks_made: u64,
    /// The last frame before this play began, which is 0 unless it was resumed.
    pub(super) resumed_after: u64,
    /// It gives a verdict, so nothing may be left out, even if the scene was cut short.
    pub(super) is_test: bool,
    over: bool,
    /// It has ended in an error.
    pub(super) is_broken: bool,
}

impl Scene {
    /// Sets a machine up as the scene says, ready for frame 1.
    pub fn start(&self) -> Result<Play<'_>> {
        let (mut machine, mut warnings) = (self.new_machine()?, Vec::new());
        machine.set_detail(Detail::Off);
        let heap = self.fill_memory(&mut machine, &mut warnings)?;
        let mut actors = Vec::new();
        if self.has_helios() {
            let started = machine.start_helios(heap);
            let helios = match &self.file.machine {
                Some(keys) => self.blame(keys, started)?,
                None => started?,
            };
            helios.set(&mut machine, Helios::FRAMERATE, self.file.framerate.unwrap_or(1));
            if self.uses_forth {
                machine.start_forth(self.file.seed)?;
            }
            actors = self.make_sprites(&mut machine, &mut warnings)?;
            forth::name_bitmaps_in_forth(&mut machine)?;
            if let Some(kind) = &self.file.handler {
                self.blame(kind, machine.set_handler(**kind))?;
            }
            // A whole program turns the handler on when it has made its display.
            if self.file.forth.is_some() && capture::slices(&machine)?.is_empty() {
                helios.set_on(&mut machine, false);
            }
        }
        self.mount_folders(&mut machine);
        if let Some(name) = &self.file.forth {
            let (path, bytes) = self.open(name)?;
            machine.forth()?.start(
                &mut machine,
                &path.display().to_string(),
                &source_text(&path, &bytes)?,
            )?;
        }
        for &(actor, keys) in &actors {
            self.set_fields(&mut machine, actor, &keys.fields, |value| {
                matches!(value, FieldValue::Word(_))
            })?;
        }
        let named =
            actors.iter().filter_map(|(actor, keys)| Some((keys.name.as_deref()?.clone(), *actor)));
        let mut play = Play::new(self, machine, named.collect(), warnings);
        let routines = self.file.diagnostics.deny.iter().filter_map(Rule::routine);
        play.machine.goals_mut().routines = routines.map(|name| String::clone(name)).collect();
        play.run_to_start()?;
        play.prepare().map(|()| play)
    }

    /// Goes on with a machine that this scene made, such as one from a snapshot.
    pub fn resume(&self, mut machine: Machine) -> Result<Play<'_>> {
        // Setting up is deterministic, so doing it again finds where each sprite is.
        let Play { cast, machine: fresh, .. } = self.start()?;
        let stranger =
            |(name, actor): (&String, &Actor)| machine.handler().name_of(actor.address) != *name;
        if cast.iter().any(stranger) {
            return Err(Invalid::OtherMachine(self.path.clone()).into());
        }
        self.mount_folders(&mut machine);
        machine.handler_mut().take_sounds_from(fresh.handler());
        let mut play = Play::new(self, machine, cast, Vec::new());
        play.prepare().map(|()| play)
    }

    /// The handler alone, in hidden buffers, can make no mistake that needs a record of its blits.
    pub(super) fn detail(&self) -> Detail {
        let file = &self.file;
        let mut slices = file.slice.iter().chain(file.slices.values());
        let needs_blits = file.program.is_some()
            || !file.load.is_empty()
            || file.diagnostics.judges()
            || file.events.iter().any(|event| !event.registers.is_empty())
            || slices.any(|slice| matches!(slice.buffering, Some(BufferingName::Single)))
            || file.assert.iter().any(|keys| keys.max_slots.is_some())
            || file.golden.as_ref().is_some_and(|golden| golden.timing);
        if needs_blits { Detail::Blits } else { Detail::Off }
    }
}

impl<'a> Play<'a> {
    fn new(scene: &'a Scene, mut machine: Machine, cast: Cast, warnings: Vec<String>) -> Self {
        machine.set_detail(scene.detail());
        Self {
            scene,
            resumed_after: machine.frame().number,
            machine,
            cast,
            events: BTreeMap::new(),
            checks: BTreeMap::new(),
            about_program: BTreeMap::new(),
            found: Findings::new(warnings),
            on_target: None,
            output: Printed::default(),
            taken: 0,
            checks_made: 0,
            is_test: false,
            over: false,
            is_broken: false,
        }
    }

    /// Runs the frames before frame 1, which all count as frame 0.
    fn run_to_start(&mut self) -> Result {
        let scene = self.scene;
        let Some((name, start)) = scene.chosen_start() else { return Ok(()) };
        if let (Start::Reaching(place), false) =
            (&start, program::has_symbols_to_come(&self.machine))
        {
            scene.blame(name, addresses::address(&self.machine, place))?;
        }
        self.machine.goals_mut().start = Some(start);
        for _ in 0..MAX_START_FRAMES {
            self.advance(0)?;
            if self.machine.goals().start.is_none() {
                self.machine.restart_count();
                return scene.declare_bitmaps(&mut self.machine, &mut self.found.warnings);
            } else if self.machine.exit().is_some() {
                return scene
                    .refuse(name, format!("the program exited before its start, `{}`", **name));
            }
        }
        if let Some(Start::Reaching(place)) = &self.machine.goals().start {
            scene.blame(name, addresses::address(&self.machine, place))?;
        }
        let waiting =
            self.machine.waiting().map(|waiting| format!("; {waiting}")).unwrap_or_default();
        scene.refuse(
            name,
            format!("the start, `{}`, did not come in {MAX_START_FRAMES} frames{waiting}", **name),
        )
    }

    /// Sorts the events and assertions by frame, and finds the mistakes in them.
    fn prepare(&mut self) -> Result {
        let scene = self.scene;
        for event in &scene.file.events {
            scene.check_event(&self.machine, &self.cast, event)?;
            self.events.entry(*event.frame).or_default().push(event);
        }
        for keys in &scene.file.assert {
            if let Some(frame) = &keys.frame
                && (keys.output.is_some() || keys.exit.is_some() || keys.hangs.is_some())
            {
                self.about_program.entry(**frame).or_default().push(keys);
            }
            let made = scene.checks(&self.cast, keys)?.into_iter().map(|check| (keys, check));
            self.checks
                .entry(keys.frame.as_deref().copied().unwrap_or(0))
                .or_default()
                .extend(made);
        }
        if !program::has_symbols_to_come(&self.machine) {
            self.check_routines()?;
        }
        self.found.warnings.extend(scene.idle_keys());
        if scene.file.assert.iter().any(|keys| keys.max_load.is_some()) {
            self.machine.start_loads();
        }
        // A program's bitmaps are found as it runs.
        if let (Some(capture), Source::Named(_) | Source::View, None) =
            (&scene.file.capture, &scene.source, &scene.file.program)
        {
            scene.blame(capture, self.machine.picture(&scene.source))?;
        }
        Ok(())
    }

    pub(super) fn check_routines(&self) -> Result {
        let diagnostics = &self.scene.file.diagnostics;
        let mut names = diagnostics.deny.iter().chain(&diagnostics.allow).filter_map(Rule::routine);
        names.try_for_each(|name| {
            self.scene.blame(name, addresses::check_routine(&self.machine, name))
        })
    }

    /// Whether the run has ended in an error of its own, such as a crash.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// The first sign that the program needs a later Amiga, or a library that is not there.
    pub fn unmet_need(&self) -> Option<&Diagnostic> {
        self.found.unmet_need.as_ref()
    }

    /// The kinds of warning that the run has given so far, whether or not they failed it.
    pub fn kinds_warned_of(&self) -> impl Iterator<Item = DiagnosticKind> {
        self.found.warned.iter().copied()
    }

    pub(super) fn warned_frames(&self) -> impl Iterator<Item = u64> {
        self.found.warned_frames().into_iter()
    }

    /// The hash of [`picture`](Self::picture).
    pub fn hash(&self) -> Result<FrameHash> {
        FrameHash::of(&self.machine, &self.scene.source)
    }

    /// What Forth or the program has printed since the last call, before frame 1 too.
    pub fn take_output(&mut self) -> String {
        self.output.since(std::mem::replace(&mut self.taken, self.output.end()))
    }

    /// The machine, with the record of its latest frame.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The machine, to change it or what it records.
    pub fn machine_mut(&mut self) -> &mut Machine {
        &mut self.machine
    }

    /// Says whether [`picture`](Self::picture)s will be asked for from the next frame on. It
    /// matters only for the screen, whose scan-out takes time.
    pub fn want_pictures(&mut self, wanted: bool) {
        self.machine.chips_mut().set_scan_out(wanted && self.scene.source == Source::Screen);
    }

    /// The scene's picture of the latest frame.
    pub fn picture(&self) -> Result<Picture> {
        self.machine.picture(&self.scene.source)
    }

    /// The assertions that have failed so far, and the diagnostics that the scene does not accept.
    pub fn failures(&self) -> &[Failure] {
        &self.found.failures
    }

    /// The other diagnostics so far, each once, and what was odd about the scene's files.
    pub fn warnings(&self) -> &[String] {
        &self.found.warnings
    }

    /// What is legal and may be meant, but looks wrong; likewise.
    pub fn hints(&self) -> &[String] {
        &self.found.hints
    }

    /// Plays the rest of the scene, and gives each frame to `sink`.
    pub fn run(&mut self, sink: &mut dyn Sink) -> Result {
        for frame in self.machine.frame().number + 1..=sink.last_frame() {
            self.provide(sink.needs(frame), frame);
            match self.run_frame() {
                Ok(true) => sink.frame(self)?,
                Ok(false) => break,
                Err(error) => return sink.broken_frame(self).and(Err(error)),
            }
        }
        Ok(())
    }

    fn provide(&mut self, needs: Needs, frame: u64) {
        // Scan-out must be on a frame early. One instruction of a program can wait for the bus
        // through any number of frames.
        let is_near = |wanted: u64| wanted <= frame + 1 || self.scene.file.program.is_some();
        self.want_pictures(needs.next_picture.is_some_and(is_near));
        self.machine.set_detail(needs.detail.max(self.scene.detail()));
        self.machine.set_provenance(needs.blame && self.scene.source == Source::Screen);
    }

    /// Applies the next frame's events, runs it and judges it. `false` if the scene was over.
    /// What the scene has left unreached is judged with its last frame.
    pub fn run_frame(&mut self) -> Result<bool> {
        let has_frame = !self.is_at_end();
        let played = if has_frame { self.play_frame() } else { Ok(()) };
        if !self.over && (played.is_err() || self.is_at_end()) {
            self.over = true;
            self.is_broken = played.is_err();
            self.end(played)?;
        }
        Ok(has_frame)
    }

    fn is_at_end(&self) -> bool {
        self.over
            || self.machine.frame().number >= self.scene.frames
            || self.machine.exit().is_some()
    }

    fn play_frame(&mut self) -> Result {
        let (scene, frame) = (self.scene, self.machine.frame().number + 1);
        for event in self.events.get(&frame).into_iter().flatten() {
            scene.blame(event, scene.apply(&mut self.machine, &self.cast, event))?;
        }
        self.advance(frame)?;
        self.judge(frame)
    }

    /// Runs the machine for a frame, and takes in what it found, even if it then fails.
    fn advance(&mut self, frame: u64) -> Result {
        let ran = self.machine.run_frame().map(drop);
        self.output.extend(self.machine.frame().printed.chars());
        if self.machine.frame().is_partial && !self.found.warnings.iter().any(|it| it == PARTIAL) {
            self.found.warnings.push(PARTIAL.into());
        }
        self.found.add_frame(&self.machine, frame, &self.scene.file.diagnostics);
        ran.map_err(|error| Error::InFrame {
            path: self.scene.path.clone(),
            frame,
            error: Box::new(error),
        })
    }
}
