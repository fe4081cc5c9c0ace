//! A run that can be stopped anywhere, and go back.

use std::ops::Range;

use blitbob_analysis::{Detail, LastWrite, Origin, written};
use blitbob_blitter::{Reg, Slots};
use blitbob_chipset::NEVER;
use blitbob_system::{Address, Breaks, Context, Stop};

use super::history::{History, INTERVAL};
use super::play::Role;
use super::recording::Recording;
use super::{Play, Scene};
use crate::limits::MAX_START_FRAMES;
use crate::machine::{Pause, addresses, program};
use crate::{Error, Invalid, Machine, Result};

/// The instruction before a time is first looked for within so many slots.
const NEARBY: Slots = Slots(2000);

/// Why a [`Session`] has stopped.
#[derive(Debug)]
pub enum Halt {
    /// It has gone as far as it was told to.
    Done,
    /// A frame or a video frame has ended, and it can go on.
    Paused,
    /// The next instruction is a breakpoint.
    Breakpoint,
    /// Going forward, a watched byte has just been written. Going back, it is about to be.
    Write(Address, LastWrite),
    /// The program has exited with this result.
    Exited(i32),
    /// The next instruction fails.
    Crashed(Error),
    /// There is nothing earlier.
    Beginning,
}

/// Which writes to watched bytes count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writes {
    All,
    Changes,
}

/// A scene under a debugger or in a window. It gives the scene's input, judges nothing, and goes on
/// past the last frame.
///
/// ```
/// use blitbob_harness::{Breaks, Halt, Scene, Session};
///
/// # std::env::set_current_dir("../..")?;
/// let scene = Scene::parse("a.toml", "program.file = 'fixtures/game/game.exe'")?;
/// let mut session = Session::new(&scene)?;
/// let breaks = Breaks { breakpoints: vec![session.address("DrawBob")?], ..Breaks::default() };
/// while matches!(session.run(&breaks), Halt::Paused) {}
/// session.step_back(&Breaks::default());
/// assert_eq!(session.machine().amiga().peek().word(session.pc()) >> 8, 0x61); // the BSR
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Session<'a> {
    pub(super) play: Play<'a>,
    pub(super) history: History<'a>,
    /// A copy from just before the present, which makes one step back after another cheap.
    near: Option<Box<Play<'a>>>,
    pub(super) recording: Recording,
    /// How much of the program's output has been taken.
    printed: usize,
}

impl<'a> Session<'a> {
    /// Before the first instruction of the scene's program.
    pub fn new(scene: &'a Scene) -> Result<Self> {
        let mut play = scene.set_up()?;
        play.role = Role::Input;
        play.machine.set_detail(Detail::Blits);
        let history = History::new(&play);
        Ok(Self { play, history, near: None, recording: Recording::default(), printed: 0 })
    }

    /// Goes on until a disk has loaded a program with symbols, if it ever does.
    pub fn load_symbols(&mut self) {
        // With any watch, a run stops after each call of the stand-in.
        let breaks = Breaks { watches: vec![Address(0)..Address(0)], ..Breaks::default() };
        while program::has_symbols_to_come(&self.play.machine) {
            let is_late = self.play.machine.chips().position().frame >= MAX_START_FRAMES;
            if self.run_part(&breaks, NEVER).is_err()
                || is_late
                || self.play.machine.exit().is_some()
            {
                return self.play.clone_from(self.history.first());
            }
        }
        self.forget_history();
    }

    /// Makes the machine draw the screen from now on, for [`picture`](Self::picture).
    pub fn want_pictures(&mut self) {
        self.play.want_pictures(true);
        self.forget_history();
    }

    /// The machine.
    pub fn machine(&self) -> &Machine {
        &self.play.machine
    }

    /// The latest picture that the machine has finished.
    pub fn picture(&self) -> Result<blitbob_art::Picture> {
        self.play.machine.picture(&self.play.scene.source)
    }

    /// The next instruction.
    pub fn pc(&self) -> Address {
        self.play.machine.amiga().cpu().map_or(Address(0), |cpu| cpu.pc().on_bus())
    }

    /// The frame that is running or comes next. It is 0 before a scene's start or first step.
    pub fn frame(&self) -> u64 {
        self.play.present_frame()
    }

    /// When the next instruction begins.
    pub fn now(&self) -> Slots {
        self.play.now()
    }

    /// What the program has printed since the last call. Nothing comes twice.
    pub fn take_output(&mut self) -> String {
        let from = self.printed.min(self.play.output.end());
        self.printed = self.printed.max(self.play.output.end());
        self.play.output.since(from)
    }

    /// The address of a source line such as `game.s:120`, or of anything that a scene can name.
    pub fn address(&self, place: &str) -> Result<Address> {
        let line = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let Some((file, line)) = line else { return addresses::address(&self.play.machine, place) };
        let found = self.play.machine.names().0.and_then(|symbols| symbols.find_line(file, line));
        Ok(found.ok_or(Invalid::NoLine(place.into()))?)
    }

    /// The program's symbols and lines at their present addresses, as an ELF file for GDB.
    pub fn symbols_as_elf(&self) -> Vec<u8> {
        self.play.machine.names().0.cloned().unwrap_or_default().to_elf()
    }

    /// Whether it can stop within a frame, which it cannot beside the sprite handler.
    pub fn can_stop(&self) -> bool {
        self.play.machine.cpu().is_some() && !self.play.scene.has_helios()
    }

    pub(super) fn forget_history(&mut self) {
        self.history = History::new(&self.play);
        self.near = None;
    }

    /// Stores bytes. The run cannot then go back to before this.
    pub fn store(&mut self, address: Address, bytes: &[u8]) -> Result {
        addresses::store(&mut self.play.machine, address, bytes)?;
        // The 68000 has fetched the next two words already.
        let is_fetched = address < self.pc() + 4 && self.pc() < address + bytes.len() as u32;
        match self.play.machine.cpu().filter(|_| is_fetched) {
            Some(cpu) => self.set_registers(&Context { prefetched: 0, ..cpu.context() }),
            None => self.forget_history(),
        }
        Ok(())
    }

    /// Gives the 68000 other registers. The run cannot then go back to before this.
    pub fn set_registers(&mut self, context: &Context) {
        program::start_cpu(&mut self.play.machine, context);
        self.forget_history();
    }

    pub(super) fn run_part(&mut self, breaks: &Breaks, until: Slots) -> Result<Pause> {
        self.recording.give(&mut self.play)?;
        self.play.machine.goals_mut().breaks.clone_from(breaks);
        let pause = self.play.run_part(until)?;
        if matches!(pause, Pause::FrameOver | Pause::VideoFrame) {
            self.history.offer(&self.play);
        }
        Ok(pause)
    }

    /// Runs to the end of the frame or of the video frame, unless something stops it before.
    pub fn run(&mut self, breaks: &Breaks) -> Halt {
        self.run_until(breaks, NEVER)
    }

    /// Runs one instruction, or takes an interrupt. In STOP, it waits up to a second for that.
    pub fn step(&mut self, breaks: &Breaks) -> Halt {
        let start = self.now();
        loop {
            let halt = self.run_until(breaks, self.now() + Slots(1));
            let is_asleep = self.play.machine.cpu().is_some_and(|cpu| cpu.context().stopped);
            match halt {
                Halt::Done | Halt::Paused
                    if self.now() == start || is_asleep && self.now() - start < INTERVAL => {}
                Halt::Paused => return Halt::Done,
                halt => return halt,
            }
        }
    }

    fn run_until(&mut self, breaks: &Breaks, until: Slots) -> Halt {
        if let Some(result) = self.play.machine.exit() {
            return Halt::Exited(result);
        }
        self.try_until(breaks, until).unwrap_or_else(|error| {
            // The instruction may have failed before it took any time.
            self.go_before(self.now() + Slots(1));
            Halt::Crashed(error)
        })
    }

    /// A breakpoint at the present instruction does not count.
    fn try_until(&mut self, breaks: &Breaks, until: Slots) -> Result<Halt> {
        let (start, before) = (self.now(), self.watched_bytes(breaks));
        let mut with_blits = breaks.clone();
        if !breaks.watches.is_empty() {
            let sizes = [Reg::BLTSIZE, Reg::BLTSIZH].map(|reg| Address::CUSTOM + reg.0.into());
            with_blits.watches.extend(sizes.map(|size| size..size + 2));
        }
        loop {
            // A blit's write is seen only if the run stops after each instruction.
            let is_blitted = self.is_being_blitted(breaks);
            let part_end = if is_blitted { until.min(self.now() + Slots(1)) } else { until };
            let pause = self.run_part(&with_blits, part_end)?;
            let changed =
                before.iter().zip(self.watched_bytes(breaks)).find(|(old, new)| *old != new);
            let machine = &self.play.machine;
            return Ok(match (pause, changed) {
                (Pause::Break(Stop::Watch(access)), _)
                    if let Some(byte) = first_watched(breaks, access.address) =>
                {
                    Halt::Write(
                        byte,
                        LastWrite { origin: Origin::Cpu(machine.probes().pc()), blitted: false },
                    )
                }
                (_, Some((&(byte, _), _))) => {
                    let known = byte.in_chip_ram().and_then(|at| machine.probes().last_write(at));
                    let blit = known.filter(|write| write.blitted);
                    Halt::Write(
                        byte,
                        blit.unwrap_or(LastWrite { origin: Origin::Host, blitted: false }),
                    )
                }
                _ if self.now() > start && self.is_at_breakpoint(breaks) => Halt::Breakpoint,
                _ if self.now() >= until => Halt::Done,
                (Pause::FrameOver | Pause::VideoFrame, _) => {
                    machine.exit().map_or(Halt::Paused, Halt::Exited)
                }
                _ => continue,
            });
        }
    }

    fn is_at_breakpoint(&self, breaks: &Breaks) -> bool {
        let cpu = self.play.machine.cpu();
        breaks.breakpoints.contains(&self.pc())
            && cpu.is_some_and(blitbob_system::Cpu::is_at_instruction)
    }

    fn watched_bytes(&self, breaks: &Breaks) -> Vec<(Address, Option<u32>)> {
        let bytes = breaks.watches.iter().flat_map(|watch| watch.start.0..watch.end.0).map(Address);
        bytes.map(|byte| (byte, self.play.machine.amiga().peek().number(byte, 1))).collect()
    }

    fn is_being_blitted(&self, breaks: &Breaks) -> bool {
        let machine = &self.play.machine;
        let overlaps = |row: &Range<u32>| {
            breaks.watches.iter().any(|it| row.start < it.end.0 && it.start.0 < row.end)
        };
        let latest = machine.probes().open_record().blits.last().or(machine.frame().blits.last());
        !breaks.watches.is_empty()
            && machine.chips().blitter().signals().working
            && latest.is_some_and(|blit| written(&blit.registers).iter().any(overlaps))
    }

    /// Goes to the first instruction that begins at a time or later. It has been there before.
    pub(super) fn go_to(&mut self, time: Slots) {
        let known = self.history.latest(|it| it.now() <= time);
        let known = self
            .near
            .as_deref()
            .filter(|it| (known.now()..=time).contains(&it.now()))
            .unwrap_or(known);
        if !(known.now()..=time).contains(&self.now()) || self.play.is_broken() {
            self.play.clone_from(known);
        }
        while self.now() < time && self.run_part(&Breaks::default(), time).is_ok() {}
    }

    /// Another session, at a time that this has passed.
    pub(super) fn copy_at(&self, time: Slots) -> Self {
        let play = self.history.latest(|it| it.now() <= time).clone();
        let mut history = History::new(&play);
        history.keep_no_more();
        let mut copy =
            Self { play, history, near: None, recording: self.recording.clone(), printed: 0 };
        copy.go_to(time);
        copy
    }

    /// Goes to the last instruction that begins before a time.
    fn go_before(&mut self, time: Slots) {
        let is_near = |it: &Play| it.now() < time && time - it.now() <= NEARBY + NEARBY;
        let mut lead = NEARBY;
        while !self.near.as_deref().is_some_and(is_near) {
            self.go_to(time - lead);
            if self.now() < time && !self.play.is_broken() || lead > time {
                self.near = Some(Box::new(self.play.clone()));
                break;
            }
            lead = Slots(32 * lead.0);
        }
        self.near.iter().for_each(|near| self.play.clone_from(near));
        let mut last = self.now();
        while self.now() < time {
            last = self.now();
            if self.run_part(&Breaks::default(), last + Slots(1)).is_err() {
                break;
            }
        }
        self.go_to(last);
    }

    /// Undoes one instruction.
    pub fn step_back(&mut self, breaks: &Breaks) -> Halt {
        let now = self.now();
        if now <= self.history.first().now() {
            return Halt::Beginning;
        }
        self.go_before(now);
        let before = self.now();
        if breaks.watches.is_empty() {
            return Halt::Done;
        }
        let halt = self.step(breaks);
        self.go_to(before);
        if matches!(halt, Halt::Write(..)) { halt } else { Halt::Done }
    }

    /// Goes back to the latest breakpoint, or to just before the latest watched write.
    pub fn run_back(&mut self, breaks: &Breaks) -> Halt {
        self.search_back(breaks, Writes::All)
    }

    /// Like [`run_back`](Self::run_back), but past the writes that change nothing.
    pub fn run_back_to_change(&mut self, breaks: &Breaks) -> Halt {
        self.search_back(breaks, Writes::Changes)
    }

    fn search_back(&mut self, breaks: &Breaks, writes: Writes) -> Halt {
        let mut end = self.now();
        while end > self.history.first().now() {
            self.play.clone_from(self.history.latest(|it| it.now() < end));
            let start = self.now();
            if let Some((time, halt)) = self.last_halt(breaks, writes, end) {
                // The steps back that follow then have a checkpoint within reach.
                self.go_to(time - INTERVAL);
                self.go_to(time);
                if matches!(halt, Halt::Write(..)) {
                    self.go_before(time);
                }
                return halt;
            }
            end = start;
        }
        self.go_to(end);
        Halt::Beginning
    }

    /// Runs to a time, and gives the last breakpoint before it or the last write up to it.
    pub(super) fn last_halt(
        &mut self,
        breaks: &Breaks,
        writes: Writes,
        end: Slots,
    ) -> Option<(Slots, Halt)> {
        let mut last = self.is_at_breakpoint(breaks).then(|| (self.now(), Halt::Breakpoint));
        let mut bytes = self.watched_bytes(breaks);
        while self.now() < end
            && let Ok(halt) = self.try_until(breaks, end)
        {
            let before = std::mem::replace(&mut bytes, self.watched_bytes(breaks));
            if self.now() < end && self.is_at_breakpoint(breaks) {
                last = Some((self.now(), Halt::Breakpoint));
            } else if matches!(halt, Halt::Write(..)) && (writes == Writes::All || before != bytes)
            {
                last = Some((self.now(), halt));
            }
        }
        last
    }

    /// Goes back to the start of a frame that has begun.
    pub fn go_back_to_frame(&mut self, frame: u64) {
        self.play.clone_from(self.history.latest(|it| it.present_frame() < frame));
        while self.frame() < frame && self.run_part(&Breaks::default(), NEVER).is_ok() {}
    }

    /// Goes back by so many video frames.
    pub fn rewind(&mut self, video_frames: u64) {
        let video_frame = |play: &Play| play.machine.chips().position().frame;
        let target = video_frame(&self.play).saturating_sub(video_frames);
        self.play.clone_from(self.history.latest(|it| video_frame(it) <= target));
        while video_frame(&self.play) < target && self.run_part(&Breaks::default(), NEVER).is_ok() {
        }
    }
}

/// The first of a word's bytes that is watched.
fn first_watched(breaks: &Breaks, word: Address) -> Option<Address> {
    [word, word + 1]
        .into_iter()
        .find(|byte| breaks.watches.iter().any(|watch| watch.contains(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_few_checkpoints_and_one_within_a_second() {
        let scene =
            Scene::parse("a.toml", "program.file = '../../fixtures/passes/double.exe'").unwrap();
        let mut session = Session::new(&scene).unwrap();
        let is_within_reach = |session: &Session| {
            let (times, now) = (session.history.times(), session.now());
            times.len() <= 25 && times.iter().any(|&it| it < now && now - it < Slots(3_546_895))
        };
        while session.frame() < 3000 {
            session.run(&Breaks::default());
            assert!(is_within_reach(&session));
        }
        let breakpoints = vec![session.address("Start + 6").unwrap()];
        assert!(matches!(
            session.run_back(&Breaks { breakpoints, ..Breaks::default() }),
            Halt::Breakpoint
        ));
        session.go_back_to_frame(0);
        while session.frame() < 1234 {
            session.run(&Breaks::default());
        }
        assert!(is_within_reach(&session));
    }
}
