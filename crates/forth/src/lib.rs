//! The HeliOS Forth dialect, for sprite hooks and game logic.
