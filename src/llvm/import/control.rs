//! Blocks, phis and branches.

use rustc_hash::FxHashMap;

use super::Outcome;
use super::body::{Body, Held, Parts};
use crate::ir::{Block, Flags, Function, Op};
use crate::llvm::handles::{Attribute, BasicBlock, Val};

pub struct Blocks {
    pub current: Option<BasicBlock>,
    /// Our block for each reachable one of LLVM's. Its number is its place in reverse postorder.
    ours: FxHashMap<BasicBlock, Block>,
    /// For each place in that order, how many edges jump back across it. Every cycle has such an edge.
    back_edges: Vec<i32>,
    /// For each edge into a block with phis, the value that each phi takes.
    incoming: FxHashMap<(BasicBlock, BasicBlock), smallvec::SmallVec<[Val; 2]>>,
}

/// The successors that can be reached: nothing unwinds on a GPU.
fn successors(block: BasicBlock) -> impl DoubleEndedIterator<Item = BasicBlock> {
    let exit = block.terminator();
    (0..if exit.is_call() { 1 } else { exit.successor_count() }).map(move |index| exit.successor(index))
}

impl Blocks {
    /// Also gives the reachable blocks in reverse postorder, in which each value is read before its uses.
    pub fn new(source: Val, func: &mut Function) -> (Self, Vec<BasicBlock>) {
        let (mut ours, mut order) = (FxHashMap::default(), Vec::new());
        let mut stack: Vec<_> = source.first_block().map(|entry| (entry, successors(entry))).into_iter().collect();
        while let Some((block, remaining)) = stack.last_mut() {
            match remaining.next_back() {
                Some(next) if ours.insert(next, Block(0)).is_none() => stack.push((next, successors(next))),
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        ours.extend(
            order
                .iter()
                .enumerate()
                .map(|(place, &block)| (block, if place == 0 { func.entry() } else { func.new_block() })),
        );
        let back_edges = vec![0; order.len() + 1];
        let mut blocks = Self { current: None, ours, back_edges, incoming: FxHashMap::default() };
        for (place, &block) in order.iter().enumerate() {
            for header in successors(block).map(|next| blocks.ours[&next].0 as usize).filter(|&next| next <= place) {
                blocks.back_edges[header] += 1;
                blocks.back_edges[place + 1] -= 1;
            }
            for (count, phi) in block.phis().enumerate() {
                for index in 0..phi.incoming_count() {
                    // A phi lists a predecessor once for each of its edges.
                    let values = blocks.incoming.entry((phi.incoming_block(index), block)).or_default();
                    if values.len() == count {
                        values.push(phi.incoming_value(index));
                    }
                }
            }
        }
        (1..order.len()).for_each(|place| blocks.back_edges[place] += blocks.back_edges[place - 1]);
        (blocks, order)
    }

    /// Whether the present block may run twice in one call.
    pub fn may_repeat(&self) -> bool {
        self.current.is_some_and(|block| self.back_edges[self.ours[&block].0 as usize] > 0)
    }
}

impl Body<'_, '_> {
    pub fn enter(&mut self, block: BasicBlock) {
        self.blocks.current = Some(block);
        self.b.enter(self.blocks.ours[&block]);
    }

    pub fn phi(&mut self, inst: Val) -> Outcome<Held> {
        let (layout, block) = (self.layout_of(inst)?, self.b.block);
        let params: Parts = layout.parts.iter().map(|&bits| self.b.add_param(block, bits)).collect();
        Ok(self.hold(&params))
    }

    /// The block behind the edge from the present block to `target`, and the edge's arguments.
    pub fn edge(&mut self, target: BasicBlock) -> Outcome<(Block, Parts)> {
        let mut args = Parts::new();
        let values = self.blocks.current.and_then(|from| self.blocks.incoming.get(&(from, target)).cloned());
        for value in values.unwrap_or_default() {
            args.extend(self.parts(value)?);
        }
        Ok((self.blocks.ours[&target], args))
    }

    pub fn branch(&mut self, inst: Val) -> Outcome {
        let (first, first_args) = self.edge(inst.successor(0))?;
        if inst.is_call() || inst.successor_count() == 1 {
            self.b.jump(first, &first_args);
        } else {
            let (condition, (second, second_args)) = (self.scalar(inst.operand(0))?, self.edge(inst.successor(1))?);
            self.b.branch(condition, (first, &first_args), (second, &second_args));
        }
        if inst.has_metadata() && inst.metadata(self.importer.kinds.llvm_loop).is_some_and(forbids_unrolling) {
            let here = self.blocks.current.map(|block| self.blocks.ours[&block]);
            let header = self.b.successors(self.b.block).filter(|&next| Some(next) <= here).max();
            header.into_iter().for_each(|header| self.b.blocks[header].no_unroll = true);
        }
        Ok(())
    }

    pub fn invoke(&mut self, inst: Val) -> Outcome {
        let result = self.call(inst)?;
        self.define(inst, result);
        self.branch(inst)
    }

    pub fn unreachable(&mut self, inst: Val) -> Outcome {
        let options = self.importer.options;
        let never_returns = |call: Val| self.has_attribute(call, Attribute::NoReturn);
        let follows_no_return = inst.previous().filter(|previous| previous.is_call()).is_some_and(never_returns);
        let has_trapped = self.b.blocks[self.b.block].insts.last().is_some_and(|&last| self.b.op(last) == Op::Trap);
        if options.trap_unreachable && !has_trapped && !(options.no_trap_after_noreturn && follows_no_return) {
            self.b.append(Op::Trap, 0, &[], Flags::NONE);
        }
        self.b.terminate(Op::Unreachable, &[], &[]);
        Ok(())
    }
}

fn forbids_unrolling(loop_id: Val) -> bool {
    loop_id.node_operands().into_iter().flatten().skip(1).any(|hint| match hint.node_operands()[..] {
        [Some(name)] => name.metadata_string() == "llvm.loop.unroll.disable",
        [Some(name), Some(count)] => name.metadata_string() == "llvm.loop.unroll.count" && count.as_int() == Some(1),
        _ => false,
    })
}
