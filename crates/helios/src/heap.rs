//! The allocator: next fit over a chain of tagged blocks.
//!
//! Each block starts with its size and a tag made of its kind, size and address, so one look tells
//! a live structure from a freed or stray pointer. Going round the heap before reusing a block
//! keeps stale handles recognisable for as long as possible. Free neighbours merge during a search.

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::field::{peek, poke};
use crate::system::{HEAP_END, ROVER};
use crate::{Error, Helios, Host};

const HEADER: u32 = 8;
const TAG: u32 = 0xB0B5_1990;

/// What a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Free,
    User,
    BitMap,
    SliceMask,
    Slice,
    Set,
    Sprite,
    Record,
    Save,
    /// A Copper strip.
    Strip,
    Extras,
    /// Images of a hardware sprite.
    SpriteBlock,
    /// A table of `BitMaps`, which it owns.
    ImageSet,
}

impl Kind {
    const ALL: [Self; 13] = [
        Self::Free,
        Self::User,
        Self::BitMap,
        Self::SliceMask,
        Self::Slice,
        Self::Set,
        Self::Sprite,
        Self::Record,
        Self::Save,
        Self::Strip,
        Self::Extras,
        Self::SpriteBlock,
        Self::ImageSet,
    ];
}

/// A block, by the address of its contents. Its size includes the header of the next block.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub at: ChipAddr,
    pub size: u32,
    pub kind: Kind,
}

impl Block {
    #[inline]
    pub fn find<H: Host + ?Sized>(host: &H, at: ChipAddr) -> Option<Self> {
        let header = ChipAddr(at.0.checked_sub(HEADER)?);
        let size: u32 = peek(host, header);
        let kind = peek::<u32, H>(host, header + 4) ^ Self::seal(at, size);
        let inside = u64::from(header.0) + u64::from(size) <= host.ram().len() as u64;
        let kind = *Kind::ALL.get(kind as usize)?;
        (inside && size >= HEADER).then_some(Self { at, size, kind })
    }

    /// The bytes that its owner may use.
    pub fn room(self) -> u32 {
        self.size - HEADER
    }

    #[inline]
    fn seal(at: ChipAddr, size: u32) -> u32 {
        TAG ^ at.0 ^ size.rotate_left(12)
    }

    fn write<H: Host + ?Sized>(self, host: &mut H) {
        let header = ChipAddr(self.at.0 - HEADER);
        poke(host, header, self.size);
        poke(host, header + 4, Self::seal(self.at, self.size) ^ self.kind as u32);
    }
}

/// Whether a live block of that kind starts at `at`.
#[inline]
pub(crate) fn holds<H: Host + ?Sized>(host: &H, at: ChipAddr, kind: Kind) -> bool {
    Block::find(host, at).is_some_and(|block| block.kind == kind)
}

/// Frees the block at `at` if it is of that kind.
pub(crate) fn release<H: Host + ?Sized>(host: &mut H, at: ChipAddr, kind: Kind) {
    if let Some(block) = Block::find(host, at).filter(|block| block.kind == kind) {
        Block { kind: Kind::Free, ..block }.write(host);
    }
}

impl Helios {
    fn first_block(self) -> ChipAddr {
        self.0 + Self::SIZE + HEADER
    }

    pub(crate) fn clear_heap<H: Host + ?Sized>(self, host: &mut H, end: ChipAddr) {
        let at = self.first_block();
        let size = (end.0 + HEADER - at.0) & !3;
        Block { at, size, kind: Kind::Free }.write(host);
        HEAP_END.set(host, self.0, at + size);
        ROVER.set(host, self.0, at);
    }

    /// The block at `at`, or `None` at the end of the heap.
    fn block<H: Host + ?Sized>(self, host: &H, at: ChipAddr) -> Result<Option<Block>> {
        if at == HEAP_END.get(host, self.0) {
            return Ok(None);
        }
        Block::find(host, at).map(Some).ok_or(Error::Damaged { what: "heap", near: at })
    }

    pub(crate) fn blocks<H: Host + ?Sized>(self, host: &H, kind: Kind) -> Result<Vec<Block>> {
        let (mut blocks, mut at) = (Vec::new(), self.first_block());
        while let Some(block) = self.block(host, at)? {
            blocks.extend((block.kind == kind).then_some(block));
            at = at + block.size;
        }
        Ok(blocks)
    }

    /// Takes a zeroed block.
    pub(crate) fn claim<H: Host + ?Sized>(
        self,
        host: &mut H,
        bytes: u64,
        kind: Kind,
    ) -> Result<ChipAddr> {
        self.check(host)?;
        // A restore may still be reading a save buffer that is already marked free.
        host.wait_blitter();
        let size = bytes.max(1).next_multiple_of(4) + u64::from(HEADER);
        for start in [ROVER.get(host, self.0), self.first_block()] {
            if let Some(free) = self.search(host, start, size)? {
                let spare = free.size - size as u32;
                let size = if spare < HEADER { free.size } else { size as u32 };
                let block = Block { at: free.at, size, kind };
                if spare >= HEADER {
                    Block { at: free.at + size, size: spare, kind: Kind::Free }.write(host);
                }
                block.write(host);
                ROVER.set(host, self.0, free.at + size);
                host.ram_mut()[free.at.0 as usize..][..block.room() as usize].fill(0);
                return Ok(free.at);
            }
        }
        Err(Error::OutOfMemory { needed: bytes })
    }

    fn search<H: Host + ?Sized>(
        self,
        host: &mut H,
        mut at: ChipAddr,
        size: u64,
    ) -> Result<Option<Block>> {
        // Merging may swallow the block that the rover names.
        ROVER.set(host, self.0, self.first_block());
        while let Some(mut block) = self.block(host, at)? {
            if block.kind == Kind::Free {
                while let Some(next) = self.block(host, at + block.size)?
                    && next.kind == Kind::Free
                {
                    block.size += next.size;
                }
                block.write(host);
                if u64::from(block.size) >= size {
                    return Ok(Some(block));
                }
            }
            at = at + block.size;
        }
        Ok(None)
    }

    /// Allocates zeroed chip RAM at an even address.
    #[doc(alias = "MAKESTRUCTURE")]
    pub fn allocate<H: Host + ?Sized>(self, host: &mut H, bytes: u32) -> Result<ChipAddr> {
        self.claim(host, bytes.into(), Kind::User)
    }

    /// The bytes of the heap that are not in use. An allocation takes 8 more than its size.
    pub fn free_bytes<H: Host + ?Sized>(self, host: &H) -> Result<u32> {
        Ok(self.blocks(host, Kind::Free)?.iter().map(|block| block.size).sum())
    }
}
