//! An integer in its registers, and how its bits are extended, cut out and put side by side.

use smallvec::{SmallVec, smallvec};

use super::shift::funnel_right_by;
use crate::ir::{Builder, IntCond, Op, Value, mask};

pub type Registers = SmallVec<[Value; 4]>;

pub fn has_register(bits: u16) -> bool {
    matches!(bits, 1 | 16 | 32 | 64)
}

/// The width of each register of an integer. Not even a byte gets 16 bits: the machine has no such registers, so
/// ptxas extends them again for most uses.
pub fn register_bits(bits: u16) -> u16 {
    if has_register(bits) { bits } else { bits.next_power_of_two().clamp(32, 64) }
}

pub fn register_count(bits: u16) -> usize {
    bits.div_ceil(64).into()
}

/// The lowest `bits` bits of some registers, the first lowest.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    pub bits: u16,
    pub registers: Registers,
}

impl Int {
    pub fn new(bits: u16, register: Value) -> Self {
        Self { bits, registers: smallvec![register] }
    }

    pub fn low(&self) -> Value {
        self.registers[0]
    }

    pub fn map(&self, change: impl FnMut(Value) -> Value) -> Self {
        Self { bits: self.bits, registers: self.registers.iter().copied().map(change).collect() }
    }

    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Value, Value) -> Value) -> Self {
        let pairs = self.registers.iter().zip(&other.registers);
        Self { bits: self.bits, registers: pairs.map(|(&x, &y)| combine(x, y)).collect() }
    }

    /// Its lowest bits in one register of `to` bits, extended by `ZExt`, `SExt` or `AnyExt` if they do not fill it.
    pub fn in_register(&self, b: &mut Builder, extension: Op, to: u16) -> Value {
        extend(b, extension, self.low(), self.bits.min(64), to)
    }

    /// Its registers, with the extension in place of the dirty bits.
    pub fn clean(&self, b: &mut Builder, extension: Op) -> Registers {
        self.resize(b, extension, self.bits).registers
    }

    /// Truncates or extends it. What it was extended by fills the result's registers.
    pub fn resize(&self, b: &mut Builder, extension: Op, bits: u16) -> Self {
        if bits < self.bits {
            return self.slice(b, 0, bits);
        }
        let mut registers = self.registers.clone();
        let last = registers.len() - 1;
        registers[last] = extend(b, extension, registers[last], self.bits - 64 * last as u16, register_bits(bits));
        if registers.len() < register_count(bits) {
            let fill = fill_above(b, extension, registers[last]);
            registers.resize(register_count(bits), fill);
        }
        Self { bits, registers }
    }

    /// `bits` of its bits, from `offset` on.
    pub fn slice(&self, b: &mut Builder, offset: u16, bits: u16) -> Self {
        let register = |start: u16| match self.field(b, offset + start, (bits - start).min(64)) {
            field if bits > 64 => b.resize(Op::AnyExt, field, 64),
            field => field,
        };
        Self { bits, registers: (0..bits).step_by(64).map(register).collect() }
    }

    /// A register with up to 64 of its bits.
    fn field(&self, b: &mut Builder, offset: u16, bits: u16) -> Value {
        let (index, offset, to) = (usize::from(offset / 64), offset % 64, register_bits(bits));
        let source = self.registers[index];
        if offset + bits > 64 {
            let both = funnel_right_by(b, self.registers[index + 1], source, offset);
            return b.extract(both, 0, to);
        }
        let (source, offset) = match b.bits(source) {
            // An extension costs the same whichever it is, so take one that keeps the field clean.
            16 if to == 32 && b.fits_unsigned(source, bits) => (b.resize(Op::ZExt, source, to), offset),
            16 if to == 32 && b.fits_signed(source, bits) => (b.resize(Op::SExt, source, to), offset),
            16 if to == 32 => (b.resize(Op::AnyExt, source, to), offset),
            64 if offset % 32 + bits <= 32 => (b.extract(source, offset & 32, 32), offset % 32),
            _ => (source, offset),
        };
        match (bits, offset) {
            (_, 0) | (16, 16) => b.extract(source, offset, to),
            (1, _) => {
                let bit = b.binary_const(Op::And, source, 1 << offset);
                b.cmp_const(IntCond::Ne, bit, 0)
            }
            // Unlike a shift, this leaves no dirty bits and merges with the permutation that packs bytes again.
            (8, 8 | 16 | 24) => {
                let zero = b.constant(32, 0);
                b.binary(Op::Permute(0x4440 | (offset / 8)), source, zero)
            }
            _ => {
                let shifted = b.binary_const(Op::LShr, source, offset.into());
                b.extract(shifted, 0, to)
            }
        }
    }

    /// The parts side by side, the first lowest.
    pub fn concat(b: &mut Builder, parts: &[Self]) -> Self {
        let bits = parts.iter().map(|part| part.bits).sum();
        let (mut registers, mut pieces, mut position) = (Registers::new(), SmallVec::<[Self; 4]>::new(), 0);
        for part in parts {
            let mut taken = 0;
            while taken < part.bits {
                let length = (part.bits - taken).min(64 - position % 64);
                pieces.push(part.slice(b, taken, length));
                (taken, position) = (taken + length, position + length);
                if position % 64 == 0 || position == bits {
                    registers.push(pack(b, &pieces, register_bits(bits)));
                    pieces.clear();
                }
            }
        }
        Self { bits, registers }
    }
}

/// The limb that extends a number whose highest limb is `top`.
pub fn fill_above(b: &mut Builder, extension: Op, top: Value) -> Value {
    if extension == Op::SExt { b.binary_const(Op::AShr, top, 63) } else { b.constant(64, 0) }
}

pub fn extension(is_signed: bool) -> Op {
    if is_signed { Op::SExt } else { Op::ZExt }
}

fn extend(b: &mut Builder, extension: Op, register: Value, from: u16, to: u16) -> Value {
    let is_clean = match extension {
        Op::ZExt => b.fits_unsigned(register, from),
        Op::SExt => b.fits_signed(register, from),
        _ => true,
    };
    if is_clean || from >= to {
        return b.resize(extension, register, to);
    }
    let dirty = b.resize(Op::AnyExt, register, to);
    match extension {
        Op::SExt => b.emit(Op::SExtInReg(from), to, &[dirty]),
        _ => b.binary_const(Op::And, dirty, mask(from) as i64),
    }
}

fn total_bits(pieces: &[Int]) -> u16 {
    pieces.iter().map(|piece| piece.bits).sum()
}

/// Puts pieces side by side in one register of `to` bits.
fn pack(b: &mut Builder, pieces: &[Int], to: u16) -> Value {
    if let [only] = pieces {
        return only.in_register(b, Op::AnyExt, to);
    }
    let middle = (1..pieces.len()).find(|&count| 2 * total_bits(&pieces[..count]) == to);
    if let Some(middle) = middle.filter(|_| to == 64 || (to == 32 && pieces.len() == 2)) {
        let halves = [&pieces[..middle], &pieces[middle..]].map(|half| pack(b, half, to / 2));
        return b.concat(&halves);
    }
    let packed = match total_bits(pieces) {
        ..=32 if pieces.iter().all(|piece| piece.bits % 8 == 0) => pack_bytes(b, pieces),
        total => pack_bits(b, pieces, register_bits(total).max(32)),
    };
    b.resize(Op::AnyExt, packed, to)
}

fn pack_bytes(b: &mut Builder, pieces: &[Int]) -> Value {
    let (low, high) = pieces.split_at(pieces.len() / 2);
    let (split, last) = (total_bits(low) / 8, total_bits(pieces) / 8 - 1);
    let [low, high] = [low, high].map(|half| pack(b, half, 32));
    if b.op(high) == Op::Undef {
        return low;
    }
    // Spare bytes repeat the last one, so that they bring in no further source.
    let source = |byte: u16| if byte < split { byte } else { 4 + byte.min(last) - split };
    b.binary(Op::Permute((0..4).map(|byte| source(byte) << (4 * byte)).sum()), low, high)
}

fn pack_bits(b: &mut Builder, pieces: &[Int], to: u16) -> Value {
    let (mut packed, mut position) = (b.constant(to, 0), 0);
    for piece in pieces {
        if b.op(piece.low()) != Op::Undef {
            let is_topmost = position + piece.bits == to && piece.bits > 1;
            let field = piece.in_register(b, if is_topmost { Op::AnyExt } else { Op::ZExt }, to);
            let placed = b.binary_const(Op::Shl, field, position.into());
            packed = b.or(packed, placed);
        }
        position += piece.bits;
    }
    packed
}
