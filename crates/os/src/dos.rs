//! dos.library: files, locks and the console.

use blitbob_blitter::ChipAddr;
use blitbob_program::Executable;

use crate::Result;
use crate::call::{Answer, Call};
use crate::files::Node;
use crate::format::format;
use crate::heap::CLEAR;
use crate::layout::{ARGUMENTS, CLI, COMMAND_NAME, FILE_SYSTEM_PORT, HANDLES, PROCESS, process};
use crate::rom::Routine;

const TRUE: u32 = u32::MAX;
const FAILED: u32 = u32::MAX;
// What IoErr gives.
const NO_MEMORY: u32 = 103;
const NOT_FOUND: u32 = 205;
const WRONG_TYPE: u32 = 212;
const SEEK_ERROR: u32 = 219;
const NO_MORE_ENTRIES: u32 = 232;
// Open's modes.
const READ_WRITE: u32 = 1004;
const NEW_FILE: u32 = 1006;
const FILE_INFO_BYTES: u32 = 260;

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

fn address(bptr: u32) -> ChipAddr {
    ChipAddr(bptr << 2)
}

impl Call<'_> {
    pub(crate) fn dos(&mut self, name: &str) -> Result<Answer> {
        let (d1, d2, d3) = (self.d(1), self.d(2), self.d(3));
        let output = self.memory.long(PROCESS + process::OUTPUT);
        Ok(Answer::Value(match name {
            "Open" => self.open(&self.text(ChipAddr(d1)), d2)?,
            "Close" | "UnLock" => {
                if self.kind(d1).is_some() && d1 != output {
                    self.memory.set_long(address(d1) + KIND, 0);
                }
                TRUE
            }
            "Read" => self.read(d1, ChipAddr(d2), d3)?,
            "Write" | "WriteChars" => {
                let (handle, data, len) =
                    if name == "Write" { (d1, d2, d3) } else { (output, d1, d2) };
                let bytes = self.fetch(ChipAddr(data), len)?;
                self.write(handle, &bytes)?
            }
            "PutStr" | "FPuts" => {
                let (handle, text) = if name == "FPuts" { (d1, d2) } else { (output, d1) };
                let bytes = self.memory.string(ChipAddr(text), 1 << 16).to_vec();
                if self.write(handle, &bytes)? == FAILED { FAILED } else { 0 }
            }
            "VPrintf" | "VFPrintf" => {
                let (handle, text, data) =
                    if name == "VFPrintf" { (d1, d2, d3) } else { (output, d1, d2) };
                self.write(handle, &format(&self.memory, ChipAddr(text), ChipAddr(data)).0)?
            }
            "Seek" => self.seek(d1, d2 as i32, d3 as i32),
            "Input" => self.memory.long(PROCESS + process::INPUT),
            "Output" => output,
            "IsInteractive" => u32::from(self.kind(d1) == Some(Kind::Console)).wrapping_neg(),
            "Flush" | "SetMode" => TRUE,
            // Nothing is ever typed at the console.
            "WaitForChar" | "CheckSignal" => 0,
            "IoErr" => self.memory.long(PROCESS + process::IO_ERROR),
            "SetIoErr" => self.exchange(process::IO_ERROR, d1),
            "Delay" => return Ok(self.go_to(Routine::Delay)),
            "Exit" => return self.command_returned(d1 as i32).map(Answer::from),
            "DeviceProc" => FILE_SYSTEM_PORT.0,
            "Cli" => CLI.0,
            "GetArgStr" => ARGUMENTS.0,
            "GetProgramName" => {
                let name = self.memory.string(COMMAND_NAME + 1, d2.saturating_sub(1) as usize);
                self.store(ChipAddr(d1), &[name, &[0]].concat()).map(|()| TRUE)?
            }
            // Day 0, with the time since the start.
            "DateStamp" => {
                let frame = self.memory.chips.position().frame as u32;
                self.store(
                    ChipAddr(d1),
                    [0, frame / 3000, frame % 3000].map(u32::to_be_bytes).as_flattened(),
                )?;
                d1
            }
            "AllocDosObject" if d1 == 2 => {
                self.allocate_vec(FILE_INFO_BYTES, CLEAR).unwrap_or_default().0
            }
            "FreeDosObject" => return Ok(self.free_vec(ChipAddr(d2)).into()),
            "UnLoadSeg" => return Ok(self.unload(d1).into()),
            _ => return self.folder_call(name),
        }))
    }

    fn folder_call(&mut self, name: &str) -> Result<Answer> {
        let (d1, d2) = (self.d(1), self.d(2));
        let named = self.path(&self.text(ChipAddr(d1)));
        Ok(Answer::Value(match name {
            "Lock" => self.lock(named)?,
            "DupLock" => self.lock(Some(self.path_of(d1)))?,
            "ParentDir" => {
                self.lock(self.path_of(d1).split_last().map(|(_, parent)| parent.into()))?
            }
            "CurrentDir" => self.exchange(process::CURRENT_DIR, d1),
            "GetProgramDir" => self.memory.long(PROCESS + process::HOME_DIR),
            "Examine" | "ExamineFH" => self.examine(&self.path_of(d1), ChipAddr(d2), 0)?,
            "ExNext" => {
                let (mut path, done) = (self.path_of(d1), self.memory.long(ChipAddr(d2)));
                let entries = self.node(d1).and_then(|node| node.names.as_ref());
                match entries.and_then(|names| names.get(done as usize)) {
                    Some(name) => path.push(name.clone()),
                    None => return Ok(Answer::Value(self.fail(NO_MORE_ENTRIES, 0))),
                }
                self.examine(&path, ChipAddr(d2), done + 1)?
            }
            "CreateDir" => {
                named.clone().map(|path| self.os.files.create(path, true)).transpose()?;
                self.lock(named)?
            }
            "DeleteFile" => {
                match self.find_node(named)?.and_then(|place| self.os.files.node_mut(place)) {
                    Some(node) => {
                        node.deleted = true;
                        TRUE
                    }
                    None => self.fail(NOT_FOUND, 0),
                }
            }
            "LoadSeg" => {
                if let Some(program) = self.executable(named.as_deref().unwrap_or_default())? {
                    self.load(program).unwrap_or_else(|_| self.fail(NO_MEMORY, 0))
                } else {
                    self.miss_file(&self.text(ChipAddr(d1)));
                    self.fail(NOT_FOUND, 0)
                }
            }
            _ => return Ok(Answer::Lacking),
        }))
    }

    fn exchange(&mut self, field: u32, new: u32) -> u32 {
        let old = self.memory.long(PROCESS + field);
        self.memory.set_long(PROCESS + field, new);
        old
    }

    fn fail(&mut self, error: u32, result: u32) -> u32 {
        self.exchange(process::IO_ERROR, error);
        result
    }

    fn kind(&self, handle: u32) -> Option<Kind> {
        let offset = address(handle).0.checked_sub(HANDLES.0)?;
        let is_ours = offset < MOST_HANDLES * HANDLE_BYTES && offset.is_multiple_of(HANDLE_BYTES);
        let kind = self.memory.long(address(handle) + KIND);
        [Kind::Console, Kind::Nil, Kind::Node].into_iter().find(|&it| is_ours && it as u32 == kind)
    }

    fn node(&self, handle: u32) -> Option<&Node> {
        let place = self.memory.long(address(handle) + NODE);
        self.os.files.node(place).filter(|_| self.kind(handle) == Some(Kind::Node))
    }

    /// A lock of 0 is the root's.
    fn path_of(&self, lock: u32) -> Vec<String> {
        self.node(lock).map(|node| node.path.clone()).unwrap_or_default()
    }

    pub(crate) fn path(&self, name: &str) -> Option<Vec<String>> {
        let [current, home] = [process::CURRENT_DIR, process::HOME_DIR]
            .map(|it| self.path_of(self.memory.long(PROCESS + it)));
        self.os.files.path(name, &current, &home)
    }

    fn find_node(&mut self, path: Option<Vec<String>>) -> Result<Option<u32>> {
        // A look at the volume is slow for the host too.
        self.spend(1 << 18);
        path.map_or(Ok(None), |path| self.os.files.find(&path))
    }

    pub(crate) fn file_exists(&mut self, name: &str) -> bool {
        let place = self.find_node(self.path(name)).ok().flatten();
        place.and_then(|place| self.os.files.node(place)).is_some_and(|node| node.names.is_none())
    }

    pub(crate) fn file(&mut self, path: &[String]) -> Result<Option<&[u8]>> {
        let node = self.find_node(Some(path.into()))?.and_then(|place| self.os.files.node(place));
        Ok(node.filter(|node| node.names.is_none()).map(|node| &node.bytes[..]))
    }

    pub(crate) fn executable(&mut self, path: &[String]) -> Result<Option<Executable>> {
        let parsed = self.file(path)?.map(Executable::parse).transpose();
        parsed.map_err(|error| self.refuse(&format!("{}: {error}", path.join("/").escape_debug())))
    }

    pub(crate) fn new_handle(&mut self, kind: Kind, node: u32) -> u32 {
        let mut handles = (0..MOST_HANDLES).map(|n| (HANDLES.0 + n * HANDLE_BYTES) >> 2);
        let Some(handle) = handles.find(|&handle| self.kind(handle).is_none()) else {
            return self.fail(NO_MEMORY, 0);
        };
        self.memory.store(
            address(handle) + KIND,
            [kind as u32, node, 0].map(u32::to_be_bytes).as_flattened(),
        );
        handle
    }

    pub(crate) fn lock(&mut self, path: Option<Vec<String>>) -> Result<u32> {
        Ok(match self.find_node(path)? {
            Some(place) => self.new_handle(Kind::Node, place),
            None => self.fail(NOT_FOUND, 0),
        })
    }

    fn open(&mut self, name: &str, mode: u32) -> Result<u32> {
        match name.split_inclusive(':').next().unwrap_or_default().to_lowercase().as_str() {
            "*" | "con:" | "raw:" | "console:" | "ser:" => {
                return Ok(self.new_handle(Kind::Console, 0));
            }
            "nil:" => return Ok(self.new_handle(Kind::Nil, 0)),
            _ => {}
        }
        let Some(path) = self.path(name) else { return Ok(self.fail(NOT_FOUND, 0)) };
        let found = self.find_node(Some(path.clone()))?;
        let place = match (found, mode) {
            (Some(place), _)
                if self.os.files.node(place).is_some_and(|node| node.names.is_some()) =>
            {
                return Ok(self.fail(WRONG_TYPE, 0));
            }
            (_, NEW_FILE) | (None, READ_WRITE) => self.os.files.create(path, false)?,
            (Some(place), _) => place,
            (None, _) => {
                self.miss_file(name);
                return Ok(self.fail(NOT_FOUND, 0));
            }
        };
        Ok(self.new_handle(Kind::Node, place))
    }

    fn position(&self, handle: u32) -> usize {
        self.memory.long(address(handle) + POSITION) as usize
    }

    fn move_to(&mut self, handle: u32, position: usize) {
        self.memory.set_long(address(handle) + POSITION, position as u32);
    }

    fn read(&mut self, handle: u32, buffer: ChipAddr, len: u32) -> Result<u32> {
        let Some(node) = self.node(handle) else {
            return Ok(if self.kind(handle).is_some() { 0 } else { self.fail(WRONG_TYPE, FAILED) });
        };
        let rest = node.bytes.get(self.position(handle)..).unwrap_or_default();
        let bytes = rest[..rest.len().min(len as usize)].to_vec();
        self.move_to(handle, self.position(handle) + bytes.len());
        self.store(buffer, &bytes).map(|()| bytes.len() as u32)
    }

    fn write(&mut self, handle: u32, bytes: &[u8]) -> Result<u32> {
        match self.kind(handle) {
            None => return Ok(self.fail(WRONG_TYPE, FAILED)),
            Some(Kind::Console) => self.print(bytes),
            Some(Kind::Nil) => {}
            Some(Kind::Node) => {
                self.os.files.make_room(bytes.len())?;
                let (position, place) =
                    (self.position(handle), self.memory.long(address(handle) + NODE));
                if let Some(Node { bytes: file, .. }) = self.os.files.node_mut(place) {
                    let start = position.min(file.len());
                    file.splice(
                        start..(start + bytes.len()).min(file.len()),
                        bytes.iter().copied(),
                    );
                    self.move_to(handle, start + bytes.len());
                }
            }
        }
        Ok(bytes.len() as u32)
    }

    /// Gives the position as it was.
    fn seek(&mut self, handle: u32, offset: i32, from: i32) -> u32 {
        let (old, len) = (self.position(handle), self.node(handle).map(|node| node.bytes.len()));
        let start = [Some(0), Some(old), len][(from.signum() + 1) as usize];
        let new = start.and_then(|start| start.checked_add_signed(offset as isize));
        let Some(new) = new.filter(|&new| Some(new) <= len) else {
            return self.fail(SEEK_ERROR, FAILED);
        };
        self.move_to(handle, new);
        old as u32
    }

    /// Fills a `FileInfoBlock`, whose key counts the entries that `ExNext` has given.
    fn examine(&mut self, path: &[String], block: ChipAddr, key: u32) -> Result<u32> {
        let Some(node) =
            self.find_node(Some(path.into()))?.and_then(|place| self.os.files.node(place))
        else {
            return Ok(self.fail(NOT_FOUND, 0));
        };
        let (kind, size) =
            (if node.names.is_some() { 2 } else { -3i32 as u32 }, node.bytes.len() as u32);
        let name: Vec<u8> =
            path.last().map_or("", String::as_str).chars().take(107).map(|it| it as u8).collect();
        self.clear(block, FILE_INFO_BYTES)?;
        self.store(block + 8, &name)?;
        for (offset, value) in
            [(0, key), (4, kind), (120, kind), (124, size), (128, size.div_ceil(512))]
        {
            self.memory.set_long(block + offset, value);
        }
        Ok(TRUE)
    }
}
