//! A test that did not hold.

use blitbob_blitter::Slots;
use blitbob_report::Report;
use std::fmt;
use std::path::PathBuf;

use blitbob_report::ShownFailure;

/// What a failure is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A [`Check`](crate::Check) of one frame.
    Check,
    Diagnostic,
    Golden,
    /// The program as a whole: its output, its load or its end.
    Run,
}

/// A test that did not hold. It prints as what was expected, what was found and where.
#[derive(Clone, PartialEq, Eq)]
pub struct Failure {
    pub(crate) subject: Subject,
    frame: u64,
    pub(crate) text: String,
    /// The first pixel that is wrong, and the buffer that it is in unless that is the usual one.
    pub(crate) pixel: Option<([i32; 2], Option<String>)>,
    /// When the blit that is to blame started.
    pub(crate) started: Option<Slots>,
    /// The files of a golden's expected, actual and difference pictures.
    pub(crate) pictures: Vec<(&'static str, PathBuf)>,
    /// What it shares with the failures of other frames that have the same cause.
    pub(crate) cause: Option<String>,
    /// The later frames that it stands for.
    pub(crate) also: Vec<u64>,
    /// Each of its frames has a picture in the folder of reviews.
    pub(crate) has_reviews: bool,
}

impl Failure {
    pub(crate) fn new(subject: Subject, frame: u64, text: String) -> Self {
        Self {
            subject,
            frame,
            text,
            pixel: None,
            started: None,
            pictures: Vec::new(),
            cause: None,
            also: Vec::new(),
            has_reviews: false,
        }
    }

    /// Puts one of each cause at the top of a report.
    pub(crate) fn add_all(failures: &[Self], report: &mut Report) {
        for failure in Self::grouped(failures) {
            report.add_failure(&failure.for_report());
        }
    }

    fn for_report(&self) -> ShownFailure<'_> {
        let pixel = self.pixel.as_ref().map(|(at, buffer)| (*at, buffer.as_deref()));
        ShownFailure {
            frame: self.frame,
            text: self.to_string(),
            pixel,
            started: self.started,
            pictures: &self.pictures,
            reviewed: self.frames().filter(|_| self.has_reviews).collect(),
        }
    }

    /// The frame in which it failed.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// That frame, and the later ones that failed for the same cause.
    pub fn frames(&self) -> impl Iterator<Item = u64> {
        [self.frame].into_iter().chain(self.also.iter().copied())
    }

    /// The first failure of each cause, which then stands for the later ones too.
    pub fn grouped(failures: &[Self]) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for failure in failures {
            let is_alike = |first: &&mut Self| {
                first.cause.is_some() && first.cause == failure.cause && first.frame < failure.frame
            };
            match groups.iter_mut().find(is_alike) {
                Some(first) => first.also.extend(failure.frames()),
                None => groups.push(failure.clone()),
            }
        }
        for first in &mut groups {
            first.also.sort_unstable();
            first.also.dedup();
        }
        groups
    }

    /// Whether it is a golden that differs or is missing, which blessing would mend.
    pub fn is_of_golden(&self) -> bool {
        self.subject == Subject::Golden
    }
}

/// As in `3-9, 12`.
fn ranges(frames: &[u64]) -> String {
    const LISTED: usize = 8;
    let mut runs = frames.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let listed: Vec<_> = runs.by_ref().take(LISTED).collect();
    listed.join(", ") + if runs.next().is_some() { " and on" } else { "" }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}: {}", self.frame, self.text)?;
        match self.also.len() {
            0 => Ok(()),
            1 => write!(f, "\n  likewise in frame {}", self.also[0]),
            count => write!(f, "\n  likewise in {count} more frames: {}", ranges(&self.also)),
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
