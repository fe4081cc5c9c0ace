//! Finding the blit behind a pixel.

use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::ChipRam;

use crate::diagnostics::shifted_a;
use crate::{Blit, Machine};

/// Names the last blit that put the pixel there. `words` holds it in each plane, and `planes` has
/// a bit for those that are wrong.
pub(super) fn describe(
    machine: &Machine,
    earlier: &[Blit],
    words: &[(ChipAddr, u16)],
    planes: u8,
) -> String {
    let frame = machine.frame();
    if !frame.has_blits {
        return "blits are not being recorded, so none can be named".into();
    }
    let wrong: Vec<_> = (0..)
        .zip(words)
        .filter(|(plane, _)| planes >> plane & 1 != 0)
        .map(|(_, word)| *word)
        .collect();
    let latest = |test: &dyn Fn(&Blit, ChipAddr, u16) -> bool| {
        let mut blits = earlier.iter().chain(&frame.blits).rev();
        blits.find(|blit| wrong.iter().any(|&(word, bit)| test(blit, word, bit)))
    };
    let writes =
        |blit: &Blit, word: ChipAddr, _| blit.written().iter().any(|row| row.contains(&word.0));
    let ram = machine.chips().ram();
    let sets =
        latest(&|blit, word, bit| writes(blit, word, bit) && !is_transparent(blit, ram, word, bit));
    let passes_over =
        latest(&writes).filter(|blit| sets.is_none_or(|sets| sets.start != blit.start));

    let name = |blit: &Blit| {
        let when = if blit.start < frame.start { " of an earlier frame" } else { "" };
        format!("the {blit}, at {}{when}", blit.position)
    };
    let tell = |lead: &str, blit: &Blit| {
        let registers = blit.registers.to_string().trim_end().replace('\n', "\n    ");
        format!("{lead} {}\n    {registers}", name(blit))
    };
    let mut lines = vec![sets.map_or("no recent blit set that pixel".into(), |blit| {
        tell("that pixel was last set by", blit)
    })];
    lines.extend(passes_over.map(|blit| tell("it lies in a transparent part of", blit)));
    lines.join("\n  ")
}

/// Whether a cookie cut's mask, shifted, is clear at a bit of a word that it writes.
fn is_transparent(blit: &Blit, ram: &ChipRam, word: ChipAddr, pixel: u16) -> bool {
    let place = blit.registers.addresses(Channel::D).position(|at| at == word);
    blit.is_cookie_cut()
        && place.is_some_and(|n| shifted_a(&blit.registers, ram, n as u32) & pixel == 0)
}
