//! Turns frame slots into values.
//!
//! A slot that is only reached at constant offsets is cut wherever an access begins or ends, and each piece becomes a
//! variable. Values are untyped, so accesses of different types and sizes just cut and join the pieces. The variables
//! then get block parameters at the iterated dominance frontier of their assignments, after Cytron and others.

mod pieces;
mod placement;

use std::ops::Range;

use smallvec::SmallVec;

use self::pieces::{Pieces, Variable};
use super::{dead_code, prune};
use crate::ir::{
    Access, Block, Builder, Context, Dominators, Function, Op, Predecessors, Region, Rewrite, Table, Value,
};
use crate::target::Space;

/// Promoting a slot that held another's address frees that one in turn.
const MOST_ROUNDS: usize = 4;

type Values = SmallVec<[Value; 4]>;

pub fn run(func: &mut Function, cx: &mut Context) {
    for _ in 0..MOST_ROUNDS {
        let Some(pieces) = Pieces::find(func) else { return };
        let predecessors = Predecessors::new(func);
        let dominators = Dominators::new(func, &predecessors);
        let joined = placement::joined_variables(func, &pieces, &predecessors, &dominators);
        func.layout.sort_unstable_by_key(|&block| dominators.preorder(block));
        let params = func
            .blocks
            .keys()
            .map(|block| joined[block].iter().map(|&variable| func.add_param(block, pieces.bits(variable))).collect());
        let params: Table<Block, Values> = params.collect();
        let mut renamer =
            Renamer { pieces: &pieces, current: vec![None; pieces.len()], undo: Vec::new(), scopes: Vec::new() };
        func.rewrite(|b, inst| {
            if renamer.scopes.last().is_none_or(|scope| scope.0 != b.block) {
                renamer.enter(b.block, &dominators);
                joined[b.block]
                    .iter()
                    .zip(&params[b.block])
                    .for_each(|(&variable, &param)| renamer.assign(variable, param));
            }
            if b.op(inst).is_terminator() {
                renamer.pass_along(b, &joined);
            }
            renamer.visit(b, inst)
        });
        dead_code::run(func, cx);
        prune::run(func, cx);
    }
}

/// The value of each variable, on a walk down the dominator tree.
struct Renamer<'a> {
    pieces: &'a Pieces,
    current: Vec<Option<Value>>,
    undo: Vec<(Variable, Option<Value>)>,
    /// The blocks that dominate the present one, each with the length of `undo` at its start.
    scopes: Vec<(Block, usize)>,
}

impl Renamer<'_> {
    fn enter(&mut self, block: Block, dominators: &Dominators) {
        while let Some((_, length)) = self.scopes.pop_if(|scope| !dominators.dominates(scope.0, block)) {
            self.undo.drain(length..).rev().for_each(|(variable, value)| self.current[variable] = value);
        }
        self.scopes.push((block, self.undo.len()));
    }

    fn assign(&mut self, variable: Variable, value: Value) {
        self.undo.push((variable, self.current[variable].replace(value)));
    }

    fn read(&self, b: &mut Builder, variables: impl IntoIterator<Item = Variable>) -> Values {
        variables
            .into_iter()
            .map(|variable| self.current[variable].unwrap_or_else(|| b.undef(self.pieces.bits(variable))))
            .collect()
    }

    fn write(&mut self, b: &mut Builder, variables: Range<Variable>, values: &[Value]) {
        let values = b.regroup(values, variables.clone().map(|variable| self.pieces.bits(variable)));
        variables.zip(values).for_each(|(variable, value)| self.assign(variable, value));
    }

    fn pass_along(&self, b: &mut Builder, joined: &Table<Block, Vec<Variable>>) {
        let block = b.block;
        for index in 0..b.blocks[block].edges.len() {
            let edge = b.blocks[block].edges[index];
            if !joined[edge.target].is_empty() {
                let mut args = Values::from_slice(b.list(edge.args));
                args.extend(self.read(b, joined[edge.target].iter().copied()));
                b.blocks[block].edges[index].args = b.new_list(&args);
            }
        }
    }

    fn visit(&mut self, b: &mut Builder, inst: Value) -> Rewrite {
        let [written, read] = self.pieces.touched_by(inst);
        match (b.op(inst), written, read) {
            (Op::Load(access), _, Some(variables)) => {
                let pieces = self.read(b, variables);
                let lanes = b.regroup(&pieces, std::iter::repeat_n(8 * access.bytes, access.lanes.into()));
                for (result, lane) in b.results(inst).zip(lanes) {
                    let value = b.resize(if access.signed { Op::SExt } else { Op::ZExt }, lane, b.bits(result));
                    b.forward(result, value);
                }
            }
            (Op::Store(access), Some(variables), _) => {
                let lanes: Values = (1..=access.lanes.into())
                    .map(|lane| b.resize(Op::ZExt, b.arg(inst, lane), 8 * access.bytes))
                    .collect();
                self.write(b, variables, &lanes);
            }
            (Op::Fill(_), Some(variables), _) => {
                for variable in variables {
                    let bytes = Values::from_elem(b.arg(inst, 1), usize::from(self.pieces.bits(variable) / 8));
                    let pattern = b.concat(&bytes);
                    self.assign(variable, pattern);
                }
            }
            (Op::Copy { .. }, Some(to), Some(from)) => {
                let values = self.read(b, from);
                self.write(b, to, &values);
            }
            (Op::Copy { from, .. }, Some(variables), None) => {
                for (variable, offset, access) in self.accesses(variables, from) {
                    let address = b.offset(b.arg(inst, 1), offset);
                    let value =
                        b.load(Access { invariant: from.space == Space::Param, ..access }, 8 * access.bytes, address);
                    self.assign(variable, value);
                }
            }
            (Op::Copy { to, .. }, None, Some(variables)) => {
                for (variable, offset, access) in self.accesses(variables, to) {
                    let (address, value) = (b.offset(b.arg(inst, 0), offset), self.read(b, [variable]));
                    b.store(access, address, &value);
                }
            }
            _ => return Rewrite::Keep,
        }
        Rewrite::Remove
    }

    /// How each of these variables lies in the memory at the other end of a copy.
    fn accesses(&self, variables: Range<Variable>, region: Region) -> Vec<(Variable, i64, Access)> {
        let mut offset = 0;
        let access = |variable| {
            let (start, bytes) = (offset, self.pieces.bits(variable) / 8);
            offset += u64::from(bytes);
            (variable, start as i64, Access::new(region.at(start), bytes))
        };
        variables.map(access).collect()
    }
}
