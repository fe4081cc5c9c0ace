//! How two pictures differ.

use std::fmt;

use blitbob_art::{Picture, Rgb};

use crate::Result;

#[derive(Clone, Copy)]
pub(super) enum Difference {
    Size { expected: [usize; 2], actual: [usize; 2] },
    NoIndices,
    Pixels { count: usize, first: [usize; 2], expected: Pixel, actual: Pixel },
    Palette { index: usize, expected: Rgb, actual: Rgb },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pixel {
    Index(u8),
    Colour(Rgb),
}

fn size(picture: &Picture) -> [usize; 2] {
    [picture.width(), picture.height()]
}

/// Both pictures as indices if the actual one has them, and else as colours.
fn pixels(expected: &Picture, actual: &Picture) -> [Vec<Pixel>; 2] {
    [expected, actual].map(|picture| {
        match picture.indices().filter(|_| actual.indices().is_some()) {
            Some(indices) => indices.iter().copied().map(Pixel::Index).collect(),
            None => picture.to_rgb().into_iter().map(Pixel::Colour).collect(),
        }
    })
}

impl Difference {
    pub fn between(expected: &Picture, actual: &Picture) -> Option<Self> {
        if size(expected) != size(actual) {
            return Some(Self::Size { expected: size(expected), actual: size(actual) });
        }
        if expected.indices().is_none() && actual.indices().is_some() {
            return Some(Self::NoIndices);
        }
        let [wanted, found] = pixels(expected, actual);
        let mut wrong = (0..wanted.len()).filter(|&n| wanted[n] != found[n]);
        if let Some(n) = wrong.next() {
            let first = [n % actual.width(), n / actual.width()];
            return Some(Self::Pixels {
                count: 1 + wrong.count(),
                first,
                expected: wanted[n],
                actual: found[n],
            });
        }
        // Tools pad palettes with black, or drop what no pixel uses.
        let shared = expected.palette().iter().zip(actual.palette());
        let (index, (&expected, &actual)) = shared.enumerate().find(|(_, (a, b))| a != b)?;
        Some(Self::Palette { index, expected, actual })
    }

    /// A bit for each plane in which the first pixel may be wrong.
    pub fn planes(&self) -> u8 {
        match self {
            Self::Pixels { expected: Pixel::Index(a), actual: Pixel::Index(b), .. } => a ^ b,
            _ => !0,
        }
    }
}

impl fmt::Display for Pixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "index {index}"),
            Self::Colour([r, g, b]) => write!(f, "#{r:02x}{g:02x}{b:02x}"),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Size { expected: [w, h], actual: [width, height] } => {
                write!(f, "it is {width} x {height} instead of {w} x {h}")
            }
            Self::NoIndices => {
                f.write_str("it is indexed, but the golden is in true colour and so has no indices")
            }
            Self::Pixels { count, first: [x, y], expected, actual } => {
                let noun = if count == 1 { "pixel" } else { "pixels" };
                write!(
                    f,
                    "{count} {noun}, first at ({x}, {y}): expected {expected}, actual {actual}"
                )
            }
            Self::Palette { index, expected, actual } => {
                let [expected, actual] = [expected, actual].map(Pixel::Colour);
                write!(
                    f,
                    "the indices match, but palette entry {index} is {actual} instead of {expected}"
                )
            }
        }
    }
}

/// The actual picture in dim grey, with the pixels that differ in magenta. The row
/// and column of the first are tinted, so that the eye finds it.
pub(super) fn picture(expected: &Picture, actual: &Picture) -> Result<Picture> {
    let ([wanted, found], colours) =
        (pixels(expected, actual), [expected.to_rgb(), actual.to_rgb()]);
    let [width, height] = size(actual);
    let differs = |n: usize| {
        let (x, y) = (n % width, n / width);
        let there = y * expected.width() + x;
        x >= expected.width()
            || y >= expected.height()
            || wanted[there] != found[n]
            || colours[0][there] != colours[1][n]
    };
    let first = (0..found.len()).find(|&n| differs(n));
    let pixel = |n: usize| {
        let grey = (colours[1][n].iter().map(|&part| u16::from(part)).sum::<u16>() / 8) as u8;
        let guide =
            first.is_some_and(|first| first % width == n % width || first / width == n / width);
        if differs(n) {
            [255, 0, 255]
        } else {
            [grey, grey + 48 * u8::from(guide), grey + 64 * u8::from(guide)]
        }
    };
    Ok(Picture::from_rgb(width, height, (0..found.len()).map(pixel).collect())?)
}

/// If all pixels of one colour have a new one, and nothing else differs, those two.
pub(super) fn recolouring(expected: &Picture, actual: &Picture) -> Option<[Pixel; 2]> {
    let [wanted, found] = pixels(expected, actual);
    let pairs = || wanted.iter().copied().zip(found.iter().copied());
    let (old, new @ Pixel::Colour(_)) = pairs().find(|(a, b)| a != b)? else { return None };
    let is_whole = pairs().all(|(a, b)| a != new && b == if a == old { new } else { a });
    is_whole.then_some([old, new])
}
