//! The instruction stream and the operands, for the short path.

use blitbob_blitter::Slots;
use blitbob_chipset::Pace;
use m68k::CpuCore;

use super::alu::Size;
use super::decode::{Decoded, Mode, Operand};
use crate::cpu::bus::{Bus, read_of};
use crate::cpu::later;
use crate::{Address, Probe};

/// Code within so many bytes of the last instruction is known to be in memory.
const PAGE: u32 = 1 << 12;

/// Which word of a long is written first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    HighFirst,
    LowFirst,
}

/// The 68000 in a run of instructions. What each of them changes is taken out of the core and the
/// bus, so that it can stay in the host's registers. If it `IS_WATCHED`, the bus's usage is kept.
pub(super) struct Stream<'a, 'b, P: Probe, const IS_WATCHED: bool> {
    pub core: &'a mut CpuCore,
    pub bus: &'a mut Bus<'b, P>,
    pace: Pace,
    /// What it last read or wrote.
    bus_word: u16,
    /// The address before the word that is prefetched.
    pub pc: u32,
    pub opcode: u16,
    pub prefetched: u16,
}

#[inline(always)]
pub(super) fn extend(word: u16) -> u32 {
    word as i16 as u32
}

impl<'a, 'b, P: Probe, const IS_WATCHED: bool> Stream<'a, 'b, P, IS_WATCHED> {
    #[inline(always)]
    pub fn new(core: &'a mut CpuCore, bus: &'a mut Bus<'b, P>) -> Self {
        let [opcode, prefetched] = core.prefetch_queue;
        let (pace, bus_word) = (bus.chips.lend_pace(), bus.chips.bus_word());
        Self { pace, bus_word, pc: core.pc, opcode, prefetched, core, bus }
    }

    /// Brings the core and the bus up to date.
    #[inline(always)]
    pub fn put_back(&mut self) {
        self.core.pc = self.pc;
        self.core.prefetch_queue = [self.opcode, self.prefetched];
        self.bus.chips.take_pace(&self.pace);
        self.bus.chips.leave_on_bus(self.bus_word);
    }

    /// When its next access is due.
    #[inline(always)]
    pub fn time(&self) -> Slots {
        self.pace.time()
    }

    #[inline(always)]
    pub fn register(&mut self, number: u8) -> &mut u32 {
        &mut self.core.dar[usize::from(number % 16)]
    }

    #[inline(always)]
    fn spend(&mut self, clocks: u32) {
        if IS_WATCHED {
            self.bus.usage.spend(clocks);
        }
    }

    /// Lets so many slots pass off the bus.
    #[inline(always)]
    pub fn pause(&mut self, slots: u32) {
        self.spend(2 * slots);
        self.pace.pause(slots);
    }

    /// The interrupt pins are sampled now, unless they are again later in the instruction.
    #[inline(always)]
    pub fn sample(&mut self) {
        self.bus.sample = self.time();
    }

    #[inline(always)]
    pub fn fetch(&mut self, address: u32) -> u16 {
        let access = read_of(address, self.time());
        self.bus.probe().fetch(access);
        self.word(address)
    }

    #[inline(always)]
    fn word(&mut self, address: u32) -> u16 {
        self.spend(4);
        self.bus_word = self.bus.clear_word(&mut self.pace, Address(address)).unwrap_or_else(
            #[inline(always)]
            || {
                std::hint::cold_path();
                self.bus.chips.leave_on_bus(self.bus_word);
                let (time, word) = self.bus.word_at(self.pace.time(), address);
                self.bus.chips.renew_pace(&mut self.pace, time);
                word
            },
        );
        self.bus_word
    }

    /// Takes the prefetched word, and fetches the next.
    #[inline(always)]
    pub fn next_word(&mut self) -> u16 {
        self.pc = self.pc.wrapping_add(2);
        let next = self.fetch(self.pc.wrapping_add(2));
        std::mem::replace(&mut self.prefetched, next)
    }

    /// The last prefetch, which brings the next opcode forward.
    #[inline(always)]
    pub fn finish(&mut self) {
        self.opcode = self.next_word();
    }

    /// The first of a jump's two prefetches.
    #[inline(always)]
    pub fn jump(&mut self, target: u32) {
        self.pc = target.wrapping_sub(2);
        self.prefetched = self.fetch(target);
    }

    /// The address, if it can be jumped to with no more ado.
    #[inline(always)]
    pub fn code_at(&mut self, address: u32) -> Option<u32> {
        let is_code =
            (address ^ self.pc) < PAGE || address < 1 << 24 && self.bus.is_memory(address);
        (address & 1 == 0 && is_code).then_some(address)
    }

    /// The extension word after so many others, before it is fetched.
    #[inline(always)]
    pub fn look_ahead(&mut self, words: u32) -> Option<u16> {
        match words {
            0 => Some(self.prefetched),
            _ => self.bus.peek_settled(self.pc.wrapping_add(2 + 2 * words)),
        }
    }

    /// Nothing if the target's address is odd, and must not be.
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "only the fields in use are loaded")]
    #[inline(always)]
    pub fn check_target(&mut self, decoded: &Decoded) -> Option<()> {
        let (base, before) = (*self.register(decoded.target.number), decoded.source.mode);
        let address = match decoded.target.mode {
            _ if decoded.size == Size::BYTE => 0,
            Mode::Indirect | Mode::PostIncrement | Mode::PreDecrement | Mode::Push => base,
            mode => {
                let word =
                    self.look_ahead(before.extension_words() + mode.extension_words() - 1)?;
                match mode {
                    Mode::Displacement => base ^ u32::from(word),
                    Mode::Indexed => base ^ self.index(word),
                    Mode::PcIndexed => self.index(word),
                    _ => word.into(),
                }
            }
        };
        (address & 1 == 0).then_some(())
    }

    /// What an index's extension word adds.
    #[inline(always)]
    pub fn index(&self, word: u16) -> u32 {
        let index = self.core.dar[usize::from(word >> 12)];
        let index = if word & 0x800 == 0 { extend(index as u16) } else { index };
        index.wrapping_add(word as i8 as u32)
    }

    /// The address of a memory operand, with the time that working it out takes. Nothing has been
    /// done if it is not `allowed`.
    #[inline(always)]
    pub fn address(
        &mut self,
        Operand { mode, number }: Operand,
        size: Size,
        allowed: impl Fn(u32) -> Option<u32>,
    ) -> Option<u32> {
        let (base, here) = (*self.register(number), self.pc.wrapping_add(2));
        let address = match mode {
            Mode::PostIncrement => {
                *self.register(number) = allowed(base)?.wrapping_add(size.bytes());
                return Some(base);
            }
            Mode::PreDecrement | Mode::Push => {
                *self.register(number) = allowed(base.wrapping_sub(size.bytes()))?;
                self.pause((mode == Mode::PreDecrement).into());
                return Some(*self.register(number));
            }
            Mode::Displacement => allowed(base.wrapping_add(extend(self.prefetched)))?,
            Mode::PcDisplacement => allowed(here.wrapping_add(extend(self.prefetched)))?,
            Mode::AbsoluteWord => allowed(extend(self.prefetched))?,
            Mode::AbsoluteLong | Mode::EarlyAbsoluteLong => {
                if allowed(1).is_none() {
                    allowed(self.look_ahead(1)?.into())?;
                }
                let address = u32::from(self.next_word()) << 16 | u32::from(self.prefetched);
                if mode == Mode::EarlyAbsoluteLong {
                    return Some(address);
                }
                address
            }
            Mode::Indexed | Mode::PcIndexed => {
                let base = if mode == Mode::Indexed { base } else { here };
                let address = allowed(base.wrapping_add(self.index(self.prefetched)))?;
                later::check_index(self.bus, self.prefetched, &self.core.dar);
                self.pause(1);
                address
            }
            _ => return allowed(base),
        };
        self.next_word();
        Some(address)
    }

    /// The value of a source, of which bits above its size may be set. Nothing has been done if its
    /// address is odd, and must not be.
    #[expect(clippy::trivially_copy_pass_by_ref, reason = "only the fields in use are loaded")]
    #[inline(always)]
    pub fn source(&mut self, Decoded { source, size, .. }: &Decoded) -> Option<u32> {
        Some(match source.mode {
            Mode::Register => *self.register(source.number),
            Mode::Quick => source.number as i8 as u32,
            Mode::ImmediateWord => self.next_word().into(),
            Mode::ImmediateLong => u32::from(self.next_word()) << 16 | u32::from(self.next_word()),
            _ => {
                let is_allowed = |address: &u32| address & 1 == 0 || *size == Size::BYTE;
                let address = self.address(*source, *size, |it| Some(it).filter(is_allowed))?;
                self.load(address, *size)
            }
        })
    }

    #[inline(always)]
    fn read(&mut self, address: u32) -> u16 {
        let access = read_of(address, self.time());
        self.bus.probe().access(access);
        self.word(address)
    }

    /// Reads a byte, a word or a long. It samples the pins at the last word.
    #[inline(always)]
    pub fn load(&mut self, address: u32, size: Size) -> u32 {
        if size == Size::LONG {
            let high = self.read(address);
            self.sample();
            return u32::from(high) << 16 | u32::from(self.read(address.wrapping_add(2)));
        }
        self.sample();
        let word = u32::from(self.read(address));
        if size == Size::BYTE && address & 1 == 0 { word >> 8 } else { word }
    }

    #[inline(always)]
    fn write(&mut self, address: u32, word: u16, lanes: u16) {
        self.spend(4);
        if IS_WATCHED {
            self.bus.usage.note_store(Address(address), word);
        }
        self.bus.chips.set_time(self.time());
        self.bus.store(address, word, lanes);
        self.bus.chips.follow_with_pace(&mut self.pace, self.bus.chips.time());
        self.bus_word = word;
    }

    /// Writes a byte, a word or a long, and gives the time at which the last word was due.
    #[inline(always)]
    pub fn store(&mut self, address: u32, size: Size, value: u32, order: Order) -> Slots {
        let (high, low) =
            ((address, (value >> 16) as u16), (address.wrapping_add(2), value as u16));
        let ((address, word), lanes) = match size {
            Size::LONG => {
                let (first, last) =
                    if order == Order::LowFirst { (low, high) } else { (high, low) };
                self.write(first.0, first.1, !0);
                (last, !0)
            }
            Size::WORD => ((address, value as u16), !0),
            _ => ((address, u16::from(value as u8) * 0x0101), 0xFF00 >> (8 * (address & 1))),
        };
        let due = self.time();
        self.write(address, word, lanes);
        due
    }
}
