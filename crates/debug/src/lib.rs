//! The debugger: [`Console`] takes commands as text, and [`serve`] takes them from GDB.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.

#![forbid(unsafe_code)]

mod console;
mod gdb;
mod views;

pub use console::{Console, Outcome};
pub use gdb::{Ending, serve};

/// A command that cannot be carried out.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum Error {
    #[error("unknown command `{0}`; `help` lists them")]
    Command(String),
    #[error("`{0}` is not a number from 1 to {1}")]
    Count(String, u64),
    #[error("`{0}` needs a place: a symbol, an address or a source line")]
    NoPlace(String),
    #[error("only a 68000 program without the sprite handler can be stopped within a frame")]
    CannotStop,
    #[error(transparent)]
    Harness(#[from] blitbob_harness::Error),
}

type Result<T = ()> = std::result::Result<T, Error>;

/// A command's first word, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn count(text: &str, default: u64, most: u64) -> Result<u64> {
    let count = if text.is_empty() { Some(default) } else { text.trim().parse().ok() };
    count.filter(|it| (1..=most).contains(it)).ok_or_else(|| Error::Count(text.trim().into(), most))
}
