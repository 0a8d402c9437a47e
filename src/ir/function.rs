//! A function, and its instructions.

use std::mem::discriminant;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analysis::Analyses;
use super::block::BlockData;
use super::{
    AliasTags, AsmId, Block, CacheHints, CallId, CallMemory, Facts, Flags, FunctionDebug, Op, Origin, Promises,
    Signature, SlotId, SymbolId, Table, Transfer, Value,
};

/// A run of operands in the function's pool.
#[derive(Clone, Copy, Debug, Default)]
pub struct List {
    start: u32,
    len: u32,
}

impl List {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    pub fn len(self) -> usize {
        self.len as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// The width of its value; 0 where it has none, or several.
    pub bits: u16,
    pub flags: Flags,
    pub origin: Origin,
    pub args: List,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameSlot {
    pub size: u64,
    pub align: u64,
}

#[derive(Clone, Debug)]
pub struct CallSite {
    /// `None` for a call through the first operand.
    pub callee: Option<SymbolId>,
    pub signature: Arc<Signature>,
    /// How each `byval` argument is stored, which depends on how the caller's object is aligned.
    pub objects: Vec<Transfer>,
    pub memory: CallMemory,
    /// Only a kernel's calls list these.
    pub loans: Vec<Loan>,
}

/// An address that a call only reads through, and of which it keeps no copy that could be written through.
#[derive(Clone, Copy, Debug)]
pub struct Loan {
    /// Its place among the call's operands.
    pub operand: u32,
    /// The callee may compare it with other addresses, or keep it for that.
    pub shows_identity: bool,
}

#[derive(Clone, Debug)]
pub struct InlineAsm {
    /// As LLVM has it, with `$0` and `${0:x}` for operands.
    pub text: String,
    pub operands: Vec<AsmOperand>,
    /// All that it declares is within its own braces, and it names nothing of its function.
    pub is_self_contained: bool,
}

/// What `$n` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmOperand {
    /// A result, which may start out as one of the arguments.
    Output {
        result: u32,
        initial: Option<u32>,
    },
    /// The argument at this index, in a register.
    Register(u32),
    Immediate {
        argument: u32,
        is_float: bool,
    },
    /// The argument at this index, as an address.
    Memory(u32),
}

#[derive(Clone)]
pub struct Function {
    pub symbol: SymbolId,
    pub insts: Table<Value, Inst>,
    pub blocks: Table<Block, BlockData>,
    pub(super) layout: Vec<Block>,
    pub slots: Table<SlotId, FrameSlot>,
    pub calls: Table<CallId, CallSite>,
    pub asms: Table<AsmId, InlineAsm>,
    pub alias_tags: AliasTags,
    pub cache_hints: CacheHints,
    pub promises: Promises,
    pub debug: Option<Box<FunctionDebug>>,
    /// `float` arithmetic flushes subnormals to zero.
    pub flushes_subnormals: bool,
    /// Legalisation is over: only what PTX has may be built.
    pub is_legal: bool,
    pub(super) operands: Vec<Value>,
    pub(super) facts: Table<Value, Facts>,
    /// What each value was replaced with; itself if it was not.
    pub(super) forwards: Table<Value, Value>,
    pub(super) analyses: Analyses,
    leaves: FxHashMap<(Op, u16), Value>,
}

impl Function {
    /// A function with an empty entry block.
    pub fn new(symbol: SymbolId) -> Self {
        Self {
            symbol,
            insts: Table::default(),
            blocks: Table::from_iter([BlockData::default()]),
            layout: vec![Block(0)],
            slots: Table::default(),
            calls: Table::default(),
            asms: Table::default(),
            alias_tags: AliasTags::default(),
            cache_hints: CacheHints::default(),
            promises: Promises::default(),
            debug: None,
            flushes_subnormals: false,
            is_legal: false,
            operands: Vec::new(),
            facts: Table::default(),
            forwards: Table::default(),
            analyses: Analyses::default(),
            leaves: FxHashMap::default(),
        }
    }

    pub fn reserve(&mut self, values: usize) {
        self.insts.reserve(values);
        self.facts.reserve(values);
        self.forwards.reserve(values);
        self.operands.reserve(2 * values);
    }

    /// The blocks in use, each after those that dominate it. Nothing jumps to the first.
    pub fn layout(&self) -> &[Block] {
        &self.layout
    }

    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// Whether DWARF describes its scopes and variables, and not only its lines.
    pub fn has_full_debug_info(&self) -> bool {
        self.debug.as_ref().is_some_and(|debug| debug.unit.is_some())
    }

    pub fn op(&self, value: Value) -> Op {
        self.insts[value].op
    }

    pub fn bits(&self, value: Value) -> u16 {
        self.insts[value].bits
    }

    pub fn args(&self, value: Value) -> &[Value] {
        self.list(self.insts[value].args)
    }

    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.args(value)[index]
    }

    pub(super) fn list(&self, list: List) -> &[Value] {
        &self.operands[list.range()]
    }

    pub(super) fn list_mut(&mut self, list: List) -> &mut [Value] {
        self.analyses.note_edit();
        &mut self.operands[list.range()]
    }

    pub(super) fn new_list(&mut self, values: &[Value]) -> List {
        self.analyses.note_edit();
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(values);
        List { start, len: values.len() as u32 }
    }

    pub(super) fn copy_list(&mut self, list: List) -> List {
        let start = self.operands.len() as u32;
        self.operands.extend_from_within(list.range());
        List { start, ..list }
    }

    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        self.insts[value].args = self.new_list(args);
    }

    pub fn set_arg(&mut self, value: Value, index: usize, arg: Value) {
        self.list_mut(self.insts[value].args)[index] = arg;
    }

    /// The value of a constant, zero-extended.
    pub fn as_const(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self.op(value) { Some(bits) } else { None }
    }

    /// The value of a constant, sign-extended.
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        self.as_const(value).map(|constant| super::sign_extend(constant, self.bits(value)))
    }

    /// The operands of `value`, if it is `op`.
    pub fn matching<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        // The first test is inlined, and settles most.
        let is_match = discriminant(&self.op(value)) == discriminant(&op) && self.op(value) == op;
        if is_match { self.args(value).try_into().ok() } else { None }
    }

    /// The first operand of `value` and its constant second one, if it is `op`.
    pub fn with_const(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let [a, b] = self.matching(op, value)?;
        Some((a, self.as_const(b)?))
    }

    /// `x`, if `value` is `0 - x`.
    pub fn negated_operand(&self, value: Value) -> Option<Value> {
        let [zero, x] = self.matching(Op::Sub, value)?;
        if self.as_const(zero) == Some(0) { Some(x) } else { None }
    }

    /// An address as a base and a constant number of bytes.
    pub fn base_and_offset(&self, address: Value) -> (Value, i64) {
        if let Op::Offset | Op::Add = self.op(address)
            && let Some(offset) = self.as_signed(self.arg(address, 1))
        {
            return (self.arg(address, 0), offset);
        }
        (address, 0)
    }

    pub fn facts(&self, value: Value) -> Facts {
        self.facts[value]
    }

    /// Records what an analysis has found out about a value.
    pub fn set_facts(&mut self, value: Value, facts: Facts) {
        self.facts[value] = facts;
        self.analyses.note_edit();
    }

    /// The values that an instruction defines: none, itself, or the `Op::Result`s numbered right after it.
    pub fn results(&self, inst: Value) -> impl ExactSizeIterator<Item = Value> + DoubleEndedIterator + Clone + use<> {
        if self.bits(inst) != 0 {
            return (inst.0..inst.0 + 1).map(Value);
        }
        let is_result = |&index: &u32| self.insts.get(Value(index)).is_some_and(|next| next.op == Op::Result);
        let first = inst.0 + 1;
        let count = (first..).take_while(is_result).count() as u32;
        (first..first + count).map(Value)
    }

    /// One of `results`, by its position.
    pub fn result(&self, inst: Value, index: u32) -> Value {
        if self.bits(inst) == 0 { Value(inst.0 + 1 + index) } else { inst }
    }

    /// Each result of inline assembly that starts out as an operand, with that operand.
    pub fn tied_operands(&self, inst: Value) -> impl Iterator<Item = (Value, Value)> {
        let operands = if let Op::Asm(asm) = self.op(inst) { self.asms[asm].operands.as_slice() } else { &[] };
        operands.iter().filter_map(move |operand| match *operand {
            AsmOperand::Output { result, initial: Some(argument) } => {
                Some((self.result(inst, result), self.arg(inst, argument as usize)))
            }
            _ => None,
        })
    }

    /// The instruction in a block's list that defines `value`; for a leaf or a block parameter, itself.
    pub fn definition(&self, value: Value) -> Value {
        if self.op(value) == Op::Result { self.arg(value, 0) } else { value }
    }

    /// A new instruction, in no block yet.
    pub fn create(&mut self, op: Op, bits: u16, args: &[Value], flags: Flags, origin: Origin) -> Value {
        let args = self.new_list(args);
        let value = self.insts.push(Inst { op, bits, flags, origin, args });
        self.forwards.push(value);
        self.facts.push(Facts::of(self, value));
        value
    }

    /// The one value that stands for a constant, a symbol or another leaf.
    pub fn leaf(&mut self, op: Op, bits: u16) -> Value {
        if let Some(&value) = self.leaves.get(&(op, bits)) {
            return value;
        }
        let value = self.create(op, bits, &[], Flags::NONE, Origin(0));
        self.leaves.insert((op, bits), value);
        value
    }

    /// A new block, not yet in the layout.
    pub fn new_block(&mut self) -> Block {
        self.analyses.note_shape_edit();
        self.blocks.push(BlockData::default())
    }

    /// For a block that nothing jumps to yet, or whose edges already have the argument. Else see `ParamEdits`.
    pub fn add_param(&mut self, block: Block, bits: u16) -> Value {
        let param = self.create(Op::BlockParam, bits, &[], Flags::NONE, Origin(0));
        self.blocks[block].params.push(param);
        param
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        self.analyses.note_edit();
        &mut self.insts[value]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_is_half_a_cache_line() {
        assert_eq!(size_of::<super::Inst>(), 32);
    }
}
