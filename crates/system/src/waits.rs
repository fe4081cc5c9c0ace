//! Recognising a waiting loop.
//!
//! A loop waits if it stores nothing, and either polls the beam, the blitter or the interrupt
//! requests, or comes round to the state in which it began. The 68000 asks this before it skips a
//! loop's turns, the profile asks it of each turn, and the search for a hang asks it of whole frames.

use blitbob_blitter::Reg;

use crate::{Address, Instruction};

/// What a loop waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Awaited {
    /// CIA-A's port A, which has the buttons and the drive's lines, or a game port.
    Ports,
    /// The keyboard's register.
    Key,
    /// Any other register of a CIA.
    Cia,
    /// BBUSY.
    Blit,
    /// A position of the beam.
    Beam,
    /// A bit of INTREQR.
    Request,
    /// Any other custom register.
    Register,
    /// A change in memory.
    Memory,
    /// Nothing: the loop has no way out.
    Nothing,
}

impl Awaited {
    const POLLED: [Self; 7] =
        [Self::Ports, Self::Key, Self::Cia, Self::Blit, Self::Beam, Self::Request, Self::Register];

    pub(crate) fn of_register(reg: Reg) -> Self {
        match reg {
            Reg::DMACONR => Self::Blit,
            Reg::VPOSR | Reg::VHPOSR => Self::Beam,
            Reg::INTREQR => Self::Request,
            // JOY0DAT, JOY1DAT and POTINP.
            Reg(0x00A | 0x00C | 0x016) => Self::Ports,
            _ => Self::Register,
        }
    }

    pub(crate) fn of_cia(address: Address) -> Self {
        match address.0 {
            0xBF_E000 => Self::Ports,
            0xBF_EC00 => Self::Key,
            _ => Self::Cia,
        }
    }
}

/// What the instructions of a loop do, as far as that tells waiting from work.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopBody {
    /// A bit for each kind of thing that it polls.
    polls: u16,
    stores: bool,
}

impl LoopBody {
    /// Takes in one more instruction.
    #[inline]
    pub fn add(&mut self, instruction: &Instruction) {
        instruction.polls.into_iter().for_each(|polled| self.add_poll(polled));
        self.stores |= instruction.stores.is_some();
    }

    #[inline]
    pub(crate) fn add_poll(&mut self, polled: Awaited) {
        self.polls |= 1 << polled as u8;
    }

    /// All that it polls, with the player's input first.
    pub fn polls(self) -> impl Iterator<Item = Awaited> {
        Awaited::POLLED.into_iter().filter(move |&kind| self.polls >> kind as u8 & 1 != 0)
    }

    /// What it waits for, unless it works. It `repeats` if it comes round to the same state.
    pub fn awaited(self, repeats: bool) -> Option<Awaited> {
        let of_chips =
            self.polls().find(|it| matches!(it, Awaited::Blit | Awaited::Beam | Awaited::Request));
        let of_anything = || repeats.then(|| self.polls().next().unwrap_or(Awaited::Memory));
        of_chips.or_else(of_anything).filter(|_| !self.stores)
    }
}
