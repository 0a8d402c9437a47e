//! Integer comparisons and selections.

use super::widths::narrower;
use crate::ir::{Builder, IntCond, Op, Value, mask, sign_extend};

pub fn compare(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Option<Value> {
    if x == y {
        return Some(b.constant(1, cond.accepts(std::cmp::Ordering::Equal).into()));
    }
    if b.as_const(x).is_some() {
        return Some(b.cmp(cond.swapped(), y, x));
    }
    if let Some(constant) = b.as_const(y)
        && let Some(simpler) = with_constant(b, cond, x, constant)
    {
        return Some(simpler);
    }
    // A 64-bit comparison takes two machine instructions.
    if b.bits(x) != 64 || (narrower(b, x, cond.unsigned()).is_none() && narrower(b, y, cond.unsigned()).is_none()) {
        return None;
    }
    let cond = if b.fits_unsigned(x, 32) && b.fits_unsigned(y, 32) {
        cond.unsigned()
    } else if b.fits_signed(x, 32) && b.fits_signed(y, 32) {
        cond
    } else {
        return None;
    };
    let (x, y) = (b.extract(x, 0, 32), b.extract(y, 0, 32));
    Some(b.cmp(cond, x, y))
}

fn with_constant(b: &mut Builder, cond: IntCond, x: Value, constant: u64) -> Option<Value> {
    let (bits, facts) = (b.bits(x), b.facts(x));
    if let IntCond::Eq | IntCond::Ne = cond {
        if constant & !facts.maybe != 0 {
            return Some(b.constant(1, (cond == IntCond::Ne).into()));
        }
        let (condition, if_true, if_false) = match (b.op(x), b.args(x)) {
            _ if bits == 1 => (x, 1, 0),
            (Op::ZExt, &[flag]) if b.bits(flag) == 1 => (flag, 1, 0),
            (Op::SExt, &[flag]) if b.bits(flag) == 1 => (flag, mask(bits), 0),
            (Op::Select, &[flag, yes, no]) => (flag, b.as_const(yes)?, b.as_const(no)?),
            (Op::Xor | Op::Sub, &[left, right]) if constant == 0 => return Some(b.cmp(cond, left, right)),
            _ => return None,
        };
        let [yes, no] = [if_true, if_false].map(|value| b.constant(1, cond.accepts(value.cmp(&constant)).into()));
        return Some(b.select(condition, yes, no));
    }
    let (lowest, highest, constant) = match cond.is_signed() {
        true if !b.is_non_negative(x) => {
            let limit = 1i128 << (facts.signed_bits - 1);
            (-limit, limit - 1, i128::from(sign_extend(constant, bits)))
        }
        true => (0, facts.maybe.into(), sign_extend(constant, bits).into()),
        false => (0, facts.maybe.into(), constant.into()),
    };
    let at_lowest = cond.accepts(lowest.cmp(&constant));
    (at_lowest == cond.accepts(highest.cmp(&constant))).then(|| b.constant(1, at_lowest.into()))
}

pub fn select(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    if let Some(known) = b.as_const(condition) {
        return Some(if known != 0 { x } else { y });
    }
    if x == y || b.op(y) == Op::Undef {
        return Some(x);
    }
    if b.op(x) == Op::Undef {
        return Some(y);
    }
    if let Some((inverse, 1)) = b.with_const(Op::Xor, condition) {
        return Some(b.select(inverse, y, x));
    }
    if b.bits(x) == 1 {
        let (is_inverted, op, other) = match (b.as_const(x), b.as_const(y)) {
            (_, Some(0)) => (false, Op::And, x),
            (Some(1), _) => (false, Op::Or, y),
            (Some(_), _) => (true, Op::And, y),
            (_, Some(_)) => (true, Op::Or, x),
            _ => return None,
        };
        let condition = if is_inverted { b.not(condition) } else { condition };
        return Some(b.binary(op, condition, other));
    }
    let Op::Cmp(cond) = b.op(condition) else { return None };
    let cond = match *b.args(condition) {
        [left, right] if [left, right] == [x, y] => cond,
        [left, right] if [left, right] == [y, x] => cond.swapped(),
        _ => return None,
    };
    let op = match cond {
        IntCond::Ult | IntCond::Ule => Op::UMin,
        IntCond::Ugt | IntCond::Uge => Op::UMax,
        IntCond::Slt | IntCond::Sle => Op::SMin,
        IntCond::Sgt | IntCond::Sge => Op::SMax,
        IntCond::Eq | IntCond::Ne => return None,
    };
    (b.bits(x) <= 64).then(|| b.binary(op, x, y))
}
