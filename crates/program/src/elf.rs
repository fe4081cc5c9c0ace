//! The symbols and DWARF lines of the ELF file from which an executable was converted.
//!
//! Each section that takes memory became one hunk, in order.

use flate2::read::ZlibDecoder;
use object::CompressionFormat;
use object::SymbolSection;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use blitbob_snapshot::{program as form, stored};
use gimli::{BigEndian, Dwarf, DwarfSections, EndianSlice};
use object::read::elf::ElfFile32;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind};

use crate::{Error, Executable, Hunk, Result};

/// An address, a place in `files`, and a line, which is 0 at the end of a run of code.
type Row = (u32, u32, u32);

/// What an ELF file says about its program.
#[derive(Clone, Debug, Default)]
pub struct Elf {
    /// Address and size.
    sections: Vec<(u32, u32)>,
    /// The CRC-32 of each section, without its trailing zeros. Snapshots of 0.2 have none.
    checksums: Vec<u32>,
    /// Section, address, name and size.
    symbols: Vec<(usize, u32, String, u32)>,
    files: Vec<String>,
    rows: Vec<Row>,
    /// An assembler's constants, and the members of a compiler's structures.
    offsets: Vec<(String, u32)>,
}

stored!(Elf as form::Elf { sections, checksums, symbols, files, rows, offsets });

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("it is not a whole ELF file for the 68000: {cause}"))
}

/// Converters leave out trailing zeros, or add some.
fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(&bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
}

/// A section's bytes, which `-gz` packs. One that is not packed with zlib is left out.
fn unpacked<'a>(section: &impl ObjectSection<'a>) -> Result<Cow<'a, [u8]>> {
    const LARGEST: u64 = 64 << 20;
    let (packed, mut bytes) = (section.compressed_data().map_err(damaged)?, Vec::new());
    match packed.format {
        CompressionFormat::None => return Ok(packed.data.into()),
        CompressionFormat::Zlib => {
            ZlibDecoder::new(packed.data).take(LARGEST).read_to_end(&mut bytes).map_err(damaged)?
        }
        _ => 0,
    };
    Ok(bytes.into())
}

impl Elf {
    /// Reads a whole file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = ElfFile32::<Endianness>::parse(bytes).map_err(damaged)?;
        if file.architecture() != object::Architecture::M68k {
            return Err(damaged("it is for another processor"));
        }
        let (mut elf, mut numbers) = (Self::default(), Vec::new());
        for section in file.sections().filter(|section| section.size() > 0) {
            if matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(object::elf::SHF_ALLOC))
            {
                numbers.push(section.index());
                elf.sections.push((section.address() as u32, section.size() as u32));
                elf.checksums.push(checksum(section.data().map_err(damaged)?));
            }
        }
        for symbol in
            file.symbols().filter(|it| !matches!(it.kind(), SymbolKind::Section | SymbolKind::File))
        {
            let section = numbers.iter().position(|&number| Some(number) == symbol.section_index());
            if let (Some(section), Ok(name)) = (section, symbol.name()) {
                elf.symbols.push((
                    section,
                    symbol.address() as u32,
                    name.into(),
                    symbol.size() as u32,
                ));
            } else if let (SymbolSection::Absolute, Ok(name)) = (symbol.section(), symbol.name()) {
                elf.offsets.push((name.into(), symbol.address() as u32));
            }
        }
        let sections = DwarfSections::load(|id| {
            file.section_by_name(id.name()).map_or(Ok(Cow::default()), |it| unpacked(&it))
        })?;
        let dwarf = sections.borrow(|data| EndianSlice::new(data, BigEndian));
        elf.read_lines(&dwarf).map_err(damaged)?;
        elf.offsets.extend(crate::members::offsets(&dwarf).map_err(damaged)?);
        Ok(elf)
    }

    fn read_lines(&mut self, dwarf: &Dwarf<EndianSlice<BigEndian>>) -> gimli::Result<()> {
        let (mut units, mut runs, mut seen) = (dwarf.units(), Vec::<Vec<Row>>::new(), Vec::new());
        while let Some(header) = units.next()? {
            let unit = dwarf.unit(header)?;
            let Some(program) = unit.line_program.clone() else { continue };
            if seen.contains(&program.header().offset()) {
                continue;
            }
            seen.push(program.header().offset());
            let (mut rows, mut run, mut files) = (program.rows(), Vec::new(), BTreeMap::new());
            while let Some((header, row)) = rows.next_row()? {
                let Some(file) = row.file(header) else { continue };
                let number = *files.entry(row.file_index()).or_insert(self.files.len());
                if number == self.files.len() {
                    let parts = file.directory(header).into_iter().chain([file.path_name()]);
                    let parts =
                        parts.map(|part| Ok(crate::text(dwarf.attr_string(&unit, part)?.slice())));
                    self.files.push(parts.collect::<gimli::Result<Vec<_>>>()?.join("/"));
                }
                let line =
                    row.line().filter(|_| !row.end_sequence()).map_or(0, |line| line.get() as u32);
                run.push((row.address() as u32, number as u32, line));
                if row.end_sequence() {
                    runs.push(std::mem::take(&mut run));
                }
            }
        }
        // Functions that the linker dropped are left at address 0. The true run there is the
        // longest that ends before any other begins.
        let (at_zero, others): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run[0].0 == 0);
        let next = others.iter().map(|run| run[0].0).min().unwrap_or(u32::MAX);
        let end = |run: &Vec<Row>| run[run.len() - 1].0;
        let first = at_zero.into_iter().filter(|run| end(run) <= next).max_by_key(end);
        self.rows = first.into_iter().chain(others).flatten().collect();
        Ok(())
    }

    /// Whether `program` was made from this file: linked as this is, it has the same bytes.
    pub fn is_of(&self, program: &Executable) -> bool {
        // Converters round a section up to longs, some with one to spare.
        let fits = |(hunk, &(_, size)): (&Hunk, &(u32, u32))| hunk.size.wrapping_sub(size) <= 4;
        let hunks = || program.hunks.iter();
        program.hunks.len() == self.sections.len()
            && hunks().zip(&self.sections).all(fits)
            && hunks().zip(&self.sections).zip(&self.checksums).all(|((hunk, &(_, size)), &sum)| {
                checksum(&self.link(hunk)[..size as usize]) == sum
            })
            && hunks().enumerate().all(|(number, hunk)| self.agrees_on_symbols(number, hunk))
    }

    fn link(&self, hunk: &Hunk) -> Vec<u8> {
        let mut bytes = hunk.data.clone();
        bytes.resize(hunk.size as usize, 0);
        for &(offset, target) in &hunk.relocations {
            if let Some(long) = bytes[offset as usize..].first_chunk_mut() {
                *long =
                    u32::from_be_bytes(*long).wrapping_add(self.sections[target].0).to_be_bytes();
            }
        }
        bytes
    }

    /// Two builds can have the same bytes and other names for them.
    fn agrees_on_symbols(&self, number: usize, hunk: &Hunk) -> bool {
        let mut offsets = BTreeMap::<&str, Vec<u32>>::new();
        for (_, address, name, _) in self.symbols.iter().filter(|symbol| symbol.0 == number) {
            offsets.entry(name).or_default().push(address.wrapping_sub(self.sections[number].0));
        }
        hunk.symbols.iter().all(|(offset, name, _)| {
            offsets.get(name.as_str()).is_none_or(|it| it.contains(offset))
        })
    }

    /// Gives `program` its symbols and lines, if it [was made](Self::is_of) from this file.
    pub fn describe(&self, program: &mut Executable) {
        if !self.is_of(program) {
            return;
        }
        let first_file = program.files.len() as u32;
        program.files.extend_from_slice(&self.files);
        program.offsets.clone_from(&self.offsets);
        for (number, (hunk, &(start, size))) in
            program.hunks.iter_mut().zip(&self.sections).enumerate()
        {
            let symbols = self.symbols.iter().filter(|symbol| symbol.0 == number);
            let symbols: Vec<_> = symbols
                .map(|(_, address, name, size)| {
                    let offset = address.wrapping_sub(start);
                    // The converter has made the names of C++ readable.
                    let readable =
                        hunk.symbols.iter().find(|own| name.starts_with("_Z") && own.0 == offset);
                    (
                        offset,
                        readable.map_or(name, |own| &own.1).clone(),
                        Some(*size).filter(|&it| it > 0),
                    )
                })
                .collect();
            if !symbols.is_empty() {
                hunk.symbols = symbols;
            }
            let rows = self.rows.iter().map(|&(address, file, line)| {
                (address.wrapping_sub(start), first_file.saturating_add(file), line)
            });
            hunk.lines.extend(rows.filter(|row| row.0 < size));
        }
    }
}
