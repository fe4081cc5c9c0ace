//! BOBs whose art is sound, but is not what the blit takes it for.

use blitbob_blitter::Channel;
use blitbob_chipset::ChipRam;
use blitbob_system::Address;

use super::art::words;
use crate::blit::{Blit, address, fetched, fetched_rows};
use crate::finding::Cause;
use crate::{Bitmap, World};

/// Whether a blit reads whole rows of its art, and is too far from the sides to be clipping it.
pub(super) fn is_whole_art_inside(blit: &Blit, target: Option<&Bitmap>) -> bool {
    const MARGIN: u32 = 6;
    let column = target.and_then(|it| {
        Some((it.plane_of(blit.hull(Channel::D).start)?.1 % it.stride, it.row_bytes))
    });
    let is_inside = column.is_some_and(|(column, row)| {
        column >= MARGIN && column + blit.row_bytes() as u32 + MARGIN <= row
    });
    is_inside && blit.registers.modulos[Channel::A as usize] <= 0
}

/// Whether BLTAFWM takes pixels from a shifted copy, as if it acted after the shift.
pub(super) fn cuts_shifted_copy(blit: &Blit, target: Option<&Bitmap>, ram: &ChipRam) -> bool {
    let (registers, shift) = (&blit.registers, blit.registers.con0 >> 12);
    let mut firsts = words(registers).step_by(registers.width.into());
    shift > 0
        && registers.first_mask == 0xFFFF >> shift
        && blit.uses(Channel::A)
        && is_whole_art_inside(blit, target)
        && firsts.any(|n| ram.word(address(registers, Channel::A, n)) & !registers.first_mask != 0)
}

/// A cookie cut's source that goes on from the last blit, out of its symbol or out of its mask.
pub(super) fn left_pointer(blit: &Blit, world: &World) -> Option<Cause> {
    let (registers, mask, ram) = (&blit.registers, blit.mask_channel(), world.chips.ram());
    let sources = [Channel::A, Channel::B].into_iter().filter(|&it| blit.runs_on[it as usize]);
    sources.clone().next()?;
    let image = if mask == Channel::A { Channel::B } else { Channel::A };
    let width = u32::from(registers.width);
    let drawn = || words(registers).filter(|n| registers.last_mask != 0 || n % width != width - 1);
    let mut pairs = drawn().map(|n| [mask, image].map(|it| fetched(registers, it, ram, n)));
    let misfits = blit.uses(image) && pairs.any(|[mask, image]| image & !mask != 0);
    let is_blank = drawn().all(|n| fetched(registers, mask, ram, n) == 0);
    let has_left = |channel: Channel| {
        let symbol = |at: u32| world.symbols.extent(Address(at)).map(|(_, bytes)| bytes);
        let hull = blit.hull(channel);
        symbol(hull.start.wrapping_sub(4)) != symbol(hull.start.midpoint(hull.end))
    };
    // A mask is used again for each plane, whereas an image's planes follow one another.
    let mut stale = sources.filter(|&it| {
        if it == mask { misfits || is_blank && has_left(it) } else { misfits && has_left(it) }
    });
    stale.next().map(|channel| Cause::StalePointer { channel, data_written: false })
}

/// A cookie cut through all planes at once needs an interleaved target, and a mask that has each
/// row once for each plane. `series` are its instruction's blits in the frame.
pub(super) fn as_interleaved(
    blit: &Blit,
    target: &Bitmap,
    series: &[&Blit],
    ram: &ChipRam,
) -> Option<Cause> {
    let (registers, mask, planes) =
        (&blit.registers, blit.mask_channel(), target.planes.len() as u32);
    let (height, step) = (u32::from(registers.height), blit.stride(Channel::D).unsigned_abs());
    let image = if mask == Channel::A { Channel::B } else { Channel::A };
    let has_own_mask =
        blit.uses(Channel::B) && blit.pointer(Channel::A) != blit.pointer(Channel::B);
    let plane_of = |blit: &Blit| target.plane_of(blit.pointer(Channel::D)).map(|(plane, _)| plane);
    let goes_through_planes = || {
        if target.is_interleaved() {
            step * planes == target.stride
        } else {
            step == target.stride
                && series.iter().all(|other| plane_of(other).is_none_or(|plane| plane == 0))
        }
    };
    let is_of_planes =
        planes >= 2 && height % planes == 0 && (4..=256).contains(&(height / planes));
    if !(is_of_planes && has_own_mask && goes_through_planes()) {
        return None;
    }
    let (depth, mask) = (planes as usize, first_columns(blit, mask, ram));
    let unrepeated = |rows: &[Row]| {
        rows.chunks(depth).filter(|row| row.iter().any(|plane| *plane != row[0])).count()
    };
    let changes = || mask.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let is_periodic = || {
        let rows = mask.len() / depth;
        mask[rows..] == mask[..mask.len() - rows] && changes() > depth
    };
    let is_image_repeated = || unrepeated(&first_columns(blit, image, ram)) == 0;
    let is_wrong = if target.is_interleaved() {
        unrepeated(&mask) > 1 && !is_image_repeated() && (is_periodic() || !fits_mask(blit, ram))
    } else {
        is_periodic() || unrepeated(&mask) == 0 && changes() > 1 && !is_image_repeated()
    };
    is_wrong.then(|| Cause::AsInterleaved {
        target: target.name.clone(),
        planes,
        target_is_interleaved: target.is_interleaved(),
    })
}

/// The first eight words of a row, but for a spare one.
type Row = [u16; 8];

fn first_columns(blit: &Blit, channel: Channel, ram: &ChipRam) -> Vec<Row> {
    let registers = &blit.registers;
    let columns = usize::from(registers.width - u16::from(registers.last_mask == 0));
    // Only as much is read as is kept, and a ninth word, which takes the last word's mask.
    let mut narrow = *registers;
    narrow.width = registers.width.min(9);
    let skipped = 2 * (registers.width - narrow.width);
    narrow.modulos[channel as usize] =
        narrow.modulos[channel as usize].wrapping_add_unsigned(skipped);
    let words = fetched_rows(&narrow, channel, ram, usize::MAX);
    let row = |words: &[u16]| std::array::from_fn(|n| if n < columns { words[n] } else { 0 });
    words.chunks(narrow.width.into()).map(row).collect()
}

/// Whether a cookie cut's image is just its mask, as when each plane is masked by its own pixels.
fn fits_mask(blit: &Blit, ram: &ChipRam) -> bool {
    let (registers, width) = (&blit.registers, u32::from(blit.registers.width));
    let mut drawn = words(registers).filter(|n| registers.last_mask != 0 || n % width != width - 1);
    drawn.all(|n| fetched(registers, Channel::A, ram, n) == fetched(registers, Channel::B, ram, n))
}
