//! Arithmetic on rows of 64-bit limbs, lowest first. Operands are equally long and have no dirty bits that matter.

use smallvec::{SmallVec, smallvec};

use super::fields::Registers;
use crate::ir::{Builder, Flags, IntCond, Op, Value};

/// A longer product is a loop, so that code grows with the width and not with its square.
const LONGEST_UNROLLED_PRODUCT: usize = 8;

pub fn constant(b: &mut Builder, limbs: usize, value: u64) -> Registers {
    (0..limbs).map(|index| b.constant(64, if index == 0 { value } else { 0 })).collect()
}

pub fn add(b: &mut Builder, x: &[Value], y: &[Value]) -> Registers {
    add_or_subtract(b, Op::Add, x, y)
}

pub fn subtract(b: &mut Builder, x: &[Value], y: &[Value]) -> Registers {
    add_or_subtract(b, Op::Sub, x, y)
}

pub fn add_or_subtract(b: &mut Builder, op: Op, x: &[Value], y: &[Value]) -> Registers {
    if let Some(constants) = evaluate(b, op, x, y) {
        return constants.into_iter().map(|limb| b.constant(64, limb)).collect();
    }
    let is_zero = |limb| b.as_const(limb) == Some(0);
    let cannot_carry = |&(&x, &y): &(&Value, &Value)| is_zero(y) || (op == Op::Add && is_zero(x));
    let alone = match x.iter().zip(y).take_while(cannot_carry).count() {
        count if count + 1 == x.len() => x.len(),
        count => count,
    };
    let mut result: Registers = (0..alone).map(|index| b.binary(op, x[index], y[index])).collect();
    if alone < x.len() {
        let chain = if op == Op::Add { Op::AddChain } else { Op::SubChain };
        let widths: SmallVec<[u16; 4]> = smallvec![64; x.len() - alone];
        let chain = b.append_multiple(chain, &widths, &[&x[alone..], &y[alone..]].concat(), Flags::NONE);
        result.extend(b.results(chain));
    }
    result
}

fn evaluate(b: &Builder, op: Op, x: &[Value], y: &[Value]) -> Option<Vec<u64>> {
    let mut carry = 0;
    let limb = |(&x, &y)| {
        let (x, y) = (i128::from(b.as_const(x)?), i128::from(b.as_const(y)?));
        let sum = carry + if op == Op::Add { x + y } else { x - y };
        carry = sum >> 64;
        Some(sum as u64)
    };
    x.iter().zip(y).map(limb).collect()
}

/// `x` where `sign` is 0, and `-x` where it is -1.
pub fn negate_if(b: &mut Builder, sign: Value, x: &[Value]) -> Registers {
    let flipped: Registers = x.iter().map(|&limb| b.xor(limb, sign)).collect();
    subtract(b, &flipped, &vec![sign; x.len()])
}

/// The lower half of the product.
pub fn multiply(b: &mut Builder, x: &[Value], y: &[Value]) -> Registers {
    for (x, y) in [(x, y), (y, x)] {
        // Where `y` is sign-extended from `n` bits, it is its unsigned part, less 2^n if it is negative.
        let sign = y[y.len() - 1];
        if b.fits_signed(sign, 1) && b.as_const(sign) != Some(0) {
            let length = y.iter().rposition(|&limb| limb != sign).map_or(0, |top| top + 1);
            let mut unsigned = constant(b, y.len(), 0);
            unsigned[..length].copy_from_slice(&y[..length]);
            let mut excess = constant(b, length, 0);
            excess.extend(x[..x.len() - length].iter().map(|&limb| b.and(limb, sign)));
            let product = multiply(b, x, &unsigned);
            return subtract(b, &product, &excess);
        }
    }
    let rows = y.iter().rposition(|&limb| b.as_const(limb) != Some(0)).map_or(0, |top| top + 1);
    if rows > LONGEST_UNROLLED_PRODUCT {
        return multiply_in_loop(b, x, &y[..rows]);
    }
    let mut product = constant(b, x.len(), 0);
    for (row, &factor) in y[..rows].iter().enumerate() {
        let upper = multiply_add(b, &x[..x.len() - row], factor, &product[row..]);
        product[row..].copy_from_slice(&upper);
    }
    product
}

/// Horner's rule, from the highest limb of `y` down.
fn multiply_in_loop(b: &mut Builder, x: &[Value], y: &[Value]) -> Registers {
    let (zero, rows) = (b.constant(64, 0), b.constant(32, y.len() as u64));
    let initial = [&constant(b, x.len(), 0), y, &[rows]].concat();
    let last = b.repeat(initial, |b, state| {
        b.forbid_unrolling();
        let (product, y) = state[..state.len() - 1].split_at(x.len());
        let [product, rest] = [product, y].map(|limbs| [&[zero], &limbs[..limbs.len() - 1]].concat());
        let product = multiply_add(b, x, y[y.len() - 1], &product);
        let rows = b.binary_const(Op::Sub, state[state.len() - 1], 1);
        ([&product[..], &rest, &[rows]].concat(), b.cmp_const(IntCond::Ne, rows, 0))
    });
    Registers::from_slice(&last[..x.len()])
}

fn multiply_add(b: &mut Builder, x: &[Value], factor: Value, addend: &[Value]) -> Registers {
    let lows: Registers = x.iter().map(|&limb| b.mul(limb, factor)).collect();
    let mut highs = constant(b, 1, 0);
    highs.extend(x[..x.len() - 1].iter().map(|&limb| b.binary(Op::UMulHigh, limb, factor)));
    let sum = add(b, addend, &highs);
    add(b, &lows, &sum)
}

pub fn is_zero(b: &mut Builder, x: &[Value]) -> Value {
    let any = x[1..].iter().fold(x[0], |any, &limb| b.or(any, limb));
    b.cmp_const(IntCond::Eq, any, 0)
}

pub fn compare(b: &mut Builder, cond: IntCond, x: &[Value], y: &[Value]) -> Value {
    use IntCond::*;
    if let Eq | Ne = cond {
        let differences: Registers = x.iter().zip(y).map(|(&x, &y)| b.xor(x, y)).collect();
        let is_equal = is_zero(b, &differences);
        return if cond == Eq { is_equal } else { b.not(is_equal) };
    }
    let mut below = b.cmp(cond.unsigned(), x[0], y[0]);
    for index in 1..x.len() {
        let (strict, or_equal) = match if index + 1 == x.len() { cond } else { cond.unsigned() } {
            Ult | Ule => (Ult, Ule),
            Ugt | Uge => (Ugt, Uge),
            Slt | Sle => (Slt, Sle),
            _ => (Sgt, Sge),
        };
        // The lower limbs decide what a tie in this one means.
        let (x, y) = (x[index], y[index]);
        below = match b.as_const(below) {
            Some(tie_holds) => b.cmp(if tie_holds != 0 { or_equal } else { strict }, x, y),
            None => {
                let (decides, ties) = (b.cmp(strict, x, y), b.cmp(Eq, x, y));
                let tie_holds = b.and(ties, below);
                b.or(decides, tie_holds)
            }
        };
    }
    below
}

pub fn select(b: &mut Builder, condition: Value, x: &[Value], y: &[Value]) -> Registers {
    x.iter().zip(y).map(|(&x, &y)| b.select(condition, x, y)).collect()
}
