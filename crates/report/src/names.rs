//! Calling addresses, instructions and blits by their symbols and source lines.

use blitbob_analysis::{Blit, LastWrite, Naming, Origin};
use blitbob_program::{Place, Symbols};
use blitbob_system::Address;
use blitbob_system::{Callers, STAND_IN};

/// The symbols of a program, if it has any.
#[derive(Clone, Copy, Debug)]
pub struct Names<'a>(pub Option<&'a Symbols>);

impl<'a> Names<'a> {
    /// All that is known of an address.
    pub fn place(self, address: impl Into<Address>) -> Place<'a> {
        let address = address.into();
        self.0.map_or(Place { address, symbol: None, line: None }, |it| it.place(address))
    }

    /// As in `the 68000 at bobs.s:212 (DrawBob, $0101EE)`.
    pub fn origin(self, origin: Origin) -> String {
        match origin {
            Origin::Cpu(address) => format!("the 68000 at {}", self.place(address)),
            Origin::Copper(address) => format!("the Copper at {}", self.place(address)),
            Origin::Host => origin.to_string(),
        }
    }

    /// The innermost few of a program's own calls, as in `, called from A, from B`.
    pub fn called_from(self, callers: Callers, most: usize) -> String {
        let own = callers.all().take(most).filter(|at| !STAND_IN.contains(at));
        let all: Vec<_> = own.map(|caller| format!(", from {}", self.place(caller))).collect();
        all.concat().replacen(", from", ", called from", 1)
    }

    /// The instruction or the blit that made a write.
    pub fn writer(self, write: LastWrite) -> String {
        let blit = if write.blitted { "the blit started by " } else { "" };
        format!("{blit}{}", self.origin(write.origin))
    }

    /// A blit by its purpose, or by the source line that started it.
    pub fn blit(self, blit: &Blit) -> String {
        match blit.origin {
            Origin::Host => blit.to_string(),
            origin => format!("blit started by {}", self.origin(origin)),
        }
    }
}

impl Naming for Names<'_> {
    fn origin(&self, origin: Origin) -> String {
        Names::origin(*self, origin)
    }

    fn place(&self, address: Address) -> String {
        Names::place(*self, address).to_string()
    }
}
