//! Where variables need block parameters.

use super::pieces::{Pieces, Variable};
use crate::ir::{Block, Dominators, Function, Predecessors, Table};

/// The variables whose values from several paths meet at each block.
pub fn joined_variables(
    func: &Function,
    pieces: &Pieces,
    predecessors: &Predecessors,
    dominators: &Dominators,
) -> Table<Block, Vec<Variable>> {
    let mut assigners: Vec<Vec<Block>> = vec![Vec::new(); pieces.len()];
    let mut crosses_blocks = vec![false; pieces.len()];
    for &block in &func.layout {
        for [written, read] in func.blocks[block].insts.iter().map(|&inst| pieces.touched_by(inst)) {
            for variable in read.into_iter().flatten() {
                crosses_blocks[variable] |= assigners[variable].last() != Some(&block);
            }
            for variable in written.into_iter().flatten() {
                push_once(&mut assigners[variable], block);
            }
        }
    }
    let frontiers = frontiers(func, predecessors, dominators);
    let mut joined = func.blocks.with(Vec::new());
    for (variable, mut pending) in assigners.into_iter().enumerate().filter(|&(variable, _)| crosses_blocks[variable]) {
        while let Some(block) = pending.pop() {
            pending.extend(frontiers[block].iter().filter(|&&join| push_once(&mut joined[join], variable)));
        }
    }
    joined
}

/// For each block, those where its dominance ends.
fn frontiers(func: &Function, predecessors: &Predecessors, dominators: &Dominators) -> Table<Block, Vec<Block>> {
    let mut frontiers = func.blocks.with(Vec::new());
    for &join in &func.layout {
        for &(mut block, _) in predecessors.of(join) {
            while block != dominators.parent(join) && push_once(&mut frontiers[block], join) {
                block = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// Pushes `item` unless it is already the last, and says whether it did.
fn push_once<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = list.last() != Some(&item);
    list.extend(is_new.then_some(item));
    is_new
}
