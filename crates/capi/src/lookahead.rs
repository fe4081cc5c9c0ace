//! The library's half of the lookahead engine. The other half is inline C, in `cbindgen.toml`.

use blitbob_blitter::{ChipAddr, Contender, Lookahead, Reg};

use crate::chip::{chip, signal_bits, writer_of};
use crate::engines::{describe, span};
use crate::inspect::spans;
use crate::ram::with_ram;
use crate::raw::{Result, array, check_array, give, guarded, must_give, one, one_mut};
use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_OK, BLITBOB_SIGNAL_IDLE, BLITBOB_SIGNAL_TOOK_BUS,
    BLITBOB_SIGNAL_ZERO, BlitbobActivity, BlitbobBlitter, BlitbobRam, BlitbobReach, BlitbobStatus,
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
    // It cannot panic, and leaves the inline functions' copies as they are.
    if writer_of(writer).is_ok()
        && let Some(this) = unsafe { one_mut(ahead) }.ok().filter(|it| it.ready == READY)
        && unsafe { &mut *this.opaque.as_mut_ptr().cast::<Lookahead>() }
            .write_if_at_rest(Reg(reg), value)
    {
        return BLITBOB_OK;
    }
    core::hint::cold_path();
    unsafe { write_in_general(ahead, reg, value, writer) }
}

#[inline(never)]
unsafe extern "C" fn write_in_general(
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

/// Gives a copy of a lookahead other RAM, which holds what its own did when it was copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_set_ram(
    ahead: *mut BlitbobLookahead,
    ram: *const BlitbobRam,
) -> BlitbobStatus {
    guarded(|| {
        let (ahead, ram) = unsafe { (one_mut(ahead)?, *one(ram)?) };
        with_ram!(ram, |_ram| ())?;
        let is_alike =
            ahead.ready == READY && (ram.len, ram.period) == (ahead.ram.len, ahead.ram.period);
        is_alike.then(|| ahead.ram = ram).ok_or(BLITBOB_ERROR_ARGUMENT)
    })
}

/// Comes before anyone else reads or `writes` a word of chip RAM. It is `blitbob_lookahead_before_read`
/// and `blitbob_lookahead_before_write` as an ordinary function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_announce(
    ahead: *mut BlitbobLookahead,
    address: u32,
    writes: bool,
) -> BlitbobStatus {
    let announce = |inner: &mut Lookahead, ram| {
        with_ram!(ram, |ram| if writes {
            inner.before_write(ram, ChipAddr(address));
        } else {
            inner.before_read(ram, ChipAddr(address));
        })
    };
    guarded(|| unsafe { BlitbobLookahead::update(ahead, announce) })
}

/// A dearer `blitbob_lookahead_slot`, which says what the blitter did. A host needs that for the word
/// that is left on the bus, just before its CPU reads a write-only register.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_step(
    ahead: *mut BlitbobLookahead,
    is_free: bool,
    activity: *mut BlitbobActivity,
) -> BlitbobStatus {
    let step = |inner: &mut Lookahead, ram| with_ram!(ram, |ram| inner.tick(ram, is_free));
    guarded(|| unsafe {
        BlitbobLookahead::update(ahead, step).map(|did| give(activity, describe(did)))
    })
}

/// The `BLITBOB_SIGNAL_` bits, all but `ZERO`, after the latest slot, run or register write. It moves no words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_outputs(ahead: *const BlitbobLookahead) -> u32 {
    unsafe { one(ahead) }
        .ok()
        .filter(|it| it.ready == READY)
        .map_or(BLITBOB_SIGNAL_IDLE, |it| it.signals)
}

/// How many free slots can pass before any signal but `ZERO` changes, unless a register is written. With 0,
/// one may change in the very next slot, free or not. With `UINT32_MAX`, none ever will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_quiet_slots(ahead: *const BlitbobLookahead) -> u32 {
    unsafe { one(ahead) }.ok().and_then(|it| it.steps.try_into().ok()).unwrap_or(u32::MAX)
}

/// A CPU that goes round a loop of accesses, as one does that waits for a blit. It remembers how each
/// pattern of free slots has turned out, so keep one for each loop. It may be copied.
#[repr(C)]
pub struct BlitbobContender {
    /// How many slots it has had since its start.
    pub accesses: u64,
    /// The slots until its next access is due.
    pub due_in: u32,
    /// The slots for which that access has already waited.
    pub waited: u32,
    /// For the library alone.
    pub ready: u64,
    /// For the library alone.
    pub opaque: [u64; 1032],
}

const _: () =
    assert!(size_of::<Contender>() <= 1032 * 8 && align_of::<Contender>() <= align_of::<u64>());

impl BlitbobContender {
    /// Gives `work` the contender, and shows C where that leaves it.
    #[inline]
    unsafe fn update<T>(
        this: *mut Self,
        work: impl FnOnce(&mut Contender) -> Result<T>,
    ) -> Result<T> {
        let this = unsafe { one_mut(this) }?;
        (this.ready == READY).then_some(()).ok_or(BLITBOB_ERROR_ARGUMENT)?;
        let inner = unsafe { &mut *this.opaque.as_mut_ptr().cast::<Contender>() };
        let outcome = work(inner);
        let (due_in, waited) = inner.next_access();
        (this.accesses, this.due_in, this.waited) =
            (inner.accesses(), due_in.into(), waited.into());
        outcome
    }
}

/// Sets up a CPU that lets `pauses[n]` slots pass before access n, of `len` from 1 to 16. The blitter gives
/// way once it has waited for `patience` slots: 3 for a 68000. With BLTPRI it never does, so give `UINT32_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_contender_init(
    cpu: *mut BlitbobContender,
    pauses: *const u8,
    len: usize,
    patience: u32,
) -> BlitbobStatus {
    guarded(|| {
        check_array(cpu, 1)?;
        let patience = (patience != u32::MAX)
            .then(|| patience.try_into())
            .transpose()
            .or(Err(BLITBOB_ERROR_ARGUMENT))?;
        let inner = Contender::new(unsafe { array(pauses, len) }?, patience)
            .ok_or(BLITBOB_ERROR_ARGUMENT)?;
        unsafe {
            cpu.write_bytes(0, 1);
            (&raw mut (*cpu).opaque).cast::<Contender>().write(inner);
            (*cpu).ready = READY;
            BlitbobContender::update(cpu, |_| Ok(()))
        }
    })
}

/// Puts a CPU at the start of its loop again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_contender_restart(cpu: *mut BlitbobContender) -> BlitbobStatus {
    guarded(|| unsafe {
        BlitbobContender::update(cpu, |inner| {
            inner.restart();
            Ok(())
        })
    })
}

/// Runs many slots at once, as `blitbob_lookahead_slot` would. They are given, and it stops early, as for
/// `blitbob_run`. `cpu` contends for them, and must not touch the words that the blit does; it is null if
/// no CPU wants the bus.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blitbob_lookahead_pass(
    ahead: *mut BlitbobLookahead,
    cpu: *mut BlitbobContender,
    free_slots: *const u64,
    start: u32,
    end: u32,
    ran: *mut u32,
) -> BlitbobStatus {
    guarded(|| {
        let span = unsafe { span(free_slots, start, end, ran) }?;
        let pass = |inner: &mut Lookahead, ram| {
            if cpu.is_null() {
                return with_ram!(ram, |ram| inner.pass(ram, span));
            }
            let share = |cpu: &mut Contender| with_ram!(ram, |ram| inner.share(ram, span, cpu));
            unsafe { BlitbobContender::update(cpu, share) }
        };
        unsafe { BlitbobLookahead::update(ahead, pass).map(|slots| give(ran, slots.0 as u32)) }
    })
}
