//! Tidies the control flow and orders the blocks.

use super::prune;
use crate::ir::{Context, Function, Op, Predecessors};

pub fn run(func: &mut Function, cx: &mut Context) {
    prune::run(func, cx);
    skip_empty_blocks(func);
    func.order_blocks();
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
        let onward = data.edges[0];
        for &(from, edge) in predecessors.of(block) {
            // Arguments are written before the branch, so two edges to one block cannot pass different ones.
            let edges = &func.blocks[from].edges;
            if onward.args.len() == 0 || (edges.len() <= 2 && edges.iter().all(|other| other.target != onward.target)) {
                let args = func.list(onward.args).to_vec();
                func.blocks[from].edges[edge as usize] =
                    crate::ir::Edge { target: onward.target, args: func.new_list(&args) };
            }
        }
    }
}
