//! Logging what the display fetches, with like lines joined into bands.

use blitbob_blitter::{ChipAddr, Slots};

use crate::{Chipset, Detail, Event, denise};

/// Consecutive lines that were fetched alike.
#[derive(Clone, Debug, Default)]
pub(crate) struct Band {
    /// None, if there is no band.
    rows: u16,
    line: u16,
    at: Slots,
    totals: [(u8, u8); 6],
    hires: bool,
    /// The slot of its first load, and the scroll then.
    load: (u16, u16),
    starts: [ChipAddr; 6],
    steps: [u32; 6],
    /// The pointers after its last line.
    next: [ChipAddr; 6],
}

impl Band {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.rows > 0
    }
}

impl Chipset {
    /// Follows a line whose fetches have all been made.
    #[inline]
    pub(crate) fn log_fetches(&mut self) {
        let (planes, band) = (&self.planes, &mut self.log.band);
        let slot = planes.plan.groups.start + if planes.plan.hires { 3 } else { 7 };
        let load = (slot, self.denise.scroll_in(slot));
        let goes_on = band.rows > 0
            && band.load == load
            && band.line + band.rows == self.beam.line
            && (band.totals, band.hires) == (planes.plan.totals, planes.plan.hires)
            && (0..6).all(|plane| {
                band.steps[plane] == planes.line_step(plane)
                    && band.next[plane] + band.steps[plane] == planes.pointers[plane]
            });
        if goes_on {
            band.rows += 1;
            band.next = planes.pointers;
        } else {
            self.begin_band(load);
        }
    }

    #[inline(never)]
    fn begin_band(&mut self, load: (u16, u16)) {
        self.end_band();
        let (planes, plan) = (&self.planes, &self.planes.plan);
        let steps = std::array::from_fn(|plane| planes.line_step(plane));
        self.log.band = Band {
            rows: 1,
            line: self.beam.line,
            at: self.beam.time_of(plan.groups.start.midpoint(plan.groups.end)),
            totals: plan.totals,
            hires: plan.hires,
            load,
            starts: std::array::from_fn(|n| planes.pointers[n] + steps[n].wrapping_neg()),
            steps,
            next: planes.pointers,
        };
        // A close look needs each line, in its place among the slots.
        if self.log.detail == Detail::Slots || self.log.profiles {
            self.end_band();
        }
    }

    pub(crate) fn end_band(&mut self) {
        let (band, rows) = (&self.log.band, self.log.band.rows);
        for (plane, &(words, _)) in
            band.totals.iter().enumerate().filter(|it| it.1.0 > 0 && rows > 0)
        {
            self.log.events.push(Event::PlaneFetched {
                at: band.at,
                line: band.line,
                plane: plane as u8,
                address: self.ram.place(band.starts[plane]),
                bytes: 2 * u32::from(words),
                place: 2 * denise::position(
                    band.load.0,
                    band.load.1 >> (4 * (plane % 2)) & 15,
                    band.hires,
                ),
                hires: band.hires,
                rows,
                stride: band.steps[plane],
            });
        }
        self.log.band.rows = 0;
    }
}
