//! Looking at a blitter without disturbing it, and loading its registers.

use blitbob_blitter::{Channel, ChipAddr, Reach};

use crate::chip::{chip, chip_mut};
use crate::engines::describe;
use crate::raw::{guarded, must_give, one};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_BUSY, BlitbobActivity, BlitbobBlitter, BlitbobStatus,
};

/// What the registers hold. Arrays are in the order A, B, C, D.
#[repr(C)]
pub struct BlitbobRegisters {
    /// Where each channel will next read or write.
    pub pointers: [u32; 4],
    /// In bytes.
    pub modulos: [i16; 4],
    /// BLTADAT, BLTBDAT and BLTCDAT.
    pub data: [u16; 3],
    /// BLTCON0.
    pub con0: u16,
    /// BLTCON1.
    pub con1: u16,
    /// BLTAFWM.
    pub first_mask: u16,
    /// BLTALWM.
    pub last_mask: u16,
    /// Words in a row, from 1 to 2048.
    pub width: u16,
    /// Rows, or the pixels of a line, from 1 to 32768.
    pub height: u16,
}

/// For each of A, B, C and D, bytes that hold all that it has yet to read or write.
#[repr(C)]
pub struct BlitbobReach {
    /// The first.
    pub start: [u32; 4],
    /// How many. It is 0 for a channel that is not in use.
    pub len: [u32; 4],
}

pub(crate) fn spans(reach: &Reach) -> BlitbobReach {
    let ranges = Channel::ALL.map(|channel| reach.of(channel));
    BlitbobReach {
        start: ranges.each_ref().map(|range| range.start.0),
        len: ranges.map(|range| range.end.0 - range.start.0),
    }
}

/// Reads the registers back, with every write so far applied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_registers(
    blitter: *const BlitbobBlitter,
    registers: *mut BlitbobRegisters,
) -> BlitbobStatus {
    guarded(|| {
        let held = unsafe { chip(blitter) }?.registers();
        let copy = BlitbobRegisters {
            pointers: held.pointers.map(|pointer| pointer.0),
            modulos: held.modulos,
            data: held.data,
            con0: held.con0,
            con1: held.con1,
            first_mask: held.first_mask,
            last_mask: held.last_mask,
            width: held.width,
            height: held.height,
        };
        unsafe { must_give(registers, copy) }
    })
}

/// Loads an idle blitter, as from another emulator's save state, without starting a blit. DMACON
/// is not among the registers: write that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_set_registers(
    blitter: *mut BlitbobBlitter,
    registers: *const BlitbobRegisters,
) -> BlitbobStatus {
    guarded(|| {
        let (blitter, given) = unsafe { (chip_mut(blitter)?, one(registers)?) };
        let mut loaded = blitter.registers();
        loaded.pointers = given.pointers.map(ChipAddr);
        loaded.modulos = given.modulos;
        loaded.data = given.data;
        loaded.con0 = given.con0;
        loaded.con1 = given.con1;
        loaded.first_mask = given.first_mask;
        loaded.last_mask = given.last_mask;
        loaded.width = given.width;
        loaded.height = given.height;
        let why = if blitter.is_idle() { BLITBOB_ERROR_ARGUMENT } else { BLITBOB_ERROR_BUSY };
        blitter.set_registers(&loaded).then_some(()).ok_or(why)
    })
}

/// What the coming slot would do if it were free, for an arbiter that asks first. The word of a
/// read is given as 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_request(
    blitter: *const BlitbobBlitter,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    guarded(|| unsafe { must_give(activity, describe(chip(blitter)?.request())) })
}

/// The addresses that the present blit has yet to touch, unless a register is written. They are
/// exact for an area blit that has just been started, and wider later on and for a line. After a
/// write in mid-blit, in the last few slots, and if a pointer would wrap, they are all addresses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_reach(
    blitter: *const BlitbobBlitter,
    reach: *mut BlitbobReach,
) -> BlitbobStatus {
    guarded(|| unsafe { must_give(reach, spans(&chip(blitter)?.reach())) })
}
