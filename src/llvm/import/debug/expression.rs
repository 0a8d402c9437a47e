//! `DIExpression`s.
//!
//! DWARF 2 can say where a value is, but cannot compute one. So we compute it in the program, as any other value.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Builder, IntCond, Op, Value};
use crate::llvm::handles::nodes::Node;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Pushes one of a record's values.
    Argument(u32),
    Constant(u64),
    Binary(Op),
    /// To this width, by this extension.
    Convert(u16, Op),
    Load,
}

pub struct Expression {
    /// `None` if any is not understood. Unless one is an `Argument`, the first value is on the stack at the start.
    pub steps: Option<Vec<Step>>,
    /// The result is the variable's value, rather than its address.
    pub is_value: bool,
    /// The part of the variable that it is about, if not all.
    pub bytes: Option<Range<u64>>,
}

pub type Expressions = FxHashMap<Node, Rc<Expression>>;

/// The most bits in an operand.
pub const WIDEST: u16 = 128;

const BINARY: [(&str, Op); 12] = [
    ("plus", Op::Add),
    ("minus", Op::Sub),
    ("mul", Op::Mul),
    ("div", Op::SDiv),
    ("and", Op::And),
    ("or", Op::Or),
    ("xor", Op::Xor),
    ("shl", Op::Shl),
    ("shr", Op::LShr),
    ("shra", Op::AShr),
    ("eq", Op::Cmp(IntCond::Eq)),
    ("ne", Op::Cmp(IntCond::Ne)),
];

impl Expression {
    pub fn of(node: Node) -> Self {
        let fields = node.fields();
        Self::parse(&fields.all().map(|word| word.trim_start_matches("DW_OP_")).collect::<Vec<_>>())
    }

    fn parse(mut words: &[&str]) -> Self {
        let (mut bytes, mut is_in_bytes) = (None, true);
        if let [before @ .., "LLVM_fragment", offset, size] = words {
            let [offset, size] = [offset, size].map(|bits| bits.parse::<u64>().unwrap_or(0));
            bytes = Some(offset / 8..offset.saturating_add(size).div_ceil(8));
            (words, is_in_bytes) = (before, offset % 8 == 0 && (size % 8 == 0 || size == 1) && size != 0);
        }
        let is_value = words.last() == Some(&"stack_value");
        Self { steps: steps(&words[..words.len() - usize::from(is_value)]).filter(|_| is_in_bytes), is_value, bytes }
    }
}

fn steps(mut words: &[&str]) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    loop {
        let (these, rest): (&[Step], _) = match words {
            [] => return Some(steps),
            // clang's way to state an address class. We know where things really are.
            ["constu", _, "swap", "xderef", rest @ ..] => (&[], rest),
            ["LLVM_arg", index, rest @ ..] => (&[Step::Argument(index.parse().ok()?)], rest),
            ["constu" | "consts", number, rest @ ..] => (&[Step::Constant(number.parse().ok()?)], rest),
            ["plus_uconst", number, rest @ ..] => {
                (&[Step::Constant(number.parse().ok()?), Step::Binary(Op::Add)], rest)
            }
            [name, rest @ ..] if name.starts_with("lit") => (&[Step::Constant(name[3..].parse().ok()?)], rest),
            ["not", rest @ ..] => (&[Step::Constant(u64::MAX), Step::Binary(Op::Xor)], rest),
            ["deref", rest @ ..] => (&[Step::Load], rest),
            ["LLVM_convert", bits, encoding, rest @ ..] => {
                let extension = if *encoding == "DW_ATE_signed" { Op::SExt } else { Op::ZExt };
                (&[Step::Convert(bits.parse().ok().filter(|bits| (1..=WIDEST).contains(bits))?, extension)], rest)
            }
            [name, rest @ ..] => (&[Step::Binary(BINARY.iter().find(|row| row.0 == *name)?.1)], rest),
        };
        steps.extend(these);
        words = rest;
    }
}

/// The numbers to add after each `Load`, if `steps` do nothing else.
pub fn loads(steps: &[Step]) -> Option<Vec<u64>> {
    let offset = |after: &[Step]| match *after {
        [] => Some(0),
        [Step::Constant(offset), Step::Binary(Op::Add)] => Some(offset),
        _ => None,
    };
    steps.split(|&step| step == Step::Load).skip(1).map(offset).collect()
}

/// Builds the result of steps that load nothing.
///
/// LLVM makes them from the instructions that it deletes, so they work at their operands' width as those did.
pub fn evaluate(b: &mut Builder, steps: &[Step], arguments: &[Value]) -> Option<Value> {
    let names_arguments = steps.iter().any(|step| matches!(step, Step::Argument(_)));
    // Each with whether it is a constant of the expression, which has no width of its own.
    let mut stack = if names_arguments { Vec::new() } else { vec![(*arguments.first()?, false)] };
    for &step in steps {
        let result = match step {
            Step::Argument(index) => (*arguments.get(index as usize)?, false),
            Step::Constant(number) => (b.constant(64, number), true),
            Step::Convert(bits, extension) => (b.resize(extension, stack.pop()?.0, bits), false),
            Step::Binary(op) => {
                let operands @ [y, x] = [stack.pop()?, stack.pop()?];
                let bits = operands.iter().filter(|it| !it.1).map(|it| b.bits(it.0)).max();
                let [x, y] = [x.0, y.0].map(|operand| b.resize(Op::SExt, operand, bits.unwrap_or(64)));
                (binary(b, op, x, y)?, bits.is_none())
            }
            Step::Load => return None,
        };
        stack.push(result);
    }
    Some(stack.pop()?.0)
}

fn binary(b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
    Some(match op {
        Op::Cmp(cond) => b.cmp(cond, x, y),
        Op::Shl | Op::LShr | Op::AShr => {
            let amount = b.resize(Op::ZExt, y, 32);
            b.binary(op, x, amount)
        }
        // The program may never have divided these, so only a divisor that cannot fault will do.
        Op::SDiv if b.as_signed(y).is_none_or(|divisor| divisor <= 0) => return None,
        _ => b.binary(op, x, y),
    })
}
