//! What the chipset tells an observer. Looking never changes what is emulated.

use std::fmt;

use blitbob_blitter::{Activity, Channel, ChipAddr, Reg, Registers, Signals, Slots};

use crate::Position;
use crate::aga::AgaColours;
use crate::calls::{Callers, Calls};
use crate::provenance::Provenance;
use crate::writers::Writers;

/// How much goes into the log. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Only [`Event::Lacking`].
    #[default]
    Off,
    /// Blits, writes that disturb them, and the lines that the display fetches.
    Blits,
    /// Every slot. The blitter is stepped.
    Slots,
}

/// One entry of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// BLTSIZE or BLTSIZH was written.
    #[non_exhaustive]
    BlitStarted {
        /// The slot of the write.
        at: Slots,
        /// The same, on the screen.
        position: Position,
        /// Who wrote it.
        origin: Origin,
        /// What the blit starts with.
        registers: Registers,
        /// For a BOB-like blit (area mode, with A, C and D), the words that D is about to cover,
        /// in the order of writing. Otherwise empty.
        covered: Box<[u16]>,
        /// The calls that led to the 68000's instruction.
        callers: Callers,
    },
    /// The 68000 wrote any register but a colour, or the Copper one of the blitter's.
    #[doc(hidden)]
    #[non_exhaustive]
    RegisterWritten {
        at: Slots,
        reg: Reg,
        value: u16,
        origin: Origin,
        /// The 68000 wrote a byte, which reached both halves.
        byte: bool,
        /// How many interrupts the 68000 was in.
        depth: u8,
    },
    /// The 68000 read a write-only register, which so took the word that was last on the bus.
    #[doc(hidden)]
    #[non_exhaustive]
    WriteOnlyRead { reg: Reg, origin: Origin, callers: Callers },
    /// The 68000 used a word that the running blit has yet to reach with this channel.
    #[doc(hidden)]
    #[non_exhaustive]
    EarlyAccess {
        address: ChipAddr,
        channel: Channel,
        writes: bool,
        origin: Origin,
        callers: Callers,
    },
    /// The 68000 or the Copper ran a word that a blit wrote.
    #[doc(hidden)]
    #[non_exhaustive]
    RanBlitted {
        runner: Origin,
        /// Who started the blit.
        origin: Origin,
        /// The blit changed an instruction that had been run before.
        replaced: bool,
    },
    /// A video frame ended with the Copper's DMA on.
    #[non_exhaustive]
    CopperRan {
        /// Where it last jumped to.
        list: ChipAddr,
        /// The last instruction that it fetched.
        last: ChipAddr,
        /// That was a MOVE to a register that it may not write, which stopped it.
        halted: bool,
    },
    /// The last word of a blit was written.
    #[non_exhaustive]
    BlitEnded {
        /// In this slot.
        at: Slots,
    },
    /// A blitter register was written before the blit had ended.
    #[non_exhaustive]
    BlitDisturbed {
        /// Which.
        reg: Reg,
        /// Who wrote it.
        origin: Origin,
    },
    /// The display fetched some lines of one bitplane.
    #[non_exhaustive]
    PlaneFetched {
        /// About when: the middle of the fetches.
        at: Slots,
        /// The raster line.
        line: u16,
        /// Which, counted from 0.
        plane: u8,
        /// The first word.
        address: ChipAddr,
        /// How many bytes.
        bytes: u32,
        /// Where the first bit shows, in hires pixels: twice the window's coordinate.
        place: u16,
        /// Whether a bit is one hires pixel wide rather than two.
        hires: bool,
        /// How many lines were fetched so. Below `Detail::Slots`, like lines are told together.
        rows: u16,
        /// From one of them to the next, in bytes.
        stride: u32,
    },
    /// The 68000 ran an instruction, if those are [watched](crate::wiring::Wiring).
    #[doc(hidden)]
    Ran(Instruction),
    /// Likewise, a word of chip RAM was read by anyone but the blitter and the display.
    #[doc(hidden)]
    Read(ChipAddr),
    /// A slot passed.
    Slot(SlotRecord),
    /// Something that is not emulated was used, for the first time.
    #[non_exhaustive]
    Lacking {
        /// What.
        feature: Lacking,
        /// By whom.
        origin: Origin,
        /// The calls that led there.
        callers: Callers,
    },
}

/// An instruction of the 68000's, the start of an interrupt, or some time in STOP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Where it is.
    pub address: ChipAddr,
    /// Its first slot.
    pub start: Slots,
    /// The slot after its last.
    pub end: Slots,
    /// How long it would have taken on a free bus.
    pub unhindered: Slots,
    /// The custom register that it read.
    pub polled: Option<Reg>,
    /// The register of a CIA that it read.
    pub device: Option<ChipAddr>,
    /// Where it last wrote, unless that was its stack.
    pub stores: Option<ChipAddr>,
    /// A digest of all that it wrote.
    pub written: u32,
    /// It is time in STOP.
    pub stopped: bool,
    /// It is the start of an interrupt, and `address` that of the handler.
    pub interrupts: bool,
    /// The stack pointer before it.
    pub stack: ChipAddr,
    /// A digest of the registers before it.
    pub state: u32,
    /// How many interrupts the 68000 was in.
    pub depth: u8,
}

/// Who made an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// Native code, through [`Chipset`](crate::Chipset)'s methods.
    #[default]
    Host,
    /// The 68000 instruction at this address.
    Cpu(ChipAddr),
    /// The Copper instruction at this address.
    Copper(ChipAddr),
}

impl Origin {
    /// The instruction's address, if there is one.
    pub fn address(self) -> Option<ChipAddr> {
        match self {
            Self::Host => None,
            Self::Cpu(address) | Self::Copper(address) => Some(address),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("the host"),
            Self::Cpu(address) => write!(f, "the 68000 at {address}"),
            Self::Copper(address) => write!(f, "the Copper at {address}"),
        }
    }
}

/// Who had the bus in a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Owner {
    /// Nobody. The blitter may have made an internal step.
    #[default]
    Free,
    /// Memory refresh.
    Refresh,
    /// An audio channel.
    Audio,
    /// A hardware sprite.
    Sprite,
    /// A bitplane, from 1 to 6.
    Bitplane(u8),
    /// The Copper.
    Copper,
    /// Nobody, because the Copper asked for a slot that it cannot have.
    Blocked,
    /// The 68000, or native code standing in for it.
    Cpu,
    /// A channel of the blitter.
    Blitter(Channel),
    /// The disk.
    Disk,
}

impl Owner {
    /// One character, for a map of slots: `.rdascxp`, a plane's digit or a channel's letter.
    pub fn letter(self) -> char {
        match self {
            Self::Free => '.',
            Self::Refresh => 'r',
            Self::Disk => 'd',
            Self::Audio => 'a',
            Self::Sprite => 's',
            Self::Bitplane(plane) => char::from(b'0' + plane % 10),
            Self::Copper => 'c',
            Self::Blocked => 'x',
            Self::Cpu => 'p',
            Self::Blitter(channel) => char::from(b'A' + channel as u8),
        }
    }
}

/// Everything about one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlotRecord {
    /// When.
    pub at: Slots,
    /// The same, on the screen.
    pub position: Position,
    /// Who had the bus.
    pub owner: Owner,
    /// What the blitter did.
    pub blitter: Activity,
    /// What a read would see of the blitter.
    pub signals: Signals,
    /// The register written, if any.
    pub write: Option<(Reg, u16)>,
    /// The register read, if any.
    pub read: Option<(Reg, u16)>,
    /// The word that the blitter wrote over, if it wrote.
    #[doc(hidden)]
    pub replaced: u16,
}

/// A part of the Amiga that is not emulated. It prints as what happens instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum Lacking {
    SpriteDisplay,
    Sound,
    Disk,
    Serial,
    Interlace,
    EcsDisplay,
    InputAndCollisions,
    Cia,
    OtherMemory,
    BeamMove,
    CiaPins,
    CopperJumpBug,
    Aga,
    AgaDisplay,
    ScaledIndex,
}

impl Lacking {
    /// Whether it shows that the program is meant for a later Amiga.
    pub fn needs_later_machine(self) -> bool {
        matches!(self, Self::AgaDisplay | Self::ScaledIndex)
    }
}

impl fmt::Display for Lacking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SpriteDisplay => "hardware sprites are not shown",
            Self::Sound => "one audio channel does not modulate the period of the next",
            Self::Disk => "disk DMA cannot write: the disk stays as it is",
            Self::Serial => "there is no serial port: what is sent is lost",
            Self::Interlace => "the two fields of an interlaced picture are not woven",
            Self::EcsDisplay => {
                "DIWHIGH, BRDRBLNK, super-hires and all of BEAMCON0 but PAL are ignored"
            }
            Self::InputAndCollisions => "there are no analogue inputs: POTxDAT always reads 0",
            Self::Cia => "a bare chipset has no CIAs: no timers or keyboard, and no button is pressed",
            Self::OtherMemory => {
                "there is no memory at that address: reads give 0 and writes are lost"
            }
            Self::CiaPins => "the CIAs' timers neither count CNT nor drive port B, and FLAG never interrupts",
            Self::Aga => "only the blitter can be AGA's, so this machine is ECS",
            Self::AgaDisplay => {
                "the program needs AGA: eight planes, colour banks, 24-bit colours, BPLCON4 and FMODE are ignored"
            }
            Self::ScaledIndex => {
                "the program needs a 68020: a 68000 ignores the scale of an index, and has no indirect modes"
            }
            Self::BeamMove => "VPOSW and VHPOSW do not move the beam; only LOF is taken",
            Self::CopperJumpBug => {
                "on hardware, a COPJMP by the 68000 while the Copper waits and a blit runs can send the blit to the \
                 Copper's address; here it does no harm"
            }
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    pub detail: Detail,
    pub events: Vec<Event>,
    pub limit: Option<usize>,
    /// The video frame, and how many covered words have been logged in it.
    pub covered: (u64, usize),
    /// Whether instructions and reads are logged.
    pub profiles: bool,
    /// What BLTPRI is taken to be, whatever is written.
    pub held_priority: Option<bool>,
    lacking: Vec<Lacking>,
    /// Who is making the present access.
    pub origin: Origin,
    /// What is known of the present slot, at `Detail::Slots`.
    pub slot: SlotNotes,
    /// The 68000's present write is of a byte.
    pub byte: bool,
    /// The register of a CIA that the 68000's present instruction has read.
    pub device: Option<ChipAddr>,
    /// Who last wrote each colour register.
    pub colour_writers: [Origin; 32],
    /// Where the Copper last jumped to.
    pub copper_list: ChipAddr,
    pub aga_colours: AgaColours,
    /// What is behind each pixel, while that is asked for.
    pub provenance: Option<Box<Provenance>>,
    pub calls: Calls,
    pub band: crate::fetch_log::Band,
    pub writers: Writers,
    /// The running blit as it started, until an early access to it has been logged.
    pub running: Option<Registers>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotNotes {
    pub owner: Option<Owner>,
    pub blitter: Option<(Activity, Signals)>,
    pub write: Option<(Reg, u16)>,
    pub read: Option<(Reg, u16)>,
    pub replaced: u16,
}

impl Log {
    pub fn register_written(&mut self, at: Slots, reg: Reg, value: u16) {
        let (origin, depth) = (self.origin, self.calls.interrupts());
        let byte = self.byte && matches!(origin, Origin::Cpu(_));
        self.events.push(Event::RegisterWritten { at, reg, value, origin, byte, depth });
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.limit.is_some_and(|limit| self.events.len() >= limit)
    }

    #[inline]
    pub fn read(&mut self, address: ChipAddr) {
        if self.profiles {
            self.push_read(address);
        }
    }

    #[cold]
    fn push_read(&mut self, address: ChipAddr) {
        self.events.push(Event::Read(address));
    }

    pub fn callers_of(&self, origin: Origin) -> Callers {
        if matches!(origin, Origin::Cpu(_)) { self.calls.callers() } else { Callers::default() }
    }

    #[cold]
    pub fn lack(&mut self, feature: Lacking) {
        self.report_lack(feature, self.origin, self.callers_of(self.origin));
    }

    pub fn report_lack(&mut self, feature: Lacking, origin: Origin, callers: Callers) {
        if !self.lacking.contains(&feature) {
            self.lacking.push(feature);
            self.events.push(Event::Lacking { feature, origin, callers });
        }
    }
}
