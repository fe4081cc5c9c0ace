//! Skipping the turns of a waiting loop.
//!
//! The chips run ahead for as long as the loop would go on, with a [`Wait`] in the 68000's place.
//! The 68000 then makes only the last turn or two, in the slots that they had.

use blitbob_blitter::{Reg, Slots};

use super::{CpuPort, Wait};
use crate::arbiter::beam::Beam;
use crate::{BUS_CYCLE, ChipProbe, Chipset, Config, Cycle, Master, TurnPattern, TurnTimes};

/// The chips stay so far from the end of a run, so that its last instruction decides where they stop.
const MARGIN: Slots = Slots(32);
/// VPOSR changes after this line, and a turn may read it and VHPOSR on either side of that.
const LAST_LOW_LINE: u16 = 255;
/// VHPOSR shows the next line in the last slots of a line.
const BEAM_LEAD: Slots = Slots(3);

/// What a loop can notice of the chips, apart from the beam's moving.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Noticeable {
    dmacon: u16,
    intena: u16,
    intreq: u16,
    buttons: u16,
    frame_end: Slots,
    is_blitting: bool,
    /// A write to the blitter ends its forecast.
    is_blit_foreseen: bool,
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
            is_blitting: chips.ram.blitter().is_awake(),
            is_blit_foreseen: chips.ram.blitter().forecast().steps() > Slots(0),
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
    /// Runs the chips for as long as a steady loop `goes_on`, and skips all its turns in that time but
    /// the last whole one. The 68000 is left behind, to make the rest by [`cycle_in`](Self::cycle_in).
    /// `times` are those of the skipped turns.
    #[inline]
    pub fn run_ahead(
        &mut self,
        pattern: &TurnPattern,
        wait: &mut Wait,
        mut times: Option<&mut TurnTimes>,
        mut goes_on: impl FnMut(&Past) -> bool,
    ) -> Option<Past> {
        self.has_room_for(pattern).then_some(())?;
        let chips = &*self.running.chips;
        let mut past = Past {
            config: chips.config,
            chips: Noticeable::of(chips),
            dmaconr: chips.peek(Reg::DMACONR),
            beam: chips.slots.beam().clone(),
            position: chips.slots.beam().registers(chips.config, chips.now()),
        };
        goes_on(&past).then_some(())?;
        wait.begin(pattern, chips);
        let limit = self.end - MARGIN;
        loop {
            let beam = self.running.chips.slots.beam();
            let line_end = beam.line_end();
            past.position[1] = (beam.line + 1) << 8;
            let crosses = line_end < limit
                && (!pattern.polls_beam
                    || pattern.reads_of_line <= 1 && beam.line != LAST_LOW_LINE && goes_on(&past));
            let until = if crosses { line_end } else { limit.min(line_end - BEAM_LEAD) };
            if !self.wait_until(until, pattern, wait, times.as_deref_mut(), past.chips) || !crosses
            {
                break;
            }
        }
        let now = self.running.now();
        wait.run(pattern, self.running.chips, now, times.as_deref_mut());
        self.find_horizon();
        self.running.chips.slots.set_cpu_time(wait.end(pattern, times));
        Some(past)
    }

    /// Whether a whole turn or more can pass in which what the loop polls stays as it is.
    #[inline]
    fn has_room_for(&mut self, pattern: &TurnPattern) -> bool {
        let (now, turn_end) = (self.running.now(), self.time() + pattern.shortest);
        let line_end = self.running.chips.slots.beam().line_end();
        if turn_end + MARGIN >= self.end
            || pattern.polls_beam && now + BEAM_LEAD >= line_end
            || self.is_seen(pattern)
        {
            return false;
        } else if !self.running.chips.ram.blitter().is_awake() {
            return true;
        }
        self.running.ram().foresee(now);
        let blitter = self.running.chips.ram.blitter();
        blitter.counted_until() == now
            && blitter.foreseen_until() > turn_end
            && !(pattern.keeps_zero && blitter.chip().zero_may_change())
    }

    /// Whether DMA may read the loop's variables, before another unit is due or the line ends.
    #[inline]
    fn is_seen(&mut self, pattern: &TurnPattern) -> bool {
        pattern.changes.as_ref().is_some_and(|bytes| self.running.may_read(bytes))
    }

    /// Says whether the loop goes on as `before`, up to a time in this line.
    #[inline]
    fn wait_until(
        &mut self,
        until: Slots,
        pattern: &TurnPattern,
        wait: &mut Wait,
        mut delays: Option<&mut TurnTimes>,
        before: Noticeable,
    ) -> bool {
        while self.running.now() < until {
            let now = self.running.now();
            if now >= self.running.chips.due {
                self.running.give_out_slot();
                if Noticeable::of(self.running.chips) != before || self.is_seen(pattern) {
                    // A slot that is left free is the 68000's own to contend for, as it shows the change.
                    if !self.running.chips.slots.is_free(now) {
                        wait.run(pattern, self.running.chips, now + Slots(1), delays);
                        self.running.pass(now + Slots(1));
                    }
                    return false;
                }
            }
            let chips = &mut *self.running.chips;
            let next = until.min(chips.due).max(now + Slots(1));
            // The loop may fall behind, as long as nothing can ask for the blit's words.
            let may_lag = next < until
                && (!wait.is_contested()
                    || next < chips.ram.blitter().foreseen_until() && next < chips.ram_due());
            let reached =
                if may_lag { next } else { wait.run(pattern, chips, next, delays.as_deref_mut()) };
            self.running.pass(reached);
            if wait.is_contested() && !may_lag && !self.running.ram().foresee(reached) {
                return false;
            }
        }
        !self.is_seen(pattern)
    }

    /// Makes the 68000's next cycle if that falls in the `past`, and gives what a register then held.
    /// Otherwise it has caught up, and must make the cycle in the usual way.
    #[inline]
    pub fn cycle_in(&mut self, past: &mut Past, wait: &mut Wait, cycle: Cycle) -> Option<u16> {
        let Some(slot) = wait.next_owed() else {
            return self.is_behind().then(|| self.end_cycle(cycle))?;
        };
        self.running.chips.slots.set_cpu_time(slot + BUS_CYCLE);
        let Cycle::Register(reg) = cycle else { return Some(0) };
        if matches!(reg, Reg::VPOSR | Reg::VHPOSR) {
            past.beam.follow(slot);
            past.position = past.beam.registers(past.config, slot);
        }
        Some(past.value(reg))
    }

    /// Makes a cycle that was already waiting for a slot as the chips stopped.
    #[inline(never)]
    fn end_cycle(&mut self, cycle: Cycle) -> Option<u16> {
        match cycle {
            Cycle::Memory => Some(self.access_in_general(|_| 0)),
            Cycle::Register(reg) => Some(
                self.access_in_general(|running| running.registers(Master::Cpu).read_in_slot(reg)),
            ),
            Cycle::FastMemory | Cycle::Cia => None,
        }
    }

    /// Whether the 68000 has yet to catch up with the chips.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.time() < self.running.now()
    }
}
