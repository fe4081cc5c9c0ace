//! The bitmaps that the display has shown, followed as they are swapped and scrolled.

use std::ops::Range;

use blitbob_snapshot::{machine as form, stored};
use blitbob_system::Address;

use crate::display::Display;
use crate::{Bitmap, World};

/// Past this, the one that was shown longest ago is forgotten.
const MOST: usize = 32;
/// No program under the system keeps a bitmap among the 68000's vectors.
const VECTORS_END: u32 = 0x400;
const MOST_ROWS: u32 = 4096;

#[derive(Clone, Debug, Default)]
struct Entry {
    bitmap: Bitmap,
    /// The video frame in which it was last shown.
    shown: u64,
}

/// The bitmaps that were not declared.
#[derive(Clone, Debug, Default)]
pub struct Found {
    entries: Vec<Entry>,
    /// How many have been given a number for a name.
    numbered: u32,
}

stored!(Found as form::Found { entries, numbered });
stored!(Entry as form::FoundBitmap { bitmap, shown });

impl Found {
    /// In the order in which they were first shown.
    pub fn all(&self) -> impl Iterator<Item = &Bitmap> {
        self.entries.iter().map(|entry| &entry.bitmap)
    }

    /// Whether a saved list could have been found.
    pub fn is_possible(&self) -> bool {
        let sized = |it: &Bitmap| {
            (1..=MOST_ROWS).contains(&it.rows)
                && (1..=it.stride).contains(&it.row_bytes)
                && it.stride < 0x8000
        };
        self.numbered < 1 << 30
            && self.all().all(|it| sized(it) && !it.planes.is_empty() && it.extent().end < 1 << 24)
    }

    /// Those shown since a video frame, the latest first, and of those the largest.
    pub fn shown_since(&self, frame: u64) -> Vec<&Bitmap> {
        let mut entries: Vec<_> =
            self.entries.iter().filter(|entry| entry.shown >= frame).collect();
        entries.sort_by_key(|it| std::cmp::Reverse((it.shown, it.bitmap.plane_bytes())));
        entries.into_iter().map(|entry| &entry.bitmap).collect()
    }

    /// The bitmap that holds an address: a declared one, or else the one that was shown last.
    pub(crate) fn at<'a>(&'a self, address: u32, world: &World<'a>) -> Option<&'a Bitmap> {
        let shown = self
            .entries
            .iter()
            .filter(|it| it.bitmap.plane_of(address).is_some())
            .max_by_key(|it| it.shown);
        let declared = world.declared.iter().find(|bitmap| bitmap.extent().contains(&address));
        declared.or(shown.map(|entry| &entry.bitmap))
    }

    pub(crate) fn follow(&mut self, display: &Display, world: &World) {
        let frame = world.chips.position().frame;
        for view in &display.views {
            let start = view.planes[0].0;
            // Start-up code often shows a frame before it has set the pointers.
            let is_unset = start < VECTORS_END && !world.allocations.is_empty();
            if is_unset || world.declared.iter().any(|bitmap| bitmap.extent().contains(&start)) {
                continue;
            }
            let known = self.entries.iter_mut().position(|entry| absorb(&mut entry.bitmap, view));
            let place = known.unwrap_or_else(|| self.add(view, world));
            self.entries[place].shown = frame;
        }
    }

    fn add(&mut self, view: &Bitmap, world: &World) -> usize {
        let mut bitmap = view.clone();
        let (first, holder) = (view.planes[0], holder(view.planes[0].into(), world));
        let registered = world.registered.iter().find(|it| it.extent().contains(&first.0));
        if let Some((_, range)) = &holder {
            fill_out(&mut bitmap, range);
        }
        // Memory that is shown in another shape has become another bitmap.
        let replaces =
            |old: &Bitmap| old.stride != bitmap.stride && old.plane_of(first.0).is_some();
        self.entries.retain(|entry| !replaces(&entry.bitmap));
        if let Some(oldest) = (0..self.entries.len())
            .min_by_key(|&n| self.entries[n].shown)
            .filter(|_| self.entries.len() >= MOST)
        {
            self.entries.remove(oldest);
        }
        let is_free =
            |name: &String| self.all().chain(world.declared).all(|other| other.name != *name);
        let name = registered.map(|it| it.name.clone()).or(holder.and_then(|(name, _)| name));
        bitmap.name = name.filter(is_free).unwrap_or_else(|| {
            self.numbered += 1;
            format!("bitmap{}", self.numbered)
        });
        self.entries.push(Entry { bitmap, ..Entry::default() });
        self.entries.len() - 1
    }
}

/// The symbol that holds an address, or else the block of memory.
fn holder(address: Address, world: &World) -> Option<(Option<String>, Range<u32>)> {
    let symbol = world.symbols.extent(address).map(|(name, range)| (Some(name.to_owned()), range));
    let block = || {
        world
            .allocations
            .iter()
            .find(|block| block.contains(&address))
            .map(|block| (None, block.clone()))
    };
    symbol.or_else(block).map(|(name, range)| (name, range.start.0..range.end.0))
}

/// Grows a view to the memory that holds it, if that is too small to hold another as well.
fn fill_out(bitmap: &mut Bitmap, holder: &Range<u32>) {
    let (shown, count) =
        (bitmap.extent(), if bitmap.is_interleaved() { 1 } else { bitmap.planes.len() as u32 });
    let (plane, before) = (holder.len() as u32 / count, shown.start.wrapping_sub(holder.start));
    let evenly = count == 1 || bitmap.planes.windows(2).all(|pair| pair[0] + plane == pair[1]);
    let fits =
        shown.start >= holder.start && shown.end <= holder.end && holder.len() < 2 * shown.len();
    if fits && evenly && plane.is_multiple_of(bitmap.stride) && before < plane {
        bitmap.planes.iter_mut().for_each(|plane| plane.0 -= before);
        bitmap.rows = (plane / bitmap.stride).min(MOST_ROWS);
    }
}

/// Grows a bitmap to hold a view, if that is of the same planes and overlaps it.
fn absorb(bitmap: &mut Bitmap, view: &Bitmap) -> bool {
    let moved = i64::from(view.planes[0].0) - i64::from(bitmap.planes[0].0);
    let together = bitmap
        .planes
        .iter()
        .zip(&view.planes)
        .all(|(old, new)| i64::from(new.0) - i64::from(old.0) == moved);
    let stride = i64::from(view.stride);
    let (top, bottom) = (moved.div_euclid(stride), moved.div_euclid(stride) + i64::from(view.rows));
    let (up, rows) = (top.min(0), bottom.max(bitmap.rows.into()) - top.min(0));
    let same_shape = bitmap.stride == view.stride
        && (bitmap.row_bytes == view.row_bytes || view.planes.len() == 1);
    // Buffers of a swap may lie side by side, so touching is not enough.
    let overlaps = top + 1 < i64::from(bitmap.rows) && bottom > 1;
    let absorbs = same_shape && together && overlaps && view.planes.len() <= bitmap.planes.len();
    if absorbs
        && rows <= i64::from(MOST_ROWS)
        && bitmap.planes.iter().all(|plane| i64::from(plane.0) + up * stride >= 0)
    {
        bitmap
            .planes
            .iter_mut()
            .for_each(|plane| plane.0 = (i64::from(plane.0) + up * stride) as u32);
        bitmap.rows = rows as u32;
    }
    absorbs
}
