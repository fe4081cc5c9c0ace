//! Devices and resources: trackdisk, and those that programs open only to keep the system away.

use std::ops::Range;

use crate::Result;
use crate::call::{Answer, Call};
use crate::functions::Exec;
use crate::heap::CLEAR;
use crate::layout::port;
use crate::layout::request::{ACTUAL, COMMAND, DATA, DEVICE, ERROR, LENGTH, OFFSET, REPLY_PORT};
use crate::libraries::Library;
use crate::{exec, lists, memory_calls};
use blitbob_system::Address;

const OPEN_FAILED: i8 = -1;
const BAD_LENGTH: i8 = -4;
const NO_DISK: i8 = 29;

pub(crate) fn device_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let request = call.a(1);
    match function {
        Exec::OpenDevice => {
            let name = call.text(call.a(0));
            let device = Library::named(&name);
            if device.is_none() {
                call.miss("device", &name);
            }
            let device = device.filter(|&device| device != Library::TRACKDISK || call.d(0) == 0);
            call.memory
                .set_pointer(request + DEVICE, device.map(Library::base).unwrap_or_default());
            call.memory.set_byte(request + ERROR, device.map_or(OPEN_FAILED, |_| 0) as u8);
        }
        Exec::CloseDevice | Exec::AbortIO => return Ok(Answer::Done),
        Exec::DoIO => perform(call, request)?,
        Exec::SendIO => {
            perform(call, request)?;
            exec::reply(call, request);
        }
        Exec::CheckIO => return Ok(request.into()),
        Exec::WaitIO => {
            let port = call.memory.pointer(request + REPLY_PORT);
            if port.0 != 0
                && lists::find(call, port + port::LIST, |_, message| message == request)? == request
            {
                lists::remove(call, request);
            }
        }
        Exec::CreateIORequest => {
            let port = call.a(0);
            let made =
                if port.0 == 0 { None } else { memory_calls::allocate_vec(call, call.d(0), CLEAR) };
            return Ok(made
                .inspect(|&request| call.memory.set_pointer(request + REPLY_PORT, port))
                .into());
        }
        Exec::DeleteIORequest => return Ok(memory_calls::free_vec(call, call.a(0)).into()),
        _ => return Ok(Answer::Lacking),
    }
    Ok(Answer::Value(call.memory.byte(request + ERROR) as i8 as u32))
}

/// Every command is done at once.
fn perform(call: &mut Call, request: Address) -> Result {
    let Some(device) = Library::at(call.memory.pointer(request + DEVICE)) else {
        return Err(call.refuse(&format!("the request at {request} is for no open device")));
    };
    let command = call.memory.word(request + COMMAND);
    // trackdisk's extended commands are the same with bit 15 set.
    let error = match (device, command & 0x7FFF) {
        (Library::TRACKDISK, command @ (2 | 3)) => move_sectors(call, request, command == 2)?,
        // Reset, update, clear, motor, seek, and the disk's changes and state.
        (Library::TRACKDISK, 1 | 4 | 5 | 9 | 10 | 13..=15) => {
            let is_empty = command == 14 && !call.memory.devices.has_disk();
            call.memory.set_long(request + ACTUAL, is_empty.into());
            0
        }
        // All but a write, which would play: the program drives the hardware itself.
        (Library::AUDIO, 1 | 4..=13 | 32)
        // Handlers are added and removed, but never called.
        | (Library::INPUT, 6 | 7 | 9..=11) => 0,
        _ => {
let name = device.name();
            let why = format!("the stand-in for the operating system does not have command {command} of {name}");
            return Err(call.refuse(&why));
        }
    };
    call.memory.set_byte(request + ERROR, error as u8);
    Ok(())
}

fn move_sectors(call: &mut Call, request: Address, reads: bool) -> Result<i8> {
    let (data, len) = (call.memory.pointer(request + DATA), call.memory.long(request + LENGTH));
    let offset = call.memory.long(request + OFFSET) as usize;
    let range: Range<usize> = offset..offset.saturating_add(len as usize);
    let sectors = call.memory.devices.sectors();
    let Some(bytes) = sectors.get(range.clone()).map(<[u8]>::to_vec) else {
        return Ok(if sectors.is_empty() { NO_DISK } else { BAD_LENGTH });
    };
    if reads {
        call.store(data, &bytes)?;
    } else {
        let bytes = call.fetch(data, len)?;
        call.memory.devices.sectors()[range].copy_from_slice(&bytes);
    }
    call.memory.set_long(request + ACTUAL, len);
    Ok(0)
}
