//! The machine's time and control: servers, overruns, hooks and snapshots.

use std::sync::{Arc, Mutex};

use blitbob::blitter::Agnus;
use blitbob::chipset::{Config, RamSize};
use blitbob::harness::Detail;
use blitbob::harness::{Costs, Source};
use blitbob::helios::{self, Helios, HookCall, Slice, Sprite};
use blitbob::{Check, ChipAddr, Error, Machine, Picture, Slots, SpriteCtrl};

const PAL_FRAME: u64 = 313 * 227;

fn solid(width: usize, height: usize, index: u8) -> Picture {
    let palette = vec![[0; 3], [0xFF; 3], [0xFF, 0, 0], [0, 0xFF, 0]];
    Picture::from_indices(width, height, vec![index; width * height], palette).unwrap()
}

/// A two-plane screen with one moving BOB.
fn stage(side: usize) -> (Machine, Slice, Sprite) {
    let mut machine = Machine::default();
    let slice = machine.add_slice(&solid(320, 256, 0), |_| {}).unwrap();
    let sprite = machine.add_sprite(slice, &solid(side, side, 1), [10, 0]).unwrap();
    sprite.set_velocity(&mut machine, 2, 0);
    machine.set_name(sprite, "ball").unwrap();
    (machine, slice, sprite)
}

/// The left edge of the BOB in the top row of the screen.
fn edge_on_screen(machine: &Machine) -> Option<usize> {
    machine.picture(&Source::Screen).unwrap().to_rgb()[..320]
        .iter()
        .position(|&colour| colour != [0; 3])
}

fn slow_down(machine: &mut Machine, slice: Slice) {
    let mut costs = Costs::default();
    costs.sprite = Costs::MAX;
    machine.set_costs(costs).unwrap();
    // Eight sprites of 10,000 slots each outlast a frame of 71,051.
    for _ in 0..7 {
        machine.add_sprite(slice, &solid(1, 1, 2), [0, 100]).unwrap();
    }
}

#[test]
fn a_blit_on_a_free_bus_takes_its_steps_and_its_tail() {
    let (mut machine, ..) = stage(16);
    let mut costs = Costs::default();
    costs.contended = Slots(0);
    costs.blit = Slots(8);
    // Past the Copper's list, and short enough to end in its line.
    costs.sprite = Slots(2 * 227 + 10);
    machine.set_costs(costs).unwrap();
    let frame = machine.run_frame().unwrap();
    // Two words by 16 rows, two steps each, after three slots of start-up and before two of tail.
    assert_eq!(
        (frame.blits[0].to_string().as_str(), frame.blits[0].duration()),
        ("save of `ball`, plane 0", Slots(3 + 64 + 2))
    );
    assert_eq!(frame.modelled, Slots(2 * 227 + 10 + 4 * 8));
}

#[test]
fn servers_run_by_priority_and_go_on_during_an_overrun() {
    let (mut machine, slice, sprite) = stage(8);
    slow_down(&mut machine, slice);
    machine.run_frame().unwrap();
    let log = Arc::new(Mutex::new(String::new()));
    for (priority, letter) in [(-5, 'l'), (5, 'h')] {
        let log = log.clone();
        machine.add_server(priority, move |_| log.lock().unwrap().push(letter));
    }
    let passes = log.clone();
    let hook = machine.add_hook(move |_, _| {
        passes.lock().unwrap().push('P');
        Ok(())
    });
    sprite.set(&mut machine, SpriteCtrl::BeforeForth, hook.unwrap());
    let (helios, before) = (machine.helios().unwrap(), machine.chips().position().frame);
    let blanks = helios.get(&machine, Helios::VBCOUNT);
    assert!(machine.run_frame().unwrap().overran);
    // The second blank comes in mid-pass: it runs both servers, and no second pass.
    assert_eq!(*log.lock().unwrap(), "hPhll");
    assert_eq!(
        (helios.get(&machine, Helios::VBCOUNT) - blanks, machine.chips().position().frame - before),
        (2, 2)
    );
}

#[test]
fn an_overrun_delays_the_swap_and_is_reported() {
    let (mut machine, slice, _) = stage(8);
    machine.chips_mut().set_scan_out(true);
    machine.run_frame().unwrap();
    let start = machine.run_frame().unwrap().start;
    assert_eq!(edge_on_screen(&machine), Some(12));
    assert_eq!(machine.run_frame().unwrap().start - start, Slots(PAL_FRAME));

    slow_down(&mut machine, slice);
    let frame = machine.run_frame().unwrap().clone();
    assert!(frame.diagnostics[0].to_string().starts_with("[overrun]"), "{:?}", frame.diagnostics);
    // The video frame in which pass 4 ended still showed pass 3.
    assert_eq!(edge_on_screen(&machine), Some(16));
    assert_eq!(machine.run_frame().unwrap().start - frame.start, Slots(2 * PAL_FRAME));

    let helios = machine.helios().unwrap();
    helios.set(&mut machine, Helios::FRAMERATE, 2);
    assert!(!machine.run_frame().unwrap().overran);
}

#[test]
fn frames_are_video_frames_while_helios_is_off() {
    let (mut machine, _, sprite) = stage(8);
    machine.run_frame().unwrap();
    machine.helios().unwrap().set_on(&mut machine, false);
    let now = machine.chips().now();
    machine.run_frame().unwrap();
    assert_eq!(machine.chips().now() - now, Slots(PAL_FRAME));
    machine.assert(&Check::field(sprite, SpriteCtrl::XPos, 12));
}

#[test]
fn recording_changes_nothing_and_keeps_only_one_frame() {
    let ends = [Detail::Off, Detail::Blits, Detail::Slots].map(|detail| {
        let (mut machine, ..) = stage(30);
        machine.set_detail(detail);
        machine.chips_mut().set_scan_out(detail == Detail::Slots);
        for _ in 0..5 {
            machine.run_frame().unwrap();
        }
        let frame = machine.frame();
        ((frame.blits.len(), frame.slots.len() as u64), (frame.busy, machine.chips().ram().clone()))
    });
    assert_eq!([0, 1, 2].map(|n| ends[n].0), [(0, 0), (6, 0), (6, PAL_FRAME)]);
    assert!(ends[0].1 == ends[1].1 && ends[1].1 == ends[2].1);
}

fn drop_down(machine: &mut Machine, call: HookCall) -> Result<(), Error> {
    let sprite = Sprite::at(call.this);
    sprite.set(machine, SpriteCtrl::YPos, sprite.get(machine, SpriteCtrl::YPos) + 3);
    machine.helios().map(drop)
}

#[test]
fn a_snapshot_resumes_once_its_closures_are_bound_again() {
    let (mut machine, _, sprite) = stage(8);
    let hook = machine.add_hook(drop_down).unwrap();
    sprite.set(&mut machine, SpriteCtrl::BeforeForth, hook);
    machine.run_frame().unwrap();
    let bytes = machine.snapshot().unwrap();

    let unbound =
        Machine::from_snapshot(&bytes).unwrap().run_frame().map(drop).unwrap_err().to_string();
    assert!(unbound.starts_with("BeforeForth of `ball`: no closure has the handle 1"), "{unbound}");

    let mut resumed = Machine::from_snapshot(&bytes).unwrap();
    resumed.bind_hook(hook, drop_down).unwrap();
    for machine in [&mut machine, &mut resumed] {
        machine.run_frame().unwrap();
        machine.assert(&Check::region(13, 5, ".. .1"));
    }
    assert!(machine.snapshot().unwrap() == resumed.snapshot().unwrap());
}

#[test]
fn a_bad_snapshot_says_what_is_wrong() {
    let good = Machine::default().snapshot().unwrap();
    let with = |at: usize| [&good[..at], &[good[at] ^ 8], &good[at + 1..]].concat();
    let cases = [
        (with(0), "does not begin"),
        (with(7), "version 11"),
        (with(40), "damaged"),
        (good[..30].to_vec(), "cut short"),
    ];
    for (bytes, cause) in cases {
        let error = Machine::from_snapshot(&bytes).unwrap_err();
        assert!(
            matches!(&error, Error::Snapshot(why) if why.to_string().contains(cause)),
            "{error}"
        );
    }
}

#[test]
fn a_code_hook_interrupts_a_program_and_leaves_its_registers() {
    let mut machine = Machine::default();
    machine.start_helios(ChipAddr(0x2_0000)..ChipAddr(0x10_0000)).unwrap();
    let slice = machine.add_slice(&solid(64, 16, 0), |_| {}).unwrap();
    let sprite = machine.add_sprite(slice, &solid(2, 2, 1), [0, 0]).unwrap();
    // moveq #42,d0; movea.l d0,a0; loop: addq.l #1,d1; bra.s loop
    machine.load(ChipAddr(0x1000), &blitbob_tests::from_hex("702a 2040 5281 60fc")).unwrap();
    // addq.w #5,XPos(a0); moveq #0,d0; moveq #0,d1; rts
    machine.load(ChipAddr(0x2000), &blitbob_tests::from_hex("5a68 00cc 7000 7200 4e75")).unwrap();
    machine.start_program(ChipAddr(0x1000));
    sprite.set(&mut machine, SpriteCtrl::BeforeCode, ChipAddr(0x2000));
    for _ in 0..2 {
        machine.run_frame().unwrap();
    }
    machine.assert(&Check::region(9, 0, ".11."));
    let registers = machine.cpu().unwrap().registers();
    assert_eq!((registers[0], registers[8], registers[15]), (42, 42, 0x20_0000));
    assert!(registers[1] > 14_000, "two frames of nine slots a round");
}

#[test]
fn the_handlers_refusals_can_be_matched_and_name_the_sprite() {
    let (mut machine, _, sprite) = stage(8);
    sprite.set(&mut machine, SpriteCtrl::XAdd, ChipAddr(0xFF_0001));
    let error = machine.run_frame().map(drop).unwrap_err();
    assert!(matches!(
        error.root(),
        Error::Handler { error: helios::Error::Field { field: "XAdd", .. }, .. }
    ));
    assert!(error.to_string().starts_with("`ball`: "), "{error}");

    let mut config = Config::default();
    config.ram = RamSize::Kib512;
    let error = Machine::new(config).add_slice(&solid(1024, 1024, 3), |_| {}).unwrap_err();
    assert!(
        matches!(error, Error::Handler { error: helios::Error::OutOfMemory { .. }, .. }),
        "{error}"
    );
}

#[test]
fn a_machine_asked_for_aga_says_that_it_is_ecs() {
    let mut config = Config::default();
    config.agnus = Agnus::Aga;
    let mut machine = Machine::new(config);
    machine.run_frame().unwrap();
    assert_eq!(machine.chips().config().agnus, Agnus::Ecs);
    let said: Vec<_> = machine.frame().diagnostics.iter().map(ToString::to_string).collect();
    assert!(matches!(&said[..], [one] if one.contains("this machine is ECS")), "{said:?}");
}

#[test]
fn chip_ram_repeats_beyond_its_end() {
    for (ram, mirror) in
        [(RamSize::Kib512, 0x8_0000), (RamSize::Mib1, 0x10_0000), (RamSize::Mib2, 0x20_0000)]
    {
        let mut config = Config::default();
        config.ram = ram;
        let mut machine = Machine::new(config);
        let ram = machine.chips_mut().into_ram();
        ram.set_long(ChipAddr(mirror - 2), 0x1234_5678);
        assert_eq!(
            (&ram[..2], &ram[mirror as usize - 2..]),
            (&[0x56, 0x78][..], &[0x12, 0x34][..])
        );
    }
}

#[test]
#[should_panic(expected = "first in plane 1 at (13, 0)")]
fn a_failed_assertion_names_the_plane_and_the_pixel() {
    let (mut machine, ..) = stage(8);
    machine.run_frame().unwrap();
    machine.assert(&Check::region(11, 0, ".13"));
}

#[test]
fn a_blit_of_native_code_is_diagnosed() -> Result<(), Error> {
    let mut machine = Machine::default();

    machine.declare(blitbob::harness::Buffer::new("small", ChipAddr(0x10), [32, 1], 1)?, None)?;
    for (reg, value) in [
        (blitbob::Reg::DMACON, 0x8240),
        (blitbob::Reg::BLTCON0, 0x01FF),
        (blitbob::Reg::BLTDPTL, 0x10),
        (blitbob::Reg::BLTSIZE, 1 << 6 | 4),
    ] {
        machine.chips_mut().write(reg, value);
    }
    assert_eq!(machine.run_frame()?.diagnostics[0].kind, blitbob::harness::DiagnosticKind::Stray);
    Ok(())
}
