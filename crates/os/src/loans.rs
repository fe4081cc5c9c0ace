//! Which calls borrow something of the system's, and which give it back.

use blitbob_system::STAND_IN;

use crate::call::Call;
use crate::functions::{Cia, Exec, Function, Graphics};
use crate::{Event, Loan};

/// The event of a call that is about to be made, if it has one.
pub(crate) fn of_call(call: &Call, function: Function) -> Option<Event> {
    let (number, node) = (call.d(0) as u8, call.a(1));
    let flag = Loan::CiaFlag { cia: call.a(6), flag: number };
    let (loan, borrows) = match function {
        Function::Graphics(Graphics::OwnBlitter) => (Loan::Blitter, true),
        Function::Graphics(Graphics::DisownBlitter) => (Loan::Blitter, false),
        Function::Graphics(Graphics::LoadView) => (Loan::View, !STAND_IN.contains(&node)),
        Function::Exec(Exec::AddIntServer) => (Loan::Server(node), true),
        Function::Exec(Exec::RemIntServer) => (Loan::Server(node), false),
        Function::Exec(Exec::SetIntVector) => (Loan::Handler(number), node.0 != 0),
        Function::Cia(Cia::AddICRVector) => (flag, true),
        Function::Cia(Cia::RemICRVector) => (flag, false),
        _ => return None,
    };
    Some(if borrows {
        Event::Borrowed { loan, caller: call.caller() }
    } else {
        Event::Returned(loan)
    })
}
