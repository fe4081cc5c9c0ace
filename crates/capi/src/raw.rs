//! The border itself: C's pointers become checked references, and panics become a status.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use crate::{
    BLITBOB_ERROR_ARGUMENT, BLITBOB_ERROR_INTERNAL, BLITBOB_ERROR_NULL, BLITBOB_OK, BlitbobStatus,
};

pub(crate) type Result<T> = std::result::Result<T, BlitbobStatus>;

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guarded(body: impl FnOnce() -> Result<()>) -> BlitbobStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => BLITBOB_OK,
        Ok(Err(status)) => status,
        Err(_) => BLITBOB_ERROR_INTERNAL,
    }
}

/// Refuses what no array can be, such as a negative length that C made unsigned.
#[inline]
pub(crate) fn check_array<T>(start: *const T, len: usize) -> Result<()> {
    if start.is_null() {
        Err(BLITBOB_ERROR_NULL)
    } else if !start.is_aligned() || len > isize::MAX as usize / size_of::<T>() {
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

/// Safety: `start` is null or points to `len` bytes that nothing else uses meanwhile.
#[inline]
pub(crate) unsafe fn bytes_mut<'a>(start: *mut u8, len: usize) -> Result<&'a mut [u8]> {
    check_array(start, len)?;
    Ok(unsafe { slice::from_raw_parts_mut(start, len) })
}

/// Stores a result, if the caller wants it. Safety: `out` is null or may be written.
#[inline]
pub(crate) unsafe fn give<T>(out: *mut T, value: T) {
    if !out.is_null() {
        unsafe { out.write(value) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guarded(|| panic!("on purpose")), BLITBOB_ERROR_INTERNAL);
    }
}
