//! Devices and their requests: trackdisk, the keyboard's, and those that programs open only to keep
//! the system away. All but a lock and a timer's wait are done at once.

use std::ops::Range;

use blitbob_blitter::Reg;
use blitbob_system::Address;

use crate::call::{Answer, Call};
use crate::functions::Exec;
use crate::heap::CLEAR;
use crate::layout::request::{
    ACTUAL, COMMAND, DATA, DEVICE, ERROR, FLAGS, LENGTH, OFFSET, REPLY_PORT, UNIT,
};
use crate::layout::{INPUT_HANDLERS, TIMER_REQUESTS, device_base, exec_base, node, port};
use crate::libraries::Library;
use crate::{Event, Loan, Result, exec, keys, lists, memory_calls};

const OPEN_FAILED: i8 = -1;
const ABORTED: i8 = -2;
const BAD_LENGTH: i8 = -4;
const BAD_ADDRESS: i8 = -5;
const NO_DISK: i8 = 29;
const QUICK: u8 = 1;
const SECTOR_BYTES: u32 = 512;
const MICROS: u32 = 1_000_000;
// An audio request has its key and then its data where others have their length.
const AUDIO_KEY: u32 = 32;
const AUDIO_DATA: u32 = 34;
const AUDIO_LENGTH: u32 = 38;
// A timer's has seconds and microseconds there.
const SECONDS: u32 = 32;
const MICROSECONDS: u32 = 36;

pub(crate) fn device_call(call: &mut Call, function: Exec) -> Result<Answer> {
    let request = call.a(1);
    match function {
        Exec::OpenDevice => open(call, request),
        Exec::CloseDevice => {
            if Library::at(call.memory.pointer(request + DEVICE)) == Some(Library::AUDIO) {
                unlock_audio(call);
            }
            return Ok(Answer::Done);
        }
        Exec::AbortIO => return Ok(abort(call, request)),
        Exec::DoIO | Exec::SendIO => {
            // A DoIO that waits comes here again.
            if function == Exec::SendIO || !is_pending(call, request)? {
                let flags = if function == Exec::DoIO { QUICK } else { 0 };
                call.memory.set_byte(request + FLAGS, flags);
                begin(call, request)?;
            }
            if function == Exec::DoIO && is_pending(call, request)? {
                call.memory.set_byte(request + FLAGS, QUICK);
                return Ok(wait_for_timer(call, request));
            }
        }
        Exec::CheckIO => return Ok((!is_pending(call, request)?).then_some(request).into()),
        Exec::WaitIO if is_pending(call, request)? => return Ok(exec::wait(call)),
        Exec::WaitIO => {
            exec::stop_waiting(call);
            let port = call.memory.pointer(request + REPLY_PORT);
            if port.0 != 0 && lists::has(call, port + port::LIST, request)? {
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

fn open(call: &mut Call, request: Address) {
    let name = call.text(call.a(0));
    let device = Library::named(&name);
    if device.is_none() {
        call.miss("device", &name);
    }
    let device = device.filter(|&device| device != Library::TRACKDISK || call.d(0) == 0);
    call.memory.set_pointer(request + DEVICE, device.map(Library::base).unwrap_or_default());
    call.memory.set_byte(request + ERROR, device.map_or(OPEN_FAILED, |_| 0) as u8);
    if device == Some(Library::AUDIO) {
        allocate_audio(call, request);
    }
}

fn audio_lock() -> Address {
    Library::AUDIO.base() + device_base::LOCK
}

fn is_pending(call: &mut Call, request: Address) -> Result<bool> {
    Ok(call.memory.pointer(audio_lock()) == request || lists::has(call, TIMER_REQUESTS, request)?)
}

/// `BeginIO`. A request that is done, and is not quick, is replied.
pub(crate) fn begin(call: &mut Call, request: Address) -> Result {
    let Some(device) = Library::at(call.memory.pointer(request + DEVICE)) else {
        return Err(call.refuse(&format!("the request at {request} is for no open device")));
    };
    call.memory.set_byte(request + node::TYPE, node::MESSAGE);
    let error = perform(call, device, request)?;
    call.memory.set_byte(request + ERROR, error as u8);
    let flags = call.memory.byte(request + FLAGS);
    if is_pending(call, request)? {
        call.memory.set_byte(request + FLAGS, flags & !QUICK);
    } else if flags & QUICK == 0 {
        exec::reply(call, request);
    }
    Ok(())
}

pub(crate) fn abort(call: &mut Call, request: Address) -> Answer {
    if call.memory.pointer(audio_lock()) == request {
        unlock_audio(call);
    } else if lists::has(call, TIMER_REQUESTS, request).unwrap_or(false) {
        lists::remove(call, request);
        call.memory.set_byte(request + ERROR, ABORTED as u8);
        exec::reply(call, request);
    }
    Answer::Value(0)
}

/// Gives the error.
fn perform(call: &mut Call, device: Library, request: Address) -> Result<i8> {
    let (command, data) =
        (call.memory.word(request + COMMAND), call.memory.pointer(request + DATA));
    let (motor, length) =
        (Library::TRACKDISK.base() + device_base::MOTOR, call.memory.long(request + LENGTH));
    // trackdisk's extended commands are the same with bit 15 set.
    match (device, command & 0x7FFF) {
        (Library::TRACKDISK, command @ (2 | 3)) => {
            call.memory.set_long(motor, 1);
            return move_sectors(call, request, command == 2);
        }
        (Library::TRACKDISK, 9) => {
            call.memory.set_long(request + ACTUAL, call.memory.long(motor));
            call.memory.set_long(motor, (length != 0).into());
        }
        // Reset, update, clear, seek, and the disk's changes, presence and protection.
        (Library::TRACKDISK, 1 | 4 | 5 | 10 | 13..=15) => {
            let is_empty = command & 0x7FFF >= 14 && !call.memory.devices.has_disk();
            call.memory.set_long(request + ACTUAL, is_empty.into());
        }
        (Library::AUDIO, 32) => allocate_audio(call, request),
        (Library::AUDIO, 13) => call.memory.set_pointer(audio_lock(), request),
        (Library::AUDIO, 9) => unlock_audio(call),
        (Library::INPUT, 9) => {
            lists::enqueue(call, INPUT_HANDLERS, data)?;
            call.os
                .events
                .push(Event::Borrowed { loan: Loan::Server(data), caller: call.caller() });
        }
        (Library::INPUT, 10) => {
            if lists::has(call, INPUT_HANDLERS, data)? {
                lists::remove(call, data);
            }
            call.os.events.push(Event::Returned(Loan::Server(data)));
        }
        (Library::KEYBOARD, 10) => {
            let matrix = call.fetch(keys::matrix(), length.min(keys::MATRIX_BYTES))?;
            call.store(data, &matrix)?;
            call.memory.set_long(request + ACTUAL, matrix.len() as u32);
        }
        (Library::TIMER, 9) => start_timer(call, request),
        (Library::TIMER, 10) => {
            call.store(request + SECONDS, time(call).map(u32::to_be_bytes).as_flattened())?;
        }
        // Of audio, all but a write, which would play. Of the rest, what only tunes them.
        (Library::AUDIO, 1 | 4..=12)
        | (Library::INPUT, 1 | 6..=8 | 11..=16)
        | (Library::KEYBOARD | Library::GAMEPORT, 1 | 5 | 11 | 12) => {}
        _ => {
            let name = device.name();
            return Err(call.refuse(&format!(
                "the stand-in for the operating system does not have command {command} of {name}"
            )));
        }
    }
    Ok(0)
}

/// The first set of channels that is asked for is always free.
fn allocate_audio(call: &mut Call, request: Address) {
    let memory = &mut call.memory;
    let channels = if memory.long(request + AUDIO_LENGTH) == 0 {
        0
    } else {
        memory.byte(memory.pointer(request + AUDIO_DATA)) & 15
    };
    memory.set_long(request + UNIT, channels.into());
    memory.set_word(request + AUDIO_KEY, 1);
}

fn unlock_audio(call: &mut Call) {
    if let lock @ Address(1..) = call.memory.pointer(audio_lock()) {
        call.memory.set_long(audio_lock(), 0);
        exec::reply(call, lock);
    }
}

pub(crate) fn frames_a_second(call: &Call) -> u32 {
    call.memory.byte(Library::EXEC.base() + exec_base::VBLANK_FREQUENCY).max(1).into()
}

/// The seconds and microseconds since the start, to a frame.
pub(crate) fn time(call: &Call) -> [u32; 2] {
    let (frame, rate) = (call.memory.chips.position().frame as u32, frames_a_second(call));
    [frame / rate, frame % rate * (MICROS / rate)]
}

/// A wait ends with a frame, whose number takes the place of its seconds.
fn start_timer(call: &mut Call, request: Address) {
    let rate = frames_a_second(call);
    let [seconds, micros] = [SECONDS, MICROSECONDS].map(|field| call.memory.long(request + field));
    let frames = seconds.saturating_mul(rate).saturating_add(micros.div_ceil(MICROS / rate)).max(1);
    call.memory.set_long(
        request + SECONDS,
        frames.saturating_add(call.memory.chips.position().frame as u32),
    );
    lists::add_tail(call, TIMER_REQUESTS, request);
}

/// `DoIO` of a request that is not done at once.
fn wait_for_timer(call: &mut Call, request: Address) -> Answer {
    if call.memory.pointer(audio_lock()) == request {
        return exec::wait(call);
    }
    lists::remove(call, request);
    let frames = call
        .memory
        .long(request + SECONDS)
        .saturating_sub(call.memory.chips.position().frame as u32);
    call.memory.store(request + SECONDS, &[0; 8]);
    call.wait_frames(frames)
}

/// Replies the timer's requests whose frame has come.
pub(crate) fn run_timer(call: &mut Call) {
    let frame = call.memory.chips.position().frame as u32;
    let is_due = |call: &Call, request: Address| call.memory.long(request + SECONDS) <= frame;
    for _ in 0..MOST_TIMERS {
        let due = lists::first(call, TIMER_REQUESTS)
            .and_then(|_| lists::find(call, TIMER_REQUESTS, is_due).ok());
        let Some(request) = due.filter(|&request| call.memory.long(request + node::NEXT) != 0)
        else {
            return;
        };
        lists::remove(call, request);
        call.memory.store(request + SECONDS, &[0; 8]);
        exec::reply(call, request);
    }
}

/// A program may have made a circle of its requests.
const MOST_TIMERS: usize = 64;

pub(crate) fn write_potgo(call: &mut Call) {
    const POTGO: Reg = Reg(0x034);
    let (value, mask) = (call.d(0) as u16, call.d(1) as u16);
    call.memory.chips.write(POTGO, value & mask | 0xFF00 & !mask);
}

fn move_sectors(call: &mut Call, request: Address, reads: bool) -> Result<i8> {
    let (data, len) = (call.memory.pointer(request + DATA), call.memory.long(request + LENGTH));
    let offset = call.memory.long(request + OFFSET);
    let range: Range<usize> = offset as usize..(offset as usize).saturating_add(len as usize);
    let sectors = call.memory.devices.sectors();
    let bytes = match sectors.get(range.clone()) {
        _ if sectors.is_empty() => return Ok(NO_DISK),
        _ if !offset.is_multiple_of(SECTOR_BYTES) => return Ok(BAD_ADDRESS),
        Some(bytes) if len.is_multiple_of(SECTOR_BYTES) => bytes.to_vec(),
        _ => return Ok(BAD_LENGTH),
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
