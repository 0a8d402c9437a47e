//! Operations that work on a float's encoding as it stands, whose magnitudes order as integers do.

use super::real::rounds_up;
use crate::ir::{Builder, FloatCond, FloatOp, Format, IntCond, Op, Rounding, Value};

/// All of these speak of one lane.
impl Format {
    pub(super) fn precision(self) -> u16 {
        self.fraction_bits() + 1
    }

    pub(super) fn bias(self) -> i64 {
        (self.one() >> self.fraction_bits()) as i64
    }

    pub(super) fn sign_bit(self) -> u128 {
        1 << (self.lane().bits() - 1)
    }

    /// The bit above the fraction, which a normal number leaves out.
    pub(super) fn leading_bit(self) -> u128 {
        1 << self.fraction_bits()
    }

    pub(super) fn half(self) -> u128 {
        self.one() - self.leading_bit()
    }

    pub(super) fn nan(self) -> u128 {
        self.infinity() | self.leading_bit() >> 1
    }
}

pub fn each_lane_constant(b: &mut Builder, format: Format, lane: u128) -> Value {
    b.constant_u128(format.bits(), lane | lane << (format.bits() - format.lane().bits()))
}

/// An operation on `x` and a constant of up to 128 bits.
pub fn with_bits(b: &mut Builder, op: Op, x: Value, constant: u128) -> Value {
    let constant = b.constant_u128(b.bits(x), constant);
    if let Op::Cmp(cond) = op { b.cmp(cond, x, constant) } else { b.binary(op, x, constant) }
}

pub fn is_negative(b: &mut Builder, x: Value) -> Value {
    b.cmp_const(IntCond::Slt, x, 0)
}

pub fn magnitude(b: &mut Builder, format: Format, x: Value) -> Value {
    with_bits(b, Op::And, x, format.sign_bit() - 1)
}

pub fn is_nan(b: &mut Builder, format: Format, x: Value) -> Value {
    let magnitude = magnitude(b, format, x);
    with_bits(b, Op::Cmp(IntCond::Ugt), magnitude, format.infinity())
}

/// The biased exponent, 32 bits wide.
pub fn exponent_field(b: &mut Builder, format: Format, x: Value) -> Value {
    let field = b.extract(x, format.fraction_bits(), format.bits() - format.precision());
    b.resize(Op::ZExt, field, 32)
}

/// 2 to the power of a normal number's exponent.
pub fn power_of_two(b: &mut Builder, format: Format, exponent: Value) -> Value {
    let biased = b.binary_const(Op::Add, exponent, format.bias());
    let field = b.resize(Op::ZExt, biased, format.bits());
    b.binary_const(Op::Shl, field, format.fraction_bits().into())
}

/// `Neg`, `Abs` or `CopySign`.
pub fn change_sign(b: &mut Builder, op: FloatOp, format: Format, args: &[Value]) -> Value {
    let [signs, rest] = [format.sign_bit(), format.sign_bit() - 1].map(|lane| each_lane_constant(b, format, lane));
    match op {
        FloatOp::Neg => b.xor(args[0], signs),
        FloatOp::Abs => b.and(args[0], rest),
        _ => {
            let (magnitudes, signs) = (b.and(args[0], rest), b.and(args[1], signs));
            b.or(magnitudes, signs)
        }
    }
}

/// A signed integer that orders as the float does. `negate` is `neg` to make the zeros equal, or `not` to put -0 first.
fn rank<'f>(b: &mut Builder<'f>, format: Format, x: Value, negate: fn(&mut Builder<'f>, Value) -> Value) -> Value {
    let (magnitude, is_negative) = (magnitude(b, format, x), is_negative(b, x));
    let negated = negate(b, magnitude);
    b.select(is_negative, negated, magnitude)
}

pub fn compare(b: &mut Builder, cond: FloatCond, format: Format, x: Value, y: Value) -> Value {
    use IntCond::*;
    let [x_rank, y_rank] = [x, y].map(|operand| rank(b, format, operand, Builder::neg));
    let ordered = match cond.0 & !FloatCond::UNORDERED.0 {
        always @ (0 | 7) => b.constant(1, always.into()),
        outcomes => b.cmp([Eq, Sgt, Sge, Slt, Sle, Ne][usize::from(outcomes) - 1], x_rank, y_rank),
    };
    let [x_is_nan, y_is_nan] = [x, y].map(|operand| is_nan(b, format, operand));
    let (has_nan, unordered) = (b.or(x_is_nan, y_is_nan), b.constant(1, cond.accepts(FloatCond::UNORDERED).into()));
    b.select(has_nan, unordered, ordered)
}

/// `MinNum` or `MaxNum`.
pub fn min_or_max(b: &mut Builder, op: FloatOp, format: Format, x: Value, y: Value) -> Value {
    let [x_rank, y_rank] = [x, y].map(|operand| rank(b, format, operand, Builder::not));
    let x_wins = b.cmp(if op == FloatOp::MinNum { IntCond::Slt } else { IntCond::Sgt }, x_rank, y_rank);
    let [x_is_nan, y_is_nan] = [x, y].map(|operand| is_nan(b, format, operand));
    let (takes_x, x_is_number) = (b.or(x_wins, y_is_nan), b.not(x_is_nan));
    let takes_x = b.and(takes_x, x_is_number);
    b.select(takes_x, x, y)
}

/// Clears the bits below the units' place, and adds one unit to round up. Below 1 the unit is the encoding of 1.
pub fn round_to_integral(b: &mut Builder, rounding: Rounding, format: Format, x: Value) -> Value {
    let (sign, magnitude, field) = (is_negative(b, x), magnitude(b, format, x), exponent_field(b, format, x));
    let integral_from = b.signed_constant(32, format.bias() + i64::from(format.fraction_bits()));
    let (places, last_place) = (b.sub(integral_from, field), b.constant(format.bits(), 1));
    let unit = b.binary(Op::Shl, last_place, places);
    let (below_unit, half) = (b.sub(unit, last_place), b.binary_const(Op::LShr, unit, 1));
    let rest = b.and(magnitude, below_unit);

    let is_small = b.cmp_const(IntCond::Ult, field, format.bias());
    let [one, one_half] = [format.one(), format.half()].map(|value| b.constant_u128(format.bits(), value));
    let [unit, half, rest] =
        [(one, unit), (one_half, half), (magnitude, rest)].map(|(small, large)| b.select(is_small, small, large));

    let truncated = b.sub(x, rest);
    let (units_bit, larger) = (b.and(truncated, unit), b.add(truncated, unit));
    let is_odd = b.cmp_const(IntCond::Ne, units_bit, 0);
    let goes_up = rounds_up(b, rounding, sign, is_odd, rest, half);
    let (rounded, has_fraction) = (b.select(goes_up, larger, truncated), b.cmp_const(IntCond::Sgt, places, 0));
    b.select(has_fraction, rounded, x)
}
