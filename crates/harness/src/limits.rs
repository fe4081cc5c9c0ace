//! What the harness refuses to exceed. Pictures and Forth state their own limits.

pub use blitbob_analysis::MAX_RECORDED_SLOTS;
use blitbob_blitter::Slots;
pub use blitbob_report::{MAX_REPORT_BLITS, MAX_REPORT_FRAMES};

/// The size of a scene file or a Forth file.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
/// Frames in one run: more than two days at 50 Hz.
pub const MAX_FRAMES: u64 = 10_000_000;
/// How many frames a program may take to reach the start that its scene chooses, or its next step: two minutes.
pub const MAX_START_FRAMES: u64 = 6_000;
/// How long one `*Code` hook may run: 28 PAL frames.
pub const MAX_HOOK_TIME: Slots = Slots(2_000_000);
/// How long the handler or a scene waits for one blit: 280 PAL frames.
pub const MAX_BLIT_TIME: Slots = Slots(20_000_000);
/// Different diagnostics, and failures, kept from one run.
pub const MAX_FINDINGS: usize = 100;
/// Parentheses, `*`, `+` and `-` in one address.
pub const MAX_OPERATORS: usize = 32;
/// The film of a scene's hashed frames stops growing at this size.
pub const MAX_FILM_BYTES: usize = 4 << 20;
/// Failed frames that are written beside what was expected.
pub const MAX_REVIEWS: usize = 10_000;
/// The copies of a machine that a debugger or a window keeps, to go back by.
pub const MAX_HISTORY_BYTES: usize = 256 << 20;
