//! Atomic updates that no single instruction makes.

use super::Atomic;
use super::operations::apply;
use crate::ir::{Access, AtomicOp, Builder, Flags, IntCond, Op, Ordering, Region, Value, mask};
use crate::target::Target;

/// An atomic access to memory that no other thread writes is a plain one.
pub fn unshared(b: &mut Builder, atomic: Atomic) -> Value {
    let access = Access::new(Region { volatile: false, ..atomic.access.region }, atomic.access.bytes);
    if let Op::Load(_) | Op::Store(_) = atomic.op {
        return atomic.with_access(access).build(b);
    }
    let old = b.load(access, atomic.bits, atomic.address);
    let new = match atomic.op {
        Op::Rmw(op, _) => apply(b, op, old, atomic.operands[0]),
        _ => {
            let matches = b.cmp(IntCond::Eq, old, atomic.operands[0]);
            b.select(matches, atomic.operands[1], old)
        }
    };
    b.store(access, atomic.address, &[new]);
    old
}

/// Makes an `Rmw` or a `Cas` from those that the target has, and gives the old value.
pub fn shared(b: &mut Builder, target: &Target, atomic: Atomic) -> Value {
    if atomic.op.is_native(target) {
        return atomic.build(b);
    }
    let (word, operand) = (Word::around(b, atomic), atomic.operands[0]);
    let old = match atomic.op {
        Op::Rmw(AtomicOp::Sub, access) if Op::Rmw(AtomicOp::Add, access).is_native(target) => {
            let negated = b.neg(operand);
            word.update(b, AtomicOp::Add, negated)
        }
        Op::Rmw(op @ (AtomicOp::And | AtomicOp::Or | AtomicOp::Xor), access) if access.bytes < 4 => {
            let neutral = b.signed_constant(32, if op == AtomicOp::And { -1 } else { 0 });
            let operand = word.insert(b, neutral, operand);
            word.update(b, op, operand)
        }
        Op::Rmw(op, _) => word.retry(b, |b, guess| {
            let old = word.field(b, guess);
            let new = apply(b, op, old, operand);
            let new = word.insert(b, guess, new);
            let seen = word.compare_and_swap(b, guess, new);
            (seen, b.cmp(IntCond::Ne, seen, guess))
        }),
        // Part of a word: only a change in its other bytes is a reason to try again.
        _ => word.retry(b, |b, guess| {
            let [expected, new] = [0, 1].map(|index| word.insert(b, guess, atomic.operands[index]));
            let seen = word.compare_and_swap(b, expected, new);
            let changed = b.xor(seen, guess);
            let others_changed = b.and(changed, word.others);
            (seen, b.cmp_const(IntCond::Ne, others_changed, 0))
        }),
    };
    word.field(b, old)
}

/// The aligned word of 4 bytes or more that holds an atomic value, which may be all of it.
#[derive(Clone, Copy)]
struct Word {
    access: Access,
    address: Value,
    field_bits: u16,
    /// The bit where the value starts.
    shift: Value,
    /// The bits that are not the value's.
    others: Value,
}

impl Word {
    fn around(b: &mut Builder, Atomic { access, bits, address, .. }: Atomic) -> Self {
        let Region { space, align, .. } = access.region;
        let (address, shift) = if align >= 4 {
            (address, b.constant(32, 0))
        } else {
            let low = b.extract(address, 0, 32);
            let byte = b.binary_const(Op::And, low, 3);
            (b.binary_const(Op::And, address, -4), b.binary_const(Op::Shl, byte, 3))
        };
        let field = b.constant(32, mask(bits));
        let field = b.binary(Op::Shl, field, shift);
        let access = Access { region: Region::new(space, align.max(4).into()), bytes: access.bytes.max(4), ..access };
        Self { access, address, field_bits: bits, shift, others: b.not(field) }
    }

    fn bits(self) -> u16 {
        8 * self.access.bytes
    }

    fn field(self, b: &mut Builder, word: Value) -> Value {
        let lowered = b.binary(Op::LShr, word, self.shift);
        b.extract(lowered, 0, self.field_bits)
    }

    fn insert(self, b: &mut Builder, word: Value, field: Value) -> Value {
        if self.field_bits == self.bits() {
            return field;
        }
        let field = b.resize(Op::ZExt, field, 32);
        let (others, field) = (b.and(word, self.others), b.binary(Op::Shl, field, self.shift));
        b.or(others, field)
    }

    fn update(self, b: &mut Builder, op: AtomicOp, operand: Value) -> Value {
        b.append(Op::Rmw(op, self.access), self.bits(), &[self.address, operand], Flags::NONE)
    }

    fn compare_and_swap(self, b: &mut Builder, expected: Value, new: Value) -> Value {
        b.append(Op::Cas(self.access), self.bits(), &[self.address, expected, new], Flags::NONE)
    }

    /// Repeats `attempt`, which takes a guess at the word and gives what it found and whether to go on.
    fn retry(self, b: &mut Builder, attempt: impl FnOnce(&mut Builder, Value) -> (Value, Value)) -> Value {
        let relaxed = match self.access.ordering {
            Ordering::NotAtomic => Access { region: Region { volatile: true, ..self.access.region }, ..self.access },
            _ => Access { ordering: Ordering::Relaxed, ..self.access },
        };
        let guess = b.load(relaxed, self.bits(), self.address);
        let [seen] = b.repeat([guess], |b, [guess]| {
            let (seen, again) = attempt(b, guess);
            ([seen], again)
        });
        seen
    }
}
