//! Whole HeliOS programs with two playfields, hardware sprites, the mouse and motors. The pixels
//! are worked out by hand, and each program runs on both handlers.

use blitbob::harness::{InMemory, Source};
use blitbob::{Picture, Scene};
use blitbob_tests::read;

use crate::KINDS;

/// The last picture and all that was printed, which are the same on both handlers.
fn play(source: &str, keys: &str) -> (Picture, String) {
    let [native, emulated] = KINDS.map(|kind| {
        let files: InMemory = [("a.fs", source)].into_iter().collect();
        let scene = Scene::parse("a.toml", &format!("forth = 'a.fs'\n{keys}"))
            .unwrap()
            .with_files(files)
            .with_handler(kind);
        let mut play = scene.start().unwrap();
        play.want_pictures(true);
        while play.run_frame().unwrap() {}
        assert!(
            play.failures().is_empty() && play.warnings().is_empty(),
            "{:?} {:?}",
            play.failures(),
            play.warnings()
        );
        (play.picture().unwrap(), play.take_output())
    });
    assert!(native.0.to_rgb() == emulated.0.to_rgb() && native.1 == emulated.1);
    native
}

fn with_band(text: &str) -> String {
    read("fixtures/helios/sprites/band.fs") + text
}

fn sprites(name: &str, keys: &str) -> (Picture, String) {
    play(&with_band(&read(format!("fixtures/helios/sprites/{name}.fs"))), keys)
}

/// The colour registers that some pixels of a row show.
fn registers(picture: &Picture, x: usize, y: usize, count: usize) -> Vec<u8> {
    let pixels = &picture.to_rgb()[y * picture.width() + x..][..count];
    pixels.iter().map(|[_, green, blue]| green / 17 * 16 + blue / 17).collect()
}

#[test]
fn one_channel_shows_an_image_twice() {
    let (picture, _) = sprites("image", "frames = 4");
    for [x, y] in [[10, 5], [31, 50]] {
        assert_eq!(registers(&picture, x - 1, y, 5), [0, 21, 23, 22, 0]);
    }
    assert_eq!(picture.to_rgb().iter().filter(|&&it| it != [0; 3]).count(), 6);
}

#[test]
fn a_main_program_that_spins_moves_a_sprite_and_sees_a_key() {
    assert_eq!(registers(&sprites("bitmap", "frames = 6").0, 30, 5, 5), [0, 17, 18, 19, 0]);
    let (picture, printed) =
        sprites("bitmap", "frames = 8\nevents = [{ frame = 5, keys = ['escape'] }]");
    assert_eq!((printed.as_str(), registers(&picture, 30, 5, 5)), ("done", vec![0; 5]));
}

#[test]
fn a_bob_becomes_a_hardware_sprite() {
    assert_eq!(
        registers(&sprites("bob", "frames = 4").0, 300, 98, 8),
        [0, 29, 30, 31, 0, 29, 30, 31]
    );
}

#[test]
fn attached_sprites_have_sixteen_colours_and_a_motor_moves_them() {
    let all: Vec<_> = [0].into_iter().chain(17..32).collect();
    assert_eq!(registers(&sprites("attached-bitmap", "frames = 4").0, 20, 7, 16), all);
    assert_eq!(registers(&sprites("attached-bob", "frames = 8").0, 20, 7, 16), all);
}

#[test]
fn the_mouse_moves_the_pointer_and_its_button_ends_a_wait() {
    let events = "events = [{ frame = 2, mouse_move = [40, -9] }, { frame = 3, mouse_move = [2, 30] }, { frame = 6, mouse = ['left'] }]";
    let (picture, printed) = sprites("mouse", &format!("frames = 7\n{events}"));
    assert_eq!(printed, "42 30 ");
    assert_eq!(registers(&picture, 41, 31, 5), [0, 19, 17, 19, 0]);
    assert_eq!(registers(&picture, 62, 30, 4), [0, 21, 22, 23]);
}

#[test]
fn two_playfields_scroll_apart_over_a_still_band() {
    let source = read("fixtures/helios/5-parallax.src");
    // The hires band makes the picture twice as wide.
    let row = |picture: &Picture| {
        registers(picture, 0, 0, 200).into_iter().step_by(2).collect::<Vec<_>>()
    };
    let (picture, _) = play(&source, "frames = 6");
    // The front has moved by 18 and the rear by 3.
    assert_eq!(
        row(&picture),
        [vec![0; 45], vec![10], vec![1; 16], vec![10; 31], vec![0; 7]].concat()
    );
    assert_eq!((picture.height(), registers(&picture, 0, 76, 2)), (96, vec![1, 0]));

    let (picture, _) = play(&source, "frames = 6\nevents = [{ frame = 4, keys = ['ctrl'] }]");
    assert_eq!(row(&picture), [vec![0; 45], vec![10; 48], vec![0; 7]].concat());
    let (view, _) = play(
        &source,
        "frames = 6\ncapture = 'screen'\nevents = [{ frame = 5, typed = 27 }]\nassert = [{ output = 'depth 0' }]",
    );
    assert!(view.to_rgb().iter().all(|&it| it == [0; 3]));
}

#[test]
fn the_view_of_two_playfields_has_both() {
    let files: InMemory = [("a.fs", read("fixtures/helios/5-parallax.src"))].into_iter().collect();
    let scene = Scene::parse("a.toml", "forth = 'a.fs'\nframes = 4")
        .unwrap()
        .with_files(files)
        .with_source(Source::View);
    let mut play = scene.start().unwrap();
    while play.run_frame().unwrap() {}
    assert_eq!(play.picture().unwrap().indices().unwrap()[44..48], [0, 10, 1, 1]);
}

#[test]
fn a_whole_program_has_a_barrel_a_larger_backdrop_and_its_own_bitmap() {
    let wide = "CLEARSLICECONTROLS  BAND 960 100 MAKESLICECONTROL DCONSTANT WIDE  WIDE INSTALLSLICECONTROL
        WIDE BOB INITSPRITE  1 WIDE SliceControl_HWrapFlag INDEX!L
        700 BOB SpriteCtrl_XPos INDEX!L  1 BOB SpriteCtrl_WrapCorrect INDEX!L  BOB INSTALLSPRITE  WAITFRAME
        BOB SpriteCtrl_XPos INDEX@L .  BOB SpriteCtrl_BackDrop INDEXD@L bm_BytesPerRow INDEX@L .";
    assert_eq!(play(&with_band(wide), "frames = 4").1, "60 120 ");
    let single = "CLEARSLICECONTROLS  BAND -1 -1 MAKESLICECONTROL INSTALLSLICECONTROL  WAITFRAME
        -32768 RASTER ri_BitMap INDEXD@L 2 PLANE !L";
    assert_eq!(registers(&play(&with_band(single), "frames = 4").0, 0, 0, 2), [4, 0]);
}

#[test]
fn frames_pass_while_the_main_program_waits_for_a_field() {
    let spin = "CTL BOB INITSPRITE  3 BOB SpriteCtrl_CountDown INDEX!L  -3 BOB SpriteCtrl_CDFlags INDEX!L  BOB INSTALLSPRITE
        : SPIN BEGIN BOB SpriteCtrl_Running INDEX@L 0= UNTIL ; SPIN FRAMECOUNT@ .";
    assert_eq!(play(&with_band(spin), "frames = 4").1, "3 ");
}

#[test]
fn images_are_cut_into_bitmaps_and_masks_are_made_again() {
    let text = "SHEET 4 0 4 1 3 MAKEIMAGESET DCONSTANT IMAGES  IMAGES @L .
        HEX IMAGES 0C. INDEXD@L 3 PLANE @L U.  IMAGES FREEIMAGESET
        0 BOB SpriteCtrl_ImgBMap INDEXD@L 3 PLANE !L  BOB REMAKEMASKS  BOB SpriteCtrl_MaskPlane INDEXD@L @L U.";
    assert_eq!(play(&with_band(text), "frames = 3").1, "3 F000 7F7F ");
}
