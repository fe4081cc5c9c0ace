//! Addresses as scenes write them, and the numbers in memory there.

use super::Machine;
use super::capture;
use crate::Invalid;
use crate::invalid::unknown;
use crate::limits::MAX_OPERATORS;
use crate::{Address, Error, Result};
use blitbob_program::HunkKind;
use std::collections::BTreeSet;

/// Decimal, or hexadecimal after `0x` or `$`.
pub(crate) fn number(text: &str) -> Option<u32> {
    let hexadecimal = ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix));
    hexadecimal.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

/// The address that a text spells: a number, a bitmap or a symbol, or `*` and one of those for
/// the pointer stored there; then perhaps `+` or `-` and a number or a named offset.
/// Parentheses group, and `player.x` is a member of a structure.
pub(crate) fn address(machine: &Machine, text: &str) -> Result<Address> {
    if text.matches(['(', '*', '+', '-']).count() > MAX_OPERATORS {
        return Err(Invalid::LongAddress.into());
    }
    let text = text.trim();
    if let Some(address) = number(text) {
        return Ok(Address(address));
    } else if let Some(address) = named_address(machine, text)? {
        return Ok(address);
    }
    if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        return address(machine, inner);
    }
    if let Some(at) = text.rfind(['+', '-']).filter(|&at| at > 0 && !text.ends_with(')')) {
        let (base, offset) = (address(machine, &text[..at])?, text[at + 1..].trim());
        let bytes = number(offset).map_or_else(|| named_offset(machine, offset), Ok)?;
        return Ok(base + if text[at..].starts_with('-') { bytes.wrapping_neg() } else { bytes });
    }
    if let Some(pointer) = text.strip_prefix('*') {
        return number_at(machine, address(machine, pointer)?, 4).map(Address);
    }
    if let Some((variable, _)) = text.split_once('.')
        && let Some(base) = named_address(machine, variable)?
    {
        return Ok(base + named_offset(machine, text)?);
    }
    let (buffers, symbols) = (
        capture::buffers(machine)?,
        machine.names().0.into_iter().flat_map(blitbob_program::Symbols::names),
    );
    let mut symbols = symbols.peekable();
    let kind = if symbols.peek().is_some() { "symbol or bitmap" } else { "slice or bitmap" };
    let lacks_symbols = machine.os.is_some() && symbols.peek().is_none();
    let unknown = unknown(kind, text, symbols.chain(buffers.iter().map(|it| it.name.as_str())));
    Err(if lacks_symbols { Invalid::NoSymbols(unknown) } else { unknown.into() }.into())
}

fn named_offset(machine: &Machine, name: &str) -> Result<u32> {
    let all = || machine.names().0.into_iter().flat_map(blitbob_program::Symbols::offsets);
    let named: BTreeSet<_> = all().filter(|it| it.0 == name).map(|(_, offset)| offset).collect();
    match (named.first(), named.len()) {
        (Some(&offset), 1) => Ok(offset),
        (Some(_), _) => Err(Invalid::AmbiguousOffset(name.into()).into()),
        _ if all().next().is_none() => Err(Invalid::Offset(name.into()).into()),
        _ => Err(Invalid::from(unknown("offset", name, all().map(|(name, _)| name))).into()),
    }
}

fn named_address(machine: &Machine, name: &str) -> Result<Option<Address>> {
    if let Some(declared) = machine.declared.iter().find(|buffer| buffer.name == name) {
        return Ok(Some(declared.planes[0].into()));
    }
    let symbol = machine.names().0.map_or(Ok(None), |symbols| symbols.find(name))?;
    Ok(symbol.or_else(|| Some(capture::buffer(machine, Some(name)).ok()?.planes[0].into())))
}

/// Refuses a name that is not a routine's own, and so would match no instruction.
pub(crate) fn check_routine(machine: &Machine, name: &str) -> Result {
    let address = address(machine, name)?;
    match machine.names().place(address).symbol {
        Some((_, 0)) if machine.symbol(name) == Some(address) => Ok(()),
        _ => Err(Invalid::NotARoutine(name.into()).into()),
    }
}

/// Refuses a place that the 68000 could never reach, or that is surely data.
pub(crate) fn check_code(machine: &Machine, place: &str) -> Result {
    let address = address(machine, place)?;
    let section = machine.names().0.and_then(|symbols| symbols.section(address));
    let is_data = section.is_some_and(|it| it.kind == HunkKind::Bss) || address.0 % 2 == 1;
    if is_data { Err(Invalid::NotARoutine(place.into()).into()) } else { Ok(()) }
}

/// The unsigned number in `bytes` bytes of any memory.
pub(crate) fn number_at(machine: &Machine, address: Address, bytes: usize) -> Result<u32> {
    let number = machine.amiga.peek().number(address, bytes);
    number.ok_or_else(|| Error::from(Invalid::NoMemory(address)))
}

/// Copies bytes into any RAM.
pub(crate) fn store(machine: &mut Machine, address: Address, bytes: &[u8]) -> Result {
    // The error for chip RAM says where that ends.
    if address < Address::CHIP_END || machine.memory().store(address, bytes).is_none() {
        machine.load(blitbob_blitter::ChipAddr(address.0), bytes)?;
    }
    machine.probes.given(&(address..address + bytes.len() as u32));
    Ok(())
}
