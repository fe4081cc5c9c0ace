//! How a program has come to crash: its last jumps, its callers and registers, and who wrote the
//! return address or the instruction that it died of. All that is found by playing the scene again.

use super::session::Writes;
use std::collections::VecDeque;
use std::fmt::Write;

use blitbob_analysis::Ran;
use blitbob_blitter::Slots;
use blitbob_report::listing;
use blitbob_system::{Address, Breaks, InstructionKind, STAND_IN};

use super::history::INTERVAL;
use super::{Halt, Play, Session};
use crate::{Error, Machine};

const JUMPS_LISTED: usize = 8;
const RTS: u16 = 0x4E75;

#[derive(Clone, Copy)]
struct Jump {
    from: Address,
    to: Address,
    /// When the instruction began, and A7 then.
    start: Slots,
    stack: Address,
    is_interrupt: bool,
    count: u64,
}

/// The latest jumps, with the turns of a loop counted as one.
#[derive(Default)]
struct Jumps {
    latest: VecDeque<Jump>,
    last: Option<Ran>,
}

impl Jumps {
    fn add(&mut self, machine: &Machine, next: Address, is_interrupt: bool) {
        let Some(Ran { instruction: last, .. }) =
            self.last.filter(|it| it.instruction.kind == InstructionKind::Ordinary)
        else {
            return;
        };
        let memory = machine.amiga().peek();
        let follows = next.0.wrapping_sub(last.address.0) <= 10
            && next == listing::after(memory, last.address);
        if follows && !is_interrupt || STAND_IN.contains(&last.address) && STAND_IN.contains(&next)
        {
            return;
        }
        let jump = Jump {
            from: last.address,
            to: next,
            start: last.start,
            stack: last.stack,
            is_interrupt,
            count: 1,
        };
        match self.latest.back_mut().filter(|it| (it.from, it.to) == (jump.from, jump.to)) {
            Some(same) => *same = Jump { count: same.count + 1, ..jump },
            None => self.latest.push_back(jump),
        }
        self.latest.drain(..self.latest.len().saturating_sub(JUMPS_LISTED));
    }

    fn follow(&mut self, session: &mut Session, end: Slots) {
        session.play.machine.take_instructions();
        while session.now() < end && session.run_part(&Breaks::default(), end).is_ok() {
            for ran in session.play.machine.take_instructions() {
                let is_interrupt = ran.instruction.kind == InstructionKind::Interrupt;
                self.add(session.machine(), ran.instruction.address.on_bus(), is_interrupt);
                self.last = Some(ran);
            }
        }
        self.add(session.machine(), session.pc(), false);
    }
}

impl Play<'_> {
    /// Adds to the error of a crash all that is known of how it came about.
    pub fn explain(&self, error: Error) -> Error {
        let is_crash =
            matches!(error.root(), Error::Cpu(_)) && self.is_broken() && self.resumed_after == 0;
        match is_crash.then(|| self.post_mortem()).flatten() {
            Some(lines) => Error::Explained { error: Box::new(error), lines },
            None => error,
        }
    }

    fn post_mortem(&self) -> Option<String> {
        let mut session = Session::new(self.scene).ok().filter(Session::can_stop)?;
        session.history.keep_no_more();
        session.go_to(self.now() - INTERVAL - INTERVAL);
        session.forget_history();
        let Halt::Crashed(_) = std::iter::repeat_with(|| session.run(&Breaks::default()))
            .find(|it| !matches!(it, Halt::Paused))?
        else {
            return None;
        };
        session.how_it_came_here()
    }
}

impl Session<'_> {
    /// How the run has come to its present instruction, which is about to fail.
    pub fn how_it_came_here(&self) -> Option<String> {
        let (now, machine) = (self.now(), self.machine());
        let (names, memory) = (machine.names(), machine.amiga().peek());
        let mut replay = self.copy_at(now - INTERVAL);
        let mut jumps = Jumps::default();
        jumps.follow(&mut replay, now);
        let cpu = machine.cpu()?.context();
        let stack = Address(cpu.registers[15]);
        // A return to where there is no memory fails at once, and so is not among the jumps.
        let pending = (memory.word(self.pc()) == RTS).then(|| Jump {
            from: self.pc(),
            to: Address(memory.number(stack, 4).unwrap_or(0)),
            start: now,
            stack,
            is_interrupt: false,
            count: 1,
        });

        let mut text = String::new();
        let is_bad_return = |it: &Jump| {
            memory.word(it.from) == RTS && !it.is_interrupt && !is_after_call(machine, it.to)
        };
        let bad_return = jumps.latest.iter().copied().chain(pending).find(is_bad_return);
        if let Some(jump) = bad_return {
            self.tell_of_return(&mut text, jump);
        } else if let Some(writer) = self.last_writer(self.pc(), 2, now) {
            let _ = writeln!(
                text,
                "the instruction at {} was written by {writer}",
                names.place(self.pc())
            );
        }
        text += &listing::code(memory, names, self.pc(), 1, None);
        text += "the last jumps, the latest last:\n";
        for Jump { from, to, is_interrupt, count, .. } in jumps.latest {
            let how = if is_interrupt {
                "an interrupt after".into()
            } else {
                format!("{} at", listing::mnemonic(memory, from))
            };
            let times = if count > 1 { format!(", {count} times") } else { String::new() };
            let _ = writeln!(text, "  {how} {} to {}{times}", names.place(from), names.place(to));
        }
        text += &listing::callers(machine.probes().callers(), names);
        text += &listing::registers(&cpu);
        Some(text.trim_end().into())
    }

    fn tell_of_return(&self, text: &mut String, Jump { from, to, start, stack, .. }: Jump) {
        let names = self.machine().names();
        let _ = writeln!(
            text,
            "the RTS at {} took {to} from {stack}, which is no return address",
            names.place(from)
        );
        if let Some(writer) = self.last_writer(stack, 4, start) {
            let _ = writeln!(text, "that was written by {writer}");
        }
        let call = self.copy_at(start).machine().probes().latest_call();
        if let Some((site, left)) = call.filter(|&(_, left)| left != stack) {
            let (bytes, fault) = (
                left.0.abs_diff(stack.0),
                if stack < left { "pushed than popped" } else { "popped than pushed" },
            );
            let _ = writeln!(
                text,
                "since the call at {}, {bytes} bytes more were {fault}",
                names.place(site)
            );
        }
    }

    /// Who has last written some bytes before a time, since the program was started.
    fn last_writer(&self, address: Address, bytes: u32, end: Slots) -> Option<String> {
        let mut replay = Session::new(self.play.scene).ok()?;
        replay.history.keep_no_more();
        replay.recording.clone_from(&self.recording);
        let watch = address..address + bytes;
        match replay.last_halt(
            &Breaks { watches: vec![watch], ..Breaks::default() },
            Writes::All,
            end,
        )? {
            (_, Halt::Write(_, write)) if write.origin.address().is_some() => {
                Some(self.machine().names().writer(write))
            }
            _ => None,
        }
    }
}

/// Whether a BSR or a JSR ends at an address, or the stand-in has made it a return address.
fn is_after_call(machine: &Machine, address: Address) -> bool {
    let memory = machine.amiga().peek();
    let is_call = |at: Address| memory.word(at) >> 8 == 0x61 || memory.word(at) & 0xFFC0 == 0x4E80;
    STAND_IN.contains(&address)
        || [2, 4, 6].into_iter().any(|bytes| {
            is_call(address - bytes) && listing::after(memory, address - bytes) == address
        })
}
