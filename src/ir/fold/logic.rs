//! Bitwise operations, shifts and byte permutations.

use crate::ir::{Builder, Op, Value, mask};

pub fn bitwise(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    let bits = b.bits(x);
    if x == y {
        return Some(if op == Op::Xor { b.constant(bits, 0) } else { x });
    }
    let maybe = b.facts(x).maybe;
    if op == Op::And && maybe & b.facts(y).maybe == 0 {
        return Some(b.constant(bits, 0));
    }
    let constant = b.as_const(y)?;
    match op {
        Op::And if maybe & !constant == 0 => return Some(x),
        Op::Or | Op::Xor if constant == 0 => return Some(x),
        Op::Or if maybe & !constant == 0 => return Some(y),
        _ => {}
    }
    if let Some((inner, first)) = b.with_const(op, x) {
        let first = b.constant(bits, first);
        let both = b.binary(op, first, y);
        return Some(b.binary(op, inner, both));
    }
    match (op, b.op(x)) {
        (Op::Xor, Op::Cmp(cond)) => Some(b.cmp(cond.inverse(), b.arg(x, 0), b.arg(x, 1))),
        (Op::Xor, Op::FCmp(cond, format)) => Some(b.fcmp(cond.inverse(), format, b.arg(x, 0), b.arg(x, 1))),
        (Op::And, Op::SExtInReg(from)) if constant & !mask(from) == 0 => Some(b.and(b.arg(x, 0), y)),
        (Op::And, Op::AnyExt | Op::SExt) if constant == mask(b.bits(b.arg(x, 0))) => {
            Some(b.emit(Op::ZExt, bits, &[b.arg(x, 0)]))
        }
        (Op::And, Op::Or | Op::Xor) => {
            let kept = (0..2).find(|&index| b.facts(b.arg(x, 1 - index)).maybe & constant == 0)?;
            // One level only, so that a long chain is not walked from each of its links.
            let kept = b.arg(x, kept);
            (!matches!(b.op(kept), Op::Or | Op::Xor)).then(|| b.and(kept, y))
        }
        _ => None,
    }
}

pub fn shift(b: &mut Builder, op: Op, x: Value, amount: Value) -> Option<Value> {
    let bits = b.bits(x);
    if b.as_const(x) == Some(0) {
        return Some(x);
    }
    if op == Op::AShr && b.is_non_negative(x) {
        return Some(b.binary(Op::LShr, x, amount));
    }
    let amount = b.as_const(amount)?;
    if amount == 0 {
        return Some(x);
    }
    if amount >= bits.into() {
        return Some(if op == Op::AShr { b.binary_const(op, x, i64::from(bits) - 1) } else { b.constant(bits, 0) });
    }
    if op == Op::LShr && b.fits_unsigned(x, amount as u16) {
        return Some(b.constant(bits, 0));
    }
    if let Some((inner, first)) = b.with_const(op, x) {
        return Some(b.binary_const(op, inner, (first + amount) as i64));
    }
    let (inner, first) = b.with_const(if op == Op::Shl { Op::LShr } else { Op::Shl }, x)?;
    let kept = bits - amount as u16;
    (first == amount && bits <= 64).then(|| match op {
        Op::Shl => b.binary_const(Op::And, inner, -1 << amount),
        Op::LShr => b.binary_const(Op::And, inner, mask(kept) as i64),
        _ => b.emit(Op::SExtInReg(kept), bits, &[inner]),
    })
}

/// Looks through permutations that feed this one, where two sources still suffice.
pub fn permute(b: &mut Builder, selector: u16, x: Value, y: Value) -> Option<Value> {
    let pick = |[x, y]: [Value; 2], selector: u16, byte: u16| {
        let nibble = selector >> (4 * (byte & 3));
        (if nibble & 4 == 0 { x } else { y }, nibble & 0b1011 | byte & 0b1000)
    };
    let direct = [0, 1, 2, 3].map(|byte| pick([x, y], selector, byte));
    let is_zero = |(source, byte): (Value, u16)| b.facts(source).maybe >> (8 * (byte & 3)) & 0xff == 0;
    let stays = |(&picked, byte)| picked == (direct[0].0, byte) || (is_zero(picked) && is_zero((direct[0].0, byte)));
    if direct.iter().zip(0..).all(stays) {
        return Some(direct[0].0);
    }
    let deeper = direct.map(|(source, byte)| match b.op(source) {
        Op::Permute(inner) => pick([b.arg(source, 0), b.arg(source, 1)], inner, byte),
        _ => (source, byte),
    });
    let first = deeper[0].0;
    let second = deeper.iter().map(|source| source.0).find(|&source| source != first).unwrap_or(first);
    if deeper == direct || deeper.iter().any(|source| source.0 != first && source.0 != second) {
        return None;
    }
    let selector =
        deeper.iter().rev().fold(0, |high, &(source, byte)| high << 4 | byte | u16::from(source != first) << 2);
    Some(b.emit(Op::Permute(selector), 32, &[first, second]))
}
