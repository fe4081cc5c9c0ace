//! The lines of a frame, and the picture that is cut from them.

use std::ops::Range;
use std::sync::OnceLock;

use super::WIDTH;
use super::colours::Rgb;
use super::drawn::Drawn;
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

#[derive(Clone, Debug)]
pub(super) struct Raster {
    pixels: Vec<Rgb>,
    hires: [bool; LINES],
    drawn: Vec<Drawn>,
    /// The lines that have been drawn anew since the screen was cut.
    changed: [bool; LINES],
    crc: OnceLock<u32>,
    /// All the windows in which this frame has shown planes.
    window: Option<Window>,
    pub screen: Option<Screen>,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            pixels: vec![[0; 3]; 2 * WIDTH * LINES],
            hires: [false; LINES],
            drawn: vec![Drawn::default(); LINES],
            changed: [true; LINES],
            crc: OnceLock::new(),
            window: None,
            screen: None,
        }
    }
}

impl Raster {
    /// A line to draw in. A lores one uses only the first half.
    pub fn row(&mut self, line: u16, hires: bool) -> &mut [Rgb] {
        self.hires[usize::from(line)] = hires;
        self.changed[usize::from(line)] = true;
        &mut self.pixels[usize::from(line) * 2 * WIDTH..][..2 * WIDTH]
    }

    /// Follows a line that is as it was in the last frame.
    pub fn keep_row(&mut self, line: u16, hires: bool) {
        self.hires[usize::from(line)] = hires;
    }

    pub fn drawn(&mut self, line: u16) -> &mut Drawn {
        &mut self.drawn[usize::from(line)]
    }

    pub fn crc(&self) -> Option<u32> {
        let screen = self.screen.as_ref()?;
        Some(*self.crc.get_or_init(|| crc32fast::hash(screen.pixels.as_flattened())))
    }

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

    /// A frame that showed no planes gets the `present` window or, if none is set, the usual one.
    pub fn end_frame(&mut self, present: Window, beam: &Beam) {
        if beam.short_frame && beam.lines() < beam.video.lines() {
            self.row(beam.lines(), false).fill([0; 3]);
            self.drawn(beam.lines()).forget();
        }
        let bottom = if beam.video == Video::Pal { 300 } else { 244 };
        let usual = Window { lines: 44..bottom, columns: 0x81..0x1C1 };
        // DIWSTOP is 0 until it is written.
        let present = Some(present).filter(|it| it.columns.end > 0x100 || it.lines.end != 0x100);
        let mut windows = self.window.take().into_iter().chain(present);
        let Window { lines, columns } = windows.find(|it| !it.is_empty()).unwrap_or(usual);

        let hires = self.hires.contains(&true);
        let (left, right) = (usize::from(columns.start), usize::from(columns.end));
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
            self.changed = [true; LINES];
        }
        pixels.resize((screen.width * screen.height) as usize, [0; 3]);
        for (line, pixels) in
            lines.map(usize::from).zip(pixels.chunks_exact_mut(screen.width as usize))
        {
            let row = &self.pixels[line * 2 * WIDTH..];
            match (hires, self.hires[line]) {
                _ if !self.changed[line] => continue,
                (false, _) => pixels.copy_from_slice(&row[left..right]),
                (true, true) => pixels.copy_from_slice(&row[2 * left..2 * right]),
                (true, false) => pixels
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(&row[left..right])
                    .for_each(|(two, &it)| *two = [it; 2]),
            }
            self.crc.take();
        }
        (self.hires, self.changed) = ([false; LINES], [false; LINES]);
        screen.pixels = pixels;
        self.screen = Some(screen);
    }
}
