//! Merges the parameters of a block that always have the same value, wherever both are defined.
//!
//! LLVM's unroller leaves two equal counters in each loop, and results that differ only in an undefined argument.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::dead_code::retain_params;
use crate::ir::{Context, Flags, Function, Op, Predecessors, Rewrite, Value};

/// What a parameter receives along one edge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Undefined,
    Value(Value),
    /// Itself, plus this.
    Step(Value),
}

impl Source {
    fn new(func: &Function, param: Value, arg: Value) -> Self {
        match func.matching(Op::Add, arg) {
            Some([counter, step]) if counter == param => Self::Step(step),
            _ if func.op(arg) == Op::Undef => Self::Undefined,
            _ => Self::Value(arg),
        }
    }
}

pub fn run(func: &mut Function, _cx: &mut Context) {
    if func.layout.iter().all(|&block| func.blocks[block].params.len() < 2) {
        return;
    }
    let predecessors = Predecessors::new(func);
    let (mut twins, mut seen) = (FxHashMap::default(), FxHashMap::default());
    for &block in func.layout.iter().filter(|&&block| func.blocks[block].params.len() > 1) {
        let (params, edges) = (&func.blocks[block].params, predecessors.of(block));
        let sources = |position: usize| -> SmallVec<[Source; 2]> {
            let passed = |&(from, edge): &(_, u32)| func.list(func.blocks[from].edges[edge as usize].args)[position];
            edges.iter().map(|edge| Source::new(func, params[position], passed(edge))).collect()
        };
        let is_partial = |&position: &usize| sources(position).contains(&Source::Undefined);
        // Each is compared with one other: the first whole one that agrees on its last defined edge, and a counter's start.
        let (partial, whole): (Vec<usize>, Vec<usize>) = (0..params.len()).partition(is_partial);
        for position in whole.into_iter().chain(partial) {
            let own = sources(position);
            let Some(last) = own.iter().rposition(|&source| source != Source::Undefined) else { continue };
            let start = if let Source::Step(_) = own[last] { own[0] } else { Source::Undefined };
            let first = *seen.entry((block, last, own[last], start)).or_insert(position);
            let agrees = |(&own, others): (&Source, Source)| own == others || own == Source::Undefined;
            if first != position && own.iter().zip(sources(first)).all(agrees) {
                twins.insert(params[position], params[first]);
            }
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
