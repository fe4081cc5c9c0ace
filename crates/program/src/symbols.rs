//! Names and source lines for the addresses at which a program was loaded.

use std::fmt;
use std::ops::Range;

use blitbob_snapshot::{program as form, stored};
use blitbob_system::Address;

use crate::{Executable, HunkKind};

/// A hunk in memory.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its bytes.
    pub range: Range<Address>,
    /// What it holds.
    pub kind: HunkKind,
}

#[derive(Clone, Debug)]
struct Symbol {
    address: Address,
    name: String,
    size: Option<u32>,
}

impl Symbol {
    /// An assembler's label inside a routine, which says less than the routine's own.
    fn is_local(&self) -> bool {
        self.name.starts_with(['.', ' ']) || self.name.ends_with('$')
    }
}

const PLACES_LISTED: usize = 4;

/// Several symbols have one name, as the statics of two C files may.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ambiguous {
    name: String,
    places: Vec<String>,
}

impl fmt::Display for Ambiguous {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        let choices = (1..).zip(&self.places).map(|(n, place)| format!("`{name}#{n}` for {place}"));
        let choices = choices.collect::<Vec<_>>().join("; or ");
        write!(f, "the symbol `{name}` is ambiguous: write {choices}")
    }
}

impl std::error::Error for Ambiguous {}

/// What is known about the programs in memory.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    sections: Vec<Section>,
    /// These two are sorted by address.
    names: Vec<Symbol>,
    /// With a place in `files`, and the line.
    lines: Vec<(Address, u32, u32)>,
    files: Vec<String>,
    /// Offsets in structures, by name.
    offsets: Vec<(String, u32)>,
    changes: u32,
}

stored!(Symbols as form::Symbols { sections, names, lines, files, offsets; ..Self::default() });
stored!(Section as form::Section { range, kind });
stored!(Symbol as form::Symbol { address, name, size });
stored!(enum HunkKind as form::HunkKind { Code, Data, Bss });

/// An address, with as much as is known of it. It prints as `bobs.s:212 (DrawBob, $0101EE)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    /// Where.
    pub address: Address,
    /// The nearest name at or before it, and how many bytes before.
    pub symbol: Option<(&'a str, u32)>,
    /// The source file, as the build named it, and the line.
    pub line: Option<(&'a str, u32)>,
}

impl Place<'_> {
    /// The source file without its folders, and the line.
    pub fn short_line(&self) -> Option<String> {
        let (path, line) = self.line?;
        Some(format!("{}:{line}", path.rsplit(['/', '\\', ':']).next().unwrap_or(path)))
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.address;
        match (self.short_line(), self.symbol) {
            (Some(line), Some((name, _))) => write!(f, "{line} ({name}, {address})"),
            (Some(line), None) => write!(f, "{line} ({address})"),
            (None, Some((name, 0))) => write!(f, "{address} ({name})"),
            (None, Some((name, offset))) => write!(f, "{address} ({name}+{offset})"),
            (None, None) => address.fmt(f),
        }
    }
}

/// Messages are one line each, whatever a file calls things.
fn printable(name: &str) -> String {
    name.replace(char::is_control, "?")
}

impl Symbols {
    /// Adds a program whose hunks are at `addresses`.
    pub fn add(&mut self, program: &Executable, addresses: &[Address]) {
        self.changes += 1;
        if !program.offsets.is_empty() {
            self.offsets.clone_from(&program.offsets);
        }
        let number = |file: &String| {
            let file = printable(file);
            self.files.iter().rposition(|known| *known == file).unwrap_or_else(|| {
                self.files.push(file);
                self.files.len() - 1
            }) as u32
        };
        let files: Vec<u32> = program.files.iter().map(number).collect();
        for (hunk, &start) in program.hunks.iter().zip(addresses) {
            self.forget(&(start..start + hunk.size));
            self.sections.push(Section { range: start..start + hunk.size, kind: hunk.kind });
            let symbols = hunk
                .symbols
                .iter()
                .filter(|(offset, name, _)| *offset <= hunk.size && !name.is_empty());
            self.names.extend(symbols.map(|(offset, name, size)| Symbol {
                address: start + *offset,
                name: printable(name),
                size: *size,
            }));
            let lines = hunk.lines.iter().filter(|line| line.0 < hunk.size);
            self.lines.extend(lines.filter_map(|&(offset, file, line)| {
                Some((start + offset, *files.get(file as usize)?, line))
            }));
        }
        self.names.sort_by_key(|symbol| symbol.address);
        self.lines.sort_by_key(|&(address, _, line)| (address, line != 0));
    }

    /// Forgets the hunks in memory that is used for something else.
    pub fn forget(&mut self, range: &Range<Address>) {
        let overlaps = |it: &mut Section| it.range.start < range.end && range.start < it.range.end;
        for Section { range, .. } in self.sections.extract_if(.., overlaps) {
            self.changes += 1;
            self.names.retain(|symbol| !(range.start..=range.end).contains(&symbol.address));
            self.lines.retain(|line| !range.contains(&line.0));
        }
    }

    /// A number that changes whenever a program is added or forgotten.
    pub fn changes(&self) -> u32 {
        self.changes
    }

    /// The offsets in structures that the build has named.
    pub fn offsets(&self) -> impl Iterator<Item = (&str, u32)> {
        self.offsets.iter().map(|(name, offset)| (name.as_str(), *offset))
    }

    /// The symbols in code, without an assembler's local labels.
    pub fn routines(&self) -> impl Iterator<Item = (&str, Address)> {
        let is_code =
            |it: &Symbol| self.section(it.address).is_some_and(|it| it.kind == HunkKind::Code);
        self.names
            .iter()
            .filter(move |it| !it.is_local() && is_code(it))
            .map(|it| (it.name.as_str(), it.address))
    }

    /// The hunk that holds an address.
    pub fn section(&self, address: Address) -> Option<&Section> {
        self.sections.iter().find(|section| section.range.contains(&address))
    }

    /// Every symbol's name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|symbol| symbol.name.as_str())
    }

    /// The address of a symbol, if there is one of this name. A C compiler's leading _ or @
    /// may be left out. Of several with one name, `name#2` is the second by address.
    pub fn find(&self, name: &str) -> Result<Option<Address>, Ambiguous> {
        let nth =
            name.rsplit_once('#').and_then(|(bare, n)| Some((bare, n.parse::<usize>().ok()?)));
        if let Some((bare, n @ 1..)) = nth {
            return Ok(self.all_named(bare).get(n - 1).copied());
        }
        match self.all_named(name)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref all => Err(Ambiguous {
                name: name.into(),
                places: all.iter().take(PLACES_LISTED).map(|&at| self.neighbourhood(at)).collect(),
            }),
        }
    }

    fn all_named(&self, name: &str) -> Vec<Address> {
        let named = |prefix: &str| {
            let is_it = |symbol: &&Symbol| symbol.name.strip_prefix(prefix) == Some(name);
            self.names.iter().filter(is_it).map(|symbol| symbol.address).collect::<Vec<_>>()
        };
        let mut all =
            ["", "_", "@"].into_iter().map(named).find(|it| !it.is_empty()).unwrap_or_default();
        all.dedup();
        all
    }

    /// An address with the symbol before it, which tells namesakes apart.
    fn neighbourhood(&self, address: Address) -> String {
        let before = &self.names[..self.names.partition_point(|it| it.address < address)];
        before.last().map_or(address.to_string(), |it| format!("{address}, after `{}`", it.name))
    }

    /// The first instruction of a line of a file whose path ends so, or of the next line with any.
    pub fn find_line(&self, file: &str, line: u32) -> Option<Address> {
        let parts =
            |path: &str| path.split(['/', '\\', ':']).map(str::to_lowercase).collect::<Vec<_>>();
        let fits: Vec<_> =
            self.files.iter().map(|known| parts(known).ends_with(&parts(file))).collect();
        let later = self
            .lines
            .iter()
            .filter(|it| fits.get(it.1 as usize) == Some(&true) && it.2 >= line.max(1));
        later.min_by_key(|&&(address, _, line)| (line, address)).map(|it| it.0)
    }

    /// The hunks, in the order in which they were loaded.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The symbols of a hunk, each with its bytes.
    pub(crate) fn symbols_in<'a>(
        &'a self,
        section: &'a Section,
    ) -> impl Iterator<Item = (&'a str, Range<Address>)> {
        let within =
            self.names.iter().filter(|it| section.range.contains(&it.address) && !it.is_local());
        within.filter_map(|it| Some((it.name.as_str(), self.extent(it.address)?.1)))
    }

    /// The source lines of a hunk: address, file and line.
    pub(crate) fn lines_in<'a>(
        &'a self,
        section: &'a Section,
    ) -> impl Iterator<Item = (Address, &'a str, u32)> {
        let within = self.lines.iter().filter(|it| section.range.contains(&it.0));
        within.filter_map(|&(address, file, line)| {
            Some((address, self.files.get(file as usize)?.as_str(), line))
        })
    }

    /// The symbol that holds an address, and its bytes: its size, or else up to the next symbol.
    pub fn extent(&self, address: Address) -> Option<(&str, Range<Address>)> {
        let section = &self.section(address)?.range;
        let (before, after) =
            self.names.split_at(self.names.partition_point(|it| it.address <= address));
        let within = before.iter().rev().take_while(|it| it.address >= section.start);
        let symbol = within.into_iter().find(|it| !it.is_local())?;
        let next = after
            .iter()
            .find(|it| !it.is_local())
            .map_or(section.end, |it| it.address.min(section.end));
        let range = symbol.address..symbol.size.map_or(next, |size| symbol.address + size);
        range.contains(&address).then_some((&symbol.name, range))
    }

    /// All that is known of an address.
    pub fn place(&self, address: Address) -> Place<'_> {
        let symbol = self.extent(address).map(|(name, range)| (name, address.0 - range.start.0));
        let line = self.section(address).and_then(|section| {
            let &(from, file, line) =
                self.lines[..self.lines.partition_point(|it| it.0 <= address)].last()?;
            Some((self.files.get(file as usize)?.as_str(), line))
                .filter(|_| line > 0 && from >= section.range.start)
        });
        Place { address, symbol, line }
    }
}
