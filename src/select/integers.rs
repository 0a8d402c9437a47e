//! Integer and predicate instructions, and changes of width.

use super::Selector;
use super::operands::{Operands, vector};
use crate::ir::{HalvesOp, IntCond, Op, Value};
use crate::ptx::Mnemonic::*;
use crate::ptx::{Modifier, Opcode, Operand};

impl Selector<'_, '_> {
    pub fn integer(&mut self, inst: Value) {
        let (op, bits, args) = (self.func.op(inst), self.func.bits(inst), self.func.args(inst));
        let source_bits = args.first().map_or(bits, |&first| self.func.bits(first));
        match op {
            Op::AddChain | Op::SubChain => return self.carry_chain(inst),
            Op::Concat => {
                let parts = vector(args.iter().map(|&part| self.register(part).into()));
                return self.define(Mov.with([Modifier::untyped(bits)]), inst, &parts);
            }
            Op::ZExt | Op::SExt | Op::AnyExt => return self.extend(inst, op == Op::SExt),
            Op::SExtInReg(from) => return self.sign_extend_in_register(inst, from),
            Op::Select if bits == 1 => return self.select_predicate(inst),
            _ => {}
        }
        let untyped = Modifier::untyped(source_bits);
        let [unsigned, signed] = [false, true].map(|is_signed| Modifier::integer(source_bits.max(8), is_signed));
        let opcode = match op {
            Op::Sub if self.func.as_const(args[0]) == Some(0) => return self.unary(Neg.with([signed]), inst, args[1]),
            Op::Xor if self.func.as_signed(args[1]) == Some(-1) => {
                return self.unary(Not.with([untyped]), inst, args[0]);
            }
            Op::Select => {
                let sources = [1, 2, 0].map(|index| self.operand(args[index]));
                return self.define(Selp.with([Modifier::untyped(bits)]), inst, &sources);
            }
            Op::FunnelLeft | Op::FunnelRight => {
                let direction = if op == Op::FunnelLeft { Modifier::Left } else { Modifier::Right };
                let sources = [1, 0, 2].map(|index| self.operand(args[index]));
                return self.define(Shf.with([direction, Modifier::Wrap, untyped]), inst, &sources);
            }
            Op::Permute(selector) => {
                let sources = [self.operand(args[0]), self.operand(args[1]), Operand::Int(selector.into())];
                return self.define(Prmt.with([untyped]), inst, &sources);
            }
            Op::Halves(op) => {
                let (mnemonic, is_signed) = match op {
                    HalvesOp::Add => (Add, true),
                    HalvesOp::Min { signed } => (Min, signed),
                    HalvesOp::Max { signed } => (Max, signed),
                };
                let sources = [0, 1].map(|index| self.register(args[index]).into());
                return self.define(
                    mnemonic.with([if is_signed { Modifier::S16x2 } else { Modifier::U16x2 }]),
                    inst,
                    &sources,
                );
            }
            Op::Add | Op::Offset => Add.with([signed]),
            Op::Sub => Sub.with([signed]),
            Op::Mul => Mul.with([Modifier::Lo, signed]),
            Op::MulWide { signed: is_signed } => {
                let mnemonic = if args.len() == 3 { Mad } else { Mul };
                mnemonic.with([Modifier::Wide, Modifier::integer(source_bits, is_signed)])
            }
            Op::UMulHigh => Mul.with([Modifier::Hi, unsigned]),
            Op::SMulHigh => Mul.with([Modifier::Hi, signed]),
            Op::UDiv => Div.with([unsigned]),
            Op::SDiv => Div.with([signed]),
            Op::URem => Rem.with([unsigned]),
            Op::SRem => Rem.with([signed]),
            Op::UMin => Min.with([unsigned]),
            Op::UMax => Max.with([unsigned]),
            Op::SMin => Min.with([signed]),
            Op::SMax => Max.with([signed]),
            Op::Abs => Abs.with([signed]),
            Op::And => And.with([untyped]),
            Op::Or => Or.with([untyped]),
            Op::Xor => Xor.with([untyped]),
            Op::Shl => Shl.with([untyped]),
            Op::LShr => Shr.with([unsigned]),
            Op::AShr => Shr.with([signed]),
            Op::CountOnes => Popc.with([untyped]),
            Op::LeadingZeros => Clz.with([untyped]),
            Op::BitReverse => Brev.with([untyped]),
            Op::Cmp(cond @ (IntCond::Eq | IntCond::Ne)) => Setp.with([comparison(cond), untyped]),
            Op::Cmp(cond) => Setp.with([comparison(cond), if cond.is_signed() { signed } else { unsigned }]),
            _ => return self.unselectable(inst),
        };
        self.plain(opcode, inst);
    }

    fn unary(&mut self, opcode: Opcode, inst: Value, source: Value) {
        let source = self.register(source).into();
        self.define(opcode, inst, &[source]);
    }

    fn carry_chain(&mut self, inst: Value) {
        let (first, rest) = if self.func.op(inst) == Op::AddChain { (Add, Addc) } else { (Sub, Subc) };
        // Nothing may come between the links, so their operands are made ready first.
        let sources: Operands = self.func.args(inst).iter().map(|&limb| self.operand(limb)).collect();
        let (left, right) = sources.split_at(sources.len() / 2);
        for (index, result) in self.func.results(inst).enumerate() {
            let modifiers = [Modifier::Cc.when(index + 1 < left.len()), Modifier::signed(self.func.bits(result))];
            self.define(if index == 0 { first } else { rest }.with(modifiers), result, &[left[index], right[index]]);
        }
    }

    fn extend(&mut self, inst: Value, is_signed: bool) {
        let (bits, source) = (self.func.bits(inst), self.func.arg(inst, 0));
        match self.func.bits(source) {
            1 => {
                let sources =
                    [Operand::Int(if is_signed { -1 } else { 1 }), Operand::Int(0), self.register(source).into()];
                self.define(Selp.with([Modifier::untyped(bits)]), inst, &sources);
            }
            from => self.unary(Cvt.with([bits, from].map(|width| Modifier::integer(width, is_signed))), inst, source),
        }
    }

    fn sign_extend_in_register(&mut self, inst: Value, from: u16) {
        let (bits, source) = (self.func.bits(inst), self.register(self.func.arg(inst, 0)).into());
        let (untyped, signed) = (Modifier::untyped(bits), Modifier::signed(bits));
        match from {
            1 => {
                let lowest = self.compute(And.with([untyped]), bits, &[source, Operand::Int(1)]);
                self.define(Neg.with([signed]), inst, &[lowest]);
            }
            8 | 16 | 32 => self.define(Cvt.with([signed, Modifier::signed(from)]), inst, &[source]),
            _ if bits == 32 => {
                self.define(Bfe.with([signed]), inst, &[source, Operand::Int(0), Operand::Int(from.into())])
            }
            _ => {
                let amount = Operand::Int((bits - from).into());
                let raised = self.compute(Shl.with([untyped]), bits, &[source, amount]);
                self.define(Shr.with([signed]), inst, &[raised, amount]);
            }
        }
    }

    fn select_predicate(&mut self, inst: Value) {
        let [condition, if_true, if_false] = [0, 1, 2].map(|index| self.operand(self.func.arg(inst, index)));
        let inverse = self.compute(Not.with([Modifier::Pred]), 1, &[condition]);
        let halves =
            [[condition, if_true], [inverse, if_false]].map(|both| self.compute(And.with([Modifier::Pred]), 1, &both));
        self.define(Or.with([Modifier::Pred]), inst, &halves);
    }

    /// Neighbouring extractions from one value share an unpacking `mov`. Says how many instructions were covered.
    pub fn extract(&mut self, insts: &[Value], offset: u16) -> usize {
        let (inst, whole) = (insts[0], self.func.arg(insts[0], 0));
        let (bits, width, source) = (self.func.bits(inst), self.func.bits(whole), self.register(whole).into());
        if bits == 1 {
            let untyped = Modifier::untyped(width);
            let is_bare = self.func.fits_unsigned(whole, 1);
            let lowest =
                if is_bare { source } else { self.compute(And.with([untyped]), width, &[source, Operand::Int(1)]) };
            self.define(Setp.with([Modifier::Ne, untyped]), inst, &[lowest, Operand::Int(0)]);
            return 1;
        }
        let mut lanes = [None; 4];
        let mut claim = |&&next: &&Value| match self.func.op(next) {
            Op::Extract(offset) if self.func.arg(next, 0) == whole && self.func.bits(next) == bits => {
                *lanes[usize::from(offset / bits)].get_or_insert(next) == next
            }
            _ => false,
        };
        let covered = insts.iter().take_while(&mut claim).count();
        if covered == 1 && offset == 0 && width <= 64 {
            self.define(Cvt.with([Modifier::unsigned(bits), Modifier::unsigned(width)]), inst, &[source]);
            return 1;
        }
        let register = |lane: &Option<Value>| match *lane {
            Some(value) => self.home(value).into(),
            None => self.temporary(bits).into(),
        };
        let mut operands = vector(lanes[..usize::from(width / bits)].iter().map(register));
        operands.push(source);
        self.emit(Mov.with([Modifier::untyped(width)]), &operands);
        covered
    }
}

fn comparison(cond: IntCond) -> Modifier {
    [Modifier::Eq, Modifier::Ne, Modifier::Lt, Modifier::Le, Modifier::Gt, Modifier::Ge][cond.unsigned() as usize]
}
