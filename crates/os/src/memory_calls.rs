//! exec's calls for memory.

use blitbob_blitter::ChipAddr;

use crate::Result;
use crate::call::{Answer, Call};
use crate::heap::{self, CLEAR, Heap};
use crate::layout::memory_header::{FIRST, FREE};
use crate::rom::Routine;

const REGISTER_PAGE: u32 = 0xDFF;
const NO_POOL: ChipAddr = ChipAddr(0);
/// A program's own list of free chunks may be a circle.
const MOST_CHUNKS: usize = 1 << 16;

impl Call<'_> {
    pub(crate) fn memory_call(&mut self, name: &str) -> Result<Answer> {
        let (d0, d1, a0, a1) = (self.d(0), self.d(1), self.a(0), self.a(1));
        Ok(match name {
            "AllocMem" => self.allocate(d0, d1).into(),
            "AllocAbs" => self.change_heap(|heap| heap.allocate_at(a1, d0)).into(),
            "FreeMem" | "FreePooled" => self.free(a1, d0).into(),
            "AvailMem" => Answer::Value(self.change_heap(|heap| heap.available(d1))),
            "TypeOfMem" => {
                let region = heap::regions(&self.memory)
                    .into_iter()
                    .find(|(range, _)| range.contains(&a1.0));
                Answer::Value(region.map_or(0, |(_, flags)| flags))
            }
            "AllocVec" => self.allocate_vec(d0, d1).into(),
            "FreeVec" => self.free_vec(a1).into(),
            "CreatePool" => {
                self.allocate_vec(4, 0).inspect(|&pool| self.memory.set_long(pool, d0)).into()
            }
            "DeletePool" => {
                self.change_heap(|heap| heap.free_pool(a0));
                self.free_vec(a0).into()
            }
            "AllocPooled" => self.allocate_in(d0, self.memory.long(a0), a0).into(),
            "Allocate" => self.allocate_chunk(a0, d0)?.into(),
            "Deallocate" => self.free_chunk(a0, a1, d0)?.into(),
            "CopyMem" | "CopyMemQuick" if d0 == 0 => Answer::Done,
            "CopyMem" | "CopyMemQuick" if [a0, a1].iter().any(|at| at.0 >> 12 == REGISTER_PAGE) => {
                self.go_to(Routine::Copy)
            }
            "CopyMem" | "CopyMemQuick" => {
                let bytes = self.fetch(a0, d0)?;
                self.store(a1, &bytes)?.into()
            }
            _ => Answer::Lacking,
        })
    }

    fn change_heap<T>(&mut self, change: impl FnOnce(&mut Heap) -> T) -> T {
        let mut heap = Heap::load(&self.memory);
        let result = change(&mut heap);
        let bytes = heap.store(&mut self.memory);
        self.spend(16 * bytes);
        result
    }

    pub(crate) fn allocate(&mut self, size: u32, flags: u32) -> Option<ChipAddr> {
        self.allocate_in(size, flags, NO_POOL)
    }

    fn allocate_in(&mut self, size: u32, flags: u32, pool: ChipAddr) -> Option<ChipAddr> {
        let block = self.change_heap(|heap| heap.allocate(size, flags, pool))?;
        self.os.symbols.forget(&(block..block + size));
        if flags & CLEAR != 0 {
            self.clear(block, size).ok()?;
        }
        Some(block)
    }

    pub(crate) fn free(&mut self, address: ChipAddr, size: u32) {
        self.change_heap(|heap| heap.free(address, size));
    }

    /// A block that knows its own size.
    pub(crate) fn allocate_vec(&mut self, size: u32, flags: u32) -> Option<ChipAddr> {
        let whole = size.checked_add(4).filter(|_| size > 0)?;
        let block = self.allocate(whole, flags)?;
        self.memory.set_long(block, whole);
        Some(block + 4)
    }

    pub(crate) fn free_vec(&mut self, address: ChipAddr) {
        if let Some(block) = address.0.checked_sub(4).map(ChipAddr) {
            self.free(block, self.memory.long(block));
        }
    }

    /// The link to the first chunk of a `MemHeader` for which `stop` holds, or else its last link.
    fn find_link(
        &mut self,
        header: ChipAddr,
        stop: impl Fn(ChipAddr, u32) -> bool,
    ) -> Result<ChipAddr> {
        let mut link = header + FIRST;
        for passed in 0..MOST_CHUNKS {
            let chunk = self.memory.pointer(link);
            if chunk.0 == 0 || stop(chunk, self.memory.long(chunk + 4)) {
                self.spend(256 * passed);
                return Ok(link);
            }
            link = chunk;
        }
        Err(self.refuse(&format!("the free list of the MemHeader at {header} has no end")))
    }

    fn allocate_chunk(&mut self, header: ChipAddr, size: u32) -> Result<Option<ChipAddr>> {
        let Some(size @ 1..) = size.checked_next_multiple_of(8) else { return Ok(None) };
        let link = self.find_link(header, |_, bytes| bytes >= size)?;
        let memory = &mut self.memory;
        let chunk = memory.pointer(link);
        if chunk.0 == 0 {
            return Ok(None);
        }
        let (mut next, left) = (memory.pointer(chunk), memory.long(chunk + 4) - size);
        if left > 0 {
            memory.set_pointer(chunk + size, next);
            memory.set_long(chunk + size + 4, left);
            next = chunk + size;
        }
        memory.set_pointer(link, next);
        memory.set_long(header + FREE, memory.long(header + FREE).wrapping_sub(size));
        Ok(Some(chunk))
    }

    fn free_chunk(&mut self, header: ChipAddr, chunk: ChipAddr, size: u32) -> Result {
        let Some(size @ 1..) = size.checked_next_multiple_of(8) else { return Ok(()) };
        let link = self.find_link(header, |other, _| other > chunk)?;
        let memory = &mut self.memory;
        memory.set_long(chunk, memory.long(link));
        memory.set_long(chunk + 4, size);
        memory.set_pointer(link, chunk);
        memory.set_long(header + FREE, memory.long(header + FREE).wrapping_add(size));
        for first in [chunk, link].into_iter().filter(|&first| first != header + FIRST) {
            let (second, bytes) = (memory.pointer(first), memory.long(first + 4));
            if first + bytes == second {
                memory.set_long(first, memory.long(second));
                memory.set_long(first + 4, bytes.wrapping_add(memory.long(second + 4)));
            }
        }
        Ok(())
    }
}
