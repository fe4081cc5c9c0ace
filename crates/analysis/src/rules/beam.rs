//! Drawing in the bitmap on show, where the beam catches it.
//!
//! A row's time is estimated by spreading the blit's duration evenly over its rows.

use std::sync::Arc;

use blitbob_blitter::{Channel, Slots};

use crate::World;
use crate::blit::{Blit, written};
use crate::display::{Display, Strip};
use crate::finding::{Cause, Certainty, Finding, Findings};

const MOST_ERASED: usize = 256;

/// Finds the first blit that the beam showed in part, or that drew where it had shown the erasing.
pub(crate) fn check_beam(
    blits: &[Arc<Blit>],
    display: &Display,
    world: &World,
    findings: &mut Findings,
) {
    // Set-up before the first picture, or under a palette of one colour, cannot be seen.
    let was_shown = |strip: &&Strip| {
        display
            .earlier
            .iter()
            .flatten()
            .any(|old| old.start < strip.end() && strip.start < old.end())
    };
    let strips: Vec<_> = display.strips.iter().filter(was_shown).collect();
    let mut erased: Vec<&Blit> = Vec::new();
    for blit in blits.iter().filter(|blit| blit.uses(Channel::D)) {
        let hull = blit.hull(Channel::D);
        let strips: Vec<_> = strips
            .iter()
            .filter(|strip| strip.start < hull.end && hull.start < strip.end())
            .collect();
        // Most blits are wholly ahead of the beam, or behind it.
        let first_fetch = strips.iter().map(|strip| strip.time_near(hull.start)).min();
        let last_fetch = strips.iter().map(|strip| strip.time_near(hull.end - 1)).max();
        let may_flicker = !blit.is_plain_copy() && !erased.is_empty();
        if last_fetch.is_none_or(|last| last < blit.start && !may_flicker) {
            continue;
        }
        if first_fetch.is_some_and(|first| blit.end < first) {
            erased.extend(
                Some(&**blit).filter(|_| blit.is_plain_copy() && erased.len() < MOST_ERASED),
            );
            continue;
        }
        let (rows, mut shown, mut missed, mut flickers) =
            (written(&blit.registers), false, None, false);
        for (n, row) in (0..).zip(&rows) {
            let Some((line, fetched)) =
                strips.iter().find_map(|strip| strip.fetch_of(row.start, row.end))
            else {
                continue;
            };
            if blit.start + Slots((blit.end - blit.start).0 * n / rows.len() as u64) < fetched {
                shown = true;
            } else {
                missed = missed.or(Some(line));
                flickers |= !blit.is_plain_copy()
                    && erased.iter().any(|eraser| eraser.end < fetched && eraser.writes(row.start));
            }
        }
        if shown && blit.is_plain_copy() && erased.len() < MOST_ERASED {
            erased.push(blit);
        }
        if let Some(line) = missed.filter(|_| shown || flickers) {
            let colours = world.chips.colours();
            let is_declared =
                world.declared.iter().any(|bitmap| bitmap.extent().contains(&hull.start));
            // Many programs put up with it, but whoever names a bitmap or uses the handler asks to know.
            let certainty =
                if blit.is_trusted() || is_declared { Certainty::Warning } else { Certainty::Hint };
            if colours.iter().any(|&colour| colour != colours[0]) {
                findings.add(Finding::of(blit, certainty, Cause::Torn { line }));
            }
            return;
        }
    }
}
