//! Code that counts on the 68000's being slow, or having no cache. It needs every instruction.

use blitbob_blitter::Slots;
use blitbob_system::Address;

use super::fault::{Delayed, Fault};
use super::notes::{Here, Notes};
use crate::{Certainty, Origin};

/// A loop that does nothing but count is no longer than so many bytes.
const LONGEST_LOOP: u32 = 12;
/// Fewer turns are no delay. `dbf` takes five slots for each.
const FEWEST_TURNS: u32 = 16;
/// So many take about a video frame.
const TURNS_OF_A_PAUSE: u32 = 14_000;
/// Audio DMA needs a few lines. What comes much later did not wait for it.
const LONGEST_DELAY: Slots = Slots(60 * blitbob_chipset::LINE.0);

/// Loops that only count, between two things that must be some time apart.
#[derive(Clone, Debug, Default)]
pub(super) struct Delays {
    previous: Address,
    /// The branch of the present loop, and its turns since it last used any data.
    counting: (Address, u32),
    /// What has been begun since the program last looked at a clock: when, and the loop since.
    open: [Option<(Slots, Option<Address>)>; 3],
}

impl Delays {
    #[inline]
    pub fn instruction(&mut self, here: Here, notes: &mut Notes) {
        let previous = std::mem::replace(&mut self.previous, here.pc);
        if !here.opcode().is_conditional_branch() {
            // Whatever shifts, multiplies or divides works something out.
            if matches!(here.words[0] >> 12, 0x8 | 0xC | 0xE) {
                self.work();
            }
            return;
        }
        let is_short = here.words[0] >> 12 == 6 && here.words[0] as u8 != 0;
        let offset = if is_short { (here.words[0] as i8).into() } else { here.words[1] as i16 };
        let is_tight = (-(LONGEST_LOOP as i16)..0).contains(&offset)
            && here.pc.0.wrapping_sub(previous.0) <= LONGEST_LOOP;
        let turns = if is_tight && self.counting.0 == here.pc { self.counting.1 + 1 } else { 0 };
        self.counting = (here.pc, turns);
        if turns == FEWEST_TURNS {
            self.open.iter_mut().flatten().for_each(|(_, delay)| *delay = Some(here.pc));
        } else if turns == 2 * TURNS_OF_A_PAUSE {
            notes.add(here, Certainty::Hint, [here.pc; 2], Fault::CountedDelay(Delayed::Program));
        }
    }

    #[inline]
    pub fn work(&mut self) {
        self.counting.1 = 0;
    }

    /// The program has looked at the beam or a timer.
    pub fn timed(&mut self) {
        self.open = Default::default();
    }

    pub fn begin(&mut self, what: Delayed, at: Slots) {
        self.open[what as usize] = Some((at, None));
    }

    pub fn end(&mut self, what: Delayed, at: Slots, notes: &mut Notes) {
        if let Some((begun, Some(delay))) = self.open[what as usize].take()
            && at - begun < LONGEST_DELAY
        {
            notes.add_of(
                Origin::Cpu(delay),
                Certainty::Hint,
                [delay; 2],
                Fault::CountedDelay(what),
            );
        }
    }
}

/// Words that a 68020's cache holds: 256 bytes, each place for the addresses that end alike.
const CACHED_WORDS: usize = 128;

/// Code that is changed while a cache would hold it.
#[derive(Clone, Debug)]
pub(super) struct Cache {
    /// Each word's address, and the instruction that has since written it.
    words: [(Address, Option<Address>); CACHED_WORDS],
    previous: Address,
    has_jumped: bool,
}

impl Default for Cache {
    fn default() -> Self {
        Self { words: [(Address(1), None); CACHED_WORDS], previous: Address(1), has_jumped: false }
    }
}

impl Cache {
    /// An instruction's length shows when the next one follows it.
    #[inline]
    pub fn instruction(&mut self, here: Here, notes: &mut Notes) {
        const LONGEST: u32 = 10;
        let jumps = matches!(here.words[0], 0x6000..0x7000 | 0x4E70..0x4F00);
        let has_jumped = std::mem::replace(&mut self.has_jumped, jumps);
        let code = std::mem::replace(&mut self.previous, here.pc);
        let len = Some(here.pc.0.wrapping_sub(code.0)).filter(|&len| len <= LONGEST && !has_jumped);
        for word in (0..len.unwrap_or(2)).step_by(2).map(|offset| code + offset) {
            let cached = std::mem::replace(
                &mut self.words[word.0 as usize / 2 % CACHED_WORDS],
                (word, None),
            );
            if let (true, Some(writer)) = (cached.0 == word, cached.1) {
                notes.add_of(
                    Origin::Cpu(writer),
                    Certainty::Hint,
                    [writer; 2],
                    Fault::ChangedCode { code },
                );
            }
        }
    }

    #[inline]
    pub fn written(&mut self, word: Address, by: Address) {
        let cached = &mut self.words[word.0 as usize / 2 % CACHED_WORDS];
        if cached.0 == word {
            cached.1 = Some(by);
        }
    }
}
