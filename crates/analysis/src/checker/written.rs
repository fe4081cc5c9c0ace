//! What a program has last written to each custom register, and by which instruction.

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_system::Address;

use crate::{Origin, World};

const SET: u16 = 1 << 15;

/// DMACON or INTENA, with the instruction that last changed each bit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Switches {
    pub bits: u16,
    pub changed_by: [Origin; 16],
}

impl Switches {
    /// Gives the bits that have changed.
    pub fn write(&mut self, value: u16, by: Origin) -> u16 {
        let bits = if value & SET == 0 { self.bits & !value } else { self.bits | value & !SET };
        let changed = std::mem::replace(&mut self.bits, bits) ^ bits;
        if changed != 0 {
            (0..16).filter(|bit| changed >> bit & 1 != 0).for_each(|bit| self.changed_by[bit] = by);
        }
        changed
    }

    /// Who changed the highest of some bits.
    pub fn author(&self, bits: u16) -> Origin {
        self.changed_by[bits.checked_ilog2().unwrap_or(0) as usize]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Written {
    registers: [Option<(u16, Origin)>; 256],
    pub dmacon: Switches,
    pub intena: Switches,
}

impl Default for Written {
    fn default() -> Self {
        Self { registers: [None; 256], dmacon: Switches::default(), intena: Switches::default() }
    }
}

impl Written {
    #[inline]
    pub fn write(&mut self, reg: Reg, value: u16, by: Origin) {
        self.registers[usize::from(reg.0 / 2) % 256] = Some((value, by));
    }

    #[inline]
    pub fn last(&self, reg: Reg) -> Option<(u16, Origin)> {
        self.registers[usize::from(reg.0 / 2) % 256]
    }

    /// All the bits that were written to a pointer, of which DMA has only some.
    pub fn pointer(&self, high: Reg) -> Option<Address> {
        let [high, low] = [self.last(high)?.0, self.last(Reg(high.0 + 2))?.0].map(u32::from);
        Some(Address(high << 16 | low & !1).on_bus())
    }

    /// The instruction that chose a register's value: for the Copper, the one that filled it in.
    pub fn author(&self, reg: Reg, world: &World) -> Option<Origin> {
        let (_, origin) = self.last(reg)?;
        let filled = |at: ChipAddr| world.writers.last(at + 2).map(|write| write.origin);
        match origin {
            Origin::Copper(at) => Some(filled(at).unwrap_or(origin)),
            _ => Some(origin),
        }
    }
}
