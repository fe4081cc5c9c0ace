//! The display: two Copper lists, one running while the other is prepared.

use crate::field::{NULL, peek};
use crate::stage::band;
use blitbob_blitter::{ChipAddr, Reg};
use std::ops::Range;

use crate::blit::write_pointer;
use crate::error::{Result, require};
use crate::field::{poke, private_fields};
use crate::stage::{LISTED, Stage};
use crate::strip::WRAP;
use crate::system::DISPLAY;
use crate::{DisplayMode, Helios, Host, Slice};

private_fields! { 0;
/// The two bits below.
FLAGS: u16,
/// Which list COP1LC points to.
SECOND_LIST: bool,
=> pub(crate) LISTS }
const STARTED: u16 = 1;
/// The window ends where the slices do.
const FITTED: u16 = 2;
/// No slice takes more than 56 instructions, nor the rest more than 8.
pub(crate) const LIST_SIZE: u32 = 4 * (56 * Slice::MAX_INSTALLED as u32 + 8);
pub(crate) const SIZE: u32 = LISTS + 2 * LIST_SIZE;

/// DMACON: set DMAEN, BPLEN and COPEN.
const DISPLAY_ON: u16 = 0x8380;
/// BPLCON0 with no planes.
const BLANK: u16 = 0x0200;
const HIRES: u16 = 0x8000;
const HAM: u16 = 0x0800;
const DUAL: u16 = 0x0400;
/// DMACON: set SPREN.
const SPRITES_ON: u16 = 0x8020;
const SPR0PTH: Reg = Reg(0x120);
const BPLCON2: Reg = Reg(0x104);
/// No band begins before the vertical blank has ended.
const EARLIEST_LINE: i32 = 26;
pub(crate) const FIRST_LINE: i32 = 44;
const END_LINE: i32 = 300;
/// DIWSTOP cannot name an earlier line.
const EARLIEST_END_LINE: i32 = 128;
pub(crate) const LEFT_EDGE: i32 = 0x81;
/// The time of what comes before any WAIT.
const TOP: (i32, u16) = (-1, 0);

/// An instruction of a list that is being written.
struct Instruction {
    /// The line and the slot for which the last WAIT before it waits.
    time: (i32, u16),
    words: [u16; 2],
    /// The slice whose view is placed by the MOVEs from this one on.
    places: Option<Slice>,
}

/// A Copper list being written.
struct List {
    instructions: Vec<Instruction>,
    waits_for: (i32, u16),
    end_line: i32,
    has_sprites: bool,
}

/// Which planes of the display a slice fills.
#[derive(Clone, Copy)]
enum Playfield {
    Only,
    Front,
    /// With the delay of the front one.
    Rear(i32),
}

impl List {
    fn push(&mut self, words: [u16; 2]) {
        self.instructions.push(Instruction { time: self.waits_for, words, places: None });
    }

    fn set(&mut self, reg: Reg, value: u16) {
        self.push([reg.0, value]);
    }

    fn point(&mut self, high: Reg, at: ChipAddr) {
        self.set(high, (at.0 >> 16) as u16);
        self.set(Reg(high.0 + 2), at.0 as u16);
    }

    fn wait_for(&mut self, line: i32) {
        self.waits_for = (line, 0);
        self.push([(line as u16) << 8 | 1, 0xFFFE]);
    }

    fn add_strip(&mut self, strip: &[[u16; 2]]) {
        let mut past = 0;
        self.waits_for = TOP;
        for &instruction @ [first, _] in strip {
            if instruction == WRAP {
                past = 256;
                continue;
            } else if first & 1 != 0 {
                self.waits_for = (past + i32::from(first >> 8), first & 0xFE);
            }
            self.push(instruction);
        }
    }

    /// In order of time. The Copper compares only eight bits of the line.
    fn finish(mut self) -> Vec<Instruction> {
        self.instructions.sort_by_key(|it| it.time);
        if let Some(place) = self.instructions.iter().position(|it| it.time.0 > 255) {
            self.instructions.insert(place, Instruction { time: TOP, words: WRAP, places: None });
        }
        self.push([0xFFFF, 0xFFFE]);
        self.instructions
    }

    /// Everything about a band but BPLCON0, which is returned. It takes less than a line.
    fn prepare<H: Host + ?Sized>(&mut self, host: &H, stage: &Stage) -> Result<u16> {
        let slice = stage.slice;
        let mode = slice.mode(host)?;
        let rear =
            slice.playfields(host).map(|[_, rear]| Stage::finished(host, rear)).transpose()?;
        let colours = match rear {
            _ if self.has_sprites => 32,
            Some(_) => 16,
            None => 32.min(1 << stage.raster.depth),
        };
        let palette = (0..colours).zip(slice.palette(host)?);
        let mut colours = palette.map(|(index, colour)| {
            (Reg(Reg::COLOR00.0 + 2 * index), blitbob_planar::register_of(*colour))
        });
        // The border's colour comes first. The others must not hold up DDFSTOP until the beam has passed it.
        if let Some((reg, colour)) = colours.next() {
            self.set(reg, colour);
        }
        let scale = if mode == DisplayMode::Hires { 2 } else { 1 };
        let width = ((stage.view.width + scale - 1) / scale).min(320);
        let right_edge = (LEFT_EDGE + width).max(0x100);
        self.set(Reg::DIWSTOP, (self.end_line << 8 | right_edge & 0xFF) as u16);
        if rear.is_some() || self.has_sprites {
            self.set(BPLCON2, band::BPLCON2.get(host, slice.0));
        }
        let planes = if let Some(rear) = &rear {
            let delay = self.place_view(stage, [scale, width], Playfield::Front);
            self.place_view(rear, [scale, width], Playfield::Rear(delay));
            DUAL | u16::from(stage.raster.depth + rear.raster.depth).min(6) << 12
        } else {
            self.place_view(stage, [scale, width], Playfield::Only);
            u16::from(stage.raster.depth) << 12
        };
        colours.for_each(|(reg, colour)| self.set(reg, colour));
        let mode = match mode {
            DisplayMode::Lores => 0,
            DisplayMode::Hires => HIRES,
            DisplayMode::Ham => HAM,
        };
        Ok(BLANK | mode | planes)
    }

    /// The MOVEs that `PlaceView` in display.s changes. Gives the delay. A pixel is 1 over `scale`
    /// of a lores one, and `width` is in those.
    fn place_view(&mut self, stage: &Stage, [scale, width]: [i32; 2], field: Playfield) -> i32 {
        let Stage { raster, view, .. } = stage;
        let hidden = view.x % 16 / scale;
        // Two playfields share their fetch, so both always begin early.
        let early = i32::from(hidden != 0 || !matches!(field, Playfield::Only));
        // Eight slots fetch 16 lores pixels: one word of each plane, or two in hires. A DDFSTOP
        // that equals DDFSTRT is missed, so the fewest groups are two.
        let groups = ((width + 15) / 16 + early).max(2);
        let delay = (16 / scale - hidden) % (16 / scale);
        let first_word = view.x / 16 - early * (scale - i32::from(hidden != 0));
        let start = if scale == 2 { 0x3C } else { 0x38 } - 8 * early;
        let (other_delay, modulos, first_plane, step) = match field {
            Playfield::Only => (delay, [Reg::BPL1MOD, Reg::BPL2MOD], 0, 1),
            Playfield::Front => (delay, [Reg::BPL1MOD; 2], 0, 2),
            Playfield::Rear(front) => (front, [Reg::BPL2MOD; 2], 1, 2),
        };
        let words = [Reg::DDFSTRT.0, start as u16];
        self.instructions.push(Instruction {
            time: self.waits_for,
            words,
            places: Some(stage.slice),
        });
        self.set(Reg::DDFSTOP, (start + 8 * (groups - 1)) as u16);
        self.set(Reg::BPLCON1, (delay << 4 | other_delay) as u16);
        for modulo in modulos {
            self.set(modulo, (raster.stride - 2 * scale * groups) as u16);
        }
        for (index, &plane) in
            (first_plane..6).step_by(step).zip(&raster.planes[..raster.depth.into()])
        {
            self.point(
                Reg(Reg::BPL1PTH.0 + 4 * index),
                plane + (view.y * raster.stride + 2 * first_word) as u32,
            );
        }
        delay
    }
}

/// Each band's finished buffer, and its lines. One line between two leaves the Copper time to
/// prepare the next.
fn lay_out<H: Host + ?Sized>(host: &H, bands: &[Slice]) -> Result<Vec<(Stage, Range<i32>)>> {
    let mut laid: Vec<(Stage, Range<i32>)> = Vec::with_capacity(bands.len());
    for &slice in bands {
        let stage = Stage::finished(host, slice)?;
        let wanted = i32::from(band::TOP_LINE.get(host, slice.0));
        let top = match laid.last() {
            Some((_, above)) => wanted.max(above.end + 1),
            None if wanted < EARLIEST_LINE => FIRST_LINE,
            None => wanted,
        };
        laid.push((stage, top..top + stage.view.height));
    }
    Ok(laid)
}

impl Helios {
    fn list(self, second: bool) -> ChipAddr {
        self.0 + DISPLAY + LISTS + u32::from(second) * LIST_SIZE
    }

    /// Writes one of the two lists afresh.
    pub(crate) fn build_list<H: Host + ?Sized>(self, host: &mut H, second: bool) -> Result {
        let bands = lay_out(host, &self.bands(host)?)?;
        let last_line =
            bands.last().map_or(0, |(_, lines)| lines.end).clamp(EARLIEST_END_LINE, END_LINE);
        let end_line =
            if FLAGS.get(host, self.0 + DISPLAY) & FITTED == 0 { END_LINE } else { last_line };
        let first_line = bands.first().map_or(FIRST_LINE, |(_, lines)| lines.start.min(FIRST_LINE));
        let sprites = self.sprite_pointers(host);
        let mut list = List {
            instructions: Vec::with_capacity(64),
            waits_for: TOP,
            end_line,
            has_sprites: sprites.is_some(),
        };
        if let Some(sprites) = sprites {
            (0..).zip(sprites).for_each(|(n, at)| list.point(Reg(SPR0PTH.0 + 4 * n), at));
            list.set(Reg::DMACON, SPRITES_ON);
        }
        list.set(Reg::BPLCON0, BLANK);
        list.set(Reg::DIWSTRT, (first_line << 8 | LEFT_EDGE) as u16);
        for (stage, lines) in bands.iter().take_while(|(_, lines)| lines.start <= END_LINE) {
            let bplcon0 = list.prepare(host, stage)?;
            if lines.start > first_line {
                list.wait_for(lines.start);
            }
            list.set(Reg::BPLCON0, bplcon0);
            if lines.end < END_LINE {
                list.wait_for(lines.end);
                list.set(Reg::BPLCON0, BLANK);
            }
        }
        for strip in self.linked_strips(host)? {
            list.add_strip(&strip);
        }
        // The last long is not the list's: see `EXTRAS`.
        let (list, most) = (list.finish(), LIST_SIZE as usize / 4 - 1);
        require(list.len() <= most, || {
            format!(
                "the slices and strips need {} Copper instructions, of at most {most}",
                list.len()
            )
        })?;
        let moves = band::MOVES[usize::from(second)];
        self.slices(host)?.iter().for_each(|slice| moves.set(host, slice.0, NULL));
        for (n, Instruction { words: [first, last], places, .. }) in (0..).zip(list) {
            let at = self.list(second) + 4 * n;
            poke(host, at, u32::from(first) << 16 | u32::from(last));
            if let Some(slice) = places {
                moves.set(host, slice.0, at);
            }
        }
        Ok(())
    }

    /// Makes the list that is shown next, if more has changed than the 68000 code's swap changes.
    pub(crate) fn renew_next_list<H: Host + ?Sized>(self, host: &mut H) -> Result {
        let second = !SECOND_LIST.get(host, self.0 + DISPLAY);
        let is_stale = |slice: &Slice| LISTED[usize::from(second)].get(host, slice.0) == 0;
        if self.slices(host)?.iter().any(is_stale) { self.build_list(host, second) } else { Ok(()) }
    }

    /// Brings the sprites' pointers up to date, in each list that begins with them.
    pub(crate) fn point_at_sprites<H: Host + ?Sized>(self, host: &mut H) {
        let Some(sprites) = self.sprite_pointers(host) else { return };
        for list in [false, true].map(|second| self.list(second)) {
            if peek::<u16, H>(host, list) == SPR0PTH.0 {
                for (n, at) in (0..).zip(sprites) {
                    poke(host, list + 8 * n + 2, (at.0 >> 16) as u16);
                    poke(host, list + 8 * n + 6, at.0 as u16);
                }
            }
        }
    }

    /// Makes the display window only as high as the slices, for a program that makes its own.
    pub fn fit_window<H: Host + ?Sized>(self, host: &mut H) {
        let display = self.0 + DISPLAY;
        FLAGS.set(host, display, FLAGS.get(host, display) | FITTED);
    }

    /// Shows each slice's finished buffer from the next vertical blank.
    pub(crate) fn show<H: Host + ?Sized>(self, host: &mut H, slices: &[Slice]) -> Result {
        let display = self.0 + DISPLAY;
        let flags = FLAGS.get(host, display);
        let second = !SECOND_LIST.get(host, display);

        let listed = LISTED[usize::from(second)];
        let mut stale = slices.is_empty();
        for &slice in slices {
            let Stage { view, buffer, .. } = Stage::finished(host, slice)?;
            let shown = ((view.x << 16 | view.y) as u32) << 2 | (buffer as u32 + 1);
            // A program may store in the BPLCON2 of two playfields at any time.
            stale |= listed.get(host, slice.0) != shown || slice.playfields(host).is_some();
            listed.set(host, slice.0, shown);
        }
        if stale {
            self.build_list(host, second)?;
        }
        SECOND_LIST.set(host, display, second);
        write_pointer(host, Reg::COP1LCH, self.list(second));
        if flags & STARTED == 0 {
            FLAGS.set(host, display, flags | STARTED);
            // Without the jump the Copper would start wherever it last stood.
            host.write_register(Reg::COPJMP1, 0);
            host.write_register(Reg::DMACON, DISPLAY_ON);
        }
        Ok(())
    }
}
