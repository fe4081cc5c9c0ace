//! A test that did not hold.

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
    /// The files of a golden's expected, actual and difference pictures.
    pub(crate) pictures: Vec<(&'static str, PathBuf)>,
}

impl Failure {
    pub(crate) fn new(subject: Subject, frame: u64, text: String) -> Self {
        Self { subject, frame, text, pixel: None, pictures: Vec::new() }
    }

    pub(crate) fn for_report(&self) -> ShownFailure<'_> {
        let pixel = self.pixel.as_ref().map(|(at, buffer)| (*at, buffer.as_deref()));
        ShownFailure { frame: self.frame, text: self.to_string(), pixel, pictures: &self.pictures }
    }

    /// The frame in which it failed.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Whether it is a golden that differs or is missing, which blessing would mend.
    pub fn is_of_golden(&self) -> bool {
        self.subject == Subject::Golden
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}: {}", self.frame, self.text)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
