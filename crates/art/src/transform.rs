//! Cropping, zooming, rotating and mirroring, all in integers so that every host agrees.

use std::str::FromStr;

use crate::picture::{Pixels, Transparency};
use crate::{Error, Picture, Result, limits};

/// The line about which a picture is mirrored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axis {
    /// Swaps left and right: `MIRROR=1`.
    Vertical,
    /// Swaps top and bottom: `MIRROR=2`.
    Horizontal,
}

/// A factor above 0 and at most 16, exact to six decimal places.
///
/// ```
/// use blitbob_art::Zoom;
///
/// assert_eq!("0.5".parse::<Zoom>()?, Zoom::ratio(1, 2)?);
/// assert!("200".parse::<Zoom>().is_err());
/// # Ok::<(), blitbob_art::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Zoom(u64);

const MILLION: u64 = 1_000_000;

impl Zoom {
    /// The factor that changes nothing.
    pub const ONE: Self = Self(MILLION);

    /// The factor `numerator / denominator`.
    pub fn ratio(numerator: u32, denominator: u32) -> Result<Self> {
        let millionths = (u64::from(numerator) * MILLION).checked_div(denominator.into());
        Self::from_millionths(millionths.unwrap_or(0))
    }

    fn from_millionths(millionths: u64) -> Result<Self> {
        match millionths {
            0 => Err(Error::argument("a zoom must be above 0")),
            1..=16_000_000 => Ok(Self(millionths)),
            _ => Err(Error::argument("a zoom is a factor up to 16, not a percentage: 2 doubles")),
        }
    }

    /// Rounded to the nearest pixel; nothing shrinks away altogether.
    fn scale(self, length: usize) -> usize {
        (((length as u64 * self.0 + MILLION / 2) / MILLION) as usize).max(length.min(1))
    }
}

impl FromStr for Zoom {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return Err(Error::argument("a zoom is a positive number such as 2 or 0.5"));
        }
        Self::from_millionths(format!("{whole}{fraction:0<6.6}").parse().unwrap_or(u64::MAX))
    }
}

/// 1.0 for sines and cosines.
const UNIT: i64 = 1 << 30;

/// The sine of whole degrees, from its Taylor series with 30 bits to spare.
fn sine(degrees: i32) -> i64 {
    const PI: i128 = 0x3243_F6A8_885A_308D; // With 60 bits of fraction.
    let angle = i128::from(degrees % 180) * PI / 180;
    let (mut term, mut sum) = (angle, angle);
    for n in 1..16 {
        term = -((((term * angle) >> 60) * angle) >> 60) / (2 * n * (2 * n + 1));
        sum += term;
    }
    let size = ((sum + (1 << 29)) >> 30) as i64;
    if degrees % 360 < 180 { size } else { -size }
}

impl Picture {
    /// A rectangle of the picture. Under HAM it keeps its plane bits, as a blit would.
    pub fn crop(&self, x: usize, y: usize, width: usize, height: usize) -> Result<Self> {
        if x.saturating_add(width) > self.width || y.saturating_add(height) > self.height {
            return Err(Error::argument(format!(
                "{width} x {height} pixels at ({x}, {y}) reach outside the picture of {} x {}",
                self.width, self.height
            )));
        }
        Ok(self.sample(width, height, |column, row| Some((x + column, y + row))))
    }

    /// The picture scaled along x and y, each new pixel taken from under its centre.
    pub fn zoom(&self, x: Zoom, y: Zoom) -> Result<Self> {
        let (width, height) = (x.scale(self.width), y.scale(self.height));
        limits::area(width, height)?;
        let under = |at: usize, old: usize, new: usize| (2 * at + 1) * old / (2 * new);
        let source = |x, y| Some((under(x, self.width, width), under(y, self.height, height)));
        Ok(self.movable().sample(width, height, source))
    }

    /// The picture turned clockwise about its centre, enlarged to hold its corners. What is
    /// added is transparent. Multiples of 90 degrees are exact.
    pub fn rotate(&self, degrees: i32) -> Result<Self> {
        let degrees = degrees.rem_euclid(360);
        let (sin, cos) = (sine(degrees), sine(degrees + 90));
        let (old_width, old_height) = (self.width as i64, self.height as i64);
        let extent = |along: i64, across: i64| {
            let least = (along * cos.abs() + across * sin.abs() + UNIT - 1) / UNIT;
            // An odd side stays odd, or the centre would wobble by half a pixel as it turns.
            let like = if cos.abs() >= sin.abs() { along } else { across };
            least + (least + like) % 2
        };
        let (width, height) = (extent(old_width, old_height), extent(old_height, old_width));
        limits::area(width as usize, height as usize)?;
        let source = |x: usize, y: usize| {
            // In half pixels, from the centre of the picture to that of the pixel.
            let (dx, dy) = (2 * x as i64 + 1 - width, 2 * y as i64 + 1 - height);
            let x = (dx * cos + dy * sin + old_width * UNIT).div_euclid(2 * UNIT);
            let y = (dy * cos - dx * sin + old_height * UNIT).div_euclid(2 * UNIT);
            ((0..old_width).contains(&x) && (0..old_height).contains(&y))
                .then_some((x as usize, y as usize))
        };
        Ok(self.movable().sample(width as usize, height as usize, source))
    }

    /// The picture mirrored about an axis.
    #[must_use]
    pub fn mirror(&self, axis: Axis) -> Self {
        self.movable().sample(self.width, self.height, |x, y| match axis {
            Axis::Vertical => Some((self.width - 1 - x, y)),
            Axis::Horizontal => Some((x, self.height - 1 - y)),
        })
    }

    /// The picture in the middle of a transparent canvas that is at least as large.
    pub(crate) fn centred(&self, width: usize, height: usize) -> Self {
        let (left, top) = (width / 2 - self.width / 2, height / 2 - self.height / 2);
        self.movable().sample(width, height, |x, y| {
            let (x, y) = (x.checked_sub(left)?, y.checked_sub(top)?);
            (x < self.width && y < self.height).then_some((x, y))
        })
    }

    /// The picture with pixels that keep their looks wherever they go, which HAM's do not.
    fn movable(&self) -> Self {
        if self.indices() == self.plain_indices() {
            return self.clone();
        }
        let resolved = self.derive(Pixels::Rgb(self.to_rgb()), Transparency::Mask(self.mask()));
        Self { palette: Vec::new(), depth: 24, mode: crate::ColourMode::Plain, ..resolved }
    }

    /// A new picture, each pixel copied from its `source`, or transparent if it has none.
    fn sample(
        &self,
        width: usize,
        height: usize,
        source: impl Fn(usize, usize) -> Option<(usize, usize)>,
    ) -> Self {
        fn pick<T: Copy>(old: &[T], from: impl Iterator<Item = Option<usize>>, fill: T) -> Vec<T> {
            from.map(|at| at.map_or(fill, |at| old[at])).collect()
        }
        let sources = || {
            let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
            places.map(|(x, y)| source(x, y).map(|(x, y)| y * self.width + x))
        };
        let pixels = match &self.pixels {
            Pixels::Indexed(old) => Pixels::Indexed(pick(old, sources(), 0)),
            Pixels::Rgb(old) => Pixels::Rgb(pick(old, sources(), [0; 3])),
        };
        let transparency = match &self.transparency {
            Transparency::Mask(old) => Transparency::Mask(pick(old, sources(), false)),
            Transparency::Index(0) => Transparency::Index(0),
            own if sources().all(|at| at.is_some()) => own.clone(),
            _ => Transparency::Mask(pick(&self.mask(), sources(), false)),
        };
        Self { width, height, hot_spot: None, ..self.derive(pixels, transparency) }
    }
}

#[cfg(test)]
mod tests {
    use super::{UNIT, sine};

    #[test]
    fn sines_agree_with_floating_point() {
        for degrees in 0..450 {
            let expected = (f64::from(degrees).to_radians().sin() * f64::from(1 << 30)).round();
            assert_eq!(sine(degrees), expected as i64, "{degrees} degrees");
        }
        assert_eq!([0, 30, 90, 270].map(sine), [0, UNIT / 2, UNIT, -UNIT]);
    }
}
