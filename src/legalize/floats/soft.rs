//! Float arithmetic in integers, for any format: all of fp128, and what the hardware lacks of the others.

use super::encoding::with_bits;
use super::real::{Real, shift_right_sticky, with_sticky, working_bits};
use crate::ir::{Builder, FloatOp, Format, IntCond, Op, Rounding, Value};

pub fn arithmetic(b: &mut Builder, op: FloatOp, format: Format, args: &[Value]) -> Value {
    use FloatOp::*;
    let unpack = if matches!(op, Add | Sub | Mul) { Real::unpack } else { Real::normalized };
    let operands: Vec<Real> = args.iter().map(|&arg| unpack(b, format, arg)).collect();
    let (x, last, precision) = (operands[0], operands[args.len() - 1], format.precision());
    let exact = match op {
        Add | Sub => {
            let is_negative = if op == Sub { b.not(last.is_negative) } else { last.is_negative };
            sum(b, working_bits(format), [(x, precision), (Real { is_negative, ..last }, precision)])
        }
        Mul => product(b, format, x, last),
        Fma => {
            let product = product(b, format, x, operands[1]);
            sum(b, 2 * format.bits(), [(product, 2 * precision), (last, precision)])
        }
        Div => quotient(b, format, x, last),
        Rem => remainder(b, x, last),
        Sqrt => square_root(b, format, x),
        _ => unreachable!("{op:?} is not computed in software"),
    };
    exact.round(b, format, Rounding::NearestEven)
}

/// Whether either operand is NaN, or both predicates of an `invalid` pair hold.
fn gives_nan(b: &mut Builder, x: Real, y: Real, invalid: &[[Value; 2]]) -> Value {
    invalid.iter().fold(b.or(x.is_nan, y.is_nan), |any, &[first, second]| {
        let both = b.and(first, second);
        b.or(any, both)
    })
}

/// Adds two terms, each with the most bits that its significand has, in `bits` bits.
///
/// The one with the lower exponent loses bits only when it is so much smaller that at most two leading bits cancel.
fn sum(b: &mut Builder, bits: u16, terms: [(Real, u16); 2]) -> Real {
    let [x, y] = terms.map(|(term, precision)| {
        // Two bits stay free at the top, for a carry and a sign.
        let (is_zero, places) = (term.is_zero(b), b.constant(32, (bits - 2 - precision).into()));
        let (term, lowest) = (term.widened(b, bits).shifted_left(b, places), b.signed_constant(32, -1 << 20));
        Real { exponent: b.select(is_zero, lowest, term.exponent), ..term }
    });
    let x_leads = b.cmp(IntCond::Sge, x.exponent, y.exponent);
    let mut in_order = |x, y| [b.select(x_leads, x, y), b.select(x_leads, y, x)];
    let ([exponent, lower], [large, small]) =
        (in_order(x.exponent, y.exponent), in_order(x.significand, y.significand));
    let (distance, signs_differ) = (b.sub(exponent, lower), b.xor(x.is_negative, y.is_negative));
    let small = shift_right_sticky(b, small, distance);
    let (difference, total) = (b.sub(large, small), b.add(large, small));
    let total = b.select(signs_differ, difference, total);
    let total = Real::of_integer(b, true, total);

    let (leading_sign, zero_sign) =
        (b.select(x_leads, x.is_negative, y.is_negative), b.and(x.is_negative, y.is_negative));
    let exceptions = [(total.is_zero(b), zero_sign), (x.is_infinite, x.is_negative), (y.is_infinite, y.is_negative)];
    let usual_sign = b.xor(leading_sign, total.is_negative);
    let are_infinite = b.and(x.is_infinite, y.is_infinite);
    Real {
        is_negative: exceptions.into_iter().fold(usual_sign, |usual, (applies, sign)| b.select(applies, sign, usual)),
        exponent,
        significand: total.significand,
        is_infinite: b.or(x.is_infinite, y.is_infinite),
        is_nan: gives_nan(b, x, y, &[[are_infinite, signs_differ]]),
    }
}

fn product(b: &mut Builder, format: Format, x: Real, y: Real) -> Real {
    let invalid = [[x.is_infinite, y.is_zero(b)], [x.is_zero(b), y.is_infinite]];
    let [wide_x, wide_y] = [x, y].map(|factor| factor.widened(b, 2 * format.bits()).significand);
    Real {
        is_negative: b.xor(x.is_negative, y.is_negative),
        exponent: b.add(x.exponent, y.exponent),
        significand: b.mul(wide_x, wide_y),
        is_infinite: b.or(x.is_infinite, y.is_infinite),
        is_nan: gives_nan(b, x, y, &invalid),
    }
}

/// Builds a loop that applies `step` to the state `count` times, at least once.
fn iterate<const N: usize>(
    b: &mut Builder,
    count: Value,
    initial: [Value; N],
    step: impl FnOnce(&mut Builder, [Value; N]) -> [Value; N],
) -> [Value; N] {
    let state = |values: &[Value]| std::array::from_fn(|index| values[index]);
    let last = b.repeat([&initial[..], &[count]].concat(), |b, values| {
        b.forbid_unrolling();
        let (next, count) = (step(b, state(&values)), b.binary_const(Op::Sub, values[N], 1));
        ([&next[..], &[count]].concat(), b.cmp_const(IntCond::Sgt, count, 0))
    });
    state(&last)
}

/// Takes `trial` from `rest` if it fits, and appends to `digits` a bit that says whether it did.
fn next_digit(b: &mut Builder, digits: Value, rest: Value, trial: Value) -> [Value; 2] {
    let difference = b.sub(rest, trial);
    let fits = b.cmp_const(IntCond::Sge, difference, 0);
    let (digits, digit) = (b.binary_const(Op::Shl, digits, 1), b.resize(Op::ZExt, fits, b.bits(digits)));
    [b.or(digits, digit), b.select(fits, difference, rest)]
}

/// Long division of normalised significands. Gives `count` bits of the quotient, and twice the remainder.
fn divide(b: &mut Builder, x: Real, y: Real, count: Value) -> [Value; 2] {
    let zero = b.constant(b.bits(x.significand), 0);
    iterate(b, count, [zero, x.significand], |b, [digits, rest]| {
        let [digits, rest] = next_digit(b, digits, rest, y.significand);
        [digits, b.binary_const(Op::Shl, rest, 1)]
    })
}

fn quotient(b: &mut Builder, format: Format, x: Real, y: Real) -> Real {
    // The first bit may be 0, and rounding needs two after the last.
    let places = i64::from(format.precision()) + 2;
    let count = b.signed_constant(32, places + 1);
    let [digits, rest] = divide(b, x, y, count);
    let (digits, zero) = (with_sticky(b, digits, rest), b.constant(working_bits(format), 0));
    let (exponent, are_zero) = (b.sub(x.exponent, y.exponent), [x.is_zero(b), y.is_zero(b)]);
    Real {
        is_negative: b.xor(x.is_negative, y.is_negative),
        exponent: b.binary_const(Op::Sub, exponent, places),
        significand: b.select(y.is_infinite, zero, digits),
        is_infinite: b.or(x.is_infinite, are_zero[1]),
        is_nan: gives_nan(b, x, y, &[are_zero, [x.is_infinite, y.is_infinite]]),
    }
}

fn remainder(b: &mut Builder, x: Real, y: Real) -> Real {
    let (by_zero, has_nan) = (y.is_zero(b), gives_nan(b, x, y, &[]));
    let is_invalid = b.or(x.is_infinite, by_zero);
    let (is_nan, lead) = (b.or(has_nan, is_invalid), b.sub(x.exponent, y.exponent));
    let (reaches, is_number) = (b.cmp_const(IntCond::Sge, lead, 0), b.not(is_nan));
    let divides = b.and(reaches, is_number);
    let [significand, exponent] = b.when(divides, [x.significand, x.exponent], |b| {
        let count = b.binary_const(Op::Add, lead, 1);
        [divide(b, x, y, count)[1], b.binary_const(Op::Sub, y.exponent, 1)]
    });
    Real { exponent, significand, is_infinite: b.constant(1, 0), is_nan, ..x }
}

/// One bit of the root for each two of the radicand: with `r` so far, a 1 fits if `4r + 1` is left.
fn square_root(b: &mut Builder, format: Format, x: Real) -> Real {
    let (bits, count) = (working_bits(format), format.precision() + 2);
    // Move the radicand into the top two bits, by as many places as make its exponent even.
    let room = i64::from(bits - format.precision()) - 1;
    let exponent = b.binary_const(Op::Sub, x.exponent, room);
    let odd = b.binary_const(Op::And, exponent, 1);
    let places = b.binary_const(Op::Add, odd, room);
    let (radicand, zero, steps) = (x.shifted_left(b, places), b.constant(bits, 0), b.constant(32, count.into()));
    let [root, rest, _] = iterate(b, steps, [zero, zero, radicand.significand], |b, [root, rest, unread]| {
        let two = b.constant(32, 2);
        let (rest, trial) = (b.emit(Op::FunnelLeft, bits, &[rest, unread, two]), b.binary(Op::Shl, root, two));
        let trial = b.binary_const(Op::Or, trial, 1);
        let [root, rest] = next_digit(b, root, rest, trial);
        [root, rest, b.binary(Op::Shl, unread, two)]
    });
    let (halved, is_nonzero) = (b.binary_const(Op::AShr, radicand.exponent, 1), b.cmp_const(IntCond::Ne, root, 0));
    Real {
        exponent: b.binary_const(Op::Add, halved, i64::from(bits / 2) - i64::from(count)),
        significand: with_sticky(b, root, rest),
        is_nan: gives_nan(b, x, x, &[[x.is_negative, is_nonzero]]),
        ..x
    }
}

/// `FrexpFraction` or `FrexpExponent`.
pub fn frexp(b: &mut Builder, op: FloatOp, format: Format, x: Value) -> Value {
    let real = Real::normalized(b, format, x);
    let (is_zero, is_unbounded) = (real.is_zero(b), b.or(real.is_infinite, real.is_nan));
    let is_special = b.or(is_zero, is_unbounded);
    if op == FloatOp::FrexpExponent {
        let (zero, exponent) = (b.constant(32, 0), b.binary_const(Op::Add, real.exponent, format.precision().into()));
        return b.select(is_special, zero, exponent);
    }
    let significand = b.extract(real.significand, 0, format.bits());
    let magnitude = with_bits(b, Op::Add, significand, format.half() - format.leading_bit());
    let sign = with_bits(b, Op::And, x, format.sign_bit());
    let fraction = b.or(magnitude, sign);
    b.select(is_special, x, fraction)
}

/// `ToInt`, to an integer of `bits`.
pub fn truncate(b: &mut Builder, format: Format, bits: u16, signed: bool, saturate: bool, x: Value) -> Value {
    let real = Real::unpack(b, format, x);
    let (down, up) = (b.neg(real.exponent), b.binary_const(Op::SMax, real.exponent, 0));
    let down = b.binary_const(Op::SMax, down, 0);
    let down = b.binary_const(Op::SMin, down, format.precision().into());
    let whole = b.binary(Op::LShr, real.significand, down);
    let whole = b.resize(Op::ZExt, whole, bits);
    let magnitude = b.binary(Op::Shl, whole, up);
    let (zero, ones) = (b.constant(bits, 0), b.signed_constant(bits, -1));
    let negative = if signed { b.neg(magnitude) } else { zero };
    let value = if signed || saturate { b.select(real.is_negative, negative, magnitude) } else { magnitude };
    if !saturate {
        return value;
    }
    let highest = b.binary_const(Op::LShr, ones, signed.into());
    let lowest = b.not(highest);
    let limit = b.select(real.is_negative, lowest, highest);
    let first_too_large = i64::from(bits) - i64::from(signed) - i64::from(format.fraction_bits());
    let is_too_large = b.cmp_const(IntCond::Sge, real.exponent, first_too_large);
    let exceptions = [(b.or(is_too_large, real.is_infinite), limit), (real.is_nan, zero)];
    exceptions.into_iter().fold(value, |usual, (applies, value)| b.select(applies, value, usual))
}
