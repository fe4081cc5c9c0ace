//! Scan-out: fetched words and colour registers turned into the picture that the beam showed.
//!
//! Places along a line are in hires pixels, twice the display window's coordinates. A write in
//! slot h reaches the picture at 4h. Evidence: vAmiga. Pinned by the `programs` pictures.
//! Not modelled: hardware sprites, genlock and the ECS border bits.

use std::ops::Range;

use blitbob_blitter::Reg;

use crate::bitplanes::{Fetch, Mode, scroll_places};
use crate::{Chipset, Video};

const WIDTH: usize = 1024;
/// How far behind the colours a change of BPLCON2 is, and one of depth or scroll.
const PRIORITY_LAG: usize = 8;
const WORD_LAG: usize = 10;

/// A frame as the beam showed it: the display window, a pixel for each lores pixel, or two if any
/// line was hires.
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

/// Denise's registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VideoRegisters {
    colours: [u16; 32],
    mode: Mode,
    scroll: u16,
    priority: u16,
}

impl VideoRegisters {
    fn set(&mut self, reg: Reg, value: u16) {
        match reg {
            Reg::BPLCON0 => self.mode = Mode(value),
            Reg::BPLCON1 => self.scroll = value,
            Reg::BPLCON2 => self.priority = value,
            Reg(at @ 0x180..0x1C0) => self.colours[usize::from(at / 2 % 32)] = value & 0x0FFF,
            _ => {}
        }
    }

    /// The colour for the bits of the six planes, given the colour to its left.
    fn colour(&self, planes: u8, left: u16) -> u16 {
        let register = |index: u8| self.colours[usize::from(index)];
        let low = u16::from(planes & 15);
        if self.mode.dual_playfield() {
            let field = |bits: u8| bits & 1 | bits >> 1 & 2 | bits >> 2 & 4;
            let (odd, even) = (field(planes), field(planes >> 1));
            let even_shows = even != 0 && (odd == 0 || self.priority & 0x40 != 0);
            register(if even_shows { 8 + even } else { odd })
        } else if self.mode.ham() && !self.mode.hires() {
            match planes >> 4 {
                0 => register(planes),
                1 => left & 0xFF0 | low,
                2 => left & 0x0FF | low << 8,
                _ => left & 0xF0F | low << 4,
            }
        } else if planes & 32 != 0 {
            register(planes & 31) >> 1 & 0x777
        } else {
            register(planes)
        }
    }
}

/// A fetched word, and where it starts before scrolling.
#[derive(Clone, Copy, Debug)]
struct Word {
    plane: usize,
    place: usize,
    hires: bool,
    bits: u16,
}

#[derive(Clone, Debug)]
struct Window {
    lines: Range<u16>,
    columns: Range<u16>,
}

#[derive(Clone, Debug)]
pub(crate) struct ScanOut {
    /// The registers as the line began, and the writes since, by place.
    registers: VideoRegisters,
    writes: Vec<(usize, Reg, u16)>,
    words: Vec<Word>,
    /// Twelve-bit colours of every line of the frame.
    raster: Vec<u16>,
    /// All the windows in which this frame has shown planes.
    window: Option<Window>,
    any_hires: bool,
    pub screen: Option<Screen>,
}

impl ScanOut {
    pub fn new(registers: VideoRegisters) -> Self {
        Self {
            registers,
            writes: Vec::new(),
            words: Vec::new(),
            raster: vec![0; WIDTH * usize::from(Video::Pal.lines())],
            window: None,
            any_hires: false,
            screen: None,
        }
    }

    pub fn fetched(&mut self, plane: usize, fetch: Fetch, word: u16, bits: u16) {
        self.words.push(Word { plane, place: fetch.place(word).into(), hires: fetch.hires, bits });
    }

    /// The bits of the six planes at each place.
    fn serialise(&self) -> [u8; WIDTH] {
        let mut pixels = [0; WIDTH];
        for word in &self.words {
            let mut current = self.registers;
            for &(_, reg, value) in
                self.writes.iter().take_while(|write| write.0 + WORD_LAG <= word.place)
            {
                current.set(reg, value);
            }
            if word.plane < current.mode.depth().into() {
                let scroll = usize::from(scroll_places(current.scroll, word.plane, word.hires));
                let size = if word.hires { 1 } else { 2 };
                let shown = pixels.iter_mut().skip(word.place + scroll).take(16 * size);
                for (n, pixel) in shown.enumerate() {
                    let bit = u8::from(word.bits << (n / size) & 0x8000 != 0);
                    *pixel = *pixel & !(1 << word.plane) | bit << word.plane;
                }
            }
        }
        pixels
    }

    fn end_line(&mut self, line: u16, window: Window) {
        let planes = self.serialise();
        let inside = 2 * usize::from(window.columns.start)..2 * usize::from(window.columns.end);
        for write in self.writes.iter_mut().filter(|write| write.1 == Reg::BPLCON2) {
            write.0 += PRIORITY_LAG;
        }
        self.writes.sort_by_key(|write| write.0);
        let mut writes = self.writes.drain(..).peekable();
        let mut colour = self.registers.colours[0];
        for (place, pixel) in
            self.raster[usize::from(line) * WIDTH..][..WIDTH].iter_mut().enumerate()
        {
            while let Some((_, reg, value)) = writes.next_if(|write| write.0 <= place) {
                self.registers.set(reg, value);
            }
            colour = self
                .registers
                .colour(if inside.contains(&place) { planes[place] } else { 0 }, colour);
            *pixel = colour;
        }
        if !self.words.is_empty() {
            self.any_hires |= self.words.iter().any(|word| word.hires);
            let both = |a: &Range<u16>, b: &Range<u16>| a.start.min(b.start)..a.end.max(b.end);
            self.window = Some(match &self.window {
                Some(old) => Window {
                    lines: both(&old.lines, &window.lines),
                    columns: both(&old.columns, &window.columns),
                },
                None => window,
            });
        }
        self.words.clear();
    }

    fn end_frame(&mut self, blank: Window) {
        let Window { lines, columns } =
            self.window.take().filter(|w| !w.lines.is_empty()).unwrap_or(blank);
        let step = if std::mem::take(&mut self.any_hires) { 1 } else { 2 };
        let places = (2 * usize::from(columns.start)..2 * usize::from(columns.end)).step_by(step);
        let rgb = |colour: u16| [8, 4, 0].map(|shift| (colour >> shift & 15) as u8 * 17);
        let row = |line: u16| {
            let row = &self.raster[usize::from(line) * WIDTH..];
            places.clone().map(move |place| rgb(row[place]))
        };
        self.screen = Some(Screen {
            width: places.len() as u32,
            height: lines.len() as u32,
            first_line: lines.start,
            first_column: columns.start,
            hires: step == 1,
            pixels: lines.flat_map(row).collect(),
        });
    }
}

impl Chipset {
    pub(crate) fn video_registers(&self) -> VideoRegisters {
        let planes = &self.planes;
        VideoRegisters {
            colours: self.colours,
            mode: planes.mode,
            scroll: planes.scroll,
            priority: planes.priority,
        }
    }

    #[inline]
    pub(crate) fn video_register_written(&mut self, reg: Reg, value: u16) {
        if let Some(scan_out) = &mut self.scan_out {
            scan_out.writes.push((4 * usize::from(self.beam.slot()), reg, value));
        }
    }

    pub(crate) fn scan_line(&mut self, frame_ends: bool) {
        let ((top, bottom), (left, right)) =
            (self.planes.window_lines(), self.planes.window_columns());
        let video = self.config.video;
        let window = Window { lines: top..bottom.min(video.lines()), columns: left..right };
        // A program that has not set a window yet gets the usual one.
        let usual =
            Window { lines: 44..if video == Video::Pal { 300 } else { 244 }, columns: 0x81..0x1C1 };
        let unset = self.planes.window_stop == 0 || window.lines.is_empty();
        if let Some(scan_out) = &mut self.scan_out {
            scan_out.end_line(self.beam.line, window.clone());
            if frame_ends {
                scan_out.end_frame(if unset { usual } else { window });
            }
        }
    }
}
