//! Folds every instruction again, and reuses the value of an equal one that dominates it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::ir::{Block, Context, Dominators, Function, Op, Predecessors, Rewrite, Value};

/// An operation with up to three operands.
type Expression = (Op, u16, [Value; 3]);

pub fn run(func: &mut Function, _cx: &mut Context) {
    let dominators = Dominators::new(func, &Predecessors::new(func));
    let mut available: FxHashMap<Expression, (Value, Block)> = FxHashMap::default();
    available.reserve(func.placed().count());
    func.rewrite(|b, inst| {
        if let Some(simpler) = b.refold(inst) {
            return Rewrite::Replace(simpler);
        }
        b.refresh_facts(inst);
        let (data, args) = (b[inst], b.args(inst));
        let is_invariant_load = matches!(data.op, Op::Load(access) if access.invariant && access.is_plain());
        if !(data.is_pure() || is_invariant_load) || data.bits == 0 || args.len() > 3 {
            return Rewrite::Keep;
        }
        let mut operands = [Value(u32::MAX); 3];
        operands[..args.len()].copy_from_slice(args);
        if data.op.is_commutative() {
            operands[..2].sort_unstable();
        }
        match available.entry((data.op, data.bits, operands)) {
            Entry::Occupied(entry) if dominators.dominates(entry.get().1, b.block) => {
                let earlier = entry.get().0;
                // It now stands for both, so it may promise only what both did.
                b[earlier].flags = b[earlier].flags & data.flags;
                Rewrite::Replace(earlier)
            }
            entry => {
                entry.insert_entry((inst, b.block));
                Rewrite::Keep
            }
        }
    });
}
