//! A cycle-accurate Amiga blitter and BOB core, with a headless test harness.
