//! Comments, strings, printing and a program's own errors.

use super::{A, D, N, U};
use crate::Fault;
use crate::dictionary::{IMMEDIATE, SCRATCH};
use crate::error::Result;
use crate::inner::{Op, code};
use crate::outer::{Literal, radix, syntax};
use crate::sources::Sources;
use crate::vm::{Var, Vm};

words! { WORDS, vm, 0;
    "." (value: N) => vm.print_number(value.into())?;
    "U." (value: U) => vm.print_number(value.into())?;
    "D." (value: D) => vm.print_number(value.into())?;
    "EMIT" (character: u8) => vm.print(&char::from(character).to_string())?;
    "SPACE" () => vm.print(" ")?;
    "CR" () => vm.print("\n")?;
    "TYPE" (at: A, count: U) => vm.string(at, count).and_then(|text| vm.print(&text))?;
    "COUNT" (at: U) => (at.wrapping_add(1), vm.load::<u8>(vm.far(at))?);
    "DEL!" (delimiter: u8) => vm.set(Var::Delimiter, delimiter);
    "$CONSTANT" () => vm.string_constant(code::NEAR)?;
    "$CONSTANTL" () => vm.string_constant(code::FAR)?;

    "SETERROR\"" (variable: U) => vm.set(Var::ErrorHandler, vm.cell(variable));
    "RESETERROR\"" () => vm.set::<U>(Var::ErrorHandler, 0);
    "(ABORT\")" (fires: bool, at: A, count: U) => vm.raise(fires, at, count)?;
    "(ERROR\")" (flag: U, at: U, count: U) => match vm.get(Var::ErrorHandler) {
        0 => vm.raise(flag != 0, crate::stack::Near(vm.far(at)), count)?,
        handler => {
            vm.push((at, count, flag))?;
            // A version 1 snapshot has the variable in its place.
            let is_word = vm.header(handler).is_some();
            vm.execute_checked(if is_word { handler } else { vm.cell(handler) })?;
        }
    };
}

words! { PARSING, vm, IMMEDIATE;
    "\\" () => if let Some(cursor) = &mut vm.cursor {
        vm.host.sources().skip_line(cursor);
    };
    "(" () => vm.skip_comment()?;
    "ASCII" () => {
        let first = vm.next_token()?.chars().next().map_or(0, |c| c as U);
        vm.literal(Literal::Single(first))?;
    };
    "\"" () => vm.quoted()?;
    ".\"" () => vm.quoted().and_then(|()| vm.perform("TYPE"))?;
    "ERROR\"" () => vm.quoted().and_then(|()| vm.perform("(ERROR\")"))?;
    "ABORT\"" () => vm.quoted().and_then(|()| vm.perform("(ABORT\")"))?;
    "LIT$" () => vm.delimited().and_then(|text| vm.string_literal(&text))?;
    "LIT$L" () => {
        let text = vm.delimited()?;
        vm.string_literal(&text)?;
        vm.perform("W>L")?;
    };
}

/// A count byte, the text and a NUL, padded to a whole cell.
fn counted(text: &str) -> Result<Vec<u8>> {
    let Ok(count) = u8::try_from(text.len()) else {
        return syntax("a string has at most 255 bytes");
    };
    let mut bytes = [&[count], text.as_bytes(), &[0]].concat();
    bytes.resize(bytes.len().next_multiple_of(2), 0);
    Ok(bytes)
}

impl Vm<'_> {
    fn print(&mut self, text: &str) -> Result {
        self.burn(8 * text.len() as u32)?;
        self.host.print(text);
        Ok(())
    }

    fn print_number(&mut self, value: i64) -> Result {
        let base = u64::from(radix(self.get(Var::Base))?);
        let higher = |&rest: &u64| (rest >= base).then_some(rest / base);
        let places = std::iter::successors(Some(value.unsigned_abs()), higher);
        let digits = places.filter_map(|rest| char::from_digit((rest % base) as u32, 36));
        let backwards: String = digits.chain((value < 0).then_some('-')).collect();
        self.print(&backwards.to_uppercase().chars().rev().chain([' ']).collect::<String>())
    }

    fn string(&self, at: A, count: u16) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.host.ram()[self.range(at.0, count.into())?]).into())
    }

    fn raise(&self, fires: bool, at: A, count: u16) -> Result {
        if fires { Err(Fault::Raised(self.string(at, count)?)) } else { Ok(()) }
    }

    fn skip_comment(&mut self) -> Result {
        let start = self.cursor;
        while let Some(token) = self.read(Sources::token) {
            if token == ")" {
                return Ok(());
            }
        }
        self.cursor = start;
        syntax("the comment has no `)` with a space before it")
    }

    fn text_until(&mut self, end: char) -> Result<String> {
        let text = self.read(|sources, cursor| sources.until(cursor, end));
        text.map_or_else(|| syntax(format!("a `{end}` is missing on this line")), Ok)
    }

    /// The text between the next two delimiters.
    fn delimited(&mut self) -> Result<String> {
        let delimiter = self.get::<u8>(Var::Delimiter).into();
        self.text_until(delimiter)?;
        self.text_until(delimiter)
    }

    /// Makes the text up to `"` a literal address and length.
    fn quoted(&mut self) -> Result {
        let text = self.text_until('"')?;
        self.string_literal(text.strip_prefix(char::is_whitespace).unwrap_or(&text))?;
        self.perform("COUNT")
    }

    /// Pushes the address of a counted string, or compiles code that does.
    fn string_literal(&mut self, text: &str) -> Result {
        let bytes = counted(text)?;
        if self.is_compiling() {
            self.comma(Op::Text.cell())?;
            return self.append(&bytes);
        }
        let scratch = self.range(self.far(SCRATCH), bytes.len() as u32)?;
        self.host.ram_mut()[scratch].copy_from_slice(&bytes);
        self.push(SCRATCH)
    }

    /// Lays down the text up to the next `$` as a counted string.
    pub(super) fn lay_string(&mut self) -> Result {
        let text = self.text_until('$')?;
        self.append(&counted(text.strip_prefix(char::is_whitespace).unwrap_or(&text))?)
    }

    fn string_constant(&mut self, code: u16) -> Result {
        self.define(code, &[])?;
        let text = self.delimited()?;
        self.append(&counted(&text)?)
    }
}
