//! Putting an executable's hunks into memory, as a list of segments.
//!
//! Each hunk is a block of its own. Before it stand the block's length and a BPTR to the next
//! hunk's link. Packers walk and change that list.

use blitbob_blitter::ChipAddr;
use blitbob_program::{Executable, Hunk, Wants};

use crate::call::Call;
use crate::heap::{CHIP, CLEAR, Heap, LARGEST};
use crate::{Error, Result};

const HEADER: u32 = 8;
/// A program may have made a circle of its list.
const MOST_SEGMENTS: usize = 1 << 12;

impl Call<'_> {
    /// Gives the seglist.
    pub(crate) fn load(&mut self, mut program: Executable) -> Result<u32> {
        let mut addresses: Vec<ChipAddr> = Vec::new();
        for (number, hunk) in program.hunks.iter().enumerate() {
            // A hunk that asks for fast RAM gets the best that there is.
            let flags = if hunk.wants == Wants::Chip { CHIP } else { 0 };
            let Some(block) = self.allocate(hunk.size + HEADER, flags | CLEAR) else {
                let error = self.too_large(number, hunk, flags);
                self.unload(addresses.first().map_or(0, |&first| link_of(first)));
                return Err(error);
            };
            self.memory.set_long(block, hunk.size + HEADER);
            if let Some(&previous) = addresses.last() {
                self.memory.set_long(ChipAddr(previous.0 - 4), link_of(block + HEADER));
            }
            addresses.push(block + HEADER);
        }
        for (hunk, &start) in program.hunks.iter().zip(&addresses) {
            self.store(start, &hunk.data)?;
            for &(offset, target) in &hunk.relocations {
                self.memory.set_pointer(
                    start + offset,
                    addresses[target] + self.memory.long(start + offset),
                );
            }
        }
        if let Some(elf) = &self.os.elf {
            elf.describe(&mut program);
        }
        self.os.symbols.add(&program, &addresses);
        Ok(link_of(addresses[0]))
    }

    fn too_large(&self, number: usize, hunk: &Hunk, flags: u32) -> Error {
        let (size, largest) = (hunk.size, Heap::load(&self.memory).available(flags | LARGEST));
        let kind = if flags == CHIP { "chip RAM" } else { "RAM" };
        Error(format!(
            "the program is too large: hunk {number} needs {size} bytes of {kind}, and the largest free block has \
             {largest}; more RAM, slow or fast, may make room"
        ))
    }

    pub(crate) fn unload(&mut self, mut seglist: u32) {
        for _ in 0..MOST_SEGMENTS {
            let Some(block) = (seglist << 2).checked_sub(4).map(ChipAddr) else { return };
            seglist = self.memory.long(block + 4);
            self.free(block, self.memory.long(block));
        }
    }
}

fn link_of(hunk: ChipAddr) -> u32 {
    (hunk.0 - 4) >> 2
}
