//! A scene passes only if all that it says was reached and judged.

use crate::Shell;

const TEST: &str = "blitbob test s.toml";
const DENY: &str = "diagnostics.deny = ['stray']";

#[test]
fn a_program_runs_long_enough_by_default() {
    let shell = Shell::new();
    shell.scene("bars/stray", DENY);
    shell.says(1, TEST, &["frames: 500", "[stray]"]);
    shell.scene("bars/ok", "assert = [{ peek = { count.word = 1 } }]");
    shell.says(1, TEST, &["frames: 500", "frame 2:"]);
    // A scene that names its last frame, and judges nothing else, needs no more.
    shell.scene("bars/ok", "assert = [{ frame = 7, peek = { count.word = 7 } }]");
    shell.says(0, TEST, &["frames: 7,"]);
}

#[test]
fn an_exit_with_an_error_must_be_asserted() {
    let shell = Shell::new();
    for program in ["bars/early", "bars/quit20"] {
        shell.scene(program, DENY);
        shell.says(1, TEST, &["exited with result 20"]);
        shell.says(1, "blitbob run s.toml", &["exited with result 20"]);
        shell.says(0, "blitbob exec g.exe", &["exited with result 20"]);
        shell.scene(program, "assert = [{ exit = 20 }]");
        shell.is_quiet(TEST);
    }
    shell.scene("bars/quit0", DENY);
    shell.is_quiet(TEST);
    shell.scene("bars/quit0", &format!("frames = 100\n{DENY}"));
    shell.says(0, TEST, &["warning", "the rest of the 100 frames did not run"]);
    shell.scene("bars/quit0", "diagnostics.deny = [{ kind = 'stray', frames = [10, 400] }]");
    shell.says(0, TEST, &["warning", "the rest of the 500 frames did not run"]);
}

#[test]
fn an_exit_in_the_frame_of_the_start_is_judged() {
    let shell = Shell::new();
    shell.scene("bars/early", "program.start = 'Start'\nassert = [{ exit = 0 }]");
    shell.says(1, TEST, &["20"]);
}

#[test]
fn what_never_comes_fails() {
    let shell = Shell::new();
    for (keys, status, reason) in [
        ("events = [{ frame = 30, joystick = ['fire'] }]", 1, "frame 30 never came for the events"),
        ("assert = [{ frame = 30, peek = { count.word = 20 } }]", 1, "for the assertions"),
        ("diagnostics.deny = [{ kind = 'stray', frames = [30, 40] }]", 1, "for the denial"),
        ("diagnostics.deny = [{ kind = 'stray', routine = 'Unused' }]", 1, "never reached"),
        ("frames = 5\nevents = [{ frame = 9, joystick = ['up'] }]", 1, "from frame 9 on"),
        ("diagnostics.deny = [{ kind = 'stray', frames = [9, 2] }]", 2, "no frame is in this"),
        ("diagnostics.deny = [{ kind = 'stray', frames = [0, 0] }]", 2, "a frame 0 only"),
        ("frames = 5\ndiagnostics.deny = [{ kind = 'stray', frames = [6, 9] }]", 2, "never comes"),
    ] {
        shell.scene("bars/quit0", keys);
        shell.says(status, TEST, &["s.toml:", reason]);
    }
}

#[test]
fn holding_a_button_to_the_end_is_no_mistake() {
    Shell::new()
        .is_quiet("blitbob exec fixtures/verdicts/bars/ok.exe --press right@1-60 --frames 60");
}

#[test]
fn a_hang_must_be_asserted() {
    let shell = Shell::new();
    for (program, keys) in [
        ("bars/lost", ""),
        ("bars/rests", ""),
        ("flags/sample", ""),
        ("flags/flash", ""),
        ("bars/ok", "machine.video = 'ntsc'"),
    ] {
        shell.scene(program, &format!("frames = 30\n{keys}\ngolden.frames = [5]"));
        shell.says(1, "blitbob test s.toml --bless", &["for ever"]);
        assert!(!shell.path("s.golden").exists());
        shell.scene(program, &format!("frames = 30\n{keys}\nassert = [{{ hangs = true }}]"));
        shell.is_quiet(TEST);
    }
    shell.scene("bars/ok", "frames = 30\nassert = [{ hangs = true }]");
    shell.run(1, TEST);
}

#[test]
fn waiting_for_input_counting_and_a_closing_loop_are_no_hangs() {
    let shell = Shell::new();
    for program in
        ["needs/keyboard", "needs/delay", "paces/interrupt", "flags/click", "flags/alarm"]
    {
        shell.scene(program, "frames = 20\nassert = [{ hangs = false }]");
        shell.is_quiet(TEST);
    }
    shell.write("loop.hex", "31fc 0007 0100 60fe");
    shell.write("s.toml", "program.file = 'loop.hex'\nassert = [{ peek = { '$100'.word = 7 } }]");
    shell.is_quiet(TEST);
}

#[test]
fn a_frame_that_never_ends_breaks_the_budget() {
    let shell = Shell::new();
    let keys = "frames = 60\nassert = [{ max_load = 100 }]";
    shell.scene("bars/ok", keys);
    shell.is_quiet(TEST);
    shell.scene("bars/endless", keys);
    shell.says(1, TEST, &["frame 21:"]);
}

#[test]
fn the_instant_engine_judges_no_race_and_blesses_nothing() {
    let shell = Shell::new();
    shell.scene("bars/nowait", "frames = 9\ndiagnostics.deny = ['busy_write']");
    shell.says(1, TEST, &["[busy_write]"]);
    shell.says(1, "blitbob test s.toml --engine instant", &["busy_write", "instant"]);
    shell.scene("bars/ok", "golden.frames = [5]");
    shell.says(2, "blitbob test s.toml --engine instant --bless", &["instant"]);
    assert!(!shell.path("s.golden").exists());
}

#[test]
fn init_keeps_the_exit_and_denies_new_warnings() {
    let shell = Shell::new();
    shell.build("bars/early");
    shell.says(2, "blitbob init g.exe", &["result 20", "no scene was written"]);
    assert!(!shell.path("g.toml").exists() && !shell.path("g.golden").exists());

    shell.build("bars/quit0");
    shell.says(0, "blitbob init g.exe", &["result 0"]);
    shell.is_quiet("blitbob test g.toml");
    shell.build("bars/quit20");
    shell.says(1, "blitbob test g.toml", &["20"]);

    shell.build("bars/ok");
    shell.is_quiet("rm -r g.toml g.golden; blitbob init g.exe --frames 30");
    shell.build("bars/beyond");
    shell.says(1, "blitbob test g.toml", &["[stray]"]);
    // A bug that the first build had is told, and fails nothing.
    shell.says(0, "rm -r g.toml g.golden; blitbob init g.exe --frames 30", &["[stray]"]);
    shell.run(0, "blitbob test g.toml");
}

#[test]
fn all_that_was_printed_counts() {
    let shell = Shell::new();
    shell.scene("needs/long", "assert = [{ output = 'VERDICT: all good' }]");
    shell.is_quiet(TEST);
    assert_eq!(shell.run(0, "blitbob exec g.exe").matches("a line of the log").count(), 2000);
}

#[test]
fn hashes_of_the_first_frames_do_not_shorten_a_denial() {
    let shell = Shell::new();
    let golden = "golden = { frames = [5], hashes = true }";
    shell.scene("bars/ok", golden);
    shell.run(0, "blitbob test s.toml --bless");
    shell.scene("bars/ok", &format!("{golden}\n{DENY}"));
    shell.says(0, TEST, &["frames: 500"]);
}

#[test]
fn giving_up_after_the_title_for_want_of_a_library_is_not_blessed() {
    let shell = Shell::new();
    shell.scene("flags/leaves", "golden.frames = [3]\nassert = [{ exit = 0 }]");
    shell.says(1, "blitbob test s.toml --bless", &["tune.library"]);
}
