//! Putting an executable's hunks into memory, as a list of segments.
//!
//! Each hunk is a block of its own. Before it stand the block's length and a BPTR to the next
//! hunk's link. Packers walk and change that list.

use crate::Holder;
use crate::memory_calls;
use blitbob_program::{Executable, Hunk, Wants};
use blitbob_system::Address;

use crate::call::Call;
use crate::heap::{self, CHIP, CLEAR, FAST, Heap, LARGEST};
use crate::{Error, Result};

const HEADER: u32 = 8;
/// A program may have made a circle of its list.
const MOST_SEGMENTS: usize = 1 << 12;

/// Gives the seglist.
pub(crate) fn load(call: &mut Call, mut program: Executable) -> Result<u32> {
    let mut addresses: Vec<Address> = Vec::new();
    for (number, hunk) in program.hunks.iter().enumerate() {
        let flags = match hunk.wants {
            Wants::Any => 0,
            Wants::Chip => CHIP,
            Wants::Fast => FAST,
        };
        let Some(block) =
            memory_calls::allocate_for(call, Holder::Hunk, hunk.size + HEADER, flags | CLEAR)
        else {
            let error = too_large(call, number, hunk, flags);
            unload(call, addresses.first().map_or(0, |&first| link_of(first)));
            return Err(error);
        };
        call.memory.set_long(block, hunk.size + HEADER);
        if let Some(&previous) = addresses.last() {
            call.memory.set_long(Address(previous.0 - 4), link_of(block + HEADER));
        }
        addresses.push(block + HEADER);
    }
    for (hunk, &start) in program.hunks.iter().zip(&addresses) {
        call.store(start, &hunk.data)?;
        for &(offset, target) in &hunk.relocations {
            call.memory
                .set_pointer(start + offset, addresses[target] + call.memory.long(start + offset));
        }
        for &(offset, target) in &hunk.distances {
            let at = start + offset;
            call.memory.set_pointer(at, addresses[target] + call.memory.long(at) - at.0);
        }
    }
    if let Some(elf) = &call.os.elf {
        elf.describe(&mut program);
    }
    call.os.symbols.add(&program, &addresses);
    Ok(link_of(addresses[0]))
}

fn too_large(call: &Call, number: usize, hunk: &Hunk, flags: u32) -> Error {
    let (size, largest) = (hunk.size, Heap::load(&call.memory).available(flags | LARGEST));
    let kind = heap::kind_of(flags);
    Error(format!(
        "the program is too large: hunk {number} needs {size} bytes of {kind}, and the largest free block has \
         {largest}; more RAM, slow or fast, may make room"
    ))
}

pub(crate) fn unload(call: &mut Call, mut seglist: u32) {
    for _ in 0..MOST_SEGMENTS {
        let Some(block) = (seglist << 2).checked_sub(4).map(Address) else { return };
        seglist = call.memory.long(block + 4);
        memory_calls::free(call, block, call.memory.long(block));
    }
}

fn link_of(hunk: Address) -> u32 {
    (hunk.0 - 4) >> 2
}
