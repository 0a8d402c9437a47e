//! Float operations made from others of the same format.

use super::Lowering;
use super::encoding::{each_lane_constant, power_of_two};
use crate::ir::{Builder, Flags, FloatCond, FloatOp, Format, IntCond, Op, Rounding, Value};

impl Lowering<'_> {
    /// `Add`, `Sub` or `Mul` for a format that has only `Fma`.
    pub(super) fn as_fma(self, b: &mut Builder, op: FloatOp, format: Format, x: Value, y: Value) -> Value {
        let [one, minus_zero] = [format.one(), format.sign_bit()].map(|lane| each_lane_constant(b, format, lane));
        if op == FloatOp::Mul {
            // Without `nsz`, which would let the zero's sign change.
            return b.float(FloatOp::Fma, format, &[x, y, minus_zero], self.flags & Flags::CONTRACT);
        }
        let factors = |b: &Builder, term| {
            let [first, second, addend] = b.matching(Op::Float(FloatOp::Fma, format), term)?;
            (addend == minus_zero && (self.flags & b[term].flags).has(Flags::CONTRACT)).then_some([first, second])
        };
        let ([first, second], addend, is_product_subtracted) = match (factors(b, x), factors(b, y)) {
            (None, Some(factors)) => (factors, x, true),
            (factors, _) => (factors.unwrap_or([x, one]), y, false),
        };
        let mut args = [first, second, addend];
        if op == FloatOp::Sub {
            let negated = if is_product_subtracted { 0 } else { 2 };
            args[negated] = self.compute(b, FloatOp::Neg, format, &[args[negated]]);
        }
        b.float(FloatOp::Fma, format, &args, self.flags)
    }

    /// `Minimum` or `Maximum` from the form that ignores NaN.
    pub(super) fn propagate_nan(self, b: &mut Builder, op: FloatOp, format: Format, x: Value, y: Value) -> Value {
        let ignoring = if op == FloatOp::Minimum { FloatOp::MinNum } else { FloatOp::MaxNum };
        let number = self.compute(b, ignoring, format, &[x, y]);
        let (has_nan, nan) = (self.has_nan(b, format, x, y), b.constant_u128(format.bits(), format.nan()));
        b.select(has_nan, nan, number)
    }

    pub(super) fn has_nan(self, b: &mut Builder, format: Format, x: Value, y: Value) -> Value {
        if self.flags.has(Flags::NO_NANS) {
            b.constant(1, 0)
        } else {
            self.compare(b, FloatCond::UNORDERED, format, x, y)
        }
    }

    /// Adds the number just below one half, and truncates. One half itself would carry that number up to 1,
    /// while a true tie still rounds up to the next integer.
    pub(super) fn round_half_away(self, b: &mut Builder, format: Format, x: Value) -> Value {
        let nearly_half = b.constant_u128(format.bits(), format.half() - 1);
        let nudge = self.strictly().compute(b, FloatOp::CopySign, format, &[nearly_half, x]);
        let sum = self.strictly().compute(b, FloatOp::Add, format, &[x, nudge]);
        self.strictly().compute(b, FloatOp::Round(Rounding::Zero), format, &[sum])
    }

    /// `x - trunc(x / y) * y`, which is wrong where the quotient rounds across an integer.
    pub(super) fn approximate_remainder(self, b: &mut Builder, format: Format, x: Value, y: Value) -> Value {
        let quotient = self.compute(b, FloatOp::Div, format, &[x, y]);
        let whole = self.compute(b, FloatOp::Round(Rounding::Zero), format, &[quotient]);
        let negated = self.compute(b, FloatOp::Neg, format, &[whole]);
        let remainder = self.compute(b, FloatOp::Fma, format, &[negated, y, x]);
        if self.flags.has(Flags::NO_INFS) {
            return remainder;
        }
        let zero = b.constant(format.bits(), 0);
        let is_untouched = self.compare(b, FloatCond::EQUAL, format, whole, zero);
        b.select(is_untouched, x, remainder)
    }

    /// Three normal powers of two span every exponent that matters. A step down stops short by the precision, so that
    /// a value which it rounds will end below the smallest subnormal.
    pub(super) fn ldexp(self, b: &mut Builder, format: Format, mut x: Value, mut n: Value) -> Value {
        let (highest, lowest) = (format.bias(), 1 - format.bias());
        for is_last in [false, false, true] {
            let down = if is_last { lowest } else { lowest + i64::from(format.precision()) };
            let (is_low, down) = (b.cmp_const(IntCond::Slt, n, lowest), b.signed_constant(32, down));
            let up = b.binary_const(Op::SMin, n, highest);
            let step = b.select(is_low, down, up);
            if b.as_const(step) != Some(0) {
                let factor = power_of_two(b, format, step);
                (x, n) = (self.strictly().compute(b, FloatOp::Mul, format, &[x, factor]), b.sub(n, step));
            }
        }
        x
    }

    /// Squares and multiplies, from the exponent's lowest bit up.
    pub(super) fn powi(self, b: &mut Builder, format: Format, x: Value, n: Value) -> Value {
        let multiply = |b: &mut Builder, x, y| self.strictly().compute(b, FloatOp::Mul, format, &[x, y]);
        let (one, count) = (b.constant_u128(format.bits(), format.one()), b.emit(Op::Abs, 32, &[n]));
        let power = if let Some(count) = b.as_const(count) {
            let (mut product, mut square) = (None, x);
            for bit in 0..u64::BITS - count.leading_zeros() {
                square = if bit == 0 { x } else { multiply(b, square, square) };
                if count >> bit & 1 != 0 {
                    product = Some(product.map_or(square, |product| multiply(b, product, square)));
                }
            }
            product.unwrap_or(one)
        } else {
            b.repeat([one, x, count], |b, [product, square, count]| {
                let (is_odd, larger) = (b.extract(count, 0, 1), multiply(b, product, square));
                let next = [b.select(is_odd, larger, product), multiply(b, square, square)];
                let count = b.binary_const(Op::LShr, count, 1);
                ([next[0], next[1], count], b.cmp_const(IntCond::Ne, count, 0))
            })[0]
        };
        let is_negative = b.cmp_const(IntCond::Slt, n, 0);
        b.when(is_negative, [power], |b| [self.compute(b, FloatOp::Div, format, &[one, power])])[0]
    }
}
