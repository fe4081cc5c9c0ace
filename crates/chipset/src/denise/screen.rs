//! The lines of a frame, and the picture that is drawn from them.

use std::ops::Range;

use super::WIDTH;
use super::checksum::Checksum;
use super::line::Line;
use super::painter::{Painter, Row};
use crate::Video;
use crate::arbiter::beam::Beam;

const LINES: usize = Video::Pal.lines() as usize;

/// A frame as the beam showed it: the display window, a pixel for each lores pixel, or two if any
/// line was hires. An interlaced frame is one field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// In pixels.
    pub width: u32,
    /// In lines.
    pub height: u32,
    /// The raster line of the top row.
    pub first_line: u16,
    /// The leftmost pixel's coordinate, as DIWSTRT counts.
    pub first_column: u16,
    /// Whether there are two pixels for each lores pixel.
    pub hires: bool,
    /// Row by row, with each 4-bit component times 17.
    pub pixels: Vec<[u8; 3]>,
}

#[derive(Clone, Debug)]
pub(super) struct Window {
    lines: Range<u16>,
    columns: Range<u16>,
}

impl Window {
    pub fn new((top, bottom): (u16, u16), left: u16, right: u16, video: Video) -> Self {
        Self {
            lines: top..bottom.min(video.lines()),
            columns: left & 0xFF..right.min(WIDTH as u16),
        }
    }

    fn is_empty(&self) -> bool {
        self.lines.is_empty() || self.columns.is_empty()
    }
}

/// A line as it last passed.
#[derive(Clone, Debug, Default)]
struct Kept {
    line: Line,
    hires: bool,
    /// Its bits of CLXDAT, once they have been worked out.
    collisions: Option<u16>,
    /// The screen shows it.
    is_painted: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Raster {
    lines: Vec<Kept>,
    /// It takes every line to have changed, as the stepped engine is the reference.
    paints_all: bool,
    /// The lines of this frame that have passed, and whose collisions have not been taken.
    untold: Range<usize>,
    /// Whether any line of this frame is hires.
    hires: bool,
    checksum: Checksum,
    /// All the windows in which this frame has shown planes.
    window: Option<Window>,
    pub screen: Option<Screen>,
}

impl Raster {
    /// It begins with line `first`. The earlier ones are black.
    pub fn new(first: u16, paints_all: bool) -> Self {
        Self {
            lines: vec![Kept::default(); LINES],
            paints_all,
            untold: first.into()..first.into(),
            hires: false,
            checksum: Checksum::default(),
            window: None,
            screen: None,
        }
    }

    /// Takes in the line with this number, which has passed.
    #[inline]
    pub fn keep(&mut self, number: u16, line: &Line) {
        let kept = &mut self.lines[usize::from(number)];
        if !kept.line.was_like(line) || self.paints_all {
            (kept.hires, kept.collisions, kept.is_painted) = (line.is_hires(), None, false);
        }
        self.hires |= kept.hires;
        self.untold.end = usize::from(number) + 1;
    }

    /// The collisions of the lines that have passed since they were last taken.
    pub fn collisions(&self, painter: &mut Painter) -> u16 {
        let of = |kept: &Kept| kept.collisions.unwrap_or_else(|| painter.collisions(&kept.line));
        self.lines[self.untold.clone()].iter().map(of).fold(0, |all, bits| all | bits)
    }

    pub fn take_collisions(&mut self, painter: &mut Painter) -> u16 {
        let mut all = 0;
        for kept in &mut self.lines[self.untold.clone()] {
            all |= *kept.collisions.get_or_insert_with(|| painter.collisions(&kept.line));
        }
        self.untold.start = self.untold.end;
        all
    }

    pub fn crc(&self) -> Option<u32> {
        let screen = self.screen.as_ref()?;
        Some(self.checksum.of(screen.pixels.as_flattened()))
    }

    #[inline]
    pub fn include(&mut self, window: Window) {
        let both = |a: &Range<u16>, b: &Range<u16>| a.start.min(b.start)..a.end.max(b.end);
        self.window = Some(match &self.window {
            Some(old) => Window {
                lines: both(&old.lines, &window.lines),
                columns: both(&old.columns, &window.columns),
            },
            None => window,
        });
    }

    /// Draws the screen, and takes the frame's collisions. A frame that showed no planes gets the
    /// `present` window or, if none is set, the usual one.
    pub fn end_frame(&mut self, present: Window, beam: &Beam, painter: &mut Painter) -> u16 {
        self.lines[beam.lines().into()..beam.lines().max(beam.video.lines()).into()]
            .fill(Kept::default());
        let bottom = if beam.video == Video::Pal { 300 } else { 244 };
        let usual = Window { lines: 44..bottom, columns: 0x81..0x1C1 };
        // DIWSTOP is 0 until it is written.
        let present = Some(present).filter(|it| it.columns.end > 0x100 || it.lines.end != 0x100);
        let mut windows = self.window.take().into_iter().chain(present);
        let Window { lines, columns } = windows.find(|it| !it.is_empty()).unwrap_or(usual);

        let hires = std::mem::take(&mut self.hires);
        let mut screen = Screen {
            width: (columns.len() as u32) << u8::from(hires),
            height: lines.len() as u32,
            first_line: lines.start,
            first_column: columns.start,
            hires,
            pixels: Vec::new(),
        };
        let mut old = self.screen.take();
        let mut pixels =
            old.as_mut().map(|old| std::mem::take(&mut old.pixels)).unwrap_or_default();
        if old.as_ref() != Some(&screen) {
            self.lines.iter_mut().for_each(|kept| kept.is_painted = false);
            self.checksum = Checksum::new(3 * screen.width as usize, lines.len());
        }
        pixels.resize((screen.width * screen.height) as usize, [0; 3]);
        let rows = pixels.chunks_exact_mut(screen.width as usize).enumerate();
        for (kept, (number, pixels)) in self.lines[lines.start.into()..].iter_mut().zip(rows) {
            if !std::mem::replace(&mut kept.is_painted, true) {
                let row =
                    Row { positions: columns.start.into()..columns.end.into(), hires, pixels };
                kept.collisions = Some(painter.paint(&kept.line, kept.hires, row));
                self.checksum.row_changed(number);
            }
        }
        screen.pixels = pixels;
        self.screen = Some(screen);
        let collisions = self.take_collisions(painter);
        self.untold = 0..0;
        collisions
    }
}
