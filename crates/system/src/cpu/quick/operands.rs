//! The instruction stream and effective addresses, for the short path.
//!
//! An effective address is the six bits of its mode and register, as most opcodes end.

use m68k::CpuCore;

use super::alu::Size;
use crate::Probe;
use crate::cpu::bus::Bus;
use crate::cpu::later;

pub(super) const POST_INCREMENT: u16 = 3;
pub(super) const PRE_DECREMENT: u16 = 4;
pub(super) const ABSOLUTE_LONG: u16 = 0x39;
pub(super) const IMMEDIATE: u16 = 0x3C;

/// Which word of a long is written first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    HighFirst,
    LowFirst,
}

/// When an instruction that writes samples the interrupt pins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sample {
    Earlier,
    AtLastWrite,
}

/// An instruction in progress. The core's PC is the address before the word that it has prefetched.
pub(super) struct Running<'a, 'b, P: Probe> {
    pub core: &'a mut CpuCore,
    pub bus: &'a mut Bus<'b, P>,
}

#[inline(always)]
pub(super) fn extend(word: u16) -> u32 {
    word as i16 as u32
}

/// Whether it is memory that can be written.
#[inline(always)]
pub(super) fn is_alterable(ea: u16) -> bool {
    (0x10..=ABSOLUTE_LONG).contains(&ea)
}

/// How many words follow the opcode for it.
#[inline(always)]
pub(super) fn extension_words(ea: u16, size: Size) -> u32 {
    u32::from(ea >= 0x28) + u32::from(ea == ABSOLUTE_LONG || ea == IMMEDIATE && size == Size::LONG)
}

impl<P: Probe> Running<'_, '_, P> {
    /// Takes the prefetched word, and fetches the next.
    #[inline(always)]
    pub fn next_word(&mut self) -> u16 {
        self.core.pc = self.core.pc.wrapping_add(2);
        let next = self.bus.fetch(self.core.pc.wrapping_add(2));
        std::mem::replace(&mut self.core.prefetch_queue[1], next)
    }

    /// The last prefetch, which brings the next opcode forward. The pins are sampled as it is due.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.bus.sample_now();
        self.core.prefetch_queue[0] = self.next_word();
    }

    /// The first of a jump's two prefetches.
    #[inline(always)]
    pub fn jump(&mut self, target: u32) {
        self.core.pc = target.wrapping_sub(2);
        self.core.prefetch_queue[1] = self.bus.fetch(target);
    }

    #[inline(always)]
    pub fn immediate(&mut self, size: Size) -> u32 {
        let first = self.next_word().into();
        if size == Size::LONG { first << 16 | u32::from(self.next_word()) } else { first }
    }

    /// The extension word after so many others, before it is fetched.
    #[inline(always)]
    pub fn look_ahead(&mut self, words: u32) -> Option<u16> {
        match words {
            0 => Some(self.core.prefetch_queue[1]),
            _ => self.bus.peek_settled(self.core.pc.wrapping_add(2 + 2 * words)),
        }
    }

    /// Nothing if there is no such mode, or if it would be an address error. So many extension
    /// words come `before` its own.
    #[inline(always)]
    pub fn check(&mut self, ea: u16, size: Size, before: u32) -> Option<()> {
        let base = self.core.dar[usize::from(8 | ea & 7)];
        let address = match ea {
            0x08..0x10 if size == Size::BYTE => 1,
            0x00..0x10 | IMMEDIATE => 0,
            0x3D.. => 1,
            _ if size == Size::BYTE => 0,
            0x10..0x28 => base,
            _ => {
                let word = self.look_ahead(before + u32::from(ea == ABSOLUTE_LONG))?;
                let is_indexed = ea >> 3 == 6 || ea == 0x3B;
                let index = if is_indexed { self.core.dar[usize::from(word >> 12)] } else { 0 };
                u32::from(word) ^ index ^ if ea < 0x38 { base } else { 0 }
            }
        };
        (address & 1 == 0).then_some(())
    }

    /// The address of a memory operand, with the time that working it out takes.
    #[inline(always)]
    pub fn address(&mut self, ea: u16, size: Size) -> u32 {
        let register = usize::from(8 | ea & 7);
        let base = self.core.dar[register];
        match ea >> 3 {
            2 => base,
            POST_INCREMENT => {
                self.core.dar[register] = base.wrapping_add(step(register, size));
                base
            }
            5 => base.wrapping_add(extend(self.next_word())),
            _ => self.rarer_address(ea, size),
        }
    }

    #[inline(never)]
    fn rarer_address(&mut self, ea: u16, size: Size) -> u32 {
        let register = usize::from(8 | ea & 7);
        let base = if ea < 0x38 { self.core.dar[register] } else { self.core.pc.wrapping_add(2) };
        match ea {
            0x20..0x28 => {
                self.bus.idle(2);
                self.decrement(ea, size)
            }
            0x38 => extend(self.next_word()),
            ABSOLUTE_LONG => self.immediate(Size::LONG),
            0x3A => base.wrapping_add(extend(self.next_word())),
            _ => {
                self.bus.idle(2);
                let word = self.next_word();
                later::check_index(self.bus, word, &self.core.dar);
                let index = self.core.dar[usize::from(word >> 12)];
                let index = if word & 0x800 == 0 { extend(index as u16) } else { index };
                base.wrapping_add(index).wrapping_add(word as i8 as u32)
            }
        }
    }

    #[inline(always)]
    pub fn decrement(&mut self, ea: u16, size: Size) -> u32 {
        let register = usize::from(8 | ea & 7);
        self.core.dar[register] = self.core.dar[register].wrapping_sub(step(register, size));
        self.core.dar[register]
    }

    /// The value of any operand. Bits above its size may be set.
    #[inline(always)]
    pub fn operand(&mut self, ea: u16, size: Size) -> u32 {
        if ea < 0x10 { self.core.dar[usize::from(ea)] } else { self.fetched_operand(ea, size) }
    }

    #[inline(never)]
    fn fetched_operand(&mut self, ea: u16, size: Size) -> u32 {
        if ea == IMMEDIATE {
            return self.immediate(size);
        }
        let address = self.address(ea, size);
        self.load(address, size)
    }

    #[inline(always)]
    pub fn load(&mut self, address: u32, size: Size) -> u32 {
        let word = u32::from(self.bus.read(address));
        match size {
            Size::LONG => word << 16 | u32::from(self.bus.read(address.wrapping_add(2))),
            Size::BYTE if address & 1 == 0 => word >> 8,
            _ => word,
        }
    }

    /// Writes a byte, a word or a long.
    #[inline(always)]
    pub fn store(&mut self, address: u32, size: Size, value: u32, order: Order, sample: Sample) {
        let low = (address.wrapping_add(2), value as u16, !0);
        let high = (address, (value >> 16) as u16, !0);
        let (address, word, lanes) = match size {
            Size::LONG => {
                let ((address, word, lanes), last) =
                    if order == Order::LowFirst { (low, high) } else { (high, low) };
                self.bus.store(address, word, lanes);
                last
            }
            Size::WORD => (address, value as u16, !0),
            _ => (address, u16::from(value as u8) * 0x0101, 0xFF00 >> (8 * (address & 1))),
        };
        if sample == Sample::AtLastWrite {
            self.bus.sample_now();
        }
        self.bus.store(address, word, lanes);
    }
}

/// The stack pointer stays even.
#[inline(always)]
fn step(register: usize, size: Size) -> u32 {
    size.bytes().max(if register == 15 { 2 } else { 1 })
}
