//! What came after Kickstart 1.3.
//!
//! Evidence: the versions in Commodore's autodocs.

use crate::call::Call;
use crate::functions::{Dos, Exec, Function, Graphics, Intuition};
use crate::libraries::Library;
use crate::{Event, Result};

/// Kickstart 1.3's, which every library shows. A higher one makes programs call more.
pub(crate) const VERSION: u16 = 34;
const RELEASE_2: u16 = 36;

/// The first version that has a function, if that is later than 1.3.
fn first_version(function: Function) -> Option<u16> {
    let is_later = match function {
        Function::Exec(
            Exec::CreatePool | Exec::DeletePool | Exec::AllocPooled | Exec::FreePooled,
        ) => {
            return Some(39);
        }
        Function::Exec(function) => function > Exec::CopyMemQuick,
        Function::Dos(function) => function > Dos::Execute,
        Function::Graphics(function) => function > Graphics::AttemptLockLayerRom,
        Function::Intuition(function) => function > Intuition::NewModifyProp,
        _ => false,
    };
    is_later.then_some(RELEASE_2)
}

/// Comes before each call. A program that had tested the version would not make a later one.
pub(crate) fn check_call(call: &mut Call, function: Function) -> Result {
    let Some(version) = first_version(function) else { return Ok(()) };
    if version > call.os.version_asked {
        let caller = call.caller();
        call.os.events.push(Event::LaterCall { name: function.to_string(), version, caller });
    }
    if call.os.habits.is_stock {
        Err(call.refuse("Kickstart 1.3 does not have this call"))
    } else {
        Ok(())
    }
}

/// Whether a library opens in this `version`. Unless the machine is a stock one, any does.
pub(crate) fn grants(call: &mut Call, library: Library, version: u32) -> bool {
    let least = if library.is_later() { RELEASE_2 } else { 0 };
    let version = u16::try_from(version).unwrap_or(0).max(least);
    if call.os.habits.is_stock {
        return version <= VERSION;
    }
    if library.is_later() && call.os.version_asked <= VERSION {
        let caller = call.caller();
        call.os.events.push(Event::LaterLibrary { name: library.name(), caller });
    }
    call.os.version_asked = call.os.version_asked.max(version);
    true
}
