//! Helping with a word that is not in the dictionary.

use blitbob_helios::Layout;

use crate::Fault;
use crate::vm::Vm;

/// A word of HeliOS that we lack.
const UNSUPPORTED: &str = "SHOWTIMING";
/// The prefix of the symbols of a structure of which we have only some fields.
const UNSUPPORTED_SYMBOLS: &str = "SliceControl_";

/// Words of other Forths, and how this one spells them.
const SPELLINGS: [(&str, &str); 17] = [
    ("2DUP", "DDUP"),
    ("2DROP", "DDROP"),
    ("2SWAP", "DSWAP"),
    ("2OVER", "DOVER"),
    ("2@", "D@"),
    ("R@", "I"),
    ("S>D", "S->D"),
    ("NOT", "0="),
    ("TRUE", "1"),
    ("FALSE", "0"),
    ("ENDIF", "THEN"),
    ("RECURSE", "MYSELF"),
    ("[']", "FIND"),
    ("CELLS", "2*"),
    ("LSHIFT", "LSL"),
    ("RSHIFT", "LSR"),
    ("S\"", "\""),
];

impl Vm<'_> {
    /// The fault for the latest token.
    pub fn unknown(&self) -> Fault {
        let token = self.token.to_ascii_uppercase();
        if token == UNSUPPORTED || self.token.starts_with(UNSUPPORTED_SYMBOLS) {
            return Fault::Unsupported;
        }
        let spelling = SPELLINGS.iter().find(|pair| pair.0 == token).map(|pair| pair.1.to_owned());
        Fault::Unknown { nearest: spelling.or_else(|| self.nearest(&token)) }
    }

    fn nearest(&self, token: &str) -> Option<String> {
        let symbols = Layout::ALL.iter().flat_map(|layout| {
            layout.fields.iter().map(|field| format!("{}_{}", layout.name, field.name))
        });
        let symbols =
            symbols.chain(crate::symbols::DISPLAY.iter().map(|(name, _)| (*name).to_owned()));
        let most = token.len().div_ceil(4).min(3);
        let known = self.headers().map(|header| self.name_text(header)).chain(symbols);
        let near = known.filter(|word| word.len().abs_diff(token.len()) <= most);
        let scored =
            near.map(|word| (strsim::osa_distance(token, &word.to_ascii_uppercase()), word));
        scored.min().filter(|best| best.0 <= most).map(|best| best.1)
    }
}
