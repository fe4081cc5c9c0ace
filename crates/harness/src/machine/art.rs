//! Putting pictures into chip RAM: as slices, sprites, animations and declared bitmaps.

use crate::Invalid;
use blitbob_blitter::ChipAddr;
use std::collections::BTreeMap;

use blitbob_art::{Animation, ColourMode, Picture, PlaneLayout};
use blitbob_helios::{
    AnimCtrl, BitMap, Rect, Slice, SliceSpec, Sprite, SpriteAnim, SpriteCtrl, SpriteSet,
};

use super::Machine;
use crate::{Buffer, Error, Result};

/// The most planes that the display shows.
const DEEPEST_SLICE: u8 = 6;

fn highest_index(picture: &Picture) -> u8 {
    picture.indices().and_then(|indices| indices.iter().copied().max()).unwrap_or(0)
}

/// The planes needed for colours up to `index`.
fn depth_for(index: usize) -> u8 {
    index.max(1).ilog2() as u8 + 1
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub(crate) fn add_slice(
    machine: &mut Machine,
    background: &Picture,
    depth: Option<u8>,
    adjust: impl FnOnce(&mut SliceSpec),
) -> Result<Slice> {
    let (helios, picture) = (machine.helios()?, background.to_indexed()?);
    let (highest, own) = (highest_index(&picture), picture.depth());
    let needed = depth_for(highest.into());
    if needed > DEEPEST_SLICE {
        return Err(Invalid::BackgroundColour(highest).into());
    }
    let for_palette = Some(depth_for(picture.palette().len().saturating_sub(1)))
        .filter(|_| !has_own_depth(&picture));
    let usual =
        [for_palette, Some(own)].into_iter().flatten().find(|&depth| depth <= DEEPEST_SLICE);
    let depth = depth.unwrap_or(usual.unwrap_or(needed).max(needed));

    let bitmap = make_bitmap(machine, &picture, depth)?;
    let mut spec = SliceSpec::new(bitmap);
    spec.palette = picture.palette().iter().copied().chain([[0; 3]; 64]).take(1 << depth).collect();
    if picture.mode() == ColourMode::Ham {
        spec.mode = blitbob_helios::DisplayMode::Ham;
    }
    adjust(&mut spec);
    let slice = helios.make_slice(machine, &spec);
    helios.free(machine, bitmap)?;
    let slice = slice?;
    helios.install_slice(machine, slice)?;
    let clean: std::sync::Arc<[u8]> = picture.indices().unwrap_or_default().into();
    for buffer in slice.buffers(machine)? {
        machine.backgrounds.insert(buffer.plane(machine, 0)?, clean.clone());
    }
    Ok(slice)
}

pub(super) fn add_set(
    machine: &mut Machine,
    slice: Slice,
    sheet: &Picture,
    first: Rect,
    count: u16,
) -> Result<SpriteSet> {
    let (helios, depth) = (machine.helios()?, slice.depth(machine)?);
    let sheet = match sheet.indices() {
        Some(_) => sheet.cut_out(),
        None => sheet.remap_bob(slice.palette(machine)?)?,
    };
    // Only the images go into chip RAM; a sheet may be far larger than it.
    let strip = cut_images(&sheet, first, count)?;
    let highest = highest_index(&strip);
    if depth_for(highest.into()) > depth {
        return Err(Invalid::ImageColour { highest, depth }.into());
    }
    let image = make_bitmap(machine, &strip, depth_for(highest.into()))?;
    let mask = helios.make_bitmap(machine, strip.width() as i32, strip.height() as i32, 1)?;
    mask.load_plane(machine, 0, &strip.mask_plane())?;
    let set = helios.make_masked_sprite_set(
        machine,
        image,
        mask,
        Rect::new(0, 0, first.width, first.height),
        count,
    );
    helios.free(machine, image)?;
    helios.free(machine, mask)?;
    let set = set?;
    helios.init_sprite_set(machine, slice, set)?;
    Ok(set)
}

pub(super) fn add_sprite(
    machine: &mut Machine,
    slice: Slice,
    picture: &Picture,
    position: [i16; 2],
) -> Result<Sprite> {
    let whole = Rect::new(0, 0, picture.width() as i32, picture.height() as i32);
    let sprite = add_set(machine, slice, picture, whole, 1)?.sprite(machine, 0)?;
    sprite.set(machine, SpriteCtrl::XPos, position[0]);
    sprite.set(machine, SpriteCtrl::YPos, position[1]);
    machine.helios()?.install_sprite(machine, sprite)?;
    Ok(sprite)
}

pub(super) fn add_animation_set(
    machine: &mut Machine,
    slice: Slice,
    animation: &Animation,
    remap: bool,
) -> Result<SpriteSet> {
    let (width, height) = animation.size();
    let count = animation.elements().len();
    if count * height * width.div_ceil(16) * 4 > machine.chips().ram().len() {
        return Err(Invalid::LargeAnimation { count, width, height }.into());
    }
    let palette = slice.palette(machine)?.to_vec();
    let (mut indices, mut mask) = (Vec::new(), Vec::new());
    for frame in animation.frames_in(&palette, remap)? {
        indices.extend(frame.indices().unwrap_or_default());
        mask.extend(frame.mask());
    }
    let (width, height) = (width as i32, height as i32);
    let sheet = pack(&indices, &mask, width, height)?;
    add_set(machine, slice, &sheet, Rect::new(0, 0, width, height), count as u16)
}

pub(super) fn add_animation(
    machine: &mut Machine,
    set: SpriteSet,
    animation: &Animation,
) -> Result<SpriteAnim> {
    // SpriteAnim has one speed, so an element that lasts longer is listed more often.
    let ticks = || animation.elements().iter().map(|element| element.ticks.get());
    let beat = Some(ticks().fold(0, gcd)).filter(|beat| (1..=0x7FFF).contains(beat)).unwrap_or(1);
    let entries = u16::try_from(animation.cycle_ticks() / u64::from(beat))
        .map_err(|_| Error::from(Invalid::LongAnimation))?;
    let helios = machine.helios()?;
    let table = helios.allocate(machine, 4 * u32::from(entries))?;
    let (mut entry, mut cues) = (0, BTreeMap::new());
    for (index, element) in (0..).zip(animation.elements()) {
        cues.extend(element.sound.clone().map(|sound| (entry, sound)));
        let image = set.sprite(machine, index)?.address();
        for _ in 0..element.ticks.get() / beat {
            machine.chips_mut().ram_mut().set_long(table + 4 * u32::from(entry), image.0);
            entry += 1;
        }
    }
    let anim = helios.make_anim(machine, set)?;
    anim.set(machine, AnimCtrl::Image, table);
    anim.set(machine, AnimCtrl::Frames, entries);
    anim.set(machine, AnimCtrl::Speed, (beat - 1) as u16);
    machine.handler.cues.insert(anim.address(), cues);
    Ok(anim)
}

pub(super) fn declare(machine: &mut Machine, buffer: Buffer, contents: Option<&Picture>) -> Result {
    let (extent, top) = (buffer.extent(), machine.chips().ram().len());
    if extent.end as usize > top {
        return Err(
            Invalid::LargeBitmap { name: buffer.name.clone(), end: ChipAddr(extent.end) }.into()
        );
    }
    if let Some(picture) = contents {
        let (size, [width, height]) = ([picture.width(), picture.height()], buffer.size());
        if size != buffer.size().map(usize::from) {
            return Err(Invalid::PictureSize { picture: size, bitmap: [width, height] }.into());
        }
        let planar = picture.to_planar(PlaneLayout::new(buffer.planes.len() as u8))?;
        let places =
            (0..buffer.planes.len()).flat_map(|plane| (0..height).map(move |y| (plane, y)));
        for ((plane, y), row) in places.zip(planar.chunks(buffer.row_bytes as usize)) {
            machine.load(buffer.word_of(plane, 0, y.into()), row)?;
        }
    }
    machine
        .backgrounds
        .insert(buffer.planes[0], buffer.indices(machine.chips().ram(), buffer.bounds()).into());
    machine.declared.push(buffer);
    Ok(())
}

fn make_bitmap(machine: &mut Machine, picture: &Picture, depth: u8) -> Result<BitMap> {
    let bitmap = machine.helios()?.make_bitmap(
        machine,
        picture.width() as i32,
        picture.height() as i32,
        depth,
    )?;
    let planar = picture.to_planar(PlaneLayout::new(depth))?;
    for (plane, rows) in (0..).zip(planar.chunks(planar.len() / usize::from(depth))) {
        bitmap.load_plane(machine, plane, rows)?;
    }
    Ok(bitmap)
}

/// An IFF file states its planes; other formats only have a palette.
fn has_own_depth(picture: &Picture) -> bool {
    use blitbob_art::Format;
    picture
        .format()
        .is_some_and(|format| matches!(format, Format::Ilbm | Format::Pbm | Format::Acbm))
}

/// The images of a sheet, in MAKESPRITESET's order, on a sheet with nothing else.
fn cut_images(sheet: &Picture, first: Rect, count: u16) -> Result<Picture> {
    let (width, height) = (sheet.width() as i32, sheet.height() as i32);
    if first.width < 1 || first.height < 1 || first.x < 0 || first.y < 0 || count == 0 {
        return Err(Invalid::EmptySet.into());
    }
    let (all, opaque) = (sheet.indices().unwrap_or_default(), sheet.mask());
    let (mut indices, mut mask, mut at) = (Vec::new(), Vec::new(), first);
    for room in 0..count {
        if at.right() > width {
            (at.x, at.y) = (0, at.bottom());
        }
        if at.right() > width || at.bottom() > height {
            return Err(blitbob_helios::Error::SheetTooSmall { width, height, room, count }.into());
        }
        for y in at.y..at.bottom() {
            let row = (y * width + at.x) as usize..(y * width + at.right()) as usize;
            indices.extend(&all[row.clone()]);
            mask.extend(&opaque[row]);
        }
        at.x = at.right();
    }
    pack(&indices, &mask, first.width, first.height)
}

/// Lays images, given one after another, side by side in as few columns as a sheet's height allows.
fn pack(indices: &[u8], mask: &[bool], width: i32, height: i32) -> Result<Picture> {
    fn arrange<T: Copy + Default>(
        pixels: &[T],
        width: usize,
        height: usize,
        columns: usize,
    ) -> Vec<T> {
        let mut sheet = vec![T::default(); pixels.len().next_multiple_of(columns * width * height)];
        for (n, row) in pixels.chunks(width).enumerate() {
            let (image, y) = (n / height, n % height);
            let at = ((image / columns * height + y) * columns + image % columns) * width;
            sheet[at..at + width].copy_from_slice(row);
        }
        sheet
    }
    let (width, height) = (width.max(1) as usize, height.max(1) as usize);
    let columns = (indices.len() / (width * height))
        .div_ceil((BitMap::MAX_SIDE as usize / height).max(1))
        .max(1);
    let sheet = arrange(indices, width, height, columns);
    let picture =
        Picture::from_indices(columns * width, sheet.len() / (columns * width), sheet, Vec::new())?;
    Ok(picture.with_mask(arrange(mask, width, height, columns))?)
}
