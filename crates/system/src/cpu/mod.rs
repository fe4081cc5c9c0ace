//! A 68000. The `m68k` crate runs the instructions; time is ours.
//!
//! Two fast paths give the same results sooner: `quick` for the commonest instructions, and `skip`
//! for waiting loops.

mod bus;
mod context;
mod error;
mod later;
mod mend;
mod quick;
mod skip;
mod watch;

use std::fmt;

use blitbob_blitter::{ChipAddr, Slots};
use blitbob_chipset::Interest;
use m68k::{AddressBus, CpuCore, CpuType, StepResult};

pub(crate) use self::bus::Bus;
use self::bus::Code;
pub use self::context::Context;
pub use self::error::CpuError;
pub use self::later::LaterInstruction;
use self::quick::End;
use self::skip::Loops;
use self::watch::Begun;
use crate::{Address, InstructionKind, NO_HANDLER, Probe, STAND_IN, Stop};

/// From a change of the pins to the start of a stopped 68000's interrupt sequence.
const WAKE_UP: Slots = Slots(2);
const FIRST_AUTOVECTOR: u32 = 24;
/// Compiled waits keep what they poll in a local, within so many bytes of the stack pointer.
const STACK_FRAME: u32 = 256;
const STOP_BYTES: u32 = 4;
const TRACE: u16 = 1 << 15;

/// Going on, or why not.
type Outcome = Result<(), Stop>;

/// A subroutine for [`Amiga::call`](crate::Amiga::call), and what it is given.
#[derive(Clone, Copy, Debug)]
pub struct Subroutine {
    /// Its first instruction.
    pub entry: Address,
    /// The top of its stack. The four bytes from here must be RAM too.
    pub stack: ChipAddr,
    /// D0 to D7, then A0 to A6.
    pub registers: [u32; 15],
}

/// A 68000.
pub struct Cpu {
    core: Box<CpuCore>,
    /// The interrupt level that the last instruction sampled.
    level: u8,
    /// A run has stopped at the next instruction, so the next run must not.
    is_at_breakpoint: bool,
    loops: Box<Loops>,
}

impl Cpu {
    pub(crate) fn new(context: &Context) -> Self {
        let mut cpu = Self {
            core: Box::new(CpuCore::new()),
            level: 0,
            is_at_breakpoint: false,
            loops: Box::default(),
        };
        cpu.core.set_cpu_type(CpuType::M68000);
        cpu.set_context(context);
        cpu
    }

    /// All its registers.
    pub fn context(&self) -> Context {
        Context::of(&self.core, self.level)
    }

    pub(crate) fn set_context(&mut self, context: &Context) {
        self.is_at_breakpoint &= context.pc == self.core.pc;
        context.put_into(&mut self.core);
        self.level = context.level & 7;
    }

    pub(crate) fn leave_breakpoint(&mut self) {
        self.is_at_breakpoint = true;
    }

    /// Whether it goes on with the instruction at its PC, rather than sleep or take an interrupt.
    pub fn is_at_instruction(&self) -> bool {
        !self.is_interrupted() && !self.core.is_stopped()
    }

    /// The next instruction.
    pub fn pc(&self) -> Address {
        Address(self.core.pc)
    }

    /// D0 to D7, then A0 to A7.
    pub fn registers(&self) -> [u32; 16] {
        self.core.dar
    }

    /// Runs until the bus's time or frame is over, unless something stops it before.
    pub(crate) fn run(&mut self, mut bus: Bus<impl Probe>) -> Option<Stop> {
        let is_watched = bus.probe().wants().has(Interest::TIMES);
        let outcome =
            if is_watched { self.run_on::<true>(&mut bus) } else { self.run_on::<false>(&mut bus) };
        let stop = outcome.err().or(bus.watched.map(Stop::Watch));
        if stop.is_none() {
            bus.chips.finish();
        }
        stop
    }

    #[inline(never)]
    fn run_on<const IS_WATCHED: bool>(&mut self, bus: &mut Bus<impl Probe>) -> Outcome {
        if self.is_at_breakpoint && !bus.chips.is_over() {
            self.interpret(bus)?;
        }
        while !bus.chips.is_over() {
            let (start, mut end) = (bus.chips.time(), End::Declined);
            if !self.is_interrupted() {
                bus.chips.expect_level(self.level);
                end = quick::run::<IS_WATCHED>(&mut self.core, bus, &self.loops);
            }
            if bus.chips.time() != start {
                self.level = bus.level();
            }
            if end == End::Declined {
                let pc = self.core.pc;
                self.interpret(bus)?;
                if self.core.ir >> 12 == 6 && self.loops.may_wait(bus, pc, self.core.pc) {
                    end = End::Loop(pc);
                }
            }
            if let End::Loop(last) = end {
                self.level = self.loops.try_loop(&mut self.core, self.level, bus, last);
            }
        }
        Ok(())
    }

    /// Takes an interrupt, sleeps, or runs an instruction.
    #[inline(never)]
    fn interpret(&mut self, bus: &mut Bus<impl Probe>) -> Outcome {
        let kind =
            match (self.is_interrupted(), self.core.is_stopped() && self.core.is_supervisor()) {
                (true, _) => InstructionKind::Interrupt,
                (false, true) => InstructionKind::Stopped,
                (false, false) => InstructionKind::Ordinary,
            };
        let was_at_breakpoint = std::mem::take(&mut self.is_at_breakpoint);
        if kind == InstructionKind::Ordinary
            && bus.breaks.breakpoints.contains(&self.pc())
            && !was_at_breakpoint
        {
            self.is_at_breakpoint = true;
            return Err(Stop::Breakpoint(self.pc()));
        }
        if bus.probe().wants().has(Interest::INSTRUCTIONS | Interest::TIMES) {
            self.go_on_watched(bus, kind)
        } else {
            self.go_on(bus, kind)
        }
    }

    #[inline(never)]
    fn go_on(&mut self, bus: &mut Bus<impl Probe>, kind: InstructionKind) -> Outcome {
        bus.begin_instruction();
        match kind {
            InstructionKind::Ordinary => self.step(bus),
            InstructionKind::Interrupt => self.take_interrupt(bus).map_err(Stop::Fault),
            InstructionKind::Stopped => {
                self.level = bus.chips.sleep((self.core.int_mask >> 8) as u8);
                if self.is_interrupted() {
                    bus.chips.idle(WAKE_UP);
                }
                Ok(())
            }
        }
    }

    /// [`go_on`](Self::go_on), and then tells the probe what was done.
    #[inline(never)]
    fn go_on_watched(&mut self, bus: &mut Bus<impl Probe>, kind: InstructionKind) -> Outcome {
        let (pc, begun) = (self.pc(), Begun::of(&self.core, bus));
        let outcome = self.go_on(bus, kind);
        let address = match kind {
            InstructionKind::Ordinary => pc,
            InstructionKind::Stopped => pc - STOP_BYTES,
            InstructionKind::Interrupt => self.pc(),
        };
        begun.tell(kind, address, bus);
        outcome
    }

    /// Runs a subroutine whose return address is on its stack.
    pub(crate) fn call(
        mut bus: Bus<impl Probe>,
        routine: &Subroutine,
        budget: Slots,
    ) -> Result<(), CpuError> {
        let Subroutine { entry, stack, registers } = *routine;
        let mut context = Context { sr: 0x2700, ..Context::at(entry, Address::from(stack) - 4) };
        context.registers[..15].copy_from_slice(&registers);
        let mut cpu = Self::new(&context);
        let deadline = bus.chips.time() + budget;
        while cpu.pc() != stack.into() {
            let may_go_on = bus.chips.time() <= deadline && !cpu.core.is_stopped();
            match may_go_on.then(|| cpu.go_on(&mut bus, InstructionKind::Ordinary)) {
                Some(Ok(())) => {}
                Some(Err(Stop::Fault(error))) => return Err(error),
                _ => return Err(CpuError::NoReturn { pc: Address(cpu.core.ppc), entry, budget }),
            }
        }
        Ok(())
    }

    #[inline]
    fn is_interrupted(&self) -> bool {
        is_above_mask(&self.core, self.level)
    }

    fn take_interrupt(&mut self, bus: &mut Bus<impl Probe>) -> Result<(), CpuError> {
        let core = &mut *self.core;
        let pc = core.pc;
        let sr = core.get_sr();
        core.ppc = pc;
        core.stopped = 0;
        core.set_sr(sr & 0x00FF | 0x2000 | u16::from(self.level) << 8);
        let stack = core.sp().wrapping_sub(6);
        core.set_sp(stack);
        if stack % 2 == 1 {
            return Err(CpuError::Halted { pc: Address(pc) });
        }
        bus.probe().interrupted(Address(pc), Address(stack));
        bus.sync(6);
        bus.write_word(stack.wrapping_add(4), pc as u16);
        // The acknowledge takes no slot of the chip bus.
        bus.sync(8);
        bus.write_word(stack, sr);
        bus.write_word(stack.wrapping_add(2), (pc >> 16) as u16);
        core.jump_vector(bus, FIRST_AUTOVECTOR + u32::from(self.level));
        self.level = bus.level();
        self.check(bus, Address(pc))
    }

    #[inline]
    fn step(&mut self, bus: &mut Bus<impl Probe>) -> Outcome {
        let pc = self.pc();
        let core = &mut *self.core;
        let words = [0, 1].map(|n: u8| {
            if n < core.prefetch_count {
                core.prefetch_queue[usize::from(n)]
            } else {
                bus.peek((pc + 2 * u32::from(n)).0).unwrap_or(0)
            }
        });
        let opcode = words[0];
        bus.probe().instruction(pc, words);
        if !jumps(opcode) {
            bus.usage.code = Code::Next((pc + 2 * u32::from(core.prefetch_count)).on_bus().0);
        }
        later::check_operands(bus, pc.0, opcode, &core.dar);
        let clocks = match core.step(bus) {
            StepResult::Ok { cycles } => cycles,
            StepResult::AlineTrap { .. } if STAND_IN.contains(&pc) => {
                return Err(Stop::Trap(pc));
            }
            StepResult::Stopped => return Err(Stop::Fault(CpuError::Halted { pc })),
            other => take_exception(core, bus, other),
        };
        // Some instructions report internal clocks only in their total.
        bus.sync(std::mem::take(&mut core.pending_sync_clocks));
        bus.sync((clocks.max(0) as u32).saturating_sub(bus.usage.clocks));
        let opcode = core.ir as u16;
        mend::after(core, bus, opcode);
        tell_of_calls(core, bus.probe(), pc, opcode);
        self.level = bus.level();
        let is_unusual = core.last_exception_vector.is_some()
            || (core.pc ^ pc.0) >> 12 != 0
            || core.stopped != 0;
        if is_unusual { self.check(bus, pc).map_err(Stop::Fault) } else { Ok(()) }
    }

    /// Whether the code can go on after the instruction at `pc`.
    fn check(&mut self, bus: &mut Bus<impl Probe>, pc: Address) -> Result<(), CpuError> {
        let target = self.pc().on_bus();
        match self.core.last_exception_vector.take() {
            _ if self.core.is_halted() => Err(CpuError::Halted { pc }),
            Some(vector) if target.0 == 0 || target == NO_HANDLER => {
                Err(CpuError::NoHandler { pc, vector })
            }
            _ if !bus.is_memory(target.0) => Err(CpuError::LeftRam { pc, target }),
            _ => Ok(()),
        }
    }
}

/// Whether an instruction is a branch, DBcc, JSR, JMP or a return.
#[inline]
fn jumps(opcode: u16) -> bool {
    matches!(opcode, 0x6000..0x7000 | 0x4E80..0x4F00 | 0x4E73 | 0x4E75 | 0x4E77)
        || opcode & 0xF0F8 == 0x50C8
}

/// Whether an interrupt of this level is taken.
#[inline]
fn is_above_mask(core: &CpuCore, level: u8) -> bool {
    u32::from(level) << 8 > core.int_mask
}

/// The exceptions that the crate leaves to its host.
#[cold]
fn take_exception(core: &mut CpuCore, bus: &mut Bus<impl Probe>, cause: StepResult) -> i32 {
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
fn tell_of_calls(core: &CpuCore, probe: &mut impl Probe, pc: Address, opcode: u16) {
    const BSR: u16 = 0x6100;
    const JSR: u16 = 0x4E80;
    const RTE: u16 = 0x4E73;
    const RTS: u16 = 0x4E75;
    match opcode {
        RTS => probe.returned(Address(core.sp())),
        RTE => probe.left_exception(Address(core.dar_save[15])),
        _ if opcode & 0xFF00 == BSR || opcode & 0xFFC0 == JSR => {
            probe.called(pc, Address(core.sp()));
        }
        _ => {}
    }
}

impl Clone for Cpu {
    fn clone(&self) -> Self {
        Self { is_at_breakpoint: self.is_at_breakpoint, ..Self::new(&self.context()) }
    }
}

impl fmt::Debug for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.context().fmt(f)
    }
}
