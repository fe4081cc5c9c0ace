//! Stopping an Amiga anywhere, and going on with it or with a copy.

use blitbob::chipset::NEVER;
use blitbob::{Scene, Slots};
use blitbob_system::{Address, Amiga, Context, Model, Stop};
use proptest::prelude::*;

use crate::cases;
use crate::random::{ARENA, FRAMES, any_scene};

fn amiga_of(scene: &Scene) -> Amiga {
    let mut amiga = scene.start().unwrap().machine().amiga().clone();
    amiga.chips_mut(&mut ()).set_scan_out(true);
    amiga
}

/// Runs to the end of the scene. Before each run, `prepare` says how far that may go.
fn finish(
    mut amiga: Amiga,
    mut prepare: impl FnMut(&mut Amiga) -> Slots,
) -> impl PartialEq + std::fmt::Debug {
    let mut fault = None;
    while amiga.chips().position().frame < FRAMES as u64 && fault.is_none() {
        let until = prepare(&mut amiga);
        if let Stop::Fault(error) = amiga.run(until, &mut ()) {
            fault = Some(error);
        }
    }
    let chips = amiga.chips();
    let picture = chips.screen().map(|screen| crc32fast::hash(screen.pixels.as_flattened()));
    (
        fault,
        amiga.cpu().unwrap().context(),
        chips.now(),
        chips.cpu_ready(),
        crc32fast::hash(chips.ram()),
        picture,
    )
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn a_run_in_pieces_equals_the_whole(scene in any_scene(), pieces in prop::collection::vec(1..400u64, 1..9)) {
        let amiga = amiga_of(&scene);
        let whole = format!("{:?}", finish(amiga.clone(), |_| NEVER));
        let mut lengths = pieces.iter().cycle();
        let mut stops = 0u32;
        let in_pieces = finish(amiga.clone(), |amiga| {
            stops += 1;
            if stops.is_power_of_two() {
                *amiga = amiga.clone();
            }
            amiga.chips().cpu_ready() + Slots(*lengths.next().unwrap())
        });
        prop_assert_eq!(&format!("{in_pieces:?}"), &whole);

        let entry = amiga.cpu().unwrap().pc();
        let with_breaks = finish(amiga, |amiga| {
            let breaks = amiga.breaks_mut();
            breaks.breakpoints = pieces.iter().map(|&offset| entry + 2 * (30 + offset as u32 / 4)).collect();
            breaks.watches = vec![Address(ARENA.into())..Address(0x3000), Address(0x100)..Address(0x102)];
            NEVER
        });
        prop_assert_eq!(&format!("{with_breaks:?}"), &whole);
    }
}

#[test]
fn a_run_stops_before_a_breakpoint_and_after_a_watched_write() {
    let mut amiga = Amiga::new(Model::default());
    // loop: addq.b #1,$201; btst #6,$bfe001; bne.s loop
    let code = blitbob_tests::from_hex("5238 0201 0839 0006 00bf e001 66f2");
    amiga.memory(&mut ()).store(Address(0x1000), &code);
    amiga.start_cpu(&Context::at(Address(0x1000), Address(0x8000)));
    amiga.breaks_mut().breakpoints.push(Address(0x100C));
    for count in 1..=3 {
        assert_eq!(amiga.run(NEVER, &mut ()), Stop::Breakpoint(Address(0x100C)));
        assert_eq!(amiga.peek().word(Address(0x200)), count);
    }
    amiga.breaks_mut().breakpoints.clear();
    amiga.breaks_mut().watches.push(Address(0x201)..Address(0x202));
    assert!(
        matches!(amiga.run(NEVER, &mut ()), Stop::Watch(write) if (write.word, write.lanes) == (0x0404, 0x00FF))
    );
    assert_eq!(amiga.cpu().unwrap().pc(), Address(0x1004));
    amiga.breaks_mut().watches[0] = Address(0x200)..Address(0x201);
    assert_eq!(amiga.run(NEVER, &mut ()), Stop::FrameEnd);
}
