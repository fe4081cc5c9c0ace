//! Animations.

use blitbob_helios::{
    AnimCtrl, Buffering, Event, Helios, Sprite, SpriteAnim, SpriteCtrl, SpriteSet,
};

use crate::rig::{MODES, Rig};

fn start(rig: &mut Rig, set: SpriteSet) -> SpriteAnim {
    let anim = rig.run(|helios, rig| helios.make_anim(rig, set));
    rig.run(|helios, rig| helios.install_anim(rig, anim));
    anim
}

#[test]
fn speed_skip_and_control_choose_the_images() {
    for mode in MODES {
        for (control, speed, skip, frames, first, colours) in [
            (6, 0, 1, 4, 0, "1234123412"),
            (6, 2, 1, 4, 0, "1112223334"),
            (6, 0, 0, 4, 2, "3333333333"),
            (6, 0, 3, 4, 0, "1432143214"),
            (6, 0, -1, 3, 0, "1321321321"),
            (1, 1, 1, 4, 1, "2233444444"),
            (7, 0, 1, 4, 0, "1234321234"),
            (7, 0, 2, 4, 0, "1331331331"),
            (7, 0, 1, 2, 0, "1212121212"),
            (7, 0, 1, 1, 0, "1111111111"),
        ] {
            let mut rig = Rig::new(mode);
            let set = rig.set_of(4, &["1234"]);
            let anim = start(&mut rig, set);
            anim.set(&mut rig, AnimCtrl::AnimControl, control);
            anim.set(&mut rig, AnimCtrl::Speed, speed);
            anim.set(&mut rig, AnimCtrl::Skip, skip);
            anim.set(&mut rig, AnimCtrl::Frames, frames);
            anim.set(&mut rig, AnimCtrl::Current, first);
            assert_eq!((0..10).map(|_| rig.row().remove(0)).collect::<String>(), colours);
        }
    }
}

#[test]
fn each_image_is_announced_once() {
    let mut rig = Rig::new(Buffering::Double);
    let set = rig.set_of(2, &["12"]);
    let anim = start(&mut rig, set);
    anim.set(&mut rig, AnimCtrl::Speed, 1);
    anim.set(&mut rig, AnimCtrl::AnimControl, 1);
    rig.shows(&["1", "1", "2", "2", "2"]);
    let ticks = rig.events.iter().filter_map(|event| match *event {
        Event::Image { index, first_tick, .. } => Some((index, first_tick)),
        _ => None,
    });
    assert!(ticks.eq([(0, true), (0, false), (1, true), (1, false), (1, false)]));
}

#[test]
fn two_animations_share_a_set_and_leave_nothing_behind() {
    for mode in MODES {
        let mut rig = Rig::over(mode, &["777777"]);
        let set = rig.set_of(2, &["12"]);
        let before = rig.free_bytes();
        let [a, b] = [(); 2].map(|()| start(&mut rig, set));
        a.set_velocity(&mut rig, 1, 0);
        b.set(&mut rig, AnimCtrl::XPos, 5);
        rig.shows(&["717771", "772772", "777171"]);
        a.set(&mut rig, AnimCtrl::Flags, -1);
        b.set(&mut rig, AnimCtrl::Flags, -2);
        rig.shows(&["777277"]);
        b.set(&mut rig, AnimCtrl::Flags, 1);
        rig.shows(&["777172"]);
        rig.run(Helios::clear_anims);
        rig.free(a);
        rig.free(b);
        rig.shows(&["777777", "777777"]);
        assert_eq!(rig.free_bytes(), before);
    }
}

#[test]
fn zone_and_collision_hooks_get_the_image_and_the_others_the_animation() {
    let mut rig = Rig::new(Buffering::Double);
    let set = rig.set_of(2, &["12"]);
    let (anim, wall) = (start(&mut rig, set), rig.sprite(0, 0, &["3"]));
    rig.arm(wall, 2, 0);
    let check = rig.closure(move |rig, call| {
        let image = Sprite::at(call.this);
        assert_eq!(image.get(rig, SpriteCtrl::Anim), anim.address());
        assert_eq!(image.get(rig, SpriteCtrl::VisiHit), 1);
        anim.set(rig, AnimCtrl::UserData3, image.get(rig, SpriteCtrl::UserData3) + 1);
        Ok(())
    });
    for (field, value) in [
        ("VisiZone", 1),
        ("LeftZone", 1),
        ("VisiForth", check.into()),
        ("CollForth", check.into()),
        ("CollFlag", 1),
        ("CollHandler", 2),
        ("MeMask", 2),
        ("CountDown", 1),
        ("CDForth", 2),
        ("BeforeForth", 2),
        ("AfterForth", 2),
        ("RemForth", 2),
    ] {
        AnimCtrl::LAYOUT.field(field).unwrap().set(&mut rig, anim.address(), value).unwrap();
    }
    rig.pass();
    rig.run(|helios, rig| helios.remove_anim(rig, anim));
    let (own, image) = (anim.address(), set.sprite(&rig, 0).unwrap().address());
    let seen: Vec<_> = rig.calls.iter().map(|call| (call.field, call.this)).collect();
    let expected = [
        ("BeforeForth", own),
        ("CDForth", own),
        ("VisiForth", image),
        ("AfterForth", own),
        ("CollForth", image),
        ("RemForth", own),
    ];
    assert_eq!(seen, expected);
    assert_eq!(anim.get(&rig, AnimCtrl::UserData3), 2);
}

#[test]
fn a_freed_or_missing_image_is_named() {
    let mut rig = Rig::new(Buffering::Double);
    let set = rig.set_of(2, &["12"]);
    let anim = start(&mut rig, set);
    rig.free(set);
    let error = rig.attempt(Helios::pass).unwrap_err();
    assert_eq!(error.address(), Some(anim.address()));
    assert!(error.to_string().contains("Image"));
    anim.set(&mut rig, AnimCtrl::Frames, 0);
    assert!(rig.refusal(Helios::pass).contains("Frames = 0"));
}
