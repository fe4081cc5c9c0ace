//! The program's files, messages and exit statuses.

mod common;
#[path = "common/keys.rs"]
mod keys;

use std::fs;

use blitbob::Picture;
use serde_json::Value;

use crate::common::Shell;
use crate::keys::has_keys_of;

const BALL: &str = r#"
slice.background = "../fixtures/scenes/art/sky.png"
sets.balls.image = "../fixtures/scenes/art/ball.png"
sprites = [{ name = "<script>", set = "balls", velocity = [2, 0], fields = { XPos = 10 } }]
"#;

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

fn read(shell: &Shell, name: &str) -> String {
    fs::read_to_string(shell.path(name)).unwrap()
}

fn picture(shell: &Shell, name: &str) -> Picture {
    Picture::load(shell.path(name)).unwrap()
}

/// A folder with a scene that passes, one that fails and one that cannot run.
fn mixed_scenes() -> Shell {
    let shell = Shell::new();
    let wants =
        |x| format!("{BALL}assert = [{{ sprite = '<script>', fields = {{ XPos = {x} }} }}]");
    shell.write("scenes/a.toml", "framez = 3");
    shell.write("scenes/b.toml", &wants(12));
    shell.write("scenes/c.toml", &wants(13));
    shell
}

#[test]
fn the_demo_is_the_readmes_picture_and_its_files_run_as_a_scene() {
    let shell = Shell::new();
    let printed = shell.run(0, "rm -r fixtures crates; blitbob demo --out out");
    assert!(!printed.contains("warning"), "{printed}");
    assert!(read(&shell, "out/report.html").to_lowercase().starts_with("<!doctype html>"));
    shell.run(0, r#"cmp out/demo.png "$REPOSITORY/docs/demo.png""#);
    shell.run(0, "blitbob run out/scene/lake.toml --frames 1 --png-dir frames");
    let (first, movie) =
        (picture(&shell, "frames/frame-0001.png"), picture(&shell, "out/demo.png"));
    assert!(first.to_rgb() == movie.to_rgb());
}

#[test]
fn run_writes_the_same_indexed_frames_on_every_engine() {
    let shell = Shell::new();
    shell.write("scenes/a.toml", BALL);
    let mut expected = picture(&shell, "fixtures/scenes/art/sky.png").indices().unwrap().to_vec();
    let ball = picture(&shell, "fixtures/scenes/art/ball.png");
    for (n, &index) in ball.indices().unwrap().iter().enumerate().filter(|(_, index)| **index > 0) {
        expected[n / ball.width() * 160 + n % ball.width() + 10 + 3 * 2] = index;
    }
    for engine in ["stepped", "batched", "instant"] {
        let run =
            format!("blitbob run scenes/a.toml --frames 3 --engine {engine} --png-dir {engine}");
        shell.run(0, &run);
        let names = shell.run(0, &format!("ls {engine}"));
        assert_eq!(names, "frame-0001.png\nframe-0002.png\nframe-0003.png\n");
        assert!(picture(&shell, &format!("{engine}/frame-0003.png")).indices() == Some(&expected));
    }
}

#[test]
fn the_bus_traces_agree_with_each_other() {
    let shell = Shell::new();
    shell.write("scenes/a.toml", BALL);
    shell.run(0, "blitbob run scenes/a.toml --vcd bus.vcd --jsonl bus.jsonl");
    let slots: Vec<Value> =
        read(&shell, "bus.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    // Two words by eight rows in three planes, saved and then drawn; four refreshes a line.
    let count = |owner: &str| slots.iter().filter(|slot| slot["owner"] == owner).count();
    assert_eq!((count("D"), count("r")), (2 * 2 * 8 * 3, 4 * 313));
    let first_write = slots.iter().find(|slot| slot["owner"] == "D").unwrap();
    let time = format!("\n#{}\n", first_write["t"].as_u64().unwrap() * 282);
    let vcd = read(&shell, "bus.vcd");
    let changes = vcd.split(&time).nth(1).unwrap().split("\n#").next().unwrap();
    assert_mentions(changes, &[&format!("{:b} ", first_write["address"].as_u64().unwrap())]);
}

#[test]
fn a_sound_is_mixed_in_at_its_frame() {
    let shell = Shell::new();
    shell.run(0, "blitbob run fixtures/scenes/helios/sprite-file.toml --frames 50 --wav out.wav");
    let wav = fs::read(shell.path("out.wav")).unwrap();
    assert!(wav.len() > 44_100 * 2 && wav[100..].iter().any(|&byte| byte != 0));
}

#[test]
fn bad_input_wins_over_a_failure_and_stops_no_other_scene() {
    let shell = mixed_scenes();
    shell.run(0, "blitbob test scenes/b.toml");
    shell.run(1, "blitbob test scenes/b.toml scenes/c.toml");
    shell.run(1, "blitbob run scenes/c.toml");
    let printed = shell.run(2, "blitbob test scenes --json results.json");
    assert_mentions(&printed, &["did you mean `frames`", "1 passed, 1 failed, 1 could not run"]);
    let results: Value = read(&shell, "results.json").parse().unwrap();
    assert_eq!([0, 1, 2].map(|n| &results["scenes"][n]["status"]), ["error", "passed", "failed"]);
    assert!(shell.path(results["scenes"][2]["report"].as_str().unwrap()).is_file());
}

#[test]
fn a_name_stays_text_in_junit() {
    let shell = mixed_scenes();
    shell.run(2, "blitbob test scenes --junit new/folder/junit.xml");
    let xml = read(&shell, "new/folder/junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let named = |tag| document.descendants().filter(move |node| node.has_tag_name(tag));
    assert_eq!(
        ["testcase", "error", "failure", "script"].map(|tag| named(tag).count()),
        [3, 1, 1, 0]
    );
    assert_mentions(named("failure").next().unwrap().text().unwrap(), &["`<script>`"]);
}

#[test]
fn shards_share_the_scenes_out() {
    let shell = mixed_scenes();
    let first = shell.run(2, "blitbob test scenes --shard 1/2");
    assert_mentions(&first, &["ERROR  scenes/a.toml", "FAILED scenes/c.toml", "0 passed"]);
    assert_eq!(
        shell.run(0, "blitbob test scenes --shard 2/2"),
        "ok     scenes/b.toml (frames: 1, checks: 1, goldens: 0)\n1 passed, 0 failed\n"
    );
    shell.run(0, "blitbob test scenes --shard 4/4");
    assert_mentions(&shell.run(2, "blitbob test scenes --shard 0/2"), &["I from 1 to N"]);
}

#[test]
fn only_the_flag_blesses_and_orphans_fail_on_request() {
    let shell = Shell::new();
    shell.write("scenes/a.toml", &format!("{BALL}golden.frames = [2]"));
    assert_mentions(&shell.run(1, "BLITBOB_BLESS=1 blitbob test scenes"), &["--bless"]);
    assert!(!shell.path("scenes/a.golden").exists());
    let printed = shell.run(0, "CI=true blitbob test scenes --bless");
    assert_mentions(&printed, &["blessed scenes/a.golden/frame-0002.png"]);
    let printed = shell.run(0, "cp -R scenes/a.golden scenes/gone.golden; blitbob test scenes");
    assert_mentions(&printed, &["orphan scenes/gone.golden"]);
    shell.run(1, "blitbob test scenes --deny-orphans");
}

#[test]
fn exec_runs_a_binary_to_its_recorded_picture() {
    let shell = Shell::new();
    let digits =
        read(&shell, "fixtures/chipset/programs/ham-a.hex").replace(char::is_whitespace, "");
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    fs::write(shell.path("ham"), (0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>())
        .unwrap();
    shell.run(0, "blitbob exec ham --at '$10000' --png-dir frames");
    let recorded = picture(&shell, "fixtures/chipset/programs/ham-a.png");
    assert!(picture(&shell, "frames/frame-0010.png").to_rgb() == recorded.to_rgb());
}

#[test]
fn a_picture_keeps_its_indices_through_every_format() {
    let shell = Shell::new();
    let raw = shell.run(
        0,
        "blitbob convert fixtures/scenes/art/ball.png a.iff
         blitbob convert a.iff b.vga
         blitbob convert b.vga c.raw --mask --interleaved",
    );
    assert_eq!(raw, "c.raw: --size 8x8 --depth 3 --interleaved --mask\n");
    shell.run(
        0,
        "blitbob convert c.raw d.png --size 8x8 --depth 3 --interleaved --mask --palette a.iff",
    );
    let (first, last) = (picture(&shell, "fixtures/scenes/art/ball.png"), picture(&shell, "d.png"));
    assert_eq!((first.indices(), first.to_rgb()), (last.indices(), last.to_rgb()));
    assert_mentions(
        &shell.run(2, "blitbob info missing a.iff"),
        &["error: missing", "a.iff: ", "ILBM"],
    );
}

#[test]
fn another_emulators_results_are_scored() {
    let shell = Shell::new();
    let check = "blitbob vectors check fixtures/vectors/reported.jsonl --results theirs.jsonl";
    let ours = shell.run(0, "blitbob vectors run fixtures/vectors/reported.jsonl");
    shell.write("theirs.jsonl", &ours);
    let count = ours.lines().count();
    assert_mentions(&shell.run(0, check), &[&format!("{count} of {count}")]);

    let mut results: Vec<Value> = ours.lines().map(|line| line.parse().unwrap()).collect();
    results[0]["bus"][2][0] = 8.into();
    results.pop();
    shell.write(
        "theirs.jsonl",
        &results.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"),
    );
    let score = format!("{} of {count}", count - 2);
    assert_mentions(&shell.run(1, check), &["slot 7", "minterm $F0", "no result for it", &score]);
}

#[test]
fn the_layout_is_the_measured_one() {
    let shell = Shell::new();
    assert_eq!(shell.run(0, "blitbob layout SpriteCtrl"), read(&shell, "fixtures/spritectrl.tsv"));
}

#[test]
fn the_completions_are_a_script_that_knows_the_flags() {
    let script = "blitbob completions bash > b.bash; source b.bash; grep -c -e --png-dir b.bash; complete -p";
    assert_mentions(&Shell::new().run(0, script), &["-F _blitbob"]);
}

#[test]
fn bad_input_is_named_and_leaves_outputs_as_they_were() {
    let shell = Shell::new();
    shell.write("illegal.hex", "4e71 4afc");
    shell.write("broken.jsonl", "\n{");
    shell.write("scenes/late.toml", &format!("{BALL}events = [{{ frame = 3, forth = '1 0 /' }}]"));
    shell.write("kept.png", "as it was");
    shell.write("scenes/empty.toml", "\r\n");
    for (command, cause) in [
        ("run nowhere.toml", "nowhere.toml"),
        ("run scenes/empty.toml", "the scene is empty"),
        ("run scenes/late.toml", "division by zero"),
        ("run scenes/late.toml --frames 10000001", "10000000"),
        ("exec illegal.hex --movie kept.png", "$010002"),
        ("exec illegal.hex --at 0x200000", "chip RAM"),
        ("convert illegal.hex kept.png", "illegal.hex"),
        ("convert fixtures/art/rgb.png out.jpg", "out.jpg"),
        ("vectors run broken.jsonl", "broken.jsonl: line 2"),
        ("test fixtures/art", "no scene files"),
        ("layout BitMap", "SpriteCtrl"),
    ] {
        assert_mentions(&shell.run(2, &format!("blitbob {command}")), &["error: ", cause]);
    }
    assert_eq!(read(&shell, "kept.png"), "as it was");
    assert_eq!(
        shell.run(0, "ls -A"),
        "broken.jsonl\ncrates\nfixtures\nillegal.hex\nkept.png\nscenes\n"
    );
}

#[test]
fn the_stand_in_gives_what_the_autodocs_say() {
    let command = "blitbob exec fixtures/programs/system.exe --press key.a@40";
    Shell::new().says(0, command, &["exited with result 0"]);
}

#[test]
fn a_program_that_is_still_unpacking_is_said_to_be_and_init_waits_for_it() {
    let shell = Shell::new();
    let exec = "blitbob exec fixtures/programs/unpacks.exe --frames";
    shell.says(0, &format!("{exec} 20"), &["still unpacking or calculating", "Unpack"]);
    assert!(!shell.run(0, &format!("{exec} 800")).contains("unpacking"));
    shell.says(2, "blitbob init fixtures/programs/unpacks.exe --frames 20", &["still unpacking"]);
    let init = "blitbob init fixtures/programs/unpacks.exe; cat fixtures/programs/unpacks.toml";
    shell.says(0, init, &["frames = 1100", "[725, 850, 975]"]);
}

#[test]
fn what_release_0_3_stored_is_still_read_and_written() {
    let shell = Shell::new();
    shell.run(0, "cp -R fixtures/released/0.3/game.* fixtures/game/buggy.exe .");
    shell.run(
        1,
        "blitbob compare game.exe buggy.exe --step MainLoop --frames 3 --json comparison.json",
    );
    shell.run(1, "blitbob check buggy.exe --frames 20 --json check.json");
    for name in ["comparison.json", "check.json"] {
        let read = |folder: &str| {
            serde_json::from_slice(&std::fs::read(shell.path(folder).join(name)).unwrap()).unwrap()
        };
        assert!(has_keys_of(&read("."), &read("fixtures/released/0.3")), "{name}");
    }
    // Only the film has the picture that was expected in frame 23.
    shell.run(1, "cp buggy.exe game.exe; blitbob test game.toml");
    assert!(shell.path("blitbob-out/game/review/frame-0023.png").exists());
}
