//! The blitter as a host meets it: the type, its variants and its output signals.

use crate::Slots;
use crate::control::Con1;
use crate::state::{Course, Stage, State};

/// The Agnus that the blitter is part of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Agnus {
    /// 8361 or 8367: as `Ocs`, but BBUSY rises only with the first step of a blit.
    A1000,
    /// 8371: addresses 512 KiB.
    Ocs,
    /// 8375: addresses 2 MiB, and has BLTCON0L, BLTSIZV, BLTSIZH and DOFF.
    #[default]
    Ecs,
    /// Alice: as `Ecs`, but an area blit that writes finishes two slots later.
    Aga,
}

impl Agnus {
    /// How many bytes it addresses before its pointers wrap.
    #[inline]
    pub const fn reach(self) -> u32 {
        match self {
            Self::A1000 | Self::Ocs => 512 << 10,
            Self::Ecs | Self::Aga => 2 << 20,
        }
    }
}

/// Who writes a register. In mid-blit, DMACON and the modulos act after different delays for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Writer {
    /// The 68000.
    Cpu,
    /// The Copper.
    Copper,
}

/// The three ways to drive a [`Blitter`], for hosts that let their users choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Engine {
    /// [`Blitter::tick`].
    Stepped,
    /// [`Blitter::run`].
    #[default]
    Batched,
    /// [`Blitter::finish`].
    Instant,
}

/// The blitter's outputs, as a read in the latest slot sees them.
///
/// L below is the slot in which the last word of a blit is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate wire")]
pub struct Signals {
    /// BBUSY, bit 14 of DMACONR. It falls in L, before the last word is written.
    pub busy: bool,
    /// BZERO, bit 13 of DMACONR. It includes the last word from L+1.
    pub zero: bool,
    /// High for the one slot, L+3, in which the host should set BLIT in INTREQ. A register write
    /// ends it, so a host that also looks after writes sees it once.
    pub interrupt: bool,
    /// What a Copper WAIT or SKIP with BFD clear sees in WinUAE. It falls in L+1.
    pub copper_busy: bool,
    /// Falls in the slot that writes the last word, L+2 or later. vAmiga's Copper waits for this.
    pub working: bool,
}

/// The blitter.
///
/// In each slot, first [`tick`](Self::tick), then read the [`signals`](Self::signals), then pass
/// on the slot's register [`write`](Self::write), if it has one.
///
/// ```
/// use blitbob_blitter::{Agnus, Blitter, Reg, Writer};
///
/// let (mut blitter, mut ram) = (Blitter::new(Agnus::Ocs), [0u8; 8]);
/// for (reg, value) in [(Reg::DMACON, 0x8240), (Reg::BLTCON0, 0x01FF), (Reg::BLTSIZE, 1 << 6 | 2)] {
///     blitter.write(reg, value, Writer::Cpu);
/// }
/// while blitter.signals().working {
///     blitter.tick(&mut ram, true);
/// }
/// assert_eq!(ram, [0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blitter(pub(crate) State);

impl Blitter {
    /// An idle blitter with every register zero. DMA is off until DMACON is written.
    pub fn new(agnus: Agnus) -> Self {
        Self(State::new(agnus))
    }

    /// Makes it [`new`](Self::new) again, with the same Agnus. A running blit is dropped.
    pub fn reset(&mut self) {
        *self = Self::new(self.agnus());
    }

    /// The Agnus given to [`new`](Self::new).
    pub fn agnus(&self) -> Agnus {
        self.0.agnus
    }

    /// The outputs after the latest slot.
    #[inline]
    pub fn signals(&self) -> Signals {
        let state = &self.0;
        Signals {
            busy: state.busy,
            zero: state.zero_seen,
            interrupt: state.interrupt.is_out(),
            copper_busy: state.busy || state.was_busy,
            working: state.is_working(),
        }
    }

    /// Whether the last word has been written and the interrupt raised. Slots change nothing
    /// then, apart from ending the interrupt's pulse.
    #[inline]
    pub fn is_idle(&self) -> bool {
        !self.0.is_working() && !self.0.interrupt.is_coming() && self.0.finish_in == 0
    }

    /// Whether the blit cannot go on until a register is written: DMA is off, or a write in
    /// mid-blit has frozen the sequencer.
    #[inline]
    pub fn is_stuck(&self) -> bool {
        self.0.is_stuck()
    }

    /// Whether it is in the body of a blit, where all its signals but BZERO are known.
    #[inline]
    pub fn is_undisturbed(&self) -> bool {
        self.0.course != Course::Disturbed
    }

    /// Whether more of an undisturbed blit could change BZERO, which stays down once it has fallen.
    #[inline]
    pub fn zero_may_change(&self) -> bool {
        let state = &self.0;
        let clears = state.con0.minterm() == 0 && !state.con1.has(Con1::FCI) && !state.fill_carry;
        state.zero_seen != state.zero || state.zero && !clears
    }

    #[inline]
    pub(crate) fn end_interrupt(&mut self) {
        self.0.interrupt.end();
    }

    /// BBUSY cannot fall before this many more free slots have passed, unless a register is
    /// written. It lets a host schedule the blitter instead of asking in every slot.
    #[inline]
    pub fn free_slots_needed(&self) -> Slots {
        Slots(self.0.steps_left())
    }
}

impl State {
    #[inline]
    pub(crate) fn is_working(&self) -> bool {
        self.start_written || self.stage != Stage::Idle
    }
}
