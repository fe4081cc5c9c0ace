//! Arithmetic, logic and comparisons. Results wrap, division truncates, and true is 1.

use super::{D, N, U, Ud};
use crate::Fault;
use crate::error::Result;

/// The remainder and the quotient, each cut to a cell.
fn divide(dividend: impl Into<i64>, divisor: impl Into<i64>) -> Result<(N, N)> {
    let (dividend, divisor) = (dividend.into(), divisor.into());
    let quotient = dividend.checked_div(divisor).ok_or(Fault::DivisionByZero)?;
    Ok(((dividend % divisor) as N, quotient as N))
}

fn product(a: N, b: N) -> D {
    D::from(a) * D::from(b)
}

/// A double with one bit set; none if the number is too high.
fn bit(number: U) -> Ud {
    1u32.unbounded_shl(number.into())
}

words! { WORDS, vm, 0;
    "+" (a: N, b: N) => a.wrapping_add(b);
    "-" (a: N, b: N) => a.wrapping_sub(b);
    "*" (a: N, b: N) => a.wrapping_mul(b);
    "/" (a: N, b: N) => divide(a, b)?.1;
    "MOD" (a: N, b: N) => divide(a, b)?.0;
    "/MOD" (a: N, b: N) => divide(a, b)?;
    "MAX" (a: N, b: N) => a.max(b);
    "MIN" (a: N, b: N) => a.min(b);
    "NEGATE" (a: N) => a.wrapping_neg();
    "ABS" (a: N) => a.wrapping_abs();
    "1+" (a: N) => a.wrapping_add(1);
    "1-" (a: N) => a.wrapping_sub(1);
    "2+" (a: N) => a.wrapping_add(2);
    "2-" (a: N) => a.wrapping_sub(2);
    "2*" (a: N) => a << 1;
    "4*" (a: N) => a << 2;
    "2/" (a: N) => a >> 1;
    "4/" (a: N) => a >> 2;

    "S->D" (a: N) => D::from(a);
    "D+" (a: D, b: D) => a.wrapping_add(b);
    "D-" (a: D, b: D) => a.wrapping_sub(b);
    "DMAX" (a: D, b: D) => a.max(b);
    "DMIN" (a: D, b: D) => a.min(b);
    "DNEGATE" (a: D) => a.wrapping_neg();
    "DABS" (a: D) => a.wrapping_abs();
    "D1+" (a: D) => a.wrapping_add(1);
    "D1-" (a: D) => a.wrapping_sub(1);
    "D2+" (a: D) => a.wrapping_add(2);
    "D2-" (a: D) => a.wrapping_sub(2);
    "D2*" (a: D) => a << 1;
    "D4*" (a: D) => a << 2;
    "D2/" (a: D) => a >> 1;
    "D4/" (a: D) => a >> 2;

    "*/" (a: N, b: N, c: N) => divide(product(a, b), c)?.1;
    "*/MOD" (a: N, b: N, c: N) => divide(product(a, b), c)?;
    "M*" (a: N, b: N) => product(a, b);
    "U*" (a: U, b: U) => Ud::from(a) * Ud::from(b);
    "M+" (a: D, b: N) => a.wrapping_add(b.into());
    "M-" (a: D, b: N) => a.wrapping_sub(b.into());
    "M/" (a: D, b: N) => divide(a, b)?.1;
    "U/" (a: Ud, b: U) => divide(a, b)?.1;
    "M/MOD" (a: D, b: N) => divide(a, b)?;
    "U/MOD" (a: Ud, b: U) => divide(a, b)?;

    "AND" (a: U, b: U) => a & b;
    "OR" (a: U, b: U) => a | b;
    "XOR" (a: U, b: U) => a ^ b;
    "DAND" (a: Ud, b: Ud) => a & b;
    "DOR" (a: Ud, b: Ud) => a | b;
    "DXOR" (a: Ud, b: Ud) => a ^ b;
    "LSL" (a: U, by: U) => a.unbounded_shl(by.into());
    "LSR" (a: U, by: U) => a.unbounded_shr(by.into());
    "ASR" (a: N, by: U) => a.unbounded_shr(by.into());
    "ASL" (a: N, by: U) => {
        let shifted = a.unbounded_shl(by.into());
        (shifted, (shifted < 0) != (a < 0))
    };
    "DLSL" (a: Ud, by: U) => a.unbounded_shl(by.into());
    "DLSR" (a: Ud, by: U) => a.unbounded_shr(by.into());
    "DASR" (a: D, by: U) => a.unbounded_shr(by.into());
    "BTST" (a: U, number: U) => (a, a & bit(number) as U != 0);
    "BSET" (a: U, number: U) => a | bit(number) as U;
    "BCLR" (a: U, number: U) => a & !bit(number) as U;
    "DBTST" (a: Ud, number: U) => (a, a & bit(number) != 0);
    "DBSET" (a: Ud, number: U) => a | bit(number);
    "DBCLR" (a: Ud, number: U) => a & !bit(number);

    "=" (a: N, b: N) => a == b;
    "<>" (a: N, b: N) => a != b;
    "<" (a: N, b: N) => a < b;
    ">" (a: N, b: N) => a > b;
    "<=" (a: N, b: N) => a <= b;
    ">=" (a: N, b: N) => a >= b;
    "U<" (a: U, b: U) => a < b;
    "U>" (a: U, b: U) => a > b;
    "U<=" (a: U, b: U) => a <= b;
    "U>=" (a: U, b: U) => a >= b;
    "0=" (a: N) => a == 0;
    "0<" (a: N) => a < 0;
    "0>" (a: N) => a > 0;
    "0<>" (a: N) => a != 0;
    "WITHIN" (a: N, low: N, high: N) => (low..=high).contains(&a);
    "D=" (a: D, b: D) => a == b;
    "D<>" (a: D, b: D) => a != b;
    "D<" (a: D, b: D) => a < b;
    "D>" (a: D, b: D) => a > b;
    "D<=" (a: D, b: D) => a <= b;
    "D>=" (a: D, b: D) => a >= b;
    "DU<" (a: Ud, b: Ud) => a < b;
    "DU>" (a: Ud, b: Ud) => a > b;
    "DU<=" (a: Ud, b: Ud) => a <= b;
    "DU>=" (a: Ud, b: Ud) => a >= b;
    "D0=" (a: D) => a == 0;
    "D0<" (a: D) => a < 0;
    "D0>" (a: D) => a > 0;
    "D0<>" (a: D) => a != 0;
    "DWITHIN" (a: D, low: D, high: D) => (low..=high).contains(&a);
}
