//! Telling a probe of the words that the blitter moves: one by one, or by rows around a kernel.
#![expect(clippy::inline_always, reason = "a call costs as much as a transfer")]

use std::ops::Range;

use blitbob_blitter::{Activity, Blitter, Channel, ChipAddr, Memory, Reach, Registers, Slots};

use crate::{ChipProbe, ChipRam};

/// Fewer slots are stepped sooner than rows are worked out.
const FEWEST_SLOTS: Slots = Slots(16);
/// D writes in every second slot at most.
const MOST_WORDS: usize = 128;
const MOST_SLOTS: Slots = Slots(2 * (MOST_WORDS as u64 - 1));

/// Chip RAM that keeps the last word that was written over.
pub(super) struct Noting<'a> {
    pub ram: &'a mut ChipRam,
    pub replaced: u16,
}

impl Memory for Noting<'_> {
    #[inline(always)]
    fn read_word(&mut self, address: ChipAddr) -> u16 {
        self.ram.word(address)
    }

    #[inline(always)]
    fn write_word(&mut self, address: ChipAddr, word: u16) {
        self.replaced = self.ram.word(address);
        self.ram.set_word(address, word);
    }
}

impl Noting<'_> {
    #[inline(always)]
    pub fn tell<P: ChipProbe + ?Sized>(&self, activity: Activity, probe: &mut P) {
        if let Activity::Transfer(transfer) = activity {
            let address = self.ram.place(transfer.address);
            probe.transferred(transfer.channel, address..address + 2);
            probe.left_unchanged(
                (transfer.channel == Channel::D && transfer.word == self.replaced).into(),
            );
        }
    }
}

/// An area blit before a run of slots, in which no channel comes to a word that D has written.
pub(super) struct Rows {
    registers: Registers,
    moved: [u32; 4],
    slots: Slots,
    /// The words that D may write in that run.
    old: [[u8; 2]; MOST_WORDS],
}

impl Rows {
    /// For up to so many `slots`, if the blit is of that kind.
    #[inline]
    pub fn of(blitter: &Blitter, reach: &Reach, ram: &ChipRam, slots: Slots) -> Option<Self> {
        const DOFF: u16 = 1 << 7;
        let moved = blitter.words_moved().filter(|_| slots >= FEWEST_SLOTS)?;
        let (registers, written) = (blitter.registers(), reach.of(Channel::D));
        let modulos = registers.modulos;
        let is_safe = |channel: Channel| {
            let (own, [n, d]) = (reach.of(channel), [channel as usize, Channel::D as usize]);
            let keeps_clear_of_d = || {
                let way = if registers.is_descending() { -1 } else { 1 };
                let lead = way
                    * (start(&registers, moved, channel) - start(&registers, moved, Channel::D));
                let rows = MOST_WORDS as i64 / i64::from(registers.width) + 2;
                let run = rows * (2 * i64::from(registers.width) + i64::from(modulos[d]));
                modulos[n] == modulos[d] && modulos[d] >= 0 && (lead >= 0 || -lead > run)
            };
            own.end.0 as usize <= ram.len()
                && (own.start >= written.end || own.end <= written.start || keeps_clear_of_d())
        };
        (Channel::ALL.into_iter().all(is_safe) && registers.con1 & DOFF == 0).then_some(())?;
        let mut rows =
            Self { registers, moved, slots: slots.min(MOST_SLOTS), old: [[0; 2]; MOST_WORDS] };
        let left =
            u32::from(registers.width) * u32::from(registers.height) - moved[Channel::D as usize];
        let words = if written.is_empty() { 0 } else { left.min(rows.slots.0 as u32 / 2 + 1) };
        let mut done = 0;
        for bytes in pieces(&registers, moved, Channel::D, words) {
            let words = words_of(ram, &bytes);
            rows.old[place_in_run(&registers, &mut done, words.len())].copy_from_slice(words);
        }
        Some(rows)
    }

    pub fn slots(&self) -> Slots {
        self.slots
    }

    /// Follows that run.
    #[inline]
    pub fn tell<P: ChipProbe + ?Sized>(&self, blitter: &Blitter, ram: &ChipRam, probe: &mut P) {
        let (moved, mut done) = (blitter.words_moved().unwrap_or(self.moved), 0);
        for channel in Channel::ALL {
            for bytes in pieces(
                &self.registers,
                self.moved,
                channel,
                moved[channel as usize] - self.moved[channel as usize],
            ) {
                if channel == Channel::D {
                    let new = words_of(ram, &bytes);
                    let old = &self.old[place_in_run(&self.registers, &mut done, new.len())];
                    let same = new.iter().zip(old).map(|(new, old)| u16::from(new == old));
                    probe.left_unchanged(same.sum::<u16>().into());
                }
                probe.transferred(channel, bytes);
            }
        }
    }
}

/// Where a channel began, given the words that it has `moved`.
fn start(registers: &Registers, moved: [u32; 4], channel: Channel) -> i64 {
    let (n, way) = (channel as usize, if registers.is_descending() { -1 } else { 1 });
    let rows = moved[n] / u32::from(registers.width);
    i64::from(registers.pointers[n].0)
        - way * (2 * i64::from(moved[n]) + i64::from(rows) * i64::from(registers.modulos[n]))
}

/// The bytes of a channel's next `words`, a row at a time.
#[inline]
fn pieces(
    registers: &Registers,
    moved: [u32; 4],
    channel: Channel,
    mut words: u32,
) -> impl Iterator<Item = Range<ChipAddr>> {
    let (n, width) = (channel as usize, u32::from(registers.width));
    let (mut at, mut in_row) = (registers.pointers[n].0, width - moved[n] % width);
    std::iter::from_fn(move || {
        let bytes = 2 * Some(words.min(std::mem::replace(&mut in_row, width)))
            .filter(|&words| words > 0)?;
        let (first, step) = (at, bytes.wrapping_add_signed(registers.modulos[n].into()));
        words -= bytes / 2;
        at = if registers.is_descending() { at.wrapping_sub(step) } else { at.wrapping_add(step) };
        let low = if registers.is_descending() { first + 2 - bytes } else { first };
        Some(ChipAddr(low)..ChipAddr(low + bytes))
    })
}

#[inline]
fn words_of<'a>(ram: &'a ChipRam, bytes: &Range<ChipAddr>) -> &'a [[u8; 2]] {
    ram[bytes.start.0 as usize..bytes.end.0 as usize].as_chunks().0
}

/// Where D's next `words` are kept, after those that are `done`. A descending blit's go from the end
/// downwards, so that each piece is in the order of its addresses.
#[inline]
fn place_in_run(registers: &Registers, done: &mut usize, words: usize) -> Range<usize> {
    *done += words;
    let end = if registers.is_descending() { MOST_WORDS + words - *done } else { *done };
    end - words..end
}
