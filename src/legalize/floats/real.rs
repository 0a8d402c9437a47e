//! A float taken apart into integers, and rounded back into any format.

use super::encoding::{exponent_field, is_nan, is_negative, magnitude, with_bits};
use crate::ir::{Builder, Format, IntCond, Op, Rounding, Value, mask};

/// `significand * 2^exponent`, with a sign, unless a predicate says otherwise. NaN overrules infinity.
///
/// The significand has any width. Its lowest bit may be sticky: set to stand for further bits that were dropped.
/// That rounds as the exact value does, provided that it lies at least two places below the last bit kept.
#[derive(Clone, Copy)]
pub struct Real {
    pub is_negative: Value,
    /// 32 bits wide.
    pub exponent: Value,
    pub significand: Value,
    pub is_infinite: Value,
    pub is_nan: Value,
}

/// The width in which a format's significand is handled. It has at least eight bits to spare.
pub fn working_bits(format: Format) -> u16 {
    format.bits().max(32)
}

impl Real {
    pub fn unpack(b: &mut Builder, format: Format, x: Value) -> Self {
        let (field, fraction) = (exponent_field(b, format, x), with_bits(b, Op::And, x, format.leading_bit() - 1));
        let fraction = b.resize(Op::ZExt, fraction, working_bits(format));
        let (is_normal, normal) =
            (b.cmp_const(IntCond::Ne, field, 0), with_bits(b, Op::Or, fraction, format.leading_bit()));
        let (biased, magnitude) = (b.binary_const(Op::UMax, field, 1), magnitude(b, format, x));
        Self {
            is_negative: is_negative(b, x),
            exponent: b.binary_const(Op::Sub, biased, format.bias() + i64::from(format.fraction_bits())),
            significand: b.select(is_normal, normal, fraction),
            is_infinite: with_bits(b, Op::Cmp(IntCond::Eq), magnitude, format.infinity()),
            is_nan: is_nan(b, format, x),
        }
    }

    /// Unpacks a float so that even a subnormal's significand starts at the format's leading bit.
    pub fn normalized(b: &mut Builder, format: Format, x: Value) -> Self {
        let real = Self::unpack(b, format, x);
        let zeros = b.emit(Op::LeadingZeros, 32, &[real.significand]);
        let places = b.binary_const(Op::Sub, zeros, (working_bits(format) - format.precision()).into());
        real.shifted_left(b, places)
    }

    pub fn of_integer(b: &mut Builder, signed: bool, x: Value) -> Self {
        let (never, exponent) = (b.constant(1, 0), b.constant(32, 0));
        let (is_negative, significand) =
            if signed { (is_negative(b, x), b.emit(Op::Abs, b.bits(x), &[x])) } else { (never, x) };
        Self { is_negative, exponent, significand, is_infinite: never, is_nan: never }
    }

    pub fn is_zero(self, b: &mut Builder) -> Value {
        b.cmp_const(IntCond::Eq, self.significand, 0)
    }

    /// The same number, with a significand of at least `bits`.
    pub fn widened(self, b: &mut Builder, bits: u16) -> Self {
        Self { significand: b.resize(Op::ZExt, self.significand, bits.max(b.bits(self.significand))), ..self }
    }

    /// The same number, with its significand further up.
    pub fn shifted_left(self, b: &mut Builder, places: Value) -> Self {
        Self {
            significand: b.binary(Op::Shl, self.significand, places),
            exponent: b.sub(self.exponent, places),
            ..self
        }
    }

    pub fn round(self, b: &mut Builder, format: Format, rounding: Rounding) -> Value {
        let (finite, is_zero) = (self.round_magnitude(b, format, rounding), self.is_zero(b));
        let mut constant = |bits| b.constant_u128(format.bits(), bits);
        let [zero, infinity, nan, sign] = [0, format.infinity(), format.nan(), format.sign_bit()].map(&mut constant);
        let exceptions = [(is_zero, zero), (self.is_infinite, infinity), (self.is_nan, nan)];
        let magnitude = exceptions.into_iter().fold(finite, |usual, (applies, value)| b.select(applies, value, usual));
        let sign = b.select(self.is_negative, sign, zero);
        b.or(magnitude, sign)
    }

    /// The encoding of a magnitude that is finite and not zero.
    fn round_magnitude(self, b: &mut Builder, format: Format, rounding: Rounding) -> Value {
        let (bits, own_bits) = (working_bits(format), b.bits(self.significand));
        let wide = self.widened(b, bits);
        let zeros = b.emit(Op::LeadingZeros, 32, &[wide.significand]);
        let top = wide.shifted_left(b, zeros);
        let mut significand = upper_bits(b, top.significand, bits);
        // One less than the biased exponent, since the leading bit is added to it in the end.
        let mut field = b.binary_const(Op::Add, top.exponent, i64::from(own_bits.max(bits)) + format.bias() - 2);

        let is_integer = b.as_const(self.exponent) == Some(0);
        if !is_integer {
            let normal_field = b.binary_const(Op::SMax, field, 0);
            let places = b.sub(normal_field, field);
            (significand, field) = (shift_right_sticky(b, significand, places), normal_field);
        }
        if !is_integer || i64::from(own_bits) > format.bias() + 1 {
            // Too large a number rounds as one just short of infinity does.
            let (overflows, ones) = (b.cmp_const(IntCond::Sge, field, 2 * format.bias()), b.signed_constant(bits, -1));
            significand = b.select(overflows, ones, significand);
            field = b.binary_const(Op::SMin, field, 2 * format.bias() - 1);
        }

        let spare = bits - format.precision();
        let (kept, low) = (b.binary_const(Op::LShr, significand, spare.into()), b.extract(significand, 0, 32));
        let (rest, half) = (b.binary_const(Op::And, low, mask(spare) as i64), b.constant(32, 1 << (spare - 1)));
        let is_odd = b.extract(kept, 0, 1);
        let goes_up = rounds_up(b, rounding, self.is_negative, is_odd, rest, half);
        let [field, carry] = [field, goes_up].map(|value| b.resize(Op::ZExt, value, bits));
        let field = b.binary_const(Op::Shl, field, format.fraction_bits().into());
        let truncated = b.add(kept, field);
        let rounded = b.add(truncated, carry);
        b.extract(rounded, 0, format.bits())
    }
}

/// Whether a magnitude rounds up, given the `rest` that is cut off it and what `half` of its last place is.
pub fn rounds_up(
    b: &mut Builder,
    rounding: Rounding,
    is_negative: Value,
    is_odd: Value,
    rest: Value,
    half: Value,
) -> Value {
    match rounding {
        Rounding::Zero => b.constant(1, 0),
        Rounding::NearestAway => b.cmp(IntCond::Uge, rest, half),
        Rounding::NearestEven => {
            let tie_breaker = b.resize(Op::ZExt, is_odd, b.bits(rest));
            let rest = b.add(rest, tie_breaker);
            b.cmp(IntCond::Ugt, rest, half)
        }
        Rounding::Down | Rounding::Up => {
            let is_outward = if rounding == Rounding::Down { is_negative } else { b.not(is_negative) };
            let is_inexact = b.cmp_const(IntCond::Ne, rest, 0);
            b.and(is_outward, is_inexact)
        }
    }
}

/// `kept`, with its lowest bit set if any of `dropped` is.
pub fn with_sticky(b: &mut Builder, kept: Value, dropped: Value) -> Value {
    let is_inexact = b.cmp_const(IntCond::Ne, dropped, 0);
    let sticky = b.resize(Op::ZExt, is_inexact, b.bits(kept));
    b.or(kept, sticky)
}

/// Shifts by any number of places.
pub fn shift_right_sticky(b: &mut Builder, x: Value, places: Value) -> Value {
    let places = b.binary_const(Op::UMin, places, i64::from(b.bits(x)) - 1);
    let kept = b.binary(Op::LShr, x, places);
    let restored = b.binary(Op::Shl, kept, places);
    let dropped = b.xor(x, restored);
    with_sticky(b, kept, dropped)
}

fn upper_bits(b: &mut Builder, x: Value, bits: u16) -> Value {
    match b.bits(x) - bits {
        0 => x,
        below => {
            let (kept, dropped) = (b.extract(x, below, bits), b.extract(x, 0, below));
            with_sticky(b, kept, dropped)
        }
    }
}
