//! The order of hooks, and what they may do to the handler.

use blitbob_blitter::ChipAddr;
use blitbob_helios::{Buffering, Error, Helios, Hook, Routine, Sprite, SpriteCtrl};

use crate::rig::{MODES, Rig};

const HOOKS: [Hook; 7] = [
    Hook::Before,
    Hook::CountDown,
    Hook::VisiZone,
    Hook::DispZone,
    Hook::After,
    Hook::Collision,
    Hook::Remove,
];

/// A sprite that sets off every hook but the removal hook in its next pass.
fn busy_sprite(rig: &mut Rig) -> Sprite {
    let [sprite, partner] = [(); 2].map(|()| rig.sprite(40, 0, &["1"]));
    for sprite in [sprite, partner] {
        rig.arm(sprite, 2, 2);
        rig.put(sprite, SpriteCtrl::CollideAlways, 1);
    }
    rig.put(sprite, SpriteCtrl::CountDown, 1);
    rig.put(sprite, SpriteCtrl::VisiZone, 1);
    sprite
}

#[test]
fn all_seven_pairs_run_in_order_with_forth_first() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = busy_sprite(&mut rig);
    for hook in HOOKS {
        rig.put(sprite, hook.forth_field(), 0x1234);
        rig.put(sprite, hook.code_field(), ChipAddr(0x800));
    }
    rig.pass();
    rig.remove(sprite);
    rig.remove(sprite);
    let seen: Vec<_> = rig.calls.iter().map(|call| (call.hook, call.routine, call.this)).collect();
    let routines = [Routine::Forth(0x1234), Routine::Code(ChipAddr(0x800))];
    let expected = HOOKS.map(|hook| routines.map(|routine| (hook, routine, sprite.address())));
    assert_eq!(seen, expected.as_flattened());
}

#[test]
fn any_hook_may_free_its_own_sprite() {
    for mode in MODES {
        for hook in HOOKS {
            let mut rig = Rig::new(mode);
            let sprite = busy_sprite(&mut rig);
            let free = rig.closure(|rig, call| rig.helios.free(rig, call.this));
            rig.put(sprite, hook.forth_field(), free);
            rig.put(sprite, hook.code_field(), ChipAddr(0x800));
            rig.pass();
            let removal = rig.attempt(|helios, rig| helios.remove_sprite(rig, sprite));
            assert_eq!(removal.is_ok(), hook == Hook::Remove, "it is freed by now, or by this");
            rig.pass();
            assert_eq!(rig.fired(), [hook.forth_field().name()]);
            assert!(rig.refusal(|helios, rig| helios.free(rig, sprite)).contains("freed"));
        }
    }
}

#[test]
fn a_sprite_freed_after_drawing_is_still_erased() {
    for mode in MODES {
        let mut rig = Rig::over(mode, &["2222"]);
        let sprite = rig.walker();
        rig.shows(&["2122"]);
        let free = rig.closure(|rig, call| rig.helios.free(rig, call.this));
        rig.put(sprite, SpriteCtrl::AfterForth, free);
        rig.shows(&["2212", "2222", "2222"]);
    }
}

#[test]
fn a_countdown_stores_its_flags_then_calls_and_may_be_armed_again() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    let again = rig.closure(move |rig, _| {
        if sprite.get(rig, SpriteCtrl::Flags) == -1 {
            rig.put(sprite, SpriteCtrl::CountDown, 2);
            rig.put(sprite, SpriteCtrl::CDFlags, -3);
        }
        Ok(())
    });
    rig.put(sprite, SpriteCtrl::CountDown, 3);
    rig.put(sprite, SpriteCtrl::CDFlags, -1);
    rig.put(sprite, SpriteCtrl::CDForth, again);
    rig.shows(&[".1", "..1", "..1", "..1", ""]);
    assert_eq!((rig.fired().len(), sprite.get(&rig, SpriteCtrl::Running)), (2, 0));
}

#[test]
fn removed_sprites_are_skipped_and_new_ones_start_in_the_next_pass() {
    let mut rig = Rig::new(Buffering::Double);
    let [first, second, third] =
        [(0, "1"), (1, "2"), (2, "3")].map(|(x, c)| rig.sprite(x, 0, &[c]));
    let shuffle = rig.closure(move |rig, _| {
        rig.put(first, SpriteCtrl::BeforeForth, 0);
        rig.remove(second);
        rig.remove(third);
        rig.install(third);
        Ok(())
    });
    rig.put(first, SpriteCtrl::BeforeForth, shuffle);
    rig.shows(&["1", "1.3"]);
}

#[test]
fn a_removal_hook_sees_running_clear_and_may_install_again() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    let again = rig.closure(move |rig, _| {
        assert_eq!(sprite.get(rig, SpriteCtrl::Running), 0);
        rig.put(sprite, SpriteCtrl::Flags, 1);
        rig.helios.install_sprite(rig, sprite)
    });
    rig.put(sprite, SpriteCtrl::RemForth, again);
    rig.put(sprite, SpriteCtrl::Flags, -3);
    rig.shows(&["", ".1"]);
    rig.free(sprite);
    rig.shows(&["", ""]);
}

#[test]
fn clearing_runs_no_hooks_and_still_erases() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    rig.put(sprite, SpriteCtrl::RemForth, 2);
    rig.shows(&[".1", "..1"]);
    rig.run(Helios::clear_sprites);
    rig.shows(&["", ""]);
    assert!(rig.fired().is_empty());
    assert_eq!(sprite.get(&rig, SpriteCtrl::Running), 1);
}

#[test]
fn endless_nesting_and_a_pass_in_a_hook_are_refused() {
    let mut rig = Rig::new(Buffering::Double);
    let sprite = rig.walker();
    let endless = rig.closure(move |rig, _| {
        rig.install(sprite);
        rig.helios.remove_sprite(rig, sprite)
    });
    rig.put(sprite, SpriteCtrl::RemForth, endless);
    let error = rig.attempt(|helios, rig| helios.remove_sprite(rig, sprite));
    assert!(matches!(error, Err(Error::HooksTooDeep { field: "RemForth", .. })));
    assert_eq!(rig.fired().len(), 16);

    let pass = rig.closure(|rig, _| rig.helios.pass(rig));
    rig.put(sprite, SpriteCtrl::BeforeForth, pass);
    rig.install(sprite);
    assert!(matches!(rig.attempt(Helios::pass), Err(Error::PassInPass)));
}

#[test]
fn a_hosts_error_comes_through_and_the_next_pass_recovers() {
    for mode in MODES {
        let mut rig = Rig::new(mode);
        let sprite = rig.walker();
        let fail = rig.closure(|_, _| Err(Error::Host(Box::new(std::fmt::Error))));
        rig.put(sprite, SpriteCtrl::AfterForth, fail);
        let Err(Error::Host(error)) = rig.attempt(Helios::pass) else { panic!("no host error") };
        assert!(error.is::<std::fmt::Error>());
        rig.put(sprite, SpriteCtrl::AfterForth, 0);
        rig.shows(&["..1", "...1"]);
    }
}
