//! Error codes and their messages.

use core::ffi::c_char;

/// `BLITBOB_OK`, or why a call failed. Later releases may add codes.
pub type BlitbobStatus = u32;

/// The call succeeded.
pub const BLITBOB_OK: BlitbobStatus = 0;
/// A pointer that is needed was null.
pub const BLITBOB_ERROR_NULL: BlitbobStatus = 1;
/// A constant is unknown, a length is impossible, or a pointer is misaligned.
pub const BLITBOB_ERROR_ARGUMENT: BlitbobStatus = 2;
/// The bytes are something other than a snapshot.
pub const BLITBOB_ERROR_NOT_A_SNAPSHOT: BlitbobStatus = 3;
/// A later release wrote the snapshot.
pub const BLITBOB_ERROR_SNAPSHOT_VERSION: BlitbobStatus = 4;
/// The buffer does not have `BLITBOB_SNAPSHOT_LEN` bytes.
pub const BLITBOB_ERROR_SNAPSHOT_LENGTH: BlitbobStatus = 5;
/// The snapshot was changed after it was written.
pub const BLITBOB_ERROR_SNAPSHOT_DAMAGED: BlitbobStatus = 6;
/// A bug in the library stopped the call half way. Restore the blitter or free it.
pub const BLITBOB_ERROR_INTERNAL: BlitbobStatus = 7;
/// The blitter is not idle.
pub const BLITBOB_ERROR_BUSY: BlitbobStatus = 8;

/// The sprite handler has refused, or a hook has failed. The host's `error` says why.
pub const BLITBOB_ERROR_HANDLER: BlitbobStatus = 9;

/// What a status means, in English. The text is never null and never has to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn blitbob_status_message(status: BlitbobStatus) -> *const c_char {
    let message = match status {
        BLITBOB_OK => c"no error",
        BLITBOB_ERROR_NULL => c"a pointer that is needed is null",
        BLITBOB_ERROR_ARGUMENT => {
            c"a constant is unknown, a length is impossible, or storage is misaligned or not set up"
        }
        BLITBOB_ERROR_NOT_A_SNAPSHOT => c"not a blitter snapshot: it does not begin with BLITTER",
        BLITBOB_ERROR_SNAPSHOT_VERSION => c"the blitter snapshot is from a later release",
        BLITBOB_ERROR_SNAPSHOT_LENGTH => c"a blitter snapshot must have BLITBOB_SNAPSHOT_LEN bytes",
        BLITBOB_ERROR_SNAPSHOT_DAMAGED => c"the blitter snapshot is damaged",
        BLITBOB_ERROR_INTERNAL => c"a bug in blitbob stopped the call",
        BLITBOB_ERROR_BUSY => c"the blitter is not idle",
        BLITBOB_ERROR_HANDLER => c"the sprite handler has refused; the host's `error` says why",
        _ => c"unknown status",
    };
    message.as_ptr()
}
