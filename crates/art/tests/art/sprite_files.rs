//! `[SPRITE]` files, and playing them.

use std::fmt::Write;
use std::path::Path;

use blitbob_art::{Animation, Axis, Error, ErrorKind, Format, Place, Sound, Zoom};
use blitbob_files::{InMemory, Inputs};
use proptest::prelude::*;

use crate::common::{drawn, rows, seeded};

fn parse(text: &str) -> Result<Animation, Error> {
    let vga = drawn(&["123", "456"]).to_bytes(Format::Vga)?;
    let files = InMemory::from_iter([
        ("sprites/x.sprite", text.as_bytes()),
        ("bitmaps/a.vga", &vga),
        ("sprites/a", &vga),
        ("sprites/my a#1", &vga),
        ("sprites/dots.ppm", b"P3 2 1 255 0 0 0 9 9 9"),
    ]);
    Animation::load_from("sprites/x.sprite", &Inputs::new(files))
}

#[test]
fn a_propeller_gives_36_bitmaps_then_nothing_and_starts_again() {
    let mut text = "[SPRITE]\n".to_owned();
    for step in 0..12 {
        writeln!(text, "../bitmaps/a.vga LOOP=3 ROTATE={}", step * 30).unwrap();
    }
    let mut propeller = parse(&text).unwrap();
    for _ in 0..2 {
        assert_eq!(propeller.current(), None);
        for tick in 0..36 {
            let expected = drawn(&["123", "456"]).rotate(tick / 3 * 30).unwrap();
            assert_eq!(rows(propeller.advance().unwrap().picture), rows(&expected));
            assert_eq!(propeller.current().unwrap().element, tick as usize / 3);
        }
        assert_eq!(propeller.advance(), None);
    }
    assert_eq!(Animation::new().advance(), None);
}

#[test]
fn a_copy_plays_on_from_the_same_place_by_itself() {
    let mut first = parse("[SPRITE]\na\na").unwrap();
    first.advance();
    let mut second = first.clone();
    first.reset();
    assert_eq!(first.advance().unwrap().element, 0);
    assert_eq!(second.advance().unwrap().element, 1);
}

#[test]
fn a_sound_starts_on_its_elements_first_tick() {
    let mut animation =
        parse("[SPRITE]\na LOOP=2 SOUND=../x.wav\na SNDVOL=50 SOUND=y.mid").unwrap();
    let sounds = [(); 3].map(|()| animation.advance().unwrap().sound.cloned());
    assert_eq!(
        sounds,
        [Some(Sound::new("sprites/../x.wav", 100)), None, Some(Sound::new("sprites/y.mid", 50))]
    );
}

#[test]
fn zoom_comes_first_then_rotate_then_mirror() {
    let by_file = parse("[SPRITE]\na MIRROR=1 ROTATE=90 ZOOM=1,2").unwrap();
    assert_eq!(rows(&by_file.elements()[0].picture), ["1144", "2255", "3366"]);
    let zoomed = parse("[SPRITE]\na").unwrap().zoom(Zoom::ONE, Zoom::ratio(2, 1).unwrap());
    assert_eq!(zoomed.unwrap().rotate(90).unwrap().mirror(Axis::Vertical), by_file);
}

#[test]
fn frames_are_centred_on_one_another() {
    let mut animation = Animation::new();
    animation.add(drawn(&["123"]), 1, None).unwrap();
    animation.add(drawn(&["1", "2", "3"]), 1, None).unwrap();
    let frames: Vec<_> = animation.frames().unwrap().iter().map(rows).collect();
    assert_eq!(frames, [["...", "123", "..."], [".1.", ".2.", ".3."]]);
}

#[test]
fn black_is_transparent_in_a_ppm() {
    assert_eq!(parse("[SPRITE]\ndots.ppm").unwrap().elements()[0].picture.mask(), [false, true]);
}

#[test]
fn files_as_people_save_them_read_like_a_clean_one() {
    let clean = parse("[SPRITE]\n../bitmaps/a.vga LOOP=3 ZOOM=2,0.5\n").unwrap();
    for text in [
        "\u{FEFF}[SPRITE]\r\n\r\n..\\bitmaps\\a.vga\tLOOP=3\tZOOM=2,0.5\r\n",
        "\n# a comment\n [sprite] \r./a loop = 3 Zoom=2.0, .5 # another",
        "[SPRITE]\nmy a#1 LOOP=3 ZOOM=2,0.5",
        "[SPRITE]\n\"my a#1\" \"LOOP\"=3 ZOOM=\"2,0.5\"",
    ] {
        assert!(Animation::is_sprite_file(text.as_bytes()));
        assert_eq!(parse(text).unwrap(), clean, "{text:?}");
    }
}

#[test]
fn names_on_disk_are_found_in_any_letter_case() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    std::fs::create_dir(at("Art")).unwrap();
    drawn(&["12"]).save(at("Art/bird.vga")).unwrap();
    std::fs::write(at("Art/tweet.wav"), "").unwrap();
    std::fs::write(at("x.sprite"), "[SPRITE]\nART\\BIRD.VGA SOUND=art\\Tweet.WAV").unwrap();
    let animation = Animation::load(at("x.sprite")).unwrap();
    assert_eq!(rows(&animation.elements()[0].picture), ["12"]);
    assert!(animation.elements()[0].sound.as_ref().unwrap().path.exists());
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("a LOOP=0", "`LOOP=0`: expected a whole number of ticks, at least 1"),
        ("a LOOP=3 oops", "`LOOP=3 oops`"),
        ("a LOOP=1 loop=2", "given twice"),
        ("a ZOOM=200,200", "not a percentage"),
        ("a ZOOM=2", "two factors"),
        ("a ZOOM=-1,1", "positive number"),
        ("a ZOOM=0,1", "above 0"),
        ("a ROTATE=22.5", "whole number of degrees"),
        ("a MIRROR=3", "swap left and right"),
        ("a SNDVOL=201", "0 to 200"),
        ("a SOUND=", "file name"),
        ("a SPIN=1", "the arguments are LOOP"),
        ("LOOP=3", "must start with the name of a bitmap"),
        ("IMAGE: a", "VgaGames 3 or 4"),
        ("gone.vga", "gone.vga: "),
    ] {
        let error = parse(&format!("[SPRITE]\r\n\r\n{line}\r\n")).unwrap_err();
        assert_eq!(error.path(), Some(Path::new("sprites/x.sprite")));
        assert_eq!(error.place(), Some(Place::Line(3)));
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(matches!(parse("[SPRITE 4]\n").unwrap_err().kind(), ErrorKind::Unsupported(_)));
    assert!(["", "a", "[SPRITE]"].map(parse).iter().all(Result::is_err));
    let long = parse(&format!("[SPRITE]{}", "\na".repeat(5000))).unwrap_err();
    assert!(matches!(long.kind(), ErrorKind::TooLarge { .. }));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_line_is_played_or_is_refused_with_its_number(
        line in "a( (LOOP|ZOOM|ROTATE|MIRROR|SOUND|é)=[-0-9.,=\" #é]{0,5}){0,3}",
    ) {
        match parse(&format!("[SPRITE]\n{line}")) {
            Ok(animation) => prop_assert_eq!(animation.frames()?.len(), 1),
            Err(error) => prop_assert_eq!(error.place(), Some(Place::Line(2))),
        }
    }
}
