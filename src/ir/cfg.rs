//! The shape of a function's control flow: order, predecessors and dominators.

use super::{Block, Function, Table};

impl Function {
    /// Lays the reachable blocks out in reverse postorder and drops the rest.
    pub fn order_blocks(&mut self) {
        self.order_blocks_by(|_| 0);
    }

    /// The same, with the heavier side of each branch first, and else the side that was made first.
    pub fn order_blocks_by(&mut self, weight: impl Fn(Block) -> u32) {
        let mut seen = self.blocks.with(false);
        let mut stack = vec![(self.entry(), 0)];
        self.layout.clear();
        while let Some((block, visited)) = stack.last_mut() {
            // What is explored first comes last, once the order is reversed.
            let edges = &self.blocks[*block].edges;
            let rank = |index: usize| (weight(edges[index].target), std::cmp::Reverse(edges[index].target));
            let in_order = edges.len() == 2 && rank(0) < rank(1);
            let Some(edge) = (if in_order { edges.get(*visited) } else { edges.iter().rev().nth(*visited) }) else {
                self.layout.push(*block);
                stack.pop();
                continue;
            };
            *visited += 1;
            if !std::mem::replace(&mut seen[edge.target], true) {
                stack.push((edge.target, 0));
            }
        }
        self.layout.reverse();
    }

    /// Each block's place in the layout.
    pub fn positions(&self) -> Table<Block, u32> {
        let mut positions = self.blocks.with(u32::MAX);
        (0..).zip(&self.layout).for_each(|(position, &block)| positions[block] = position);
        positions
    }
}

/// The edges into each block, as their source and their index there, in layout order.
pub struct Predecessors {
    ranges: Table<Block, (u32, u32)>,
    edges: Vec<(Block, u32)>,
}

impl Predecessors {
    pub fn new(func: &Function) -> Self {
        let mut ranges = func.blocks.with((0, 0));
        func.layout.iter().flat_map(|&block| func.successors(block)).for_each(|target| ranges[target].1 += 1);
        let mut total = 0;
        for &block in &func.layout {
            let count = ranges[block].1;
            ranges[block] = (total, total);
            total += count;
        }
        let mut edges = vec![(Block(0), 0); total as usize];
        for &block in &func.layout {
            for (index, target) in (0..).zip(func.successors(block)) {
                edges[ranges[target].1 as usize] = (block, index);
                ranges[target].1 += 1;
            }
        }
        Self { ranges, edges }
    }

    pub fn blocks(&self, block: Block) -> impl Iterator<Item = Block> {
        self.of(block).iter().map(|edge| edge.0)
    }

    pub fn of(&self, block: Block) -> &[(Block, u32)] {
        let (start, end) = self.ranges[block];
        &self.edges[start as usize..end as usize]
    }
}

/// The dominator tree of a function whose blocks are all reachable.
pub struct Dominators {
    parents: Table<Block, Block>,
    /// The numbers that a preorder walk of the tree gives to each block and to its last descendant.
    spans: Table<Block, (u32, u32)>,
}

impl Dominators {
    /// Cooper, Harvey and Kennedy's iteration, which needs only that each block follows its dominators.
    pub fn new(func: &Function, predecessors: &Predecessors) -> Self {
        const UNKNOWN: Block = Block(u32::MAX);
        let positions = func.positions();
        let mut parents = func.blocks.with(UNKNOWN);
        parents[func.entry()] = func.entry();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &func.layout[1..] {
                // Going from the latest predecessor to the earliest climbs a long chain of them only once.
                let known =
                    predecessors.of(block).iter().rev().map(|edge| edge.0).filter(|&from| parents[from] != UNKNOWN);
                let (forward, backward) = (known.clone().filter(|&from| positions[from] < positions[block]), known);
                let mut common = forward.reduce(|a, b| meet(&parents, &positions, a, b)).unwrap_or(UNKNOWN);
                for from in backward.take_while(|&from| positions[from] >= positions[block]) {
                    common = if common == UNKNOWN { from } else { meet(&parents, &positions, common, from) };
                }
                changed |= std::mem::replace(&mut parents[block], common) != common;
            }
        }
        let mut sizes = func.blocks.with(1);
        func.layout[1..].iter().rev().for_each(|&block| sizes[parents[block]] += sizes[block]);
        let (mut spans, mut next) = (func.blocks.with((0, sizes[func.entry()] - 1)), func.blocks.with(1));
        for &block in &func.layout[1..] {
            let first = next[parents[block]];
            next[parents[block]] += sizes[block];
            next[block] = first + 1;
            spans[block] = (first, first + sizes[block] - 1);
        }
        Self { parents, spans }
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

fn meet(parents: &Table<Block, Block>, positions: &Table<Block, u32>, mut a: Block, mut b: Block) -> Block {
    while a != b {
        if positions[a] > positions[b] { a = parents[a] } else { b = parents[b] }
    }
    a
}
