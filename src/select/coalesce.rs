//! Lets values that a copy connects share a register, where they are never live at once.
//!
//! ptxas removes few copies itself, and does not unroll a loop whose counter passes through one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use crate::ir::{Block, Function, Table, Value};

/// The points where a register is live: the end of each range, by its start.
type Ranges = BTreeMap<u32, u32>;

#[derive(Default)]
pub struct Classes {
    /// For a value that shares its register, the next value on the way to the one that stands for them all.
    leaders: Table<Value, Value>,
    /// By leader. A register that is not here may be live anywhere.
    live: FxHashMap<Value, Ranges>,
    ends: Table<Block, u32>,
}

fn overlaps(ranges: &Ranges, start: u32, end: u32) -> bool {
    ranges.range(..end).next_back().is_some_and(|(_, &last)| last > start)
}

/// The two ends of each copy, those most worth removing first: tied operands, then back edges.
fn copies(func: &Function) -> Vec<(Value, Value)> {
    let (positions, mut copies, mut forward) = (func.positions(), Vec::new(), Vec::new());
    copies.extend(func.placed().filter(|_| func.asms.len() > 0).flat_map(|inst| func.tied_operands(inst)));
    for &block in &func.layout {
        for edge in &func.blocks[block].edges {
            let pairs = func.blocks[edge.target].params.iter().copied().zip(func.list(edge.args).iter().copied());
            if positions[edge.target] <= positions[block] { &mut copies } else { &mut forward }.extend(pairs);
        }
    }
    copies.extend(forward.into_iter().rev());
    copies
}

impl Classes {
    pub fn new(func: &Function, is_needed: &Table<Value, bool>) -> Self {
        let copies = copies(func);
        if copies.is_empty() {
            return Self::default();
        }
        let mut is_wanted = func.insts.with(false);
        copies.iter().flat_map(|&(to, from)| [to, from]).for_each(|value| is_wanted[value] = !func.op(value).is_leaf());
        let Liveness { ends, ranges } = Liveness::new(func, is_needed, &is_wanted);
        let live = ranges
            .chunk_by(|a, b| a.0 == b.0)
            .map(|own| (own[0].0, own.iter().map(|(_, range)| (range.start, range.end)).collect()));
        let mut classes = Self { leaders: func.insts.keys().collect(), live: live.collect(), ends };
        copies.into_iter().for_each(|(to, from)| classes.join(to, from));
        classes
    }

    /// The value whose register `value` lives in. The smaller class always joins the larger, so the way is short.
    pub fn leader(&self, mut value: Value) -> Value {
        while let Some(&next) = self.leaders.get(value).filter(|&&next| next != value) {
            value = next;
        }
        value
    }

    fn join(&mut self, a: Value, b: Value) {
        let mut both = [a, b].map(|value| self.leader(value));
        both.sort_by_key(|leader| self.live.get(leader).map(Ranges::len));
        let [small, large] = both;
        let Some((few, many)) = self.live.get(&small).zip(self.live.get(&large)).filter(|_| small != large) else {
            return;
        };
        if !few.iter().any(|(&start, &end)| overlaps(many, start, end)) {
            let few = self.live.remove(&small).unwrap_or_default();
            self.live.entry(large).or_default().extend(few);
            self.leaders[small] = large;
        }
    }

    /// Whether the register of `value` holds nothing that is needed at the end of `block`.
    pub fn is_free_after(&self, value: Value, block: Block) -> bool {
        self.live
            .get(&self.leader(value))
            .is_some_and(|ranges| !overlaps(ranges, self.ends[block], self.ends[block] + 1))
    }
}
