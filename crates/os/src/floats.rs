//! mathffp.library and mathtrans.library.
//!
//! A number has a mantissa from 0.5 to 1 in bits 31 to 8, its sign in bit 7, and its exponent plus
//! 64 in bits 6 to 0. Zero is all zeros. Each result is the nearest number to the true one, a tie
//! going away from zero. The ROM's last bit may differ.

use crate::Result;
use crate::call::{Answer, Call};
use crate::functions::{MathFfp, MathTrans};

const SIGN: u32 = 0x80;
const LARGEST: u32 = 0xFFFF_FF7F;
// The flags.
const N: u16 = 8;
const Z: u16 = 4;
const V: u16 = 2;
const C: u16 = 1;

fn decode(number: u32) -> f64 {
    let size = libm::scalbn(f64::from(number >> 8), (number & 0x7F) as i32 - 64 - 24);
    if number & SIGN == 0 { size } else { -size }
}

/// Nothing, if it is too large or is no number.
fn encode(value: f64) -> Option<u32> {
    let (fraction, exponent) = libm::frexp(Some(value.abs()).filter(|it| it.is_finite())?);
    let mantissa = libm::scalbn(fraction, 24).round() as u32;
    let carry = mantissa >> 24;
    match exponent + 64 + carry as i32 {
        _ if mantissa == 0 => Some(0),
        ..0 => Some(0),
        exponent @ ..128 => {
            Some(mantissa >> carry << 8 | if value < 0.0 { SIGN } else { 0 } | exponent as u32)
        }
        _ => None,
    }
}

fn finish(call: &mut Call, result: u32, flags: u16) -> Answer {
    call.cpu.registers[0] = result;
    call.cpu.sr = call.cpu.sr & !(N | Z | V | C) | flags;
    Answer::Set
}

fn flags_of(value: f64) -> u16 {
    if value < 0.0 {
        N
    } else if value == 0.0 {
        Z
    } else {
        0
    }
}

/// Too large a result is the largest of its sign, and no number is zero. Both set V.
fn number(call: &mut Call, value: f64) -> Answer {
    let instead = if value.is_nan() { 0 } else { LARGEST | if value < 0.0 { SIGN } else { 0 } };
    let (result, overflow) = encode(value).map_or((instead, V), |result| (result, 0));
    finish(call, result, flags_of(decode(result)) | overflow)
}

pub(crate) fn basic(call: &mut Call, function: MathFfp) -> Result<Answer> {
    let (first, second) = (decode(call.d(0)), decode(call.d(1)));
    let sign = |value: f64| (i32::from(value > 0.0) - i32::from(value < 0.0)) as u32;
    let value = match function {
        MathFfp::SPFix => {
            let whole = first as i32;
            let overflow = if first.abs() > f64::from(i32::MAX) + 1.0 || first > f64::from(i32::MAX)
            {
                V
            } else {
                0
            };
            return Ok(finish(call, whole as u32, flags_of(whole.into()) | overflow));
        }
        // The flags are those of `cmp d1,d0`, and the result says whether D1 is the greater.
        MathFfp::SPCmp => {
            let borrow = if first < second { C } else { 0 };
            return Ok(finish(call, sign(second - first), flags_of(first - second) | borrow));
        }
        MathFfp::SPTst => return Ok(finish(call, sign(second), flags_of(second))),
        MathFfp::SPDiv if second == 0.0 => return Err(call.refuse("division by zero")),
        MathFfp::SPFlt => f64::from(call.d(0) as i32),
        MathFfp::SPAbs => first.abs(),
        MathFfp::SPNeg => -first,
        MathFfp::SPAdd => first + second,
        MathFfp::SPSub => first - second,
        MathFfp::SPMul => first * second,
        MathFfp::SPDiv => first / second,
        MathFfp::SPFloor => first.floor(),
        MathFfp::SPCeil => first.ceil(),
    };
    Ok(number(call, value))
}

/// `libm` gives the same bits on every host.
pub(crate) fn transcendental(call: &mut Call, function: MathTrans) -> Answer {
    let argument = decode(call.d(0));
    let value = match function {
        MathTrans::SPTieee => return finish(call, (argument as f32).to_bits(), flags_of(argument)),
        MathTrans::SPFieee => f32::from_bits(call.d(0)).into(),
        MathTrans::SPSincos => {
            let cosine = encode(libm::cos(argument)).unwrap_or(0);
            call.memory.set_long(blitbob_system::Address(call.d(1)), cosine);
            libm::sin(argument)
        }
        MathTrans::SPAtan => libm::atan(argument),
        MathTrans::SPSin => libm::sin(argument),
        MathTrans::SPCos => libm::cos(argument),
        MathTrans::SPTan => libm::tan(argument),
        MathTrans::SPSinh => libm::sinh(argument),
        MathTrans::SPCosh => libm::cosh(argument),
        MathTrans::SPTanh => libm::tanh(argument),
        MathTrans::SPExp => libm::exp(argument),
        MathTrans::SPLog => libm::log(argument),
        MathTrans::SPLog10 => libm::log10(argument),
        MathTrans::SPPow => libm::pow(argument, decode(call.d(1))),
        MathTrans::SPSqrt => libm::sqrt(argument),
        MathTrans::SPAsin => libm::asin(argument),
        MathTrans::SPAcos => libm::acos(argument),
    };
    number(call, value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_the_bits_that_are_worked_out_by_hand() {
        // 1 is 0.5 x 2, 10 is 0.625 x 16, and a third is 0.AAAAAA... x 1/2, rounded up.
        for (value, bits) in [
            (0.0, 0),
            (1.0, 0x8000_0041),
            (-1.0, 0x8000_00C1),
            (10.0, 0xA000_0044),
            (0.25, 0x8000_003F),
        ] {
            assert_eq!(encode(value), Some(bits));
            assert_eq!(decode(bits).to_bits(), value.to_bits());
        }
        assert_eq!(encode(1.0 / 3.0), Some(0xAAAA_AB3F));
        assert_eq!(encode(std::f64::consts::PI), Some(0xC90F_DB42));
        assert_eq!(encode(f64::from(0x01FF_FFFF)), Some(0x8000_005A), "the rounding carries");
        assert_eq!((encode(1e19), encode(1e-21), encode(f64::NAN)), (None, Some(0), None));
    }
}
