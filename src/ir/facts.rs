//! What is known of a value's bits, derived once from its operands' when it is built.

use super::{Function, Op, Value};

/// The lowest `bits` bits.
pub fn mask(bits: u16) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

/// The lowest `bits` bits of `value` as a signed number.
pub fn sign_extend(value: u64, bits: u16) -> i64 {
    let unused = 64 - bits.min(64);
    (value << unused) as i64 >> unused
}

/// Nothing is known of a value wider than 64 bits. No fact rests on a no-wrap flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The bits that may be set.
    pub maybe: u64,
    /// The value is the sign extension of its lowest so many bits.
    pub signed_bits: u16,
}

impl Facts {
    pub fn unknown(bits: u16) -> Self {
        Self { maybe: mask(bits), signed_bits: bits }
    }

    /// What holds of a value that is one or the other.
    pub fn either(self, other: Self) -> Self {
        Self { maybe: self.maybe | other.maybe, signed_bits: self.signed_bits.max(other.signed_bits) }
    }

    fn unsigned_bits(self) -> u16 {
        64 - self.maybe.leading_zeros() as u16
    }

    pub(super) fn of(func: &Function, value: Value) -> Self {
        let (inst, args) = (&func[value], func.args(value));
        let bits = inst.bits;
        if bits == 0 || bits > 64 || args.first().is_some_and(|&first| func.bits(first) > 64) {
            return Self::unknown(bits);
        }
        let arg = |index: usize| func.facts(args[index]);
        let amount = || func.as_const(args[1]).map(|amount| amount.min(u64::from(bits)) as u16);
        let up_to = |largest: u64| mask(64 - largest.leading_zeros() as u16);
        let multiples = |zeros: u32| !mask(zeros.min(64) as u16);
        let (maybe, signed_bits) = match inst.op {
            Op::Const(value) => {
                let signed = sign_extend(value, bits);
                (value, 65 - (signed ^ (signed >> 63)).leading_zeros() as u16)
            }
            Op::Slot(slot) => (!(func.slots[slot].align - 1), bits),
            Op::And => (arg(0).maybe & arg(1).maybe, arg(0).either(arg(1)).signed_bits),
            Op::Or | Op::Xor | Op::UMax | Op::SMin | Op::SMax => return arg(0).either(arg(1)),
            Op::Select => return arg(1).either(arg(2)),
            Op::Freeze => return arg(0),
            Op::UMin => (up_to(arg(0).maybe.min(arg(1).maybe)), bits),
            Op::Add | Op::Offset => {
                let (a, b) = (arg(0).maybe, arg(1).maybe);
                let sum = if a & b == 0 { a | b } else { up_to(a.saturating_add(b)) };
                (sum & multiples((a | b).trailing_zeros()), arg(0).either(arg(1)).signed_bits + 1)
            }
            Op::Sub => {
                let both = arg(0).either(arg(1));
                (multiples(both.maybe.trailing_zeros()), both.signed_bits + 1)
            }
            Op::Mul => {
                let (a, b) = (arg(0).maybe, arg(1).maybe);
                let product = up_to(a.saturating_mul(b)) & multiples(a.trailing_zeros() + b.trailing_zeros());
                (product, arg(0).signed_bits + arg(1).signed_bits)
            }
            Op::UMulHigh => (up_to(((u128::from(arg(0).maybe) * u128::from(arg(1).maybe)) >> bits) as u64), bits),
            Op::UDiv => (up_to(arg(0).maybe / func.as_const(args[1]).unwrap_or(1).max(1)), bits),
            Op::URem => (up_to(arg(0).maybe.min(arg(1).maybe.saturating_sub(1))), bits),
            Op::Shl => match amount() {
                Some(n) => (arg(0).maybe.unbounded_shl(n.into()), arg(0).signed_bits + n),
                None => (multiples(arg(0).maybe.trailing_zeros()), bits),
            },
            Op::LShr => (amount().map_or(up_to(arg(0).maybe), |n| arg(0).maybe.unbounded_shr(n.into())), bits),
            Op::AShr => match amount() {
                Some(n) => {
                    let maybe = sign_extend(arg(0).maybe, bits) >> n.min(63);
                    (maybe as u64, arg(0).signed_bits.saturating_sub(n))
                }
                None => (up_to(arg(0).maybe), arg(0).signed_bits),
            },
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros => (up_to(func.bits(args[0]).into()), bits),
            Op::Permute(selector) => (super::fold::permute(arg(0).maybe, arg(1).maybe, selector), bits),
            Op::ZExt => (arg(0).maybe, bits),
            Op::SExt => (sign_extend(arg(0).maybe, func.bits(args[0])) as u64, arg(0).signed_bits),
            Op::AnyExt => (arg(0).maybe | !mask(func.bits(args[0])), bits),
            Op::Extract(offset) => (arg(0).maybe >> offset, arg(0).signed_bits.saturating_sub(offset)),
            Op::Concat => (
                args.iter()
                    .rev()
                    .fold(0, |high: u64, &low| high.unbounded_shl(func.bits(low).into()) | func.facts(low).maybe),
                bits,
            ),
            Op::SExtInReg(from) => (sign_extend(arg(0).maybe, from) as u64, from.min(arg(0).signed_bits)),
            Op::Fits { bits: from, signed: true } => (arg(0).maybe, from),
            Op::Fits { bits: from, signed: false } => (arg(0).maybe & mask(from), bits),
            Op::Load(_) | Op::Result => match func.op(func.definition(value)) {
                Op::Load(access) if access.signed => (u64::MAX, 8 * access.bytes),
                Op::Load(access) => (mask(8 * access.bytes), bits),
                _ => (u64::MAX, bits),
            },
            _ => (u64::MAX, bits),
        };
        let facts = Self { maybe: maybe & mask(bits), signed_bits };
        Self { signed_bits: signed_bits.min(facts.unsigned_bits() + 1).clamp(1, bits), ..facts }
    }
}

impl Function {
    /// Whether `value` is known to be the zero extension of its lowest `bits` bits.
    pub fn fits_unsigned(&self, value: Value, bits: u16) -> bool {
        let width = self.bits(value);
        width <= bits || (width <= 64 && self.facts(value).unsigned_bits() <= bits)
    }

    /// Whether `value` is known to be the sign extension of its lowest `bits` bits.
    pub fn fits_signed(&self, value: Value, bits: u16) -> bool {
        self.facts(value).signed_bits <= bits
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.fits_unsigned(value, self.bits(value) - 1)
    }
}
