//! Trails: pixels that outlive the restore that should have removed them.
//!
//! A round is a frame in which BOBs are drawn into a bitmap. Each word that a BOB covers is
//! remembered as it was. Two rounds after it was last covered, it must no longer show the BOB.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;

use super::cover::{Changed, Cover};
use super::saves::Saves;
use crate::blit::{Blit, Site, fetched};
use crate::finding::{Cause, Certainty, Finding, Findings};
use crate::{Bitmap, Found, World};

/// A round may spill over into the next frame, so one round later is too soon to tell.
const ROUNDS_OF_GRACE: u64 = 2;
/// A site that leaves all that it draws is told of after this many rounds of that.
const ROUNDS_OF_STAMPING: u64 = 8;
/// A copy or clear of so many times a BOB's words draws the background anew.
const REPAINT: u32 = 8;
const MOST_KEPT: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct Trails {
    cover: Cover,
    /// By the bitmap's name.
    watches: BTreeMap<String, Watch>,
    saves: Saves,
}

#[derive(Clone, Debug, Default)]
struct Watch {
    round: u64,
    /// The video frame of that round.
    frame: u64,
    /// Each with its round, and a draw with its number.
    draws: VecDeque<(u64, u16, Arc<Blit>)>,
    erasers: VecDeque<(u64, Arc<Blit>)>,
    /// The last round in which a site's pixels stayed, and in how many they have.
    stamping: BTreeMap<Site, (u64, u64)>,
}

impl Trails {
    pub fn follow(
        &mut self,
        blits: &[Arc<Blit>],
        found: &Found,
        world: &World,
        findings: &mut Findings,
    ) {
        let (ram, frame) = (world.chips.ram(), world.chips.position().frame);
        for blit in blits {
            let target = found.at(blit.pointer(Channel::D), world);
            if blit.is_plain_copy() && blit.uses(Channel::A) {
                self.saves.follow(blit, found, world, findings);
            }
            let is_draw =
                !blit.covered.is_empty() && blit.is_cookie_cut() || blit.registers.is_line();
            let Some(bitmap) = target.filter(|_| is_draw || blit.is_plain_copy()) else { continue };
            if !self.watches.contains_key(&bitmap.name) {
                self.watches.insert(bitmap.name.clone(), Watch::default());
            }
            let Some(watch) = self.watches.get_mut(&bitmap.name) else { continue };
            if !is_draw {
                watch.erase(blit, ram, findings);
                continue;
            }
            watch.round += u64::from(std::mem::replace(&mut watch.frame, frame) != frame);
            // One line of a round stands for them all.
            let is_more = blit.registers.is_line()
                && watch
                    .draws
                    .back()
                    .is_some_and(|it| it.0 == watch.round && it.2.site() == blit.site());
            if watch.draws.len() < MOST_KEPT && !is_more {
                let number = self.cover.add(blit, ram);
                watch.draws.push_back((watch.round, number, blit.clone()));
            }
        }
        let cover = &mut self.cover;
        self.watches.retain(|name, watch| {
            let bitmap =
                world.declared.iter().chain(found.all()).find(|bitmap| bitmap.name == *name);
            // A bitmap that is no longer drawn in may be put to another use.
            let bitmap = bitmap.filter(|_| frame - watch.frame < 25 || watch.draws.is_empty());
            watch.expire(cover, bitmap, world, findings);
            bitmap.is_some()
        });
    }
}

/// The top left pixel of what a blit writes.
fn corner(blit: &Blit, bitmap: &Bitmap) -> Option<[u32; 2]> {
    Some(bitmap.pixel(blit.hull(Channel::D).start, !0)?.at)
}

fn is_same_line(a: &Blit, b: &Blit) -> bool {
    (a.pointer(Channel::C), a.size()) == (b.pointer(Channel::C), b.size())
}

/// The words in which a BOB still shows.
#[derive(Default)]
struct Remains {
    count: u32,
    /// Those that nothing has written since.
    untouched: u32,
    /// The first, with the bits that are wrong.
    first: Option<(u32, u16)>,
}

impl Watch {
    fn erase(&mut self, eraser: &Arc<Blit>, ram: &ChipRam, findings: &mut Findings) {
        if self.erasers.len() == MOST_KEPT {
            self.erasers.pop_front();
        }
        self.erasers.push_back((self.round, eraser.clone()));
        let place =
            |blit: &Blit| (blit.pointer(Channel::D), blit.stride(Channel::D), blit.registers.width);
        let latest = self
            .draws
            .iter()
            .rev()
            .take(64)
            .map(|draw| &draw.2)
            .find(|draw| place(draw) == place(eraser));
        if let Some(draw) = latest.filter(|draw| {
            draw.is_cookie_cut() && draw.registers.height + 1 == eraser.registers.height
        }) {
            let (width, after) = (u32::from(draw.registers.width), draw.covered.len() as u32);
            if (after..after + width)
                .any(|n| fetched(&draw.registers, draw.mask_channel(), ram, n) != 0)
            {
                findings.hint(
                    draw,
                    Cause::DrawnShort { restore: eraser.site(), rows: eraser.registers.height },
                );
            }
        }
    }

    /// Judges the draws whose time is up or, with no bitmap, forgets them all.
    fn expire(
        &mut self,
        cover: &mut Cover,
        bitmap: Option<&Bitmap>,
        world: &World,
        findings: &mut Findings,
    ) {
        let (round, ram) = (self.round, world.chips.ram());
        while let Some((drawn_in, number, draw)) =
            self.draws.pop_front_if(|it| it.0 + ROUNDS_OF_GRACE <= round || bitmap.is_none())
        {
            let is_untouched = |at: ChipAddr| {
                world.writers.last(at).is_none_or(|it| it.blitted && it.origin == draw.origin)
            };
            let mut remains = Remains::default();
            for Changed { n, at, wrong } in cover.remove(&draw, number, ram) {
                // A background that has changed since does not look like the BOB.
                if (ram.word(at) ^ draw.result(ram, n)) & wrong == 0 {
                    remains.count += 1;
                    if is_untouched(at) {
                        remains.first = remains.first.filter(|_| remains.untouched > 0);
                        remains.untouched += 1;
                    }
                    remains.first.get_or_insert((at.0, wrong));
                }
            }
            if draw.registers.is_line()
                && !self.draws.iter().any(|(.., later)| is_same_line(later, &draw))
                && crate::blit::plotted(&draw.registers)
                    .all(|at| is_untouched(at) && ram.word(at) != 0)
            {
                remains =
                    Remains { count: 1, untouched: 1, first: Some((draw.pointer(Channel::D), !0)) };
            }
            // A faulty draw's trail has the same cause. It is kept, as a hint, for scenes that
            // declare their bitmaps and `expect` it.
            let is_told = |bitmap: &&Bitmap| {
                !findings.is_faulty(draw.site())
                    || world.declared.iter().any(|it| it.name == bitmap.name)
            };
            if let Some(bitmap) = bitmap.filter(is_told) {
                self.judge(&draw, drawn_in, &remains, bitmap, findings);
            }
        }
        while self
            .erasers
            .pop_front_if(|(erased_in, _)| *erased_in + ROUNDS_OF_GRACE < round)
            .is_some()
        {}
    }

    fn judge(
        &mut self,
        draw: &Blit,
        drawn_in: u64,
        remains: &Remains,
        bitmap: &Bitmap,
        findings: &mut Findings,
    ) {
        let Some((address, bits)) = remains.first else { return };
        let pixel = bitmap.pixel(address, bits);
        let rows = || draw.registers.rows(Channel::D).filter(|_| !draw.registers.is_line());
        let overlap = |eraser: &Blit| {
            rows()
                .filter(|row| {
                    eraser.writes(row.0) || eraser.writes(row.0 + draw.row_bytes() as u32 - 2)
                })
                .count()
        };
        let later = self.erasers.iter().map(|it| &it.1).filter(|eraser| eraser.start > draw.start);
        // What is painted over together with all around it was no BOB's background to put back.
        let words =
            |blit: &Blit| u32::from(blit.registers.width) * u32::from(blit.registers.height);
        let repaints = |it: &Arc<Blit>| it.writes(address) && words(it) >= REPAINT * words(draw);
        if later.clone().any(repaints) {
            return;
        }
        let restore = later
            .map(|eraser| (overlap(eraser), eraser))
            .filter(|it| it.0 > 0)
            .rev()
            .max_by_key(|it| it.0);
        match restore {
            Some((_, restore)) => {
                // One that is aimed at this very BOB, and misses part of it, is surely wrong.
                let aimed = restore.pointer(Channel::D).abs_diff(draw.pointer(Channel::D))
                    <= 2 * bitmap.stride + 4
                    && restore.registers.width.abs_diff(draw.registers.width) <= 1;
                // Where one routine starts all blits, a word's last writer says too little.
                let is_missed = remains.untouched > 0 && !restore.writes(address);
                let certainty = if aimed && is_missed && !findings.is_faulty(draw.site()) {
                    Certainty::Warning
                } else {
                    Certainty::Hint
                };
                if remains.untouched > 0 || remains.count >= 3 {
                    let cause = Cause::Trail {
                        draw: draw.site(),
                        caller: draw.callers.first().filter(|_| draw.site() == restore.site()),
                        size: draw.size(),
                        corners: [&**restore, draw].map(|it| corner(it, bitmap)),
                    };
                    findings.add(Finding { pixel, ..Finding::of(restore, certainty, cause) });
                }
            }
            _ if remains.untouched > 0 && self.stamping.len() < MOST_KEPT => {
                let (last, rounds) = self.stamping.entry(draw.site()).or_default();
                if std::mem::replace(last, drawn_in) != drawn_in {
                    *rounds += 1;
                }
                if *rounds >= ROUNDS_OF_STAMPING {
                    findings.add(Finding {
                        pixel,
                        ..Finding::of(draw, Certainty::Hint, Cause::NeverRestored)
                    });
                }
            }
            _ => {}
        }
    }
}
