//! Mistakes that show in a series of like blits: the planes of a picture, or a column of tiles.
//!
//! How far the pointers move from one to the next tells the shape of memory that is never shown.

use crate::{Found, World};
use std::sync::Arc;

use blitbob_blitter::Channel;

use crate::blit::Blit;
use crate::finding::{Cause, Findings};

/// A tile's neighbour comes after all of its own planes.
const MOST_PLANES: usize = 6;
const FEWEST_ROWS: u16 = 4;

pub(crate) fn check_series(
    blits: &[Arc<Blit>],
    found: &Found,
    world: &World,
    findings: &mut Findings,
) {
    let alike = |a: &Arc<Blit>, b: &Arc<Blit>| {
        (a.site(), a.size(), a.registers.modulos) == (b.site(), b.size(), b.registers.modulos)
    };
    for series in blits.chunk_by(alike).filter(|it| it[0].registers.height >= FEWEST_ROWS) {
        let mut channels = Channel::ALL
            .into_iter()
            .filter(|&it| series[0].uses(it) && !may_be_clipped(&series[0], it, found, world));
        if let Some(cause) = channels.find_map(|channel| check_channel(series, channel)) {
            findings.hint(&series[0], cause);
        }
    }
}

/// Whether a blit meets the top or the bottom of a bitmap, and so may use fewer rows of its art or
/// its save buffer, on `channel`, than those have.
fn may_be_clipped(blit: &Blit, channel: Channel, found: &Found, world: &World) -> bool {
    let meets_edge = |other: Channel| {
        let hull = blit.hull(other);
        let bitmap = found.at(hull.start, world).or(found.at(hull.end - 1, world));
        bitmap.is_some_and(|it| {
            let plane = |address: u32| it.plane_of(address).map(|(plane, _)| plane);
            let beyond = [hull.start.wrapping_sub(it.stride), hull.end - 1 + it.stride].map(plane);
            beyond[0] != plane(hull.start)
                || beyond[1] != plane(hull.end - 1)
                || beyond.contains(&None)
        })
    };
    found.at(blit.pointer(channel), world).is_none()
        && blit.registers.height < 256
        && Channel::ALL
            .into_iter()
            .any(|other| other != channel && blit.uses(other) && meets_edge(other))
}

fn check_channel(series: &[Arc<Blit>], channel: Channel) -> Option<Cause> {
    let first = &series[0];
    let stride = u32::try_from(first.stride(channel)).ok().filter(|&it| it > 0)?;
    let rows = u32::from(first.registers.height);
    let gap = |n: usize| Some(series.get(n)?.pointer(channel).wrapping_sub(first.pointer(channel)));
    let is_even = |n: usize| gap(n).is_some_and(|one| gap(2 * n) == one.checked_mul(2));

    let skips_a_row = |n: usize| gap(n) == Some((rows + 1) * stride) && is_even(n);
    if (1..=MOST_PLANES).any(skips_a_row) {
        return Some(Cause::RowSkipped { channel });
    }
    let bytes = gap(1).filter(|&it| is_even(1) && (rows * (stride - 2)..1 << 21).contains(&it))?;
    let divides = |stride: u32| stride > 0 && bytes.is_multiple_of(stride);
    let has_modulo = first.registers.modulos[channel as usize] != 0;
    (has_modulo && !divides(stride) && (divides(stride - 2) || divides(stride + 2)))
        .then_some(Cause::PartRow { channel, bytes, stride })
}
