//! Scenes as stand-alone programs.

use std::path::Path;

use blitbob::harness::{Error, InMemory, Inputs, Needs, Play, ProgramOptions, Sink, Source};
use blitbob::{Reg, Scene};
use blitbob_tests::in_repository;

/// The CRC of each picture that is not the same as the one before.
#[derive(Default)]
struct Pictures(Vec<String>);

impl Sink for Pictures {
    fn needs(&self, frame: u64) -> Needs {
        Needs { next_picture: Some(frame), ..Needs::default() }
    }

    fn frame(&mut self, play: &mut Play) -> Result<(), Error> {
        self.0.extend(play.hash()?.to_string().split(' ').nth(1).map(String::from));
        self.0.dedup();
        Ok(())
    }
}

fn program(name: &str, bytes: Vec<u8>, frames: u64, presses: &[String]) -> Scene {
    let files: InMemory = [(name, bytes)].into_iter().collect();
    let mut options = ProgramOptions::default();
    options.presses = presses.into();
    Scene::of_program_from(Path::new(name), &options, &Inputs::new(files))
        .unwrap()
        .with_frames(frames)
        .unwrap()
}

fn scene(text: &str) -> Scene {
    let head = "slice.background = 'art/sky.png'\nsets.balls.image = 'art/ball.png'\n";
    Scene::parse(in_repository("fixtures/scenes/a.toml"), &format!("{text}\n{head}")).unwrap()
}

#[test]
fn the_program_shows_the_scenes_pictures_and_gives_the_machine_back() {
    for name in [
        "bounce",
        "helios/collisions",
        "helios/events",
        "helios/scroll",
        "helios/stacked",
        "helios/wrap",
        "helios/sprite-file",
        "hooks/code",
    ] {
        let scene = Scene::load(in_repository(&format!("fixtures/scenes/{name}.toml")))
            .unwrap()
            .with_source(Source::Screen);
        let mut wanted = Pictures::default();
        scene.start().unwrap().run(&mut wanted).unwrap();
        // The first is of a frame in which the display may have been only half set up.
        let wanted = &wanted.0[1..];
        let export = scene.export().unwrap_or_else(|error| panic!("{name}: {error}"));
        for (file, bytes) in
            [("a.adf", export.to_disk("my game").unwrap()), ("a.exe", export.executable)]
        {
            let end = 4 * scene.frames() + 20;
            let program = program(file, bytes, end + 20, &[format!("mouse.left@{end}")]);
            let (mut play, mut shown) = (program.start().unwrap(), Pictures::default());
            play.run(&mut shown).unwrap();
            assert!(shown.0.windows(wanted.len()).any(|it| it == wanted), "{name} as {file}");
            let leaves_trails = name == "helios/events";
            assert!(
                play.warnings().is_empty() && (play.hints().is_empty() || leaves_trails),
                "{name}: {:?} {:?}",
                play.warnings(),
                play.hints()
            );
            assert_eq!(play.machine().exit(), Some(0), "{name} as {file}");
            assert_eq!(play.machine().chips().peek(Reg::INTENAR) & 0x4020, 0x4020);
        }
    }
}

#[test]
fn a_backdrop_goes_along() {
    let text =
        "frames = 9\nslice.buffering = 'triple'\nsprites = [{ set = 'balls', velocity = [9, 5] }]";
    assert!(scene(text).export().unwrap().chip_bytes < 64 << 10);
}

#[test]
fn the_ready_made_hooks_go_along() {
    let balls = ["VANISH", "HALT", "BLINK"].map(|word| {
        format!("{{ set = 'balls', velocity = [{}, 3], collide = true, fields = {{ XPos = {}, VisiZone = 1, VisiForth = 'BOUNCE', CollForth = '{word}' }} }}", 9 - 2 * word.len() as i32, 110 - 14 * word.len())
    });
    let scene = scene(&format!("frames = 150\nsprites = [{}]", balls.join(", ")));
    let (mut play, mut collisions) = (scene.start().unwrap(), 0);
    while play.run_frame().unwrap() {
        collisions += play.machine().frame().collisions.len();
    }
    assert!(collisions > 0);
    // Exporting holds the program's buffers against the scene's.
    assert_eq!(scene.export().unwrap().warnings, [""; 0]);
}

#[test]
fn what_cannot_go_along_is_refused_by_name() {
    let sprite =
        |fields| format!("frames = 3\nsprites = [{{ set = 'balls', fields = {{ {fields} }} }}]");
    for (text, name) in [
        ("forth = 'hooks/gravity.fs'".into(), "gravity.fs` cannot be exported"),
        ("events = [{ frame = 1, forth = '1 .' }]".into(), "an event's `forth` cannot"),
        ("events = [{ frame = 1, registers = { COLOR00 = 1 } }]".into(), "write to COLOR00 cannot"),
        (sprite("BeforeForth = 'DDROP'"), "the Forth word `DDROP` cannot"),
        (sprite("XAdd = 0x800"), "$000800 cannot be exported: it is in no [[load]]"),
        // move.w $1008,SpriteCtrl_XPos(a0); rts; dc.w 9
        (
            sprite("BeforeCode = 0x1000")
                + "\nload = [{ address = 0x1000, words = [0x3178, 0x1008, 204, 0x4E75, 9] }]",
            "relative to the PC",
        ),
    ] {
        let message = scene(&text).export().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn a_click_that_is_shorter_than_a_pass_ends_the_program() {
    let balls = "{ set = 'balls' }, ".repeat(100);
    let export = scene(&format!("sprites = [{balls}]")).export().unwrap();
    for frame in 50..58 {
        let click = [format!("mouse.left@{frame}-{}", frame + 1)];
        let program = program("a.exe", export.executable.clone(), 90, &click);
        let mut play = program.start().unwrap();
        play.run(&mut ()).unwrap();
        assert_eq!(play.machine().exit(), Some(0), "{frame}");
    }
}

#[test]
fn a_narrow_band_under_a_wide_one_looks_the_same_with_either_agnus() {
    let hashes = ["ocs", "ecs"].map(|chipset| {
        let text = format!(
            "frames = 4\ncapture = 'screen'\nmachine.chipset = '{chipset}'\n\
             slices.a = {{ size = [320, 40], depth = 2 }}\n\
             slices.b = {{ background = 'art/sky.png', view = [128, 40], depth = 5 }}"
        );
        let mut shown = Pictures::default();
        let scene = Scene::parse(in_repository("fixtures/scenes/a.toml"), &text).unwrap();
        scene.start().unwrap().run(&mut shown).unwrap();
        shown.0
    });
    assert_eq!(hashes[0], hashes[1]);
}
