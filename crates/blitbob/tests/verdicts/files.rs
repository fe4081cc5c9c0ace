//! No file is lost, and none is left that misleads.

use std::fs;

use crate::Shell;

const GOLDEN: &str = "golden = { frames = [10, 30], hashes = true }\ndiagnostics.deny = ['stray']";

#[test]
fn nothing_is_blessed_from_a_run_that_failed() {
    let shell = Shell::new();
    shell.scene("bars/ok", GOLDEN);
    shell.run(0, "blitbob test s.toml --bless; cp -R s.golden kept");
    for (program, status) in [("early", 1), ("quit0", 1), ("stray", 1), ("rests", 1), ("crash", 2)]
    {
        shell.build(&format!("bars/{program}"));
        shell.run(status, "blitbob test s.toml --bless");
        shell.run(0, "diff -r s.golden kept");
    }
}

#[test]
fn no_output_replaces_a_golden_or_what_the_program_read() {
    let shell = Shell::new();
    shell.scene("bars/ok", GOLDEN);
    shell.run(0, "blitbob test s.toml --bless; cp -R s.golden kept");
    for command in [
        "run s.toml --png-dir s.golden",
        "run s.toml --hashes s.golden/hashes.txt",
        "test s.toml --json s.golden/hashes.txt",
        "test s.toml --junit s.golden/frame-0010.png",
    ] {
        shell.says(2, &format!("blitbob {command}"), &["s.golden"]);
        shell.run(0, "diff -r s.golden kept");
    }

    shell.build("needs/cat");
    shell.write("level.txt", "the level");
    for option in ["--hashes", "--profile", "--report", "--jsonl", "--movie"] {
        shell.says(
            2,
            &format!("blitbob exec g.exe {option} level.txt -- LEVEL.TXT"),
            &["level.txt"],
        );
        assert_eq!(fs::read_to_string(shell.path("level.txt")).unwrap(), "the level");
    }

    let source = "fixtures/game/game.s";
    shell.says(
        2,
        &format!("blitbob exec fixtures/game/game.exe --frames 9 --report {source}"),
        &[source],
    );
    shell.run(0, &format!("cmp {source} $REPOSITORY/{source}"));
}

#[test]
fn old_evidence_is_cleared() {
    let shell = Shell::new();
    shell.scene("bars/ok", GOLDEN);
    shell.run(0, "blitbob test s.toml --bless");
    shell.build("bars/stray");
    shell.run(1, "blitbob test s.toml");
    shell.write("blitbob-out/s/notes.txt", "mine");
    assert!(shell.run(0, "ls blitbob-out/s").contains("frame-0010"));
    shell.build("bars/ok");
    assert_eq!(shell.run(0, "blitbob test s.toml > log; ls blitbob-out/s"), "notes.txt\n");
}

#[test]
fn the_frames_before_a_crash_are_written() {
    let shell = Shell::new();
    shell.build("bars/crash");
    shell.says(
        2,
        "blitbob exec g.exe --hashes h --movie m.gif --jsonl j --png-dir p",
        &["illegal"],
    );
    shell.build("bars/ok");
    shell.run(0, "blitbob exec g.exe --frames 19 --hashes good; diff good <(head -19 h)");
    shell.run(0, "test -s m.gif; test -s j; test -s p/frame-0019.png");
}

#[test]
fn blessing_holds_no_more_than_the_files() {
    let shell = Shell::new();
    let frames: Vec<_> = (1..=1500).collect();
    shell.write("s.toml", &format!("slice.size = [320, 256]\ngolden.frames = {frames:?}"));
    // A picture of 80 KiB for each would not fit.
    shell.run(0, "ulimit -d 90000; RAYON_NUM_THREADS=1 blitbob test s.toml --bless");
}

#[test]
fn a_name_from_the_program_stays_text() {
    let text =
        Shell::new().says(0, "blitbob exec fixtures/verdicts/needs/escape.exe --hints", &["[2J"]);
    assert!(!text.contains('\x1b') && !text.contains("\n1 passed"), "{text}");
}

#[test]
fn a_sound_is_spared_even_if_nothing_plays_it() {
    let shell = Shell::new();
    shell.run(0, "cp -rL fixtures/released/0.1 game; echo sound > game/beep.wav");
    shell.says(2, "blitbob run game/game.toml --hashes game/beep.wav", &["beep.wav"]);
    shell.run(0, "grep -x sound game/beep.wav");
}
