//! Loads and stores of any width and alignment.

use smallvec::{SmallVec, smallvec};

use super::fields::{Int, Registers, extension, register_bits};
use super::narrow;
use crate::ir::{Access, Builder, Function, Op, Value};
use crate::legalize::chunks::chunks;

type Lanes = SmallVec<[Int; 2]>;

/// A load extends a byte for free, in either way. Picks the way that its uses need.
pub fn choose_extensions(func: &mut Function) {
    let reads_sign = |op| match op {
        Op::Cmp(cond) => cond.is_signed(),
        _ => narrow::extension_for(op) == Op::SExt,
    };
    let users = func.placed().filter(|&inst| reads_sign(func.op(inst)));
    let bytes: Vec<Value> =
        users.flat_map(|inst| func.args(inst)).copied().filter(|&arg| func.bits(arg) == 8).collect();
    for byte in bytes {
        let definition = func.definition(byte);
        if let Op::Load(access) = &mut func[definition].op {
            access.signed = true;
        }
    }
}

/// Gives each lane as an integer of `bits`.
pub fn load(b: &mut Builder, access: Access, address: Value, bits: u16) -> Lanes {
    let lanes = if is_one_access(access) {
        load_lanes(b, access, address)
    } else {
        let mut pieces = Lanes::new();
        for (offset, chunk) in chunks(Access { signed: false, ..access }, access.size()) {
            let address = b.offset(address, offset as i64);
            pieces.extend(load_lanes(b, chunk, address));
        }
        smallvec![Int::concat(b, &pieces)]
    };
    lanes.iter().map(|lane| lane.resize(b, extension(access.signed), bits)).collect()
}

pub fn store(b: &mut Builder, access: Access, address: Value, lanes: &[Int]) {
    let bits = 8 * access.bytes;
    let to_store_size = |lane: &Int| lane.resize(b, if lane.bits < bits { Op::ZExt } else { Op::AnyExt }, bits);
    let lanes: Lanes = lanes.iter().map(to_store_size).collect();
    if is_one_access(access) {
        return b.store(access, address, &lanes.iter().map(Int::low).collect::<Registers>());
    }
    for (offset, chunk) in chunks(access, access.size()) {
        let (start, bits) = (8 * offset as u16, 8 * chunk.bytes);
        let pieces = (0..chunk.lanes.into()).map(|index: u16| lanes[0].slice(b, start + index * bits, bits).low());
        let pieces: Registers = pieces.collect();
        let address = b.offset(address, offset as i64);
        b.store(chunk, address, &pieces);
    }
}

fn is_one_access(access: Access) -> bool {
    access.lanes > 1 || (matches!(access.bytes, 1 | 2 | 4 | 8) && access.bytes <= access.region.align.into())
}

fn load_lanes(b: &mut Builder, access: Access, address: Value) -> Lanes {
    let load = b.load(access, register_bits(8 * access.bytes), address);
    b.results(load).map(|lane| Int::new(8 * access.bytes, lane)).collect()
}
