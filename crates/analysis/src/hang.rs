//! Telling from a stretch of instructions that the 68000 is caught in a small loop, what would let
//! it out, and whether that can still come.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use blitbob_system::{Address, Awaited, Instruction, InstructionKind, LoopBody, Peek, STAND_IN};

use crate::Ran;

const LONGEST_LOOP: usize = 64;
const INTREQ: Address = Address(0xDF_F09C);
/// A loop that writes these only shows that it is running.
const COLOURS: Range<Address> = Address(0xDF_F180)..Address(0xDF_F1C0);

/// A loop that the 68000 has not left.
#[derive(Clone, Debug)]
pub struct Wait {
    /// What it waits for.
    pub awaited: Awaited,
    /// That has not come once. A loop that only keeps pace with the beam waits too, but gets on.
    pub is_in_vain: bool,
    /// Its instructions: first the one to which it goes back instead of leaving, if that is known.
    pub instructions: Vec<Address>,
    /// The program's own interrupt handlers have run meanwhile.
    pub is_interrupted: bool,
    /// They have done more than acknowledge: they have stored, or looked at the player's input.
    pub interrupts_work: bool,
}

/// Where an instruction can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flow {
    Fixed,
    Either([Address; 2]),
    Computed,
}

impl Flow {
    fn of(address: Address, memory: Peek) -> Self {
        let opcode = memory.word(address);
        let is_bcc = opcode >> 12 == 6 && opcode >> 8 & 15 >= 2;
        let target = |by: i16| address + (i32::from(by) + 2) as u32;
        if is_bcc && opcode as u8 != 0 {
            Self::Either([target((opcode as i8).into()), address + 2])
        } else if is_bcc || opcode & 0xF0F8 == 0x50C8 {
            Self::Either([target(memory.word(address + 2) as i16), address + 4])
        } else if opcode & 0xFF80 == 0x4E80 && !matches!(opcode & 0x3F, 0x38..=0x3A) {
            // JSR and JMP through a register.
            Self::Computed
        } else {
            Self::Fixed
        }
    }
}

/// Whether an instruction may have an operand in memory.
fn may_read_memory(opcode: u16) -> bool {
    const RTS: u16 = 0x4E75;
    match opcode >> 12 {
        // Branches and MOVEQ.
        6 | 7 => false,
        // Shifts.
        14 => opcode & 0xC0 == 0xC0,
        _ => opcode != RTS && !matches!(opcode & 0x3F, 0..=0x0F | 0x3C),
    }
}

/// One instruction of the loop.
#[derive(Clone, Debug)]
struct Step {
    flow: Flow,
    /// For a branch, what was read since the branch before.
    tests: Option<Awaited>,
    /// The states in which it has run, until one has come twice.
    states: Option<BTreeSet<(u32, u32)>>,
}

/// Follows the outermost code that runs, which may itself be an interrupt's.
#[derive(Clone, Debug)]
pub struct LoopWatch {
    depth: u8,
    steps: BTreeMap<Address, Step>,
    body: LoopBody,
    untested: Option<Awaited>,
    /// What the last branch tested, as long as only registers have been worked on since.
    tested: Option<Awaited>,
    is_interrupted: bool,
    interrupts_work: bool,
}

impl Default for LoopWatch {
    /// It has seen nothing.
    fn default() -> Self {
        Self {
            depth: u8::MAX,
            steps: BTreeMap::new(),
            body: LoopBody::default(),
            untested: None,
            tested: None,
            is_interrupted: false,
            interrupts_work: false,
        }
    }
}

impl LoopWatch {
    /// Takes the next instruction. `memory` holds the code.
    pub fn feed(&mut self, &Ran { instruction: ref ran, depth }: &Ran, memory: Peek) {
        if depth < self.depth {
            *self = Self { depth, ..Self::default() };
        }
        if ran.kind == InstructionKind::Interrupt || self.steps.len() > LONGEST_LOOP {
            return;
        } else if depth > self.depth {
            let is_own = !STAND_IN.contains(&ran.address);
            self.is_interrupted |= is_own;
            let reads_input = matches!(ran.polls, Some(Awaited::Ports | Awaited::Key));
            self.interrupts_work |=
                is_own && (reads_input || ran.stores.is_some_and(|at| at != INTREQ));
            return;
        }
        let step = self.steps.entry(ran.address).or_insert_with(|| Step {
            flow: Flow::of(ran.address, memory),
            tests: None,
            states: Some(BTreeSet::new()),
        });
        step.states.take_if(|states| !states.insert((ran.state, ran.written)));
        self.untested = ran.polls.or(self.untested);
        if matches!(step.flow, Flow::Either(_)) {
            step.tests = self.untested.take().or(self.tested).or(step.tests);
            self.tested = step.tests;
        } else if may_read_memory(memory.word(ran.address)) {
            self.tested = None;
        }
        self.body
            .add(&Instruction { stores: ran.stores.filter(|at| !COLOURS.contains(at)), ..*ran });
    }

    /// Whether no more instructions can show that it waits.
    pub fn is_working(&self) -> bool {
        self.depth == 0 && self.steps.len() > LONGEST_LOOP
    }

    /// For each branch with a way out of the loop that has never been taken: where it goes instead,
    /// and what it tests.
    fn exits(&self) -> impl Iterator<Item = (Address, Awaited)> {
        self.steps.values().filter_map(|step| {
            let Flow::Either(ways) = step.flow else { return None };
            let mut inside = ways.into_iter().filter(|way| self.steps.contains_key(way));
            let only_way = inside.next().filter(|_| inside.next().is_none())?;
            Some((only_way, step.tests.unwrap_or(Awaited::Memory)))
        })
    }

    /// What the 68000 has waited for all this time, unless it has been working.
    pub fn wait(&self) -> Option<Wait> {
        if !(1..=LONGEST_LOOP).contains(&self.steps.len()) {
            return None;
        }
        let choices = self.steps.values().filter(|step| step.flow != Flow::Fixed).count();
        // A loop that counts is a delay, and will end.
        let repeats = self.steps.values().all(|step| step.states.is_none());
        let is_idle = repeats && self.body.awaited(repeats).is_some();
        let in_system = self.steps.keys().filter(|at| STAND_IN.contains(at)).count();
        let chip_exit = self.exits().find(|exit| {
            matches!(exit.1, Awaited::Beam | Awaited::Blit) && (is_idle || choices == 1)
        });
        let (head, awaited, is_in_vain) = match (chip_exit, self.exits().min_by_key(|it| it.1)) {
            (Some((head, awaited)), _) => (Some(head), awaited, true),
            _ if choices == 0 && in_system == 0 => (None, Awaited::Nothing, true),
            _ if !is_idle => return None,
            (None, exit) => {
                let awaited = self.body.polls().next().unwrap_or(Awaited::Memory);
                // A call that returns may do anything, unseen.
                let is_one_side = in_system == 0 || in_system == self.steps.len();
                let is_sole =
                    self.body.polls().count() <= 1 && exit.is_some_and(|it| it.1 == awaited);
                let in_call = in_system > 0 && awaited == Awaited::Memory;
                (exit.map(|it| it.0), awaited, is_one_side && (is_sole || in_call))
            }
        };
        Some(Wait {
            awaited,
            is_in_vain,
            instructions: head.into_iter().chain(self.steps.keys().copied()).collect(),
            is_interrupted: self.is_interrupted,
            interrupts_work: self.interrupts_work,
        })
    }
}
