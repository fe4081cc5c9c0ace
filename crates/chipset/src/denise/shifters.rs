//! From the holding stage to a line of pixels, each with a bit for each plane.
//!
//! Words are not shown where they are fetched. The odd and the even planes each leave the holding
//! stage in the next slot whose number matches their scroll, and replace what was left of their
//! last word.

use blitbob_blitter::Reg;

use super::{Mode, WIDTH, Write, vector};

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

#[derive(Clone, Copy)]
struct Setting {
    depth: usize,
    scroll: u16,
    hires: bool,
}

/// What the shifters obey during a line.
pub(super) struct Shifting<'a> {
    first: Setting,
    writes: &'a [Write],
}

fn depth(mode: Mode) -> usize {
    usize::from(mode.0 >> 12 & 7).min(6)
}

fn matters(write: Write) -> bool {
    matches!(Reg(write.reg), Reg::BPLCON0 | Reg::BPLCON1)
}

impl<'a> Shifting<'a> {
    pub fn new(mode: Mode, scroll: u16, writes: &'a [Write]) -> Self {
        Self { first: Setting { depth: depth(mode), scroll, hires: mode.hires() }, writes }
    }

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

    /// Draws into a clear line: a pixel for each position, or two if any word is hires. Says which.
    pub fn shift(&self, loads: &[Load], line: &mut [u8; 2 * WIDTH]) -> bool {
        let slots = loads.first().map_or(0, |it| it.slot)..loads.last().map_or(0, |it| it.slot) + 8;
        let interferes =
            |write: &Write| write.x / 2 + HIRES_DELAY > slots.start && write.x / 2 < slots.end;
        let steady = !self.writes.iter().filter(|&&write| matters(write)).any(interferes);
        let usual = self.in_slot(slots.start + 1);
        let hires = usual.hires
            || !steady && (slots.start + 1..=slots.end).any(|slot| self.in_slot(slot).hires);

        let period = if hires { 4 } else { 8 };
        let gaps = loads
            .iter()
            .zip(loads.iter().skip(1))
            .map(|(load, next)| next.slot.wrapping_sub(load.slot));
        if steady && gaps.fold(0, |odd, gap| odd | gap ^ period) == 0 {
            draw_evenly(line, loads, usual);
            return hires;
        }
        let mut even = [0; 2 * WIDTH];
        for (field, pixels) in [&mut *line, &mut even].into_iter().enumerate() {
            let begins = |slot, setting: Setting| {
                position(slot, setting.scroll >> (4 * field) & 15, setting.hires)
            };
            for (n, load) in loads.iter().enumerate() {
                // The next load overwrites a word that is still waiting.
                let last_chance = loads.get(n + 1).map_or(load.slot + 8, |next| next.slot);
                let leaves = if steady {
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
        hires
    }
}

/// The usual line, in which each word begins where the last one ended.
fn draw_evenly(line: &mut [u8; 2 * WIDTH], loads: &[Load], setting: Setting) {
    let Some(first) = loads.first() else { return };
    for field in 0..2 {
        let x = position(first.slot, setting.scroll >> (4 * field) & 15, setting.hires);
        let pixels = &mut line[usize::from(x) << u8::from(setting.hires)..];
        vector::spread(pixels, loads, (field..setting.depth).step_by(2));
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
    use super::*;

    #[test]
    fn an_even_line_equals_one_that_is_drawn_word_by_word() {
        for n in 0..4096u16 {
            let mode = Mode((n % 16) << 12);
            let (scroll, period) = (n >> 4, if mode.hires() { 4 } else { 8 });
            let word = |at: u16| (at ^ n).wrapping_mul(40_503);
            let load = |at: u16| Load {
                slot: 0x3B + n % 5 + at * period,
                words: [0, 1, 2, 3, 4, 5].map(|it| word(6 * at + it)),
            };
            let loads: Vec<_> = (0..20).map(load).collect();
            // A write in mid-line, even of the same value, takes the general path.
            let same = [Write { x: 200, reg: Reg::BPLCON1.0, value: scroll }];
            let [even, general] = [&[][..], &same].map(|writes| {
                let mut line = [0; 2 * WIDTH];
                (Shifting::new(mode, scroll, writes).shift(&loads, &mut line), line)
            });
            assert!(even == general, "{n}");
        }
    }
}
