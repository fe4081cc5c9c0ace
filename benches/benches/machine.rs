//! One frame of the whole machine an iteration: PAL, double-buffered, exact timing, no pictures.

use std::time::Duration;

use blitbob::harness::Detail;
use blitbob::{Machine, Picture, SpriteCtrl};
use criterion::Criterion;

/// Round BOBs that bounce about a 320 x 256 raster.
fn machine(count: u32, side: usize, depth: u8, collide: bool) -> Result<Machine, blitbob::Error> {
    let colours = 1 << depth;
    let palette = vec![[0; 3]; colours];
    let stripes = (0..320 * 256).map(|n| (n / 7 % colours) as u8).collect();
    let disc = (0..side * side).map(|n| {
        let [x, y] = [n % side, n / side].map(|at| (2 * at + 1).abs_diff(side));
        if x * x + y * y <= side * side { (1 + n % (colours - 1)) as u8 } else { 0 }
    });
    let disc = Picture::from_indices(side, side, disc.collect(), palette.clone())?;

    let mut machine = Machine::default();
    machine.set_detail(Detail::Off);
    let slice = machine.add_slice(&Picture::from_indices(320, 256, stripes, palette)?, |_| {})?;
    let helios = machine.helios()?;
    let bounce = machine.add_hook(|machine, call| {
        let sprite = blitbob::helios::Sprite::at(call.this);
        let hit = sprite.get(machine, SpriteCtrl::VisiHit);
        for (edges, speed) in [(3, SpriteCtrl::UserData1), (12, SpriteCtrl::UserData2)] {
            if hit & edges != 0 {
                sprite.set(machine, speed, -sprite.get(machine, speed));
            }
        }
        Ok(())
    })?;
    for n in 0..count {
        let noise = |salt: u32, range: usize| ((n + 1).wrapping_mul(salt) >> 16) as usize % range;
        let position = [noise(0x9E37_79B1, 320 - side), noise(0x85EB_CA77, 256 - side)];
        let sprite = machine.add_sprite(slice, &disc, position.map(|at| at as i16))?;
        let speed = |salt| [-3, -1, 1, 3][noise(salt, 4)];
        sprite.set_velocity(&mut machine, speed(0xC2B2_AE35), speed(0x27D4_EB2F));
        sprite.set(&mut machine, SpriteCtrl::VisiZone, 1);
        sprite.set(&mut machine, SpriteCtrl::VisiForth, bounce);
        if collide {
            let handler = helios.make_collision_handler(&mut machine)?;
            sprite.set(&mut machine, SpriteCtrl::CollHandler, handler);
            sprite.set(&mut machine, SpriteCtrl::CollFlag, 1);
            sprite.set(&mut machine, SpriteCtrl::HitMask, 2);
            sprite.set(&mut machine, SpriteCtrl::MeMask, 2);
        }
    }
    Ok(machine)
}

/// Prints what a frame consists of, so that its time can be held against its work.
fn describe(name: &str, machine: &Machine) -> Result<(), blitbob::Error> {
    const FRAMES: u64 = 20;
    let mut machine = machine.clone();
    machine.set_detail(Detail::Blits);
    machine.run_frame()?;
    let (mut blits, mut words, mut lines) = (0, 0, 0);
    for _ in 0..FRAMES {
        let frame = machine.run_frame()?;
        let sizes = frame
            .blits
            .iter()
            .map(|blit| [blit.registers.width, blit.registers.height].map(u64::from));
        words += sizes.map(|[width, height]| width * height).sum::<u64>();
        (blits, lines) = (blits + frame.blits.len() as u64, lines + frame.lines());
    }
    println!(
        "{name}: {} blits, {} words, {} raster lines a frame",
        blits / FRAMES,
        words / FRAMES,
        lines / FRAMES
    );
    Ok(())
}

fn main() -> Result<(), blitbob::Error> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .sample_size(30)
        .nresamples(1001)
        .configure_from_args();
    let mut scenes = vec![("10-of-32x32x5".to_owned(), machine(10, 32, 5, false)?)];
    for count in [10, 100, 1000] {
        scenes.push((format!("{count}-of-16x16x3"), machine(count, 16, 3, false)?));
        scenes.push((format!("{count}-of-16x16x3-colliding"), machine(count, 16, 3, true)?));
    }
    let mut group = criterion.benchmark_group("machine");
    for (name, mut machine) in scenes {
        describe(&name, &machine)?;
        group.bench_function(name, |bencher| {
            bencher.iter(|| machine.run_frame().map(|frame| frame.number).unwrap());
        });
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
