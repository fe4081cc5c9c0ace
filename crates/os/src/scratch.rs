//! What a call leaves in the scratch registers, D0, D1, A0 and A1.
//!
//! Nothing is promised of them, but for a few calls. So a program that counts on one fails here as
//! it would under some ROM. Calls that are only a few instructions in every ROM keep them too.

use crate::call::Call;
use crate::functions::{Exec, Function, Graphics};

// A bit for each register, from D0 to A7.
pub(crate) const D0: u16 = 1;
pub(crate) const D1: u16 = 1 << 1;
const A0: u16 = 1 << 8;
const A1: u16 = 1 << 9;
/// Odd, and in no memory, so that a use of it as a pointer shows at once.
const RUBBISH: u32 = 0xBAE0_0BAD;

/// The registers that a function spoils, unless it puts its result there.
pub(crate) fn spoilt_by(function: Function) -> u16 {
    use Exec as E;
    match function {
        Function::Exec(
            E::Forbid
            | E::Permit
            | E::Disable
            | E::Enable
            | E::Supervisor
            | E::SuperState
            | E::UserState
            | E::SetSR
            | E::GetCC
            | E::StackSwap
            | E::FindTask
            | E::ObtainSemaphore
            | E::ReleaseSemaphore
            | E::ObtainSemaphoreShared
            | E::RawPutChar
            | E::Insert
            | E::AddHead
            | E::AddTail,
        )
        | Function::Graphics(
            Graphics::WaitBlit
            | Graphics::OwnBlitter
            | Graphics::DisownBlitter
            | Graphics::VBeamPos,
        )
        | Function::Utility(_)
        | Function::MathFfp(_)
        | Function::MathTrans(_) => 0,
        // Boot blocks count on their request's staying in A1, and their flags in D1.
        Function::Exec(E::DoIO | E::OpenDevice) => D0 | D1 | A0,
        Function::Exec(E::AvailMem) => D0 | A0 | A1,
        // They end in a `Wait`, whose signal is left in D0.
        Function::Graphics(Graphics::WaitTOF | Graphics::WaitBOVP) => D1 | A0 | A1,
        _ => D0 | D1 | A0 | A1,
    }
}

/// D0 gets zero, as many programs exit with what their last call has left there.
pub(crate) fn spoil(call: &mut Call, registers: u16) {
    for n in (0..16).filter(|n| registers >> n & 1 != 0) {
        call.cpu.registers[n] = if n == 0 { 0 } else { RUBBISH };
    }
}
