//! Copies of a run at earlier times, from which any moment can be reached again.

use blitbob_blitter::Slots;

use super::Play;
use crate::limits::MAX_HISTORY_BYTES;

/// Between two that are made as a run goes on. Even with a last frame, that is under a second.
pub(super) const INTERVAL: Slots = Slots(3_400_000);
/// What a copy holds beside its memories: the screen, and the records of blits and diagnostics.
const OVERHEAD: usize = 4 << 20;

/// They are a second apart near the present, and ever further apart away from it.
#[derive(Debug)]
pub(super) struct History<'a> {
    /// In the order of their times. The first is never dropped.
    checkpoints: Vec<Play<'a>>,
    most: usize,
}

impl Play<'_> {
    /// When the 68000's next instruction begins.
    pub(super) fn now(&self) -> Slots {
        self.machine.chips().cpu_ready()
    }
}

impl<'a> History<'a> {
    pub fn new(first: &Play<'a>) -> Self {
        let model = first.machine.amiga().model();
        // Each word of chip RAM has a long for its last writer.
        let bytes =
            3 * first.machine.chips().ram().len() + (model.slow + model.fast) as usize + OVERHEAD;
        Self { checkpoints: vec![first.clone()], most: MAX_HISTORY_BYTES / bytes }
    }

    /// It keeps only the first, for a run that never goes back far.
    pub fn keep_no_more(&mut self) {
        self.most = 1;
    }

    pub fn first(&self) -> &Play<'a> {
        &self.checkpoints[0]
    }

    /// The latest that passes a test, which the earlier ones pass too; or else the first.
    pub fn latest(&self, is_early_enough: impl Fn(&Play) -> bool) -> &Play<'a> {
        &self.checkpoints[self.checkpoints.partition_point(is_early_enough).saturating_sub(1)]
    }

    pub fn forget_after(&mut self, time: Slots) {
        self.checkpoints.truncate(self.checkpoints.partition_point(|it| it.now() <= time).max(1));
    }

    /// Keeps a copy of the present, if the one before is far enough back.
    pub fn offer(&mut self, play: &Play<'a>) {
        let now = play.now();
        if self.most == 1 || now - self.latest(|it| it.now() <= now).now() < INTERVAL {
            return;
        }
        if self.checkpoints.len() >= self.most {
            self.thin(now);
        }
        self.checkpoints
            .insert(self.checkpoints.partition_point(|it| it.now() <= now), play.clone());
    }

    /// Drops the one that leaves the smallest gap for its distance from the present.
    fn thin(&mut self, now: Slots) {
        let time = |place: usize| self.checkpoints.get(place).map_or(now.0, |it| it.now().0);
        let loss = |&place: &usize| {
            let distance = time(place).abs_diff(now.0).saturating_sub(3 * INTERVAL.0);
            (time(place + 1).abs_diff(time(place - 1)) << 10)
                .checked_div(distance)
                .unwrap_or(u64::MAX)
        };
        if let Some(place) = (1..self.checkpoints.len()).min_by_key(loss) {
            self.checkpoints.remove(place);
        }
    }

    #[cfg(test)]
    pub fn times(&self) -> Vec<Slots> {
        self.checkpoints.iter().map(Play::now).collect()
    }
}
