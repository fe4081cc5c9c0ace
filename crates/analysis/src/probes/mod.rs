//! The observers of a machine, joined into one probe. `events.rs` hands each event to them.

mod bands;
mod calls;
mod colours;
mod covered;
mod early;
mod events;
mod passes;
mod provenance;
mod writers;

use blitbob_blitter::{ChipAddr, Registers, Slots};
use blitbob_chipset::{Chipset, Interest, Lacking, Master};
use blitbob_helios::Purpose;
use blitbob_os::Event;
use blitbob_system::{Address, Amiga, Callers, CpuError, Instruction, Stop, Subroutine};
use std::ops::Range;

use self::bands::Band;
pub(crate) use self::calls::Calls;
use self::colours::Colours;
use self::covered::Covered;
use self::passes::PassStamps;
pub use self::passes::ShownPasses;
use self::provenance::Provenance;
pub use self::provenance::{ShownPixel, ShownSprite, ShownWord};
pub use self::writers::LastWrite;
pub(crate) use self::writers::Writers;
use crate::checker::{Checker, Here};
use crate::record::Recorder;
use crate::{
    Blit, Census, Detail, Fetched, Finding, Found, Origin, Profiler, Record, Rules, Surroundings,
    World,
};
use crate::{Checks, Peaks};

/// What the sprite handler wants of the blit that it is about to start.
#[derive(Clone, Debug)]
pub struct Label {
    /// What the blit is for.
    pub purpose: Purpose,
    /// From 0.
    pub plane: u8,
    /// If 68000 code is to blit so many planes in turn, until the next label.
    pub planes: Option<u8>,
    /// The name, or else the address, of the sprite that it serves.
    pub sprite: Option<String>,
}

/// The first use of something that is not emulated.
#[derive(Clone, Copy, Debug)]
pub struct Lack {
    /// What.
    pub feature: Lacking,
    /// By whom.
    pub origin: Origin,
    /// The calls that led there.
    pub callers: Callers,
}

/// An instruction, and how many interrupts the 68000 was in.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "they are told above")]
pub struct Ran {
    pub instruction: Instruction,
    pub depth: u8,
}

/// Code that the 68000 ran as a blit had left it.
#[derive(Clone, Copy, Debug)]
pub struct BlittedCode {
    /// Its first word.
    pub address: Address,
    /// Who started the blit.
    pub blit: Origin,
}

/// The first time that a program did some things.
#[derive(Clone, Copy, Debug, Default)]
pub struct Firsts {
    /// The video frame in which it wrote COP1LC.
    pub take_over: Option<u64>,
    /// It has started a blit.
    pub blit: bool,
}

/// All that watches one machine.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// What is asked for, and that or what the profile needs.
    asked: Detail,
    detail: Detail,
    wants: Interest,
    follows_every_access: bool,
    video_frame: u64,
    /// The 68000's present instruction.
    pc: Address,
    words: [u16; 2],
    calls: Calls,
    /// The present instruction is an RTE that has ended an interrupt.
    has_left_interrupt: bool,
    writers: Writers,
    colours: Colours,
    provenance: Option<Box<Provenance>>,
    passes: Option<Box<PassStamps>>,
    band: Band,
    covered: Covered,
    /// The running blit as it started, until the 68000 has been seen in its way.
    running: Option<Registers>,
    /// Where the Copper last jumped to.
    copper_list: ChipAddr,
    copper_chosen_by: Option<Origin>,
    /// Its first instruction since then that the program has not written.
    copper_unwritten: Option<ChipAddr>,
    checker: Checker,
    label: Option<Label>,
    recorder: Recorder,
    rules: Rules,
    profiler: Option<Box<Profiler>>,
    /// The instructions since they were last taken, while they are listed.
    listing: Option<Vec<Ran>>,
    lacks: Vec<Lack>,
    lacks_taken: usize,
    firsts: Firsts,
    blitted_code: Option<BlittedCode>,
}

impl Probes {
    /// For a machine with these chips. They record nothing yet.
    pub fn new(chips: &Chipset) -> Self {
        Self {
            video_frame: chips.position().frame,
            colours: Colours::new(chips.colours()),
            rules: Rules::new(chips),
            ..Self::default()
        }
    }

    /// For a machine from a snapshot, which had `found` these bitmaps and may have been `running`.
    pub fn resumed(chips: &Chipset, found: Found, running: bool) -> Self {
        let mut probes = Self::new(chips);
        probes.rules.found = found;
        probes.firsts.take_over = running.then_some(0);
        probes
    }

    /// For a copy of the machine that is run ahead. They know its calls, and nothing else of its past.
    #[must_use]
    pub fn for_trial(&self, chips: &Chipset) -> Self {
        Self { calls: self.calls.clone(), ..Self::new(chips) }
    }

    /// For a copy that is run ahead to see what it shows. They also know the open record, the
    /// bitmaps, and what tells that the Copper is lost.
    #[must_use]
    pub fn for_look_ahead(&self, chips: &Chipset) -> Self {
        let mut probes = Self {
            copper_list: self.copper_list,
            copper_unwritten: self.copper_unwritten,
            checker: self.checker.clone(),
            ..self.for_trial(chips)
        };
        probes.rules.found = self.rules.found.clone();
        probes.rules.display = self.rules.display.clone();
        probes.rules.copper = self.rules.copper.clone();
        probes.recorder.open = self.recorder.open.clone();
        probes
    }

    /// [`Amiga::run`], which is compiled for these probes here alone.
    #[inline(never)]
    pub fn run(&mut self, amiga: &mut Amiga, until: Slots) -> Stop {
        amiga.run(until, self)
    }

    /// [`Amiga::run_without_cpu`], compiled here.
    #[inline(never)]
    pub fn run_without_cpu(&mut self, amiga: &mut Amiga, until: Slots) -> Stop {
        amiga.run_without_cpu(until, self)
    }

    /// [`Amiga::call`], compiled here.
    #[inline(never)]
    pub fn call(
        &mut self,
        amiga: &mut Amiga,
        routine: &Subroutine,
        budget: Slots,
    ) -> Result<(), CpuError> {
        amiga.call(routine, budget, self)
    }

    /// How much has been asked for.
    pub fn asked_detail(&self) -> Detail {
        self.asked
    }

    /// Chooses how much each [`Record`] holds.
    pub fn set_detail(&mut self, detail: Detail) {
        self.asked = detail;
        self.find_interest();
    }

    /// Keeps the [`last_write`](Self::last_write) of each word from now on.
    pub fn watch_writers(&mut self, chips: &Chipset) {
        self.writers.start(chips.ram().len());
    }

    /// Checks the program that is about to be started, or that a snapshot holds.
    pub fn start_checks(&mut self, checks: Checks, amiga: &Amiga) {
        self.checker = Checker::new(checks, amiga);
        self.checker.resume(amiga);
    }

    /// Comes before the stand-in starts a program or answers a call.
    pub fn begin_call(&mut self) {
        self.checker.begin_call(Here { pc: self.pc, words: self.words, calls: &self.calls });
    }

    /// Comes after that, with all that has happened in it.
    pub fn end_call(&mut self, events: Vec<Event>, amiga: &Amiga) {
        let here = Here { pc: self.pc, words: self.words, calls: &self.calls };
        self.checker.end_call(events, here, amiga, &self.writers);
    }

    /// The user has put something into these bytes, for the program to use.
    pub fn given(&mut self, bytes: &Range<Address>) {
        self.checker.given(bytes);
    }

    /// The most memory that a program has had, if it has been checked from its start.
    pub fn peaks(&self) -> Option<Peaks> {
        self.checker.peaks()
    }

    /// The program's latest request for memory that has failed.
    pub fn refusal(&self) -> Option<Finding> {
        self.checker.refusal()
    }

    /// Turns on or off the record that [`shown_pixel`](Self::shown_pixel) needs beside scan-out.
    pub fn set_provenance(&mut self, on: bool) {
        if on != self.provenance.is_some() {
            self.provenance = on.then(|| Box::new(Provenance::new(self.colours.writers)));
            self.find_interest();
        }
    }

    /// Keeps the part of a profile that gives the loads, from the run's `frame` on.
    pub fn start_loads(&mut self, chips: &Chipset, frame: u64) {
        self.profiler.get_or_insert_with(|| Box::new(Profiler::new(chips, frame)));
        self.find_interest();
    }

    /// Keeps a whole profile, which also counts the blits' words and slots.
    pub fn start_profile(&mut self, chips: &Chipset, frame: u64) {
        self.start_loads(chips, frame);
        self.profiler.iter_mut().for_each(|profiler| profiler.words.start(chips));
        self.find_interest();
    }

    /// Takes the profile away, or puts one back, so that a copy can do without it.
    pub fn swap_profiler(&mut self, other: Option<Box<Profiler>>) -> Option<Box<Profiler>> {
        let own = std::mem::replace(&mut self.profiler, other);
        self.find_interest();
        own
    }

    /// Gives the instructions since the last call. The first call starts the listing of them.
    pub fn take_instructions(&mut self) -> Vec<Ran> {
        let listed = self.listing.replace(Vec::new());
        self.find_interest();
        listed.unwrap_or_default()
    }

    fn find_interest(&mut self) {
        let counts_words = self.profiler.as_ref().is_some_and(|it| it.words.are_counted());
        self.detail =
            self.asked.max(if self.profiler.is_some() { Detail::Blits } else { Detail::Off });
        self.follows_every_access = self.passes.is_some() || counts_words;
        self.wants = Interest::SLOTS.when(self.detail == Detail::Slots)
            | Interest::INSTRUCTIONS.when(self.listing.is_some())
            | Interest::TIMES.when(self.profiler.is_some())
            | Interest::TRANSFERS.when(counts_words)
            | Interest::PIXELS.when(self.provenance.is_some());
    }

    /// Whether blits are being recorded.
    #[inline]
    pub fn records_blits(&self) -> bool {
        self.detail >= Detail::Blits
    }

    /// Tells them what the handler's next blit is for, or that it is not the handler's.
    pub fn label_next_blit(&mut self, label: Option<Label>) {
        self.label = label;
    }

    /// Comes before a frame is run.
    pub fn begin_frame(&mut self) {
        self.recorder.open.has_blits = self.records_blits();
        self.profiler.iter_mut().for_each(|profiler| profiler.waited.clear());
        self.blitted_code = None;
    }

    /// Comes at each vertical `blank` that may be the frame's own.
    pub fn start_frame_at(&mut self, blank: Slots) {
        self.recorder.start_at(blank);
    }

    /// Gives what has looked wrong since the last call, which must come as a video frame ends.
    pub fn judge(&mut self, around: &Surroundings) -> Vec<Finding> {
        self.end_band();
        if self.recorder.open.has_blits {
            self.rules.end_frame(&World { around, writers: &self.writers }, &mut self.checker)
        } else {
            Vec::new()
        }
    }

    /// Ends a frame at the slot `end`. Its record takes the place of `finished`.
    pub fn end_frame(&mut self, end: Slots, chips: &Chipset, finished: &mut Record) {
        self.recorder.end_blit(chips.now());
        self.profiler.iter_mut().for_each(|profiler| profiler.words.count_until(chips.now()));
        self.recorder.finish(end, finished, chips);
    }

    /// Keeps what [`shown_passes`](Self::shown_passes) needs from now on.
    pub fn stamp_passes(&mut self, chips: &Chipset) {
        self.passes = Some(Box::new(PassStamps::new(chips.ram().len())));
        self.find_interest();
    }

    /// A game's pass begins, which is the run's `frame`.
    pub fn begin_pass(&mut self, frame: u64, at: Slots) {
        let depth = self.calls.interrupts();
        self.passes.iter_mut().for_each(|passes| passes.begin_pass(depth));
        self.profiler.iter_mut().for_each(|profiler| profiler.begin_pass(frame, at));
    }

    /// What the last finished video frame showed, if passes are [stamped](Self::stamp_passes).
    pub fn shown_passes(&self) -> ShownPasses {
        self.passes.as_ref().map(|passes| passes.finished).unwrap_or_default()
    }

    /// The instruction that the 68000 has run last.
    pub fn pc(&self) -> Address {
        self.pc
    }

    /// The innermost call, and where it has left A7.
    pub fn latest_call(&self) -> Option<(Address, Address)> {
        self.calls.latest()
    }

    /// How many interrupts the 68000 is in.
    pub fn interrupts(&self) -> u8 {
        self.calls.interrupts()
    }

    /// The record of the frame that is running.
    pub fn open_record(&self) -> &Record {
        &self.recorder.open
    }

    /// The latest blits before the last finished frame's, oldest first.
    pub fn earlier_blits(&self) -> impl DoubleEndedIterator<Item = &Blit> {
        self.recorder.earlier.iter()
    }

    /// What is not emulated, and has been used for the first time since the last call.
    pub fn take_lacks(&mut self) -> &[Lack] {
        &self.lacks[std::mem::replace(&mut self.lacks_taken, self.lacks.len())..]
    }

    /// The calls that led to the 68000's next instruction.
    pub fn callers(&self) -> Callers {
        self.calls.callers()
    }

    /// Who last wrote a word of chip RAM, if that was watched.
    #[inline]
    pub fn last_write(&self, address: ChipAddr) -> Option<LastWrite> {
        self.writers.last(address)
    }

    /// What was behind a pixel of the screen, if that was [recorded](Self::set_provenance).
    pub fn shown_pixel(&self, chips: &Chipset, x: u32, y: u32) -> Option<ShownPixel> {
        self.provenance.as_ref()?.pixel(chips.screen()?, x, y)
    }

    /// What the program has begun to do.
    pub fn firsts(&self) -> Firsts {
        self.firsts
    }

    /// The first such code of the frame.
    pub fn blitted_code(&self) -> Option<BlittedCode> {
        self.blitted_code
    }

    /// The bitmaps that the display has shown.
    pub fn found(&self) -> &Found {
        &self.rules.found
    }

    /// What each instruction has blitted.
    pub fn census(&self) -> &Census {
        &self.rules.census
    }

    /// When the blit that waits for DMA started, if one does. A program may turn DMA on much later.
    pub fn unrun_blit(&self) -> Option<Slots> {
        self.rules.races.unrun()
    }

    /// The finding about that blit, now that it is known never to run.
    pub fn give_up_unrun_blit(&mut self) -> Option<Finding> {
        self.rules.races.take_unrun()
    }

    /// The profile, if one was [started](Self::start_profile).
    pub fn profiler(&self) -> Option<&Profiler> {
        self.profiler.as_deref()
    }

    /// The profile, to tell it where frames end.
    pub fn profiler_mut(&mut self) -> Option<&mut Profiler> {
        self.profiler.as_deref_mut()
    }

    #[inline]
    fn origin(&self, master: Master) -> Origin {
        match master {
            Master::Host => Origin::Host,
            Master::Cpu => Origin::Cpu(self.pc),
            Master::Copper(address) => Origin::Copper(address),
        }
    }

    fn callers_of(&self, master: Master) -> Callers {
        if master == Master::Cpu { self.calls.callers() } else { Callers::default() }
    }

    fn lack(&mut self, lack: Lack) {
        if self.lacks.iter().all(|known| known.feature != lack.feature) {
            self.lacks.push(lack);
        }
    }

    /// Hands on the lines that have been fetched alike.
    fn end_band(&mut self) {
        let band = std::mem::take(&mut self.band);
        for strip in band.strips() {
            self.rules.display.fetched(strip);
            if self.asked == Detail::Slots && !self.recorder.open.is_partial {
                self.recorder.open.fetches.push(Fetched {
                    at: strip.at,
                    line: strip.line,
                    bytes: strip.start..strip.start + strip.bytes,
                    place: band.shape.place(strip.plane.into()),
                    hires: band.shape.hires,
                });
            }
        }
    }
}
