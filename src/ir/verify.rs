//! Checks the IR's contract.
//!
//! Always:
//! - A block ends in its only terminator, which has as many edges as its kind takes.
//! - An edge leads to a block in the layout, never the entry, with one argument of the same width for each parameter.
//! - Every operand is a leaf or is defined where it dominates the use, and has not been forwarded.
//! - Operands have the widths that `Op` states.
//!
//! Once the function is legal:
//! - Values are 1, 16, 32 or 64 bits wide. 128 bits only pass from a `Concat` of two halves into assembly, an
//!   intrinsic or an atomic access, and from those into an `Extract` of a half.
//! - Predicates meet only logic, `Select`, extensions and comparisons' results.
//! - `Extract` takes an aligned 16, 32 or 64 bits, or the lowest bit; `Concat` joins two or four equal parts.
//! - An access has lanes of 1, 2, 4 or 8 bytes (16 if atomic) that fit their values, and is aligned to its size.
//! - Only operations that PTX has at that width are left.

use super::{Block, Dominators, Function, Op, Predecessors, Value};

/// Describes the first breach.
pub fn verify(func: &Function) -> Result<(), String> {
    let mut places = func.insts.with(None);
    for &block in &func.layout {
        check_exits(func, block).map_err(|breach| format!("{block:?}: {breach}"))?;
        func.blocks[block].params.iter().for_each(|&param| places[param] = Some((block, 0)));
        (1..).zip(&func.blocks[block].insts).for_each(|(index, &inst)| places[inst] = Some((block, index)));
    }
    if func.layout.iter().flat_map(|&block| func.successors(block)).any(|target| func.blocks[target].insts.is_empty()) {
        return Err("an edge leads to an empty block".into());
    }
    let mut reachable = func.clone();
    reachable.order_blocks();
    let dominators = Dominators::new(&reachable, &Predecessors::new(&reachable));
    for &block in &reachable.layout {
        let data = &func.blocks[block];
        for (index, &inst) in (1..).zip(&data.insts) {
            let is_available = |&arg: &Value| match places[func.definition(arg)] {
                _ if func.forwards[arg] != arg => false,
                Some((home, earlier)) if home == block => earlier < index,
                Some((home, _)) => dominators.dominates(home, block),
                None => func.op(arg).is_leaf(),
            };
            let mut passed = data.edges.iter().flat_map(|edge| func.list(edge.args));
            let breach = if !func.args(inst).iter().all(is_available)
                || (index == data.insts.len() && !passed.all(is_available))
            {
                "an operand is not defined here"
            } else if !has_matching_widths(func, inst) {
                "the widths do not match"
            } else if func.is_legal && !is_legal(func, inst) {
                "PTX has no such operation"
            } else {
                continue;
            };
            return Err(format!("{block:?}: `{}`: {breach}", func.display(inst)));
        }
    }
    Ok(())
}

fn check_exits(func: &Function, block: Block) -> Result<(), &'static str> {
    let data = &func.blocks[block];
    let (&last, body) = data.insts.split_last().ok_or("the block is empty")?;
    let edges_fit = match func.op(last) {
        Op::Jump => data.edges.len() == 1,
        Op::Branch => data.edges.len() == 2,
        Op::BranchTable => !data.edges.is_empty(),
        Op::Return | Op::Unreachable => data.edges.is_empty(),
        _ => false,
    };
    if !edges_fit || body.iter().any(|&inst| func.op(inst).is_terminator()) {
        return Err("the block does not end in one terminator with its edges");
    }
    let width = |&value: &Value| func.bits(value);
    for edge in &data.edges {
        let params = func.blocks[edge.target].params.iter().map(width);
        if edge.target == func.entry() || !params.eq(func.list(edge.args).iter().map(width)) {
            return Err("an edge does not match its target");
        }
    }
    let is_legal = |param| matches!(width(param), 1 | 16 | 32 | 64);
    if func.is_legal && !data.params.iter().all(is_legal) { Err("a parameter has no register") } else { Ok(()) }
}

fn has_matching_widths(func: &Function, inst: Value) -> bool {
    use Op::*;
    let bits = func.bits(inst);
    let widths: Vec<u16> = func.args(inst).iter().map(|&arg| func.bits(arg)).collect();
    match (func.op(inst), widths.as_slice()) {
        (Add | Sub | Mul | UMulHigh | SMulHigh | UDiv | SDiv | URem | SRem | Offset, both) => both == [bits; 2],
        (UMin | UMax | SMin | SMax | And | Or | Xor | Permute(_) | Halves(_), both) => both == [bits; 2],
        (Abs | BitReverse | ByteSwap | SExtInReg(_) | Fits { .. } | Freeze, one) => one == [bits],
        (MulWide { .. }, &[a, b, ref addend @ ..]) => [2 * a, 2 * b] == [bits; 2] && addend.iter().all(|&c| c == bits),
        (Shl | LShr | AShr, both) => both == [bits, 32],
        (FunnelLeft | FunnelRight, all) => all == [bits, bits, 32],
        (CountOnes | LeadingZeros | TrailingZeros, [_]) => bits == 32,
        (AddChain | SubChain, all) => all.len() == 2 * func.results(inst).len(),
        (Cmp(_), [a, b]) => a == b && bits == 1,
        (Select, all) => all == [1, bits, bits],
        (ZExt | SExt | AnyExt, &[from]) => from < bits,
        (Extract(offset), &[from]) => offset + bits <= from,
        (Concat, all) => all.iter().sum::<u16>() == bits,
        (Float(_, format), &[first, ..]) => first == format.bits(),
        (FCmp(_, format), both) => both == [format.bits(); 2] && bits == 1,
        (Convert { from, to, .. }, one) => one == [from.bits()] && bits == to.bits(),
        (ToInt { from, .. }, one) => one == [from.bits()],
        (FromInt { to, .. }, [_]) => bits == to.bits(),
        (Load(access), [_]) => func.results(inst).len() == usize::from(access.lanes),
        (Store(access), [_, lanes @ ..]) => lanes == vec![lanes[0]; usize::from(access.lanes)],
        (Rmw(..), &[_, operand]) => operand == bits,
        (Cas(_), [_, both @ ..]) => both == [bits; 2],
        (Branch, one) => one == [1],
        (BranchTable, one) => one == [32],
        (PointsInto(_), [_]) => bits == 1,
        (ToGeneric(_) | FromGeneric(_) | Alloca(_) | StackRestore, [_]) | (Copy { .. } | Fill(_), [_, _, _]) => true,
        (Fence(..) | Lifetime { .. } | StackSave | Trap | Breakpoint | Jump | Unreachable, []) => true,
        (Call(_) | Intrinsic(_) | Asm(_) | Return, _) | (Bind(_), [] | [16 | 32 | 64]) => true,
        _ => false,
    }
}

/// Whether an instruction keeps the contract of a legal function.
pub fn is_legal(func: &Function, inst: Value) -> bool {
    use Op::*;
    let (op, bits, args) = (func.op(inst), func.bits(inst), func.args(inst));
    let first = args.first().map_or(0, |&arg| func.bits(arg));
    let allows_128 = matches!(op, Concat | Extract(_) | Asm(_) | Intrinsic(_))
        || op.access().is_some_and(|access| access.bytes == 16);
    let mut widths = func.results(inst).chain(args.iter().copied()).map(|value| func.bits(value));
    if !widths.all(|width| matches!(width, 1 | 16 | 32 | 64) || (width == 128 && allows_128)) {
        return false;
    }
    match op {
        Add | Sub | Mul | UMulHigh | SMulHigh | UDiv | SDiv | URem | SRem | UMin | UMax | SMin | SMax => bits > 1,
        Abs | Shl | LShr | AShr | SExtInReg(_) | Fits { .. } => bits > 1,
        Cmp(_) | FromInt { .. } => first > 1,
        ToInt { .. } => bits > 1,
        FunnelLeft | FunnelRight | Permute(_) => bits == 32,
        CountOnes | LeadingZeros | BitReverse | AddChain | SubChain => first >= 32,
        Extract(offset) => offset % bits == 0 && (bits > 1 || offset == 0) && (first < 128 || bits == 64),
        Concat => first > 1 && args.iter().all(|&part| func.bits(part) == first) && (bits < 128 || first == 64),
        Load(access) | Store(access) | Rmw(_, access) | Cas(access) => {
            let lane = func.results(inst).chain(args.get(1).copied()).next().map_or(0, |lane| func.bits(lane));
            access.bytes.is_power_of_two() && 8 * access.bytes <= lane && access.size() <= access.region.align.into()
        }
        TrailingZeros | ByteSwap | Copy { .. } | Fill(_) => false,
        _ => true,
    }
}
