//! Telling that the 68000 uses a word that the running blit has yet to reach.

use blitbob_blitter::{Blitter, Channel, ChipAddr, Registers};

/// The channel that has yet to come to a word, if one of these has. The blit `started` so.
pub(super) fn channel_ahead(
    word: ChipAddr,
    started: &Registers,
    blitter: &Blitter,
    channels: &[Channel],
) -> Option<Channel> {
    let pointers = blitter.registers().pointers;
    let sign = if started.is_descending() { -1 } else { 1 };
    let from = |pointer: ChipAddr| (i64::from(word.0) - i64::from(pointer.0)) * sign;
    let row = 2 * i64::from(started.width);
    let is_ahead = |&channel: &Channel| {
        let stride = row + i64::from(started.modulos[channel as usize]);
        let offset = from(started.pointers[channel as usize]);
        started.uses(channel)
            && stride > 0
            && from(pointers[channel as usize]) >= 0
            && offset / stride < started.height.into()
            && (0..row).contains(&(offset % stride))
    };
    channels.iter().copied().rev().find(is_ahead).filter(|_| blitter.signals().busy)
}
