//! The parts of the Amiga that are not emulated.

use std::fmt;

/// A part of the Amiga that is not emulated. It prints as what happens instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum Lacking {
    Sound,
    Disk,
    Serial,
    EcsDisplay,
    AnalogueInput,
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
            Self::Sound => "one audio channel does not modulate the period of the next",
            Self::Disk => "disk DMA cannot write: the disk stays as it is",
            Self::Serial => "there is no serial port: what is sent is lost",
            Self::EcsDisplay => {
                "DIWHIGH, BRDRBLNK, super-hires and all of BEAMCON0 but PAL are ignored"
            }
            Self::AnalogueInput => "there are no analogue inputs: POTxDAT always reads 0",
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
