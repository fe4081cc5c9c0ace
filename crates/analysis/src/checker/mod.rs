//! The checks of whether a program would run on a real Amiga.
//!
//! The emulated machine is kinder than any real one: its memory is all chip RAM and zero, and its
//! system has every call. So these checks ask what a program is entitled to, and not what it got.

mod accesses;
mod advice;
mod dma;
mod exit;
mod fault;
mod flow;
mod ledger;
mod lists;
mod notes;
mod opcode;
mod speed;
mod sprites;
mod target;
mod tracker;
mod values;
mod waits;
mod written;

use std::ops::Range;

use blitbob_blitter::{Channel, ChipAddr, Reg, Registers, Slots};
use blitbob_chipset::RegisterWrite;
use blitbob_os::{Allocation, BOOTED_CHIP, Event, Holder, Refusal};
use blitbob_system::{Access, Address, Amiga, Bank, Callers, STAND_IN};

use self::accesses::Accesses;
use self::dma::Shown;
use self::exit::Lent;
pub(crate) use self::fault::Fault;
use self::fault::{Delayed, Left, Touch};
pub use self::ledger::Peaks;
use self::ledger::{EDGE, HIGH_UNWRITTEN, LOW_UNWRITTEN, Ledger, UNOWNED, UNWRITTEN};
use self::lists::Lists;
pub(crate) use self::notes::Here;
use self::notes::Notes;
use self::speed::{Cache, Delays};
use self::sprites::Sprites;
pub use self::target::{Checks, Target};
use self::tracker::Tracker;
use self::values::Source;
use self::waits::{BlitterWaits, Polls};
use self::written::Written;
use crate::Certainty::{Hint, Warning};
use crate::display::Display;
use crate::probes::Writers;
use crate::{Blit, Finding, Origin, World};

/// INTENA: INTEN and PORTS, without which the system has no keyboard.
const SYSTEM_INTERRUPTS: u16 = 0x4008;
const LEVEL_3_VECTOR: Address = Address(0x6C);
const DSKLEN: Reg = Reg(0x024);
/// D0, A0 and A3 hold something at a program's start.
const UNSET_AT_START: u16 = !0x0901;

/// Hands each event to the checks that need it. By default it checks nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checker {
    checks: Option<Checks>,
    /// It must see every instruction and every access.
    is_close: bool,
    /// It has seen all that the program has written to the chips, and all its calls.
    knows_start: bool,
    /// The program has exited, and what its DMA still does is the audit's to tell.
    has_ended: bool,
    chip_bytes: u32,
    ledger: Ledger,
    notes: Notes,
    accesses: Accesses,
    tracker: Tracker,
    written: Box<Written>,
    shown: Shown,
    sprites: Sprites,
    blitter_waits: BlitterWaits,
    polls: Polls,
    delays: Delays,
    cache: Box<Cache>,
    lists: Lists,
    lent: Lent,
    /// The list that the Copper has last gone to, if it has in this frame.
    list: Option<ChipAddr>,
    /// What native code has filled in the call that the stand-in is answering.
    loads: Option<Vec<Range<Address>>>,
}

/// Setting it up, and what the stand-in tells it.
impl Checker {
    pub fn new(checks: Checks, amiga: &Amiga) -> Self {
        let mut checker =
            Self { checks: Some(checks).filter(|&it| it > Checks::None), ..Self::default() };
        checker.chip_bytes = amiga.chips().ram().len() as u32;
        checker.tracker.is_tireless = checks == Checks::All;
        checker.is_close = checker.tracker.is_following();
        checker.written.dmacon.bits = amiga.chips().peek(Reg::DMACONR);
        checker.written.intena.bits = amiga.chips().peek(Reg::INTENAR);
        checker
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.checks.is_some()
    }

    /// For a machine from a snapshot, whose blocks are taken to be written and fit for DMA.
    pub fn resume(&mut self, amiga: &Amiga) {
        for bytes in blitbob_os::allocations(amiga.peek())
            .filter(|it| !it.is_empty() && self.checks.is_some())
        {
            self.ledger.allocate(Allocation {
                bytes,
                holder: Holder::Hunk,
                asks_chip: true,
                is_cleared: true,
            });
        }
        if self.ledger.blocks().next().is_some() {
            self.ledger.start(&memories(amiga));
        }
    }

    /// Comes before the stand-in answers a call.
    pub fn begin_call(&mut self, here: Here) {
        self.tracker.finish(here, &mut self.ledger, &mut self.notes);
        self.loads = Some(Vec::new());
    }

    /// Comes after it. What it has filled may be in a block that the `events` only now allocate.
    pub fn end_call(&mut self, events: Vec<Event>, here: Here, amiga: &Amiga, writers: &Writers) {
        let loads = self.loads.take().unwrap_or_default();
        for event in events.into_iter().filter(|_| self.checks.is_some()).collect::<Vec<_>>() {
            self.follow(event, here, amiga, writers);
        }
        for bytes in &loads {
            self.ledger.write(bytes);
        }
    }

    fn follow(&mut self, event: Event, here: Here, amiga: &Amiga, writers: &Writers) {
        let Self { ledger, notes, tracker, .. } = self;
        match event {
            Event::Started => {
                ledger.start(&memories(amiga));
                self.knows_start = true;
                self.has_ended = false;
                self.lent = Lent::of(amiga);
                if tracker.is_tireless {
                    tracker.values.forget_registers();
                    tracker.values.unset_registers(UNSET_AT_START, Source::Start);
                }
            }
            Event::Ended => {
                self.has_ended = true;
                if self.checks == Some(Checks::All) && self.knows_start {
                    self.audit(amiga, writers);
                }
            }
            Event::Allocated(allocation) => self.allocate(allocation, here),
            Event::Refused(refusal) => self.accesses.refusal = Some(refusal),
            Event::Freed { bytes, caller } => {
                let freed_by = ledger.freed_by(bytes.start);
                if !ledger.free(&bytes, caller) && self.knows_start && !STAND_IN.contains(&caller) {
                    notes.add_at(
                        caller,
                        here.calls,
                        Warning,
                        [caller; 2],
                        Fault::BadFree { bytes, freed_by },
                    );
                }
            }
            Event::Borrowed { loan, caller } => _ = self.lent.loans.entry(loan).or_insert(caller),
            Event::Returned(loan) => _ = self.lent.loans.remove(&loan),
            Event::LaterCall { name, version, caller } => {
                notes.add_at(
                    caller,
                    here.calls,
                    Hint,
                    [Address(0); 2],
                    Fault::LaterCall { name, version },
                );
            }
            Event::LaterLibrary { name, caller } => {
                notes.add_at(caller, here.calls, Hint, [Address(0); 2], Fault::LaterLibrary(name));
            }
            Event::Answered { results, scratched, caller } => {
                *self.cache = Cache::default();
                tracker.values.set_registers(results | scratched);
                if tracker.is_tireless {
                    tracker.values.unset_registers(scratched, |register| Source::Scratch {
                        register,
                        caller,
                    });
                }
            }
        }
    }

    fn allocate(&mut self, allocation: Allocation, here: Here) {
        let (start, holder) = (allocation.bytes.start, allocation.holder);
        self.tracker.values.forget_copies(allocation.bytes.clone());
        self.ledger.allocate(allocation);
        let free = self.chip_bytes - BOOTED_CHIP;
        let may_be_full =
            start.0 < self.chip_bytes && self.ledger.peaks.chip + self.ledger.peaks.other > free;
        let bytes = if may_be_full { self.ledger.held_below(Address(self.chip_bytes)) } else { 0 };
        let caller = match holder {
            Holder::Call(caller) => caller,
            _ => self
                .ledger
                .blocks()
                .find(|it| it.holder == Holder::Hunk)
                .map_or(start, |first| first.bytes.start + 8),
        };
        // A boot block has the memory that a shell would take.
        if bytes > free && (holder == Holder::Hunk || self.knows_start) {
            self.notes.add_at(
                caller,
                here.calls,
                Hint,
                [Address(0); 2],
                Fault::TooMuchChip { bytes, free },
            );
        }
    }

    fn audit(&mut self, amiga: &Amiga, writers: &Writers) {
        exit::tell_of_leaks(&self.ledger, &mut self.notes);
        let trampled =
            self.accesses.trampled.map(|(address, by)| (Origin::Cpu(by), Left::Trampled(address)));
        for (by, left) in
            self.lent.left(amiga, &self.written, &self.ledger, writers).into_iter().chain(trampled)
        {
            self.notes.add_of(
                by,
                Warning,
                [by.address().unwrap_or_default(); 2],
                Fault::Left(left),
            );
        }
    }

    /// Native code or the disk fills some bytes.
    pub fn loaded(&mut self, bytes: Range<Address>) {
        self.ledger.write(&bytes);
        self.loads.iter_mut().for_each(|loads| loads.push(bytes.clone()));
    }

    /// The user has put something into these bytes, for the program to use.
    pub fn given(&mut self, bytes: &Range<Address>) {
        self.ledger.give_up(bytes);
        self.ledger.write(bytes);
    }

    pub fn peaks(&self) -> Option<Peaks> {
        self.knows_start.then_some(self.ledger.peaks)
    }

    /// The latest request for memory that has failed, which in itself is no fault.
    pub fn refusal(&self) -> Option<Finding> {
        let refusal @ Refusal { caller, .. } = self.accesses.refusal?;
        Some(notes::finding(Origin::Cpu(caller), Callers::default(), Hint, Fault::Refused(refusal)))
    }

    /// Whether a word is one that a Copper list could be made of.
    #[inline]
    pub fn is_written(&self, word: ChipAddr) -> bool {
        let flags = self.ledger.flags(word.into());
        flags & (UNWRITTEN | UNOWNED) == 0 || flags & ledger::COPIED != 0
    }
}

fn memories(amiga: &Amiga) -> [Range<Address>; 3] {
    let model = amiga.model();
    let bank = |bank: Bank, bytes| bank.start()..bank.start() + bytes;
    [
        Address(0)..Address(amiga.chips().ram().len() as u32),
        bank(Bank::Slow, model.slow),
        bank(Bank::Fast, model.fast),
    ]
}

/// The 68000.
impl Checker {
    /// Whether it must be told of each instruction.
    #[inline]
    pub fn is_close(&self) -> bool {
        self.is_close
    }

    /// Whether it must be told of an access.
    #[inline]
    pub fn minds(&self, access: Access) -> bool {
        let flags = UNWRITTEN | UNOWNED | if access.lanes == 0 { 0 } else { EDGE };
        self.is_close || self.ledger.flags(access.address) & flags != 0
    }

    pub fn instruction(&mut self, here: Here) {
        self.tracker.instruction(here, &mut self.ledger, &mut self.notes);
        self.is_close = self.tracker.is_following();
        if self.tracker.is_tireless {
            self.delays.instruction(here, &mut self.notes);
            self.cache.instruction(here, &mut self.notes);
        }
    }

    #[inline]
    pub fn indexed(&mut self, word: u16) {
        if self.is_close {
            self.tracker.indexed(word);
        }
    }

    pub fn access(&mut self, access: Access, here: Here) {
        let Self { ledger, notes, accesses, .. } = self;
        let (address, flags) = (access.address, ledger.flags(access.address));
        let is_own = !STAND_IN.contains(&here.pc);
        self.delays.work();
        if access.lanes == 0 {
            let is_unowned = flags & UNOWNED != 0
                && is_own
                && accesses.read_unowned(address, here, ledger, notes);
            self.tracker.read(
                address,
                if is_unowned { UNWRITTEN } else { flags & UNWRITTEN },
                here,
            );
            self.is_close = self.tracker.is_following();
            return;
        }
        if flags & UNWRITTEN != 0 {
            let lanes = [(0xFF00, HIGH_UNWRITTEN), (0x00FF, LOW_UNWRITTEN)]
                .map(|(lane, flag)| if access.lanes & lane == 0 { 0 } else { flag });
            ledger.set_flags(address, flags & !(lanes[0] | lanes[1]));
            accesses::measure_stack(address, here, ledger, notes);
        }
        if flags & UNOWNED != 0 && is_own {
            accesses.is_shut_out |= address == LEVEL_3_VECTOR;
            accesses.write_unowned(address, here, ledger, notes);
        } else if flags & EDGE != 0 && is_own {
            accesses.write_edge(access, here, ledger, notes);
        }
        self.tracker.written(access);
        if self.tracker.is_tireless {
            self.cache.written(address, here.pc);
            self.lists.written(access, here.pc);
        }
    }

    /// An interrupt comes before the instruction that is `here`.
    pub fn interrupt(&mut self, here: Here) {
        self.tracker.interrupt(here, &mut self.ledger, &mut self.notes);
        self.blitter_waits.waited();
        self.polls.interrupt(here.pc, here.calls.interrupts());
    }

    #[inline]
    pub fn device_used(&mut self, Access { due, address, word, lanes }: Access, here: Here) {
        const DRIVE_PORT: Address = Address(0xBF_D100);
        const KEYBOARD_CONTROL: Address = Address(0xBF_EE00);
        const ICRS: [Address; 2] = [Address(0xBF_ED00), Address(0xBF_DD00)];
        let reg = Reg(address.0.wrapping_sub(Address::CUSTOM.0).min(0x200) as u16 & !1);
        match (reg, lanes) {
            (Reg::DMACONR, _) => self.blitter_waits.waited(),
            (Reg::VPOSR | Reg::VHPOSR | Reg::INTREQR, _) => {
                self.blitter_waits.waited();
                self.delays.timed();
                if reg == Reg::INTREQR {
                    self.polls.read(here.pc + address.0 % 2, here.calls.interrupts());
                }
            }
            // The timers, the time of day and ICR.
            (Reg(0x200), 0) if (4..14).contains(&(address.0 >> 8 & 15)) => self.delays.timed(),
            (_, 0) => {}
            _ if address == DRIVE_PORT => {
                self.delays.end(Delayed::Drive, due, &mut self.notes);
                self.delays.begin(Delayed::Drive, due);
            }
            _ if address == KEYBOARD_CONTROL && word & 0x40 != 0 => {
                self.delays.begin(Delayed::Keyboard, due);
            }
            _ if address == KEYBOARD_CONTROL => {
                self.delays.end(Delayed::Keyboard, due, &mut self.notes);
            }
            _ => {
                if let Some(cia) = ICRS.iter().position(|&icr| icr == address && word & 0x80 == 0) {
                    self.lent.cia_masked_by[cia] = Origin::Cpu(here.pc);
                }
            }
        }
    }
}

/// The chips.
impl Checker {
    /// A register is written by an instruction that is in `depth` interrupts.
    pub fn register_written(&mut self, write: &RegisterWrite, by: Origin, depth: u8) {
        let &RegisterWrite { at, reg, value, .. } = write;
        let is_system = match by {
            Origin::Copper(at) => self.is_systems(at),
            _ => by == Origin::Host,
        };
        match reg {
            Reg::DMACON => {
                let audio = self.written.dmacon.write(value, by) & 0x000F;
                if audio != 0 {
                    dma::check_audio(
                        audio,
                        &self.written,
                        &self.ledger,
                        self.chip_bytes,
                        &mut self.notes,
                    );
                    self.delays.end(Delayed::Audio, at, &mut self.notes);
                }
                if value & 0x000F != 0 {
                    self.delays.begin(Delayed::Audio, at);
                }
            }
            Reg::INTENA => {
                self.written.intena.write(value, by);
                self.accesses.is_shut_out |=
                    self.written.intena.bits & SYSTEM_INTERRUPTS != SYSTEM_INTERRUPTS;
            }
            _ if is_system => return,
            Reg::INTREQ if value & 0x8000 == 0 => {
                self.polls.clear(
                    value & self.written.intena.bits,
                    by.address().unwrap_or_default(),
                    depth,
                );
            }
            DSKLEN if value & 0x8000 != 0 => dma::check_pointer(
                dma::DSKPTH,
                &self.written,
                &self.ledger,
                self.chip_bytes,
                &mut self.notes,
            ),
            Reg(0x040..=0x074) if write.disturbs_blit || !matches!(by, Origin::Cpu(_)) => {
                self.blitter_waits.forget();
            }
            Reg(0x040..=0x074) => {
                let changes = self.written.last(reg).is_none_or(|(old, _)| old != value);
                self.blitter_waits.written(reg, changes, by);
            }
            // A sound's repeat is set once its DMA has begun.
            Reg(at_audio @ 0x0A0..0x0E0)
                if at_audio % 16 == 0
                    && self.written.dmacon.bits >> (at_audio / 16 - 10) & 1 != 0 =>
            {
                self.delays.end(Delayed::Audio, at, &mut self.notes);
            }
            Reg(0x120..0x180) => self.sprites.written(reg, by),
            _ => {}
        }
        if !is_system {
            self.written.write(reg, value, by);
        }
    }

    #[inline]
    fn is_systems(&self, address: ChipAddr) -> bool {
        self.ledger.system_list.contains(&address.into())
    }

    pub fn blit_started(&mut self, blit: &Blit) {
        self.blitter_waits.started(blit, &mut self.notes);
        if !self.ledger.is_started() {
            return;
        }
        let unset =
            if self.knows_start { dma::inherited_by_blit(blit, &self.written) } else { Vec::new() };
        let inherited =
            (!unset.is_empty()).then_some((Hint, [Address(1); 2], Fault::Inherited(unset)));
        for (certainty, subject, fault) in dma::of_blit(blit, &self.ledger)
            .or_else(|| dma::of_mask(blit, &self.ledger))
            .into_iter()
            .chain(inherited)
        {
            self.notes.count(fault.kind(), certainty, subject, || {
                notes::finding(blit.origin, blit.callers, certainty, fault)
            });
        }
        let address =
            Address(blit.pointer(if blit.registers.is_line() { Channel::C } else { Channel::D }));
        let target = Address(blit.hull(Channel::D).start.midpoint(blit.hull(Channel::D).end));
        if blit.uses(Channel::D)
            && self.ledger.flags(target) == UNOWNED
            && accesses::misuse(&self.ledger, address, Touch::Write).is_none()
            && self.ledger.block(address).is_none()
        {
            let instruction = blit.origin.address().unwrap_or_default();
            let fault = Fault::Unasked { touch: Touch::Dma(Reg::BLTDPTH), address };
            self.notes.add_of(
                blit.origin,
                self.accesses.take(address, instruction),
                [Address(0); 2],
                fault,
            );
            self.ledger.give_up(&self.ledger.gap(address));
        }
        self.blit_unseen(&blit.registers);
    }

    /// Keeps the ledger right for a blit that is not checked.
    pub fn blit_unseen(&mut self, registers: &Registers) {
        let first = Address(registers.pointers[if registers.is_line() { 2 } else { 3 }].0);
        let [before, after] = self.ledger.neighbours(first);
        let is_near = |block: &&ledger::Block| block.bytes.start < first + 64;
        if before.into_iter().chain(after.filter(is_near)).any(|block| block.has_unwritten) {
            for row in crate::written(registers) {
                self.ledger.write(&(Address(row.start)..Address(row.end)));
            }
        }
    }

    /// The 68000's instruction that has aimed the Copper at a list.
    pub fn list_chosen_by(&self, list: ChipAddr) -> Option<Origin> {
        let pointer = [Reg::COP1LCH, Reg::COP2LCH]
            .into_iter()
            .find(|&it| self.written.pointer(it) == Some(list.into()))?;
        self.written.last(pointer).map(|(_, by)| by).filter(|by| matches!(by, Origin::Cpu(_)))
    }

    #[inline]
    pub fn copper_jumped(&mut self, list: ChipAddr) {
        self.list = Some(list);
    }

    #[inline]
    pub fn copper_ran(&mut self, address: ChipAddr, words: [u16; 2], at: Slots) {
        if self.tracker.is_tireless {
            self.lists.ran(address, words, at);
        }
    }

    #[inline]
    pub fn sprite_fetched(&mut self, reg: Reg, address: ChipAddr) {
        if let Some((sprite, by)) =
            self.sprites.fetched(reg, address).filter(|_| self.checks.is_some())
        {
            self.notes.add_of(by, Warning, [Address(0); 2], Fault::LateSprite(sprite));
        }
    }

    /// Judges a video frame. While the Copper `is_lost`, what is shown follows from that.
    pub fn end_frame(&mut self, display: &Display, is_lost: bool, world: &World) -> Vec<Finding> {
        const SETTLE_EVERY: u64 = 64;
        const SPREN: u16 = 1 << 5;
        let (sprites, list) = (self.sprites.end_frame(), self.list.take());
        let Self { ledger, notes, written, shown, .. } = self;
        if let Some(list) = list {
            let pointer = if written.pointer(Reg::COP2LCH) == Some(list.into()) {
                Reg::COP2LCH
            } else {
                Reg::COP1LCH
            };
            shown.add(
                written.author(pointer, world),
                dma::misaimed(pointer, list.into(), ledger, self.chip_bytes),
            );
        }
        if !is_lost && !self.has_ended && self.checks.is_some() {
            shown.check_planes(display, written, ledger, world);
            if self.knows_start {
                shown.check_inherited(display, written);
            }
            let is_shown = !display.strips.is_empty();
            for (n, sprite, first) in (0..)
                .zip(sprites)
                .filter_map(|(n, it)| Some((n, it, it.first.filter(|_| is_shown)?)))
            {
                if sprite.was_aimed {
                    shown.fetched(
                        Reg(Reg::SPR0PTH.0 + 4 * u16::from(n)),
                        first,
                        written,
                        ledger,
                        world,
                    );
                } else if self.tracker.is_tireless
                    && self.knows_start
                    && list.is_some_and(|it| !ledger.system_list.contains(&it.into()))
                {
                    let by = Some(written.dmacon.author(SPREN)).filter(|&by| by != Origin::Host);
                    let by = by.or(written.author(Reg::COP1LCH, world));
                    shown.add(by, Some((Hint, [Address(1); 2], Fault::LooseSprite(n))));
                }
            }
            dma::check_audio(0x000F, written, ledger, self.chip_bytes, notes);
        }
        shown.end_frame(notes);
        self.polls.end_frame(world.memory, notes);
        self.lists.end_frame(world.chips, notes);
        if world.chips.position().frame.is_multiple_of(SETTLE_EVERY) {
            ledger.settle();
        }
        notes.take()
    }
}
