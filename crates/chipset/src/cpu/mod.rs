//! A 68000 on the chip bus, with no ROM. The `m68k` crate runs the instructions; time is ours.

mod bus;
mod context;

use std::fmt;

use blitbob_blitter::{ChipAddr, Slots};
use m68k::{AddressBus, CpuCore, StepResult};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::bus::{Bus, CHIP_SPACE};
use self::context::Context;
use crate::interrupts::PIN_DELAY;
use crate::{Chipset, Origin};

/// From a change of the pins to the start of a stopped 68000's interrupt sequence.
const WAKE_UP: Slots = Slots(2);
const FIRST_AUTOVECTOR: u32 = 24;

/// Why 68000 code cannot go on. `pc` is the instruction at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum CpuError {
    #[error("{} at PC {pc}, and its vector at ${:X} holds no handler", Exception(*vector), vector * 4)]
    NoHandler { pc: ChipAddr, vector: u32 },
    #[error("the 68000 halted at PC {pc}: an address error while it was handling one (is A7 odd?)")]
    Halted { pc: ChipAddr },
    #[error("jump from PC {pc} to {target}, outside chip RAM; there is no ROM or operating system")]
    LeftRam { pc: ChipAddr, target: ChipAddr },
    #[error("the routine at {entry} did not return within {budget} slots; it was at PC {pc}")]
    NoReturn { pc: ChipAddr, entry: ChipAddr, budget: Slots },
}

struct Exception(u32);

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            3 => "address error (a word or long at an odd address)",
            4 => "illegal instruction",
            5 => "division by zero",
            6 => "CHK out of bounds",
            7 => "TRAPV overflow",
            8 => "privilege violation",
            9 => "trace exception",
            10 => "illegal instruction (line A)",
            11 => "illegal instruction (line F)",
            vector @ 25..32 => return write!(f, "level {} interrupt", vector - FIRST_AUTOVECTOR),
            vector @ 32..48 => return write!(f, "TRAP #{}", vector - 32),
            vector => return write!(f, "exception {vector}"),
        })
    }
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
}

impl Cpu {
    /// A 68000 about to run the code at `entry`, with SR = $2000 and the other registers zero.
    pub fn new(entry: ChipAddr, stack: ChipAddr) -> Self {
        let mut context = Context { pc: entry.0, sr: 0x2000, ..Context::default() };
        context.registers[15] = stack.0;
        Self::from_context(&context)
    }

    fn from_context(context: &Context) -> Self {
        Self { core: context.core(), level: context.level & 7 }
    }

    fn context(&self) -> Context {
        Context::of(&self.core, self.level)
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
            if self.is_interrupted() {
                self.take_interrupt(chips)?;
            } else if self.core.is_stopped() {
                self.sleep(chips, time);
            } else {
                self.step(chips)?;
            }
        }
        chips.run_until(time);
        Ok(())
    }

    /// Runs a subroutine to its RTS, with interrupts masked. It has a 68000 of its own, so a
    /// program that it interrupts keeps its registers.
    pub fn call(chips: &mut Chipset, routine: &Subroutine, budget: Slots) -> Result<(), CpuError> {
        // It returns to the word above its stack, which is fetched but never run.
        let Subroutine { entry, stack, registers } = *routine;
        let mut context = Context { pc: entry.0, sr: 0x2700, ..Context::default() };
        context.registers[..15].copy_from_slice(&registers);
        context.registers[15] = stack.0.wrapping_sub(4);
        chips.ram.set_long(ChipAddr(context.registers[15]), stack.0);
        let mut cpu = Self::from_context(&context);
        let deadline = chips.cpu_ready() + budget;
        while cpu.pc() != stack {
            if chips.cpu_ready() > deadline || cpu.core.is_stopped() {
                return Err(CpuError::NoReturn { pc: ChipAddr(cpu.core.ppc), entry, budget });
            }
            cpu.step(chips)?;
        }
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        u16::from(self.level) > self.core.get_sr() >> 8 & 7
    }

    /// Waits in STOP, in leaps too short for an interrupt to reach the pins unseen.
    fn sleep(&mut self, chips: &mut Chipset, time: Slots) {
        chips.run_until(chips.cpu_ready());
        let now = chips.now();
        self.level = chips.interrupts.pins(now);
        if self.is_interrupted() {
            return chips.delay(WAKE_UP);
        }
        let mut cause = chips.beam.line_end().min(chips.copper.due);
        if !chips.blitter.is_idle() {
            cause = cause.min(now + chips.blitter.free_slots_needed());
        }
        let soonest = if chips.interrupts.pins_will_change(now) {
            now + Slots(1)
        } else {
            cause.max(now) + PIN_DELAY
        };
        chips.run_until(soonest.min(time));
    }

    fn take_interrupt(&mut self, chips: &mut Chipset) -> Result<(), CpuError> {
        let (core, level) = (&mut self.core, self.level);
        let (pc, sr) = (core.pc, core.get_sr());
        chips.log.origin = Origin::Cpu(ChipAddr(pc));
        (core.ppc, core.stopped) = (pc, 0);
        core.set_sr(sr & 0x00FF | 0x2000 | u16::from(level) << 8);
        let stack = core.sp().wrapping_sub(6);
        core.set_sp(stack);
        if stack % 2 == 1 {
            return Err(CpuError::Halted { pc: ChipAddr(pc) });
        }
        let mut bus = Bus::new(chips);
        bus.sync(6);
        bus.write_word(stack.wrapping_add(4), pc as u16);
        // The acknowledge takes no slot of the chip bus.
        bus.sync(8);
        bus.write_word(stack, sr);
        bus.write_word(stack.wrapping_add(2), (pc >> 16) as u16);
        core.jump_vector(&mut bus, FIRST_AUTOVECTOR + u32::from(level));
        self.level = bus.level;
        self.check(ChipAddr(pc))
    }

    fn step(&mut self, chips: &mut Chipset) -> Result<(), CpuError> {
        let (pc, core) = (self.pc(), &mut self.core);
        chips.log.origin = Origin::Cpu(pc);
        let mut bus = Bus::new(chips);
        let clocks = match core.step(&mut bus) {
            StepResult::Ok { cycles } => cycles,
            StepResult::AlineTrap { .. } => core.take_aline_exception(&mut bus),
            StepResult::FlineTrap { .. } => core.take_fline_exception(&mut bus),
            StepResult::TrapInstruction { trap_num } => {
                core.take_trap_exception(&mut bus, trap_num)
            }
            StepResult::Stopped => return Err(CpuError::Halted { pc }),
            _ => core.take_illegal_exception(&mut bus),
        };
        // Some instructions report internal clocks only in their total.
        bus.sync(std::mem::take(&mut core.pending_sync_clocks));
        bus.sync((clocks.max(0) as u32).saturating_sub(bus.clocks));
        self.level = bus.level;
        self.check(pc)
    }

    /// Whether the code can go on after the instruction at `pc`.
    fn check(&mut self, pc: ChipAddr) -> Result<(), CpuError> {
        let target = ChipAddr(self.core.pc & 0xFF_FFFF);
        match self.core.last_exception_vector.take() {
            _ if self.core.is_halted() => Err(CpuError::Halted { pc }),
            Some(vector) if target.0 == 0 => Err(CpuError::NoHandler { pc, vector }),
            _ if target.0 >= CHIP_SPACE => Err(CpuError::LeftRam { pc, target }),
            _ => Ok(()),
        }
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
