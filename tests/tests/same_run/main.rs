//! A run comes to the same RAM, clock and picture whichever way it is made: on any fast path, under
//! any observer, and however it is stopped, copied or saved. Plain stepping is the reference.

mod random;
mod stops;

use blitbob::blitter::Engine;
use blitbob::chipset::Screen;
use blitbob::harness::{Detail, ProgramOptions};
use blitbob::{Machine, Scene, Slots};
use blitbob_tests::files;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::random::{FRAMES, any_scene};

fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1985),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[derive(Debug, PartialEq)]
struct State {
    ram: u32,
    clock: [Slots; 2],
    registers: [u32; 16],
    ended_well: bool,
}

/// What is done to a machine before each frame.
type Way = fn(&mut Machine);

const UNWATCHED: Way = |machine| machine.set_detail(Detail::Off);
const SCANNED: Way = |machine| {
    machine.set_detail(Detail::Blits);
    machine.chips_mut().set_scan_out(true);
};
const SLOT_BY_SLOT: Way = |machine| {
    SCANNED(machine);
    machine.set_detail(Detail::Slots);
};
const TRACED_TO_PIXELS: Way = |machine| {
    SCANNED(machine);
    machine.set_provenance(true);
};
const PROFILED: Way = Machine::start_profile;
const SAVED: Way = |machine| {
    if machine.frame().number == 1 {
        *machine = Machine::from_snapshot(&machine.snapshot().unwrap()).unwrap();
    }
};

/// The state after each frame, and the pictures if they are made.
fn run(scene: &Scene, engine: Engine, way: Way, frames: usize) -> (Vec<State>, Vec<Screen>) {
    let mut machine = scene.clone().with_engine(engine).start().unwrap().machine().clone();
    let mut states = Vec::new();
    let mut screens = Vec::new();
    while states.len() < frames && states.last().is_none_or(|it: &State| it.ended_well) {
        way(&mut machine);
        let ended_well = machine.run_frame().is_ok();
        let chips = machine.chips();
        states.push(State {
            ram: crc32fast::hash(chips.ram()),
            clock: [chips.now(), chips.cpu_ready()],
            registers: machine.cpu().unwrap().registers(),
            ended_well,
        });
        let plain_crc = chips.screen().map(|it| crc32fast::hash(it.pixels.as_flattened()));
        assert_eq!(chips.screen_crc(), plain_crc);
        screens.extend(chips.screen().cloned());
    }
    (states, screens)
}

#[track_caller]
fn assert_all_equal_stepping(scene: &Scene, frames: usize, ways: &[Way]) {
    let (states, screens) = run(scene, Engine::Stepped, SLOT_BY_SLOT, frames);
    for (number, &way) in ways.iter().enumerate() {
        let fast = run(scene, Engine::Batched, way, frames);
        assert_eq!(fast.0, states, "{scene:?}, way {number}");
        assert!(
            fast.1.is_empty() || fast.1 == screens,
            "{scene:?}, way {number}: the pictures differ"
        );
    }
}

/// The rows of a profile.
fn profile(scene: &Scene, engine: Engine) -> serde_json::Value {
    let scene = scene.clone().with_engine(engine);
    let mut play = scene.start().unwrap();
    play.machine_mut().start_profile();
    // A crash ends both runs alike.
    let _ = play.run(&mut ());
    serde_json::from_str(&play.machine().profile().unwrap().to_json()).unwrap()
}

#[test]
fn a_profile_is_the_same_whether_waits_are_skipped_or_stepped() {
    for path in ["game", "verdicts/paces"]
        .into_iter()
        .flat_map(|folder| files(&format!("fixtures/{folder}"), "exe"))
    {
        let scene =
            Scene::of_program(&path, &ProgramOptions::default()).unwrap().with_frames(20).unwrap();
        assert_eq!(profile(&scene, Engine::Batched), profile(&scene, Engine::Stepped), "{path:?}");
    }
}

#[test]
fn a_wait_meets_a_timer_in_any_slot() {
    for scene in [97, 211, 302].into_iter().flat_map(random::waits_that_meet_a_timer) {
        assert_all_equal_stepping(&scene, FRAMES, &[UNWATCHED, PROFILED]);
    }
}

#[test]
fn a_wait_meets_bitplanes_that_begin_early() {
    assert_all_equal_stepping(&random::wait_that_meets_early_bitplanes(), FRAMES, &[SCANNED]);
}

#[test]
fn no_observer_changes_a_fixture_program() {
    let folders = [
        "game",
        "programs",
        "verdicts/bars",
        "verdicts/flags",
        "verdicts/innocent",
        "verdicts/paces",
    ];
    let executables =
        folders.into_iter().flat_map(|folder| files(&format!("fixtures/{folder}"), "exe"));
    let raw = ["chipset/programs", "chipset/system", "scenes/machine"]
        .into_iter()
        .flat_map(|folder| files(&format!("fixtures/{folder}"), "hex"));
    for path in executables.chain(raw) {
        let scene = Scene::of_program(path, &ProgramOptions::default()).unwrap();
        assert_all_equal_stepping(&scene, 5, &[UNWATCHED, SCANNED, TRACED_TO_PIXELS, PROFILED]);
    }
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn blits_cost_the_same_by_rows_as_word_by_word(scene in any_scene()) {
        let [fast, stepped] = [Engine::Batched, Engine::Stepped].map(|engine| profile(&scene, engine)["sites"].take());
        prop_assert_eq!(fast, stepped);
    }

    #[test]
    fn every_fast_path_and_observer_equals_stepping(scene in any_scene()) {
        assert_all_equal_stepping(&scene, FRAMES, &[SCANNED, UNWATCHED, SAVED, TRACED_TO_PIXELS, PROFILED]);
    }
}
