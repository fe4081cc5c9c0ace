//! Who collides, and which routines run.

use blitbob_blitter::ChipAddr;
use blitbob_helios::{Buffering, Routine, Sprite, SpriteCtrl};

use crate::rig::{MODES, Rig};

/// Two overlapping sprites that collide through bit 1.
fn pair() -> (Rig, Sprite, Sprite) {
    let mut rig = Rig::new(Buffering::Double);
    let (a, b) = (rig.sprite(0, 0, &["11"]), rig.sprite(1, 0, &["22"]));
    rig.arm(a, 2, 0);
    rig.arm(b, 0, 2);
    (rig, a, b)
}

#[test]
fn overlapping_rectangles_are_not_enough() {
    let mut rig = Rig::new(Buffering::Double);
    let (a, b) = (rig.sprite(0, 0, &["1.1", ".1."]), rig.sprite(1, 0, &["2.2"]));
    rig.arm(a, 1, 0);
    rig.arm(b, 0, 1);
    assert_eq!(rig.collisions(), []);
    rig.put(b, SpriteCtrl::YPos, 1);
    assert_eq!(rig.collisions(), [(a, Some(b))]);
    assert_eq!(rig.collisions(), [(a, Some(b))]);
}

#[test]
fn both_get_the_shared_bits_of_either_pairing() {
    let (mut rig, a, b) = pair();
    rig.arm(a, 0b0_0110, 0b1_1000);
    rig.arm(b, 0b1_0010, 0b0_1100);
    rig.put(a, SpriteCtrl::CollForth, 2);
    rig.put(b, SpriteCtrl::CollForth, 4);
    rig.pass();
    let seen: Vec<_> =
        rig.calls.iter().map(|it| (it.routine, it.this, it.other, it.mask)).collect();
    let (at_a, at_b) = (a.address(), b.address());
    assert_eq!(seen, [(Routine::Forth(2), at_a, at_b, 20), (Routine::Forth(4), at_b, at_a, 20)]);
    assert_eq!([a, b].map(|it| it.get(&rig, SpriteCtrl::CollHitMask)), [0b0_0110, 0b1_0010]);
    assert_eq!([a, b].map(|it| it.get(&rig, SpriteCtrl::CollMeMask)), [0b1_1000, 0b0_1100]);
}

#[test]
fn what_keeps_a_pair_apart_and_what_does_not() {
    for (field, value, collides) in [
        ("CollFlag", 0, false),
        ("CollHandler", 0, false),
        ("CollPlane", 0, false),
        ("MeMask", 4, false),
        ("Flags", -2, false),
        ("FrameMask", 2, false),
        ("XOrigin", 1, false),
        ("DummyFlag", 1, true),
        ("Flash", 2, true),
        ("Flags", -1, true),
        ("CollMeMask", 0, true),
    ] {
        let (mut rig, _, b) = pair();
        SpriteCtrl::LAYOUT.field(field).unwrap().set(&mut rig, b.address(), value).unwrap();
        assert_eq!(rig.collisions().len(), usize::from(collides), "{field}");
    }
}

#[test]
fn off_screen_both_need_collidealways() {
    let (mut rig, a, b) = pair();
    for sprite in [a, b] {
        rig.put(sprite, SpriteCtrl::YPos, -100);
    }
    rig.put(a, SpriteCtrl::CollideAlways, 1);
    assert_eq!(rig.collisions(), []);
    rig.put(b, SpriteCtrl::CollideAlways, 1);
    assert_eq!(rig.collisions(), [(a, Some(b))]);
}

#[test]
fn the_lowest_bit_picks_a_table_entry_which_runs_before_the_catch_all() {
    for (table, entry) in [
        (&[-3, 10, 20, 30][..], Some(Routine::Forth(20))),
        (&[-2, 10, 99], Some(Routine::Closure(99))),
        (&[2, 0, 0x400, 0, 0x500], Some(Routine::Code(ChipAddr(0x500)))),
        (&[-3, 10, 0, 30], None),
        (&[-1, 10, 20], None),
        (&[0], None),
    ] {
        let (mut rig, a, b) = pair();
        rig.arm(a, 6, 0);
        rig.arm(b, 0, 6);
        let table = rig.words(table);
        rig.put(a, SpriteCtrl::CollTable, table);
        rig.put(a, SpriteCtrl::CollForth, 2);
        rig.pass();
        let seen: Vec<_> = rig.calls.iter().map(|call| call.routine).collect();
        assert_eq!(seen, entry.into_iter().chain([Routine::Forth(2)]).collect::<Vec<_>>());
    }
}

#[test]
fn one_bullet_kills_one_alien() {
    for stop in 0..3 {
        let (mut rig, bullet, alien) = pair();
        let second = rig.sprite(1, 0, &["3"]);
        rig.arm(second, 0, 2);
        let spend = rig.closure(move |rig, _| {
            match stop {
                0 => rig.remove(bullet),
                1 => rig.put(bullet, SpriteCtrl::CollFlag, 0),
                _ => rig.put(bullet, SpriteCtrl::Flags, -3),
            }
            Ok(())
        });
        rig.put(bullet, SpriteCtrl::CollForth, spend);
        rig.put(alien, SpriteCtrl::CollForth, 2);
        assert_eq!(rig.collisions(), [(bullet, Some(alien))]);
        assert_eq!(rig.calls.len(), 2);
        assert_eq!(bullet.get(&rig, SpriteCtrl::Running), i16::from(stop == 1));
    }
}

#[test]
fn a_hook_can_arm_a_later_pair_and_its_moves_count_from_the_next_pass() {
    let (mut rig, a, b) = pair();
    let c = rig.sprite(1, 0, &["3"]);
    let meddle = rig.closure(move |rig, _| {
        rig.arm(c, 0, 2);
        rig.put(c, SpriteCtrl::XPos, 9);
        Ok(())
    });
    rig.put(b, SpriteCtrl::CollForth, meddle);
    assert_eq!(rig.collisions(), [(a, Some(b)), (a, Some(c))]);
    assert_eq!(rig.collisions(), [(a, Some(b))]);
}

#[test]
fn a_collision_plane_can_be_replaced() {
    let (mut rig, a, b) = pair();
    let core = rig.art(1, &["1..............................."]);
    rig.put(a, SpriteCtrl::CollMask, core.address());
    rig.run(|helios, rig| helios.init_sprite(rig, rig.slice, a));
    assert_eq!(rig.collisions(), []);
    assert_eq!(rig.picture()[0], "122.........");
    let plane = rig.words(&[0x4000]);
    rig.put(a, SpriteCtrl::CollPlane, plane);
    assert_eq!(rig.collisions(), [(a, Some(b))]);
}

#[test]
fn the_background_needs_a_slice_mask_and_hitmask_bit_0() {
    for mode in MODES {
        let mut rig = Rig::over(mode, &["....4."]);
        let sprite = rig.sprite(4, 0, &["1"]);
        rig.sprite(2, 0, &["2"]);
        rig.put(sprite, SpriteCtrl::CollFlag, 1);
        rig.put(sprite, SpriteCtrl::HitMask, 3);
        rig.put(sprite, SpriteCtrl::CollForth, 2);
        rig.pass();
        assert_eq!(rig.collisions(), []);

        let mask = rig.run(|helios, rig| helios.make_slice_mask(rig, rig.slice));
        assert_eq!(mask.bits(&rig, 0).unwrap().iter_ones().collect::<Vec<_>>(), [4]);
        assert_eq!(rig.collisions(), [(sprite, None)]);
        assert_eq!((rig.calls[0].other, rig.calls[0].mask), (rig.slice.address(), 1));
        rig.arm(sprite, 2, 1);
        assert_eq!(rig.collisions(), []);

        rig.arm(sprite, 1, 0);
        rig.free(mask);
        assert_eq!(rig.collisions(), []);
        let own = rig.words(&[0x0800]);
        rig.put(sprite, SpriteCtrl::TgtMaskPlane, own);
        assert_eq!(rig.collisions(), [(sprite, None)]);
    }
}

#[test]
fn sprites_in_different_slices_never_meet() {
    let (mut rig, _, b) = pair();
    let background = rig.art(3, &["...."]);
    let lower = rig.add_slice(background, |_| ());
    rig.run(|helios, rig| helios.init_sprite(rig, lower, b));
    assert_eq!(rig.collisions(), []);
}
