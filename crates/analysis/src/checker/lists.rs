//! A Copper list that is rewritten while the Copper is part of the way through it.

use std::collections::BTreeMap;

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::{Chipset, LINE};
use blitbob_system::{Access, Address};

use super::fault::Fault;
use super::notes::Notes;
use crate::{Certainty, Origin};

/// One instruction must change so many words on either side of the Copper, in so many frames.
const WORDS: usize = 4;
const FRAMES: u32 = 8;
/// After such a pause, an instruction's writes are for another picture.
const PAUSE: Slots = Slots(24 * LINE.0);
const MOST_KEPT: usize = 1 << 10;

/// What one instruction has changed in a frame.
#[derive(Clone, Debug, Default)]
struct Changes {
    /// For each word that the Copper had passed, when it did, and the write's burst.
    behind: Vec<(Slots, u32)>,
    /// The others, each with the time of the write and its burst.
    ahead: Vec<(usize, Slots, u32)>,
    /// The latest write, and how many pauses have come before it.
    latest: Slots,
    burst: u32,
    /// How many frames it has spoilt.
    frames: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    /// Each word that the Copper has run, as it was then and when.
    run: BTreeMap<usize, (u16, Slots)>,
    /// All of those are among these.
    hull: std::ops::Range<usize>,
    frame_start: Slots,
    changes: BTreeMap<Address, Changes>,
}

impl Lists {
    pub fn ran(&mut self, address: ChipAddr, words: [u16; 2], at: Slots) {
        let place = address.0 as usize / 2;
        self.run.extend([(place, (words[0], at)), (place + 1, (words[1], at))]);
        self.hull = if self.hull.is_empty() { place } else { self.hull.start.min(place) }
            ..self.hull.end.max(place + 2);
    }

    #[inline]
    pub fn written(&mut self, Access { due, address, word, lanes }: Access, by: Address) {
        let place = address.0 as usize / 2;
        let Some(&(old, at)) = self.hull.contains(&place).then(|| self.run.get(&place)).flatten()
        else {
            return;
        };
        if (old ^ word) & lanes != 0
            && (self.changes.len() < MOST_KEPT || self.changes.contains_key(&by))
        {
            let changes = self.changes.entry(by).or_default();
            changes.burst += u32::from(due - std::mem::replace(&mut changes.latest, due) > PAUSE);
            if at >= self.frame_start {
                changes.behind.push((at, changes.burst));
            } else {
                changes.ahead.push((place, due, changes.burst));
            }
        }
    }

    pub fn end_frame(&mut self, chips: &Chipset, notes: &mut Notes) {
        let (start, end) =
            (std::mem::replace(&mut self.frame_start, chips.frame_start()), chips.frame_start());
        let (window, line_of) =
            (chips.window_lines(), |at: Slots| ((at - start).0 / LINE.0) as u16);
        let is_shown =
            |at: Slots| at < end && (window.start + 1..window.end).contains(&line_of(at));
        for (&by, changes) in &mut self.changes {
            let is_run_later = |&(place, written, _): &(usize, Slots, u32)| {
                self.run.get(&place).is_some_and(|&(_, at)| at > written && is_shown(at))
            };
            let ahead: Vec<_> = changes.ahead.drain(..).filter(is_run_later).collect();
            let is_midway =
                |&(at, burst): &(Slots, u32)| is_shown(at) && ahead.iter().any(|it| it.2 == burst);
            let behind: Vec<_> = changes.behind.drain(..).filter(is_midway).collect();
            if behind.len() >= WORDS && ahead.len() >= WORDS {
                changes.frames += 1;
                if changes.frames >= FRAMES {
                    let fault = Fault::ListRewritten { line: line_of(behind[0].0) };
                    notes.add_of(
                        Origin::Cpu(by),
                        Certainty::Warning,
                        [Address(by.0 >> 8); 2],
                        fault,
                    );
                }
            }
        }
        // A list that has not run in this frame is not the one on show.
        self.run.retain(|_, (_, at)| *at >= start);
        self.hull = self.run.keys().next().map_or(0, |first| *first)
            ..self.run.keys().last().map_or(0, |last| last + 1);
    }
}
