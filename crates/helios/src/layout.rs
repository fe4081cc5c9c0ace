//! The field tables at run time: look-up by name, and text for other tools.

use blitbob_blitter::ChipAddr;

use crate::error::{Result, require};
use crate::field::{peek, poke};
use crate::{AnimCtrl, Host, SpriteCtrl};

/// Every field of one structure.
///
/// ```
/// use blitbob_helios::Layout;
///
/// let layout = Layout::named("SpriteCtrl").unwrap();
/// assert_eq!((layout.fields.len(), layout.size), (113, 320));
/// assert_eq!(layout.field("YPos").unwrap().offset, 206);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The structure's name, which is also the prefix of its symbols.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: u32,
    /// Its fields in order.
    pub fields: &'static [FieldInfo],
}

/// One row of a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldInfo {
    /// The manual's name, without the prefix.
    pub name: &'static str,
    /// Bytes from the start of the structure.
    pub offset: u32,
    /// What it holds.
    pub kind: FieldType,
    /// Where its behaviour comes from.
    pub basis: Basis,
    /// What it does, in a line.
    pub meaning: &'static str,
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldType {
    /// A signed word.
    Signed,
    /// An unsigned word.
    Unsigned,
    /// A word with a Forth word's CFA (even), a host's handle (odd) or 0.
    Forth,
    /// An unsigned long.
    Long,
    /// An address.
    Pointer,
}

/// Where a field's behaviour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// The HeliOS manuals describe it.
    Documented,
    /// The manuals are silent or unclear, and this is our reading.
    Reading,
    /// The handler neither reads nor writes it.
    Unused,
}

impl FieldType {
    /// The size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Signed | Self::Unsigned | Self::Forth => 2,
            Self::Long | Self::Pointer => 4,
        }
    }

    fn in_manual(self) -> &'static str {
        match self {
            Self::Signed | Self::Unsigned | Self::Forth => "WORD",
            Self::Long => "LONG",
            Self::Pointer => "APTR",
        }
    }

    fn in_c(self) -> &'static str {
        match self {
            Self::Signed => "int16_t",
            Self::Unsigned | Self::Forth => "uint16_t",
            Self::Long | Self::Pointer => "uint32_t",
        }
    }
}

impl FieldInfo {
    /// Its value in the structure at `base`.
    pub fn get<H: Host + ?Sized>(&self, host: &H, base: ChipAddr) -> i64 {
        let at = base + self.offset;
        match self.kind {
            FieldType::Signed => peek::<i16, H>(host, at).into(),
            FieldType::Unsigned | FieldType::Forth => peek::<u16, H>(host, at).into(),
            FieldType::Long | FieldType::Pointer => peek::<u32, H>(host, at).into(),
        }
    }

    /// Stores any value that fits its width, whether read as signed or as unsigned.
    pub fn set<H: Host + ?Sized>(&self, host: &mut H, base: ChipAddr, value: i64) -> Result {
        let bits = 8 * self.kind.size();
        require((-1 << (bits - 1)..1 << bits).contains(&value), || {
            format!("{value} does not fit the {bits} bits of {}", self.name)
        })?;
        if bits == 16 {
            poke(host, base + self.offset, value as u16);
        } else {
            poke(host, base + self.offset, value as u32);
        }
        Ok(())
    }
}

impl Layout {
    /// SpriteCtrl and SpriteAnim.
    pub const ALL: &[Self] = &[SpriteCtrl::LAYOUT, AnimCtrl::LAYOUT];

    /// The structure with exactly that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|layout| layout.name == name)
    }

    /// The field with exactly that name.
    pub fn field(&self, name: &str) -> Option<&'static FieldInfo> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Offsets, types and names, separated by tabs.
    pub fn to_tsv(&self) -> String {
        let rows = self.lines(|f| format!("{}\t{}\t{}", f.offset, f.kind.in_manual(), f.name));
        format!("offset\ttype\tname\n{rows}")
    }

    /// An include file of `equ` lines for a 68000 assembler.
    pub fn to_asm(&self) -> String {
        let Self { name, size, .. } = self;
        let equ = |field: &str, value| format!("{:<28}equ\t{value}", format!("{name}_{field}"));
        let rows = self.lines(|f| format!("{}\t; {}", equ(f.name, f.offset), f.kind.in_manual()));
        format!("* Offsets of the fields of {name}.\n{rows}{}\n", equ("SIZEOF", *size))
    }

    /// A C header with the structure and its offsets.
    pub fn to_c(&self) -> String {
        let Self { name, size, .. } = self;
        let guard = format!("BLITBOB_{}_H", name.to_uppercase());
        let members =
            self.lines(|f| format!("    {} {}; /* {} */", f.kind.in_c(), f.name, f.meaning));
        let offsets = self.lines(|f| format!("#define {name}_{} {}", f.name, f.offset));
        format!(
            "/* {name} as it lies in chip RAM: big-endian, with 32-bit addresses. */\n\
             #ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n\n\
             #pragma pack(push, 2)\ntypedef struct {name} {{\n{members}}} {name};\n\
             #pragma pack(pop)\n\n{offsets}#define {name}_SIZEOF {size}\n\n#endif\n"
        )
    }

    fn lines(&self, line: impl Fn(&FieldInfo) -> String) -> String {
        self.fields.iter().map(|field| line(field) + "\n").collect()
    }
}
