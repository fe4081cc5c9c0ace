//! `play`: a program in a window, and the test that is recorded from it.

mod controls;
mod pad;
mod screen;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use blitbob::art::write_file;
use blitbob::chipset::Video;
use blitbob::harness::{Player, Session, TestOptions, evidence_folder};
use blitbob::{Error, Scene};

use self::controls::{Controls, Order};
use self::screen::Screen;
use crate::arguments::PlayOptions;
use crate::shared::scene_of;
use crate::{Result, Status, complain, say, with_folder};

/// Video frames to each that is shown, while a key is held.
const FAST_FORWARD: u64 = 8;
const REWIND: u64 = 4;

struct Game<'a> {
    session: Session<'a>,
    /// Up to this frame the scene's own input is all that counts.
    locked_until: u64,
    last_frame: u64,
    is_paused: bool,
    crash: Option<Error>,
}

impl Game<'_> {
    fn is_over(&self) -> bool {
        self.session.frames() >= self.last_frame
            || self.session.machine().exit().is_some()
            || self.crash.is_some()
    }

    fn is_locked(&self) -> bool {
        self.locked_until > 0 && self.session.frames() < self.locked_until
    }

    fn go_on(&mut self, player: &mut Player, video_frames: u64) {
        for _ in 0..video_frames {
            if self.is_locked() {
                *player = Player { held: std::mem::take(&mut player.held), ..Player::default() };
            }
            if !self.is_over() {
                let mut nobody = Player::default();
                self.crash = self
                    .session
                    .play_video_frame(if self.is_locked() { &mut nobody } else { player })
                    .err();
            }
        }
        let _ = crate::print(self.session.take_output().as_bytes());
    }

    fn title(&self, file: &Path, controls: &Controls) -> String {
        let states = [
            (self.is_paused, "paused"),
            (self.is_locked(), "replaying"),
            (controls.arrows_are_keys, "arrows are keys"),
        ];
        let states = states.into_iter().filter(|state| state.0).flat_map(|state| [", ", state.1]);
        let name =
            file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "?");
        format!("{name}: frame {}{} - blitbob", self.session.frames(), states.collect::<String>())
    }

    fn play(&mut self, screen: &mut Screen, controls: &mut Controls, file: &Path) -> Result<()> {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&interrupted);
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
        let is_ntsc = self.session.machine().chips().config().video == Video::Ntsc;
        let (period, mut due) =
            (Duration::from_secs(1) / if is_ntsc { 60 } else { 50 }, Instant::now());
        while screen.is_open() && !self.is_over() && !interrupted.load(Ordering::Relaxed) {
            for order in controls.read(screen) {
                match order {
                    Order::Quit => return Ok(()),
                    Order::Pause => self.is_paused ^= true,
                    Order::Mark => self
                        .session
                        .mark_golden()
                        .into_iter()
                        .for_each(|frame| say!("frame {frame} is a golden")),
                    Order::Forward if self.is_paused => self.go_on(&mut controls.player, 1),
                    Order::Back if self.is_paused => self.session.rewind(1),
                    Order::Forward | Order::Back => {}
                }
            }
            match controls.winding {
                _ if self.is_paused => {}
                Some(Order::Back) => self.session.rewind(REWIND),
                winding => self
                    .go_on(&mut controls.player, if winding.is_some() { FAST_FORWARD } else { 1 }),
            }
            // There is no picture before the first frame has ended.
            screen.show(self.session.picture().ok().as_ref(), &self.title(file, controls))?;
            due = (due + period).max(Instant::now().checked_sub(period).unwrap_or(due));
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }
}

fn test_options(scene: &Path) -> TestOptions {
    TestOptions::new(evidence_folder("blitbob-out".as_ref(), scene))
}

/// Refuses now what would lose the play afterwards, or would bless a scene that has been failing.
fn check_recording(scene: &Scene, path: &Path) -> Result<()> {
    let is_own = path
        .canonicalize()
        .is_ok_and(|path| scene.path().canonicalize().is_ok_and(|own| own == path));
    let is_scene = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
    let mut taken =
        [path.into(), path.with_extension("golden")].into_iter().filter(|it| it.exists());
    if !is_scene {
        return Err(format!("{}: a scene's name ends in .toml", path.display()).into());
    } else if let Some(taken) = taken.next().filter(|_| !is_own) {
        return Err(format!("{} is there already", taken.display()).into());
    }
    scene.check_recording(with_folder(path)?)?;
    let failures =
        if scene.judges() { scene.test(&test_options(scene.path()))?.failures } else { Vec::new() };
    match failures.first() {
        Some(failure) => Err(format!(
            "{} fails, so nothing can go on from it: {failure}",
            scene.path().display()
        )
        .into()),
        None => Ok(()),
    }
}

fn record(game: &Game, path: &Path) -> Result {
    let frames = game.session.frames();
    if frames <= game.locked_until {
        say!("{} is left as it was: no new frame ended", path.display());
        return Ok(Status::Good);
    }
    write_file(path, game.session.to_scene(path)?)?;
    say!("wrote {}, with {frames} frames", path.display());
    if game.crash.is_some() {
        return Ok(Status::Good);
    }
    let mut blessing = test_options(path);
    blessing.bless = true;
    let verdict = Scene::load(path)?.test(&blessing)?;
    verdict.warnings.iter().for_each(|warning| complain!("warning: {warning}"));
    verdict.blessed.iter().for_each(|path| say!("wrote {}", path.display()));
    verdict.failures.iter().for_each(|failure| say!("FAILED {failure}"));
    Ok(Status::failed_if(!verdict.failures.is_empty()))
}

pub fn run(options: &PlayOptions) -> Result {
    let scene = scene_of(&options.file, &options.playing, options.machine)?;
    options.frames.map(|frames| scene.clone().with_frames(frames)).transpose()?;
    let mut session = Session::new(&scene)?;
    session.want_pictures();
    options.record.iter().try_for_each(|path| check_recording(&scene, path))?;
    let mut screen = Screen::open()?;
    let mut controls = Controls::new(&mut screen, pad::open(options.pad.as_deref())?);

    let is_locked = options.resume || options.record.is_some() && scene.judges();
    let locked_until = if is_locked { scene.frames() } else { 0 };
    let last_frame = options.frames.unwrap_or(u64::MAX);
    let mut game = Game { session, locked_until, last_frame, is_paused: false, crash: None };
    while options.resume && game.is_locked() && !game.is_over() {
        game.go_on(&mut Player::default(), 1);
    }
    let played = game.play(&mut screen, &mut controls, &options.file);
    drop(screen);

    let status = options.record.as_ref().map_or(Ok(Status::Good), |path| record(&game, path))?;
    if let Some(result) = game.session.machine().exit() {
        say!("the program exited with result {result} in frame {}", game.session.frames());
    }
    game.crash.map_or(played, |crash| Err(crash.into())).map(|()| status)
}
