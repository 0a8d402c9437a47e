//! Removes the branches whose outcome is known, the blocks behind them, and the parameters that then have one value.

use super::dead_code::retain_params;
use crate::ir::{Context, Function, Op, Value};

/// Each round follows one more known condition through a phi. Real chains are far shorter.
const MOST_ROUNDS: usize = 8;

pub fn run(func: &mut Function, _cx: &mut Context) {
    for round in 0..MOST_ROUNDS {
        if decide_branches(func) || round == 0 {
            func.order_blocks();
        }
        if !forward_redundant_params(func) {
            break;
        }
        func.rewrite(|b, inst| b.refold(inst).into());
    }
}

fn decide_branches(func: &mut Function) -> bool {
    let mut has_changed = false;
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let (exit, edges) = (func.terminator(block), &func.blocks[block].edges);
        let known = func.args(exit).first().and_then(|&condition| func.as_const(condition));
        let taken = match (func.op(exit), known) {
            (Op::Branch, Some(condition)) => edges[usize::from(condition == 0)],
            (Op::BranchTable, Some(index)) => edges[index as usize % edges.len()],
            (Op::Branch, None)
                if edges[0].target == edges[1].target && func.list(edges[0].args) == func.list(edges[1].args) =>
            {
                edges[0]
            }
            _ => continue,
        };
        func.blocks[block].edges = [taken].into_iter().collect();
        func[exit].op = Op::Jump;
        func.set_args(exit, &[]);
        has_changed = true;
    }
    has_changed
}

/// A parameter that only ever receives one other value is that value.
fn forward_redundant_params(func: &mut Function) -> bool {
    #[derive(Clone, Copy, PartialEq)]
    enum Receives {
        Nothing,
        Only(Value),
        Several,
    }
    let mut receives = func.insts.with(Receives::Nothing);
    func.for_each_passed(|param, arg| match receives[param] {
        _ if arg == param => {}
        Receives::Nothing => receives[param] = Receives::Only(arg),
        Receives::Only(known) if known == arg => {}
        _ => receives[param] = Receives::Several,
    });
    let params = func.layout.iter().flat_map(|&block| &func.blocks[block].params);
    let redundant: Vec<_> = params
        .filter_map(|&param| if let Receives::Only(value) = receives[param] { Some((param, value)) } else { None })
        .collect();
    if redundant.is_empty() {
        return false;
    }
    redundant.into_iter().for_each(|(param, value)| func.forward(param, value));
    retain_params(func, |param| !matches!(receives[param], Receives::Only(_)));
    true
}
