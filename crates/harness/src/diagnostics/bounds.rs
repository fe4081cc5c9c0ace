//! Blits whose geometry is wrong: out of their bitmap, askew in it, or a word too narrow.

use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Registers};
use blitbob_chipset::ChipRam;

use crate::{Blit, Buffer};

/// Why a blit strays from the declared bitmap that one of its channels works in.
pub(super) fn stray(blit: &Blit, ram: &ChipRam, declared: &[Buffer]) -> Option<String> {
    let registers = &blit.registers;
    if declared.is_empty() {
        return None;
    } else if registers.is_line() {
        let start = registers.pointers[Channel::C as usize].0;
        let buffer = declared.iter().find(|buffer| buffer.extent().contains(&start))?;
        let outside =
            blit.written().into_iter().find(|word| !buffer.extent().contains(&word.start))?;
        let (at, name) = (ChipAddr(outside.start), &buffer.name);
        return Some(format!(
            "the line writes {at}, outside `{name}`; check BLTSIZE, BLTCMOD and the octant in BLTCON1"
        ));
    }
    let channels = [Channel::D, Channel::C, Channel::A, Channel::B];
    channels.into_iter().filter(|&channel| registers.uses(channel)).find_map(|channel| {
        let rows = rows_that_matter(registers, channel, ram);
        let holds = |buffer: &&Buffer, row: &Range<u32>| {
            let extent = buffer.extent();
            row.start < extent.end && extent.start < row.end
        };
        let first = registers.pointers[channel as usize].0;
        let buffer = declared.iter().find(|buffer| holds(buffer, &(first..first + 2)));
        let buffer = buffer
            .or_else(|| declared.iter().find(|buffer| rows.iter().any(|row| holds(buffer, row))))?;
        misfit(registers, channel, &rows, buffer, declared)
    })
}

/// A channel's rows, without an end word that the mask makes harmless.
fn rows_that_matter(registers: &Registers, channel: Channel, ram: &ChipRam) -> Vec<Range<u32>> {
    let keeps_c = registers.con0 & 0x0F == 0x0A && registers.uses(Channel::C);
    let in_place = keeps_c && registers.pointers[2] == registers.pointers[3];
    let spare = |row: u32, column: u16, mask: u16| match channel {
        Channel::A => mask == 0,
        Channel::B => mask == 0 && keeps_c,
        _ => {
            in_place
                && shifted_a(registers, ram, row * u32::from(registers.width) + u32::from(column))
                    == 0
        }
    };
    let bytes = 2 * u32::from(registers.width);
    let trimmed = |(n, row): (u32, ChipAddr)| {
        let first = 2 * u32::from(spare(n, 0, registers.first_mask));
        let last = 2 * u32::from(spare(n, registers.width - 1, registers.last_mask));
        let (low, high) = if registers.is_descending() { (last, first) } else { (first, last) };
        (row + low).0..(row + (bytes - high)).0
    };
    (0..).zip(registers.rows(channel)).map(trimmed).collect()
}

/// The nth word of A in an area blit, after the masks and the shift.
pub(crate) fn shifted_a(registers: &Registers, ram: &ChipRam, n: u32) -> u16 {
    let width = u32::from(registers.width);
    let masked = |n: u32| {
        let offset = (n / width).wrapping_mul(registers.modulos[0] as u32).wrapping_add(2 * n);
        let offset = if registers.is_descending() { offset.wrapping_neg() } else { offset };
        let word = if registers.uses(Channel::A) {
            ram.word(registers.pointers[0] + offset)
        } else {
            registers.data[0]
        };
        let first = if n.is_multiple_of(width) { registers.first_mask } else { !0 };
        let last = if n % width == width - 1 { registers.last_mask } else { !0 };
        u32::from(word & first & last)
    };
    let (previous, shift) = (n.checked_sub(1).map_or(0, masked), registers.con0 >> 12);
    if registers.is_descending() {
        ((masked(n) << 16 | previous) >> (16 - shift)) as u16
    } else {
        ((previous << 16 | masked(n)) >> shift) as u16
    }
}

fn misfit(
    registers: &Registers,
    channel: Channel,
    rows: &[Range<u32>],
    buffer: &Buffer,
    declared: &[Buffer],
) -> Option<String> {
    let (name, extent, row_bytes) = (&buffer.name, buffer.extent(), buffer.row_bytes());
    let modulo = i32::from(registers.modulos[channel as usize]);
    let (blit_bytes, pointer) =
        (2 * i32::from(registers.width), registers.pointers[channel as usize]);
    let verb = if channel == Channel::D { "writes" } else { "reads" };

    // With no modulo a blit treats the bitmap as one run of words, as clears and save buffers do.
    let askew = (blit_bytes + modulo) % row_bytes as i32 != 0;
    if askew
        && registers.height > 1
        && (modulo != 0 || registers.uses(Channel::C) && channel >= Channel::C)
    {
        let shared = channel == Channel::D
            && registers.uses(Channel::C)
            && registers.modulos[2] == registers.modulos[3];
        let twin = if shared { ", like BLTCMOD" } else { "" };
        return Some(format!(
            "BLT{channel}MOD is {modulo}{twin}, so rows of {blit_bytes} bytes do not follow those of `{name}`; \
             for this BLTSIZE it should be {}",
            row_bytes as i32 - blit_bytes
        ));
    }
    // A clear or copy of whole bitmaps may run on into the next one, but a save may not.
    let is_linear =
        |other: Channel| !registers.uses(other) || registers.modulos[other as usize] == 0;
    let may_run_on = !registers.uses(Channel::C) && Channel::ALL.into_iter().all(is_linear);
    let inside = |at: u32| {
        extent.contains(&at)
            || may_run_on && declared.iter().any(|other| other.extent().contains(&at))
    };
    let (number, outside) =
        (0..).zip(rows).filter(|(_, row)| !row.is_empty()).find_map(|(number, row)| {
            [row.start, row.end - 2]
                .into_iter()
                .find(|&at| !inside(at))
                .map(|at| (number, ChipAddr(at)))
        })?;
    let advice = match number {
        _ if registers.is_descending() => format!(
            "BLT{channel}PT is {pointer}; a descending blit starts at its last word and works back"
        ),
        0 => format!("BLT{channel}PT is {pointer}"),
        _ => format!(
            "BLTSIZE has {} rows, but from BLT{channel}PT {pointer} only {number} fit with BLT{channel}MOD {modulo}",
            registers.height
        ),
    };
    let (start, end) = (ChipAddr(extent.start), ChipAddr(extent.end));
    Some(format!(
        "channel {channel} {verb} {outside}, outside `{name}` ({start} to {end}): {advice}"
    ))
}

/// Why a cookie cut carries pixels from the end of one row to the start of the next.
pub(super) fn lost_shift(blit: &Blit, ram: &ChipRam) -> Option<String> {
    let registers = &blit.registers;
    let shift = registers.con0 >> 12;
    if !blit.is_cookie_cut() || shift == 0 {
        return None;
    }
    let pushed_out = if registers.is_descending() { !(0xFFFF >> shift) } else { (1 << shift) - 1 };
    let kept = pushed_out
        & registers.last_mask
        & if registers.width == 1 { registers.first_mask } else { !0 };
    let last_words = registers.addresses(Channel::A).skip(usize::from(registers.width) - 1);
    last_words.step_by(registers.width.into()).any(|at| ram.word(at) & kept != 0).then(|| {
        // A modulo of -2 says that the last word is the next row's first, and so already spare.
        let advice = if registers.modulos[0] == -2 {
            format!("BLTALWM is ${:04X} and should be 0, to mask the spare word", registers.last_mask)
        } else {
            format!("make BLTSIZE one word wider than {}, with BLTALWM 0 and the modulos 2 less", registers.width)
        };
        format!(
            "ASH is {shift}, which shifts pixels out of each row's last word and into the next row; {advice}"
        )
    })
}
