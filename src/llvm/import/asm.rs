//! Inline assembly: its constraints, and the registers that its operands travel in.

use smallvec::SmallVec;

use super::body::{Body, Held, Parts};
use super::memory::write;
use super::nvvm::effects;
use super::types::NARROWEST_REGISTER;
use super::{Importer, Outcome, refuse};
use crate::intrinsics::{is_convergent_assembly, is_self_contained_assembly};
use crate::ir::{Access, AsmOperand, Flags, InlineAsm, Op, Region, Value};
use crate::llvm::handles::{Ty, Val};

/// One entry of the list that says how each operand travels, such as `=r` or `~{memory}`.
#[derive(Clone, Copy)]
struct Constraint<'a> {
    text: &'a str,
    /// Without the signs that open it: letters, any of which will do, or the number of an output to share.
    code: &'a str,
}

impl<'a> Constraint<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, code: text.trim_start_matches(['=', '&', '*', '%']) }
    }

    fn is_clobber(self) -> bool {
        self.text.starts_with('~')
    }

    /// The call passes the operand's address, even for an output.
    fn is_indirect(self) -> bool {
        self.text.contains('*')
    }

    fn is_result(self) -> bool {
        self.text.starts_with('=') && !self.is_indirect()
    }

    /// The output whose register it shares. Each of several alternatives repeats the number.
    fn tied_output(self) -> Option<usize> {
        self.code.split('|').next()?.parse().ok()
    }

    fn names_a_register(self) -> bool {
        self.code.starts_with('{')
    }

    fn takes_memory(self) -> bool {
        self.code.contains(['m', 'o'])
    }

    fn takes_a_constant(self) -> bool {
        self.code.contains(['n', 'i', 'F', 'E', 's', 'X'])
    }

    fn takes_anything(self) -> bool {
        self.code.contains('X')
    }

    /// The width of the first kind of register that it takes.
    fn register_bits(self) -> Option<u16> {
        self.code.chars().find_map(|letter| match letter {
            'b' => Some(1),
            'c' | 'h' => Some(16),
            'r' | 'f' => Some(32),
            'l' | 'd' | 'N' => Some(64),
            'q' => Some(128),
            _ => None,
        })
    }

    /// The width of its register for an operand of `bits` bits. Where memory would do too, as for `g`, no bit is lost.
    fn register_for(self, bits: u16) -> Option<u16> {
        let own = bits.next_power_of_two().max(NARROWEST_REGISTER);
        match self.register_bits() {
            Some(named) if self.takes_memory() => Some(named.max(own)),
            None if self.takes_anything() => Some(own),
            named => named,
        }
    }

    fn refuse<T>(self) -> Outcome<T> {
        let remedy = "use b, c, h, r, f, l, d or q for a register, n or i for a constant, or *m for memory";
        refuse(format!("PTX has no operand for the constraint `{}`", self.text), remedy)
    }
}

/// The operands of a statement, as far as its constraints have been read.
#[derive(Default)]
struct Operands {
    /// What `$0`, `$1` and so on stand for.
    numbered: Vec<AsmOperand>,
    result_bits: SmallVec<[u16; 8]>,
    args: Parts,
    /// For each result, the argument of the call at which it is stored, if the call does not return it.
    homes: SmallVec<[Option<u32>; 8]>,
}

impl Operands {
    fn add_result(&mut self, bits: u16, home: Option<u32>) {
        self.homes.push(home);
        self.numbered.push(AsmOperand::Output { result: self.result_bits.len() as u32, initial: None });
        self.result_bits.push(bits);
    }

    /// Whether `constraint` is the number of an output that lies at `address`, as for a struct under `"+m,r"`.
    fn is_tied_in_memory(&self, constraint: Constraint, address: Value) -> bool {
        let output = constraint.tied_output().and_then(|number| self.numbered.get(number));
        matches!(output, Some(&AsmOperand::Memory(argument)) if self.args[argument as usize] == address)
    }

    /// If `constraint` is the number of an output, lets that start out as the next argument, and returns its result.
    fn tie_next_argument(&mut self, constraint: Constraint) -> Option<u32> {
        let number = constraint.tied_output()?;
        let AsmOperand::Output { result, initial } = self.numbered.get_mut(number)? else { return None };
        *initial = Some(self.args.len() as u32);
        Some(*result)
    }
}

/// What the text of a statement tells.
#[derive(Clone, Copy)]
pub struct Traits {
    is_convergent: bool,
    is_self_contained: bool,
}

impl Importer<'_> {
    /// An unrolled kernel has one text hundreds of times, so each is read only once.
    fn asm_traits(&mut self, asm: Val) -> Traits {
        *self.asms.entry(asm).or_insert_with(|| {
            let text = asm.asm_text();
            Traits {
                is_convergent: is_convergent_assembly(&text),
                is_self_contained: is_self_contained_assembly(&text),
            }
        })
    }
}

impl Body<'_, '_> {
    pub fn inline_asm(&mut self, call: Val) -> Outcome<Held> {
        let asm = call.callee();
        let mut operands = Operands::default();
        let mut touches_memory = false;
        let constraints = asm.asm_constraints();
        let constraints = constraints.split(',').filter(|text| !text.is_empty()).map(Constraint::new);
        let tied: SmallVec<[usize; 8]> =
            constraints.clone().filter(|input| !input.is_indirect()).filter_map(Constraint::tied_output).collect();
        let mut argument = 0;
        for (number, constraint) in constraints.enumerate() {
            if constraint.is_clobber() {
                touches_memory |= constraint.text == "~{memory}";
            } else if constraint.names_a_register() {
                return constraint.refuse();
            } else if constraint.is_result() {
                let Some(bits) = constraint.register_bits() else { return constraint.refuse() };
                operands.add_result(bits, None);
            } else if constraint.text.starts_with('=') && (tied.contains(&number) || !constraint.takes_memory()) {
                // An output in memory, as for `"+g"`, that has to pass through a register.
                let layout = self.importer.types.layout(pointee(call, argument)?)?;
                let bits = bits_in_one_register(&layout.parts)?;
                let Some(register) = constraint.register_for(bits) else { return constraint.refuse() };
                operands.add_result(register, Some(argument));
                argument += 1;
            } else {
                let input = call.operand(argument);
                argument += 1;
                let (operand, value) = self.asm_input(input, constraint, &mut operands)?;
                touches_memory |= constraint.is_indirect();
                operands.numbered.push(operand);
                operands.args.push(value);
            }
        }
        let text = asm.asm_text().into_owned();
        let Traits { is_convergent, is_self_contained } = self.importer.asm_traits(asm);
        let flags = flags_of(call, is_convergent) | (Flags::READS | Flags::WRITES).when(touches_memory);
        let id = self.b.asms.push(InlineAsm { text, operands: operands.numbered, is_self_contained });
        let inst = self.b.append_multiple(Op::Asm(id), &operands.result_bits, &operands.args, flags);
        self.asm_results(call, inst, &operands.homes)
    }

    /// How an argument is written, and its value in that form.
    fn asm_input(
        &mut self,
        input: Val,
        constraint: Constraint,
        earlier: &mut Operands,
    ) -> Outcome<(AsmOperand, Value)> {
        let argument = earlier.args.len() as u32;
        let layout = self.layout_of(input)?;
        let parts = self.parts(input)?;
        let bits = bits_in_one_register(&layout.parts)?;
        let value = self.b.concat(&parts);
        let own_register = bits.next_power_of_two().max(NARROWEST_REGISTER);

        if constraint.is_indirect() {
            return if constraint.takes_memory() || earlier.is_tied_in_memory(constraint, value) {
                Ok((AsmOperand::Memory(argument), value))
            } else {
                constraint.refuse()
            };
        }
        // Where only a constant will do, the optimiser has until selection to find it.
        let takes_a_register = constraint.takes_anything() || constraint.register_bits().is_some();
        if constraint.takes_a_constant() && (!takes_a_register || self.is_known_to_assembler(value)) {
            // `true` is written as 1, and any other number with its sign.
            let widened = if bits == 1 {
                self.b.resize(Op::ZExt, value, 32)
            } else {
                self.b.resize(Op::SExt, value, own_register)
            };
            return Ok((AsmOperand::Immediate { argument, is_float: layout.format().is_some() }, widened));
        }
        if let Some(result) = earlier.tie_next_argument(constraint) {
            let widened = self.b.resize(Op::ZExt, value, earlier.result_bits[result as usize]);
            return Ok((AsmOperand::Output { result, initial: None }, widened));
        }
        let Some(register) = constraint.register_for(bits) else { return constraint.refuse() };
        Ok((AsmOperand::Register(argument), self.b.resize(Op::ZExt, value, register)))
    }

    /// Whether it is a number, or a symbol with an offset.
    fn is_known_to_assembler(&self, value: Value) -> bool {
        let (base, _) = self.b.base_and_offset(value);
        self.b.as_const(value).is_some() || matches!(self.b.op(base), Op::Symbol(_))
    }

    /// Takes the call's value out of the registers that `inst` writes. Several results are the fields of a struct.
    fn asm_results(&mut self, call: Val, inst: Value, homes: &[Option<u32>]) -> Outcome<Held> {
        let is_struct = homes.iter().filter(|home| home.is_none()).count() > 1;
        let mut parts = Parts::new();
        let mut field = 0;
        for (&home, register) in homes.iter().zip(self.b.results(inst)) {
            let ty = match home {
                Some(argument) => pointee(call, argument)?,
                None if is_struct => call.ty().field(field),
                None => call.ty(),
            };
            let layout = self.importer.types.layout(ty)?;
            let value = self.b.resize(Op::ZExt, register, bits_in_one_register(&layout.parts)?);
            let pieces = self.b.regroup(&[value], layout.parts.iter().copied());
            if let Some(argument) = home {
                let pointer = call.operand(argument);
                // Nothing says how it is aligned.
                let region = Region::new(self.space_of(pointer)?, 1);
                let address = self.scalar(pointer)?;
                write(&mut self.b, &layout, address, &pieces, Access::new(region, 0));
            } else {
                parts.extend(pieces);
                field += 1;
            }
        }
        Ok(self.hold(&parts))
    }
}

/// The type of an operand that the call passes by its address.
fn pointee(call: Val, argument: u32) -> Outcome<Ty> {
    match call.param_attributes(argument).element_type() {
        Some(ty) => Ok(ty),
        None => refuse("an operand in memory has no type", "give it the attribute `elementtype`"),
    }
}

/// What a statement may do, whatever its constraints.
fn flags_of(call: Val, is_convergent: bool) -> Flags {
    // Front ends that do not say `memory(none)` may be hiding an access in the text.
    let mut declared = effects(call);
    if call.callee().asm_has_side_effects() {
        return declared | Flags::READS | Flags::WRITES | Flags::CONVERGENT;
    }
    if is_convergent {
        // Other threads may wait for this one, even if it has no use for the result.
        return declared | Flags::CONVERGENT | Flags::KEEP;
    }
    // clang calls every statement convergent, even a conversion from `half`.
    declared.remove(Flags::CONVERGENT);
    declared
}

/// The width of an operand with these parts, which must fit one register.
fn bits_in_one_register(parts: &[u16]) -> Outcome<u16> {
    match parts.iter().map(|&bits| u64::from(bits)).sum() {
        bits @ 1..=128 => Ok(bits as u16),
        bits => refuse(format!("no PTX register holds an operand of {bits} bits"), "pass its parts one by one"),
    }
}
