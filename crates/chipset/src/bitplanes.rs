//! Bitplane DMA: its registers, the delays with which they act, and its pointers.
//!
//! Which slots fetch is in `line_plan`. Evidence: vAmiga. Pinned by the `mid-*` programs.
//! Not modelled: DIWHIGH and super-hires.

use blitbob_blitter::{Agnus, ChipAddr, Reg};
use serde::{Deserialize, Serialize};

use crate::beam::Beam;
use crate::line_plan::{Change, Controls, Fetch, Latches, LinePlan};
use crate::registers::set_half;

// How many slots after the one that follows a write it reaches the fetching.
const MODE_DELAY: u16 = 3;
const DDF_DELAY: u16 = 3;
const DMACON_DELAY: u16 = 4;
pub(crate) const POINTER_DELAY: u16 = 1;
/// No line fetches more bytes of a plane than this.
const LONGEST_ROW: u32 = 128;
const KNOWN_PLANS: usize = 24;

type Basis = (Controls, Latches, Vec<(u16, Change)>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bitplanes {
    pub window_start: u16,
    pub window_stop: u16,
    pub pointers: [ChipAddr; 6],
    pub modulos: [i16; 2],
    /// As this line began, and the changes since, in the order of their slots.
    pub controls: Controls,
    pub latches: Latches,
    pub changes: Vec<(u16, Change)>,
    /// How many of the line's fetches have been made.
    pub fetched: usize,
    #[serde(skip)]
    pub plan: LinePlan,
    /// The latest plans, with what each was made from. The same few come again in every frame.
    #[serde(skip)]
    pub known_plans: Vec<(Basis, Box<LinePlan>)>,
}

impl Bitplanes {
    /// The window's first line and the one after its last.
    pub fn window_lines(&self) -> (u16, u16) {
        (self.window_start >> 8, self.window_stop >> 8 | !self.window_stop >> 7 & 0x100)
    }

    /// The controls with every write so far.
    pub fn newest(&self) -> Controls {
        let mut controls = self.controls;
        self.changes.iter().for_each(|&(_, change)| controls.apply(change));
        controls
    }

    #[inline]
    fn is_in_window(&self, was: bool, beam: &Beam) -> bool {
        let (first, stop) = self.window_lines();
        (was || beam.line == first) && beam.line != stop && !beam.in_last_line()
    }

    #[inline]
    pub fn begin_line(&mut self, agnus: Agnus, beam: &Beam) {
        self.fetched = 0;
        // Storing it only when it changes keeps the comparison below from waiting for the store.
        if self.is_in_window(self.controls.in_window, beam) != self.controls.in_window {
            self.controls.in_window ^= true;
        }
        if !self.changes.is_empty() || self.plan.basis != Some((self.controls, self.latches)) {
            self.replan(agnus);
        }
    }

    /// Whether the next line might fetch before the hard start, as a DDFSTRT below it can cause.
    #[cfg(feature = "m68k")]
    #[inline]
    pub fn may_start_early(&self) -> bool {
        u16::from(self.controls.start) < crate::line_plan::HARD_START || !self.changes.is_empty()
    }

    /// All of the line's fetches must have been made.
    #[inline]
    pub fn end_line(&mut self, line_len: u16) {
        self.latches = self.plan.after;
        if self.changes.is_empty() {
            return;
        }
        self.changes.retain_mut(|(slot, change)| {
            let arrived = *slot < line_len || matches!(change, Change::Window(_));
            if arrived {
                self.controls.apply(*change);
            } else {
                *slot -= line_len;
            }
            !arrived
        });
    }

    pub fn replan(&mut self, agnus: Agnus) {
        let (controls, latches, changes) = (self.controls, self.latches, &self.changes);
        let mut known = self.known_plans.iter();
        if let Some((_, plan)) =
            known.find(|(from, _)| (from.0, from.1, &from.2) == (controls, latches, changes))
        {
            return self.plan.clone_from(plan);
        }
        self.plan.make(agnus, controls, latches, changes);
        self.known_plans.truncate(KNOWN_PLANS - 1);
        self.known_plans
            .insert(0, ((controls, latches, changes.clone()), Box::new(self.plan.clone())));
    }

    /// Takes a write that acts from slot `next`. Gives the slot from which the plan has changed.
    pub fn write(
        &mut self,
        reg: Reg,
        value: u16,
        next: u16,
        agnus: Agnus,
        beam: &Beam,
    ) -> Option<u16> {
        let ddf = value as u8 & if agnus == Agnus::Ecs { 0xFE } else { 0xFC };
        let (delay, change) = match reg {
            Reg::BPLCON0 => (MODE_DELAY, Change::Mode((value >> 12) as u8)),
            Reg::DDFSTRT => (DDF_DELAY, Change::Start(ddf)),
            Reg::DDFSTOP => (DDF_DELAY, Change::Stop(ddf)),
            _ => {
                *if reg == Reg::DIWSTRT { &mut self.window_start } else { &mut self.window_stop } =
                    value;
                (MODE_DELAY, Change::Window(self.is_in_window(self.newest().in_window, beam)))
            }
        };
        self.change(next + delay, change, agnus)
    }

    /// The same for DMACON.
    pub fn switch(&mut self, on: bool, next: u16, agnus: Agnus) -> Option<u16> {
        self.change(next + DMACON_DELAY, Change::Dma(on), agnus)
    }

    fn change(&mut self, slot: u16, change: Change, agnus: Agnus) -> Option<u16> {
        let (old, mut new) = (self.newest(), self.newest());
        new.apply(change);
        if new == old && !matches!(change, Change::Start(start) if slot == start.into()) {
            return None;
        }
        let place = self.changes.partition_point(|&(earlier, _)| earlier <= slot);
        self.changes.insert(place, (slot, change));
        self.replan(agnus);
        Some(slot)
    }

    /// A write to a pointer or a modulo. One is lost if its plane fetches in the slot `after` it.
    pub fn write_address(&mut self, reg: Reg, value: u16, after: Option<u16>) {
        if let Reg::BPL1MOD | Reg::BPL2MOD = reg {
            self.modulos[usize::from(reg == Reg::BPL2MOD)] = value as i16 & !1;
            return;
        }
        let plane = ((reg.0 - Reg::BPL1PTH.0) / 4) as u8;
        let latest = self.plan.fetches[..self.fetched].last();
        if !latest.is_some_and(|fetch| fetch.plane == plane && Some(fetch.slot) == after) {
            set_half(&mut self.pointers[usize::from(plane)], reg, value);
        }
    }

    /// The next fetch, if it comes before slot `end`.
    #[inline]
    pub fn fetch_before(&self, end: u16) -> Option<Fetch> {
        self.plan.fetches.get(self.fetched).copied().filter(|fetch| fetch.slot < end)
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

    /// How far a whole line moves a plane's pointer.
    #[inline]
    pub fn line_step(&self, plane: usize) -> u32 {
        let (words, modulos) = self.plan.totals[plane];
        (2 * i32::from(words) + i32::from(modulos) * i32::from(self.modulos[plane % 2])) as u32
    }

    /// Counts all of the line's fetches as made, of which none has been.
    #[inline]
    pub fn make_all(&mut self) {
        for plane in 0..self.pointers.len() {
            self.pointers[plane] = self.pointers[plane] + self.line_step(plane);
        }
        self.fetched = self.plan.fetches.len();
    }

    /// Whether the rest of the line may fetch one of `len` bytes from `start`, in RAM that repeats
    /// after `mask`.
    #[inline]
    pub fn may_fetch(&self, start: u32, len: u32, mask: u32) -> bool {
        let near = |(pointer, total): (&ChipAddr, &(u8, u8))| {
            total.0 > 0
                && pointer.0.wrapping_add(LONGEST_ROW).wrapping_sub(start) & mask
                    < len + LONGEST_ROW
        };
        self.fetched < self.plan.fetches.len()
            && (self.plan.basis.is_none() || self.pointers.iter().zip(&self.plan.totals).any(near))
    }
}
