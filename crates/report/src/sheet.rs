//! A contact sheet: a whole run at a glance.

use blitbob_art::{Picture, Rgb};

const COLUMNS: usize = 8;
/// When there are more, every other one is dropped.
const MOST: usize = 8 * COLUMNS;
const THUMB: [usize; 2] = [160, 128];
const BORDER: usize = 3;
/// A pixel of the digits is so many on a side.
const DOT: usize = 2;
const LABEL_HEIGHT: usize = 7 * DOT;
const CELL: [usize; 2] = [THUMB[0] + 2 * BORDER, THUMB[1] + LABEL_HEIGHT + 2 * BORDER];
const GROUND: Rgb = [0x17, 0x1B, 0x24];
const WRONG: Rgb = [0xC8, 0x28, 0x28];
const INK: Rgb = [0xDD, 0xE2, 0xEC];
/// Three by five, with an octal digit for each row.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

#[derive(Clone, Debug)]
struct Thumb {
    frame: u64,
    is_wrong: bool,
    pixels: Vec<Rgb>,
}

/// Up to 64 small pictures, spread evenly over a run, each with its frame's number.
///
/// Each stands for a stretch of frames. It is the first wrong one of those, framed in red, or else
/// the first.
#[derive(Clone, Debug, Default)]
pub struct ContactSheet {
    thumbs: Vec<Thumb>,
    /// A stretch has two to the power of so many frames.
    halvings: u32,
}

/// Each pixel is the mean of those that it covers.
fn shrink(picture: &Picture) -> Vec<Rgb> {
    let (colours, size) = (picture.to_rgb(), [picture.width(), picture.height()]);
    // A wide picture is of hires pixels.
    let across = 1 + usize::from(size[0] >= 2 * size[1] + THUMB[0] / 2 && size[0] > 3 * THUMB[0]);
    let scale = size[0].div_ceil(across * THUMB[0]).max(size[1].div_ceil(THUMB[1])).max(1);
    let pixel = |n: usize| {
        let (left, top) = (n % THUMB[0] * scale * across, n / THUMB[0] * scale);
        let rows = top..size[1].min(top + scale);
        let covered = rows
            .flat_map(|y| (left..size[0].min(left + scale * across)).map(move |x| y * size[0] + x));
        let mean = |part: usize| {
            let sum: usize = covered.clone().map(|at| usize::from(colours[at][part])).sum();
            sum.checked_div(covered.clone().count()).map_or(GROUND[part], |mean| mean as u8)
        };
        [0, 1, 2].map(mean)
    };
    (0..THUMB[0] * THUMB[1]).map(pixel).collect()
}

impl ContactSheet {
    /// Whether it has no picture yet.
    pub fn is_empty(&self) -> bool {
        self.thumbs.is_empty()
    }

    fn stretch(&self, frame: u64) -> u64 {
        frame.saturating_sub(1) >> self.halvings
    }

    /// Offers the next frame. Its `picture` is asked for only if the sheet has room for it.
    pub fn add<E>(
        &mut self,
        frame: u64,
        is_wrong: bool,
        picture: impl FnOnce() -> Result<Picture, E>,
    ) -> Result<(), E> {
        let rival =
            self.thumbs.last().filter(|last| self.stretch(last.frame) == self.stretch(frame));
        if rival.is_none_or(|rival| is_wrong && !rival.is_wrong) {
            self.keep(Thumb { frame, is_wrong, pixels: shrink(&picture()?) });
        }
        while self.thumbs.len() > MOST {
            self.halvings += 1;
            for thumb in std::mem::take(&mut self.thumbs) {
                self.keep(thumb);
            }
        }
        Ok(())
    }

    fn keep(&mut self, thumb: Thumb) {
        match self
            .thumbs
            .last()
            .filter(|last| self.stretch(last.frame) == self.stretch(thumb.frame))
        {
            Some(rival) if rival.is_wrong || !thumb.is_wrong => return,
            Some(_) => _ = self.thumbs.pop(),
            None => {}
        }
        self.thumbs.push(thumb);
    }

    /// The sheet.
    pub fn to_picture(&self) -> crate::Result<Picture> {
        let width = self.thumbs.len().clamp(1, COLUMNS) * CELL[0];
        let height = self.thumbs.len().div_ceil(COLUMNS).max(1) * CELL[1];
        let pixel = |n: usize| {
            let (x, y) = (n % width, n / width);
            let thumb = self.thumbs.get(y / CELL[1] * COLUMNS + x / CELL[0]);
            thumb.map_or(GROUND, |thumb| thumb.pixel(x % CELL[0], y % CELL[1]))
        };
        Picture::from_rgb(width, height, (0..width * height).map(pixel).collect())
    }
}

impl Thumb {
    /// One of its cell: the picture, with the number under it.
    fn pixel(&self, x: usize, y: usize) -> Rgb {
        let ground = if self.is_wrong { WRONG } else { GROUND };
        let (x, y) = (x.wrapping_sub(BORDER), y.wrapping_sub(BORDER));
        if x >= THUMB[0] {
            ground
        } else if y < THUMB[1] {
            self.pixels[y * THUMB[0] + x]
        } else {
            let (column, row) = (x / DOT, ((y - THUMB[1]) / DOT).wrapping_sub(1));
            let place = self
                .frame
                .max(1)
                .ilog10()
                .checked_sub((column / 4) as u32)
                .filter(|_| row < 5 && column % 4 < 3);
            let is_ink = place.is_some_and(|place| {
                DIGITS[(self.frame / 10u64.pow(place) % 10) as usize] >> (14 - 3 * row - column % 4)
                    & 1
                    != 0
            });
            if is_ink { INK } else { ground }
        }
    }
}
