//! What stops 68000 code.

use std::fmt;

use blitbob_blitter::Slots;

use super::FIRST_AUTOVECTOR;
use crate::Address;

/// Why 68000 code cannot go on. `pc` is the instruction at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is explained by its message")]
pub enum CpuError {
    #[error("{} at PC {pc}, and its vector at ${:X} holds no handler", Exception(*vector), vector * 4)]
    NoHandler { pc: Address, vector: u32 },
    #[error("the 68000 halted at PC {pc}: an address error while it was handling one (is A7 odd?)")]
    Halted { pc: Address },
    #[error("jump from PC {pc} to {target}, where there is no memory and no ROM")]
    LeftRam { pc: Address, target: Address },
    #[error("the routine at {entry} did not return within {budget} slots; it was at PC {pc}")]
    NoReturn { pc: Address, entry: Address, budget: Slots },
}

struct Exception(u32);

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            3 => "address error (a word or long at an odd address)",
            4 => "illegal instruction",
            5 => "division by zero",
            6 => "CHK out of bounds",
            7 => "TRAPV overflow",
            8 => "privilege violation",
            9 => "trace exception",
            10 => "illegal instruction (line A)",
            11 => "illegal instruction (line F)",
            vector @ 25..32 => return write!(f, "level {} interrupt", vector - FIRST_AUTOVECTOR),
            vector @ 32..48 => return write!(f, "TRAP #{}", vector - 32),
            vector => return write!(f, "exception {vector}"),
        })
    }
}
