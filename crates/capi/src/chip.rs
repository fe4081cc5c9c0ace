//! Making a blitter, writing its registers, reading its signals, and snapshots.

use blitbob_blitter::{Agnus, Blitter, Reg, SnapshotError, Writer};

use crate::raw::{Result, array, check_array, give, guarded};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NOT_A_SNAPSHOT, BLITBOB_ERROR_NULL,
    BLITBOB_ERROR_SNAPSHOT_DAMAGED, BLITBOB_ERROR_SNAPSHOT_LENGTH, BLITBOB_ERROR_SNAPSHOT_VERSION,
    BlitbobStatus,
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
/// High for the one slot in which the host should set BLIT in INTREQ.
pub const BLITBOB_SIGNAL_INTERRUPT: u32 = 4;
/// What a Copper WAIT or SKIP with BFD clear sees. It falls one slot after BBUSY.
pub const BLITBOB_SIGNAL_COPPER_BUSY: u32 = 8;
/// Falls in the slot that writes the last word.
pub const BLITBOB_SIGNAL_WORKING: u32 = 16;
/// The last word has been written and the interrupt raised.
pub const BLITBOB_SIGNAL_IDLE: u32 = 32;
/// The blit cannot go on until a register is written: DMA is off, or the sequencer is frozen.
pub const BLITBOB_SIGNAL_STUCK: u32 = 64;

/// The size of a snapshot in bytes.
pub const BLITBOB_SNAPSHOT_LEN: usize = 256;
const _: () = assert!(BLITBOB_SNAPSHOT_LEN == Blitter::SNAPSHOT_LEN);

/// One blitter. It owns no memory and no clock.
pub struct BlitbobBlitter(Blitter);

/// Safety: `handle` is null, or comes from `blitbob_new` and is in no other use.
#[inline]
pub(crate) unsafe fn chip<'a>(handle: *mut BlitbobBlitter) -> Result<&'a mut Blitter> {
    unsafe { handle.as_mut() }.map(|handle| &mut handle.0).ok_or(BLITBOB_ERROR_NULL)
}

/// Makes an idle blitter with every register zero and DMA off. `agnus` is a `BLITBOB_AGNUS_`
/// constant. On failure `*blitter` becomes null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_new(
    agnus: u32,
    blitter: *mut *mut BlitbobBlitter,
) -> BlitbobStatus {
    guarded(|| {
        check_array(blitter, 1)?;
        unsafe { give(blitter, std::ptr::null_mut()) };
        let agnus = match agnus {
            BLITBOB_AGNUS_A1000 => Agnus::A1000,
            BLITBOB_AGNUS_OCS => Agnus::Ocs,
            BLITBOB_AGNUS_ECS => Agnus::Ecs,
            BLITBOB_AGNUS_AGA => Agnus::Aga,
            _ => return Err(BLITBOB_ERROR_ARGUMENT),
        };
        unsafe { give(blitter, Box::into_raw(Box::new(BlitbobBlitter(Blitter::new(agnus))))) };
        Ok(())
    })
}

/// Frees a blitter. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_free(blitter: *mut BlitbobBlitter) {
    if !blitter.is_null() {
        drop(unsafe { Box::from_raw(blitter) });
    }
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
    guarded(|| {
        let writer = match writer {
            BLITBOB_WRITER_CPU => Writer::Cpu,
            BLITBOB_WRITER_COPPER => Writer::Copper,
            _ => return Err(BLITBOB_ERROR_ARGUMENT),
        };
        unsafe { chip(blitter) }?.write(Reg(reg), value, writer);
        Ok(())
    })
}

/// The `BLITBOB_SIGNAL_` bits that are high after the latest slot. Later releases may add bits.
/// Null gives `BLITBOB_SIGNAL_IDLE` alone, so that a loop that waits for it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_signals(blitter: *const BlitbobBlitter) -> u32 {
    let Some(BlitbobBlitter(blitter)) = (unsafe { blitter.as_ref() }) else {
        return BLITBOB_SIGNAL_IDLE;
    };
    let signals = blitter.signals();
    let bit = |high: bool, bit: u32| if high { bit } else { 0 };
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
    unsafe { blitter.as_ref() }.map_or(0, |blitter| blitter.0.free_slots_needed().0)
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
        let blitter = unsafe { blitter.as_ref() }.ok_or(BLITBOB_ERROR_NULL)?;
        check_array(bytes, len)?;
        if len != BLITBOB_SNAPSHOT_LEN {
            return Err(BLITBOB_ERROR_SNAPSHOT_LENGTH);
        }
        unsafe { give(bytes.cast(), blitter.0.snapshot()) };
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
        let (blitter, bytes) = unsafe { (chip(blitter)?, array(bytes, len)?) };
        *blitter = Blitter::from_snapshot(bytes).map_err(|error| match error {
            SnapshotError::NotASnapshot => BLITBOB_ERROR_NOT_A_SNAPSHOT,
            SnapshotError::Version(_) => BLITBOB_ERROR_SNAPSHOT_VERSION,
            SnapshotError::Length(_) => BLITBOB_ERROR_SNAPSHOT_LENGTH,
            _ => BLITBOB_ERROR_SNAPSHOT_DAMAGED,
        })?;
        Ok(())
    })
}
