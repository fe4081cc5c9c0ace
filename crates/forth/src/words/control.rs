//! Control structures, and the words that end a definition.

use super::{U, Ud};
use crate::Fault;
use crate::dictionary::{COMPILE_ONLY, IMMEDIATE};
use crate::error::Result;
use crate::inner::Op;
use crate::outer::{Definition, Literal, Open, syntax};
use crate::vm::{Var, Vm};

words! { WORDS, vm, IMMEDIATE | COMPILE_ONLY;
    "IF" () => vm.branch_forward("IF", Op::BranchIfZero)?;
    "ELSE" () => {
        let test = vm.close(&["IF"])?;
        vm.branch_forward("ELSE", Op::Branch)?;
        vm.set_cell(test, vm.here());
    };
    "THEN" () => vm.close(&["IF", "ELSE"]).map(|branch| vm.set_cell(branch, vm.here()))?;
    "BEGIN" () => vm.begin("BEGIN")?;
    "UNTIL" () => vm.branch_back("BEGIN", Op::BranchIfZero)?;
    "AGAIN" () => vm.branch_back("BEGIN", Op::Branch)?;
    "WHILE" () => {
        vm.innermost(&["BEGIN"]).and_then(|_| vm.branch_forward("WHILE", Op::BranchIfZero))?;
    };
    "REPEAT" () => {
        let test = vm.close(&["WHILE"])?;
        vm.branch_back("BEGIN", Op::Branch)?;
        vm.set_cell(test, vm.here());
    };
    "DO" () => vm.comma(Op::Do.cell()).and_then(|()| vm.begin("DO"))?;
    "LOOP" () => vm.branch_back("DO", Op::Loop)?;
    "+LOOP" () => vm.branch_back("DO", Op::PlusLoop)?;
    "/LOOP" () => vm.branch_back("DO", Op::UnsignedLoop)?;
    "LEAP" () => vm.leap()?;
    "MYSELF" () => vm.current().map(|it| it.header).and_then(|header| vm.comma(vm.cfa(header)))?;
    "LITERAL" (value: U) => vm.literal(Literal::Single(value))?;
    "DLITERAL" (value: Ud) => vm.literal(Literal::Double(value))?;
    "[" () => vm.set::<U>(Var::State, 0);
    "DOES>" () => vm.end_with(Op::Does)?;
    ";" () => {
        vm.end_with(Op::Exit)?;
        vm.set::<U>(Var::State, 0);
        if let Some(definition) = vm.definition.take() {
            vm.reveal(definition.header);
        }
    };
}

impl Vm<'_> {
    pub(super) fn current(&mut self) -> Result<&mut Definition> {
        self.definition.as_mut().ok_or_else(|| Fault::Syntax("no definition is open".into()))
    }

    fn begin(&mut self, word: &'static str) -> Result {
        let open = Open { word, line: self.line(), address: self.here() };
        self.current()?.open.push(open);
        Ok(())
    }

    /// The innermost open structure, which one of `words` must have opened.
    fn innermost(&mut self, words: &[&str]) -> Result<Open> {
        match self.current()?.open.last() {
            Some(open) if words.contains(&open.word) => Ok(*open),
            Some(Open { word, line, .. }) => {
                syntax(format!("it needs {}, but {word} on line {line} is still open", words[0]))
            }
            None => syntax(format!("there is no {} before it", words[0])),
        }
    }

    fn close(&mut self, words: &[&str]) -> Result<u16> {
        let open = self.innermost(words)?;
        self.current()?.open.pop();
        Ok(open.address)
    }

    fn branch_forward(&mut self, word: &'static str, op: Op) -> Result {
        self.comma(op.cell())?;
        self.begin(word)?;
        self.comma(0)
    }

    fn branch_back(&mut self, word: &str, op: Op) -> Result {
        let target = self.close(&[word])?;
        self.comma(op.cell())?;
        self.comma(target)
    }

    fn leap(&mut self) -> Result {
        let loops = self.current()?.open.iter().filter(|open| open.word == "DO").count();
        if loops == 0 {
            return syntax("there is no DO before it");
        }
        for _ in 0..loops {
            self.comma(Op::Unloop.cell())?;
        }
        self.comma(Op::Exit.cell())
    }

    fn end_with(&mut self, op: Op) -> Result {
        if let Some(Open { word, line, .. }) = self.current()?.open.last() {
            return syntax(format!("{word} on line {line} is still open"));
        }
        self.comma(op.cell())
    }
}
