//! The chip bus as a 68000 meets it.
//!
//! The port keeps a *horizon*: the slot before which no unit has anything due, the line does not
//! end, and the blitter does only what is foreseen. An access before the horizon only has to find
//! its slot. Any other goes through [`Running`], after which the port finds the horizon again.
#![expect(clippy::inline_always, reason = "a call costs a fifth of an access")]

mod pace;
mod wait;
mod waiting;

use blitbob_blitter::{ChipAddr, Engine, Reg, Slots};

use crate::interrupts::PIN_DELAY;
use crate::registers::names::{ADKCON, POTINP};
use crate::running::Running;
use crate::{BUS_CYCLE, ChipProbe, Chipset, Interest, Master, Pins, e_clock_slot};

pub use self::pace::Pace;
pub use self::wait::Wait;
pub use self::waiting::Past;

/// The registers that a read does not change.
pub const POLLED_REGISTERS: [Reg; 6] =
    [Reg::DMACONR, Reg::VPOSR, Reg::VHPOSR, Reg::INTENAR, Reg::INTREQR, POTINP];

/// The chips while a 68000 runs. They cannot be looked at until this is dropped.
pub struct CpuPort<'a, P: ChipProbe + ?Sized> {
    running: Running<'a, P>,
    takes_short_cuts: bool,
    horizon: Slots,
    /// The horizon while no blit is running, and otherwise 0.
    horizon_without_blit: Slots,
    /// What it would be but for the blitter.
    horizon_of_units: Slots,
    /// Before this the interrupt pins need no sampling, and the run does not end.
    steady_until: Slots,
    /// The video frame in which the run began, and the time at which it is to end.
    frame: u64,
    until: Slots,
    end: Slots,
}

impl<'a, P: ChipProbe + ?Sized> CpuPort<'a, P> {
    /// For a run `until` a time, or to the end of the video frame.
    pub fn new(chips: &'a mut Chipset, probe: &'a mut P, until: Slots) -> Self {
        let is_watched = probe.wants().has(Interest::SLOTS | Interest::INSTRUCTIONS);
        let mut port = Self {
            takes_short_cuts: chips.config.engine != Engine::Stepped && !is_watched,
            horizon: Slots(0),
            horizon_without_blit: Slots(0),
            horizon_of_units: Slots(0),
            steady_until: Slots(0),
            frame: chips.position().frame,
            until,
            end: Slots(0),
            running: Running::new(chips, probe),
        };
        port.find_horizon();
        port
    }

    /// Follows anything that may have moved the chips on.
    #[inline]
    fn find_horizon(&mut self) {
        let Chipset { slots, ram, due, .. } = &mut *self.running.chips;
        slots.set_cpu_time(slots.cpu_ready());
        let beam = slots.beam();
        self.end = if beam.frame == self.frame { self.until.min(beam.frame_end) } else { Slots(0) };
        self.steady_until = Slots(0);
        if self.takes_short_cuts {
            // A line's last slot is refresh's.
            self.horizon_of_units = Slots(beam.line_end().0 - 1).min(*due);
            self.horizon = self.horizon_of_units.min(ram.blitter().foreseen_until());
            self.horizon_without_blit =
                if ram.blitter().is_awake() { Slots(0) } else { self.horizon };
        }
    }

    /// The probe that looks on.
    #[inline(always)]
    pub fn probe(&mut self) -> &mut P {
        self.running.watch.probe
    }

    /// Whether fast paths may be taken. Stepping is the reference, and some probes want every access.
    #[inline(always)]
    pub fn takes_short_cuts(&self) -> bool {
        self.takes_short_cuts
    }

    /// Whether it is the reference, which takes no fast path of any kind.
    #[inline]
    pub fn is_stepped(&self) -> bool {
        self.running.chips.config.engine == Engine::Stepped
    }

    /// The video frame in which the run began.
    #[inline]
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// When the 68000's next access is due.
    #[inline(always)]
    pub fn time(&self) -> Slots {
        self.running.chips.slots.cpu_time()
    }

    /// Takes back the 68000's [`time`](Self::time) from a caller that has kept it for some accesses.
    #[inline(always)]
    pub fn set_time(&mut self, time: Slots) {
        self.running.chips.slots.set_cpu_time(time);
    }

    /// Whether the run's time or its video frame is over.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.time() >= self.end
    }

    /// Ends the run with the present instruction.
    pub fn stop(&mut self) {
        self.until = Slots(0);
        self.end = Slots(0);
        self.steady_until = Slots(0);
    }

    /// Follows the last instruction of a run. If that ends after the video frame does, the chips
    /// come to the frame's end.
    pub fn finish(mut self) {
        let frame_end = self.running.chips.slots.beam().frame_end;
        if self.end == frame_end && self.time() >= frame_end {
            self.running.advance(frame_end);
        }
    }

    /// Lets time pass off the chip bus.
    #[inline(always)]
    pub fn idle(&mut self, time: Slots) {
        self.running.chips.slots.set_cpu_time(Slots(self.time().0 + time.0));
    }

    /// What the 68000 last read or wrote.
    #[inline(always)]
    pub fn bus_word(&self) -> u16 {
        self.running.chips.bus_word
    }

    /// Leaves a word on the bus, which a read of a write-only register would find there.
    #[inline(always)]
    pub fn leave_on_bus(&mut self, word: u16) {
        self.running.chips.bus_word = word;
    }

    /// The level on the interrupt pins in slot `sample`.
    #[inline(always)]
    pub fn interrupt_level(&mut self, sample: Slots) -> u8 {
        if sample > self.running.now() {
            if sample < self.horizon {
                self.running.chips.slots.pass(sample);
            } else {
                self.run_to(sample);
            }
        }
        self.running.chips.interrupts.pins(sample)
    }

    /// Whether the pins show `level` from now on, until something changes.
    #[inline]
    pub fn is_level_steady(&self, level: u8) -> bool {
        self.running.chips.interrupts.are_steady_at(level, self.running.now())
    }

    /// Works out for how long the pins [stay](Self::is_steady_at) at `level`.
    #[inline]
    pub fn expect_level(&mut self, level: u8) {
        let is_steady = self.is_level_steady(level);
        self.steady_until = if is_steady { self.horizon.min(self.end) } else { Slots(0) };
    }

    /// Whether an instruction that ends at this time has surely sampled the level that is
    /// [expected](Self::expect_level), and leaves the run to go on.
    #[inline(always)]
    pub fn is_steady_at(&self, time: Slots) -> bool {
        time < self.steady_until
    }

    #[inline(never)]
    fn run_to(&mut self, time: Slots) {
        self.running.advance(time);
        self.running.ram().hear_blitter(time);
        self.find_horizon();
    }

    /// Lets time pass in STOP, in a leap too short for an interrupt to reach the pins unseen. If
    /// they already show a level above `mask`, no time passes. Gives the level that it saw.
    pub fn sleep(&mut self, mask: u8) -> u8 {
        self.running.advance(self.time());
        let now = self.running.now();
        let signal = now + self.running.ram().time_to_signal();
        let Chipset { interrupts, slots, due, .. } = &*self.running.chips;
        let level = interrupts.pins(now);
        if level <= mask {
            let soonest = if interrupts.pins_will_change(now) {
                now + Slots(1)
            } else {
                signal.min(*due).min(slots.beam().line_end()).max(now) + PIN_DELAY
            };
            self.running.advance(soonest.min(self.end));
        }
        self.find_horizon();
        level
    }

    /// The slot of the next access, if that is before the horizon and no blit is running.
    #[inline(always)]
    fn clear_slot(&self) -> Option<Slots> {
        (self.time() < self.horizon_without_blit).then_some(())?;
        let slot = self.running.chips.slots.first_unplanned(self.time());
        (slot < self.horizon_without_blit).then_some(slot)
    }

    /// A word of chip RAM, unless a blit is running or the address is past the end of the RAM.
    #[inline(always)]
    pub fn word_without_blit(&self, address: ChipAddr) -> Option<u16> {
        self.running.chips.ram.word_without_blit(address)
    }

    /// Takes a slot in which nothing is asked of the chips, as for slow RAM.
    #[inline(always)]
    pub fn take_slot(&mut self) {
        match self.clear_slot() {
            Some(slot) => self.running.chips.slots.pass_cpu_slot(slot),
            None if self.win_from_blit() => self.pass_won_slot(),
            None => self.take_slot_in_general(),
        }
    }

    #[inline(never)]
    fn take_slot_in_general(&mut self) {
        self.access_in_general(|_| ());
    }

    /// Stops in the slot that the CPU wins from a running blit, if that is before the horizon.
    #[inline(always)]
    fn win_from_blit(&mut self) -> bool {
        let Chipset { slots, ram, .. } = &mut *self.running.chips;
        let blitter = ram.blitter();
        let mut forecast = blitter.forecast();
        if blitter.is_awake()
            && let Some(steps) =
                slots.win_from_blit(blitter.counted_until(), forecast.takes, self.horizon)
        {
            forecast.skip(steps);
            let next = Slots(slots.now().0 + 1);
            ram.count_blitter(forecast, next);
            self.horizon = self.horizon_of_units.min(Slots(next.0 + forecast.steps));
            return true;
        }
        false
    }

    /// Follows an access in that slot which has moved no chip on.
    #[inline(always)]
    fn pass_won_slot(&mut self) {
        let slots = &mut self.running.chips.slots;
        slots.pass_cpu_slot(slots.now());
    }

    /// Waits for a slot, and makes `access` in it.
    #[inline(always)]
    fn access<T>(&mut self, access: impl FnOnce(&mut Running<'a, P>) -> T) -> T {
        if let Some(slot) = self.clear_slot() {
            self.running.chips.slots.pass(slot);
        } else if !self.win_from_blit() {
            self.running.contend_for_slot(self.time());
        }
        self.use_slot(access)
    }

    /// [`access`](Self::access), with no attempt at a short cut.
    #[inline(always)]
    fn access_in_general<T>(&mut self, access: impl FnOnce(&mut Running<'a, P>) -> T) -> T {
        self.running.contend_for_slot(self.time());
        self.use_slot(access)
    }

    /// Makes `access` in the slot that has been won.
    #[inline(always)]
    fn use_slot<T>(&mut self, access: impl FnOnce(&mut Running<'a, P>) -> T) -> T {
        let result = self.running.use_slot(access);
        self.find_horizon();
        result
    }

    /// Reads a word of chip RAM.
    #[inline(always)]
    pub fn read(&mut self, address: ChipAddr) -> u16 {
        if let Some(word) = self.peek_settled(address) {
            if let Some(slot) = self.clear_slot() {
                self.running.chips.slots.pass_cpu_slot(slot);
                return word;
            } else if self.win_from_blit() {
                self.running.watch.probe.word_read(self.running.chips.ram().place(address));
                self.pass_won_slot();
                return word;
            }
        }
        self.read_in_general(address)
    }

    #[inline(never)]
    fn read_in_general(&mut self, address: ChipAddr) -> u16 {
        self.access(|running| running.ram().cpu_read(address))
    }

    /// Writes the bits of `word` that are set in `lanes` to chip RAM.
    #[inline(always)]
    pub fn write(&mut self, address: ChipAddr, word: u16, lanes: u16) {
        if let Some(slot) = self.clear_slot() {
            self.running.chips.slots.pass(slot);
            self.running.ram().cpu_write(address, word, lanes);
            self.running.chips.slots.pass_cpu_slot(slot);
        } else {
            self.write_contested(address, word, lanes);
        }
    }

    /// [`write`](Self::write), by the way that serves every case.
    #[inline(never)]
    pub fn write_contested(&mut self, address: ChipAddr, word: u16, lanes: u16) {
        self.access(|running| running.ram().cpu_write(address, word, lanes));
    }

    /// A word of chip RAM, with no time passing.
    #[inline]
    pub fn peek(&mut self, address: ChipAddr) -> u16 {
        self.running.ram().peek(address)
    }

    /// A word of chip RAM, unless a running blit may change it before it is read.
    #[inline]
    pub fn peek_settled(&self, address: ChipAddr) -> Option<u16> {
        self.running.chips.ram.settled_word(address)
    }

    /// Whether DMA may come to write anywhere: the Copper may start any blit, if it is let to.
    pub fn dma_may_write_anywhere(&self) -> bool {
        self.running.chips.copper.danger || self.running.chips.disk.is_transferring()
    }

    /// Stores a word in chip RAM, with no time passing.
    pub fn poke(&mut self, address: ChipAddr, word: u16) {
        self.running.ram().cpu_write(address, word, !0);
    }

    /// Reads a custom register.
    #[inline(never)]
    pub fn read_register(&mut self, reg: Reg) -> u16 {
        self.access(|running| running.registers(Master::Cpu).read_in_slot(reg))
    }

    /// Reads one of the [`POLLED_REGISTERS`].
    #[inline]
    pub fn poll(&mut self, reg: Reg) -> u16 {
        let Some(slot) = self.clear_slot() else {
            return self.read_register(reg);
        };
        self.running.chips.slots.pass_cpu_slot(slot);
        self.peek_polled(reg, slot)
    }

    /// What one of the [`POLLED_REGISTERS`] reads at a `time` before the horizon.
    #[inline]
    pub fn peek_polled(&self, reg: Reg, time: Slots) -> u16 {
        self.running.chips.peek_polled(reg, time)
    }

    /// Writes a custom register. That is a word wide, and takes both halves of the bus whatever
    /// the `lanes`.
    #[inline]
    pub fn write_register(&mut self, reg: Reg, word: u16, lanes: u16) {
        self.access(|running| {
            let mut page = running.registers(Master::Cpu);
            page.is_byte = lanes != !0;
            page.write_in_slot(reg, word);
        });
    }

    /// Waits for the E clock, and makes `access` to a CIA.
    pub fn access_cia<T>(&mut self, access: impl FnOnce(&mut Pins) -> T) -> T {
        let slot = e_clock_slot(self.time());
        self.running.advance(slot);
        self.running.ram().hear_blitter(slot);
        self.running.chips.slots.set_cpu_time(slot + BUS_CYCLE);
        let result = access(&mut self.running.chips.pins());
        self.find_horizon();
        result
    }

    /// The RESET instruction, which reaches the `devices` too.
    pub fn reset(&mut self, devices: impl FnOnce(&mut Pins)) {
        devices(&mut self.running.chips.pins());
        self.running.ram().level_blitter();
        let now = self.running.now();
        let mut page = self.running.registers(Master::Host);
        for reg in [Reg::DMACON, Reg::INTENA, Reg::INTREQ, ADKCON] {
            page.set(reg, 0x7FFF, now);
        }
        page.set(Reg::COPCON, 0, now);
        self.find_horizon();
    }
}
