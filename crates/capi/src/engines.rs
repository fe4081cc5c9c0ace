//! Driving a blitter: stepped, batched or instant.

use core::ffi::c_void;

use blitbob_blitter::{Activity, Blitter, Channel, ChipAddr, FreeSlots, Memory, Ram, Slots};

use crate::chip::{chip_mut, signal_bits, sound};
use crate::ram::with_ram;
use crate::raw::{Result, array, array_mut, give, guarded, one};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NULL, BLITBOB_OK, BLITBOB_SIGNAL_TOOK_BUS,
    BlitbobBlitter, BlitbobRam, BlitbobStatus,
};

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
pub(crate) fn describe(activity: Activity) -> BlitbobActivity {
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
    if let Some(chip) = unsafe { sound(blitter) }
        && let Ok(bytes) = unsafe { array_mut(ram, ram_len) }
    {
        if is_free && let Some(did) = chip.tick_if_copying(&mut Ram::bytes(bytes)) {
            unsafe { give(activity, describe(did)) };
            return BLITBOB_OK;
        }
        return unsafe { tick_plainly(chip, bytes, is_free, activity) };
    }
    core::hint::cold_path();
    unsafe { tick_in_general(blitter, ram, ram_len, is_free, activity) }
}

/// It cannot unwind, being C's, so its caller can simply jump to it.
#[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
#[inline(never)]
unsafe extern "C" fn tick_plainly(
    blitter: &mut Blitter,
    ram: &mut [u8],
    is_free: bool,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    if let Some(did) = blitter.tick_if_plain(&mut Ram::bytes(ram), is_free) {
        unsafe { give(activity, describe(did)) };
        return BLITBOB_OK;
    }
    core::hint::cold_path();
    let handle = core::ptr::from_mut(blitter).cast();
    unsafe { tick_in_general(handle, ram.as_mut_ptr(), ram.len(), is_free, activity) }
}

#[inline(never)]
unsafe extern "C" fn tick_in_general(
    blitter: *mut BlitbobBlitter,
    ram: *mut u8,
    ram_len: usize,
    is_free: bool,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, array_mut(ram, ram_len)?) };
        let did = blitter.tick(&mut Ram::bytes(ram), is_free);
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
        let (blitter, memory) = unsafe { (chip_mut(blitter)?, one(memory)?) };
        let mut memory = Callbacks::new(memory).ok_or(BLITBOB_ERROR_NULL)?;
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
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, array_mut(ram, ram_len)?) };
        let span = unsafe { span(free_slots, start, end, ran) }?;
        let slots = blitter.run_in(&mut Ram::bytes(ram), span);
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
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, array_mut(ram, ram_len)?) };
        let did_end = blitter.finish_in(&mut Ram::bytes(ram));
        unsafe { give(ended, did_end) };
        Ok(())
    })
}

/// Safety: as for `array`.
#[inline]
pub(crate) unsafe fn span<'a>(
    bits: *const u64,
    start: u32,
    end: u32,
    ran: *mut u32,
) -> Result<FreeSlots<'a>> {
    if ran.is_null() {
        return Err(BLITBOB_ERROR_NULL);
    } else if start > end {
        return Err(BLITBOB_ERROR_ARGUMENT);
    }
    let bits = unsafe { array(bits, end.div_ceil(64) as usize) }?;
    Ok(FreeSlots::new(bits, Slots(end.into())).skip(Slots(start.into())))
}

/// `blitbob_tick` and `blitbob_signals` in one call, in any RAM. `*signals` also has
/// `BLITBOB_SIGNAL_TOOK_BUS`. `activity` and `signals` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_slot(
    blitter: *mut BlitbobBlitter,
    ram: *const BlitbobRam,
    is_free: bool,
    activity: *mut BlitbobActivity,
    signals: *mut u32,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, *one(ram)?) };
        let did = with_ram!(ram, |ram| blitter.tick(ram, is_free))?;
        let took_bus = if did.took_bus() { BLITBOB_SIGNAL_TOOK_BUS } else { 0 };
        unsafe { give(activity, describe(did)) };
        unsafe { give(signals, signal_bits(blitter) | took_bus) };
        Ok(())
    })
}

/// As `blitbob_run`, in any RAM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_run_in(
    blitter: *mut BlitbobBlitter,
    ram: *const BlitbobRam,
    free_slots: *const u64,
    start: u32,
    end: u32,
    ran: *mut u32,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, *one(ram)?) };
        let span = unsafe { span(free_slots, start, end, ran) }?;
        let slots = with_ram!(ram, |ram| blitter.run_in(ram, span))?;
        unsafe { give(ran, slots.0 as u32) };
        Ok(())
    })
}

/// As `blitbob_finish`, in any RAM.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_finish_in(
    blitter: *mut BlitbobBlitter,
    ram: *const BlitbobRam,
    ended: *mut bool,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, ram) = unsafe { (chip_mut(blitter)?, *one(ram)?) };
        let did_end = with_ram!(ram, |ram| blitter.finish_in(ram))?;
        unsafe { give(ended, did_end) };
        Ok(())
    })
}
