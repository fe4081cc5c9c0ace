//! Memory words. Most come twice: for a dictionary address, and with `L` for a machine address.

use super::{A, D, L, N, U, Ud};
use crate::Fault;
use crate::error::Result;
use crate::vm::{Var, Vm};

/// The bytes that a block word handles for one step of fuel.
const BYTES_A_STEP: u32 = 16;

words! { WORDS, vm, 0;
    "@" (at: A) => vm.load::<N>(at)?;
    "D@" (at: A) => vm.load::<D>(at)?;
    "C@" (at: A) => vm.load::<u8>(at)?;
    "!" (value: N, at: A) => vm.store(at, value)?;
    "D!" (value: D, at: A) => vm.store(at, value)?;
    "C!" (value: u8, at: A) => vm.store(at, value)?;
    "+!" (step: N, at: A) => vm.add(at, step)?;
    "-!" (step: N, at: A) => vm.add(at, step.wrapping_neg())?;
    "D+!" (step: D, at: A) => vm.add_double(at, step)?;
    "D-!" (step: D, at: A) => vm.add_double(at, step.wrapping_neg())?;
    "0!" (at: A) => vm.store::<N>(at, 0)?;
    "1!" (at: A) => vm.store::<N>(at, 1)?;
    "-1!" (at: A) => vm.store::<N>(at, -1)?;
    "2!" (at: A) => vm.store::<N>(at, 2)?;
    "D0!" (at: A) => vm.store::<D>(at, 0)?;
    "INC" (at: A) => vm.add(at, 1)?;
    "DEC" (at: A) => vm.add(at, -1)?;
    "DINC" (at: A) => vm.add_double(at, 1)?;
    "DDEC" (at: A) => vm.add_double(at, -1)?;
    "LIMIT" (low: N, high: N, at: A) => vm.limit(at, 0, low, high)?;
    "LIMIT+!" (step: N, low: N, high: N, at: A) => vm.limit(at, step, low, high)?;
    "MOVE" (from: A, to: A) => vm.store(to, vm.load::<N>(from)?)?;
    "FILL" (at: A, count: U, byte: u8) => vm.fill(at.0, count.into(), byte)?;
    "ERASE" (at: A, count: U) => vm.fill(at.0, count.into(), 0)?;
    "CMOVE" (from: A, to: A, count: U) => vm.copy(from.0, to.0, count.into())?;

    "@L" (at: L) => vm.load::<N>(at)?;
    "D@L" (at: L) => vm.load::<D>(at)?;
    "C@L" (at: L) => vm.load::<u8>(at)?;
    "!L" (value: N, at: L) => vm.store(at, value)?;
    "D!L" (value: D, at: L) => vm.store(at, value)?;
    "C!L" (value: u8, at: L) => vm.store(at, value)?;
    "+!L" (step: N, at: L) => vm.add(at, step)?;
    "-!L" (step: N, at: L) => vm.add(at, step.wrapping_neg())?;
    "D+!L" (step: D, at: L) => vm.add_double(at, step)?;
    "D-!L" (step: D, at: L) => vm.add_double(at, step.wrapping_neg())?;
    "0!L" (at: L) => vm.store::<N>(at, 0)?;
    "1!L" (at: L) => vm.store::<N>(at, 1)?;
    "-1!L" (at: L) => vm.store::<N>(at, -1)?;
    "2!L" (at: L) => vm.store::<N>(at, 2)?;
    "D0!L" (at: L) => vm.store::<D>(at, 0)?;
    "INCL" (at: L) => vm.add(at, 1)?;
    "DECL" (at: L) => vm.add(at, -1)?;
    "DINCL" (at: L) => vm.add_double(at, 1)?;
    "DDECL" (at: L) => vm.add_double(at, -1)?;
    "LIMITL" (low: N, high: N, at: L) => vm.limit(at, 0, low, high)?;
    "LIMIT+!L" (step: N, low: N, high: N, at: L) => vm.limit(at, step, low, high)?;
    "MOVEL" (from: L, to: L) => vm.store(to, vm.load::<N>(from)?)?;
    "FILLL" (at: L, count: Ud, byte: u8) => vm.fill(at, count, byte)?;
    "ERASEL" (at: L, count: Ud) => vm.fill(at, count, 0)?;
    "CMOVEL" (from: L, to: L, count: Ud) => vm.copy(from, to, count)?;

    "INDEX@L" (base: L, offset: Ud) => vm.load::<N>(base + offset)?;
    "INDEXD@L" (base: L, offset: Ud) => vm.load::<D>(base + offset)?;
    "INDEXC@L" (base: L, offset: Ud) => vm.load::<u8>(base + offset)?;
    "INDEX!L" (value: N, base: L, offset: Ud) => vm.store(base + offset, value)?;
    "INDEXD!L" (value: D, base: L, offset: Ud) => vm.store(base + offset, value)?;
    "INDEXC!L" (value: u8, base: L, offset: Ud) => vm.store(base + offset, value)?;
    "INDEX+!L" (step: N, base: L, offset: Ud) => vm.add(base + offset, step)?;
    "INDEX-!L" (step: N, base: L, offset: Ud) => vm.add(base + offset, step.wrapping_neg())?;
    "WORDOFFSET" (base: D, index: N) => base.wrapping_add(2 * D::from(index));
    "LONGOFFSET" (base: D, index: N) => base.wrapping_add(4 * D::from(index));
    "W>L" (at: A) => at.0;
    "L>W" (at: L) => U::try_from(at.0.wrapping_sub(vm.far(0).0))
        .map_err(|_| Fault::Range("the address is not in the dictionary"))?;

    "SETSTRUCTURE1" (base: Ud) => vm.set_structure(1, base);
    "SETSTRUCTURE2" (base: Ud) => vm.set_structure(2, base);
    "SETSTRUCTURE3" (base: Ud) => vm.set_structure(3, base);
    "SETSTRUCTURE4" (base: Ud) => vm.set_structure(4, base);
    "SETSTRUCTURE5" (base: Ud) => vm.set_structure(5, base);
    "SETSTRUCTURE6" (base: Ud) => vm.set_structure(6, base);
    "SETSTRUCTURE7" (base: Ud) => vm.set_structure(7, base);
    "SETSTRUCTURE8" (base: Ud) => vm.set_structure(8, base);
    "SETSTRUCTURE9" (base: Ud) => vm.set_structure(9, base);
    "SETSTRUCTURE10" (base: Ud) => vm.set_structure(10, base);
    "SETSTRUCTURE11" (base: Ud) => vm.set_structure(11, base);
    "SETSTRUCTURE12" (base: Ud) => vm.set_structure(12, base);
    "SETSTRUCTURE13" (base: Ud) => vm.set_structure(13, base);
    "SETSTRUCTURE14" (base: Ud) => vm.set_structure(14, base);
    "SETSTRUCTURE15" (base: Ud) => vm.set_structure(15, base);
    "SETSTRUCTURE16" (base: Ud) => vm.set_structure(16, base);
    "STRUCTURE1" (offset: L) => offset + vm.structure(1);
    "STRUCTURE2" (offset: L) => offset + vm.structure(2);
    "STRUCTURE3" (offset: L) => offset + vm.structure(3);
    "STRUCTURE4" (offset: L) => offset + vm.structure(4);
    "STRUCTURE5" (offset: L) => offset + vm.structure(5);
    "STRUCTURE6" (offset: L) => offset + vm.structure(6);
    "STRUCTURE7" (offset: L) => offset + vm.structure(7);
    "STRUCTURE8" (offset: L) => offset + vm.structure(8);
    "STRUCTURE9" (offset: L) => offset + vm.structure(9);
    "STRUCTURE10" (offset: L) => offset + vm.structure(10);
    "STRUCTURE11" (offset: L) => offset + vm.structure(11);
    "STRUCTURE12" (offset: L) => offset + vm.structure(12);
    "STRUCTURE13" (offset: L) => offset + vm.structure(13);
    "STRUCTURE14" (offset: L) => offset + vm.structure(14);
    "STRUCTURE15" (offset: L) => offset + vm.structure(15);
    "STRUCTURE16" (offset: L) => offset + vm.structure(16);
}

impl Vm<'_> {
    fn add(&mut self, at: impl Into<L> + Copy, step: N) -> Result {
        self.store(at, self.load::<N>(at)?.wrapping_add(step))
    }

    fn add_double(&mut self, at: impl Into<L> + Copy, step: D) -> Result {
        self.store(at, self.load::<D>(at)?.wrapping_add(step))
    }

    fn limit(&mut self, at: impl Into<L> + Copy, step: N, low: N, high: N) -> Result {
        self.store(at, self.load::<N>(at)?.saturating_add(step).min(high).max(low))
    }

    pub(super) fn fill(&mut self, at: L, count: u32, byte: u8) -> Result {
        let range = self.range(at, count)?;
        self.burn(count / BYTES_A_STEP)?;
        self.host.ram_mut()[range].fill(byte);
        Ok(())
    }

    /// Copies from the lowest byte up, so that an overlapping copy upwards repeats itself.
    fn copy(&mut self, from: L, to: L, count: u32) -> Result {
        let (from, to) = (self.range(from, count)?, self.range(to, count)?);
        self.burn(count / BYTES_A_STEP)?;
        let ram = self.host.ram_mut();
        for (from, to) in from.zip(to) {
            ram[to] = ram[from];
        }
        Ok(())
    }

    fn structure(&self, number: u32) -> u32 {
        self.peek(self.slot(Var::Structures, number - 1))
    }

    fn set_structure(&mut self, number: u32, base: u32) {
        self.poke(self.slot(Var::Structures, number - 1), base);
    }
}
