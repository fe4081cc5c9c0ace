//! The built-in words, as tables.
//!
//! A row such as `"SWAP" (a: N, b: N) => (b, a);` pops its arguments, the last from the top, and
//! pushes its value. A word's place in the tables is its code field, which snapshots hold: new
//! words go in a new table at the end.

use std::sync::LazyLock;

use blitbob_blitter::ChipAddr;

use crate::error::Result;
use crate::inner::code;
use crate::vm::Vm;

pub(crate) struct Word {
    pub name: &'static str,
    pub flags: u8,
    pub run: fn(&mut Vm) -> Result,
}

/// A signed cell.
type N = i16;
/// An unsigned cell.
type U = u16;
/// A signed double.
type D = i32;
/// An unsigned double.
type Ud = u32;
/// A dictionary address.
type A = crate::stack::Near;
/// A machine address.
type L = ChipAddr;

macro_rules! words {
    ($table:ident, $vm:ident, $flags:expr;
     $($name:literal ($($argument:tt: $type:ty),*) => $value:expr;)*) => {
        #[allow(clippy::unit_arg, reason = "a word without a result pushes the unit value")]
        pub(super) const $table: &[super::Word] = &[$(super::Word {
            name: $name,
            flags: $flags,
            run: |$vm| {
                let ($($argument,)*): ($($type,)*) = $vm.pop()?;
                let value = $value;
                $vm.push(value)
            },
        }),*];
    };
}

mod arithmetic;
mod bands;
mod control;
mod defining;
mod display;
mod game;
mod hardware;
mod memory;
mod pictures;
mod shuffle;
mod text;

pub use self::pictures::Loaded;

static ALL: LazyLock<Vec<&Word>> = LazyLock::new(|| {
    let tables = [
        shuffle::WORDS,
        shuffle::RETURN_STACK,
        arithmetic::WORDS,
        memory::WORDS,
        control::WORDS,
        defining::WORDS,
        defining::PARSING,
        text::WORDS,
        text::PARSING,
        game::WORDS,
        display::WORDS,
        bands::WORDS,
        hardware::WORDS,
    ];
    tables.into_iter().flatten().collect()
});

/// Each word with its code field.
pub(crate) fn all() -> impl Iterator<Item = (u16, &'static Word)> {
    (code::BUILT_IN..).zip(ALL.iter().copied())
}

#[inline]
pub(crate) fn by_code(code: u16) -> Option<&'static Word> {
    ALL.get(usize::from(code.checked_sub(code::BUILT_IN)?)).copied()
}

impl Vm<'_> {
    /// The first word that had this name.
    pub(crate) fn original(&self, name: &str) -> Option<crate::dictionary::Header> {
        self.headers().filter(|&it| self.name(it) == name.as_bytes()).min()
    }

    /// Runs a built-in word, or compiles it, whatever has since taken its name.
    fn perform(&mut self, name: &str) -> Result {
        self.burn(50)?;
        let cfa = self
            .cfa(self.original(name).ok_or(crate::Fault::Unusable("the dictionary is damaged"))?);
        if self.is_compiling() { self.comma(cfa) } else { self.execute(cfa) }
    }
}
