//! Who owns each word of RAM, and whether it has been written.

use std::collections::BTreeMap;
use std::ops::Range;

use blitbob_os::{Allocation, Holder};
use blitbob_system::Address;

// A word's flags. Most words have none.
pub(super) const LOW_UNWRITTEN: u8 = 1;
pub(super) const HIGH_UNWRITTEN: u8 = 1 << 1;
pub(super) const UNWRITTEN: u8 = LOW_UNWRITTEN | HIGH_UNWRITTEN;
pub(super) const UNOWNED: u8 = 1 << 2;
/// It is unowned too.
pub(super) const FREED: u8 = 1 << 3;
/// The first or the last of a block, or ExecBase's pointer. Only writes to it are looked at.
pub(super) const EDGE: u8 = 1 << 4;
/// Its block would be in other RAM on a machine that has some.
pub(super) const NOT_CHIP: u8 = 1 << 5;

/// It has been written, but with a value that was unset.
pub(super) const COPIED: u8 = 1 << 6;

pub(super) const EXEC_POINTER: Range<Address> = Address(4)..Address(8);
const PAGE_WORDS: usize = 1 << 15;
const PAGES: usize = 256;
const MOST_FREED: usize = 1 << 12;

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub bytes: Range<Address>,
    pub holder: Holder,
    pub asks_chip: bool,
    /// Some of its words may be unwritten.
    pub has_unwritten: bool,
}

/// The most bytes that a program has had at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peaks {
    /// In hunks and allocations that ask for chip RAM.
    pub chip: u32,
    /// In the others, wherever they are.
    pub other: u32,
    /// On the stack that it was given.
    pub stack: u32,
}

/// As in "32 KiB of chip RAM, 1 KiB of other RAM and 60 bytes of stack".
impl std::fmt::Display for Peaks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [chip, other] = [self.chip, self.other].map(|bytes| bytes.div_ceil(1 << 10));
        write!(
            f,
            "{chip} KiB of chip RAM, {other} KiB of other RAM and {} bytes of stack",
            self.stack
        )
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ledger {
    /// The flags of each 64 KiB of RAM, once a program has [started](Self::start).
    pages: [Option<Box<[u8; PAGE_WORDS]>>; PAGES],
    blocks: BTreeMap<Address, Block>,
    /// By its start, the end of what was freed and the call that did it.
    freed: BTreeMap<Address, (Address, Address)>,
    /// What the program has now.
    held: Peaks,
    pub peaks: Peaks,
    pub stack: Range<Address>,
    /// The system's Copper list, which is its first block.
    pub system_list: Range<Address>,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            pages: [const { None }; PAGES],
            blocks: BTreeMap::new(),
            freed: BTreeMap::new(),
            held: Peaks::default(),
            peaks: Peaks::default(),
            stack: Address(0)..Address(0),
            system_list: Address(0)..Address(0),
        }
    }
}

fn len(bytes: &Range<Address>) -> u32 {
    bytes.end.0.saturating_sub(bytes.start.0)
}

#[inline]
fn place(address: Address) -> (usize, usize) {
    let word = address.0 as usize / 2;
    (word / PAGE_WORDS % PAGES, word % PAGE_WORDS)
}

impl Block {
    pub fn size(&self) -> u32 {
        len(&self.bytes)
    }

    /// The call that allocated it.
    pub fn caller(&self) -> Option<Address> {
        match self.holder {
            Holder::Call(caller) => Some(caller),
            _ => None,
        }
    }
}

impl Ledger {
    /// From now on, all of these `memories` but the blocks is unowned.
    pub fn start(&mut self, memories: &[Range<Address>]) {
        if self.is_started() {
            return;
        }
        for memory in memories.iter().filter(|it| !it.is_empty()) {
            let pages = place(memory.start).0..=place(memory.end - 1).0;
            self.pages[pages].fill_with(|| vec![0; PAGE_WORDS].try_into().ok());
            self.change(memory, |_| UNOWNED);
        }
        self.change(&EXEC_POINTER, |_| EDGE);
        for block in self.blocks.clone().values() {
            self.flag(block);
        }
    }

    pub fn is_started(&self) -> bool {
        self.pages[0].is_some()
    }

    #[inline]
    pub fn flags(&self, address: Address) -> u8 {
        let (page, word) = place(address);
        self.pages[page].as_ref().map_or(0, |page| page[word])
    }

    #[inline]
    pub fn set_flags(&mut self, address: Address, flags: u8) {
        let (page, word) = place(address);
        if let Some(page) = &mut self.pages[page] {
            page[word] = flags;
        }
    }

    /// Changes the flags of the words that hold any of some bytes.
    #[inline]
    fn change(&mut self, bytes: &Range<Address>, change: impl Fn(u8) -> u8) {
        for (page, words) in spans(bytes) {
            if let Some(page) = &mut self.pages[page] {
                page[words].iter_mut().for_each(|flags| *flags = change(*flags));
            }
        }
    }

    /// Whether any word of some bytes is wholly unwritten.
    pub fn has_unwritten(&self, bytes: &Range<Address>) -> bool {
        spans(bytes).any(|(page, words)| {
            let flags = self.pages[page].as_ref().map_or(&[][..], |page| &page[words]);
            flags.iter().fold(0, |any, flags| any | flags & flags >> 1) & LOW_UNWRITTEN != 0
        })
    }

    #[inline]
    pub fn write(&mut self, bytes: &Range<Address>) {
        self.change(bytes, |flags| flags & !UNWRITTEN);
    }

    /// Marks bytes of a word that have been given a value that is itself unset.
    pub fn unwrite(&mut self, word: Address, bytes: u8) {
        self.set_flags(word, self.flags(word) | bytes | COPIED);
        if let Some((_, block)) = self.blocks.range_mut(..=word).next_back() {
            block.has_unwritten = true;
        }
    }

    /// Finds the blocks of chip RAM that have since been written all through.
    pub fn settle(&mut self) {
        let open = self.blocks.values().filter(|it| it.has_unwritten && it.asks_chip);
        let settled = open.filter(|it| !self.has_unwritten(&it.bytes)).map(|it| it.bytes.start);
        for start in settled.collect::<Vec<_>>() {
            self.blocks.entry(start).and_modify(|block| block.has_unwritten = false);
        }
    }

    fn flag(&mut self, block: &Block) {
        let flags = if block.has_unwritten { UNWRITTEN } else { 0 }
            | if block.asks_chip { 0 } else { NOT_CHIP };
        self.change(&block.bytes, |_| flags);
        for edge in [block.bytes.start, block.bytes.end - 2] {
            self.set_flags(edge, flags | EDGE);
        }
    }

    pub fn allocate(&mut self, Allocation { bytes, holder, asks_chip, is_cleared }: Allocation) {
        if holder == Holder::Stack {
            self.stack = bytes.clone();
        } else if holder == Holder::System && self.system_list.is_empty() {
            self.system_list = bytes.clone();
        }
        let block = Block { bytes, holder, asks_chip, has_unwritten: !is_cleared };
        self.flag(&block);
        self.count(&block, u32::saturating_add);
        self.peaks.chip = self.peaks.chip.max(self.held.chip);
        self.peaks.other = self.peaks.other.max(self.held.other);
        self.blocks.insert(block.bytes.start, block);
    }

    fn count(&mut self, block: &Block, by: fn(u32, u32) -> u32) {
        if matches!(block.holder, Holder::Call(_) | Holder::Hunk) {
            let held = if block.asks_chip { &mut self.held.chip } else { &mut self.held.other };
            *held = by(*held, block.size());
        }
    }

    /// Frees whatever is owned of some bytes, and says whether all were, and in one block.
    pub fn free(&mut self, bytes: &Range<Address>, caller: Address) -> bool {
        let is_owned = self.block(bytes.start).is_some_and(|block| bytes.end <= block.bytes.end);
        let before_end = self.blocks.range(..bytes.end).rev().map(|(_, block)| block);
        let hit: Vec<_> = before_end.take_while(|it| bytes.start < it.bytes.end).cloned().collect();
        for block in hit {
            let Range { start, end } = block.bytes;
            let gone = start.max(bytes.start)..end.min(bytes.end);
            self.blocks.remove(&start);
            for rest in [start..gone.start, gone.end..end].into_iter().filter(|it| !it.is_empty()) {
                self.blocks.insert(rest.start, Block { bytes: rest, ..block });
            }
            self.change(&gone, |_| UNOWNED | FREED);
            self.freed.extract_if(gone.clone(), |_, _| true).for_each(drop);
            if self.freed.len() == MOST_FREED {
                self.freed.pop_last();
            }
            self.freed.insert(gone.start, (gone.end, caller));
            self.count(&Block { bytes: gone, ..block }, u32::saturating_sub);
        }
        is_owned
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.values()
    }

    pub fn block(&self, address: Address) -> Option<&Block> {
        self.neighbours(address)[0].filter(|block| address < block.bytes.end)
    }

    /// The last block that begins at or before an address, and the first after it.
    pub fn neighbours(&self, address: Address) -> [Option<&Block>; 2] {
        [self.blocks.range(..=address).next_back(), self.blocks.range(address + 1..).next()]
            .map(|entry| entry.map(|(_, block)| block))
    }

    /// The call that freed a word, if it is still free.
    pub fn freed_by(&self, address: Address) -> Option<Address> {
        let mut earlier = self.freed.range(..=address).rev().map(|(_, &freed)| freed);
        let found = earlier.find(|&(end, _)| address < end).map(|(_, caller)| caller);
        found.filter(|_| self.flags(address) & FREED != 0)
    }

    /// Stops looking at these bytes, as far as they are unowned.
    pub fn give_up(&mut self, bytes: &Range<Address>) {
        self.change(bytes, |flags| if flags & UNOWNED == 0 { flags } else { 0 });
    }

    /// The bytes between the blocks on either side of an address.
    pub fn gap(&self, address: Address) -> Range<Address> {
        let [before, after] = self.neighbours(address);
        before.map_or(Address(0), |it| it.bytes.end)
            ..after.map_or(Address(1 << 24), |it| it.bytes.start)
    }

    /// How many bytes the program has in blocks that lie below an address.
    pub fn held_below(&self, top: Address) -> u32 {
        let own = self.blocks().filter(|it| matches!(it.holder, Holder::Call(_) | Holder::Hunk));
        own.filter(|it| it.bytes.start < top).map(Block::size).sum()
    }
}

/// Each page that some bytes touch, with their words in it.
#[inline]
fn spans(bytes: &Range<Address>) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
    let first = bytes.start.0 as usize / 2;
    let end = (bytes.end.0 as usize).div_ceil(2).min(PAGES * PAGE_WORDS);
    let pages = first / PAGE_WORDS..if first < end { end.div_ceil(PAGE_WORDS) } else { 0 };
    pages.map(move |page| {
        let start = page * PAGE_WORDS;
        (page, first.max(start) - start..(end - start).min(PAGE_WORDS))
    })
}
