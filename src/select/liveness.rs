//! Where the values that copies connect are live, as ranges of points.
//!
//! Each instruction has four points: it reads its operands at the first, and writes its results at the third.
//! A block's parameters are written at its first point, and the arguments of its edges are read at its last.

use std::ops::Range;

use super::operands::for_each_read;
use crate::ir::{AsmOperand, Block, Function, Op, Predecessors, Table, Value};

/// How many blocks the search may visit for each instruction. Values that it does not reach keep their own registers.
const EFFORT: usize = 32;

pub struct Liveness {
    /// The last point of each block.
    pub ends: Table<Block, u32>,
    /// For each value that was asked about, in no order.
    pub ranges: Vec<(Value, Range<u32>)>,
}

/// The operands that an instruction may still read after it has written a result.
fn read_late(func: &Function, inst: Value, mut visit: impl FnMut(Value)) {
    match func.op(inst) {
        Op::AddChain | Op::SubChain => for_each_read(func, inst, visit),
        Op::Asm(asm) => {
            for operand in &func.asms[asm].operands {
                match *operand {
                    AsmOperand::Register(index) | AsmOperand::Memory(index) => {
                        let arg = func.arg(inst, index as usize);
                        [arg, func.base_and_offset(arg).0].into_iter().for_each(&mut visit);
                    }
                    AsmOperand::Output { .. } | AsmOperand::Immediate { .. } => {}
                }
            }
        }
        _ => {}
    }
}

impl Liveness {
    pub fn new(func: &Function, is_needed: &Table<Value, bool>, is_wanted: &Table<Value, bool>) -> Self {
        let (mut starts, mut ends, mut point) = (func.blocks.with(0), func.blocks.with(0), 0);
        let (mut definitions, mut uses) = (Vec::new(), Vec::new());
        for &block in &func.layout {
            let data = &func.blocks[block];
            starts[block] = point;
            definitions
                .extend(data.params.iter().filter(|&&param| is_wanted[param]).map(|&param| (param, block, point)));
            for &inst in data.insts.iter().filter(|&&inst| is_needed[inst]) {
                point += 4;
                for_each_read(func, inst, |operand| uses.extend(is_wanted[operand].then_some((operand, block, point))));
                read_late(func, inst, |operand| uses.extend(is_wanted[operand].then_some((operand, block, point + 2))));
                definitions.extend(
                    func.results(inst).filter(|&result| is_wanted[result]).map(|result| (result, block, point + 2)),
                );
            }
            ends[block] = point;
            let passed = data.edges.iter().flat_map(|edge| func.list(edge.args));
            uses.extend(passed.filter(|&&arg| is_wanted[arg]).map(|&arg| (arg, block, point)));
            point += 4;
        }
        definitions.sort_unstable();
        uses.sort_unstable();

        let predecessors = Predecessors::new(func);
        let (mut ranges, mut effort) = (Vec::new(), EFFORT * func.insts.len());
        // The value that was last found live in each block, and its range there.
        let mut found = func.blocks.with((Value(u32::MAX), 0));
        let (mut uses, mut pending) = (uses.as_slice(), Vec::new());
        for (value, home, definition) in definitions {
            let first = ranges.len();
            found[home] = (value, first);
            ranges.push((value, definition..definition + 1));
            let own = uses.split_off(..uses.partition_point(|usage| usage.0 <= value)).unwrap_or_default();
            pending.extend(own.iter().filter(|usage| usage.0 == value).map(|&(_, block, point)| (block, point)));
            while let Some((block, point)) = pending.pop() {
                if found[block].0 != value {
                    let Some(left) = effort.checked_sub(predecessors.of(block).len()) else {
                        ranges.truncate(first);
                        pending.clear();
                        break;
                    };
                    (effort, found[block]) = (left, (value, ranges.len()));
                    ranges.push((value, starts[block]..starts[block]));
                    // Past the last point, so that it is still live once the edges' copies are done.
                    pending.extend(predecessors.blocks(block).map(|from| (from, ends[from] + 1)));
                }
                let range = &mut ranges[found[block].1].1;
                range.end = range.end.max(point + 1);
            }
        }
        Self { ends, ranges }
    }
}
