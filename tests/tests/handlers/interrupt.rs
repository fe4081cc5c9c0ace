//! The vertical blank as an interrupt, and what a test can see of the buffers.

use std::sync::{Arc, Mutex};

use blitbob::harness::Buffers;
use blitbob::helios::Helios;
use blitbob::{Check, ChipAddr, Machine, Reg, SpriteCtrl};

use crate::{KINDS, run, walker};

const VERTB: u16 = 0x20;

#[test]
fn it_is_enabled_masked_requested_and_acknowledged() {
    for kind in KINDS {
        let (mut machine, _, sprite) = walker(kind);
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        machine.add_server(1, move |machine| {
            seen.lock().unwrap().push(machine.chips().peek(Reg::INTREQR) & VERTB);
        });
        let x = |machine: &Machine| sprite.get(machine, SpriteCtrl::XPos);
        assert_eq!(machine.chips().peek(Reg::INTENAR), 0x4020);
        run(&mut machine, 2);
        for (off, on) in [(VERTB, 0x8000 | VERTB), (0x4000, 0xC000)] {
            let before = x(&machine);
            machine.chips_mut().write(Reg::INTENA, off);
            run(&mut machine, 3);
            assert_eq!(
                (x(&machine), machine.chips().peek(Reg::INTREQR) & VERTB),
                (before, VERTB),
                "{kind:?}"
            );
            machine.chips_mut().write(Reg::INTENA, on);
            run(&mut machine, 1);
            assert_eq!(x(&machine), before + 1, "{kind:?}");
        }
        assert_eq!(*requests.lock().unwrap(), [0; 4], "{kind:?}");
        assert_eq!(machine.helios().unwrap().get(&machine, Helios::VBCOUNT), 4, "{kind:?}");
    }
}

#[test]
fn a_request_that_is_taken_back_is_never_served() {
    let (mut machine, _, sprite) = walker(KINDS[0]);
    run(&mut machine, 1);
    machine.chips_mut().write(Reg::INTREQ, VERTB);
    run(&mut machine, 2);
    assert_eq!(sprite.get(&machine, SpriteCtrl::XPos), 2);
}

#[test]
fn a_program_beside_the_handler_runs_on_and_can_mask_it() {
    // addq.w #1,$200.w; bra.s *-4, with and without move #$2700,sr before it.
    for (prefix, x) in [(&[][..], 4), (&[0x46, 0xFC, 0x27, 0x00], 1)] {
        for kind in KINDS {
            let (mut machine, _, sprite) = walker(kind);
            run(&mut machine, 1);
            machine
                .load(ChipAddr(0x400), &[prefix, &[0x52, 0x78, 0x02, 0x00, 0x60, 0xFA]].concat())
                .unwrap();
            machine.start_program(ChipAddr(0x400));
            machine.chips_mut().write(Reg::INTREQ, VERTB);
            run(&mut machine, 4);
            assert_eq!(sprite.get(&machine, SpriteCtrl::XPos), x, "{kind:?}");
            assert!(machine.chips().ram().word(ChipAddr(0x200)) > 1000);
        }
    }
}

#[test]
fn servers_change_sprites_on_their_side_of_the_pass_and_can_be_removed() {
    for kind in KINDS {
        let (mut machine, _, sprite) = walker(kind);
        let before =
            machine.add_server(1, move |machine| sprite.set(machine, SpriteCtrl::XPos, 10));
        let after = machine.add_server(0, move |machine| sprite.set(machine, SpriteCtrl::XPos, 20));
        run(&mut machine, 2);
        machine.assert(&Check::region(10, 0, ".1."));
        assert!(machine.remove_server(before) && !machine.remove_server(before));
        run(&mut machine, 1);
        machine.assert(&Check::region(20, 0, ".1."));
        assert!(machine.remove_server(after));
        run(&mut machine, 2);
        machine.assert(&Check::region(21, 0, ".1."));
    }
}

#[test]
fn a_check_can_name_either_buffer_and_clean_means_both() {
    let (mut machine, _, sprite) = walker(KINDS[0]);
    run(&mut machine, 2);
    machine.assert(&Check::region(0, 0, "..1."));
    machine.assert(&Check::region(0, 0, ".1..").in_buffers(Buffers::Other));
    machine.helios().unwrap().remove_sprite(&mut machine, sprite).unwrap();
    run(&mut machine, 1);
    machine.assert(&Check::clean(None).in_buffers(Buffers::Finished));
    let failure = machine.check(&Check::clean(None)).unwrap().unwrap();
    assert!(failure.to_string().contains("other buffer"), "{failure}");
    run(&mut machine, 1);
    machine.assert(&Check::clean(None));
}

#[test]
fn planes_are_bits_and_structures_are_views() {
    let (mut machine, _, sprite) = walker(KINDS[0]);
    sprite.view_mut(&mut machine).unwrap().set(SpriteCtrl::YPos, 3);
    run(&mut machine, 2);
    assert_eq!(sprite.view(&machine).unwrap().get(SpriteCtrl::RenderXPos), 2);
    let rows = machine.plane(None, 0).unwrap();
    assert_eq!(
        (rows.len(), rows[3].len(), rows[3].iter_ones().collect::<Vec<_>>()),
        (8, 64, vec![2])
    );
    for rows in [sprite.image(&machine, 0), sprite.mask(&machine), sprite.collision_mask(&machine)]
    {
        assert!(matches!(rows.unwrap()[..], [row] if row.len() == 1 && row[0]));
    }
    assert!(machine.plane(None, 1).is_err() && sprite.image(&machine, 1).is_err());
}
