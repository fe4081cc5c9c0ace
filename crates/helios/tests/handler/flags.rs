//! Flags, SPRITEFLAGS, and the fields that decide in which passes a sprite shows.

use blitbob_helios::{Buffering, Helios, SpriteCtrl};

use crate::rig::{MODES, Rig, SAVING_MODES};

#[test]
fn a_sprite_moves_before_it_is_drawn_and_leaves_no_trail() {
    for mode in MODES {
        for flags in [1, 0, 2, 5, 10, -4] {
            let mut rig = Rig::new(mode);
            let sprite = rig.walker();
            rig.put(sprite, SpriteCtrl::Flags, flags);
            rig.shows(&[".1", "..1", "...1", "....1"]);
        }
    }
}

#[test]
fn later_sprites_cover_earlier_ones_and_colour_0_is_transparent() {
    for mode in MODES {
        let mut rig = Rig::over(mode, &["777777"]);
        let (low, high) = (rig.sprite(0, 0, &["111"]), rig.sprite(1, 0, &["2.22"]));
        rig.shows(&["121227", "121227"]);
        rig.remove(low);
        rig.install(low);
        rig.install(high);
        rig.shows(&["111227"]);
        rig.remove(low);
        rig.remove(high);
        rig.shows(&["777777", "777777"]);
    }
}

#[test]
fn minus_1_stops_only_the_velocity() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        rig.put(sprite, SpriteCtrl::Flags, -1);
        rig.shows(&["1", "1"]);
        rig.put(sprite, SpriteCtrl::XPos, 3);
        rig.shows(&["...1"]);
    }
}

#[test]
fn minus_2_hides_and_stops_but_the_countdown_and_outer_hooks_go_on() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        rig.shows(&[".1", "..1"]);
        rig.put(sprite, SpriteCtrl::Flags, -2);
        rig.put(sprite, SpriteCtrl::CountDown, 3);
        rig.put(sprite, SpriteCtrl::CDFlags, 1);
        rig.put(sprite, SpriteCtrl::BeforeForth, 2);
        rig.put(sprite, SpriteCtrl::AfterForth, 2);
        rig.shows(&["", ""]);
        assert_eq!(rig.fired(), ["BeforeForth", "AfterForth", "BeforeForth", "AfterForth"]);
        assert_eq!(sprite.get(&rig, SpriteCtrl::OnScreen), 0);
        rig.shows(&["...1"]);
    }
}

#[test]
fn minus_3_removes_and_both_buffers_are_cleaned() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        rig.shows(&[".1", "..1"]);
        rig.put(sprite, SpriteCtrl::Flags, -3);
        rig.put(sprite, SpriteCtrl::RemForth, 2);
        assert_eq!(sprite.get(&rig, SpriteCtrl::Running), 1);
        rig.shows(&["", ""]);
        assert_eq!((sprite.get(&rig, SpriteCtrl::Running), rig.fired()), (0, vec!["RemForth"]));
    }
}

/// Passes 3 to 6 of a walker, with `flags` stored before pass 3, and the flags afterwards.
fn trail(mode: Buffering, flags: i16, global: bool, rows: [&str; 4]) -> i16 {
    let mut rig = Rig::new(mode);
    let sprite = rig.walker();
    rig.shows(&[".1", "..1"]);
    if global {
        rig.set_sprite_flags(flags);
    } else {
        rig.put(sprite, SpriteCtrl::Flags, flags);
    }
    rig.shows(&rows);
    if global {
        assert_eq!(sprite.get(&rig, SpriteCtrl::Flags), 1);
        return rig.helios.get(&rig, Helios::SPRITEFLAGS);
    }
    sprite.get(&rig, SpriteCtrl::Flags)
}

#[test]
fn flags_6_to_9_leave_trails() {
    for (global, rest) in [(false, 1), (true, 0)] {
        for flags in [6, 7] {
            let single = ["..11", "..111", "..1111", "..11111"];
            assert_eq!(trail(Buffering::Single, flags, global, single), flags);
            let double = [".1.1", "..1.1", ".1.1.1", "..1.1.1"];
            assert_eq!(trail(Buffering::Double, flags, global, double), flags);
        }
        for (mode, flags, rows) in [
            (Buffering::Single, 8, ["..11", "..1.1", "..1..1", "..1...1"]),
            (Buffering::Single, 9, ["..11", "..111", "..11.1", "..11..1"]),
            (Buffering::Double, 8, [".1.1", "....1", ".1...1", "......1"]),
            (Buffering::Double, 9, [".1.1", "..1.1", ".1...1", "..1...1"]),
            (Buffering::Triple, 9, ["...1", "....1", ".....1", "......1"]),
        ] {
            assert_eq!(trail(mode, flags, global, rows), rest);
        }
        trail(Buffering::Triple, 6, global, ["...1", "....1", ".....1", "......1"]);
    }
}

#[test]
fn flag_7_still_saves_and_6_does_not() {
    for (flags, after) in [(7, "..1"), (6, ".11")] {
        let mut rig = Rig::new(Buffering::Single);
        let sprite = rig.walker();
        rig.put(sprite, SpriteCtrl::Flags, flags);
        rig.shows(&[".1"]);
        rig.put(sprite, SpriteCtrl::Flags, 1);
        rig.shows(&[after]);
    }
}

#[test]
fn flag_6_drops_the_other_buffers_save_too() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    rig.shows(&[".1", "..1"]);
    rig.put(sprite, SpriteCtrl::Flags, 6);
    rig.shows(&[".1.1"]);
    rig.put(sprite, SpriteCtrl::Flags, 1);
    rig.shows(&["..1.1"]);
}

#[test]
fn spriteflags_9_protects_a_new_background() {
    for mode in SAVING_MODES {
        let mut rig = Rig::over(mode, &["2222"]);
        rig.walker();
        rig.shows(&["2122", "2212"]);
        for buffer in rig.slice.buffers(&rig).unwrap() {
            rig.paint(buffer, &[4; 4]);
        }
        rig.set_sprite_flags(if mode == Buffering::Single { 8 } else { 9 });
        rig.shows(&["4441", "4444", "4444", "4444"]);
    }
}

#[test]
fn an_override_wins_but_never_over_minus_3() {
    let mut rig = Rig::new(Buffering::Double);
    let (walker, hidden) = (rig.walker(), rig.sprite(5, 0, &["2"]));
    rig.put(hidden, SpriteCtrl::Flags, -2);
    rig.set_sprite_flags(7);
    rig.shows(&[".1...2"]);
    rig.set_sprite_flags(-2);
    rig.shows(&["", ""]);
    rig.set_sprite_flags(-1);
    rig.shows(&[".1...2"]);
    rig.put(hidden, SpriteCtrl::Flags, -3);
    rig.shows(&[".1"]);
    rig.set_sprite_flags(-3);
    rig.shows(&[""]);
    assert_eq!([walker, hidden].map(|it| it.get(&rig, SpriteCtrl::Running)), [0, 0]);
    assert_eq!(walker.get(&rig, SpriteCtrl::Flags), 1);
}

#[test]
fn framemask_rotates_right_and_a_dead_frame_does_nothing() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        rig.put(sprite, SpriteCtrl::FrameMask, 0b1101);
        rig.put(sprite, SpriteCtrl::CountDown, 100);
        rig.shows(&[".1", "", "..1", "...1", ""]);
        assert_eq!(sprite.get(&rig, SpriteCtrl::FrameMask), 0x6800_0000);
        assert_eq!(sprite.get(&rig, SpriteCtrl::CountDown), 97);
        rig.put(sprite, SpriteCtrl::Flags, -3);
        assert_eq!(rig.track(sprite, SpriteCtrl::Running), [0]);
    }
}

#[test]
fn flash_counts_down_then_tests_its_bit() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        sprite.flash(&mut rig, 16 + 1, 6);
        rig.shows(&[".1", "..1", "", "", ".....1", "......1", ".......1"]);
        assert_eq!(sprite.get(&rig, SpriteCtrl::Flash), 0);
    }
}

#[test]
fn a_dummy_moves_unseen() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    rig.put(sprite, SpriteCtrl::DummyFlag, 1);
    rig.shows(&["", ""]);
    assert_eq!([SpriteCtrl::XPos, SpriteCtrl::OnScreen].map(|it| sprite.get(&rig, it)), [2, 1]);
}

#[test]
fn the_handler_runs_only_while_on_and_at_its_frame_rate() {
    let mut rig = Rig::new(Buffering::Double);
    let (helios, sprite) = (rig.helios, rig.walker());
    helios.set(&mut rig, Helios::FRAMERATE, 3);
    let due = [(); 7].map(|()| {
        let due = helios.vertical_blank(&mut rig);
        if due {
            rig.pass();
        }
        u8::from(due)
    });
    assert_eq!(due, [0, 0, 1, 0, 0, 1, 0]);
    helios.set_on(&mut rig, false);
    assert!(!(0..4).any(|_| helios.vertical_blank(&mut rig)));
    assert_eq!(rig.track(sprite, SpriteCtrl::XPos), [2]);
    assert_eq!([Helios::FRAMECOUNT, Helios::VBCOUNT].map(|it| helios.get(&rig, it)), [2, 11]);
}
