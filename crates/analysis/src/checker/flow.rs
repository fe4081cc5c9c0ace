//! Where each 68000 instruction takes its bytes, as far as unset values go.
//!
//! Evidence: the opcode maps of Motorola's *M68000 Family Programmer's Reference Manual*.

use super::ledger::Ledger;
use super::values::{Source, Step, Unset, Use, Values, all_of, extended, joined};

const SET: Unset = Unset { bytes: 0, source: None };
const IMMEDIATE: u16 = 0x3C;

/// How the bytes of two operands make those of the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mix {
    /// Each byte of the result comes from the same byte of both.
    Eor,
    /// Likewise, but one operand may be a mask that settles the other.
    Mask,
    /// A byte carries into those above it.
    Sum,
    /// As `Sum`, for the flags alone.
    Compare,
}

struct Flow<'a> {
    values: &'a mut Values,
    ledger: &'a mut Ledger,
    step: &'a Step,
    opcode: u16,
    operand: u16,
    /// The register in bits 9 to 11.
    high: u16,
    size: u8,
}

/// Carries what is unset through an instruction that has run.
pub(super) fn follow(step: &Step, values: &mut Values, ledger: &mut Ledger) {
    let (opcode, operand) = (step.opcode.0, step.opcode.operand());
    let size = step.opcode.size();
    Flow { values, ledger, step, opcode, operand, high: opcode >> 9 & 7, size }.run();
    values.has_compared = opcode >> 8 == 0x0C || opcode >> 12 == 0xB;
}

/// All of a value of so many bytes if all is unset, and otherwise none.
fn if_wholly(value: Unset, size: u8) -> Unset {
    value.map(|bytes| if bytes == all_of(size) { bytes } else { 0 })
}

impl Flow<'_> {
    fn run(&mut self) {
        let has_size = self.opcode & 0xC0 != 0xC0;
        match self.opcode >> 12 {
            0x0 => self.with_immediate(),
            0x1..=0x3 => {
                let (value, destination) =
                    (self.load(self.operand), self.step.opcode.destination());
                self.store(destination, value);
            }
            0x4 => self.miscellaneous(),
            0x5 if has_size => {
                self.size = if self.operand >> 3 == 1 { 4 } else { self.size };
                self.combine(Mix::Sum, SET, self.operand);
            }
            0x5 | 0x6 => self.conditional(),
            0x7 => {
                self.size = 4;
                self.store(self.high, SET);
            }
            0x8 | 0xC if !has_size => self.multiply_or_divide(),
            0xC if matches!(self.opcode & 0x1F8, 0x140 | 0x148 | 0x188) => {
                let first = self.high | if self.opcode & 0x1F8 == 0x148 { 8 } else { 0 };
                self.values.registers.swap(first.into(), (self.operand & 15).into());
            }
            0x8 | 0xC => self.with_register(Mix::Mask),
            0x9 | 0xB | 0xD if !has_size => self.with_address_register(),
            0xB if self.opcode & 0x100 == 0 => self.with_register(Mix::Compare),
            0xB => self.with_register(Mix::Eor),
            0x9 | 0xD => self.with_register(Mix::Sum),
            0xE => self.shift(has_size),
            _ => {}
        }
    }

    fn load(&mut self, operand: u16) -> Unset {
        if operand == IMMEDIATE { SET } else { self.values.load(self.step, operand, self.size) }
    }

    /// Sets the flags too, unless it is to an address register.
    fn store(&mut self, operand: u16, value: Unset) {
        self.values.store(self.step, operand, self.size, value, self.ledger);
        if operand >> 3 != 1 {
            self.values.flags = value;
        }
    }

    fn combine(&mut self, mix: Mix, source: Unset, destination: u16) {
        let (old, size) = (self.load(destination), self.size);
        let either = old.or(source);
        let carried = either.map(|bytes| (bytes | bytes.wrapping_neg()) & all_of(size));
        match mix {
            Mix::Compare => self.values.flags = carried,
            Mix::Sum => self.store(destination, carried),
            Mix::Eor => self.store(destination, either),
            // Fields of bits are set in memory one at a time.
            Mix::Mask if destination >= 0x10 => self.store(destination, if_wholly(source, size)),
            Mix::Mask => self.store(destination, if_wholly(old, size).or(if_wholly(source, size))),
        }
    }

    fn with_immediate(&mut self) {
        let is_bit = self.opcode & 0x100 != 0 || self.opcode >> 8 == 8;
        match self.high {
            // MOVEP, and what changes SR.
            _ if self.operand >> 3 == 1 => self.values.registers[usize::from(self.high)] = SET,
            _ if self.operand == IMMEDIATE => self.values.flags = SET,
            _ if is_bit => self.with_bit(),
            // An AND with zero is a way to clear.
            1 if self.step.second_word == 0 && self.size < 4 => self.store(self.operand, SET),
            0 | 1 => self.combine(Mix::Mask, SET, self.operand),
            2 | 3 => self.combine(Mix::Sum, SET, self.operand),
            5 => self.combine(Mix::Eor, SET, self.operand),
            // Start-up code looks for a magic number that only its debugger passes.
            _ if self.size == 4
                && self.operand < 8
                && matches!(
                    self.values.register(self.operand.into(), 4).source,
                    Some(Source::Start(_))
                ) =>
            {
                self.values.flags = SET;
            }
            _ => self.combine(Mix::Compare, SET, self.operand),
        }
    }

    fn with_bit(&mut self) {
        self.size = if self.operand < 8 { 4 } else { 1 };
        let value = self.load(self.operand);
        self.values.flags = match self.opcode >> 8 {
            8 if self.operand < 8 => {
                value.map(|bytes| bytes >> (self.step.second_word / 8 % 4) & 1)
            }
            _ => if_wholly(value, self.size),
        };
    }

    /// OR, SUB, CMP, EOR, AND and ADD, and the forms of their opcodes that work on two of a kind.
    fn with_register(&mut self, mix: Mix) {
        let is_to_operand = self.opcode & 0x100 != 0;
        let is_with_itself = self.operand == self.high;
        match self.operand >> 3 {
            0 if is_with_itself && matches!(self.opcode >> 12, 0x9 | 0xB) => match mix {
                Mix::Compare => self.values.flags = SET,
                _ => self.store(self.high, SET),
            },
            // CMPM, and ADDX and its like in memory.
            1 if is_to_operand => {
                let words = self.step.reads.iter().map(|read| joined(&[*read], self.size.min(2)));
                self.values.flags = words.fold(SET, Unset::or);
            }
            mode if is_to_operand && (mode > 0 || mix == Mix::Eor) => {
                let source = self.load(self.high);
                self.combine(mix, source, self.operand);
            }
            _ => {
                let source = self.load(self.operand);
                self.combine(mix, source, self.high);
            }
        }
    }

    /// SUBA, CMPA and ADDA.
    fn with_address_register(&mut self) {
        let (source, register) = (self.load(self.operand), 8 | self.high);
        let source = extended(source, std::mem::replace(&mut self.size, 4));
        match self.opcode >> 12 {
            0x9 if self.operand == register => self.store(register, SET),
            0xB => self.combine(Mix::Compare, source, register),
            _ => self.combine(Mix::Sum, source, register),
        }
    }

    fn multiply_or_divide(&mut self) {
        let source = self.load(self.operand);
        let other =
            self.values.register(self.high.into(), if self.opcode >> 12 == 8 { 4 } else { 2 });
        self.size = 4;
        self.store(self.high, source.or(other).map(|bytes| if bytes == 0 { 0 } else { all_of(4) }));
    }

    fn shift(&mut self, is_of_register: bool) {
        let operand = if is_of_register { self.operand & 7 } else { self.operand };
        let (value, size) = (self.load(operand), self.size);
        let is_by_a_byte = is_of_register && self.high == 0 && self.opcode & 0x30 == 0;
        self.store(
            operand,
            match (is_by_a_byte, self.opcode & 0x100 != 0) {
                (true, true) => value.map(|bytes| bytes << 1 & all_of(size)),
                (true, false) => value.map(|bytes| bytes >> 1),
                // Bits are gathered in a register by shifting them in.
                (false, _) if self.opcode & 0x18 == 0x10 => SET,
                (false, _) => if_wholly(value, size),
            },
        );
    }

    /// Bcc, DBcc and Scc.
    fn conditional(&mut self) {
        let flags = if self.high == 0 { SET } else { self.values.flags };
        if self.opcode >> 12 == 6 {
            self.values.use_for(
                flags,
                if self.values.has_compared { Use::Comparison } else { Use::Branch },
            );
        } else if self.operand >> 3 == 1 {
            let counter = self.values.register((self.operand & 7).into(), 2);
            self.values.use_for(flags.or(counter), Use::Branch);
        } else {
            let value = flags.map(|bytes| bytes.min(1));
            self.values.store(self.step, self.operand, 1, value, self.ledger);
        }
    }

    fn miscellaneous(&mut self) {
        let (operand, has_size) = (self.operand, self.opcode & 0xC0 != 0xC0);
        let register = usize::from(operand & 7);
        let old = self.values.registers[register];
        let address =
            self.values.of_address(self.step, operand).map(|bytes| bytes.min(1) * all_of(4));
        match self.opcode {
            _ if self.step.opcode.is_movem() => self.move_many(),
            // LEA
            _ if self.opcode & 0x1C0 == 0x1C0 => {
                self.values.set_register((8 | self.high).into(), 4, address);
            }
            // CLR, and MOVE from SR
            0x4200..0x42C0 | 0x40C0..0x4100 => self.store(operand, SET),
            // NEGX, NEG and NOT
            0x4000..0x4700 if has_size && self.opcode & 0x100 == 0 => {
                self.combine(Mix::Eor, SET, operand);
            }
            // SWAP, PEA and EXT
            0x4840..0x4848 => self.replace(4, old.map(|bytes| (bytes << 2 | bytes >> 2) & 15)),
            0x4850..0x4880 => self.values.store_words(&self.step.writes, address, self.ledger),
            0x4880..0x4888 => self.replace(2, extended(old, 1).map(|bytes| bytes & all_of(2))),
            0x48C0..0x48C8 => self.replace(4, extended(old, 2)),
            // TST
            0x4A00..0x4AC0 => self.values.flags = self.load(operand),
            // LINK and UNLK
            0x4E50..0x4E58 => {
                let saved = std::mem::replace(&mut self.values.registers[8 + register], SET);
                self.values.store_words(&self.step.writes, saved, self.ledger);
            }
            0x4E58..0x4E60 => {
                self.values.set_register(8 + register, 4, joined(&self.step.reads, 4));
            }
            // MOVE from USP
            0x4E68..=0x4E6F => self.values.set_register(8 + register, 4, SET),
            // JSR and JMP
            0x4E80..0x4F00 => self.values.use_for(address, Use::Address),
            // NOP and RTS
            0x4E71 | 0x4E75 => {}
            _ => self.values.flags = SET,
        }
    }

    /// Replaces so many bytes of the data register in the lowest bits.
    fn replace(&mut self, size: u8, value: Unset) {
        self.size = size;
        self.store(self.operand & 7, value);
    }

    fn move_many(&mut self) {
        let Step { second_word, reads, writes, .. } = self.step;
        self.values.use_for(self.values.of_address(self.step, self.operand), Use::Address);
        let mask = if self.operand >> 3 == 4 { second_word.reverse_bits() } else { *second_word };
        let (registers, words) =
            ((0..16).rev().filter(|n| mask >> n & 1 != 0), usize::from(self.size / 2));
        if self.opcode & 0x400 == 0 {
            for (n, words) in registers.zip(writes.rchunks(words)) {
                self.values.store_words(words, self.values.register(n, self.size), self.ledger);
            }
            return;
        }
        // It reads a word too many.
        let mut read = reads[..reads.len().saturating_sub(1)].rchunks(words);
        for n in registers {
            let value = joined(read.next().unwrap_or_default(), self.size);
            self.values.set_register(n, 4, extended(value, self.size));
        }
    }
}
