//! Answers `__nvvm_reflect` ahead of LLVM's inliner and optimiser. The back end answers all other calls.

use super::Rewriter;
use crate::llvm::handles::Val;
use crate::options::Division::{Approximate, Full};

pub const REFLECT: &str = "__nvvm_reflect";

impl Rewriter<'_, '_> {
    /// Answers the module's own questions.
    pub(super) fn answer_reflection(&self) {
        for function in
            [REFLECT, "__nvvm_reflect_ocl", "llvm.nvvm.reflect"].iter().filter_map(|name| self.unit.function(name))
        {
            answer_calls(function, |question| self.stated_answer(question).unwrap_or(0));
        }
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
