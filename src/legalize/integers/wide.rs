//! Arithmetic on integers of several registers.

use super::fields::{Int, extension, fill_above};
use super::{limbs, shift};
use crate::ir::{Builder, IntCond, Op, Value};

pub fn compute(b: &mut Builder, op: Op, args: &[Int]) -> Int {
    use Op::*;
    let (x, y) = (&args[0], &args[args.len() - 1]);
    let registers = match op {
        Cmp(cond) => return Int::new(1, compare(b, cond, x, y)),
        Add | Sub => limbs::add_or_subtract(b, op, &x.registers, &y.registers),
        Mul => limbs::multiply(b, &x.registers, &y.registers),
        UMulHigh | SMulHigh => {
            let [wide_x, wide_y] = [x, y].map(|factor| factor.resize(b, extension(op == SMulHigh), 2 * x.bits));
            let registers = limbs::multiply(b, &wide_x.registers, &wide_y.registers);
            return Int { bits: 2 * x.bits, registers }.slice(b, x.bits, x.bits);
        }
        UMin => choose(b, IntCond::Ult, x, y).registers,
        UMax => choose(b, IntCond::Ugt, x, y).registers,
        SMin => choose(b, IntCond::Slt, x, y).registers,
        SMax => choose(b, IntCond::Sgt, x, y).registers,
        Abs => {
            let x = x.clean(b, SExt);
            let sign = fill_above(b, SExt, x[x.len() - 1]);
            limbs::negate_if(b, sign, &x)
        }
        Shl => shift::left(b, &x.registers, y.low()),
        LShr | AShr => {
            let x = x.clean(b, extension(op == AShr));
            shift::right(b, op, &x, y.low())
        }
        _ => unreachable!("{op:?} takes no integer of {} bits", x.bits),
    };
    Int { bits: x.bits, registers }
}

fn compare(b: &mut Builder, cond: IntCond, x: &Int, y: &Int) -> Value {
    let [x, y] = [x, y].map(|operand| operand.clean(b, extension(cond.is_signed())));
    limbs::compare(b, cond, &x, &y)
}

fn choose(b: &mut Builder, cond: IntCond, x: &Int, y: &Int) -> Int {
    let takes_x = compare(b, cond, x, y);
    x.zip(y, |x, y| b.select(takes_x, x, y))
}
