//! What blits cost: their slots, what the display took of those, and the words that were wasted.

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Registers, Slots};
use blitbob_chipset::{Chipset, FetchedLine};

use super::{Costs, Payer};
use crate::{Blit, is_cookie_cut};

/// In the place of a payer, for a word that has been read since it was blitted.
const NOBODY: u32 = u32::MAX;
const LONGEST_LINE: Slots = Slots(228);

#[derive(Clone, Debug)]
pub(crate) struct BlitCosts {
    places: BTreeMap<Payer, u32>,
    costs: Vec<Costs>,
    /// Who pays for the latest blit, and the channels that it ignores.
    payer: u32,
    ignored: [bool; 4],
    /// The words that each channel has moved for it, and those written unchanged, until they are booked.
    moved: [u64; 4],
    pub unchanged: u64,
    /// The first slot of the running blit that has not been counted.
    running_since: Option<Slots>,
    /// The counted slots of blits, by payer, among which the display's have yet to be looked for.
    spans: Vec<(u32, Range<Slots>)>,
    /// The slots that sprites have taken since blits were last counted.
    sprite_slots: Vec<Slots>,
    /// For each word of chip RAM, who blitted it, if nothing has read it since. Empty if words are not counted.
    unread: Vec<u32>,
}

impl Default for BlitCosts {
    fn default() -> Self {
        Self {
            places: BTreeMap::from([(Payer::Host, 0)]),
            costs: vec![Costs::default()],
            payer: 0,
            ignored: [false; 4],
            moved: [0; 4],
            unchanged: 0,
            running_since: None,
            spans: Vec::new(),
            sprite_slots: Vec::new(),
            unread: Vec::new(),
        }
    }
}

impl BlitCosts {
    /// Counts words and slots from now on, and not only blits.
    pub fn start(&mut self, chips: &Chipset) {
        if !self.are_counted() {
            self.unread = vec![NOBODY; chips.ram().len() / 2];
            self.running_since = chips.blitter().signals().working.then_some(chips.now());
        }
    }

    #[inline]
    pub fn are_counted(&self) -> bool {
        !self.unread.is_empty()
    }

    pub fn costs(&self) -> impl Iterator<Item = (&Payer, Costs)> {
        self.places.iter().map(|(payer, &place)| (payer, self.costs[place as usize]))
    }

    pub fn blit_started(&mut self, blit: &Blit) {
        self.count_until(blit.start);
        let payer = match (blit.origin.address(), &blit.sprite) {
            (Some(at), _) => Payer::Blit { at, caller: blit.callers.first().unwrap_or_default() },
            (_, Some(name)) => Payer::Sprite(name.clone()),
            _ => Payer::Host,
        };
        self.payer = *self.places.entry(payer).or_insert(self.costs.len() as u32);
        self.costs.resize(self.places.len(), Costs::default());
        self.ignored = Channel::ALL.map(|channel| ignores(&blit.registers, channel));
        self.running_since = self.are_counted().then_some(blit.start);
        self.costs[self.payer as usize] +=
            Costs { blits: 1, words_spare: spare_words(&blit.registers), ..Costs::default() };
    }

    pub fn blit_ended(&mut self, at: Slots) {
        self.count_until(at + Slots(1));
        self.running_since = None;
    }

    /// Books what the running blit has done before `time`.
    pub fn count_until(&mut self, time: Slots) {
        let costs = &mut self.costs[self.payer as usize];
        for (words, is_ignored) in std::mem::take(&mut self.moved).into_iter().zip(self.ignored) {
            costs.transfers += words;
            costs.words_ignored += u64::from(is_ignored) * words;
        }
        costs.words_unchanged += std::mem::take(&mut self.unchanged);
        let sprites = self.sprite_slots.drain(..self.sprite_slots.partition_point(|&at| at < time));
        if let Some(since) = self.running_since.as_mut().filter(|since| **since < time) {
            let span = std::mem::replace(since, time)..time;
            costs.blitter_slots += (span.end - span.start).0;
            costs.lost_to_display += sprites.filter(|at| span.contains(at)).count() as u64;
            self.spans.retain(|(_, earlier)| earlier.end + LONGEST_LINE > time);
            self.spans.push((self.payer, span));
        }
    }

    pub fn sprite_fetched(&mut self, at: Slots) {
        self.sprite_slots.extend(self.running_since.map(|_| at));
    }

    /// The blitter has caught up with the end of the line.
    pub fn line_fetched(&mut self, line: &FetchedLine) {
        if !self.are_counted() {
            return;
        }
        let running = self.running_since.map(|since| (self.payer, since..blitbob_chipset::NEVER));
        for (payer, span) in self.spans.drain(..).chain(running) {
            self.costs[payer as usize].lost_to_display += line.slots_within(&span);
        }
        let shape = line.shape();
        (0..6).for_each(|plane| self.read(line.start(plane), shape.bytes(plane)));
    }

    #[inline]
    pub fn read(&mut self, address: ChipAddr, bytes: u32) {
        // The length of chip RAM is a power of two.
        let first = (address.0 as usize / 2) & self.unread.len().wrapping_sub(1);
        let end = (first + bytes as usize / 2).min(self.unread.len());
        self.unread.get_mut(first..end).unwrap_or_default().fill(NOBODY);
    }

    #[inline]
    pub fn transferred(&mut self, channel: Channel, bytes: &Range<ChipAddr>) {
        let words = bytes.start.0 as usize / 2..bytes.end.0 as usize / 2;
        self.moved[channel as usize] += words.len() as u64;
        let unread = self.unread.get_mut(words).unwrap_or_default();
        if channel != Channel::D {
            return unread.fill(NOBODY);
        }
        // Most rows are all of one payer's, or of nobody's.
        let is_one_run = unread.iter().fold(0, |all, payer| all | payer ^ unread[0]) == 0;
        for run in unread.chunks(if is_one_run { usize::MAX } else { 1 }) {
            if let Some(earlier) = self.costs.get_mut(run[0] as usize) {
                earlier.words_unseen += run.len() as u64;
            }
        }
        unread.fill(self.payer);
    }
}

fn ignores(registers: &Registers, channel: Channel) -> bool {
    let (minterm, line) = (registers.con0 as u8, registers.is_line());
    let differs = |shift: u8, half: u8| (minterm ^ minterm >> shift) & half != 0;
    match channel {
        Channel::A => !line && !differs(4, 0x0F),
        Channel::B => !line && !differs(2, 0x33),
        Channel::C => !line && !differs(1, 0x55),
        Channel::D => false,
    }
}

fn spare_words(registers: &Registers) -> u64 {
    let is_unshifted = (registers.con0 | registers.con1) >> 12 == 0;
    let has_spare = is_cookie_cut(registers) && registers.last_mask == 0 && registers.width > 1;
    let channels = (registers.con0 >> 8 & 15).count_ones();
    u64::from(has_spare && is_unshifted) * u64::from(channels) * u64::from(registers.height)
}
