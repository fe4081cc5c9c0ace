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

impl Block {
    /// The lowest and highest word of a walk.
    #[inline]
    fn extent(self, walk: Walk, step: isize) -> (isize, isize) {
        let down = (self.rows as isize - 1) * walk.stride;
        let along = (self.columns as isize - 1) * step;
        (walk.at + down.min(0) + along.min(0), walk.at + down.max(0) + along.max(0))
    }

    /// Whether no word of `source` is fetched after `target` has written it.
    #[inline]
    fn reads_only_old_words(self, source: Walk, target: Walk, step: isize) -> bool {
        let ((low, high), (target_low, target_high)) =
            (self.extent(source, step), self.extent(target, step));
        if high < target_low || target_high < low {
            return true;
        }
        // From here on, distances count in the blit's direction.
        let forward = |bytes: isize| bytes * step.signum();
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
    #[inline]
    pub(crate) fn leap_area(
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
        let mut block = Block { columns, rows };
        let walks = loop {
            match self.plan(ram.len(), block) {
                Some(walks) => break walks,
                None if block.rows > 1 => block.rows = 1,
                None => return None,
            }
        };
        self.run_block(ram, block, walks, kernels);
        Some(u32::from(block.columns) * u32::from(block.rows))
    }

    #[inline]
    fn result_is_pending(&self) -> bool {
        self.con0.uses(Channel::D) && (self.d_due || self.word_ended.is_coming())
    }

    #[inline]
    fn word_step(&self) -> isize {
        self.distance(Channel::A, false) as isize
    }

    /// Where each channel goes in `ram`, if the block is safe for a kernel.
    #[inline]
    fn plan(&self, ram_len: usize, block: Block) -> Option<[Walk; 4]> {
        let step = self.word_step();
        let size = ram_len.min(self.agnus.reach() as usize);
        let mirror = if size.is_power_of_two() { size - 1 } else { usize::MAX };
        let place = |address: ChipAddr| (address.0 as usize & mirror) as isize;
        let walk = |channel: Channel, address: ChipAddr| {
            let row_end = self.distance(channel, true) as isize;
            let stride = (self.late.now().width as isize - 1) * step + row_end;
            let walk = Walk { at: place(address), stride };
            let (low, high) = block.extent(walk, step);
            let inside = low >= MARGIN && high + MARGIN < size as isize;
            (inside || !self.con0.uses(channel)).then_some(walk)
        };

        let pending = self.result_is_pending();
        let lag = if pending { self.distance(Channel::D, self.column == 0) } else { 0 };
        let target = walk(Channel::D, self.offset(self.pointers[D], lag))?;
        let writes = self.con0.uses(Channel::D);
        let rows_overlap = block.rows > 1 && target.stride.abs() < 2 * block.columns as isize;
        if writes && (rows_overlap || pending && place(self.pointers[D]) >= size as isize - 1) {
            return None;
        }
        let mut walks = [target; 4];
        for channel in SOURCES {
            if self.con0.uses(channel) {
                let source = walk(channel, self.pointers[channel as usize])?;
                // The pending result is written before the first fetch instead of after it.
                let overtaken = pending && source.at == place(self.pointers[D]);
                if writes && (overtaken || !block.reads_only_old_words(source, target, step)) {
                    return None;
                }
                walks[channel as usize] = source;
            }
        }
        Some(walks)
    }

    #[inline]
    fn run_block(&mut self, ram: &mut [u8], block: Block, walks: [Walk; 4], kernels: Kernels) {
        if self.result_is_pending() {
            self.write_result(ram);
        }
        let step = self.word_step();
        let (columns, rows) = (block.columns as isize, block.rows as isize);
        let ends_row = self.column + block.columns == self.late.now().width;
        let job = self.job(block, walks, ends_row);

        // The latches end up with the last words fetched, which the kernel may overwrite.
        let to_last = |walk: Walk| (rows - 1) * walk.stride + (columns - 1) * step;
        let address = |at: isize| ChipAddr(at as u32);
        for channel in SOURCES {
            if self.con0.uses(channel) {
                let walk = walks[channel as usize];
                let last = walk.at + to_last(walk);
                if channel == Channel::B && columns * rows > 1 {
                    let before = last - if columns > 1 { step } else { walk.stride };
                    self.previous_b = ram.read_word(address(before));
                }
                self.load(channel, ram.read_word(address(last)));
                self.move_pointer(channel, to_last(walk) as i32 + self.distance(channel, ends_row));
            }
        }
        self.previous_a = self.data[0] & self.edge_mask(self.column + block.columns == 1, ends_row);

        // The last result is not due yet, so the word under it is put back.
        let last = address(walks[D].at + to_last(walks[D]));
        let covered = job.writes.then(|| ram.read_word(last));
        let outcome = rows::run(ram, &job, kernels);
        if let Some(word) = covered {
            ram.write_word(last, word);
        }
        if self.con0.uses(Channel::D) {
            self.move_pointer(Channel::D, to_last(walks[D]) as i32);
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
    fn job(&self, block: Block, walks: [Walk; 4], ends_row: bool) -> Job {
        let (con0, con1) = (self.con0, self.con1);
        Job {
            walks,
            columns: block.columns.into(),
            rows: block.rows.into(),
            descending: con1.has(Con1::DESC),
            minterm: con0.minterm(),
            reads: [con0.uses(Channel::A), con0.uses(Channel::B), con0.uses(Channel::C)],
            writes: con0.uses(Channel::D) && !con1.has(Con1::DOFF),
            constants: [self.data[0], self.shifted_b, self.data[2]],
            first_mask: self.edge_mask(self.column == 0, false),
            last_mask: self.edge_mask(false, ends_row),
            shifts: [con0.shift(), con1.shift()],
            previous: [self.previous_a, self.previous_b],
            fills: con1.fills(),
            exclusive: con1.has(Con1::EFE),
            fill_carry: self.fill_carry,
            row_carry: con1.has(Con1::FCI),
        }
    }
}
