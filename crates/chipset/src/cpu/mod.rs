//! A 68000 on the chip bus. The `m68k` crate runs the instructions; time is ours.

mod board;
mod bus;
mod context;
mod error;
mod later;
mod mend;
mod quick;
mod spin;

use std::fmt;

use blitbob_blitter::{ChipAddr, Slots};
use m68k::{AddressBus, CpuCore, CpuType, StepResult};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::board::Board;
use self::bus::{Bare, Bus, CHIP_SPACE};
pub use self::context::Context;
pub use self::error::CpuError;
pub use self::later::LaterInstruction;
use crate::beam::NEVER;
use crate::interrupts::PIN_DELAY;
use crate::log::Instruction;
use crate::{Chipset, Event, Origin};

/// From a change of the pins to the start of a stopped 68000's interrupt sequence.
const WAKE_UP: Slots = Slots(2);
const FIRST_AUTOVECTOR: u32 = 24;
/// Compiled waits keep what they poll in a local, within so many bytes of the stack pointer.
const STACK_FRAME: u32 = 256;
const TRACE: u16 = 1 << 15;

/// Why a 68000 hands back to its host early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It has run a line-A instruction at this address, which the [`Board`] calls a trap.
    Trap(ChipAddr),
    /// It is about to run an instruction that it was to stop at.
    Reached(ChipAddr),
}

/// A subroutine for [`Cpu::call`], and what it is given.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subroutine {
    /// Its first instruction.
    pub entry: ChipAddr,
    /// The top of its stack. The four bytes from here must be RAM too.
    pub stack: ChipAddr,
    /// D0 to D7, then A0 to A6.
    pub registers: [u32; 15],
}

impl Subroutine {
    /// A routine that starts with all other registers zero.
    pub fn new(entry: ChipAddr, stack: ChipAddr) -> Self {
        Self { entry, stack, registers: [0; 15] }
    }
}

/// A 68000.
///
/// ```
/// use blitbob_blitter::{ChipAddr, Slots};
/// use blitbob_chipset::{Chipset, Config, Cpu};
///
/// let mut chips = Chipset::new(Config::default());
/// chips.ram_mut().set_long(ChipAddr(0x1000), 0x5280_60FC); // addq.l #1,d0; bra.s *-2
/// let mut cpu = Cpu::new(ChipAddr(0x1000), ChipAddr(0x8000));
/// cpu.run_until(&mut chips, Slots(200))?;
/// assert_eq!(cpu.registers()[0], 22); // nine slots a round, after the first two fetches
/// # Ok::<(), blitbob_chipset::CpuError>(())
/// ```
pub struct Cpu {
    core: Box<CpuCore>,
    /// The interrupt level that the last instruction sampled.
    level: u8,
    loops: Box<spin::Loops>,
}

impl Cpu {
    /// A 68000 about to run the code at `entry`, with SR = $2000 and the other registers zero.
    pub fn new(entry: ChipAddr, stack: ChipAddr) -> Self {
        let mut context = Context { pc: entry.0, sr: 0x2000, ..Context::default() };
        context.registers[15] = stack.0;
        Self::from_context(&context)
    }

    #[doc(hidden)]
    pub fn from_context(context: &Context) -> Self {
        let mut cpu = Self { core: Box::new(CpuCore::new()), level: 0, loops: Box::default() };
        cpu.core.set_cpu_type(CpuType::M68000);
        cpu.set_context(context);
        cpu
    }

    #[doc(hidden)]
    pub fn context(&self) -> Context {
        Context::of(&self.core, self.level)
    }

    #[doc(hidden)]
    pub fn set_context(&mut self, context: &Context) {
        context.put_into(&mut self.core);
        self.level = context.level & 7;
    }

    /// The next instruction.
    pub fn pc(&self) -> ChipAddr {
        ChipAddr(self.core.pc)
    }

    /// D0 to D7, then A0 to A7.
    pub fn registers(&self) -> [u32; 16] {
        self.core.dar
    }

    /// Runs the 68000 and the chips until the first instruction that ends at or after `time`.
    pub fn run_until(&mut self, chips: &mut Chipset, time: Slots) -> Result<(), CpuError> {
        while chips.cpu_ready() < time {
            self.run_on(chips, &mut Bare, time, &[])?;
            chips.run_until(chips.cpu_ready().min(time));
        }
        chips.run_until(time);
        Ok(())
    }

    /// The same on a board, and no further than the end of the frame or an instruction of `stop_at`.
    #[doc(hidden)]
    pub fn run_on(
        &mut self,
        chips: &mut Chipset,
        board: &mut dyn Board,
        time: Slots,
        stop_at: &[ChipAddr],
    ) -> Result<Option<Pause>, CpuError> {
        let (frame, mut bus) = (chips.beam.frame, Bus::new(chips, board, time));
        let (watched, hurries) = (bus.chips.log.profiles, bus.hurries && stop_at.is_empty());
        let mut outcome = Ok(None);
        while bus.chips.cpu_ready < bus.end {
            let (pc, end) = (self.core.pc, bus.end);
            if !hurries || self.is_interrupted() || self.quick_step(&mut bus).is_none() {
                outcome = if watched {
                    self.go_on_watched(&mut bus, end, stop_at)
                } else {
                    self.go_on(&mut bus, end, stop_at)
                };
                if !matches!(outcome, Ok(None)) {
                    break;
                }
            }
            if hurries {
                self.spin_after(&mut bus, pc);
            }
        }
        let end = bus.end;
        drop(bus);
        if matches!(outcome, Ok(None)) && chips.beam.frame == frame {
            chips.advance(end);
        }
        chips.level_blitter();
        outcome
    }

    /// Takes an interrupt, sleeps, or runs an instruction.
    #[inline(never)]
    fn go_on(
        &mut self,
        bus: &mut Bus,
        end: Slots,
        stop_at: &[ChipAddr],
    ) -> Result<Option<Pause>, CpuError> {
        if self.is_interrupted() {
            self.take_interrupt(bus).map(|()| None)
        } else if self.is_asleep() {
            self.sleep(bus.chips, end);
            bus.look_ahead();
            Ok(None)
        } else if stop_at.contains(&self.pc()) {
            Ok(Some(Pause::Reached(self.pc())))
        } else {
            self.step(bus)
        }
    }

    /// The same, with an entry in the log.
    #[inline(never)]
    fn go_on_watched(
        &mut self,
        bus: &mut Bus,
        end: Slots,
        stop_at: &[ChipAddr],
    ) -> Result<Option<Pause>, CpuError> {
        let (start, stack, pc) = (bus.chips.cpu_ready(), self.core.sp(), self.pc());
        let (interrupts, depth) = (self.is_interrupted(), bus.chips.log.calls.interrupts());
        let stopped = self.is_asleep() && !interrupts;
        let state = self.core.dar.iter().fold(0, |state: u32, word| state.rotate_left(5) ^ word);
        bus.begin_instruction();
        bus.polled = None;
        bus.digest = 0;
        bus.chips.log.device = None;
        let outcome = self.go_on(bus, end, stop_at);
        if matches!(outcome, Ok(Some(Pause::Reached(_)))) {
            return outcome;
        }
        let stores = bus.first_write.is_some() && bus.written.abs_diff(stack) > STACK_FRAME;
        bus.chips.log.events.push(Event::Ran(Instruction {
            address: if interrupts {
                self.pc()
            } else if stopped {
                ChipAddr(self.core.ppc)
            } else {
                pc
            },
            start,
            end: bus.chips.cpu_ready(),
            unhindered: Slots((bus.clocks / 2).into()),
            polled: bus.polled,
            device: bus.chips.log.device,
            stores: stores.then_some(ChipAddr(bus.written & 0xFF_FFFF)),
            written: bus.digest,
            stopped,
            interrupts,
            stack: ChipAddr(stack),
            state,
            depth: depth.saturating_add(interrupts.into()),
        }));
        outcome
    }

    #[inline]
    fn is_asleep(&self) -> bool {
        self.core.is_stopped() && self.core.is_supervisor()
    }

    /// Runs a subroutine to its RTS, with interrupts masked. It has a 68000 of its own, so a
    /// program that it interrupts keeps its registers.
    pub fn call(chips: &mut Chipset, routine: &Subroutine, budget: Slots) -> Result<(), CpuError> {
        Self::call_on(chips, &mut Bare, routine, budget)
    }

    /// The same on a board, whose traps it cannot use.
    #[doc(hidden)]
    pub fn call_on(
        chips: &mut Chipset,
        board: &mut dyn Board,
        routine: &Subroutine,
        budget: Slots,
    ) -> Result<(), CpuError> {
        // It returns to the word above its stack, which is fetched but never run.
        let Subroutine { entry, stack, registers } = *routine;
        let mut context = Context { pc: entry.0, sr: 0x2700, ..Context::default() };
        context.registers[..15].copy_from_slice(&registers);
        context.registers[15] = stack.0.wrapping_sub(4);
        chips.ram_mut().set_long(ChipAddr(context.registers[15]), stack.0);
        let (mut cpu, deadline) = (Self::from_context(&context), chips.cpu_ready() + budget);
        let (mut bus, mut outcome) = (Bus::new(chips, board, NEVER), Ok(None));
        while cpu.pc() != stack && outcome.is_ok() {
            outcome =
                if bus.chips.cpu_ready() > deadline || cpu.core.is_stopped() || outcome != Ok(None)
                {
                    Err(CpuError::NoReturn { pc: ChipAddr(cpu.core.ppc), entry, budget })
                } else {
                    cpu.step(&mut bus)
                };
        }
        drop(bus);
        chips.level_blitter();
        outcome.map(drop)
    }

    #[inline]
    fn is_interrupted(&self) -> bool {
        u32::from(self.level) << 8 > self.core.int_mask
    }

    /// Waits in STOP, in leaps too short for an interrupt to reach the pins unseen.
    fn sleep(&mut self, chips: &mut Chipset, time: Slots) {
        chips.advance(chips.cpu_ready());
        let now = chips.now();
        let quiet = now + chips.blitter_quiet_for();
        self.level = chips.interrupts.pins(now);
        if self.is_interrupted() {
            return chips.delay(WAKE_UP);
        }
        let soonest = if chips.interrupts.pins_will_change(now) {
            now + Slots(1)
        } else {
            quiet.min(chips.beam.frame_end).min(chips.due).min(chips.beam.line_end()).max(now)
                + PIN_DELAY
        };
        chips.advance(soonest.min(time));
    }

    fn take_interrupt(&mut self, bus: &mut Bus) -> Result<(), CpuError> {
        let (core, level) = (&mut self.core, self.level);
        let (pc, sr) = (core.pc, core.get_sr());
        bus.chips.log.origin = Origin::Cpu(ChipAddr(pc));
        core.ppc = pc;
        core.stopped = 0;
        core.set_sr(sr & 0x00FF | 0x2000 | u16::from(level) << 8);
        let stack = core.sp().wrapping_sub(6);
        core.set_sp(stack);
        if stack % 2 == 1 {
            return Err(CpuError::Halted { pc: ChipAddr(pc) });
        }
        bus.chips.log.calls.enter(None, stack);
        bus.begin_instruction();
        bus.sync(6);
        bus.write_word(stack.wrapping_add(4), pc as u16);
        // The acknowledge takes no slot of the chip bus.
        bus.sync(8);
        bus.write_word(stack, sr);
        bus.write_word(stack.wrapping_add(2), (pc >> 16) as u16);
        core.jump_vector(bus, FIRST_AUTOVECTOR + u32::from(level));
        self.level = bus.level();
        self.check(bus, ChipAddr(pc))
    }

    #[inline]
    fn step(&mut self, bus: &mut Bus) -> Result<Option<Pause>, CpuError> {
        let (pc, core) = (self.pc(), &mut *self.core);
        bus.chips.log.origin = Origin::Cpu(pc);
        if pc.0 < CHIP_SPACE {
            bus.chips.note_instruction(pc, Origin::Cpu(pc));
        }
        let opcode = match core.prefetch_count {
            0 => bus.peek_settled(pc.0).unwrap_or(0),
            _ => core.prefetch_queue[0],
        };
        later::check_operands(bus, pc.0, opcode, &core.dar);
        bus.begin_instruction();
        let clocks = match core.step(bus) {
            StepResult::Ok { cycles } => cycles,
            StepResult::AlineTrap { .. } if bus.board.is_trap(pc) => {
                return Ok(Some(Pause::Trap(pc)));
            }
            StepResult::Stopped => return Err(CpuError::Halted { pc }),
            other => take_exception(core, bus, other),
        };
        // Some instructions report internal clocks only in their total.
        bus.sync(std::mem::take(&mut core.pending_sync_clocks));
        bus.sync((clocks.max(0) as u32).saturating_sub(bus.clocks));
        let opcode = core.ir as u16;
        mend::after(core, bus, opcode);
        follow_calls(core, bus, pc, opcode);
        self.level = bus.level();
        if self.core.last_exception_vector.is_some()
            || (self.core.pc ^ pc.0) >> 12 != 0
            || self.core.stopped != 0
        {
            self.check(bus, pc)?;
        }
        Ok(None)
    }

    /// Whether the code can go on after the instruction at `pc`.
    fn check(&mut self, bus: &mut Bus, pc: ChipAddr) -> Result<(), CpuError> {
        let target = ChipAddr(self.core.pc & 0xFF_FFFF);
        match self.core.last_exception_vector.take() {
            _ if self.core.is_halted() => Err(CpuError::Halted { pc }),
            Some(vector) if target.0 == 0 => Err(CpuError::NoHandler { pc, vector }),
            _ if bus.peek(target.0).is_none() => Err(CpuError::LeftRam { pc, target }),
            _ => Ok(()),
        }
    }
}

/// The exceptions that the crate leaves to its host.
#[cold]
fn take_exception(core: &mut CpuCore, bus: &mut Bus, cause: StepResult) -> i32 {
    match cause {
        StepResult::AlineTrap { .. } => core.take_aline_exception(bus),
        StepResult::FlineTrap { .. } => core.take_fline_exception(bus),
        StepResult::TrapInstruction { trap_num } => {
            // A TRAP has run, so it is traced before its handler begins.
            let traced = core.get_sr() & TRACE != 0;
            core.take_trap_exception(bus, trap_num)
                + if traced { core.exception_trace(bus) } else { 0 }
        }
        _ => core.take_illegal_exception(bus),
    }
}

#[inline]
fn follow_calls(core: &CpuCore, bus: &mut Bus, pc: ChipAddr, opcode: u16) {
    const BSR: u16 = 0x6100;
    const JSR: u16 = 0x4E80;
    const RTE: u16 = 0x4E73;
    const RTS: u16 = 0x4E75;
    let calls = &mut bus.chips.log.calls;
    match opcode {
        RTS => calls.unwind(core.sp()),
        RTE => calls.leave_interrupt(core.dar_save[15]),
        _ if opcode & 0xFF00 == BSR || opcode & 0xFFC0 == JSR => calls.enter(Some(pc), core.sp()),
        _ => {}
    }
}

impl Clone for Cpu {
    fn clone(&self) -> Self {
        Self::from_context(&self.context())
    }
}

impl fmt::Debug for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context().fmt(f)
    }
}

impl Serialize for Cpu {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.context().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Cpu {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Context::deserialize(deserializer).map(|context| Self::from_context(&context))
    }
}
