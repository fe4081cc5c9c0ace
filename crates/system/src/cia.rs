//! A CIA: two ports, two timers, the time of day and their interrupts.
//!
//! It runs late, when it is looked at, and says beforehand when it will interrupt. Evidence:
//! vAmiga. Pinned by the `cia-*` programs. Not modelled: sending through the serial register, the
//! CNT and FLAG pins, and the timers' outputs on port B.

use blitbob_blitter::Slots;
use blitbob_chipset::NEVER;
use blitbob_snapshot::{amiga as form, stored};

use crate::timer::Timer;

/// Tick n of the E clock is in slot 5n.
const TICK: u64 = blitbob_chipset::E_CLOCK;

// The registers.
pub(crate) const PRA: u8 = 0;
pub(crate) const PRB: u8 = 1;
const DDRA: u8 = 2;
pub(crate) const DDRB: u8 = 3;
const TALO: u8 = 4;
const TBHI: u8 = 7;
const TODLO: u8 = 8;
const TODHI: u8 = 10;
const SDR: u8 = 12;
pub(crate) const ICR: u8 = 13;
pub(crate) const CRA: u8 = 14;
pub(crate) const CRB: u8 = 15;

// The bits of ICR.
const TIMERS: u8 = 0b11;
const ALARM: u8 = 1 << 2;
const SERIAL: u8 = 1 << 3;
const SET: u8 = 1 << 7;

const TOD_MASK: u32 = 0xFF_FFFF;
/// A timer that counts the clock underflows within this many ticks.
const HORIZON: u64 = 0x1_0010;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cia {
    ports: [u8; 2],
    directions: [u8; 2],
    timers: [Timer; 2],
    /// The latest tick that has run.
    tick: u64,
    time_of_day: u32,
    alarm: u32,
    tod_running: bool,
    /// What reads see, from one of the high byte to one of the low.
    tod_frozen: Option<u32>,
    /// The pulses that the time of day has been given since the start.
    pulses: u64,
    serial: u8,
    flags: u8,
    mask: u8,
    /// The slot from which it pulls its interrupt line, until ICR is read.
    pulling: Option<Slots>,
}

impl Cia {
    /// A reset, which does not stop time.
    pub fn reset(&mut self) {
        *self = Self { tick: self.tick, pulses: self.pulses, ..Self::default() };
    }

    /// A port's pins, where inputs that nothing drives read 1.
    pub fn pins(&self, port: u8) -> u8 {
        self.ports[usize::from(port)] | !self.directions[usize::from(port)]
    }

    /// Whether the serial pin is an output, with which programs answer the keyboard.
    pub fn drives_serial(&self) -> bool {
        self.timers[0].control & 0x40 != 0
    }

    /// The flags that interrupt.
    pub fn mask(&self) -> u8 {
        self.mask
    }

    /// Whether a write asks for something that is not modelled.
    pub fn lacks(register: u8, value: u8) -> bool {
        const STARTED_ON_CNT: u8 = 0x21;
        match register {
            CRA | CRB => value & STARTED_ON_CNT == STARTED_ON_CNT || value & 3 == 3,
            ICR => value == 0x90,
            _ => false,
        }
    }

    /// Runs the timers up to the tick of slot `time`, and the time of day up to its pulse `pulses`.
    pub fn run(&mut self, time: Slots, pulses: u64) {
        self.run_timers(time.0 / TICK, false);
        let new = pulses.saturating_sub(std::mem::replace(&mut self.pulses, pulses));
        if self.pulses_to_alarm().is_some_and(|needed| needed <= new) {
            self.flag(ALARM, time);
        }
        if self.tod_running {
            self.time_of_day = self.time_of_day.wrapping_add(new as u32) & TOD_MASK;
        }
    }

    fn run_timers(&mut self, last: u64, until_interrupt: bool) {
        while self.tick < last && !(until_interrupt && self.pulling.is_some()) {
            let [a, b] = &mut self.timers;
            let (a_clocked, b_source) = (a.control & 0x20 == 0, b.control >> 5 & 3);
            let steady =
                a.steady_ticks(a_clocked).min(b.steady_ticks(b_source == 0)).min(last - self.tick);
            if steady > 0 {
                a.skip(steady);
                b.skip(steady);
                self.tick += steady;
                continue;
            }
            self.tick += 1;
            let a_underflows = a.tick(a_clocked);
            let b_underflows = b.tick(b_source == 0 || b_source >= 2 && a_underflows);
            self.flag(
                u8::from(a_underflows) | u8::from(b_underflows) << 1,
                Slots(self.tick * TICK),
            );
        }
    }

    fn flag(&mut self, flags: u8, time: Slots) {
        self.flags |= flags;
        if self.flags & self.mask != 0 {
            self.pulling.get_or_insert(time);
        }
    }

    /// A byte from the keyboard.
    pub fn receive(&mut self, byte: u8, time: Slots) {
        self.serial = byte;
        self.flag(SERIAL, time);
    }

    fn pulses_to_alarm(&self) -> Option<u64> {
        let needed = self.alarm.wrapping_sub(self.time_of_day).wrapping_sub(1) & TOD_MASK;
        self.tod_running.then_some(u64::from(needed) + 1)
    }

    /// Whether a timer or the alarm is on its way to an interrupt, however long that takes.
    pub fn is_counting_down(&self) -> bool {
        let running =
            u8::from(self.timers[0].is_running()) | u8::from(self.timers[1].is_running()) << 1;
        self.mask & (running | if self.tod_running { ALARM } else { 0 }) != 0
    }

    /// From when it pulls its line if it is left alone. `pulse_time` gives the slot of a coming
    /// pulse of the time of day, and `byte_time` that of the keyboard's next byte.
    pub fn next_interrupt(&self, pulse_time: impl Fn(u64) -> Slots, byte_time: Slots) -> Slots {
        let mut ahead = self.clone();
        if self.mask & TIMERS != 0 {
            ahead.run_timers(self.tick + HORIZON, true);
        }
        let alarm = self.pulses_to_alarm().filter(|_| self.mask & ALARM != 0);
        // The flag is set in the tick after the pulse, and interrupts in the one after that.
        let alarm = alarm
            .map(|pulses| Slots((pulse_time(pulses).0 / TICK * TICK).saturating_add(2 * TICK)));
        let byte = (self.mask & SERIAL != 0).then_some(byte_time);
        [ahead.pulling, alarm, byte].into_iter().flatten().fold(NEVER, Slots::min)
    }

    pub fn read(&mut self, register: u8) -> u8 {
        let n = usize::from(register);
        match register {
            PRA | PRB => self.pins(register),
            DDRA | DDRB => self.directions[n % 2],
            TALO..=TBHI => self.timers[n / 2 % 2].counter.to_le_bytes()[n % 2],
            TODLO..=TODHI => {
                let value = self.tod_frozen.unwrap_or(self.time_of_day);
                match register {
                    TODHI => self.tod_frozen = Some(value),
                    TODLO => self.tod_frozen = None,
                    _ => {}
                }
                value.to_le_bytes()[n % 4]
            }
            SDR => self.serial,
            ICR => std::mem::take(&mut self.flags) | self.pulling.take().map_or(0, |_| SET),
            CRA | CRB => self.timers[n % 2].control,
            _ => 0xFF,
        }
    }

    pub fn write(&mut self, register: u8, value: u8) {
        let (n, next_tick) = (usize::from(register), Slots((self.tick + 1) * TICK));
        match register {
            PRA | PRB => self.ports[n] = value,
            DDRA | DDRB => self.directions[n % 2] = value,
            TALO..=TBHI if n % 2 == 0 => self.timers[n / 2 % 2].write_low(value),
            TALO..=TBHI => self.timers[n / 2 % 2].write_high(value),
            TODLO..=TODHI => {
                let (sets_alarm, was_equal) =
                    (self.timers[1].control & 0x80 != 0, self.alarm == self.time_of_day);
                let target = if sets_alarm { &mut self.alarm } else { &mut self.time_of_day };
                *target = *target & !(0xFF << (8 * (n % 4))) | u32::from(value) << (8 * (n % 4));
                if !sets_alarm {
                    self.tod_running = register == TODLO || self.tod_running && register != TODHI;
                }
                if self.alarm == self.time_of_day && !was_equal {
                    self.flag(ALARM, next_tick);
                }
            }
            SDR => self.serial = value,
            ICR => {
                self.mask =
                    if value & SET == 0 { self.mask & !value } else { self.mask | value & 0x1F };
                self.flag(0, next_tick);
            }
            CRA | CRB => self.timers[n % 2].write_control(value),
            _ => {}
        }
    }

    /// Whether a saved one can go on in slot `now` without first having to catch up for ever.
    pub fn is_possible(&self, now: Slots) -> bool {
        (now.0 / TICK).abs_diff(self.tick) < 1 << 28
    }
}

stored!(Cia as form::Cia {
    ports, directions, timers, tick, time_of_day, alarm, tod_running, tod_frozen, pulses, serial,
    flags, mask, pulling
});
