//! Float arithmetic, comparisons and conversions.

use super::Selector;
use super::operands::Operands;
use crate::ir::{Flags, FloatCond, FloatOp, Format, Op, Rounding, Value};
use crate::options::Division;
use crate::ptx::Mnemonic::*;
use crate::ptx::Modifier::{self, Approx, Full, NaN, Rn};

/// The modifier of each `FloatCond`. The two that are always false and always true have been folded.
#[rustfmt::skip]
const COMPARISONS: [Modifier; 15] = {
    use Modifier::*;
    [None, Eq, Gt, Ge, Lt, Le, Ne, Num, Nan, Equ, Gtu, Geu, Ltu, Leu, Neu]
};

/// The modifiers for rounding to a float and to an integer.
fn direction(rounding: Rounding) -> (Modifier, Modifier) {
    match rounding {
        Rounding::NearestEven | Rounding::NearestAway => (Rn, Modifier::Rni),
        Rounding::Zero => (Modifier::Rz, Modifier::Rzi),
        Rounding::Down => (Modifier::Rm, Modifier::Rmi),
        Rounding::Up => (Modifier::Rp, Modifier::Rpi),
    }
}

impl Selector<'_, '_> {
    fn flushing(&self, inst: Value, format: Format) -> Modifier {
        let flushes = self.func.flushes_subnormals && !self.func[inst].flags.has(Flags::KEEPS_SUBNORMALS);
        Modifier::Ftz.when(flushes && format.lane() == Format::F32)
    }

    pub fn float(&mut self, inst: Value, op: FloatOp, format: Format) {
        if !self.require_native(inst) {
            return;
        }
        let (ty, ftz, flags) = (Modifier::float(format), self.flushing(inst, format), self.func[inst].flags);
        // ptxas fuses a `mul` and an `add` that state no rounding.
        let rounding = Rn.when(!flags.has(Flags::CONTRACT));
        let mut sources: Operands = self.func.args(inst).iter().map(|&arg| self.float_operand(arg, format)).collect();
        let opcode = match op {
            FloatOp::Add => Add.with([rounding, ftz, ty]),
            FloatOp::Sub => Sub.with([rounding, ftz, ty]),
            FloatOp::Mul => Mul.with([rounding, ftz, ty]),
            FloatOp::Fma => Fma.with([Rn, ftz, ty]),
            FloatOp::Div => {
                let division = if format == Format::F32 {
                    self.cx.options.division(flags.has(Flags::APPROXIMATE))
                } else {
                    Division::Rounded
                };
                let ftz = ftz.when(division != Division::RoundedWithSubnormals);
                let is_reciprocal = self.func.as_const(self.func.arg(inst, 0)) == Some(format.one() as u64);
                sources.drain(..usize::from(is_reciprocal));
                match (division, is_reciprocal) {
                    (Division::Approximate, false) => Div.with([Approx, ftz, ty]),
                    (Division::Full, false) => Div.with([Full, ftz, ty]),
                    (Division::Approximate | Division::Full, true) => Rcp.with([Approx, ftz, ty]),
                    (_, false) => Div.with([Rn, ftz, ty]),
                    (_, true) => Rcp.with([Rn, ftz, ty]),
                }
            }
            FloatOp::Sqrt => {
                let is_approximate =
                    format == Format::F32 && self.cx.options.approximates_sqrt(flags.has(Flags::APPROXIMATE));
                Sqrt.with([if is_approximate { Approx } else { Rn }, ftz, ty])
            }
            FloatOp::Neg => Neg.with([ty]),
            FloatOp::Abs => Abs.with([ty]),
            FloatOp::CopySign => {
                sources.reverse();
                Copysign.with([ty])
            }
            FloatOp::MinNum | FloatOp::Minimum => Min.with([ftz, NaN.when(op == FloatOp::Minimum), ty]),
            FloatOp::MaxNum | FloatOp::Maximum => Max.with([ftz, NaN.when(op == FloatOp::Maximum), ty]),
            FloatOp::Round(rounding) => Cvt.with([direction(rounding).1, ftz, ty, ty]),
            FloatOp::Rsqrt => Rsqrt.with([Approx, ftz, ty]),
            FloatOp::Sin => Sin.with([Approx, ftz, ty]),
            FloatOp::Cos => Cos.with([Approx, ftz, ty]),
            FloatOp::Tanh => Tanh.with([Approx, ty]),
            FloatOp::Exp2 => Ex2.with([Approx, ftz, ty]),
            FloatOp::Log2 => Lg2.with([Approx, ftz, ty]),
            _ => return self.unselectable(inst),
        };
        self.define(opcode, inst, &sources);
    }

    pub fn float_compare(&mut self, inst: Value, cond: FloatCond, format: Format) {
        if self.require_native(inst) {
            let sources = [0, 1].map(|index| self.float_operand(self.func.arg(inst, index), format));
            self.define(
                Setp.with([COMPARISONS[usize::from(cond.0)], self.flushing(inst, format), Modifier::float(format)]),
                inst,
                &sources,
            );
        }
    }

    pub fn convert(&mut self, inst: Value) {
        if !self.require_native(inst) {
            return;
        }
        let source = self.func.arg(inst, 0);
        let modifiers = match self.func.op(inst) {
            Op::Convert { from, to, rounding } => {
                let ftz = match (from, to) {
                    (Format::BF16, _) | (_, Format::BF16) => Modifier::None,
                    (Format::F32, _) => self.flushing(inst, from),
                    _ => self.flushing(inst, to),
                };
                [direction(rounding).0.when(to.bits() <= from.bits()), ftz, Modifier::float(to), Modifier::float(from)]
            }
            Op::ToInt { from, signed, .. } => [
                Modifier::Rzi,
                self.flushing(inst, from),
                Modifier::integer(self.func.bits(inst), signed),
                Modifier::float(from),
            ],
            Op::FromInt { to, signed } => {
                [Rn, Modifier::None, Modifier::float(to), Modifier::integer(self.func.bits(source), signed)]
            }
            _ => return self.unselectable(inst),
        };
        let source = self.register(source).into();
        self.define(Cvt.with(modifiers), inst, &[source]);
    }
}
