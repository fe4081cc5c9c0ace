//! The whole Amiga, and the one loop that runs it.

use blitbob_blitter::Slots;
use blitbob_chipset::{ChipProbe, Chipset, Config, Watched};
use blitbob_snapshot::{Stored, amiga as form};

use crate::cpu::Bus;
use crate::{
    Access, Address, Bank, Breaks, Context, Cpu, CpuError, Devices, Input, Memory, MemoryMap, Peek,
    Probe, Subroutine,
};

/// Which Amiga. The default is that of [`Config`], with nothing but chip RAM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Model {
    /// Its chips and their RAM.
    pub chips: Config,
    /// Slow RAM, in bytes.
    pub slow: u32,
    /// Fast RAM, in bytes.
    pub fast: u32,
    /// How quick its processor is.
    pub processor: Processor,
}

/// How quick the processor is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Processor {
    /// A 68000 at 7 MHz.
    #[default]
    Stock,
    /// One whose work and code take a fraction of the time and no slots, as if from a cache. Its
    /// data take as long as ever. It is no model of any real processor.
    Quick,
}

impl Processor {
    /// How many times as quick [`Quick`](Self::Quick) is.
    pub const SPEED_UP: u32 = 4;
}

/// Why a run has stopped. It can go on after all but a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Its time is over.
    Time,
    /// A new video frame has begun.
    FrameEnd,
    /// The next instruction is a breakpoint. The next run begins with it.
    Breakpoint(Address),
    /// The last instruction made this write, which is watched.
    Watch(Access),
    /// The last instruction was a line-A one among the stand-in's addresses, for the host to answer.
    Trap(Address),
    /// The 68000 cannot go on.
    Fault(CpuError),
}

/// The chips, the 68000 and all that is on its bus.
///
/// ```
/// use blitbob_blitter::Slots;
/// use blitbob_system::{Address, Amiga, Context, Model, Stop};
///
/// let mut amiga = Amiga::new(Model::default());
/// amiga.memory(&mut ()).set_long(Address(0x1000), 0x5280_60FC); // addq.l #1,d0; bra.s *-2
/// amiga.start_cpu(&Context::at(Address(0x1000), Address(0x8000)));
/// assert_eq!(amiga.run(Slots(200), &mut ()), Stop::Time);
/// assert_eq!(amiga.cpu().unwrap().registers()[0], 22); // nine slots a round, after two fetches
/// ```
#[derive(Clone, Debug)]
pub struct Amiga {
    chips: Chipset,
    cpu: Option<Cpu>,
    map: MemoryMap,
    devices: Devices,
    breaks: Breaks,
    processor: Processor,
}

impl Amiga {
    /// One with all memory zero, whose 68000 has yet to be [started](Self::start_cpu).
    pub fn new(model: Model) -> Self {
        let mut map = MemoryMap::default();
        map.fit(Bank::Slow, vec![0; model.slow as usize]);
        map.fit(Bank::Fast, vec![0; model.fast as usize]);
        Self {
            chips: Chipset::new(model.chips),
            cpu: None,
            map,
            devices: Devices::default(),
            processor: model.processor,
            breaks: Breaks::default(),
        }
    }

    /// Its part of a machine snapshot.
    pub fn store(&self) -> form::Amiga {
        form::Amiga {
            chips: self.chips.store(),
            cpu: self.cpu.as_ref().map(|cpu| cpu.context().store()),
            memory: self.map.store(),
            devices: self.devices.store(),
            is_quick: self.processor == Processor::Quick,
        }
    }

    /// The one that was [stored](Self::store), unless it could never be in that state.
    pub fn restore(form: form::Amiga) -> Option<Self> {
        let chips = Chipset::restore(form.chips)?;
        Some(Self {
            cpu: form.cpu.map(|context| Cpu::new(&Context::restore(context))),
            map: MemoryMap::restore(form.memory)?,
            processor: if form.is_quick { Processor::Quick } else { Processor::Stock },
            devices: Devices::restore(form.devices).resumed(&chips)?,
            chips,
            breaks: Breaks::default(),
        })
    }

    /// Which Amiga it is.
    pub fn model(&self) -> Model {
        let size = |bank: Bank| self.map.range(bank).end.0 - bank.start().0;
        Model {
            chips: self.chips.config(),
            slow: size(Bank::Slow),
            fast: size(Bank::Fast),
            processor: self.processor,
        }
    }

    /// The chips and their RAM, to look at.
    #[inline]
    pub fn chips(&self) -> &Chipset {
        &self.chips
    }

    /// The chips, for native code to use while `probe` looks on.
    #[inline]
    pub fn chips_mut<'a, P: ChipProbe + ?Sized>(&'a mut self, probe: &'a mut P) -> Watched<'a, P> {
        self.chips.watched(probe)
    }

    /// As [`Chipset::hold_priority`].
    pub fn hold_priority(&mut self, priority: bool) {
        self.chips.hold_priority(priority);
    }

    /// The 68000, once it has been started.
    pub fn cpu(&self) -> Option<&Cpu> {
        self.cpu.as_ref()
    }

    /// Starts the 68000 with these registers, or gives them to it if it is running.
    pub fn start_cpu(&mut self, context: &Context) {
        match &mut self.cpu {
            Some(cpu) => cpu.set_context(context),
            None => self.cpu = Some(Cpu::new(context)),
        }
    }

    /// The CIAs and what hangs on them.
    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    /// The keyboard, the mouse and the joysticks.
    pub fn input(&mut self) -> Input<'_> {
        Input { devices: &mut self.devices, pins: self.chips.pins() }
    }

    /// All memory, to look at.
    #[inline]
    pub fn peek(&self) -> Peek<'_> {
        Peek { chips: &self.chips, map: &self.map }
    }

    /// All memory and the devices, for native code to change while `probe` looks on.
    pub fn memory<'a>(&'a mut self, probe: &'a mut (dyn ChipProbe + 'static)) -> Memory<'a> {
        Memory { chips: self.chips.watched(probe), map: &mut self.map, devices: &mut self.devices }
    }

    /// Where its runs stop.
    pub fn breaks_mut(&mut self) -> &mut Breaks {
        &mut self.breaks
    }

    /// Makes the next run begin with the next instruction, even if that is a breakpoint.
    pub fn leave_breakpoint(&mut self) {
        self.cpu.iter_mut().for_each(Cpu::leave_breakpoint);
    }

    /// Runs up to the first instruction that ends at or after `until`, and no further than the end
    /// of the video frame. However a run is cut up, it comes to the same.
    ///
    /// An instruction that stops the run may also end the frame. The stop then tells only the former.
    pub fn run(&mut self, until: Slots, probe: &mut impl Probe) -> Stop {
        let Some(cpu) = &mut self.cpu else { return self.run_without_cpu(until, probe) };
        self.devices.follow_frame(&mut self.chips.pins());
        let frame = self.chips.position().frame;
        let stop = cpu.run(Bus::new(
            &mut self.chips,
            &mut self.map,
            &mut self.devices,
            &self.breaks,
            self.processor,
            probe,
            until,
        ));
        let plain_stop = self.stop_since(frame);
        stop.unwrap_or(plain_stop)
    }

    /// [`run`](Self::run), with the 68000 off the bus.
    pub fn run_without_cpu(&mut self, until: Slots, probe: &mut impl Probe) -> Stop {
        self.devices.follow_frame(&mut self.chips.pins());
        let frame = self.chips.position().frame;
        let end = until.min(self.chips.next_vertical_blank());
        self.chips.watched(probe).run_until(end);
        self.stop_since(frame)
    }

    fn stop_since(&mut self, frame: u64) -> Stop {
        self.devices.follow_frame(&mut self.chips.pins());
        if self.chips.position().frame == frame { Stop::Time } else { Stop::FrameEnd }
    }

    /// Runs a subroutine to its RTS, with interrupts masked. It has a 68000 of its own, so a
    /// program that it interrupts keeps its registers.
    pub fn call(
        &mut self,
        routine: &Subroutine,
        budget: Slots,
        probe: &mut impl Probe,
    ) -> Result<(), CpuError> {
        // It returns to the word above its stack, which is fetched but never run.
        self.chips
            .watched(probe)
            .ram_mut()
            .set_long(routine.stack + 4u32.wrapping_neg(), routine.stack.0);
        let breaks = Breaks::default();
        let bus = Bus::new(
            &mut self.chips,
            &mut self.map,
            &mut self.devices,
            &breaks,
            self.processor,
            probe,
            blitbob_chipset::NEVER,
        );
        Cpu::call(bus, routine, budget)
    }
}
