//! The events and assertions that wait for something, and the assertions that look at many frames.

use super::keys::{AssertKeys, At, EventKeys, Holds, When};
use super::{Play, Scene};
use crate::limits::MAX_FRAMES;
use crate::machine::{addresses, program};
use crate::{Check, Failure, Machine, Result};

#[derive(Clone, Debug)]
enum Condition {
    Reached(String),
    Memory(Vec<Check>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Waiter<'a> {
    Event(&'a At<EventKeys>),
    Assertion(&'a At<AssertKeys>),
}

/// A `when` that has not come.
#[derive(Clone, Debug)]
pub(super) struct Cue<'a> {
    waiter: Waiter<'a>,
    when: &'a At<When>,
    condition: Condition,
    /// The first frame in which it counts.
    from: u64,
    after: u64,
    is_armed: bool,
}

/// An assertion whose first frame is known, and which has yet to be settled.
#[derive(Clone, Debug)]
pub(super) struct Open<'a> {
    keys: &'a At<AssertKeys>,
    checks: Vec<Check>,
    first: u64,
    /// Without one, it looks up to the end of the run.
    last: Option<u64>,
    /// Why `eventually` has not held in the latest frame.
    latest: Option<Failure>,
}

impl Scene {
    /// What an event or an assertion waits for, if it does.
    pub(super) fn cue<'a>(&self, machine: &Machine, waiter: Waiter<'a>) -> Result<Option<Cue<'a>>> {
        let (frame, when, after) = match waiter {
            Waiter::Event(keys) => (&keys.frame, &keys.when, &keys.after),
            Waiter::Assertion(keys) => (&keys.frame, &keys.when, &keys.after),
        };
        let when = match (when, after) {
            (_, Some(after)) if **after > MAX_FRAMES => {
                return self.refuse(after, "no run is so long");
            }
            (None, Some(after)) => return self.refuse(after, "`after` needs a `when`"),
            (None, None) => return Ok(None),
            (Some(when), _) => when,
        };
        let condition = match &**when {
            When::Reached(_) if self.file.program.is_none() => {
                return self
                    .refuse(when, "only a `program` reaches a symbol, and this scene has none");
            }
            When::Reached(place) => Condition::Reached(place.clone()),
            When::Memory(table) if table.is_empty() => {
                return self.refuse(when, "this waits for nothing");
            }
            When::Memory(table) => Condition::Memory(self.peeks(table)?),
        };
        let cue = Cue {
            waiter,
            when,
            condition,
            from: frame.as_deref().copied().unwrap_or(0),
            after: after.as_deref().copied().unwrap_or(0),
            is_armed: false,
        };
        if !program::has_symbols_to_come(machine) {
            self.check_cue(machine, &cue)?;
        }
        Ok(Some(cue))
    }

    fn check_cue(&self, machine: &Machine, cue: &Cue) -> Result {
        match &**cue.when {
            When::Reached(place) => self.blame(cue.when, addresses::check_code(machine, place)),
            When::Memory(table) => table.keys().try_for_each(|place| {
                self.blame(place, addresses::address(machine, place)).map(drop)
            }),
        }
    }
}

impl<'a> Play<'a> {
    /// Begins to look for the cues that count in a frame.
    pub(super) fn arm_cues(&mut self, frame: u64) {
        for cue in self.cues.iter_mut().filter(|cue| !cue.is_armed && cue.from <= frame) {
            cue.is_armed = true;
            if let Condition::Reached(place) = &cue.condition {
                self.machine.goals_mut().cues.push(place.clone());
            }
        }
    }

    /// Acts on the cues that have come in a frame. Memory counts only once that `is_settled`, as
    /// between two frames, or else the build's speed would decide what is seen.
    pub(super) fn follow_cues(&mut self, frame: u64, is_settled: bool) -> Result {
        let machine = &self.machine;
        let has_come = |cue: &mut Cue| match &cue.condition {
            _ if !cue.is_armed => false,
            Condition::Reached(place) => !machine.goals().cues.contains(place),
            // A pointer may lead nowhere yet, and a disk's symbols may be still to come.
            Condition::Memory(checks) => {
                is_settled && checks.iter().all(|check| matches!(machine.check(check), Ok(None)))
            }
        };
        for cue in self.cues.extract_if(.., has_come).collect::<Vec<_>>() {
            let due = frame + cue.after;
            match cue.waiter {
                // Between two frames it waits until the first of them has been judged.
                Waiter::Event(event)
                    if cue.after == 0 && (frame == 0 || self.machine.is_in_frame()) =>
                {
                    self.apply(event)?;
                }
                Waiter::Event(event) => {
                    self.events.entry(due.max(frame + 1)).or_default().push(event);
                }
                Waiter::Assertion(keys) => self.open_assertion(keys, due.max(1))?,
            }
        }
        Ok(())
    }

    pub(super) fn open_assertion(&mut self, keys: &'a At<AssertKeys>, first: u64) -> Result {
        let frames = if keys.holds.is_some() { keys.within.as_deref().copied() } else { Some(1) };
        let checks = self.scene.checks(&self.cast, keys)?;
        let last = frames.map(|frames| first + frames - 1);
        self.open.push(Open { keys, checks, first, last, latest: None });
        Ok(())
    }

    pub(super) fn judge_open(&mut self, frame: u64) -> Result {
        let due: Vec<_> = self.open.extract_if(.., |open| open.first <= frame).collect();
        for mut open in due {
            let mut failures = Vec::new();
            for check in &open.checks {
                failures.extend(self.make_check(open.keys, check)?);
            }
            let is_last = open.last.is_some_and(|last| last <= frame);
            if open.keys.holds == Some(Holds::Eventually) {
                open.latest = failures.into_iter().next();
                if open.latest.is_none() {
                    continue;
                } else if is_last {
                    self.never_held(&open);
                }
            } else {
                for failure in failures {
                    self.fail_check(open.keys, failure);
                }
                self.judge_program(open.keys);
            }
            self.open.extend((!is_last).then_some(open));
        }
        Ok(())
    }

    fn never_held(&mut self, open: &Open) {
        let last = self.machine.frame().number;
        let why = open.latest.as_ref().map_or("", |failure| &failure.text);
        let text = format!(
            "this held in none of the frames from {} to {last}; in the last, {why}",
            open.first
        );
        self.fail_at(open.keys, last, &text);
    }

    fn why_unmet(&self, cue: &Cue) -> Result<String> {
        self.scene.check_cue(&self.machine, cue)?;
        let why = match &cue.condition {
            Condition::Reached(place) => format!("`{place}` was not reached"),
            Condition::Memory(checks) => {
                let mut failures =
                    checks.iter().filter_map(|it| self.machine.check(it).transpose());
                let failure = self.scene.blame(cue.when, failures.next().transpose())?;
                failure.map_or("its `frame` did not come".into(), |it| {
                    format!("in the last, {}", it.text)
                })
            }
        };
        Ok(format!("`when` never came in {} frames: {why}", self.machine.frame().number))
    }

    /// An error, if anything is still waiting.
    pub(super) fn refuse_unmet_cue(&self) -> Result {
        self.cues.first().map_or(Ok(()), |cue| self.scene.refuse(cue.when, self.why_unmet(cue)?))
    }

    /// Fails all that is still waiting as the run ends.
    pub(super) fn judge_waiting(&mut self) -> Result {
        let (scene, last) = (self.scene, self.machine.frame().number);
        let is_cut_short = scene.frames < scene.own.frames;
        for cue in self.cues.clone() {
            self.miss(cue.when, &self.why_unmet(&cue)?, is_cut_short);
        }
        for open in std::mem::take(&mut self.open) {
            let needed = open.last.unwrap_or(open.first);
            if open.latest.is_some() && !is_cut_short {
                self.never_held(&open);
            } else if needed > last || open.latest.is_some() {
                let why =
                    format!("the run ends with frame {last}, before this assertion is settled");
                self.miss(open.keys, &why, is_cut_short);
            }
        }
        let late = self
            .events
            .range(last + 1..)
            .flat_map(|(&frame, all)| all.iter().map(move |&it| (frame, it)));
        let late =
            { late }.find(|(_, event)| event.when.is_some() && event.does_more_than_let_go());
        if let Some((frame, event)) = late {
            self.miss(
                event,
                &format!("the run ends before this event, which is due in frame {frame}"),
                is_cut_short,
            );
        }
        Ok(())
    }
}
