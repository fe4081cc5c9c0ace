//! One run of Forth code, and the memory that outlasts it.
//!
//! A Forth system is one allocation: variables, then a pair of stacks for each level of nesting,
//! then the dictionary. A [`Vm`] holds only what a real Forth keeps in processor registers.

use blitbob_blitter::ChipAddr;
use blitbob_helios::Helios;

use crate::dictionary::THREAD_COUNT;
use crate::error::Result;
use crate::outer::Definition;
use crate::sources::Cursor;
use crate::stack::{self, Cell, Stack};
use crate::{Fault, Forth, ForthHost};

pub(crate) const MAGIC: u32 = u32::from_be_bytes(*b"4th1");

/// A variable of the system. Each has a long to itself, or several if another follows at a gap.
#[derive(Clone, Copy)]
pub(crate) enum Var {
    /// The first long is the signature.
    Handler = 1,
    Base,
    State,
    Dpl,
    /// The value in a system from release 0.1, and then the dictionary address of its cell, or 0.
    Caps,
    Here,
    /// The newest header, finished or not.
    Latest,
    /// The end of the built-in words and the ready words.
    CoreEnd,
    /// What `FORGET` may not touch: those and the host's names.
    Fence,
    WordIncludes,
    Delimiter,
    ErrorHandler,
    /// And in its second word, the left mouse button.
    Joystick,
    Typed,
    Random,
    /// Runs in progress other than the main program.
    Level,
    /// What a run that is calling the handler has left for the hooks, plus 1; otherwise 0.
    Fuel,
    Phase,
    /// Video frames for which the main program still sleeps.
    Sleep,
    /// The registers of the main program while it waits.
    Saved,
    Structures = Self::Saved as isize + 7,
    Threads = Self::Structures as isize + 16,
}

const STACKS: u32 = 4 * (Var::Threads as u32 + THREAD_COUNT);
/// The main program, a snippet, and every hook that the handler allows.
const LEVELS: u16 = 2 + Helios::MAX_HOOK_DEPTH;
const DICTIONARY: u32 = STACKS + 2 * stack::BYTES * LEVELS as u32;
/// A long at the last dictionary address still lies inside.
pub(crate) const SIZE: u32 = DICTIONARY + 0x1_0004;

type HandlerResult<T> = std::result::Result<T, blitbob_helios::Error>;

/// Why a run stops early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Wait,
    Quit,
}

pub(crate) struct Vm<'a> {
    pub host: &'a mut dyn ForthHost,
    pub forth: Forth,
    pub data: Stack,
    pub returns: Stack,
    /// The next cell of threaded code, or 0 to go on with the text.
    pub ip: u16,
    /// The cell being run, or 0 while the text interpreter runs a word itself.
    pub at: u16,
    pub cursor: Option<Cursor>,
    /// The latest token read.
    pub token: String,
    pub definition: Option<Definition>,
    /// The body of the `DPOINTER` that ran last.
    pub pointer: u16,
    /// Built-in words in progress that were run by CFA.
    pub indirections: u8,
    pub is_main: bool,
    pub stop: Option<Stop>,
    pub budget: u32,
    /// What is left of the budget. Slow words burn more of it than their one step.
    pub fuel: u32,
    pub steps: u32,
    /// How often it has read the player's input or a count of frames.
    pub polls: u32,
}

impl<'a> Vm<'a> {
    /// A run on the main program's stacks.
    pub fn open(host: &'a mut dyn ForthHost, forth: Forth) -> Result<Self> {
        forth.check(host)?;
        let mut vm = Self {
            host,
            forth,
            data: Stack::new("data"),
            returns: Stack::new("return"),
            ip: 0,
            at: 0,
            cursor: None,
            token: String::new(),
            definition: None,
            pointer: 0,
            indirections: 0,
            is_main: false,
            stop: None,
            budget: Forth::PROGRAM_STEPS,
            fuel: Forth::PROGRAM_STEPS,
            steps: 0,
            polls: 0,
        };
        vm.use_stacks(0);
        Ok(vm)
    }

    fn use_stacks(&mut self, level: u16) {
        self.data.base = self.forth.address() + STACKS + 2 * stack::BYTES * u32::from(level);
        self.returns.base = self.data.base + stack::BYTES;
    }

    /// Runs `body` on fresh stacks, with at most the fuel that an interrupted run has left.
    pub fn nested(&mut self, budget: u32, body: impl FnOnce(&mut Self) -> Result) -> Result {
        let (level, outer_fuel): (u16, u32) = (self.get(Var::Level), self.get(Var::Fuel));
        if level >= LEVELS - 1 {
            return Err(Fault::Unusable("Forth runs are nested too deeply"));
        }
        let fuel = outer_fuel.checked_sub(1).map_or(budget, |left| left.min(budget));
        (self.budget, self.fuel) = (budget, fuel);
        self.use_stacks(level + 1);
        self.set(Var::Level, level + 1);
        let result = body(self);
        self.set(Var::Level, level);
        if outer_fuel != 0 {
            self.set(Var::Fuel, outer_fuel - (fuel - self.fuel));
        }
        result
    }

    /// Calls the handler, whose hooks share this run's budget.
    pub fn handler<T>(
        &mut self,
        cost: u32,
        call: impl FnOnce(Helios, &mut dyn ForthHost) -> HandlerResult<T>,
    ) -> Result<T> {
        self.burn(cost)?;
        let outer_fuel: u32 = self.get(Var::Fuel);
        self.set(Var::Fuel, self.fuel + 1);
        let result = call(self.helios(), self.host);
        self.fuel = self.get::<u32>(Var::Fuel).saturating_sub(1).min(self.fuel);
        self.set(Var::Fuel, outer_fuel);
        Ok(result?)
    }

    pub fn helios(&self) -> Helios {
        Helios::at(ChipAddr(self.get(Var::Handler)))
    }

    #[inline]
    pub fn burn(&mut self, fuel: u32) -> Result {
        let Some(left) = self.fuel.checked_sub(fuel) else {
            return Err(Fault::Endless(self.budget));
        };
        self.fuel = left;
        Ok(())
    }

    pub fn save_registers(&mut self) {
        let Cursor { file, offset, line } =
            self.cursor.unwrap_or(Cursor { file: 0, offset: 0, line: 0 });
        let [ip, data, returns, pointer] =
            [self.ip, self.data.depth, self.returns.depth, self.pointer].map(u32::from);
        for (index, value) in (0..).zip([file, offset, line, ip, data, returns, pointer]) {
            self.poke(self.slot(Var::Saved, index), value);
        }
    }

    pub fn load_registers(&mut self) {
        let [file, offset, line, ip, data, returns, pointer]: [u32; 7] =
            std::array::from_fn(|index| self.peek(self.slot(Var::Saved, index as u32)));
        self.cursor = Some(Cursor { file, offset, line });
        (self.ip, self.pointer) = (ip as u16, pointer as u16);
        [self.data.depth, self.returns.depth] =
            [data, returns].map(|it| (it as u16).min(stack::CELLS));
    }

    #[inline]
    pub fn slot(&self, var: Var, index: u32) -> ChipAddr {
        self.forth.address() + 4 * (var as u32 + index)
    }

    #[inline]
    pub fn get<T: Cell>(&self, var: Var) -> T {
        self.peek(self.slot(var, 0))
    }

    #[inline]
    pub fn set<T: Cell>(&mut self, var: Var, value: T) {
        self.poke(self.slot(var, 0), value);
    }

    /// The dictionary address of `CAPS`, unless this system was saved by release 0.1.
    pub fn caps_cell(&self) -> Option<u16> {
        Some(self.get::<u32>(Var::Caps) as u16).filter(|&cell| cell != 0)
    }

    /// The machine address of a dictionary address.
    #[inline]
    pub fn far(&self, address: u16) -> ChipAddr {
        self.forth.address() + DICTIONARY + u32::from(address)
    }

    /// A cell of the dictionary.
    #[inline]
    pub fn cell(&self, address: u16) -> u16 {
        self.peek(self.far(address))
    }

    pub fn set_cell(&mut self, address: u16, value: u16) {
        self.poke(self.far(address), value);
    }

    /// Reads inside the system's own allocation, which `open` has checked.
    #[inline]
    pub fn peek<T: Cell>(&self, at: ChipAddr) -> T {
        T::read(&self.host.ram()[at.0 as usize..])
    }

    #[inline]
    pub fn poke<T: Cell>(&mut self, at: ChipAddr, value: T) {
        value.write(&mut self.host.ram_mut()[at.0 as usize..]);
    }

    /// The bytes of RAM at a program's own address.
    pub fn range(&self, at: ChipAddr, bytes: u32) -> Result<std::ops::Range<usize>> {
        let end = at.0.checked_add(bytes).filter(|&end| end as usize <= self.host.ram().len());
        end.map(|end| at.0 as usize..end as usize).ok_or(Fault::WildAddress(at))
    }

    #[inline]
    fn check<T>(&self, at: ChipAddr) -> Result {
        if size_of::<T>() > 1 && at.0 & 1 != 0 {
            return Err(Fault::WildAddress(at));
        }
        self.range(at, size_of::<T>() as u32).map(drop)
    }

    /// Reads at a program's own address.
    #[inline]
    pub fn load<T: Cell>(&self, at: impl Into<ChipAddr>) -> Result<T> {
        let at = at.into();
        self.check::<T>(at).map(|()| self.peek(at))
    }

    #[inline]
    pub fn store<T: Cell>(&mut self, at: impl Into<ChipAddr>, value: T) -> Result {
        let at = at.into();
        self.check::<T>(at).map(|()| self.poke(at, value))
    }
}
