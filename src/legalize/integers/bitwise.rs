//! Counting and reversing the bits of an integer of any width.

use super::fields::{Int, Registers, register_bits};
use crate::ir::{Builder, IntCond, Op, Value};

/// PTX counts and reverses bits only in registers of 32 and 64.
fn padded_bits(x: &Int) -> u16 {
    register_bits(x.bits).max(32) * x.registers.len() as u16
}

pub fn count(b: &mut Builder, op: Op, x: &Int) -> Value {
    let padded = padded_bits(x);
    if op == Op::TrailingZeros {
        // Ones above the integer stop the count at its width.
        let mut limbs = x.resize(b, Op::AnyExt, padded).registers;
        if x.bits < padded {
            let top = limbs.len() - 1;
            limbs[top] = b.binary_const(Op::Or, limbs[top], -1 << (x.bits % 64));
        }
        limbs.reverse();
        return zeros_from_last(b, &limbs, trailing_zeros);
    }
    let limbs = x.resize(b, Op::ZExt, padded).registers;
    if op == Op::LeadingZeros {
        let zeros = leading_zeros(b, &limbs);
        return b.binary_const(Op::Sub, zeros, (padded - x.bits).into());
    }
    limbs.iter().fold(b.constant(32, 0), |sum, &limb| {
        let ones = b.emit(op, 32, &[limb]);
        b.add(sum, ones)
    })
}

pub fn leading_zeros(b: &mut Builder, limbs: &[Value]) -> Value {
    zeros_from_last(b, limbs, |b, limb| b.emit(Op::LeadingZeros, 32, &[limb]))
}

/// Subtracting 1 turns exactly the trailing zeros into ones.
fn trailing_zeros(b: &mut Builder, x: Value) -> Value {
    let (below, clear) = (b.binary_const(Op::Sub, x, 1), b.not(x));
    let turned = b.and(below, clear);
    b.emit(Op::CountOnes, 32, &[turned])
}

/// Counts zeros from the last limb toward the first. Only the limb where they end needs `count`.
fn zeros_from_last(b: &mut Builder, limbs: &[Value], count: impl Fn(&mut Builder, Value) -> Value) -> Value {
    let (mut ending, mut skipped) = (limbs[0], b.constant(32, 64 * (limbs.len() as u64 - 1)));
    for (&limb, later) in limbs[1..].iter().zip((0..limbs.len() as u64 - 1).rev()) {
        let (is_zero, here) = (b.cmp_const(IntCond::Eq, limb, 0), b.constant(32, 64 * later));
        (ending, skipped) = (b.select(is_zero, ending, limb), b.select(is_zero, skipped, here));
    }
    let zeros = count(b, ending);
    b.add(zeros, skipped)
}

/// `op` is `BitReverse` or `ByteSwap`.
pub fn reverse(b: &mut Builder, op: Op, x: &Int) -> Int {
    if x.bits == 1 {
        return x.clone();
    }
    if (op, x.bits) == (Op::ByteSwap, 16) {
        let word = x.in_register(b, Op::AnyExt, 32);
        let swapped = b.binary(Op::Permute(0x0001), word, word);
        return Int::new(16, b.extract(swapped, 0, 16));
    }
    let bits = padded_bits(x);
    let limbs = x.resize(b, Op::AnyExt, bits).registers;
    let reverse_limb = |&limb: &Value| match op {
        Op::ByteSwap => {
            let offsets = (0..b.bits(limb)).step_by(32).rev();
            let words = offsets.map(|offset| {
                let (word, zero) = (b.extract(limb, offset, 32), b.constant(32, 0));
                b.binary(Op::Permute(0x0123), word, zero)
            });
            let words: Registers = words.collect();
            b.concat(&words)
        }
        _ => b.emit(op, b.bits(limb), &[limb]),
    };
    Int { bits, registers: limbs.iter().rev().map(reverse_limb).collect() }.slice(b, bits - x.bits, x.bits)
}
