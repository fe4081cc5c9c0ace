//! Symbols and source lines as an ELF file, which is the only form in which GDB takes them.
//!
//! It has the addresses at which the hunks were loaded, and none of their bytes.

use std::ops::Range;

use blitbob_system::Address;
use gimli::write::{
    self, AttributeValue, Dwarf, EndianVec, Expression, LineProgram, LineString, Sections, Unit,
};
use gimli::{BigEndian, Encoding, Format, LineEncoding};
use object::elf;

use crate::{HunkKind, Section, Symbols};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 4 };
const FILE_HEADER_BYTES: u16 = 52;
const SECTION_HEADER_BYTES: u16 = 40;
/// The file's flags.
const FOR_THE_68000: u32 = 1 << 24;
const SYMBOL_BYTES: u32 = 16;
/// Past so many hunks, the later ones are left out.
const MOST_SECTIONS: usize = 0x8000;

fn constant(address: Address) -> write::Address {
    write::Address::Constant(address.0.into())
}

/// DWARF has no empty names, and none with a zero.
fn text(name: &str) -> Vec<u8> {
    if name.is_empty() { b"?".into() } else { name.into() }
}

fn line_program(symbols: &Symbols, section: &Section) -> LineProgram {
    let Some((_, first, _)) = symbols.lines_in(section).next() else { return LineProgram::none() };
    let string = |name: &str| LineString::String(text(name));
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), string("."), None, string(first), None);
    let start = section.range.start;
    program.begin_sequence(Some(constant(start)));
    for (address, file, line) in symbols.lines_in(section) {
        let file = program.add_file(string(file), program.default_directory(), None);
        let row = program.row();
        row.address_offset = (address.0 - start.0).into();
        row.file = file;
        row.line = line.into();
        program.generate_row();
    }
    program.end_sequence((section.range.end.0 - start.0).into());
    program
}

fn set_range(entry: &mut write::DebuggingInformationEntry, range: &Range<Address>) {
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(constant(range.start)));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata((range.end.0 - range.start.0).into()));
}

/// An assembler's labels have no types, so one of data is as large as the gap to the next, or a word.
fn unit(symbols: &Symbols, section: &Section) -> Unit {
    let is_code = section.kind == HunkKind::Code;
    let mut unit = Unit::new(
        ENCODING,
        if is_code { line_program(symbols, section) } else { LineProgram::none() },
    );
    let root = unit.root();
    let file = symbols.lines_in(section).next().map_or("hunk", |(_, file, _)| file);
    unit.get_mut(root).set(gimli::DW_AT_name, AttributeValue::String(text(file)));
    unit.get_mut(root)
        .set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Mips_Assembler));
    if is_code {
        set_range(unit.get_mut(root), &section.range);
        return unit;
    }
    let types = [("char", 1), ("short", 2), ("long", 4)].map(|(name, bytes)| {
        let id = unit.add(root, gimli::DW_TAG_base_type);
        let entry = unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(name.into()));
        entry.set(gimli::DW_AT_byte_size, AttributeValue::Data1(bytes));
        entry.set(gimli::DW_AT_encoding, AttributeValue::Encoding(gimli::DW_ATE_signed));
        id
    });
    for (name, range) in symbols.symbols_in(section) {
        let kind = match range.end.0 - range.start.0 {
            1 => types[0],
            4 => types[2],
            _ => types[1],
        };
        let mut location = Expression::new();
        location.op_addr(constant(range.start));
        let id = unit.add(root, gimli::DW_TAG_variable);
        let entry = unit.get_mut(id);
        entry.set(gimli::DW_AT_name, AttributeValue::String(text(name)));
        entry.set(gimli::DW_AT_type, AttributeValue::UnitRef(kind));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(true));
        entry.set(gimli::DW_AT_location, AttributeValue::Exprloc(location));
    }
    unit
}

/// An ELF file as it grows. One table holds the names of sections and of symbols.
struct File {
    bytes: Vec<u8>,
    headers: Vec<[u32; 10]>,
    names: Vec<u8>,
}

impl File {
    fn name(&mut self, name: &str) -> u32 {
        let start = self.names.len() as u32;
        self.names.extend(name.bytes().chain([0]));
        start
    }

    fn add(&mut self, name: u32, kind: u32, contents: &[u8]) -> &mut [u32; 10] {
        let header = [name, kind, 0, 0, self.bytes.len() as u32, contents.len() as u32, 0, 0, 1, 0];
        self.bytes.extend(contents);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.headers.push_mut(header)
    }
}

impl Symbols {
    /// The ELF file that tells GDB of them.
    pub fn to_elf(&self) -> Vec<u8> {
        let mut file = File {
            bytes: vec![0; FILE_HEADER_BYTES.into()],
            headers: vec![[0; 10]],
            names: vec![0],
        };
        let (mut dwarf, mut table) = (Dwarf::new(), vec![0; SYMBOL_BYTES as usize]);
        for (number, section) in (1u16..).zip(self.sections()).take(MOST_SECTIONS) {
            let (name, flag, kind) = match section.kind {
                HunkKind::Code => (".text", elf::SHF_EXECINSTR.0, elf::STT_FUNC.0),
                _ => (".data", elf::SHF_WRITE.0, elf::STT_OBJECT.0),
            };
            let (name, Range { start, end }) = (file.name(name), section.range.clone());
            let flags = (elf::SHF_ALLOC.0 | flag) as u32;
            file.headers.push([
                name,
                elf::SHT_NOBITS.0,
                flags,
                start.0,
                0,
                end.0 - start.0,
                0,
                0,
                1,
                0,
            ]);
            for (name, Range { start, end }) in self.symbols_in(section) {
                table.extend(
                    [file.name(name), start.0, end.0 - start.0]
                        .map(u32::to_be_bytes)
                        .as_flattened(),
                );
                table.extend(
                    [elf::STB_GLOBAL.0 << 4 | kind, 0].into_iter().chain(number.to_be_bytes()),
                );
            }
            dwarf.units.add(unit(self, section));
        }
        let mut sections = Sections::new(EndianVec::new(BigEndian));
        // Without lines the symbols are still of use.
        if dwarf.write(&mut sections).is_ok() {
            let Ok(()) = sections.for_each(|id, data| {
                let name = file.name(id.name());
                file.add(name, elf::SHT_PROGBITS.0, data.slice());
                Ok::<_, std::convert::Infallible>(())
            });
        }
        let (of_symbols, of_names) = (file.name(".symtab"), file.name(".strtab"));
        let last = file.headers.len() as u16 + 1;
        file.add(of_symbols, elf::SHT_SYMTAB.0, &table)[6..].copy_from_slice(&[
            last.into(),
            1,
            4,
            SYMBOL_BYTES,
        ]);
        let names = std::mem::take(&mut file.names);
        file.add(of_names, elf::SHT_STRTAB.0, &names);

        let entry = self.sections().first().map_or(0, |first| first.range.start.0);
        let identity =
            [elf::ELFCLASS32.0, elf::ELFDATA2MSB.0, elf::EV_CURRENT.0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        let header = [
            &elf::ELFMAG[..],
            &identity,
            [elf::ET_EXEC.0, elf::EM_68K.0].map(u16::to_be_bytes).as_flattened(),
            [1, entry, 0, file.bytes.len() as u32, FOR_THE_68000]
                .map(u32::to_be_bytes)
                .as_flattened(),
            [FILE_HEADER_BYTES, 0, 0, SECTION_HEADER_BYTES, last + 1, last]
                .map(u16::to_be_bytes)
                .as_flattened(),
        ]
        .concat();
        file.bytes[..header.len()].copy_from_slice(&header);
        file.bytes.extend(file.headers.as_flattened().iter().flat_map(|word| word.to_be_bytes()));
        file.bytes
    }
}
