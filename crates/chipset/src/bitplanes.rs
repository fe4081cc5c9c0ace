//! Bitplane DMA: when the planes are fetched, and how their pointers move.
//!
//! Evidence: vAmiga. Pinned by the `slots` recordings. Not modelled: DIWHIGH and super-hires.

use blitbob_blitter::{Agnus, ChipAddr, Slots};
use serde::{Deserialize, Serialize};

use crate::registers::BPLEN;
use crate::{Chipset, Detail, Event, Owner};

/// Fetching cannot start before this slot or start a group after that one, whatever DDF says.
const HARD_START: u16 = 0x18;
const HARD_STOP: u16 = 0xD8;
const GROUP: u16 = 8;
/// The plane fetched in each slot of a group.
const LORES_GROUP: [u8; 8] = [0, 4, 6, 2, 0, 3, 5, 1];
const HIRES_GROUP: [u8; 8] = [4, 2, 3, 1, 4, 2, 3, 1];
/// A write during the fetches changes them only from this many slots on.
const MID_LINE_DELAY: u16 = 4;

/// BPLCON0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mode(pub u16);

impl Mode {
    pub fn hires(self) -> bool {
        self.0 & 0x8000 != 0
    }

    pub fn ham(self) -> bool {
        self.0 & 0x0800 != 0
    }

    pub fn dual_playfield(self) -> bool {
        self.0 & 0x0400 != 0
    }

    /// How many planes are fetched. Asking for too many gives four in lores and none in hires.
    pub fn depth(self) -> u8 {
        match (self.hires(), (self.0 >> 12) as u8 & 7) {
            (true, 5..) => 0,
            (false, 7) => 4,
            (_, depth) => depth,
        }
    }
}

/// How far BPLCON1 moves a plane to the right, in hires pixels.
pub(crate) fn scroll_places(bplcon1: u16, plane: usize, hires: bool) -> u16 {
    2 * (bplcon1 >> (4 * (plane % 2)) & if hires { 7 } else { 15 })
}

/// One line's fetches: groups of eight slots from `start` to `end`. By default, none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fetch {
    pub start: u16,
    pub end: u16,
    pub depth: u8,
    pub hires: bool,
    /// One more group, at the very start of the line, which shows nothing.
    stray: bool,
}

impl Fetch {
    pub fn runs(self) -> bool {
        self.end > self.start
    }

    /// Each slot that fetches, with its plane.
    pub fn slots(self) -> impl Iterator<Item = (u16, u8)> {
        let group = if self.hires { HIRES_GROUP } else { LORES_GROUP };
        let stray = (2..if self.stray { GROUP } else { 0 }).map(|slot| (slot, slot));
        stray
            .chain((self.start..self.end).zip(0..))
            .map(move |(slot, n)| (slot, group[usize::from(n % GROUP)]))
            .filter(move |&(_, plane)| (1..=self.depth).contains(&plane))
    }

    /// The slots from one word of a plane to its next.
    pub fn word_slots(self) -> u16 {
        if self.hires { GROUP / 2 } else { GROUP }
    }

    /// Where a word shows before scrolling, in hires pixels: one lores pixel after the slots that
    /// fetch it for all planes.
    pub fn place(self, word: u16) -> u16 {
        4 * (self.start + (word + 1) * self.word_slots()) + 2
    }

    pub fn is_possible(self) -> bool {
        self.start <= self.end && self.end <= 256 && self.depth <= 6
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bitplanes {
    pub mode: Mode,
    pub scroll: u16,
    pub priority: u16,
    pub window_start: u16,
    pub window_stop: u16,
    pub fetch_start: u16,
    pub fetch_stop: u16,
    pub pointers: [ChipAddr; 6],
    pub modulos: [i16; 2],
    /// The beam is between the window's first and last line.
    pub in_window: bool,
    /// The line before had fetches, so OCS must see the hard start again before it can begin.
    fetched_last_line: bool,
    /// The pointers have moved for every slot before this one.
    moved_to: u16,
}

impl Bitplanes {
    /// The window's first line and the one after its last.
    pub fn window_lines(&self) -> (u16, u16) {
        (self.window_start >> 8, self.window_stop >> 8 | !self.window_stop >> 7 & 0x100)
    }

    /// The window's first lores pixel and the one after its last.
    pub fn window_columns(&self) -> (u16, u16) {
        (self.window_start & 0xFF, self.window_stop & 0xFF | 0x100)
    }

    #[inline]
    fn move_pointer(&mut self, plane: usize, bytes: u32, line_ends: bool) {
        let modulo = if line_ends { self.modulos[plane % 2] } else { 0 };
        self.pointers[plane] = self.pointers[plane] + bytes.wrapping_add_signed(modulo.into());
    }
}

impl Chipset {
    #[inline]
    pub(crate) fn begin_plane_line(&mut self) -> Fetch {
        let was_in_window = self.planes.in_window;
        self.planes.moved_to = 0;
        self.compare_window();
        let mut fetch = self.wanted_fetch();
        // With both DDF registers beyond the hard limits, ECS starts at once on the first line.
        fetch.stray = fetch.runs()
            && !was_in_window
            && self.config.agnus == Agnus::Ecs
            && self.planes.fetch_start < HARD_START
            && self.planes.fetch_stop > HARD_STOP;
        fetch
    }

    #[inline]
    fn compare_window(&mut self) {
        let ((first, stop), line) = (self.planes.window_lines(), self.beam.line);
        let closes = line == stop || line + 1 == self.config.video.lines();
        self.planes.in_window = (self.planes.in_window || line == first) && !closes;
    }

    #[inline]
    fn wanted_fetch(&self) -> Fetch {
        let planes = &self.planes;
        if !planes.in_window || !self.dma_on(BPLEN) {
            return Fetch::default();
        }
        let start = match self.config.agnus {
            Agnus::Ecs => planes.fetch_start.max(HARD_START),
            _ if planes.fetch_start < HARD_START && planes.fetched_last_line => HARD_STOP + 1,
            _ => planes.fetch_start,
        };
        if start > HARD_STOP { Fetch::default() } else { self.fetch_from(start) }
    }

    #[inline]
    fn fetch_from(&self, start: u16) -> Fetch {
        let Bitplanes { mode, fetch_stop, .. } = self.planes;
        // A stop that the beam has already passed is never met.
        let stop = if fetch_stop < start { HARD_STOP } else { fetch_stop.min(HARD_STOP) };
        let end = start + stop.saturating_sub(start).next_multiple_of(GROUP) + GROUP;
        Fetch { start, end, depth: mode.depth(), hires: mode.hires(), stray: false }
    }

    /// Follows a write, acting from slot `next` of the line, to a register that fetching obeys.
    pub(crate) fn fetch_register_written(&mut self, next: u16) {
        self.compare_window();
        let (old, wanted) = (self.plan.demand.fetch, self.wanted_fetch());
        if !old.runs() || old.start >= next {
            self.replan(if wanted.start >= next { wanted } else { Fetch::default() }, next);
        } else if next < old.end {
            let mut fetch = self.fetch_from(old.start);
            if !self.dma_on(BPLEN) {
                fetch.depth = 0;
            }
            self.replan(fetch, next - 1 + MID_LINE_DELAY);
        }
    }

    /// Makes the line's fetches before slot `end`. Only scan-out reads the words.
    pub(crate) fn fetch_planes(&mut self, end: u16) {
        let fetch = self.plan.demand.fetch;
        let first = self.planes.moved_to.max(fetch.start);
        self.planes.moved_to = self.planes.moved_to.max(end);
        for slot in first..end.min(fetch.end).min(self.beam.line_len) {
            let Owner::Bitplane(number) = self.plan.owner(slot, self.beam.line_len) else {
                continue;
            };
            let (plane, word) =
                (usize::from(number - 1), (slot - fetch.start) / fetch.word_slots());
            if self.scan_out.is_some() {
                self.catch_up(self.beam.time_of(slot));
                let bits = self.ram.word(self.planes.pointers[plane]);
                if let Some(scan_out) = &mut self.scan_out {
                    scan_out.fetched(plane, fetch, word, bits);
                }
            }
            self.planes.move_pointer(plane, 2, slot + fetch.word_slots() >= fetch.end);
        }
    }

    #[inline]
    pub(crate) fn end_plane_line(&mut self) {
        let fetch = self.plan.demand.fetch;
        self.planes.fetched_last_line = fetch.runs();
        if !fetch.runs() {
            return;
        }
        let bytes = u32::from(fetch.end - fetch.start) >> if fetch.hires { 1 } else { 2 };
        let plain = self.planes.moved_to <= fetch.start && fetch.end < self.beam.line_len;
        if plain && !self.plan.spliced {
            for plane in 0..fetch.depth.into() {
                self.planes.move_pointer(plane, bytes, true);
            }
        } else {
            self.fetch_planes(self.beam.line_len);
        }
        if self.log.detail >= Detail::Blits {
            self.log_fetches(fetch, bytes);
        }
    }

    fn log_fetches(&mut self, fetch: Fetch, bytes: u32) {
        let at = self.beam.line_start + Slots(fetch.start.midpoint(fetch.end).into());
        for plane in 0..fetch.depth.into() {
            let moved = bytes.wrapping_add_signed(self.planes.modulos[plane % 2].into());
            let address =
                ChipAddr(self.ram.index(self.planes.pointers[plane] + moved.wrapping_neg()) as u32);
            let (line, hires) = (self.beam.line, fetch.hires);
            let place = fetch.place(0) + scroll_places(self.planes.scroll, plane, hires);
            self.log.events.push(Event::PlaneFetched { at, line, address, bytes, place, hires });
        }
    }
}
