//! Frames that count a game's passes.

use blitbob::{Machine, Picture, Scene};

use crate::{SHAPES, Shell, presses};

#[test]
fn a_slow_build_passes_and_a_wrong_one_fails_in_its_pass() {
    for shape in SHAPES {
        let keys = format!(
            "frames = 36\npress = {:?}\ngolden = {{ frames = [9], hashes = true }}\n\
             assert = [{{ frame = 20, peek = {{ passes.word = 20, hero.word = 26 }} }}]",
            presses(shape)
        );
        let shell = Shell::in_steps(shape, &keys);
        shell.run(0, "blitbob test s.toml --bless");
        shell.build(&format!("{shape}-slow"));
        shell.run(0, "blitbob test s.toml");
        shell.build(&format!("{shape}-wrong"));
        shell.says(
            1,
            "blitbob test s.toml",
            &["frame 23: ", "differ: 1 of 36", "Mistake", "in pass 23"],
        );
    }
}

#[test]
fn a_pass_has_the_picture_that_it_has_drawn() {
    for shape in SHAPES {
        let shell =
            Shell::in_steps(&format!("{shape}-slow"), &format!("press = {:?}", presses(shape)));
        shell.run(0, "blitbob run s.toml --frames 32 --png-dir frames");
        for pass in [1, 2, 17, 30, 31, 32] {
            let picture =
                Picture::load(shell.path(&format!("frames/frame-{pass:04}.png"))).unwrap();
            let column: Vec<_> = picture.to_rgb().into_iter().skip(160).step_by(320).collect();
            let top = column.iter().position(|&colour| colour == [255; 3]);
            assert_eq!(top, Some(3 * pass), "{shape}");
        }
    }
}

#[test]
fn a_step_that_is_unknown_or_does_not_come_is_refused() {
    let shell = Shell::in_steps("title", "frames = 40");
    shell.says(2, "blitbob exec g.exe --step MainLop", &["did you mean `MainLoop`"]);
    shell.says(2, "blitbob exec fixtures/passes/served.exe --step Idle", &["as a waiting loop is"]);
    shell.says(2, "blitbob exec g.exe --step screen", &["not the symbol of a routine"]);
    shell.says(
        2,
        "blitbob test s.toml",
        &["s.toml:1", "did not come in", "waiting for the mouse or a joystick"],
    );
    shell.says(
        2,
        "blitbob run s.toml --press fire@AskForFire",
        &["frame 30", "did not come again"],
    );
    shell.says(
        2,
        "blitbob exec fixtures/game/game.exe --step 0x30000",
        &["exited before its step"],
    );
}

#[test]
fn pictures_that_only_come_later_are_told_apart_from_wrong_ones() {
    for golden in ["hashes = true", "frames = [20, 30]"] {
        let shell = Shell::in_steps("double", "");
        shell.write("s.toml", &format!("frames = 80\nprogram.file = 'g.exe'\ngolden.{golden}"));
        shell.run(0, "blitbob test s.toml --bless");
        shell.build("double-slow");
        shell.says(
            1,
            "blitbob test s.toml",
            &["only earlier or later", "program.step = \"MainLoop\""],
        );
        shell.build("sprite");
        assert!(!shell.run(1, "blitbob test s.toml").contains("earlier or later"));
    }
}

#[test]
fn init_offers_the_main_loop() {
    for shape in ["halved", "triple-slow", "served"] {
        let shell = Shell::in_steps(shape, "");
        shell.says(
            0,
            "blitbob init g.exe --frames 150; cat g.toml",
            &["# program.step = \"MainLoop\""],
        );
    }
    let shell = Shell::in_steps("double", "");
    shell.run(0, "blitbob init g.exe --frames 20 --step MainLoop --chipset ocs");
    shell.build("double-slow");
    shell.says(0, "blitbob test g.toml; cat g.toml", &["chipset = \"ocs\""]);
}

#[test]
fn a_load_is_that_of_a_pass() {
    let shell = Shell::in_steps("double", "assert = [{ max_load = 40 }]\nframes = 30");
    shell.run(0, "blitbob test s.toml");
    shell.build("double-slow");
    shell.says(1, "blitbob test s.toml", &["over the budget of 40", "likewise in"]);
}

#[test]
fn a_snapshot_between_two_passes_resumes() {
    let shell = Shell::in_steps(
        "triple",
        "press = ['right@3-9']\nassert = [{ frame = 12, peek = { passes.word = 12, hero.word = 24 } }]",
    );
    let scene = Scene::load(shell.path("s.toml")).unwrap();
    let mut play = scene.start().unwrap();
    (0..5).for_each(|_| assert!(play.run_frame().unwrap()));
    let saved = Machine::from_snapshot(&play.machine().snapshot().unwrap()).unwrap();
    let mut later = scene.resume(saved).unwrap();
    while later.run_frame().unwrap() {}
    assert_eq!((later.failures(), later.machine().frame().number), (&[][..], 12));
}

#[test]
fn every_command_takes_the_machine() {
    let shell = Shell::in_steps("double", "frames = 3\nmachine.ram = 2048");
    for command in
        ["exec g.exe --frames 3", "run s.toml", "test s.toml", "compare g.exe g.exe --frames 3"]
    {
        shell.run(0, &format!("blitbob {command} --chipset ocs --slow 512 --fast 64"));
        shell.says(
            2,
            &format!("blitbob {command} --chipset ocs --ram 1024"),
            &["chip RAM is 512 KiB"],
        );
    }
    shell.says(2, "blitbob run s.toml --video ntsc", &["never comes on this NTSC machine"]);
}
