//! The bitplanes' pointers, and how far along its line the display has fetched.

use blitbob_blitter::{ChipAddr, Reg};

use crate::arbiter::line_plan::{Fetch, LinePlan};
use crate::registers::names::set_half;

/// No line fetches more bytes of a plane than this.
const LONGEST_ROW: u32 = 128;

#[derive(Clone, Debug, Default)]
pub(super) struct Planes {
    pub pointers: [ChipAddr; 6],
    pub modulos: [i16; 2],
    /// How many of the line's fetches have been made.
    pub fetched: usize,
    /// How far a whole line moves each pointer, and the plan's totals and the modulos that this is for.
    steps: [u32; 6],
    stepped_by: ([[u8; 2]; 6], [i16; 2]),
}

impl Planes {
    pub fn new(pointers: [ChipAddr; 6], modulos: [i16; 2], fetched: usize) -> Self {
        Self { pointers, modulos, fetched, ..Self::default() }
    }

    /// A write to a pointer or a modulo. One is lost if its plane fetches in the slot `after` it.
    pub fn write_address(&mut self, reg: Reg, value: u16, after: Option<u16>, plan: &LinePlan) {
        if let Reg::BPL1MOD | Reg::BPL2MOD = reg {
            self.modulos[usize::from(reg == Reg::BPL2MOD)] = value as i16 & !1;
            return;
        }
        let plane = ((reg.0 - Reg::BPL1PTH.0) / 4) as u8;
        let latest = plan.fetches[..self.fetched].last();
        if !latest.is_some_and(|fetch| fetch.plane == plane && Some(fetch.slot) == after) {
            set_half(&mut self.pointers[usize::from(plane)], reg, value);
        }
    }

    /// The next fetch, if it comes before slot `end`.
    #[inline]
    pub fn fetch_before(&self, plan: &LinePlan, end: u16) -> Option<Fetch> {
        plan.fetches.get(self.fetched).copied().filter(|fetch| fetch.slot < end)
    }

    /// Counts that fetch as made, and gives its address.
    #[inline]
    pub fn make(&mut self, fetch: Fetch) -> ChipAddr {
        let plane = usize::from(fetch.plane);
        let address = self.pointers[plane];
        let modulo = if fetch.last { self.modulos[plane % 2] } else { 0 };
        self.pointers[plane] = address + 2u32.wrapping_add_signed(modulo.into());
        self.fetched += 1;
        address
    }

    /// Works out [`steps`](Self::steps) for this line.
    #[inline]
    pub fn find_steps(&mut self, plan: &LinePlan) {
        if self.stepped_by != (plan.totals, self.modulos) {
            self.stepped_by = (plan.totals, self.modulos);
            self.steps = std::array::from_fn(|plane| {
                let [words, modulos] = plan.totals[plane].map(i32::from);
                (2 * words + modulos * i32::from(self.modulos[plane % 2])) as u32
            });
        }
    }

    /// How far a whole line moves each plane's pointer.
    #[inline]
    pub fn steps(&self) -> [u32; 6] {
        self.steps
    }

    /// Counts all of the line's fetches as made, of which none has been.
    #[inline]
    pub fn make_all(&mut self, plan: &LinePlan) {
        self.find_steps(plan);
        self.pointers = std::array::from_fn(|plane| self.pointers[plane] + self.steps[plane]);
        self.fetched = plan.fetches.len();
    }

    /// Whether the rest of the line may fetch one of `len` bytes from `start`, in RAM that repeats
    /// after `mask`.
    #[inline]
    pub fn may_fetch(&self, plan: &LinePlan, start: u32, len: u32, mask: u32) -> bool {
        let near = |(pointer, total): (&ChipAddr, &[u8; 2])| {
            total[0] > 0
                && pointer.0.wrapping_add(LONGEST_ROW).wrapping_sub(start) & mask
                    < len + LONGEST_ROW
        };
        self.fetched < plan.fetches.len()
            && (plan.is_changed || self.pointers.iter().zip(&plan.totals).any(near))
    }
}
