//! Arithmetic on integers that are narrower than their one register.

use super::fields::{Int, extension, register_bits};
use crate::ir::{Builder, Flags, IntCond, Op, Value};

/// What an operation needs in place of its operands' dirty bits.
pub fn extension_for(op: Op) -> Op {
    use Op::*;
    match op {
        ZExt | UDiv | URem | UMin | UMax | UMulHigh | LShr => ZExt,
        SExt | SDiv | SRem | SMin | SMax | SMulHigh | AShr | Abs => SExt,
        _ => AnyExt,
    }
}

pub fn compute(b: &mut Builder, op: Op, args: &[Int], flags: Flags) -> Value {
    use Op::*;
    let (x, y) = (&args[0], &args[args.len() - 1]);
    let bits = register_bits(x.bits);
    let needed = extension_for(op);
    let operands = match op {
        Cmp(cond) => return compare(b, cond, x, y),
        Abs => {
            let x = x.in_register(b, needed, bits);
            return b.emit(op, bits, &[x]);
        }
        Shl | LShr | AShr => [x.in_register(b, needed, bits), y.low()],
        // With one factor at the top of its register, the product's upper register starts at the bit wanted.
        UMulHigh | SMulHigh => [b.binary_const(Shl, x.low(), (bits - x.bits).into()), y.in_register(b, needed, bits)],
        _ => [x, y].map(|operand| operand.in_register(b, needed, bits)),
    };
    b.emit_with(op, bits, &operands, flags & Flags::EXACT)
}

fn compare(b: &mut Builder, cond: IntCond, x: &Int, y: &Int) -> Value {
    // Either extension keeps equality and unsigned order, so take the one that is free.
    let is_sign_extended = |int: &Int| b.fits_signed(int.low(), int.bits) || b.as_const(int.low()).is_some();
    let extension = extension(cond.is_signed() || (is_sign_extended(x) && is_sign_extended(y)));
    let [x, y] = [x, y].map(|operand| operand.in_register(b, extension, register_bits(operand.bits)));
    b.cmp(cond, x, y)
}

/// As a signed number, a set predicate is -1.
pub fn compute_on_predicates(b: &mut Builder, op: Op, args: &[Int]) -> Value {
    use Op::*;
    let (x, y) = (args[0].low(), args[args.len() - 1].low());
    match op {
        Add | Sub => b.xor(x, y),
        Mul | UMin | SMax => b.and(x, y),
        UMax | SMin => b.or(x, y),
        URem | SRem | UMulHigh | SMulHigh => b.constant(1, 0),
        Cmp(cond) => compare_predicates(b, cond, x, y),
        // The one defined divisor and shift amount change nothing, and neither does `Abs`.
        _ => x,
    }
}

fn compare_predicates(b: &mut Builder, cond: IntCond, x: Value, y: Value) -> Value {
    use IntCond::*;
    let (op, inverted, other) = match cond {
        Ne => return b.xor(x, y),
        Eq => (Op::Xor, y, x),
        Ult | Sgt => (Op::And, x, y),
        Ule | Sge => (Op::Or, x, y),
        Ugt | Slt => (Op::And, y, x),
        Uge | Sle => (Op::Or, y, x),
    };
    let inverted = b.not(inverted);
    b.binary(op, other, inverted)
}
