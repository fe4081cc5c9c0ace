//! Denise: plane words, sprites and colour registers turned into pixels and collisions.
//!
//! Nothing happens slot by slot. Writes and plane words are noted as they come, and a line is drawn
//! when it ends. X is a lores position as DIWSTRT counts it: slot h is at X = 2h.
//!
//! Evidence: vAmiga. Pinned by the recorded programs' pictures. Not modelled: genlock, super-hires
//! and the ECS border bits.

mod colours;
mod drawn;
mod record;
mod screen;
mod shifters;
mod sprites;
mod vector;

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_snapshot::{chips as form, stored, stored_newtype};

use self::colours::Palette;
use self::drawn::{Outcome, WholeLine};
pub use self::record::{LineRecord, Painted};
pub use self::screen::Screen;
use self::screen::{Raster, Window};
pub(crate) use self::shifters::position;
use self::shifters::{Load, Shifting};
use self::sprites::{SpriteLine, SpriteRegisters};
use crate::arbiter::beam::Beam;
use crate::registers::names::{CLXCON, SPR0POS};

/// Positions in a line, with room for a last word that starts after its end.
const WIDTH: usize = 512;
/// The last position that Denise's counter reaches. A window's side beyond it is missed.
const LAST_X: u16 = 0x1C7;
/// The lines above this one are never drawn.
const FIRST_LINE: u16 = 26;

/// BPLCON0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mode(pub u16);

impl Mode {
    fn hires(self) -> bool {
        self.0 & 0x8000 != 0
    }

    fn ham(self) -> bool {
        self.0 & 0x8800 == 0x0800
    }

    fn dual_playfield(self) -> bool {
        self.0 & 0x0400 != 0
    }
}

/// The registers, as far as the line has been drawn.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Registers {
    palette: Palette,
    mode: Mode,
    /// BPLCON1 and BPLCON2.
    scroll: u16,
    priority: u16,
    /// Where the window opens and closes.
    left: u16,
    right: u16,
    window_open: bool,
    sprites: [SpriteRegisters; 8],
    clxcon: u16,
}

impl Registers {
    #[inline]
    fn set(&mut self, reg: Reg, value: u16) {
        match reg {
            _ if reg >= Reg::COLOR00 => self.palette.set(usize::from(reg.0 / 2 % 32), value),
            _ if reg >= SPR0POS => self.sprites[usize::from(reg.0 / 8 % 8)].set(reg, value),
            Reg::BPLCON0 => self.mode = Mode(value),
            Reg::BPLCON1 => self.scroll = value,
            Reg::BPLCON2 => self.priority = value,
            Reg::DIWSTRT => self.left = value & 0xFF,
            Reg::DIWSTOP => self.right = value & 0xFF | 0x100,
            CLXCON => self.clxcon = value,
            _ => {}
        }
    }

    /// Opens or closes the window if `x` is one of its sides, and gives the next side after it.
    #[inline]
    fn meet_window(&mut self, x: u16) -> u16 {
        let right = if self.right <= LAST_X { self.right.max(0x100) } else { u16::MAX };
        self.window_open = (self.window_open || x == self.left) && x != right;
        [self.left, right].into_iter().find(|&side| side > x).unwrap_or(u16::MAX)
    }
}

/// A write, and the position from which it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Write {
    x: u16,
    reg: u16,
    value: u16,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Denise {
    registers: Registers,
    /// This line's writes, in the order of their positions.
    writes: Vec<Write>,
    /// BPL1DAT to BPL6DAT. Fetched words reach them only while `wants_planes`, so a plane that is
    /// shown before its first fetch needs scan-out to have been on a frame earlier.
    data: [u16; 6],
    /// This line's loads of the holding stage.
    loads: Vec<Load>,
    /// Or else all of them at once.
    whole: WholeLine,
    collisions: u16,
    /// The window's sides have been met since they were written, and no sprite is armed.
    settled: bool,
    /// Whether a picture or a collision depends on the planes' words.
    pub wants_planes: bool,
    raster: Option<Box<Raster>>,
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
        let later = self.writes.iter().rev().take_while(|other| other.x > write.x).count();
        self.writes.insert(self.writes.len() - later, write);
        self.wants_planes |= reg == CLXCON && sprites::chooses_planes(value);
    }

    /// A word for a plane's data register. One for the first plane loads the holding stage.
    #[inline]
    pub fn load(&mut self, plane: usize, slot: u16, word: u16) {
        self.whole.move_into(&mut self.loads);
        self.data[plane] = word;
        if plane == 0 {
            self.loads.push(Load { slot, words: self.data });
        }
    }

    /// The words of a whole line: the loads are `period` slots apart from slot `first` on.
    #[inline]
    pub fn load_line(&mut self, first: u16, period: u16, rows: [&[[u8; 2]]; 6]) {
        self.whole.set(first, period, rows, &mut self.data);
        if !self.loads.is_empty() {
            self.whole.move_into(&mut self.loads);
        }
    }

    /// A write to a plane's data register.
    pub fn write_data(&mut self, plane: usize, slot: u16, word: u16) {
        self.load(plane, slot, word);
        self.settled = false;
    }

    /// BPLCON1 in a slot of this line.
    #[inline]
    pub fn scroll_in(&self, slot: u16) -> u16 {
        let write = self.writes.iter().rfind(|it| Reg(it.reg) == Reg::BPLCON1 && it.x <= 2 * slot);
        write.map_or(self.registers.scroll, |write| write.value)
    }

    /// Where the window opens and closes, as the line began.
    pub fn window_columns(&self) -> Range<u16> {
        self.registers.left..self.registers.right
    }

    /// CLXDAT. It learns of a line's collisions when the line ends.
    pub fn read_collisions(&mut self) -> u16 {
        self.settled = false;
        std::mem::take(&mut self.collisions) | 0x8000
    }

    /// The line that is about to be drawn. `first_fetch` is as for [`end_line`](Self::end_line).
    pub fn record(&self, first_fetch: Option<u16>) -> LineRecord {
        let mut loads = self.loads.clone();
        self.whole.add_to(&mut loads);
        LineRecord {
            registers: self.registers.clone(),
            writes: self.writes.clone(),
            loads,
            first_load: self.first_load(first_fetch),
        }
    }

    #[inline]
    fn first_load(&self, first_fetch: Option<u16>) -> Option<u16> {
        self.loads
            .first()
            .map(|load| load.slot)
            .into_iter()
            .chain(first_fetch)
            .chain(self.whole.first_slot())
            .min()
    }

    /// The twelve-bit colour registers, with every write so far.
    pub fn colours(&self) -> [u16; 32] {
        let mut registers = self.registers.clone();
        self.writes.iter().for_each(|write| registers.set(Reg(write.reg), write.value));
        registers.palette.registers
    }

    pub fn set_scan_out(&mut self, on: bool) {
        if on != self.raster.is_some() {
            self.raster = on.then(Box::default);
        }
        self.wants_planes |= on || sprites::chooses_planes(self.registers.clxcon);
    }

    pub fn screen(&self) -> Option<&Screen> {
        self.raster.as_ref()?.screen.as_ref()
    }

    /// The CRC-32 of the screen's pixels, which is worked out again only when one has been drawn anew.
    pub fn screen_crc(&self) -> Option<u32> {
        self.raster.as_ref()?.crc()
    }

    /// Makes a saved state usable, or says that it cannot be.
    pub fn resume(&mut self) -> bool {
        self.wants_planes = sprites::chooses_planes(self.registers.clxcon);
        let in_line = |write: &Write| usize::from(write.x) < WIDTH;
        self.writes.is_sorted_by_key(|write| write.x) && self.writes.iter().all(in_line)
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        self.wants_planes || !self.settled || !self.writes.is_empty()
    }

    /// Draws the line. `first_fetch` is the slot in which DMA first loaded the holding stage, and
    /// `lines` are the window's first and the one after its last.
    #[inline(never)]
    pub fn end_line(&mut self, beam: &Beam, first_fetch: Option<u16>, lines: (u16, u16)) {
        let first_load = self.first_load(first_fetch);
        let drawn = beam.line >= FIRST_LINE;
        let shown = self.wants_planes
            && drawn
            && (!self.loads.is_empty() || self.whole.first_slot().is_some());
        self.collisions |= self.draw_if_changed(beam.line, first_load, shown);

        let registers = &self.registers;
        if let Some(raster) = self.raster.as_mut().filter(|_| first_fetch.is_some() || shown) {
            raster.include(Window::new(lines, registers.left, registers.right, beam.video));
        }
        let changed = !self.writes.is_empty();
        self.settled = !changed
            && registers.sprites.iter().all(|sprite| !sprite.shows())
            && (self.collisions & 1 != 0 || drawn);
        self.wants_planes = self.raster.is_some() || sprites::chooses_planes(registers.clxcon);
        self.writes.clear();
        self.loads.clear();
        self.whole.clear();
    }

    /// Leaves the last frame's line in the raster, if this one is made of the same. Gives its collisions.
    #[inline]
    fn draw_if_changed(&mut self, line: u16, first_load: Option<u16>, shown: bool) -> u16 {
        let Some(raster) =
            self.raster.as_mut().filter(|_| self.loads.is_empty() && self.wants_planes)
        else {
            self.raster.iter_mut().for_each(|raster| raster.drawn(line).forget());
            self.whole.move_into(&mut self.loads);
            return self.draw(line, first_load, shown).collisions;
        };
        if let Some(outcome) =
            raster.drawn(line).repeats(&self.registers, &self.writes, &self.whole, first_load)
        {
            raster.keep_row(line, outcome.hires);
            self.writes.iter().for_each(|write| self.registers.set(Reg(write.reg), write.value));
            self.registers.window_open = outcome.window_open;
            return outcome.collisions;
        }
        self.whole.add_to(&mut self.loads);
        let outcome = self.draw(line, first_load, shown);
        self.raster.iter_mut().for_each(|raster| raster.drawn(line).outcome = Some(outcome));
        outcome.collisions
    }

    #[inline(never)]
    fn draw(&mut self, line: u16, first_load: Option<u16>, shown: bool) -> Outcome {
        let drawn = line >= FIRST_LINE;
        let shifting = Shifting::new(self.registers.mode, self.registers.scroll, &self.writes);
        let mut planes = [0; 2 * WIDTH];
        let hires = shown && shifting.shift(&self.loads, &mut planes);
        let planes = &planes;

        let mut row = self.raster.as_mut().map(|raster| raster.row(line, hires));
        let mut sprites = SpriteLine::new(first_load.filter(|_| drawn));
        let (registers, mut writes) = (&mut self.registers, self.writes.iter().peekable());
        let (mut x, mut held, mut collisions) = (0, 0, 0);
        while usize::from(x) < WIDTH {
            while let Some(write) = writes.next_if(|write| write.x <= x) {
                registers.set(Reg(write.reg), write.value);
            }
            let next_write = writes.peek().map_or(WIDTH as u16, |write| write.x);
            let end = registers.meet_window(x).min(next_write);
            let span: Range<usize> = x.into()..end.into();
            sprites.start(&registers.sprites, &span);
            if registers.window_open && drawn {
                collisions |=
                    sprites.collide(registers.clxcon, registers.mode, planes, hires, &span);
            }
            if let Some(row) = &mut row {
                let columns = span.start << u8::from(hires)..span.end << u8::from(hires);
                let pixels = &mut row[columns.clone()];
                if registers.window_open && shown {
                    colours::paint(registers, &planes[columns], pixels, &mut held);
                    sprites.paint(registers, planes, hires, &span, row);
                } else {
                    held = registers.palette.paint_border(pixels);
                }
            }
            x = end;
        }

        Outcome { hires, window_open: registers.window_open, collisions }
    }

    pub fn end_frame(&mut self, lines: (u16, u16), beam: &Beam) {
        if let Some(raster) = &mut self.raster {
            let Registers { left, right, .. } = self.registers;
            raster.end_frame(Window::new(lines, left, right, beam.video), beam);
        }
    }
}

stored!(Denise as form::Denise { registers, writes, data, collisions; ..Self::default() });
stored!(Registers as form::DeniseRegisters {
    palette, mode, scroll, priority, left, right, window_open, sprites, clxcon
});
stored!(Write as form::DeniseWrite { x, reg, value });
stored_newtype!(Mode(u16));
