//! The text interpreter: tokens, numbers, symbols, and the state of the compiler.

use crate::dictionary::{COMPILE_ONLY, Header, IMMEDIATE};
use crate::error::Result;
use crate::inner::Op;
use crate::sources::{Cursor, Sources};
use crate::symbols::symbol;
use crate::vm::{Var, Vm};
use crate::{Fault, Place};

/// The fuel that reading one token takes.
const TOKEN_COST: u32 = 4;

/// A colon definition that has not reached its `;`.
pub(crate) struct Definition {
    pub header: Header,
    pub line: u32,
    pub open: Vec<Open>,
}

/// A control structure that is not yet closed.
#[derive(Clone, Copy)]
pub(crate) struct Open {
    /// The word that opened it.
    pub word: &'static str,
    pub line: u32,
    /// Where to branch back to, or the branch to fill in.
    pub address: u16,
}

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Single(u16),
    Double(u32),
}

/// Whether a character makes a number a double. It has no value of its own.
fn is_mark(c: char) -> bool {
    matches!(c, '.' | ',' | '-')
}

pub(crate) fn syntax<T>(message: impl Into<String>) -> Result<T> {
    Err(Fault::Syntax(message.into()))
}

impl Vm<'_> {
    pub fn is_compiling(&self) -> bool {
        self.definition.is_some() && self.get::<u16>(Var::State) != 0
    }

    pub fn line(&self) -> u32 {
        self.cursor.map_or(0, |cursor| cursor.line)
    }

    pub fn place_in_text(&self) -> Option<Place> {
        self.cursor.and_then(|cursor| self.host.sources().place(cursor.file, cursor.line))
    }

    /// Reads on in the text, if there is one.
    pub fn read(
        &mut self,
        take: impl for<'s> FnOnce(&'s Sources, &mut Cursor) -> Option<&'s str>,
    ) -> Option<String> {
        take(self.host.sources(), self.cursor.as_mut()?).map(str::to_owned)
    }

    /// The token that a word takes after it.
    pub fn next_token(&mut self) -> Result<String> {
        self.read(Sources::token).map_or_else(|| syntax("a name or a value must follow"), Ok)
    }

    /// The word that the next token names.
    pub fn next_word(&mut self) -> Result<Header> {
        self.token = self.next_token()?;
        self.find(&self.token).ok_or_else(|| self.unknown())
    }

    /// Interprets or compiles one token. Returns false at the end of the text.
    pub fn interpret_token(&mut self) -> Result<bool> {
        let Some(token) = self.read(Sources::token) else {
            let Some(definition) = &self.definition else { return Ok(false) };
            self.token = ":".into();
            self.cursor = self.cursor.map(|cursor| Cursor { line: definition.line, ..cursor });
            return syntax("the definition has no `;`");
        };
        self.token = token;
        self.burn(TOKEN_COST)?;
        let compiling = self.is_compiling();
        if compiling && let Some(cursor) = self.cursor {
            let here = self.here();
            self.host.sources_mut().mark(here, cursor);
        }
        if let Some(header) = self.find(&self.token) {
            let (flags, cfa) = (self.flags(header), self.cfa(header));
            if compiling && flags & IMMEDIATE == 0 {
                self.comma(cfa)?;
            } else if !compiling && flags & COMPILE_ONLY != 0 {
                if self.token.eq_ignore_ascii_case("LITERAL") {
                    return Ok(true);
                }
                return syntax("this word works only inside a definition");
            } else {
                self.execute(cfa)?;
            }
        } else if let Some(number) = self.number(self.get(Var::Base))? {
            self.literal(number)?;
        } else {
            let value = symbol(&self.token).ok_or_else(|| self.unknown())?;
            let short = self.get::<u16>(Var::WordIncludes) != 0;
            self.literal(if short {
                Literal::Single(value as u16)
            } else {
                Literal::Double(value)
            })?;
        }
        Ok(true)
    }

    /// The latest token as a number, if it is one.
    pub fn number(&mut self, base: u16) -> Result<Option<Literal>> {
        let base = radix(base)?;
        let body = self.token.strip_prefix('-').unwrap_or(&self.token);
        let digits: String = body.chars().filter(|&c| !is_mark(c)).collect();
        if digits.is_empty() || !digits.chars().all(|c| c.is_digit(base)) {
            return Ok(None);
        }
        let Ok(size) = u32::from_str_radix(&digits, base) else {
            return syntax("the number does not fit 32 bits");
        };
        let value = if body.len() < self.token.len() { size.wrapping_neg() } else { size };
        let places = body.rfind(is_mark).map(|mark| body.len() - mark - 1);
        self.set(Var::Dpl, places.map_or(-1, |places| places as i16));
        match places {
            Some(_) => Ok(Some(Literal::Double(value))),
            None if size <= 0xFFFF => Ok(Some(Literal::Single(value as u16))),
            None => syntax("the number does not fit 16 bits; end it with a dot to make a double"),
        }
    }

    /// Pushes a value, or compiles code that does.
    pub fn literal(&mut self, literal: Literal) -> Result {
        match literal {
            Literal::Double(value) => {
                self.literal(Literal::Single(value as u16))?;
                self.literal(Literal::Single((value >> 16) as u16))
            }
            Literal::Single(value) if self.is_compiling() => {
                self.comma(Op::Literal.cell())?;
                self.comma(value)
            }
            Literal::Single(value) => self.push(value),
        }
    }
}

pub(crate) fn radix(base: u16) -> Result<u32> {
    if (2..=36).contains(&base) {
        Ok(base.into())
    } else {
        Err(Fault::Range("BASE is not 2 to 36"))
    }
}
