//! Merges the counters of a loop that always have the same value. LLVM's unroller leaves such a pair in each loop.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::dead_code::retain_params;
use crate::ir::{Context, Flags, Function, Op, Predecessors, Rewrite, Value};

/// What a parameter receives along one edge.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Value(Value),
    /// Itself, plus this.
    Step(Value),
}

pub fn run(func: &mut Function, _cx: &mut Context) {
    if func.layout.iter().all(|&block| func.blocks[block].params.len() < 2) {
        return;
    }
    let predecessors = Predecessors::new(func);
    let (mut twins, mut seen) = (FxHashMap::default(), FxHashMap::default());
    for &block in func.layout.iter().filter(|&&block| func.blocks[block].params.len() > 1) {
        for (position, &param) in func.blocks[block].params.iter().enumerate() {
            let source = |&(from, edge): &(_, u32)| {
                let arg = func.list(func.blocks[from].edges[edge as usize].args)[position];
                func.matching(Op::Add, arg)
                    .filter(|&[counter, _]| counter == param)
                    .map_or(Source::Value(arg), |[_, step]| Source::Step(step))
            };
            let sources: SmallVec<[Source; 2]> = predecessors.of(block).iter().map(source).collect();
            let first = *seen.entry((block, sources)).or_insert(param);
            twins.extend((first != param).then_some((param, first)));
        }
    }
    if twins.is_empty() {
        return;
    }
    let survivors: FxHashSet<Value> = twins.values().copied().collect();
    twins.iter().for_each(|(&twin, &first)| func.forward(twin, first));
    retain_params(func, |param| !twins.contains_key(&param));
    func.rewrite(|b, inst| {
        // One counter's promise not to wrap does not bind the users of its twin.
        if b.op(inst) == Op::Add && survivors.contains(&b.arg(inst, 0)) {
            b[inst].flags = Flags::NONE;
        }
        Rewrite::Keep
    });
}
