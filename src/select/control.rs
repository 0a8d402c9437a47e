//! Blocks and branches, and the copies that leave SSA form.
//!
//! A block's predecessors write its parameters just before they branch, so no edge is split. That is safe on a forward
//! edge, where the old value is dead. Around a loop it may still be live, so the predecessors of a loop's header write
//! a second register, which the header copies on entry. ptxas coalesces the two wherever it can.

use super::Selector;
use super::operands::{Operands, needed_values};
use crate::ir::{Block, Op, Origin, Table, Value};
use crate::ptx::{Guard, Label, Mnemonic, Modifier, Operand, Reg, Statement};

/// The registers that predecessors write, for the parameters of loop headers.
type Landings = Table<Value, Option<Reg>>;

impl Selector<'_, '_> {
    pub fn blocks(&mut self) {
        let func = self.func;
        let (positions, is_needed) = (func.positions(), needed_values(func));
        let (mut landings, mut is_labelled) = (func.insts.with(None), func.blocks.with(false));
        for &block in &func.layout {
            for target in func.successors(block) {
                is_labelled[target] |= self.keeps_jumps()
                    || positions[target] != positions[block] + 1
                    || func.blocks[block].edges.len() > 1;
                for &param in func.blocks[target].params.iter().filter(|_| positions[target] <= positions[block]) {
                    landings[param] = landings[param].or_else(|| Some(self.temporary(func.bits(param))));
                }
            }
        }
        self.body.statements.reserve(func.insts.len());
        self.body.operands.reserve(3 * func.insts.len());
        for &block in &func.layout {
            let data = &func.blocks[block];
            self.body.statements.extend(is_labelled[block].then_some(Statement::Label(Label(positions[block]))));
            self.body.statements.extend(data.no_unroll.then_some(Statement::NoUnroll));
            for (param, landing) in data.params.iter().filter_map(|&param| Some((param, landings[param]?))) {
                self.define(Mnemonic::Mov.with([Modifier::untyped(func.bits(param))]), param, &[landing.into()]);
            }
            (self.origin, self.origin_start) = (Origin(0), self.body.statements.len());
            let mut insts = data.insts.as_slice();
            while insts.len() > 1 {
                insts = &insts[if is_needed[insts[0]] { self.instruction(insts) } else { 1 }..];
            }
            self.locate(func[insts[0]].origin);
            self.pass_arguments(block, &landings);
            self.terminator(block, &positions);
        }
    }

    fn pass_arguments(&mut self, block: Block, landings: &Landings) {
        let func = self.func;
        for edge in &func.blocks[block].edges {
            for (&param, &arg) in func.blocks[edge.target].params.iter().zip(func.list(edge.args)) {
                if func.op(arg) != Op::Undef {
                    let register = landings[param].unwrap_or_else(|| self.home(param));
                    self.copy(register, arg);
                }
            }
        }
    }

    fn terminator(&mut self, block: Block, positions: &Table<Block, u32>) {
        let inst = self.func.terminator(block);
        let mut targets = self.func.successors(block).map(|target| Label(positions[target]));
        let next = Label(positions[block] + 1);
        let last = match (self.func.op(inst), targets.next()) {
            (Op::Jump, Some(target)) => target,
            (Op::Branch, Some(if_true)) => {
                let if_false = targets.next().unwrap_or(next);
                let is_negated = if_true == next;
                let guard = Guard { predicate: self.register(self.func.arg(inst, 0)), is_negated };
                let (taken, other) = if is_negated { (if_false, if_true) } else { (if_true, if_false) };
                self.emit_guarded(Some(guard), Mnemonic::Bra.with([]), &[Operand::Label(taken)]);
                other
            }
            (Op::BranchTable, Some(first)) => {
                let mut operands = Operands::from_slice(&[self.register(self.func.arg(inst, 0)).into()]);
                operands.extend([first].into_iter().chain(targets).map(Operand::Label));
                let operands = self.body.add_operands(&operands);
                return self.body.statements.push(Statement::BranchTable { operands });
            }
            (Op::Return, _) => return self.leave(inst),
            // ptxas assumes that a block without an end falls through, perhaps into a barrier's divergent region.
            _ => return self.emit(Mnemonic::Exit.with([]), &[]),
        };
        if last != next || (self.keeps_jumps() && self.func.op(inst) == Op::Jump) {
            self.emit(Mnemonic::Bra.with([Modifier::Uni]), &[Operand::Label(last)]);
        }
    }

    /// ptxas does not know that `trap` never returns, so `exit` follows it.
    pub fn stop(&mut self, inst: Value, next: Option<Value>) {
        let is_trap = self.func.op(inst) == Op::Trap;
        self.emit(if is_trap { Mnemonic::Trap } else { Mnemonic::Brkpt }.with([]), &[]);
        if is_trap && next.is_none_or(|next| self.func.op(next) != Op::Unreachable) {
            self.emit(Mnemonic::Exit.with([]), &[]);
        }
    }
}
