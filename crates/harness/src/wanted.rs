//! What a number in memory should be: a value, a comparison or a range.

use std::fmt;
use std::ops::RangeInclusive;

use crate::Invalid;
use crate::machine::addresses;

/// The values that a byte, a word or a long may hold.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    pub bytes: usize,
    values: RangeInclusive<i64>,
    /// It must not be one of those.
    is_inverted: bool,
    is_signed: bool,
    text: String,
}

fn number(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    Some(sign * i64::from(addresses::number(digits)?))
}

impl Wanted {
    /// Reads `5`, `!= 5`, `< 5`, `<= 5`, `> 5`, `>= 5` or `1..5`, which has both its ends.
    ///
    /// Memory is taken to be signed unless a number here is too large for that.
    pub fn parse(bytes: usize, text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let operand = text.trim_start_matches(['<', '>', '=', '!']);
        let operator = &text[..text.len() - operand.len()];
        let (first, last) =
            operand.split_once("..").filter(|_| operator.is_empty()).unwrap_or((operand, operand));
        let misspelt = || Invalid::Comparison(text.into());
        let (first, last) =
            number(first).zip(number(last.trim_start_matches('='))).ok_or_else(misspelt)?;

        let half = 1 << (8 * bytes - 1);
        let is_equality = matches!(operator, "" | "==" | "!=") && first == last;
        let is_signed = if is_equality { first < 0 } else { first.max(last) < half };
        let all = if is_signed { -half..=half - 1 } else { 0..=2 * half - 1 };
        if let Some(value) = [first, last].into_iter().find(|value| !all.contains(value)) {
            return Err(Invalid::Width { value, bits: 8 * bytes });
        }
        let values = match operator {
            "" | "==" | "!=" => first..=last,
            "<" => *all.start()..=first - 1,
            "<=" => *all.start()..=first,
            ">" => first + 1..=*all.end(),
            ">=" => first..=*all.end(),
            _ => return Err(misspelt()),
        };
        if values.is_empty() || values == all {
            return Err(Invalid::Foregone(text.into()));
        }
        Ok(Self { bytes, values, is_inverted: operator == "!=", is_signed, text: text.into() })
    }

    /// The number that these bits are.
    pub fn value_of(&self, bits: u32) -> i64 {
        let spare = 32 - 8 * self.bytes;
        if self.is_signed { ((bits << spare) as i32 >> spare).into() } else { bits.into() }
    }

    pub fn allows(&self, bits: u32) -> bool {
        self.values.contains(&self.value_of(bits)) != self.is_inverted
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::Wanted;

    fn allowed_bytes(text: &str) -> Vec<u32> {
        let wanted = Wanted::parse(1, text).unwrap();
        [0, 1, 5, 127, 128, 200, 255].into_iter().filter(|&bits| wanted.allows(bits)).collect()
    }

    #[test]
    fn memory_is_signed_unless_a_bound_is_too_large() {
        assert_eq!(allowed_bytes("> 0"), [1, 5, 127]);
        assert_eq!(allowed_bytes("< 0"), [128, 200, 255]);
        assert_eq!(allowed_bytes("-1..1"), [0, 1, 255]);
        assert_eq!(allowed_bytes("5..$C8"), [5, 127, 128, 200]);
        assert_eq!(allowed_bytes(">=200"), [200, 255]);
        assert_eq!(allowed_bytes("!= -1"), [0, 1, 5, 127, 128, 200]);
        assert_eq!(allowed_bytes("255"), allowed_bytes("== -1"));
    }

    #[test]
    fn what_is_misspelt_or_cannot_fail_is_refused() {
        for text in ["", "=> 3", "< 1..2", "three", "9..1", "0..255", "<= 255", "256", "-1..200"] {
            assert!(Wanted::parse(1, text).is_err(), "{text}");
        }
    }
}
