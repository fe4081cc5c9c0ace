//! Hunk executables: a header of sizes, then each hunk's blocks. Everything is a big-endian long.

use crate::{Error, Result, text};

const NAME: u32 = 0x3E8;
const CODE: u32 = 0x3E9;
const DATA: u32 = 0x3EA;
const BSS: u32 = 0x3EB;
const RELOC32: u32 = 0x3EC;
const SYMBOL: u32 = 0x3F0;
const DEBUG: u32 = 0x3F1;
const END: u32 = 0x3F2;
const HEADER: u32 = 0x3F3;
const OVERLAY: u32 = 0x3F5;
/// In an executable this means the same as `RELOC32SHORT`, and vasm writes it by default.
const DREL32: u32 = 0x3F7;
const RELOC32SHORT: u32 = 0x3FC;
/// Distances to other hunks, in words as in `RELOC32SHORT`.
const RELRELOC32: u32 = 0x3FD;
/// A block that a loader may pass over if it does not know it.
const ADVISORY: u32 = 1 << 29;
/// The bits of a type or a size that are not memory flags.
const PLAIN: u32 = (1 << 30) - 1;
/// All that a 68000 can address.
const LARGEST_HUNK: u32 = 1 << 24;
const MOST_HUNKS: u32 = 10_000;

/// What a hunk holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the format's names")]
pub enum HunkKind {
    #[default]
    Code,
    Data,
    Bss,
}

/// The memory that a hunk asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the format's names")]
pub enum Wants {
    #[default]
    Any,
    Chip,
    Fast,
}

/// One part of an executable, which is loaded wherever there is room.
#[derive(Clone, Debug, Default)]
pub struct Hunk {
    /// What it holds.
    pub kind: HunkKind,
    /// Where it must go.
    pub wants: Wants,
    /// In bytes. What `data` leaves of it is zero.
    pub size: u32,
    /// Its first bytes.
    pub data: Vec<u8>,
    /// The offset of each long to which a hunk's address is added, and that hunk's number.
    pub relocations: Vec<(u32, usize)>,
    /// Likewise, of each long from which its own address is then taken.
    pub distances: Vec<(u32, usize)>,
    /// Offset, name and, where known, size.
    pub(crate) symbols: Vec<(u32, String, Option<u32>)>,
    /// Offset, place in [`Executable::files`], and line. Line 0 ends what is known.
    pub(crate) lines: Vec<(u32, u32, u32)>,
}

/// A program as AmigaDOS loads it.
#[derive(Clone, Debug)]
pub struct Executable {
    /// At least one. The program starts at the first byte of the first.
    pub hunks: Vec<Hunk>,
    pub(crate) files: Vec<String>,
    /// Offsets in structures, by name.
    pub(crate) offsets: Vec<(String, u32)>,
}

pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    fn refuse<T>(&self, cause: impl Into<String>) -> Result<T> {
        Err(Error { at: Some(self.at.saturating_sub(4)), cause: cause.into() })
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let Some(taken) = self.bytes[self.at..].get(..len) else {
            let missing = len - (self.bytes.len() - self.at);
            return self.refuse(format!(
                "the file is cut short: at least {missing} more bytes should follow"
            ));
        };
        self.at += len;
        Ok(taken)
    }

    pub fn number(&mut self, bytes: usize) -> Result<u32> {
        self.take(bytes).map(big_endian)
    }

    pub fn long(&mut self) -> Result<u32> {
        self.number(4)
    }

    /// A count of longs, and then those.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let longs = self.long()? & PLAIN;
        self.take(4 * longs as usize)
    }
}

fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

pub(crate) fn padded_text(bytes: &[u8]) -> String {
    text(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

impl Executable {
    /// Reads a whole file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader { bytes, at: 0 };
        let mut program =
            Self { hunks: read_header(&mut reader)?, files: Vec::new(), offsets: Vec::new() };
        let (count, mut begun, mut ended) = (program.hunks.len(), 0, false);
        // Packers leave out the last END, and some keep data of their own after it.
        while begun < count || bytes.len() - reader.at >= 4 {
            let block = reader.long()? & PLAIN;
            match block {
                OVERLAY => return reader.refuse(NO_OVERLAYS),
                _ if begun == count && ended && !matches!(block, DEBUG | SYMBOL) => break,
                CODE | DATA | BSS if begun < count => {
                    read_contents(&mut reader, block, &mut program.hunks[begun])?;
                    begun += 1;
                    ended = false;
                }
                END => ended = true,
                RELOC32 | DREL32 | RELOC32SHORT | RELRELOC32 if begun > 0 => {
                    let width = if block == RELOC32 { 4 } else { 2 };
                    let hunk = &mut program.hunks[begun - 1];
                    let found = read_relocations(&mut reader, width, hunk, count)?;
                    let list = if block == RELRELOC32 {
                        &mut hunk.distances
                    } else {
                        &mut hunk.relocations
                    };
                    list.extend(found);
                }
                SYMBOL if begun > 0 => read_symbols(&mut reader, &mut program.hunks[begun - 1])?,
                DEBUG => {
                    // Before the first hunk, lines can only be its own.
                    let block = reader.counted()?;
                    crate::lines::read(&mut program, block, begun.saturating_sub(1));
                }
                _ if block == NAME || block & ADVISORY != 0 => drop(reader.counted()?),
                _ => {
                    return reader.refuse(format!(
                        "a block of type ${block:X} cannot come here, after {begun} of {count} hunks; the file is damaged"
                    ));
                }
            }
        }
        Ok(program)
    }

    /// Whether a file is meant to be one, whole or not.
    pub fn begins(bytes: &[u8]) -> bool {
        bytes.starts_with(&HEADER.to_be_bytes())
    }
}

const NO_OVERLAYS: &str = "the program has an overlay, with which it loads the rest of its own file; that is not supported";

fn read_header(reader: &mut Reader) -> Result<Vec<Hunk>> {
    if reader.long()? != HEADER || reader.long()? != 0 {
        return reader.refuse("this is not the header of a hunk executable");
    }
    let (table, first, last) = (reader.long()?, reader.long()?, reader.long()?);
    if first != 0 || last >= table || last as usize >= reader.bytes.len() / 4 {
        return reader.refuse(format!(
            "the header's hunks {first} to {last} of {table} cannot be in this file"
        ));
    }
    if last >= MOST_HUNKS {
        return reader
            .refuse(format!("there are {} hunks, and the limit is {MOST_HUNKS}", last + 1));
    }
    let hunk = |number| {
        let size = reader.long()?;
        // With both bits set, AllocMem's own flags follow.
        let flags = if size >> 30 == 3 { reader.long()? >> 1 } else { size >> 30 };
        let wants = [Wants::Any, Wants::Chip, Wants::Fast, Wants::Chip][flags as usize & 3];
        match (size & PLAIN) * 4 {
            size @ ..LARGEST_HUNK => Ok(Hunk { wants, size, ..Hunk::default() }),
            size => reader
                .refuse(format!("hunk {number} has {size} bytes, more than a 68000 can address")),
        }
    };
    (0..=last).map(hunk).collect()
}

fn read_contents(reader: &mut Reader, block: u32, hunk: &mut Hunk) -> Result<()> {
    if block == BSS {
        hunk.kind = HunkKind::Bss;
        return reader.long().map(drop);
    }
    hunk.kind = if block == CODE { HunkKind::Code } else { HunkKind::Data };
    hunk.data = reader.counted()?.into();
    if hunk.data.len() > hunk.size as usize {
        reader.at -= hunk.data.len();
        let (len, size) = (hunk.data.len(), hunk.size);
        return reader.refuse(format!("a hunk holds {len} bytes, but the header gives it {size}"));
    }
    Ok(())
}

fn read_relocations(
    reader: &mut Reader,
    width: usize,
    hunk: &Hunk,
    hunks: usize,
) -> Result<Vec<(u32, usize)>> {
    let mut found = Vec::new();
    while let count @ 1.. = reader.number(width)? {
        let target = reader.number(width)? as usize;
        if target >= hunks {
            return reader
                .refuse(format!("a relocation refers to hunk {target}, and there are {hunks}"));
        }
        for _ in 0..count {
            let offset = reader.number(width)?;
            if offset.saturating_add(4) > hunk.size {
                return reader.refuse(format!(
                    "a relocation at {offset} is outside its hunk of {} bytes",
                    hunk.size
                ));
            }
            found.push((offset, target));
        }
    }
    reader.take(reader.at % 4).map(|_| found)
}

fn read_symbols(reader: &mut Reader, hunk: &mut Hunk) -> Result<()> {
    while let name @ [_, ..] = reader.counted()? {
        let (name, offset) = (padded_text(name), reader.long()?);
        // elf2hunk writes `name@size`.
        let sized = name.rsplit_once('@').and_then(|(bare, size)| {
            Some((bare.to_owned(), Some(u32::from_str_radix(size, 16).ok()?)))
                .filter(|_| !bare.is_empty())
        });
        let (name, size) = sized.unwrap_or((name, None));
        hunk.symbols.push((offset, name, size));
    }
    Ok(())
}
