//! Hardware sprite DMA: which words are fetched in which slots. `denise` shows them.
//!
//! Evidence: vAmiga. Pinned by the `slots` recordings and the `sprites-*` programs.

use std::ops::Range;

use blitbob_blitter::{ChipAddr, Reg, Slots};
use blitbob_snapshot::{chips as form, stored};

use crate::Video;
use crate::arbiter::beam::{Beam, NEVER};
use crate::registers::names::{SPR0POS, set_half};

/// Each sprite has two slots, and all sixteen are two apart.
const FIRST_SLOT: u16 = 0x15;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sprite {
    pub pointer: ChipAddr,
    /// VSTART and VSTOP.
    pub start: u16,
    pub stop: u16,
    /// The beam is between them.
    pub active: bool,
}

impl Sprite {
    /// A write to `SPRxPOS` or `SPRxCTL`.
    fn set_control(&mut self, reg: Reg, value: u16) {
        let is_position = reg.0 & 2 == 0;
        if is_position {
            self.start = self.start & 0x100 | value >> 8;
        } else {
            self.start = self.start & 0xFF | (value & 4) << 6;
            self.stop = value >> 8 | (value & 2) << 7;
        }
    }

    #[inline]
    fn compare(&mut self, line: u16) {
        self.active = (self.active || line == self.start) && line != self.stop;
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sprites {
    pub channels: [Sprite; 8],
    /// The next slot in which one wants a word.
    pub due: Slots,
    /// A write to a pointer, and the slot from which it counts.
    pointer_write: Option<(Slots, u16, u16)>,
    /// Lines in which none starts, stops or is active.
    resting: Range<u16>,
}

impl Default for Sprites {
    fn default() -> Self {
        Self { channels: Default::default(), due: NEVER, pointer_write: None, resting: 0..0 }
    }
}

/// The line in which every sprite fetches its first control words, on PAL and on NTSC.
const FIRST_LINES: [u16; 2] = [25, 19];

fn first_line(beam: &Beam) -> u16 {
    FIRST_LINES[usize::from(beam.video == Video::Ntsc)]
}

impl Sprites {
    /// Only while their DMA is on.
    #[inline]
    pub fn begin_line(&mut self, beam: &Beam) {
        if !self.resting.contains(&beam.line) {
            self.compare(beam);
        }
    }

    #[inline(never)]
    fn compare(&mut self, beam: &Beam) {
        let restarts = beam.line == first_line(beam);
        let mut any = false;
        for sprite in &mut self.channels {
            if restarts {
                sprite.stop = beam.line;
            }
            sprite.compare(beam.line);
            any |= sprite.active || sprite.stop == beam.line;
        }
        if any {
            self.resting = 0..0;
            self.schedule(beam, 0);
        } else {
            let lines = self.channels.iter().flat_map(|it| [it.start, it.stop]).chain(FIRST_LINES);
            self.resting =
                beam.line + 1..lines.filter(|&it| it > beam.line).min().unwrap_or(u16::MAX);
        }
    }

    /// Finds the first fetch from slot `from` of this line on.
    pub fn schedule(&mut self, beam: &Beam, from: u16) {
        let wants = |&n: &u16| {
            let sprite = self.channels[usize::from(n / 2)];
            sprite.active || sprite.stop == beam.line
        };
        let fetches = beam.line >= first_line(beam) && !beam.in_last_line();
        let next =
            (from.saturating_sub(FIRST_SLOT).div_ceil(2)..16).find(wants).filter(|_| fetches);
        self.due = next.map_or(NEVER, |n| beam.time_of(FIRST_SLOT + 2 * n));
    }

    /// Whether the rest of this line may fetch from an address that is `wanted`.
    pub fn may_fetch(&self, wanted: impl Fn(ChipAddr) -> bool) -> bool {
        self.due != NEVER
            && (self.pointer_write.is_some() || self.channels.iter().any(|it| wanted(it.pointer)))
    }

    /// Makes the fetch that is due: the address to read, and the register that gets the word.
    pub fn fetch(&mut self, beam: &Beam) -> (ChipAddr, Reg) {
        self.land_pointer_write(beam.now);
        let n = beam.slot().saturating_sub(FIRST_SLOT) / 2 % 16;
        let sprite = &mut self.channels[usize::from(n / 2)];
        let address = sprite.pointer;
        sprite.pointer = address + 2;
        let pair = if sprite.stop == beam.line { 0 } else { 4 };
        (address, Reg(SPR0POS.0 + 8 * (n / 2) + pair + 2 * (n % 2)))
    }

    /// A write to `SPRxPOS` or `SPRxCTL`, by DMA or otherwise.
    pub fn write_control(&mut self, reg: Reg, value: u16, line: u16) {
        let sprite = &mut self.channels[usize::from(reg.0 / 8 % 8)];
        sprite.set_control(reg, value);
        sprite.compare(line);
        self.resting = 0..0;
    }

    pub fn write_pointer(&mut self, reg: Reg, value: u16, from: Slots) {
        self.land_pointer_write(NEVER);
        self.pointer_write = Some((from, reg.0, value));
    }

    fn land_pointer_write(&mut self, now: Slots) {
        if let Some((_, reg, value)) = self.pointer_write.take_if(|write| write.0 <= now) {
            set_half(&mut self.channels[usize::from(reg / 4 % 8)].pointer, Reg(reg), value);
        }
    }
}

stored!(Sprites as form::Sprites { channels, due, pointer_write; ..Self::default() });
stored!(Sprite as form::Sprite { pointer, start, stop, active });
