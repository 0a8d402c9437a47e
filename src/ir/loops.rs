//! The natural loops of a function, and how they nest.

use super::{Block, Dominators, Function, Predecessors, Table};

pub struct Loops {
    /// The header of the innermost loop around each block. A header is in its own loop.
    headers: Table<Block, Option<Block>>,
    depths: Table<Block, u32>,
}

impl Loops {
    /// Walks back from each loop's latches, inner loops first. A finished loop stands for all its blocks.
    pub fn new(func: &Function, predecessors: &Predecessors, dominators: &Dominators) -> Self {
        let (mut headers, mut parents) = (func.blocks.with(None), func.blocks.with(None));
        let mut outermost: Table<Block, Block> = func.blocks.keys().collect();
        let mut pending = Vec::new();
        for &header in func.layout.iter().rev() {
            pending.extend(predecessors.blocks(header).filter(|&latch| dominators.dominates(header, latch)));
            headers[header] = (!pending.is_empty()).then_some(header);
            while let Some(mut block) = pending.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != header {
                    (outermost[block], parents[block]) = (header, Some(header));
                    headers[block] = headers[block].or(Some(header));
                    pending.extend(predecessors.blocks(block));
                }
            }
        }
        let mut depths = func.blocks.with(0);
        for &block in &func.layout {
            depths[block] =
                parents[block].map_or(0, |parent| depths[parent]) + u32::from(headers[block] == Some(block));
        }
        Self { headers, depths }
    }

    pub fn header(&self, block: Block) -> Option<Block> {
        self.headers[block]
    }

    /// How many loops are around a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block]
    }
}
