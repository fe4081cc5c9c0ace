//! What a program has asked of the stand-in, for the checks of its memory and its manners.

use std::ops::Range;

use blitbob_system::Address;

/// What a block of memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The program has asked for it by the call at this address.
    Call(Address),
    /// A hunk, with the eight bytes before it.
    Hunk,
    /// The program's stack.
    Stack,
    /// The system's own.
    System,
}

/// A block that has been given out.
#[derive(Clone, Debug)]
pub struct Allocation {
    /// With what rounds it up to eight bytes.
    pub bytes: Range<Address>,
    /// What it is for.
    pub holder: Holder,
    /// Chip RAM was asked for, whatever it is in.
    pub asks_chip: bool,
    /// It was filled with zeros.
    pub is_cleared: bool,
}

/// A request for memory that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The call.
    pub caller: Address,
    /// How much was asked for.
    pub bytes: u32,
    /// Of what, such as "chip RAM".
    pub kind: &'static str,
}

/// Something of the system's that a program must give back before it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loan {
    /// By OwnBlitter.
    Blitter,
    /// By LoadView.
    View,
    /// This node is in a chain, by AddIntServer.
    Server(Address),
    /// This bit of INTREQ has a handler, by SetIntVector.
    Handler(u8),
    /// A flag of a CIA has a handler, by AddICRVector.
    CiaFlag {
        /// The resource's base.
        cia: Address,
        /// The bit of ICR.
        flag: u8,
    },
}

/// One thing that has happened in a call. A `caller` is the instruction that made it.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are plain words")]
pub enum Event {
    /// A shell starts a program, which has to ask for its memory.
    Started,
    /// That program has ended. Its hunks are freed after this.
    Ended,
    Allocated(Allocation),
    Refused(Refusal),
    Freed {
        bytes: Range<Address>,
        caller: Address,
    },
    Borrowed {
        loan: Loan,
        caller: Address,
    },
    Returned(Loan),
    /// A call came with this `version` of the system, which is later than any that was asked for.
    LaterCall {
        name: String,
        version: u16,
        caller: Address,
    },
    /// A library is opened that Kickstart 1.3 lacks.
    LaterLibrary {
        name: &'static str,
        caller: Address,
    },
    /// A call has put its `results` into some registers, and left nothing of worth in others. Each
    /// has a bit, from D0 to A7.
    Answered {
        results: u16,
        scratched: u16,
        caller: Address,
    },
}
