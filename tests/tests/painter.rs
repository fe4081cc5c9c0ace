//! Random scenes on the whole machine, against a painter that knows nothing of bitplanes.

use blitbob::blitter::Engine;
use blitbob::chipset::Config;
use blitbob::harness::Buffers;
use blitbob::harness::Source;
use blitbob::helios::Buffering;
use blitbob::{Check, Machine, Picture, SpriteCtrl};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FRAMES: i32 = 4;

#[derive(Clone, Debug)]
struct Bob {
    size: [usize; 2],
    depth: u8,
    position: [i16; 2],
    velocity: [i16; 2],
    seed: u32,
}

fn noise(seed: u32, len: usize, depth: u8) -> Vec<u8> {
    let hash =
        |n: u32| (n ^ seed).wrapping_mul(0x9E37_79B1).rotate_left(13).wrapping_mul(0x85EB_CA77);
    (0..len as u32).map(|n| (hash(n) >> (32 - depth)) as u8).collect()
}

fn picture([width, height]: [usize; 2], depth: u8, seed: u32) -> Picture {
    let palette =
        (0..1u8 << depth).map(|n| [n % 4 * 0x55, n / 4 % 4 * 0x55, n / 16 * 0x55]).collect();
    Picture::from_indices(width, height, noise(seed, width * height, depth), palette).unwrap()
}

fn any_bob() -> impl Strategy<Value = Bob> {
    (
        [1..50usize, 1..20usize],
        1..=5u8,
        [-50..130i16, -20..50i16],
        [-17..=17i16, -5..=5i16],
        any::<u32>(),
    )
        .prop_map(|(size, depth, position, velocity, seed)| Bob {
            size,
            depth,
            position,
            velocity,
            seed,
        })
}

fn paint(background: &Picture, bobs: &[Bob], frame: i32) -> Vec<u8> {
    let (width, height) = (background.width() as i32, background.height() as i32);
    let mut pixels = background.indices().unwrap().to_vec();
    for bob in bobs {
        let [left, top] =
            [0, 1].map(|n| i32::from(bob.position[n]) + frame * i32::from(bob.velocity[n]));
        for (n, index) in
            noise(bob.seed, bob.size[0] * bob.size[1], bob.depth).into_iter().enumerate()
        {
            let (x, y) = (left + (n % bob.size[0]) as i32, top + (n / bob.size[0]) as i32);
            if index != 0 && (0..width).contains(&x) && (0..height).contains(&y) {
                pixels[(y * width + x) as usize] = index;
            }
        }
    }
    pixels
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120,
        rng_seed: RngSeed::Fixed(1985),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn frames_equal_a_chunky_painter_and_removal_leaves_the_background(
        size in [17..120usize, 8..40usize],
        depth in 1..=5u8,
        buffering in prop::sample::select(vec![Buffering::Double, Buffering::Single, Buffering::Triple]),
        mut bobs in prop::collection::vec(any_bob(), 1..7),
    ) {
        let background = picture(size, depth, 7);
        for bob in &mut bobs {
            bob.depth = bob.depth.min(depth);
        }
        let mut ends = Vec::new();
        for engine in [Engine::Stepped, Engine::Batched, Engine::Instant] {
            let mut config = Config::default();
            config.engine = engine;
            let mut machine = Machine::new(config);
            let slice = machine.add_slice(&background, |spec| spec.buffering = buffering)?;
            let mut sprites = Vec::new();
            for bob in &bobs {
                let sprite = machine.add_sprite(slice, &picture(bob.size, bob.depth, bob.seed), bob.position)?;
                sprite.set_velocity(&mut machine, bob.velocity[0], bob.velocity[1]);
                sprites.push(sprite);
            }
            let mut times = Vec::new();
            for frame in 1..=FRAMES {
                times.push(machine.run_frame()?.busy);
                let view = machine.picture(&Source::View)?;
                prop_assert_eq!(view.indices().unwrap(), paint(&background, &bobs, frame), "{:?}", engine);
            }
            for sprite in sprites {
                sprite.set(&mut machine, SpriteCtrl::Flags, -3);
            }
            for buffers in [Buffers::Finished, Buffers::Both] { machine.run_frame()?; prop_assert_eq!(machine.check(&Check::clean(None).in_buffers(buffers))?, None);
            }
            ends.push((times, machine.chips().ram().clone()));
        }
        prop_assert_eq!(&ends[0], &ends[1], "batched must take the slots that stepped does");
    }

    #[test]
    fn the_beam_shows_each_finished_view_in_the_next_frame(
        view in [1..=320i32, 1..=40i32],
        depth in 1..=5u8,
        corners in prop::array::uniform3([0..80i32, 0..10i32]),
    ) {
        let mut machine = Machine::default();
        let slice = machine.add_slice(&picture([400, 50], depth, 3), |spec| spec.view = Some(view))?;
        machine.chips_mut().set_scan_out(true);
        let mut finished: Option<Picture> = None;
        for [x, y] in corners {
            slice.scroll_to(&mut machine, x, y)?;
            machine.run_frame()?;
            if let Some(view) = finished.replace(machine.picture(&Source::View)?) {
                // The display window cannot end before pixel 127, so a narrow view has more beside it.
                let screen = machine.picture(&Source::Screen)?.crop(0, 0, view.width(), view.height())?;
                prop_assert!(screen.to_rgb() == view.to_rgb());
            }
        }
    }
}
