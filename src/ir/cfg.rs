//! The shape of a function's control flow: the order of its blocks, and their predecessors.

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
