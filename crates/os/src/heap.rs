//! The allocator: first fit, over a sorted table of the blocks in use.
//!
//! The table is apart from the memory that it describes, so a program that writes past a block
//! spoils only its own data.

use std::ops::Range;

use blitbob_system::Address;

use blitbob_system::{Bank, Memory, Peek};

use crate::layout::{CLI, HEAP_TABLE, MEMORY_HEADERS, cli, memory_header};

pub(crate) const PUBLIC: u32 = 1;
pub(crate) const CHIP: u32 = 2;
pub(crate) const FAST: u32 = 4;
pub(crate) const CLEAR: u32 = 1 << 16;
pub(crate) const LARGEST: u32 = 1 << 17;
pub(crate) const REVERSE: u32 = 1 << 18;
pub(crate) const TOTAL: u32 = 1 << 19;

/// The chip RAM that a booted Amiga has in use: the system, the shell's screen and a stack.
pub const BOOTED_CHIP: u32 = 64 << 10;
/// Clear of the vectors, and of what a null pointer is likely to reach.
pub(crate) const FIRST_CHIP: u32 = 0x1000;
const ALIGNMENT: u32 = 8;
const ENTRY_BYTES: usize = 12;
const MOST_BLOCKS: usize = 16_000;

#[derive(Clone, Copy, Debug)]
struct Block {
    start: u32,
    end: u32,
    /// The pool that it is from, or 0.
    pool: u32,
}

fn blocks(memory: Peek) -> impl Iterator<Item = Block> {
    let count = memory.number(HEAP_TABLE, 4).unwrap_or(0) as usize;
    let longs = memory.bytes_from(HEAP_TABLE + 4).as_chunks::<4>().0;
    longs.as_chunks().0.iter().take(count.min(MOST_BLOCKS)).map(|entry: &[_; 3]| {
        let [start, end, pool] = entry.map(u32::from_be_bytes);
        Block { start, end, pool }
    })
}

/// The blocks of memory that are in use, in order. None unless a shell has started the program: a
/// boot block takes memory as it likes.
pub fn allocations(memory: Peek) -> impl Iterator<Item = Range<Address>> {
    let has_shell = memory.number(CLI + cli::SEGLIST, 4).is_some_and(|seglist| seglist != 0);
    blocks(memory).filter(move |_| has_shell).map(|block| Address(block.start)..Address(block.end))
}

/// What a request with these flags is for, in words.
pub(crate) fn kind_of(flags: u32) -> &'static str {
    match flags & (CHIP | FAST) {
        0 => "RAM",
        FAST => "fast RAM",
        _ => "chip RAM",
    }
}

/// Each RAM with its flags, in the order in which they are tried.
pub(crate) fn regions(memory: &Memory) -> [(Range<u32>, u32); 3] {
    let bank = |bank| {
        let range = memory.map.range(bank);
        (range.start.0..range.end.0, PUBLIC | FAST)
    };
    [
        bank(Bank::Fast),
        bank(Bank::Slow),
        (FIRST_CHIP..memory.chips.ram().len() as u32, PUBLIC | CHIP),
    ]
}

/// A copy of the table, to be [stored](Self::store) after a change.
pub(crate) struct Heap {
    blocks: Vec<Block>,
    regions: [(Range<u32>, u32); 3],
}

impl Heap {
    pub fn load(memory: &Memory) -> Self {
        Self { blocks: blocks(memory.peek()).collect(), regions: regions(memory) }
    }

    /// Gives the size of the table.
    pub fn store(mut self, memory: &mut Memory) -> usize {
        self.blocks.truncate(MOST_BLOCKS);
        let mut table = Vec::with_capacity(4 + ENTRY_BYTES * self.blocks.len());
        table.extend((self.blocks.len() as u32).to_be_bytes());
        for block in &self.blocks {
            table.extend([block.start, block.end, block.pool].map(u32::to_be_bytes).as_flattened());
        }
        memory.store(HEAP_TABLE, &table);
        for (n, (region, _)) in (0..).zip(&self.regions) {
            let free = self.gaps_in(region.clone()).map(|gap| gap.len() as u32).sum();
            memory.set_long(MEMORY_HEADERS + 32 * n + memory_header::FREE, free);
        }
        table.len()
    }

    fn gaps_in(&self, region: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        let ends = [Block { start: region.end, end: region.end, pool: 0 }];
        let mut reached = region.start;
        let gap = move |block: Block| {
            let gap = reached..block.start.min(region.end);
            reached = reached.max(block.end);
            Some(gap).filter(|gap| !gap.is_empty())
        };
        self.blocks.iter().copied().chain(ends).filter_map(gap)
    }

    fn suitable(&self, flags: u32) -> impl Iterator<Item = Range<u32>> {
        let suits = move |(_, has): &&(Range<u32>, u32)| flags & (CHIP | FAST) & !has == 0;
        self.regions.iter().filter(suits).map(|(region, _)| region.clone())
    }

    /// What `AvailMem` answers.
    pub fn available(&self, flags: u32) -> u32 {
        let gaps = self
            .suitable(flags)
            .flat_map(|region| self.gaps_in(region))
            .map(|gap| gap.len() as u32);
        if flags & TOTAL != 0 {
            self.suitable(flags).map(|region| region.len() as u32).sum()
        } else if flags & LARGEST != 0 {
            gaps.max().unwrap_or(0)
        } else {
            gaps.sum()
        }
    }

    pub fn allocate(&mut self, size: u32, flags: u32, pool: Address) -> Option<Address> {
        let size = size.checked_next_multiple_of(ALIGNMENT).filter(|&size| size > 0)?;
        let start = self.suitable(flags).find_map(|region| {
            let mut roomy = self.gaps_in(region).filter(|gap| gap.len() >= size as usize);
            if flags & REVERSE == 0 {
                roomy.next().map(|gap| gap.start)
            } else {
                roomy.last().map(|gap| gap.end - size)
            }
        })?;
        self.insert(Block { start, end: start + size, pool: pool.0 })
    }

    pub fn allocate_at(&mut self, address: Address, size: u32) -> Option<Address> {
        let Range { start, end } = aligned(address, size);
        let mut gaps = self.suitable(0).flat_map(|region| self.gaps_in(region));
        let is_free = start < end && gaps.any(|gap| gap.start <= start && end <= gap.end);
        drop(gaps);
        is_free.then(|| self.insert(Block { start, end, pool: 0 }))?
    }

    fn insert(&mut self, block: Block) -> Option<Address> {
        let place = self.blocks.partition_point(|other| other.start < block.start);
        (self.blocks.len() < MOST_BLOCKS).then(|| self.blocks.insert(place, block))?;
        Some(Address(block.start))
    }

    /// Frees whatever is in use of these bytes, which may be part of a block.
    pub fn free(&mut self, address: Address, size: u32) {
        let Range { start, end } = aligned(address, size);
        let rest = |&block: &Block| {
            let parts = [
                Block { end: block.end.min(start), ..block },
                Block { start: block.start.max(end), ..block },
            ];
            parts.into_iter().filter(|part| part.start < part.end)
        };
        if size > 0 {
            self.blocks = self.blocks.iter().flat_map(rest).collect();
        }
    }

    /// Frees the blocks of a pool, and gives them.
    pub fn free_pool(&mut self, pool: Address) -> Vec<Range<Address>> {
        let freed = self.blocks.extract_if(.., |block| block.pool == pool.0 && pool.0 != 0);
        freed.map(|block| Address(block.start)..Address(block.end)).collect()
    }
}

pub(crate) fn aligned(address: Address, size: u32) -> Range<u32> {
    address.0 / ALIGNMENT * ALIGNMENT
        ..address.0.saturating_add(size).saturating_add(ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT
}
