//! The three ways to drive a blitter.

use std::ffi::c_void;

use blitbob_blitter::{Activity, Channel, ChipAddr, FreeSlots, Memory, Slots};

use crate::chip::chip;
use crate::raw::{array, bytes_mut, give, guarded};
use crate::{BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NULL, BlitbobBlitter, BlitbobStatus};

/// No step: there is no work, DMA is off, or the slot was not free.
pub const BLITBOB_ACTIVITY_NONE: u8 = 0;
/// A step that leaves the bus to the CPU.
pub const BLITBOB_ACTIVITY_INTERNAL: u8 = 1;
/// D took the bus but wrote nothing, because DOFF is set.
pub const BLITBOB_ACTIVITY_HELD: u8 = 2;
/// A read a word.
pub const BLITBOB_ACTIVITY_A: u8 = 3;
/// B read a word.
pub const BLITBOB_ACTIVITY_B: u8 = 4;
/// C read a word.
pub const BLITBOB_ACTIVITY_C: u8 = 5;
/// D wrote a word.
pub const BLITBOB_ACTIVITY_D: u8 = 6;

/// What the blitter did in one slot.
#[repr(C)]
pub struct BlitbobActivity {
    /// The byte address of the word that was moved, or 0.
    pub address: u32,
    /// The word that was moved, or 0.
    pub word: u16,
    /// A `BLITBOB_ACTIVITY_` constant.
    pub kind: u8,
    /// Whether the slot is lost to the CPU.
    pub took_bus: bool,
}

#[inline]
fn describe(activity: Activity) -> BlitbobActivity {
    let (kind, address, word) = match activity {
        Activity::Transfer(transfer) => {
            let kind = match transfer.channel {
                Channel::A => BLITBOB_ACTIVITY_A,
                Channel::B => BLITBOB_ACTIVITY_B,
                Channel::C => BLITBOB_ACTIVITY_C,
                Channel::D => BLITBOB_ACTIVITY_D,
            };
            (kind, transfer.address.0, transfer.word)
        }
        Activity::Held => (BLITBOB_ACTIVITY_HELD, 0, 0),
        Activity::Internal => (BLITBOB_ACTIVITY_INTERNAL, 0, 0),
        _ => (BLITBOB_ACTIVITY_NONE, 0, 0),
    };
    BlitbobActivity { address, word, kind, took_bus: activity.took_bus() }
}

/// Chip RAM behind callbacks. Addresses are in bytes, even, and within the Agnus's reach.
///
/// A callback must return (no exception, no `longjmp`) and must not use the blitter that called it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BlitbobMemory {
    /// Passed to both callbacks. It may be null.
    pub context: *mut c_void,
    /// Gives the word at `address`.
    pub read_word: Option<unsafe extern "C" fn(context: *mut c_void, address: u32) -> u16>,
    /// Stores `word` at `address`.
    pub write_word: Option<unsafe extern "C" fn(context: *mut c_void, address: u32, word: u16)>,
}

/// A `BlitbobMemory` without nulls.
struct Callbacks {
    context: *mut c_void,
    read: unsafe extern "C" fn(*mut c_void, u32) -> u16,
    write: unsafe extern "C" fn(*mut c_void, u32, u16),
}

impl Callbacks {
    fn new(memory: &BlitbobMemory) -> Option<Self> {
        Some(Self { context: memory.context, read: memory.read_word?, write: memory.write_word? })
    }
}

impl Memory for Callbacks {
    fn read_word(&mut self, address: ChipAddr) -> u16 {
        unsafe { (self.read)(self.context, address.0) }
    }

    fn write_word(&mut self, address: ChipAddr, word: u16) {
        unsafe { (self.write)(self.context, address.0, word) }
    }
}

/// Runs one slot: the stepped engine. `activity` may be null.
///
/// `is_free` says that no other DMA has the slot and that the blitter need not yield it to the
/// CPU. Call this in taken slots too, since some delays go by the clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_tick(
    blitter: *mut BlitbobBlitter,
    ram: *mut u8,
    ram_len: usize,
    is_free: bool,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip(blitter)?, bytes_mut(ram, ram_len)?) };
        let did = blitter.tick(ram, is_free);
        unsafe { give(activity, describe(did)) };
        Ok(())
    })
}

/// As `blitbob_tick`, for a host whose RAM is not an array of big-endian bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_tick_with(
    blitter: *mut BlitbobBlitter,
    memory: *const BlitbobMemory,
    is_free: bool,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, memory) = unsafe { (chip(blitter)?, memory.as_ref()) };
        let mut memory = memory.and_then(Callbacks::new).ok_or(BLITBOB_ERROR_NULL)?;
        let did = blitter.tick(&mut memory, is_free);
        unsafe { give(activity, describe(did)) };
        Ok(())
    })
}

/// Runs the slots from `start` up to but not including `end`: the batched engine. The blitter and
/// RAM end up exactly as if each slot had been given to `blitbob_tick`.
///
/// Slot n is free if bit `n % 64` of `free_slots[n / 64]` is set. The call stops early after a
/// slot in which `BUSY`, `INTERRUPT`, `COPPER_BUSY` or `WORKING` changed, so that the host can
/// act in that slot. `*ran` is how many slots it ran; `ran` must not be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_run(
    blitter: *mut BlitbobBlitter,
    ram: *mut u8,
    ram_len: usize,
    free_slots: *const u64,
    start: u32,
    end: u32,
    ran: *mut u32,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip(blitter)?, bytes_mut(ram, ram_len)?) };
        if ran.is_null() {
            return Err(BLITBOB_ERROR_NULL);
        }
        if start > end {
            return Err(BLITBOB_ERROR_ARGUMENT);
        }
        let bits = unsafe { array(free_slots, end.div_ceil(64) as usize) }?;
        let span = FreeSlots::new(bits, Slots(end.into())).skip(Slots(start.into()));
        let slots = blitter.run(ram, span);
        unsafe { give(ran, slots.0 as u32) };
        Ok(())
    })
}

/// Runs the blit to its end with no time passing: the instant engine. `*ended` says whether a blit
/// ended, which it does not if there is none or if it is stuck. `ended` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_finish(
    blitter: *mut BlitbobBlitter,
    ram: *mut u8,
    ram_len: usize,
    ended: *mut bool,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip(blitter)?, bytes_mut(ram, ram_len)?) };
        let did_end = blitter.finish(ram);
        unsafe { give(ended, did_end) };
        Ok(())
    })
}
