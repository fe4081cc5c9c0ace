//! Judging a scene's assertions as its frames end.

use super::keys::{AssertKeys, At};
use crate::Check;
use blitbob_blitter::Channel;

use super::Play;
use crate::failure::Subject;
use crate::{Failure, Result};

/// How much of the output's end a failure quotes, in bytes.
const QUOTED: usize = 200;

impl Play<'_> {
    pub(super) fn judge(&mut self, frame: u64) -> Result {
        let all = std::mem::take(&mut self.checks);
        let judged = [0, frame].iter().filter_map(|frame| all.get(frame)).flatten().try_for_each(
            |(keys, check)| {
                self.make_check(keys, check)
                    .map(|failure| failure.into_iter().for_each(|it| self.fail_check(keys, it)))
            },
        );
        self.checks = all;
        judged?;
        for keys in self.about_program.remove(&frame).unwrap_or_default() {
            self.judge_program(keys);
        }
        self.judge_open(frame)?;
        self.watch_aim();
        Ok(())
    }

    pub(super) fn make_check(
        &mut self,
        keys: &At<AssertKeys>,
        check: &Check,
    ) -> Result<Option<Failure>> {
        self.checks_made += 1;
        self.scene.blame(keys, self.machine.check(check))
    }

    pub(super) fn fail_check(&mut self, keys: &At<AssertKeys>, mut failure: Failure) {
        failure.text = self.scene.located(&keys.span(), &failure.text);
        failure.cause = Some(format!("{:?}", keys.span()));
        self.found.fail(failure);
    }

    /// Judges `output`, `exit` and `hangs`.
    pub(super) fn judge_program(&mut self, keys: &At<AssertKeys>) {
        let complaints = [
            keys.output.as_deref().map(|wanted| self.wrong_output(wanted)),
            keys.exit.map(|wanted| self.wrong_exit(wanted)),
            keys.hangs.map(|wanted| self.wrong_hang(wanted)),
        ];
        for complaint in complaints.into_iter().flatten() {
            self.checks_made += 1;
            if let Some(why) = complaint {
                self.fail_at(keys, self.machine.frame().number, &why);
            }
        }
    }

    pub(super) fn fail_at<T>(&mut self, place: &At<T>, frame: u64, why: &str) {
        let mut failure = Failure::new(Subject::Run, frame, self.scene.located(&place.span(), why));
        failure.cause = Some(format!("{:?}", place.span()));
        self.found.fail(failure);
    }

    fn wrong_output(&self, wanted: &str) -> Option<String> {
        let output = self.output.text();
        let last = &output[output.floor_char_boundary(output.len().saturating_sub(QUOTED))..];
        (!output.contains(wanted))
            .then(|| format!("{wanted:?} has not been printed; the output ends with {last:?}"))
    }

    fn wrong_exit(&self, wanted: i32) -> Option<String> {
        if let Some(result) = self.machine.exit() {
            return (result != wanted)
                .then(|| format!("the program exited with {result}, not {wanted}"));
        }
        let waiting = self.machine.waiting().map(|it| format!(": {it}"));
        Some(format!("the program has not exited{}", waiting.unwrap_or_default()))
    }

    fn wrong_hang(&self, wanted: bool) -> Option<String> {
        match (self.machine.waiting(), wanted) {
            (Some(waiting), _) if waiting.is_hang() => (!wanted).then(|| waiting.to_string()),
            (_, false) => None,
            (Some(waiting), true) => Some(format!("this is no hang: {waiting}")),
            (None, true) => Some("the program does not hang".into()),
        }
    }

    /// Bitmaps declared at the wrong addresses would silence the diagnostics.
    fn watch_aim(&mut self) {
        let declared = self.machine.declared();
        if self.scene.file.program.is_none() || declared.is_empty() {
            return;
        }
        for blit in &self.machine.frame().blits {
            let target = blit.registers.pointers[Channel::D as usize].0;
            *self.on_target.get_or_insert_default() |=
                declared.iter().any(|bitmap| bitmap.extent().contains(&target));
        }
    }
}
