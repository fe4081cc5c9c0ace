//! Handing a rectangle of words to a kernel, if that cannot be told from stepping.
//!
//! A kernel reads and writes whole chunks, while the chip writes each word after the fetches for
//! the next. The two agree as long as no fetch would see a word written within the rectangle.

use super::Kernels;
use super::rows::{self, Job, MARGIN, Walk};
use crate::control::Con1;
use crate::state::{Pulse, State};
use crate::{Channel, ChipAddr, Memory};

const SOURCES: [Channel; 3] = [Channel::A, Channel::B, Channel::C];
const D: usize = Channel::D as usize;

/// Whole rows, or a part of one.
#[derive(Clone, Copy)]
struct Block {
    columns: u16,
    rows: u16,
}

/// A channel's way through a block.
#[derive(Clone, Copy, Default)]
struct Route {
    walk: Walk,
    /// From its first word to its last.
    length: isize,
    lowest: isize,
    highest: isize,
}

impl Block {
    /// Whether no word of `source` is fetched after `target` has written it.
    #[inline(always)]
    fn reads_only_old_words(self, source: &Route, target: &Route, descending: bool) -> bool {
        if source.highest < target.lowest || target.highest < source.lowest {
            return true;
        }
        // From here on, distances count in the blit's direction.
        let (source, target) = (source.walk, target.walk);
        let forward = |bytes: isize| if descending { -bytes } else { bytes };
        let (lead, stride) = (forward(source.at - target.at), forward(target.stride));
        if self.rows == 1 {
            return lead >= 0;
        }
        let row = 2 * self.columns as isize;
        let side_by_side = || (row..=stride - row).contains(&lead.rem_euclid(stride));
        source.stride == target.stride && stride >= row && (lead >= 0 || side_by_side())
    }
}

impl State {
    /// Does up to `words` words and says how many, or `None` if the present row must be stepped.
    /// Knowing the direction beforehand spares a small blit much of its set-up.
    #[inline(never)]
    pub(crate) fn leap_area<const DESCENDING: bool>(
        &mut self,
        ram: &mut [u8],
        words: u32,
        kernels: Kernels,
    ) -> Option<u32> {
        let width = self.late.now().width;
        let columns = words.min((width - self.column).into()) as u16;
        let rows = if columns < width {
            1
        } else if words == self.words_left() {
            self.late.now().height - self.row
        } else {
            (words / u32::from(width)) as u16
        };
        let (mut block, mut routes) = (Block { columns, rows }, [Route::default(); 4]);
        while !self.plan::<DESCENDING>(ram.len(), block, &mut routes) {
            if block.rows == 1 {
                return None;
            }
            block.rows = 1;
        }
        self.run_block::<DESCENDING>(ram, block, &routes, kernels);
        Some(u32::from(block.columns) * u32::from(block.rows))
    }

    #[inline]
    fn result_is_pending(&self) -> bool {
        self.con0.uses(Channel::D) && (self.d_due || self.word_ended.is_coming())
    }

    /// Works out where each channel goes in RAM, and says whether that is safe for a kernel.
    #[inline(always)]
    fn plan<const DESCENDING: bool>(
        &self,
        ram_len: usize,
        block: Block,
        routes: &mut [Route; 4],
    ) -> bool {
        let late = self.late.now();
        let forward = |bytes: isize| if DESCENDING { -bytes } else { bytes };
        let size = ram_len.min(self.agnus.reach() as usize);
        let mirror =
            if size & size.wrapping_sub(1) == 0 { size.wrapping_sub(1) } else { usize::MAX };
        let place = |address: ChipAddr| (address.0 as usize & mirror) as isize;
        let along = forward(2 * (block.columns as isize - 1));
        let route = |channel: Channel, address: ChipAddr| {
            let at = place(address);
            let stride = forward(2 * late.width as isize + late.modulos[channel as usize] as isize);
            let down = (block.rows as isize - 1) * stride;
            let (top, bottom) = if down < 0 { (at + down, at) } else { (at, at + down) };
            let (lowest, highest) =
                if DESCENDING { (top + along, bottom) } else { (top, bottom + along) };
            Route { walk: Walk { at, stride }, length: down + along, lowest, highest }
        };
        let inside =
            |route: &Route| route.lowest >= MARGIN && route.highest + MARGIN < size as isize;

        let (writes, pending) = (self.con0.uses(Channel::D), self.result_is_pending());
        let lag = if pending { self.distance(Channel::D, self.column == 0) } else { 0 };
        let target = route(Channel::D, self.offset(self.pointers[D], lag));
        let rows_overlap = block.rows > 1 && target.walk.stride.abs() < 2 * block.columns as isize;
        // The pending result is written before the first fetch instead of after it.
        let early_write = if pending { place(self.pointers[D]) } else { -1 };
        let mut safe =
            !writes || inside(&target) && !rows_overlap && early_write < size as isize - 1;
        routes[D] = target;
        for channel in SOURCES {
            if self.con0.uses(channel) {
                let source = route(channel, self.pointers[channel as usize]);
                safe &= inside(&source)
                    && source.walk.at != early_write
                    && (!writes || block.reads_only_old_words(&source, &target, DESCENDING));
                routes[channel as usize] = source;
            }
        }
        safe
    }

    #[inline(always)]
    fn run_block<const DESCENDING: bool>(
        &mut self,
        ram: &mut [u8],
        block: Block,
        routes: &[Route; 4],
        kernels: Kernels,
    ) {
        if self.result_is_pending() {
            self.write_result(ram);
        }
        let ends_row = self.column + block.columns == self.late.now().width;
        let job = self.job(block, routes, ends_row);

        // The latches end up with the last words fetched, which the kernel may overwrite.
        let address = |at: isize| ChipAddr(at as u32);
        let step = if DESCENDING { -2 } else { 2 };
        for channel in SOURCES {
            if self.con0.uses(channel) {
                let Route { walk, length, .. } = routes[channel as usize];
                if channel == Channel::B && (block.columns > 1 || block.rows > 1) {
                    let back = if block.columns > 1 { step } else { walk.stride };
                    self.previous_b = ram.read_word(address(walk.at + length - back));
                }
                self.load(channel, ram.read_word(address(walk.at + length)));
                self.move_pointer(channel, length as i32 + self.distance(channel, ends_row));
            }
        }
        self.previous_a = self.data[0] & self.edge_mask(self.column + block.columns == 1, ends_row);

        // The last result is not due yet, so the word under it is put back.
        let last = address(routes[D].walk.at + routes[D].length);
        let covered = job.writes.then(|| ram.read_word(last));
        let outcome = rows::run::<DESCENDING>(ram, &job, kernels);
        if let Some(word) = covered {
            ram.write_word(last, word);
        }
        if self.con0.uses(Channel::D) {
            self.move_pointer(Channel::D, routes[D].length as i32);
        }

        self.result = outcome.last;
        self.fill_carry = outcome.fill_carry;
        self.zero_seen = self.zero && outcome.zero_before_last;
        self.zero = self.zero_seen && outcome.last == 0;
        self.word_ended = Pulse::JUST_SENT;
        if ends_row {
            self.markers = 0;
            self.end_rows(block.rows);
        } else {
            self.column += block.columns;
        }
    }

    #[inline]
    fn job(&self, block: Block, routes: &[Route; 4], ends_row: bool) -> Job {
        let (con0, con1) = (self.con0, self.con1);
        Job {
            walks: [routes[0].walk, routes[1].walk, routes[2].walk, routes[D].walk],
            columns: block.columns.into(),
            rows: block.rows.into(),
            minterm: con0.minterm(),
            reads: [con0.uses(Channel::A), con0.uses(Channel::B), con0.uses(Channel::C)],
            writes: con0.uses(Channel::D) && !con1.has(Con1::DOFF),
            constants: [self.data[0], self.shifted_b, self.data[2]],
            first_mask: self.edge_mask(self.column == 0, false),
            last_mask: self.edge_mask(false, ends_row),
            shift_a: con0.shift(),
            shift_b: con1.shift(),
            previous_a: self.previous_a,
            previous_b: self.previous_b,
            fills: con1.fills(),
            exclusive: con1.has(Con1::EFE),
            fill_carry: self.fill_carry,
            row_carry: con1.has(Con1::FCI),
        }
    }
}
