//! From the holding stage to a line of pixels, each with a bit for each plane.
//!
//! Words are not shown where they are fetched. The odd and the even planes each leave the holding
//! stage in the next slot whose number matches their scroll, and replace what was left of their
//! last word.

use std::ops::{Deref, Range};

use blitbob_blitter::Reg;

use super::WIDTH;
use super::line::{Line, WholeLine};
use super::registers::{Mode, Registers, Write};
use super::vector::{BLOCK, Unit};

// How many slots after its write each reaches the shifters.
const DEPTH_AND_SCROLL_DELAY: u16 = 1;
const HIRES_DELAY: u16 = 4;

/// All six data registers, as they were when the first was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Load {
    pub slot: u16,
    pub words: [u16; 6],
}

/// Each byte as eight pixels of 0 or 1, the leftmost lowest.
static SPREAD: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        let mut bit = 0;
        while bit < 8 {
            table[byte] |= (byte as u64 >> (7 - bit) & 1) << (8 * bit);
            bit += 1;
        }
        byte += 1;
    }
    table
};

/// The position at which a word that was loaded in `slot` begins to show.
pub(crate) fn position(slot: u16, scroll: u16, hires: bool) -> u16 {
    let period = if hires { 4 } else { 8 };
    let leaves = slot + 1 + (scroll / 2).wrapping_sub(slot + 1) % period;
    2 * leaves + 1 + scroll % 2
}

/// A line of pixels with a bit for each plane: one for each position, or two in a hires line.
#[derive(Clone, Debug)]
pub(super) struct PlaneBits([u8; 2 * WIDTH + BLOCK]);

impl Default for PlaneBits {
    fn default() -> Self {
        Self([0; _])
    }
}

impl PlaneBits {
    #[inline]
    pub fn clear(&mut self) {
        self.0[..2 * WIDTH].fill(0);
    }
}

impl Deref for PlaneBits {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Clone, Copy)]
struct Setting {
    depth: usize,
    scroll: u16,
    hires: bool,
}

/// What the shifters obey during a line.
pub(super) struct Shifting<'a> {
    first: Setting,
    /// The line's writes, unless none is to BPLCON0 or BPLCON1.
    writes: &'a [Write],
    /// The slots in which words leave the holding stage.
    slots: Range<u16>,
    /// The setting in all of those, unless a write may change it.
    steady: Option<Setting>,
}

fn depth(mode: Mode) -> usize {
    usize::from(mode.0 >> 12 & 7).min(6)
}

fn matters(write: Write) -> bool {
    matches!(Reg(write.reg), Reg::BPLCON0 | Reg::BPLCON1)
}

impl<'a> Shifting<'a> {
    /// For a line that begins with these `registers`, and has its first and its last load in these slots.
    #[inline]
    pub fn new(registers: &Registers, writes: &'a [Write], [first, last]: [u16; 2]) -> Self {
        let &Registers { mode, scroll, .. } = registers;
        let mut shifting = Self {
            first: Setting { depth: depth(mode), scroll, hires: mode.hires() },
            writes: if writes.iter().any(|&write| matters(write)) { writes } else { &[] },
            slots: first + 1..last + 9,
            steady: None,
        };
        let interferes = |write: &Write| {
            matters(*write) && write.x / 2 + HIRES_DELAY > first && write.x / 2 < last + 8
        };
        if !shifting.writes.iter().any(interferes) {
            shifting.steady = Some(shifting.in_slot(first + 1));
        }
        shifting
    }

    #[inline]
    fn in_slot(&self, slot: u16) -> Setting {
        let mut setting = self.first;
        let arrived = |write: &&Write| write.x / 2 + DEPTH_AND_SCROLL_DELAY <= slot;
        for write in self.writes.iter().take_while(arrived).filter(|&&write| matters(write)) {
            if Reg(write.reg) == Reg::BPLCON1 {
                setting.scroll = write.value;
                continue;
            }
            setting.depth = depth(Mode(write.value));
            if write.x / 2 + HIRES_DELAY <= slot {
                setting.hires = Mode(write.value).hires();
            }
        }
        setting
    }

    /// Whether any word is hires.
    #[inline]
    pub fn is_hires(&self) -> bool {
        match self.steady {
            Some(setting) => setting.hires,
            None => self.slots.clone().any(|slot| self.in_slot(slot).hires),
        }
    }

    /// Draws a line's words into clear `pixels`.
    #[inline]
    pub fn shift(&self, line: &Line, pixels: &mut PlaneBits, vectors: Unit) {
        let shape = line.whole.shape;
        match self.steady {
            _ if line.whole.is_empty() => self.shift_loads(&line.loads, pixels),
            Some(it) if it.hires == shape.hires && it.depth <= shape.depth.into() => {
                draw_evenly(pixels, &line.whole, it, vectors);
            }
            _ => self.shift_loads(&line.whole.loads().collect::<Vec<_>>(), pixels),
        }
    }

    /// Draws words one by one.
    #[inline(never)]
    pub fn shift_loads(&self, loads: &[Load], PlaneBits(line): &mut PlaneBits) {
        let (hires, mut even) = (self.is_hires(), PlaneBits::default().0);
        for (field, pixels) in [&mut *line, &mut even].into_iter().enumerate() {
            let begins = |slot, setting: Setting| {
                position(slot, setting.scroll >> (4 * field) & 15, setting.hires)
            };
            for (n, load) in loads.iter().enumerate() {
                // The next load overwrites a word that is still waiting.
                let last_chance = loads.get(n + 1).map_or(load.slot + 8, |next| next.slot);
                let leaves = if let Some(usual) = self.steady {
                    Some((begins(load.slot, usual), usual))
                        .filter(|(x, _)| (x - 1) / 2 <= last_chance)
                } else {
                    (load.slot + 1..=last_chance).find_map(|slot| {
                        let setting = self.in_slot(slot);
                        Some((begins(slot - 1, setting), setting))
                            .filter(|(x, _)| (x - 1) / 2 == slot)
                    })
                };
                if let Some((x, setting)) = leaves {
                    let place = usize::from(x) << u8::from(hires);
                    draw(&mut pixels[place..], load, field, setting, hires);
                }
            }
        }
        line.iter_mut().zip(&even).for_each(|(odd, even)| *odd |= even);
    }
}

/// The usual line, in which each word begins where the last one ended.
#[inline]
fn draw_evenly(
    PlaneBits(pixels): &mut PlaneBits,
    line: &WholeLine,
    setting: Setting,
    vectors: Unit,
) {
    const ODD: u8 = 0b01_0101;
    let mut spread = |planes: u8, scroll: u16| {
        let x = usize::from(position(line.shape.first, scroll, setting.hires));
        let shown = planes & ((1 << setting.depth) - 1);
        vectors.spread(line, shown, &mut pixels[x << u8::from(setting.hires)..]);
    };
    let (odd, even) = (setting.scroll & 15, setting.scroll >> 4 & 15);
    if odd == even {
        spread(!0, odd);
    } else {
        spread(ODD, odd);
        spread(!ODD, even);
    }
}

#[inline]
fn draw(pixels: &mut [u8], load: &Load, field: usize, setting: Setting, hires_line: bool) {
    let (mut left, mut right) = (0, 0);
    for plane in [field, field + 2, field + 4] {
        if plane < setting.depth {
            let [high, low] = load.words[plane].to_be_bytes();
            left |= SPREAD[usize::from(high)] << plane;
            right |= SPREAD[usize::from(low)] << plane;
        }
    }
    let word = (u128::from(right) << 64 | u128::from(left)).to_le_bytes();
    if !hires_line {
        pixels[..16].copy_from_slice(&word);
    } else if setting.hires {
        pixels[..16].copy_from_slice(&word);
        pixels[16..32].fill(0);
    } else {
        pixels[..32].copy_from_slice(word.map(|pixel| [pixel; 2]).as_flattened());
    }
}

#[cfg(test)]
mod tests {
    use super::super::line::Shape;
    use super::*;

    #[test]
    fn an_even_line_equals_one_that_is_drawn_word_by_word() {
        let ram: Vec<_> = (0..9000u32).map(|n| (n.wrapping_mul(0x9E37_79B1) >> 24) as u8).collect();
        for n in 0..4096u16 {
            let mode = Mode((n % 16) << 12);
            let (hires, words) = (mode.hires(), 1 + (n % 23) as u8);
            let shape = Shape {
                first: 0x1F + n % 5,
                hires,
                depth: if hires { 4 } else { 6 },
                words: words << u8::from(hires),
            };
            let registers = Registers { mode, scroll: n >> 4, ..Registers::default() };
            let mut line = Line { registers, is_shown: true, ..Line::default() };
            line.whole
                .set(shape, |plane| &ram[usize::from(n) + 700 * plane..], &mut [n; 6])
                .unwrap();
            let [even, general] = [(); 2].map(|()| {
                let mut pixels = PlaneBits::default();
                line.shifting().unwrap().shift(&line, &mut pixels, Unit::default());
                line.split();
                pixels.0
            });
            assert!(even == general, "{n}");
        }
    }
}
