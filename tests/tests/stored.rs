//! What users stored with each release opens whole. The files are those of `fixtures/released`.

#[path = "../../crates/blitbob/tests/common/keys.rs"]
mod keys;

use std::fs;
use std::path::{Path, PathBuf};

use blitbob::blitter::{Agnus, Blitter, Engine, Lookahead, Ram, SnapshotError, Writer};
use blitbob::harness::{Detail, Golden, MachineOptions, ProgramOptions, Source, TestOptions};
use blitbob::vectors::{Outcome, Vector};
use blitbob::{ChipAddr, Machine, Reg, Scene};
use blitbob_tests::in_repository;

use crate::keys::has_keys_of;

type Tested = Result<(), Box<dyn std::error::Error>>;

fn stored(name: &str) -> PathBuf {
    in_repository("fixtures/released").join(name)
}

fn out() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("stored")
}

fn machine(name: &str) -> Machine {
    Machine::from_snapshot(&fs::read(stored(name)).unwrap()).unwrap()
}

#[test]
fn each_scene_matches_its_goldens() -> Tested {
    for scene in ["0.1/game.toml", "0.2/game.toml", "0.3/game.toml", "0.3/ball.toml"] {
        let verdict = Scene::load(stored(scene))?.test(&TestOptions::new(out()))?;
        assert_eq!((verdict.failures, verdict.orphans), (vec![], vec![]));
    }
    Ok(())
}

/// It was taken after frame 5.
#[test]
fn a_machine_of_version_1_goes_on_to_its_golden() -> Tested {
    let scene = Scene::load(stored("0.1/game.toml"))?;
    let mut play = scene.resume(machine("0.1/machine.snapshot"))?;
    assert_eq!(play.machine().frame().number, 5);
    play.machine_mut().set_detail(Detail::Blits);
    let count = |machine: &Machine| machine.chips().ram().word(ChipAddr(0x200));
    let before = count(play.machine());
    while play.run_frame()? {}
    assert!(play.failures().is_empty() && count(play.machine()) != before);
    let golden = Golden::new(stored("0.1/game.golden/frame-0012.png")).with_timing();
    assert_eq!(golden.check(play.machine(), &out())?, None);
    blitbob::assert_golden!(
        play.machine(),
        stored("0.1/game.golden/frame-0012.png"),
        of(Source::View)
    );
    Ok(())
}

#[test]
fn the_stored_vectors_and_results_still_agree() -> Tested {
    let vectors = Vector::parse_all(&fs::read_to_string(stored("0.1/vectors.jsonl"))?)?;
    let results = Outcome::parse_all(&fs::read_to_string(stored("0.1/results.jsonl"))?)?;
    assert_eq!((vectors.len(), results.len()), (5, 5));
    for (vector, result) in vectors.iter().zip(&results) {
        assert!(vector.compare(vector.expected().ok_or("no result")?, result).is_none());
        assert_eq!(vector.run(Engine::Stepped), *result);
    }
    Ok(())
}

/// Each was taken after frame 20 of the scene of 0.2.
#[test]
fn machines_of_versions_2_and_3_go_on_to_their_golden_from_any_folder() -> Tested {
    let folder = tempfile::tempdir()?;
    for name in ["game.toml", "game.exe"] {
        fs::copy(stored("0.2").join(name), folder.path().join(name))?;
    }
    let scene = Scene::load(folder.path().join("game.toml"))?;
    for snapshot in ["0.2/machine.snapshot", "0.3/machine.snapshot"] {
        let mut play = scene.resume(machine(snapshot))?;
        assert_eq!(play.machine().frame().number, 20);
        play.want_pictures(true);
        while play.run_frame()? {}
        let golden = Golden::new(stored("0.2/game.golden/frame-0040.png")).of(Source::Screen);
        assert_eq!(golden.check(play.machine(), &out())?, None);
    }
    Ok(())
}

/// A disk's first command has opened a file, and has yet to read and print it. Each frame after
/// that goes through a snapshot of the newest version.
#[test]
fn a_machine_of_version_2_keeps_its_disk_and_its_open_file() -> Tested {
    let mut machine = machine("0.2/disk.snapshot");
    let mut printed = String::new();
    while machine.exit().is_none() {
        printed += &machine.run_frame()?.printed;
        machine = Machine::from_snapshot(&machine.snapshot()?)?;
    }
    assert_eq!((printed.as_str(), machine.frame().number), ("The first level.\ndone\n", 6));
    Ok(())
}

/// It was taken seven slots into a blit that shifts four words right by four, with two words read
/// and one written.
#[test]
fn a_stored_blitter_finishes_its_blit() -> Tested {
    let mut ram = [&0x1234_5678_9ABC_DEF0_u64.to_be_bytes()[..], &[0; 24]].concat();
    assert!(Blitter::from_snapshot(&fs::read(stored("0.1/blitter.snapshot"))?)?.finish(&mut ram));
    assert_eq!(ram[0x10..0x18], 0x0000_4567_89AB_CDEF_u64.to_be_bytes());
    assert_eq!(Blitter::from_snapshot(b"other"), Err(SnapshotError::NotASnapshot));
    Ok(())
}

/// It is AGA's, setting two words, just after the slot that computed the last of them.
#[test]
fn the_stored_blitter_finishes_late() {
    let file = stored("0.2/blitter.snapshot");
    let blitter = Blitter::from_snapshot(&fs::read(file).unwrap()).unwrap();
    assert_eq!(blitter.agnus(), Agnus::Aga);
    let (mut ahead, mut words) = (Lookahead::new(blitter), [0; 64]);
    let ram = &mut Ram::words(&mut words).repeating_every(1 << 20);
    let slots = [(); 5].map(|()| (ahead.slot(ram, true), ahead.signals()));
    assert_eq!(slots.map(|it| it.0), [false, true, false, false, false]);
    assert_eq!(slots.map(|it| it.1.busy), [true, false, false, false, false]);
    assert_eq!(slots.map(|it| it.1.interrupt), [false, false, false, false, true]);
    ahead.before_read(ram, ChipAddr(2));
    ahead.before_write(ram, ChipAddr(4));
    ahead.write(ram, Reg::BLTAFWM, 7, Writer::Cpu);
    assert!(!ahead.zero(ram) && ahead.blitter(ram).registers().first_mask == 7);
    assert_eq!(words[..3], [0, 0xFFFF, 0]);
}

/// The stored profile has the first entry of each list.
#[test]
fn a_profile_still_has_every_key() -> Tested {
    let mut options = ProgramOptions::default();
    options.presses = vec!["right@2-4".into()];
    let mut machine = MachineOptions::default();
    machine.slow = Some(512);
    let game = stored("0.2/game.exe");
    let scene = Scene::of_program(game, &options)?.with_machine(&machine)?.with_frames(8)?;
    let mut play = scene.start()?;
    play.machine_mut().start_profile();
    play.want_pictures(true);
    while play.run_frame()? {}
    assert!(play.hash()?.to_string().starts_with("8 ") && play.hints().is_empty());
    let machine = play.machine();
    assert!(machine.exit().is_none() && machine.symbol("DrawBob").is_some());
    assert!(machine.found_bitmaps().len() == 2 && machine.frame().hints.is_empty());

    let mut profile = machine.profile().ok_or("no profile")?;
    play.add_what_ifs(&mut profile);
    let then = fs::read_to_string(stored("0.2/profile.json"))?;
    assert!(has_keys_of(&profile.to_json().parse()?, &then.parse()?));
    Ok(())
}

#[test]
fn the_stored_list_of_blits_explains_a_failure() -> Tested {
    let buggy = in_repository("fixtures/game/buggy.exe");
    let scene = Scene::load(stored("0.2/game.toml"))?;
    let out = tempfile::tempdir()?;
    let scene = scene.with_files(move |path: &Path| {
        fs::read(if path.ends_with("game.exe") { &buggy } else { path })
    });
    let verdict = scene.test(&TestOptions::new(out.path()))?;
    let failures: String = verdict.failures.iter().map(ToString::to_string).collect();
    assert!(failures.contains("BLTDMOD is 38, and was 36"), "{failures}");
    assert_eq!((verdict.frames, verdict.checks, verdict.goldens), (40, 0, 41));
    Ok(())
}
