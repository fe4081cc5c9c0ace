//! The stand-in's 68000 code, which `rom.s` is the source of. It can run at any address.

use blitbob_system::{Address, Bank, Memory};

/// A snapshot holds the ROM that it was taken with. If that is an older one, this one follows from here.
const SECOND_ROM: u32 = 0x1000;

/// In the order of the table with which a ROM begins, so new ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    /// The other five levels follow.
    Level1,
    Servers = 6,
    Cia,
    Again,
    Return,
    WaitBlit,
    Delay = 12,
    Emit,
    Booted,
    Exited,
    Debugger,
    Formatted,
    Copy,
    Blank,
    Key,
}

impl Routine {
    pub fn entry(self) -> Address {
        Bank::Rom.start() + 4 * self as u32
    }

    fn is_in_first_rom(self, memory: &Memory) -> bool {
        self.entry() < memory.pointer(Self::Level1.entry())
    }

    pub fn address(self, memory: &Memory) -> Address {
        let offset = if self.is_in_first_rom(memory) { 0 } else { SECOND_ROM };
        memory.pointer(self.entry() + offset) + offset
    }

    /// Where it is in this release's ROM, even if an older one has it too.
    pub fn newest(self, memory: &Memory) -> Address {
        let offset = if is_current(memory) { 0 } else { SECOND_ROM };
        memory.pointer(self.entry() + offset) + offset
    }
}

pub(crate) fn bytes() -> Vec<u8> {
    let digits: String = include_str!("rom.hex").split_whitespace().collect();
    // A test runs every routine, so this cannot fail unseen. The rest is ILLEGAL.
    let code = hex::decode(digits).unwrap_or_default().into_iter();
    code.chain([0x4A, 0xFC].into_iter().cycle()).take(SECOND_ROM as usize).collect()
}

fn is_current(memory: &Memory) -> bool {
    Routine::Key.is_in_first_rom(memory)
}

/// Puts this release's ROM after an older one, and says whether it had to.
pub(crate) fn upgrade(memory: &mut Memory) -> bool {
    let mut rom = memory.peek().bytes_from(Bank::Rom.start()).to_vec();
    let is_old = !is_current(memory) && rom.len() <= SECOND_ROM as usize;
    if is_old {
        rom.resize(SECOND_ROM as usize, 0);
        memory.map.fit(Bank::Rom, [rom, bytes()].concat());
    }
    is_old
}
