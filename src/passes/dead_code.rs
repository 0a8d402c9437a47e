//! Drops the instructions and block parameters that no effect depends on.

use smallvec::SmallVec;

use crate::ir::{Block, Context, Flags, Function, Op, Predecessors, Table, Value};

pub fn run(func: &mut Function, _cx: &mut Context) {
    let is_live = live_values(func);
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        func.blocks[block].insts.retain(|&inst| is_live[inst]);
    }
    retain_params(func, |param| is_live[param]);
}

fn live_values(func: &Function) -> Table<Value, bool> {
    let predecessors = Predecessors::new(func);
    let mut places = func.insts.with((Block(0), 0));
    for &block in &func.layout {
        (0..).zip(&func.blocks[block].params).for_each(|(index, &param)| places[param] = (block, index));
    }
    let mut is_live = func.insts.with(false);
    let mut pending: Vec<Value> =
        func.placed().filter(|&inst| func[inst].has_effect() || func[inst].flags.has(Flags::KEEP)).collect();
    pending.iter().for_each(|&root| is_live[root] = true);
    while let Some(value) = pending.pop() {
        let mut need = |used: Value| {
            if !std::mem::replace(&mut is_live[used], true) {
                pending.push(used);
            }
        };
        if func.op(value) == Op::BlockParam {
            let (block, index): (_, u32) = places[value];
            for &(from, edge) in predecessors.of(block) {
                need(func.list(func.blocks[from].edges[edge as usize].args)[index as usize]);
            }
        } else {
            func.args(value).iter().copied().for_each(need);
        }
    }
    is_live
}

/// Drops the other block parameters, and their arguments.
pub fn retain_params(func: &mut Function, keep: impl Fn(Value) -> bool) {
    let shrinks: Table<Block, bool> =
        func.blocks.values().map(|data| !data.params.iter().all(|&param| keep(param))).collect();
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        for index in 0..func.blocks[block].edges.len() {
            let edge = func.blocks[block].edges[index];
            if shrinks[edge.target] {
                let pairs = func.blocks[edge.target].params.iter().zip(func.list(edge.args));
                let args: SmallVec<[Value; 8]> = pairs.filter(|pair| keep(*pair.0)).map(|pair| *pair.1).collect();
                func.blocks[block].edges[index].args = func.new_list(&args);
            }
        }
    }
    for block in shrinks.keys().filter(|&block| shrinks[block]) {
        func.blocks[block].params.retain(|&param| keep(param));
    }
}
