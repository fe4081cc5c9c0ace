//! What the harness refuses to exceed. Pictures and Forth state their own limits.

use blitbob_blitter::Slots;

/// The size of a scene file or a Forth file.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
/// Frames in one run: more than two days at 50 Hz.
pub const MAX_FRAMES: u64 = 10_000_000;
/// How many frames a program may take to reach the start that its scene chooses: two minutes.
pub const MAX_START_FRAMES: u64 = 6_000;
/// How long one `*Code` hook may run: 28 PAL frames.
pub const MAX_HOOK_TIME: Slots = Slots(2_000_000);
/// How long the handler or a scene waits for one blit: 280 PAL frames.
pub const MAX_BLIT_TIME: Slots = Slots(20_000_000);
/// Frames in a report.
pub const MAX_REPORT_FRAMES: usize = 50;
/// Different diagnostics, and failures, kept from one run.
pub const MAX_FINDINGS: usize = 100;
/// Blits of one frame in a report.
pub const MAX_REPORT_BLITS: usize = 2048;
/// Slots of one frame that are recorded: eight PAL frames. Later ones are left out of reports and
/// traces.
pub const MAX_RECORDED_SLOTS: usize = 8 * 313 * 227;
