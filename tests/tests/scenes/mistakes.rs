//! Each usual mistake gives an error that says where it is.

use std::fs;
use std::path::Path;

use blitbob::art::Format;
use blitbob::{Error, Picture, Scene};
use libtest_mimic::Trial;

use crate::{assert_mentions, fixture};

/// Lines 1 to 3 of each scene.
const START: &str = "frames = 2
slice.background = 'art/sky.png'
sets.balls.image = 'art/ball.png'
";

/// A name, the scene from line 4 on, and what the error must say.
const CASES: &[(&str, &str, &[&str])] = &[
    ("key", "framrate = 2", &["a.toml:4:1", "did you mean `framerate`?", "^^^^^^^^"]),
    (
        "field",
        "sprites = [{ set = 'balls', fields = { XPoss = 1 } }]",
        &["a.toml:4:40", "did you mean `XPos`?"],
    ),
    (
        "register",
        "events = [{ frame = 1, registers = { BLTCONO = 1 } }]",
        &["a.toml:4:38", "unknown register `BLTCONO`; did you mean `BLTCON"],
    ),
    ("key_after_a_table", "[golden]\nforth = 'a.fs'", &["a.toml:5:1", "belongs at the top"]),
    ("aga", "machine.chipset = 'aga'", &["a.toml:4:19", "the machine is OCS or ECS"]),
    ("single_brackets", "[assert]\npixel = 1", &["a.toml:4:", "[[name]]"]),
    ("elf", "program.file = 'a.elf'", &["a.toml:4:", "--oformat=binary"]),
    ("set", "sprites = [{ set = 'bals' }]", &["a.toml:4:", "did you mean `balls`?"]),
    ("missing_file", "sets.bats.image = 'art/bat.png'", &["a.toml:4:19", "art/bat.png"]),
    ("late_frame", "golden.frames = [3]", &["a.toml:4:18", "frame 3 never comes"]),
    ("empty_assertion", "assert = [{ frame = 1 }]", &["a.toml:4:", "asserts nothing"]),
    (
        "out_of_chip_ram",
        "machine.ram = 512\nslices.big = { size = [1024, 1024], depth = 3 }",
        &["a.toml:5:", "chip RAM"],
    ),
    (
        "uninitialised_sprite",
        "sprites = [{ name = 'ball', set = 'balls', fields = { DSControl = 0 } }]",
        &["a.toml:4:", "`ball`", "INITSPRITE"],
    ),
    (
        "sprite_that_loses_its_slice",
        "sprites = [{ name = 'ball', set = 'balls' }]
         events = [{ frame = 2, sprite = 'ball', fields = { DSControl = 0 } }]",
        &["a.toml: frame 2", "`ball`"],
    ),
    ("too_many_colours", "slices.rich.background = 'colours.png'", &["a.toml:4:", "at most 64"]),
    ("too_many_colours_in_a_bob", "sets.rich.image = 'colours.png'", &["a.toml:4:", "remap"]),
    (
        "illegal_instruction",
        "program.file = 'illegal.hex'",
        &["a.toml: frame 1", "illegal instruction at PC $010002"],
    ),
    ("odd_address", "program.file = 'odd.hex'", &["frame 1", "odd address", "PC $010000"]),
    (
        "endless_code_hook",
        "load = [{ address = 0x2000, words = [0x4E71, 0x60FE] }]
         sprites = [{ set = 'balls', fields = { AfterCode = 0x2000 } }]",
        &["frame 1", "AfterCode of `balls, sprite 1`", "did not return", "PC $002002"],
    ),
    (
        "endless_forth_hook",
        "forth = 'spin.fs'
         sprites = [{ name = 'ball', set = 'balls', fields = { AfterForth = 'SPIN' } }]",
        &["frame 1", "AfterForth of `ball`", "spin.fs:2", "SPIN"],
    ),
    (
        "hook_name",
        "sprites = [{ set = 'balls', fields = { VisiForth = 'BOUNSE' } }]",
        &["a.toml:4:", "BOUNCE"],
    ),
];

fn run(rest: &str) -> Result<(), Error> {
    let scene =
        Scene::parse(fixture("a.toml"), &format!("{START}{rest}"))?.with_files(|path: &Path| {
            match path.file_name().and_then(|name| name.to_str()) {
                Some("illegal.hex") => Ok(b"4e71 4afc".into()),
                // move.w $1001.w,d0
                Some("odd.hex") => Ok(b"3038 1001".into()),
                Some("a.elf") => Ok(b"\x7FELF\x01\x02".into()),
                Some("spin.fs") => Ok(b"\\ Never ends.\n: SPIN BEGIN AGAIN ;".into()),
                Some("colours.png") => {
                    let palette = (0..100).map(|n| [n, 0, 0]).collect();
                    Picture::from_indices(100, 1, (0..100).collect(), palette)
                        .and_then(|it| it.to_bytes(Format::Png))
                        .map_err(std::io::Error::other)
                }
                _ => fs::read(path),
            }
        });
    let mut play = scene.start()?;
    while play.run_frame()? {}
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    let trial = |&(name, rest, parts): &'static (&str, &str, &[&str])| {
        Trial::test(format!("mistake/{name}"), move || {
            assert_mentions(&run(rest).unwrap_err().to_string(), parts);
            Ok(())
        })
    };
    CASES.iter().map(trial).collect()
}
