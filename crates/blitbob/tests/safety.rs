//! Green means checked, and nothing is lost.

mod common;

use std::fs;

use blitbob::Picture;

use crate::common::Shell;

const BALL: &str = r#"slice.background = "sky.png"
sets.balls.image = "ball.png"
sprites = [{ name = "ball", set = "balls", fields = { XPos = 10, YPos = 20 } }]
"#;
const PASSES: &str = "assert = [{ max_slots = 500 }]";

/// A folder with the ball's scene as `a.toml`, and these lines after it.
fn with_ball(more: &str) -> Shell {
    let shell = Shell::new();
    shell.run(0, "cp fixtures/scenes/art/sky.png fixtures/scenes/art/ball.png .");
    shell.write("a.toml", &format!("{BALL}{more}"));
    shell
}

#[track_caller]
fn assert_says(shell: &Shell, status: i32, script: &str, parts: &[&str]) {
    let printed = shell.run(status, script);
    for part in parts {
        assert!(printed.contains(part), "{part:?} is not in:\n{printed}");
    }
}

#[test]
fn what_could_not_be_judged_fails() {
    let unjudged = ["could not be judged"];
    assert_says(&with_ball(PASSES), 1, "blitbob test a.toml --engine instant", &unjudged);
    let shell = Shell::new();
    shell.write("a.toml", "diagnostics.deny = ['stray']");
    assert_says(&shell, 1, "blitbob test a.toml", &unjudged);
}

#[test]
fn what_is_empty_gets_a_warning_and_a_result_says_what_was_checked() {
    for (more, warning) in [
        ("", "checks only that it runs"),
        ("golden.frames = []", "has no frames"),
        ("assert = [{ at = [0, 0], size = [9, 9], pixel = 1 }]", "`size` is ignored"),
        ("assert = [{ on = 'typo', max_slots = 500 }]", "`on` is ignored"),
        ("events = [{ frame = 1, sprite = 'ball' }]", "`sprite` is ignored"),
    ] {
        assert_says(&with_ball(more), 0, "blitbob test a.toml", &["warning: ", warning]);
    }
    let shell = with_ball(&format!("frames = 3\n{PASSES}"));
    assert_says(&shell, 0, "blitbob test a.toml", &["(frames: 3, checks: 3, goldens: 0)"]);
    assert_says(&shell, 0, "blitbob test a.toml --shard 2/2", &["has no scenes"]);
    assert_says(&shell, 2, "blitbob run a.toml --vcd b.vcd --record-from 4", &["past the last"]);
    assert_says(
        &shell,
        0,
        "mkdir d; cp *.png d; cp a.toml d/deny.toml; blitbob test d",
        &["1 passed"],
    );
    shell.write("idle.hex", "60FE");
    assert_says(&shell, 0, "blitbob init idle.hex --frames 8", &["is blank", "waiting for ever"]);
}

#[test]
fn allowed_diagnostics_do_not_crowd_out_a_denied_one() {
    let stray = |n| {
        format!(
            "{{ frame = 1, registers = {{ BLTCON0 = 0x1FF, BLTDMOD = 2, BLTDPT = 'a + {}', BLTSIZE = [1, 2] }} }},",
            2 * n
        )
    };
    let shell = Shell::new();
    let scene = format!(
        "bitmaps.a = {{ address = 0x20000, size = [320, 200] }}
         load = [{{ address = 0x40000, words = [0xFFFF, 0xFFFF] }}]
         diagnostics = {{ allow = ['stray'], deny = ['shift_word'] }}
         events = [{} {{ frame = 1, registers = {{ BLTCON0 = 0x4BFA, BLTAFWM = -1, BLTALWM = -1, \
         BLTAPT = 0x40000, BLTCMOD = 38, BLTDMOD = 38, BLTCPT = 'a', BLTDPT = 'a', BLTSIZE = [1, 2] }} }}]",
        (0..150).map(stray).collect::<String>()
    );
    shell.write("a.toml", &scene);
    assert_says(&shell, 1, "blitbob test a.toml", &["[shift_word]"]);
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let shell = with_ball(PASSES);
    let before = shell.run(0, "cp a.toml b.toml; cksum *.*");
    for command in [
        "test --junit a.toml b.toml",
        "test a.toml --json sky.png",
        "run a.toml --report ./a.toml",
        "run a.toml --movie ball.png",
        "convert ball.png ball.png",
    ] {
        assert_says(&shell, 2, &format!("blitbob {command}"), &["would replace this input"]);
    }
    assert_says(&shell, 2, "blitbob run a.toml --vcd x.y --jsonl ./x.y", &["two outputs"]);
    assert_says(&shell, 2, "blitbob init a.exe", &["a.toml is there already"]);
    assert_eq!(shell.run(0, "cksum *.*"), before);
}

#[test]
fn an_error_keeps_what_was_found_before_it() {
    let fails = "assert = [{ frame = 1, sprite = 'ball', fields = { XPos = 0 } }]\n";
    let shell = with_ball(&format!("{fails}events = [{{ frame = 4, forth = '1 0 /' }}]"));
    assert_says(&shell, 2, "blitbob test a.toml --junit j.xml", &["XPos", "report "]);
    assert!(fs::read_to_string(shell.path("j.xml")).unwrap().contains("XPos"));
    assert_says(&shell, 2, "blitbob run a.toml --report r.html", &["XPos"]);
    assert!(shell.path("r.html").exists());
    assert_says(&with_ball(fails), 2, "touch out; blitbob test a.toml --out out", &["XPos"]);
}

#[test]
fn a_killed_run_leaves_nothing_and_a_closed_stream_loses_nothing() {
    let shell = with_ball("frames = 1\nevents = [{ frame = 1, sprite = 'ball' }]");
    let killed = "timeout -s KILL 1 blitbob run a.toml --frames 9999999 --hashes o/hashes.txt";
    assert_eq!(shell.run(0, &format!("mkdir o; ({killed} || true) > /dev/null 2>&1; ls -A o")), "");
    shell.run(0, "blitbob run a.toml --report r.html 2>&1 | true; test -s r.html");
}

#[test]
fn restarted_blits_take_no_memory_for_each_start() {
    let shell = Shell::new();
    let scene = format!(
        "frames = 2
         load = [{{ address = 0x60000, words = [0x40, 0x0BFA, {} 0x88, 0] }}]
         events = [{{ frame = 1, registers = {{ COPCON = 2, COP1LC = 0x60000, COPJMP1 = 0, DMACON = 0x8280 }} }}]",
        "0x58, 0x8000, ".repeat(2000)
    );
    shell.write("a.toml", &scene);
    assert_says(&shell, 0, "ulimit -v 1000000; blitbob run a.toml", &["[busy_write]"]);
}

#[test]
fn a_failing_scene_of_many_colliding_sprites_gets_its_report_in_bounded_memory() {
    let pile = "[[sprites]]\nset = 'b'\ncollide = true\n".repeat(300);
    let scene = "frames = 4\nslice = { size = [320, 256], depth = 3 }\nsets.b.image = 'ball.png'
        assert = [{ frame = 4, at = [0, 0], pixel = 1 }]";
    let shell = with_ball("");
    shell.write("a.toml", &format!("{scene}\n{pile}"));
    assert_says(&shell, 1, "ulimit -v 1000000; blitbob test a.toml", &["report.html", "1 failed"]);
}

#[test]
fn one_scene_is_found_among_thousands_with_golden_folders() {
    let shell = Shell::new();
    for n in 0..5000 {
        shell.write(&format!("d/s{n}.toml"), "frames = 1");
        fs::create_dir(shell.path(&format!("d/s{n}.golden"))).unwrap();
    }
    assert_says(&shell, 0, "blitbob test d --shard 1/5000", &["1 passed"]);
}

#[test]
fn a_golden_can_be_made_while_a_blit_holds_the_68000_off() {
    // With BLTPRI, 200 x 1024 words are copied to themselves, which takes six frames.
    let shell = Shell::new();
    let blit = "3d7c 09f0 0040 3d7c 0008 0050 3d7c 0008 0054 3d7c 0400 005c 3d7c 00c8 005e";
    shell.write("a.hex", &format!("4df9 00df f000 3d7c 8640 0096 {blit} 60fe"));
    shell.write("a.toml", "frames = 8\nprogram.file = 'a.hex'\ngolden.frames = [4]");
    assert_says(&shell, 0, "blitbob test a.toml --bless; blitbob test a.toml", &["goldens: 1"]);
}

#[test]
fn a_movie_fits_frames_of_all_sizes_and_a_trace_counts_each_slot_in_its_frame() {
    let shell = Shell::new();
    let outputs = "--movie a.png --gif a.gif --jsonl a.jsonl";
    shell.run(0, &format!("blitbob exec fixtures/scenes/assembler/bobs.hex --frames 3 {outputs}"));
    let movie = Picture::load(shell.path("a.png")).unwrap();
    assert_eq!((movie.width(), movie.height()), (320, 256));
    for line in fs::read_to_string(shell.path("a.jsonl"))
        .unwrap()
        .lines()
        .filter(|it| it.contains("\"v\":0"))
    {
        let slot: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(slot["frame"], slot["t"].as_u64().unwrap() / (313 * 227) + 1, "{line}");
    }
}

#[test]
fn odd_text_is_read_and_written_rightly() {
    let shell = Shell::new();
    shell.write("a.fs", "\\ a comment\r.\" it ran\" CR\r");
    shell.write("a.toml", "forth = 'a.fs'\rslice.size = [32, 32]\r");
    assert_says(&shell, 0, "blitbob run a.toml", &["it ran"]);
    shell.write("b.toml", r#""\uffff" = 1"#);
    shell.run(2, "blitbob test b.toml --junit j.xml");
    roxmltree::Document::parse(&fs::read_to_string(shell.path("j.xml")).unwrap()).unwrap();
}
