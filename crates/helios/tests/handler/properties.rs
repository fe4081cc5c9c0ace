//! Random scenes against plain models, and random abuse.

use blitbob_helios::{AnimCtrl, Error, Helios, Layout, Rect, Sprite, SpriteCtrl, SpriteSet};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::rig::{MODES, RAM, Rig};

#[derive(Clone, Debug)]
struct Picture {
    width: i32,
    height: i32,
    depth: u8,
    pixels: Vec<u8>,
}

impl Picture {
    fn at(&self, x: i32, y: i32) -> u8 {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if inside { self.pixels[(y * self.width + x) as usize] } else { 0 }
    }

    fn points(&self) -> impl Iterator<Item = (i32, i32)> {
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)))
    }
}

/// A picture in which about one pixel in `sparseness` is given a colour.
fn picture(width: i32, height: i32, depth: u8, sparseness: u8) -> impl Strategy<Value = Picture> {
    (1..=width, 1..=height, 1..=depth).prop_flat_map(move |(width, height, depth)| {
        let pixel = (0..sparseness, any::<u8>())
            .prop_map(move |(chance, colour)| if chance == 0 { colour >> (8 - depth) } else { 0 });
        vec(pixel, (width * height) as usize).prop_map(move |pixels| Picture {
            width,
            height,
            depth,
            pixels,
        })
    })
}

#[derive(Clone, Debug)]
struct Bob {
    image: Picture,
    /// Columns of other art to its left in the sheet.
    indent: i32,
    start: (i16, i16),
    velocity: (i16, i16),
}

impl Bob {
    fn make(&self, rig: &mut Rig) -> Sprite {
        let Picture { width, height, depth, ref pixels } = self.image;
        let indent = vec![0xFF; self.indent as usize];
        let rows = pixels.chunks(width as usize).flat_map(|row| [&indent, row, &[0xFF]].concat());
        let sheet = rig.bitmap(self.indent + width + 1, depth, &rows.collect::<Vec<_>>());
        let first = Rect::new(self.indent, 0, width, height);
        let set = rig.run(|helios, rig| helios.make_sprite_set(rig, sheet, first, 1));
        rig.run(|helios, rig| helios.init_sprite_set(rig, rig.slice, set));
        let original = set.sprite(rig, 0).unwrap();
        let sprite = rig.run(|helios, rig| helios.clone_sprite(rig, original));
        rig.free(set);
        rig.put(sprite, SpriteCtrl::XPos, self.start.0);
        rig.put(sprite, SpriteCtrl::YPos, self.start.1);
        sprite.set_velocity(rig, self.velocity.0, self.velocity.1);
        rig.install(sprite);
        sprite
    }

    fn corner(&self, frame: i16) -> (i32, i32) {
        let (x, y) =
            (self.start.0 + frame * self.velocity.0, self.start.1 + frame * self.velocity.1);
        (x.into(), y.into())
    }

    fn at(&self, frame: i16, x: i32, y: i32) -> u8 {
        let (left, top) = self.corner(frame);
        self.image.at(x - left, y - top)
    }

    fn touches(&self, frame: i16, other: impl Fn(i32, i32) -> u8) -> bool {
        let (left, top) = self.corner(frame);
        self.image.points().any(|(x, y)| self.image.at(x, y) != 0 && other(left + x, top + y) != 0)
    }
}

fn bob(sparseness: u8) -> impl Strategy<Value = Bob> {
    (picture(70, 6, 8, sparseness), 0..20, (-60..70i16, -6..10i16), (-9..9i16, -2..2i16))
        .prop_map(|(image, indent, start, velocity)| Bob { image, indent, start, velocity })
}

fn stage(background: &Picture, mode: blitbob_helios::Buffering) -> Rig {
    let mut rig = Rig::bare();
    let bitmap = rig.bitmap(background.width, background.depth, &background.pixels);
    rig.slice = rig.add_slice(bitmap, |spec| spec.buffering = mode);
    rig
}

fn buffers(rig: &Rig) -> [Vec<u8>; 2] {
    rig.slice.buffers(rig).unwrap().map(|it| it.pixels(rig, it.bounds(rig).unwrap()).unwrap())
}

/// A sprite and an animation that use every feature, one pass into their run.
fn crowded() -> (Rig, Sprite, blitbob_helios::SpriteAnim) {
    let mut rig = Rig::over(blitbob_helios::Buffering::Double, &["12345671234567123456"; 4]);
    rig.run(|helios, rig| helios.make_slice_mask(rig, rig.slice));
    let (sprite, set) = (rig.sprite(1, 0, &["111", "222"]), rig.set_of(2, &["3344", "3344"]));
    let anim = rig.run(|helios, rig| helios.make_anim(rig, set));
    rig.run(|helios, rig| helios.install_anim(rig, anim));
    rig.arm(sprite, 3, 3);
    anim.set(&mut rig, AnimCtrl::CollHandler, anim.address());
    anim.set(&mut rig, AnimCtrl::CollFlag, 1);
    anim.set(&mut rig, AnimCtrl::HitMask, 3);
    assert_eq!(rig.collisions().len(), 3);
    (rig, sprite, anim)
}

/// Puts the handler through its operations, and returns their errors.
fn exercise(rig: &mut Rig, sprite: Sprite) -> Vec<Error> {
    type Step<'a> = &'a dyn Fn(Helios, &mut Rig) -> Result<(), Error>;
    let steps: [Step; 9] = [
        &Helios::pass,
        &Helios::pass,
        &|helios, rig| helios.clone_sprite(rig, sprite).map(drop),
        &|helios, rig| helios.make_slice_mask(rig, rig.slice).map(drop),
        &|helios, rig| helios.init_sprite(rig, rig.slice, sprite),
        &Helios::pass,
        &|helios, rig| helios.free(rig, sprite),
        &Helios::pass,
        &|helios, rig| helios.free(rig, rig.slice),
    ];
    steps.into_iter().filter_map(|step| rig.attempt(step).err()).collect()
}

#[test]
fn any_value_in_any_field_gives_a_result_or_an_error_that_names_the_owner() {
    let ram = i64::from(RAM);
    let (fresh, sprite, anim) = crowded();
    let (mut rig, ..) = crowded();
    for (layout, owner) in Layout::ALL.iter().zip([sprite.address(), anim.address()]) {
        for field in layout.fields {
            for value in [0, 1, -1, 2, 1008, 0x7FFF, 0x8000, ram - 2, ram, 0xFFFF_FFFE] {
                rig.ram.copy_from_slice(&fresh.ram);
                if field.set(&mut rig, owner, value).is_ok() {
                    for error in exercise(&mut rig, sprite) {
                        assert_eq!(
                            error.address(),
                            Some(owner),
                            "{} = {value}: {error}",
                            field.name
                        );
                    }
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1995),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn scenes_equal_a_chunky_painter(
        background in picture(70, 10, 6, 1),
        bobs in vec(bob(2), 1..6),
        mode in select(&MODES[..]),
    ) {
        let mut rig = stage(&background, mode);
        let sprites: Vec<_> = bobs.iter().map(|bob| bob.make(&mut rig)).collect();
        for frame in 1..6 {
            rig.pass();
            let paint = |(x, y)| {
                let top = bobs.iter().rev().map(|bob| bob.at(frame, x, y)).find(|&it| it != 0);
                top.unwrap_or(background.at(x, y)) & ((1 << background.depth) - 1)
            };
            let view = rig.slice.finished_view(&rig)?;
            let seen = rig.slice.finished(&rig)?.pixels(&rig, view)?;
            prop_assert_eq!(seen, background.points().map(paint).collect::<Vec<_>>());
        }
        for sprite in sprites {
            rig.remove(sprite);
        }
        rig.pass();
        rig.pass();
        prop_assert_eq!(buffers(&rig), [background.pixels.clone(), background.pixels]);
    }

    #[test]
    fn collisions_equal_a_check_of_every_pixel(
        background in picture(70, 10, 3, 12),
        bobs in vec((bob(8), 0..8u32, 0..8u32), 2..9),
        idlers in select(&[0, 60][..]),
    ) {
        let mut rig = stage(&background, MODES[1]);
        // These carry the others across a word of the broad phase.
        for _ in 0..idlers {
            rig.sprite(0, 0, &["1"]);
        }
        rig.run(|helios, rig| helios.make_slice_mask(rig, rig.slice));
        let sprites: Vec<_> = bobs.iter().map(|(bob, hit, me)| {
            let sprite = bob.make(&mut rig);
            rig.arm(sprite, *hit, *me);
            rig.put(sprite, SpriteCtrl::CollideAlways, 1);
            sprite
        }).collect();
        for frame in 1..4 {
            let mut expected = Vec::new();
            for (a, (bob, hit, me)) in bobs.iter().enumerate() {
                if hit & 1 != 0 && bob.touches(frame, |x, y| background.at(x, y)) {
                    expected.push((sprites[a], None));
                }
                for (b, (other, its_hit, its_me)) in bobs.iter().enumerate().skip(a + 1) {
                    let interested = hit & its_me != 0 || me & its_hit != 0;
                    if interested && bob.touches(frame, |x, y| other.at(frame, x, y)) {
                        expected.push((sprites[a], Some(sprites[b])));
                    }
                }
            }
            prop_assert_eq!(rig.collisions(), expected);
        }
    }

    #[test]
    fn any_order_of_operations_leaks_nothing_and_leaves_clean_buffers(
        steps in vec((0..9, any::<Index>(), -3..20i16), 1..60),
        mode in select(&MODES[..]),
    ) {
        let mut rig = Rig::over(mode, &["12345671234567123456"; 2]);
        let (clean, before) = (buffers(&rig), rig.free_bytes());
        let (mut sets, mut sprites): (Vec<SpriteSet>, Vec<Sprite>) = (Vec::new(), Vec::new());
        for (step, which, x) in steps {
            if step == 0 || sprites.is_empty() {
                let set = rig.set_of(2, &["12.45.", ".77777"]);
                sprites.extend([set.sprite(&rig, 0)?, set.sprite(&rig, 1)?]);
                sets.push(set);
            }
            let index = which.index(sprites.len());
            let sprite = sprites[index];
            rig.put(sprite, SpriteCtrl::XPos, x);
            match step {
                1 => sprites.push(rig.run(|helios, rig| helios.clone_sprite(rig, sprite))),
                2 | 3 => rig.install(sprite),
                4 => rig.remove(sprite),
                5 => rig.free(sprites.swap_remove(index)),
                6 => rig.run(|helios, rig| helios.init_sprite(rig, rig.slice, sprite)),
                _ => rig.pass(),
            }
        }
        for set in sets {
            let members = [set.sprite(&rig, 0)?, set.sprite(&rig, 1)?];
            sprites.retain(|sprite| !members.contains(sprite));
            rig.free(set);
        }
        for sprite in sprites {
            rig.free(sprite);
        }
        rig.pass();
        rig.pass();
        prop_assert_eq!((buffers(&rig), rig.free_bytes()), (clean, before));
    }

    #[test]
    fn smashed_private_data_never_panics_or_hangs(
        pokes in vec((any::<Index>(), any::<Index>(), any::<u16>(), any::<bool>()), 1..8),
    ) {
        let (mut rig, sprite, _) = crowded();
        let used: Vec<usize> = (0..0x8000).step_by(2).filter(|&at| rig.ram[at + 1] != 0).collect();
        for (target, source, noise, copied) in pokes {
            // A word from elsewhere is often half of a live pointer, which makes loops.
            let (target, source) = (*target.get(&used), *source.get(&used));
            let word = if copied { [rig.ram[source], rig.ram[source + 1]] } else { noise.to_be_bytes() };
            rig.ram[target..target + 2].copy_from_slice(&word);
        }
        for error in exercise(&mut rig, sprite) {
            prop_assert!(!matches!(error, Error::Host(_)));
        }
    }
}
