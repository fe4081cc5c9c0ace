//! The offsets of structures' members, from DWARF.

use std::collections::BTreeSet;

use gimli::{AttributeValue, BigEndian, Dwarf, EndianSlice, Operation, UnitOffset, UnitRef};

type Bytes<'a> = EndianSlice<'a, BigEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// Structures within structures are followed so far.
const DEEPEST: usize = 3;
const LONGEST_TYPEDEF_CHAIN: usize = 16;
/// Entries that are looked at in one file.
const MOST_VISITS: usize = 1 << 20;

/// Each as `Player.x` for a type, and as `player.x` for a variable.
pub(crate) fn offsets(dwarf: &Dwarf<Bytes>) -> gimli::Result<BTreeSet<(String, u32)>> {
    let mut walk = Walk { found: BTreeSet::new(), visits: 0 };
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        let unit = dwarf.unit(header)?;
        let unit = unit.unit_ref(dwarf);
        let mut tree = unit.entries_tree(None)?;
        let mut top_level = tree.root()?.children();
        while let Some(node) = top_level.next()? {
            if let Some(name) = name_of(unit, node.entry()) {
                walk.add_members(unit, node.entry().offset(), (&name, 0), 1)?;
            }
        }
    }
    Ok(walk.found)
}

struct Walk {
    found: BTreeSet<(String, u32)>,
    visits: usize,
}

impl Walk {
    /// Adds those of a type, a variable or a member, which has this name and offset.
    fn add_members(
        &mut self,
        unit: UnitRef<Bytes>,
        entry: UnitOffset,
        (path, base): (&str, u32),
        depth: usize,
    ) -> gimli::Result<()> {
        let Some(structure) = structure_of(unit, entry).filter(|_| depth <= DEEPEST) else {
            return Ok(());
        };
        let mut tree = unit.entries_tree(Some(structure))?;
        let mut members = tree.root()?.children();
        while let Some(node) = members.next()?.filter(|_| self.visits < MOST_VISITS) {
            self.visits += 1;
            let member = node.entry();
            if let Some((name, offset)) = name_of(unit, member).zip(offset_of(unit, member)) {
                let (path, offset) = (format!("{path}.{name}"), base.wrapping_add(offset));
                self.add_members(unit, member.offset(), (&path, offset), depth + 1)?;
                self.found.insert((path, offset));
            }
        }
        Ok(())
    }
}

fn name_of<'a>(unit: UnitRef<Bytes<'a>>, entry: &Entry<'a>) -> Option<String> {
    Some(crate::text(unit.attr_string(entry.attr_value(gimli::DW_AT_name)?).ok()?.slice()))
}

/// The structure that an entry is, or has for its type.
fn structure_of(unit: UnitRef<Bytes>, mut at: UnitOffset) -> Option<UnitOffset> {
    for _ in 0..LONGEST_TYPEDEF_CHAIN {
        let entry = unit.entry(at).ok()?;
        match (entry.tag(), entry.attr_value(gimli::DW_AT_type)) {
            (
                gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type,
                _,
            ) => {
                return Some(at);
            }
            (
                gimli::DW_TAG_variable
                | gimli::DW_TAG_member
                | gimli::DW_TAG_typedef
                | gimli::DW_TAG_const_type
                | gimli::DW_TAG_volatile_type,
                Some(AttributeValue::UnitRef(next)),
            ) => at = next,
            _ => return None,
        }
    }
    None
}

/// A bit field has none.
fn offset_of<'a>(unit: UnitRef<Bytes<'a>>, member: &Entry<'a>) -> Option<u32> {
    if member.tag() != gimli::DW_TAG_member || member.attr_value(gimli::DW_AT_bit_size).is_some() {
        return None;
    }
    // A union's members have no location, and DWARF 2 gives it as a sum.
    let Some(location) = member.attr_value(gimli::DW_AT_data_member_location) else {
        return Some(0);
    };
    let sum = || match location.exprloc_value()?.operations(unit.encoding()).next() {
        Ok(Some(Operation::PlusConstant { value })) => Some(value),
        _ => None,
    };
    location.udata_value().or_else(sum)?.try_into().ok()
}
