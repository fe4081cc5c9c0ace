//! `debug`, and what a crash says.

use blitbob::Scene;
use blitbob::harness::{Breaks, Halt, Session};

use crate::Shell;
use crate::common::repository;

const GAME: &str = "blitbob debug fixtures/game/game.exe";

#[test]
fn it_stops_at_a_symbol_a_line_and_a_frame() {
    let shell = Shell::new();
    shell.says(
        0,
        &format!("{GAME} 'until DrawBob' callers"),
        &["at game.s:", "(DrawBob, ", "called from game.s:251 (DrawBobs"],
    );
    shell.says(
        0,
        &format!("{GAME} 'until GAME.S:288' step blitter"),
        &["game.s:288", "$58(a", "busy with the blit started by the 68000 at game.s:288"],
    );
    let text =
        shell.run(0, &format!("{GAME} 'frame 20' registers 'frame 90' 'frame 20' registers"));
    assert_eq!(
        text.lines().take(7).collect::<Vec<_>>(),
        text.lines().skip(text.lines().count() - 7).collect::<Vec<_>>()
    );
    shell.says(
        0,
        &format!("printf '\\xEF\\xBB\\xBFframe 9\\r\\n\\r\\nCOPPER\\r\\n' | {GAME}"),
        &["to BPLCON0", "game.s:", "the end"],
    );
}

#[test]
fn a_variable_is_followed_and_watched_both_ways() {
    let shell = Shell::with_crashes();
    shell.says(
        0,
        "blitbob debug blit.toml 'follow rounds' 'write lives' 'write lives'",
        &[
            "`rounds` goes from 1 ($0001) to 2 ($0002), by the 68000 at",
            "(Round)",
            "written as it was, 3",
        ],
    );
    shell.says(
        0,
        "blitbob debug blit.toml 'change lives' 'memory table, 20'",
        &[
            "goes from 3 ($0003) to -1 ($FFFF), by the blit started by",
            "(Blit+",
            "ffff ffff",
            "lives",
        ],
    );
    shell.says(
        0,
        "blitbob debug blit.toml 'until Done' 'back change lives' 'back write lives'",
        &[
            "`lives` is 3 ($0003), and is about to be made -1 ($FFFF) by the blit",
            "move.w #3,lives",
        ],
    );
    shell.says(
        0,
        "blitbob debug blit.toml 'until Done' 'back change rounds.w'",
        &["is 99 ($0063), and is about to be made 100"],
    );
}

#[test]
fn what_does_not_come_fails_and_bad_commands_are_refused() {
    let shell = Shell::with_crashes();
    shell.says(1, "blitbob debug blit.toml 'until Divide'", &["exited with result -1"]);
    shell.says(1, "blitbob debug blit.toml --frames 2 'until Done'", &["frame 2 was the last"]);
    shell.says(1, "blitbob debug blit.toml 'step 3' 'back until Done'", &["nothing is earlier"]);
    for (command, why) in [
        ("jump", "unknown command"),
        ("until Dome", "did you mean `Done`"),
        ("until a.s:9", "no code is known"),
        ("step -1", "not a number"),
        ("memory", "needs a place"),
    ] {
        shell.says(2, &format!("blitbob debug blit.toml '{command}'"), &[why]);
    }
    shell.says(
        2,
        "blitbob debug fixtures/scenes/bounce.toml 'frame 3' copper step",
        &["to BPLCON0", "only a 68000 program"],
    );
}

#[test]
fn a_crash_explains_itself() {
    let shell = Shell::with_crashes();
    let parts = [
        "(Return) took",
        "no return address",
        "written by the 68000 at",
        "(Save)",
        "4 bytes more were pushed than popped",
        "RTS at",
        "called from",
        "D7 $0000FFFF",
    ];
    shell.says(2, "blitbob run mismatch.toml", &parts);
    shell.says(2, "blitbob test mismatch.toml", &parts);
    shell.says(
        2,
        "blitbob run overwrite.toml",
        &["(Victim) was written by the 68000 at", "(Overwrite)"],
    );
    let text = shell.says(2, "blitbob run divide.toml", &["divu.w d1,d0", "BEQ at", "999 times"]);
    assert!(!text.contains("written by"), "{text}");
    shell.says(
        1,
        "blitbob debug mismatch.toml run back where",
        &["the next instruction fails", "(Save)", "=>", "rts"],
    );
}

#[test]
fn each_step_back_undoes_one_step() {
    let scene = Scene::parse(
        repository().join("a.toml"),
        "program.file = 'fixtures/passes/triple.exe'\npress = ['right@48-52']",
    )
    .unwrap();
    let (mut session, none) = (Session::new(&scene).unwrap(), Breaks::default());
    // From before a vertical blank, and a checkpoint, into its interrupt and the blits after that.
    while session.frame() < 48 || session.machine().chips().position().line < 312 {
        if session.frame() < 48 {
            session.run(&none)
        } else {
            session.step(&none)
        };
    }
    let state = |session: &Session| {
        (session.now(), session.machine().cpu().unwrap().registers(), session.pc())
    };
    let mut states = Vec::new();
    for _ in 0..300 {
        states.push(state(&session));
        assert!(matches!(session.step(&none), Halt::Done));
    }
    while let Some(expected) = states.pop() {
        assert!(matches!(session.step_back(&none), Halt::Done));
        assert_eq!(state(&session), expected);
    }
}
