//! The native handler's default costs, against the time that the 68000 code takes.

use blitbob::harness::{Detail, HandlerKind};
use blitbob::{Machine, SpriteCtrl};

use crate::{KINDS, plain, run};

/// The slots of a pass that moves so many square BOBs, which collide unless `mask` is 0.
fn load(kind: HandlerKind, count: i16, side: usize, depth: u8, mask: u32) -> f64 {
    let mut machine = Machine::default();
    machine.set_detail(Detail::Off);
    let colours = 1 << depth;
    let slice = machine.add_slice(&plain(320, 256, 0, colours), |_| {}).unwrap();
    let bob = plain(side, side, (colours - 1) as u8, colours);
    for n in 0..count {
        let sprite = machine.add_sprite(slice, &bob, [n * 37 % 240, n * 53 % 180]).unwrap();
        sprite.set_velocity(&mut machine, 1, 1);
        sprite.set(&mut machine, SpriteCtrl::CollFlag, mask as i16);
        sprite.set(&mut machine, SpriteCtrl::CollHandler, sprite.address());
        for field in [SpriteCtrl::HitMask, SpriteCtrl::MeMask] {
            sprite.set(&mut machine, field, mask);
        }
    }
    machine.set_handler(kind).unwrap();
    run(&mut machine, 3);
    f64::from(machine.frame().busy.0 as u32)
}

#[test]
fn they_are_within_a_tenth() {
    let mut ratios = Vec::new();
    for depth in [1, 3, 5] {
        for side in [8, 16, 32, 64] {
            // Chip RAM has no room for 200 of the largest.
            for (count, mask) in
                [(10, 0), (50, 0), (if side < 64 { 200 } else { 100 }, 0), (10, 2), (30, 2)]
            {
                let [native, emulated] = KINDS.map(|kind| load(kind, count, side, depth, mask));
                println!(
                    "{count} of {side} x {side} x {depth}, mask {mask}: {emulated} slots, and natively {:.3} of that",
                    native / emulated
                );
                ratios.push(native / emulated);
            }
        }
    }
    assert!(ratios.iter().all(|ratio| (0.9..=1.1).contains(ratio)));
}
