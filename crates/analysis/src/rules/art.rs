//! Mistakes that show in what a blit reads: its mask, its image, and how their rows line up.
//!
//! The sources are read as the frame ends, so a mask that a blit of the frame wrote is left alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use blitbob_blitter::{Channel, Registers};
use blitbob_chipset::ChipRam;

use super::bobs::{as_interleaved, cuts_shifted_copy, is_whole_art_inside, left_pointer};
use crate::blit::{Blit, Site, address, fetched, fetched_rows};
use crate::finding::{Cause, Findings};
use crate::{Bitmap, Found, World};

/// Looking costs time, so a site's art is looked at for so many blits a frame, in turn.
const LOOKS: usize = 2;
const MOST_WORDS: u32 = 512;
/// The frames between two looks at how a site's rows line up.
const REST: u64 = 32;

/// For each site, the video frame from which its rows are looked at again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Art(BTreeMap<Site, u64>);

impl Art {
    pub fn check(
        &mut self,
        blits: &[Arc<Blit>],
        found: &Found,
        world: &World,
        findings: &mut Findings,
    ) {
        let (frame, ram) = (world.chips.position().frame, world.chips.ram());
        let mut sites = BTreeMap::<Site, Vec<&Blit>>::new();
        for blit in blits.iter().filter(|blit| blit.uses(Channel::D)) {
            sites.entry(blit.site()).or_default().push(blit);
        }
        let made: Vec<_> =
            blits.iter().filter(|it| it.uses(Channel::D)).map(|it| it.hull(Channel::D)).collect();
        self.0.retain(|_, from| *from > frame);
        for (site, blits) in sites {
            let rested = !self.0.contains_key(&site);
            for blit in blits
                .iter()
                .cycle()
                .skip(frame as usize * LOOKS % blits.len())
                .take(LOOKS.min(blits.len()))
            {
                let mask = blit.pointer(blit.mask_channel());
                let target = found.at(blit.pointer(Channel::D), world);
                if blit.is_cookie_cut() && !made.iter().any(|hull| hull.contains(&mask)) {
                    let cause = left_pointer(blit, world)
                        .or_else(|| as_interleaved(blit, target?, &blits, ram));
                    match cause {
                        Some(cause) => findings.hint(blit, cause),
                        None => check_mask(blit, target, ram, findings),
                    }
                } else if cuts_shifted_copy(blit, target, ram) {
                    findings.hint(blit, Cause::FirstMask);
                }
                if let Some(target) = target.filter(|_| rested) {
                    self.0.insert(site, frame + REST);
                    check_layout(blit, target, world, findings);
                }
            }
        }
    }
}

pub(super) fn words(registers: &Registers) -> std::ops::Range<u32> {
    0..(u32::from(registers.width) * u32::from(registers.height)).min(MOST_WORDS)
}

fn check_mask(blit: &Blit, target: Option<&Bitmap>, ram: &ChipRam, findings: &mut Findings) {
    let registers = &blit.registers;
    let Registers { con0, con1, width, first_mask, last_mask, modulos, .. } = *registers;
    let (shift, width, minterm) = (con0 >> 12, u32::from(width), con0 as u8);
    let column = |column: u32| words(registers).skip(column as usize).step_by(width as usize);
    let any_in = |n: u32, bits: u16| {
        column(n).any(|n| ram.word(address(registers, Channel::A, n)) & bits != 0)
    };
    if blit.mask_channel() == Channel::A {
        let pushed_out =
            if registers.is_descending() { !(0xFFFF >> shift) } else { (1 << shift) - 1 };
        let last = last_mask & if width == 1 { first_mask } else { !0 };
        // A modulo of -2 says that the last word is the next row's first, and so only a spare.
        if modulos[0] == -2 && width > 1 && any_in(width - 1, last) {
            return findings.warn(blit, Cause::SpareWord);
        } else if any_in(width - 1, pushed_out & last) {
            // Where A and B are simply ANDed, B may be the mask that hides what A pushes out.
            let tell = if minterm == 0xEA { Findings::hint } else { Findings::warn };
            return tell(findings, blit, Cause::LostShift);
        } else if (shift > 0 && first_mask == 0xFFFF >> shift || is_whole_art_inside(blit, target))
            && any_in(0, !first_mask)
        {
            findings.hint(blit, Cause::FirstMask);
        }
    }
    if !blit.uses(Channel::B) || !matches!(minterm, 0xCA | 0xE2) {
        return;
    }
    let [mut only_a, mut only_b, mut both, mut neither] = [0; 4];
    let (count, width) = (words(registers).len(), width as usize);
    let [a, b] =
        [Channel::A, Channel::B].map(|it| fetched_rows(registers, it, ram, count.div_ceil(width)));
    for (a, b) in a[..count].chunks(width).zip(b.chunks(width)) {
        // The last column may be a spare one, and what its mask cuts off is in neither.
        let last =
            a.get(width - 1).filter(|_| last_mask != 0).map(|&a| (a, b[width - 1] & last_mask));
        for (a, b) in a.iter().copied().zip(b.iter().copied()).take(width - 1).chain(last) {
            only_a |= a & !b;
            only_b |= b & !a;
            both |= a & b;
            neither |= !a & !b;
        }
    }
    let (only_mask, only_image) = if minterm == 0xCA { (only_a, only_b) } else { (only_b, only_a) };
    if both == 0 || neither == 0 {
        return;
    }
    // An image lies inside its mask, whereas a texture that is drawn through one does not.
    if only_image == 0 && con1 >> 12 != shift {
        findings.hint(blit, Cause::Shifts);
    } else if only_mask == 0 && only_image != 0 && first_mask == 0xFFFF {
        findings.hint(blit, Cause::Swapped);
    }
}

fn check_layout(blit: &Blit, target: &Bitmap, world: &World, findings: &mut Findings) {
    // With a wrong BLTDMOD, nothing can be told of the sources.
    if !target.stride.is_multiple_of(blit.stride(Channel::D).unsigned_abs()) {
        return;
    }
    // How many of the blit's rows make one row of pixels.
    let planes = (target.stride / blit.stride(Channel::D).unsigned_abs().max(1)).max(1);
    let sources = [Channel::A, Channel::B, Channel::C].into_iter().filter(|&it| blit.uses(it));
    for channel in sources.filter(|&it| blit.pointer(it) != blit.pointer(Channel::D)) {
        let known = world
            .declared
            .iter()
            .chain(world.registered)
            .find(|it| it.extent().contains(&blit.pointer(channel)));
        let interleaving = |source: Option<&Bitmap>, source_is_interleaved| Cause::Interleaving {
            channel,
            source: source.map(|it| it.name.clone()),
            target: target.name.clone(),
            source_is_interleaved,
        };
        let is_planar = blit.stride(Channel::D) == target.stride as i32
            && target.planes.len() > 1
            && !target.is_interleaved();
        if let Some(source) = known.filter(|it| it.planes.len() > 1) {
            let through_planes =
                blit.stride(channel) == source.row_bytes as i32 && blit.registers.height > 1;
            let past_plane = u32::from(blit.registers.height) > source.rows;
            if through_planes
                && if source.is_interleaved() { is_planar } else { planes > 1 && past_plane }
            {
                findings.warn(blit, interleaving(Some(source), source.is_interleaved()));
            }
            continue;
        }
        if is_image_in_its_mask(blit, channel, world.chips.ram()) {
            continue;
        }
        let step = blit.stride(channel);
        let Some(actual) =
            roughness(blit, channel, step, planes, world.chips.ram()).filter(|&it| it > 45)
        else {
            continue;
        };
        let is_smooth = |step: i32, apart: u32| {
            roughness(blit, channel, step, apart, world.chips.ram())
                .filter(|&it| 3 * it < 2 * actual)
        };
        let near =
            [-2, 2, -4, 4].into_iter().filter(|more| step + more >= (blit.row_bytes() - 2).max(2));
        let near =
            near.filter(|more| could_have_rows(blit, channel, step + more, world.chips.ram()));
        if let Some((_, more)) =
            near.filter_map(|more| Some((is_smooth(step + more, planes)?, more))).min()
        {
            findings.hint(
                blit,
                Cause::SourceModulo { channel, better: step + more - blit.row_bytes() },
            );
        } else if is_planar
            && is_smooth(step, target.planes.len() as u32).is_some_and(|it| 2 * it < actual)
        {
            findings.hint(blit, interleaving(None, true));
        }
    }
}

/// Whether a channel is a cookie cut's image, and lies inside a mask that has a shape. Its rows
/// then line up as well as the mask's do, however rough its colours are.
fn is_image_in_its_mask(blit: &Blit, channel: Channel, ram: &ChipRam) -> bool {
    let (registers, mask) = (&blit.registers, blit.mask_channel());
    if !blit.is_cookie_cut() || channel == mask {
        return false;
    }
    let width = u32::from(registers.width);
    let drawn = words(registers).filter(|n| registers.last_mask != 0 || n % width != width - 1);
    let mut pairs = drawn.map(|n| [mask, channel].map(|it| fetched(registers, it, ram, n)));
    pairs.clone().any(|[mask, _]| mask != 0xFFFF) && pairs.all(|[mask, image]| image & !mask == 0)
}

/// Art that is read with its spare word, which BLTALWM masks, keeps that word clear.
fn could_have_rows(blit: &Blit, channel: Channel, step: i32, ram: &ChipRam) -> bool {
    let registers = &blit.registers;
    let spare = |row: u32| {
        registers.pointers[channel as usize] + (row * step as u32 + blit.row_bytes() as u32 - 2)
    };
    let holds_spare = registers.last_mask == 0 && step == blit.row_bytes();
    !holds_spare
        || registers.is_descending()
        || (0..registers.height.into()).all(|row| ram.word(spare(row)) == 0)
}

/// Of the pixels that are set in two rows `apart`, the percentage that is set in only one, if the
/// rows were `step` bytes from one another. In a picture it is low. None if there is little to go by.
fn roughness(blit: &Blit, channel: Channel, step: i32, apart: u32, ram: &ChipRam) -> Option<u32> {
    let registers = &blit.registers;
    // The last column may be a spare one.
    let columns = u32::from(registers.width - u16::from(registers.last_mask == 0)).clamp(1, 8);
    let (sign, rows) = (
        if registers.is_descending() { -1 } else { 1 },
        u32::from(registers.height).min(96).checked_sub(apart)?,
    );
    let word = |row: u32, column: u32| {
        ram.word(
            registers.pointers[channel as usize]
                + (sign * (row as i32 * step + 2 * column as i32)) as u32,
        )
    };
    let (mut differing, mut set) = (0, 0);
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let (upper, lower) = (word(row, column), word(row + apart, column));
        differing += (upper ^ lower).count_ones();
        set += (upper | lower).count_ones();
    }
    (set >= 48 && rows >= 5).then(|| 100 * differing / set)
}
