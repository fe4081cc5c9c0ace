//! Each kind of bug is traced to its instruction, and correct programs get no word.

use blitbob::Scene;
use blitbob::harness::ProgramOptions;
use blitbob_tests::{in_repository, read};

use crate::{Folder, assert_mentions, executable, failures, finish, fixture};

/// `lea $DFF000,a6`, and blitter DMA on.
const START: &str = "4DF900DFF000 3D7C82400096";
/// `btst #6,DMACONR(a6)`, and back while it is set.
const WAIT: &str = "082E00060002 66F8";

/// All that a run says: its warnings, hints, failures and error.
fn said(scene: &Scene) -> String {
    let mut play = scene.start().unwrap();
    let error = finish(&mut play).err().map(|error| error.to_string());
    let failures = play.failures().iter().map(ToString::to_string);
    let told = play.warnings().iter().chain(play.hints()).cloned();
    told.chain(failures).chain(error).collect::<Vec<_>>().join("\n")
}

/// These scraps of code take memory and registers as they find them, so only their blits are judged.
fn said_of(code: &str) -> String {
    let folder = Folder::with(&[("program", &executable(&format!("{START} {code}")))]);
    said(
        &Scene::of_program(folder.path("program"), &ProgramOptions::default())
            .unwrap()
            .with_checks(blitbob::harness::Checks::None)
            .with_frames(4)
            .unwrap(),
    )
}

fn mistake(name: &str, ending: &str) -> String {
    let path = in_repository("fixtures/mistakes").join(format!("{name}/{name}{ending}.toml"));
    said(&Scene::load(path).unwrap())
}

#[test]
fn each_mistake_is_named_and_its_twin_is_quiet() {
    let table = read("fixtures/mistakes/expected.tsv");
    for row in table.lines().skip(1) {
        let [name, culprit, words] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        let told = mistake(name, "");
        let is_named = told.lines().any(|line| line.contains(culprit) && line.contains(words));
        assert!(is_named, "{name}: {told}");
        assert_eq!(mistake(name, "-mended"), "", "{name}");
    }
    assert_eq!(mistake("single-buffer-correct", "-mended"), "");
}

#[test]
fn a_crash_names_the_blit_that_overwrote_the_code() {
    // Four words of ones go to the NOPs at the end, from the BLTSIZE write at offset $1C.
    let blit = "2D7C01FF00000040 41FA0016 2D480054 3D7C00440058";
    let told = said_of(&format!("{blit} {WAIT} 4E71 4E71 4E71 4E71 4E71 60FE"));
    assert_mentions(&told, &["$001034 had been overwritten", "started by the 68000 at $001024"]);
}

#[test]
fn a_blit_past_the_end_of_its_hunk_is_a_stray() {
    // Rows of one word are cleared from the last two words of the hunk on.
    let of = |rows: u16| {
        let size = rows << 6 | 1;
        said_of(&format!("2D7C010000000040 41FA000E 2D480054 3D7C{size:04X}0058 60FE 0000 0000"))
    };
    assert_mentions(&of(3), &["[stray]", "hunk", "BLTSIZE has 3 rows", "only 2 fit"]);
    assert_eq!(of(2), "");
}

#[test]
fn changing_bits_of_a_write_only_register_is_named() {
    // `ori.w #1,BLTCON1(a6)`
    assert_mentions(&said_of("006E00010042 60FE"), &["[write_only]", "BLTCON1", "$001014"]);
}

#[test]
fn a_blit_that_is_set_up_and_not_started_is_named() {
    // BLTDPT is set twice, with or without BLTSIZE between.
    let of = |between: &str| said_of(&format!("2D7C000410000054 {between} 2D7C000420000054 60FE"));
    assert_mentions(&of(""), &["[unstarted]", "$001014 sets BLTDPT", "BLTSIZE"]);
    assert_eq!(of(&format!("3D7C00410058 {WAIT}")), "");
}

#[test]
fn a_series_of_blits_tells_its_height_and_its_modulo() {
    // Three clears, two words wide, whose BLTDPT in D0 moves on by 16 rows of 40 bytes.
    let of = |rows: u16, modulo: u16| {
        let size = rows << 6 | 2;
        let each = format!("2D400054 3D7C{size:04X}0058 {WAIT} 068000000280 51C9FFE6");
        said_of(&format!("2D7C010000000040 3D7C{modulo:04X}0066 203C00040000 7202 {each} 60FE"))
    };
    assert_mentions(&of(15, 36), &["[layout]", "BLTSIZE has 15 rows", "moves on by 16"]);
    assert_mentions(&of(16, 38), &["[layout]", "640 bytes", "BLTDMOD 38"]);
    assert_eq!(of(16, 36), "");
}

/// `fixtures/programs/saves.s`, with some of its variables changed.
fn saves(poke: &str, more: &str) -> (Folder, String) {
    let scene = format!(
        "frames = 30\nprogram.file = 'saves'\nevents = [{{ frame = 1, poke = {{ {poke} }} }}]\n{more}"
    );
    (Folder::with(&[("saves", &fixture("programs/saves.exe"))]), scene)
}

#[test]
fn bugs_behind_one_shared_routine_are_told_apart() {
    let of = |poke| {
        let (folder, scene) = saves(poke, "");
        said(&folder.scene(&scene))
    };
    assert_eq!(of(""), "");
    assert_mentions(&of("saveStep.word = 144"), &["[stray]", "(Save+", "goes over an earlier one"]);
    let slipped = of("restoreSlip.word = 40");
    assert_mentions(&slipped, &["[trail]", "(Restore+", "(Draw+", "check the position"]);
    assert_mentions(&of("target.word = 0"), &["[beam]", "bitmap on show"]);
}

#[test]
fn a_golden_says_when_only_a_colour_has_changed() {
    let (folder, scene) = saves("", "golden.frames = [20]");
    let mut options = blitbob::harness::TestOptions::new(folder.path("out"));
    options.bless = true;
    folder.scene(&scene).test(&options).unwrap();
    options.bless = false;
    let failure = |poke| {
        let scene = folder.scene(&saves(poke, "golden.frames = [20]").1);
        scene.test(&options).unwrap().failures[0].to_string()
    };
    assert_mentions(&failure("'(ink + 4) - 2'.word = 0xF81"), &["every #ff8800 became #ff8811"]);
    assert!(!failure("shape.word = 0").contains("became"));
}

#[test]
fn a_failed_golden_says_which_blit_has_changed() {
    let (folder, scene) = (game("game.exe"), "program.file = 'game'\ngolden.frames = [20]");
    let mut options = blitbob::harness::TestOptions::new(folder.path("out"));
    let mut test = |bless| {
        options.bless = bless;
        let failures = folder.scene(scene).test(&options).unwrap().failures;
        failures.iter().map(ToString::to_string).collect::<String>()
    };
    assert_eq!(test(true) + &test(false), "");
    std::fs::write(folder.path("game"), fixture("game/buggy.exe")).unwrap();
    assert_mentions(
        &test(false),
        &["since it was blessed, the blit at game.s:288", "is 38, and was 36"],
    );
    std::fs::write(folder.path("scene.golden/blits.json"), "{").unwrap();
    assert_mentions(&test(false), &["differs from", "not known", "blits.json"]);
}

fn game(file: &str) -> Folder {
    Folder::with(&[("game", &fixture(&format!("game/{file}")))])
}

#[test]
fn a_bug_is_told_once_by_source_line_with_nothing_declared() {
    let of = |file| said(&game(file).scene("frames = 60\nprogram.file = 'game'"));
    let told = of("buggy.exe");
    assert_eq!(told.lines().count(), 1, "{told}");
    assert_mentions(&told, &["game.s:288 (DrawBob", "from game.s:251", "should be 36", "times)"]);
    assert_eq!(of("game.exe"), "");
}

#[test]
fn bitmaps_are_found_and_named_after_their_symbols() {
    let folder = game("game.exe");
    let scene = folder.scene("frames = 20\nprogram.file = 'game'");
    let mut play = scene.start().unwrap();
    finish(&mut play).unwrap();
    let mut names: Vec<_> =
        play.machine().found_bitmaps().iter().map(|it| it.name.as_str().to_string()).collect();
    names.sort();
    assert_eq!(names, ["screen1", "screen2"]);

    // The basket is in colour 6, from x = 150.
    let with = |colour: u8| {
        let check = format!("{{ frame = 20, on = 'screen1', at = [155, 224], pixel = {colour} }}");
        failures(&folder.scene(&format!("frames = 20\nprogram.file = 'game'\nassert = [{check}]")))
    };
    assert_eq!(with(6), "");
    assert_mentions(&with(0), &["(155, 224)", "game.s:288"]);
}

#[test]
fn a_denial_can_be_limited_to_a_routine_or_to_frames() {
    let folder = game("buggy.exe");
    let fails = |limit: &str| {
        let rule = format!("diagnostics.deny = [{{ kind = 'stray', {limit} }}]");
        !failures(&folder.scene(&format!("frames = 20\nprogram.file = 'game'\n{rule}"))).is_empty()
    };
    assert!(fails("routine = 'DrawBob'") && fails("routine = 'DrawBobs'"));
    assert!(!fails("routine = 'MoveStars'"));
    assert!(fails("frames = [10, 12]") && !fails("frames = [1, 2]"));
}
