//! What a line was drawn from, so that it need not be drawn again while that stays the same.

use super::shifters::Load;
use super::{Registers, Write};

/// The words of a line whose loads are evenly spaced, a plane at a time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct WholeLine {
    shape: Shape,
    words: Vec<[u8; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Shape {
    first: u16,
    period: u16,
    /// How many words each plane has, and what the data registers of the others hold.
    lengths: [u8; 6],
    others: [u16; 6],
}

impl WholeLine {
    /// Leaves each plane's last word in `data`.
    #[inline]
    pub fn set(&mut self, first: u16, period: u16, rows: [&[[u8; 2]]; 6], data: &mut [u16; 6]) {
        self.shape = Shape { first, period, ..Shape::default() };
        for (plane, row) in rows.into_iter().enumerate() {
            let row = &row[..row.len().min(rows[0].len())];
            self.shape.lengths[plane] = row.len() as u8;
            self.words.extend_from_slice(row);
            match row.last().filter(|_| row.len() == rows[0].len()) {
                Some(last) => data[plane] = u16::from_be_bytes(*last),
                None => self.shape.others[plane] = data[plane],
            }
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.shape = Shape::default();
        self.words.clear();
    }

    #[inline]
    pub fn first_slot(&self) -> Option<u16> {
        (!self.words.is_empty()).then_some(self.shape.first)
    }

    #[inline(never)]
    pub fn add_to(&self, loads: &mut Vec<Load>) {
        let (Shape { first, period, lengths, others }, start) = (self.shape, loads.len());
        loads.extend(
            (0..lengths[0].into()).map(|n| Load { slot: first + n * period, words: others }),
        );
        let mut words = &self.words[..];
        for (plane, length) in lengths.into_iter().enumerate() {
            let row = words.split_off(..length.into()).unwrap_or_default();
            for (load, word) in loads[start..].iter_mut().zip(row) {
                load.words[plane] = u16::from_be_bytes(*word);
            }
        }
    }

    #[inline]
    pub fn move_into(&mut self, loads: &mut Vec<Load>) {
        if !self.words.is_empty() {
            self.add_to(loads);
            self.clear();
        }
    }
}

/// What drawing a line leaves, apart from its pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub hires: bool,
    pub window_open: bool,
    pub collisions: u16,
}

/// All that a line of the raster was drawn from.
#[derive(Clone, Debug, Default)]
pub(super) struct Drawn {
    registers: Registers,
    writes: Vec<Write>,
    whole: WholeLine,
    first_load: Option<u16>,
    /// Nothing, if the raster does not hold that line.
    pub outcome: Option<Outcome>,
}

impl Drawn {
    pub fn forget(&mut self) {
        self.outcome = None;
    }

    /// The outcome, if the line is made of the same again. Otherwise it takes the new things in.
    #[inline]
    pub fn repeats(
        &mut self,
        registers: &Registers,
        writes: &[Write],
        whole: &WholeLine,
        first_load: Option<u16>,
    ) -> Option<Outcome> {
        if self.whole.words.as_flattened() != whole.words.as_flattened() {
            self.whole.words.clone_from(&whole.words);
            self.forget();
        }
        if (self.whole.shape, self.first_load) != (whole.shape, first_load)
            || self.registers != *registers
            || self.writes != writes
        {
            (self.whole.shape, self.first_load) = (whole.shape, first_load);
            self.registers.clone_from(registers);
            writes.clone_into(&mut self.writes);
            self.forget();
        }
        self.outcome
    }
}
