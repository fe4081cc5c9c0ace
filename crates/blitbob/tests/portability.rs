//! `check`, and the checks of every run, on programs that would fail on a real Amiga.

mod common;

use common::Shell;

const FAULTS: &str = "fixtures/portability/faults";

/// Each program's one message: its level, its kind, some of its words, and where it bites.
const EXPECTED: [(&str, &str, &str, &str); 31] = [
    (
        "leak",
        "warning: frame 32: [leak]",
        "(Mistake+12) allocates 2000 bytes of chip RAM",
        "every machine",
    ),
    ("twice", "warning: frame 1: [freed]", "already freed", "every machine"),
    ("afterfree", "warning: frame 1: [freed]", "(Mistake+14)", "every machine"),
    ("overrun", "warning: frame 1: [outside]", "past the end of the block", "every machine"),
    ("null", "warning: frame 1: [outside]", "null pointer", "every machine"),
    ("recursion", "warning: frame 1: [stack]", "overflows", "every machine"),
    ("deep", "hint: frame 1: [stack]", "4000 bytes", "a500"),
    ("hole", "warning: frame 1: [unwritten]", "in an address", "every machine"),
    ("uncleared", "warning: frame 6: [unwritten]", "BPL1PT", "every machine"),
    ("mask", "warning: frame 2: [unwritten]", "BLTAPT", "every machine"),
    ("counter", "warning: frame 1: [unset]", "D5", "every machine"),
    ("modulo", "hint: frame 6: [unset]", "BPL2MOD", "dirty"),
    ("sample", "hint: frame 1: [not_chip]", "(Mistake) aims AUD0LC", "a500, fast-ram"),
    ("noend", "warning: frame 5: [copper]", "(Mistake) chooses", "every machine"),
    ("outofstep", "warning: frame 5: [copper]", "out of step", "every machine"),
    ("race", "warning: frame 10: [copper_race]", "(Mistake+12)", "every machine"),
    ("nowait", "hint: frame 2: [no_wait]", "(Mistake+2) writes BLTCON0", "quick"),
    ("keyboard", "hint: frame 1: [delay]", "the keyboard", "quick"),
    ("polled", "warning: frame 5: [polled]", "(Mistake) polls VERTB", "every machine"),
    ("patched", "hint: frame 2: [cache]", "(Mistake) changes", "quick"),
    ("late", "warning: frame 7: [sprite]", "SPR0PT after", "every machine"),
    ("loose", "hint: frame 6: [sprite]", "(Mistake) leaves sprite DMA on", "dirty"),
    ("version", "hint: frame 1: [version]", "(Mistake), called from", "a500"),
    ("greedy", "hint: frame 1: [outside]", "no 450000 bytes of chip RAM", "a500"),
    (
        "vector",
        "warning: frame 32: [exit]",
        "(Mistake) changes the vector at $00006C",
        "every machine",
    ),
    ("humming", "warning: frame 32: [exit]", "(Mistake) turns on AUD0EN", "every machine"),
    ("bottom", "hint: frame 40: [machine]", "never comes on this NTSC machine", "ntsc"),
    ("pointer", "hint: frame 2: [stale]", "BLTAPT was not set", "every machine"),
    ("firstmask", "hint: frame 2: [mask]", "BLTAFWM $0FFF", "every machine"),
    ("planar", "hint: frame 2: [layout]", "interleave the art", "every machine"),
    ("interleaved", "hint: frame 2: [layout]", "are separate", "every machine"),
];

/// The warnings and the hints of a command.
fn messages(shell: &Shell, status: i32, command: &str) -> Vec<String> {
    let said = shell.run(status, command);
    said.lines()
        .filter(|line| line.starts_with("warning:") || line.starts_with("hint:"))
        .map(String::from)
        .collect()
}

#[test]
fn each_fault_is_one_message_with_its_level_and_its_machines() {
    let shell = Shell::new();
    for (name, start, words, machines) in EXPECTED {
        let status = start.starts_with("warning").into();
        let said =
            messages(&shell, status, &format!("blitbob check {FAULTS}/{name}.exe --frames 40"));
        let fits = |line: &String| {
            line.starts_with(start)
                && line.contains(words)
                && line.ends_with(&format!("(on {machines})"))
        };
        assert!(said.len() == 1 && fits(&said[0]), "{name}: {said:#?}");
    }
}

#[test]
fn each_mended_twin_is_quiet() {
    let shell = Shell::new();
    for (name, ..) in EXPECTED {
        let said =
            messages(&shell, 0, &format!("blitbob check {FAULTS}/{name}-mended.exe --frames 40"));
        assert_eq!(said, [""; 0], "{name}");
    }
}

#[test]
fn an_ordinary_run_says_what_one_run_can_see_on_either_engine() {
    let shell = Shell::new();
    let ordinary = [
        "afterfree",
        "overrun",
        "null",
        "recursion",
        "hole",
        "sample",
        "noend",
        "nowait",
        "polled",
        "version",
    ];
    for (name, start, words, _) in EXPECTED.into_iter().filter(|it| ordinary.contains(&it.0)) {
        let exec = format!("blitbob exec {FAULTS}/{name}.exe --hints");
        let said = messages(&shell, 0, &exec);
        assert!(
            said.len() == 1 && said[0].starts_with(start) && said[0].contains(words),
            "{name}: {said:#?}"
        );
        assert_eq!(messages(&shell, 0, &format!("{exec} --engine stepped")), said);
    }
    assert_eq!(
        messages(&shell, 0, &format!("blitbob exec {FAULTS}/hole.exe --checks none")),
        [""; 0]
    );
    // Its hunks of 16,000 and about 400 bytes and the 2,000 that it allocates are just over 18 KiB.
    shell.says(
        0,
        &format!("blitbob exec {FAULTS}/leak.exe"),
        &["at most 19 KiB of chip RAM, 1 KiB of other RAM and"],
    );
}

#[test]
fn a_target_makes_a_hint_a_warning() {
    let shell = Shell::new();
    shell.says(
        1,
        &format!("blitbob check {FAULTS}/bottom.exe --frames 40 --target ntsc"),
        &["warning: frame 40: [machine]", "hangs"],
    );
    shell.says(
        0,
        &format!("blitbob check {FAULTS}/bottom.exe --frames 40 --target a500,quick"),
        &["hint:"],
    );
    let scene = format!(
        "program.file = '{FAULTS}/nowait.exe'\ndiagnostics.deny_warnings_except = []\nassert = [{{ exit = 0 }}]\n"
    );
    shell.write("a.toml", &scene);
    shell.run(0, "blitbob test a.toml");
    shell.says(1, "blitbob test a.toml --target quick", &["[no_wait]"]);
    shell.write("b.toml", &format!("{scene}diagnostics.targets = ['quick']"));
    shell.says(1, "blitbob test b.toml", &["[no_wait]"]);
    shell.write(
        "c.toml",
        &format!("{scene}diagnostics.targets = ['quick']\ndiagnostics.allow = ['no_wait']"),
    );
    assert_eq!(messages(&shell, 0, "blitbob check c.toml"), [""; 0]);
}

#[test]
fn any_command_runs_on_one_of_the_machines() {
    let shell = Shell::new();
    shell.says(
        2,
        &format!("blitbob exec {FAULTS}/version.exe --like a500"),
        &["CacheClearU", "Kickstart 1.3 does not have"],
    );
    shell.says(
        0,
        &format!("blitbob exec {FAULTS}/sample.exe --like fast-ram"),
        &["warning: frame 1: [not_chip]"],
    );
    let hashes = |name: &str, like: &str| {
        shell.run(
            0,
            &format!("blitbob exec {FAULTS}/{name}.exe {like} --hashes h > /dev/null 2>&1; cat h"),
        )
    };
    assert_ne!(hashes("uncleared", ""), hashes("uncleared", "--like dirty"));
    assert_eq!(hashes("uncleared-mended", ""), hashes("uncleared-mended", "--like dirty"));
}

#[test]
fn the_result_is_written_for_other_programs_and_replaces_no_input() {
    let shell = Shell::new();
    shell.run(1, &format!("blitbob check {FAULTS}/bottom.exe --frames 40 --target ntsc --json out/a.json --junit out/a.xml"));
    let json: serde_json::Value = serde_json::from_str(&shell.run(0, "cat out/a.json")).unwrap();
    assert_eq!(json["problems"][0]["machines"], serde_json::json!(["ntsc"]));
    assert_eq!(
        (&json["machines"][3]["outcome"], &json["exit_audited"]),
        (&"hangs".into(), &true.into())
    );
    shell.says(0, "cat out/a.xml", &[r#"tests="6" "#, r#"failures="1""#]);
    shell.says(
        2,
        &format!("cp {FAULTS}/sound.exe a.exe; blitbob check a.exe --json a.exe"),
        &["a.exe"],
    );
    shell.run(0, &format!("cmp a.exe {FAULTS}/sound.exe"));
}

#[test]
fn what_could_not_be_checked_is_said() {
    let shell = Shell::new();
    shell.says(
        0,
        "blitbob check fixtures/passes/double.exe --frames 10",
        &["Its exit was not audited"],
    );
    shell.says(0, &format!("blitbob check {FAULTS}/sound.exe --frames 10"), &["exits when asked"]);
    shell.says(2, "blitbob check fixtures/scenes/bounce.toml", &["no program to check"]);
    shell.says(2, "blitbob check nothing.exe", &["nothing.exe"]);
}
