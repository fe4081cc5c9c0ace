//! Interrupt handlers, chains of servers, and the CIA resources. `rom.s` calls them.

use crate::functions::Cia;
use crate::functions::Exec;
use crate::lists;
use blitbob_blitter::Reg;
use blitbob_system::{Address, NO_HANDLER};

use crate::Result;
use crate::call::{Answer, Call};
use crate::layout::{BLANK_SERVER, SERVER_CHAINS, cia_base, exec_base, interrupt, node};
use crate::libraries::Library;
use crate::rom::Routine;

const PORTS: u32 = 3;
const COPER: u32 = 4;
const VERTB: u32 = 5;
const BLIT: u32 = 6;
const EXTER: u32 = 13;
const ICR: u8 = 13;
const SET: u8 = 0x80;
const LEVEL_1_VECTOR: Address = Address(0x64);

fn vector(bit: u32) -> Address {
    Library::EXEC.base() + exec_base::INT_VECTORS + 12 * bit
}

fn chain(bit: u32) -> Address {
    SERVER_CHAINS + 16 * bit
}

pub(crate) fn set_up_interrupts(call: &mut Call) -> Result {
    // From the bus error's to the last TRAP's.
    for vector in 2..48 {
        call.memory.set_pointer(Address(4 * vector), NO_HANDLER);
    }
    for level in 0..6 {
        let handler = call.memory.long(Routine::Level1.entry() + 4 * level);
        call.memory.set_long(LEVEL_1_VECTOR + 4 * level, handler);
    }
    for bit in 0..16 {
        lists::new_list(call, chain(bit));
        call.memory.set_word(chain(bit) + 14, 1 << bit);
    }
    for bit in [PORTS, COPER, VERTB, EXTER] {
        use_chain(call, bit);
    }
    // Some programs find GfxBase here.
    call.memory.set_pointer(vector(BLIT), Library::GRAPHICS.base());
    for (resource, (icr, bit)) in
        Library::CIAS.into_iter().zip([(0xBF_ED01, PORTS), (0xBF_DD00, EXTER)])
    {
        let (base, server) = (resource.base(), resource.base() + cia_base::SERVER);
        call.memory.set_long(base + cia_base::ICR, icr);
        call.memory.set_byte(server + node::PRIORITY, 120);
        call.memory.set_pointer(server + interrupt::DATA, base);
        call.memory.set_pointer(server + interrupt::CODE, Routine::Cia.address(&call.memory));
        lists::enqueue(call, chain(bit), server)?;
    }
    call.memory.set_byte(BLANK_SERVER + node::PRIORITY, 10);
    call.memory.set_pointer(BLANK_SERVER + interrupt::CODE, Routine::Blank.address(&call.memory));
    lists::enqueue(call, chain(VERTB), BLANK_SERVER)?;
    // The keyboard's.
    set_cia_mask(call, 0, SET | 8);
    Ok(())
}

fn use_chain(call: &mut Call, bit: u32) {
    call.memory.set_pointer(vector(bit), chain(bit));
    call.memory.set_pointer(vector(bit) + 4, Routine::Servers.address(&call.memory));
}

pub(crate) fn interrupt_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let (bit, node) = (call.d(0) % 16, call.a(1));
    match function {
        Exec::AddIntServer => {
            use_chain(call, bit);
            lists::enqueue(call, chain(bit), node)?;
            call.memory.chips.write(Reg::INTENA, 0x8000 | 1 << bit);
        }
        Exec::RemIntServer => {
            lists::remove(call, node);
            if lists::first(call, chain(bit)).is_none() && bit != VERTB {
                call.memory.chips.write(Reg::INTENA, 1 << bit);
            }
        }
        Exec::SetIntVector => {
            let old = call.memory.pointer(vector(bit) + 8);
            let field = |offset: u32| if node.0 == 0 { 0 } else { call.memory.long(node + offset) };
            let longs = [field(interrupt::DATA), field(interrupt::CODE), node.0];
            call.memory.store(vector(bit), longs.map(u32::to_be_bytes).as_flattened());
            return Ok(old.into());
        }
        _ => return Ok(Answer::Lacking),
    }
    Ok(Answer::Done)
}

/// Sets or clears bits of one of a resource's bytes as ICR would, and gives it as it was.
fn set_or_clear(call: &mut Call, at: Address, written: u8) -> u8 {
    let old = call.memory.byte(at);
    call.memory
        .set_byte(at, if written & SET == 0 { old & !written } else { old | written & !SET });
    old
}

fn set_cia_mask(call: &mut Call, cia: usize, written: u8) -> u8 {
    call.memory.write_cia(cia, ICR, written);
    set_or_clear(call, Library::CIAS[cia].base() + cia_base::MASK, written)
}

pub(crate) fn cia_resource(call: &mut Call, cia: usize, function: Cia) -> Answer {
    let (base, written) = (Library::CIAS[cia].base(), call.d(0) as u8);
    let (bit, owner) = (1 << (written % 8), base + cia_base::OWNERS + 4 * u32::from(written % 8));
    Answer::Value(match function {
        Cia::AddICRVector if call.memory.long(owner) != 0 => call.memory.long(owner),
        Cia::AddICRVector | Cia::RemICRVector => {
            let adds = function == Cia::AddICRVector;
            call.memory.set_pointer(owner, if adds { call.a(1) } else { Address(0) });
            set_cia_mask(call, cia, bit & !SET | if adds { SET } else { 0 });
            0
        }
        Cia::AbleICR => set_cia_mask(call, cia, written).into(),
        Cia::SetICR => {
            let (pending, flags) = (base + cia_base::PENDING, call.memory.read_cia(cia, ICR));
            set_or_clear(call, pending, SET | flags);
            let old = set_or_clear(call, pending, written);
            if call.memory.byte(pending) & call.memory.byte(base + cia_base::MASK) != 0 {
                call.memory.chips.write(Reg::INTREQ, 0x8000 | 1 << [PORTS, EXTER][cia]);
            }
            old.into()
        }
    })
}
