//! From rectangles of pixels to blitter registers.
//!
//! A blit has one shift and two edge masks, and its shifter carries from row to row. A [`Span`] is
//! a run of columns for which those are enough: exactly its pixels reach the target, and no word
//! beside it is written. Most rectangles are one span. One cut off at the left edge is two.

use blitbob_blitter::{ChipAddr, Reg};

use crate::bitmap::Raster;
use crate::field::NULL;
use crate::{Event, Host, Purpose, Rect};

const USE_A: u16 = 0x0800;
const USE_B: u16 = 0x0400;
const USE_C: u16 = 0x0200;
const USE_D: u16 = 0x0100;
pub(crate) const ALL_CHANNELS: u16 = USE_A | USE_B | USE_C | USE_D;
/// The minterm that takes B where A is set, and C elsewhere.
pub(crate) const COOKIE_CUT: u16 = 0xCA;
/// BLTCON0 for D = A.
const COPY: u16 = USE_A | USE_D | 0xF0;
/// BLTCON0 for D = A or C.
pub(crate) const SET: u16 = USE_A | USE_C | USE_D | 0xFA;
/// BLTCON0 for D = C and not A.
pub(crate) const CLEAR: u16 = USE_A | USE_C | USE_D | 0x0A;
/// BLTCON0 for A and C, written nowhere.
const TEST: u16 = USE_A | USE_C | 0xA0;
const DESC: u16 = 0x0002;

/// The widest run that still fits BLTSIZE's 64 words when shifted.
pub(crate) const MAX_WIDTH: i32 = 1008;
pub(crate) const MAX_HEIGHT: i32 = 1024;

/// The pointer and modulo registers of A, B, C and D.
const CHANNELS: [(u16, Reg, Reg); 4] = [
    (USE_A, Reg::BLTAPTH, Reg::BLTAMOD),
    (USE_B, Reg::BLTBPTH, Reg::BLTBMOD),
    (USE_C, Reg::BLTCPTH, Reg::BLTCMOD),
    (USE_D, Reg::BLTDPTH, Reg::BLTDMOD),
];

/// What one blit of each plane does.
#[derive(Clone, Copy)]
struct Span {
    /// The source's and the target's first word, as (word, row).
    starts: [[i32; 2]; 2],
    words: i32,
    rows: i32,
    shift: u16,
    descending: bool,
    masks: [u16; 2],
}

impl Span {
    /// The blit that moves the pixels at `from` to `to`, if a single one can.
    #[inline]
    fn new([x, y]: [i32; 2], to: Rect) -> Option<Self> {
        // Unused bits before and after the pixels, in the source's words and in the target's.
        let (before, after) = (x & 15, -(x + to.width) & 15);
        let (to_before, to_after) = (to.x & 15, -to.right() & 15);
        let words = (to_before + to.width + to_after) / 16;
        let spills = words > (before + to.width + after) / 16;
        let (head, tail) = (0xFFFF >> before, 0xFFFF << after);
        // A word to spill into uses up the last mask, so the far edge must not need one.
        let (descending, shift, masks) = if before <= to_before && (!spills || after == 0) {
            (false, to_before - before, [head, if spills { 0 } else { tail }])
        } else if after <= to_after && (!spills || before == 0) {
            (true, to_after - after, [tail, if spills { 0 } else { head }])
        } else {
            return None;
        };
        let (across, down) = if descending { (to.width - 1, to.height - 1) } else { (0, 0) };
        let starts = [[x, y], [to.x, to.y]].map(|[x, y]| [(x + across) >> 4, y + down]);
        Some(Self { starts, words, rows: to.height, shift: shift as u16, descending, masks })
    }

    #[inline]
    fn size(&self) -> u16 {
        (self.rows << 6 | self.words & 63) as u16
    }
}

/// One plane's BLTCON0 without the shift, and the planes of A, of B, and of C and D.
pub(crate) type Layer = (u16, [ChipAddr; 3]);

/// A rectangle to be moved in several planes. Its source or its target starts on a word.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub purpose: Purpose,
    pub object: Option<ChipAddr>,
    /// The source's top left pixel.
    pub from: [i32; 2],
    pub to: Rect,
}

impl Transfer {
    pub fn set_up(from: [i32; 2], to: Rect) -> Self {
        Self { purpose: Purpose::SetUp, object: None, from, to }
    }

    /// Copies every plane. Both ends start on a word; the rest of the last word is cleared.
    #[inline]
    pub fn copy<H: Host + ?Sized>(&self, host: &mut H, source: &Raster, target: &Raster) {
        self.run(host, [source.stride, 0, target.stride], target.depth, |plane| {
            (COPY, [source.planes[plane], NULL, target.planes[plane]])
        });
    }

    /// ORs each plane into the same plane of a blank target.
    pub fn cut<H: Host + ?Sized>(&self, host: &mut H, source: &Raster, target: &Raster) {
        self.run(host, [source.stride, 0, target.stride], target.depth, |plane| {
            (SET, [source.planes[plane], NULL, target.planes[plane]])
        });
    }

    /// Makes the target's first plane the OR of all planes. Both ends start on a word.
    pub fn flatten<H: Host + ?Sized>(&self, host: &mut H, source: &Raster, target: &Raster) {
        self.run(host, [source.stride, 0, target.stride], source.depth, |plane| {
            (if plane == 0 { COPY } else { SET }, [source.planes[plane], NULL, target.planes[0]])
        });
    }

    /// Whether the first planes of both have a set pixel in common.
    pub fn touches<H: Host + ?Sized>(&self, host: &mut H, a: &Raster, c: &Raster) -> bool {
        let mut touches = false;
        self.spans(|span| {
            if !touches {
                let layer = |_| (TEST, [a.planes[0], NULL, c.planes[0]]);
                self.start(host, span, [a.stride, 0, c.stride], 1, &layer);
                touches = !host.wait_blitter();
            }
        });
        touches
    }

    /// Starts the blits, leaves the last one running, and returns its BLTSIZE and BLTDMOD.
    #[inline]
    pub fn run<H: Host + ?Sized>(
        &self,
        host: &mut H,
        strides: [i32; 3],
        depth: u8,
        layer: impl Fn(usize) -> Layer,
    ) -> (u16, i16) {
        let mut last = (0, 0);
        self.spans(|span| {
            self.start(host, span, strides, depth, &layer);
            last = (span.size(), (strides[2] - 2 * span.words) as i16);
        });
        last
    }

    #[inline]
    fn spans(&self, mut each: impl FnMut(&Span)) {
        let mut down = 0;
        while down < self.to.height {
            let rows = (self.to.height - down).min(MAX_HEIGHT);
            let mut across = 0;
            while across < self.to.width {
                let from = [self.from[0] + across, self.from[1] + down];
                let mut to = Rect::new(self.to.x + across, self.to.y + down, 0, rows);
                // Once the rest of its first source word is done, any run is one span.
                let widths = [MAX_WIDTH, 16 - (from[0] & 15)];
                let span = widths.into_iter().find_map(|most| {
                    to.width = (self.to.width - across).min(most);
                    Span::new(from, to)
                });
                debug_assert!(span.is_some(), "neither end starts on a word");
                span.iter().for_each(&mut each);
                across += to.width;
            }
            down += rows;
        }
    }

    /// Blits one span in each plane, writing only the registers that change between planes.
    #[inline]
    fn start<H: Host + ?Sized>(
        &self,
        host: &mut H,
        span: &Span,
        [a, b, target]: [i32; 3],
        depth: u8,
        layer: &impl Fn(usize) -> Layer,
    ) {
        let strides = [a, b, target, target];
        let (mut last_control, mut modulos_set) = (None, 0);
        for plane in 0..depth {
            let (control, [a, b, target]) = layer(plane.into());
            host.wait_blitter();
            host.note(Event::Blit { purpose: self.purpose, object: self.object, plane });
            if last_control.replace(control) != Some(control) {
                host.write_register(Reg::BLTCON0, span.shift << 12 | control);
            }
            if plane == 0 {
                let direction = if span.descending { DESC } else { 0 };
                host.write_register(Reg::BLTCON1, span.shift << 12 | direction);
                host.write_register(Reg::BLTAFWM, span.masks[0]);
                host.write_register(Reg::BLTALWM, span.masks[1]);
            }
            for (channel, base) in [a, b, target, target].into_iter().enumerate() {
                let (used, pointer, modulo) = CHANNELS[channel];
                if control & used == 0 {
                    continue;
                }
                if modulos_set & used == 0 {
                    host.write_register(modulo, (strides[channel] - 2 * span.words) as u16);
                }
                let [word, row] = span.starts[channel / 2];
                write_pointer(host, pointer, base + (row * strides[channel] + 2 * word) as u32);
            }
            modulos_set |= control;
            host.write_register(Reg::BLTSIZE, span.size());
        }
    }
}

#[inline]
pub(crate) fn write_pointer<H: Host + ?Sized>(host: &mut H, high: Reg, at: ChipAddr) {
    host.write_register(high, (at.0 >> 16) as u16);
    host.write_register(Reg(high.0 + 2), at.0 as u16);
}
