//! A scene that would check less than its author thinks gets a warning.

use std::fs;
use std::path::Path;

use blitbob::art::Format;
use blitbob::{Picture, Scene};
use blitbob_tests::read;
use libtest_mimic::Trial;

use crate::{assert_mentions, fixture, trials};

pub fn trials() -> Vec<Trial> {
    trials![
        art_that_changes_colour_is_named_unless_that_is_meant,
        bitmaps_that_no_blit_reaches_are_noticed,
        assertions_after_the_last_frame_are_noticed,
        a_spare_word_that_is_not_masked_blames_the_mask,
    ]
}

fn warnings(scene: &Scene) -> String {
    let mut play = scene.start().unwrap();
    while play.run_frame().unwrap() {}
    play.warnings().concat()
}

fn art_that_changes_colour_is_named_unless_that_is_meant() {
    // The slice is black and white.
    let of = |keys: &str| {
        let text = format!("slice.size = [16, 4]\nsets.a = {{ {keys} }}");
        warnings(&Scene::parse("a.toml", &text).unwrap().with_files(|path: &Path| {
            let picture = match path.to_str().unwrap() {
                "pale.png" => Picture::from_rgb(1, 1, vec![[255, 240, 240]]),
                "red.png" => Picture::from_rgb(2, 1, vec![[255; 3], [200, 0, 0]]),
                "indexed.png" => {
                    Picture::from_indices(2, 1, vec![0, 1], vec![[255; 3], [0, 0, 99]])
                }
                _ => return fs::read(path),
            };
            Ok(picture.unwrap().to_bytes(Format::Png).unwrap())
        }))
    };
    assert_mentions(
        &of("image = 'red.png'"),
        &["red.png: #c80000 is drawn as #000000", "`palette`"],
    );
    for meant in ["image = 'pale.png'", "image = 'red.png', remap = true", "image = 'indexed.png'"]
    {
        assert_eq!(of(meant), "");
    }
}

fn bitmaps_that_no_blit_reaches_are_noticed() {
    let path = fixture("assembler/wrong-modulo.toml");
    let scene = Scene::parse(&path, &read(&path).replace("0x2", "0x12")).unwrap();
    assert_mentions(&warnings(&scene), &["no blit wrote to a declared bitmap"]);
}

fn assertions_after_the_last_frame_are_noticed() {
    let text = "slice.size = [16, 4]\nassert = [{ frame = 5, clean = true }]";
    let scene = |frames| Scene::parse("a.toml", text).unwrap().with_frames(frames).unwrap();
    assert_mentions(&warnings(&scene(4)), &["from frame 5"]);
    assert_eq!(warnings(&scene(5)), "");
}

fn a_spare_word_that_is_not_masked_blames_the_mask() {
    let of = |mask: u16| {
        let text = format!(
            "load = [{{ address = 0x3000, words = [0xFFFF, 0xFFFF, 0xFFFF] }}]
             [[events]]
             frame = 1
             registers = {{ BLTCON0 = 0x4BFA, BLTAFWM = -1, BLTALWM = {mask}, BLTAMOD = -2, \
             BLTAPT = 0x3000, BLTCPT = 0x4000, BLTDPT = 0x4000, BLTSIZE = [2, 2] }}"
        );
        warnings(&Scene::parse("a.toml", &text).unwrap())
    };
    assert_mentions(&of(0xFFFF), &["[shift_word]", "BLTALWM is $FFFF and should be 0"]);
    assert_eq!(of(0), "");
}
