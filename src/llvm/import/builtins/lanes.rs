//! Reductions and rearrangements of a vector's lanes.

use super::{Body, Builtin, Held, Outcome, Refusal, Val, immediate, refuse};
use crate::ir::{Access, Builder, Flags, FloatOp, Format, IntCond, Op, Region, Value};
use crate::target::Space;

pub fn lookup(name: &str) -> Option<Builtin> {
    if let Some(op) = name.strip_prefix("vector.reduce.") {
        return reduction(op, Format::F32).map(|_| -> Builtin { reduce_vector });
    }
    Some(match name {
        "vector.reverse" => |body, call| rearrange(body, call, 1, |index, count| count - 1 - index),
        "vector.extract" => |body, call| rearrange(body, call, 1, |index, _| immediate(call, 1) + index),
        "vector.insert" => |body, call| {
            let (mut lanes, inserted) = (body.lanes(call.operand(0))?, body.lanes(call.operand(1))?);
            lanes.iter_mut().skip(immediate(call, 2)).zip(inserted).for_each(|(lane, new)| *lane = new);
            body.hold_as(call, &lanes)
        },
        "vector.splice.left" => |body, call| rearrange(body, call, 2, |index, _| immediate(call, 2) + index),
        "vector.splice.right" => {
            |body, call| rearrange(body, call, 2, |index, count| count / 2 - immediate(call, 2) + index)
        }
        _ if name.starts_with("vector.interleave") => |body, call| {
            let ways = call.argument_count() as usize;
            rearrange(body, call, ways as u32, |index, count| index % ways * (count / ways) + index / ways)
        },
        _ if name.starts_with("vector.deinterleave") => |body, call| {
            let ways = call.ty().field_count() as usize;
            rearrange(body, call, 1, |index, count| index % (count / ways) * ways + index / (count / ways))
        },
        "stepvector" => |body, call| {
            let layout = body.layout_of(call)?;
            let lanes: Vec<_> =
                (0..layout.lanes).map(|index| body.b.constant(layout.lane_bits, index.into())).collect();
            body.hold_as(call, &lanes)
        },
        "get.active.lane.mask" => |body, call| {
            let (base, end) = (body.scalar(call.operand(0))?, body.scalar(call.operand(1))?);
            let (count, b) = (body.layout_of(call)?.lanes, &mut body.b);
            let end = b.binary(Op::UMax, end, base);
            let active = b.sub(end, base);
            let active = b.resize(Op::ZExt, active, b.bits(active).max(32));
            let lanes: Vec<_> = (0..count).map(|index| b.cmp_const(IntCond::Ugt, active, index.into())).collect();
            body.hold_as(call, &lanes)
        },
        "experimental.cttz.elts" => |body, call| {
            let (lanes, bits) = (body.lanes(call.operand(0))?, body.layout_of(call)?.lane_bits);
            Ok(Held::One(first_set(&mut body.b, &lanes, bits)))
        },
        "experimental.vector.extract.last.active" => |body, call| {
            let (lanes, mask) = (body.lanes(call.operand(0))?, body.lanes(call.operand(1))?);
            let none = body.scalar(call.operand(2))?;
            Ok(Held::One(
                mask.into_iter().zip(lanes).fold(none, |last, (is_on, lane)| body.b.select(is_on, lane, last)),
            ))
        },
        "experimental.vector.match" => |body, call| {
            let needles = body.lanes(call.operand(1))?;
            body.each_lane(call, [call.operand(0), call.operand(2)], |b, [lane, is_active]| {
                let matches = needles.iter().map(|&needle| b.cmp(IntCond::Eq, lane, needle)).collect();
                let is_found = as_tree(b, matches, Op::Or, Flags::NONE);
                b.and(is_found, is_active)
            })
        },
        "experimental.vector.compress" => compress,
        "vector.partial.reduce.add" => |body, call| accumulate(body, call, Op::Add),
        "vector.partial.reduce.fadd" => |body, call| {
            let format = body.format_of(call)?;
            accumulate(body, call, Op::Float(FloatOp::Add, format))
        },
        _ => return None,
    })
}

/// The number of the first lane that is not zero, or of lanes if there is none.
pub fn first_set(b: &mut Builder, lanes: &[Value], bits: u16) -> Value {
    let none = b.constant(bits, lanes.len() as u64);
    lanes.iter().enumerate().rev().fold(none, |later, (index, &lane)| {
        let (is_set, index) = (b.cmp_const(IntCond::Ne, lane, 0), b.constant(bits, index as u64));
        b.select(is_set, index, later)
    })
}

/// Each active lane is stored behind the one before, over a copy of the lanes that fill the rest.
fn compress(body: &mut Body, call: Val) -> Outcome<Held> {
    let [values, mask, rest] = [0, 1, 2].map(|index| body.lanes(call.operand(index)));
    let (values, mask, rest) = (values?, mask?, rest?);
    let bits = body.b.bits(values[0]);
    let bytes = bits.div_ceil(8).next_power_of_two();
    let (step, access) = (i64::from(bytes), Access::new(Region::new(Space::Local, bytes.into()), bytes));
    let (start, b) = (body.frame_slot(step as u64 * values.len() as u64, step as u64), &mut body.b);
    let places: Vec<_> = (0..values.len() as i64).map(|index| b.offset(start, index * step)).collect();
    places.iter().zip(rest).for_each(|(&place, lane)| b.store(access, place, &[lane]));
    values.into_iter().zip(mask).fold(start, |cursor, (lane, is_active)| {
        let [next] = b.when(is_active, [cursor], |b| {
            b.store(access, cursor, &[lane]);
            [b.offset(cursor, step)]
        });
        next
    });
    let lanes: Vec<_> = places.into_iter().map(|place| b.load(access, bits, place)).collect();
    body.hold_as(call, &lanes)
}

/// Adds the lanes of a long vector to those of a short one, round and round.
fn accumulate(body: &mut Body, call: Val, op: Op) -> Outcome<Held> {
    let (mut sums, terms) = (body.lanes(call.operand(0))?, body.lanes(call.operand(1))?);
    if body.b.bits(sums[0]) != body.b.bits(terms[0]) {
        return refuse("the two vectors of a partial reduction have different lanes", "convert the second first");
    }
    for round in terms.chunks(sums.len()) {
        sums.iter_mut().zip(round).for_each(|(sum, &term)| *sum = body.b.binary(op, *sum, term));
    }
    body.hold_as(call, &sums)
}

/// Builds the result from the lanes of the first `vectors` arguments, laid end to end. `source` maps the number of a
/// lane of the result, and how many there are to choose from, to the number of the chosen one.
pub fn rearrange(body: &mut Body, call: Val, vectors: u32, source: impl Fn(usize, usize) -> usize) -> Outcome<Held> {
    let mut lanes = Vec::new();
    for index in 0..vectors {
        lanes.extend(body.lanes(call.operand(index))?);
    }
    let total: usize = body.layout_of(call)?.parts.iter().map(|&bits| usize::from(bits)).sum();
    let count = total / usize::from(body.b.bits(lanes[0]));
    let chosen: Vec<_> = (0..count).map(|index| lanes[source(index, lanes.len()) % lanes.len()]).collect();
    body.hold_as(call, &chosen)
}

/// Combines neighbours until one value is left, which keeps the chain of dependences short.
fn as_tree(b: &mut Builder, mut lanes: Vec<Value>, op: Op, flags: Flags) -> Value {
    while lanes.len() > 1 {
        let combine =
            |pair: &[Value]| if pair.len() == 2 { b.emit_with(op, b.bits(pair[0]), pair, flags) } else { pair[0] };
        lanes = lanes.chunks(2).map(combine).collect();
    }
    lanes[0]
}

/// The operation that the reduction of this name combines lanes with.
pub fn reduction(name: &str, format: Format) -> Option<Op> {
    Some(match name {
        "add" => Op::Add,
        "mul" => Op::Mul,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "smax" => Op::SMax,
        "smin" => Op::SMin,
        "umax" => Op::UMax,
        "umin" => Op::UMin,
        "fadd" => Op::Float(FloatOp::Add, format),
        "fmul" => Op::Float(FloatOp::Mul, format),
        "fmax" => Op::Float(FloatOp::MaxNum, format),
        "fmin" => Op::Float(FloatOp::MinNum, format),
        "fmaximum" => Op::Float(FloatOp::Maximum, format),
        "fminimum" => Op::Float(FloatOp::Minimum, format),
        _ => return None,
    })
}

/// The operation of a call of some reduction, and its flags.
pub fn reduction_of(body: &mut Body, call: Val) -> Outcome<(Op, Flags)> {
    let (name, format) = (call.callee().intrinsic_name(), body.format_of(call)?);
    let op = name.rsplit('.').next().and_then(|name| reduction(name, format)).ok_or(Refusal(None))?;
    Ok((op, if let Op::Float(..) = op { body.fast_math_flags(call) } else { Flags::NONE }))
}

/// A float sum or product has a start value, and must go from left to right unless it may be reassociated.
fn reduce_vector(body: &mut Body, call: Val) -> Outcome<Held> {
    let ((op, flags), has_start) = (reduction_of(body, call)?, call.argument_count() == 2);
    let mut lanes = body.lanes(call.operand(has_start.into()))?.into_vec();
    if !has_start || flags.has(Flags::REASSOCIATE) {
        lanes = vec![as_tree(&mut body.b, lanes, op, flags)];
    }
    if !has_start {
        return Ok(Held::One(lanes[0]));
    }
    let (start, b) = (body.scalar(call.operand(0))?, &mut body.b);
    Ok(Held::One(lanes.into_iter().fold(start, |sum, lane| b.emit_with(op, b.bits(sum), &[sum, lane], flags))))
}
