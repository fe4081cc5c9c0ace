//! exec's calls for memory.

use crate::Result;
use crate::call::{Answer, Call};
use crate::functions::Exec;
use crate::heap::{self, CHIP, CLEAR, Heap};
use crate::layout::memory_header::{FIRST, FREE};
use crate::rom::Routine;
use crate::{Allocation, Event, Holder, Refusal};
use blitbob_system::Address;
use std::ops::Range;

const REGISTER_PAGE: u32 = 0xDFF;
const NO_POOL: Address = Address(0);
/// A program's own list of free chunks may be a circle.
const MOST_CHUNKS: usize = 1 << 16;

pub(crate) fn memory_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let (d0, d1, a0, a1) = (call.d(0), call.d(1), call.a(0), call.a(1));
    Ok(match function {
        Exec::AllocMem => allocate(call, d0, d1).into(),
        Exec::AllocAbs => allocate_at(call, a1, d0).into(),
        Exec::FreeMem | Exec::FreePooled => free(call, a1, d0).into(),
        Exec::AvailMem => Answer::Value(change_heap(call, |heap| heap.available(d1))),
        Exec::TypeOfMem => {
            let region =
                heap::regions(&call.memory).into_iter().find(|(range, _)| range.contains(&a1.0));
            Answer::Value(region.map_or(0, |(_, flags)| flags))
        }
        Exec::AllocVec => allocate_vec(call, d0, d1).into(),
        Exec::FreeVec => free_vec(call, a1).into(),
        Exec::CreatePool => {
            allocate_vec(call, 4, 0).inspect(|&pool| call.memory.set_long(pool, d0)).into()
        }
        Exec::DeletePool => {
            let (freed, caller) = (change_heap(call, |heap| heap.free_pool(a0)), call.caller());
            call.os.events.extend(freed.into_iter().map(|bytes| Event::Freed { bytes, caller }));
            free_vec(call, a0).into()
        }
        Exec::AllocPooled => {
            allocate_in(call, Holder::Call(call.caller()), d0, call.memory.long(a0), a0).into()
        }
        Exec::Allocate => allocate_chunk(call, a0, d0)?.into(),
        Exec::Deallocate => free_chunk(call, a0, a1, d0)?.into(),
        Exec::CopyMem | Exec::CopyMemQuick if d0 == 0 => Answer::Done,
        Exec::CopyMem | Exec::CopyMemQuick
            if [a0, a1].iter().any(|at| at.0 >> 12 == REGISTER_PAGE) =>
        {
            call.go_to(Routine::Copy)
        }
        Exec::CopyMem | Exec::CopyMemQuick => {
            let bytes = call.fetch(a0, d0)?;
            call.store(a1, &bytes)?.into()
        }
        _ => Answer::Lacking,
    })
}

fn change_heap<T>(call: &mut Call, change: impl FnOnce(&mut Heap) -> T) -> T {
    let mut heap = Heap::load(&call.memory);
    let result = change(&mut heap);
    let bytes = heap.store(&mut call.memory);
    call.spend(16 * bytes);
    result
}

/// For the program, which has asked for it.
pub(crate) fn allocate(call: &mut Call, size: u32, flags: u32) -> Option<Address> {
    allocate_for(call, Holder::Call(call.caller()), size, flags)
}

pub(crate) fn allocate_for(
    call: &mut Call,
    holder: Holder,
    size: u32,
    flags: u32,
) -> Option<Address> {
    allocate_in(call, holder, size, flags, NO_POOL)
}

fn allocate_in(
    call: &mut Call,
    holder: Holder,
    size: u32,
    flags: u32,
    pool: Address,
) -> Option<Address> {
    let Some(block) = change_heap(call, |heap| heap.allocate(size, flags, pool)) else {
        if let Holder::Call(caller) = holder {
            let kind = heap::kind_of(flags);
            call.os.events.push(Event::Refused(Refusal { caller, bytes: size, kind }));
        }
        return None;
    };
    call.os.symbols.forget(&(block..block + size));
    let (asks_chip, is_cleared) = (flags & CHIP != 0, flags & CLEAR != 0);
    let bytes = whole(block, size);
    call.os.events.push(Event::Allocated(Allocation { bytes, holder, asks_chip, is_cleared }));
    if is_cleared {
        call.clear(block, size).ok()?;
    }
    Some(block)
}

/// A program that names its address knows what is there.
fn allocate_at(call: &mut Call, address: Address, size: u32) -> Option<Address> {
    let (caller, bytes) = (call.caller(), whole(address, size));
    let block = change_heap(call, |heap| heap.allocate_at(address, size));
    let holder = Holder::Call(caller);
    call.os.events.push(match block {
        Some(_) => {
            Event::Allocated(Allocation { bytes, holder, asks_chip: true, is_cleared: true })
        }
        None => Event::Refused(Refusal { caller, bytes: size, kind: "RAM at a fixed address" }),
    });
    block
}

fn whole(address: Address, size: u32) -> Range<Address> {
    let bytes = heap::aligned(address, size);
    Address(bytes.start)..Address(bytes.end)
}

pub(crate) fn free(call: &mut Call, address: Address, size: u32) {
    if size > 0 {
        call.os.events.push(Event::Freed { bytes: whole(address, size), caller: call.caller() });
    }
    change_heap(call, |heap| heap.free(address, size));
}

/// A block that knows its own size.
pub(crate) fn allocate_vec(call: &mut Call, size: u32, flags: u32) -> Option<Address> {
    let whole = size.checked_add(4).filter(|_| size > 0)?;
    let block = allocate(call, whole, flags)?;
    call.memory.set_long(block, whole);
    Some(block + 4)
}

pub(crate) fn free_vec(call: &mut Call, address: Address) {
    if let Some(block) = address.0.checked_sub(4).map(Address) {
        free(call, block, call.memory.long(block));
    }
}

/// The link to the first chunk of a `MemHeader` for which `stop` holds, or else its last link.
fn find_link(
    call: &mut Call,
    header: Address,
    stop: impl Fn(Address, u32) -> bool,
) -> Result<Address> {
    let mut link = header + FIRST;
    for passed in 0..MOST_CHUNKS {
        let chunk = call.memory.pointer(link);
        if chunk.0 == 0 || stop(chunk, call.memory.long(chunk + 4)) {
            call.spend(256 * passed);
            return Ok(link);
        }
        link = chunk;
    }
    Err(call.refuse(&format!("the free list of the MemHeader at {header} has no end")))
}

fn allocate_chunk(call: &mut Call, header: Address, size: u32) -> Result<Option<Address>> {
    let Some(size @ 1..) = size.checked_next_multiple_of(8) else { return Ok(None) };
    let link = find_link(call, header, |_, bytes| bytes >= size)?;
    let memory = &mut call.memory;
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

fn free_chunk(call: &mut Call, header: Address, chunk: Address, size: u32) -> Result {
    let Some(size @ 1..) = size.checked_next_multiple_of(8) else { return Ok(()) };
    let link = find_link(call, header, |other, _| other > chunk)?;
    let memory = &mut call.memory;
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
