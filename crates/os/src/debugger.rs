//! The calls that Bartman's kit makes to its emulator, as a C function at $F0FF60.

use crate::call::Call;
use blitbob_snapshot::{program as form, stored};
use blitbob_system::Address;

const PRINT: u32 = 86;
const COMMAND: u32 = 88;
// The commands.
const REGISTER: u32 = 4;
const FORGET: u32 = 6;
const MOST_KEPT: usize = 256;

/// A bitmap that a program has described.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// What the program calls it.
    pub name: String,
    /// Its first byte.
    pub address: Address,
    /// In pixels.
    pub size: [u16; 2],
    /// Its planes, without the masks.
    pub depth: u16,
    /// A row of each plane comes in turn.
    pub interleaved: bool,
    /// Each row of a plane is followed by one of a mask.
    pub masked: bool,
}

stored!(Resource as form::Resource { name, address, size, depth, interleaved, masked });

/// Overlays, settings and the host's files are ignored.
pub(crate) fn debugger(call: &mut Call) {
    // The stack begins with our own return address and the program's.
    let [function, first, second] = [2, 3, 4].map(|n| call.memory.long(call.a(7) + 4 * n));
    match (function, first) {
        (PRINT, text) => {
            let text = call.memory.string(Address(text), 1 << 12).to_vec();
            call.print(&text);
        }
        (COMMAND, REGISTER) => register(call, Address(second)),
        (COMMAND, FORGET) => call.os.resources.retain(|known| known.address.0 != second),
        _ => {}
    }
    call.cpu.registers[0] = 0;
}

fn register(call: &mut Call, at: Address) {
    const BITMAP: u16 = 0;
    let [kind, flags, width, height, depth] =
        [40, 42, 44, 46, 48].map(|offset| call.memory.word(at + offset));
    let name = blitbob_program::text(call.memory.string(at + 8, 32)).replace(char::is_control, "?");
    let (address, resources) = (call.memory.pointer(at), &mut call.os.resources);
    resources.retain(|known| known.address != address);
    if kind == BITMAP && resources.len() < MOST_KEPT {
        let (interleaved, masked) = (flags & 1 != 0, flags & 2 != 0);
        resources.push(Resource {
            name,
            address,
            size: [width, height],
            depth,
            interleaved,
            masked,
        });
    }
}
