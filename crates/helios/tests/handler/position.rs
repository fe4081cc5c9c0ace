//! Pointers, origins, scrolling, wrapping and zones.

use blitbob_helios::{Buffering, SpriteCtrl};

use crate::rig::{MODES, Rig};

#[test]
fn a_position_pointer_accumulates_only_with_ptrupdate() {
    let mut rig = Rig::new(Buffering::Double);
    let (sprite, place) = (rig.walker(), rig.words(&[4, 2]));
    rig.put(sprite, SpriteCtrl::XPosPtr, place);
    rig.put(sprite, SpriteCtrl::YPosPtr, place + 2);
    assert_eq!(rig.track(sprite, SpriteCtrl::XPos), [5, 5]);
    assert_eq!((rig.word(place), sprite.get(&rig, SpriteCtrl::YPos)), (4, 2));
    rig.put(sprite, SpriteCtrl::PtrUpdate, 1);
    assert_eq!(rig.track(sprite, SpriteCtrl::XPos), [5, 6]);
    assert_eq!((rig.word(place), rig.picture()[2].as_str()), (6, "......1....."));
}

#[test]
fn the_origin_moves_the_image_and_not_the_position() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.sprite(5, 3, &["12"]);
    rig.put(sprite, SpriteCtrl::XOrigin, -2);
    rig.put(sprite, SpriteCtrl::YOrigin, -3);
    rig.shows(&["...12", "...12"]);
    let fields =
        [SpriteCtrl::XPos, SpriteCtrl::YPos, SpriteCtrl::RenderXPos, SpriteCtrl::RenderYPos];
    assert_eq!(fields.map(|field| sprite.get(&rig, field)), [5, 3, 3, 0]);
}

#[test]
fn sums_wrap_at_16_bits() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    rig.put(sprite, SpriteCtrl::XPos, i16::MAX);
    assert_eq!(rig.track(sprite, SpriteCtrl::XPos), [i16::MIN]);
}

#[test]
fn relativity_pins_a_sprite_to_a_scrolling_view() {
    for mode in MODES {
        let mut rig = Rig::sized(64, 8, |spec| {
            (spec.buffering, spec.view, spec.margin) = (mode, Some([12, 4]), [16, 2]);
        });
        rig.sprite(20, 2, &["1"]);
        let pinned = rig.sprite(1, 0, &["2"]);
        rig.put(pinned, SpriteCtrl::Relativity, 1);
        rig.shows(&[".2..1"]);
        rig.slice.scroll_to(&mut rig, 18, 2).unwrap();
        rig.shows(&[".21", ".21"]);
        rig.slice.scroll_to(&mut rig, 999, 2).unwrap();
        rig.shows(&[".2"]);
        assert_eq!(pinned.get(&rig, SpriteCtrl::RenderXPos), 53);
        rig.slice.scroll_to(&mut rig, 12, 2).unwrap();
        rig.shows(&[".2......1", ".2......1"]);
    }
}

#[test]
fn wrapcorrect_uses_the_raster_on_a_plain_slice() {
    for (bits, end) in [(0, [13, -1]), (1, [1, -1]), (2, [13, 7]), (3, [1, 7])] {
        let mut rig = Rig::new(Buffering::Double);
        let sprite = rig.sprite(10, 1, &["1"]);
        sprite.set_velocity(&mut rig, 3, -2);
        rig.put(sprite, SpriteCtrl::WrapCorrect, bits);
        rig.pass();
        assert_eq!([SpriteCtrl::XPos, SpriteCtrl::YPos].map(|it| sprite.get(&rig, it)), end);
    }
}

#[test]
fn on_a_barrel_a_sprite_shows_in_the_repeat_that_meets_the_view() {
    for mode in MODES {
        // A playfield of 40, one screen of 8, and margins of 2.
        let mut rig = Rig::sized(52, 1, |spec| {
            (spec.buffering, spec.view) = (mode, Some([8, 1]));
            (spec.margin, spec.wrap) = ([2, 0], [true, false]);
        });
        let sprite = rig.sprite(38, 0, &["123"]);
        sprite.set_velocity(&mut rig, 1, 0);
        rig.put(sprite, SpriteCtrl::WrapCorrect, 1);
        rig.slice.scroll_to(&mut rig, 38, 0).unwrap();
        rig.shows(&[".123", "..123", "...123"]);
        assert_eq!(
            [SpriteCtrl::XPos, SpriteCtrl::RenderXPos].map(|it| sprite.get(&rig, it)),
            [1, 41]
        );
        rig.slice.scroll_to(&mut rig, 80, 0).unwrap();
        sprite.set_velocity(&mut rig, -1, 0);
        rig.shows(&["123", "23", "3"]);
        assert_eq!(sprite.get(&rig, SpriteCtrl::XPos), 38);
    }
}

#[test]
fn visihit_names_the_edges_and_touching_is_no_hit() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.sprite(0, 0, &["11", "11"]);
    rig.put(sprite, SpriteCtrl::VisiZone, 1);
    rig.put(sprite, SpriteCtrl::VisiForth, 2);
    for (field, inset) in [
        (SpriteCtrl::LeftZone, 1),
        (SpriteCtrl::RightZone, 2),
        (SpriteCtrl::UpZone, 3),
        (SpriteCtrl::DownZone, 1),
    ] {
        rig.put(sprite, field, inset);
    }
    for (x, y, hit) in [(1, 3, 0), (0, 3, 1), (8, 5, 0), (9, 5, 2), (1, 2, 4), (1, 6, 8), (9, 2, 6)]
    {
        rig.put(sprite, SpriteCtrl::XPos, x);
        rig.put(sprite, SpriteCtrl::YPos, y);
        assert_eq!(rig.track(sprite, SpriteCtrl::VisiHit), [hit, hit], "at ({x}, {y})");
        assert_eq!(rig.fired().len(), if hit == 0 { 0 } else { 2 });
        assert_eq!(sprite.get(&rig, SpriteCtrl::XPos), x);
    }
}

#[test]
fn visizone_minus_4_clamps_without_calling_and_the_left_edge_wins() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    rig.put(sprite, SpriteCtrl::VisiZone, -4);
    rig.put(sprite, SpriteCtrl::VisiForth, 2);
    rig.put(sprite, SpriteCtrl::RightZone, 8);
    rig.put(sprite, SpriteCtrl::XOrigin, 1);
    rig.shows(&["..1", "...1", "...1"]);
    assert_eq!((sprite.get(&rig, SpriteCtrl::XPos), sprite.get(&rig, SpriteCtrl::VisiHit)), (2, 2));
    rig.put(sprite, SpriteCtrl::LeftZone, 6);
    rig.shows(&["......1"]);
    assert!(rig.fired().is_empty());
}

#[test]
fn visizone_hides_or_removes_in_the_same_pass() {
    for mode in MODES {
        for (zone, hooks) in [(-2, &["VisiForth"][..]), (-3, &["VisiForth", "RemForth"])] {
            let mut rig = Rig::new(mode);
            let sprite = rig.walker();
            rig.put(sprite, SpriteCtrl::VisiZone, zone);
            rig.put(sprite, SpriteCtrl::RightZone, 9);
            rig.put(sprite, SpriteCtrl::VisiForth, 2);
            rig.put(sprite, SpriteCtrl::RemForth, 2);
            rig.shows(&[".1", "..1", "", ""]);
            assert_eq!((sprite.get(&rig, SpriteCtrl::Flags), rig.fired()), (zone, hooks.to_vec()));
        }
    }
}

#[test]
fn a_zone_hook_can_move_the_sprite_before_it_is_drawn() {
    let mut rig = Rig::new(Buffering::Double);
    let (sprite, place) = (rig.walker(), rig.words(&[11]));
    let home = rig.closure(move |rig, _| {
        rig.put(sprite, SpriteCtrl::XPos, 2);
        Ok(())
    });
    rig.put(sprite, SpriteCtrl::XPosPtr, place);
    rig.put(sprite, SpriteCtrl::PtrUpdate, 1);
    rig.put(sprite, SpriteCtrl::VisiZone, 1);
    rig.put(sprite, SpriteCtrl::VisiForth, home);
    rig.shows(&["..1", "...1"]);
}

#[test]
fn dispzone_fires_once_on_leaving_the_view() {
    for (zone, flags, running) in [(0, 1, 1), (-2, -2, 1), (-3, -3, 0)] {
        let mut rig = Rig::new(Buffering::Double);
        let sprite = rig.sprite(1, 0, &["11"]);
        sprite.set_velocity(&mut rig, -1, 0);
        rig.put(sprite, SpriteCtrl::DispZone, zone);
        rig.put(sprite, SpriteCtrl::DispForth, 2);
        assert_eq!(rig.track(sprite, SpriteCtrl::OnScreen), [1, 1, 0, 0]);
        assert_eq!(rig.fired(), ["DispForth"]);
        let state = [SpriteCtrl::Flags, SpriteCtrl::Running].map(|it| sprite.get(&rig, it));
        assert_eq!(state, [flags, running]);
    }
}

#[test]
fn a_sprite_installed_outside_the_view_has_just_left_it() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.sprite(50, 0, &["1"]);
    rig.put(sprite, SpriteCtrl::DispZone, -3);
    assert_eq!(rig.track(sprite, SpriteCtrl::Running), [0]);
}
