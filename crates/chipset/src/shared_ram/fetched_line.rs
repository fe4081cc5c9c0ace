//! A line that the display has fetched, for a probe to look at.

use blitbob_blitter::Blitter;
use blitbob_blitter::{ChipAddr, Slots};

use super::SharedRam;
use crate::arbiter::Arbiter;
use crate::denise::{self, Denise};

/// What lines that are fetched alike have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineShape {
    totals: [[u8; 2]; 6],
    /// Whether a bit is one hires pixel wide rather than two.
    pub hires: bool,
    first_load: u16,
    scroll: u16,
}

impl LineShape {
    /// How many bytes a plane fetches. Planes count from 0.
    pub fn bytes(&self, plane: usize) -> u32 {
        2 * u32::from(self.totals[plane][0])
    }

    /// Where a plane's first bit shows, in hires pixels: twice the window's coordinate.
    pub fn place(&self, plane: usize) -> u16 {
        2 * denise::position(self.first_load, self.scroll >> (4 * (plane % 2)) & 15, self.hires)
    }
}

/// A line whose fetches have all been made.
pub struct FetchedLine<'a> {
    pub(super) shared: &'a SharedRam,
    pub(super) slots: &'a Arbiter,
    pub(super) denise: &'a Denise,
}

impl FetchedLine<'_> {
    /// The raster line.
    #[inline]
    pub fn number(&self) -> u16 {
        self.slots.beam().line
    }

    /// About when: the middle of the fetches.
    pub fn time(&self) -> Slots {
        let groups = &self.slots.plan().groups;
        self.slots.beam().time_of(groups.start.midpoint(groups.end))
    }

    /// How many of the slots in a span of time the line's fetches have taken.
    pub fn slots_within(&self, span: &std::ops::Range<Slots>) -> u64 {
        let (fetches, beam) = (&self.slots.plan().fetches, self.slots.beam());
        let before = |time: Slots| {
            fetches
                .partition_point(|it| beam.time_of(it.slot) < time.min(beam.line_end() - Slots(1)))
        };
        (before(span.end) - before(span.start)) as u64
    }

    /// How it was fetched.
    #[inline]
    pub fn shape(&self) -> LineShape {
        let plan = self.slots.plan();
        let first_load = plan.groups.start + if plan.hires { 3 } else { 7 };
        LineShape {
            totals: plan.totals,
            hires: plan.hires,
            first_load,
            scroll: self.denise.scroll_in(first_load),
        }
    }

    /// How far it has moved each plane's pointer, with the modulo.
    #[inline]
    pub fn steps(&self) -> [u32; 6] {
        self.shared.planes.steps()
    }

    /// Where it has left the pointers.
    #[inline]
    pub fn pointers(&self) -> [ChipAddr; 6] {
        self.shared.planes.pointers
    }

    /// The blitter, which has caught up if it could write what was fetched.
    pub fn blitter(&self) -> &Blitter {
        self.shared.blitter.chip()
    }

    /// The words of a plane of which any pixel is inside the window, with their addresses.
    pub fn visible_words(&self, plane: usize) -> impl Iterator<Item = (ChipAddr, u16)> {
        let (shape, start, window) =
            (self.shape(), self.start(plane), self.denise.window_columns());
        let width = if shape.hires { 16 } else { 32 };
        let is_visible = move |word: &u32| {
            let left = u32::from(shape.place(plane)) + word * width;
            left < 2 * u32::from(window.end) && left + width > 2 * u32::from(window.start)
        };
        let addresses =
            (0..shape.bytes(plane) / 2).filter(is_visible).map(move |word| start + 2 * word);
        addresses.map(|address| (self.shared.ram.place(address), self.shared.ram.word(address)))
    }

    /// A plane's first word.
    pub fn start(&self, plane: usize) -> ChipAddr {
        self.shared.ram.place(self.pointers()[plane] + self.steps()[plane].wrapping_neg())
    }
}
