//! Masked, gathered and compressed accesses: one guarded access a lane.

use super::predicated::active_lanes;
use super::{Body, Builtin, Held, Outcome, Val, refuse, region};
use crate::ir::{Access, Op, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Addressing {
    /// Each lane has its place in one vector.
    Contiguous,
    /// Each lane has its own pointer.
    Scattered,
    /// The active lanes lie one after another.
    Compressed,
}

pub fn lookup(name: &str) -> Option<Builtin> {
    Some(match name {
        "masked.load" | "vp.load" => |body, call| load(body, call, Addressing::Contiguous),
        "masked.gather" | "vp.gather" => |body, call| load(body, call, Addressing::Scattered),
        "masked.expandload" => |body, call| load(body, call, Addressing::Compressed),
        "masked.store" | "vp.store" => |body, call| store(body, call, Addressing::Contiguous),
        "masked.scatter" | "vp.scatter" => |body, call| store(body, call, Addressing::Scattered),
        "masked.compressstore" => |body, call| store(body, call, Addressing::Compressed),
        _ => return None,
    })
}

/// The `vp` forms end in a length, and have no operand for the lanes that a load leaves out.
fn has_length(call: Val) -> bool {
    call.operand(call.argument_count() - 1).ty().is_int()
}

/// One lane's access. A lane that is not whole bytes shares them, and starts `shift` bits into them.
struct Lane {
    is_active: Value,
    address: Value,
    access: Access,
    shift: u16,
}

/// `pointer` is the index of the pointer argument, which the mask follows.
fn plan(body: &mut Body, call: Val, pointer: u32, bits: u16, addressing: Addressing) -> Outcome<Vec<Lane>> {
    if addressing == Addressing::Compressed && !bits.is_multiple_of(8) {
        return refuse(
            format!("lanes of {bits} bits have no addresses to be compressed to"),
            "extend them to whole bytes",
        );
    }
    let mask =
        if has_length(call) { active_lanes(body, call, pointer + 1) } else { body.lanes(call.operand(pointer + 1)) }?;
    let (region, pointers) = (region(body, call, pointer, pointer != 0)?, body.lanes(call.operand(pointer))?);
    let b = &mut body.b;
    let mut cursor = pointers[0];
    let lane = |(index, is_active): (usize, Value)| {
        let start = index as u64 * u64::from(bits);
        let (address, region, shift) = match addressing {
            Addressing::Contiguous => (b.offset(cursor, start as i64 / 8), region.at(start / 8), (start % 8) as u16),
            Addressing::Scattered => (pointers[index], region, 0),
            Addressing::Compressed => {
                let next = b.offset(cursor, (bits / 8).into());
                let next = b.select(is_active, next, cursor);
                (std::mem::replace(&mut cursor, next), region.at((bits / 8).into()), 0)
            }
        };
        Lane { is_active, address, access: Access::new(region, (shift + bits).div_ceil(8)), shift }
    };
    Ok(mask.into_iter().enumerate().map(lane).collect())
}

fn load(body: &mut Body, call: Val, addressing: Addressing) -> Outcome<Held> {
    let bits = body.layout_of(call)?.lane_bits;
    let mut values = body.lanes(if has_length(call) { call.ty().poison() } else { call.operand(2) })?;
    for (value, lane) in values.iter_mut().zip(plan(body, call, 0, bits, addressing)?) {
        [*value] = body.b.when(lane.is_active, [*value], |b| {
            let bytes = b.load(lane.access, 8 * lane.access.bytes, lane.address);
            [b.extract(bytes, lane.shift, bits)]
        });
    }
    body.hold_as(call, &values)
}

fn store(body: &mut Body, call: Val, addressing: Addressing) -> Outcome<Held> {
    let (bits, values) = (body.layout_of(call.operand(0))?.lane_bits, body.lanes(call.operand(0))?);
    for (value, lane) in values.into_iter().zip(plan(body, call, 1, bits, addressing)?) {
        body.b.when(lane.is_active, [], |b| {
            let width = 8 * lane.access.bytes;
            let mut bytes = b.resize(Op::ZExt, value, width);
            if width != bits && addressing == Addressing::Contiguous {
                let old = b.load(lane.access, width, lane.address);
                let replaced = b.extract(old, lane.shift, bits);
                let change = b.xor(replaced, value);
                let change = b.resize(Op::ZExt, change, width);
                let change = b.binary_const(Op::Shl, change, lane.shift.into());
                bytes = b.xor(old, change);
            }
            b.store(lane.access, lane.address, &[bytes]);
            []
        });
    }
    Ok(body.hold(&[]))
}
