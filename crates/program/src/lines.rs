//! The source lines in an executable's debug blocks: LINE, Devpac's HCLN, and gcc's stabs.
//!
//! A block that is damaged or of another kind gives the lines up to there.

use crate::hunks::{Reader, padded_text};
use crate::{Executable, HunkKind, Result};

/// The first long of an a.out file's symbols, which gcc puts in the place of a base.
const STABS: u32 = 0x10B;

/// Takes in a block that follows the hunk of this number.
pub(crate) fn read(program: &mut Executable, block: &[u8], hunk: usize) {
    let mut reader = Reader { bytes: block, at: 0 };
    let _ = match (reader.long(), reader.take(4)) {
        (Ok(base), Ok(kind @ (b"LINE" | b"HCLN"))) => {
            read_pairs(program, reader, hunk, base, kind == b"HCLN")
        }
        (Ok(STABS), _) => read_stabs(program, Reader { bytes: block, at: 4 }),
        _ => Ok(()),
    };
}

/// A byte, or after a zero a word, or after another a long.
fn packed(reader: &mut Reader) -> Result<u32> {
    [1, 2, 4]
        .into_iter()
        .map(|bytes| reader.number(bytes))
        .find(|number| *number != Ok(0))
        .unwrap_or(Ok(0))
}

/// A file's name, and then pairs of a line and an offset. Packed ones are steps from the pair before.
fn read_pairs(
    program: &mut Executable,
    mut reader: Reader,
    hunk: usize,
    base: u32,
    is_packed: bool,
) -> Result<()> {
    let file = program.files.len() as u32;
    program.files.push(padded_text(reader.counted()?));
    let (mut line, mut offset) = (0u32, 0u32);
    for _ in 0..if is_packed { reader.long()? } else { u32::MAX } {
        (line, offset) = if is_packed {
            (line.wrapping_add(packed(&mut reader)?), offset.wrapping_add(packed(&mut reader)?))
        } else {
            // SAS/C keeps flags in the top byte.
            (reader.long()? & 0xFF_FFFF, reader.long()?)
        };
        program.hunks[hunk].lines.push((base.wrapping_add(offset), file, line));
    }
    Ok(())
}

/// The sizes of a table and of its strings, and then those. Its addresses are in the first hunk of code.
fn read_stabs(program: &mut Executable, mut reader: Reader) -> Result<()> {
    const FUNCTION: u32 = 0x24;
    const LINE: u32 = 0x44;
    const UNIT: u32 = 0x64;
    const INCLUDED: u32 = 0x84;
    const LONGEST_NAME: usize = 1024;
    let [table, strings] = [reader.long()?, reader.long()?].map(|size| size as usize);
    let (mut table, strings) =
        (Reader { bytes: reader.take(table)?, at: 0 }, reader.take(strings)?);
    let Some(code) = program.hunks.iter_mut().find(|hunk| hunk.kind == HunkKind::Code) else {
        return Ok(());
    };
    let (mut file, mut function) = (None, 0);
    loop {
        let (name, kind, line, value) =
            (table.long()?, table.number(2)? >> 8, table.number(2)?, table.long()?);
        let rest = strings.get(name as usize..).filter(|_| name > 0).unwrap_or_default();
        let name = || padded_text(&rest[..rest.len().min(LONGEST_NAME)]);
        match kind {
            UNIT | INCLUDED if !name().is_empty() => {
                file = Some(program.files.len() as u32);
                program.files.push(name());
            }
            LINE => code.lines.extend(file.map(|file| (value, file, line))),
            // A function's end has no name, and its length for a value.
            FUNCTION if name().is_empty() => {
                code.lines.extend(file.map(|file| (value.wrapping_add(function), file, 0)));
            }
            FUNCTION => function = value,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Hunk;

    fn lines_of(block: &[&[u8]]) -> (Vec<String>, Vec<(u32, u32, u32)>) {
        let mut program =
            Executable { hunks: vec![Hunk::default()], files: Vec::new(), offsets: Vec::new() };
        read(&mut program, &block.concat(), 0);
        (program.files, program.hunks.remove(0).lines)
    }

    #[test]
    fn packed_lines_are_steps_of_a_byte_a_word_or_a_long() {
        let steps: &[u8] = &[71, 0, 0, 0, 0, 0, 0, 0, 1, 14, 0, 1, 0, 0, 4, 0x4A];
        let (files, lines) = lines_of(&[b"\0\0\0\x10HCLN\0\0\0\x01a.s\0\0\0\0\x03", steps]);
        assert_eq!(
            (files, lines),
            (vec!["a.s".into()], vec![(16, 0, 71), (30, 0, 72), (30 + 0x44A, 0, 328)])
        );
    }

    #[test]
    fn stabs_give_lines_up_to_the_end_of_their_function() {
        let stab = |name: u8, kind: u8, line: u8, value: u8| {
            [0, 0, 0, name, kind, 0, 0, line, 0, 0, 0, value]
        };
        let table = [
            stab(1, 0x64, 2, 200),
            stab(0, 0x44, 8, 218),
            stab(5, 0x24, 7, 218),
            stab(0, 0x24, 0, 20),
        ];
        let block: [&[u8]; 3] =
            [&[0, 0, 1, 0x0B, 0, 0, 0, 48, 0, 0, 0, 8], table.as_flattened(), b"\0a.c\0f:\0"];
        assert_eq!(lines_of(&block), (vec!["a.c".into()], vec![(218, 0, 8), (238, 0, 0)]));
        assert_eq!(lines_of(&block[..2]), (Vec::new(), Vec::new()), "it is cut short");
    }
}
