//! The clock, and the map of who has which slot.
//!
//! Refresh and the bitplanes are planned for a whole line. The other DMA takes its slots as they
//! come. What is left is kept in a map, from which the blitter and then the CPU take theirs.

pub(crate) mod beam;
mod contest;
pub(crate) mod free_map;
pub(crate) mod line_plan;
mod planner;
pub(crate) mod stretches;
pub(crate) mod turns;

use blitbob_blitter::{Agnus, FreeSlots, Reg, Slots};
use blitbob_snapshot::{Stored, chips as form};

use self::beam::Beam;
use self::contest::{LONGEST_WAIT, contest, count_few};
use self::free_map::FreeMap;
use self::line_plan::LinePlan;
use self::planner::Planner;
use crate::{Config, Video};

/// Without BLTPRI, the blitter gives way to a CPU that has waited this many slots.
pub(crate) const CPU_PATIENCE: u32 = 3;

/// The only owner of the clock. Everything else gets the [`Beam`] to look at.
#[derive(Clone, Debug)]
pub(crate) struct Arbiter {
    agnus: Agnus,
    beam: Beam,
    planner: Planner,
    free: FreeMap,
    /// The first slot in which the CPU can make its next access. It may be past.
    cpu_ready: Slots,
    /// BLTPRI.
    priority: bool,
    /// What BLTPRI is taken to be, whatever is written.
    held_priority: Option<bool>,
}

impl Arbiter {
    /// At the top of a frame.
    pub fn new(config: Config) -> Self {
        let mut arbiter = Self::around(config.agnus, Beam::new(config.video), Planner::default());
        arbiter.plan_line();
        arbiter
    }

    fn around(agnus: Agnus, beam: Beam, planner: Planner) -> Self {
        Self {
            agnus,
            beam,
            planner,
            free: FreeMap::default(),
            cpu_ready: Slots(0),
            priority: false,
            held_priority: None,
        }
    }

    /// Nothing, if no arbiter could be in that state.
    pub fn restore(form: &mut form::Chips, agnus: Agnus) -> Option<Self> {
        let mut beam = Beam::restore(std::mem::take(&mut form.beam));
        let cpu_ready = Slots(form.cpu_ready);
        let is_possible = beam.is_possible()
            && form.planes.changes.len() < 1 << 12
            && (cpu_ready - beam.now).0 < 1 << 24;
        is_possible.then_some(())?;
        beam.find_frame_end();
        let planner = Planner::restore(&mut form.planes, agnus);
        let mut arbiter = Self { cpu_ready, ..Self::around(agnus, beam, planner) };
        arbiter.lay_plan();
        Some(arbiter)
    }

    pub fn store(&self, form: &mut form::Chips) {
        form.beam = self.beam.store();
        form.cpu_ready = self.cpu_ready.0;
        self.planner.store(&mut form.planes);
    }

    #[inline]
    pub fn beam(&self) -> &Beam {
        &self.beam
    }

    /// The coming slot.
    #[inline]
    pub fn now(&self) -> Slots {
        self.beam.now
    }

    /// Lets the slots before `time` go by. They are in this line, and have been given out.
    #[inline]
    pub fn pass(&mut self, time: Slots) {
        self.beam.now = time;
    }

    /// Follows the last slot of a line.
    #[inline]
    pub fn next_line(&mut self) {
        self.planner.end_line(self.beam.line_len);
        self.beam.next_line();
        self.plan_line();
    }

    #[inline]
    fn plan_line(&mut self) {
        self.planner.begin_line(self.agnus, &self.beam);
        self.lay_plan();
    }

    /// The slots of this line that refresh and the bitplanes take.
    #[inline]
    pub fn plan(&self) -> &LinePlan {
        &self.planner.plan
    }

    /// The display window's first line and the one after its last.
    #[inline]
    pub fn window_lines(&self) -> (u16, u16) {
        self.planner.window_lines()
    }

    #[inline]
    fn lay_plan(&mut self) {
        self.free.lay(self.beam.in_frame(self.beam.line_start), &self.planner.plan.free);
        self.take(self.beam.line_end() - Slots(1));
    }

    /// Follows a write that has changed the line's plan from slot `first` on, if it has.
    fn lay_plan_again(&mut self, first: Option<u16>) {
        if let Some(first) = first {
            let start = self.beam.in_frame(self.beam.line_start);
            self.free.lay_again(start, &self.planner.plan.free, first);
            self.take(self.beam.line_end() - Slots(1));
        }
    }

    /// A write to BPLCON0 or a register of the window or the fetch, which acts from slot `next`.
    pub fn write_display(&mut self, reg: Reg, value: u16, next: Slots) {
        const LACE: u16 = 1 << 2;
        let changed =
            self.planner.write(reg, value, self.beam.slot_of(next), self.agnus, &self.beam);
        self.lay_plan_again(changed);
        if reg == Reg::BPLCON0 {
            self.beam.interlaced = value & LACE != 0;
        }
    }

    /// Turns the bitplanes' DMA on or off, by a write that acts from slot `next`.
    pub fn switch_planes(&mut self, on: bool, next: Slots) {
        let changed = self.planner.switch(on, self.beam.slot_of(next), self.agnus);
        self.lay_plan_again(changed);
    }

    /// LOF, which makes the frame a line longer.
    pub fn set_long_frame(&mut self, is_long: bool) {
        self.beam.short_frame = !is_long;
        self.beam.find_frame_end();
    }

    pub fn set_video(&mut self, video: Video) {
        self.beam.video = video;
        self.beam.find_frame_end();
    }

    pub fn set_priority(&mut self, priority: bool) {
        self.priority = self.held_priority.unwrap_or(priority);
    }

    pub fn hold_priority(&mut self, priority: bool) {
        self.held_priority = Some(priority);
        self.priority = priority;
    }

    #[inline]
    pub fn blitter_has_priority(&self) -> bool {
        self.priority
    }

    /// Whether the blitter may have a slot of this frame.
    #[inline]
    pub fn is_free(&self, time: Slots) -> bool {
        self.free.get(self.beam.in_frame(time))
    }

    /// A bit for each of the 64 slots from `time` on, set if no DMA but the blitter's has it.
    #[inline]
    pub fn free_from(&self, time: Slots) -> u64 {
        self.free.window(self.beam.in_frame(time))
    }

    /// Keeps a slot of this line from the blitter.
    #[inline]
    pub fn take(&mut self, time: Slots) {
        self.free.take(self.beam.in_frame(time));
    }

    #[inline]
    pub fn free_slots(&self, from: Slots, to: Slots) -> FreeSlots<'_> {
        self.free.span(self.beam.in_frame(from), self.beam.in_frame(to))
    }

    #[inline]
    pub fn count_free(&self, from: Slots, to: Slots) -> Slots {
        self.free.count(self.beam.in_frame(from), self.beam.in_frame(to))
    }

    /// When the CPU can make its next access.
    #[inline]
    pub fn cpu_ready(&self) -> Slots {
        self.cpu_ready.max(self.beam.now)
    }

    /// [`cpu_ready`](Self::cpu_ready), for a caller that keeps it from falling behind the clock.
    #[inline]
    pub fn cpu_time(&self) -> Slots {
        self.cpu_ready
    }

    #[inline]
    pub fn set_cpu_time(&mut self, time: Slots) {
        self.cpu_ready = time;
    }

    /// The first slot from `ready` on that refresh and the bitplanes leave, if that is in this line.
    #[inline]
    pub fn first_unplanned(&self, ready: Slots) -> Slots {
        let slot = ready.0.wrapping_sub(self.beam.line_start.0);
        let waits = self.planner.plan.waits[usize::from(slot as u8)];
        Slots(ready.0 + u64::from(waits))
    }

    /// Lets time pass to the end of `slot`, in which the CPU has made an access.
    #[inline]
    pub fn pass_cpu_slot(&mut self, slot: Slots) {
        self.pass(Slots(slot.0 + 1));
        self.cpu_ready = Slots(slot.0 + 2);
    }

    /// Stops in the slot that the CPU wins from a blit whose steps from `start` on are foreseen,
    /// if that is before `horizon`. Gives how many of them it makes, up to and in that slot.
    #[inline]
    pub fn win_from_blit(&mut self, start: Slots, takes: u64, horizon: Slots) -> Option<Slots> {
        let early = self.cpu_ready.0.wrapping_sub(start.0);
        if early >= LONGEST_WAIT.into() || start < self.beam.frame_start {
            return None;
        }
        let free = self.free_from(start);
        let steps = count_few(free & !(!0 << early));
        let won = contest(free >> early, takes >> steps, self.priority)?;
        let slot = Slots(self.cpu_ready.0 + u64::from(won.slot));
        (slot < horizon).then_some(())?;
        self.free.take_if(self.beam.in_frame(slot), won.yields);
        self.pass(slot);
        Some(Slots((steps + u32::from(won.steps)).into()))
    }

    /// Keeps from the blitter the slots in which it has given way: a bit for each from `start` on.
    #[inline]
    pub fn take_yielded(&mut self, start: Slots, yielded: u64) {
        self.free.take_all(self.beam.in_frame(start), yielded);
    }
}
