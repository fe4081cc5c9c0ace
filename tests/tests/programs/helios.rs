//! HeliOS source files, from their first line to their last.

use blitbob::Scene;
use blitbob_tests::in_repository;

use crate::{assert_mentions, finish};

fn scene(program: &str, more: &str) -> Scene {
    let text = format!("frames = 160\nforth = '{program}.src'\nvolumes = 'art'\n{more}");
    Scene::parse(in_repository("fixtures/helios/a.toml"), &text).unwrap()
}

/// What it prints, with each run of white space as one space. It must fail nothing.
fn printed(scene: &Scene) -> String {
    let mut play = scene.start().unwrap();
    let text = finish(&mut play).unwrap();
    assert_eq!(play.failures(), []);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_copper_strip_colours_the_sky() {
    let scene = scene("1-sunset", "events = [{ frame = 20, typed = 32 }]");
    let mut play = scene.start().unwrap();
    play.want_pictures(true);
    for _ in 0..4 {
        play.run_frame().unwrap();
        let picture = play.picture().unwrap();
        let rows = [0, 39, 40, 80, 120, 160, 190].map(|y| picture.to_rgb()[y * picture.width()]);
        let colours = [0x005, 0x005, 0x00A, 0x80A, 0xF40, 0xFC0, 0x0A4];
        assert_eq!(rows, colours.map(|rgb: u16| [8, 4, 0].map(|n| (rgb >> n & 15) as u8 * 17)));
    }
    assert_eq!(printed(&scene), "Sunset depth 0");
}

#[test]
fn a_game_is_played_and_closes_down() {
    let with = |more| {
        printed(&scene("2-catch", &format!("events = [{{ frame = 150, typed = 27 }}, {more}]")))
    };
    assert_eq!(with(""), "Catch caught 3 spilt 2 depth 0");
    assert_eq!(with("{ frame = 1, joystick = ['right'] }"), "Catch caught 2 spilt 3 depth 0");
}

#[test]
fn a_path_in_other_letter_case_is_found_and_its_slice_can_be_asserted() {
    // In pass 10 the block has colour 4, at (30, 84) of a view with a margin of 16.
    let lamp = scene("3-lamp", "assert = [{ frame = 10, at = [46, 100], pixel = 4 }]");
    assert_eq!(printed(&lamp), "inks 0 FFF FC0 A4 48F F44 888 5 out at 136 depth 0");
}

#[test]
fn a_missing_file_takes_the_programs_own_error_path() {
    let missing = scene("4-missing", "");
    assert_eq!(printed(&missing), "Stopped: no picture tidy 1 1");
    let mut play = missing.start().unwrap();
    finish(&mut play).unwrap();
    assert_mentions(&play.warnings().concat(), &["`Work:Art/Nowhere` is not there"]);
}

#[test]
fn pictures_are_loaded_from_inside_the_volume_only() {
    let load = |path: &str, then: &str| {
        let forth = format!("$CONSTANTL NAME ${path}$ NAME 2 3 DOSLIB . {then}");
        printed(&scene("4-missing", &format!("events = [{{ frame = 1, forth = '{forth}' }}]")))
    };
    assert!(load("Work:Art/Yard", "GETMASK bm_Rows INDEX@L .").ends_with(" 2 232"));
    for path in ["Work:../art/Art/Yard", "Work:/art/Art/Yard"] {
        assert!(load(path, "DEPTH .").ends_with(" 0 0"), "{path}");
    }
}
