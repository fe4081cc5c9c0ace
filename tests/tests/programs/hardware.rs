//! The 68000's odd cases, rare registers, and the input devices. The sources of the programs in
//! `fixtures/scenes/machine` give the reasons for their results.

use blitbob::harness::Detail;
use blitbob::harness::ProgramOptions;
use blitbob::{Reg, Scene};
use blitbob_tests::{from_hex, in_repository};

use crate::{Folder, assert_mentions, finish};

fn program(name: &str) -> Scene {
    let path = in_repository("fixtures/scenes/machine").join(name).with_extension("hex");
    Scene::of_program(path, &ProgramOptions::default()).unwrap().with_frames(1).unwrap()
}

/// What a scene writes to $DFF1FE.
fn results(scene: &Scene) -> Vec<u16> {
    let (mut play, mut results) = (scene.start().unwrap(), Vec::new());
    play.machine_mut().set_detail(Detail::Slots);
    while play.run_frame().unwrap() {
        let writes = play.machine().frame().slots.iter().filter_map(|slot| slot.write);
        results.extend(writes.filter(|&(reg, _)| reg == Reg(0x1FE)).map(|(_, value)| value));
    }
    results
}

#[test]
fn the_68000_and_the_registers_give_what_the_manuals_say() {
    let cases: [(&str, &[u16]); 7] = [
        // A read of supervisor data by the instruction $3010, whose next word is at $10010.
        ("address_error", &[0x3015, 1, 0x2345, 0x3010, 0x2000, 1, 0x0010]),
        ("beamcon0_ntsc", &[0x2000]),
        ("div_overflow", &[0x200A]),
        ("intreq14", &[6]),
        ("reset", &[0, 0]),
        ("stop_user", &[8]),
        ("trace_trap", &[9, 32]),
    ];
    for (name, expected) in cases {
        assert_eq!(results(&program(name)), expected, "{name}");
    }
    let read = results(&program("write_only"));
    assert_eq!((read[1] & 0x4000, &read[2..]), (0x4000, &[0xFFFC, 0x0011][..]));
}

#[test]
fn beamcon0_chooses_the_frame_without_a_warning() {
    for (name, lines) in [("beamcon0_pal", 313), ("beamcon0_ntsc", 262)] {
        let scene = program(name).with_frames(2).unwrap();
        let mut play = scene.start().unwrap();
        finish(&mut play).unwrap();
        let chips = play.machine().chips();
        assert_eq!(
            ((chips.next_vertical_blank() - chips.frame_start()).0 / 227, play.warnings()),
            (lines, &[][..])
        );
    }
}

#[test]
fn words_show_where_the_holding_stage_lets_them() {
    let first_pixel = |name: &str| {
        let scene = program(name).with_frames(3).unwrap();
        let mut play = scene.start().unwrap();
        play.want_pictures(true);
        finish(&mut play).unwrap();
        (0..).zip(play.picture().unwrap().to_rgb()).find(|(_, colour)| *colour != [0; 3])
    };
    assert_eq!(first_pixel("ddf_3c"), Some((16, [255; 3])));
    assert_eq!(first_pixel("ddf_3c_scroll8"), Some((8, [255; 3])));
    assert_eq!(first_pixel("bpldat"), Some((0, [255, 0, 0])));

    // The stop is missed, so fetching goes on to the hard stop: 25 groups from $18.
    let scene = program("ddf_equal").with_frames(2).unwrap();
    let mut play = scene.start().unwrap();
    play.machine_mut().set_detail(Detail::Slots);
    finish(&mut play).unwrap();
    let line = play.machine().frame().slots.iter().filter(|slot| slot.position.line == 100);
    assert_eq!(line.filter(|slot| slot.owner.letter() == '1').count(), 25);
}

#[test]
fn the_copjmp_bug_of_real_chips_is_warned_of() {
    let scene = program("copjmp-hits-blitter").with_frames(6).unwrap();
    let mut play = scene.start().unwrap();
    finish(&mut play).unwrap();
    assert_mentions(&play.warnings().concat(), &["COPJMP by the 68000"]);
}

#[test]
fn input_reaches_the_registers() {
    // In each frame: JOY0DAT, JOY1DAT, POTINP and the two fire buttons.
    let code = "4df900dff000 3d7c0020009c 082e0005001f 67f8 3d6e000a01fe 3d6e000c01fe 3d6e001601fe
                103900bfe001 024000c0 3d4001fe 60d0";
    let folder = Folder::with(&[("code", &from_hex(code))]);
    let scene = folder.scene(
        "frames = 5
        program.file = 'code'
        events = [
            { frame = 3, joystick = ['left', 'down', 'fire'], mouse = ['right'], mouse_move = [5, -2] },
            { frame = 4, joystick = ['up', 'right', 'fire2'], mouse = ['left', 'middle'], mouse_move = [-8, 3] },
            { frame = 5, joystick = [], joystick0 = ['up'] },
        ]",
    );
    let expected = [
        [0x0000, 0x0000, 0x5500, 0xC0],
        [0xFE05, 0x0301, 0x5100, 0x40],
        [0x01FD, 0x0103, 0x1400, 0x80],
        [0x01FC, 0x0000, 0x5500, 0xC0],
    ];
    assert_eq!(results(&scene), expected.as_flattened());
}

#[test]
fn each_key_waits_for_the_answer_to_the_last() {
    // Waits for CIA-A's serial flag, gives the byte, and answers or does not.
    let code =
        |answer: &str| format!("0839000300bfed01 67f6 103900bfec01 33c000dff1fe {answer} 60d8");
    let sent = |answer: &str| {
        let folder = Folder::with(&[("code", &from_hex(&code(answer)))]);
        let events = "{ frame = 1, keys = ['Space', 'a'] }, { frame = 3, key = 0x45 }";
        results(&folder.scene(&format!("frames = 5\nprogram.file = 'code'\nevents = [{events}]")))
    };
    // $40, $20, their releases $C0 and $A0, and $45: each rotated left and inverted.
    assert_eq!(sent("08f9000600bfee01 08b9000600bfee01"), [0x7F, 0xBF, 0x7E, 0xBE, 0x75]);
    assert_eq!(sent(&"4e71".repeat(8)), [0x7F]);
}
