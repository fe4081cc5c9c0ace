//! What an Amiga build leaves behind: hunk executables, disk images, and the symbols and source
//! lines that go with them. Nothing here knows a machine.
//!
//! This crate is a part of `blitbob`, with no promise that its own interface stays as it is.
#![forbid(unsafe_code)]

mod disk;
mod elf;
mod for_gdb;
mod hunks;
mod lines;
mod members;
mod symbols;
mod write;

pub use disk::{Disk, Entry};
pub use elf::Elf;
pub use hunks::{Executable, Hunk, HunkKind, Wants};
pub use symbols::{Ambiguous, Place, Section, Symbols};
pub use write::{NewHunk, write_disk, write_executable};

/// Why a file is not the program that it seems to be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", at.map_or(String::new(), |at| format!("at byte {at}: ")))]
pub struct Error {
    at: Option<usize>,
    cause: String,
}

impl Error {
    fn new(cause: impl Into<String>) -> Self {
        Self { at: None, cause: cause.into() }
    }
}

type Result<T> = std::result::Result<T, Error>;

/// A file to run, known by its content.
#[derive(Clone, Debug)]
pub enum Program {
    /// It begins with `HUNK_HEADER`.
    Executable(Executable),
    /// An ADF.
    Disk(Disk),
    /// Code with no header: whatever is not known to be something else.
    Raw(Vec<u8>),
}

/// The first bytes of files that are often taken for a program, and what each is.
const OTHER_FILES: [(&[u8], &str); 8] = [
    (b"version https://git-lfs", "it is a Git LFS pointer; `git lfs pull` fetches the file itself"),
    (b"\x89PNG", "it is a PNG picture"),
    (b"\xFF\xD8\xFF", "it is a JPEG picture"),
    (b"GIF8", "it is a GIF picture"),
    (b"FORM", "it is an IFF file"),
    (b"PK\x03\x04", "it is a ZIP archive; unpack it first"),
    (b"\xE3\x10\0\x01", "it is a Workbench icon"),
    (b"BLITBOB", "it is a snapshot, which the library resumes"),
];

/// The endings of names that promise something with a header.
const NOT_RAW: [&str; 10] = ["adf", "adz", "dms", "ipf", "hdf", "exe", "elf", "o", "lha", "lzx"];

/// No 68000 program is text: the branch back of its closing loop is not UTF-8.
fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| {
        text.contains(char::is_whitespace)
            && text.chars().all(|it| !it.is_control() || it.is_whitespace())
    })
}

impl Program {
    /// Reads the bytes of a file whose name has this `extension`.
    pub fn parse(bytes: Vec<u8>, extension: &str) -> Result<Self> {
        let known = OTHER_FILES.iter().find(|(start, _)| bytes.starts_with(start));
        let cause = match bytes[..] {
            [0, 0, 3, 0xF3, ..] => return Executable::parse(&bytes).map(Self::Executable),
            [b'D', b'O', b'S', 0..8, ..] => return Disk::parse(bytes).map(Self::Disk),
            [0x1F, 0x8B, 8, ..] => return Disk::unpack(&bytes).map(Self::Disk),
            [] => "it is empty",
            [0, 0, 3, 0xE7 | 0xFA, ..] => "it is an object file, which still needs linking",
            [0x7F, b'E', b'L', b'F', ..] => {
                "it is an ELF file; run the hunk executable that elf2hunk makes of it, or link it \
                 with `ld --oformat=binary`"
            }
            [b'U', b'A', b'E', b'-', ..] | [b'D', b'M', b'S', b'!', ..] => {
                "it is a packed or extended disk image; convert it to a plain ADF"
            }
            [_, _, b'-', b'l', b'h', _, b'-', ..] => "it is an LhA archive; unpack it first",
            _ if let Some((_, what)) = known => what,
            _ if is_text(&bytes) => "it is text, such as a source file or a web page",
            _ if bytes.len() == Disk::BYTES => {
                "it has the size of a disk, but no boot block: it does not begin with DOS"
            }
            _ if NOT_RAW.iter().any(|it| it.eq_ignore_ascii_case(extension)) => {
                "it begins with neither a hunk header nor a boot block; if it is raw code, name it .bin"
            }
            _ if bytes.len() < 2 || bytes.iter().all(|&byte| byte == 0) => {
                "it holds no instruction"
            }
            _ => return Ok(Self::Raw(bytes)),
        };
        Err(Error::new(format!("not a program that can be run: {cause}")))
    }
}

/// The Amiga's characters are ISO 8859-1.
pub fn text(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| char::from(byte)).collect()
}
