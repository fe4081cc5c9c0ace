//! Following values that were never set, from register to register and through memory.
//!
//! Copying such a value is harmless: programs save registers that they have not set, and copy
//! structures with holes in them. It is a mistake only once it decides a branch or an address, or
//! reaches the chips. Where an instruction may have made a value whole, it is taken to have.

use std::collections::BTreeMap;

use blitbob_blitter::Reg;
use blitbob_system::Address;

use super::ledger::{HIGH_UNWRITTEN, LOW_UNWRITTEN, Ledger, UNWRITTEN};
use super::opcode::Opcode;

const SP: usize = 15;
/// The 68000 has 24 address lines.
const ADDRESS_BYTES: u8 = 0b0111;
const MOST_COPIES: usize = 1 << 12;

/// Where an unset value has come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// It is what the program found in a register, from D0 to A7.
    Start(u8),
    /// It is what a call has left in one.
    Scratch { register: u8, caller: Address },
    /// This instruction has read memory that was unwritten or unowned.
    Memory { address: Address, reader: Address },
}

/// What an unset value was used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Branch,
    /// A branch, after it was compared with something else.
    Comparison,
    Address,
    Register(Reg),
}

/// The bytes of a value that are unset, the lowest in bit 0. With none, the source says nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unset {
    pub bytes: u8,
    pub source: Option<Source>,
}

pub(super) fn all_of(size: u8) -> u8 {
    (1 << size) - 1
}

impl Unset {
    pub fn map(self, change: impl FnOnce(u8) -> u8) -> Self {
        Self { bytes: change(self.bytes), ..self }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            bytes: self.bytes | other.bytes,
            source: if self.bytes == 0 { other.source } else { self.source },
        }
    }
}

/// An instruction that has run, with the words of data that it moved.
#[derive(Clone, Debug, Default)]
pub(super) struct Step {
    pub pc: Address,
    pub opcode: Opcode,
    pub second_word: u16,
    /// In the order of their addresses. The first of them may be missing, if they were set.
    pub reads: Vec<(Address, Unset)>,
    /// Each with its lanes.
    pub writes: Vec<(Address, u16)>,
    /// What is unset of its index registers.
    pub index: Unset,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    pub registers: [Unset; 16],
    pub flags: Unset,
    /// The instruction before was a comparison.
    pub has_compared: bool,
    /// The sources of the unset words that have been stored.
    copies: BTreeMap<Address, Source>,
    /// The first use that the latest instruction has made of one.
    pub used: Option<(Source, Use)>,
}

impl Values {
    pub fn unset_registers(&mut self, registers: u16, source: impl Fn(u8) -> Source) {
        for n in (0..SP as u8).filter(|n| registers >> n & 1 != 0) {
            self.registers[usize::from(n)] = Unset { bytes: all_of(4), source: Some(source(n)) };
        }
    }

    pub fn set_registers(&mut self, registers: u16) {
        (0..16).filter(|n| registers >> n & 1 != 0).for_each(|n| self.registers[n].bytes = 0);
        self.flags = Unset::default();
    }

    pub fn are_all_set(&self) -> bool {
        self.registers.iter().chain([&self.flags]).all(|value| value.bytes == 0)
    }

    pub fn forget_registers(&mut self) {
        self.registers = Default::default();
        self.flags = Unset::default();
    }

    /// The value of a word in memory with these unset `bytes`.
    pub fn of_word(&self, address: Address, bytes: u8, reader: Address) -> Unset {
        let copied =
            (bytes != 0).then(|| self.copies.get(&Address(address.0 & !1)).copied()).flatten();
        Unset { bytes, source: copied.or(Some(Source::Memory { address, reader })) }
    }

    /// Forgets where the words that an allocation now holds had come from.
    pub fn forget_copies(&mut self, bytes: std::ops::Range<Address>) {
        self.copies.extract_if(bytes, |_, _| true).for_each(drop);
    }

    /// What is unset of the register that an index word names.
    pub fn of_index(&self, word: u16) -> Unset {
        let used = if word & 0x0800 == 0 { all_of(2) } else { ADDRESS_BYTES };
        self.registers[usize::from(word >> 12)].map(|bytes| bytes & used)
    }

    /// What is unset of the address that an operand in memory has.
    pub fn of_address(&self, step: &Step, operand: u16) -> Unset {
        let base = if (0x10..0x38).contains(&operand) {
            self.registers[usize::from(8 | operand & 7)]
        } else {
            Unset::default()
        };
        base.or(step.index).map(|bytes| bytes & ADDRESS_BYTES)
    }

    pub fn use_for(&mut self, value: Unset, purpose: Use) {
        if let Some(source) = value.source.filter(|_| value.bytes != 0) {
            self.used.get_or_insert((source, purpose));
        }
    }

    pub fn register(&self, n: usize, size: u8) -> Unset {
        self.registers[n].map(|bytes| bytes & all_of(size))
    }

    /// An address register takes a word as a long.
    pub fn set_register(&mut self, n: usize, size: u8, value: Unset) {
        let (size, value) =
            if n >= 8 && size == 2 { (4, extended(value, 2)) } else { (size, value) };
        let kept = self.registers[n].map(|bytes| bytes & !all_of(size));
        if n != SP {
            self.registers[n] = value.map(|bytes| bytes & all_of(size)).or(kept);
        }
    }

    /// The value of an operand of so many bytes.
    pub fn load(&mut self, step: &Step, operand: u16, size: u8) -> Unset {
        if operand < 0x10 {
            return self.register(operand.into(), size);
        }
        self.use_for(self.of_address(step, operand), Use::Address);
        let words = usize::from(size.div_ceil(2));
        joined(&step.reads[step.reads.len().saturating_sub(words)..], size)
    }

    pub fn store(
        &mut self,
        step: &Step,
        operand: u16,
        size: u8,
        value: Unset,
        ledger: &mut Ledger,
    ) {
        if operand < 0x10 {
            return self.set_register(operand.into(), size, value);
        }
        self.use_for(self.of_address(step, operand), Use::Address);
        self.store_words(&step.writes, value, ledger);
    }

    /// Puts a value into one word, or two in the order of their addresses.
    pub fn store_words(&mut self, words: &[(Address, u16)], value: Unset, ledger: &mut Ledger) {
        let Some(source) = value.source.filter(|_| value.bytes != 0) else { return };
        for (n, &(address, lanes)) in words.iter().rev().take(2).enumerate() {
            let bytes = match lanes {
                0xFF00 => (value.bytes & 1) * HIGH_UNWRITTEN,
                0x00FF => (value.bytes & 1) * LOW_UNWRITTEN,
                _ => value.bytes >> (2 * n) & UNWRITTEN,
            };
            if let Some(offset @ ..0x200) = address.0.checked_sub(Address::CUSTOM.0) {
                let reg = Reg(offset as u16);
                // Strobes take any value, and a line has no use for the high word of BLTAPT.
                let is_ignored =
                    matches!(reg, Reg::COPJMP1 | Reg::COPJMP2 | Reg::BLTAPTH | Reg(0x1FE));
                if bytes == UNWRITTEN && !is_ignored {
                    self.use_for(value, Use::Register(reg));
                }
            } else if bytes != 0
                && (self.copies.len() < MOST_COPIES || self.copies.contains_key(&address))
            {
                ledger.unwrite(address, bytes);
                self.copies.insert(address, source);
            }
        }
    }
}

/// The value of so many bytes that has been read as these words.
pub(super) fn joined(words: &[(Address, Unset)], size: u8) -> Unset {
    words.iter().fold(Unset::default(), |value, &(address, word)| match size {
        1 => word.map(|bytes| bytes >> (1 - address.0 % 2) & 1),
        _ => value.map(|bytes| bytes << 2).or(word),
    })
}

/// With the sign of its `size` bytes spread over the rest.
pub(super) fn extended(value: Unset, size: u8) -> Unset {
    let is_sign_unset = value.bytes >> (size - 1) & 1 != 0;
    value.map(|bytes| {
        bytes & all_of(size) | if is_sign_unset { all_of(4) & !all_of(size) } else { 0 }
    })
}
