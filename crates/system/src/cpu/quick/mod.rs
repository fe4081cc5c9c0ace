//! The commonest instructions, without the general interpreter's costs.
//!
//! Whatever is unusual, such as an odd address or tracing, is left to that: each function here
//! gives `None` before it has changed anything. A test holds every opcode equal to it.
#![expect(clippy::inline_always, reason = "calls would cost more than these instructions do")]

mod alu;
mod operands;
#[cfg(test)]
mod tests;

use m68k::CpuCore;

use self::alu::{Op, Size, compute, is_taken, shift, test};
use self::operands::{ABSOLUTE_LONG, IMMEDIATE, POST_INCREMENT, PRE_DECREMENT, Running};
use self::operands::{Order, Sample, extend, extension_words, is_alterable};
use super::bus::Bus;
use crate::{Address, Probe};

/// Code within so many bytes of the last instruction is known to be in memory.
const PAGE: u32 = 1 << 12;
const LONGEST_INSTRUCTION: u32 = 10;
const SP: usize = 15;

/// Runs the next instruction if it is one of these.
#[inline(always)]
pub(super) fn step(core: &mut CpuCore, bus: &mut Bus<impl Probe>) -> Option<()> {
    let pc = core.pc;
    let opcode = core.prefetch_queue[0];
    let is_usual = u32::from(core.prefetch_count ^ 2) | core.t1_flag | core.stopped == 0;
    if !is_usual || pc % PAGE >= PAGE - LONGEST_INSTRUCTION || bus.must_interpret(pc) {
        return None;
    }
    bus.probe().instruction(Address(pc), core.prefetch_queue);
    Running { core, bus }.run(opcode)?;
    core.ppc = pc;
    core.ir = opcode.into();
    Some(())
}

impl<P: Probe> Running<'_, '_, P> {
    #[inline(always)]
    fn run(&mut self, opcode: u16) -> Option<()> {
        let has_size = opcode & 0xC0 != 0xC0;
        match opcode >> 12 {
            0x0 if has_size => self.with_immediate(opcode),
            0x1 => self.copy(opcode, Size::BYTE),
            0x2 => self.copy(opcode, Size::LONG),
            0x3 => self.copy(opcode, Size::WORD),
            0x4 => self.miscellaneous(opcode),
            0x5 if has_size => self.add_quick(opcode),
            0x5 if opcode & 0xFF8 == 0x1C8 => self.count_down(opcode),
            0x6 => self.branch(opcode),
            0x7 if opcode & 0x100 == 0 => {
                self.core.dar[high(opcode)] = test(self.core, Size::LONG, opcode as i8 as u32);
                self.finish_after(0)
            }
            0x8 if has_size => self.with_register(opcode, Op::Or),
            0x9 if has_size => self.with_register(opcode, Op::Sub),
            0xB if has_size && opcode & 0x100 == 0 => self.with_register(opcode, Op::Compare),
            0xB if has_size && opcode & 0x38 == 0 => {
                self.modify(opcode & 7, Op::Eor, Size::of(opcode), self.core.dar[high(opcode)])
            }
            0xC if has_size => self.with_register(opcode, Op::And),
            0xD if has_size => self.with_register(opcode, Op::Add),
            0x9 | 0xB | 0xD if !has_size => self.with_address_register(opcode),
            0xE if has_size && opcode & 0x30 == 0 => {
                let (size, count, register) = (Size::of(opcode), small_number(opcode), low(opcode));
                let value = self.core.dar[register];
                self.core.dar[register] =
                    size.merge(value, shift(self.core, opcode, size, value, count));
                self.finish_after(2 * count + if size == Size::LONG { 4 } else { 2 })
            }
            _ => None,
        }
    }

    /// The last prefetch, and so many clocks of work.
    #[inline(always)]
    #[expect(clippy::unnecessary_wraps, reason = "it ends functions that may decline")]
    fn finish_after(&mut self, clocks: u32) -> Option<()> {
        self.finish();
        self.bus.idle(clocks);
        Some(())
    }

    /// MOVE and MOVEA.
    #[inline(always)]
    fn copy(&mut self, opcode: u16, size: Size) -> Option<()> {
        let (source, target) = (opcode & 0x3F, opcode >> 3 & 0x38 | opcode >> 9 & 7);
        self.check(source, size, 0)?;
        if target >= 8 {
            return self.copy_elsewhere(source, target, size);
        }
        let (value, register) = (self.operand(source, size), usize::from(target));
        self.core.dar[register] = size.merge(self.core.dar[register], test(self.core, size, value));
        self.finish_after(0)
    }

    #[inline(never)]
    fn copy_elsewhere(&mut self, source: u16, target: u16, size: Size) -> Option<()> {
        (target <= ABSOLUTE_LONG).then_some(())?;
        self.check(target, size, extension_words(source, size))?;
        let (value, from_memory) =
            (self.operand(source, size), (0x10..IMMEDIATE).contains(&source));
        if target < 0x10 {
            let value = if size == Size::WORD { extend(value as u16) } else { value };
            self.core.dar[usize::from(target)] = value;
            return self.finish_after(0);
        }
        test(self.core, size, value);
        if target >> 3 == PRE_DECREMENT {
            let address = self.decrement(target, size);
            self.finish();
            self.store(address, size, value, Order::LowFirst, Sample::Earlier);
        } else if target == ABSOLUTE_LONG && from_memory {
            // The write comes as soon as the address is in the prefetch queue.
            let address =
                u32::from(self.next_word()) << 16 | u32::from(self.core.prefetch_queue[1]);
            self.store(address, size, value, Order::HighFirst, Sample::Earlier);
            self.next_word();
            self.finish();
        } else {
            let samples = target >> 3 == POST_INCREMENT
                || size == Size::LONG && !from_memory && target < 0x38;
            let address = self.address(target, size);
            self.store(
                address,
                size,
                value,
                Order::HighFirst,
                if samples { Sample::AtLastWrite } else { Sample::Earlier },
            );
            if !samples {
                self.bus.sample_now();
            }
            self.core.prefetch_queue[0] = self.next_word();
        }
        Some(())
    }

    /// OR, SUB, CMP, AND and ADD, to or from a data register.
    #[inline(always)]
    fn with_register(&mut self, opcode: u16, op: Op) -> Option<()> {
        let (ea, size, register) = (opcode & 0x3F, Size::of(opcode), high(opcode));
        self.check(ea, size, 0)?;
        if opcode & 0x100 != 0 {
            is_alterable(ea).then_some(())?;
            return self.modify_memory(ea, op, size, self.core.dar[register], Sample::Earlier);
        } else if ea >> 3 == 1 && matches!(op, Op::Or | Op::And) {
            return None;
        }
        let (value, old) = (self.operand(ea, size), self.core.dar[register]);
        let result = compute(self.core, op, size, old, value);
        if op != Op::Compare {
            self.core.dar[register] = size.merge(old, result);
        }
        let is_quicker = op == Op::Compare || (0x10..IMMEDIATE).contains(&ea);
        self.finish_after(if size != Size::LONG {
            0
        } else if is_quicker {
            2
        } else {
            4
        })
    }

    /// SUBA, CMPA and ADDA.
    #[inline(never)]
    fn with_address_register(&mut self, opcode: u16) -> Option<()> {
        let (ea, register) = (opcode & 0x3F, 8 + high(opcode));
        let size = if opcode & 0x100 == 0 { Size::WORD } else { Size::LONG };
        self.check(ea, size, 0)?;
        let value = self.operand(ea, size);
        let value = if size == Size::WORD { extend(value as u16) } else { value };
        let old = self.core.dar[register];
        match opcode >> 12 {
            0x9 => self.core.dar[register] = old.wrapping_sub(value),
            0xD => self.core.dar[register] = old.wrapping_add(value),
            _ => _ = compute(self.core, Op::Compare, Size::LONG, old, value),
        }
        let is_quicker =
            opcode >> 12 == 0xB || size == Size::LONG && (0x10..IMMEDIATE).contains(&ea);
        self.finish_after(if is_quicker { 2 } else { 4 })
    }

    /// ORI, ANDI, SUBI, ADDI, BTST, EORI and CMPI.
    #[inline(never)]
    fn with_immediate(&mut self, opcode: u16) -> Option<()> {
        let (ea, size) = (opcode & 0x3F, Size::of(opcode));
        (ea < 8 || is_alterable(ea)).then_some(())?;
        let op = match opcode >> 8 {
            0x0 => Op::Or,
            0x2 => Op::And,
            0x4 => Op::Sub,
            0x6 => Op::Add,
            0x8 if size == Size::BYTE => {
                let bit = self.next_word() % if ea < 8 { 32 } else { 8 };
                self.core.not_z_flag = self.operand(ea, size) & 1 << bit;
                return self.finish_after(if ea < 8 { 2 } else { 0 });
            }
            0xA => Op::Eor,
            0xC => Op::Compare,
            _ => return None,
        };
        self.check(ea, size, extension_words(IMMEDIATE, size))?;
        let value = self.immediate(size);
        if matches!(op, Op::Add | Op::Sub) && ea >= 8 {
            return self.modify_memory(ea, op, size, value, Sample::AtLastWrite);
        } else if op != Op::Compare {
            return self.modify(ea, op, size, value);
        }
        let other = self.operand(ea, size);
        compute(self.core, op, size, other, value);
        self.finish_after(if ea < 8 && size == Size::LONG { 2 } else { 0 })
    }

    /// ADDQ and SUBQ.
    #[inline(always)]
    fn add_quick(&mut self, opcode: u16) -> Option<()> {
        let (ea, size, value) = (opcode & 0x3F, Size::of(opcode), small_number(opcode));
        (ea <= ABSOLUTE_LONG).then_some(())?;
        self.check(ea, size, 0)?;
        match (ea >> 3, opcode & 0x100 == 0) {
            (1, adds) => {
                let register = &mut self.core.dar[8 + low(opcode)];
                *register = register.wrapping_add(if adds { value } else { value.wrapping_neg() });
                self.finish_after(4)
            }
            (_, true) => self.modify(ea, Op::Add, size, value),
            (_, false) => self.modify(ea, Op::Sub, size, value),
        }
    }

    /// Changes a data register or memory.
    #[inline(always)]
    fn modify(&mut self, ea: u16, op: Op, size: Size, value: u32) -> Option<()> {
        let Some(&old) = self.core.dar[..8].get(usize::from(ea)) else {
            return self.modify_memory(ea, op, size, value, Sample::Earlier);
        };
        self.core.dar[usize::from(ea)] = size.merge(old, compute(self.core, op, size, old, value));
        self.finish_after(if size == Size::LONG { 4 } else { 0 })
    }

    /// Unless it samples the pins at its last write, it does so at its prefetch.
    #[inline(never)]
    #[expect(clippy::unnecessary_wraps, reason = "it ends functions that may decline")]
    fn modify_memory(
        &mut self,
        ea: u16,
        op: Op,
        size: Size,
        value: u32,
        sample: Sample,
    ) -> Option<()> {
        let address = self.address(ea, size);
        let old = self.load(address, size);
        let result = compute(self.core, op, size, old, value);
        self.finish();
        self.store(address, size, result, Order::LowFirst, sample);
        Some(())
    }

    #[inline(never)]
    fn miscellaneous(&mut self, opcode: u16) -> Option<()> {
        let (ea, register) = (opcode & 0x3F, low(opcode));
        let value = self.core.dar[register];
        let (size, result) = match opcode {
            0x4E75 => return self.return_from_call(),
            0x4EB9 => return self.call(),
            // LEA
            _ if opcode & 0x1C0 == 0x1C0 && matches!(ea, 0x10..0x18 | 0x28..0x30 | 0x38..=0x3A) => {
                self.core.dar[8 + high(opcode)] = self.address(ea, Size::LONG);
                return self.finish_after(0);
            }
            0x4A00..0x4AC0 if is_alterable(ea) => return self.test_memory(ea, Size::of(opcode)),
            // CLR, which reads first
            0x4200..0x42C0 if is_alterable(ea) => {
                self.check(ea, Size::of(opcode), 0)?;
                return self.modify_memory(ea, Op::And, Size::of(opcode), 0, Sample::Earlier);
            }
            // TST, CLR, SWAP and EXT
            0x4A00..0x4AC0 if ea < 8 => (Size::of(opcode), value),
            0x4200..0x4208 | 0x4240..0x4248 => (Size::of(opcode), 0),
            0x4840..0x4848 => (Size::LONG, value.rotate_left(16)),
            0x4880..0x4888 => (Size::WORD, value as i8 as u32),
            0x48C0..0x48C8 => (Size::LONG, extend(value as u16)),
            _ => return None,
        };
        self.core.dar[register] = size.merge(value, test(self.core, size, result));
        self.finish_after(0)
    }

    /// TST samples the pins as it reads the operand's last word.
    fn test_memory(&mut self, ea: u16, size: Size) -> Option<()> {
        self.check(ea, size, 0)?;
        let address = self.address(ea, size);
        let high = (size == Size::LONG).then(|| self.load(address, Size::WORD) << 16);
        self.bus.sample_now();
        let value = match high {
            Some(high) => high | self.load(address.wrapping_add(2), Size::WORD),
            None => self.load(address, size),
        };
        test(self.core, size, value);
        self.core.prefetch_queue[0] = self.next_word();
        Some(())
    }

    /// An address that can be jumped to with no more ado.
    #[inline(always)]
    fn target(&mut self, address: u32) -> Option<u32> {
        let is_code =
            (address ^ self.core.pc) < PAGE || address < 1 << 24 && self.bus.is_memory(address);
        (address & 1 == 0 && is_code).then_some(address)
    }

    /// Bcc and BSR.
    #[inline(always)]
    fn branch(&mut self, opcode: u16) -> Option<()> {
        let (after, is_short) = (self.core.pc.wrapping_add(2), opcode as u8 != 0);
        let offset =
            if is_short { opcode as i8 as u32 } else { extend(self.core.prefetch_queue[1]) };
        let target = self.target(after.wrapping_add(offset))?;
        if opcode >> 8 == 0x61 {
            (self.core.dar[SP] & 1 == 0).then_some(())?;
            self.bus.idle(2);
            self.push_return(self.core.pc, if is_short { 2 } else { 4 });
            self.jump(target);
        } else if is_taken(self.core, opcode >> 8) {
            self.bus.idle(2);
            self.jump(target);
        } else {
            self.bus.idle(4);
            if !is_short {
                self.next_word();
            }
        }
        self.finish_after(0)
    }

    /// DBF, until it runs out.
    #[inline(always)]
    fn count_down(&mut self, opcode: u16) -> Option<()> {
        let offset = extend(self.core.prefetch_queue[1]);
        let target = self.target(self.core.pc.wrapping_add(2).wrapping_add(offset))?;
        let counter = &mut self.core.dar[low(opcode)];
        *counter = Size::WORD.merge(*counter, (*counter as u16).checked_sub(1)?.into());
        self.bus.idle(2);
        self.jump(target);
        self.finish_after(0)
    }

    /// JSR to an absolute address.
    fn call(&mut self) -> Option<()> {
        let address = u32::from(self.look_ahead(0)?) << 16 | u32::from(self.look_ahead(1)?);
        let (site, target) = (self.core.pc, self.target(address)?);
        (self.core.dar[SP] & 1 == 0).then_some(())?;
        self.next_word();
        self.push_return(site, 6);
        self.jump(target);
        self.finish_after(0)
    }

    #[inline(never)]
    fn push_return(&mut self, site: u32, length: u32) {
        let stack = self.decrement(7, Size::LONG);
        self.store(stack, Size::LONG, site.wrapping_add(length), Order::HighFirst, Sample::Earlier);
        self.bus.probe().called(Address(site), Address(stack));
    }

    fn return_from_call(&mut self) -> Option<()> {
        let stack = Some(self.core.dar[SP]).filter(|stack| stack & 1 == 0)?;
        let [high, low] = [stack, stack.wrapping_add(2)].map(|at| self.bus.peek_settled(at));
        let target = self.target(u32::from(high?) << 16 | u32::from(low?))?;
        self.operand(0x1F, Size::LONG);
        self.jump(target);
        self.bus.probe().returned(Address(self.core.dar[SP]));
        self.finish_after(0)
    }
}

/// The register in bits 9 to 11.
#[inline(always)]
fn high(opcode: u16) -> usize {
    usize::from(opcode >> 9 & 7)
}

#[inline(always)]
fn low(opcode: u16) -> usize {
    usize::from(opcode & 7)
}

/// The number from 1 to 8 in bits 9 to 11.
#[inline(always)]
fn small_number(opcode: u16) -> u32 {
    (high(opcode) as u32 + 7) % 8 + 1
}
