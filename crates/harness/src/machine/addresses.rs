//! Addresses as scenes write them, and the numbers in memory there.

use super::Machine;
use super::capture;
use crate::Invalid;
use crate::invalid::unknown;
use crate::limits::MAX_OPERATORS;
use crate::{Address, Error, Result};

/// Decimal, or hexadecimal after `0x` or `$`.
fn number(text: &str) -> Option<u32> {
    let hexadecimal = ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix));
    hexadecimal.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

/// The address that a text spells: a number, a bitmap or a symbol, or `*` and one of those for
/// the pointer stored there; then perhaps `+` or `-` and a number. Parentheses group.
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
        let bytes = number(offset).ok_or_else(|| Error::from(Invalid::Offset(offset.into())))?;
        return Ok(base + if text[at..].starts_with('-') { bytes.wrapping_neg() } else { bytes });
    }
    if let Some(pointer) = text.strip_prefix('*') {
        return number_at(machine, address(machine, pointer)?, 4).map(Address);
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
    Ok(())
}
