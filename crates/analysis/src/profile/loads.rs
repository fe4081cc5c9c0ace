//! The program's own frames, each from the end of one idle wait to the end of the next.
//!
//! A run only notes the moments at which a frame could begin. Which of them do is decided
//! afterwards, since that shows in where the beam is at the later ones.

use std::collections::BTreeMap;

use blitbob_blitter::Slots;
use blitbob_chipset::LINE;

/// A game that waits out so many empty frames between its passes is slow, and not paused.
const MOST_RESTS: usize = 3;
/// Waits that have not come round to the same raster line in so many video frames never will.
const LONGEST_ROUND: u64 = 4;
/// One frame in so many shows what the program manages when it is not late.
const ON_TIME_SHARE: usize = 10;

/// One of the program's own frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnFrame {
    /// The run's frame that holds most of its first video frame.
    pub frame: u64,
    /// When it began.
    pub start: Slots,
    /// The time in it for which the 68000 worked or the blitter ran.
    pub load: Slots,
    /// How many video frames it lasted.
    pub fields: u32,
    /// It let a whole video frame go by in waiting.
    pub rested: bool,
}

impl OwnFrame {
    /// Its load in raster lines, rounded up.
    pub fn lines(&self) -> u64 {
        self.load.0.div_ceil(LINE.0)
    }
}

/// Running totals of a run.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    /// The time for which the 68000 waited and no blit ran.
    pub idle: Slots,
    /// Its work outside interrupts.
    pub main_work: Slots,
    pub blits: u64,
    /// The waits that lasted longer than a video frame.
    pub long_waits: u64,
}

/// A moment at which a frame could begin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    pub at: Slots,
    /// The number of a frame that begins here.
    pub frame: u64,
    pub totals: Totals,
}

/// A run's own frames, in order.
#[derive(Clone, Debug)]
pub struct OwnFrames {
    /// Those that have ended. The start-up before the first wait is not one.
    pub ended: Vec<OwnFrame>,
    /// The one that has not, as far as it has come.
    pub open: Option<OwnFrame>,
    /// The length of a video frame.
    pub field: Slots,
    /// How many video frames one is meant to last, where that is said.
    pub(super) allowed: Option<u32>,
}

/// What is between two marks.
struct Span {
    frame: OwnFrame,
    /// It did nothing but wait, and serve short interrupts.
    is_rest: bool,
}

/// Where the frames begin, as places in `marks`.
///
/// A game may wait several times in a pass, so a frame ends where the beam is as it was at its
/// start. Going by time alone would cut a late pass in two light ones.
fn cuts(marks: &[Mark], field: Slots) -> Vec<usize> {
    let apart = |from: usize, to: usize| (marks[to].at - marks[from].at).0;
    let is_far = |from, to| 8 * apart(from, to) >= 7 * field.0;
    let is_round =
        |from, to| is_far(from, to) && (apart(from, to) + field.0 / 8) % field.0 <= field.0 / 4;
    let mut cuts = Vec::from_iter((!marks.is_empty()).then_some(0));
    let mut start = 0;
    while let Some(first_far) = (start..marks.len()).find(|&to| is_far(start, to)) {
        let mut near = (first_far..marks.len())
            .take_while(|&to| apart(first_far, to) <= LONGEST_ROUND * field.0);
        let round = near.find_map(|to| Some(((start..to).find(|&from| is_round(from, to))?, to)));
        start = match round {
            Some((from, to)) if from == start => to,
            // The program has gone on to another loop, which waits elsewhere.
            Some((from, _)) => from.min(first_far),
            None => first_far,
        };
        cuts.push(start);
    }
    cuts
}

fn span(from: &Mark, to: &Mark, field: Slots) -> Span {
    let (length, then, now) = (to.at - from.at, from.totals, to.totals);
    let frame = OwnFrame {
        frame: from.frame,
        start: from.at,
        load: length - (now.idle - then.idle),
        fields: ((length.0 + field.0 / 2) / field.0).max(1) as u32,
        rested: now.long_waits > then.long_waits,
    };
    let is_rest = now.main_work - then.main_work < LINE
        && now.blits == then.blits
        && 8 * frame.load.0 < field.0;
    Span { frame, is_rest }
}

impl OwnFrames {
    /// The frames that begin at some of `marks`, in a run that has come to `now`.
    pub(super) fn between(marks: &[Mark], now: &Mark, field: Slots) -> Self {
        let cuts = cuts(marks, field);
        let spans: Vec<_> =
            cuts.windows(2).map(|pair| span(&marks[pair[0]], &marks[pair[1]], field)).collect();
        let mut ended: Vec<OwnFrame> = Vec::new();
        for alike in spans.chunk_by(|a, b| a.is_rest == b.is_rest) {
            match ended.last_mut().filter(|_| alike[0].is_rest && alike.len() <= MOST_RESTS) {
                Some(pass) => {
                    pass.fields += alike.iter().map(|rest| rest.frame.fields).sum::<u32>();
                    pass.rested = true;
                }
                None => ended.extend(alike.iter().map(|span| span.frame)),
            }
        }
        let open = cuts.last().map(|&last| span(&marks[last], now, field).frame);
        Self { ended, open, field, allowed: None }
    }

    /// A frame from each of `marks` to the next.
    pub(super) fn of_passes(marks: &[Mark], now: &Mark, field: Slots) -> Self {
        // A pause is many short waits, which together last longer than a late pass could wait.
        let pass = |pair: &[Mark]| OwnFrame {
            rested: pair[1].totals.idle - pair[0].totals.idle > field + field,
            ..span(&pair[0], &pair[1], field).frame
        };
        let ended = marks.windows(2).map(pass).collect();
        let open = marks.last().map(|last| span(last, now, field).frame);
        Self { ended, open, field, allowed: None }
    }

    /// Those that have ended, and the open one if it has already worked for a whole video frame
    /// more than it should take.
    pub fn all(&self) -> impl Iterator<Item = &OwnFrame> {
        let overdue = Slots(self.field.0 * (u64::from(self.usual_fields()) + 1));
        self.ended.iter().chain(self.open.iter().filter(move |open| open.load > overdue))
    }

    /// How many video frames one lasts when it is on time.
    pub fn usual_fields(&self) -> u32 {
        let mut counts = BTreeMap::<u32, usize>::new();
        for frame in &self.ended {
            *counts.entry(frame.fields).or_default() += 1;
        }
        let is_common = |&(_, count): &(u32, usize)| count * ON_TIME_SHARE > self.ended.len();
        self.allowed.or(counts.into_iter().find(is_common).map(|(fields, _)| fields)).unwrap_or(1)
    }

    /// Those that their work made last longer than `usual` video frames.
    pub fn late(&self, usual: u32) -> impl Iterator<Item = &OwnFrame> {
        let budget = Slots(7 * self.field.0 * u64::from(usual) / 8);
        self.all().filter(move |it| it.fields > usual && (it.load > budget || !it.rested))
    }

    /// The mean load in raster lines. A frame counts once for each video frame that it lasts, or
    /// else a slower build would have fewer heavy frames beside its light ones, and look quicker.
    pub fn mean_lines(&self) -> u64 {
        // Loading a level is one frame, and should not outweigh the game.
        let weight = |frame: &OwnFrame| u64::from(frame.fields).min(LONGEST_ROUND);
        let total: u64 = self.all().map(|it| it.lines() * weight(it)).sum();
        total.checked_div(self.all().map(weight).sum()).unwrap_or(0)
    }

    /// The heaviest, first.
    pub fn worst(&self, count: usize) -> Vec<OwnFrame> {
        let mut frames: Vec<_> = self.all().copied().collect();
        frames.sort_by_key(|it| std::cmp::Reverse(it.load));
        frames.truncate(count);
        frames
    }
}
