//! The end of a run, however it comes: judging all that is left, and failing what was never reached.

use super::keys::{AssertKeys, At, Rule};
use super::play::Role;
use crate::machine::diagnose;
use blitbob_system::Awaited;

use super::Play;
use crate::failure::Subject;
use crate::{Failure, Result};

impl Play<'_> {
    /// Follows the last frame, which has been `played` or has broken off.
    pub(super) fn end(&mut self, played: Result) -> Result {
        self.judge_loads();
        // Whatever else is left follows from the error.
        played?;
        let (scene, last) = (self.scene, self.machine.frame().number);
        self.check_routines()?;
        for warning in diagnose::last_diagnostics(&mut self.machine) {
            self.found.add_warning(&warning, &self.machine, last, &scene.file.diagnostics);
        }
        // A program that has exited stays so, which settles the later frames too.
        let has_exited = self.machine.exit().is_some();
        let is_due = |frame: &At<u64>| has_exited && (last + 1..=scene.frames).contains(frame);
        for keys in scene
            .file
            .assert
            .iter()
            .filter(|keys| !keys.waits() && keys.frame.as_ref().is_none_or(is_due))
        {
            self.judge_program(keys);
        }
        // With no scene file, nobody has said how the program should end.
        if scene.has_text() || self.role == Role::Test {
            self.judge_exit();
            self.judge_hang();
        }
        self.judge_unreached();
        self.judge_waiting()?;

        let expected = scene.file.diagnostics.expect.iter();
        let absent = expected.filter(|kind| !self.found.seen.contains(kind));
        let absent = absent.map(|kind| format!("the expected diagnostic `{kind}` never appeared"));
        for text in absent.chain(scene.unjudged(&self.machine)).collect::<Vec<_>>() {
            self.fail(text);
        }
        if self.on_target == Some(false) {
            let warning = "no blit wrote to a declared bitmap; check the addresses in [bitmaps]";
            self.found.warnings.push(warning.into());
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, text: String) {
        self.found.failures.push(Failure::new(Subject::Run, self.machine.frame().number, text));
    }

    pub(super) fn asserts_exit(&self) -> bool {
        self.scene.file.assert.iter().any(|keys| keys.exit.is_some())
    }

    fn judge_exit(&mut self) {
        let (file, last) = (&self.scene.file, self.machine.frame().number);
        let is_awaited = file.assert.iter().any(|keys| keys.output.is_some());
        let mut denied = file.diagnostics.deny.iter().filter_map(Rule::frames);
        let wants_more = file.frames.is_some() || denied.any(|range| range[1] > last);
        match self.machine.exit().filter(|_| !self.asserts_exit()) {
            Some(0) if wants_more && last < self.scene.frames && !is_awaited => {
                self.found.warnings.push(format!(
                    "frame {last}: the program exited with result 0, so the rest of the {} frames \
                     did not run; assert `exit = 0` if that is meant",
                    self.scene.frames
                ));
            }
            Some(0) | None => {}
            Some(result) => self.fail(format!(
                "the program exited with result {result}; assert `exit = {result}` if that is meant"
            )),
        }
    }

    fn judge_hang(&mut self) {
        let (scene, machine) = (self.scene, &self.machine);
        let mut asserts = scene.file.assert.iter();
        // One that is to exit by the end has been told why it did not.
        if asserts.any(|keys| {
            keys.hangs == Some(true)
                || keys.frame.is_none()
                    && !keys.waits()
                    && (keys.hangs.is_some() || keys.exit.is_some())
        }) {
            return;
        }
        let is_raw = machine.runs_raw_code();
        let is_steered =
            scene.has_helios() || scene.file.events.iter().any(|it| !it.poke.is_empty());
        let hang = machine.waiting().filter(|waiting| match waiting.awaited {
            Awaited::Nothing if is_raw => false,
            Awaited::Memory if is_raw && is_steered => false,
            _ => waiting.is_hang(),
        });
        if let Some(hang) = hang {
            self.fail(format!("{hang}; assert `hangs = true` if that is meant"));
        }
    }

    fn judge_unreached(&mut self) {
        let (scene, last) = (self.scene, self.machine.frame().number);
        // An exit has settled the assertions that are only about the program's end.
        let is_checked = |keys: &At<AssertKeys>, frame: u64| {
            self.checks
                .get(&frame)
                .is_some_and(|all| all.iter().any(|it| it.0.span() == keys.span()))
        };
        let asserts = scene.file.assert.iter().filter(|keys| !keys.waits()).filter_map(|keys| {
            let frame = keys.frame.as_deref().copied();
            let is_open = is_checked(keys, frame.unwrap_or(0)) || keys.max_load.is_some();
            let frame = frame.unwrap_or(1);
            (is_open || frame > scene.frames).then(|| At::spanning(keys.span(), frame))
        });
        let events = scene.telling_frames().into_iter();
        let ranges = scene.file.diagnostics.deny.iter().filter_map(Rule::frames);
        let ranges = ranges.map(|range| At::spanning(range.span(), range[0]));
        let never = |frames: &mut dyn Iterator<Item = At<u64>>| {
            frames.filter(|frame| **frame > last).min_by_key(|frame| **frame)
        };
        for (what, frame) in [
            ("assertions", never(&mut { asserts })),
            ("events", never(&mut { events })),
            ("denial", never(&mut { ranges })),
        ] {
            if let Some(frame) = frame {
                self.miss_frame(what, &frame);
            }
        }
        for name in scene.file.diagnostics.deny.iter().filter_map(Rule::routine) {
            if self.machine.goals().routines.contains(name) {
                let why = format!("the denial could not be judged: `{}` was never reached", **name);
                self.miss(name, &why, scene.frames < scene.own.frames);
            }
        }
    }

    fn miss_frame(&mut self, what: &str, frame: &At<u64>) {
        let is_past_end = **frame > self.scene.frames;
        let why = match self.machine.exit().filter(|_| !is_past_end) {
            Some(result) => format!(
                "the program exited with {result}, so frame {} never came for the {what}",
                **frame
            ),
            None => format!("the run ends before the {what} from frame {} on", **frame),
        };
        self.miss(frame, &why, is_past_end && **frame <= self.scene.own.frames);
    }

    /// Fails what was not reached. Whoever only looks at a program, or at the start of a scene that
    /// they have `cut_short`, is warned instead.
    pub(super) fn miss<T>(&mut self, place: &At<T>, why: &str, cut_short: bool) {
        let text = self.scene.located(&place.span(), why);
        if self.role != Role::Test && (cut_short || !self.scene.holds(&place.span())) {
            self.found.warnings.push(text);
        } else {
            self.fail(text);
        }
    }
}
