//! The distance: a sunset, mountains, and the lake that mirrors them.

use crate::canvas::{Canvas, Point, chance, wander};
use crate::palette::{GOLD, ROCK, SKY, WHITE, reflected};

const WATERLINE: i16 = 172;
const SUN: [f32; 2] = [152.0, 137.0];

pub fn draw() -> Canvas {
    let mut canvas = Canvas::new(320, 256);
    canvas.paint(|p| Some(p.shade(&SKY, glow(p))));
    stars(&mut canvas);
    canvas.paint(|p| {
        let inside = p.reach(SUN, [19.4; 2]) < 1.0;
        inside.then(|| p.shade(&[SKY[10], WHITE], (SUN[1] + 22.0 - p.y) / 18.0))
    });
    for (centre, length) in [([52.0, 66.0], 50.0), ([262.0, 82.0], 58.0), ([178.0, 112.0], 40.0)] {
        cloud_bank(&mut canvas, centre, length);
    }
    let far = [
        [18.0, 112.0],
        [66.0, 98.0],
        [100.0, 128.0],
        [205.0, 124.0],
        [246.0, 106.0],
        [305.0, 116.0],
    ];
    for peak in far {
        mountain(&mut canvas, peak, [SKY[3], SKY[4]], 126.0);
    }
    for peak in [[-4.0, 126.0], [42.0, 134.0], [226.0, 146.0], [288.0, 136.0]] {
        mountain(&mut canvas, peak, [ROCK[1], ROCK[2]], 0.0);
    }
    far_shore(&mut canvas);
    lake(&mut canvas);
    canvas
}

/// How light the sky is, from 0 at the top to 1 around the sun.
fn glow(p: Point) -> f32 {
    let halo = (1.0 - p.reach(SUN, [150.0, 80.0])).max(0.0);
    p.y / 200.0 + halo * halo * 0.3
}

fn stars(canvas: &mut Canvas) {
    for star in 0..60 {
        let height = chance(star, 2);
        let (x, y) = ((chance(star, 1) * 320.0) as i16, (height * height * 52.0) as i16 + 2);
        let key = [('o', if star % 3 == 0 { SKY[10] } else { SKY[5] }), ('.', SKY[3])];
        canvas.stamp(x, y, &key, if star % 15 == 0 { &[" . ", ".o.", " . "] } else { &["o"] });
    }
    canvas.paint(|p| {
        let lit = p.reach([282.0, 26.0], [8.4; 2]) < 1.0 && p.reach([285.5, 23.0], [8.0; 2]) > 1.0;
        lit.then_some(SKY[10])
    });
}

/// Long thin clouds, lit from below.
fn cloud_bank(canvas: &mut Canvas, [x, y]: [f32; 2], length: f32) {
    for (shift, drop, scale) in [(-0.25, -5.0, 0.55), (0.0, 0.0, 1.0), (0.55, 6.0, 0.6)] {
        canvas.paint(|p| {
            let along = (p.x - x - shift * length) / (length * scale);
            let lumps = 1.0 + 0.4 * wander(p.x / 7.0, (y + drop) as i16);
            let thickness = (1.0 - along * along) * 5.0 * scale * lumps;
            let above = y + drop - p.y;
            let light = if above < 1.0 { 0.26 } else { 0.2 - above.min(4.0) * 0.06 };
            (above > -thickness * 0.3 && above < thickness).then(|| p.shade(&SKY, glow(p) + light))
        });
    }
}

/// A peak with one face in shadow and one towards the sun, and snow above `snowline`.
fn mountain(canvas: &mut Canvas, [x, top]: [f32; 2], [shadow, lit]: [u8; 2], snowline: f32) {
    let seed = x as i16;
    canvas.paint(|p| {
        let rough = wander(p.x / 9.0, seed) * 2.5 + wander(p.x / 3.0, seed + 1);
        let below = p.y - top;
        if below < (p.x - x).abs() * 0.68 + rough {
            return None;
        }
        let spine = x + wander(p.y / 5.0, seed + 2) * (below * 0.3).min(6.0);
        let sunny = (p.x > spine) == (x < SUN[0]);
        let snowy = p.y < snowline - 4.0 + wander(p.x / 2.5, seed + 3) * 5.0;
        Some(match (snowy, sunny) {
            (true, true) => SKY[9],
            (true, false) => SKY[4],
            (false, true) => p.shade(&[shadow, lit], (168.0 - p.y) / 24.0),
            (false, false) => shadow,
        })
    });
}

fn far_shore(canvas: &mut Canvas) {
    canvas.paint(|p| {
        let rise = ((p.x - SUN[0]).abs() / 9.0).min(9.0) + wander(p.x / 22.0, 5) * 3.0;
        let treetops = chance(p.x as i16, 6) * 2.0 + p.x % 2.0;
        (p.y > 168.0 - rise - treetops).then_some(ROCK[0])
    });
    for lamp in 0..14 {
        let x = 48.0 + chance(lamp, 7) * 58.0;
        canvas.set(x as i16, 167 + lamp % 4, if lamp % 2 == 0 { GOLD } else { SKY[8] });
    }
}

fn lake(canvas: &mut Canvas) {
    for y in WATERLINE..256 {
        let depth = f32::from(y - WATERLINE);
        let mirrored = WATERLINE - 1 - (depth * (1.1 + depth / 160.0)) as i16;
        for x in 0..320 {
            let ripple = wander(f32::from(x) / 26.0, y) * (1.5 + depth / 7.0);
            // In steps of the dither's width, so that ripples do not turn it into noise.
            let sway = if depth < 50.0 { ripple as i16 } else { ripple as i16 / 4 * 4 };
            canvas.set(x, y, reflected(canvas.get(x + sway, mirrored)));
        }
    }
    canvas.paint(|p| {
        let depth = p.y - f32::from(WATERLINE);
        let in_path = 1.0 - (p.x - SUN[0]).abs() / (14.0 + depth * 0.35);
        let wave = wander(p.x / (4.0 + depth.abs() / 9.0), p.y as i16);
        if depth < 0.0 || p.y % 2.0 > 0.0 {
            None
        } else if in_path > 0.0 && wave + in_path > 0.55 + depth / 110.0 {
            Some(p.shade(&[SKY[8], SKY[9], SKY[10], WHITE], in_path + 0.3 - depth / 100.0))
        } else {
            (wander(p.x / 24.0, p.y as i16 + 300) > 0.72).then_some(SKY[5 - depth as usize / 40])
        }
    });
}
