//! The near shore: the windmill's hill, a cottage, pines and reeds.

use crate::canvas::{Canvas, chance, wander};
use crate::palette::{GOLD, GRASS, INK, RED, SKY, WOOD};

pub fn draw(canvas: &mut Canvas) {
    for (x, height) in [(300.0, 30.0), (313.0, 42.0)] {
        pine(canvas, x, ground(x) + 3.0, height);
    }
    canvas.paint(|p| {
        let depth = p.y - ground(p.x) + chance(p.x as i16, 20) * 1.6;
        let tufts = wander(p.x / 5.0, p.y as i16) * 0.07;
        (depth > 0.0).then(|| p.shade(&GRASS, 0.78 - depth / 52.0 + tufts + 0.5 / (depth + 0.5)))
    });
    path(canvas);
    cottage(canvas, 277, 200);
    for (x, height) in [(6.0, 84.0), (27.0, 62.0), (45.0, 38.0)] {
        pine(canvas, x, ground(x) + 8.0, height);
    }
    for reed in 0..22 {
        let x = 58 + (chance(reed, 21) * 44.0) as i16 + reed % 2 * 104;
        let (foot, height) = (ground(x.into()) as i16 + 1, 5 + (chance(reed, 22) * 9.0) as i16);
        for up in 0..height {
            let colour = if up + 3 >= height && reed % 3 == 0 { WOOD[0] } else { GRASS[1] };
            canvas.set(x + up * up / 70, foot - up, colour);
        }
    }
    for flower in 0..46 {
        let x = 190.0 + chance(flower, 23) * 130.0;
        let y = ground(x) + 12.0 + chance(flower, 24) * 26.0;
        canvas.set(x as i16, y as i16, [RED[0], RED[1], SKY[5], WOOD[1]][flower as usize % 4]);
    }
}

/// The y at which the land begins.
fn ground(x: f32) -> f32 {
    let hill = |centre: f32, radius: f32, height: f32| {
        let along = ((x - centre) / radius).clamp(-1.0, 1.0);
        height * (1.0 - along * along) * (1.0 - along * along)
    };
    255.0 - hill(276.0, 140.0, 48.0) - hill(0.0, 130.0, 20.0) + wander(x / 11.0, 25)
}

fn path(canvas: &mut Canvas) {
    canvas.paint(|p| {
        let along = (p.y - 214.0) / 42.0;
        let middle = 252.0 + along * (along * (along * 190.0 - 230.0) + 50.0);
        let inside = along > 0.0 && (p.x - middle).abs() < 3.5 + along * 9.0;
        inside.then(|| p.shade(&[GRASS[1], WOOD[0], WOOD[1]], 0.9 - along * 0.7))
    });
}

fn pine(canvas: &mut Canvas, x: f32, foot: f32, height: f32) {
    canvas.paint(|p| {
        let down = p.y - (foot - height);
        let tier = down % (4.0 + height / 16.0);
        let half = down * 0.16 + tier * (0.3 + down / 110.0) + chance(p.y as i16, x as i16) * 1.2;
        let half = if p.y > foot - 5.0 { 1.5 } else { half };
        let sunward = if x < 160.0 { p.x - x } else { x - p.x };
        let colour = match half - sunward {
            edge if edge < 1.6 && down > 3.0 => GRASS[2],
            edge if edge < half * 0.8 => GRASS[1],
            _ => INK,
        };
        (down >= 0.0 && p.y < foot && sunward.abs() < half).then_some(colour)
    });
}

fn cottage(canvas: &mut Canvas, x: i16, y: i16) {
    let key =
        [('r', RED[0]), ('R', RED[1]), ('w', WOOD[1]), ('W', WOOD[2]), ('d', WOOD[0]), ('*', GOLD)];
    let rows = [
        "             dd     ",
        "    Rrrrrrrrrddrr   ",
        "   RWRrrrrrrrrrrrr  ",
        "  RWWWRrrrrrrrrrrrr ",
        " RWW*WWRrrrrrrrrrrrr",
        "RWWWWWWWRrrrrrrrrrrr",
        " WWWWWWWddddddddddd ",
        " WWdddWWww**www**ww ",
        " WWdddWWww**www**ww ",
        " WWdddWWwwwwwwwwwww ",
        " wwdddwwddddddddddd ",
    ];
    canvas.stamp(x, y, &key, &rows);
}
