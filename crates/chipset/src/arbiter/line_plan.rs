//! Which slots of a raster line refresh and the bitplanes take, before anyone else can ask.
//!
//! Starting and stopping are events: each happens only in the slot that equals its register, so a
//! value behind the beam is missed. Evidence: vAmiga. Pinned by the `slots` recordings and the
//! `mid-*` programs.

use std::ops::Range;

use blitbob_blitter::{Agnus, Slots};
use blitbob_snapshot::{Stored, chips as form, stored};

use crate::Owner;
use crate::arbiter::beam::{LONG_LINE, SHORT_LINE};
use crate::arbiter::free_map::LineBits;
use crate::denise::Shape;

const REFRESH: [u16; 3] = [1, 3, 5];
/// Fetching cannot start before this slot or start a group after that one, whatever DDF says.
const HARD_START: u16 = 0x18;
const HARD_STOP: u16 = 0xD8;
const GROUP: u16 = 8;
/// A group that begins just before the hard stop is followed by one that outlasts the line.
const PLANNED: u16 = HARD_STOP + 2 * GROUP;
/// The plane fetched in each slot of a group.
const LORES_GROUP: [u8; 8] = [0, 4, 6, 2, 0, 3, 5, 1];
const HIRES_GROUP: [u8; 8] = [4, 2, 3, 1, 4, 2, 3, 1];

/// What fetching obeys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Controls {
    /// BPLCON0's HIRES and BPU.
    pub mode: u8,
    pub start: u8,
    pub stop: u8,
    pub dma_on: bool,
    /// The beam is between the window's first and last line.
    pub in_window: bool,
}

impl Controls {
    pub fn hires(self) -> bool {
        self.mode & 8 != 0
    }

    /// How many planes are fetched. Asking for too many gives four in lores and none in hires.
    pub fn depth(self) -> u8 {
        match (self.hires(), self.mode & 7) {
            (true, 5..) => 0,
            (false, 7) => 4,
            (_, depth) => depth,
        }
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Mode(mode) => self.mode = mode,
            Change::Start(slot) => self.start = slot,
            Change::Stop(slot) => self.stop = slot,
            Change::Dma(on) => self.dma_on = on,
            Change::Window(inside) => self.in_window = inside,
        }
    }
}

/// A register write on its way to the [`Controls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Mode(u8),
    Start(u8),
    Stop(u8),
    Dma(bool),
    Window(bool),
}

/// What one line leaves to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Latches {
    /// DDFSTRT was met and DDFSTOP not since, so ECS begins at the hard start.
    started: bool,
    /// A fetch has ended, so OCS must see the hard start again before it can begin.
    spent: bool,
    in_window: bool,
}

/// One word of one plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fetch {
    pub slot: u16,
    /// Counted from 0.
    pub plane: u8,
    /// The modulo follows it.
    pub last: bool,
}

/// The line's last slot is always refresh, and is left out so that long lines can share a plan.
#[derive(Clone, Debug)]
pub(crate) struct LinePlan {
    /// A write has changed it in mid-line.
    pub is_changed: bool,
    /// It holds for the next line too: no write has changed it, and it leaves the latches as they were.
    pub repeats: bool,
    pub after: Latches,
    pub fetches: Vec<Fetch>,
    /// From the first group's first slot to the end of the last group.
    pub groups: Range<u16>,
    pub hires: bool,
    /// For each plane, how many words it fetches and how many modulos it adds.
    pub totals: [[u8; 2]; 6],
    /// The slot of the first plane's first fetch.
    pub first_load: Option<u16>,
    /// If every group is whole and like the others, and only the last adds the modulos.
    pub shape: Option<Shape>,
    pub free: LineBits,
    /// For each slot, how many pass before a free one.
    pub waits: [u8; 256],
    /// How many accesses a 68000 could make in the line.
    pub cpu_accesses: u8,
    owners: [Owner; LONG_LINE as usize],
    free_list: Vec<u8>,
    /// For each slot, how many before it are free.
    free_before: [u8; LONG_LINE as usize],
}

impl Default for LinePlan {
    fn default() -> Self {
        Self {
            is_changed: false,
            repeats: false,
            after: Latches::default(),
            fetches: Vec::new(),
            groups: 0..0,
            hires: false,
            totals: [[0; 2]; 6],
            first_load: None,
            shape: None,
            free: [0; 4],
            waits: [0; 256],
            cpu_accesses: 0,
            owners: [Owner::Free; LONG_LINE as usize],
            free_list: Vec::new(),
            free_before: [0; LONG_LINE as usize],
        }
    }
}

/// A run of groups in progress.
#[derive(Clone, Copy, Default)]
struct Run {
    phase: u16,
    stopping: bool,
    in_last_group: bool,
}

impl LinePlan {
    pub fn owner(&self, slot: u16, line_len: u16) -> Owner {
        if slot + 1 == line_len { Owner::Refresh } else { self.owners[usize::from(slot)] }
    }

    /// Plans a line that begins with `controls`, which the `changes` reach in their slots.
    pub fn make(
        &mut self,
        agnus: Agnus,
        controls: Controls,
        latches: Latches,
        changes: &[(u16, Change)],
    ) {
        self.is_changed = !changes.is_empty();
        self.fetches.clear();
        self.groups = 0..0;
        self.after = latches;
        self.find_fetches(agnus, controls, changes);
        self.repeats = !self.is_changed && self.after == latches;

        self.owners.fill(Owner::Free);
        for slot in REFRESH {
            self.owners[usize::from(slot)] = Owner::Refresh;
        }
        self.totals = [[0; 2]; 6];
        for fetch in &self.fetches {
            let total = &mut self.totals[usize::from(fetch.plane)];
            *total = [total[0] + 1, total[1] + u8::from(fetch.last)];
            if fetch.slot < SHORT_LINE - 1 {
                self.owners[usize::from(fetch.slot)] = Owner::Bitplane(fetch.plane + 1);
            }
        }
        // With both DDF registers beyond the hard limits, ECS fetches one more group, which shows
        // nothing, as the window's first line begins.
        let beyond = u16::from(controls.start) < HARD_START && u16::from(controls.stop) > HARD_STOP;
        if agnus == Agnus::Ecs && beyond && !latches.in_window && !self.groups.is_empty() {
            let group = if controls.hires() { HIRES_GROUP } else { LORES_GROUP };
            for (owner, &plane) in self.owners.iter_mut().zip(&group).skip(2) {
                if (1..=controls.depth()).contains(&plane) {
                    *owner = Owner::Bitplane(plane);
                }
            }
        }
        self.first_load =
            self.fetches.iter().find(|fetch| fetch.plane == 0).map(|fetch| fetch.slot);
        let is_like_first = |&total: &[u8; 2]| total == [0; 2] || total == [self.totals[0][0], 1];
        let period = if self.hires { GROUP / 2 } else { GROUP };
        let is_regular = self.groups.len() == usize::from(period) * usize::from(self.totals[0][0])
            && changes.iter().all(|&(slot, _)| slot < self.groups.start || slot >= self.groups.end)
            && self.totals.iter().all(is_like_first);
        self.shape = self.first_load.filter(|_| is_regular).map(|first| Shape {
            first,
            hires: self.hires,
            depth: self.totals.iter().filter(|total| total[0] > 0).count() as u8,
            words: self.totals[0][0],
        });
        self.list_free_slots();
    }

    fn find_fetches(&mut self, agnus: Agnus, mut controls: Controls, changes: &[(u16, Change)]) {
        let (mut run, mut changes) = (None::<Run>, changes.iter().peekable());
        for slot in 0..PLANNED {
            // An old DDFSTOP still counts in the slot that replaces it; an old DDFSTRT does not.
            let meets_stop = slot == controls.stop.into() && slot < SHORT_LINE;
            let mut meets_start = slot == controls.start.into() && slot < SHORT_LINE;
            while let Some(&(_, change)) = changes.next_if(|(from, _)| *from <= slot) {
                meets_start &= !matches!(change, Change::Start(_));
                controls.apply(change);
            }
            let latches = &mut self.after;
            latches.spent &= slot != HARD_START;
            latches.started = meets_start || latches.started && !meets_stop;
            let starts = match agnus {
                Agnus::Ecs => latches.started && slot >= HARD_START,
                _ => meets_start && !latches.spent,
            };
            if run.is_none() && starts && slot <= HARD_STOP && controls.in_window {
                run = Some(Run::default());
            }
            run = run.filter(|_| controls.dma_on && controls.in_window);
            let Some(current) = &mut run else { continue };

            current.stopping |= meets_stop && !meets_start || slot == HARD_STOP;
            current.in_last_group |= current.stopping && current.phase == 0;
            let hires = controls.hires();
            let plane = if hires { HIRES_GROUP } else { LORES_GROUP }[usize::from(current.phase)];
            if (1..=controls.depth()).contains(&plane) {
                let last = current.in_last_group && (!hires || current.phase >= GROUP / 2);
                self.fetches.push(Fetch { slot, plane: plane - 1, last });
            }
            if self.groups.is_empty() {
                self.groups.start = slot;
                self.hires = hires;
            }
            self.groups.end = slot + 1;
            current.phase = (current.phase + 1) % GROUP;
            if current.phase == 0 && current.in_last_group {
                latches.spent = true;
                run = None;
            }
        }
        self.after.in_window = controls.in_window;
    }

    fn list_free_slots(&mut self) {
        self.free = [0; 4];
        self.free_list.clear();
        for (slot, &owner) in self.owners.iter().enumerate() {
            self.free_before[slot] = self.free_list.len() as u8;
            if owner == Owner::Free {
                self.free[slot / 64] |= 1 << (slot % 64);
                self.free_list.push(slot as u8);
            }
        }
        for slot in (0..self.owners.len()).rev() {
            let is_free = self.owners[slot] == Owner::Free;
            self.waits[slot] = if is_free { 0 } else { self.waits[slot + 1] + 1 };
        }
        let next = |&slot: &u16| Some(slot + 2 + u16::from(self.waits[usize::from(slot + 2)]));
        self.cpu_accesses = std::iter::successors(Some(0), next)
            .take_while(|&slot| slot < SHORT_LINE - 1)
            .count() as u8;
    }

    /// Looks for `wanted` free slots among `slots`. Gives how many it found, and the slot after the
    /// last one wanted or else the end of `slots`.
    #[inline]
    pub fn first_free(&self, slots: Range<u16>, line_len: u16, wanted: Slots) -> (Slots, u16) {
        let before = |slot: u16| u64::from(self.free_before[usize::from(slot.min(line_len - 1))]);
        let (skipped, there) = (before(slots.start), before(slots.end) - before(slots.start));
        if there < wanted.0 {
            return (Slots(there), slots.end);
        }
        (wanted, u16::from(self.free_list[(skipped + wanted.0) as usize - 1]) + 1)
    }
}

stored!(Controls as form::Controls { mode, start, stop, dma_on, in_window });
stored!(Latches as form::Latches { started, spent, in_window });

impl Stored for Change {
    type Form = form::Change;

    fn store(&self) -> form::Change {
        match *self {
            Self::Mode(mode) => form::Change::Mode(mode),
            Self::Start(slot) => form::Change::Start(slot),
            Self::Stop(slot) => form::Change::Stop(slot),
            Self::Dma(on) => form::Change::Dma(on),
            Self::Window(inside) => form::Change::Window(inside),
        }
    }

    fn restore(form: form::Change) -> Self {
        match form {
            form::Change::Mode(mode) => Self::Mode(mode),
            form::Change::Start(slot) => Self::Start(slot),
            form::Change::Stop(slot) => Self::Stop(slot),
            form::Change::Dma(on) => Self::Dma(on),
            form::Change::Window(inside) => Self::Window(inside),
        }
    }
}
