//! dos.library: files and the console.

use crate::functions::Dos;
use crate::{devices, folders};
use crate::{loader, memory_calls, shell};
use blitbob_program::Executable;
use blitbob_system::Address;

use crate::Result;
use crate::call::{Answer, Call};
use crate::files::Node;
use crate::format::format;
use crate::heap::CLEAR;
use crate::layout::{ARGUMENTS, CLI, COMMAND_NAME, FILE_SYSTEM_PORT, HANDLES, PROCESS, process};

pub(crate) const TRUE: u32 = u32::MAX;
const FAILED: u32 = u32::MAX;
// What IoErr gives.
pub(crate) const NO_MEMORY: u32 = 103;
pub(crate) const NOT_FOUND: u32 = 205;
pub(crate) const WRONG_TYPE: u32 = 212;
const SEEK_ERROR: u32 = 219;
// Open's modes.
const READ_WRITE: u32 = 1004;
const NEW_FILE: u32 = 1006;
pub(crate) const FILE_INFO_BYTES: u32 = 260;

/// A handle or lock is a BPTR to one of these. The system's own fields come first, and are zero.
const HANDLE_BYTES: u32 = 64;
const MOST_HANDLES: u32 = 512;
const KIND: u32 = 52;
const NODE: u32 = 56;
const POSITION: u32 = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Console = 1,
    Nil,
    /// A file that is open, or a lock.
    Node,
}

fn address(bptr: u32) -> Address {
    Address(bptr << 2)
}

pub(crate) fn dos(call: &mut Call, function: Dos) -> Result<Answer> {
    let (d1, d2, d3) = (call.d(1), call.d(2), call.d(3));
    let output = call.memory.long(PROCESS + process::OUTPUT);
    Ok(Answer::Value(match function {
        Dos::Open => open(call, &call.text(Address(d1)), d2)?,
        Dos::Close | Dos::UnLock => {
            if kind_of(call, d1).is_some() && d1 != output {
                call.memory.set_long(address(d1) + KIND, 0);
            }
            TRUE
        }
        Dos::Read => read(call, d1, Address(d2), d3)?,
        Dos::Write | Dos::WriteChars => {
            let (handle, data, len) =
                if function == Dos::Write { (d1, d2, d3) } else { (output, d1, d2) };
            let bytes = call.fetch(Address(data), len)?;
            write(call, handle, &bytes)?
        }
        Dos::PutStr | Dos::FPuts => {
            let (handle, text) = if function == Dos::FPuts { (d1, d2) } else { (output, d1) };
            let bytes = call.memory.string(Address(text), 1 << 16).to_vec();
            if write(call, handle, &bytes)? == FAILED { FAILED } else { 0 }
        }
        Dos::VPrintf | Dos::VFPrintf => {
            let (handle, text, data) =
                if function == Dos::VFPrintf { (d1, d2, d3) } else { (output, d1, d2) };
            write(call, handle, &format(&call.memory, Address(text), Address(data)).0)?
        }
        Dos::Seek => seek(call, d1, d2 as i32, d3 as i32),
        Dos::Input => call.memory.long(PROCESS + process::INPUT),
        Dos::Output => output,
        Dos::IsInteractive => u32::from(kind_of(call, d1) == Some(Kind::Console)).wrapping_neg(),
        Dos::Flush | Dos::SetMode => TRUE,
        // Nothing is ever typed at the console.
        Dos::WaitForChar | Dos::CheckSignal => 0,
        Dos::IoErr => call.memory.long(PROCESS + process::IO_ERROR),
        Dos::SetIoErr => exchange(call, process::IO_ERROR, d1),
        // A tick is a fiftieth of a second.
        Dos::Delay => {
            let ticks = u64::from((d1 as i32).max(0) as u32);
            let frames = (ticks * u64::from(devices::frames_a_second(call))).div_ceil(50);
            return Ok(call.wait_frames(frames.min(1 << 30) as u32));
        }
        Dos::Exit => return shell::command_returned(call, d1 as i32).map(|()| Answer::Set),
        Dos::DeviceProc => FILE_SYSTEM_PORT.0,
        Dos::Cli => CLI.0,
        Dos::GetArgStr => ARGUMENTS.0,
        Dos::GetProgramName => {
            let name = call.memory.string(COMMAND_NAME + 1, d2.saturating_sub(1) as usize);
            call.store(Address(d1), &[name, &[0]].concat()).map(|()| TRUE)?
        }
        // Day 0, with the time since the start.
        Dos::DateStamp => {
            let ticks = (call.memory.chips.position().frame * 50
                / u64::from(devices::frames_a_second(call))) as u32;
            call.store(
                Address(d1),
                [0, ticks / 3000, ticks % 3000].map(u32::to_be_bytes).as_flattened(),
            )?;
            d1
        }
        Dos::AllocDosObject if d1 == 2 => {
            memory_calls::allocate_vec(call, FILE_INFO_BYTES, CLEAR).unwrap_or_default().0
        }
        Dos::FreeDosObject => return Ok(memory_calls::free_vec(call, Address(d2)).into()),
        Dos::UnLoadSeg => return Ok(loader::unload(call, d1).into()),
        _ => return folders::folder_call(call, function),
    }))
}

pub(crate) fn exchange(call: &mut Call, field: u32, new: u32) -> u32 {
    let old = call.memory.long(PROCESS + field);
    call.memory.set_long(PROCESS + field, new);
    old
}

pub(crate) fn fail(call: &mut Call, error: u32, result: u32) -> u32 {
    exchange(call, process::IO_ERROR, error);
    result
}

fn kind_of(call: &Call, handle: u32) -> Option<Kind> {
    let offset = address(handle).0.checked_sub(HANDLES.0)?;
    let is_ours = offset < MOST_HANDLES * HANDLE_BYTES && offset.is_multiple_of(HANDLE_BYTES);
    let kind = call.memory.long(address(handle) + KIND);
    [Kind::Console, Kind::Nil, Kind::Node].into_iter().find(|&it| is_ours && it as u32 == kind)
}

pub(crate) fn node<'a>(call: &'a Call, handle: u32) -> Option<&'a Node> {
    let place = call.memory.long(address(handle) + NODE);
    call.os.files.node(place).filter(|_| kind_of(call, handle) == Some(Kind::Node))
}

/// A lock of 0 is the root's.
pub(crate) fn path_of(call: &Call, lock: u32) -> Vec<String> {
    node(call, lock).map(|node| node.path.clone()).unwrap_or_default()
}

pub(crate) fn path(call: &Call, name: &str) -> Option<Vec<String>> {
    let [current, home] = [process::CURRENT_DIR, process::HOME_DIR]
        .map(|it| path_of(call, call.memory.long(PROCESS + it)));
    call.os.files.path(name, &current, &home)
}

pub(crate) fn find_node(call: &mut Call, path: Option<Vec<String>>) -> Result<Option<u32>> {
    // A look at the volume is slow for the host too.
    call.spend(1 << 18);
    path.map_or(Ok(None), |path| call.os.files.find(&path))
}

pub(crate) fn file_exists(call: &mut Call, name: &str) -> bool {
    let place = find_node(call, path(call, name)).ok().flatten();
    place.and_then(|place| call.os.files.node(place)).is_some_and(|node| node.names.is_none())
}

pub(crate) fn file<'a>(call: &'a mut Call, path: &[String]) -> Result<Option<&'a [u8]>> {
    let node = find_node(call, Some(path.into()))?.and_then(|place| call.os.files.node(place));
    Ok(node.filter(|node| node.names.is_none()).map(|node| &node.bytes[..]))
}

pub(crate) fn executable(call: &mut Call, path: &[String]) -> Result<Option<Executable>> {
    let parsed = file(call, path)?.map(Executable::parse).transpose();
    parsed.map_err(|error| call.refuse(&format!("{}: {error}", path.join("/").escape_debug())))
}

pub(crate) fn new_handle(call: &mut Call, kind: Kind, node: u32) -> u32 {
    let mut handles = (0..MOST_HANDLES).map(|n| (HANDLES.0 + n * HANDLE_BYTES) >> 2);
    let Some(handle) = handles.find(|&handle| kind_of(call, handle).is_none()) else {
        return fail(call, NO_MEMORY, 0);
    };
    call.memory
        .store(address(handle) + KIND, [kind as u32, node, 0].map(u32::to_be_bytes).as_flattened());
    handle
}

pub(crate) fn lock(call: &mut Call, path: Option<Vec<String>>) -> Result<u32> {
    Ok(match find_node(call, path)? {
        Some(place) => new_handle(call, Kind::Node, place),
        None => fail(call, NOT_FOUND, 0),
    })
}

fn open(call: &mut Call, name: &str, mode: u32) -> Result<u32> {
    match name.split_inclusive(':').next().unwrap_or_default().to_lowercase().as_str() {
        "*" | "con:" | "raw:" | "console:" | "ser:" => {
            return Ok(new_handle(call, Kind::Console, 0));
        }
        "nil:" => return Ok(new_handle(call, Kind::Nil, 0)),
        _ => {}
    }
    let Some(path) = path(call, name) else { return Ok(fail(call, NOT_FOUND, 0)) };
    let found = find_node(call, Some(path.clone()))?;
    let place = match (found, mode) {
        (Some(place), _) if call.os.files.node(place).is_some_and(|node| node.names.is_some()) => {
            return Ok(fail(call, WRONG_TYPE, 0));
        }
        (_, NEW_FILE) | (None, READ_WRITE) => match call.os.files.create(path, false)? {
            Some(place) => place,
            None => return Ok(fail(call, NOT_FOUND, 0)),
        },
        (Some(place), _) => place,
        (None, _) => {
            call.miss_file(name);
            return Ok(fail(call, NOT_FOUND, 0));
        }
    };
    Ok(new_handle(call, Kind::Node, place))
}

fn position_of(call: &Call, handle: u32) -> usize {
    call.memory.long(address(handle) + POSITION) as usize
}

fn move_to(call: &mut Call, handle: u32, position: usize) {
    call.memory.set_long(address(handle) + POSITION, position as u32);
}

fn read(call: &mut Call, handle: u32, buffer: Address, len: u32) -> Result<u32> {
    let Some(node) = node(call, handle) else {
        return Ok(if kind_of(call, handle).is_some() {
            0
        } else {
            fail(call, WRONG_TYPE, FAILED)
        });
    };
    let rest = node.bytes.get(position_of(call, handle)..).unwrap_or_default();
    let bytes = rest[..rest.len().min(len as usize)].to_vec();
    move_to(call, handle, position_of(call, handle) + bytes.len());
    call.store(buffer, &bytes).map(|()| bytes.len() as u32)
}

fn write(call: &mut Call, handle: u32, bytes: &[u8]) -> Result<u32> {
    match kind_of(call, handle) {
        None => return Ok(fail(call, WRONG_TYPE, FAILED)),
        Some(Kind::Console) => call.print(bytes),
        Some(Kind::Nil) => {}
        Some(Kind::Node) => {
            call.os.files.make_room(bytes.len())?;
            let (position, place) =
                (position_of(call, handle), call.memory.long(address(handle) + NODE));
            if let Some(Node { bytes: file, .. }) = call.os.files.node_mut(place) {
                let start = position.min(file.len());
                file.splice(start..(start + bytes.len()).min(file.len()), bytes.iter().copied());
                move_to(call, handle, start + bytes.len());
            }
        }
    }
    Ok(bytes.len() as u32)
}

/// Gives the position as it was.
fn seek(call: &mut Call, handle: u32, offset: i32, from: i32) -> u32 {
    let (old, len) = (position_of(call, handle), node(call, handle).map(|node| node.bytes.len()));
    let start = [Some(0), Some(old), len][(from.signum() + 1) as usize];
    let new = start.and_then(|start| start.checked_add_signed(offset as isize));
    let Some(new) = new.filter(|&new| Some(new) <= len) else {
        return fail(call, SEEK_ERROR, FAILED);
    };
    move_to(call, handle, new);
    old as u32
}
