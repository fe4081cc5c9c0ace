//! The display: two Copper lists, one running while the other is prepared.

use blitbob_blitter::{ChipAddr, Reg};

use crate::blit::write_pointer;
use crate::error::{Result, require};
use crate::field::{poke, private_fields};
use crate::stage::{self, LISTED, Stage};
use crate::strip::WRAP;
use crate::system::DISPLAY;
use crate::{DisplayMode, Helios, Host, Slice};

private_fields! { 0;
    /// The two bits below.
    FLAGS: u16,
    /// Which list COP1LC points to.
    SECOND_LIST: bool,
    => LISTS
}
const STARTED: u16 = 1;
/// The window ends where the slices do.
const FITTED: u16 = 2;
/// No slice takes more than 56 instructions, nor the rest more than 8.
const LIST_SIZE: u32 = 4 * (56 * Slice::MAX_INSTALLED as u32 + 8);
pub(crate) const SIZE: u32 = LISTS + 2 * LIST_SIZE;

/// DMACON: set DMAEN, BPLEN and COPEN.
const DISPLAY_ON: u16 = 0x8380;
/// BPLCON0 with no planes.
const BLANK: u16 = 0x0200;
const HIRES: u16 = 0x8000;
const HAM: u16 = 0x0800;
const FIRST_LINE: i32 = 44;
const END_LINE: i32 = 300;
/// DIWSTOP cannot name an earlier line.
const EARLIEST_END_LINE: i32 = 128;
const LEFT_EDGE: i32 = 0x81;
/// The time of what comes before any WAIT.
const TOP: (i32, u16) = (-1, 0);

/// A Copper list being written.
struct List {
    /// Each with the line and the slot for which the last WAIT before it waits.
    instructions: Vec<((i32, u16), [u16; 2])>,
    waits_for: (i32, u16),
    end_line: i32,
}

impl List {
    fn set(&mut self, reg: Reg, value: u16) {
        self.instructions.push((self.waits_for, [reg.0, value]));
    }

    fn wait_for(&mut self, line: i32) {
        self.waits_for = (line, 0);
        self.instructions.push((self.waits_for, [(line as u16) << 8 | 1, 0xFFFE]));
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
            self.instructions.push((self.waits_for, instruction));
        }
    }

    /// In order of time. The Copper compares only eight bits of the line.
    fn finish(mut self) -> Vec<[u16; 2]> {
        self.instructions.sort_by_key(|(time, _)| *time);
        let wrap = self.instructions.iter().position(|((line, _), _)| *line > 255);
        let mut list: Vec<_> =
            self.instructions.into_iter().map(|(_, instruction)| instruction).collect();
        if let Some(place) = wrap {
            list.insert(place, WRAP);
        }
        list.push([0xFFFF, 0xFFFE]);
        list
    }

    /// Everything about a slice but BPLCON0, which is returned. It takes less than a line.
    fn prepare(&mut self, stage: &Stage, mode: DisplayMode, palette: &[[u8; 3]]) -> u16 {
        let Stage { raster, view, .. } = stage;
        for (index, colour) in (0..32.min(1 << raster.depth)).zip(palette) {
            self.set(Reg(Reg::COLOR00.0 + 2 * index), blitbob_planar::register_of(*colour));
        }
        // Eight slots fetch 16 lores pixels: one word of each plane, or two in hires.
        let (scale, start) = if mode == DisplayMode::Hires { (2, 0x3C) } else { (1, 0x38) };
        let width = ((view.width + scale - 1) / scale).min(320);
        let hidden = view.x % 16 / scale;
        let early = i32::from(hidden != 0);
        // A DDFSTOP that equals DDFSTRT is missed, so the fewest groups are two.
        let groups = ((width + 15) / 16 + early).max(2);
        let delay = early * (16 / scale - hidden);
        let first_word = view.x / 16 - early * (scale - 1);
        let start = start - 8 * early;
        let right_edge = (LEFT_EDGE + width).max(0x100);
        self.set(Reg::DIWSTOP, (self.end_line << 8 | right_edge & 0xFF) as u16);
        self.set(Reg::DDFSTRT, start as u16);
        self.set(Reg::DDFSTOP, (start + 8 * (groups - 1)) as u16);
        self.set(Reg::BPLCON1, (delay * 0x11) as u16);
        for modulo in [Reg::BPL1MOD, Reg::BPL2MOD] {
            self.set(modulo, (raster.stride - 2 * scale * groups) as u16);
        }
        for (index, &plane) in (0..raster.depth.into()).zip(&raster.planes) {
            let at = plane + (view.y * raster.stride + 2 * first_word) as u32;
            self.set(Reg(Reg::BPL1PTH.0 + 4 * index), (at.0 >> 16) as u16);
            self.set(Reg(Reg::BPL1PTH.0 + 4 * index + 2), at.0 as u16);
        }
        let mode = match mode {
            DisplayMode::Lores => 0,
            DisplayMode::Hires => HIRES,
            DisplayMode::Ham => HAM,
        };
        BLANK | mode | u16::from(raster.depth) << 12
    }
}

fn finished<H: Host + ?Sized>(host: &H, slice: Slice) -> Result<Stage> {
    Stage::load(host, slice, stage::finished_buffer(host, slice))
}

fn build<H: Host + ?Sized>(
    host: &mut H,
    at: ChipAddr,
    slices: &[Slice],
    strips: &[Vec<[u16; 2]>],
    is_fitted: bool,
) -> Result {
    let mut end_line = END_LINE;
    if is_fitted {
        let heights = slices.iter().map(|&slice| Ok(finished(host, slice)?.view.height + 1));
        end_line =
            (FIRST_LINE - 1 + heights.sum::<Result<i32>>()?).clamp(EARLIEST_END_LINE, END_LINE);
    }
    let mut list = List { instructions: Vec::with_capacity(64), waits_for: TOP, end_line };
    list.set(Reg::BPLCON0, BLANK);
    list.set(Reg::DIWSTRT, (FIRST_LINE << 8 | LEFT_EDGE) as u16);
    let mut line = FIRST_LINE;
    for &slice in slices {
        let stage = finished(host, slice)?;
        let bplcon0 = list.prepare(&stage, slice.mode(host)?, slice.palette(host)?);
        if line > FIRST_LINE {
            list.wait_for(line);
        }
        list.set(Reg::BPLCON0, bplcon0);
        line += stage.view.height;
        if line >= END_LINE {
            break;
        }
        // One line without planes leaves the Copper time to prepare the next slice.
        list.wait_for(line);
        list.set(Reg::BPLCON0, BLANK);
        line += 1;
    }
    for strip in strips {
        list.add_strip(strip);
    }
    let (list, most) = (list.finish(), LIST_SIZE as usize / 4);
    require(list.len() <= most, || {
        format!("the slices and strips need {} Copper instructions, of at most {most}", list.len())
    })?;
    for (index, &word) in (0..).zip(list.as_flattened()) {
        poke(host, at + 2 * index, word);
    }
    Ok(())
}

impl Helios {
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
        let list = display + LISTS + u32::from(second) * LIST_SIZE;
        let listed = LISTED[usize::from(second)];
        let mut stale = slices.is_empty();
        for &slice in slices {
            let Stage { view, buffer, .. } = finished(host, slice)?;
            let shown = ((view.x << 16 | view.y) as u32) << 2 | (buffer as u32 + 1);
            stale |= listed.get(host, slice.0) != shown;
            listed.set(host, slice.0, shown);
        }
        if stale {
            build(host, list, slices, &self.linked_strips(host)?, flags & FITTED != 0)?;
        }
        SECOND_LIST.set(host, display, second);
        write_pointer(host, Reg::COP1LCH, list);
        if flags & STARTED == 0 {
            FLAGS.set(host, display, flags | STARTED);
            // Without the jump the Copper would start wherever it last stood.
            host.write_register(Reg::COPJMP1, 0);
            host.write_register(Reg::DMACON, DISPLAY_ON);
        }
        Ok(())
    }
}
