//! A scene in progress.

use super::again::FRAMES_BEFORE;
use super::camera::Camera;
use super::cues::{Cue, Open, Waiter};
use super::hands::Hands;
use super::hands::Moment;
use crate::Invalid;
use crate::machine::{Pause, running};
use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::collections::BTreeSet;

use super::keys::{AssertKeys, At, BufferingName, EventKeys, FieldValue, Rule};
use crate::Detail;
use crate::machine::{addresses, capture, forth, program};
use blitbob_art::Picture;
use blitbob_helios::Helios;
use blitbob_os::Printed;

use super::findings::Findings;
use super::sprites::{Actor, Cast};
use super::{Needs, Scene, Sink, source_text};
use crate::{
    Check, Diagnostic, DiagnosticKind, Error, Failure, FrameHash, Machine, Result, Source,
};

const PARTIAL: &str = "a frame is too long to record whole, so traces and reports lack its end";

/// A [`Scene`] on its machine, run frame by frame.
///
/// ```
/// use blitbob_harness::Scene;
///
/// let scene = Scene::parse("blank.toml", "frames = 3\nslice.size = [32, 8]")?;
/// let mut play = scene.start()?;
/// while play.run_frame()? {
///     assert_eq!(play.picture()?.width(), 32);
/// }
/// assert_eq!(play.machine().frame().number, 3);
/// # Ok::<(), blitbob_harness::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Play<'a> {
    pub(super) scene: &'a Scene,
    pub(super) machine: Machine,
    pub(super) cast: Cast,
    pub(super) events: BTreeMap<u64, Vec<&'a At<EventKeys>>>,
    /// By frame. Those of frame 0 are for every frame.
    pub(super) checks: BTreeMap<u64, Vec<(&'a At<AssertKeys>, Check)>>,
    /// The assertions of output, exit and hangs that are due in a frame.
    pub(super) about_program: BTreeMap<u64, Vec<&'a At<AssertKeys>>>,
    pub(super) cues: Vec<Cue<'a>>,
    pub(super) open: Vec<Open<'a>>,
    pub(super) hands: Hands,
    /// Where frames are a game's passes, what takes their pictures.
    camera: RefCell<Option<Box<Camera<'a>>>>,
    /// The frames whose wrong pixels will have to be explained.
    pub(super) blamed: BTreeSet<u64>,
    pub(super) found: Findings,
    /// Whether a blit has written to a declared bitmap, or `None` before the first blit.
    pub(super) on_target: Option<bool>,
    /// All that has been printed, as far as it is kept, and how much of that has been taken.
    pub(super) output: Printed,
    pub(super) taken: usize,
    pub(super) checks_made: u64,
    /// The last frame before this play began, which is 0 unless it was resumed.
    pub(super) resumed_after: u64,
    pub(super) role: Role,
    pub(super) stage: Stage,
    /// Copies from earlier in the run, if they are kept.
    pub(super) checkpoints: Option<Vec<Self>>,
}

/// What a scene is played for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// To look at it, perhaps only at its start.
    Look,
    /// For a verdict, so that nothing may be left out.
    Test,
    /// For its input alone. It judges nothing, and goes on past its last frame.
    Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// In the frames before frame 1.
    Starting,
    Running,
    Over,
    /// It has ended in an error.
    Broken,
}

impl Scene {
    /// Sets a machine up as the scene says, ready for frame 1.
    pub fn start(&self) -> Result<Play<'_>> {
        let mut play = self.set_up()?;
        play.start_up()?;
        Ok(play)
    }

    /// Sets a machine up as the scene says, before its first instruction.
    pub(super) fn set_up(&self) -> Result<Play<'_>> {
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
        play.prepare_cues()?;
        let early = EventKeys { press: self.file.press.clone(), ..EventKeys::default() };
        if let Some(press) = early.press.first().filter(|_| !self.has_start_up()) {
            return self
                .refuse(press, "there is a frame 0 only before a `program.start` or `step`");
        }
        play.hands.add(self.presses(&early)?, 1);
        if self.has_start_up() {
            play.aim_at_start()?;
        } else {
            play.prepare()?;
        }
        Ok(play)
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
        self.set_checks(&mut machine);
        machine.handler_mut().take_sounds_from(fresh.handler());
        self.step().into_iter().for_each(|step| running::count_passes(&mut machine, step));
        let mut play = Play::new(self, machine, cast, Vec::new());
        play.prepare_cues()?;
        play.prepare()?;
        // The presses of earlier events may go on.
        for (frame, events) in play.events.clone().range(..=play.resumed_after) {
            for event in events {
                play.hands.follow(event);
                play.hands.add(self.presses(event)?, *frame);
            }
        }
        play.hands.update(&mut play.machine, Moment { frame: play.resumed_after, into: 0 })?;
        Ok(play)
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
            cues: Vec::new(),
            open: Vec::new(),
            hands: Hands::default(),

            camera: RefCell::default(),
            blamed: BTreeSet::new(),
            found: Findings::new(warnings),
            on_target: None,
            output: Printed::default(),
            taken: 0,
            checks_made: 0,
            role: Role::Look,
            stage: Stage::Running,
            checkpoints: None,
        }
    }

    fn prepare_cues(&mut self) -> Result {
        let scene = self.scene;
        let events = scene.file.events.iter().map(Waiter::Event);
        for waiter in events.chain(scene.file.assert.iter().map(Waiter::Assertion)) {
            self.cues.extend(scene.cue(&self.machine, waiter)?);
        }
        Ok(())
    }

    /// Sorts the events and assertions by frame, and finds the mistakes in them.
    pub(super) fn prepare(&mut self) -> Result {
        let scene = self.scene;
        for event in &scene.file.events {
            scene.check_event(&self.machine, &self.cast, event)?;
            if let Some(frame) = event.fixed_frame() {
                self.events.entry(frame).or_default().push(event);
            }
        }
        for keys in &scene.file.assert {
            if keys.when.is_some() {
                scene.checks(&self.cast, keys)?;
                continue;
            } else if keys.waits() {
                self.open_assertion(keys, keys.frame.as_deref().copied().unwrap_or(1))?;
                continue;
            }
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
        if scene.file.assert.iter().any(|keys| keys.max_load.is_some()) && self.role != Role::Input
        {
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
        self.stage == Stage::Broken
    }

    fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over | Stage::Broken)
    }

    pub(super) fn is_starting(&self) -> bool {
        self.stage == Stage::Starting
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
        match self.with_camera(|camera, frame| Ok(camera.take(frame)?.hash))? {
            Some(hash) => Ok(hash.of_frame(self.machine.frame().number)),
            None => FrameHash::of(&self.machine, &self.scene.source),
        }
    }

    /// Whether its pictures are the screen's and its frames a game's passes.
    fn needs_camera(&self) -> bool {
        self.scene.step().is_some() && self.scene.source == Source::Screen
    }

    fn with_camera<T>(
        &self,
        look: impl FnOnce(&mut Camera<'a>, u64) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.needs_camera() {
            return Ok(None);
        }
        let mut camera = self.camera.borrow_mut();
        let camera = match &mut *camera {
            Some(camera) => camera,
            None => camera.insert(Box::new(Camera::new(self.scene, self.blamed.clone())?)),
        };
        look(camera, self.machine.frame().number).map(Some)
    }

    /// The machine as it showed the latest frame's picture, if that is one of the `blamed`.
    pub(super) fn witness(&self) -> Result<Cow<'_, Machine>> {
        let witness = self.with_camera(|camera, frame| Ok(camera.take(frame)?.witness.clone()))?;
        Ok(witness.flatten().map_or(Cow::Borrowed(&self.machine), |it| Cow::Owned(*it)))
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

    /// The scene's picture of the latest frame. That of a game's pass is the one that shows its
    /// work, however much later; it is of the scene as written, whatever is done to the machine.
    pub fn picture(&self) -> Result<Picture> {
        match self.with_camera(|camera, frame| Ok(camera.take(frame)?.picture.clone()))? {
            Some(picture) => Ok(picture),
            None => self.machine.picture(&self.scene.source),
        }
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
                Ok(true) => {
                    sink.frame(self)?;
                    self.add_checkpoint();
                }
                Ok(false) => break,
                Err(error) => return sink.broken_frame(self).and(Err(error)),
            }
        }
        Ok(())
    }

    pub(super) fn provide(&mut self, needs: Needs, frame: u64) {
        // Scan-out must be on a frame early. One instruction of a program can wait for the bus
        // through any number of frames.
        let is_near = |wanted: u64| wanted <= frame + 1 || self.scene.file.program.is_some();
        // A report shows this machine's own screen, and not the camera's.
        let is_own = !self.needs_camera() || needs.is_reported;
        self.want_pictures(is_own && needs.next_picture.is_some_and(is_near));
        self.machine.set_detail(needs.detail.max(self.scene.detail()));
        // The blit behind a pixel may be a few frames old.
        let blames = self.blamed.range(frame..=frame + FRAMES_BEFORE).next().is_some();
        if blames {
            self.machine.set_detail(self.machine.detail().max(Detail::Blits));
        }
        self.machine.set_provenance(blames && is_own && self.scene.source == Source::Screen);
    }

    /// Applies the next frame's events, runs it and judges it. `false` if the scene was over.
    /// What the scene has left unreached is judged with its last frame.
    pub fn run_frame(&mut self) -> Result<bool> {
        let has_frame = !self.is_at_end();
        while self.run_part(NEVER)? != Pause::FrameOver {}
        Ok(has_frame)
    }

    /// Runs on with the present frame, or begins the next.
    pub(super) fn run_part(&mut self, until: Slots) -> Result<Pause> {
        if self.is_starting() {
            return self.start_part(until);
        }
        let is_between = !self.machine.is_in_frame();
        let played = if is_between && self.is_at_end() {
            Ok(Pause::FrameOver)
        } else {
            self.play_part(until)
        };
        let has_ended = !self.machine.is_in_frame() && self.is_at_end();
        if !self.is_over() && (played.is_err() || has_ended) {
            self.stage = if played.is_err() { Stage::Broken } else { Stage::Over };
            return self.end(played.map(drop)).map(|()| Pause::FrameOver);
        }
        played
    }

    /// The frame that is running or comes next, which is 0 in the start-up.
    pub(super) fn present_frame(&self) -> u64 {
        if self.is_starting() { 0 } else { self.machine.frame().number + 1 }
    }

    pub(super) fn moment(&self) -> Moment {
        let video_frame = self.machine.chips().position().frame;
        let into =
            if self.is_starting() { video_frame } else { self.machine.video_frames_in_pass() };
        Moment { frame: self.present_frame(), into }
    }

    pub(super) fn is_at_end(&self) -> bool {
        let is_done =
            self.machine.frame().number >= self.scene.frames || self.machine.exit().is_some();
        self.is_over() || is_done && self.role != Role::Input
    }

    fn play_part(&mut self, until: Slots) -> Result<Pause> {
        let frame = self.present_frame();
        if !self.machine.is_in_frame() {
            self.arm_cues(frame);
            for event in self.events.get(&frame).cloned().into_iter().flatten() {
                self.apply(event)?;
            }
        }
        let pause = self.advance(frame, until)?;
        if pause == Pause::FrameOver && self.role != Role::Input {
            self.judge(frame)?;
        }
        Ok(pause)
    }

    pub(super) fn apply(&mut self, event: &At<EventKeys>) -> Result {
        let (scene, now) = (self.scene, self.moment());
        let with_presses = At::spanning(event.span(), self.hands.follow(event));
        scene.blame(event, scene.apply(&mut self.machine, &self.cast, &with_presses))?;
        self.hands.add(scene.presses(event)?, now.frame);
        self.hands.update(&mut self.machine, now)
    }

    /// Runs the machine for a part of a frame, and takes in what it found, even if it then fails.
    pub(super) fn advance(&mut self, frame: u64, until: Slots) -> Result<Pause> {
        let now = self.moment();
        self.hands.update(&mut self.machine, now)?;
        let paused = running::run_part(&mut self.machine, until);
        if !self.machine.is_in_frame() {
            self.output.extend(self.machine.frame().printed.chars());
            if self.machine.frame().is_partial
                && !self.found.warnings.iter().any(|it| it == PARTIAL)
            {
                self.found.warnings.push(PARTIAL.into());
            }
            self.found.add_frame(&self.machine, frame, &self.scene.file.diagnostics);
        }
        let in_frame =
            |error| Error::InFrame { path: self.scene.path.clone(), frame, error: Box::new(error) };
        let pause = paused.map_err(in_frame)?;
        let is_settled =
            pause == Pause::FrameOver || self.is_starting() && pause == Pause::VideoFrame;
        self.follow_cues(frame, is_settled)?;
        Ok(pause)
    }
}
