//! A frame's blitter timing as a text file.
//!
//! Each line is a blit's start, counted from the vertical blank, and its length. What follows a
//! `#` is for people and is not compared.

use crate::Invalid;
use std::fmt::Write;

use crate::{Machine, Result};

const HEADER: &str = "# blitbob timing 2: start and length of each blit, in slots";
/// Version 1 differs only in the default costs with which it was made.
pub(super) const VERSION_1: &str = "# blitbob timing 1:";

pub(super) fn describe(machine: &Machine) -> Result<String> {
    let frame = machine.frame();
    if !frame.has_blits {
        return Err(Invalid::NeedsBlits("a golden with timing").into());
    }
    let mut text = format!("{HEADER}\n");
    for blit in &frame.blits {
        let label = machine.names().blit(blit).replace(char::is_control, " ");
        let _ = writeln!(
            text,
            "{:>6} {:>6}  # {label}",
            (blit.start - frame.start).0,
            blit.duration().0
        );
    }
    Ok(text)
}

/// The numbers and the label of each blit.
fn blits(text: &str) -> Vec<(Vec<&str>, &str)> {
    let parts = text
        .trim_start_matches('\u{FEFF}')
        .lines()
        .map(|line| line.split_once('#').unwrap_or((line, "")));
    parts
        .map(|(numbers, label)| (numbers.split_whitespace().collect::<Vec<_>>(), label.trim()))
        .filter(|(n, _)| !n.is_empty())
        .collect()
}

/// The first blit that differs, in words.
pub(super) fn compare(expected: &[u8], actual: &str) -> Option<String> {
    let expected = String::from_utf8_lossy(expected);
    let (wanted, found) = (blits(&expected), blits(actual));
    let n = (0..wanted.len().max(found.len()))
        .find(|&n| wanted.get(n).map(|b| &b.0) != found.get(n).map(|b| &b.0))?;
    let tell = |blit: Option<&(Vec<&str>, &str)>| match blit {
        Some((numbers, label)) => {
            format!("starts in slot {} ({label})", numbers.join(" and lasts "))
        }
        None => "no such blit".into(),
    };
    Some(format!(
        "blit {} of {}\n  expected: {}\n  actual:   {}",
        n + 1,
        found.len(),
        tell(wanted.get(n)),
        tell(found.get(n))
    ))
}
