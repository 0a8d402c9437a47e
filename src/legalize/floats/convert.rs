//! Conversions between float formats, and between floats and integers of any width.

use super::real::Real;
use super::{Lowering, soft};
use crate::ir::Format::{self, BF16, F16, F32, F64, F128};
use crate::ir::{Builder, FloatCond, IntCond, Op, Rounding, Value, mask};

impl Lowering<'_> {
    /// An exact conversion.
    pub(super) fn widen(self, b: &mut Builder, from: Format, to: Format, x: Value) -> Value {
        self.keeping_subnormals().convert(b, from, to, Rounding::NearestEven, x)
    }

    pub(super) fn convert(self, b: &mut Builder, from: Format, to: Format, rounding: Rounding, x: Value) -> Value {
        let op = Op::Convert { from, to, rounding };
        match (from, to, rounding) {
            _ if from == to => x,
            _ if self.has(op) => b.emit_with(op, to.bits(), &[x], self.flags),
            (BF16, F32, _) => {
                let zeros = b.constant(16, 0);
                b.concat(&[zeros, x])
            }
            (F32, BF16, Rounding::NearestEven) => self.round_to_upper_half(b, x),
            (F16 | BF16, F16 | BF16 | F64, _) => {
                let single = self.widen(b, from, F32, x);
                self.keeping_subnormals().convert(b, F32, to, rounding, single)
            }
            (F64, BF16, _) => {
                let single = self.keeping_subnormals().strictly().round_to_odd(b, x);
                self.keeping_subnormals().convert(b, F32, to, rounding, single)
            }
            _ => Real::unpack(b, from, x).round(b, to, rounding),
        }
    }

    /// A bfloat is the upper half of a `float`. Adding just under half its last place, and one more if it is odd,
    /// carries into it exactly when it rounds up.
    fn round_to_upper_half(self, b: &mut Builder, x: Value) -> Value {
        let upper = b.binary_const(Op::LShr, x, 16);
        let (odd, nudged) = (b.binary_const(Op::And, upper, 1), b.binary_const(Op::Add, x, 0x7fff));
        let rounded = b.add(nudged, odd);
        let (is_nan, nan) = (self.has_nan(b, F32, x, x), b.constant_u128(32, F32.nan()));
        let single = b.select(is_nan, nan, rounded);
        b.extract(single, 16, 16)
    }

    /// Truncates a double to a `float` whose last bit says whether anything was lost. Rounding that to two or more
    /// bits fewer gives what rounding the double would.
    fn round_to_odd(self, b: &mut Builder, x: Value) -> Value {
        let truncated = self.convert(b, F64, F32, Rounding::Zero, x);
        let back = self.widen(b, F32, F64, truncated);
        let is_inexact = self.compare(b, FloatCond::LESS | FloatCond::GREATER, F64, back, x);
        let sticky = b.resize(Op::ZExt, is_inexact, 32);
        b.or(truncated, sticky)
    }

    pub(super) fn make_float(self, b: &mut Builder, to: Format, signed: bool, x: Value) -> Value {
        let x = without_extension(b, signed, x);
        let (op, bits) = (Op::FromInt { to, signed }, b.bits(x));
        if bits == 1 {
            let set = if signed { to.one() | to.sign_bit() } else { to.one() };
            let [set, clear] = [set, 0].map(|value| b.constant_u128(to.bits(), value));
            b.select(x, set, clear)
        } else if bits <= 64 && self.has(op) {
            let x = b.resize(if signed { Op::SExt } else { Op::ZExt }, x, register_for(bits));
            b.emit_with(op, to.bits(), &[x], self.flags)
        } else if to == BF16 && bits <= 32 {
            let x = b.resize(if signed { Op::SExt } else { Op::ZExt }, x, 32);
            let x = to_24_bits(b, signed, x);
            let single = self.make_float(b, F32, signed, x);
            self.convert(b, F32, to, Rounding::NearestEven, single)
        } else {
            Real::of_integer(b, signed, x).round(b, to, Rounding::NearestEven)
        }
    }

    pub(super) fn make_int(
        self,
        b: &mut Builder,
        from: Format,
        bits: u16,
        signed: bool,
        saturate: bool,
        x: Value,
    ) -> Value {
        let op = Op::ToInt { from, signed, saturate };
        if bits > 64 || from == F128 {
            return soft::truncate(b, from, bits, signed, saturate, x);
        }
        if !self.has(op) {
            let single = self.widen(b, from, F32, x);
            return self.make_int(b, F32, bits, signed, saturate, single);
        }
        let register = register_for(bits);
        let mut result = b.emit_with(op, register, &[x], self.flags);
        // `cvt` saturates at its register's width, and only turns NaN into 0 where neither side has 64 bits.
        if saturate && (from == F64 || register == 64) {
            let (is_nan, zero) = (self.has_nan(b, from, x, x), b.constant(register, 0));
            result = b.select(is_nan, zero, result);
        }
        if saturate && bits < register {
            let highest = mask(bits - u16::from(signed)) as i64;
            let bounds: &[_] =
                if signed { &[(Op::SMin, highest), (Op::SMax, !highest)] } else { &[(Op::UMin, highest)] };
            result = bounds.iter().fold(result, |value, &(op, bound)| b.binary_const(op, value, bound));
        }
        b.extract(result, 0, bits)
    }
}

/// Rounds a 32-bit integer that a `float` may not hold to odd at its ninth bit. That also works in two's complement.
fn to_24_bits(b: &mut Builder, signed: bool, x: Value) -> Value {
    if b.fits_signed(x, 25) && (signed || b.is_non_negative(x)) {
        return x;
    }
    let (low, magnitude) = (b.binary_const(Op::And, x, 0xff), if signed { b.emit(Op::Abs, 32, &[x]) } else { x });
    let (sticky, is_exact) = (b.binary_const(Op::Add, low, 0xff), b.cmp_const(IntCond::Ult, magnitude, 1 << 24));
    let marked = b.or(x, sticky);
    let rounded = b.binary_const(Op::And, marked, !0xff);
    b.select(is_exact, x, rounded)
}

fn register_for(bits: u16) -> u16 {
    if bits == 16 { 16 } else { bits.next_power_of_two().max(32) }
}

/// The narrower integer of the same value that a wide one was extended from, if there is one.
fn without_extension(b: &Builder, signed: bool, x: Value) -> Value {
    let extended = b.matching(if signed { Op::SExt } else { Op::ZExt }, x);
    extended.filter(|_| b.bits(x) > 64).map_or(x, |[inner]| inner)
}
