//! The inner interpreter: threaded code, and finding the place of a fault in it.
//!
//! In a definition's body an even cell is the CFA of a word to run, and an odd one is an [`Op`].

use crate::Forth;
use crate::dictionary::{FIRST_HEADER, Header};
use crate::error::Result;
use crate::vm::{Var, Vm};
use crate::{Error, Fault, words};

const STEPS_BETWEEN_LOOKS: u32 = 256;

/// Values of a code field.
pub(crate) mod code {
    pub const COLON: u16 = 0;
    /// Pushes the body's dictionary address.
    pub const NEAR: u16 = 1;
    /// Pushes the body's machine address.
    pub const FAR: u16 = 2;
    pub const CONSTANT: u16 = 3;
    pub const DCONSTANT: u16 = 4;
    pub const DPOINTER: u16 = 5;
    /// The first built-in word.
    pub const BUILT_IN: u16 = 8;
    /// From here on, the address of the code after `DOES>`, plus 1 if the word was `FAR`.
    pub const DOES: u16 = 1024;
}

/// What the compiler lays down besides calls.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    Literal,
    Branch,
    BranchIfZero,
    Do,
    Loop,
    PlusLoop,
    UnsignedLoop,
    Unloop,
    Exit,
    Does,
    /// Passes over a counted string, and pushes its address.
    Text,
}

/// Each `Op` in order, with the words that an error calls it.
const OPS: [(Op, &str); 11] = [
    (Op::Literal, "LITERAL"),
    (Op::Branch, "ELSE, AGAIN or REPEAT"),
    (Op::BranchIfZero, "IF, WHILE or UNTIL"),
    (Op::Do, "DO"),
    (Op::Loop, "LOOP"),
    (Op::PlusLoop, "+LOOP"),
    (Op::UnsignedLoop, "/LOOP"),
    (Op::Unloop, "LEAP"),
    (Op::Exit, ";"),
    (Op::Does, "DOES>"),
    (Op::Text, "\""),
];

impl Op {
    pub fn cell(self) -> u16 {
        2 * self as u16 + 1
    }
}

impl Vm<'_> {
    /// Runs until the text ends, or the word if there is no text, or something stops the run.
    pub fn run(&mut self) -> Result {
        while self.stop.is_none() {
            self.at = self.ip;
            if self.ip != 0 {
                self.burn(1)?;
                let cell = self.operand();
                if cell & 1 == 0 { self.execute(cell) } else { self.operate(cell) }?;
            } else if !self.interpret_token()? {
                break;
            }
            self.steps += 1;
            if self.is_main
                && self.steps.is_multiple_of(STEPS_BETWEEN_LOOKS)
                && self.stop.is_none()
                && self.spins()
            {
                self.sleep(1)?;
            }
        }
        Ok(())
    }

    /// Whether the main program has run for so long without waiting that a frame should pass. With the
    /// handler off and no input read, nothing could end its loop.
    #[cold]
    fn spins(&self) -> bool {
        let is_long = self.steps >= Forth::SPIN_STEPS || self.fuel < self.budget / 2;
        self.definition.is_none()
            && (self.polls >= Forth::SPIN_POLLS || is_long && self.helios().is_on(self.host))
    }

    #[inline]
    fn operand(&mut self) -> u16 {
        let cell = self.cell(self.ip);
        self.ip = self.ip.wrapping_add(2);
        cell
    }

    /// Runs a CFA that a program supplied.
    pub fn execute_checked(&mut self, cfa: u16) -> Result {
        self.header(cfa).ok_or(Fault::NotAWord(cfa))?;
        // EXECUTE of EXECUTE recurses on the host's stack, which must not run out.
        self.indirections = self.indirections.checked_add(1).ok_or(Fault::Overflow("return"))?;
        let result = self.execute(cfa);
        self.indirections -= 1;
        result
    }

    /// Runs a built-in or data word, or enters a definition.
    #[inline]
    pub fn execute(&mut self, cfa: u16) -> Result {
        let body = cfa.wrapping_add(2);
        match self.cell(cfa) {
            code::COLON => self.enter(body),
            code::NEAR => self.push(body),
            code::FAR => self.push(self.far(body)),
            code::CONSTANT => self.push(self.cell(body)),
            code::DCONSTANT => self.push(self.peek::<u32>(self.far(body))),
            code::DPOINTER => {
                self.pointer = body;
                self.push(self.peek::<u32>(self.far(body)))
            }
            does @ code::DOES.. => {
                if does & 1 == 0 { self.push(body) } else { self.push(self.far(body)) }?;
                self.enter(does & !1)
            }
            other => (words::by_code(other).ok_or(Fault::NotAWord(cfa))?.run)(self),
        }
    }

    #[inline]
    fn enter(&mut self, body: u16) -> Result {
        self.push_return(self.ip)?;
        self.ip = body;
        Ok(())
    }

    #[inline]
    fn exit(&mut self) -> Result {
        self.ip = self.pop_return().map_err(|_| Fault::BadReturn)?;
        let sound = match self.ip {
            0 => self.returns.depth == 0,
            ip => self.follows_call(ip),
        };
        if sound { Ok(()) } else { Err(Fault::BadReturn) }
    }

    #[inline]
    fn follows_call(&self, ip: u16) -> bool {
        ip & 1 == 0 && ip > FIRST_HEADER && self.header(self.cell(ip - 2)).is_some()
    }

    #[inline]
    fn branch(&mut self, taken: bool) {
        let target = self.operand();
        if taken {
            self.ip = target;
        }
    }

    /// Steps a loop. The sum is not wrapped, so no loop runs round past its limit.
    #[inline]
    fn step_loop(&mut self, step: i32, widen: fn(u16) -> i32) -> Result {
        let (index, limit) = (widen(self.nth_return(1)?) + step, widen(self.nth_return(2)?));
        let again = if step < 0 { index >= limit } else { index < limit };
        self.returns.shrink(if again { 1 } else { 2 })?;
        self.branch(again);
        if again { self.push_return(index as u16) } else { Ok(()) }
    }

    #[inline]
    fn operate(&mut self, cell: u16) -> Result {
        let signed = |cell| i32::from(cell as i16);
        match OPS.get(usize::from(cell / 2)).ok_or(Fault::NotAWord(cell))?.0 {
            Op::Literal => {
                let value = self.operand();
                self.push(value)?;
            }
            Op::Branch => self.branch(true),
            Op::BranchIfZero => self.pop().map(|flag: bool| self.branch(!flag))?,
            Op::Do => {
                let (limit, start) = self.pop()?;
                self.push_return(limit)?;
                self.push_return(start)?;
            }
            Op::Loop => self.step_loop(1, signed)?,
            Op::PlusLoop => self.pop().and_then(|step| self.step_loop(signed(step), signed))?,
            Op::UnsignedLoop => {
                let step: u16 = self.pop()?;
                self.step_loop(step.into(), i32::from)?;
            }
            Op::Unloop => self.returns.shrink(2).map(drop)?,
            Op::Exit => self.exit()?,
            Op::Does => {
                let cfa = self.cfa(self.latest());
                let far = match self.cell(cfa) {
                    code::COLON => return Err(Fault::Range("there is no new data word to change")),
                    field => field == code::FAR,
                };
                self.set_cell(cfa, self.ip | u16::from(far));
                self.exit()?;
            }
            Op::Text => {
                self.push(self.ip)?;
                self.ip = self.ip.wrapping_add((self.counted(self.ip).len() as u16 + 3) & !1);
            }
        }
        Ok(())
    }

    /// Says where a fault happened.
    pub fn locate(&self, fault: Fault) -> Error {
        let fault = match fault {
            // A hook's own error knows best where it happened.
            Fault::Handler(blitbob_helios::Error::Host(inner)) => match inner.downcast() {
                Ok(error) => return *error,
                Err(inner) => Fault::Handler(blitbob_helios::Error::Host(inner)),
            },
            other => other,
        };
        let fault = Box::new(fault);
        // Inside a ready word, the call in the user's code says more.
        let callers = (1..=self.returns.depth).filter_map(|nth| self.nth_return(nth).ok());
        let callers = callers.filter(|&ip| self.follows_call(ip)).map(|ip| ip - 2);
        let is_users = |&at: &u16| at != 0 && at >= self.get(Var::CoreEnd);
        let at = [self.at].into_iter().chain(callers).find(is_users);
        let Some(at) = at else {
            let place = self.place_in_text();
            let within = self.definition.as_ref().map(|it| self.name_text(it.header));
            return Error { place, word: self.token.clone(), within, fault };
        };
        let word = match self.cell(at) {
            cell if cell & 1 == 0 => self.header(cell).map(|header| self.name_text(header)),
            cell => OPS.get(usize::from(cell / 2)).map(|op| op.1.into()),
        };
        Error {
            place: self.host.sources().place_of_code(at).or_else(|| self.place_in_text()),
            word: word.unwrap_or_else(|| "?".into()),
            within: self.headers().filter(|&it| it < Header(at)).max().map(|it| self.name_text(it)),
            fault,
        }
    }
}
