//! Masked, gathered and compressed accesses: one guarded access a lane.

use super::{Attribute, Body, Builtin, Held, Outcome, Val, refuse};
use crate::ir::{Access, Builder, Op, Region, Value};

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
    Some(match name.strip_prefix("masked.")? {
        "load" => |body, call| load(body, call, Addressing::Contiguous),
        "gather" => |body, call| load(body, call, Addressing::Scattered),
        "expandload" => |body, call| load(body, call, Addressing::Compressed),
        "store" => |body, call| store(body, call, Addressing::Contiguous),
        "scatter" => |body, call| store(body, call, Addressing::Scattered),
        "compressstore" => |body, call| store(body, call, Addressing::Compressed),
        _ => return None,
    })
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
    let operand = call.operand(pointer);
    let space = if pointer == 0 { body.space_of(operand) } else { body.writable_space_of(operand) }?;
    let region = Region::new(space, call.param_attributes(pointer).number(Attribute::Align).unwrap_or(1));
    let (pointers, mask, b) = (body.lanes(operand)?, body.lanes(call.operand(pointer + 1))?, &mut body.b);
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

/// `Builder::when`, without the branch where the condition is known.
fn guarded<const N: usize>(
    b: &mut Builder,
    condition: Value,
    otherwise: [Value; N],
    build: impl FnOnce(&mut Builder) -> [Value; N],
) -> [Value; N] {
    match b.as_const(condition) {
        Some(0) => otherwise,
        Some(_) => build(b),
        None => b.when(condition, otherwise, |b| build(b)),
    }
}

fn load(body: &mut Body, call: Val, addressing: Addressing) -> Outcome<Held> {
    let (bits, mut values) = (body.layout_of(call)?.lane_bits, body.lanes(call.operand(2))?);
    for (value, lane) in values.iter_mut().zip(plan(body, call, 0, bits, addressing)?) {
        [*value] = guarded(&mut body.b, lane.is_active, [*value], |b| {
            let bytes = b.load(lane.access, 8 * lane.access.bytes, lane.address);
            [b.extract(bytes, lane.shift, bits)]
        });
    }
    body.hold_as(call, &values)
}

fn store(body: &mut Body, call: Val, addressing: Addressing) -> Outcome<Held> {
    let (bits, values) = (body.layout_of(call.operand(0))?.lane_bits, body.lanes(call.operand(0))?);
    for (value, lane) in values.into_iter().zip(plan(body, call, 1, bits, addressing)?) {
        guarded(&mut body.b, lane.is_active, [], |b| {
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
