//! Runs that must agree, and diagnostics that must name the right blit.

use std::fs;
use std::path::Path;

use blitbob::harness::ProgramOptions;
use blitbob::harness::{Play, TestOptions};
use blitbob::{Machine, Scene};
use blitbob_tests::{files, from_hex, read};
use libtest_mimic::Trial;

use crate::{assert_mentions, failures, fixture, trials};

/// The places in bobs.s that start a blit, in order.
const RESTORE: usize = 1;
const CUT: usize = 3;

pub fn trials() -> Vec<Trial> {
    trials![
        each_faulty_routine_names_its_blit_and_register,
        each_faulty_scene_names_its_blit_and_register,
        a_denied_overrun_names_its_blit,
        an_allowed_diagnostic_is_not_reported,
        the_recorded_programs_give_no_false_alarm,
        a_code_hook_and_its_forth_twin_give_the_same_frames,
        a_snapshot_resumes_to_the_same_frames,
        files_as_editors_save_them_read_like_clean_ones,
    ]
}

fn load(name: &str) -> Scene {
    Scene::load(fixture(name)).unwrap()
}

fn warnings(scene: &Scene) -> String {
    let mut play = scene.start().unwrap();
    while play.run_frame().unwrap() {}
    play.warnings().join("\n")
}

/// The colours of each remaining frame, which must pass the scene's assertions.
fn frames(mut play: Play) -> Vec<Vec<[u8; 3]>> {
    let mut frames = Vec::new();
    play.want_pictures(true);
    while play.run_frame().unwrap() {
        frames.push(play.picture().unwrap().to_rgb());
    }
    assert_eq!(play.failures(), []);
    assert!(frames.iter().any(|frame| *frame != frames[0]), "nothing moves");
    frames
}

/// Names each move to BLTSIZE(a6) in a program as a diagnostic would.
fn blits_in(name: &str) -> Vec<String> {
    let code = from_hex(&read(fixture(&format!("assembler/{name}.hex"))));
    let starts = |at: &usize| {
        matches!(code[*at..], [0x3D, 0x7C, _, _, 0, 0x58, ..] | [0x3D, 0x41, 0, 0x58, ..])
    };
    let name = |at| format!("blit started by the 68000 at ${:06X}", 0x1_0000 + at);
    (0..code.len()).step_by(2).filter(starts).map(name).collect()
}

fn each_faulty_routine_names_its_blit_and_register() {
    let cases: [(&str, usize, &[&str]); 5] = [
        ("no-wait", CUT, &["[busy_write]", "BLTAPTH"]),
        ("wrong-modulo", CUT, &["[stray]", "BLTDMOD is 38", "should be 36"]),
        ("no-shift-word", CUT, &["[shift_word]", "BLTSIZE", "BLTALWM"]),
        ("stale-restore", RESTORE, &["[trail]", "BLTDPT"]),
        ("on-show", RESTORE, &["[beam]", "BLTDPT"]),
    ];
    for (name, blit, parts) in cases {
        let warnings = warnings(&load(&format!("assembler/{name}.toml")));
        let first = warnings.lines().next().unwrap();
        assert_mentions(first, parts);
        assert_mentions(first, &[&blits_in(name)[blit]]);
    }
}

fn each_faulty_scene_names_its_blit_and_register() {
    let cases: [(&str, &[&str]); 6] = [
        ("small-save", &["blit to $030000", "outside `save`", "BLTSIZE"]),
        ("busy-write", &["BLTCON0 written", "blit to $020000"]),
        ("too-tall", &["blit to $020030", "writes $020040", "BLTSIZE has 8 rows", "only 4 fit"]),
        ("descending", &["blit to $020000", "BLTDPT", "last word"]),
        ("overrun", &["FRAMERATE", "of `lower`"]),
        ("tearing", &["of `sky`", "BLTDPT"]),
    ];
    for (name, parts) in cases {
        let warnings = warnings(&load(&format!("faults/{name}.toml")));
        assert_mentions(&warnings, parts);
        assert_eq!(warnings.lines().count(), 1, "{warnings}");
    }
}

fn a_denied_overrun_names_its_blit() {
    let (path, out) = (fixture("faults/overrun.toml"), tempfile::tempdir().unwrap());
    let scene = Scene::parse(&path, &read(&path).replace("expect", "deny")).unwrap();
    let verdict = scene.test(&TestOptions::new(out.path())).unwrap();
    assert_mentions(&failures(&verdict), &["frame 3: [overrun]", "of `lower`"]);
}

fn an_allowed_diagnostic_is_not_reported() {
    assert_eq!(warnings(&load("faults/allowed.toml")), "");
}

fn the_recorded_programs_give_no_false_alarm() {
    for path in files("fixtures/chipset/programs", "hex") {
        let scene =
            Scene::of_program(&path, &ProgramOptions::default()).unwrap().with_frames(12).unwrap();
        let warnings = warnings(&scene);
        if path.ends_with("copper-blits-a.hex") {
            // It really has a blit with BLTCON0 $5B5A and BLTALWM $FFFF over a patterned source.
            assert_mentions(&warnings, &["[shift_word]", "ASH is 5"]);
            assert_eq!(warnings.lines().count(), 1, "{warnings}");
        } else {
            assert_eq!(warnings, "", "{}", path.display());
        }
    }
}

fn a_code_hook_and_its_forth_twin_give_the_same_frames() {
    let [code, forth] =
        ["hooks/code.toml", "hooks/forth.toml"].map(|name| frames(load(name).start().unwrap()));
    assert!(code == forth);
}

fn a_snapshot_resumes_to_the_same_frames() {
    for (name, pause) in [("shooter.toml", 19), ("assembler/bobs.toml", 7)] {
        let scene = load(name);
        let mut play = scene.start().unwrap();
        for _ in 0..pause {
            play.run_frame().unwrap();
        }
        let machine = Machine::from_snapshot(&play.machine().snapshot().unwrap()).unwrap();
        let resumed = frames(scene.resume(machine).unwrap());
        assert!(resumed == frames(scene.start().unwrap())[pause..], "{name}");
    }
}

fn files_as_editors_save_them_read_like_clean_ones() {
    fn untidy(text: &str) -> String {
        format!(
            "\u{FEFF}\r\n{}",
            text.replace("  ", "\t").replace(" = ", "\t=\t").replace('\n', " \r\n\r\n")
        )
    }
    for name in ["shooter.toml", "bounce.toml", "hooks/code.toml", "helios/sprite-file.toml"] {
        let path = fixture(name);
        let scene = Scene::parse(&path, &untidy(&read(&path))).unwrap().with_files(
            |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
                Some("fs" | "hex" | "sprite") => Ok(untidy(&read(path)).into()),
                _ => fs::read(path),
            },
        );
        assert!(frames(scene.start().unwrap()) == frames(load(name).start().unwrap()), "{name}");
    }
}
