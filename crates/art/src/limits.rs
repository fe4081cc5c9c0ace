//! The most that this crate accepts. Past a limit, the error is [`ErrorKind::TooLarge`].

use crate::{ErrorKind, Result};

/// Bytes in a file that is read.
pub const MAX_FILE_BYTES: u64 = blitbob_files::MAX_FILE_BYTES;
/// Pixels along one side of a picture.
pub const MAX_SIDE: usize = 16_384;
/// Pixels in a picture, and in all the pictures of an animation together.
pub const MAX_PIXELS: usize = 4096 * 4096;
/// Elements in an animation.
pub const MAX_ELEMENTS: usize = 4096;
/// Frames in the preview of an animation.
pub const MAX_PREVIEW_FRAMES: u64 = 30_000;
/// Seconds in one sound.
pub const MAX_SOUND_SECONDS: u64 = 300;
/// Seconds in a mix. A WAV file cannot hold seven hours.
pub const MAX_MIX_SECONDS: u64 = 6 * 60 * 60;

pub(crate) fn check(what: &'static str, found: u64, limit: u64) -> Result<()> {
    if found > limit {
        return Err(ErrorKind::TooLarge { what, found, limit }.into());
    }
    Ok(())
}

/// The number of pixels in a picture of this size, if it is allowed.
pub(crate) fn area(width: usize, height: usize) -> Result<usize> {
    check("the width", width as u64, MAX_SIDE as u64)?;
    check("the height", height as u64, MAX_SIDE as u64)?;
    check("the number of pixels", (width * height) as u64, MAX_PIXELS as u64)?;
    Ok(width * height)
}
