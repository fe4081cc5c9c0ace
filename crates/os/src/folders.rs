//! dos.library: locks, folders, and what else is done to a file by its name.

use blitbob_program::Executable;
use blitbob_system::Address;

use crate::call::{Answer, Call};
use crate::dos::{
    FILE_INFO_BYTES, NO_MEMORY, NOT_FOUND, TRUE, WRONG_TYPE, exchange, executable, fail, file,
    find_node, lock, node, path, path_of,
};
use crate::files::RAM;
use crate::functions::Dos;
use crate::layout::{PROCESS, process};
use crate::{Result, loader};

// What IoErr gives.
const NOT_A_PROGRAM: u32 = 121;
const EXISTS: u32 = 203;
const NOT_EMPTY: u32 = 216;
const NO_MORE_ENTRIES: u32 = 232;

pub(crate) fn folder_call(call: &mut Call, function: Dos) -> Result<Answer> {
    let (d1, d2) = (call.d(1), call.d(2));
    let named = path(call, &call.text(Address(d1)));
    Ok(Answer::Value(match function {
        Dos::Lock => lock(call, named)?,
        Dos::DupLock => lock(call, Some(path_of(call, d1)))?,
        Dos::ParentDir => match path_of(call, d1).split_last() {
            Some((name, parent)) if name != RAM => lock(call, Some(parent.into()))?,
            _ => fail(call, 0, 0),
        },
        Dos::CurrentDir => exchange(call, process::CURRENT_DIR, d1),
        Dos::GetProgramDir => call.memory.long(PROCESS + process::HOME_DIR),
        Dos::Examine | Dos::ExamineFH => examine(call, &path_of(call, d1), Address(d2), 0)?,
        Dos::ExNext => {
            let done = call.memory.long(Address(d2)) as usize;
            match node(call, d1).and_then(|folder| call.os.files.next_entry(folder, done)) {
                Some((number, path)) => examine(call, &path, Address(d2), number as u32 + 1)?,
                None => fail(call, NO_MORE_ENTRIES, 0),
            }
        }
        Dos::Info => info(call, Address(d2))?,
        Dos::CreateDir => make_folder(call, named)?,
        Dos::DeleteFile => delete(call, named)?,
        Dos::Rename => {
            let to = path(call, &call.text(Address(d2)));
            match find_node(call, to.clone())? {
                Some(_) => fail(call, EXISTS, 0),
                None if copy(call, named.clone(), to)? => delete(call, named)?,
                None => 0,
            }
        }
        // Files have no comments and no protection.
        Dos::SetComment | Dos::SetProtection => {
            find_node(call, named)?.map_or_else(|| fail(call, NOT_FOUND, 0), |_| TRUE)
        }
        Dos::LoadSeg => load(call, &named.unwrap_or_default())?,
        _ => return Ok(Answer::Lacking),
    }))
}

/// Gives a lock on it.
pub(crate) fn make_folder(call: &mut Call, path: Option<Vec<String>>) -> Result<u32> {
    if find_node(call, path.clone())?.is_some() {
        return Ok(fail(call, EXISTS, 0));
    }
    path.clone().map(|path| call.os.files.create(path, true)).transpose()?;
    lock(call, path)
}

pub(crate) fn delete(call: &mut Call, path: Option<Vec<String>>) -> Result<u32> {
    let Some(place) = find_node(call, path)? else { return Ok(fail(call, NOT_FOUND, 0)) };
    let files = &mut call.os.files;
    if files.node(place).and_then(|node| files.next_entry(node, 0)).is_some() {
        return Ok(fail(call, NOT_EMPTY, 0));
    }
    files.node_mut(place).into_iter().for_each(|node| node.deleted = true);
    Ok(TRUE)
}

/// Copies a file, and says whether it could.
pub(crate) fn copy(
    call: &mut Call,
    from: Option<Vec<String>>,
    to: Option<Vec<String>>,
) -> Result<bool> {
    let Some(bytes) = file(call, &from.unwrap_or_default())?.map(<[u8]>::to_vec) else {
        return Ok(fail(call, WRONG_TYPE, 0) != 0);
    };
    call.os.files.make_room(bytes.len())?;
    let place = call.os.files.create(to.unwrap_or_default(), false)?;
    let copied =
        place.and_then(|place| call.os.files.node_mut(place)).map(|node| node.bytes = bytes);
    Ok(copied.is_some())
}

fn load(call: &mut Call, path: &[String]) -> Result<u32> {
    if file(call, path)?.is_some_and(|bytes| !Executable::begins(bytes)) {
        call.remark(format!(
            "the program loads `{}`, which is not an executable",
            path.join("/").escape_debug()
        ));
        return Ok(fail(call, NOT_A_PROGRAM, 0));
    }
    let Some(program) = executable(call, path)? else {
        call.miss_file(&call.text(Address(call.d(1))));
        return Ok(fail(call, NOT_FOUND, 0));
    };
    Ok(loader::load(call, program).unwrap_or_else(|_| fail(call, NO_MEMORY, 0)))
}

/// Fills an `InfoData`, as for a floppy disk that is empty and can be written.
fn info(call: &mut Call, data: Address) -> Result<u32> {
    const VALIDATED: u32 = 82;
    let fields = [0, 0, VALIDATED, 1758, 2, 488, u32::from_be_bytes(*b"DOS\0"), 0, 0];
    call.store(data, fields.map(u32::to_be_bytes).as_flattened()).map(|()| TRUE)
}

/// Fills a `FileInfoBlock`, whose key counts the entries that `ExNext` has passed.
fn examine(call: &mut Call, path: &[String], block: Address, key: u32) -> Result<u32> {
    let Some(node) =
        find_node(call, Some(path.into()))?.and_then(|place| call.os.files.node(place))
    else {
        return Ok(fail(call, NOT_FOUND, 0));
    };
    let (kind, size) =
        (if node.names.is_some() { 2 } else { -3i32 as u32 }, node.bytes.len() as u32);
    let name: Vec<u8> = call.os.files.name_of(path).chars().take(107).map(|it| it as u8).collect();
    call.clear(block, FILE_INFO_BYTES)?;
    call.store(block + 8, &name)?;
    for (offset, value) in
        [(0, key), (4, kind), (120, kind), (124, size), (128, size.div_ceil(512))]
    {
        call.memory.set_long(block + offset, value);
    }
    Ok(TRUE)
}
