//! The program's own frames, each from the end of one idle wait to the end of the next.

use std::collections::BTreeMap;

use blitbob_blitter::Slots;

/// One of the program's own frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnFrame {
    /// The run's frame in which it ended.
    pub frame: u64,
    /// When it began.
    pub start: Slots,
    /// The time in it for which the 68000 worked or the blitter ran.
    pub load: Slots,
    /// How many video frames it lasted.
    pub fields: u32,
}

impl OwnFrame {
    /// Its load in raster lines, rounded up.
    pub fn lines(&self) -> u64 {
        self.load.0.div_ceil(227)
    }
}

/// All of them, in order.
#[derive(Clone, Debug, Default)]
pub struct Loads {
    /// Those that have ended. The start-up before the first wait is not one.
    pub frames: Vec<OwnFrame>,
    /// How many video frames one is meant to last, where that is said.
    pub(super) allowed: Option<u32>,
    pub(super) start: Option<Slots>,
    pub(super) idle: Slots,
}

impl Loads {
    /// Ends the present one, unless it is too young: then this was a wait inside it.
    pub(super) fn cut(&mut self, now: Slots, field: Slots, frame: u64) {
        if let Some(start) = self.start {
            let length = now - start;
            if 8 * length.0 < 7 * field.0 {
                return;
            }
            let fields = ((length.0 + field.0 / 2) / field.0) as u32;
            self.frames.push(OwnFrame { frame, start, load: length - self.idle, fields });
        }
        self.start = Some(now);
        self.idle = Slots(0);
    }

    /// How many video frames most of them last.
    pub fn usual_fields(&self) -> u32 {
        let mut counts = BTreeMap::<u32, u64>::new();
        for frame in &self.frames {
            *counts.entry(frame.fields).or_default() += 1;
        }
        let commonest = counts.into_iter().rev().max_by_key(|&(_, count)| count);
        self.allowed.or(commonest.map(|(fields, _)| fields)).unwrap_or(1)
    }

    /// Those that lasted longer than usual, and were busy for longer.
    pub fn late(&self, field: Slots) -> impl Iterator<Item = &OwnFrame> {
        let usual = self.usual_fields();
        let budget = Slots(7 * field.0 * u64::from(usual) / 8);
        self.frames.iter().filter(move |it| it.fields > usual && it.load > budget)
    }

    /// The heaviest, first.
    pub fn worst(&self, count: usize) -> Vec<OwnFrame> {
        let mut frames = self.frames.clone();
        frames.sort_by_key(|it| std::cmp::Reverse(it.load));
        frames.truncate(count);
        frames
    }
}
