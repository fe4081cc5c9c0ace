//! Looking at many failed frames.

use blitbob::Picture;

use crate::Shell;

const HASHED: &str = "frames = 40\ngolden.hashes = true";

fn blessed() -> Shell {
    let shell = Shell::in_steps("double", HASHED);
    shell.run(0, "blitbob test s.toml --bless; blitbob run s.toml --png-dir blessed");
    shell
}

#[test]
fn each_failed_hash_is_beside_what_was_expected_and_causes_are_grouped() {
    let shell = blessed();
    assert!(std::fs::metadata(shell.path("s.golden/hashes.film")).unwrap().len() < 4096);
    assert!(!shell.run(0, "blitbob test s.toml --bless").contains("blessed"));
    let events = "events = [{ frame = 5, poke = { 'sky + 2'.word = 0x500 } }, { frame = 15, poke = { 'sky + 2'.word = 5 } }]";
    shell.write(
        "s.toml",
        &format!("program = {{ file = 'g.exe', step = 'MainLoop' }}\n{HASHED}\n{events}"),
    );
    shell.build("double-wrong");
    let text = shell.says(
        1,
        "blitbob test s.toml",
        &[
            "likewise in 9 more frames",
            "frame 23: its hash differs too",
            "Mistake",
            "frames.sheet.png",
        ],
    );
    assert_eq!(text.matches("\n    frame ").count(), 2, "{text}");
    for frame in [9, 23] {
        let load = |folder: &str| {
            Picture::load(shell.path(&format!("{folder}/frame-{frame:04}.png"))).unwrap()
        };
        assert!(
            load("blitbob-out/s/review").crop(0, 0, 320, 256).unwrap().to_rgb()
                == load("blessed").to_rgb()
        );
    }
    shell.write("s.toml", &format!("program = {{ file = 'g.exe', step = 'MainLoop' }}\n{HASHED}"));
    shell.build("double");
    assert_eq!(shell.run(0, "blitbob test s.toml > /dev/null; ls blitbob-out/s"), "");
}

#[test]
fn a_film_that_is_missing_or_damaged_changes_no_verdict() {
    for spoil in ["rm", "truncate -s 40", "echo nonsense >"] {
        let shell = blessed();
        shell.run(0, &format!("{spoil} s.golden/hashes.film; blitbob test s.toml"));
        shell.build("double-wrong");
        shell.says(1, "blitbob test s.toml", &["frame 23: ", "frame-0023.actual.png"]);
        shell.build("double");
        shell.says(0, "blitbob test s.toml --bless", &["blessed s.golden/hashes.film"]);
    }
}

#[test]
fn a_contact_sheet_spreads_its_pictures_over_the_run() {
    let shell = Shell::in_steps("double", "assert = [{ frame = 99, peek = { hero.word = 0 } }]");
    shell.run(1, "blitbob run s.toml --frames 128 --sheet sheet.png");
    let sheet = Picture::load(shell.path("sheet.png")).unwrap();
    let (pixels, width, height) = (sheet.to_rgb(), sheet.width(), sheet.height());
    let is_red =
        |cell: &usize| pixels[cell / 8 * (height / 8) * width + cell % 8 * (width / 8)][0] > 128;
    assert_eq!((0..64).filter(is_red).collect::<Vec<_>>(), [49]);
}
