//! Handing a rectangle of words to a kernel, if that cannot be told from stepping.
//!
//! A kernel reads and writes whole chunks, while the chip writes each word after the fetches for
//! the next. The two agree as long as no fetch would see a word written within the rectangle.

use super::Kernels;
use super::rows::{Job, MARGIN, Walk};
use crate::control::Con1;
use crate::state::{A, B, C, D, Pulse, State};
use crate::{Agnus, Channel, ChipAddr, Ram, Word};

const SOURCES: [Channel; 3] = [Channel::A, Channel::B, Channel::C];

/// Whole rows, or a part of one, or any words if the rows follow one another with no edges.
#[derive(Clone, Copy)]
struct Block {
    columns: u16,
    rows: u16,
}

/// A channel's way through a block, in words.
#[derive(Clone, Copy, Default)]
struct Route {
    walk: Walk,
    /// From its first word to its last.
    length: isize,
    lowest: isize,
    highest: isize,
}

/// The words of RAM that a kernel may use.
#[derive(Clone, Copy)]
struct Space {
    size: isize,
    /// The bits of a word's number that count.
    mirror: usize,
}

impl Space {
    #[inline(always)]
    fn of<W>(ram: &Ram<W>, agnus: Agnus) -> Self {
        let below = ram.period.wrapping_sub(1);
        Self {
            size: ram.words.len().min(agnus.reach() as usize / 2) as isize,
            mirror: if ram.period & below == 0 { below } else { usize::MAX },
        }
    }

    #[inline(always)]
    fn place(self, address: ChipAddr) -> isize {
        ((address.0 as usize / 2) & self.mirror) as isize
    }

    #[inline(always)]
    fn holds(self, route: &Route) -> bool {
        route.lowest >= MARGIN && route.highest + MARGIN < self.size
    }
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
        let forward = |words: isize| if descending { -words } else { words };
        let (lead, stride) = (forward(source.at - target.at), forward(target.stride));
        if self.rows == 1 {
            return lead >= 0;
        }
        let row = self.columns as isize;
        let side_by_side = || (row..=stride - row).contains(&lead.rem_euclid(stride));
        source.stride == target.stride && stride >= row && (lead >= 0 || side_by_side())
    }
}

impl State {
    /// Does up to `words` words and says how many, or `None` if the present row must be stepped.
    /// Knowing the direction beforehand spares a small blit much of its set-up.
    #[inline(never)]
    pub(crate) fn leap_area<const DESCENDING: bool, W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        words: u32,
        kernels: Kernels,
    ) -> Option<u32> {
        self.leap_area_inline::<DESCENDING, W>(ram, words, kernels)
    }

    /// The same for a caller that has just started the blit, where most of the set-up falls away.
    #[inline(always)]
    pub(crate) fn leap_area_inline<const DESCENDING: bool, W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        words: u32,
        kernels: Kernels,
    ) -> Option<u32> {
        let width = self.late.now().width;
        let in_row = words.min((width - self.column).into()) as u16;
        let ragged = self.column != 0 || words != self.words_left();
        let columns =
            if ragged && self.has_no_edges() { words.min(1 << 14) as u16 } else { in_row };
        let rows = if columns != width || self.column != 0 {
            1
        } else if words == self.words_left() {
            self.late.now().height - self.row
        } else {
            (words / u32::from(width)) as u16
        };
        let block = Block { columns, rows };
        let Some(routes) = self.plan::<DESCENDING, W>(ram, block) else {
            let is_more = words > in_row.into();
            return is_more.then(|| self.leap_row::<DESCENDING, W>(ram, in_row, kernels))?;
        };
        self.run_block::<DESCENDING, W>(ram, block, &routes, kernels);
        Some(u32::from(block.columns) * u32::from(block.rows))
    }

    #[cold]
    #[inline(never)]
    fn leap_row<const DESCENDING: bool, W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        words: u16,
        kernels: Kernels,
    ) -> Option<u32> {
        self.leap_area::<DESCENDING, W>(ram, words.into(), kernels)
    }

    /// Whether the end of a row changes nothing in what is read and written.
    #[inline]
    fn has_no_edges(&self) -> bool {
        let (modulos, minterm) = (self.late.now().modulos, self.con0.minterm());
        Channel::ALL.iter().all(|&it| modulos[it as usize] == 0 || !self.con0.uses(it))
            && (self.first_mask & self.last_mask == !0 || minterm >> 4 == minterm & 15)
            && !self.con1.fills()
    }

    #[inline]
    fn result_is_pending(&self) -> bool {
        self.con0.uses(Channel::D) && (self.d_due || self.word_ended.is_coming())
    }

    /// Works out where each channel goes in RAM, if that is safe for a kernel.
    #[inline(always)]
    fn plan<const DESCENDING: bool, W: Word>(
        &self,
        ram: &Ram<W>,
        block: Block,
    ) -> Option<[Route; 4]> {
        let space = Space::of(ram, self.agnus);
        let (writes, pending) = (self.con0.uses(Channel::D), self.result_is_pending());
        let lag = if pending { self.distance(Channel::D, self.column == 0) } else { 0 };
        let first = space.place(self.offset(self.pointers[D], lag));
        let target = self.route::<DESCENDING>(block, Channel::D, first);
        // Rows may overlap, as long as the last word is written only once.
        let stride = if DESCENDING { -target.walk.stride } else { target.walk.stride };
        let rows_overlap = block.rows > 1 && stride <= 0 && -stride < block.columns as isize;
        // The pending result is written before the first fetch instead of after it.
        let early_write = if pending { space.place(self.pointers[D]) } else { -1 };
        let mut safe = !writes || space.holds(&target) && !rows_overlap && early_write < space.size;
        let routes = [
            self.source_route::<DESCENDING>(block, Channel::A, space),
            self.source_route::<DESCENDING>(block, Channel::B, space),
            self.source_route::<DESCENDING>(block, Channel::C, space),
            target,
        ];
        for channel in SOURCES {
            let source = &routes[channel as usize];
            safe &= !self.con0.uses(channel)
                || space.holds(source)
                    && source.walk.at != early_write
                    && (!writes || block.reads_only_old_words(source, &target, DESCENDING));
        }
        safe.then_some(routes)
    }

    #[inline(always)]
    fn source_route<const DESCENDING: bool>(
        &self,
        block: Block,
        channel: Channel,
        space: Space,
    ) -> Route {
        if self.con0.uses(channel) {
            self.route::<DESCENDING>(block, channel, space.place(self.pointers[channel as usize]))
        } else {
            Route::default()
        }
    }

    /// For a channel that begins with the word `at`.
    #[inline(always)]
    fn route<const DESCENDING: bool>(&self, block: Block, channel: Channel, at: isize) -> Route {
        let (late, way) = (self.late.now(), if DESCENDING { -1 } else { 1 });
        let along = way * (block.columns as isize - 1);
        let stride = way * (late.width as isize + (late.modulos[channel as usize] >> 1) as isize);
        let down = (block.rows as isize - 1) * stride;
        let (top, bottom) = if down < 0 { (at + down, at) } else { (at, at + down) };
        let (lowest, highest) =
            if DESCENDING { (top + along, bottom) } else { (top, bottom + along) };
        Route { walk: Walk { at, stride }, length: down + along, lowest, highest }
    }

    #[inline(always)]
    fn run_block<const DESCENDING: bool, W: Word>(
        &mut self,
        ram: &mut Ram<W>,
        block: Block,
        routes: &[Route; 4],
        kernels: Kernels,
    ) {
        if self.result_is_pending() {
            self.write_result(ram);
        }
        let width = self.late.now().width;
        let (rows_passed, last_column) = match self.column + block.columns - 1 {
            column if column < width => (0, column),
            column => (column / width, column % width),
        };
        let ends_row = last_column + 1 == width;
        let job = self.job(block, routes, ends_row);

        // The latches end up with the last words fetched, which the kernel may overwrite.
        let (ram, step) = (&mut *ram.words, if DESCENDING { -1 } else { 1 });
        for channel in SOURCES {
            if self.con0.uses(channel) {
                let Route { walk, length, .. } = routes[channel as usize];
                if channel == Channel::B && (block.columns > 1 || block.rows > 1) {
                    let back = if block.columns > 1 { step } else { walk.stride };
                    self.previous_b = ram[(walk.at + length - back) as usize].value();
                }
                self.load(channel, ram[(walk.at + length) as usize].value());
                self.move_pointer(channel, 2 * length as i32 + self.distance(channel, ends_row));
            }
        }
        self.previous_a = self.data[A] & self.edge_mask(last_column == 0, ends_row);

        // The last result is not due yet, so the word under it is put back.
        let last = (routes[D].walk.at + routes[D].length) as usize;
        let covered = job.writes.then(|| ram[last]);
        let outcome =
            if DESCENDING { W::descend(ram, &job, kernels) } else { W::ascend(ram, &job, kernels) };
        if let Some(word) = covered {
            ram[last] = word;
        }
        if self.con0.uses(Channel::D) {
            self.move_pointer(Channel::D, 2 * routes[D].length as i32);
        }

        self.result = outcome.last;
        self.fill_carry = outcome.fill_carry;
        self.zero_seen = self.zero && outcome.zero_before_last;
        self.zero = self.zero_seen && outcome.last == 0;
        self.word_ended = Pulse::JUST_SENT;
        if ends_row {
            self.markers = 0;
            self.end_rows(block.rows + rows_passed);
        } else {
            self.column = last_column + 1;
            self.row += rows_passed;
            self.fill_carry =
                if rows_passed > 0 { self.con1.has(Con1::FCI) } else { self.fill_carry };
        }
    }

    #[inline]
    fn job(&self, block: Block, routes: &[Route; 4], ends_row: bool) -> Job {
        let (con0, con1) = (self.con0, self.con1);
        Job {
            walks: [routes[A].walk, routes[B].walk, routes[C].walk, routes[D].walk],
            columns: block.columns.into(),
            rows: block.rows.into(),
            minterm: con0.minterm(),
            reads: [con0.uses(Channel::A), con0.uses(Channel::B), con0.uses(Channel::C)],
            writes: con0.uses(Channel::D) && !con1.has(Con1::DOFF),
            constants: [self.data[A], self.shifted_b, self.data[C]],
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
