//! The library's half of the lookahead engine. The other half is inline C, in `cbindgen.toml`.

use blitbob_blitter::{Lookahead, Reg};

use crate::chip::{chip, signal_bits, writer_of};
use crate::inspect::spans;
use crate::ram::with_ram;
use crate::raw::{Result, check_array, guarded, must_give, one, one_mut};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_SIGNAL_IDLE, BLITBOB_SIGNAL_TOOK_BUS, BLITBOB_SIGNAL_ZERO,
    BlitbobBlitter, BlitbobRam, BlitbobReach, BlitbobStatus,
};

/// Tells a lookahead that was set up from one that was only zeroed.
const READY: u64 = u64::from_be_bytes(*b"blitbob!");

/// A blitter whose timing runs ahead of its data; see `blitbob_lookahead_slot`. It lives wherever
/// the caller puts it, and may be copied. Its fields are for the inline functions alone.
#[repr(C)]
#[expect(missing_docs, reason = "they are those of `Lookahead`")]
pub struct BlitbobLookahead {
    pub takes: u64,
    pub steps: u64,
    pub recent: u32,
    pub signals: u32,
    pub reach: BlitbobReach,
    pub ram: BlitbobRam,
    pub ready: u64,
    pub opaque: [u64; 48],
}

const _: () =
    assert!(size_of::<Lookahead>() <= 48 * 8 && align_of::<Lookahead>() <= align_of::<u64>());

impl BlitbobLookahead {
    /// Gives `work` the lookahead as the inline functions have left it, and shows them the outcome.
    #[inline]
    unsafe fn update<T>(
        this: *mut Self,
        work: impl FnOnce(&mut Lookahead, BlitbobRam) -> Result<T>,
    ) -> Result<T> {
        let this = unsafe { one_mut(this) }?;
        if this.ready != READY {
            return Err(BLITBOB_ERROR_ARGUMENT);
        }
        let inner = unsafe { &mut *this.opaque.as_mut_ptr().cast::<Lookahead>() };
        inner.forecast.takes = this.takes;
        inner.forecast.steps = this.steps;
        inner.recent = this.recent;
        let outcome = work(inner, this.ram);
        this.takes = inner.forecast.takes;
        this.steps = inner.forecast.steps;
        this.recent = inner.recent;
        this.signals = signal_bits(inner.lagging()) & !BLITBOB_SIGNAL_ZERO;
        if this.steps > 0 {
            this.reach = spans(&inner.reach);
        }
        outcome
    }
}

/// Sets a lookahead up with a copy of `blitter`, in any state. It keeps `ram->start`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_init(
    ahead: *mut BlitbobLookahead,
    blitter: *const BlitbobBlitter,
    ram: *const BlitbobRam,
) -> BlitbobStatus {
    guarded(|| {
        let (inner, ram) = unsafe { (Lookahead::new(chip(blitter)?.clone()), *one(ram)?) };
        with_ram!(ram, |_ram| ())?;
        let signals = signal_bits(inner.lagging()) & !BLITBOB_SIGNAL_ZERO;
        let (reach, opaque) = (spans(&inner.reach), [0; 48]);
        let outer = BlitbobLookahead {
            takes: 0,
            steps: 0,
            recent: 0,
            signals,
            reach,
            ram,
            ready: READY,
            opaque,
        };
        unsafe { must_give(ahead, outer) }?;
        unsafe { (&raw mut (*ahead).opaque).cast::<Lookahead>().write(inner) };
        Ok(())
    })
}

/// `blitbob_lookahead_slot` as an ordinary function, for languages that cannot inline C.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_tick(
    ahead: *mut BlitbobLookahead,
    is_free: bool,
) -> u32 {
    let mut signals = BLITBOB_SIGNAL_IDLE;
    guarded(|| {
        let slot = |inner: &mut Lookahead, ram| with_ram!(ram, |ram| inner.slot(ram, is_free));
        let took_bus = unsafe { BlitbobLookahead::update(ahead, slot) }?;
        signals = unsafe { (*ahead).signals } | if took_bus { BLITBOB_SIGNAL_TOOK_BUS } else { 0 };
        Ok(())
    });
    signals
}

/// Moves all the words that are owed, so that RAM is as stepping would have left it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_catch_up(ahead: *mut BlitbobLookahead) -> BlitbobStatus {
    let catch_up = |inner: &mut Lookahead, ram| with_ram!(ram, |ram| inner.catch_up(ram));
    guarded(|| unsafe { BlitbobLookahead::update(ahead, catch_up) })
}

/// As `blitbob_write`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_write(
    ahead: *mut BlitbobLookahead,
    reg: u16,
    value: u16,
    writer: u32,
) -> BlitbobStatus {
    guarded(|| {
        let (reg, writer) = (Reg(reg), writer_of(writer)?);
        let write =
            |inner: &mut Lookahead, ram| with_ram!(ram, |ram| inner.write(ram, reg, value, writer));
        unsafe { BlitbobLookahead::update(ahead, write) }
    })
}

/// As `blitbob_signals`, for a read of DMACONR. BZERO depends on the data, so this may move words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_signals(ahead: *mut BlitbobLookahead) -> u32 {
    let mut signals = BLITBOB_SIGNAL_IDLE;
    guarded(|| {
        let zero = |inner: &mut Lookahead, ram| with_ram!(ram, |ram| inner.zero(ram));
        let zero = unsafe { BlitbobLookahead::update(ahead, zero) }?;
        signals = unsafe { (*ahead).signals } | if zero { BLITBOB_SIGNAL_ZERO } else { 0 };
        Ok(())
    });
    signals
}

/// Catches up, and gives the blitter inside, for any other function but `blitbob_free`. Ask again
/// after the next slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_blitter(
    ahead: *mut BlitbobLookahead,
    blitter: *mut *mut BlitbobBlitter,
) -> BlitbobStatus {
    guarded(|| {
        check_array(blitter, 1)?;
        let level = |inner: &mut Lookahead, ram| {
            with_ram!(ram, |ram| core::ptr::from_mut(inner.blitter(ram)))
        };
        unsafe { must_give(blitter, BlitbobLookahead::update(ahead, level)?.cast()) }
    })
}
