//! Files stored with release 0.2. This file and `fixtures/released/0.2` are never edited.

use std::error::Error;
use std::path::Path;

use blitbob::harness::{Golden, Source, TestOptions};
use blitbob::{Machine, Scene};
use blitbob_tests::in_repository;

/// The snapshot has format version 2, and was taken after frame 20.
#[test]
fn the_stored_scene_and_machine_reach_the_stored_goldens() -> Result<(), Box<dyn Error>> {
    let stored = in_repository("fixtures/released/0.2");
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-0.2");
    let scene = Scene::load(stored.join("game.toml"))?;
    assert_eq!(scene.test(&TestOptions::new(&out))?.failures, []);

    let machine = Machine::from_snapshot(&std::fs::read(stored.join("machine.snapshot"))?)?;
    let mut play = scene.resume(machine)?;
    assert_eq!(play.machine().frame().number, 20);
    play.want_pictures(true);
    while play.run_frame()? {}
    let golden = Golden::new(stored.join("game.golden/frame-0040.png")).of(Source::Screen);
    assert_eq!(golden.check(play.machine(), &out)?, None);
    Ok(())
}
