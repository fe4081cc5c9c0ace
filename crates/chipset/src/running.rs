//! The passing of time, and the order in which the units get a slot.
//!
//! Refresh and the bitplanes come first, by the arbiter's plan. Then
//! [`give_out_slot`](Running::give_out_slot) asks the disk, audio, the sprites and the Copper. The
//! blitter gets what they leave, and the CPU what the blitter does.

use std::ops::Range;

use blitbob_blitter::{Activity, Agnus, Channel, ChipAddr, Slots};

use crate::arbiter::CPU_PATIENCE;
use crate::copper::{BlitterView, Request, Step};
use crate::interrupts::{Ticked, VERTB};
use crate::probe::Watch;
use crate::registers::RegisterPage;
use crate::registers::names::{COPEN, SPREN};
use crate::shared_ram::InStep;
use crate::slot::SlotNotes;
use crate::{ChipProbe, Chipset, CopperEnd, Interest, Master, NEVER, Owner, SlotRecord};

/// The last word of a blit lands no sooner than this after BBUSY falls.
const BLIT_TAIL: Slots = Slots(2);

/// The chips while their time moves. The blitter may be behind until this is dropped.
pub(crate) struct Running<'a, P: ChipProbe + ?Sized> {
    pub chips: &'a mut Chipset,
    pub watch: Watch<'a, P>,
}

impl<P: ChipProbe + ?Sized> Drop for Running<'_, P> {
    #[inline]
    fn drop(&mut self) {
        self.ram().level_blitter();
    }
}

impl<'a, P: ChipProbe + ?Sized> Running<'a, P> {
    #[inline]
    pub fn new(chips: &'a mut Chipset, probe: &'a mut P) -> Self {
        Self { chips, watch: Watch { probe, slot: SlotNotes::default() } }
    }

    #[inline]
    pub fn now(&self) -> Slots {
        self.chips.slots.now()
    }

    /// The way to chip RAM and the blitter.
    #[inline]
    pub fn ram(&mut self) -> InStep<'_, 'a, P> {
        self.chips.in_step(&mut self.watch)
    }

    /// The way to the custom registers.
    #[inline]
    pub fn registers(&mut self, by: Master) -> RegisterPage<'_, 'a, P> {
        RegisterPage { chips: self.chips, watch: &mut self.watch, by, is_byte: false }
    }

    /// Decides every slot before `time`, jumping from one event to the next.
    #[inline]
    pub fn advance(&mut self, time: Slots) {
        while self.now() < time {
            if self.now() >= self.chips.due {
                self.give_out_slot();
                self.pass(self.now() + Slots(1));
            } else {
                self.pass(time.min(self.chips.due).min(self.chips.slots.beam().line_end()));
            }
        }
    }

    /// Lets each unit that has something due in the present slot do it, in order of priority.
    #[inline(never)]
    pub fn give_out_slot(&mut self) {
        let now = self.now();
        if now >= self.chips.interrupts.due() {
            let requests = self.chips.interrupts.tick(now);
            self.raise(requests);
        }
        if now >= self.chips.disk.due() {
            self.disk_slot();
        }
        if now >= self.chips.audio.due {
            let ticked = self.chips.audio.tick(now, self.chips.interrupts.requested);
            self.follow(ticked, Owner::Audio);
        }
        if now >= self.chips.sprites.due {
            self.sprite_slot();
        }
        if now >= self.chips.copper.due {
            self.copper_slot();
        }
        self.chips.find_next_due();
    }

    #[inline]
    fn follow(&mut self, ticked: Ticked, unit: Owner) {
        if ticked.takes_slot {
            self.take_slot(unit);
        }
        self.raise(ticked.interrupts);
    }

    #[inline]
    fn raise(&mut self, requests: u16) {
        if requests != 0 {
            let now = self.now();
            // The pins remember their changes in order, so the blitter's must come first.
            self.ram().hear_blitter(now);
            self.chips.interrupts.request(requests, now);
        }
    }

    /// Keeps the present slot from the blitter and the CPU.
    #[inline]
    fn take_slot(&mut self, owner: Owner) {
        self.chips.slots.take(self.now());
        self.watch.slot.owner = Some(owner);
    }

    #[cold]
    fn disk_slot(&mut self) {
        let mut words = Vec::new();
        let ticked = self.chips.disk.tick(self.chips.slots.beam(), &mut words);
        for (address, word) in words {
            self.ram().load(address, word);
        }
        self.follow(ticked, Owner::Disk);
    }

    fn sprite_slot(&mut self) {
        let chips = &mut *self.chips;
        let slot = chips.slots.beam().slot();
        let groups = &chips.slots.plan().groups;
        // Early bitplanes cost the last sprites their slots; on OCS one slot more.
        let margin = u16::from(chips.config.agnus != Agnus::Ecs);
        if chips.dma_on(SPREN) && (groups.is_empty() || slot + margin < groups.start) {
            let (address, reg) = chips.sprites.fetch(chips.slots.beam());
            self.take_slot(Owner::Sprite);
            let word = self.ram().read(address);
            self.watch.probe.sprite_fetched(reg, address, word, self.chips.slots.now());
            self.registers(Master::Host).write_sprite(reg, word);
        }
        self.chips.sprites.schedule(self.chips.slots.beam(), slot + 1);
    }

    #[inline]
    fn copper_slot(&mut self) {
        if !self.chips.dma_on(COPEN) {
            self.chips.copper.due = NEVER;
            return;
        }
        let blitter = if self.chips.copper.minds_blitter() {
            self.ram().blitter_view()
        } else {
            BlitterView::default()
        };
        let Chipset { copper, slots, .. } = &mut *self.chips;
        if copper.step == Step::Restart {
            self.watch.probe.copper_jumped(copper.lists[0]);
        }
        match copper.tick(slots.beam(), slots.is_free(slots.now()), blitter) {
            Request::None => {}
            Request::Hold => self.take_slot(Owner::Copper),
            Request::Block => self.take_slot(Owner::Blocked),
            Request::Fetch(address) => {
                self.take_slot(Owner::Copper);
                let word = self.ram().read(address);
                let Chipset { copper, slots, config, .. } = &mut *self.chips;
                if copper.step == Step::FirstWord {
                    self.watch.probe.copper_fetched(address, word, copper.danger);
                } else {
                    self.watch.probe.copper_ran(
                        copper.instruction(),
                        [copper.words[0], word],
                        slots.now(),
                    );
                }
                if let Some((reg, value)) = copper.fetched(word, slots.beam(), config.agnus) {
                    let by = Master::Copper(copper.instruction());
                    self.registers(by).write_in_slot(reg, value);
                }
            }
        }
    }

    /// Whether DMA may read any of these bytes, before a unit's next step is over or the line ends.
    pub fn may_read(&mut self, bytes: &Range<ChipAddr>) -> bool {
        let Chipset { ram, copper, sprites, .. } = &*self.chips;
        let bytes = ram.at_rest().place(bytes.start)
            ..ram.at_rest().place(bytes.start) + (bytes.end.0 - bytes.start.0);
        let holds = |address: ChipAddr| bytes.contains(&ram.at_rest().place(address));
        holds(copper.next) || sprites.may_fetch(holds) || self.ram().may_read(&bytes)
    }

    /// Stops in the slot that the CPU gets.
    #[inline]
    pub fn win_slot(&mut self) {
        match self.chips.uncontested_slot().filter(|_| !self.watch.wants(Interest::SLOTS)) {
            Some(slot) => self.chips.slots.pass(slot),
            None => self.contend_for_slot(self.chips.cpu_ready()),
        }
    }

    /// [`win_slot`](Self::win_slot) in any case at all, for an access that is `due` or has been waiting.
    #[inline(never)]
    pub fn contend_for_slot(&mut self, due: Slots) {
        self.advance(due);
        let patient_until = due + Slots(CPU_PATIENCE.into());
        loop {
            let now = self.now();
            if now >= self.chips.due {
                self.give_out_slot();
            }
            let has_priority = self.chips.slots.blitter_has_priority();
            if self.chips.slots.is_free(now) {
                if !self.chips.ram.blitter().is_awake() {
                    return;
                }
                let yields = now >= patient_until && !has_priority;
                let is_taken = self.ram().offer_slot(!yields);
                if yields {
                    self.chips.slots.take(now);
                }
                if !is_taken {
                    return;
                }
            }
            // A blit with BLTPRI and no idle step keeps the bus for as long as it is foreseen.
            let blitter = self.chips.ram.blitter();
            let shuts_out = has_priority && blitter.is_awake() && blitter.forecast().takes == !0;
            let until = if shuts_out { blitter.foreseen_until().min(self.chips.due) } else { now };
            self.pass(until.min(self.chips.slots.beam().line_end()).max(now + Slots(1)));
        }
    }

    /// Makes `access` in the present slot, which the CPU has won.
    #[inline]
    pub fn use_slot<T>(&mut self, access: impl FnOnce(&mut Self) -> T) -> T {
        let next = Slots(self.now().0 + 1);
        self.watch.slot.owner = Some(Owner::Cpu);
        let result = access(self);
        self.pass(next);
        self.chips.slots.set_cpu_time(Slots(next.0 + 1));
        result
    }

    /// Waits, without taking slots, until the blitter has written its last word. Says whether it
    /// has by the `deadline`.
    #[inline]
    pub fn wait_blitter(&mut self, deadline: Slots) -> bool {
        while self.chips.ram.blitter().chip().signals().working {
            if self.now() >= deadline || self.chips.ram.blitter().chip().is_stuck() {
                return false;
            }
            self.approach_blit_end(deadline);
            let now = self.now();
            self.ram().catch_up(now);
        }
        true
    }

    /// Moves on by at least one slot, but no further than the slot in which the blitter's last word
    /// can land, another unit's next step or `deadline`. The blitter must be level.
    #[inline]
    fn approach_blit_end(&mut self, deadline: Slots) {
        let mut needed = self.chips.ram.blitter().chip().free_slots_needed();
        if needed == Slots(0) || self.now() >= self.chips.due {
            return self.advance(self.now() + Slots(1));
        }
        while needed > Slots(0) {
            let beam = self.chips.slots.beam();
            let end = beam.line_end().min(self.chips.due).min(deadline);
            if end <= beam.now {
                return;
            }
            let slots = beam.slot()..beam.slot_of(end);
            let (found, reached) = self.chips.slots.plan().first_free(slots, beam.line_len, needed);
            self.advance(beam.time_of(reached));
            needed = needed - found;
        }
        self.advance(self.now() + BLIT_TAIL);
    }

    /// Lets the slots before `time` go by. They are in this line, and have been given out.
    #[inline]
    pub fn pass(&mut self, time: Slots) {
        if self.watch.wants(Interest::SLOTS) {
            self.tell_of_slots(time);
        }
        self.chips.slots.pass(time);
        if time == self.chips.slots.beam().line_end() {
            self.next_line();
        }
    }

    #[inline(never)]
    fn tell_of_slots(&mut self, end: Slots) {
        while self.now() < end {
            let next = self.now() + Slots(1);
            self.ram().catch_up(next);
            let notes = std::mem::take(&mut self.watch.slot);
            let Chipset { slots, ram, .. } = &mut *self.chips;
            let beam = slots.beam();
            let (blitter, signals) =
                notes.blitter.unwrap_or((Activity::None, ram.blitter().chip().signals()));
            let owner = match blitter {
                Activity::Transfer(transfer) => Owner::Blitter(transfer.channel),
                Activity::Held => Owner::Blitter(Channel::D),
                _ => notes.owner.unwrap_or(slots.plan().owner(beam.slot(), beam.line_len)),
            };
            self.watch.probe.slot(&SlotRecord {
                at: beam.now,
                position: beam.position(),
                owner,
                blitter,
                signals,
                write: notes.write,
                read: notes.read,
                replaced: notes.replaced,
            });
            slots.pass(next);
        }
    }

    #[inline(never)]
    fn next_line(&mut self) {
        self.ram().end_line();
        let frame_ends = self.chips.slots.beam().in_last_line();
        if frame_ends {
            self.end_frame();
        }
        let chips = &mut *self.chips;
        chips.slots.next_line();
        if frame_ends {
            chips.interrupts.request(VERTB, chips.slots.now());
            chips.copper.restart(chips.slots.beam());
        }
        if chips.dma_on(SPREN) {
            chips.sprites.begin_line(chips.slots.beam());
        }
        chips.audio.begin_line(chips.slots.beam());
        chips.find_next_due();
    }

    #[cold]
    fn end_frame(&mut self) {
        // The map of free slots is about to be reused.
        self.ram().level_blitter();
        let chips = &mut *self.chips;
        chips.denise.end_frame(chips.slots.window_lines(), chips.slots.beam());
        let has_run = chips.dma_on(COPEN) && chips.copper.step != Step::Restart;
        let end = CopperEnd {
            last: chips.copper.instruction(),
            halted: chips.copper.step == Step::Halted,
        };
        self.watch.probe.frame_ended(has_run.then_some(end));
    }
}
