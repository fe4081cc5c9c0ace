//! The border itself: C's pointers become checked references, and panics become a status.

use core::slice;

use crate::{BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_NULL, BLITBOB_OK, BlitbobStatus};

pub(crate) type Result<T> = core::result::Result<T, BlitbobStatus>;

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guarded(body: impl FnOnce() -> Result<()>) -> BlitbobStatus {
    #[cfg(feature = "std")]
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
        .unwrap_or(Err(crate::BLITBOB_ERROR_INTERNAL));
    #[cfg(not(feature = "std"))]
    let outcome = body();
    outcome.err().unwrap_or(BLITBOB_OK)
}

/// Without `std` nothing can unwind, so a bug in the library ends the program.
#[cfg(not(feature = "std"))]
#[panic_handler]
fn stop(_: &core::panic::PanicInfo) -> ! {
    #[cfg(target_arch = "wasm32")]
    core::arch::wasm32::unreachable();
    #[cfg(not(target_arch = "wasm32"))]
    {
        unsafe extern "C" {
            safe fn abort() -> !;
        }
        abort()
    }
}

/// Refuses what no array can be, such as a negative length that C made unsigned.
#[inline]
pub(crate) fn check_array<T>(start: *const T, len: usize) -> Result<()> {
    if start.is_null() {
        core::hint::cold_path();
        Err(BLITBOB_ERROR_NULL)
    } else if !start.is_aligned() || len > isize::MAX as usize / size_of::<T>() {
        core::hint::cold_path();
        Err(BLITBOB_ERROR_ARGUMENT)
    } else {
        Ok(())
    }
}

/// Safety: `start` is null or points to `len` elements that nothing changes meanwhile.
#[inline]
pub(crate) unsafe fn array<'a, T>(start: *const T, len: usize) -> Result<&'a [T]> {
    check_array(start, len)?;
    Ok(unsafe { slice::from_raw_parts(start, len) })
}

/// Safety: `start` is null or points to `len` elements that nothing else uses meanwhile.
#[inline]
pub(crate) unsafe fn array_mut<'a, T>(start: *mut T, len: usize) -> Result<&'a mut [T]> {
    check_array(start, len)?;
    Ok(unsafe { slice::from_raw_parts_mut(start, len) })
}

/// Safety: as for [`array`].
#[inline]
pub(crate) unsafe fn one<'a, T>(place: *const T) -> Result<&'a T> {
    check_array(place, 1).map(|()| unsafe { &*place })
}

/// Safety: as for [`array_mut`].
#[inline]
pub(crate) unsafe fn one_mut<'a, T>(place: *mut T) -> Result<&'a mut T> {
    check_array(place, 1).map(|()| unsafe { &mut *place })
}

/// Stores a result, if the caller wants it. Safety: `out` is null or may be written.
#[inline]
pub(crate) unsafe fn give<T>(out: *mut T, value: T) {
    if out.is_null() {
        core::hint::cold_path();
    } else {
        unsafe { out.write_unaligned(value) };
    }
}

/// Stores a result that is the whole purpose of the call, so that its pointer may not be null.
#[inline]
pub(crate) unsafe fn must_give<T>(out: *mut T, value: T) -> Result<()> {
    check_array(out, 1).map(|()| unsafe { out.write(value) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(super::guarded(|| panic!("on purpose")), crate::BLITBOB_ERROR_INTERNAL);
    }
}
