//! From an instruction to what it does to a loop's variables.
//!
//! Address registers must come round to the same values in each turn, so every address is a constant.

use m68k::CpuCore;

use super::ops::{Op, Operation, Shift, Source, VARIABLES, holds};
use super::script::{Local, Script, is_steady_cia, polled_at};
use crate::cpu::bus::{Bus, word_address};
use crate::{Address, Probe};

const IMMEDIATE: u16 = 0x3C;
const A7: u16 = 7;

/// The instruction at the core's PC, which is to join `script`.
pub(super) struct Decoder<'a, 'b, P: Probe> {
    pub script: &'a mut Script,
    pub core: &'a CpuCore,
    pub bus: &'a mut Bus<'b, P>,
    /// Its next extension word.
    pub next: u32,
}

fn operation(op: Op, bytes: u32, target: u16) -> Operation {
    Operation { op, mask: u32::MAX >> (32 - 8 * bytes), target: target as u8 }
}

impl<P: Probe> Decoder<'_, '_, P> {
    /// Nothing, if no waiting loop has such an instruction. The branch that `closes` the loop is taken,
    /// and any other goes as it would now.
    pub fn decode(&mut self, opcode: u16, closes: bool) -> Option<Operation> {
        let (ea, high, low) = (opcode & 0x3F, opcode >> 9 & 7, opcode & 7);
        let (bytes, quick) = (1 << (opcode >> 6 & 3), (high as u8 + 7) % 8 + 1);
        let register = |n: u16| Source::Variable(n as u8, 0);
        let (op, bytes, target) = match opcode >> 12 {
            _ if self.moves_only_addresses(opcode)? => (Op::Nothing, 4, 0),
            size @ 1..=3 => return self.copy(opcode, [0, 1, 4, 2][usize::from(size)]),
            6 => {
                let condition = opcode >> 8 & 15;
                let jumps = closes || holds(condition, self.core.get_sr() as u8);
                let goes_on = (0..16).filter(|&ccr| holds(condition, ccr) == jumps);
                (Op::Branch(goes_on.fold(0, |set, ccr| set | 1 << ccr)), 1, 0)
            }
            7 if opcode & 0x100 == 0 => (Op::Move(Source::Constant(opcode as i8 as u32)), 4, high),
            4 if opcode & 0xFFF8 == 0x4840 => (Op::Shift(Shift::Swap), 4, low),
            4 if opcode & 0xFFB8 == 0x4880 => (Op::Shift(Shift::Ext), bytes / 2, low),
            _ if bytes == 8 => return None,
            0 if bytes == 1 && ea >> 3 != 1 && (opcode >> 8 == 8 || opcode & 0x100 != 0) => {
                let number =
                    if opcode >> 8 == 8 { self.source(IMMEDIATE, 1)? } else { register(high) };
                (Op::TestBit(self.source(ea, 1)?, number), if ea < 8 { 4 } else { 1 }, 0)
            }
            0 if opcode >> 8 == 0x0C => {
                (Op::Compare(self.source(IMMEDIATE, bytes)?, self.source(ea, bytes)?), bytes, 0)
            }
            0 if ea < 8 && opcode & 0x100 == 0 => {
                let number = self.source(IMMEDIATE, bytes)?;
                let op = match high {
                    0 => Op::Or(number),
                    1 => Op::And(number),
                    2 => Op::Sub(number),
                    3 => Op::Add(number),
                    5 => Op::Eor(number),
                    _ => return None,
                };
                (op, bytes, low)
            }
            4 if opcode >> 8 == 0x4A => {
                (Op::Compare(Source::Constant(0), self.source(ea, bytes)?), bytes, 0)
            }
            4 if opcode >> 8 == 0x42 && ea < 8 => (Op::Move(Source::Constant(0)), bytes, low),
            4 if opcode >> 8 == 0x46 && ea < 8 => (Op::Eor(Source::Constant(!0)), bytes, low),
            5 if ea < 8 => {
                let number = Source::Constant(quick.into());
                (if opcode & 0x100 == 0 { Op::Add(number) } else { Op::Sub(number) }, bytes, low)
            }
            0xB if opcode & 0x100 != 0 && ea < 8 => (Op::Eor(register(high)), bytes, low),
            0xE => {
                let shift = match opcode & 0x138 {
                    0x000 => Shift::Asr,
                    0x008 => Shift::Lsr,
                    0x108 => Shift::Lsl,
                    0x018 => Shift::Ror,
                    0x118 => Shift::Rol,
                    _ => return None,
                };
                (Op::Shift(shift(quick)), bytes, low)
            }
            _ if opcode & 0x100 != 0 => return None,
            8 => (Op::Or(self.source(ea, bytes)?), bytes, high),
            9 => (Op::Sub(self.source(ea, bytes)?), bytes, high),
            0xB => (Op::Compare(self.source(ea, bytes)?, register(high)), bytes, 0),
            0xC => (Op::And(self.source(ea, bytes)?), bytes, high),
            0xD => (Op::Add(self.source(ea, bytes)?), bytes, high),
            _ => return None,
        };
        Some(operation(op, bytes, target))
    }

    /// Whether it changes only address registers, the PC and return addresses. Nothing, if it would
    /// make one of them depend on a variable.
    fn moves_only_addresses(&mut self, opcode: u16) -> Option<bool> {
        const NOP: u16 = 0x4E71;
        const RTS: u16 = 0x4E75;
        let (ea, high) = (opcode & 0x3F, opcode >> 9 & 7);
        let changed = match opcode {
            NOP => return Some(true),
            RTS => self.constant(0x10 | A7, 4).map(|()| A7)?,
            // BSR
            0x6100..0x6200 => A7,
            // JSR and JMP
            0x4E80..0x4F00 => self.address(ea, 4).map(|_| A7)?,
            // LINK and UNLK
            0x4E50..0x4E58 => self.use_base(opcode & 7, A7),
            0x4E58..0x4E60 => self.constant(0x10 | opcode & 7, 4).map(|()| A7)?,
            // LEA
            _ if opcode & 0xF1C0 == 0x41C0 => self.address(ea, 4).map(|_| high)?,
            // MOVEA
            _ if opcode & 0xE1C0 == 0x2040 => {
                self.constant(ea, if opcode & 0x1000 == 0 { 4 } else { 2 }).map(|()| high)?
            }
            // SUBA and ADDA
            _ if opcode & 0xB0C0 == 0x90C0 => {
                self.constant(ea, if opcode & 0x100 == 0 { 2 } else { 4 }).map(|()| high)?
            }
            // ADDQ and SUBQ
            _ if opcode & 0xF038 == 0x5008 && opcode & 0xC0 != 0xC0 => opcode & 7,
            _ => return Some(false),
        };
        self.script.bases |= 1 << changed;
        Some(true)
    }

    /// Notes that the loop depends on an address register, and gives `then`.
    fn use_base<T>(&mut self, register: u16, then: T) -> T {
        self.script.bases |= 1 << register;
        then
    }

    /// MOVE. A variable that goes to memory makes that place a variable too.
    fn copy(&mut self, opcode: u16, bytes: u32) -> Option<Operation> {
        let (source, ea) =
            (self.source(opcode & 0x3F, bytes)?, opcode >> 3 & 0x38 | opcode >> 9 & 7);
        if ea < 8 {
            return Some(operation(Op::Move(source), bytes, ea));
        }
        // The source may have moved the register that the target goes by.
        (!(0x18..0x28).contains(&(opcode & 0x3F))).then_some(())?;
        let local = Local { address: Address(self.address(ea, bytes)?).on_bus(), bytes };
        let known = self.script.locals.iter().position(|it| *it == local);
        if known.is_none() && matches!(source, Source::Constant(_)) {
            return Some(operation(Op::Compare(Source::Constant(0), source), bytes, 0));
        }
        let locals = &mut self.script.locals;
        if known.is_none() {
            let is_used = self.script.words.iter().any(|word| local.holds(word.0))
                || locals.iter().any(|it| local.holds(it.address) || it.holds(local.address));
            (bytes > 1 && !is_used && 8 + locals.len() < VARIABLES).then(|| locals.push(local))?;
        }
        Some(operation(Op::Move(source), bytes, 8 + known.unwrap_or(locals.len() - 1) as u16))
    }

    fn constant(&mut self, ea: u16, bytes: u32) -> Option<()> {
        matches!(self.source(ea, bytes)?, Source::Constant(_)).then_some(())
    }

    fn extension(&mut self, words: u32) -> Option<u32> {
        self.next = self.next.wrapping_add(2 * words);
        self.number(self.next.wrapping_sub(2 * words), 2 * words)
    }

    /// The word at an address, or the long.
    fn number(&mut self, at: u32, bytes: u32) -> Option<u32> {
        let first = u32::from(self.bus.peek(at)?);
        if bytes < 4 {
            Some(first)
        } else {
            Some(first << 16 | u32::from(self.bus.peek(at.wrapping_add(2))?))
        }
    }

    fn address(&mut self, ea: u16, bytes: u32) -> Option<u32> {
        let (here, base) = (self.next, self.core.dar[usize::from(8 | ea & 7)]);
        let at = match ea {
            0x10..0x20 => base,
            0x20..0x28 if bytes > 1 => base.wrapping_sub(bytes),
            0x28..0x30 => base.wrapping_add(self.extension(1)? as i16 as u32),
            0x38 => self.extension(1)? as i16 as u32,
            0x39 => self.extension(2)?,
            0x3A => here.wrapping_add(self.extension(1)? as i16 as u32),
            _ => return None,
        };
        Some(if ea < 0x30 { self.use_base(ea & 7, at) } else { at })
    }

    fn source(&mut self, ea: u16, bytes: u32) -> Option<Source> {
        let at = match ea {
            0x00..0x08 => return Some(Source::Variable(ea as u8, 0)),
            0x08..0x10 => {
                return Some(
                    self.use_base(ea & 7, Source::Constant(self.core.dar[usize::from(ea)])),
                );
            }
            IMMEDIATE => return self.extension(bytes.div_ceil(2)).map(Source::Constant),
            _ => Address(self.address(ea, bytes)?).on_bus(),
        };
        let shift = if bytes == 1 && at.0 % 2 == 0 { 8 } else { 0 };
        let last = at + (bytes - 1);
        let local = (8..).zip(&self.script.locals).find(|(_, it)| it.holds(at) || it.holds(last));
        if bytes > 1 && at.0 % 2 == 1 {
            None
        } else if let Some((variable, local)) = local {
            let bytes_after = (local.address.0 + local.bytes)
                .checked_sub(last.0 + 1)
                .filter(|_| local.holds(at))?;
            Some(Source::Variable(variable, 8 * bytes_after as u8))
        } else if polled_at(at.0).is_some()
            || bytes < 4 && is_steady_cia(self.bus, word_address(at.0))
        {
            Some(Source::Polled(shift))
        } else {
            Some(Source::Constant(self.number(at.0, bytes)? >> shift))
        }
    }
}
