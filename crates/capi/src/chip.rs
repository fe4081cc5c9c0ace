//! Making a blitter, writing its registers, reading its signals, and snapshots.

use blitbob_blitter::{Agnus, Blitter, Reg, SnapshotError, Writer};

use crate::raw::{Result, array, check_array, give, guarded, must_give, one, one_mut};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NOT_A_SNAPSHOT, BLITBOB_ERROR_SNAPSHOT_DAMAGED,
    BLITBOB_ERROR_SNAPSHOT_LENGTH, BLITBOB_ERROR_SNAPSHOT_VERSION, BLITBOB_OK, BlitbobStatus,
};

/// As `BLITBOB_AGNUS_OCS`, but BBUSY rises only with the first step of a blit.
pub const BLITBOB_AGNUS_A1000: u32 = 0;
/// Addresses 512 KiB.
pub const BLITBOB_AGNUS_OCS: u32 = 1;
/// Addresses 2 MiB, and has BLTCON0L, BLTSIZV, BLTSIZH and DOFF.
pub const BLITBOB_AGNUS_ECS: u32 = 2;
/// As `BLITBOB_AGNUS_ECS`, but an area blit that writes finishes two slots later.
pub const BLITBOB_AGNUS_AGA: u32 = 3;

/// The 68000 writes the register.
pub const BLITBOB_WRITER_CPU: u32 = 0;
/// The Copper does. In mid-blit, DMACON and the modulos act after different delays for each.
pub const BLITBOB_WRITER_COPPER: u32 = 1;

/// BBUSY, for DMACONR. It falls before the last word is written.
pub const BLITBOB_SIGNAL_BUSY: u32 = 1;
/// BZERO, for DMACONR.
pub const BLITBOB_SIGNAL_ZERO: u32 = 2;
/// High for the one slot in which the host should set BLIT in INTREQ. A register write ends it.
pub const BLITBOB_SIGNAL_INTERRUPT: u32 = 4;
/// What a Copper WAIT or SKIP with BFD clear sees. It falls one slot after BBUSY.
pub const BLITBOB_SIGNAL_COPPER_BUSY: u32 = 8;
/// Falls in the slot that writes the last word.
pub const BLITBOB_SIGNAL_WORKING: u32 = 16;
/// The last word has been written and the interrupt raised.
pub const BLITBOB_SIGNAL_IDLE: u32 = 32;
/// The blit cannot go on until a register is written: DMA is off, or the sequencer is frozen.
pub const BLITBOB_SIGNAL_STUCK: u32 = 64;
/// The slot is lost to the CPU. Only the functions that run a slot give this bit.
pub const BLITBOB_SIGNAL_TOOK_BUS: u32 = 128;

/// The bytes that `blitbob_init` needs.
pub const BLITBOB_STORAGE_LEN: usize = 256;
/// Their address must be a multiple of this.
pub const BLITBOB_STORAGE_ALIGN: usize = 8;
const _: () = assert!(size_of::<Blitter>() <= BLITBOB_STORAGE_LEN && align_of::<Blitter>() <= 8);

/// The size of a snapshot in bytes.
pub const BLITBOB_SNAPSHOT_LEN: usize = 256;
const _: () = assert!(BLITBOB_SNAPSHOT_LEN == Blitter::SNAPSHOT_LEN);

/// One blitter. It owns no memory and no clock.
pub struct BlitbobBlitter {
    _opaque: [u8; 0],
}

/// Safety: `handle` is null, misaligned, or comes from this library.
#[inline]
pub(crate) unsafe fn chip<'a>(handle: *const BlitbobBlitter) -> Result<&'a Blitter> {
    unsafe { one(handle.cast()) }
}

/// Safety: the same, and it is in no other use.
#[inline]
pub(crate) unsafe fn chip_mut<'a>(handle: *mut BlitbobBlitter) -> Result<&'a mut Blitter> {
    unsafe { one_mut(handle.cast()) }
}

/// The blitter for a short path, which leaves it to the general one to say what is wrong. Such a
/// path cannot panic, so it needs no guard, and with no call it has no registers to save.
#[inline]
pub(crate) unsafe fn sound<'a>(handle: *mut BlitbobBlitter) -> Option<&'a mut Blitter> {
    let handle = handle.cast::<Blitter>();
    if !handle.is_aligned() {
        core::hint::cold_path();
        return None;
    }
    unsafe { handle.as_mut() }
}

fn agnus_of(constant: u32) -> Result<Agnus> {
    match constant {
        BLITBOB_AGNUS_A1000 => Ok(Agnus::A1000),
        BLITBOB_AGNUS_OCS => Ok(Agnus::Ocs),
        BLITBOB_AGNUS_ECS => Ok(Agnus::Ecs),
        BLITBOB_AGNUS_AGA => Ok(Agnus::Aga),
        _ => Err(BLITBOB_ERROR_ARGUMENT),
    }
}

#[inline]
pub(crate) fn writer_of(constant: u32) -> Result<Writer> {
    match constant {
        BLITBOB_WRITER_CPU => Ok(Writer::Cpu),
        BLITBOB_WRITER_COPPER => Ok(Writer::Copper),
        _ => Err(BLITBOB_ERROR_ARGUMENT),
    }
}

/// Makes an idle blitter with every register zero and DMA off. `agnus` is a `BLITBOB_AGNUS_`
/// constant. On failure `*blitter` becomes null. The small library lacks this and `blitbob_free`.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_new(
    agnus: u32,
    blitter: *mut *mut BlitbobBlitter,
) -> BlitbobStatus {
    guarded(|| {
        unsafe { must_give(blitter, core::ptr::null_mut()) }?;
        let made = Box::new(Blitter::new(agnus_of(agnus)?));
        unsafe { must_give(blitter, Box::into_raw(made).cast()) }
    })
}

/// Frees a blitter that `blitbob_new` made. Null is ignored.
#[cfg(feature = "std")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_free(blitter: *mut BlitbobBlitter) {
    if let Ok(blitter) = unsafe { chip_mut(blitter) } {
        drop(unsafe { Box::from_raw(blitter) });
    }
}

/// As `blitbob_new`, in `len` bytes of the caller's own `storage`. It is never freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_init(
    storage: *mut core::ffi::c_void,
    len: usize,
    agnus: u32,
    blitter: *mut *mut BlitbobBlitter,
) -> BlitbobStatus {
    guarded(|| {
        unsafe { must_give(blitter, core::ptr::null_mut()) }?;
        check_array(storage.cast::<u8>(), len)?;
        if len < BLITBOB_STORAGE_LEN || !storage.addr().is_multiple_of(BLITBOB_STORAGE_ALIGN) {
            return Err(BLITBOB_ERROR_ARGUMENT);
        }
        unsafe { must_give(storage.cast(), Blitter::new(agnus_of(agnus)?)) }?;
        unsafe { must_give(blitter, storage.cast()) }
    })
}

/// Makes a blitter as it was when new. A running blit is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_reset(blitter: *mut BlitbobBlitter) -> BlitbobStatus {
    guarded(|| unsafe { chip_mut(blitter) }.map(Blitter::reset))
}

/// Writes the register at offset `reg` from $DFF000, in the latest slot. `writer` is a
/// `BLITBOB_WRITER_` constant. The blitter takes DMAEN and BLTEN from DMACON and ignores registers
/// that are not its own, so a host may pass on every write.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_write(
    blitter: *mut BlitbobBlitter,
    reg: u16,
    value: u16,
    writer: u32,
) -> BlitbobStatus {
    if writer <= BLITBOB_WRITER_COPPER
        && let Some(blitter) = unsafe { sound(blitter) }
        && blitter.write_if_at_rest(Reg(reg), value)
    {
        return BLITBOB_OK;
    }
    core::hint::cold_path();
    unsafe { write_in_general(blitter, reg, value, writer) }
}

#[inline(never)]
unsafe extern "C" fn write_in_general(
    blitter: *mut BlitbobBlitter,
    reg: u16,
    value: u16,
    writer: u32,
) -> BlitbobStatus {
    guarded(|| {
        let writer = writer_of(writer)?;
        unsafe { chip_mut(blitter) }?.write(Reg(reg), value, writer);
        Ok(())
    })
}

/// The `BLITBOB_SIGNAL_` bits that are high after the latest slot. Later releases may add bits.
/// Null gives `BLITBOB_SIGNAL_IDLE` alone, so that a loop that waits for it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_signals(blitter: *const BlitbobBlitter) -> u32 {
    unsafe { chip(blitter) }.map_or(BLITBOB_SIGNAL_IDLE, signal_bits)
}

#[inline]
pub(crate) fn signal_bits(blitter: &Blitter) -> u32 {
    const RUNNING: u32 = BLITBOB_SIGNAL_BUSY | BLITBOB_SIGNAL_COPPER_BUSY | BLITBOB_SIGNAL_WORKING;
    if blitter.is_undisturbed() {
        RUNNING | (u32::from(blitter.signals().zero) * BLITBOB_SIGNAL_ZERO)
    } else {
        all_signal_bits(blitter)
    }
}

#[inline(never)]
extern "C" fn all_signal_bits(blitter: &Blitter) -> u32 {
    let bit = |high: bool, bit: u32| if high { bit } else { 0 };
    let signals = blitter.signals();
    bit(signals.busy, BLITBOB_SIGNAL_BUSY)
        | bit(signals.zero, BLITBOB_SIGNAL_ZERO)
        | bit(signals.interrupt, BLITBOB_SIGNAL_INTERRUPT)
        | bit(signals.copper_busy, BLITBOB_SIGNAL_COPPER_BUSY)
        | bit(signals.working, BLITBOB_SIGNAL_WORKING)
        | bit(blitter.is_idle(), BLITBOB_SIGNAL_IDLE)
        | bit(blitter.is_stuck(), BLITBOB_SIGNAL_STUCK)
}

/// BBUSY cannot fall before this many more free slots have passed, unless a register is written.
/// Null gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_free_slots_needed(blitter: *const BlitbobBlitter) -> u64 {
    unsafe { chip(blitter) }.map_or(0, |blitter| blitter.free_slots_needed().0)
}

/// Saves the whole state, on any slot, in a form that every later release and every platform
/// reads. `len` must be `BLITBOB_SNAPSHOT_LEN`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_snapshot(
    blitter: *const BlitbobBlitter,
    bytes: *mut u8,
    len: usize,
) -> BlitbobStatus {
    guarded(|| {
        let blitter = unsafe { chip(blitter) }?;
        check_array(bytes, len)?;
        if len != BLITBOB_SNAPSHOT_LEN {
            return Err(BLITBOB_ERROR_SNAPSHOT_LENGTH);
        }
        unsafe { give(bytes.cast(), blitter.snapshot()) };
        Ok(())
    })
}

/// Replaces the whole state, the kind of Agnus too, with what `blitbob_snapshot` saved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_restore(
    blitter: *mut BlitbobBlitter,
    bytes: *const u8,
    len: usize,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, bytes) = unsafe { (chip_mut(blitter)?, array(bytes, len)?) };
        *blitter = Blitter::from_snapshot(bytes).map_err(|error| match error {
            SnapshotError::NotASnapshot => BLITBOB_ERROR_NOT_A_SNAPSHOT,
            SnapshotError::Version(_) => BLITBOB_ERROR_SNAPSHOT_VERSION,
            SnapshotError::Length(_) => BLITBOB_ERROR_SNAPSHOT_LENGTH,
            _ => BLITBOB_ERROR_SNAPSHOT_DAMAGED,
        })?;
        Ok(())
    })
}
