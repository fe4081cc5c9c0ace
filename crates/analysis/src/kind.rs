//! The kinds of mistake.

use std::fmt;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// A kind of mistake. It prints as its name in scene files.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema)]
        #[non_exhaustive]
        pub enum DiagnosticKind {
            $($(#[$doc])* #[serde(rename = $name)] $kind,)*
        }

        impl fmt::Display for DiagnosticKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$kind => $name,)* })
            }
        }
    };
}

kinds! {
    /// A blitter register was written while a blit was running.
    BusyWrite = "busy_write",
    /// A blit left the bitmap or the memory that it works in, or does not follow its rows.
    Stray = "stray",
    /// A shifted BOB has no spare word, or does not mask it.
    ShiftWord = "shift_word",
    /// The beam showed a bitmap while it was half drawn.
    Beam = "beam",
    /// A BOB's pixels were still there after its background should have been restored.
    Trail = "trail",
    /// The handler's pass took longer than its frame.
    Overrun = "overrun",
    /// A clone's pointer aims into the sprite that it was copied from.
    ClonePointer = "clone_pointer",
    /// Forth gave a warning, such as that a word was defined again.
    Forth = "forth",
    /// Something was used that is not emulated.
    Lacking = "lacking",
    /// A blit runs over a side of its bitmap, or from one plane into the next, or stops a row short.
    Edge = "edge",
    /// DMA is aimed at memory that is not chip RAM, or need not be.
    NotChip = "not_chip",
    /// A pointer or a modulo was written odd.
    OddAddress = "odd_address",
    /// A byte was written to a blitter register.
    ByteWrite = "byte_write",
    /// A blit never ran, because its DMA is off.
    DmaOff = "dma_off",
    /// A blit uses what the last one left in a pointer, in BLTCON1 or as a line's error term.
    Stale = "stale",
    /// A blit was set up, and BLTSIZE was not written.
    Unstarted = "unstarted",
    /// An interrupt changed a register between a blit's set-up and its start.
    Clobbered = "clobbered",
    /// The 68000 used memory that a running blit had yet to reach.
    CpuEarly = "cpu_early",
    /// BLTCON0 or BLTCON1 asks for a mode or a minterm that does not fit the rest.
    Mode = "mode",
    /// A mask and its image do not fit each other.
    Mask = "mask",
    /// A source is read as if it were laid out otherwise than it is.
    Layout = "layout",
    /// A blit went over code or a Copper list.
    Overwrite = "overwrite",
    /// The 68000 read a write-only register.
    WriteOnly = "write_only",
    /// The program looked for a file, a library or a device that is not there.
    NoFile = "no_file",
    /// A Copper list has no end, is out of step, or stops the Copper.
    Copper = "copper",
    /// A Copper list is rewritten while the Copper is part of the way through it.
    CopperRace = "copper_race",
    /// The program uses memory outside its hunks and allocations.
    Outside = "outside",
    /// Memory is used after it was freed, or freed though it was not allocated.
    Freed = "freed",
    /// The stack overflows, or is deeper than a shell's.
    Stack = "stack",
    /// A value that was never written to memory is used.
    Unwritten = "unwritten",
    /// A register of the 68000's or of the chips' is used though it was never set.
    Unset = "unset",
    /// A blitter register is written with no wait since the last blit started.
    NoWait = "no_wait",
    /// A delay loop only counts.
    Delay = "delay",
    /// A request is polled while its handler clears it.
    Polled = "polled",
    /// Code is changed while a cache would hold it.
    Cache = "cache",
    /// A sprite's pointer is set too late in the frame, or not at all.
    Sprite = "sprite",
    /// The program needs a later system than it has asked for.
    Version = "version",
    /// It needs more memory than the machine has free.
    Memory = "memory",
    /// It exits with memory still allocated.
    Leak = "leak",
    /// It exits without giving the machine back as it was.
    Exit = "exit",
    /// It crashes, hangs or shows other pictures on some machine, for no reason that is known.
    Machine = "machine",
}
