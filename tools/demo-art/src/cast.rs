//! The BOBs. A sheet has its frames side by side, and everything faces right.

use crate::canvas::{Canvas, Point};
use crate::palette::{CLOTH, GOLD, INK, RED, ROCK, SKY, TEAL, WHITE, WOOD, YELLOW};

const KEY: [(char, u8); 11] = [
    ('#', INK),
    ('d', WOOD[0]),
    ('w', WOOD[1]),
    ('c', CLOTH[1]),
    ('C', CLOTH[2]),
    ('o', WHITE),
    ('*', GOLD),
    ('r', RED[0]),
    ('R', RED[1]),
    ('s', ROCK[2]),
    ('t', TEAL[2]),
];

pub fn large_balloon() -> Canvas {
    let mut canvas = Canvas::new(32, 44);
    envelope(&mut canvas, 16.0, 34.0, |gore, _| if gore % 2 == 0 { RED } else { CLOTH });
    let basket = [
        " rrrrrrrr ",
        " d  **  d ",
        " d  *o  d ",
        "  d    d  ",
        "  dC C d  ",
        "  dt R d  ",
        "  dddddd  ",
        "  cwcwwd  ",
        "  wcwwdd  ",
        "   dddd   ",
    ];
    canvas.stamp(11, 34, &KEY, &basket);
    canvas
}

pub fn medium_balloon() -> Canvas {
    let mut canvas = Canvas::new(24, 32);
    envelope(&mut canvas, 12.0, 26.0, |gore, down| match down + f32::from(gore % 2) * 0.08 {
        0.36..0.54 => YELLOW,
        0.54..0.63 => CLOTH,
        _ => TEAL,
    });
    canvas.stamp(9, 26, &KEY, &["d ** d", "d    d", " d  d ", " dddd ", " cwwd ", " wwdd "]);
    canvas
}

pub fn small_balloon() -> Canvas {
    let mut canvas = Canvas::new(14, 19);
    envelope(
        &mut canvas,
        7.0,
        15.0,
        |_, down| if (0.4..0.6).contains(&down) { RED } else { YELLOW },
    );
    canvas.stamp(5, 15, &KEY, &["d**d", "d  d", " wd ", " dd "]);
    canvas
}

/// A sphere that tapers to its mouth. `cloth` gives a ramp for each gore and height from 0 to 1.
fn envelope(canvas: &mut Canvas, radius: f32, height: f32, cloth: impl Fn(u8, f32) -> [u8; 4]) {
    canvas.paint(|p| {
        let (dx, y) = (p.x + 0.5 - radius, p.y + 0.5);
        let equator = radius * 0.9;
        let half = if y < equator {
            let up = 1.0 - y / equator;
            radius * (1.0 - up * up).sqrt()
        } else {
            let down = (y - equator) / (height - equator);
            radius * (1.0 - down * down * (1.16 - down * 0.42))
        };
        if y > height || dx.abs() > half {
            return None;
        }
        // Gores crowd together towards the sides.
        let across = dx / half;
        let gore = (4.5 + across * (2.6 + across * across * 0.85)) as u8;
        let light = 1.12 - p.reach([radius * 0.62, radius * 0.75], [radius * 1.35, radius * 1.7]);
        Some(p.shade(&cloth(gore, y / height), light))
    });
}

/// Two frames of 48 x 22, for the propeller.
pub fn airship() -> Canvas {
    let mut canvas = Canvas::new(96, 22);
    for (left, blades) in
        [(0, ["C ", "C ", "dd", "C ", "C "]), (48, ["  ", "c ", "Cd", "c ", "  "])]
    {
        let fin = ["RRRR", "RRRRRR", " CCCCCCC", " RRRRRRRR", "  RRRRRRR"];
        canvas.stamp(left, 1, &KEY, &fin);
        canvas.stamp(left, 11, &KEY, &["  rrrrrrr", " rrrrrrrr", " ccccccc", "rrrrrr", "rrrr"]);
        canvas.paint(|p| hull(Point { x: p.x - f32::from(left), ..p }));
        canvas.stamp(left + 2, 8, &KEY, &["rrrrrrrr"]);
        let gondola =
            ["  d   d   d  ", "wwwwwwwwwwwwww", "dd**d**d**d**d", "ddddddddddddd", "  ddddddddd"];
        canvas.stamp(left + 20, 17, &KEY, &gondola);
        canvas.stamp(left + 18, 17, &KEY, &blades);
    }
    canvas
}

fn hull(p: Point) -> Option<u8> {
    let along = (p.x - 28.0) / if p.x < 28.0 { 26.5 } else { 19.6 };
    let round = 1.0 - along * along;
    let half =
        8.6 * if along < 0.0 { round * 0.6 + round.abs().sqrt() * 0.4 } else { round.abs().sqrt() };
    let down = (p.y - 8.0) / half;
    let ramp = match () {
        () if p.x > 43.0 => RED,
        () if (0.05..0.36).contains(&down) => TEAL,
        () => CLOTH,
    };
    let rib = if p.x % 7.0 < 1.0 { 0.22 } else { 0.0 };
    (round > 0.0 && down.abs() < 1.0).then(|| p.shade(&ramp, 0.62 - down * 0.5 - rib))
}

/// Six frames of 16 x 12: one beat of a gull's wings.
pub fn bird() -> Canvas {
    let up: (i16, &[&str]) =
        (0, &["   ##", "   sCC", "    oCC", "    ooCC", "     ooC", "     oooC"]);
    let half_up: (i16, &[&str]) = (3, &[" ##sC", "   oooCC", "     oooC"]);
    let level: (i16, &[&str]) = (5, &["  ##sCCCC", "     cccc"]);
    let half_down: (i16, &[&str]) = (7, &["     CCCCc", "    CCCc", "  ##sc"]);
    let down: (i16, &[&str]) = (7, &["     CCCCc", "     CCCc", "     CCc", "     sc", "    ##"]);
    let body = ["           ooo", "Co   ooooooo#o**", " CooooooooooC", "    cCCCCCc"];
    let mut canvas = Canvas::new(96, 12);
    for (frame, (top, wing)) in (0..).zip([up, half_up, half_down, down, level, half_up]) {
        canvas.stamp(frame * 16, 5, &KEY, &body);
        canvas.stamp(frame * 16 + 1, top, &KEY, wing);
    }
    canvas
}

pub fn boat() -> Canvas {
    let rows = [
        "      RRd",
        "        d",
        "       CdC",
        "      CodC",
        "      CodCc",
        "     CoodCc",
        "    CooodCCc",
        "    RRRRdCCc",
        "   CoooodCCCc",
        "  CCCoood CCcc",
        "  ccCCCCd   ccc",
        "        d",
        "ddwwwwwwwwwwwwdd",
        " #ddddddddddd##",
        "  ###########",
        "c  sssss ssss  c",
        "     ss sss",
    ];
    let mut canvas = Canvas::new(16, 17);
    canvas.stamp(0, 0, &KEY, &rows);
    canvas
}

pub fn cloud() -> Canvas {
    let mut canvas = Canvas::new(48, 13);
    let puffs = [
        (20.0, 7.0, 9.0),
        (31.0, 9.0, 8.0),
        (9.0, 11.0, 9.0),
        (39.0, 12.0, 8.6),
        (23.0, 13.0, 11.0),
    ];
    for (x, y, radius) in puffs {
        canvas.paint(|p| {
            let reach = p.reach([x, y], [radius, radius * 0.68]);
            (reach < 1.0)
                .then(|| p.shade(&SKY[3..9], p.y * p.y / 200.0 + (1.0 - reach) * 0.25 + 0.12))
        });
    }
    canvas
}
