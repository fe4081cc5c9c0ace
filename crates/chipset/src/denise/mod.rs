//! Denise: plane words, sprites and colour registers turned into pixels and collisions.
//!
//! Nothing happens slot by slot. Writes and plane words are noted as they come, and the lines are drawn
//! when their frame ends. X is a lores position as DIWSTRT counts it: slot h is at X = 2h.
//!
//! Evidence: vAmiga. Pinned by the recorded programs' pictures. Not modelled: genlock, super-hires
//! and the ECS border bits.

mod checksum;
mod colours;
mod line;
mod painter;
mod record;
mod registers;
mod screen;
mod shifters;
mod sprites;
mod vector;

use std::ops::Range;

use blitbob_blitter::{Engine, Reg};
use blitbob_snapshot::{Stored, chips as form};

use self::line::Line;
pub(crate) use self::line::Shape;
use self::painter::Painter;
pub use self::record::{LineRecord, Painted};
use self::registers::{Registers, Write};
pub use self::screen::Screen;
use self::screen::{Raster, Window};
use self::shifters::Load;
pub(crate) use self::shifters::position;
use crate::arbiter::beam::Beam;
use crate::registers::names::{CLXCON, SPR0POS};

/// Positions in a line, with room for a last word that starts after its end.
const WIDTH: usize = 512;
/// The last position that Denise's counter reaches. A window's side beyond it is missed.
const LAST_X: u16 = 0x1C7;
/// The lines above this one are never drawn.
const FIRST_LINE: u16 = 26;

#[derive(Clone, Debug, Default)]
pub(crate) struct Denise {
    /// The present line, so far.
    line: Line,
    /// BPL1DAT to BPL6DAT. Fetched words reach them only while `wants_planes`, so a plane that is
    /// shown before its first fetch needs scan-out to have been on a frame earlier.
    data: [u16; 6],
    /// CLXDAT, but for what the raster has yet to tell.
    collisions: u16,
    /// The window's sides have been met since they were written, and no sprite is armed.
    settled: bool,
    /// Whether a picture or a collision depends on the planes' words.
    pub wants_planes: bool,
    raster: Option<Box<Raster>>,
    painter: Box<Painter>,
}

impl Denise {
    /// Takes a write in `slot`.
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16, slot: u16) {
        let lag = match reg {
            _ if reg >= Reg::COLOR00 => 0,
            // A sprite's position and control, then its data.
            _ if reg >= SPR0POS => 3 - (reg.0 >> 2 & 1),
            Reg::DIWSTRT | Reg::DIWSTOP => 2,
            Reg::BPLCON2 => 4,
            _ => 0,
        };
        let write = Write { x: 2 * slot + lag, reg: reg.0, value };
        let writes = &mut self.line.writes;
        writes.push(write);
        let later = writes.iter().rev().skip(1).take_while(|other| other.x > write.x).count();
        if later > 0 {
            let place = writes.len() - 1 - later;
            writes[place..].rotate_right(1);
        }
        self.wants_planes |= reg == CLXCON && sprites::chooses_planes(value);
    }

    /// A word for a plane's data register. One for the first plane loads the holding stage.
    #[inline]
    pub fn load(&mut self, plane: usize, slot: u16, word: u16) {
        self.line.split();
        self.data[plane] = word;
        if plane == 0 {
            self.line.loads.push(Load { slot, words: self.data });
        }
    }

    /// The words of a whole line, of which `row` gives a plane's from its first to the end of the RAM.
    /// Nothing, if they must be loaded one by one.
    #[inline]
    pub fn load_line<'a>(&mut self, shape: Shape, row: impl Fn(usize) -> &'a [u8]) -> Option<()> {
        self.line.loads.is_empty().then(|| self.line.whole.set(shape, row, &mut self.data))?
    }

    /// A write to a plane's data register.
    pub fn write_data(&mut self, plane: usize, slot: u16, word: u16) {
        self.load(plane, slot, word);
        self.settled = false;
    }

    /// BPLCON1 in a slot of this line.
    #[inline]
    pub fn scroll_in(&self, slot: u16) -> u16 {
        let write =
            self.line.writes.iter().rfind(|it| Reg(it.reg) == Reg::BPLCON1 && it.x <= 2 * slot);
        write.map_or(self.line.registers.scroll, |write| write.value)
    }

    /// Where the window opens and closes, as the line began.
    pub fn window_columns(&self) -> Range<u16> {
        self.line.registers.left..self.line.registers.right
    }

    /// CLXDAT. It learns of a line's collisions when the line ends.
    pub fn read_collisions(&mut self) -> u16 {
        self.settled = false;
        self.take_collisions();
        std::mem::take(&mut self.collisions) | 0x8000
    }

    fn take_collisions(&mut self) {
        if let Some(raster) = &mut self.raster {
            self.collisions |= raster.take_collisions(&mut self.painter);
        }
    }

    /// The line that is about to end. `first_fetch` is as for [`end_line`](Self::end_line).
    pub fn record(&self, first_fetch: Option<u16>) -> LineRecord {
        let Line { registers, writes, loads, whole, .. } = &self.line;
        LineRecord {
            registers: registers.clone(),
            writes: writes.clone(),
            loads: loads.iter().copied().chain(whole.loads()).collect(),
            first_load: self.line.first_load(first_fetch),
        }
    }

    /// The twelve-bit colour registers, with every write so far.
    pub fn colours(&self) -> [u16; 32] {
        let mut registers = self.line.registers.clone();
        registers.pass(&self.line.writes);
        registers.palette
    }

    pub fn set_scan_out(&mut self, on: bool, beam: &Beam, engine: Engine) {
        if on != self.raster.is_some() {
            self.take_collisions();
            self.raster = on.then(|| Box::new(Raster::new(beam.line, engine == Engine::Stepped)));
        }
        self.wants_planes |= on || sprites::chooses_planes(self.line.registers.clxcon);
    }

    pub fn screen(&self) -> Option<&Screen> {
        self.raster.as_ref()?.screen.as_ref()
    }

    /// The CRC-32 of the screen's pixels, which is worked out again only where they have been drawn anew.
    pub fn screen_crc(&self) -> Option<u32> {
        self.raster.as_ref()?.crc()
    }

    /// Its part of a machine snapshot.
    pub fn store(&self) -> form::Denise {
        let untold = self.raster.as_ref().map(|raster| raster.collisions(&mut Painter::default()));
        form::Denise {
            registers: self.line.registers.store(),
            writes: self.line.writes.store(),
            data: self.data,
            collisions: self.collisions | untold.unwrap_or(0),
        }
    }

    /// Nothing, if it could never be in that state.
    pub fn restore(form: form::Denise) -> Option<Self> {
        let form::Denise { registers, writes, data, collisions } = form;
        let (mut registers, writes) =
            (Registers::restore(registers), Vec::<Write>::restore(writes));
        registers.palette = registers.palette.map(|colour| colour & 0x0FFF);
        let in_line = |write: &Write| usize::from(write.x) < WIDTH;
        (writes.is_sorted_by_key(|write| write.x) && writes.iter().all(in_line)).then(|| Self {
            wants_planes: sprites::chooses_planes(registers.clxcon),
            line: Line { registers, writes, ..Line::default() },
            data,
            collisions,
            ..Self::default()
        })
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        self.wants_planes || !self.settled || !self.line.writes.is_empty()
    }

    /// Ends the line. `first_fetch` is the slot in which DMA first loaded the holding stage, and
    /// `lines` are the window's first and the one after its last.
    #[inline(never)]
    pub fn end_line(&mut self, beam: &Beam, first_fetch: Option<u16>, lines: (u16, u16)) {
        let line = &mut self.line;
        line.first_load = line.first_load(first_fetch);
        line.is_drawn = beam.line >= FIRST_LINE;
        line.is_shown = self.wants_planes && line.is_drawn && line.has_words();
        if let Some(raster) = &mut self.raster {
            raster.keep(beam.line, line);
            line.registers.pass(&line.writes);
            if first_fetch.is_some() || line.is_shown {
                let Registers { left, right, .. } = line.registers;
                raster.include(Window::new(lines, left, right, beam.video));
            }
            self.settled = false;
        } else {
            self.collisions |= self.painter.collisions(line);
            line.registers.pass(&line.writes);
            self.settled = line.writes.is_empty()
                && !line.registers.sprites.shows()
                && (self.collisions & 1 != 0 || line.is_drawn);
            self.wants_planes = sprites::chooses_planes(line.registers.clxcon);
        }
        line.writes.clear();
        line.loads.clear();
        line.whole.clear();
    }

    pub fn end_frame(&mut self, lines: (u16, u16), beam: &Beam) {
        if let Some(raster) = &mut self.raster {
            let Registers { left, right, .. } = self.line.registers;
            let window = Window::new(lines, left, right, beam.video);
            self.collisions |= raster.end_frame(window, beam, &mut self.painter);
        }
    }
}
