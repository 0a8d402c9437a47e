//! The dominator tree, by Lengauer and Tarjan's algorithm, which no shape of graph makes quadratic.

use super::{Block, Function, Predecessors, Table};

/// For a function whose blocks are all reachable.
pub struct Dominators {
    parents: Table<Block, Block>,
    /// The numbers that a preorder walk of the tree gives to each block and to its last descendant.
    spans: Table<Block, (u32, u32)>,
}

const NONE: usize = usize::MAX;

/// A block, at the index that a depth-first search gave it. All links are such indices.
#[derive(Clone, Copy)]
struct Node {
    block: Block,
    parent: usize,
    /// The earliest node with a path to this one through later nodes only.
    semidominator: usize,
    dominator: usize,
    /// A shortcut up the search tree, and the node with the earliest semidominator that it skips.
    ancestor: usize,
    best: usize,
    /// The list of nodes that have this one as their semidominator, and the link in the list that this one is on.
    first_waiting: usize,
    next_waiting: usize,
}

impl Dominators {
    pub fn new(func: &Function, predecessors: &Predecessors) -> Self {
        let (mut nodes, indices) = search(func);
        let mut path = Vec::new();
        for index in (1..nodes.len()).rev() {
            for from in predecessors.blocks(nodes[index].block) {
                let best = best_above(&mut nodes, indices[from], &mut path);
                nodes[index].semidominator = nodes[index].semidominator.min(nodes[best].semidominator);
            }
            let Node { parent, semidominator, .. } = nodes[index];
            nodes[index].next_waiting = std::mem::replace(&mut nodes[semidominator].first_waiting, index);
            nodes[index].ancestor = parent;
            let mut waiting = std::mem::replace(&mut nodes[parent].first_waiting, NONE);
            while waiting != NONE {
                // Its dominator is its semidominator, or else the same as `best`'s, which is not known yet.
                let best = best_above(&mut nodes, waiting, &mut path);
                nodes[waiting].dominator = if nodes[best].semidominator < parent { best } else { parent };
                waiting = nodes[waiting].next_waiting;
            }
        }
        let mut parents = func.blocks.with(func.entry());
        for index in 1..nodes.len() {
            if nodes[index].dominator != nodes[index].semidominator {
                nodes[index].dominator = nodes[nodes[index].dominator].dominator;
            }
            parents[nodes[index].block] = nodes[nodes[index].dominator].block;
        }
        Self { spans: spans(func, &parents), parents }
    }

    /// The nearest other block that dominates `block`; for the entry, itself.
    pub fn parent(&self, block: Block) -> Block {
        self.parents[block]
    }

    /// Its place in a walk of the tree that reaches each block before those that it dominates.
    pub fn preorder(&self, block: Block) -> u32 {
        self.spans[block].0
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        (self.spans[a].0..=self.spans[a].1).contains(&self.spans[b].0)
    }
}

fn search(func: &Function) -> (Vec<Node>, Table<Block, usize>) {
    let (mut nodes, mut indices) = (Vec::with_capacity(func.layout.len()), func.blocks.with(NONE));
    let mut pending = vec![(func.entry(), 0)];
    while let Some((block, parent)) = pending.pop() {
        if indices[block] == NONE {
            let index = nodes.len();
            indices[block] = index;
            let (ancestor, first_waiting, next_waiting) = (NONE, NONE, NONE);
            nodes.push(Node {
                block,
                parent,
                semidominator: index,
                dominator: 0,
                ancestor,
                best: index,
                first_waiting,
                next_waiting,
            });
            pending.extend(func.successors(block).map(|next| (next, index)));
        }
    }
    (nodes, indices)
}

/// The node with the earliest semidominator on the way up from `start`, which is shortened for next time.
fn best_above(nodes: &mut [Node], start: usize, path: &mut Vec<usize>) -> usize {
    let mut index = start;
    while nodes.get(nodes[index].ancestor).is_some_and(|above| above.ancestor != NONE) {
        path.push(index);
        index = nodes[index].ancestor;
    }
    while let Some(index) = path.pop() {
        let above = nodes[nodes[index].ancestor];
        if nodes[above.best].semidominator < nodes[nodes[index].best].semidominator {
            nodes[index].best = above.best;
        }
        nodes[index].ancestor = above.ancestor;
    }
    nodes[start].best
}

/// The layout has each block after its dominators, so subtrees' sizes add up backwards and their numbers forwards.
fn spans(func: &Function, parents: &Table<Block, Block>) -> Table<Block, (u32, u32)> {
    let mut sizes = func.blocks.with(1);
    func.layout[1..].iter().rev().for_each(|&block| sizes[parents[block]] += sizes[block]);
    let (mut spans, mut next) = (func.blocks.with((0, sizes[func.entry()] - 1)), func.blocks.with(1));
    for &block in &func.layout[1..] {
        let first = next[parents[block]];
        next[parents[block]] += sizes[block];
        next[block] = first + 1;
        spans[block] = (first, first + sizes[block] - 1);
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Edge, SymbolId};

    /// Whether `target` can be reached without passing `avoided`.
    fn reaches(func: &Function, target: Block, avoided: Block) -> bool {
        let (mut seen, mut pending) = (func.blocks.with(false), vec![func.entry()]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block], true) {
                pending.extend(func.successors(block));
            }
        }
        seen[target]
    }

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut func = Function::new(SymbolId(0));
            (1..12).for_each(|_| _ = func.new_block());
            for block in func.blocks.keys() {
                let edges =
                    (0..random.u32(1..4)).map(|_| Edge { target: Block(random.u32(1..12)), args: Default::default() });
                func.blocks[block].edges = edges.collect();
            }
            func.order_blocks();
            let dominators = Dominators::new(&func, &Predecessors::new(&func));
            for (&a, &b) in func.layout.iter().flat_map(|a| func.layout.iter().map(move |b| (a, b))) {
                assert_eq!(dominators.dominates(a, b), !reaches(&func, b, a));
            }
        }
    }
}
