//! Making, cloning and freeing sprites, and what the handler refuses.

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_helios::{BitMap, Buffering, Error, Event, Helios, Rect, Sprite, SpriteCtrl};

use crate::rig::{MODES, RAM, Rig};

fn image(rig: &Rig, sprite: Sprite) -> Vec<u8> {
    let bitmap = BitMap::at(sprite.get(rig, SpriteCtrl::ImgBMap));
    bitmap.pixels(rig, bitmap.bounds(rig).unwrap()).unwrap()
}

#[test]
fn a_set_reads_across_then_down_from_the_left_edge() {
    let mut rig = Rig::bare();
    let sheet = rig.art(3, &["..1234.", "567123."]);
    let cut = |count| {
        move |helios: Helios, rig: &mut Rig| {
            helios.make_sprite_set(rig, sheet, Rect::new(2, 0, 2, 1), count)
        }
    };
    let set = rig.run(cut(5));
    let images: Vec<_> = (0..5).map(|at| image(&rig, set.sprite(&rig, at).unwrap())).collect();
    assert_eq!(images, [[1, 2], [3, 4], [5, 6], [7, 1], [2, 3]]);
    assert_eq!([0, 2, 4, 6].map(|at| rig.word(set.address() + at)), [5, 2, 1, 3]);
    assert_eq!(
        rig.word(set.address() + 10) as u16,
        set.sprite(&rig, 0).unwrap().address().0 as u16
    );
    assert_eq!(rig.refusal(cut(6)), "the 7 x 2 sheet has room for 5 of the 6 images");
    assert!(matches!(rig.attempt(cut(0)), Err(Error::Argument(_))));
}

#[test]
fn an_explicit_mask_makes_colour_0_opaque_and_others_clear() {
    let mut rig = Rig::over(Buffering::Double, &["7777"]);
    let (sheet, mask) = (rig.art(2, &[".31"]), rig.art(1, &["1.1"]));
    let first = Rect::new(0, 0, 3, 1);
    let set = rig.run(|helios, rig| helios.make_masked_sprite_set(rig, sheet, mask, first, 1));
    rig.run(|helios, rig| helios.init_sprite_set(rig, rig.slice, set));
    let sprite = set.sprite(&rig, 0).unwrap();
    rig.install(sprite);
    rig.shows(&[".717"]);
    rig.put(sprite, SpriteCtrl::PlaneOnOff, 0b100);
    rig.shows(&["4757"]);
}

#[test]
fn a_sprite_built_by_hand_works() {
    for mode in MODES {
        let mut rig = Rig::over(mode, &[&"7".repeat(20)]);
        let art = rig.art(3, &["1.23"]);
        let before = rig.free_bytes();
        // Below the heap, where the handler has never been.
        let sprite = Sprite::at(ChipAddr(0x400));
        rig.put(sprite, SpriteCtrl::ImgBMap, art.address());
        rig.put(sprite, SpriteCtrl::XPos, 14);
        rig.run(|helios, rig| helios.init_sprite(rig, rig.slice, sprite));
        rig.install(sprite);
        rig.shows(&["77777777777777172377"]);

        // The mask's padding is full of junk, like all art here.
        let mask = rig.art(1, &["11.1"]);
        rig.put(sprite, SpriteCtrl::MaskBMap, mask.address());
        rig.run(|helios, rig| helios.init_sprite(rig, rig.slice, sprite));
        rig.shows(&["777777777777771.7377", "777777777777771.7377"]);
        rig.free(sprite);
        rig.free(mask);
        rig.shows(&["77777777777777777777", "77777777777777777777"]);
        assert_eq!(rig.free_bytes(), before);
    }
}

#[test]
fn a_blank_sprite_shows_once_redrawn_and_remasked() {
    let mut rig = Rig::new(Buffering::Double);
    let (sprite, other) = (rig.sprite(0, 0, &["..."]), rig.sprite(2, 0, &["1"]));
    rig.arm(sprite, 2, 0);
    rig.arm(other, 0, 2);
    rig.paint(BitMap::at(sprite.get(&rig, SpriteCtrl::ImgBMap)), &[5, 0, 6]);
    assert_eq!((rig.collisions().len(), rig.picture()[0].as_str()), (0, "..1........."));
    rig.run(|helios, rig| helios.remake_masks(rig, sprite));
    assert_eq!((rig.collisions().len(), rig.picture()[0].as_str()), (1, "5.1........."));
}

#[test]
fn the_blitter_fields_are_the_values_that_reach_the_blitter() {
    let mut rig = Rig::sized(64, 8, |_| ());
    let sprite = rig.sprite(28, 2, &["11111111", "22222222"]);
    rig.writes.clear();
    rig.pass();
    let last = |reg| rig.writes.iter().rfind(|write| write.0 == reg).unwrap().1;
    // Two rows of two words, in rows of 8 bytes.
    assert_eq!([Reg::BLTSIZE, Reg::BLTDMOD, Reg::BLTCON0].map(last), [0x82, 4, 0x4FCA]);
    for (field, value) in [
        ("BltSize", 0x82),
        ("TgtMod", 4),
        ("TgtBPR", 8),
        ("Channels", 0x0F00),
        ("Minterm", 0xCA),
        ("Depth", 3),
        ("BPR", 2),
        ("TgtOff1", 18),
        ("LastXPos1", 28),
        ("LastYPos1", 2),
        ("DBFlag", 1),
    ] {
        assert_eq!(SpriteCtrl::LAYOUT.field(field).unwrap().get(&rig, sprite.address()), value);
    }

    let mut rig = Rig::over(Buffering::Double, &["3456"]);
    let sprite = rig.sprite(1, 0, &["11"]);
    // Image XOR buffer, under the mask.
    rig.put(sprite, SpriteCtrl::Minterm, 0x6A);
    rig.shows(&["3546"]);
    let saved = BitMap::at(sprite.get(&rig, SpriteCtrl::SaveBMap1));
    assert_eq!(saved.pixels(&rig, Rect::new(0, 0, 4, 1)).unwrap(), [3, 4, 5, 6]);
    assert_eq!(sprite.get(&rig, SpriteCtrl::SavePlanes1), saved.address() + 8);
}

#[test]
fn an_aligned_bob_takes_no_spare_word_and_few_writes() {
    let mut rig = Rig::sized(64, 8, |spec| spec.buffering = Buffering::Single);
    rig.sprite(16, 0, &[&"7".repeat(32)]);
    rig.pass();
    rig.writes.clear();
    rig.pass();
    let sizes: Vec<_> =
        rig.writes.iter().filter(|it| it.0 == Reg::BLTSIZE).map(|it| it.1).collect();
    assert_eq!(sizes, [0x42; 9]);
    // Restore and save: 6 + 3 x 5 each. Draw: 8 + 3 x 9. COP1LC: 2.
    assert_eq!(rig.writes.len(), 21 + 21 + 35 + 2);
}

#[test]
fn a_clone_is_a_deep_copy_that_is_not_installed() {
    let mut rig = Rig::new(Buffering::Double);
    let original = rig.walker();
    rig.put(original, SpriteCtrl::UserData6, 66);
    let clone = rig.run(|helios, rig| helios.clone_sprite(rig, original));
    assert!(rig.events.contains(&Event::ClonePointer { clone, original, field: "XAdd" }));
    assert_eq!([SpriteCtrl::Running, SpriteCtrl::UserData6].map(|it| clone.get(&rig, it)), [0, 66]);
    assert_ne!(clone.get(&rig, SpriteCtrl::ID), original.get(&rig, SpriteCtrl::ID));
    rig.shows(&[".1"]);
    rig.paint(BitMap::at(original.get(&rig, SpriteCtrl::ImgBMap)), &[3]);
    clone.set_velocity(&mut rig, 4, 0);
    // Running is no guide to what is installed.
    rig.put(clone, SpriteCtrl::Running, 1);
    rig.install(clone);
    rig.shows(&["..3.1"]);
    rig.free(original);
    rig.shows(&["........1"]);
}

#[test]
fn a_thousand_clones_take_well_under_the_ram_and_the_end_of_it_is_an_error() {
    let mut rig = Rig::sized(320, 256, |_| ());
    let original = rig.sprite(0, 0, &["7777777777777777"; 16]);
    let before = rig.free_bytes();
    let clone = |helios: Helios, rig: &mut Rig| helios.clone_sprite(rig, original);
    let mut clones: Vec<_> = (0..1000).map(|_| rig.run(clone)).collect();
    assert!(before - rig.free_bytes() < 1_200_000);
    clones.extend(std::iter::from_fn(|| rig.attempt(clone).ok()));
    assert!(rig.refusal(clone).starts_with("out of chip RAM"));
    for clone in clones {
        rig.free(clone);
    }
    assert_eq!(rig.free_bytes(), before);
    rig.run(|helios, rig| helios.allocate(rig, before - 200));
}

#[test]
fn a_set_that_does_not_fit_leaves_nothing_behind() {
    let mut rig = Rig::bare();
    let sheet = rig.run(|helios, rig| helios.make_bitmap(rig, 4000, 1, 1));
    let before = rig.free_bytes();
    let first = Rect::new(0, 0, 1, 1);
    rig.run(|helios, rig| helios.allocate(rig, before - 10_008));
    let result = rig.attempt(|helios, rig| helios.make_sprite_set(rig, sheet, first, 4000));
    assert!(matches!(result, Err(Error::OutOfMemory { .. })));
    assert_eq!(rig.free_bytes(), 10_000);
}

#[test]
fn the_largest_sprite_is_drawn_and_a_larger_one_refused() {
    let mut rig = Rig::sized(1100, 1030, |spec| {
        (spec.view, spec.buffering) = (Some([1100, 1030]), Buffering::Single);
    });
    let sheet = rig.bitmap(1009, 1, &vec![1; 1009 * 1024]);
    let cut = |width| {
        move |helios: Helios, rig: &mut Rig| {
            helios.make_sprite_set(rig, sheet, Rect::new(0, 0, width, 1024), 1)
        }
    };
    assert_eq!(rig.refusal(cut(1009)), "a sprite is 1 x 1 to 1008 x 1024, not 1009 x 1024");
    let set = rig.run(cut(1008));
    rig.run(|helios, rig| helios.init_sprite_set(rig, rig.slice, set));
    let sprite = set.sprite(&rig, 0).unwrap();
    sprite.set_velocity(&mut rig, 15, 3);
    rig.install(sprite);
    rig.pass();
    rig.pass();
    let plane = rig.slice.finished(&rig).unwrap().bits(&rig, 0).unwrap();
    assert_eq!((plane.count_ones(), plane.first_one()), (1008 * 1024, Some(6 * 1104 + 30)));
}

#[test]
fn misuse_is_named() {
    let mut rig = Rig::new(Buffering::Double);
    let sheet = rig.art(1, &["11"]);
    let set = rig.run(|helios, rig| helios.make_sprite_set(rig, sheet, Rect::new(0, 0, 1, 1), 2));
    let raw = set.sprite(&rig, 0).unwrap();
    let install = |helios: Helios, rig: &mut Rig| helios.install_sprite(rig, raw);
    assert!(matches!(rig.attempt(install), Err(Error::Uninitialised { .. })));

    // A member freed by itself is not freed again with its set.
    rig.free(raw);
    rig.free(set);
    rig.free(ChipAddr(0));
    assert!(matches!(rig.attempt(install), Err(Error::BadHandle { .. })));
    for address in [raw.address(), set.address(), ChipAddr(7), ChipAddr(u32::MAX)] {
        let error = rig.attempt(|helios, rig| helios.free(rig, address)).unwrap_err();
        assert_eq!(error.address(), Some(address));
    }

    let sprite = rig.walker();
    rig.put(sprite, SpriteCtrl::XAdd, ChipAddr(RAM));
    let expected = "XAdd = $200000 is null, odd or runs outside chip RAM";
    assert_eq!(rig.refusal(Helios::pass), format!("sprite {}: {expected}", sprite.address()));
    let other = rig.add_slice(sheet, |_| ());
    rig.put(sprite, SpriteCtrl::DSControl, other.address());
    assert!(rig.refusal(Helios::pass).contains("is not from the slice in DSControl"));
    rig.free(other);
    assert!(rig.refusal(Helios::pass).ends_with("is not a slice"));
    assert!(Helios::new(&mut rig, ChipAddr(0)..ChipAddr(100)).is_err());
    assert!(Helios::at(ChipAddr(0x20)).pass(&mut rig).is_err());
}

#[test]
fn a_copy_of_the_ram_carries_on_the_same() {
    let mut rig = Rig::new(Buffering::Double);
    rig.walker();
    rig.shows(&[".1", "..1"]);
    let mut copy = Rig::bare();
    (copy.ram, copy.slice) = (rig.ram.clone(), rig.slice);
    copy.shows(&["...1", "....1"]);
}
