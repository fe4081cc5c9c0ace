//! HeliOS source files, from their first line to their last.

use blitbob::art::Format;
use blitbob::{Machine, Picture, Scene};
use blitbob_tests::in_repository;

use crate::{Folder, assert_mentions, failures, finish, fixture};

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
        assert_eq!([picture.width(), picture.height()], [320, 200]);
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

#[test]
fn a_source_file_is_a_scene_and_goes_on_from_a_snapshot() {
    let source = fixture("helios/1-sunset.src");
    let folder = Folder::with(&[("a.src", &source), ("Art/Yard", &fixture("helios/art/Art/Yard"))]);
    let scene = Scene::load(folder.path("a.src")).unwrap().with_frames(6).unwrap();
    let mut play = scene.start().unwrap();
    play.run_frame().unwrap();
    let saved = Machine::from_snapshot(&play.machine().snapshot().unwrap()).unwrap();
    let [first, second] =
        [Box::new(play), Box::new(scene.resume(saved).unwrap())].map(|mut play| {
            play.want_pictures(true);
            finish(&mut play).unwrap();
            play.picture().unwrap().to_rgb()
        });
    assert!(first == second && first[100 * 320] == [0x88, 0, 0xAA]);
}

#[test]
fn a_slices_colours_can_be_changed() {
    let forth = "CREATEL RED #H F00 , BAND RED 7 1 SETSLICECOLOURS";
    let scene = scene("1-sunset", &format!("events = [{{ frame = 2, forth = '{forth}' }}]"));
    let mut play = scene.start().unwrap();
    play.want_pictures(true);
    finish(&mut play).unwrap();
    assert_eq!(play.picture().unwrap().to_rgb()[0], [255, 0, 0]);
}

#[test]
fn a_scenes_bitmaps_have_names_in_forth_and_a_dollar_lays_a_string() {
    let forth = "page bm_Rows INDEX@L . HERE $ abc$ COUNT TYPE";
    let text = format!(
        "slice.size = [16, 4]\nbitmaps.page = {{ address = 0x1000, size = [32, 9], depth = 1 }}
        events = [{{ frame = 1, forth = '{forth}' }}]"
    );
    assert_eq!(printed(&Scene::parse("a.toml", &text).unwrap()), "9 abc");
}

#[test]
fn vgagames_bitmaps_get_the_nearest_colours_of_their_slice() {
    // Both have index 1, each in a palette of its own. The yard has $F44 in 5 and $0A4 in 3.
    let bitmap = |colour| {
        let picture = Picture::from_indices(1, 1, vec![1], vec![[0; 3], colour]).unwrap();
        picture.to_bytes(Format::Vga).unwrap()
    };
    let folder = Folder::with(&[
        ("red.vga", &bitmap([255, 0, 0])),
        ("green.vga", &bitmap([0, 255, 0])),
        ("both.sprite", b"[SPRITE]\nred.vga\ngreen.vga\n"),
        ("yard.iff", &fixture("helios/art/Art/Yard")),
    ]);
    let scene = "frames = 2\nslice.background = 'yard.iff'\nsets.s.image = 'both.sprite'
        sprites = [{ set = 's', fields = { XPos = 20, YPos = 20 } }]
        assert = [{ frame = 1, at = [20, 20], pixel = 5 }, { frame = 2, at = [20, 20], pixel = 3 }]";
    assert_eq!(failures(&folder.scene(scene)), "");
}
