//! The `llvm.vp` intrinsics, which end in a mask and a length.
//!
//! A lane that those leave out is poison, and no arithmetic traps on a GPU. So all but reductions, merges and memory
//! accesses are the plain operation on every lane, which reads only the operands that it knows of.

use llvm_sys::LLVMOpcode::{self, *};

use super::super::body::Parts;
use super::lanes::{first_set, reduction, reduction_of};
use super::{Body, Builtin, Held, Outcome, Refusal, Val, by_name, floats};
use crate::ir::{Format, IntCond, Op};

#[rustfmt::skip]
const INSTRUCTIONS: [(&str, LLVMOpcode); 31] = [
    ("add", LLVMAdd), ("sub", LLVMSub), ("mul", LLVMMul), ("udiv", LLVMUDiv), ("sdiv", LLVMSDiv), ("urem", LLVMURem),
    ("srem", LLVMSRem), ("shl", LLVMShl), ("lshr", LLVMLShr), ("ashr", LLVMAShr), ("and", LLVMAnd), ("or", LLVMOr),
    ("xor", LLVMXor), ("fneg", LLVMFNeg), ("fadd", LLVMFAdd), ("fsub", LLVMFSub), ("fmul", LLVMFMul),
    ("fdiv", LLVMFDiv), ("frem", LLVMFRem), ("select", LLVMSelect), ("trunc", LLVMTrunc), ("zext", LLVMZExt),
    ("sext", LLVMSExt), ("fptrunc", LLVMFPTrunc), ("fpext", LLVMFPExt), ("fptoui", LLVMFPToUI),
    ("fptosi", LLVMFPToSI), ("uitofp", LLVMUIToFP), ("sitofp", LLVMSIToFP), ("ptrtoint", LLVMPtrToInt),
    ("inttoptr", LLVMIntToPtr),
];

pub fn lookup(name: &str) -> Option<Builtin> {
    if name == "experimental.get.vector.length" {
        return Some(vector_length);
    }
    Some(match name.strip_prefix("vp.")? {
        "icmp" => compare_integers,
        "fcmp" => floats::compare,
        "roundtozero" => return by_name("trunc"),
        "merge" => |body, call| {
            let (active, mut lanes) = (active_lanes(body, call, 0)?, body.lanes(call.operand(2))?);
            for ((lane, new), is_active) in lanes.iter_mut().zip(body.lanes(call.operand(1))?).zip(active) {
                *lane = body.b.select(is_active, new, *lane);
            }
            body.hold_as(call, &lanes)
        },
        "cttz.elts" => |body, call| {
            let (active, bits) = (active_lanes(body, call, 2)?, body.layout_of(call)?.lane_bits);
            let (mut lanes, length, b) = (body.lanes(call.operand(0))?, body.scalar(call.operand(3))?, &mut body.b);
            let zero = b.constant(b.bits(lanes[0]), 0);
            lanes.iter_mut().zip(active).for_each(|(lane, is_active)| *lane = b.select(is_active, *lane, zero));
            let first = first_set(b, &lanes, 32);
            let first = b.binary(Op::UMin, first, length);
            Ok(Held::One(b.resize(Op::ZExt, first, bits)))
        },
        plain if plain.strip_prefix("reduce.").is_some_and(|op| reduction(op, Format::F32).is_some()) => reduce,
        plain if instruction(plain).is_some() => |body, call| {
            let opcode = instruction(call.callee().intrinsic_name().trim_start_matches("llvm.vp."));
            body.operation(call, opcode.ok_or(Refusal(None))?, false)
        },
        plain => return by_name(plain),
    })
}

fn instruction(name: &str) -> Option<LLVMOpcode> {
    INSTRUCTIONS.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// Whether each lane is both set in the argument at `mask` and within the length.
pub fn active_lanes(body: &mut Body, call: Val, mask: u32) -> Outcome<Parts> {
    let (mask, length) = (body.lanes(call.operand(mask))?, body.scalar(call.operand(call.argument_count() - 1))?);
    let is_active = |(index, is_set)| {
        let is_within = body.b.cmp_const(IntCond::Ugt, length, index);
        body.b.and(is_set, is_within)
    };
    Ok((0..).zip(mask).map(is_active).collect())
}

fn compare_integers(body: &mut Body, call: Val) -> Outcome<Held> {
    use IntCond::*;
    let predicate = call.operand(2).metadata_string();
    let mut rows =
        "eq ne ugt uge ult ule sgt sge slt sle".split(' ').zip([Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]);
    let cond = rows.find(|row| row.0 == predicate).map_or(Eq, |row| row.1);
    body.map(call, |b, [x, y]| b.cmp(cond, x, y))
}

fn reduce(body: &mut Body, call: Val) -> Outcome<Held> {
    let ((op, flags), active) = (reduction_of(body, call)?, active_lanes(body, call, 2)?);
    let (start, lanes, b) = (body.scalar(call.operand(0))?, body.lanes(call.operand(1))?, &mut body.b);
    Ok(Held::One(lanes.into_iter().zip(active).fold(start, |result, (lane, is_active)| {
        let combined = b.emit_with(op, b.bits(result), &[result, lane], flags);
        b.select(is_active, combined, result)
    })))
}

/// As many of the remaining elements as a vector holds.
fn vector_length(body: &mut Body, call: Val) -> Outcome<Held> {
    let (remaining, b) = (body.scalar(call.operand(0))?, &mut body.b);
    let remaining = b.resize(Op::ZExt, remaining, b.bits(remaining).max(32));
    let length = b.binary_const(Op::UMin, remaining, super::immediate(call, 1) as i64);
    Ok(Held::One(b.extract(length, 0, 32)))
}
