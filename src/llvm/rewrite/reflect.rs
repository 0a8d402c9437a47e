//! Answers `__nvvm_reflect`.

use llvm_sys::LLVMOpcode::{LLVMAddrSpaceCast, LLVMBitCast, LLVMGetElementPtr};

use super::Rewriter;
use crate::llvm::handles::Val;
use crate::options::Division::{Approximate, Full};

pub const REFLECT: &str = "__nvvm_reflect";
const SPELLINGS: [&str; 3] = [REFLECT, "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];

impl Rewriter<'_, '_> {
    /// Answers each of the module's own questions that is a constant string.
    pub(super) fn answer_reflection(&self) {
        for function in SPELLINGS.iter().filter_map(|name| self.unit.function(name)) {
            answer_calls(function, |question| self.stated_answer(question).unwrap_or(0));
        }
    }

    /// Runs LLVM's passes where they find no question. They would answer without our options, and exit on one that is
    /// not yet a constant string; those are hidden from them under another name.
    pub(super) fn with_reflection_settled<T>(&self, run_passes: impl FnOnce() -> T) -> T {
        self.answer_reflection();
        let names = SPELLINGS.map(|name| (name, format!("hidden.{name}")));
        for (name, hidden) in &names {
            self.unit.function(name).inspect(|function| function.set_name(hidden));
        }
        let result = run_passes();
        for (name, hidden) in &names {
            self.unit.function(hidden).inspect(|function| function.set_name(name));
        }
        result
    }

    /// Answers the questions of the bodies just linked from libdevice. Where nothing states an answer, those follow
    /// the floating-point options: LLVM's default of 0 would make `__nv_sqrtf` approximate.
    pub(super) fn answer_libdevice(&self, function: Val) {
        answer_calls(function, |question| {
            self.stated_answer(question).unwrap_or_else(|| match question {
                b"__CUDA_FTZ" => self.options.flush_f32_subnormals.into(),
                b"__CUDA_PREC_SQRT" => self.options.precise_f32_sqrt.unwrap_or(true).into(),
                b"__CUDA_PREC_DIV" => (!matches!(self.options.f32_division, Some(Approximate | Full))).into(),
                _ => 0,
            })
        });
    }

    fn stated_answer(&self, question: &[u8]) -> Option<u64> {
        let option = self.options.reflect.iter().rfind(|(name, _)| name.as_bytes() == question);
        option.map(|&(_, value)| value.into()).or_else(|| match question {
            b"__CUDA_ARCH" => Some(u64::from(self.target.sm.number) * 10),
            b"__CUDA_FTZ" => self.unit.flag("nvvm-reflect-ftz"),
            b"__CUDA_PREC_SQRT" => self.unit.flag("nvvm-reflect-prec-sqrt"),
            _ => None,
        })
    }
}

/// The variable that a pointer is a cast of. Old libraries cast with an intrinsic, which is read as an instruction.
fn pointee(pointer: Val) -> Val {
    let is_cast = |value: &Val| {
        let keeps_address = || value.operands()[1..].iter().all(|index| index.as_int() == Some(0));
        value.kind() == llvm_sys::LLVMValueKind::LLVMInstructionValueKind
            && matches!(value.opcode(), LLVMAddrSpaceCast | LLVMBitCast | LLVMGetElementPtr)
            && keeps_address()
    };
    // Casts in unreachable code may form a cycle.
    let casts = std::iter::successors(Some(pointer), |value| is_cast(value).then(|| value.operand(0))).take(8);
    casts.last().unwrap_or(pointer).without_casts()
}

fn answer_calls(function: Val, answer: impl Fn(&[u8]) -> u64) {
    for call in function.calls().into_iter().filter(|call| call.ty().is_int()) {
        let Some(variable) = call.arguments().first().copied().map(pointee) else { continue };
        if let Some(question) = variable.definition().and_then(Val::as_c_string) {
            call.replace_instruction(call.ty().constant(answer(question)));
            if variable.is_local() && !variable.is_used() {
                variable.erase_global();
            }
        }
    }
    if !function.is_used() && function.is_declaration() {
        function.erase_global();
    }
}
