//! Local simplification, tried on every instruction as it is built.
//!
//! A rule looks only at an instruction's operands and their definitions, never at uses, and gives an equal value
//! that costs no more. In a legal function it builds only legal instructions.

mod arithmetic;
mod compare;
mod evaluate;
mod floats;
mod logic;
mod widths;

pub(super) use evaluate::permute;

use super::{Builder, Flags, FloatOp, Format, Op, Value};

pub(super) fn fold(b: &mut Builder, op: Op, bits: u16, args: &[Value], flags: Flags) -> Option<Value> {
    if let Some(constant) = evaluate::evaluate(b, op, bits, args) {
        return Some(b.constant(bits, constant));
    }
    match (op, args) {
        (_, &[x, y]) if op.is_commutative() && b.as_const(x).is_some() => Some(b.emit_with(op, bits, &[y, x], flags)),
        (Op::Extract(offset), &[x]) => widths::extract(b, x, offset, bits),
        (Op::ZExt | Op::SExt | Op::AnyExt, &[x]) => widths::extend(b, op, x, bits),
        (Op::SExtInReg(from), &[x]) => widths::sign_extend_in_register(b, x, from),
        (Op::Concat, _) => widths::concat(b, args, bits),
        (Op::Cmp(cond), &[x, y]) => compare::compare(b, cond, x, y),
        (Op::Select, &[condition, x, y]) => compare::select(b, condition, x, y),
        (Op::FCmp(cond, _), _) if cond.0 == 0 || cond.0 == 15 => Some(b.constant(1, cond.0.into())),
        (Op::And | Op::Or | Op::Xor, &[x, y]) if bits <= 64 => logic::bitwise(b, op, x, y),
        (Op::Shl | Op::LShr | Op::AShr, &[x, amount]) => logic::shift(b, op, x, amount),
        (Op::Permute(selector), &[x, y]) => logic::permute(b, selector, x, y),
        (Op::Freeze, &[x]) if b.op(x) == Op::Undef => Some(b.constant(bits, 0)),
        (Op::Freeze | Op::Fits { .. }, &[x]) => b.op(x).is_leaf().then_some(x),
        (Op::Float(FloatOp::Neg, _), &[x]) => b.matching(op, x).map(|[inner]| inner),
        // A reciprocal is much cheaper than a division, and a negated operand is free.
        (Op::Float(FloatOp::Div, format @ (Format::F32 | Format::F64)), &[x, y]) => {
            let minus_one = format.one() as u64 | 1 << (bits - 1);
            (b.as_const(x) == Some(minus_one)).then(|| {
                let negated = [x, y].map(|operand| b.float(FloatOp::Neg, format, &[operand], Flags::NONE));
                b.float(FloatOp::Div, format, &negated, flags)
            })
        }
        (Op::FromGeneric(space), &[x]) => b.matching(Op::ToGeneric(space), x).map(|[inner]| inner),
        (_, &[x, y]) if bits <= 64 => arithmetic::binary(b, op, x, y, flags),
        _ => None,
    }
}
