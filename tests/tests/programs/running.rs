//! The stand-in's calls, symbols, chosen starts, ends, and a hash of every frame.

use blitbob::harness::MachineOptions;
use std::fs;

use blitbob::harness::{ProgramOptions, TestOptions};
use blitbob::{Machine, Scene};

use crate::{Folder, assert_mentions, executable, failures, finish, fixture, longs, refusal};

/// Each value follows from calls.s and the system's documentation. The timer runs every 10 ms, for
/// six frames less the lines that had passed of the first.
pub const CALLS_OUTPUT: &str = "arguments 8 'one two', stack 16384
seglist 0
format   -2|A|00AB|7  |abc|%
leaked 0, took 104, type 3
too much 0
chunks 16 apart, 40 left, 64 merged
supervisor 2000, then 0
woken after 3 blanks by 100000
timer 11
read 6 of 17: fives
saved 6 in scores
handle 0, error 205 for /secret
handle 0, error 205 for ../secret
handle 0, error 205 for link
to the debugger
";
pub const LEVEL: &[u8] = b"a level of fives\n";

fn game() -> Folder {
    Folder::with(&[("game.exe", &fixture("game/game.exe"))])
}

#[test]
fn the_calls_give_what_the_system_would_and_stay_in_the_folder() {
    let folder = Folder::with(&[
        ("in/calls", &fixture("programs/calls.exe")),
        ("in/data/level.txt", LEVEL),
        ("secret", b"x"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("secret"), folder.path("in/link")).unwrap();
    for (slow, fast) in [(0, 0), (512, 0), (0, 512)] {
        let mut options = ProgramOptions::default();
        let mut machine = MachineOptions::default();
        machine.slow = Some(slow);
        machine.fast = Some(fast);
        options.arguments = Some("one two".into());
        let scene = Scene::of_program(folder.path("in/calls"), &options)
            .unwrap()
            .with_machine(&machine)
            .unwrap();
        let mut play = scene.start().unwrap();
        assert_eq!(finish(&mut play).unwrap(), CALLS_OUTPUT);
        assert_eq!(play.machine().exit(), Some(7));
        let home = if fast > 0 {
            0x20
        } else if slow > 0 {
            0xC0
        } else {
            0
        };
        assert_eq!(play.machine().symbol("Start").unwrap().0 >> 16, home);
    }
    assert!(!folder.path("in/scores").exists(), "what a program writes stays in memory");
}

#[test]
fn a_snapshot_in_the_middle_of_any_call_goes_on() {
    let folder =
        Folder::with(&[("calls", &fixture("programs/calls.exe")), ("data/level.txt", LEVEL)]);
    let scene = folder.scene("frames = 20\nprogram = { file = 'calls', arguments = 'one two' }");
    let (mut machine, mut printed) = (scene.start().unwrap().machine().clone(), String::new());
    while machine.exit().is_none() {
        machine = Machine::from_snapshot(&machine.snapshot().unwrap()).unwrap();
        machine.mount(folder.path(""));
        printed += &machine.run_frame().unwrap().printed;
    }
    assert_eq!(printed, CALLS_OUTPUT);
}

#[test]
fn frames_count_from_the_chosen_start() {
    let folder = game();
    // The first star starts in line 130 and falls a line a frame. The loop first moves it in the
    // frame in which it is reached, or at the end of the next.
    let height = |start: &str| {
        let scene = folder
            .scene(&format!("frames = 10\nprogram = {{ file = 'game.exe', start = '{start}' }}"));
        let mut play = scene.start().unwrap();
        finish(&mut play).unwrap();
        let machine = play.machine();
        (
            machine.frame().number,
            machine.chips().ram().word(machine.symbol("stars").unwrap().in_chip_ram().unwrap() + 2),
        )
    };
    assert_eq!(height("MoveStars"), (10, 141));
    assert!(height("first blit").1 <= height("take-over").1 && height("take-over").1 <= 141);
    let error =
        folder.scene("program = { file = 'game.exe', start = 'MainLop' }").start().unwrap_err();
    assert_mentions(&error.to_string(), &["did you mean `MainLoop`?"]);
}

#[test]
fn wrong_memory_output_and_results_fail() {
    let text = "program = { file = 'game.exe', start = 'MainLoop' }
        events = [{ frame = 2, poke = { score.word = 41 } }, { frame = 4, mouse = ['left'] }]
        assert = [
            { frame = 3, peek = { score.word = 42, 'lives + 1'.byte = 3 } },
            { exit = 20, output = 'You caught 42.' },
            { frame = 100, peek = { score.word = 41 } },
        ]";
    let failures = failures(&game().scene(text));
    let expected = [
        "holds 41, not 42",
        "exited with 0, not 20",
        "ends with \"You caught 41.",
        "frame 100 never came",
    ];
    assert_mentions(&failures, &expected);
    assert_eq!(failures.lines().count(), expected.len());
}

#[test]
fn one_wrong_frame_among_the_hashes_is_caught_and_drawn() {
    let folder = game();
    let text = "frames = 60\nprogram.file = 'game.exe'\ngolden.hashes = true\n";
    let mut options = TestOptions::new(folder.path("out"));
    assert_mentions(
        &folder.scene(text).test(&options).unwrap().failures[0].to_string(),
        &["hashes.txt is missing"],
    );
    options.bless = true;
    assert_eq!(
        folder.scene(text).test(&options).unwrap().blessed,
        ["hashes.txt", "hashes.film", "blits.json"]
            .map(|name| folder.path(&format!("scene.golden/{name}")))
    );
    options.bless = false;
    let saved = fs::read_to_string(folder.path("scene.golden/hashes.txt")).unwrap();
    fs::write(
        folder.path("scene.golden/hashes.txt"),
        format!("\u{FEFF}{}\r\n", saved.to_uppercase().replace('\n', "\r\n")),
    )
    .unwrap();
    assert_eq!(folder.scene(text).test(&options).unwrap().failures, []);

    // The sky's first colour, for one frame.
    let flash = "events = [{ frame = 40, poke = { 'planePointers + 26'.word = 0xF00 } },
                           { frame = 41, poke = { 'planePointers + 26'.word = 0x002 } }]";
    let verdict = folder.scene(&format!("{text}{flash}")).test(&options).unwrap();
    assert_mentions(
        &verdict.failures[0].to_string(),
        &["frame 40: differs", "frames that differ: 1 of 60"],
    );
    let drawn = blitbob::Picture::load(folder.path("out/frame-0040.actual.png")).unwrap();
    assert_eq!(drawn.to_rgb()[0], [255, 0, 0]);
}

#[test]
fn a_call_that_is_lacking_is_named_with_its_caller() {
    // move.l 4,a6; jsr -282(a6)
    assert_mentions(
        &refusal(&executable("2c780004 4eaefee6")),
        &["AddTask of exec.library, called from $00100C"],
    );
    // move.l 4,a6; lea name(pc),a1; jsr OldOpenLibrary(a6); move.l d0,a6; jsr -198(a6)
    let name = "696e747569 74696f6e2e 6c69627261 727900";
    let refused = refusal(&executable(&format!("2c780004 43fa000c 4eaefe68 2c40 4eaeff3a {name}")));
    assert_mentions(
        &refused,
        &["OpenScreen of intuition.library", "draws through the operating system"],
    );
}

#[test]
fn a_program_that_only_waits_is_said_to() {
    let cases = [
        ("60fe", Some("for ever at $001008")),
        // move.w #$4000,INTENA first.
        ("33fc400000dff09a 60fe", Some("for ever at $001010")),
        // btst #6,$bfe001; bne.s *-8
        ("0839000600bfe001 66f6", Some("for the mouse or a joystick at $001008")),
        // move.l 4,a6; moveq #1,d0; jsr Wait(a6)
        ("2c780004 7001 4eaefec2", Some("in Wait of exec.library at $00100E")),
        // addq.l #1,d0; bra.s *-2
        ("5280 60fc", Some("for ever at $001008")),
        // addq.l #1,d0; bne.s *-2
        ("5280 66fc", None),
    ];
    for (code, expected) in cases {
        let folder = Folder::with(&[("program", &executable(code))]);
        let scene = folder.scene("frames = 2\nprogram.file = 'program'");
        let mut play = scene.start().unwrap();
        finish(&mut play).unwrap();
        let waiting = play.machine().waiting().map(|it| it.to_string());
        assert_eq!(waiting.is_some(), expected.is_some(), "{waiting:?}");
        assert_mentions(&waiting.unwrap_or_default(), expected.as_slice());
    }
}

#[test]
fn lines_come_from_the_elf_beside_an_executable() {
    let (program, elf) = (executable("6102 4e75 4afc"), fixture("programs/lines.elf"));
    let run = |program: &[u8], elf: &[u8]| {
        let folder = Folder::with(&[("a.exe", program), ("a.elf", elf)]);
        let scene = folder.scene("program.file = 'a.exe'");
        let mut play = scene.start()?;
        Ok::<_, blitbob::Error>(format!("{}{:?}", finish(&mut play).unwrap_err(), play.warnings()))
    };
    assert_mentions(
        &run(&program, &elf).unwrap(),
        &["illegal instruction", "lines.s:6 (fail, $00100C)"],
    );
    assert_mentions(
        &run(&executable("4afc 00000000 00000000 00000000"), &elf).unwrap(),
        &["a.elf is from another build"],
    );
    // This one has the same size.
    let other = run(&executable("6102 4e71 4afc"), &elf).unwrap();
    assert!(other.contains("a.elf is from another build") && !other.contains("lines.s"), "{other}");
    assert_mentions(
        &run(&program, &elf[..200]).unwrap_err().to_string(),
        &["a.elf", "not a whole ELF file"],
    );
}

/// As packers write them: a first hunk larger than its data, no END, and a walk along the list.
#[test]
fn a_packer_finds_its_other_hunk_through_the_seglist() {
    // move.l (a3),d0; lsl.l #2,d0; move.l d0,a0; move.l 4(a0),d0; add.l -4(a3),d0; rts
    let code = [0x2013_E588, 0x2040_2028, 0x0004_D0AB, 0xFFFC_4E75];
    let file = [&[0x3F3, 0, 2, 0, 1, 100, 0x4000_0001, 0x3E9, 4][..], &code, &[0x4000_03EA, 1, 5]]
        .concat();
    let folder = Folder::with(&[("packed", &longs(&file))]);
    assert_eq!(failures(&folder.scene("program.file = 'packed'\nassert = [{ exit = 413 }]")), "");
}

#[test]
fn a_name_of_two_symbols_is_not_guessed() {
    let named = |offset| [longs(&[2]), b"count\0\0\0".into(), longs(&[offset])].concat();
    let mut program = executable("7000 4e75 0003 0007");
    program.truncate(program.len() - 4);
    let program = [program, longs(&[0x3F0]), named(4), named(6), longs(&[0, 0x3F2])].concat();
    let folder = Folder::with(&[("two", &program)]);
    let scene = |peek: &str| {
        folder.scene(&format!("program.file = 'two'\nassert = [{{ peek = {{ {peek} }} }}]"))
    };
    let error = scene("count.word = 3").start().and_then(|mut play| finish(&mut play)).unwrap_err();
    assert_mentions(&error.to_string(), &["`count`", "count#2"]);
    assert_eq!(failures(&scene("'count#1'.word = 3, 'count#2'.word = 7")), "");
}

#[test]
fn a_snapshot_holds_no_path_and_goes_on_in_another_folder() {
    let program = fixture("verdicts/needs/cat.exe");
    let [here, there] =
        [&b"here"[..], b"there"].map(|text| Folder::with(&[("cat", &program), ("level", text)]));
    let text = "program = { file = 'cat', arguments = 'level' }";
    let [saved, same] = [&here, &there]
        .map(|folder| folder.scene(text).start().unwrap().machine().snapshot().unwrap());
    assert_eq!(saved, same);
    drop(here);
    let scene = there.scene(text);
    let mut play = scene.resume(blitbob::Machine::from_snapshot(&saved).unwrap()).unwrap();
    assert_eq!(finish(&mut play).unwrap(), "there");
}
