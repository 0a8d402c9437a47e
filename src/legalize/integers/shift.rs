//! Shifts across registers, and funnel shifts.
//!
//! The machine's one shifter takes 32 bits from a pair of words. So a shift by a run-time amount first moves whole
//! words, with one row of selects for each bit of the amount above the fifth, and then shifts each pair once.

use super::fields::{Int, Registers, extension, fill_above, register_bits};
use super::limbs;
use crate::ir::{Builder, IntCond, Op, Value};

/// The 64 bits of `high:low` from bit `amount` on, which is below 64.
pub fn funnel_right_by(b: &mut Builder, high: Value, low: Value, amount: u16) -> Value {
    match (b.as_const(high), b.as_const(low)) {
        (Some(0), _) => b.binary_const(Op::LShr, low, amount.into()),
        (_, Some(0)) => b.binary_const(Op::Shl, high, (64 - amount).into()),
        _ if amount == 0 => low,
        _ => {
            let amount = b.constant(32, amount.into());
            slide(b, Op::FunnelRight, &[low, high], None, amount, 1)[0]
        }
    }
}

pub fn left(b: &mut Builder, x: &[Value], amount: Value) -> Registers {
    let zero = b.constant(64, 0);
    let Some(amount) = b.as_const(amount) else {
        return slide(b, Op::FunnelLeft, x, Some(zero), amount, x.len());
    };
    let (places, bits) = (amount.div_ceil(64) as usize, amount.wrapping_neg() as u16 % 64);
    let limb = |index: usize| index.checked_sub(places).and_then(|index| x.get(index).copied()).unwrap_or(zero);
    (0..x.len()).map(|index| funnel_right_by(b, limb(index + 1), limb(index), bits)).collect()
}

/// `op` is `LShr` or `AShr`.
pub fn right(b: &mut Builder, op: Op, x: &[Value], amount: Value) -> Registers {
    let fill = fill_above(b, extension(op == Op::AShr), x[x.len() - 1]);
    let Some(amount) = b.as_const(amount) else {
        return slide(b, Op::FunnelRight, x, Some(fill), amount, x.len());
    };
    let (places, bits) = (amount as usize / 64, amount as u16 % 64);
    let limb = |index: usize| match x.get(index + places..).unwrap_or_default() {
        [] => fill,
        [top] => b.binary_const(op, *top, bits.into()),
        [low, high, ..] => funnel_right_by(b, *high, *low, bits),
    };
    (0..x.len()).map(limb).collect()
}

pub fn funnel(b: &mut Builder, op: Op, high: &Int, low: &Int, amount: Value) -> Int {
    let bits = high.bits;
    if bits == 1 {
        return if op == Op::FunnelLeft { high.clone() } else { low.clone() };
    }
    if bits >= 64 && bits.is_power_of_two() {
        let both = [&low.registers[..], &high.registers].concat();
        return Int { bits, registers: slide(b, op, &both, None, amount, high.registers.len()) };
    }
    let (amount, width) = (b.binary_const(Op::URem, amount, bits.into()), b.constant(32, bits.into()));
    let rest = b.sub(width, amount);
    let (up, down) = if op == Op::FunnelLeft { (amount, rest) } else { (rest, amount) };
    if bits > 64 {
        let both = Int::concat(b, &[low.clone(), high.clone()]);
        let registers = right(b, Op::LShr, &both.registers, down);
        return Int { bits: both.bits, registers }.slice(b, 0, bits);
    }
    let low = low.in_register(b, Op::ZExt, register_bits(bits));
    let (high, low) = (b.binary(Op::Shl, high.low(), up), b.binary(Op::LShr, low, down));
    Int::new(bits, b.or(high, low))
}

/// Shifts `x` in the direction of `op`, a funnel shift, and gives the `kept` limbs at the end that it moves toward.
/// The amount counts modulo their width, rounded up to a power of two. `fill` follows `x` where `x` may run out.
fn slide(b: &mut Builder, op: Op, x: &[Value], fill: Option<Value>, amount: Value, kept: usize) -> Registers {
    let is_left = op == Op::FunnelLeft;
    let mut words: Registers = x.iter().flat_map(|&limb| [0, 32].map(|offset| b.extract(limb, offset, 32))).collect();
    if is_left {
        words.reverse();
    }
    let fill = match fill {
        Some(limb) => b.extract(limb, 32, 32),
        None => b.undef(32),
    };
    let stages = (2 * kept).next_power_of_two().ilog2();
    for distance in (0..stages).rev().map(|stage| 1 << stage) {
        let bit = b.binary_const(Op::And, amount, 32 * distance as i64);
        let moves = b.cmp_const(IntCond::Ne, bit, 0);
        words.resize(2 * kept + 2 * distance, fill);
        words = limbs::select(b, moves, &words[distance..], &words);
    }
    let shift_pair = |pair: &[Value]| {
        let (high, low) = if is_left { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
        match b.as_const(amount).map(|amount| amount % 32) {
            Some(0) => pair[0],
            Some(amount) => {
                let amount = b.constant(32, amount);
                b.emit(op, 32, &[high, low, amount])
            }
            None => b.emit(op, 32, &[high, low, amount]),
        }
    };
    let mut shifted: Registers = words.windows(2).map(shift_pair).collect();
    if is_left {
        shifted.reverse();
    }
    shifted.chunks(2).map(|halves| b.concat(halves)).collect()
}
