//! The profile against the bus trace, and against programs whose costs are worked out by hand.

use blitbob::blitter::Activity;
use blitbob::chipset::Owner;
use blitbob::harness::Detail;
use serde_json::Value;

use crate::{Folder, assert_mentions, executable, failures, finish, fixture};

fn profile_of(folder: &Folder, scene: &str) -> Value {
    let scene = folder.scene(scene);
    let mut play = scene.start().unwrap();
    play.machine_mut().start_profile();
    finish(&mut play).unwrap();
    let mut profile = play.machine().profile().unwrap();
    play.add_what_ifs(&mut profile);
    serde_json::from_str(&profile.to_json()).unwrap()
}

fn sum(rows: &Value, key: &str) -> u64 {
    rows.as_array().unwrap().iter().map(|row| row[key].as_u64().unwrap()).sum()
}

#[test]
fn the_figures_add_up_to_the_bus_trace() {
    assert_adds_up("game/game.exe", &["sites", "routines", "lines"]);
    let lost = assert_adds_up("scenes/assembler/bobs.hex", &["sites", "routines"]);
    assert!(lost > 0, "this one draws while the display fetches");
}

/// Gives the slots that blits lost to the display.
fn assert_adds_up(file: &str, tables: &[&str]) -> u64 {
    let text = format!("frames = 12\nprogram.file = '{file}'");
    let folder = Folder::with(&[(file, &fixture(file))]);
    let (profile, scene) = (profile_of(&folder, &text), folder.scene(&text.replace("12", "13")));
    let (mut play, mut slots, mut blits) = (scene.start().unwrap(), Vec::new(), 0);
    let loaded = play.machine().chips().cpu_ready();
    play.machine_mut().set_detail(Detail::Slots);
    for _ in 0..12 {
        play.run_frame().unwrap();
        slots.extend_from_slice(&play.machine().frame().slots);
        blits += play.machine().frame().blits.len() as u64;
    }
    // The last instruction runs on into the next frame.
    let end = play.machine().chips().now();
    play.run_frame().unwrap();
    slots.extend(play.machine().frame().slots.iter().filter(|slot| slot.at < end));
    let transfers = slots.iter().filter(|it| matches!(it.blitter, Activity::Transfer(_)));
    let lost =
        slots.iter().filter(|it| it.signals.working && matches!(it.owner, Owner::Bitplane(_)));
    let counted = [blits, transfers.count() as u64, lost.count() as u64];
    assert!(counted[1] > 0);
    for &rows in tables {
        let sums = ["blits", "transfers", "lost_to_display"].map(|key| sum(&profile[rows], key));
        assert_eq!(sums, counted, "{rows}");
    }
    let kinds = ["cpu_working", "cpu_waiting_for_blitter", "cpu_waiting_for_bus", "cpu_idle"];
    let cpu: u64 = kinds.iter().map(|key| sum(&profile["routines"], key)).sum();
    // The last instruction may run past the end.
    assert!(cpu.abs_diff((end - loaded).0) < 50, "{cpu}");
    counted[2]
}

/// A program that turns interrupts off, waits for line 100, and then runs `work`.
fn each_frame(work: &str) -> Folder {
    let work: String = work.split_whitespace().collect();
    // `cmpi.b #100,VHPOSR(a6)` and `bne`, then `work`, and `bra.w` back.
    let back = -10 - work.len() as i16 / 2;
    let code =
        format!("4DF900DFF000 3D7C7FFF009A 3D7C82400096 0C2E00640006 66F8 {work} 6000{back:04X}");
    Folder::with(&[("program", &executable(&code))])
}

/// `move.w #turns,d0` and `dbf d0,*`, of five slots a turn.
fn delay(turns: u16) -> String {
    format!("303C{turns:04X} 51C8FFFE")
}

#[test]
fn the_load_counts_from_the_programs_own_wait() {
    // 50 lines of 227 slots. In fast RAM, refresh cannot stretch them.
    let folder = each_frame(&delay(50 * 227 / 5 - 20));
    let scene = "frames = 8\nprogram.file = 'program'\nmachine.fast = 512";
    let load = &profile_of(&folder, scene)["load"];
    assert_eq!((&load["mean"], &load["budget"]), (&50.into(), &313.into()), "{load}");

    let budget = |lines: u32| {
        failures(&folder.scene(&format!("{scene}\nassert = [{{ max_load = {lines} }}]")))
    };
    assert_eq!(budget(50), "");
    assert_mentions(&budget(49), &["50 raster lines", "49"]);
}

#[test]
fn a_budget_fails_if_no_frame_can_be_told() {
    // `addq.l #1,d0` for ever.
    let folder = Folder::with(&[("program", &executable("5280 60FC"))]);
    let scene = "frames = 4\nprogram.file = 'program'\nassert = [{ max_load = 300 }]";
    assert_mentions(&failures(&folder.scene(scene)), &["could not be judged"]);
}

#[test]
fn a_program_that_never_waits_has_its_frames_from_its_swaps() {
    // One plane shows one row again and again. After each two video frames of work, `eori.w #1,d1`
    // moves it by 64 KiB.
    let display = "3D7C7FFF0096 3D7C2C81008E 3D7C2CC10090 3D7C00380092 3D7C00D00094 3D7CFFD80108
        3D7C12000100 3D7C83000096";
    let swap = "0A410001 3D4100E0 3D7C000000E2";
    let code = format!("4DF900DFF000 3D7C7FFF009A {display} {} {swap} 60E8", delay(28_400));
    let folder = Folder::with(&[("program", &executable(&code))]);
    let load =
        &profile_of(&folder, "frames = 16\nprogram.file = 'program'\nmachine.fast = 512")["load"];
    assert!(load["frames"].as_array().unwrap().len() > 3, "{load}");
    assert_eq!(load["video_frames"], 2);
    assert!((620..630).contains(&load["mean"].as_u64().unwrap()), "{load}");
}

#[test]
fn a_frame_that_is_too_long_is_dropped() {
    // `addq.w #1,d1`, `cmpi.w #5,d1`, and `bne` over a delay of 330 lines.
    let folder = each_frame(&format!("{} 5241 0C410005 6608 {}", delay(100), delay(15_000)));
    let load = &profile_of(&folder, "frames = 12\nprogram.file = 'program'")["load"];
    assert_eq!(load["dropped"].as_array().unwrap().len(), 1, "{load}");
    assert_eq!(load["dropped"][0], load["worst"][0]["frame"]);
}

#[test]
fn waste_is_counted_and_what_ifs_are_measured() {
    // Channel A is fetched for a minterm of 0, and 100 rows of 20 words are cleared at $40000.
    let blit = "2D7C090000000040 2D7C000500000050 2D7C000400000054 3D7C19140058";
    let folder = each_frame(&format!("{blit} {}", delay(2000)));
    let profile = profile_of(&folder, "frames = 5\nprogram.file = 'program'");
    let keys = ["blits", "transfers", "words_ignored", "words_unchanged", "words_unseen"];
    assert_eq!(keys.map(|key| sum(&profile["sites"], key)), [5, 20_000, 10_000, 10_000, 8000]);

    // With BLTPRI the 68000 stands still for the blit, and from fast RAM it runs beside it.
    let [on, off, fast] = [0, 1, 2].map(|n| profile["what_ifs"][n]["mean"].as_u64().unwrap());
    assert_eq!(profile["load"]["mean"], off);
    assert!(fast < off && fast < on && on != off, "{on} {off} {fast}");
}

#[test]
fn a_shared_routines_blits_are_split_by_caller() {
    let folder = Folder::with(&[("program", &fixture("programs/saves.exe"))]);
    let profile = profile_of(&folder, "frames = 10\nprogram.file = 'program'");
    let of = |routine: &str| {
        let mut rows = profile["callers"].as_array().unwrap().iter();
        let row = rows.find(|row| row["name"].as_str().unwrap().contains(routine)).unwrap();
        [&row["blits"], &row["transfers"]].map(|count| count.as_u64().unwrap())
    };
    // Two BOBs of two planes, each of 72 words. The first frame of each buffer restores nothing.
    let [[saves, copied], [draws, cut], [restores, _]] = ["(Save+", "(Draw+", "(Restore+"].map(of);
    assert_eq!([copied, draws, cut, restores], [2 * 72 * saves, saves, 3 * 72 * saves, saves - 8]);
}
