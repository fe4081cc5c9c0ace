//! The passing of time, and who gets each slot.
//!
//! The order is fixed: the line's planned DMA (refresh, audio, sprites, bitplanes), then the
//! Copper, then the blitter, then the CPU. The blitter is not asked slot by slot: free slots are
//! noted in a map, and it catches up over them when something could see or disturb it.

use blitbob_blitter::{Activity, Channel, Slots};

use crate::interrupts::VERTB;
use crate::registers::BLTPRI;
use crate::{Chipset, Detail, Event, Owner, SlotRecord};

/// Without BLTPRI, the blitter gives way to a CPU that has waited this many slots.
const CPU_PATIENCE: u32 = 3;

impl Chipset {
    /// Decides every slot before `time`, jumping from one event to the next.
    #[inline]
    pub(crate) fn advance(&mut self, time: Slots) {
        while self.beam.now < time {
            if self.beam.now >= self.copper.due {
                self.copper_slot();
                self.pass(self.beam.now + Slots(1));
            } else {
                self.pass(time.min(self.copper.due).min(self.beam.line_end()));
            }
        }
    }

    /// Waits for a slot that the CPU may have, and makes `access` in it.
    #[inline]
    pub(crate) fn cpu_access<T>(&mut self, access: impl FnOnce(&mut Self) -> T) -> T {
        self.win_slot();
        let next = self.beam.now + Slots(1);
        self.log.slot.owner = Some(Owner::Cpu);
        let result = access(self);
        self.pass(next);
        self.cpu_ready = next + Slots(1);
        result
    }

    /// Stops in the slot that the CPU gets, which the blitter has then already seen.
    #[inline]
    fn win_slot(&mut self) {
        // With the blitter asleep, it is simply the next free one, unless something comes first.
        let (ready, horizon) = (self.cpu_ready(), self.beam.line_end().min(self.copper.due));
        if !self.blitter_awake && !self.is_watched() && ready < horizon {
            let slot = Slots(ready.0 + self.free.taken_from(self.beam.in_frame(ready)).0);
            if slot < horizon && self.is_free(slot) {
                (self.beam.now, self.blitter_at) = (slot, Slots(slot.0 + 1));
                return;
            }
        }
        self.contend_for_slot();
    }

    #[inline(never)]
    fn contend_for_slot(&mut self) {
        self.advance(self.cpu_ready);
        for waited in 0.. {
            let (now, next) = (self.beam.now, self.beam.now + Slots(1));
            if now >= self.copper.due {
                self.copper_slot();
            }
            if self.is_free(now) {
                self.catch_up(now);
                if !self.blitter_awake {
                    return self.catch_up(next);
                }
                let yields = waited >= CPU_PATIENCE && self.dmacon & BLTPRI == 0;
                if !self.tick_blitter(!yields).took_bus() {
                    return;
                }
            }
            self.pass(next);
        }
    }

    #[inline]
    pub(crate) fn is_free(&self, time: Slots) -> bool {
        self.free.get(self.beam.in_frame(time))
    }

    /// Gives the present slot to the Copper, or to nobody.
    #[inline]
    pub(crate) fn take_slot(&mut self, owner: Owner) {
        self.free.take(self.beam.in_frame(self.beam.now));
        self.log.slot.owner = Some(owner);
    }

    /// Lets the slots before `time` go by. They are in this line, and already given out.
    #[inline]
    fn pass(&mut self, time: Slots) {
        if self.is_watched() {
            self.watch(time);
        }
        self.beam.now = time;
        if time == self.beam.line_end() {
            self.next_line();
        }
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.scan_out.is_some() || self.log.detail == Detail::Slots
    }

    #[inline(never)]
    fn watch(&mut self, time: Slots) {
        if self.log.detail != Detail::Slots {
            return self.fetch_planes((time - self.beam.line_start).0 as u16);
        }
        while self.beam.now < time {
            let next = self.beam.now + Slots(1);
            self.fetch_planes(self.beam.slot() + 1);
            self.catch_up(next);
            self.record_slot();
            self.beam.now = next;
        }
    }

    fn record_slot(&mut self) {
        let notes = std::mem::take(&mut self.log.slot);
        let (blitter, signals) = notes.blitter.unwrap_or((Activity::None, self.blitter.signals()));
        let owner = match blitter {
            Activity::Transfer(transfer) => Owner::Blitter(transfer.channel),
            Activity::Held => Owner::Blitter(Channel::D),
            _ => notes.owner.unwrap_or(self.plan.owner(self.beam.slot(), self.beam.line_len)),
        };
        self.log.events.push(Event::Slot(SlotRecord {
            at: self.beam.now,
            position: self.beam.position(),
            owner,
            blitter,
            signals,
            write: notes.write,
            read: notes.read,
        }));
    }

    #[inline(never)]
    fn next_line(&mut self) {
        self.end_plane_line();
        let frame_ends = self.beam.line + 1 == self.config.video.lines();
        if frame_ends {
            // The map of free slots is about to be reused.
            self.catch_up(self.beam.now);
        }
        if self.scan_out.is_some() {
            self.scan_line(frame_ends);
        }
        self.beam.next_line(self.config.video);
        if frame_ends {
            self.interrupts.request(VERTB, self.beam.now);
            self.restart_copper();
        }
        self.begin_line();
    }
}
