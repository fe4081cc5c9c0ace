//! exec.library: the one task, its signals and ports, and opening things. Also utility.library.

use crate::functions::Exec;
use crate::functions::Utility;
use crate::versions;
use crate::{devices, interrupts};
use crate::{dos, format, lists, memory_calls};
use blitbob_blitter::Reg;
use blitbob_system::Address;

use crate::Result;
use crate::call::{Answer, Call, SUPERVISOR};
use crate::heap::CLEAR;
use crate::layout::exec_base::{DISABLE_COUNT, FORBID_COUNT, PORT_LIST};
use crate::layout::process::{
    SIGNALS_ALLOCATED, SIGNALS_RECEIVED, STACK_LOWER, STACK_UPPER, TRAP_CODE,
};
use crate::layout::{DOS_RESIDENT, FILE_SYSTEM_PORT, PROCESS, node, port, request};
use crate::libraries::Library;
use crate::rom::Routine;

const NONE: Answer = Answer::Value(0);

pub(crate) fn exec(call: &mut Call, function: Exec) -> Result<Answer> {
    let a1 = call.a(1);
    Ok(match function {
        Exec::OpenLibrary | Exec::OldOpenLibrary | Exec::OpenResource => {
            let version = if function == Exec::OpenLibrary { call.d(0) } else { 0 };
            open_library(call, version)?.into()
        }
        Exec::FindResident => (call.text(a1) == "dos.library").then_some(DOS_RESIDENT).into(),
        Exec::Forbid | Exec::Permit => {
            count(call, FORBID_COUNT, function == Exec::Forbid);
            Answer::Done
        }
        Exec::Disable | Exec::Enable => {
            let enables = count(call, DISABLE_COUNT, function == Exec::Disable) < 0;
            call.memory.chips.write(Reg::INTENA, if enables { 0xC000 } else { 0x4000 });
            Answer::Done
        }
        Exec::FindTask => (a1.0 == 0
            || call.text(a1) == call.text(call.memory.pointer(PROCESS + node::NAME)))
        .then_some(PROCESS)
        .into(),
        Exec::SetTaskPri => {
            let old = call.memory.byte(a1 + node::PRIORITY) as i8;
            call.memory.set_byte(a1 + node::PRIORITY, call.d(0) as u8);
            Answer::Value(old as u32)
        }
        // One task needs no locks, and a 68000 has no caches.
        Exec::CloseLibrary
        | Exec::InitSemaphore
        | Exec::ObtainSemaphore
        | Exec::ObtainSemaphoreShared
        | Exec::ReleaseSemaphore
        | Exec::CacheClearU
        | Exec::CacheClearE
        | Exec::RawIOInit => Answer::Done,
        Exec::AttemptSemaphore | Exec::AttemptSemaphoreShared => Answer::Value(1),
        Exec::CacheControl | Exec::FindSemaphore => NONE,
        Exec::GetCC => Answer::Value(u32::from(call.cpu.sr & 0xFF)),
        Exec::RawMayGetChar => Answer::Value(u32::MAX),
        Exec::RawPutChar => call.print(&[call.d(0) as u8]).into(),
        Exec::RawDoFmt => format::raw_do_fmt(call)?,
        Exec::Alert => {
            return Err(call.refuse(&format!("the program gives up with alert ${:08X}", call.d(7))));
        }
        _ => {
            let parts = [
                memory_calls::memory_call,
                lists::list_call,
                interrupts::interrupt_call,
                devices::device_call,
                message_call,
                processor_call,
            ];
            let mut answers = parts.into_iter().map(|part| part(call, function));
            answers
                .find(|answer| !matches!(answer, Ok(Answer::Lacking)))
                .unwrap_or(Ok(Answer::Lacking))?
        }
    })
}

fn count(call: &mut Call, field: u32, up: bool) -> i8 {
    let at = Library::EXEC.base() + field;
    let count = (call.memory.byte(at) as i8).wrapping_add(if up { 1 } else { -1 });
    call.memory.set_byte(at, count as u8);
    count
}

fn open_library(call: &mut Call, version: u32) -> Result<Option<Address>> {
    let name = call.text(call.a(1));
    let known = Library::named(name.rsplit([':', '/']).next().unwrap_or_default());
    let places = [name.clone(), format!("libs:{name}")];
    if known.is_none() && places.iter().any(|place| dos::file_exists(call, place)) {
        return Err(call.refuse(&format!(
            "it wants {} from its disk, and libraries cannot be loaded",
            name.escape_debug()
        )));
    }
    // Programs probe for resources that only some Amigas have.
    if known.is_none() && !name.ends_with(".resource") {
        call.miss("library", &name);
    }
    let granted = known.filter(|&library| versions::grants(call, library, version));
    // The usual boot block asks for a later expansion.library, and does without.
    if granted != known && known != Some(Library::EXPANSION) {
        call.miss("library", &if version > 0 { format!("{name} {version}") } else { name });
    }
    Ok(granted.map(Library::base))
}

#[expect(clippy::unnecessary_wraps, reason = "it is called like the other parts")]
fn processor_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let (sr, stack) = (call.cpu.sr, call.a(7));
    match function {
        Exec::Supervisor => {
            call.set_sr(sr | SUPERVISOR);
            call.push(Routine::Return.address(&call.memory).0);
            call.set_a(7, call.a(7) - 2);
            call.memory.set_word(call.a(7), sr);
            call.jump(call.a(5));
        }
        Exec::SuperState if sr & SUPERVISOR != 0 => return Ok(NONE),
        Exec::SuperState => {
            call.cpu.sr |= SUPERVISOR;
            return Ok(Answer::Value(std::mem::replace(&mut call.cpu.other_stack, stack.0)));
        }
        Exec::UserState if call.d(0) == 0 => {}
        Exec::UserState => {
            call.cpu.sr &= !SUPERVISOR;
            call.cpu.other_stack = call.d(0);
        }
        Exec::SetSR => {
            let mask = call.d(1) as u16;
            call.set_sr(sr & !mask | call.d(0) as u16 & mask);
            call.cpu.registers[0] = sr.into();
        }
        Exec::StackSwap => {
            let (other, returns_to) = (call.a(0), call.memory.long(stack));
            for (offset, field) in [(0, STACK_LOWER), (4, STACK_UPPER)] {
                let old = call.memory.long(PROCESS + field);
                call.memory.set_long(PROCESS + field, call.memory.long(other + offset));
                call.memory.set_long(other + offset, old);
            }
            call.set_a(7, call.memory.pointer(other + 8));
            call.memory.set_pointer(other + 8, stack + 4);
            call.push(returns_to);
        }
        _ => return Ok(Answer::Lacking),
    }
    Ok(if function == Exec::SetSR { Answer::Set } else { Answer::Done })
}

/// Changes bits of one of the task's sets of signals, and gives the set as it was.
fn set_signals(call: &mut Call, field: u32, new: u32, mask: u32) -> u32 {
    let old = call.memory.long(PROCESS + field);
    call.memory.set_long(PROCESS + field, old & !mask | new & mask);
    old
}

fn allocate_signal(call: &mut Call, wanted: i8) -> Option<u32> {
    let taken = call.memory.long(PROCESS + SIGNALS_ALLOCATED);
    let bit = (0..32).rev().find(|&bit| taken >> bit & 1 == 0 && (wanted < 0 || bit == wanted))?;
    set_signals(call, SIGNALS_ALLOCATED, !0, 1 << bit);
    set_signals(call, SIGNALS_RECEIVED, 0, 1 << bit);
    Some(bit as u32)
}

fn message_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let (d0, a0, a1) = (call.d(0), call.a(0), call.a(1));
    let ports = Library::EXEC.base() + PORT_LIST;
    Ok(match function {
        Exec::AllocSignal => Answer::Value(allocate_signal(call, d0 as i8).unwrap_or(u32::MAX)),
        Exec::FreeSignal => {
            Answer::Value(set_signals(call, SIGNALS_ALLOCATED, 0, 1u32.unbounded_shl(d0 & 0xFF)))
        }
        Exec::SetSignal => Answer::Value(set_signals(call, SIGNALS_RECEIVED, d0, call.d(1))),
        Exec::Signal => Answer::Value(set_signals(call, SIGNALS_RECEIVED, d0, d0)),
        Exec::Wait => match set_signals(call, SIGNALS_RECEIVED, 0, d0) & d0 {
            0 => wait(call),
            received => {
                stop_waiting(call);
                Answer::Value(received)
            }
        },
        Exec::CreateMsgPort => {
            let made =
                allocate_signal(call, -1).zip(memory_calls::allocate_vec(call, port::SIZE, CLEAR));
            made.inspect(|&(bit, port)| new_port(call, port, bit as u8)).map(|made| made.1).into()
        }
        Exec::DeleteMsgPort if a0.0 != 0 => {
            set_signals(call, SIGNALS_ALLOCATED, 0, signal_of(call, a0));
            memory_calls::free_vec(call, a0).into()
        }
        Exec::AddPort => {
            call.memory.set_byte(a1 + node::TYPE, node::PORT);
            lists::new_list(call, a1 + port::LIST);
            if !lists::has(call, ports, a1)? {
                lists::enqueue(call, ports, a1)?;
            }
            Answer::Done
        }
        Exec::RemPort if lists::has(call, ports, a1)? => lists::remove(call, a1).into(),
        Exec::RemPort | Exec::DeleteMsgPort => Answer::Done,
        Exec::FindPort => lists::find_name(call, ports, a1)?.into(),
        Exec::PutMsg if a0 == FILE_SYSTEM_PORT => answer_packet(call, a1),
        Exec::PutMsg => {
            call.memory.set_byte(a1 + node::TYPE, node::MESSAGE);
            put_message(call, a0, a1).into()
        }
        Exec::ReplyMsg => reply(call, a1).into(),
        Exec::GetMsg => lists::first(call, a0 + port::LIST)
            .inspect(|&message| lists::remove(call, message))
            .into(),
        Exec::WaitPort => match lists::first(call, a0 + port::LIST) {
            Some(message) => {
                stop_waiting(call);
                message.into()
            }
            None => wait(call),
        },
        _ => Answer::Lacking,
    })
}

fn is_disabled(call: &Call) -> bool {
    call.memory.byte(Library::EXEC.base() + DISABLE_COUNT) as i8 >= 0
}

/// A task that waits gives up its Disable, until it [goes on](stop_waiting).
pub(crate) fn wait(call: &mut Call) -> Answer {
    if is_disabled(call) {
        call.memory.chips.write(Reg::INTENA, 0xC000);
    }
    Answer::Wait
}

pub(crate) fn stop_waiting(call: &mut Call) {
    if is_disabled(call) {
        call.memory.chips.write(Reg::INTENA, 0x4000);
    }
}

/// Goes to the task's own handler of an exception that has no vector, if it has one. The handler
/// finds the exception's number on the stack, and then its frame.
pub(crate) fn catch(call: &mut Call, vector: u32) -> bool {
    let handler = call.memory.pointer(PROCESS + TRAP_CODE);
    let is_caught = handler.0 != 0 && !(24..32).contains(&vector);
    if is_caught {
        call.push(vector);
        call.jump(handler);
    }
    is_caught
}

pub(crate) fn new_port(call: &mut Call, port: Address, signal: u8) {
    call.memory.set_byte(port + node::TYPE, node::PORT);
    call.memory.set_byte(port + port::SIGNAL_BIT, signal);
    call.memory.set_pointer(port + port::TASK, PROCESS);
    lists::new_list(call, port + port::LIST);
}

fn signal_of(call: &Call, port: Address) -> u32 {
    1u32.unbounded_shl(call.memory.byte(port + port::SIGNAL_BIT).into())
}

fn put_message(call: &mut Call, port: Address, message: Address) {
    if port.0 != 0 {
        lists::add_tail(call, port + port::LIST, message);
        let signals = call.memory.byte(port + port::FLAGS).trailing_zeros() >= 2;
        set_signals(call, SIGNALS_RECEIVED, !0, if signals { signal_of(call, port) } else { 0 });
    }
}

pub(crate) fn reply(call: &mut Call, message: Address) {
    call.memory.set_byte(message + node::TYPE, node::REPLY);
    put_message(call, call.memory.pointer(message + request::REPLY_PORT), message);
}

/// The file system takes only the packets that ask it to be quiet.
fn answer_packet(call: &mut Call, message: Address) -> Answer {
    const FLUSH: u32 = 27;
    const INHIBIT: u32 = 31;
    let packet = call.memory.pointer(message + node::NAME);
    if !matches!(call.memory.long(packet + 8), FLUSH | INHIBIT) {
        return Answer::Lacking;
    }
    call.memory.set_long(packet + 12, u32::MAX);
    put_message(call, call.memory.pointer(packet + 4), message).into()
}

pub(crate) fn utility(call: &mut Call, function: Utility) -> Result<Answer> {
    let (left, right) = (call.d(0), call.d(1));
    let (quotient, remainder) = match function {
        Utility::SMult32 | Utility::UMult32 => return Ok(Answer::Value(left.wrapping_mul(right))),
        Utility::SDivMod32 | Utility::UDivMod32 if right == 0 => {
            return Err(call.refuse("division by zero"));
        }
        Utility::SDivMod32 => {
            let (left, right) = (left as i32, right as i32);
            (left.wrapping_div(right) as u32, left.wrapping_rem(right) as u32)
        }
        Utility::UDivMod32 => (left / right, left % right),
        _ => return Ok(Answer::Lacking),
    };
    call.cpu.registers[1] = remainder;
    Ok(Answer::Value(quotient))
}
