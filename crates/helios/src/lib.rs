//! A HeliOS-style BOB handler whose state lives in emulated chip RAM.
