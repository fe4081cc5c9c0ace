//! What the 68000 tells an observer.

use blitbob_blitter::Slots;
use blitbob_chipset::ChipProbe;

use crate::{Address, Awaited};

/// A word that the 68000 reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// When it is due. It may then have to wait.
    pub due: Slots,
    /// The word's address, of 24 bits. For a read of its low byte it is odd.
    pub address: Address,
    /// What is written. A byte is on both halves.
    pub word: u16,
    /// The bits of the word that are written, which for a read are none.
    pub lanes: u16,
}

/// How the 68000 has spent some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    /// In an instruction.
    Ordinary,
    /// In STOP.
    Stopped,
    /// In going to an interrupt's handler.
    Interrupt,
}

/// An instruction, the start of an interrupt, or some time in STOP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Which of those.
    pub kind: InstructionKind,
    /// Where it is. For an interrupt, where the handler is.
    pub address: Address,
    /// Its first slot.
    pub start: Slots,
    /// The slot after its last.
    pub end: Slots,
    /// How long it would have taken on a free bus.
    pub unhindered: Slots,
    /// What it read, of the things that a loop can wait for.
    pub polls: Option<Awaited>,
    /// Where it last wrote, unless that was its stack.
    pub stores: Option<Address>,
    /// A digest of all that it wrote.
    pub written: u32,
    /// The stack pointer before it.
    pub stack: Address,
    /// A digest of the registers before it. If only times are wanted, it is 0 unless a jump has
    /// led here.
    pub state: u32,
}

/// Whole turns of a waiting loop, which were skipped. The turn before them has been told.
pub struct Turns<'a> {
    /// The loop's first instruction, as they began.
    pub first: Instruction,
    /// What it waits for.
    pub awaited: Awaited,
    /// Each instruction of a turn, with its time in all of them.
    pub instructions: &'a mut dyn Iterator<Item = (Address, Slots)>,
}

/// An observer of the whole Amiga. `()` is the one that looks away.
///
/// The turns of a waiting loop are skipped, and so are not told, unless the probe wants
/// [every instruction](blitbob_chipset::Interest::INSTRUCTIONS).
pub trait Probe: ChipProbe {
    /// The instruction that begins with these two words is about to run. What the 68000 does next
    /// is its doing. It may be told twice.
    fn instruction(&mut self, _pc: Address, _words: [u16; 2]) {}

    /// The instruction has an operand with this index word.
    fn indexed(&mut self, _word: u16) {}

    /// The 68000 fetches a word of code. What a return or an interrupt reads may count as such.
    fn fetch(&mut self, _: Access) {}

    /// The 68000 reads or writes data.
    fn access(&mut self, _: Access) {}

    /// That access was to a CIA, or it read a custom register.
    fn device_used(&mut self, _: Access) {}

    /// A BSR or JSR has left A7 at `stack`.
    fn called(&mut self, _site: Address, _stack: Address) {}

    /// An RTS has left A7 at `stack`.
    fn returned(&mut self, _stack: Address) {}

    /// An interrupt comes before the instruction at `pc`, and leaves A7 at `stack`.
    fn interrupted(&mut self, _pc: Address, _stack: Address) {}

    /// An RTE has taken its frame from `stack`.
    fn left_exception(&mut self, _stack: Address) {}

    /// If instructions or their times are wanted, one has run.
    fn ran(&mut self, _: &Instruction) {}

    /// If only their times are wanted, turns have been skipped.
    fn skipped(&mut self, _: Turns) {}
}

impl Probe for () {}
