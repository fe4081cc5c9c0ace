//! `play`, and what it records.

use blitbob::Scene;
use blitbob::harness::{Control, Player, Session, Switch};

use crate::Shell;

#[test]
fn with_no_display_it_says_so_and_writes_nothing() {
    let shell = Shell::new();
    shell.says(
        2,
        "DISPLAY= blitbob play fixtures/game/game.exe --record a.toml",
        &["there is no display"],
    );
    assert!(!shell.path("a.toml").exists());
    shell.says(
        2,
        "DISPLAY= blitbob play fixtures/game/game.exe --record fixtures/scenes/bounce.toml",
        &["is there already"],
    );
    shell.says(
        2,
        "DISPLAY= blitbob play fixtures/scenes/bounce.toml --record a.toml",
        &["same folder"],
    );
}

#[test]
fn a_recording_has_what_was_kept_after_a_rewind_and_does_the_same_again() {
    let shell = Shell::new();
    shell.write(
        "a.toml",
        "# Mine.\nprogram = { file = 'fixtures/passes/title-slow.exe', step = 'MainLoop' }\n",
    );
    let scene = Scene::load(shell.path("a.toml")).unwrap();
    let mut session = Session::new(&scene).unwrap();
    let hold = |session: &mut Session, held: &[Switch], video_frames| {
        let mut player = Player {
            held: held.iter().copied().map(Control::Joystick).collect(),
            motion: [3, 0],
            ..Player::default()
        };
        (0..video_frames).for_each(|_| session.play_video_frame(&mut player).unwrap());
    };
    for (held, video_frames) in [
        (&[][..], 30),
        (&[Switch::Fire], 3),
        (&[], 9),
        (&[Switch::Right], 7),
        (&[Switch::Left], 30),
    ] {
        hold(&mut session, held, video_frames);
    }
    session.rewind(30);
    hold(&mut session, &[], 80);
    hold(&mut session, &[Switch::Fire], 2);
    hold(&mut session, &[Switch::Right], 20);
    let text = session.to_scene(&shell.path("b.toml")).unwrap();
    assert!(
        text.starts_with("# Mine.")
            && text.contains("\"fire@0+30-0+32\"")
            && text.contains("fire@30+")
            && !text.contains("left"),
        "{text}"
    );

    let last = session.frames();
    session.go_back_to_frame(last + 1);
    let hero = session.machine().amiga().peek().word(session.address("hero").unwrap());
    shell.write(
        "b.toml",
        &format!("assert = [{{ frame = {last}, peek = {{ hero.word = {hero} }} }}]\n{text}"),
    );
    assert!(hero > 20);
    shell.run(0, "blitbob test b.toml --bless");
}

/// `window TITLE` waits until the window's title has that in it.
const HELPERS: &str = r#"
    window() { timeout 60 xdotool search --sync --onlyvisible --name "$1"; }
    frame() { xdotool getwindowname "$(window blitbob)" | grep -oP 'frame \K\d+'; }
    past() { while (($(frame) < $1)); do sleep 0.05; done; }
    tap() { xdotool keydown "$1"; sleep 0.1; xdotool keyup "$1"; sleep 0.1; }
    focus() { xdotool windowfocus --sync "$(window blitbob)"; }
"#;

fn under_xvfb(shell: &Shell, script: &str, parts: &[&str]) {
    shell.write("script", &format!("set -eu\n{HELPERS}\n{script}\nwait $!"));
    shell.says(0, "timeout 200 xvfb-run --auto-servernum bash script", parts);
}

#[test]
#[ignore = "needs xvfb and xdotool"]
fn real_keys_and_a_pad_are_recorded_and_a_recording_goes_on() {
    let shell = Shell::new();
    let script = r"
        mkfifo pad; exec 3<> pad
        blitbob play fixtures/passes/double.exe --step MainLoop --pad pad --record tests/a.toml &
        focus; past 5; tap Right; tap a; tap F12; window paused
        at=$(frame); tap Next; window 'frame '$((at + 1)),; tap Prior; window 'frame '$at,; tap F11; tap F12
        printf '\0\0\0\0\1\0\1\0' >&3; past $((at + 9)); printf '\0\0\0\0\0\0\1\0' >&3
        xdotool keydown Next; past $((at + 100)); xdotool keyup Next; xdotool key End";
    under_xvfb(&shell, script, &["is a golden", "wrote tests/a.toml"]);
    let parts = ["\"right@", "\"key.a@", "\"fire@", "../fixtures/passes/double.exe", "1 passed"];
    shell.says(0, "cat tests/a.toml; blitbob test tests", &parts);

    let script = "blitbob play tests/a.toml --resume --record tests/a.toml &
        focus; tap Down; past $(($(frame) + 5)); kill -TERM $!";
    under_xvfb(&shell, script, &["wrote tests/a.toml"]);
    shell.says(0, "cat tests/a.toml; blitbob test tests", &["\"right@", "\"down@", "1 passed"]);
    under_xvfb(&shell, "blitbob play fixtures/scenes/bounce.toml --frames 9 &", &[]);
}
