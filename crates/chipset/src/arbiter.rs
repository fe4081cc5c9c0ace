//! The passing of time, and who gets each slot.
//!
//! The order is fixed. Refresh and the bitplanes are planned for a whole line. Then
//! [`give_out_slot`](Chipset::give_out_slot) asks the disk, audio, the sprites and the Copper. What
//! they leave is noted in a map, from which the blitter and then the CPU take theirs.

use blitbob_blitter::{Activity, Agnus, Channel, Slots, Writer};

use crate::beam::NEVER;
use crate::copper::{BlitterView, Request, Step};
use crate::interrupts::VERTB;
use crate::registers::{BLTPRI, COPEN, SPREN};
use crate::{Chipset, Detail, Event, Origin, Owner, SlotRecord};

/// Without BLTPRI, the blitter gives way to a CPU that has waited this many slots.
pub(crate) const CPU_PATIENCE: u32 = 3;

impl Chipset {
    /// Decides every slot before `time`, jumping from one event to the next.
    #[inline]
    pub(crate) fn advance(&mut self, time: Slots) {
        while self.beam.now < time {
            if self.beam.now >= self.due {
                self.give_out_slot();
                self.pass(self.beam.now + Slots(1));
            } else {
                self.pass(time.min(self.due).min(self.beam.line_end()));
            }
        }
    }

    /// Lets each unit that has something due in the present slot do it, in order of priority.
    #[inline(never)]
    fn give_out_slot(&mut self) {
        let now = self.beam.now;
        if now >= self.interrupts.due() {
            let requests = self.interrupts.tick(now);
            self.raise(requests);
        }
        if now >= self.disk.due {
            self.disk_slot();
        }
        if now >= self.audio.due {
            let (takes_slot, requests) = self.audio.tick(now, self.interrupts.requested);
            self.take_slot_if(takes_slot, Owner::Audio);
            self.raise(requests);
        }
        if now >= self.sprites.due {
            self.sprite_slot();
        }
        if now >= self.copper.due {
            self.copper_slot();
        }
        self.find_next_due();
    }

    /// Follows anything that may have changed when a unit is next due.
    #[inline]
    pub(crate) fn find_next_due(&mut self) {
        let units = [self.disk.due, self.audio.due, self.sprites.due, self.copper.due];
        self.due = units.into_iter().fold(self.interrupts.due(), Slots::min);
    }

    #[inline]
    fn raise(&mut self, requests: u16) {
        if requests != 0 {
            // The pins remember their changes in order, so the blitter's must come first.
            self.hear_blitter(self.beam.now);
            self.interrupts.request(requests, self.beam.now);
        }
    }

    #[cold]
    fn disk_slot(&mut self) {
        self.level_ram();
        let (ram, writers) = (&mut self.ram, &mut self.log.writers);
        let (takes_slot, requests) = self.disk.tick(&self.beam, |address, word| {
            ram.set_word(address, word);
            writers.store(ram.index(address), Origin::Host);
        });
        self.take_slot_if(takes_slot, Owner::Disk);
        self.raise(requests);
    }

    fn sprite_slot(&mut self) {
        let (slot, groups) = (self.beam.slot(), &self.planes.plan.groups);
        // Early bitplanes cost the last sprites their slots; on OCS one slot more.
        let margin = u16::from(self.config.agnus != Agnus::Ecs);
        if self.dma_on(SPREN) && (groups.is_empty() || slot + margin < groups.start) {
            self.take_slot_if(true, Owner::Sprite);
            let (address, reg) = self.sprites.fetch(&self.beam);
            let word = self.read_ram(address);
            if let Some(provenance) = &mut self.log.provenance {
                provenance.sprite_fetched(reg, address);
            }
            self.write_sprite(reg, word);
        }
        self.sprites.schedule(&self.beam, slot + 1);
    }

    #[inline]
    fn copper_slot(&mut self) {
        if !self.dma_on(COPEN) {
            self.copper.due = NEVER;
            return;
        }
        let blitter =
            if self.copper.minds_blitter() { self.blitter_view() } else { BlitterView::default() };
        if self.copper.step == Step::Restart {
            self.log.copper_list = self.copper.lists[0];
        }
        match self.copper.tick(&self.beam, self.is_free(self.beam.now), blitter) {
            Request::None => {}
            Request::Hold => self.take_slot_if(true, Owner::Copper),
            Request::Block => self.take_slot_if(true, Owner::Blocked),
            Request::Fetch(address) => {
                self.take_slot_if(true, Owner::Copper);
                let word = self.read_ram(address);
                if self.copper.step == Step::FirstWord {
                    self.note_instruction(address, Origin::Copper(address));
                }
                if let Some((reg, value)) = self.copper.fetched(word, &self.beam, self.config.agnus)
                {
                    let origin = Origin::Copper(self.copper.instruction());
                    let interrupted = std::mem::replace(&mut self.log.origin, origin);
                    self.write_in_slot(reg, value, Writer::Copper);
                    self.log.origin = interrupted;
                }
            }
        }
    }

    /// Waits for a slot that the CPU may have, and makes `access` in it.
    #[inline]
    pub(crate) fn cpu_access<T>(&mut self, access: impl FnOnce(&mut Self) -> T) -> T {
        self.win_slot();
        self.use_slot(access)
    }

    /// Makes `access` in the present slot, which the CPU has won.
    #[inline]
    pub(crate) fn use_slot<T>(&mut self, access: impl FnOnce(&mut Self) -> T) -> T {
        let next = Slots(self.beam.now.0 + 1);
        self.log.slot.owner = Some(Owner::Cpu);
        let result = access(self);
        self.pass(next);
        self.cpu_ready = Slots(next.0 + 1);
        result
    }

    /// Stops in the slot that the CPU gets.
    #[inline]
    pub(crate) fn win_slot(&mut self) {
        match self.quiet_slot() {
            Some(slot) => self.beam.now = slot,
            None => self.contend_for_slot(),
        }
    }

    /// With the blitter asleep, the CPU simply gets the next free slot, unless something comes first.
    #[inline]
    pub(crate) fn quiet_slot(&self) -> Option<Slots> {
        let slot = self.first_unplanned(self.cpu_ready());
        // A line's last slot is refresh's.
        let is_calm = slot.0 + 1 < self.beam.line_end().0 && slot < self.due;
        (is_calm && !self.port.awake && self.log.detail != Detail::Slots).then_some(slot)
    }

    /// The first slot from `ready` on that refresh and the bitplanes leave, if that is in this line.
    #[inline]
    pub(crate) fn first_unplanned(&self, ready: Slots) -> Slots {
        let waits = self.planes.plan.waits[usize::from((ready.0 - self.beam.line_start.0) as u8)];
        Slots(ready.0 + u64::from(waits))
    }

    #[inline(never)]
    fn contend_for_slot(&mut self) {
        self.advance(self.cpu_ready);
        let patient_until = self.beam.now + Slots(CPU_PATIENCE.into());
        loop {
            let now = self.beam.now;
            if now >= self.due {
                self.give_out_slot();
            }
            let yields = now >= patient_until && !self.blitter_has_priority();
            if self.is_free(now) && !(self.port.awake && self.blitter_takes_slot(yields)) {
                return;
            }
            // A blit with BLTPRI and no idle step keeps the bus for as long as it is foreseen.
            let shuts_out =
                self.port.awake && self.port.forecast.takes == !0 && self.blitter_has_priority();
            let until = if shuts_out { self.port.known_until().min(self.due) } else { now };
            self.pass(until.min(self.beam.line_end()).max(now + Slots(1)));
        }
    }

    #[inline]
    pub(crate) fn blitter_has_priority(&self) -> bool {
        self.log.held_priority.unwrap_or(self.dmacon & BLTPRI != 0)
    }

    #[inline]
    pub(crate) fn is_free(&self, time: Slots) -> bool {
        self.free.get(self.beam.in_frame(time))
    }

    /// Keeps the present slot from the blitter and the CPU.
    #[inline]
    fn take_slot_if(&mut self, takes: bool, owner: Owner) {
        if takes {
            self.free.take(self.beam.in_frame(self.beam.now));
            self.log.slot.owner = Some(owner);
        }
    }

    /// Lets the slots before `time` go by. They are in this line, and already given out.
    #[inline]
    fn pass(&mut self, time: Slots) {
        if self.log.detail == Detail::Slots && !self.log.is_full() {
            self.record_slots(time);
        }
        self.beam.now = time;
        if time == self.beam.line_end() {
            self.next_line();
        }
    }

    #[inline(never)]
    fn record_slots(&mut self, end: Slots) {
        while self.beam.now < end {
            let next = self.beam.now + Slots(1);
            self.catch_up(next);
            let notes = std::mem::take(&mut self.log.slot);
            let (blitter, signals) =
                notes.blitter.unwrap_or((Activity::None, self.port.blitter.signals()));
            let planned = self.planes.plan.owner(self.beam.slot(), self.beam.line_len);
            let owner = match blitter {
                Activity::Transfer(transfer) => Owner::Blitter(transfer.channel),
                Activity::Held => Owner::Blitter(Channel::D),
                _ => notes.owner.unwrap_or(planned),
            };
            self.log.events.push(Event::Slot(SlotRecord {
                at: self.beam.now,
                position: self.beam.position(),
                owner,
                blitter,
                signals,
                write: notes.write,
                read: notes.read,
                replaced: notes.replaced,
            }));
            self.beam.now = next;
        }
    }

    #[inline(never)]
    fn next_line(&mut self) {
        self.end_display_line();
        let frame_ends = self.beam.in_last_line();
        if frame_ends {
            // The map of free slots is about to be reused.
            self.level_blitter();
            self.denise.end_frame(self.planes.window_lines(), &self.beam);
            self.log.provenance.iter_mut().for_each(|it| it.end_frame());
            self.lack_aga_colours();
            self.note_copper_end();
        }
        self.beam.next_line();
        if frame_ends {
            self.interrupts.request(VERTB, self.beam.now);
            self.copper.restart(&self.beam);
        }
        self.begin_line();
    }

    #[inline]
    pub(crate) fn begin_line(&mut self) {
        self.planes.begin_line(self.config.agnus, &self.beam);
        self.lay_plan();
        if self.dma_on(SPREN) {
            self.sprites.begin_line(&self.beam);
        }
        self.audio.begin_line(&self.beam);
        self.find_next_due();
    }

    #[inline]
    pub(crate) fn lay_plan(&mut self) {
        self.free.lay(self.beam.in_frame(self.beam.line_start), &self.planes.plan.free);
        self.free.take(self.beam.in_frame(self.beam.line_end()) - Slots(1));
    }

    /// Follows a write that has changed the line's plan from slot `first` on, if it has.
    pub(crate) fn lay_plan_again(&mut self, first: Option<u16>) {
        if let Some(first) = first {
            let start = self.beam.in_frame(self.beam.line_start);
            self.free.lay_again(start, &self.planes.plan.free, first);
            self.free.take(self.beam.in_frame(self.beam.line_end()) - Slots(1));
        }
    }
}
