//! Division of integers of several registers.

use rustc_hash::FxHashMap;

use super::fields::{Int, Registers, extension, fill_above};
use super::{bitwise, limbs, shift};
use crate::ir::{Builder, IntCond, Op, Value};

/// The divisions of the current block, so that a quotient and its remainder share one.
#[derive(Default)]
pub struct Divisions(FxHashMap<(bool, Int, Int), [Registers; 2]>);

impl Divisions {
    pub fn divide(&mut self, b: &mut Builder, op: Op, x: &Int, y: &Int) -> Int {
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let both = self.0.entry((is_signed, x.clone(), y.clone())).or_insert_with(|| {
            let [x, y] = [x, y].map(|operand| operand.clean(b, extension(is_signed)));
            if is_signed { signed(b, &x, &y) } else { unsigned(b, &x, &y) }
        });
        Int { bits: x.bits, registers: both[usize::from(matches!(op, Op::URem | Op::SRem))].clone() }
    }

    pub fn forget(&mut self) {
        if !self.0.is_empty() {
            *self = Self::default();
        }
    }
}

fn signed(b: &mut Builder, x: &[Value], y: &[Value]) -> [Registers; 2] {
    let [x_sign, y_sign] = [x, y].map(|limbs| fill_above(b, Op::SExt, limbs[limbs.len() - 1]));
    let (x, y) = (limbs::negate_if(b, x_sign, x), limbs::negate_if(b, y_sign, y));
    let [quotient, remainder] = unsigned(b, &x, &y);
    let sign = b.xor(x_sign, y_sign);
    [limbs::negate_if(b, sign, &quotient), limbs::negate_if(b, x_sign, &remainder)]
}

/// The quotient and the remainder.
fn unsigned(b: &mut Builder, x: &[Value], y: &[Value]) -> [Registers; 2] {
    if let Some(divisor) = y.iter().map(|&limb| b.as_const(limb)).collect::<Option<Vec<u64>>>() {
        let top = divisor.iter().rposition(|&limb| limb != 0);
        match top {
            Some(top) if divisor.iter().map(|limb| limb.count_ones()).sum::<u32>() == 1 => {
                return by_power_of_two(b, x, y, 64 * top as u64 + u64::from(divisor[top].ilog2()));
            }
            Some(0) => return by_one_limb(b, x, divisor[0]),
            _ => {}
        }
    }
    let are_small = limbs::is_zero(b, &[&x[1..], &y[1..]].concat());
    let both = b.either(are_small, |b, are_small| {
        let both = if are_small {
            [Op::UDiv, Op::URem].map(|op| {
                let mut result = limbs::constant(b, x.len(), 0);
                result[0] = b.binary(op, x[0], y[0]);
                result
            })
        } else {
            bit_by_bit(b, x, y)
        };
        [&both[0][..], &both[1]].concat()
    });
    [&both[..x.len()], &both[x.len()..]].map(Registers::from_slice)
}

fn by_power_of_two(b: &mut Builder, x: &[Value], y: &[Value], exponent: u64) -> [Registers; 2] {
    let (amount, one) = (b.constant(32, exponent), limbs::constant(b, x.len(), 1));
    let mask = limbs::subtract(b, y, &one);
    [shift::right(b, Op::LShr, x, amount), x.iter().zip(mask).map(|(&limb, mask)| b.and(limb, mask)).collect()]
}

/// Long division, a limb at a time, by a constant.
fn by_one_limb(b: &mut Builder, x: &[Value], divisor: u64) -> [Registers; 2] {
    let [mut quotient, mut remainder] = [(); 2].map(|()| limbs::constant(b, x.len(), 0));
    let (top, spare) = (x.len() - 1, divisor.leading_zeros() as u16);
    quotient[top] = b.binary_const(Op::UDiv, x[top], divisor as i64);
    let taken = b.binary_const(Op::Mul, quotient[top], divisor as i64);
    remainder[0] = b.sub(x[top], taken);
    let amount = b.constant(32, spare.into());
    for index in (0..top).rev() {
        let scaled = shift::left(b, &[x[index], remainder[0]], amount);
        let [digit, rest] = two_limbs_by_one(b, &scaled, divisor << spare);
        (quotient[index], remainder[0]) = (digit, b.binary(Op::LShr, rest, amount));
    }
    [quotient, remainder]
}

/// Divides two limbs by a constant `d` whose top bit is set and which exceeds the upper limb.
///
/// With `v = (2^128 - 1) / d - 2^64`, the upper limb of `v * x[1] + x`, plus one, is within one of the quotient, and
/// the lower limb tells which way it errs (Möller and Granlund, "Improved division by invariant integers").
fn two_limbs_by_one(b: &mut Builder, x: &[Value], d: u64) -> [Value; 2] {
    let reciprocal = b.constant(64, (u128::MAX / u128::from(d)) as u64);
    let d = b.constant(64, d);
    let product = [Op::Mul, Op::UMulHigh].map(|op| b.binary(op, x[1], reciprocal));
    let estimate = limbs::add(b, &product, x);
    let mut quotient = b.binary_const(Op::Add, estimate[1], 1);
    let taken = b.mul(quotient, d);
    let mut remainder = b.sub(x[0], taken);
    for (cond, bound, step, repair) in [(IntCond::Ugt, estimate[0], -1, Op::Add), (IntCond::Uge, d, 1, Op::Sub)] {
        let is_off = b.cmp(cond, remainder, bound);
        let repaired = [b.binary_const(Op::Add, quotient, step), b.binary(repair, remainder, d)];
        (quotient, remainder) = (b.select(is_off, repaired[0], quotient), b.select(is_off, repaired[1], remainder));
    }
    [quotient, remainder]
}

/// Lines the divisor up under the dividend's highest bit, then finds one bit of the quotient a step.
fn bit_by_bit(b: &mut Builder, x: &[Value], y: &[Value]) -> [Registers; 2] {
    let length = x.len();
    let (x_zeros, y_zeros) = (bitwise::leading_zeros(b, x), bitwise::leading_zeros(b, y));
    let lead = b.sub(y_zeros, x_zeros);
    let lead = b.binary_const(Op::SMax, lead, 0);
    let (zero, one) = (limbs::constant(b, length, 0), b.constant(32, 1));
    let initial = [&zero, x, &shift::left(b, y, lead), &[lead]].concat();
    let last = b.repeat(initial, |b, state| {
        b.forbid_unrolling();
        let [quotient, remainder, divisor] = [0, 1, 2].map(|index| &state[index * length..][..length]);
        // One more limb catches the borrow, which is the comparison.
        let [minuend, subtrahend] = [remainder, divisor].map(|limbs| [limbs, &zero[..1]].concat());
        let difference = limbs::subtract(b, &minuend, &subtrahend);
        let borrow = b.extract(difference[length], 0, 32);
        let fits = b.cmp_const(IntCond::Eq, borrow, 0);
        let remainder = limbs::select(b, fits, &difference[..length], remainder);
        let (mut quotient, bit) = (shift::left(b, quotient, one), b.resize(Op::ZExt, fits, 64));
        quotient[0] = b.or(quotient[0], bit);
        let (divisor, lead) = (shift::right(b, Op::LShr, divisor, one), b.sub(state[3 * length], one));
        ([&quotient[..], &remainder, &divisor, &[lead]].concat(), b.cmp_const(IntCond::Sge, lead, 0))
    });
    [0, 1].map(|index| Registers::from_slice(&last[index * length..][..length]))
}
