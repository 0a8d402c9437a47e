//! Computes in 32 bits what is only needed in 32 bits. Each 64-bit operation is two or more machine instructions.
//!
//! The low half of a sum, product or left shift depends only on its operands' low halves. Shared and constant
//! memory are smaller than 4 GB, so their accesses need only the low half of an address.

use smallvec::SmallVec;

use crate::ir::{Builder, Context, Flags, Function, Module, Op, Rewrite, Table, Users, Value};
use crate::target::Space;

/// Whether the low half of the result needs only the low halves of the operands.
fn splits(func: &Function, value: Value) -> bool {
    use Op::*;
    func.bits(value) == 64
        && matches!(func.op(value), Add | Offset | Sub | Mul | And | Or | Xor | Shl | Select | BlockParam)
}

fn has_short_address(op: Op) -> bool {
    op.access().is_some_and(|access| matches!(access.region.space, Space::Shared | Space::Const))
}

/// The 64-bit values that can lose their upper half.
fn narrowable(func: &Function) -> Table<Value, bool> {
    let mut is_narrow: Table<Value, bool> = func.insts.keys().map(|value| splits(func, value)).collect();
    let (mut pending, incoming) = (Vec::new(), Users::incoming(func));
    for inst in func.placed().filter(|&inst| !is_narrow[inst]) {
        match func.op(inst) {
            Op::Extract(offset) if offset + func.bits(inst) <= 32 => {}
            op => pending.extend(&func.args(inst)[usize::from(has_short_address(op))..]),
        }
    }
    while let Some(value) = pending.pop() {
        if std::mem::take(&mut is_narrow[value]) {
            pending.extend(func.args(value).iter().chain(incoming.of(value)));
        }
    }
    is_narrow
}

/// The low half of a 64-bit value. A narrowed one has become the extension of that.
fn low(b: &mut Builder, module: &Module, value: Value) -> Value {
    match b.op(value) {
        _ if b.bits(value) != 64 => value,
        op @ Op::Symbol(symbol) if module.variable(symbol).is_some_and(|variable| variable.space != Space::Global) => {
            b.leaf(op, 32)
        }
        _ => b.extract(value, 0, 32),
    }
}

pub fn run(func: &mut Function, cx: &mut Context) {
    let is_narrow = narrowable(func);
    let low = |b: &mut Builder, value| low(b, cx.module, value);
    let mut widened = func.blocks.with(SmallVec::<[(Value, Value); 2]>::new());
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        for param in std::mem::take(&mut func.blocks[block].params) {
            if is_narrow[param] {
                widened[block].push((param, func.add_param(block, 32)));
            } else {
                func.blocks[block].params.push(param);
            }
        }
    }
    func.rewrite(|b, inst| {
        let block = b.block;
        if !widened[block].is_empty() {
            for (wide, short) in std::mem::take(&mut widened[block]) {
                let extended = b.resize(Op::AnyExt, short, 64);
                b.forward(wide, extended);
            }
            b.resolve_operands(inst);
        }
        let op = b.op(inst);
        for index in 0..if op.is_terminator() { b.blocks[block].edges.len() } else { 0 } {
            let edge = b.blocks[block].edges[index];
            for position in 0..edge.args.len() {
                let mut arg = b.list(edge.args)[position];
                arg = b.resolve(arg);
                b.list_mut(edge.args)[position] =
                    if b.bits(b.blocks[edge.target].params[position]) == 32 { low(b, arg) } else { arg };
            }
        }
        if has_short_address(op) && b.op(b.arg(inst, 0)) == Op::AnyExt {
            let address = low(b, b.arg(inst, 0));
            b.set_arg(inst, 0, address);
        }
        if !is_narrow[inst] {
            return Rewrite::Keep;
        }
        let args: SmallVec<[Value; 3]> = (0..b.args(inst).len()).map(|index| low(b, b.arg(inst, index))).collect();
        let short = b.emit(op, 32, &args);
        Rewrite::Replace(b.append(Op::AnyExt, 64, &[short], Flags::NONE))
    });
}
