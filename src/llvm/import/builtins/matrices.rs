//! The `llvm.matrix` intrinsics. A matrix is a vector of its columns, one after another.

use super::lanes::rearrange;
use super::{Attribute, Body, Builtin, Held, Outcome, Val, immediate, refuse, region};
use crate::ir::{Access, Flags, FloatOp, Op, Region, Value};

pub fn lookup(name: &str) -> Option<Builtin> {
    Some(match name.strip_prefix("matrix.")? {
        "transpose" => |body, call| {
            let [rows, columns] = [1, 2].map(|index| immediate(call, index));
            rearrange(body, call, 1, |index, _| index % columns * rows + index / columns)
        },
        "multiply" => multiply,
        "column.major.load" => |body, call| {
            let bits = body.layout_of(call)?.lane_bits;
            let places = places(body, call, 0, call)?;
            let lanes: Vec<_> = places.into_iter().map(|(access, at)| body.b.load(access, bits, at)).collect();
            body.hold_as(call, &lanes)
        },
        "column.major.store" => |body, call| {
            let (lanes, places) = (body.lanes(call.operand(0))?, places(body, call, 1, call.operand(0))?);
            places.into_iter().zip(lanes).for_each(|((access, at), lane)| body.b.store(access, at, &[lane]));
            Ok(body.hold(&[]))
        },
        _ => return None,
    })
}

fn multiply(body: &mut Body, call: Val) -> Outcome<Held> {
    let [rows, inner, columns] = [2, 3, 4].map(|index| immediate(call, index));
    let (left, right) = (body.lanes(call.operand(0))?, body.lanes(call.operand(1))?);
    let (times, plus, flags) = match body.layout_of(call)?.format() {
        Some(format) => (Op::Float(FloatOp::Mul, format), Op::Float(FloatOp::Add, format), body.fast_math_flags(call)),
        None => (Op::Mul, Op::Add, Flags::NONE),
    };
    let (b, mut lanes) = (&mut body.b, Vec::new());
    let mut apply = |op: Op, x: Value, y: Value| b.emit_with(op, b.bits(x), &[x, y], flags);
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let term = |step: usize| apply(times, left[step * rows + row], right[column * inner + step]);
        let terms: Vec<_> = (0..inner).map(term).collect();
        lanes.extend(terms.into_iter().reduce(|sum, term| apply(plus, sum, term)));
    }
    body.hold_as(call, &lanes)
}

/// Where each lane of `matrix` lies. The stride, whether it is volatile, and the rows follow the `pointer` argument.
fn places(body: &mut Body, call: Val, pointer: u32, matrix: Val) -> Outcome<Vec<(Access, Value)>> {
    let layout = body.layout_of(matrix)?;
    if layout.lane_bits < 8 || !layout.lane_bits.is_power_of_two() {
        return refuse(format!("a matrix in memory with lanes of {} bits", layout.lane_bits), "extend its lanes");
    }
    let (bytes, rows) = (layout.lane_bits / 8, immediate(call, pointer + 3) as i64);
    let align = call.param_attributes(pointer).number(Attribute::Align).unwrap_or(bytes.into());
    let space = region(body, call, pointer, pointer != 0)?.space;
    let region =
        Region { volatile: !call.operand(pointer + 2).is_zero(), ..Region::new(space, align).at(bytes.into()) };
    let (start, stride) = (body.scalar(call.operand(pointer))?, body.scalar(call.operand(pointer + 1))?);
    let b = &mut body.b;
    let stride = b.resize(Op::ZExt, stride, b.bits(start));
    let place = |lane: i64| {
        let skipped = b.binary_const(Op::Mul, stride, lane / rows * i64::from(bytes));
        let column = b.binary(Op::Offset, start, skipped);
        (Access::new(region, bytes), b.offset(column, lane % rows * i64::from(bytes)))
    };
    Ok((0..layout.lanes.into()).map(place).collect())
}
