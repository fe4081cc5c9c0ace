//! Going through a blit's row eight words at a time, of which the last few may lie past its end.
//!
//! A BOB's row is so short that a loop over its words is mostly overhead. Eight are one vector.
#![expect(clippy::inline_always, reason = "they are single instructions")]

pub(crate) const EIGHT: usize = 8;

/// For each eight of a row: how many words come before it, and all ones for each that is in the row.
#[inline(always)]
pub(crate) fn of_row(width: usize) -> impl Iterator<Item = (usize, [u16; EIGHT])> {
    const EDGE: [u16; 2 * EIGHT] = [!0, !0, !0, !0, !0, !0, !0, !0, 0, 0, 0, 0, 0, 0, 0, 0];
    (0..width.div_ceil(EIGHT)).map(move |n| {
        let inside = (width - n * EIGHT).min(EIGHT);
        (n * EIGHT, load(&EDGE, EIGHT - inside))
    })
}

/// The eight from a place on. Those past the end are zero.
#[inline(always)]
pub(crate) fn load<T: Copy + Default>(all: &[T], at: usize) -> [T; EIGHT] {
    match all.get(at..at + EIGHT).and_then(<[T]>::first_chunk) {
        Some(eight) => *eight,
        None => load_last(all, at),
    }
}

#[cold]
fn load_last<T: Copy + Default>(all: &[T], at: usize) -> [T; EIGHT] {
    std::array::from_fn(|n| all.get(at + n).copied().unwrap_or_default())
}

/// The eight words of chip RAM from the one with this number on.
#[inline(always)]
pub(crate) fn load_words(ram: &[u8], at: usize) -> [u16; EIGHT] {
    load(ram.as_chunks().0, at).map(u16::from_be_bytes)
}

/// The eight from a place on, in a list that has been made so much longer than it need be.
#[inline(always)]
pub(crate) fn place<T>(all: &mut [T], at: usize) -> &mut [T; EIGHT] {
    all[at..].first_chunk_mut().expect("there is room past the end")
}
