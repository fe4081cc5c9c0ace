//! Skipping the turns of a waiting loop.
//!
//! While a blit runs, the loop slows it down, so turns are counted off only up to the horizon.
//! Otherwise the chips cannot tell that the 68000 is there. They run ahead, for as long as the loop
//! would go on, and the 68000 then catches up through the map of the slots that were free.

use blitbob_blitter::{ChipAddr, Reg, Slots};

use super::CpuPort;
use crate::arbiter::beam::Beam;
use crate::{
    BUS_CYCLE, BusStep, ChipProbe, Chipset, Config, E_CLOCK, TurnCache, TurnPattern, TurnTimes,
    audio, e_clock_slot, sprites,
};

/// The chips stay so far from the end of a run, so that its last instruction decides where they stop.
const MARGIN: Slots = Slots(64);
/// VPOSR changes after this line, and a turn may read it and VHPOSR on either side of that.
const LAST_LOW_LINE: u16 = 255;
/// VHPOSR shows the next line in the last slots of a line.
const BEAM_LEAD: Slots = Slots(3);

/// The time before which whole turns of a waiting loop may be skipped.
#[derive(Clone, Copy, Debug)]
pub struct Room(Slots);

/// What a loop can notice of the chips, apart from the beam's moving.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Noticeable {
    dmacon: u16,
    intena: u16,
    intreq: u16,
    buttons: u16,
    frame_end: Slots,
}

impl Noticeable {
    #[inline]
    fn of(chips: &Chipset) -> Self {
        Self {
            dmacon: chips.dmacon,
            intena: chips.interrupts.enabled,
            intreq: chips.interrupts.requested,
            buttons: chips.ports.read_buttons(),
            frame_end: chips.slots.beam().frame_end,
        }
    }
}

/// What the chips showed while they ran ahead of the 68000.
pub struct Past {
    config: Config,
    chips: Noticeable,
    dmaconr: u16,
    /// A copy, which follows the 68000.
    beam: Beam,
    /// VPOSR and VHPOSR, in the slot that is being looked at.
    position: [u16; 2],
}

impl Past {
    /// One of the [`POLLED_REGISTERS`](super::POLLED_REGISTERS).
    #[inline]
    pub fn value(&self, reg: Reg) -> u16 {
        match reg {
            Reg::DMACONR => self.dmaconr,
            Reg::VPOSR => self.position[0],
            Reg::VHPOSR => self.position[1],
            Reg::INTENAR => self.chips.intena,
            Reg::INTREQR => self.chips.intreq,
            _ => self.chips.buttons,
        }
    }
}

impl<P: ChipProbe + ?Sized> CpuPort<'_, P> {
    /// The room for whole turns of a loop, if there is any, in which what it polls stays as it is.
    #[inline]
    pub fn room_for(&mut self, pattern: &TurnPattern) -> Option<Room> {
        let limit = self.limit_of_turns(pattern);
        let blitter = self.running.chips.ram.blitter();
        let has_room = self.time() + pattern.shortest < limit
            && !(pattern.keeps_zero && blitter.is_awake() && blitter.chip().zero_may_change());
        has_room.then_some(Room(limit))
    }

    /// A loop that does not look at the beam may go a little way into the next line, where no DMA
    /// but refresh can begin.
    #[inline]
    fn limit_of_turns(&mut self, pattern: &TurnPattern) -> Slots {
        let chips = &mut *self.running.chips;
        let line_end = chips.slots.beam().line_end();
        if pattern.polls_beam || pattern.stays_in_line {
            return self.horizon.min(line_end - BEAM_LEAD).min(self.end);
        } else if self.horizon + Slots(1) < line_end
            || self.end <= line_end
            || !chips.slots.plan_ahead()
        {
            return self.horizon.min(self.end);
        }
        let first_fetch =
            if chips.audio.requesting { audio::FIRST_SLOT } else { sprites::FIRST_SLOT };
        (line_end + Slots(first_fetch.into()))
            .min(chips.due)
            .min(chips.ram.blitter().foreseen_until())
            .min(self.end)
    }

    /// Lets the time of as many whole turns pass as there is room for. If there were any, it gives
    /// the slot in which the last one read the beam.
    #[inline]
    pub fn skip_turns(
        &mut self,
        pattern: &TurnPattern,
        cache: &mut TurnCache,
        Room(mut limit): Room,
        mut times: Option<&mut TurnTimes>,
    ) -> Option<Slots> {
        let mut ready = self.time();
        cache.prepare();
        if self.running.chips.ram.blitter().is_awake() {
            self.running.ram().foresee(ready);
        }
        let mut last = None;
        let mut many = true;
        while ready + pattern.shortest < limit {
            let Chipset { slots, ram, .. } = &mut *self.running.chips;
            let takes = ram.blitter().is_awake().then(|| ram.blitter().forecast().takes);
            let phase = if pattern.polls_cia { ready.0 % E_CLOCK } else { 0 };
            let turn = cache.get(pattern, slots.contest(ready, takes), phase, many);
            let end = Slots(ready.0 + u64::from(turn.len));
            if turn.len == 0 || end >= limit {
                if std::mem::take(&mut many) {
                    continue;
                }
                break;
            }
            if takes.is_some() {
                ram.count_steps(turn.steps.into(), end);
                slots.take_yielded(ready, turn.yielded);
            }
            if let Some(times) = &mut times {
                times.iter_mut().zip(turn.times).for_each(|(sum, time)| *sum += u32::from(time));
            }
            last = Some((ready, turn.reached, turn.reads_beam));
            let line_end = slots.beam().line_end();
            if end >= line_end {
                // The new line is laid down afresh, over the slots that the blitter gave up.
                self.running.advance(line_end);
                self.running.chips.slots.take_yielded(ready, turn.yielded);
                self.find_horizon();
                limit = self.limit_of_turns(pattern);
                many = true;
            }
            ready = end;
        }
        let (start, reached, reads_beam) = last?;
        let slots = &mut self.running.chips.slots;
        slots.pass(slots.now().max(Slots(start.0 + u64::from(reached))));
        slots.set_cpu_time(ready);
        Some(Slots(start.0 + u64::from(reads_beam)))
    }

    /// Whether neither a blit nor this line of the display can read these bytes.
    #[inline]
    pub fn is_unseen(&mut self, address: ChipAddr, bytes: u32) -> bool {
        self.running.ram().is_unseen(address, bytes)
    }

    /// Whether the chips may [run ahead](Self::run_ahead) of such a loop.
    #[inline]
    pub fn may_run_ahead(&self, pattern: &TurnPattern) -> bool {
        let chips = &*self.running.chips;
        !chips.ram.blitter().is_awake()
            && !self.dma_may_write_anywhere()
            && !pattern.stays_in_line
            && pattern.reads_of_line <= 1
            && self.time() + BEAM_LEAD < chips.slots.beam().line_end()
            && self.time() + pattern.shortest + MARGIN < self.end
    }

    /// Runs the chips for as long as a steady loop `goes_on`, and skips all its turns in that time but
    /// the last whole one. The 68000 is left behind, to make the rest by [`access_in`](Self::access_in).
    #[inline]
    pub fn run_ahead(
        &mut self,
        pattern: &TurnPattern,
        cache: &mut TurnCache,
        mut times: Option<&mut TurnTimes>,
        goes_on: impl Fn(&Past) -> bool,
    ) -> Option<Past> {
        let mut start = self.time();
        let chips = &*self.running.chips;
        let (config, beam, before) =
            (chips.config, chips.slots.beam().clone(), Noticeable::of(chips));
        let (dmaconr, position) =
            (self.peek_polled(Reg::DMACONR, start), beam.registers(config, start));
        let mut past = Past { config, chips: before, dmaconr, beam, position };
        goes_on(&past).then_some(())?;
        loop {
            let beam = self.running.chips.slots.beam();
            let line_end = beam.line_end();
            past.position[1] = (beam.line + 1) << 8;
            let crosses = line_end + MARGIN < self.end
                && (!pattern.polls_beam || beam.line != LAST_LOW_LINE && goes_on(&past));
            let until =
                if crosses { line_end } else { (line_end - BEAM_LEAD).min(self.end - MARGIN) };
            let is_as_before =
                self.running.advance_while(until, |chips| Noticeable::of(chips) == before);
            let stretch = cache.stretches.get(pattern, start, &self.running.chips.slots);
            start += Slots(stretch.len.into());
            if let Some(times) = &mut times {
                times.iter_mut().zip(stretch.times).for_each(|(sum, time)| *sum += u32::from(time));
            }
            if !crosses || !is_as_before {
                break;
            }
        }
        self.find_horizon();
        self.running.chips.slots.set_cpu_time(start);
        Some(past)
    }

    /// Whether the 68000's next access is due in a slot that the chips have passed.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.time() < self.running.now()
    }

    /// Makes an access if it falls in the `past`, and gives what a register then held. Otherwise
    /// the 68000 has caught up, and must make it in the usual way.
    #[inline]
    pub fn access_in(&mut self, past: &mut Past, access: BusStep) -> Option<u16> {
        let (mut slot, now) = (self.time(), self.running.now());
        let slots = &mut self.running.chips.slots;
        if access == BusStep::Cia {
            slot = Some(e_clock_slot(slot)).filter(|&slot| slot < now)?;
        }
        while slot < now && access != BusStep::Cia && !slots.is_free(slot) {
            slot += Slots(1);
        }
        slots.set_cpu_time(if slot < now { slot + BUS_CYCLE } else { slot });
        let BusStep::Register(reg) = Some(access).filter(|_| slot < now)? else { return Some(0) };
        // What has stopped the chips, such as a CIA's request, shows in the very slot in which it came.
        if slot + Slots(1) == now && !matches!(reg, Reg::VPOSR | Reg::VHPOSR) {
            return Some(self.peek_polled(reg, slot));
        }
        past.beam.follow(slot);
        past.position = past.beam.registers(past.config, slot);
        Some(past.value(reg))
    }
}
