//! Expands `Copy` and `Fill` into accesses as wide as their alignment allows.

use smallvec::SmallVec;

use super::chunks::{chunks, widest};
use crate::ir::{Access, Builder, Context, Function, IntCond, Op, Region, Rewrite, Value};
use crate::target::{Space, Target};

/// Up to this many bytes, or this many accesses, need no loop.
const STRAIGHT_BYTES: u64 = 128;
const STRAIGHT_ACCESSES: u64 = 16;
/// The most loads whose values wait in registers, unless the ranges may overlap.
const BATCH: usize = 16;

pub fn memory_intrinsics(func: &mut Function, cx: &mut Context) {
    if !func.placed().any(|inst| matches!(func.op(inst), Op::Copy { .. } | Op::Fill(_))) {
        return;
    }
    func.rewrite(|b, inst| {
        let (to, source, may_overlap) = match b.op(inst) {
            Op::Copy { to, from, may_overlap } => {
                (to, Source::Memory(Place { address: b.arg(inst, 1), region: from }), may_overlap)
            }
            Op::Fill(to) => (to, Source::Pattern(repeat_byte(b, b.arg(inst, 1))), false),
            _ => return Rewrite::Keep,
        };
        let transfer = Transfer { to: Place { address: b.arg(inst, 0), region: to }, source };
        transfer.expand(b, cx.target, b.arg(inst, 2), may_overlap);
        Rewrite::Remove
    });
}

fn repeat_byte(b: &mut Builder, byte: Value) -> Value {
    let byte = b.resize(Op::AnyExt, byte, 32);
    let word = b.binary(Op::Permute(0), byte, byte);
    b.concat(&[word, word])
}

#[derive(Clone, Copy)]
struct Place {
    address: Value,
    region: Region,
}

impl Place {
    /// The place `offset` bytes on, which is a multiple of `unit`.
    fn advance(self, b: &mut Builder, offset: Value, unit: u64) -> Self {
        let offset = b.resize(Op::ZExt, offset, b.bits(self.address));
        Self { address: b.binary(Op::Offset, self.address, offset), region: self.region.at(unit) }
    }

    /// An access of the same shape as `chunk` at `offset`, with its address.
    fn access(self, b: &mut Builder, offset: u64, chunk: Access) -> (Access, Value) {
        (Access { region: self.region.at(offset), ..chunk }, b.offset(self.address, offset as i64))
    }

    fn generic_address(self, b: &mut Builder, target: &Target) -> Value {
        match self.region.space {
            Space::Generic => self.address,
            space => b.emit(Op::ToGeneric(space), target.pointer_bits(Space::Generic), &[self.address]),
        }
    }
}

#[derive(Clone, Copy)]
enum Source {
    Memory(Place),
    /// Eight equal bytes.
    Pattern(Value),
}

#[derive(Clone, Copy)]
struct Transfer {
    to: Place,
    source: Source,
}

impl Transfer {
    fn expand(self, b: &mut Builder, target: &Target, length: Value, may_overlap: bool) {
        if let Some(length) = b.as_const(length)
            && length <= STRAIGHT_BYTES.max(STRAIGHT_ACCESSES * widest(self.common_region()))
        {
            return self.straight(b, length, may_overlap);
        }
        let descends = match self.source {
            Source::Memory(from) if may_overlap => must_descend(b, target, self.to, from),
            _ => b.constant(1, 0),
        };
        let length = b.resize(Op::ZExt, length, target.pointer_bits(Space::Generic));
        b.either(descends, |b, descends| {
            self.in_loops(b, length, descends);
            []
        });
    }

    /// The destination, with the alignment that the source has too.
    fn common_region(self) -> Region {
        match self.source {
            Source::Memory(from) => self.to.region.at(from.region.align.into()),
            Source::Pattern(_) => self.to.region,
        }
    }

    fn advance(self, b: &mut Builder, offset: Value, unit: u64) -> Self {
        let source = match self.source {
            Source::Memory(from) => Source::Memory(from.advance(b, offset, unit)),
            pattern => pattern,
        };
        Self { to: self.to.advance(b, offset, unit), source }
    }

    /// Reads a batch before it writes any of it, so that the loads run together. One batch is right for any overlap.
    fn straight(self, b: &mut Builder, length: u64, is_one_batch: bool) {
        let chunks: Vec<_> = chunks(Access::new(self.common_region(), 1), length).collect();
        for batch in chunks.chunks(if is_one_batch { usize::MAX } else { BATCH }) {
            let contents: Vec<_> = batch.iter().map(|&(offset, chunk)| self.read(b, offset, chunk)).collect();
            for (&(offset, chunk), lanes) in batch.iter().zip(contents) {
                let (access, address) = self.to.access(b, offset, chunk);
                b.store(access, address, &lanes);
            }
        }
    }

    fn read(self, b: &mut Builder, offset: u64, chunk: Access) -> SmallVec<[Value; 2]> {
        let bits = 8 * chunk.bytes;
        match self.source {
            Source::Memory(from) => {
                let (access, address) = from.access(b, offset, chunk);
                let load = b.load(access, bits, address);
                b.results(load).collect()
            }
            Source::Pattern(pattern) => SmallVec::from_elem(b.extract(pattern, 0, bits), chunk.lanes.into()),
        }
    }

    /// A loop over whole units, and the bytes that are left over.
    fn in_loops(self, b: &mut Builder, length: Value, descends: bool) {
        let unit = widest(self.common_region());
        let whole = b.binary_const(Op::And, length, -(unit as i64));
        let left_over = b.binary_const(Op::And, length, unit as i64 - 1);
        let tail = self.advance(b, whole, unit);
        let mut parts = [(self, whole, unit), (tail, left_over, 1)];
        if descends {
            parts.reverse();
        }
        for (part, length, step) in parts {
            match b.as_const(length) {
                Some(length) if length < unit => part.straight(b, length, true),
                _ => part.in_steps(b, length, step, descends, step < unit),
            }
        }
    }

    fn in_steps(self, b: &mut Builder, length: Value, step: u64, descends: bool, is_short: bool) {
        let zero = b.constant(b.bits(length), 0);
        let (start, end, stride) = if descends { (length, zero, -(step as i64)) } else { (zero, length, step as i64) };
        let has_any = b.cmp(IntCond::Ne, length, zero);
        b.when(has_any, [], |b| {
            b.repeat([start], |b, [position]| {
                if is_short {
                    b.forbid_unrolling();
                }
                let next = b.binary_const(Op::Add, position, stride);
                self.advance(b, if descends { next } else { position }, step).straight(b, step, true);
                ([next], b.cmp(IntCond::Ne, next, end))
            });
            []
        });
    }
}

/// Whether an ascending copy might overwrite bytes before it has read them.
fn must_descend(b: &mut Builder, target: &Target, to: Place, from: Place) -> Value {
    use Space::*;
    let [to, from] = match (to.region.space, from.region.space) {
        (_, Const | Param) => return b.constant(1, 0),
        (first, second) if first == second => [to.address, from.address],
        (Generic, _) | (_, Generic) | (Shared, SharedCluster) | (SharedCluster, Shared) => {
            [to, from].map(|place| place.generic_address(b, target))
        }
        _ => return b.constant(1, 0),
    };
    b.cmp(IntCond::Ugt, to, from)
}
