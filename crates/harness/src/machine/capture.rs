//! Pictures of the machine, and the way back from one of their pixels to chip RAM.

use blitbob_analysis::{Bitmap, Detail};
use blitbob_art::{Picture, Rgb};
use blitbob_blitter::ChipAddr;
use blitbob_helios::bitvec::slice::BitSlice;
use blitbob_helios::{BitMap, Rect, Rows, Slice};
use blitbob_report::ShownBuffer;

use super::{Machine, ahead};
use crate::invalid::unknown;
use crate::{Buffer, Error, Invalid, Result};

/// Both buffers of a swap have been on show within so many frames.
const SWAP_FRAMES: u64 = 8;

/// What to take a picture of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The view of the buffer that the latest pass finished, indexed. Slices are stacked.
    #[default]
    View,
    /// The display window as the beam showed it, in RGB. Needs
    /// [`set_scan_out`](blitbob_chipset::Watched::set_scan_out).
    Screen,
    /// The whole raster of a named slice or declared bitmap, indexed.
    Named(String),
}

pub(super) fn picture(machine: &Machine, source: &Source) -> Result<Picture> {
    match source {
        Source::View => view(machine),
        Source::Named(name) => Ok(buffer(machine, Some(name))?.picture(machine.chips().ram())?),
        Source::Screen => {
            let complaint = || Error::from(Invalid::NoScreen);
            let screen = machine.chips().screen().ok_or_else(complaint)?;
            Ok(Picture::from_rgb(
                screen.width as usize,
                screen.height as usize,
                screen.pixels.clone(),
            )?)
        }
    }
}

pub(crate) fn slices(machine: &Machine) -> Result<Vec<Slice>> {
    Ok(machine.handler.helios.map(|helios| helios.slices(machine)).transpose()?.unwrap_or_default())
}

/// A slice's finished buffer, then its other one if it has two.
pub(crate) fn slice_buffers(machine: &Machine, slice: Slice) -> Result<Vec<Buffer>> {
    let name = machine.handler.names.get(&slice.address()).map_or("slice", String::as_str);
    let (finished, drawing) = (slice.finished(machine)?, slice.drawing(machine)?);
    let mut buffers = vec![of_bitmap(machine, finished, name, slice.palette(machine)?)?];
    if drawing != finished {
        buffers.push(of_bitmap(
            machine,
            drawing,
            &format!("{name}, other buffer"),
            slice.palette(machine)?,
        )?);
    }
    Ok(buffers)
}

pub(crate) fn buffers(machine: &Machine) -> Result<Vec<Buffer>> {
    let finished =
        slices(machine)?.into_iter().map(|slice| Ok(slice_buffers(machine, slice)?.swap_remove(0)));
    Ok(finished
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .chain(machine.declared.iter().cloned())
        .chain(shown_bitmaps(machine, u64::MAX))
        .collect())
}

/// The finished buffer of a slice, or a bitmap. With no name, the first that was declared or
/// else the one on show.
pub(crate) fn buffer(machine: &Machine, name: Option<&str>) -> Result<Buffer> {
    let mut all = buffers(machine)?;
    match all.iter().position(|buffer| name.is_none_or(|name| name == buffer.name)) {
        Some(place) => Ok(all.swap_remove(place)),
        None => Err(name
            .map_or(Invalid::NoBitmap, |name| {
                unknown("slice or bitmap", name, all.iter().map(|it| it.name.as_str())).into()
            })
            .into()),
    }
}

pub(crate) fn background<'a>(machine: &'a Machine, buffer: &Buffer) -> Option<&'a [u8]> {
    let pixels = usize::from(buffer.size()[0]) * usize::from(buffer.size()[1]);
    machine
        .backgrounds
        .get(&buffer.planes[0])
        .map(|indices| &indices[..])
        .filter(|it| it.len() == pixels)
}

fn views(machine: &Machine) -> Result<Vec<(Buffer, Rect)>> {
    let view = |slice: Slice| {
        Ok((slice_buffers(machine, slice)?.swap_remove(0), slice.finished_view(machine)?))
    };
    bands(machine)?.into_iter().map(view).collect()
}

fn bands(machine: &Machine) -> Result<Vec<Slice>> {
    Ok(machine.handler.helios.map(|helios| helios.bands(machine)).transpose()?.unwrap_or_default())
}

/// A band's colours and the pixels of its view. A rear playfield has the colours from 8 on.
fn band(machine: &Machine, slice: Slice) -> Result<(Vec<Rgb>, Vec<u8>)> {
    const REAR_COLOURS: u8 = 8;
    let pixels =
        |slice: Slice| slice.finished(machine)?.pixels(machine, slice.finished_view(machine)?);
    let Some([front, rear]) = slice.playfields(machine) else {
        return Ok((slice_buffers(machine, slice)?[0].palette().into(), pixels(slice)?));
    };
    let rear_first = slice.shows_rear_first(machine);
    let both = pixels(front)?.into_iter().zip(pixels(rear)?);
    let shown =
        both.map(
            |(front, rear)| {
                if rear != 0 && (front == 0 || rear_first) { REAR_COLOURS + rear } else { front }
            },
        );
    let colours = front.palette(machine)?.iter().copied().chain([[0; 3]; 16]).take(16);
    Ok((colours.collect(), shown.collect()))
}

/// The buffer that is drawn next, of the slice whose `finished` buffer this is.
pub(crate) fn other_buffer(machine: &Machine, finished: &Buffer) -> Result<Option<Buffer>> {
    let all = slices(machine)?
        .into_iter()
        .map(|slice| slice_buffers(machine, slice))
        .collect::<Result<Vec<_>>>()?;
    Ok(all.into_iter().find(|both| both[0] == *finished).and_then(|both| both.into_iter().nth(1)))
}

pub(super) fn plane<'a>(machine: &'a Machine, name: Option<&str>, plane: u8) -> Result<Rows<'a>> {
    let buffer = buffer(machine, name)?;
    let missing = || Invalid::Plane { name: buffer.name.clone(), last: buffer.planes.len() - 1 };
    buffer.planes.get(usize::from(plane)).ok_or_else(missing)?;
    let row = |y| {
        let start = buffer.word_of(plane.into(), 0, y);
        let bytes = machine.chips().ram().get(start.0 as usize..).unwrap_or_default();
        BitSlice::from_slice(bytes)
            .get(..buffer.size()[0].into())
            .ok_or(Invalid::NoMemory(start.into()).into())
    };
    (0..buffer.bounds().height).map(row).collect()
}

fn view(machine: &Machine) -> Result<Picture> {
    let views = views(machine)?;
    let width = views.iter().map(|(_, view)| view.width as usize).max();
    let width = width.ok_or_else(|| Error::from(Invalid::NoSlice))?;
    // Slices with other colours get further entries in one palette.
    let (mut palette, mut pixels) = (Vec::<Rgb>::new(), Vec::<u16>::new());
    for (slice, (_, view)) in bands(machine)?.into_iter().zip(&views) {
        let (colours, indices) = band(machine, slice)?;
        let base = if palette.starts_with(&colours) { 0 } else { palette.len() as u16 };
        if base > 0 || palette.is_empty() {
            palette.extend(colours);
        }
        for row in indices.chunks(view.width as usize) {
            pixels.extend(row.iter().map(|&index| base + u16::from(index)));
            pixels.resize(pixels.len().next_multiple_of(width), base);
        }
    }
    let height = pixels.len() / width;
    Ok(if palette.len() <= 256 {
        Picture::from_indices(
            width,
            height,
            pixels.iter().map(|&index| index as u8).collect(),
            palette,
        )?
    } else {
        Picture::from_rgb(
            width,
            height,
            pixels.iter().map(|&index| palette[usize::from(index)]).collect(),
        )?
    })
}

/// The word in each plane that holds a pixel of a named raster or else of the view, and its bit.
pub(crate) fn words_behind(
    machine: &Machine,
    name: Option<&str>,
    x: i32,
    mut y: i32,
) -> Result<Vec<(ChipAddr, u16)>> {
    if name.is_some() {
        return Ok(buffer(machine, name)?.words_of(x, y));
    }
    for (buffer, view) in views(machine)? {
        if y < view.height {
            return Ok(if x < view.width {
                buffer.words_of(view.x + x, view.y + y)
            } else {
                Vec::new()
            });
        }
        y -= view.height;
    }
    Ok(Vec::new())
}

fn of_bitmap(machine: &Machine, bitmap: BitMap, name: &str, palette: &[Rgb]) -> Result<Buffer> {
    let bounds = bitmap.bounds(machine)?;
    let planes = (0..bitmap.depth(machine)?)
        .map(|n| bitmap.plane(machine, n))
        .collect::<std::result::Result<_, _>>()?;
    let size = [bounds.width as u16, bounds.height as u16];
    Ok(Buffer::of_planes(name, planes, size, bitmap.bytes_per_row(machine)?)?.with_palette(palette))
}

pub(super) fn found_bitmaps(machine: &Machine) -> Vec<Buffer> {
    machine.probes.found().all().filter_map(|bitmap| of_found(machine, bitmap)).collect()
}

/// The found bitmaps that were on show in the last `frames` video frames, the latest first.
fn shown_bitmaps(machine: &Machine, frames: u64) -> Vec<Buffer> {
    let shown = machine
        .probes
        .found()
        .shown_since((machine.chips().position().frame + 1).saturating_sub(frames));
    shown.into_iter().filter_map(|bitmap| of_found(machine, bitmap)).collect()
}

/// It has the present colours. The handler's slices are known better.
fn of_found(machine: &Machine, bitmap: &Bitmap) -> Option<Buffer> {
    let size =
        [u16::try_from(bitmap.row_bytes.checked_mul(8)?).ok()?, u16::try_from(bitmap.rows).ok()?];
    let buffer =
        Buffer::of_planes(&bitmap.name, bitmap.planes.clone(), size, bitmap.stride).ok()?;
    let colours = machine.chips().colours();
    let with_half_bright = colours.into_iter().chain(colours.map(|it| it >> 1 & 0x777));
    let palette: Vec<_> = with_half_bright.map(blitbob_planar::rgb_of).collect();
    machine.handler.helios.is_none().then(|| buffer.with_palette(&palette))
}

/// Both buffers of each slice, the declared bitmaps, and those that are on show about now.
pub(super) fn for_report(machine: &Machine) -> Result<Vec<ShownBuffer>> {
    let mut all = Vec::new();
    for slice in slices(machine)? {
        let view = slice.finished_view(machine)?;
        let both = (0..).zip(slice_buffers(machine, slice)?);
        all.extend(both.map(|(n, buffer)| ShownBuffer { buffer, view, is_finished: n == 0 }));
    }
    let others = machine.declared.iter().cloned().chain(shown_lately_or_soon(machine));
    all.extend(others.map(|buffer| ShownBuffer {
        view: buffer.bounds(),
        buffer,
        is_finished: false,
    }));
    Ok(all)
}

/// What a frame draws in may be shown for the first time only after it.
fn shown_lately_or_soon(machine: &Machine) -> Vec<Buffer> {
    const FRAMES_AHEAD: u64 = 2;
    let mut all = shown_bitmaps(machine, SWAP_FRAMES);
    if machine.cpu().is_some()
        && !machine.handler.wants_blanks()
        && !machine.frame().blits.is_empty()
    {
        let mut ahead = ahead::copy(machine, Detail::Blits);
        if (0..FRAMES_AHEAD).all(|_| ahead.run_frame().is_ok()) {
            let mut soon = shown_bitmaps(&ahead, FRAMES_AHEAD + 1);
            soon.retain(|new| all.iter().all(|known| known.name != new.name));
            all.append(&mut soon);
        }
    }
    all
}
