//! Answers `__nvvm_reflect` ahead of LLVM's inliner and optimiser. The back end answers all other calls.

use super::Rewriter;
use crate::llvm::handles::Val;
use crate::options::Division::{Approximate, Full};

pub const REFLECT: &str = "__nvvm_reflect";

impl Rewriter<'_, '_> {
    /// Runs LLVM's passes where they find no question. They would answer without our options, and exit on one that is
    /// not yet a constant string; those are hidden from them under another name.
    pub(super) fn with_reflection_settled<T>(&self, run_passes: impl FnOnce() -> T) -> T {
        let names = [REFLECT, "__nvvm_reflect_ocl", "llvm.nvvm.reflect"].map(|name| (name, format!("hidden.{name}")));
        for (name, hidden) in &names {
            if let Some(function) = self.unit.function(name) {
                function.set_name(hidden);
                answer_calls(function, |question| self.stated_answer(question).unwrap_or(0));
            }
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

fn answer_calls(function: Val, answer: impl Fn(&[u8]) -> u64) {
    for call in function.calls().into_iter().filter(|call| call.ty().is_int()) {
        let Some(variable) = call.arguments().first().map(|argument| argument.without_casts()) else { continue };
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
