//! Copies and fills that go element by element: the atomic ones, and `memset.pattern`.

use super::super::memory::write;
use super::{Body, Builtin, Held, Outcome, Val, block, immediate, nothing, refuse, region};
use crate::ir::{Access, Builder, IntCond, Op, Ordering, Value};
use crate::target::Space;

pub fn lookup(name: &str) -> Option<Builtin> {
    Some(match name {
        "memcpy.element.unordered.atomic" => |body, call| copy(body, call, false),
        "memmove.element.unordered.atomic" => |body, call| copy(body, call, true),
        "memset.element.unordered.atomic" => |body, call| {
            let (access, to, length) = (element(body, call, 0)?, body.scalar(call.operand(0))?, length(body, call)?);
            let (byte, b) = (body.scalar(call.operand(1))?, &mut body.b);
            let value = b.concat(&vec![byte; access.bytes.into()]);
            each_offset(b, length, access.bytes.into(), |b, offset| {
                let to = advance(b, to, offset);
                b.store(access, to, &[value]);
            });
            nothing(body, call)
        },
        "experimental.memset.pattern" => |body, call| {
            let (region, pattern) = (block(body, call, 0)?, call.operand(1));
            let (layout, parts) = (body.layout_of(pattern)?, body.parts(pattern)?);
            let (to, step) = (body.scalar(call.operand(0))?, body.importer.unit.size_of(pattern.ty()));
            let (count, b) = (length(body, call)?, &mut body.b);
            let length = b.binary_const(Op::Mul, count, step as i64);
            each_offset(b, length, step, |b, offset| {
                let to = advance(b, to, offset);
                write(b, &layout, to, &parts, Access::new(region.at(step), 0));
            });
            nothing(body, call)
        },
        _ => return None,
    })
}

/// The access to one element behind a pointer argument.
fn element(body: &mut Body, call: Val, index: u32) -> Outcome<Access> {
    let bytes = immediate(call, 3) as u64;
    if bytes > 16 {
        return refuse(format!("PTX has no atomic access of {bytes} bytes"), "use elements of at most 16");
    }
    let region = region(body, call, index, index == 0)?.at(bytes);
    Ok(Access { ordering: Ordering::Relaxed, ..Access::new(region, bytes as u16) })
}

fn length(body: &mut Body, call: Val) -> Outcome<Value> {
    let length = body.scalar(call.operand(2))?;
    Ok(body.b.resize(Op::ZExt, length, 64))
}

fn advance(b: &mut Builder, address: Value, offset: Value) -> Value {
    let offset = b.resize(Op::ZExt, offset, b.bits(address));
    b.binary(Op::Offset, address, offset)
}

/// Builds a loop over the multiples of `step` below `length`.
fn each_offset(b: &mut Builder, length: Value, step: u64, visit: impl FnOnce(&mut Builder, Value)) {
    let (zero, has_any) = (b.constant(64, 0), b.cmp_const(IntCond::Ne, length, 0));
    b.when(has_any, [], |b| {
        b.repeat([zero], |b, [offset]| {
            visit(b, offset);
            let next = b.binary_const(Op::Add, offset, step as i64);
            ([next], b.cmp(IntCond::Ult, next, length))
        });
        []
    });
}

/// Goes from the end if the destination may begin within the source.
fn copy(body: &mut Body, call: Val, may_overlap: bool) -> Outcome<Held> {
    let (store, load, length) = (element(body, call, 0)?, element(body, call, 1)?, length(body, call)?);
    let (to, from) = (body.scalar(call.operand(0))?, body.scalar(call.operand(1))?);
    let [first, second] = [(to, store), (from, load)]
        .map(|(address, access)| body.cast_address(address, access.region.space, Space::Generic));
    let b = &mut body.b;
    let is_backward = if may_overlap { b.cmp(IntCond::Ugt, first, second) } else { b.constant(1, 0) };
    let last = b.binary_const(Op::Sub, length, load.bytes.into());
    each_offset(b, length, load.bytes.into(), |b, offset| {
        let mirrored = b.sub(last, offset);
        let offset = b.select(is_backward, mirrored, offset);
        let (to, from) = (advance(b, to, offset), advance(b, from, offset));
        let value = b.load(load, 8 * load.bytes, from);
        b.store(store, to, &[value]);
    });
    nothing(body, call)
}
