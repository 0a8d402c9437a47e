//! Reductions and rearrangements of a vector's lanes.

use super::{Body, Builtin, Held, Outcome, Val};
use crate::ir::{Builder, Flags, FloatOp, IntCond, Op, Value};

pub fn lookup(name: &str) -> Option<Builtin> {
    Some(match name {
        "vector.reduce.add" => |body, call| reduce(body, call, Op::Add),
        "vector.reduce.mul" => |body, call| reduce(body, call, Op::Mul),
        "vector.reduce.and" => |body, call| reduce(body, call, Op::And),
        "vector.reduce.or" => |body, call| reduce(body, call, Op::Or),
        "vector.reduce.xor" => |body, call| reduce(body, call, Op::Xor),
        "vector.reduce.smax" => |body, call| reduce(body, call, Op::SMax),
        "vector.reduce.smin" => |body, call| reduce(body, call, Op::SMin),
        "vector.reduce.umax" => |body, call| reduce(body, call, Op::UMax),
        "vector.reduce.umin" => |body, call| reduce(body, call, Op::UMin),
        "vector.reduce.fadd" => |body, call| reduce_floats(body, call, FloatOp::Add),
        "vector.reduce.fmul" => |body, call| reduce_floats(body, call, FloatOp::Mul),
        "vector.reduce.fmax" => |body, call| reduce_floats(body, call, FloatOp::MaxNum),
        "vector.reduce.fmin" => |body, call| reduce_floats(body, call, FloatOp::MinNum),
        "vector.reduce.fmaximum" => |body, call| reduce_floats(body, call, FloatOp::Maximum),
        "vector.reduce.fminimum" => |body, call| reduce_floats(body, call, FloatOp::Minimum),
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
            let b = &mut body.b;
            let none = b.constant(bits, lanes.len() as u64);
            Ok(Held::One(lanes.iter().enumerate().rev().fold(none, |later, (index, &lane)| {
                let (is_set, index) = (b.cmp_const(IntCond::Ne, lane, 0), b.constant(bits, index as u64));
                b.select(is_set, index, later)
            })))
        },
        _ => return None,
    })
}

fn immediate(call: Val, index: u32) -> usize {
    call.operand(index).as_int().unwrap_or(0) as usize
}

/// Builds the result from the lanes of the first `vectors` arguments, laid end to end. `source` maps the number of a
/// lane of the result, and how many there are to choose from, to the number of the chosen one.
fn rearrange(body: &mut Body, call: Val, vectors: u32, source: impl Fn(usize, usize) -> usize) -> Outcome<Held> {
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

fn reduce(body: &mut Body, call: Val, op: Op) -> Outcome<Held> {
    let lanes = body.lanes(call.operand(0))?.into_vec();
    Ok(Held::One(as_tree(&mut body.b, lanes, op, Flags::NONE)))
}

/// A sum or product has a start value, and must go from left to right unless it may be reassociated.
fn reduce_floats(body: &mut Body, call: Val, op: FloatOp) -> Outcome<Held> {
    let (format, flags) = (body.format_of(call)?, body.fast_math_flags(call));
    let mut lanes = body.lanes(call.operand(call.argument_count() - 1))?.into_vec();
    if call.argument_count() == 1 || flags.has(Flags::REASSOCIATE) {
        lanes = vec![as_tree(&mut body.b, lanes, Op::Float(op, format), flags)];
    }
    if call.argument_count() == 1 {
        return Ok(Held::One(lanes[0]));
    }
    let start = body.scalar(call.operand(0))?;
    Ok(Held::One(lanes.into_iter().fold(start, |sum, lane| body.b.float(op, format, &[sum, lane], flags))))
}
