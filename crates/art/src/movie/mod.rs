//! Moving pictures, written frame by frame in constant memory.

mod apng;
mod gif;

use std::path::{Path, PathBuf};

use crate::colour::{CLEAR, Rgba};
use crate::{AtomicFile, Error, Format, Picture, Result};

/// Frames a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameRate {
    /// 50.
    #[default]
    Pal,
    /// 60.
    Ntsc,
}

impl FrameRate {
    /// The rate as a number.
    pub const fn hertz(self) -> u16 {
        match self {
            Self::Pal => 50,
            Self::Ntsc => 60,
        }
    }
}

/// An APNG or GIF file that loops for ever.
///
/// Frames may be indexed or true colour, and each may have its own palette. The first sets the
/// size. If it has transparency of its own, frames are stored whole and keep theirs; otherwise
/// only what changes is stored. The file appears at [`finish`](Self::finish).
///
/// ```
/// use blitbob_art::{FrameRate, Movie, Picture};
///
/// # let folder = tempfile::tempdir()?;
/// let mut movie = Movie::create(folder.path().join("fade.png"), FrameRate::Pal)?;
/// for level in 0..16 {
///     movie.push(&Picture::from_rgb(8, 8, vec![[level * 17; 3]; 64])?)?;
/// }
/// movie.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Movie {
    path: PathBuf,
    writer: Writer,
    rate: FrameRate,
    frames: u64,
    screen: Option<Screen>,
}

enum Writer {
    Apng(apng::Writer),
    Gif(gif::Writer),
}

/// What a player shows after the frames so far.
struct Screen {
    width: usize,
    height: usize,
    see_through: bool,
    pixels: Vec<Rgba>,
}

/// A rectangle to lay over the screen. On an opaque screen, clear pixels leave it as it is.
struct Patch {
    left: usize,
    top: usize,
    width: usize,
    height: usize,
    pixels: Vec<Rgba>,
}

impl Movie {
    /// Starts a movie: APNG if the name ends in `.png` or `.apng`, GIF if in `.gif`.
    pub fn create(path: impl AsRef<Path>, rate: FrameRate) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let writer = match Format::from_extension(&path) {
            Ok(Format::Png) => apng::Writer::create(&path).map(Writer::Apng),
            Ok(Format::Gif) => AtomicFile::create(&path).map(gif::Writer::new).map(Writer::Gif),
            _ => Err(Error::argument("an animation's name must end in .png, .apng or .gif")),
        };
        let writer = writer.map_err(|error| error.in_file(&path))?;
        Ok(Self { path, writer, rate, frames: 0, screen: None })
    }

    /// Adds a frame.
    pub fn push(&mut self, frame: &Picture) -> Result<()> {
        self.write(frame).map_err(|error| error.in_file(&self.path))
    }

    fn write(&mut self, frame: &Picture) -> Result<()> {
        if frame.is_empty() {
            return Err(Error::argument("a frame has no pixels"));
        }
        let screen = self.screen.get_or_insert_with(|| Screen {
            width: frame.width,
            height: frame.height,
            see_through: frame.has_transparency(),
            pixels: vec![CLEAR; frame.area()],
        });
        if (frame.width, frame.height) != (screen.width, screen.height) {
            return Err(Error::argument(format!(
                "frame {} is {} x {}, but the first is {} x {}",
                self.frames + 1,
                frame.width,
                frame.height,
                screen.width,
                screen.height
            )));
        }
        let number = self.frames;
        self.frames += 1;
        match &mut self.writer {
            Writer::Apng(writer) => writer.write(&screen.show(frame), frame.palette()),
            Writer::Gif(_) if gif::drops(number, self.rate) => Ok(()),
            Writer::Gif(writer) => writer.write(screen.show(frame), screen),
        }
    }

    /// Completes the file. There must be a frame.
    pub fn finish(self) -> Result<()> {
        match (self.writer, self.screen) {
            (_, None) => Err(Error::argument("an animation needs at least one frame")),
            (Writer::Apng(writer), Some(screen)) => writer.finish(&screen, self.rate),
            (Writer::Gif(writer), _) => writer.finish(),
        }
        .map_err(|error| error.in_file(self.path))
    }
}

impl std::fmt::Debug for Movie {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Movie").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Screen {
    /// Moves on to a frame, and gives the patch that takes a player there.
    fn show(&mut self, frame: &Picture) -> Patch {
        let Self { width, height, .. } = *self;
        if self.see_through {
            return Patch { left: 0, top: 0, width, height, pixels: frame.to_rgba() };
        }
        let new: Vec<Rgba> = frame.to_rgb().into_iter().map(|[r, g, b]| [r, g, b, 255]).collect();
        let old = std::mem::replace(&mut self.pixels, new);
        let changed = |at: usize| old[at] != self.pixels[at];
        let (mut left, mut top, mut right, mut bottom) = (width, height, 0, 0);
        for y in 0..height {
            let mut columns = (0..width).filter(|x| changed(y * width + x));
            if let Some(first) = columns.next() {
                (left, right) = (left.min(first), right.max(columns.next_back().unwrap_or(first)));
                (top, bottom) = (top.min(y), y);
            }
        }
        // Neither format has an empty frame, so no change at all is one clear pixel.
        (left, top) = (left.min(right), top.min(bottom));
        let pixels = (top..=bottom)
            .flat_map(|y| y * width + left..=y * width + right)
            .map(|at| if changed(at) { self.pixels[at] } else { CLEAR });
        let (width, height) = (right + 1 - left, bottom + 1 - top);
        Patch { left, top, width, height, pixels: pixels.collect() }
    }
}
