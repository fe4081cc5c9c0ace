//! A hash of every frame, as lines of `FRAME CRC WIDTHxHEIGHT`.

use crate::Invalid;
use blitbob_art::{Picture, Rgb};
use std::fmt;
use std::path::Path;

use blitbob_art::read_file;

use crate::{Error, Machine, Result, Source};

/// A frame's number, zlib's CRC-32 of its picture's RGB bytes, and its size. It prints as a line
/// of `--hashes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameHash {
    frame: u64,
    crc: u32,
    size: [usize; 2],
}

impl fmt::Display for FrameHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:08x} {}x{}", self.frame, self.crc, self.size[0], self.size[1])
    }
}

impl FrameHash {
    fn of_pixels(pixels: &[Rgb], size: [usize; 2]) -> Self {
        Self { frame: 0, crc: crc32fast::hash(pixels.as_flattened()), size }
    }

    /// With no frame's number.
    pub(crate) fn of_picture(picture: &Picture) -> Self {
        Self::of_pixels(&picture.to_rgb(), [picture.width(), picture.height()])
    }

    pub(crate) fn of(machine: &Machine, source: &Source) -> Result<Self> {
        let hash = match machine.chips().screen().filter(|_| *source == Source::Screen) {
            Some(screen) => Self {
                frame: 0,
                crc: machine.chips().screen_crc().unwrap_or_default(),
                size: [screen.width as usize, screen.height as usize],
            },
            None => Self::of_picture(&machine.picture(source)?),
        };
        Ok(hash.of_frame(machine.frame().number))
    }

    pub(crate) fn of_frame(self, frame: u64) -> Self {
        Self { frame, ..self }
    }

    pub(crate) fn frame(&self) -> u64 {
        self.frame
    }

    pub(crate) fn shows_the_same(&self, other: &Self) -> bool {
        (self.crc, self.size) == (other.crc, other.size)
    }

    fn parse(line: &str) -> Option<Self> {
        let [frame, crc, size] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let (width, height) = size.split_once(['x', 'X'])?;
        let (crc, size) =
            (u32::from_str_radix(crc, 16).ok()?, [width.parse().ok()?, height.parse().ok()?]);
        Some(Self { frame: frame.parse().ok()?, crc, size })
    }

    /// The lines of a file, which must be those of frame 1 and on.
    pub(crate) fn load_all(path: &Path) -> Result<Vec<Self>> {
        let text = String::from_utf8_lossy(&read_file(path)?).into_owned();
        let lines = (1..)
            .zip(text.trim_start_matches('\u{FEFF}').lines())
            .filter(|(_, line)| !line.trim().is_empty());
        let parse = |(frame, (number, line)): (u64, (u64, &str))| {
            Self::parse(line).filter(|hash| hash.frame == frame).ok_or_else(|| {
                Error::from(Invalid::HashLine { path: path.into(), line: number, frame })
            })
        };
        (1..).zip(lines).map(parse).collect()
    }
}
