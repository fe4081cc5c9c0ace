//! The stand-in's 68000 code, which `rom.s` is the source of.

use blitbob_system::Address;
use blitbob_system::{Bank, Memory};

/// Snapshots hold the ROM that they were taken with, so new routines go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    /// The other five levels follow.
    Level1,
    Servers = 6,
    Cia,
    Again,
    Return,
    WaitBlit,
    WaitTof,
    Delay,
    Emit,
    Booted,
    Exited,
    Debugger,
    Formatted,
    Copy,
}

impl Routine {
    pub fn entry(self) -> Address {
        Bank::Rom.start() + 4 * self as u32
    }

    pub fn address(self, memory: &Memory) -> Address {
        memory.pointer(self.entry())
    }
}

pub(crate) fn bytes() -> Vec<u8> {
    let digits: String = include_str!("rom.hex").split_whitespace().collect();
    // A test runs every routine, so this cannot fail unseen. The 68000 fetches past the last word.
    [hex::decode(digits).unwrap_or_default(), vec![0; 4]].concat()
}
