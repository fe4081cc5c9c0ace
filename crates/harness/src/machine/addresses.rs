//! Addresses as scenes write them, and the numbers in memory there.

use blitbob_blitter::ChipAddr;

use super::Machine;
use crate::error::unknown;
use crate::{Error, Result};

const MOST_OPERATORS: usize = 32;

/// Decimal, or hexadecimal after `0x` or `$`.
fn number(text: &str) -> Option<u32> {
    let hexadecimal = ["0x", "0X", "$"].iter().find_map(|prefix| text.strip_prefix(prefix));
    hexadecimal.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

impl Machine {
    /// The address that a text spells: a number, a bitmap or a symbol, or `*` and one of those for
    /// the pointer stored there; then perhaps `+` or `-` and a number. Parentheses group.
    pub(crate) fn address(&self, text: &str) -> Result<ChipAddr> {
        if text.matches(['(', '*', '+', '-']).count() > MOST_OPERATORS {
            return Err(Error::Argument(format!(
                "an address has at most {MOST_OPERATORS} operators"
            )));
        }
        let text = text.trim();
        if let Some(address) = number(text) {
            return Ok(ChipAddr(address));
        } else if let Some(address) = self.named_address(text)? {
            return Ok(address);
        }
        if let Some(inner) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            return self.address(inner);
        }
        if let Some(at) = text.rfind(['+', '-']).filter(|&at| at > 0 && !text.ends_with(')')) {
            let (base, offset) = (self.address(&text[..at])?, text[at + 1..].trim());
            let bytes = number(offset)
                .ok_or_else(|| Error::Argument(format!("`{offset}` is not a number of bytes")))?;
            return Ok(
                base + if text[at..].starts_with('-') { bytes.wrapping_neg() } else { bytes }
            );
        }
        if let Some(pointer) = text.strip_prefix('*') {
            return self.number_at(self.address(pointer)?, 4).map(ChipAddr);
        }
        let (buffers, symbols) =
            (self.buffers()?, self.symbols().into_iter().flat_map(blitbob_program::Symbols::names));
        let mut symbols = symbols.peekable();
        let kind = if symbols.peek().is_some() { "symbol or bitmap" } else { "slice or bitmap" };
        let why = match &self.os {
            Some(_) if symbols.peek().is_none() => {
                "; no symbols are loaded: the program was built without them, is packed, or has yet to be read from its disk"
            }
            _ => "",
        };
        Err(Error::Argument(
            unknown(kind, text, symbols.chain(buffers.iter().map(crate::Buffer::name))) + why,
        ))
    }

    fn named_address(&self, name: &str) -> Result<Option<ChipAddr>> {
        if let Some(declared) = self.declared.iter().find(|buffer| buffer.name == name) {
            return Ok(Some(declared.planes[0]));
        }
        let symbol = self.symbols().map_or(Ok(None), |symbols| symbols.find(name))?;
        Ok(symbol.or_else(|| Some(self.buffer(Some(name)).ok()?.planes[0])))
    }

    /// Refuses a name that is not a routine's own, and so would match no instruction.
    pub(crate) fn check_routine(&self, name: &str) -> Result {
        let address = self.address(name)?;
        match self.place(address).symbol {
            Some((_, 0)) if self.symbol(name) == Some(address) => Ok(()),
            _ => Err(Error::Argument(format!("`{name}` is not the symbol of a routine"))),
        }
    }

    /// The unsigned number in `bytes` bytes of any memory.
    pub(crate) fn number_at(&self, address: ChipAddr, bytes: usize) -> Result<u32> {
        let number = self.board.number(&self.chips, address, bytes);
        number.ok_or_else(|| Error::Argument(format!("there is no memory at {address}")))
    }

    /// Copies bytes into any RAM.
    pub(crate) fn store(&mut self, address: ChipAddr, bytes: &[u8]) -> Result {
        // The error for chip RAM says where that ends.
        if address.0 < 0x20_0000 || self.memory().store(address, bytes).is_none() {
            self.load(address, bytes)?;
        }
        Ok(())
    }
}
