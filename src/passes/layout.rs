//! Tidies the control flow, and orders the blocks so that each loop is in one piece and dead ends come last.

use super::prune;
use crate::ir::{Context, Dominators, Function, Loops, Op, Predecessors};

pub fn run(func: &mut Function, cx: &mut Context) {
    if func.layout.len() == 1 {
        return;
    }
    skip_empty_blocks(func);
    prune::run(func, cx);
    let predecessors = Predecessors::new(func);
    let loops = Loops::new(func, &predecessors, &Dominators::new(func, &predecessors));
    func.order_blocks_by(|block| loops.depth(block));
    let (entry, mut layout) = (func.entry(), std::mem::take(&mut func.layout));
    layout.sort_by_key(|&block| block != entry && func.op(func.terminator(block)) == Op::Unreachable);
    func.layout = layout;
}

/// Lets an edge into a block that only jumps on go straight to where it jumps.
fn skip_empty_blocks(func: &mut Function) {
    let predecessors = Predecessors::new(func);
    for index in (1..func.layout.len()).rev() {
        let block = func.layout[index];
        let data = &func.blocks[block];
        if data.insts.len() > 1 || !data.params.is_empty() || data.no_unroll || func.op(data.insts[0]) != Op::Jump {
            continue;
        }
        // Several edges that pass the same arguments share the copies here.
        let (onward, incoming) = (data.edges[0], predecessors.of(block));
        if onward.args.len() == 0 || (incoming.len() == 1 && func.op(func.terminator(incoming[0].0)) == Op::Jump) {
            for &(from, edge) in incoming {
                func.blocks[from].edges[edge as usize] = onward;
            }
        }
    }
}
