//! Finding who is behind a wrong pixel: a blit, or the 68000.

use std::collections::BTreeSet;

use blitbob_analysis::{Site, is_cookie_cut, shifted_mask, written};
use blitbob_blitter::{Channel, ChipAddr};
use blitbob_chipset::{ChipRam, wiring};

use crate::{Blit, Machine};

impl Machine {
    /// Names who last wrote a pixel, with what is known of them. `words` holds it in each plane,
    /// and `planes` has a bit for those that are wrong.
    pub(crate) fn culprit(&self, words: &[(ChipAddr, u16)], planes: u8) -> String {
        let frame = self.frame();
        if !frame.has_blits {
            return "blits are not being recorded, so none can be named".into();
        }
        let wrong: Vec<_> = (0..8)
            .zip(words)
            .filter(|(plane, _)| planes >> plane & 1 != 0)
            .map(|(_, word)| *word)
            .collect();
        let last = |word: ChipAddr| wiring::last_write(&self.chips, word);
        // A failure speaks of the lowest wrong plane. Of a wrong colour, any plane may be the cause.
        let together = if planes == u8::MAX { wrong.len().max(1) } else { 1 };
        let latest = |test: &dyn Fn(&Blit, ChipAddr, u16) -> bool| {
            let is_behind = |blit: &Blit, &(word, bit): &(ChipAddr, u16)| {
                last(word).is_none_or(|by| by.blitted)
                    && writes(blit, word)
                    && test(blit, word, bit)
            };
            wrong.chunks(together).find_map(|words| {
                let mut blits = self.recorder.earlier.iter().chain(&frame.blits).rev();
                blits.find(|blit| words.iter().any(|word| is_behind(blit, word)))
            })
        };
        let sets = latest(&|blit, word, bit| !is_transparent(blit, self.chips.ram(), word, bit));
        let passes_over =
            latest(&|_, _, _| true).filter(|blit| sets.is_none_or(|sets| sets.start != blit.start));

        let mut lines = Vec::new();
        lines.extend(
            sets.into_iter().flat_map(|blit| self.tell_of("that pixel was last set by", blit)),
        );
        lines.extend(passes_over.into_iter().flat_map(|blit| {
            self.tell_of("its word was last written, with the mask clear at that pixel, by", blit)
        }));
        let unnamed = wrong
            .iter()
            .filter_map(|&(word, _)| last(word))
            .find(|write| !write.blitted || lines.is_empty());
        if let Some(write) = unnamed {
            lines.push(format!("its word was last written by {}", self.describe_writer(write)));
            lines.extend(self.known_of(Site::of(write.origin, ChipAddr(0))));
        }
        let mut told = BTreeSet::new();
        lines.retain(|line| told.insert(line.clone()));
        if lines.is_empty() { "no recent blit set that pixel".into() } else { lines.join("\n  ") }
    }

    fn tell_of(&self, lead: &str, blit: &Blit) -> Vec<String> {
        let is_latest = self
            .recorder
            .earlier
            .iter()
            .chain(&self.frame().blits)
            .next_back()
            .is_some_and(|last| last.start == blit.start);
        let lead = if is_latest && self.chips.blitter().signals().working {
            "its word belongs to the unfinished"
        } else {
            lead
        };
        let (article, when) = (
            if lead.ends_with(" by") { " the" } else { "" },
            if blit.start < self.frame().start { " of an earlier frame" } else { "" },
        );
        let registers = blit.registers.to_string().trim_end().replace('\n', "\n    ");
        let site = Site::of(blit.origin, blit.registers.pointers[Channel::D as usize]);
        let caller = Some(blit.callers[0]).filter(|at| at.0 != 0);
        let caller = caller.map_or(String::new(), |at| format!(", called from {}", self.place(at)));
        let told = format!(
            "{lead}{article} {}{caller}, at {}{when}\n    {registers}",
            self.describe_blit(blit),
            blit.position
        );
        [told].into_iter().chain(self.known_of(site)).collect()
    }
}

fn writes(blit: &Blit, word: ChipAddr) -> bool {
    written(&blit.registers).iter().any(|row| row.contains(&word.0))
}

/// Whether a cookie cut's mask, shifted, is clear at a bit of a word that it writes.
fn is_transparent(blit: &Blit, ram: &ChipRam, word: ChipAddr, pixel: u16) -> bool {
    let place = || blit.registers.addresses(Channel::D).position(|at| at == word);
    is_cookie_cut(&blit.registers)
        && place().is_some_and(|n| shifted_mask(&blit.registers, ram, n as u32) & pixel == 0)
}
