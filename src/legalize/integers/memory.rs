//! Loads and stores of any width and alignment.

use smallvec::{SmallVec, smallvec};

use super::fields::{Int, Registers, extension, register_bits};
use crate::ir::{Access, Builder, Op, Value};
use crate::legalize::chunks::chunks;

type Lanes = SmallVec<[Int; 2]>;

/// Gives each lane as an integer of `bits`.
pub fn load(b: &mut Builder, access: Access, address: Value, bits: u16) -> Lanes {
    let lanes = if is_one_access(access) {
        load_lanes(b, access, address, register_bits(8 * access.bytes))
    } else {
        let mut pieces = Lanes::new();
        for (offset, chunk) in chunks(Access { signed: false, ..access }, access.size()) {
            // Bytes are put together in 32-bit registers.
            let (address, register) =
                (b.offset(address, offset as i64), [32, 16, 32, 64][chunk.bytes.ilog2() as usize]);
            pieces.extend(load_lanes(b, chunk, address, register));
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

fn load_lanes(b: &mut Builder, access: Access, address: Value, register: u16) -> Lanes {
    let load = b.load(access, register, address);
    b.results(load).map(|lane| Int::new(8 * access.bytes, lane)).collect()
}
