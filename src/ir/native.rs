//! Which float and atomic operations are one PTX instruction, and on which targets.

use super::Format::{self, BF16, BF16x2, F16, F16x2, F32, F32x2, F64, F128};
use super::{AtomicOp, FloatOp, Op, Rounding};
use crate::target::{Needs, Target};

const HALF: Needs = Needs::new(53, 42);
const TURING: Needs = Needs::new(75, 70);
const AMPERE: Needs = Needs::new(80, 70);
const HOPPER: Needs = Needs::new(90, 78);

impl Op {
    /// What a target needs to have this float or atomic operation; `None` if no target has it.
    /// The width of a conversion's integer is not considered.
    pub fn needs(self) -> Option<Needs> {
        match self {
            Self::Float(op, format) => arithmetic(op, format),
            Self::FCmp(_, F16) => Some(HALF),
            Self::Convert { from, to, rounding } => conversion(from, to, rounding),
            Self::FCmp(_, format) | Self::ToInt { from: format, .. } | Self::FromInt { to: format, .. } => match format
            {
                F16 | F32 | F64 => Some(Needs::NOTHING),
                BF16 => Some(HOPPER),
                _ => None,
            },
            Self::Halves(_) => Some(HOPPER.and(90, 80)),
            Self::Rmw(op, access) => read_modify_write(op, access.bytes),
            Self::Cas(access) => read_modify_write(AtomicOp::Exchange, access.bytes),
            _ => Some(Needs::NOTHING),
        }
    }

    pub fn is_native(self, target: &Target) -> bool {
        self.needs().is_some_and(|needs| target.has(needs))
    }
}

fn arithmetic(op: FloatOp, format: Format) -> Option<Needs> {
    use FloatOp::*;
    Some(match (op, format) {
        (Round(Rounding::NearestAway), _) => return None,
        (Add | Sub | Mul | Fma | Div | Sqrt | Neg | Abs | CopySign | MinNum | MaxNum, F32 | F64) => Needs::NOTHING,
        (Round(_), F16 | F32 | F64) | (Rsqrt | Sin | Cos | Exp2 | Log2, F32) => Needs::NOTHING,
        (Add | Sub | Mul | Fma, F16 | F16x2) => HALF,
        (Neg, F16 | F16x2) => HALF.and(53, 60),
        (Abs, F16 | F16x2) => HALF.and(53, 65),
        (Tanh, F32) | (Tanh | Exp2, F16 | F16x2) => TURING,
        (Fma | Neg | Abs, BF16 | BF16x2) | (Minimum | Maximum, F32) => AMPERE,
        (MinNum | MaxNum | Minimum | Maximum, F16 | F16x2 | BF16 | BF16x2) => AMPERE,
        // `ex2` on bfloat is left out, since it always flushes subnormals.
        (Add | Sub | Mul | Tanh, BF16 | BF16x2) | (Round(_), BF16) => HOPPER,
        (Add | Sub | Mul | Fma, F32x2) => Needs::new(100, 86),
        _ => return None,
    })
}

fn conversion(from: Format, to: Format, rounding: Rounding) -> Option<Needs> {
    Some(match (from, to, rounding) {
        (F128, ..) | (_, F128, _) | (.., Rounding::NearestAway) => return None,
        (F32, BF16, Rounding::NearestEven | Rounding::Zero) => AMPERE,
        (BF16, F32, _) => AMPERE.and(80, 71),
        (BF16, ..) | (_, BF16, _) => HOPPER,
        _ => Needs::NOTHING,
    })
}

fn read_modify_write(op: AtomicOp, bytes: u16) -> Option<Needs> {
    use AtomicOp::*;
    Some(match (op, bytes) {
        (Exchange | Add, 4 | 8) | (IncWrap | DecWrap | FAdd(F32), 4) => Needs::NOTHING,
        (And | Or | Xor | SMin | SMax | UMin | UMax, 4) => Needs::NOTHING,
        (And | Or | Xor | SMin | SMax | UMin | UMax, 8) => Needs::new(32, 32),
        (FAdd(F64), 8) => Needs::new(60, 50),
        (FAdd(F16), 4) => Needs::new(60, 62),
        (FAdd(F16), 2) => Needs::new(70, 63),
        (FAdd(BF16), 2 | 4) => HOPPER,
        (Exchange, 16) => HOPPER.and(90, 83),
        _ => return None,
    })
}
