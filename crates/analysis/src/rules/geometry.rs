//! Blits that do not fit their bitmap or their memory.
//!
//! Memory changes its shape from one effect to the next, so a blit is held against a bitmap that
//! was only inferred once the display has shown that bitmap after it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;
use blitbob_system::Address;

use crate::blit::{Blit, Site, written};
use crate::display::Display;
use crate::finding::{Bounds, Cause, Certainty, Finding, Findings};
use crate::{Bitmap, Found, World};

const DESTINATION_FIRST: [Channel; 4] = [Channel::D, Channel::C, Channel::A, Channel::B];
/// How long a blit waits to be shown, in video frames, and how many of a site do.
const LONGEST_WAIT: u64 = 100;
/// What is drawn for the present screen is shown within so many video frames.
const SOON: u64 = 10;
const MOST_WAITING: usize = 3;
const MOST_SITES: usize = 256;

#[derive(Clone, Debug)]
struct Waiting {
    blit: Arc<Blit>,
    since: u64,
    /// A blit next to it went to the same place in the next plane, or the one before.
    one_of_planes: Option<u32>,
    /// It did not fit the bitmap that was last shown there.
    suspect: bool,
    /// The strides of what was on show as it was made, or else of what was shown first.
    strides_shown: Vec<u32>,
    /// How many blits it stands for.
    count: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Geometry(BTreeMap<Site, Vec<Waiting>>);

impl Geometry {
    pub fn check(
        &mut self,
        blits: &[Arc<Blit>],
        display: &Display,
        found: &Found,
        world: &World,
        findings: &mut Findings,
    ) {
        let frame = world.chips.position().frame;
        self.0.retain(|_, waiting| {
            waiting.retain_mut(|it| {
                let waits = frame - it.since < LONGEST_WAIT
                    && !check_shown(it, display, found, world, findings);
                if it.strides_shown.is_empty() {
                    it.strides_shown.extend(display.views.iter().map(|view| view.stride));
                }
                waits
            });
            !waiting.is_empty()
        });
        for (n, blit) in blits.iter().enumerate() {
            let neighbours =
                [blits.get(n + 1), n.checked_sub(1).map(|n| &blits[n])].into_iter().flatten();
            let mut gaps = neighbours.filter(|other| other.size() == blit.size());
            let one_of_planes = gaps
                .next()
                .map(|other| other.pointer(Channel::D).abs_diff(blit.pointer(Channel::D)));
            if let Some((certainty, cause)) =
                against_declared(blit, one_of_planes, world).or_else(|| against_memory(blit, world))
            {
                findings.add(Finding::of(blit, certainty, cause));
                continue;
            }
            let undeclared = |channel: Channel| {
                let bitmap = found.at(blit.pointer(channel), world);
                bitmap.filter(|bitmap| !world.declared.iter().any(|it| std::ptr::eq(it, *bitmap)))
            };
            let suspect = channels(blit).any(|channel| {
                undeclared(channel).is_some_and(|bitmap| {
                    misfit(blit, channel, bitmap, one_of_planes, world.chips.ram()).is_some()
                })
            });
            if suspect || found.at(blit.pointer(Channel::D), world).is_none() {
                self.wait(Waiting {
                    blit: blit.clone(),
                    since: frame,
                    one_of_planes,
                    suspect,
                    strides_shown: display.views.iter().map(|view| view.stride).collect(),
                    count: 1,
                });
            }
        }
    }

    fn wait(&mut self, new: Waiting) {
        if self.0.len() >= MOST_SITES && !self.0.contains_key(&new.blit.site()) {
            return;
        }
        let waiting = self.0.entry(new.blit.site()).or_default();
        if waiting.len() < MOST_WAITING {
            waiting.push(new);
        } else if let Some(place) = waiting.iter().position(|old| new.suspect && !old.suspect) {
            waiting[place] = new;
        } else if let Some(last) = waiting.last_mut().filter(|_| new.suspect) {
            last.count += 1;
        }
    }
}

/// The channels that have rows, or for a line its destination.
fn channels(blit: &Blit) -> impl Iterator<Item = Channel> {
    DESTINATION_FIRST
        .into_iter()
        .filter(|&it| blit.uses(it) || blit.registers.is_line() && it == Channel::D)
}

/// Says whether its destination has been shown, which ends its wait.
fn check_shown(
    waiting: &Waiting,
    display: &Display,
    found: &Found,
    world: &World,
    findings: &mut Findings,
) -> bool {
    let (blit, mut shown) = (&*waiting.blit, false);
    for channel in channels(blit) {
        let pointer = blit.pointer(channel);
        let Some(view) = display.views.iter().find(|view| view.plane_of(pointer).is_some()) else {
            continue;
        };
        let Some(bitmap) = found.at(pointer, world).filter(|bitmap| bitmap.stride == view.stride)
        else {
            continue;
        };
        shown |= channel == Channel::D;
        // A blit that came before the bitmap was known may have been painted over since.
        let last = world.writers.last(ChipAddr(pointer));
        let still_there = last.is_none_or(|write| write.blitted && write.origin == blit.origin)
            && channel == Channel::D;
        // The display has since taken another shape, and the blit may have served the old one.
        let earlier = &waiting.strides_shown;
        let is_reshaped = !earlier.is_empty() && !earlier.contains(&bitmap.stride);
        let fitted = is_reshaped && earlier.contains(&blit.stride(channel).unsigned_abs());
        let is_old = is_reshaped && world.chips.position().frame - waiting.since > SOON;
        let cause = misfit(blit, channel, bitmap, waiting.one_of_planes, world.chips.ram());
        let cause = cause.filter(|it| {
            !matches!(it, Cause::OverSide { .. }) || has_known_sides(bitmap, display, world)
        });
        if let Some(cause) = cause.filter(|_| (waiting.suspect || still_there) && !fitted) {
            let is_sure = matches!(cause, Cause::Askew { .. })
                && is_near_miss(blit, channel, bitmap)
                && !is_old;
            let certainty = if is_sure { Certainty::Warning } else { Certainty::Hint };
            let pixel = bitmap.pixel(pointer, !0);
            let cause = below_another(blit, channel, found, world).unwrap_or(cause);
            findings.add(Finding {
                pixel,
                count: waiting.count,
                ..Finding::of(blit, certainty, cause)
            });
            return true;
        }
    }
    shown
}

/// A bitmap that is wider than the display may begin anywhere to the left of what is shown, unless
/// it begins where its memory does.
fn has_known_sides(bitmap: &Bitmap, display: &Display, world: &World) -> bool {
    let start = Address::from(bitmap.planes[0]);
    let mut strips = display.strips.iter().filter(|strip| strip.stride == bitmap.stride);
    strips.any(|strip| strip.bytes == bitmap.row_bytes)
        || world.symbols.extent(start).is_some_and(|(_, range)| range.start == start)
        || world.allocations.iter().any(|block| block.start == start)
}

/// A blit that fits the bitmap just before the one that it hit has the wrong place, not modulo.
fn below_another(blit: &Blit, channel: Channel, found: &Found, world: &World) -> Option<Cause> {
    let (pointer, step) = (blit.pointer(channel), blit.stride(channel).unsigned_abs());
    let above = found.at(pointer.checked_sub(step * u32::from(blit.registers.height))?, world)?;
    (!above.extent().contains(&pointer) && [above.stride, above.row_bytes].contains(&step))
        .then(|| Cause::OverBottom { bitmap: above.name.clone(), rows_inside: 0 })
}

/// A skew on purpose, or another shape in the same memory, is far from the bitmap's own rows, and
/// never has C and D part from the same word.
fn is_near_miss(blit: &Blit, channel: Channel, bitmap: &Bitmap) -> bool {
    let parts = blit.uses(Channel::C)
        && blit.pointer(Channel::C) == blit.pointer(Channel::D)
        && blit.stride(Channel::C) != blit.stride(Channel::D);
    let near = |row: u32| {
        blit.stride(channel).abs_diff(row as i32) <= blit.row_bytes().unsigned_abs().max(4)
    };
    parts
        || blit.registers.height > 2
            && blit.registers.modulos[channel as usize] != 0
            && (near(bitmap.row_bytes) || near(bitmap.stride))
}

fn misfit(
    blit: &Blit,
    channel: Channel,
    bitmap: &Bitmap,
    one_of_planes: Option<u32>,
    ram: &ChipRam,
) -> Option<Cause> {
    if blit.registers.is_line() {
        return None;
    }
    askew(blit, channel, bitmap, one_of_planes)
        .or_else(|| (channel == Channel::D).then(|| over_edge(blit, bitmap, ram))?)
        .or_else(|| (channel == Channel::D).then(|| row_short(blit, bitmap))?)
}

/// A blit that ends between the planes of a row of pixels, or just before the end of the bitmap.
fn row_short(blit: &Blit, bitmap: &Bitmap) -> Option<Cause> {
    let (hull, step) = (blit.hull(Channel::D), blit.stride(Channel::D).unsigned_abs());
    let (height, planes) = (u32::from(blit.registers.height), bitmap.planes.len() as u32);
    let (0, offset) = bitmap.plane_of(hull.start).filter(|_| step == bitmap.row_bytes)? else {
        return None;
    };
    let short = |rows, planes| Some(Cause::RowShort { bitmap: bitmap.name.clone(), rows, planes });
    let ends = [bitmap.planes[0].0 + bitmap.plane_bytes(), bitmap.extent().end];
    if bitmap.stride == planes * step && height > planes && !height.is_multiple_of(planes) {
        short(height.next_multiple_of(planes), planes)
    } else if offset == 0 && blit.row_bytes() as u32 == step && ends.contains(&(hull.end + step)) {
        short(height + 1, 1)
    } else {
        None
    }
}

fn askew(
    blit: &Blit,
    channel: Channel,
    bitmap: &Bitmap,
    one_of_planes: Option<u32>,
) -> Option<Cause> {
    let (step, row, stride) =
        (blit.stride(channel), bitmap.row_bytes.max(2) as i32, bitmap.stride.max(2) as i32);
    // With no modulo a blit treats the bitmap as one run of words, as clears and save buffers do.
    // But a copy of rows that are one spare word wider than the bitmap's needs a modulo of -2.
    let has_spare = step == row + 2 && channels(blit).any(|it| blit.stride(it) != step);
    let is_linear =
        step == blit.row_bytes() && !has_spare && !(blit.uses(Channel::C) && channel >= Channel::C);
    // The display may show only some of the planes that are interleaved.
    let follows = step % stride == 0
        || step.abs() == row
        || step.abs() >= blit.row_bytes() && stride % step.abs() == 0 && step.abs() >= 16;
    if follows || is_linear || blit.registers.height == 1 {
        return None;
    }
    let other = if channel == Channel::D { Channel::C } else { Channel::D };
    let same_place = blit.uses(other) && blit.pointer(other) == blit.pointer(channel);
    let mut rows = vec![stride, row];
    rows.dedup();
    let reasons: [&dyn Fn(i32) -> bool; 4] = [
        &|it| same_place && it == blit.stride(other),
        &|it| (step - it).abs() <= blit.row_bytes().max(4),
        &|it| it == stride && one_of_planes == Some(row as u32),
        &|it| it == stride && i32::from(blit.registers.height) % (stride / row) != 0,
    ];
    let sure = reasons.iter().find_map(|reason| rows.iter().copied().find(|&it| reason(it)));
    let fits = sure
        .map_or(rows, |row| vec![row])
        .into_iter()
        .map(|row| row - blit.row_bytes())
        .filter(|_| blit.row_bytes() <= row + 2);
    Some(Cause::Askew { channel, bitmap: bitmap.name.clone(), fits: fits.collect() })
}

/// Whether a column of the blit, counted from the left, draws any pixel.
fn draws_in(blit: &Blit, column: u32, ram: &ChipRam) -> bool {
    let (width, rows) = (u32::from(blit.registers.width), u32::from(blit.registers.height));
    let column = if blit.registers.is_descending() { width - 1 - column } else { column };
    !blit.is_cookie_cut() || (0..rows).any(|row| blit.shifted_mask(ram, row * width + column) != 0)
}

fn over_edge(blit: &Blit, bitmap: &Bitmap, ram: &ChipRam) -> Option<Cause> {
    let (hull, width) = (blit.hull(Channel::D), u32::from(blit.registers.width));
    let (_, offset) = bitmap.plane_of(hull.start)?;
    if blit.row_bytes() as u32 >= bitmap.row_bytes || blit.registers.modulos[3] == 0 {
        return None;
    }
    let inside = (bitmap.row_bytes - offset % bitmap.stride) / 2;
    let draws = |mut columns: Range<u32>| columns.any(|column| draws_in(blit, column, ram));
    // A restore is as wide as its BOB's spare word, and harms nothing.
    let spare = u32::from(blit.is_plain_copy());
    if inside + spare < width && draws(0..inside) && draws(inside..width) {
        return Some(Cause::OverSide { bitmap: bitmap.name.clone() });
    }
    let (step, rows) =
        (blit.stride(Channel::D).unsigned_abs().max(1), u32::from(blit.registers.height));
    let rows_inside = (bitmap.rows * bitmap.stride).saturating_sub(offset).div_ceil(step);
    // A blit as tall as the bitmap means to go through its planes.
    let through_planes = rows != 1024 && rows * step >= bitmap.rows * bitmap.stride;
    // Planes that lie further apart than the display shows have more rows than that.
    let pitch = bitmap
        .planes
        .windows(2)
        .map(|pair| pair[1].0.wrapping_sub(pair[0].0))
        .min()
        .filter(|_| !bitmap.is_interleaved());
    let has_room = pitch.is_some_and(|pitch| {
        pitch.is_multiple_of(bitmap.stride)
            && pitch < 2 * bitmap.plane_bytes()
            && offset + rows * step <= pitch + bitmap.stride
            && pitch > bitmap.plane_bytes()
    });
    (rows_inside < rows && !through_planes && !has_room)
        .then(|| Cause::OverBottom { bitmap: bitmap.name.clone(), rows_inside })
}

/// The first word of a channel that matters and is not `inside`, and the number of its row. An end
/// word that the mask makes harmless does not matter.
fn first_outside(
    blit: &Blit,
    channel: Channel,
    ram: &ChipRam,
    inside: impl Fn(u32) -> bool,
) -> Option<(u32, ChipAddr)> {
    let registers = &blit.registers;
    if registers.is_line() {
        return written(registers)
            .into_iter()
            // Only the first dot goes to BLTDPT, which fills aim elsewhere to be rid of it.
            .filter(|word| {
                word.start != blit.pointer(Channel::D) || blit.pointer(Channel::C) == word.start
            })
            .find(|word| !inside(word.start))
            .map(|word| (0, ChipAddr(word.start)));
    }
    let (width, keeps_c) =
        (u32::from(registers.width), registers.con0 & 0x0F == 0x0A && registers.uses(Channel::C));
    let is_spare = |n: u32| {
        let masked = n.is_multiple_of(width) && registers.first_mask == 0
            || n % width == width - 1 && registers.last_mask == 0;
        match channel {
            Channel::A => masked,
            Channel::B => masked && keeps_c,
            _ => blit.is_cookie_cut() && blit.shifted_mask(ram, n) == 0,
        }
    };
    let ends = (0..registers.height.into()).flat_map(|row: u32| {
        [0, 1.min(width - 1), width.saturating_sub(2), width - 1].map(|n| row * width + n)
    });
    let words = ends.map(|n| (n, crate::blit::address(registers, channel, n)));
    words.into_iter().find(|&(n, at)| !inside(at.0) && !is_spare(n)).map(|(n, at)| (n / width, at))
}

fn against_declared(
    blit: &Blit,
    one_of_planes: Option<u32>,
    world: &World,
) -> Option<(Certainty, Cause)> {
    let ram = world.chips.ram();
    let holder = |channel: Channel| {
        let (hull, mut declared) = (blit.hull(channel), world.declared.iter());
        let touches = |it: &&Bitmap| {
            !blit.registers.is_line()
                && hull.start < it.extent().end
                && it.extent().start < hull.end
                && first_outside(blit, channel, ram, |at| !it.extent().contains(&at)).is_some()
        };
        declared
            .clone()
            .find(|it| it.extent().contains(&blit.pointer(channel)))
            .or_else(|| declared.find(touches))
    };
    let sure = channels(blit).find_map(|channel| {
        let bitmap = holder(channel)?;
        let skew = (!blit.registers.is_line())
            .then(|| askew(blit, channel, bitmap, one_of_planes))
            .flatten();
        // A clear or copy of whole bitmaps may run on into the next one, but a save may not.
        let may_run_on =
            !blit.uses(Channel::C) && channels(blit).all(|it| blit.stride(it) == blit.row_bytes());
        let inside = |at: u32| {
            bitmap.extent().contains(&at)
                || may_run_on && world.declared.iter().any(|it| it.extent().contains(&at))
        };
        skew.or_else(|| {
            let (rows_inside, at) = first_outside(blit, channel, ram, inside)?;
            let bounds = Bounds { name: format!("`{}`", bitmap.name), range: bitmap.extent() };
            Some(Cause::Outside { channel, at, rows_inside, bounds })
        })
    });
    let edge = || over_edge(blit, holder(Channel::D).filter(|_| blit.uses(Channel::D))?, ram);
    sure.map(|cause| (Certainty::Warning, cause)).or_else(|| Some((Certainty::Hint, edge()?)))
}

/// A write past the end of the hunk or the allocation in which it began.
fn against_memory(blit: &Blit, world: &World) -> Option<(Certainty, Cause)> {
    let start =
        Address(blit.pointer(if blit.registers.is_line() { Channel::C } else { Channel::D }));
    let block =
        world.allocations.get(world.allocations.partition_point(|block| block.end <= start))?;
    let (range, hull) = (block.start.0..block.end.0, blit.hull(Channel::D));
    let stays = !blit.registers.is_line() && range.start <= hull.start && hull.end <= range.end;
    if stays || !block.contains(&start) || channels(blit).next() != Some(Channel::D) {
        return None;
    }
    let (rows_inside, at) =
        first_outside(blit, Channel::D, world.chips.ram(), |at| range.contains(&at))?;
    let name = match (world.symbols.extent(start), world.symbols.section(start)) {
        (Some((name, _)), _) => format!("the hunk of `{name}`"),
        (None, Some(_)) => "its hunk".into(),
        (None, None) => "its allocation".into(),
    };
    Some((
        Certainty::Warning,
        Cause::Outside { channel: Channel::D, at, rows_inside, bounds: Bounds { name, range } },
    ))
}
