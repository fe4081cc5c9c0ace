//! The registers that decide which slots the bitplanes take, and the delays with which they act.
//!
//! Evidence: vAmiga. Pinned by the `mid-*` programs. Not modelled: DIWHIGH and super-hires.

use blitbob_blitter::{Agnus, Reg};
use blitbob_snapshot::{Stored, chips as form};

use super::beam::Beam;
use super::line_plan::{Change, Controls, Latches, LinePlan};

// How many slots after the one that follows a write it reaches the fetching.
const MODE_DELAY: u16 = 3;
const DDF_DELAY: u16 = 3;
const DMACON_DELAY: u16 = 4;

const KNOWN_PLANS: usize = 24;

type Basis = (Controls, Latches, Vec<(u16, Change)>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    pub window_start: u16,
    pub window_stop: u16,

    /// As this line began, and the changes since, in the order of their slots.
    pub controls: Controls,
    pub latches: Latches,
    pub changes: Vec<(u16, Change)>,

    pub plan: LinePlan,
    /// The latest plans, with what each was made from. The same few come again in every frame.
    pub known_plans: Vec<(Basis, Box<LinePlan>)>,
}

impl Planner {
    pub fn restore(form: &mut form::Planes, agnus: Agnus) -> Self {
        let mut planner = Self {
            window_start: form.window_start,
            window_stop: form.window_stop,
            controls: Stored::restore(std::mem::take(&mut form.controls)),
            latches: Stored::restore(std::mem::take(&mut form.latches)),
            changes: Stored::restore(std::mem::take(&mut form.changes)),
            ..Self::default()
        };
        planner.replan(agnus);
        planner
    }

    pub fn store(&self, form: &mut form::Planes) {
        form.window_start = self.window_start;
        form.window_stop = self.window_stop;
        form.controls = self.controls.store();
        form.latches = self.latches.store();
        form.changes = self.changes.store();
    }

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
        let in_window = self.is_in_window(self.controls.in_window, beam);
        let was_in_window = std::mem::replace(&mut self.controls.in_window, in_window);
        if in_window != was_in_window || !self.plan.repeats {
            self.replan(agnus);
        }
    }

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

    /// Takes DMACON's word on bitplane DMA, and answers as [`write`](Self::write) does.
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
}
