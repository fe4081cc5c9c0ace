//! The windmill: its tower in the background, and its sails as a `[SPRITE]` file with a sound.

use std::io::Cursor;

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::canvas::Canvas;
use crate::palette::{CLOTH, GOLD, INK, RED, ROCK, WOOD};

/// The sails' 64 x 64 frames go 32 pixels up and to the left of this corner between pixels.
const HUB: [f32; 2] = [251.5, 169.5];

pub fn tower(canvas: &mut Canvas) {
    let [x, y] = HUB;
    canvas.paint(|p| {
        let down = p.y - y;
        let across = (p.x - x) / (6.5 + down * 0.15);
        let joint = p.y % 4.0 < 1.0 && (p.x + p.y * 0.75) % 6.0 < 4.0;
        let light = 0.42 - across * 0.42 - if joint { 0.14 } else { 0.0 };
        let inside = (3.0..45.0).contains(&down) && across.abs() < 1.0;
        inside.then(|| p.shade(&[ROCK[0], WOOD[0], WOOD[1], WOOD[2]], light))
    });
    canvas.paint(|p| {
        let inside = p.y < y + 4.0 && p.reach([x, y + 3.0], [9.0, 11.0]) < 1.0;
        inside.then(|| p.shade(&[ROCK[0], RED[0], RED[1]], 0.5 - (p.x - x) / 14.0))
    });
    let key = [('#', INK), ('d', WOOD[0]), ('*', GOLD)];
    let (x, y) = (x as i16, y as i16);
    canvas.stamp(x - 1, y + 13, &key, &[" dd ", "d**d", "d**d", "dddd"]);
    let gallery = [
        "d############################",
        "d  #  #  #  #  #  #  #  #  ##",
        " d##########################",
        "   ##                    ##",
    ];
    canvas.stamp(x - 14, y + 27, &key, &gallery);
    canvas.stamp(x - 2, y + 37, &key, &[" #### ", "##**##"]);
    canvas.stamp(x - 2, y + 39, &key, &["#****#"; 6]);
}

/// Drawn as an X that reaches into the corners, since rotation has to make room for those anyway.
pub fn sails() -> Canvas {
    let mut canvas = Canvas::new(44, 44);
    canvas.paint(|p| {
        let (x, y) = (p.x - 21.5, p.y - 21.5);
        if p.reach([21.5; 2], [2.6; 2]) < 1.0 {
            return Some(if x.abs() + y.abs() < 1.5 { GOLD } else { INK });
        }
        // Along each arm and across it, in diagonal steps.
        let arms = [(x + y, y - x), (y - x, -x - y), (-x - y, x - y), (x - y, x + y)];
        arms.into_iter().find_map(|(along, across)| match (along as i16, across as i16) {
            (0..=39, -2..=0) if across > -1.5 || along < 10.0 => Some(WOOD[0]),
            (10..=33, 1..=9) if along > 29.0 => Some(RED[1]),
            (10..=33, 1..=9) if across > 7.0 => Some(CLOTH[1]),
            (10..=33, 1..=9) => Some(CLOTH[2]),
            _ => None,
        })
    });
    canvas
}

/// The four sails look alike, so a quarter turn is a whole cycle.
pub fn sprite_file() -> String {
    let steps = (6..90).step_by(6).map(|degrees| format!("sails.vga LOOP=3 ROTATE={degrees}\n"));
    let start = "[SPRITE]\n# A quarter turn, after which the four sails look as they did.\n";
    format!("{start}sails.vga LOOP=3 SOUND=creak.wav SNDVOL=60\n{}", steps.collect::<String>())
}

/// Wood that sticks and slips: ever quicker clicks, each ringing in a resonator.
pub fn creak() -> hound::Result<Vec<u8>> {
    const LENGTH: i32 = 3300;
    let sample_format = SampleFormat::Int;
    let spec = WavSpec { channels: 1, sample_rate: 11_025, bits_per_sample: 16, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec)?;
    let (mut level, mut speed, mut next_click) = (0, 0, 0);
    for time in 0..LENGTH {
        if time == next_click {
            speed += time.min(LENGTH - time) * 2;
            next_click += 190 - time / 30;
        }
        speed -= level / 9 + speed / 24;
        level += speed;
        writer.write_sample(level as i16)?;
    }
    writer.finalize()?;
    Ok(file.into_inner())
}
