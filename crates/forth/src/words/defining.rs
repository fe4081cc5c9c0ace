//! Defining words, and words about the dictionary and the interpreter.

use super::{A, N, U, Ud};
use crate::Fault;
use crate::dictionary::{Header, IMMEDIATE};
use crate::error::Result;
use crate::inner::code;
use crate::outer::{Definition, Literal, syntax};
use crate::vm::{Stop, Var, Vm};

words! { WORDS, vm, 0;
    "]" () => vm.current().map(drop).map(|()| vm.set::<U>(Var::State, 1))?;
    "IMMEDIATE" () => vm.add_flags(vm.latest(), IMMEDIATE);
    "CREATE" () => vm.define(code::NEAR, &[])?;
    "CREATEL" () => vm.define(code::FAR, &[])?;
    "VARIABLE" (value: U) => vm.define(code::NEAR, &value.to_be_bytes())?;
    "VARIABLEL" (value: U) => vm.define(code::FAR, &value.to_be_bytes())?;
    "CVARIABLE" (value: u8) => vm.define(code::NEAR, &[value, 0])?;
    "CVARIABLEL" (value: u8) => vm.define(code::FAR, &[value, 0])?;
    "DVARIABLE" (value: Ud) => vm.define(code::NEAR, &value.to_be_bytes())?;
    "DVARIABLEL" (value: Ud) => vm.define(code::FAR, &value.to_be_bytes())?;
    "CONSTANT" (value: U) => vm.define(code::CONSTANT, &value.to_be_bytes())?;
    "DCONSTANT" (value: Ud) => vm.define(code::DCONSTANT, &value.to_be_bytes())?;
    "DPOINTER" (value: Ud) => vm.define(code::DPOINTER, &value.to_be_bytes())?;
    "MAKEPOINTER" (value: Ud, _: Ud) => vm.set_pointer(value)?;
    "CLEARPOINTER" (_: Ud) => vm.set_pointer(0)?;

    "HERE" () => vm.here();
    "," (value: U) => vm.comma(value)?;
    "D," (value: Ud) => vm.append(&value.to_be_bytes())?;
    "C," (value: u8) => vm.append(&[value])?;
    "ALLOT" (bytes: N) => match bytes.checked_neg() {
        // Only the newest word's own data can be given back. Other values count as unsigned.
        Some(back @ 1..) if vm.here().saturating_sub(back as U) > vm.cfa(vm.latest()) => {
            vm.set(Var::Here, vm.here() - back as U);
        }
        _ => vm.allot_filled(bytes as U, 0)?,
    };
    "ALLOTFILL" (bytes: U, byte: u8) => vm.allot_filled(bytes, byte)?;
    "FORGET" () => vm.forget()?;
    "**CORE**" () => ();

    "CFA" (pfa: U) => pfa.wrapping_sub(2);
    "PFA" (cfa: U) => cfa.wrapping_add(2);
    "LATESTCFA" () => vm.cfa(vm.latest());
    "EXECUTE" (cfa: U) => vm.execute_checked(cfa)?;
    "@EXECUTE" (at: A) => match vm.load(at)? {
        0 => (),
        cfa => vm.execute_checked(cfa)?,
    };
    "QUIT" () => vm.stop = Some(Stop::Quit);

    "BIN" () => vm.set::<U>(Var::Base, 2);
    "OCTAL" () => vm.set::<U>(Var::Base, 8);
    "DECIMAL" () => vm.set::<U>(Var::Base, 10);
    "HEX" () => vm.set::<U>(Var::Base, 16);
    "BASE" () => vm.slot(Var::Base, 0);
    "STATE" () => vm.slot(Var::State, 0);
    "DPL" () => vm.slot(Var::Dpl, 0);
    "CAPS" () => match vm.caps_cell() {
        Some(cell) => vm.push(cell)?,
        None => vm.push(vm.slot(Var::Caps, 0))?,
    };
}

words! { PARSING, vm, IMMEDIATE;
    // Immediate, so that a forgotten `;` is caught at the next definition.
    ":" () => {
        let header = vm.create_next(code::COLON)?;
        vm.definition = Some(Definition { header, line: vm.line(), open: Vec::new() });
        vm.set::<U>(Var::State, 1);
    };
    "FIND" () => {
        let name = vm.next_token()?;
        vm.literal(Literal::Single(vm.find(&name).map_or(0, |header| vm.cfa(header))))?;
    };
    "'" () => {
        let header = vm.next_word()?;
        vm.literal(Literal::Single(vm.cfa(header).wrapping_add(2)))?;
    };
    "#B" () => vm.number_in(2)?;
    "#D" () => vm.number_in(10)?;
    "#H" () => vm.number_in(16)?;
    "WORDINCLUDE" () => vm.set::<U>(Var::WordIncludes, 1);
    "LONGINCLUDE" () => vm.set::<U>(Var::WordIncludes, 0);
}

impl Vm<'_> {
    /// Warns if a new word hides an older one. Hiding a ready word is expected.
    pub fn warn_if_known(&mut self, name: &str) {
        let Some(old) = self.find(name) else { return };
        let is_ready = old.0 < self.get(Var::CoreEnd) && self.cell(self.cfa(old)) == code::COLON;
        if !is_ready {
            let place = self
                .place_in_text()
                .map(|it| format!("{}:{}: ", it.file, it.line))
                .unwrap_or_default();
            self.host.warn(&format!("{place}`{name}` is defined again"));
        }
    }

    fn create_next(&mut self, code: u16) -> Result<Header> {
        if self.definition.is_some() {
            return syntax("the definition before it has no `;`");
        }
        let name = self.next_token()?;
        self.warn_if_known(&name);
        self.create(&name, code)
    }

    /// Defines the next token as a word with some data.
    pub(super) fn define(&mut self, code: u16, body: &[u8]) -> Result {
        let header = self.create_next(code)?;
        self.append(body)?;
        self.reveal(header);
        Ok(())
    }

    fn set_pointer(&mut self, value: u32) -> Result {
        if self.pointer == 0 {
            return Err(Fault::Range("the name of a DPOINTER must come before it"));
        }
        self.store(self.far(self.pointer), value)
    }

    fn allot_filled(&mut self, bytes: u16, byte: u8) -> Result {
        let start = self.allot(bytes.into())?;
        self.fill(self.far(start), bytes.into(), byte)
    }

    fn forget(&mut self) -> Result {
        let (header, fence) = (self.next_word()?, self.get(Var::Fence));
        if header.0 < fence && self.name(header) != b"**CORE**" {
            return Err(Fault::Range("only the program's own words can be forgotten"));
        }
        self.truncate(header.0.max(fence));
        Ok(())
    }

    fn number_in(&mut self, base: u16) -> Result {
        self.token = self.next_token()?;
        match self.number(base)? {
            Some(number) => self.literal(number),
            None => syntax(format!("this is not a number in base {base}")),
        }
    }
}
