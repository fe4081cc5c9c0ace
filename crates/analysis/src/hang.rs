//! Telling from a stretch of instructions that the 68000 is caught in a small loop, what would let
//! it out, and whether that can still come.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use blitbob_blitter::{ChipAddr, Reg};
use blitbob_chipset::wiring::Instruction;

const LONGEST_LOOP: usize = 64;
const INTREQ: ChipAddr = ChipAddr(0xDF_F09C);
/// A loop that writes these only shows that it is running.
const COLOURS: Range<ChipAddr> = ChipAddr(0xDF_F180)..ChipAddr(0xDF_F1C0);

/// What a loop waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Awaited {
    /// CIA-A's port A, which has the buttons and the drive's lines, or a game port.
    Ports,
    /// The keyboard's register.
    Key,
    /// Any other register of a CIA.
    Cia,
    /// BBUSY.
    Blit,
    /// A position of the beam.
    Beam,
    /// A bit of INTREQR.
    Request,
    /// Any other custom register.
    Register,
    /// A change in memory.
    Memory,
    /// Nothing: the loop has no way out.
    Nothing,
}

impl Awaited {
    fn read_by(instruction: &Instruction) -> Option<Self> {
        let device = instruction.device.map(|address| match address.0 {
            0xBF_E000 => Self::Ports,
            0xBF_EC00 => Self::Key,
            _ => Self::Cia,
        });
        device.or(instruction.polled.map(|reg| match reg {
            Reg::DMACONR => Self::Blit,
            Reg::VPOSR | Reg::VHPOSR => Self::Beam,
            Reg::INTREQR => Self::Request,
            Reg(0x00A | 0x00C | 0x016) => Self::Ports,
            _ => Self::Register,
        }))
    }
}

/// A loop that the 68000 has not left.
#[derive(Clone, Debug)]
pub struct Wait {
    /// What it waits for.
    pub awaited: Awaited,
    /// That has not come once. A loop that only keeps pace with the beam waits too, but gets on.
    pub is_in_vain: bool,
    /// Its instructions: first the one to which it goes back instead of leaving, if that is known.
    pub instructions: Vec<ChipAddr>,
    /// The program's own interrupt handlers have run meanwhile.
    pub is_interrupted: bool,
    /// They have done more than acknowledge: they have stored, or looked at the player's input.
    pub interrupts_work: bool,
}

/// Where an instruction can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flow {
    Fixed,
    Either([ChipAddr; 2]),
    Computed,
}

impl Flow {
    fn of(address: ChipAddr, word: &dyn Fn(ChipAddr) -> u16) -> Self {
        let opcode = word(address);
        let is_bcc = opcode >> 12 == 6 && opcode >> 8 & 15 >= 2;
        let target = |by: i16| address + (i32::from(by) + 2) as u32;
        if is_bcc && opcode as u8 != 0 {
            Self::Either([target((opcode as i8).into()), address + 2])
        } else if is_bcc || opcode & 0xF0F8 == 0x50C8 {
            Self::Either([target(word(address + 2) as i16), address + 4])
        } else if opcode & 0xFF80 == 0x4E80 && !matches!(opcode & 0x3F, 0x38..=0x3A) {
            // JSR and JMP through a register.
            Self::Computed
        } else {
            Self::Fixed
        }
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
    /// The code that is not the program's own.
    system: Range<ChipAddr>,
    depth: u8,
    steps: BTreeMap<ChipAddr, Step>,
    reads: BTreeSet<Awaited>,
    untested: Option<Awaited>,
    stores: bool,
    is_interrupted: bool,
    interrupts_work: bool,
}

impl LoopWatch {
    /// It has seen nothing. Code at the addresses `system` is the stand-in's.
    pub fn new(system: Range<ChipAddr>) -> Self {
        Self {
            system,
            depth: u8::MAX,
            steps: BTreeMap::new(),
            reads: BTreeSet::new(),
            untested: None,
            stores: false,
            is_interrupted: false,
            interrupts_work: false,
        }
    }

    /// Takes the next instruction. `word` reads the code.
    pub fn feed(&mut self, ran: &Instruction, word: &dyn Fn(ChipAddr) -> u16) {
        if ran.depth < self.depth {
            *self = Self { depth: ran.depth, ..Self::new(self.system.clone()) };
        }
        if ran.interrupts || self.steps.len() > LONGEST_LOOP {
            return;
        } else if ran.depth > self.depth {
            let is_own = !self.system.contains(&ran.address);
            self.is_interrupted |= is_own;
            let reads_input = matches!(Awaited::read_by(ran), Some(Awaited::Ports | Awaited::Key));
            self.interrupts_work |=
                is_own && (reads_input || ran.stores.is_some_and(|at| at != INTREQ));
            return;
        }
        let step = self.steps.entry(ran.address).or_insert_with(|| Step {
            flow: Flow::of(ran.address, word),
            tests: None,
            states: Some(BTreeSet::new()),
        });
        step.states.take_if(|states| !states.insert((ran.state, ran.written)));
        if let Some(read) = Awaited::read_by(ran) {
            self.reads.insert(read);
            self.untested = Some(read);
        }
        if matches!(step.flow, Flow::Either(_)) {
            step.tests = self.untested.take().or(step.tests);
        }
        self.stores |= ran.stores.is_some_and(|at| !COLOURS.contains(&at));
    }

    /// Whether no more instructions can show that it waits.
    pub fn is_working(&self) -> bool {
        self.depth == 0 && self.steps.len() > LONGEST_LOOP
    }

    /// For each branch with a way out of the loop that has never been taken: where it goes instead,
    /// and what it tests.
    fn exits(&self) -> impl Iterator<Item = (ChipAddr, Awaited)> {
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
        let is_idle = !self.stores && self.steps.values().all(|step| step.states.is_none());
        let in_system = self.steps.keys().filter(|at| self.system.contains(at)).count();
        let chip_exit = self.exits().find(|exit| {
            matches!(exit.1, Awaited::Beam | Awaited::Blit) && (is_idle || choices == 1)
        });
        let (head, awaited, is_in_vain) = match (chip_exit, self.exits().min_by_key(|it| it.1)) {
            (Some((head, awaited)), _) => (Some(head), awaited, true),
            _ if choices == 0 && in_system == 0 => (None, Awaited::Nothing, true),
            _ if !is_idle => return None,
            (None, exit) => {
                let awaited = self.reads.first().copied().unwrap_or(Awaited::Memory);
                // A call that returns may do anything, unseen.
                let is_one_side = in_system == 0 || in_system == self.steps.len();
                let is_sole = self.reads.len() <= 1 && exit.is_some_and(|it| it.1 == awaited);
                let in_call = in_system > 0 && self.reads.is_empty();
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
