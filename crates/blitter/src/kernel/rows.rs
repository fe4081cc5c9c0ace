//! The area kernel: one loop over rows and chunks.
//!
//! It is written once. The compiler makes the special cases, by being handed the same job with
//! some of its fields replaced by the constants that they are known to equal.

use super::Kernels;
use super::lanes::{Lanes, Scalar};
use crate::Word;
use crate::datapath::{Minterm, select};
use crate::state::{A, B, C, D};

/// A chunk may be read this many words past the words that it is for.
pub(super) const MARGIN: isize = 16;

/// The way of one channel through RAM, in words.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    pub at: isize,
    /// From the start of one row to the start of the next.
    pub stride: isize,
}

/// Arrays are in the order A, B, C, D.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are the bits of BLTCON0 and BLTCON1")]
pub struct Job {
    pub walks: [Walk; 4],
    pub columns: usize,
    pub rows: usize,
    pub minterm: u8,
    pub reads: [bool; 3],
    pub writes: bool,
    /// What stands in for a source that is not read. B's is already shifted.
    pub constants: [u16; 3],
    pub first_mask: u16,
    pub last_mask: u16,
    pub shift_a: u32,
    pub shift_b: u32,
    pub previous_a: u16,
    pub previous_b: u16,
    pub fills: bool,
    pub exclusive: bool,
    pub fill_carry: bool,
    /// The fill carry with which each further row starts.
    pub row_carry: bool,
}

pub struct Outcome {
    pub last: u16,
    pub zero_before_last: bool,
    pub fill_carry: bool,
}

/// The loops for one way of storing words. Through it they are compiled here once, and not again
/// in each crate that uses them.
pub trait Loops: Sized {
    fn ascend(ram: &mut [Self], job: &Job, kernels: Kernels) -> Outcome;
    fn descend(ram: &mut [Self], job: &Job, kernels: Kernels) -> Outcome;
}

macro_rules! loops {
    ($($word:ty),*) => {$(
        impl Loops for $word {
            #[inline(never)]
            fn ascend(ram: &mut [Self], job: &Job, kernels: Kernels) -> Outcome {
                run::<false>(ram, job, kernels)
            }

            #[inline(never)]
            fn descend(ram: &mut [Self], job: &Job, kernels: Kernels) -> Outcome {
                run::<true>(ram, job, kernels)
            }
        }
    )*};
}

loops!([u8; 2], u16);

#[inline(always)]
fn run<const DESCENDING: bool>(ram: &mut [impl Word], job: &Job, kernels: Kernels) -> Outcome {
    if job.fills {
        return filled::<DESCENDING>(ram, job);
    }
    let (columns, rows) = job.shape(DESCENDING);
    match columns {
        // The small library has the one general loop.
        _ if !cfg!(feature = "simd") => {
            wide::<DESCENDING>(ram, &Job { columns, rows, ..*job }, kernels)
        }
        1 => narrow::<DESCENDING, 1>(ram, job),
        2 => narrow::<DESCENDING, 2>(ram, job),
        3 => narrow::<DESCENDING, 3>(ram, job),
        4 => narrow::<DESCENDING, 4>(ram, job),
        _ => wide::<DESCENDING>(ram, &Job { columns, rows, ..*job }, kernels),
    }
}

/// Rows of one chunk, which is what most BOBs have.
#[inline(never)]
fn narrow<const DESCENDING: bool, const COLUMNS: usize>(
    ram: &mut [impl Word],
    job: &Job,
) -> Outcome {
    let job = Job { columns: COLUMNS, ..*job };
    specialised(Scalar::<DESCENDING>, ram, &job, NoFill)
}

#[inline(never)]
fn wide<const DESCENDING: bool>(ram: &mut [impl Word], job: &Job, kernels: Kernels) -> Outcome {
    #[cfg(feature = "simd")]
    if let Some(level) = kernels.level().filter(|_| job.columns * job.rows > 8) {
        use super::vector::Vector;
        return fearless_simd::dispatch!(
            level,
            simd => specialised(Vector::<_, DESCENDING>(simd), ram, job, NoFill)
        );
    }
    #[cfg(not(feature = "simd"))]
    let _ = kernels;
    each_row(Scalar::<DESCENDING>, ram, job, NoFill)
}

#[inline(never)]
fn filled<const DESCENDING: bool>(ram: &mut [impl Word], job: &Job) -> Outcome {
    specialised(Scalar::<DESCENDING>, ram, job, WithFill)
}

impl Job {
    /// Columns and rows. Rows that follow one another in RAM and have no edges are one long row.
    #[inline]
    fn shape(&self, descending: bool) -> (usize, usize) {
        let row = (if descending { -1 } else { 1 }) * self.columns as isize;
        let in_use = [self.reads[A], self.reads[B], self.reads[C], self.writes];
        let joined = (0..4).all(|n| !in_use[n] || self.walks[n].stride == row);
        let long = self.columns * self.rows;
        if joined && long > 4 && !self.has_edges() { (long, 1) } else { (self.columns, self.rows) }
    }

    #[inline]
    fn has_edges(&self) -> bool {
        self.first_mask & self.last_mask != !0 && self.minterm >> 4 != self.minterm & 15
    }
}

/// Gives the everyday blits loops of their own: clear, copy, shifted copy, cookie cut and OR.
#[inline(always)]
fn specialised<L: Lanes, F: Fill<L>>(
    lanes: L,
    ram: &mut [impl Word],
    job: &Job,
    fill: F,
) -> Outcome {
    const ONLY_A: [bool; 3] = [true, false, false];
    let known = |minterm, reads| Job { minterm, reads, writes: true, ..*job };
    match (job.minterm, job.reads, job.writes) {
        _ if !cfg!(feature = "simd") => each_row(lanes, ram, job, fill),
        (0x00, _, true) if !F::ON => each_row(lanes, ram, &known(0x00, [false; 3]), fill),
        (0xF0, [true, ..], true) if job.shift_a == 0 && !job.has_edges() => {
            let job = Job { shift_a: 0, first_mask: !0, last_mask: !0, ..known(0xF0, ONLY_A) };
            each_row(lanes, ram, &job, fill)
        }
        (0xF0, [true, ..], true) if !F::ON => each_row(lanes, ram, &known(0xF0, ONLY_A), fill),
        (0xCA, [true, true, true], true) if !F::ON => {
            each_row(lanes, ram, &known(0xCA, [true; 3]), fill)
        }
        (0xFA, [true, _, true], true) if !F::ON => {
            each_row(lanes, ram, &known(0xFA, [true, false, true]), fill)
        }
        _ => each_row(lanes, ram, job, fill),
    }
}

trait Fill<L: Lanes>: Copy {
    const ON: bool;
    fn apply(self, chunk: L::Chunk, carry: &mut bool, exclusive: bool) -> L::Chunk;
}

#[derive(Clone, Copy)]
struct NoFill;

impl<L: Lanes> Fill<L> for NoFill {
    const ON: bool = false;

    #[inline(always)]
    fn apply(self, chunk: L::Chunk, _: &mut bool, _: bool) -> L::Chunk {
        chunk
    }
}

#[derive(Clone, Copy)]
struct WithFill;

impl<const DESCENDING: bool> Fill<Scalar<DESCENDING>> for WithFill {
    const ON: bool = true;

    #[inline(always)]
    fn apply(self, chunk: u64, carry: &mut bool, exclusive: bool) -> u64 {
        Scalar::<DESCENDING>::fill(chunk, carry, exclusive)
    }
}

/// The data path, a chunk wide.
struct Path<'a, L: Lanes> {
    lanes: L,
    job: &'a Job,
    minterm: Minterm<L::Chunk>,
    previous_a: L::Chunk,
    previous_b: L::Chunk,
}

impl<L: Lanes> Path<'_, L> {
    #[inline(always)]
    fn source(&self, ram: &[impl Word], at: &[isize; 4], n: usize) -> L::Chunk {
        if self.job.reads[n] {
            self.lanes.load(ram, at[n])
        } else {
            self.lanes.splat(self.job.constants[n])
        }
    }

    #[inline(always)]
    fn combine(&mut self, ram: &[impl Word], at: &[isize; 4], mask: L::Chunk) -> L::Chunk {
        let (lanes, job) = (self.lanes, self.job);
        let (a, b) = (self.source(ram, at, A) & mask, self.source(ram, at, B));
        let shifted_a = lanes.shift(self.previous_a, a, job.shift_a);
        let shifted_b = if job.reads[B] { lanes.shift(self.previous_b, b, job.shift_b) } else { b };
        self.previous_a = a;
        self.previous_b = b;
        self.minterm.apply(shifted_a, shifted_b, self.source(ram, at, C))
    }
}

#[inline(always)]
fn each_row<L: Lanes, F: Fill<L>>(lanes: L, ram: &mut [impl Word], job: &Job, fill: F) -> Outcome {
    let (zeros, ones) = (lanes.splat(0), lanes.splat(!0));
    let chunk_step = (if L::DESCENDING { -1 } else { 1 }) * L::WORDS as isize;
    // A row is some whole chunks and a last one of `tail` words.
    let whole = (job.columns - 1) / L::WORDS;
    let tail = job.columns - whole * L::WORDS;
    let (in_row, before_last) = (lanes.first(tail), lanes.first(tail - 1));
    let first_mask = select(lanes.first(1), lanes.splat(job.first_mask), ones);
    let last_mask = select(before_last, ones, lanes.splat(job.last_mask));

    let mut path = Path {
        lanes,
        job,
        minterm: Minterm::new(job.minterm, zeros, ones),
        previous_a: lanes.splat(job.previous_a),
        previous_b: lanes.splat(job.previous_b),
    };
    let [a, b, c, d] = job.walks;
    let mut row = [a.at, b.at, c.at, d.at];
    let (mut any, mut any_tail, mut last) = (zeros, zeros, zeros);
    let (mut fill_carry, mut row_carry) = (job.fill_carry, job.fill_carry);
    for _ in 0..job.rows {
        let (mut at, mut mask) = (row, first_mask);
        fill_carry = row_carry;
        for _ in 0..whole {
            let result = fill.apply(path.combine(ram, &at, mask), &mut fill_carry, job.exclusive);
            if job.writes {
                lanes.store(ram, at[D], result, L::WORDS);
            }
            any = any | result;
            at = [at[A] + chunk_step, at[B] + chunk_step, at[C] + chunk_step, at[D] + chunk_step];
            mask = ones;
        }
        any_tail = any_tail | last;
        last = path.combine(ram, &at, mask & last_mask);
        if F::ON {
            last = fill.apply(last & in_row, &mut fill_carry, job.exclusive);
            row_carry = job.row_carry;
        }
        if job.writes {
            lanes.store(ram, at[D], last, tail);
        }
        path.previous_a = lanes.carry(path.previous_a, tail);
        path.previous_b = lanes.carry(path.previous_b, tail);
        row = [row[A] + a.stride, row[B] + b.stride, row[C] + c.stride, row[D] + d.stride];
    }
    Outcome {
        last: lanes.word(last, tail - 1),
        zero_before_last: lanes.is_zero(any | any_tail & in_row | last & before_last),
        fill_carry,
    }
}
