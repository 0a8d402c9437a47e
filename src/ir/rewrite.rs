//! Replacing instructions in one sweep.

use std::mem;

use super::function::List;
use super::{Builder, Facts, Function, Value};

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// It stays, after whatever was built for it.
    Keep,
    /// It goes, and this value stands in for it.
    Replace(Value),
    /// It goes. Its results, if any are used, have been forwarded.
    Remove,
}

impl From<Option<Value>> for Rewrite {
    fn from(replacement: Option<Value>) -> Self {
        replacement.map_or(Self::Keep, Self::Replace)
    }
}

impl Function {
    /// Makes every use of `old` a use of `new`, once `rewrite` reaches it.
    pub fn forward(&mut self, old: Value, new: Value) {
        debug_assert_eq!(self.bits(old), self.bits(new), "{:?} by {:?}", self[old], self[new]);
        self.forwards[old] = self.resolve(new);
    }

    /// What `value` has been replaced with, or itself.
    pub fn resolve(&mut self, mut value: Value) -> Value {
        while self.forwards[value] != value {
            // Halving the path keeps a long chain from being walked twice.
            self.forwards[value] = self.forwards[self.forwards[value]];
            value = self.forwards[value];
        }
        value
    }

    fn resolve_list(&mut self, list: List) {
        for index in list.range() {
            self.operands[index] = self.resolve(self.operands[index]);
        }
    }

    /// Brings an instruction's operands up to date.
    pub fn resolve_operands(&mut self, inst: Value) {
        self.resolve_list(self[inst].args);
    }

    /// Offers each instruction to `visit`, in layout order, with its operands up to date and a builder in its place.
    ///
    /// `visit` may build new blocks, as long as it leaves the builder in an open one: the rest of the old block
    /// continues there. A terminator finds its edges on the builder's block. What `visit` builds is not visited.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder, Value) -> Rewrite) {
        let layout = mem::take(&mut self.layout);
        self.layout.reserve(layout.len());
        let mut pending = Vec::new();
        for &block in &layout {
            pending.clear();
            pending.append(&mut self.blocks[block].insts);
            let mut edges = mem::take(&mut self.blocks[block].edges);
            self.layout.push(block);
            let mut builder = Builder::at_end(self, block);
            for (position, &inst) in pending.iter().enumerate() {
                let func = &mut *builder.func;
                func.resolve_operands(inst);
                if position + 1 == pending.len() {
                    edges.iter().for_each(|edge| func.resolve_list(edge.args));
                    func.blocks[builder.block].edges = mem::take(&mut edges);
                }
                builder.origin = func[inst].origin;
                match visit(&mut builder, inst) {
                    Rewrite::Keep => builder.place(inst),
                    Rewrite::Replace(value) => builder.func.forward(inst, value),
                    Rewrite::Remove => {}
                }
            }
        }
    }

    /// Derives the facts of an instruction again, after its operands have changed.
    pub fn refresh_facts(&mut self, inst: Value) {
        self.facts[inst] = Facts::of(self, inst);
    }
}
