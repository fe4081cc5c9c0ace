//! Drawing in the bitmap on show, where the beam catches it.
//!
//! A row's time is estimated by spreading the blit's duration evenly over its rows.

use std::ops::Range;

use crate::frame::Fetched;
use crate::{Diagnostic, DiagnosticKind, Frame};

/// The first blit that the beam showed in part, or that finished what the beam had shown begun.
pub(super) fn caught(frame: &Frame) -> Option<Diagnostic> {
    if frame.blits.is_empty() {
        return None;
    }
    let mut fetches: Vec<&Fetched> = frame.fetches.iter().collect();
    fetches.sort_by_key(|fetch| fetch.bytes.start);
    // For each fetch, the bytes that were written in this frame before it.
    let mut fresh: Vec<Vec<Range<u32>>> = vec![Vec::new(); fetches.len()];
    let overlap = |a: &Range<u32>, b: &Range<u32>| a.start < b.end && b.start < a.end;

    for (place, blit) in frame.blits.iter().enumerate() {
        let rows = blit.written();
        let (mut shown, mut missed, mut half_done) = (false, None, false);
        for (n, row) in (0..).zip(&rows) {
            let Some(index) =
                fetches.partition_point(|fetch| fetch.bytes.start < row.end).checked_sub(1)
            else {
                continue;
            };
            let fetch = fetches[index];
            if !overlap(&fetch.bytes, row) {
                continue;
            }
            if blit.start.0 + blit.duration().0 * n / (rows.len() as u64) < fetch.at.0 {
                shown = true;
                fresh[index].push(row.clone());
            } else {
                missed = missed.or(Some(fetch.line));
                half_done |= fresh[index].iter().any(|earlier| overlap(earlier, row));
            }
        }
        if let Some(line) = missed.filter(|_| shown || half_done) {
            let text = format!(
                "{blit}: BLTDPT points into the bitmap on show, and the beam caught it half drawn in line {line}; \
                 draw in a hidden buffer, or behind the beam"
            );
            return Some(Diagnostic { kind: DiagnosticKind::Beam, blit: Some(place), text });
        }
    }
    None
}
